#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void (*scene_last_handler)(void);

cl_kernel scene_kernel(const scene *s, const char *name)
{
    char source[512];
    snprintf(source, sizeof source, "kernel void %s(global uint *words) { atomic_inc(&words[get_global_id(0)]); }",
             name);
    return clkit_kernel(&s->kit, source, NULL, name, &s->buffer, 1);
}

cl_kernel scene_slow_kernel(const scene *s)
{
    return clkit_kernel(&s->kit,
                        "kernel void slow(global uint *words) {"
                        "    uint x = words[get_global_id(0)];"
                        "    for (int i = 0; i < 200000; i++) x = x * x + i;"
                        "    words[get_global_id(0)] = x;"
                        "}",
                        NULL, "slow", &s->buffer, 1);
}

static const size_t global_size = 64;
static const size_t local_size = 16;

void scene_launch(cl_command_queue queue, cl_kernel kernel, int count)
{
    for (int i = 0; i < count; i++) {
        CLKIT_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL));
    }
}

cl_event scene_launch_after(cl_command_queue queue, cl_kernel kernel, cl_event wait)
{
    cl_event event = NULL;
    CLKIT_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, wait != NULL,
                                       wait ? &wait : NULL, &event));
    return event;
}

cl_ulong scene_time(cl_event event, cl_profiling_info which)
{
    cl_ulong time_ns = 0;
    CLKIT_CHECK(clGetEventProfilingInfo(event, which, sizeof time_ns, &time_ns, NULL));
    return time_ns;
}

void scene_close(const scene *s)
{
    CLKIT_CHECK(clFinish(s->queue));
    CLKIT_CHECK(clReleaseMemObject(s->buffer));
    CLKIT_CHECK(clReleaseCommandQueue(s->queue));
    clkit_close(&s->kit);
}

static void run_last_handler(void)
{
    if (scene_last_handler) {
        scene_last_handler();
    }
}

int main(int argument_count, char **arguments)
{
#define ENTRY(name) {#name, scenario_##name},
    static const struct {
        const char *name;
        void (*run)(const scene *s);
    } scenarios[] = {SCENARIOS(ENTRY)};

    (void)atexit(run_last_handler);
    for (size_t i = 0; argument_count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            static scene s;
            s = (scene){.kit = clkit_open(), .arguments = arguments + 2};
            s.queue = clkit_queue(&s.kit, 0);
            s.buffer = clkit_buffer(&s.kit, SCENE_BYTES);
            scenarios[i].run(&s);
            scene_close(&s);
            return 0;
        }
    }
    fputs("no such scenario\n", stderr);
    return 2;
}
