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
    cl_event *event;         /* for the driver: the program's, else ours if the command is to be timed */
    gpulap_session *session; /* NULL if nothing more is recorded */
    cl_command_queue queue;
    gpulap_choice choice;
    bool ends_frame;
    gpulap_cl_command command;
} gpulap_cl_call;

/* If this is true, go on to gpulap_cl_call_choose. */
bool gpulap_cl_call_begin(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event);
/* Decides whether the command is timed. The driver is called next. */
void gpulap_cl_call_choose(gpulap_cl_call *call, const gpulap_site *site, gpulap_kind kind, bool ends_frame);
/* Both, for work that is named after its function. */
void gpulap_cl_call_begin_named(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event, gpulap_kind kind,
                                const char *name);

/* Call this after the driver. If it is true, go on to gpulap_cl_call_record: only now are the program's arguments
 * known to be valid. */
bool gpulap_cl_call_end(gpulap_cl_call *call, cl_int error);
/* `amount` is that of gpulap_cl_work. */
void gpulap_cl_call_record(gpulap_cl_call *call, uint64_t amount);

/* The body of a hook for a copy: `bytes` is evaluated only if it is recorded. */
#define GPULAP_CL_COPY(function, name, bytes, ...)                                                                     \
    gpulap_cl_call call;                                                                                               \
    gpulap_cl_call_begin_named(&call, queue, event, GPULAP_KIND_COPY, name);                                           \
    cl_int error = (function)(queue, __VA_ARGS__, GPULAP_CL_EVENT_ARGUMENTS(call));                                    \
    if (gpulap_cl_call_end(&call, error)) {                                                                            \
        gpulap_cl_call_record(&call, bytes);                                                                           \
    }

#endif
