/* What every clEnqueue hook does around its call. */
#ifndef GPULAP_INJECT_OPENCL_COMMANDS_H
#define GPULAP_INJECT_OPENCL_COMMANDS_H

#include "inject/opencl/collector.h"
#include "inject/opencl/layer.h"

/* The last parameters of a clEnqueue function, and what to pass on for them. */
#define GPULAP_CL_EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define GPULAP_CL_EVENT_ARGUMENTS(call) wait_count, waits, (call).event

typedef struct gpulap_cl_call {
    const cl_icd_dispatch *next;
    cl_event *event;           /* for the driver: the program's, else ours */
    gpulap_recorder *recorder; /* NULL while nothing is recorded */
    cl_command_queue queue;
    gpulap_cl_command command;
} gpulap_cl_call;

void gpulap_cl_call_begin(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event);
/* Call this straight after the driver. If it is true, describe the work to one of the functions below. Only then are
 * the program's arguments known to be valid. */
bool gpulap_cl_call_succeeded(gpulap_cl_call *call, cl_int error);

void gpulap_cl_call_record(gpulap_cl_call *call, const gpulap_cl_work *work);
/* Work that is named after its function. `amount` is 0 if unknown. */
void gpulap_cl_call_record_named(gpulap_cl_call *call, gpulap_kind kind, const char *name, uint64_t amount);

/* The body of a hook for a copy: `bytes` is evaluated only if it is recorded. */
#define GPULAP_CL_COPY(function, name, bytes, ...)                                                                     \
    gpulap_cl_call call;                                                                                               \
    gpulap_cl_call_begin(&call, queue, event);                                                                         \
    cl_int error = (function)(queue, __VA_ARGS__, GPULAP_CL_EVENT_ARGUMENTS(call));                                    \
    if (gpulap_cl_call_succeeded(&call, error)) {                                                                      \
        gpulap_cl_call_record_named(&call, GPULAP_KIND_COPY, name, bytes);                                             \
    }

#endif
