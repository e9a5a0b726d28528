/* Relates an OpenCL device's clock to the host's. One thread at a time. */
#ifndef GPULAP_BACKENDS_OPENCL_CLOCK_H
#define GPULAP_BACKENDS_OPENCL_CLOCK_H

#include "backends/opencl/event.h"

typedef struct gpulap_cl_clock {
    const cl_icd_dispatch *cl;
    cl_device_id timer; /* the device, if clGetDeviceAndHostTimer may be called on it */

    /* The best reading since the last sample: the device's clock read `ticks` between two host times. */
    bool has_reading;
    uint64_t ticks;
    int64_t before_ns;
    int64_t after_ns;
} gpulap_cl_clock;

gpulap_cl_clock gpulap_cl_clock_of(const cl_icd_dispatch *cl, cl_device_id device);
/* A command's `queued` time is taken during its enqueue call, so with the host times around that call it is a reading
 * of both clocks, at no cost. That calibrates drivers that have no timer call, such as NVIDIA's and PoCL. */
void gpulap_cl_clock_observe(gpulap_cl_clock *clock, const gpulap_cl_times *times, int64_t before_ns, int64_t after_ns);
/* As `calibrate` in gpulap_queue_desc. It may call the driver, so it is not for the program's threads. */
bool gpulap_cl_clock_sample(gpulap_cl_clock *clock, uint64_t *ticks, int64_t *host_ns);

#endif
