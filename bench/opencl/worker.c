/* `gpulap-bench-opencl-worker MODE [CAPTURE]` launches a tiny kernel as often as each line of stdin says, with a
 * clFinish after every 100. It replies with the wall time and the process's CPU time for one launch, and the mean
 * duration of all the launches that it has timed so far, in us. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/bench.h"
#include "gpulap/opencl.h"
#include "opencl_kit.h"
#include "os/os.h"

#define LAUNCHES_PER_FINISH 100
/* About what a budget of 1% affords. It has no factor in common with the above, so every place in a batch has a turn.
 */
#define SAMPLE_PERIOD 251

typedef struct worker {
    cl_command_queue queue;
    cl_kernel kernel;
    uint64_t event_period; /* 0 if no launch gets an event */
    bool makes_all_calls;  /* the status and all four times, as gpulap reads them */
    gpulap_cl *recorder;
    uint64_t launch_count;
    uint64_t timed_count;
    double timed_ns;
} worker;

static cl_ulong read_time_ns(cl_event event, cl_profiling_info which)
{
    cl_ulong time_ns = 0;
    CLKIT_CHECK(clGetEventProfilingInfo(event, which, sizeof time_ns, &time_ns, NULL));
    return time_ns;
}

static void read_and_release(worker *own, cl_event event)
{
    if (own->makes_all_calls) {
        cl_int status = 0;
        CLKIT_CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        read_time_ns(event, CL_PROFILING_COMMAND_QUEUED);
        read_time_ns(event, CL_PROFILING_COMMAND_SUBMIT);
    }
    cl_ulong start_ns = read_time_ns(event, CL_PROFILING_COMMAND_START);
    own->timed_ns += (double)(read_time_ns(event, CL_PROFILING_COMMAND_END) - start_ns);
    own->timed_count++;
    CLKIT_CHECK(clReleaseEvent(event));
}

static void launch_and_finish(worker *own)
{
    const size_t size = 64;
    cl_event events[LAUNCHES_PER_FINISH];
    size_t event_count = 0;
    for (size_t i = 0; i < LAUNCHES_PER_FINISH; i++) {
        bool is_timed = own->event_period && ++own->launch_count % own->event_period == 0;
        CLKIT_CHECK(clEnqueueNDRangeKernel(own->queue, own->kernel, 1, NULL, &size, &size, 0, NULL,
                                           is_timed ? &events[event_count++] : NULL));
        gpulap_cl_tag(own->recorder, own->queue, "launched");
    }
    CLKIT_CHECK(clFinish(own->queue));
    for (size_t i = 0; i < event_count; i++) {
        read_and_release(own, events[i]);
    }
}

/* The first batch brings back the caches and the GPU's context, which the other workers have had meanwhile. */
static void measure(worker *own, long launches)
{
    launch_and_finish(own);
    launches -= LAUNCHES_PER_FINISH;
    int64_t start_ns = gpulap_os_now_ns();
    clock_t start_cpu = clock();
    for (long i = 0; i < launches; i += LAUNCHES_PER_FINISH) {
        launch_and_finish(own);
    }
    printf(BENCH_REPLY "%f %f %f\n", (double)(gpulap_os_now_ns() - start_ns) / 1e3 / (double)launches,
           (double)(clock() - start_cpu) * 1e6 / CLOCKS_PER_SEC / (double)launches,
           own->timed_count ? own->timed_ns / 1e3 / (double)own->timed_count : 0);
}

/* Cores differ by more than the targets allow, so all workers launch from one. Their other threads stay free. */
static void move_to_last_core(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
        return;
    }
    for (size_t core = 0; CPU_COUNT(&cores) > 1; core++) {
        CPU_CLR(core, &cores);
    }
    sched_setaffinity(0, sizeof cores, &cores);
}

int main(int argument_count, char **arguments)
{
    const char *mode = argument_count > 1 ? arguments[1] : "plain";
    setvbuf(stdout, NULL, _IOLBF, 0);
    clkit kit = clkit_open();
    cl_mem buffer = clkit_buffer(&kit, 256);
    worker own = {
        .queue = clkit_queue(&kit, strcmp(mode, "plain") == 0 ? 0 : CL_QUEUE_PROFILING_ENABLE),
        .kernel = clkit_kernel(&kit, "kernel void tiny(global uint *words) { words[get_global_id(0)]++; }", NULL,
                               "tiny", &buffer, 1),
        .event_period = strcmp(mode, "sampled") == 0 ? SAMPLE_PERIOD : strstr(mode, "-times") != NULL,
        .makes_all_calls = strcmp(mode, "two-times") != 0,
    };
    gpulap_session *session = NULL;
    if (argument_count > 2 &&
        (gpulap_session_start(&GPULAP_SESSION_DESC(.path = arguments[2]), &session) != GPULAP_OK ||
         gpulap_cl_create(&GPULAP_CL_DESC(.device = kit.device, .session = session), &own.recorder) != GPULAP_OK)) {
        bench_fail("cannot record to %s", arguments[2]);
    }

    char name[256] = "";
    cl_device_type type = 0;
    CLKIT_CHECK(clGetDeviceInfo(kit.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CLKIT_CHECK(clGetDeviceInfo(kit.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    printf(BENCH_REPLY "%s%s\n", name, type & CL_DEVICE_TYPE_CPU ? ", a software device: no guide to a GPU" : "");
    move_to_last_core();
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        measure(&own, strtol(line, NULL, 10));
    }

    gpulap_cl_destroy(own.recorder);
    gpulap_session_destroy(session);
    clReleaseKernel(own.kernel);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(own.queue);
    clkit_close(&kit);
    return 0;
}
