#include "wrapped.h"

#include "webgpu_kit.h"

atomic_ulong bench_allocations;
bool bench_skips_webgpu;

#define COUNT(name, parameters, arguments)                                                                             \
    void *__real_##name parameters;                                                                                    \
    void *__wrap_##name parameters;                                                                                    \
    void *__wrap_##name parameters                                                                                     \
    {                                                                                                                  \
        atomic_fetch_add(&bench_allocations, 1);                                                                       \
        return __real_##name arguments;                                                                                \
    }

COUNT(malloc, (size_t bytes), (bytes))
COUNT(calloc, (size_t count, size_t bytes), (count, bytes))
COUNT(realloc, (void *block, size_t bytes), (block, bytes))

#define SKIP(name, parameters, arguments)                                                                              \
    void __real_##name parameters;                                                                                     \
    void __wrap_##name parameters;                                                                                     \
    void __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        if (!bench_skips_webgpu) {                                                                                     \
            __real_##name arguments;                                                                                   \
        }                                                                                                              \
    }

SKIP(wgpuCommandEncoderWriteTimestamp, (WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t slot),
     (encoder, set, slot))
SKIP(wgpuCommandEncoderPushDebugGroup, (WGPUCommandEncoder encoder, WGPUStringView label), (encoder, label))
SKIP(wgpuCommandEncoderPopDebugGroup, (WGPUCommandEncoder encoder), (encoder))
