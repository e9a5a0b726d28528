/* The Vulkan program that the benchmark runs, with gpulap and without. It makes no gpulap call, and cannot tell. */
#ifndef GPULAP_BENCH_VULKAN_WORKER_WORKER_H
#define GPULAP_BENCH_VULKAN_WORKER_WORKER_H

#include "vulkan/requests.h"
#include "vulkan_kit.h"

#define WORKGROUPS 64
#define WORKGROUP_SIZE 64 /* as in spin.comp */

typedef struct worker {
    vulkan_kit kit;
    uint32_t timestamp_bits;
    kit_buffer results;
    kit_pipeline kernels[GPU_CASE_COUNT];
    kit_pipeline mixed_kernels[MIXED_KERNEL_COUNT];
    kit_target target;
    kit_pipeline dot;
} worker;

VkQueryPool worker_create_queries(const worker *self, uint32_t count);
void worker_bind_kernel(const worker *self, VkCommandBuffer commands, gpu_case which, uint32_t iterations);

typedef struct gpu_request {
    gpu_case which;
    hand_stamps stamps;
    uint32_t dispatches;
    uint32_t iterations;
    uint32_t batches;
    bool is_mixed;
} gpu_request;

typedef struct gpu_timer gpu_timer;
gpu_timer *gpu_timer_create(const worker *owner);
void gpu_timer_destroy(gpu_timer *timer);
double gpu_timer_dispatch_ns(gpu_timer *timer, const gpu_request *request);

typedef struct record_request {
    record_case which;
    bool has_stamps;
    uint32_t commands;
    uint32_t threads;
} record_request;

typedef struct cpu_timer cpu_timer;
cpu_timer *cpu_timer_create(const worker *owner);
void cpu_timer_destroy(cpu_timer *timer);
bool cpu_timer_uses_thread_clock(const cpu_timer *timer);
double cpu_timer_command_ns(cpu_timer *timer, const record_request *request);
double cpu_timer_submit_ns(cpu_timer *timer, bool has_fence);

void worker_stream(const worker *self, uint32_t dispatches);
_Noreturn void worker_tick(const worker *self);

#endif
