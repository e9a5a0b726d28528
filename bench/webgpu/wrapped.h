/* Calls that the linker sends through the benchmark. Those that wgpu-native makes itself do not come here. */
#ifndef GPULAP_BENCH_WEBGPU_WRAPPED_H
#define GPULAP_BENCH_WEBGPU_WRAPPED_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_ulong bench_allocations; /* on every thread */
/* Timestamps and debug groups on encoders go nowhere. Such an encoder must not be submitted. */
extern bool bench_skips_webgpu;

#endif
