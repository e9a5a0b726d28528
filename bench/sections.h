/* The parts of gpulap-bench. Each measures one subject and prints its table. */
#ifndef GPULAP_BENCH_SECTIONS_H
#define GPULAP_BENCH_SECTIONS_H

#include <stdint.h>

/* `rounds` is the number of samples of each figure; 0 leaves it to the section. */
void bench_vulkan_gpu(uint32_t rounds);
void bench_vulkan_cpu(uint32_t rounds);
void bench_vulkan_null(uint32_t rounds);
void bench_vulkan_window(uint32_t rounds);
void bench_vulkan_budget(uint32_t rounds);
void bench_vulkan_footprint(uint32_t rounds);
void bench_vulkan_kill(uint32_t rounds);

/* A part of bench_vulkan_null. */
void bench_vulkan_window_cpu(uint32_t rounds);

#endif
