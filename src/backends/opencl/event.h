/* The times of one OpenCL event. */
#ifndef GPULAP_BACKENDS_OPENCL_EVENT_H
#define GPULAP_BACKENDS_OPENCL_EVENT_H

#include <CL/cl_icd.h>
#include <gpulap/backend.h>

/* In the order that the core takes them. */
enum {
    GPULAP_CL_START,
    GPULAP_CL_END,
    GPULAP_CL_QUEUED,
    GPULAP_CL_SUBMIT,
    GPULAP_CL_TICK_COUNT
};

typedef struct gpulap_cl_times {
    uint64_t ticks[GPULAP_CL_TICK_COUNT];
    gpulap_timing timing;
    bool has_queue_ticks;
} gpulap_cl_times;

/* Returns the event's execution status, without blocking. Up to CL_COMPLETE it is over, and `times` is filled in. */
cl_int gpulap_cl_event_read(const cl_icd_dispatch *cl, cl_event event, gpulap_cl_times *times);

#endif
