/* `gpulap-bench-opencl-worker MODE [CAPTURE]` launches a tiny kernel as often as each line of stdin says, with a
 * clFinish after every 100. It replies with the wall time and the process's CPU time for one launch, in us. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/bench.h"
#include "gpulap/opencl.h"
#include "opencl_kit.h"
#include "os/os.h"

#define LAUNCHES_PER_FINISH 100

typedef struct worker {
    cl_command_queue queue;
    cl_kernel kernel;
    bool reads_events;
    cl_profiling_info first_time; /* that is read of each */
    gpulap_cl *recorder;
} worker;

static void read_and_release(cl_event event, cl_profiling_info first_time)
{
    for (cl_profiling_info which = first_time; which <= CL_PROFILING_COMMAND_END; which++) {
        cl_ulong time_ns = 0;
        CLKIT_CHECK(clGetEventProfilingInfo(event, which, sizeof time_ns, &time_ns, NULL));
    }
    CLKIT_CHECK(clReleaseEvent(event));
}

static void launch_and_finish(const worker *own)
{
    const size_t size = 64;
    cl_event events[LAUNCHES_PER_FINISH];
    for (size_t i = 0; i < LAUNCHES_PER_FINISH; i++) {
        CLKIT_CHECK(clEnqueueNDRangeKernel(own->queue, own->kernel, 1, NULL, &size, &size, 0, NULL,
                                           own->reads_events ? &events[i] : NULL));
        gpulap_cl_tag(own->recorder, own->queue, "launched");
    }
    CLKIT_CHECK(clFinish(own->queue));
    for (size_t i = 0; own->reads_events && i < LAUNCHES_PER_FINISH; i++) {
        read_and_release(events[i], own->first_time);
    }
}

static void measure(const worker *own, long launches)
{
    int64_t start_ns = gpulap_os_now_ns();
    clock_t start_cpu = clock();
    for (long i = 0; i < launches; i += LAUNCHES_PER_FINISH) {
        launch_and_finish(own);
    }
    printf(BENCH_REPLY "%f %f\n", (double)(gpulap_os_now_ns() - start_ns) / 1e3 / (double)launches,
           (double)(clock() - start_cpu) * 1e6 / CLOCKS_PER_SEC / (double)launches);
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
        .reads_events = strstr(mode, "-times") != NULL,
        .first_time = strcmp(mode, "four-times") == 0 ? CL_PROFILING_COMMAND_QUEUED : CL_PROFILING_COMMAND_START,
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
