/* A CUDA context with two small kernels, for test programs. A call that fails ends the program. */
#ifndef GPULAP_TESTS_CUDA_KIT_H
#define GPULAP_TESTS_CUDA_KIT_H

#include "cuda/cuda_api.h"

#include <stdbool.h>

#define KIT_CHECK(call) kit_check((call), #call)
void kit_check(int result, const char *call);

typedef struct cuda_kit {
    CUcontext context;
    CUstream streams[2];
    CUfunction spin;
    CUfunction count;
    uint64_t memory; /* 8,192 bytes, of which the first four are the counter */
} cuda_kit;

cuda_kit kit_open(void);
/* The kernel `spin`: one thread, which watches the GPU's own clock. */
void kit_spin(const cuda_kit *kit, CUstream stream, uint64_t duration_ns);
/* The kernel `void demo::count<float>(float*, int)`, which adds one to the counter: 2 x 3 blocks of 32 x 2 threads,
 * with 256 bytes of shared memory. */
void kit_count(const cuda_kit *kit, CUstream stream);
/* A graph of spin, count and spin. */
CUgraphExec kit_graph(const cuda_kit *kit);

typedef struct kit_scenario {
    const char *name;
    void (*run)(void);
} kit_scenario;

/* Runs the scenario that the first argument names. The list ends with a NULL name. */
int kit_main(int argument_count, char **arguments, const kit_scenario *scenarios);

#endif
