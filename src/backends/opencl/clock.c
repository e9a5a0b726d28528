#include "backends/opencl/clock.h"

#include "backends/opencl/device.h"
#include "os/os.h"

/* A call that took longer was blocked or preempted, and says little about when the clock was read. */
static const int64_t max_call_ns = 200000;
/* An older reading gives way to a newer one, however good it is, since the clocks drift. */
static const int64_t max_age_ns = 100000000;

gpulap_cl_clock gpulap_cl_clock_of(const cl_icd_dispatch *cl, cl_device_id device)
{
    cl_platform_id platform = NULL;
    cl_ulong resolution_ns = 0;
    cl->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    /* Before 2.1 a driver's table ends short of the timer call, and from 3.0 a resolution of 0 says that it is absent.
     */
    if (platform && cl->clGetDeviceAndHostTimer && gpulap_cl_platform_version(cl, platform) >= 210) {
        cl->clGetPlatformInfo(platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, sizeof resolution_ns, &resolution_ns, NULL);
    }
    return (gpulap_cl_clock){.cl = cl, .timer = resolution_ns ? device : NULL};
}

static void offer(gpulap_cl_clock *clock, uint64_t ticks, int64_t before_ns, int64_t after_ns)
{
    bool is_better = !clock->has_reading || after_ns - before_ns <= clock->after_ns - clock->before_ns ||
                     before_ns - clock->before_ns > max_age_ns;
    if (is_better && after_ns - before_ns <= max_call_ns) {
        clock->has_reading = true;
        clock->ticks = ticks;
        clock->before_ns = before_ns;
        clock->after_ns = after_ns;
    }
}

void gpulap_cl_clock_observe(gpulap_cl_clock *clock, const gpulap_cl_times *times, int64_t before_ns, int64_t after_ns)
{
    const uint64_t *ticks = times->ticks;
    /* A driver that does not know when a command was queued gives its start instead. */
    if (times->has_queue_ticks && ticks[GPULAP_CL_QUEUED] < ticks[GPULAP_CL_START]) {
        offer(clock, ticks[GPULAP_CL_QUEUED], before_ns, after_ns);
    }
}

static void read_timer(gpulap_cl_clock *clock)
{
    cl_ulong ticks = 0;
    cl_ulong vendor_host_ticks = 0; /* on a clock of the vendor's choice, so of no use */
    int64_t before_ns = gpulap_os_now_ns();
    if (clock->cl->clGetDeviceAndHostTimer(clock->timer, &ticks, &vendor_host_ticks) == CL_SUCCESS && ticks != 0) {
        offer(clock, ticks, before_ns, gpulap_os_now_ns());
    } else {
        clock->timer = NULL;
    }
}

bool gpulap_cl_clock_sample(gpulap_cl_clock *clock, uint64_t *ticks, int64_t *host_ns)
{
    /* A command's own reading comes first: it is sure to be on the clock of the other events. */
    if (!clock->has_reading && clock->timer) {
        read_timer(clock);
    }
    bool has_reading = clock->has_reading;
    clock->has_reading = false;
    *ticks = clock->ticks;
    *host_ns = clock->before_ns + (clock->after_ns - clock->before_ns) / 2;
    return has_reading;
}
