/* Small OpenCL programs for the tests to record: `gpulap-opencl-scenarios NAME [ARGUMENT...]`. */
#ifndef GPULAP_TESTS_OPENCL_SCENARIO_H
#define GPULAP_TESTS_OPENCL_SCENARIO_H

#include "opencl_kit.h"

enum {
    SCENE_BYTES = 4096
};

typedef struct scene {
    clkit kit;
    cl_command_queue queue; /* in order, without profiling */
    cl_mem buffer;          /* of SCENE_BYTES */
    char **arguments;       /* after the name; ends with NULL */
} scene;

/* A kernel of this name that adds 1 to each word of the scene's buffer. */
cl_kernel scene_kernel(const scene *s, const char *name);
/* 64 work-items, in workgroups of 16. */
void scene_launch(cl_command_queue queue, cl_kernel kernel, int count);
/* One more, which waits for `wait` unless that is NULL. The caller releases the event. */
cl_event scene_launch_after(cl_command_queue queue, cl_kernel kernel, cl_event wait);
/* A kernel that takes milliseconds. */
cl_kernel scene_slow_kernel(const scene *s);
cl_ulong scene_time(cl_event event, cl_profiling_info which);
void scene_close(const scene *s);

#define SCENARIOS(X)                                                                                                   \
    X(kernels)                                                                                                         \
    X(transfers)                                                                                                       \
    X(identities)                                                                                                      \
    X(named)                                                                                                           \
    X(usm)                                                                                                             \
    X(command_buffer)                                                                                                  \
    X(frames)                                                                                                          \
    X(threads)                                                                                                         \
    X(short_queues)                                                                                                    \
    X(paced)                                                                                                           \
    X(environment)                                                                                                     \
    X(resets)                                                                                                          \
    X(windowed)                                                                                                        \
    X(deep)                                                                                                            \
    X(held_back)                                                                                                       \
    X(gated)                                                                                                           \
    X(abrupt_exit)                                                                                                     \
    X(exit_handler)                                                                                                    \
    X(forks)                                                                                                           \
    X(queries)                                                                                                         \
    X(own_times)                                                                                                       \
    X(references)                                                                                                      \
    X(scopes)                                                                                                          \
    X(tags)                                                                                                            \
    X(unfit_queues)                                                                                                    \
    X(misuse)                                                                                                          \
    X(two_sessions)

#define SCENARIO_DECLARATION(name) void scenario_##name(const scene *s);
SCENARIOS(SCENARIO_DECLARATION)

/* Runs after the exit handlers of the driver and of gpulap. */
extern void (*scene_last_handler)(void);

#endif
