/* Stands in for libcuda.so.1, and prints what Nsight would be told. With MOCK_CUDA_FAILS, the profiler does not start.
 */
#include <stdio.h>
#include <stdlib.h>

#define EXPORT(declaration)                                                                                            \
    __attribute__((visibility("default"))) int declaration;                                                            \
    int declaration

enum {
    INVALID_CONTEXT = 201
};

EXPORT(cuProfilerStart(void))
{
    return getenv("MOCK_CUDA_FAILS") ? INVALID_CONTEXT : puts("start") < 0;
}

EXPORT(cuProfilerStop(void))
{
    return puts("stop") < 0;
}
