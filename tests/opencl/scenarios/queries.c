/* Programs that print all that could give a profiler away. */
#include "scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_properties(cl_command_queue queue)
{
    cl_command_queue_properties flags = 0;
    cl_queue_properties list[8] = {0};
    size_t size_bytes = 99;
    cl_int error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    printf("flags %d %" PRIu64 "\n", error, flags);
    error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size_bytes);
    printf("list %d %zu: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", error, size_bytes, list[0], list[1], list[2]);
    printf("no room %d %d\n", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &flags, NULL),
           clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));
}

static void print_profiling(cl_event event)
{
    for (cl_profiling_info which = CL_PROFILING_COMMAND_QUEUED; which <= CL_PROFILING_COMMAND_END; which++) {
        cl_ulong time_ns = 0;
        cl_int error = clGetEventProfilingInfo(event, which, sizeof time_ns, &time_ns, NULL);
        printf("time %d %d\n", error, time_ns != 0);
    }
}

static void examine(cl_command_queue queue, cl_kernel kernel)
{
    print_properties(queue);
    cl_event events[2] = {scene_launch_after(queue, kernel, NULL)};
    CLKIT_CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[1]));
    CLKIT_CHECK(clFinish(queue));
    for (int i = 0; i < 2; i++) {
        print_profiling(events[i]);
        clReleaseEvent(events[i]);
    }
    clReleaseCommandQueue(queue);
}

static void make_mistakes(const scene *s, cl_kernel kernel)
{
    const size_t sizes[] = {64, 1, 1, 1};
    const size_t uneven = 1 << 30;
    const cl_queue_properties unknown[] = {0x7777, 1, 0};
    cl_event untouched = NULL;
    cl_int error = CL_SUCCESS;
    char byte = 0;
    printf("%d\n", clEnqueueNDRangeKernel(NULL, kernel, 1, NULL, sizes, NULL, 0, NULL, &untouched));
    printf("%d\n", clEnqueueNDRangeKernel(s->queue, kernel, 4, NULL, sizes, NULL, 0, NULL, NULL));
    printf("%d\n", clEnqueueNDRangeKernel(s->queue, kernel, 1, NULL, sizes, &uneven, 0, NULL, NULL));
    printf("%d\n", clEnqueueReadBuffer(s->queue, s->buffer, CL_TRUE, SCENE_BYTES, 1, &byte, 0, NULL, &untouched));
    void *mapped = clEnqueueMapBuffer(s->queue, NULL, CL_TRUE, CL_MAP_READ, 0, 1, 0, NULL, NULL, &error);
    printf("%p %d\n", mapped, error);
    cl_command_queue queue = clCreateCommandQueueWithProperties(s->kit.context, s->kit.device, unknown, &error);
    printf("%d %d\n", queue != NULL, error);
    queue = clCreateCommandQueue(NULL, s->kit.device, 0, &error);
    printf("%d %d\n", queue != NULL, error);
    printf("%d %d %d %p\n", clGetEventProfilingInfo(NULL, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
           clWaitForEvents(0, NULL), clReleaseCommandQueue(NULL), (void *)untouched);
}

/* Seven launches that succeed. */
void scenario_queries(const scene *s)
{
    const cl_queue_properties *const lists[] = {
        NULL,
        (cl_queue_properties[]){0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };
    cl_kernel kernel = scene_kernel(s, "count");
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        examine(clCreateCommandQueueWithProperties(s->kit.context, s->kit.device, lists[i], NULL), kernel);
    }
    examine(clkit_queue(&s->kit, 0), kernel);
    examine(clkit_queue(&s->kit, CL_QUEUE_PROFILING_ENABLE), kernel);
    make_mistakes(s, kernel);
    clReleaseKernel(kernel);
}

void scenario_own_times(const scene *s)
{
    cl_command_queue queue = clkit_queue(&s->kit, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = scene_slow_kernel(s);
    for (int i = 0; i < 5; i++) {
        cl_event event = scene_launch_after(queue, kernel, NULL);
        CLKIT_CHECK(clWaitForEvents(1, &event));
        for (cl_profiling_info which = CL_PROFILING_COMMAND_QUEUED; which <= CL_PROFILING_COMMAND_END; which++) {
            printf("%" PRIu64 "%c", scene_time(event, which), which == CL_PROFILING_COMMAND_END ? '\n' : ' ');
        }
        clReleaseEvent(event);
    }
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
}

static void print_event_references(cl_event event)
{
    cl_uint count = 0;
    CLKIT_CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
    printf("event %u\n", count);
}

static void CL_CALLBACK announce(cl_context context, void *user)
{
    (void)context;
    (void)user;
    puts("the context is gone");
}

static void switch_profiling(const scene *s, cl_kernel kernel, cl_bool enables)
{
    cl_command_queue_properties old_flags = 99;
    CLKIT_CHECK(clSetCommandQueueProperty(s->queue, CL_QUEUE_PROFILING_ENABLE, enables, &old_flags));
    printf("old flags %" PRIu64 "\n", old_flags);
    clRetainCommandQueue(s->queue);
    examine(s->queue, kernel);
}

/* For the mock driver: a real one's own references come and go when they like. 24 launches. */
void scenario_references(const scene *s)
{
    cl_uint count = 0;
    cl_kernel kernel = scene_kernel(s, "count");
    cl_event event = scene_launch_after(s->queue, kernel, NULL);
    print_event_references(event);
    clRetainEvent(event);
    print_event_references(event);
    CLKIT_CHECK(clWaitForEvents(1, &event));
    clReleaseEvent(event);
    print_event_references(event);
    clReleaseEvent(event);
    switch_profiling(s, kernel, CL_TRUE);
    switch_profiling(s, kernel, CL_FALSE);

    scene_launch(s->queue, kernel, 10);
    CLKIT_CHECK(clFinish(s->queue));
    CLKIT_CHECK(clGetCommandQueueInfo(s->queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
    printf("queue %u\n", count);

    cl_command_queue other = clkit_queue(&s->kit, 0);
    scene_launch(other, kernel, 1);
    clReleaseCommandQueue(other);
    CLKIT_CHECK(clGetContextInfo(s->kit.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    printf("context %u\n", count);

    CLKIT_CHECK(clSetContextDestructorCallback(s->kit.context, announce, NULL));
    scene_launch(s->queue, kernel, 10);
    clReleaseKernel(kernel);
    scene_close(s);
    puts("released");
    exit(0);
}

/* What a child would inherit, now that the loader has read it. */
void scenario_environment(const scene *s)
{
    for (char **name = s->arguments; *name; name++) {
        puts(getenv(*name));
    }
}
