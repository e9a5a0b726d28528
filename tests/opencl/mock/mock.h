/* An OpenCL driver for faults and leaks. It runs nothing until a queue is flushed, gives each command the times that
 * its kernel's name asks for, and says at exit what was done to it. Its table is read-only, as most are.
 *
 * MOCK_MARKERS names the markers' fault, and MOCK_QUEUES=plain refuses profiling. */
#ifndef GPULAP_TESTS_OPENCL_MOCK_H
#define GPULAP_TESTS_OPENCL_MOCK_H

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Every kind of object is one of these. */
typedef struct mock_object {
    const cl_icd_dispatch *table;
    atomic_int references;
    struct mock_object *owner; /* an event's queue, a queue's context, a kernel's program; it holds a reference */
    char name[256];            /* of a kernel, or of an event's */
    cl_command_queue_properties flags;
    atomic_uint enqueued; /* of a queue, its commands; of an event, its place among them */
    atomic_uint flushed;
    cl_ulong queued_ns;
    void(CL_CALLBACK *on_destroy)(cl_context context, void *user);
} mock_object;

typedef struct mock_counts {
    atomic_int objects;
    atomic_int flushes;
    atomic_int waits;
    atomic_int markers;
    atomic_int events;
    atomic_int main_timer_calls;
} mock_counts;

extern mock_counts mock_count;

void *mock_create(void *owner, cl_int *error);
/* Aborts if it is not the program's own thread that calls a driver which has taken itself apart. */
mock_object *mock_use(void *handle);
cl_int mock_answer(const void *answer, size_t answer_bytes, size_t room_bytes, void *value, size_t *size_bytes);
#define MOCK_ANSWER(type, answer) mock_answer(&(type){answer}, sizeof(type), room, value, size)

cl_int mock_get_timers(cl_device_id device, cl_ulong *device_ns, cl_ulong *host_ns);
cl_int mock_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                   const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                   cl_event *event);
cl_int mock_mark(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event);
cl_int mock_copy_usm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event);
cl_int mock_fill_usm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                     cl_uint wait_count, const cl_event *waits, cl_event *event);
cl_int mock_flush(cl_command_queue queue);
cl_int mock_finish(cl_command_queue queue);
cl_int mock_wait(cl_uint count, const cl_event *events);
cl_int mock_get_event_info(cl_event event, cl_event_info which, size_t room, void *value, size_t *size);
cl_int mock_get_times(cl_event event, cl_profiling_info which, size_t room, void *value, size_t *size);

#endif
