/* How the simulated driver tells the simulated CUPTI what the program does. They stand in for libcuda.so.1 and
 * libcupti.so where there is no GPU, and behave as those were seen to on a real one. */
#ifndef GPULAP_TESTS_CUDA_SIMULATED_H
#define GPULAP_TESTS_CUDA_SIMULATED_H

#include "inject/cuda/cupti_abi.h"

#include <stdbool.h>

enum {
    SIMULATED_LAUNCH_KERNEL = 1,
    SIMULATED_GRAPH_LAUNCH,
    SIMULATED_MEMCPY,
    SIMULATED_DRIVER_GET_VERSION,
    SIMULATED_FUNCTION_COUNT,
    SIMULATED_IN_GRAPH = 1 /* as a kernel's grid id */
};

/* Times are on the host's monotonic clock. */
typedef union simulated_record {
    uint32_t kind;
    gpulap_cupti_call call;
    gpulap_cupti_kernel kernel;
    gpulap_cupti_copy copy;
} simulated_record;

#pragma GCC visibility push(default)
void simulated_set_tracer(void (*trace)(const simulated_record *record));
/* Whether the variable SIMULATED_FAULTS has this word. */
bool simulated_has_fault(const char *word);
/* How often the calling thread has asked for the state or time of an event, or waited for a stream. */
unsigned simulated_query_count(void);
/* Moves the clock of events on, as if the device had been idle for so long. */
void simulated_skip(uint64_t duration_ns);
/* How many kernels the simulated CUPTI has made a record of. */
size_t simulated_traced_count(void);
#pragma GCC visibility pop

#endif
