/* Chooses the records that CUPTI makes. Both functions return a CUptiResult. */
#ifndef GPULAP_INJECT_CUDA_TRACING_H
#define GPULAP_INJECT_CUDA_TRACING_H

#include "inject/cuda/cupti_abi.h"

#include <stdbool.h>

/* Kernels, copies and memsets. It may be switched any number of times. */
int gpulap_cupti_trace_work(const gpulap_cupti *cupti, bool is_enabled);

typedef enum gpulap_cupti_calls {
    GPULAP_CUPTI_NO_CALLS,
    GPULAP_CUPTI_GRAPH_CALLS,
    GPULAP_CUPTI_ALL_CALLS
} gpulap_cupti_calls;

/* The calls of the runtime and driver APIs that launch them. Once a client has disabled the kinds DRIVER and
 * RUNTIME as a whole, this succeeds but brings no more records. */
int gpulap_cupti_trace_calls(const gpulap_cupti *cupti, gpulap_cupti_calls calls);

#endif
