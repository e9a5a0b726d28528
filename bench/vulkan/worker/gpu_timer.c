/* The GPU time of whole submits, with everything that a profiler adds to them:
 *
 *     submit: wait for the gate; outer stamp
 *     submit with a fence: [reset] dispatches [copy]      once for each batch
 *     submit: outer stamp
 *     open the gate, from the host
 *
 * Stamps inside a batch would miss the command buffers and submits that a layer puts around it, and without the gate
 * the GPU would wait for the CPU between batches. */
#include <stdlib.h>

#include "capture/ticks.h"
#include "worker.h"

#define MAX_STAMPS (2 * MAX_COMMANDS)

enum {
    RESET,
    WORK,
    COPY,
    PART_COUNT
};

typedef struct batch {
    VkCommandBuffer parts[PART_COUNT]; /* RESET and COPY run only with hand-written stamps */
    VkFence fence;
    VkQueryPool queries;
    kit_buffer ticks;
} batch;

struct gpu_timer {
    const worker *owner;
    batch batches[MAX_BATCHES];
    VkQueryPool outer_queries;
    VkCommandBuffer outer_begin;
    VkCommandBuffer outer_end;
    VkFence outer_fence;
    VkSemaphore gate;
    uint64_t gate_value;
};

static VkCommandBuffer record_outer_stamp(const gpu_timer *timer, uint32_t query)
{
    VkCommandBuffer commands = kit_begin_new(&timer->owner->kit, 0);
    if (query == 0) {
        vkCmdResetQueryPool(commands, timer->outer_queries, 0, 2);
    }
    /* The second barrier keeps later work behind the stamp, which some software drivers write late. */
    kit_barrier(commands);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->outer_queries, query);
    kit_barrier(commands);
    kit_end(commands);
    return commands;
}

gpu_timer *gpu_timer_create(const worker *owner)
{
    const vulkan_kit *kit = &owner->kit;
    gpu_timer *timer = calloc(1, sizeof *timer);
    if (!timer) {
        kit_fail("out of memory");
    }
    timer->owner = owner;
    for (batch *each = timer->batches; each < timer->batches + MAX_BATCHES; each++) {
        for (size_t part = 0; part < PART_COUNT; part++) {
            each->parts[part] = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        }
        each->fence = kit_create_fence(kit);
        each->queries = worker_create_queries(owner, MAX_STAMPS);
        each->ticks = kit_create_host_buffer(kit, sizeof(uint64_t) * MAX_STAMPS);
    }
    timer->outer_queries = worker_create_queries(owner, 2);
    timer->outer_begin = record_outer_stamp(timer, 0);
    timer->outer_end = record_outer_stamp(timer, 1);
    timer->outer_fence = kit_create_fence(kit);
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &timer->gate));
    return timer;
}

void gpu_timer_destroy(gpu_timer *timer)
{
    const vulkan_kit *kit = &timer->owner->kit;
    for (batch *each = timer->batches; each < timer->batches + MAX_BATCHES; each++) {
        vkDestroyFence(kit->device, each->fence, NULL);
        vkDestroyQueryPool(kit->device, each->queries, NULL);
        kit_destroy_buffer(kit, &each->ticks);
    }
    vkDestroyQueryPool(kit->device, timer->outer_queries, NULL);
    vkDestroyFence(kit->device, timer->outer_fence, NULL);
    vkDestroySemaphore(kit->device, timer->gate, NULL);
    free(timer);
}

static void bind_mixed_kernel(const worker *owner, VkCommandBuffer commands, uint32_t turn, uint32_t mean_iterations)
{
    static const uint32_t order[] = {0, 1, 0, 2};
    static const uint32_t quarters[MIXED_KERNEL_COUNT] = {1, 4, 10};
    uint32_t kernel = order[turn % 4];
    uint32_t iterations = mean_iterations * quarters[kernel] / 4;
    kit_bind(commands, &owner->mixed_kernels[kernel]);
    kit_push(commands, &owner->mixed_kernels[kernel], &iterations, sizeof iterations);
}

/* Returns the number of stamps. The last dispatch has a barrier in every case, so that batches never overlap. */
static uint32_t record_work(const worker *owner, const batch *each, const gpu_request *request)
{
    VkCommandBuffer commands = each->parts[WORK];
    uint32_t stamp_count = 0;
    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    worker_bind_kernel(owner, commands, request->which, request->iterations);
    if (request->stamps == STAMPS_SHARED) {
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, each->queries, stamp_count++);
    }
    for (uint32_t i = 1; i <= request->dispatches; i++) {
        if (request->is_mixed) {
            bind_mixed_kernel(owner, commands, i, request->iterations);
        }
        if (request->stamps == STAMPS_PAIRS) {
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, each->queries, stamp_count++);
        }
        vkCmdDispatch(commands, WORKGROUPS, 1, 1);
        if (request->stamps != STAMPS_NONE) {
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, each->queries, stamp_count++);
        }
        if (request->which != GPU_OVERLAPPING || i == request->dispatches) {
            kit_compute_barrier(commands);
        }
    }
    kit_end(commands);
    return stamp_count;
}

static void record_reset_and_copy(const batch *each, uint32_t stamp_count)
{
    kit_begin(each->parts[RESET], VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdResetQueryPool(each->parts[RESET], each->queries, 0, stamp_count);
    kit_end(each->parts[RESET]);

    VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    kit_begin(each->parts[COPY], VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdCopyQueryPoolResults(each->parts[COPY], each->queries, 0, stamp_count, each->ticks.buffer, 0, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    vkCmdPipelineBarrier(each->parts[COPY], VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host,
                         0, NULL, 0, NULL);
    kit_end(each->parts[COPY]);
}

static void submit_behind_gate(gpu_timer *timer, const gpu_request *request)
{
    const vulkan_kit *kit = &timer->owner->kit;
    const VkPipelineStageFlags every_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    timer->gate_value++;
    VkTimelineSemaphoreSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                          .waitSemaphoreValueCount = 1,
                                          .pWaitSemaphoreValues = &timer->gate_value};
    VkSubmitInfo first = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &wait,
                          .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &timer->gate,
                          .pWaitDstStageMask = &every_stage,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &timer->outer_begin};
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &first, VK_NULL_HANDLE));

    bool has_stamps = request->stamps != STAMPS_NONE;
    for (const batch *each = timer->batches; each < timer->batches + request->batches; each++) {
        VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = has_stamps ? PART_COUNT : 1,
                             .pCommandBuffers = &each->parts[has_stamps ? RESET : WORK]};
        KIT_CHECK(vkQueueSubmit(kit->queue, 1, &info, each->fence));
    }
    kit_submit(kit->queue, timer->outer_end, timer->outer_fence);

    VkSemaphoreSignalInfo open = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = timer->gate, .value = timer->gate_value};
    KIT_CHECK(vkSignalSemaphore(kit->device, &open));
}

double gpu_timer_dispatch_ns(gpu_timer *timer, const gpu_request *request)
{
    const vulkan_kit *kit = &timer->owner->kit;
    for (uint32_t i = 0; i < request->batches; i++) {
        uint32_t stamp_count = record_work(timer->owner, &timer->batches[i], request);
        if (stamp_count > 0) {
            record_reset_and_copy(&timer->batches[i], stamp_count);
        }
    }
    submit_behind_gate(timer, request);
    kit_wait(kit, timer->outer_fence);
    for (uint32_t i = 0; i < request->batches; i++) {
        kit_wait(kit, timer->batches[i].fence);
    }
    /* Whatever a layer submitted after the fence must not run into the next worker's turn. */
    KIT_CHECK(vkQueueWaitIdle(kit->queue));

    uint64_t ticks[2];
    KIT_CHECK(vkGetQueryPoolResults(kit->device, timer->outer_queries, 0, 2, sizeof ticks, ticks, sizeof *ticks,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    double total_ns = (double)gpulap_ticks_between(ticks[0], ticks[1], timer->owner->timestamp_bits) *
                      kit->properties.limits.timestampPeriod;
    return total_ns / (request->batches * request->dispatches);
}
