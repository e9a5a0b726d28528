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

/* What a driver does when it is asked for the end of a command that is not complete. Start it at zero. */
typedef enum gpulap_cl_manners {
    GPULAP_CL_UNTRIED,
    GPULAP_CL_REFUSES, /* as it should, so an answer shows that a command is complete, which saves a call */
    GPULAP_CL_ANSWERS
} gpulap_cl_manners;

/* Returns the event's execution status, without blocking. Up to CL_COMPLETE it is over, and `times` is filled in. */
cl_int gpulap_cl_event_read(const cl_icd_dispatch *cl, cl_event event, gpulap_cl_manners *manners,
                            gpulap_cl_times *times);

#endif
