/* Relates an OpenCL device's clock to the host's. One thread at a time. */
#ifndef GPULAP_BACKENDS_OPENCL_CLOCK_H
#define GPULAP_BACKENDS_OPENCL_CLOCK_H

#include "backends/opencl/event.h"

typedef struct gpulap_cl_clock {
    const cl_icd_dispatch *cl;
    cl_device_id timer; /* the device, if clGetDeviceAndHostTimer may be called on it */

    /* The best reading so far: the device's clock read `ticks` no earlier than `host_ns`. */
    uint64_t ticks;
    int64_t host_ns;
    bool is_new; /* since the last sample */
} gpulap_cl_clock;

gpulap_cl_clock gpulap_cl_clock_of(const cl_icd_dispatch *cl, cl_device_id device);
/* A command's `queued` time is taken in its enqueue call or, on NVIDIA, once its wait list is done. With a host time
 * from just before that call, the best of many is a reading of both clocks, at no cost. That calibrates drivers without
 * a timer call, such as PoCL. */
void gpulap_cl_clock_observe(gpulap_cl_clock *clock, const gpulap_cl_times *times, int64_t submit_ns);
/* As `calibrate` in gpulap_queue_desc. It may call the driver, so it is not for the program's threads. */
bool gpulap_cl_clock_sample(gpulap_cl_clock *clock, uint64_t *ticks, int64_t *host_ns);

#endif
