/* The work whose GPU time the sections measure. */
#ifndef GPULAP_BENCH_VULKAN_GPU_TIME_H
#define GPULAP_BENCH_VULKAN_GPU_TIME_H

#include <stdint.h>

#include "requests.h"

#define GPU_WARM_UP "warm 400"

typedef struct gpu_scale {
    uint32_t dispatches;
    uint32_t batches;
    uint32_t rounds;
    double kernel_ns;
    uint32_t iterations; /* that take so long */
} gpu_scale;

/* Introduces the device. The first call calibrates the kernel. */
gpu_scale bench_vulkan_scale(void);
const char *bench_vulkan_request(const gpu_scale *size, gpu_case which, hand_stamps stamps);

#endif
