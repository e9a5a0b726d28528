#include "mock.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DURATION_NS = 500
};

static cl_ulong device_now_ns(void)
{
    const cl_ulong hour_ns = 3600000000000;
    return (cl_ulong)gpulap_os_now_ns() + hour_ns;
}

cl_int mock_get_timers(cl_device_id device, cl_ulong *device_ns, cl_ulong *host_ns)
{
    mock_use(device);
    mock_count.main_timer_calls += gettid() == getpid();
    *device_ns = device_now_ns();
    *host_ns = *device_ns / 3 + 11850000000; /* no clock that anyone else has */
    return CL_SUCCESS;
}

static cl_int enqueue(cl_command_queue queue, const char *name, cl_event *event)
{
    unsigned place = ++mock_use(queue)->enqueued;
    if (event) {
        mock_object *created = mock_create(queue, NULL);
        snprintf(created->name, sizeof created->name, "%s", name);
        mock_count.events++;
        created->enqueued = place;
        created->queued_ns = device_now_ns();
        while (device_now_ns() <= created->queued_ns + 2 * DURATION_NS) {
        }
        *event = (cl_event)created;
    }
    return CL_SUCCESS;
}

cl_int mock_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                   const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                   cl_event *event)
{
    (void)offset, (void)global, (void)local, (void)wait_count, (void)waits;
    if (!kernel) {
        return CL_INVALID_KERNEL;
    }
    return dimensions == 0 || dimensions > 3 ? CL_INVALID_WORK_DIMENSION
                                             : enqueue(queue, mock_use(kernel)->name, event);
}

cl_int mock_mark(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)wait_count, (void)waits;
    const char *fault = getenv("MOCK_MARKERS");
    mock_count.markers++;
    return fault && strcmp(fault, "refused") == 0 ? CL_OUT_OF_HOST_MEMORY : enqueue(queue, fault ? fault : "", event);
}

cl_int mock_copy_usm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)blocks, (void)wait_count, (void)waits;
    if (!queue) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    memcpy(to, from, size);
    return enqueue(queue, "", event);
}

cl_int mock_fill_usm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)pattern_size, (void)wait_count, (void)waits;
    memset(to, *(const char *)pattern, size);
    return enqueue(queue, "", event);
}

static cl_int run(mock_object *queue, atomic_int *count)
{
    ++*count;
    queue->flushed = queue->enqueued;
    return CL_SUCCESS;
}

cl_int mock_flush(cl_command_queue queue)
{
    return run(mock_use(queue), &mock_count.flushes);
}

cl_int mock_finish(cl_command_queue queue)
{
    return run(mock_use(queue), &mock_count.waits);
}

cl_int mock_wait(cl_uint count, const cl_event *events)
{
    return run(mock_use(events[count - 1])->owner, &mock_count.waits);
}

static bool is(const mock_object *event, const char *fault)
{
    return strcmp(event->name, fault) == 0;
}

static cl_int status_of(const mock_object *event)
{
    if (event->enqueued > event->owner->flushed || is(event, "incomplete")) {
        return CL_QUEUED;
    }
    if (is(event, "lost")) {
        return CL_OUT_OF_RESOURCES;
    }
    return is(event, "aborted") ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
}

cl_int mock_get_event_info(cl_event event, cl_event_info which, size_t room, void *value, size_t *size)
{
    mock_object *own = mock_use(event);
    switch (which) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return MOCK_ANSWER(cl_int, status_of(own));
    case CL_EVENT_COMMAND_QUEUE:
        return MOCK_ANSWER(void *, own->owner);
    case CL_EVENT_REFERENCE_COUNT:
        return MOCK_ANSWER(cl_int, own->references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int mock_get_times(cl_event event, cl_profiling_info which, size_t room, void *value, size_t *size)
{
    mock_object *own = mock_use(event);
    /* An incomplete event answers as well, which some drivers' do. */
    if (!(own->owner->flags & CL_QUEUE_PROFILING_ENABLE) || is(own, "unavailable")) {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    if (is(own, "silent")) {
        return CL_SUCCESS;
    }
    const cl_ulong after_queued_ns[] = {0, 100, DURATION_NS, is(own, "reversed") ? DURATION_NS - 1 : 2 * DURATION_NS};
    if (which < CL_PROFILING_COMMAND_QUEUED || which > CL_PROFILING_COMMAND_END) {
        return CL_INVALID_VALUE;
    }
    bool is_zero = is(own, "zero") || (is(own, "never_queued") && which < CL_PROFILING_COMMAND_START);
    return MOCK_ANSWER(cl_ulong, is_zero ? 0 : own->queued_ns + after_queued_ns[which - CL_PROFILING_COMMAND_QUEUED]);
}
