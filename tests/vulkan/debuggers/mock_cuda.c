/* Stands in for libcuda.so.1, and prints what Nsight would be told. With MOCK_CUDA_FAILS, the profiler does not start.
 */
#include <stdio.h>
#include <stdlib.h>

__attribute__((visibility("default"))) int cuProfilerStart(void);
__attribute__((visibility("default"))) int cuProfilerStop(void);

enum {
    INVALID_CONTEXT = 201
};

int cuProfilerStart(void)
{
    return getenv("MOCK_CUDA_FAILS") ? INVALID_CONTEXT : puts("start") < 0;
}

int cuProfilerStop(void)
{
    return puts("stop") < 0;
}
