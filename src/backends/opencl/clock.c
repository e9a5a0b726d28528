#include "backends/opencl/clock.h"

#include "backends/opencl/device.h"
#include "os/os.h"

/* The clocks may drift apart by one part in this many, so the best reading loses that much as it ages. */
static const int64_t drift_divisor = 5000;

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

/* Each reading bounds the device's clock from one side, and the best is the one with the least delay in it. */
static void offer(gpulap_cl_clock *clock, uint64_t ticks, int64_t host_ns)
{
    int64_t age_ns = host_ns - clock->host_ns;
    int64_t added_delay_ns = (int64_t)(ticks - clock->ticks - (uint64_t)age_ns);
    if (clock->ticks == 0 || added_delay_ns <= age_ns / drift_divisor) {
        clock->ticks = ticks;
        clock->host_ns = host_ns;
        clock->is_new = true;
    }
}

void gpulap_cl_clock_observe(gpulap_cl_clock *clock, const gpulap_cl_times *times, int64_t submit_ns)
{
    if (times->has_queue_ticks && times->ticks[GPULAP_CL_QUEUED] <= times->ticks[GPULAP_CL_START]) {
        offer(clock, times->ticks[GPULAP_CL_QUEUED], submit_ns);
    }
}

static void read_timer(gpulap_cl_clock *clock)
{
    cl_ulong ticks = 0;
    cl_ulong vendor_host_ticks = 0; /* on a clock of the vendor's choice, so of no use */
    int64_t host_ns = gpulap_os_now_ns();
    if (clock->cl->clGetDeviceAndHostTimer(clock->timer, &ticks, &vendor_host_ticks) == CL_SUCCESS && ticks != 0) {
        offer(clock, ticks, host_ns);
    } else {
        clock->timer = NULL;
    }
}

bool gpulap_cl_clock_sample(gpulap_cl_clock *clock, uint64_t *ticks, int64_t *host_ns)
{
    if (clock->timer) {
        read_timer(clock);
    }
    bool is_new = clock->is_new;
    clock->is_new = false;
    *ticks = clock->ticks;
    *host_ns = clock->host_ns;
    return is_new;
}
