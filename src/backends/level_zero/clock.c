#include "backends/level_zero/clock.h"

#include "capture/ticks.h"
#include "os/os.h"

#include <time.h>

enum {
    NS_PER_S = 1000 * 1000 * 1000,
    /* timerResolution is ticks per second or nanoseconds per tick. The structure's type should say which, but drivers
     * older than version 1.2 of the API do not look at it. No counter is slow enough for the two ranges to meet. */
    LEAST_TICKS_PER_S = 100 * 1000,
    SAMPLE_ATTEMPTS = 3,
    /* A sample with more doubt about when the counter was read was interrupted. */
    MOST_DOUBT_NS = 150 * 1000,
    SHARED_SAMPLE_NS = 4 * 1000 * 1000,
    ANCHOR_LIFE_NS = NS_PER_S
};

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

void gpulap_ze_clock_init(gpulap_ze_clock *clock, const gpulap_ze_api *api, ze_device_handle_t device,
                          const ze_device_properties_t *properties)
{
    uint64_t resolution = properties->timerResolution;
    uint32_t global_bits = at_most(properties->timestampValidBits, 64);
    *clock = (gpulap_ze_clock){
        .api = api,
        .device = device,
        .period_ns = resolution >= LEAST_TICKS_PER_S ? NS_PER_S / (double)resolution : (double)resolution,
        .is_period_rounded = resolution > 0 && resolution < LEAST_TICKS_PER_S,
        .global_bits = global_bits,
        .kernel_bits = at_most(properties->kernelTimestampValidBits, global_bits),
    };
}

static int64_t raw_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* The driver's host clock is its own choice. Intel's is CLOCK_MONOTONIC_RAW, which then tells exactly when during the
 * call the counter was read. With any other, the end of the call has to do: to err
 * early would put work before its submit. */
static void sample(gpulap_ze_clock *clock)
{
    for (int attempt = 0; attempt < SAMPLE_ATTEMPTS; attempt++) {
        uint64_t driver_ns = 0;
        uint64_t ticks = 0;
        int64_t before_ns = gpulap_os_now_ns();
        if (clock->api->DeviceGetGlobalTimestamps(clock->device, &driver_ns, &ticks) != ZE_RESULT_SUCCESS) {
            return;
        }
        int64_t returned_ns = gpulap_os_now_ns();
        uint64_t age_ns = (uint64_t)raw_now_ns() - driver_ns;
        int64_t after_ns = gpulap_os_now_ns();
        bool is_raw = age_ns <= (uint64_t)(after_ns - before_ns);
        if (after_ns - (is_raw ? returned_ns : before_ns) < MOST_DOUBT_NS) {
            clock->anchor_ns = after_ns - (is_raw ? (int64_t)age_ns : 0);
            clock->anchor_ticks = ticks & gpulap_ticks_mask(clock->global_bits);
            clock->has_anchor = true;
            clock->is_sampled = true;
            return;
        }
    }
}

static void sample_if_older(gpulap_ze_clock *clock, int64_t age_ns)
{
    int64_t now_ns = gpulap_os_now_ns();
    if (clock->tried_ns == 0 || now_ns - clock->tried_ns > age_ns) {
        clock->tried_ns = now_ns;
        sample(clock);
    }
}

bool gpulap_ze_clock_calibrate(gpulap_ze_clock *clock, uint64_t *ticks, int64_t *host_ns)
{
    sample_if_older(clock, SHARED_SAMPLE_NS);
    *ticks = clock->anchor_ticks;
    *host_ns = clock->anchor_ns;
    return clock->is_sampled && clock->anchor_ns >= clock->tried_ns;
}

void gpulap_ze_clock_observe(gpulap_ze_clock *clock, uint64_t global_ticks, int64_t seen_ns)
{
    if (!clock->is_sampled && global_ticks != 0) {
        clock->has_anchor = true;
        clock->anchor_ticks = global_ticks;
        clock->anchor_ns = seen_ns;
    }
}

static bool is_written(const gpulap_ze_clock *clock, uint64_t kernel_ticks)
{
    uint64_t mask = gpulap_ticks_mask(clock->kernel_bits);
    return (kernel_ticks & mask) != 0 && (kernel_ticks & mask) != mask;
}

void gpulap_ze_clock_widen(const gpulap_ze_clock *clock, const ze_kernel_timestamp_data_t *kernel, uint64_t floor_ticks,
                           uint64_t ceiling_ticks, uint64_t ticks[2])
{
    uint64_t end = ceiling_ticks + (uint64_t)gpulap_ticks_between(ceiling_ticks, kernel->kernelEnd, clock->kernel_bits);
    /* More than half a wrap is a long kernel if there was the time for it, and otherwise an end before its begin. */
    uint64_t forward = (kernel->kernelEnd - kernel->kernelStart) & gpulap_ticks_mask(clock->kernel_bits);
    int64_t room = gpulap_ticks_between(floor_ticks, ceiling_ticks, clock->global_bits);
    uint64_t duration = room > 0 && forward <= (uint64_t)room
                            ? forward
                            : (uint64_t)gpulap_ticks_between(0, forward, clock->kernel_bits);
    uint64_t mask = gpulap_ticks_mask(clock->global_bits);
    ticks[0] = is_written(clock, kernel->kernelStart) ? (end - duration) & mask : 0;
    ticks[1] = is_written(clock, kernel->kernelEnd) ? end & mask : 0;
}

bool gpulap_ze_clock_hides_wrap(const gpulap_ze_clock *clock, uint64_t floor_ticks, uint64_t begin_ticks)
{
    /* A little less than a wrap, since the floor may be an estimate. */
    int64_t gap = gpulap_ticks_between(floor_ticks, begin_ticks, clock->global_bits);
    return clock->kernel_bits < clock->global_bits && begin_ticks != 0 && gap > 0 &&
           (uint64_t)gap > gpulap_ticks_mask(clock->kernel_bits) / 8 * 7;
}

static uint64_t estimate_ticks(const gpulap_ze_clock *clock, int64_t host_ns)
{
    return clock->anchor_ticks + (uint64_t)gpulap_round((double)(host_ns - clock->anchor_ns) / clock->period_ns);
}

bool gpulap_ze_clock_place(gpulap_ze_clock *clock, const ze_kernel_timestamp_data_t *kernel, int64_t ready_ns,
                           int64_t seen_ns, uint64_t ticks[2])
{
    if (clock->kernel_bits == clock->global_bits || clock->period_ns == 0) {
        ticks[0] = kernel->kernelStart;
        ticks[1] = kernel->kernelEnd;
        return true;
    }
    sample_if_older(clock, ANCHOR_LIFE_NS);
    if (!clock->has_anchor) {
        gpulap_ze_clock_observe(clock, kernel->kernelEnd, seen_ns);
    }
    uint64_t floor_ticks = estimate_ticks(clock, ready_ns);
    gpulap_ze_clock_widen(clock, kernel, floor_ticks, estimate_ticks(clock, seen_ns), ticks);
    return ticks[1] == 0 || !gpulap_ze_clock_hides_wrap(clock, floor_ticks, ticks[0]);
}
