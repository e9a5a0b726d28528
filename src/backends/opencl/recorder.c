/* The library's scopes and tags: a marker for each timestamp, read by the session's thread. */
#include "backends/opencl/clock.h"
#include "backends/opencl/device.h"
#include "backends/outlook.h"
#include "backends/webgpu/unattached.h"
#include "core/text.h"
#include "os/library.h"
#include "os/system.h"
#include "os/thread.h"

#include <gpulap/opencl.h>

#include <stdatomic.h>
#include <stdlib.h>

/* A queue of the capture. Once the program's queue is forgotten, it may serve another. */
typedef struct lane {
    struct lane *next;
    _Atomic(cl_command_queue) handle;
    gpulap_queue *queue;
    bool is_out_of_order;
    bool has_profiling;
    gpulap_mutex lock; /* keeps our markers in the order in which the core hears of them */
    atomic_bool needs_flush;
    gpulap_cl_clock clock; /* the pump's */
} lane;

typedef struct marker {
    cl_event event;
    int64_t submit_ns;
    gpulap_cl_times times;
} marker;

struct gpulap_cl {
    gpulap_session *session;
    void *loader;
    cl_icd_dispatch cl;
    cl_device_id handle;

    gpulap_device *device;
    gpulap_mutex lock; /* for adding lanes, and changing their handles */
    _Atomic(lane *) lanes;
    uint32_t lane_count;
    atomic_bool has_noted_no_profiling;
    atomic_bool has_noted_out_of_order;
};

/* The pump */

static bool poll_marker(void *user, void *batch, gpulap_batch_result *result)
{
    lane *own = user;
    marker *polled = batch;
    if (gpulap_cl_event_read(own->clock.cl, polled->event, &polled->times) > CL_COMPLETE) {
        return false;
    }
    gpulap_cl_clock_observe(&own->clock, &polled->times, polled->submit_ns);
    *result = (gpulap_batch_result){
        .timing = polled->times.timing, .ticks = &polled->times.ticks[GPULAP_CL_END], .seen_ns = gpulap_host_now_ns()};
    return true;
}

static void release_marker(void *user, void *batch)
{
    ((lane *)user)->clock.cl->clReleaseEvent(((marker *)batch)->event);
    free(batch);
}

static bool calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    return gpulap_cl_clock_sample(&((lane *)user)->clock, ticks, host_ns);
}

/* Queues */

static lane *find_lane(gpulap_cl *recorder, cl_command_queue queue)
{
    lane *found = recorder->lanes;
    while (found && found->handle != queue) {
        found = found->next;
    }
    return found;
}

static lane *create_lane(gpulap_cl *recorder, bool is_out_of_order)
{
    lane *created = calloc(1, sizeof *created);
    if (!created) {
        return NULL;
    }
    created->is_out_of_order = is_out_of_order;
    created->clock = gpulap_cl_clock_of(&recorder->cl, recorder->handle);
    gpulap_queue_desc desc =
        GPULAP_QUEUE_DESC(.poll = poll_marker, .release = release_marker, .calibrate = calibrate, .user = created);
    if (gpulap_cl_queue_create(recorder->device, ++recorder->lane_count, is_out_of_order, desc, &created->queue) !=
        GPULAP_OK) {
        free(created);
        return NULL;
    }
    gpulap_mutex_init(&created->lock);
    created->next = recorder->lanes;
    recorder->lanes = created;
    return created;
}

static lane *add_lane(gpulap_cl *recorder, cl_command_queue queue)
{
    cl_command_queue_properties flags = 0;
    recorder->cl.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    bool is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    lane *added = recorder->lanes;
    while (added && (added->handle || added->is_out_of_order != is_out_of_order)) {
        added = added->next;
    }
    added = added ? added : create_lane(recorder, is_out_of_order);
    if (added) {
        recorder->cl.clRetainCommandQueue(queue);
        added->has_profiling = flags & CL_QUEUE_PROFILING_ENABLE;
        added->handle = queue;
    }
    return added;
}

static gpulap_status find_or_add_lane(gpulap_cl *recorder, cl_command_queue queue, const gpulap_scope_desc *desc,
                                      lane **found)
{
    *found = queue ? find_lane(recorder, queue) : NULL;
    if (*found) {
        return GPULAP_OK;
    }
    if (!queue || gpulap_cl_root_device(&recorder->cl, gpulap_cl_device_of(&recorder->cl, queue)) != recorder->handle) {
        gpulap_core_lose(recorder->session, GPULAP_UNTIMED_MISUSE, 1);
        return gpulap_core_complain(recorder->session, GPULAP_ERROR_INVALID_ARGUMENT, desc ? desc->name : NULL,
                                    "is not on a queue of its recorder's device");
    }
    gpulap_mutex_lock(&recorder->lock);
    *found = find_lane(recorder, queue);
    *found = *found ? *found : add_lane(recorder, queue);
    gpulap_mutex_unlock(&recorder->lock);
    if (!*found) {
        gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    }
    return *found ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
}

/* Releasing a queue flushes it. */
static void let_go(gpulap_cl *recorder, lane *own)
{
    cl_command_queue queue = atomic_exchange(&own->handle, NULL);
    if (queue) {
        recorder->cl.clReleaseCommandQueue(queue);
    }
}

void gpulap_cl_forget_call(gpulap_cl *recorder, cl_command_queue queue)
{
    gpulap_mutex_lock(&recorder->lock);
    lane *own = find_lane(recorder, queue);
    if (own) {
        let_go(recorder, own);
    }
    gpulap_mutex_unlock(&recorder->lock);
}

/* A marker after the program's last wait would otherwise never reach the device. */
static void flush_queues(void *user)
{
    gpulap_cl *recorder = user;
    gpulap_mutex_lock(&recorder->lock);
    for (lane *own = recorder->lanes; own; own = own->next) {
        if (atomic_exchange(&own->needs_flush, false) && own->handle) {
            recorder->cl.clFlush(own->handle);
        }
    }
    gpulap_mutex_unlock(&recorder->lock);
}

/* Scopes and tags */

static bool can_time(gpulap_cl *recorder, const lane *own, gpulap_kind kind)
{
    bool is_unordered = kind == GPULAP_KIND_SCOPE && own->is_out_of_order;
    if (!own->has_profiling && !atomic_exchange(&recorder->has_noted_no_profiling, true)) {
        gpulap_core_note(recorder->session, "opencl_no_profiling",
                         "Scopes and tags are untimed on an OpenCL queue without CL_QUEUE_PROFILING_ENABLE "
                         "(in SYCL, property::queue::enable_profiling).");
    }
    if (is_unordered && !atomic_exchange(&recorder->has_noted_out_of_order, true)) {
        gpulap_core_note(recorder->session, "opencl_out_of_order",
                         "Scopes are untimed on an out-of-order OpenCL queue, where markers enclose nothing. Use tags, "
                         "or an in-order queue (in SYCL, property::queue::in_order).");
    }
    return own->has_profiling && !is_unordered;
}

/* Enqueues a marker or, where there is to be none, gives the reason in `absence`. */
static gpulap_command_desc stamp(gpulap_cl *recorder, lane *own, gpulap_kind kind, bool is_wanted,
                                 gpulap_batch_result *absence)
{
    int64_t now_ns = gpulap_host_now_ns();
    gpulap_command_desc command = GPULAP_COMMAND_DESC(.submit_ns = now_ns, .may_wait = true, .result = absence);
    *absence = (gpulap_batch_result){.timing = is_wanted ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_UNTIMED_OUTSIDE_WINDOW,
                                     .seen_ns = now_ns};
    if (!is_wanted || !gpulap_core_is_recording(recorder->session) || !can_time(recorder, own, kind)) {
        return command;
    }
    marker *created = malloc(sizeof *created);
    if (!created || recorder->cl.clEnqueueMarkerWithWaitList(own->handle, 0, NULL, &created->event) != CL_SUCCESS) {
        absence->timing = created ? GPULAP_UNTIMED_DRIVER_DROPPED : GPULAP_UNTIMED_OUT_OF_MEMORY;
        free(created);
        return command;
    }
    created->submit_ns = now_ns;
    own->needs_flush = true;
    command.batch = created;
    command.result = NULL;
    return command;
}

/* A session that has stopped, or has counted the loss, is no fault of the caller's. */
static gpulap_status settle(lane *own, const gpulap_command_desc *command, gpulap_status status)
{
    if (status != GPULAP_OK && command->batch) {
        release_marker(own, command->batch);
    }
    return status == GPULAP_ERROR_STOPPED ? GPULAP_OK : status;
}

gpulap_scope gpulap_cl_begin_call(gpulap_cl *recorder, cl_command_queue queue, const gpulap_scope_desc *desc)
{
    gpulap_scope scope = gpulap_no_scope();
    lane *own = NULL;
    if (gpulap_core_is_recording(recorder->session)) {
        find_or_add_lane(recorder, queue, desc, &own);
    }
    if (!own) {
        return scope;
    }
    const gpulap_site *site = gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_SCOPE, GPULAP_CL_API);
    gpulap_batch_result absence;
    gpulap_mutex_lock(&own->lock);
    bool is_wanted = gpulap_is_window_near(recorder->session);
    gpulap_command_desc command = stamp(recorder, own, GPULAP_KIND_SCOPE, is_wanted, &absence);
    settle(own, &command, gpulap_queue_begin_scope(own->queue, site, desc, &command, &scope));
    scope.backend = scope.id && is_wanted;
    gpulap_mutex_unlock(&own->lock);
    return scope;
}

gpulap_status gpulap_cl_end_call(gpulap_cl *recorder, cl_command_queue queue, gpulap_scope scope)
{
    if (!gpulap_is_attached(recorder)) {
        return GPULAP_OK;
    }
    lane *own = queue ? find_lane(recorder, queue) : NULL;
    if (!own) {
        return gpulap_core_stale_scope(recorder->session, scope);
    }
    gpulap_status misuse = GPULAP_OK;
    gpulap_status status = GPULAP_OK;
    gpulap_mutex_lock(&own->lock);
    if (gpulap_queue_unwind(own->queue, scope, &misuse)) {
        gpulap_batch_result absence;
        gpulap_command_desc command = stamp(recorder, own, GPULAP_KIND_SCOPE, scope.backend, &absence);
        status = settle(own, &command, gpulap_queue_end_scope(own->queue, &command));
    }
    gpulap_mutex_unlock(&own->lock);
    return misuse != GPULAP_OK ? misuse : status;
}

gpulap_status gpulap_cl_tag_call(gpulap_cl *recorder, cl_command_queue queue, const gpulap_scope_desc *desc)
{
    if (!gpulap_core_is_recording(recorder->session)) {
        return GPULAP_OK;
    }
    lane *own = NULL;
    gpulap_status status = find_or_add_lane(recorder, queue, desc, &own);
    if (!own) {
        return status;
    }
    const gpulap_site *site = gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_TAG, GPULAP_CL_API);
    gpulap_batch_result absence;
    gpulap_mutex_lock(&own->lock);
    gpulap_command_desc command =
        stamp(recorder, own, GPULAP_KIND_TAG, gpulap_is_window_near(recorder->session), &absence);
    status = settle(own, &command, gpulap_queue_tag(own->queue, site, &command));
    gpulap_mutex_unlock(&own->lock);
    return status;
}

/* Recorders */

static bool load_functions(gpulap_cl *recorder)
{
    recorder->loader = dlopen(GPULAP_OS_OPENCL_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define LOAD(name) gpulap_os_find_function(recorder->loader, #name, &recorder->cl.name)
    bool is_whole = recorder->loader && LOAD(clGetPlatformInfo) && LOAD(clGetDeviceInfo) &&
                    LOAD(clGetCommandQueueInfo) && LOAD(clRetainCommandQueue) && LOAD(clReleaseCommandQueue) &&
                    LOAD(clFlush) && LOAD(clEnqueueMarkerWithWaitList) && LOAD(clGetEventInfo) &&
                    LOAD(clGetEventProfilingInfo) && LOAD(clReleaseEvent);
    if (is_whole) {
        (void)LOAD(clGetDeviceAndHostTimer);
    }
    return is_whole;
}

gpulap_status gpulap_cl_create_call(const gpulap_cl_desc *desc, gpulap_cl **recorder)
{
    *recorder = NULL;
    gpulap_cl_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !own.device) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_cl *created = calloc(1, sizeof *created);
    if (!created) {
        return gpulap_tell_if_no_memory(own.session, GPULAP_ERROR_OUT_OF_MEMORY);
    }
    gpulap_mutex_init(&created->lock);
    gpulap_status status = GPULAP_ERROR_IO;
    if (load_functions(created)) {
        created->handle = gpulap_cl_root_device(&created->cl, own.device);
        status = gpulap_cl_attach_call(created, own.session);
    }
    if (status != GPULAP_OK) {
        gpulap_cl_destroy_call(created);
        return status;
    }
    *recorder = created;
    return GPULAP_OK;
}

static void detach(gpulap_cl *recorder)
{
    flush_queues(recorder);
    gpulap_device_detach(recorder->device);
    for (lane *own = atomic_exchange(&recorder->lanes, NULL), *next; own; own = next) {
        next = own->next;
        let_go(recorder, own);
        gpulap_mutex_destroy(&own->lock);
        free(own);
    }
    recorder->session = NULL;
    recorder->lane_count = 0;
    recorder->has_noted_no_profiling = false;
    recorder->has_noted_out_of_order = false;
}

gpulap_status gpulap_cl_attach_call(gpulap_cl *recorder, gpulap_session *session)
{
    if (session == recorder->session) {
        return GPULAP_OK;
    }
    if (recorder->session) {
        detach(recorder);
    }
    if (!session) {
        return GPULAP_OK;
    }
    gpulap_status status = gpulap_cl_device_create(&recorder->cl, session, recorder->handle, &recorder->device);
    if (status == GPULAP_OK) {
        gpulap_device_attach(recorder->device, &GPULAP_ATTACH_DESC(.progress = flush_queues, .user = recorder));
        recorder->session = session;
    }
    return gpulap_tell_if_no_memory(session, status);
}

void gpulap_cl_destroy_call(gpulap_cl *recorder)
{
    gpulap_cl_attach_call(recorder, NULL);
    if (recorder->loader) {
        dlclose(recorder->loader);
    }
    gpulap_mutex_destroy(&recorder->lock);
    free(recorder);
}
