/* A device's counter. Kernel timestamps may hold fewer of its bits than global ones: 32 and 36 on many Intel GPUs.
 * Spans are stored at the global width, so the bits that a kernel's stamps lack come from a global value near them. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_CLOCK_H
#define GPULAP_BACKENDS_LEVEL_ZERO_CLOCK_H

#include "backends/level_zero/loader.h"

typedef struct gpulap_ze_clock {
    const gpulap_ze_api *api;
    ze_device_handle_t device;
    double period_ns; /* 0 if unknown */
    bool is_period_rounded;
    uint32_t global_bits;
    uint32_t kernel_bits; /* at most global_bits */

    /* The rest is the pump's. */
    bool has_anchor;
    bool is_sampled; /* the anchor is from the driver, and not merely a stamp and when it was seen */
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    int64_t tried_ns;
} gpulap_ze_clock;

void gpulap_ze_clock_init(gpulap_ze_clock *clock, const gpulap_ze_api *api, ze_device_handle_t device,
                          const ze_device_properties_t *properties);

/* The counter at a recent host time. Queues that ask at about the same time share one call to the driver. */
bool gpulap_ze_clock_calibrate(gpulap_ze_clock *clock, uint64_t *ticks, int64_t *host_ns);
/* Keeps track of the counter where the driver cannot calibrate. */
void gpulap_ze_clock_observe(gpulap_ze_clock *clock, uint64_t global_ticks, int64_t seen_ns);

/* Gives the begin and end, at the global width, of a kernel that began after `floor_ticks` and ended shortly before
 * `ceiling_ticks`. A value that the device did not write becomes 0. */
void gpulap_ze_clock_widen(const gpulap_ze_clock *clock, const ze_kernel_timestamp_data_t *kernel, uint64_t floor_ticks,
                           uint64_t ceiling_ticks, uint64_t ticks[2]);
/* Whether a kernel that seems to begin at `begin_ticks` may really have begun a whole wrap earlier. */
bool gpulap_ze_clock_hides_wrap(const gpulap_ze_clock *clock, uint64_t floor_ticks, uint64_t begin_ticks);
/* Both of those, for a kernel that ran between two host times. False if it may hide a wrap. */
bool gpulap_ze_clock_place(gpulap_ze_clock *clock, const ze_kernel_timestamp_data_t *kernel, int64_t ready_ns,
                           int64_t seen_ns, uint64_t ticks[2]);

#endif
