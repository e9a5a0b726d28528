/* Threads, queues that come and go, commands that wait, and the ways in which a program ends. */
#include "scenario.h"

#include "os/os.h"
#include "os/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct worker {
    const scene *s;
    cl_kernel kernel;
    gpulap_thread thread;
} worker;

static void *launch_on_both(void *argument)
{
    const worker *own = argument;
    cl_command_queue queue = clkit_queue(&own->s->kit, 0);
    for (int i = 0; i < 250; i++) {
        scene_launch(queue, own->kernel, 1);
        clReleaseEvent(scene_launch_after(own->s->queue, own->kernel, NULL));
    }
    CLKIT_CHECK(clFinish(queue));
    clReleaseCommandQueue(queue);
    return NULL;
}

/* 2,000 launches from four threads: half on a queue that they share. */
void scenario_threads(const scene *s)
{
    worker workers[4];
    cl_kernel kernel = scene_kernel(s, "count");
    for (int i = 0; i < 4; i++) {
        workers[i] = (worker){.s = s, .kernel = kernel};
        clkit_check(!gpulap_thread_start(&workers[i].thread, launch_on_both, &workers[i]), "pthread_create");
    }
    for (int i = 0; i < 4; i++) {
        gpulap_thread_join(workers[i].thread);
    }
    clReleaseKernel(kernel);
}

void scenario_short_queues(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, "count");
    for (int i = 0; i < 200; i++) {
        cl_command_queue queue = clkit_queue(&s->kit, i % 2 ? CL_QUEUE_PROFILING_ENABLE : 0);
        cl_event event = scene_launch_after(queue, kernel, NULL);
        CLKIT_CHECK(clFinish(queue));
        clReleaseCommandQueue(queue);
        cl_ulong time_ns = 0;
        printf("%d ", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time_ns, &time_ns, NULL));
        clReleaseEvent(event);
    }
    clReleaseKernel(kernel);
}

/* Thirty launches of the kernel that the argument names, over 300 ms. */
void scenario_paced(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, s->arguments[0]);
    for (int i = 0; i < 30; i++) {
        scene_launch(s->queue, kernel, 1);
        CLKIT_CHECK(clFinish(s->queue));
        gpulap_os_sleep_ns(10000000);
    }
    clReleaseKernel(kernel);
}

/* Far more commands than the core's backlog holds, before the first flush. */
void scenario_deep(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, "count");
    scene_launch(s->queue, kernel, 100000);
    clReleaseKernel(kernel);
}

/* One kernel waits for ever, and five after it finish. Then the program waits to be killed, or exits. */
void scenario_held_back(const scene *s)
{
    cl_command_queue queue = clkit_queue(&s->kit, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel held = clkit_kernel(&s->kit, "kernel void held(void) {}", NULL, "held", NULL, 0);
    cl_kernel unhindered = scene_kernel(s, "unhindered");
    scene_launch_after(queue, held, clCreateUserEvent(s->kit.context, NULL));
    for (int i = 0; i < 5; i++) {
        cl_event event = scene_launch_after(queue, unhindered, NULL);
        CLKIT_CHECK(clWaitForEvents(1, &event));
    }
    puts("ready");
    fflush(stdout);
    if (s->arguments[0]) {
        pause();
    }
    exit(0);
}

/* After ten kernels that start at once come four that each wait 60 ms for a user event. */
void scenario_gated(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, "late");
    scene_launch(s->queue, kernel, 10);
    CLKIT_CHECK(clFinish(s->queue));
    for (int i = 0; i < 4; i++) {
        cl_event gate = clCreateUserEvent(s->kit.context, NULL);
        clReleaseEvent(scene_launch_after(s->queue, kernel, gate));
        gpulap_os_sleep_ns(60000000);
        CLKIT_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CLKIT_CHECK(clFinish(s->queue));
        clReleaseEvent(gate);
    }
    clReleaseKernel(kernel);
}

/* Releases nothing. With an argument, it does not even wait for its last ten kernels. */
void scenario_abrupt_exit(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, "count");
    scene_launch(s->queue, kernel, 10);
    CLKIT_CHECK(clFinish(s->queue));
    scene_launch(s->queue, kernel, 10);
    if (!s->arguments[0]) {
        CLKIT_CHECK(clFinish(s->queue));
    }
    exit(7);
}

static const scene *last_scene;
static cl_kernel last_kernel;

static void finish_last_work(void)
{
    gpulap_os_sleep_ns(50000000);
    scene_launch(last_scene->queue, last_kernel, 5);
    clReleaseKernel(last_kernel);
    scene_close(last_scene);
}

/* As a C++ program whose queue is a global variable. */
void scenario_exit_handler(const scene *s)
{
    last_scene = s;
    last_kernel = scene_kernel(s, "count");
    scene_last_handler = finish_last_work;
    scene_launch(s->queue, last_kernel, 10);
    exit(0);
}

void scenario_forks(const scene *s)
{
    cl_kernel kernel = scene_kernel(s, "count");
    scene_launch(s->queue, kernel, 10);
    pid_t child = fork();
    if (child == 0) {
        exit(3);
    }
    int status = 0;
    waitpid(child, &status, 0);
    printf("child: %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    scene_launch(s->queue, kernel, 10);
    clReleaseKernel(kernel);
}
