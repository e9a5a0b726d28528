/* No fault: "spy" says on stderr what reaches the driver, in a line for each submit. For programs of one thread. */
#include "fault_layer.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BUFFERS = 1024
};

static uint32_t *stamps_of(VkCommandBuffer commands)
{
    static VkCommandBuffer buffers[MAX_BUFFERS];
    static uint32_t stamp_counts[MAX_BUFFERS];
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        if (!buffers[i] || buffers[i] == commands) {
            buffers[i] = commands;
            return &stamp_counts[i];
        }
    }
    abort();
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    *stamps_of(commands) = 0;
    fputs("spy: begins a buffer\n", stderr);
    return NEXT_DEVICE(vkBeginCommandBuffer)(commands, info);
}

static void write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool, uint32_t query)
{
    ++*stamps_of(commands);
    NEXT_DEVICE(vkCmdWriteTimestamp)(commands, stage, pool, query);
}

static void execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++) {
        *stamps_of(commands) += *stamps_of(secondaries[i]);
    }
    NEXT_DEVICE(vkCmdExecuteCommands)(commands, count, secondaries);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    uint32_t buffer_count = 0;
    uint32_t stamp_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < batches[i].commandBufferCount; j++, buffer_count++) {
            stamp_count += *stamps_of(batches[i].pCommandBuffers[j]);
        }
    }
    fprintf(stderr, "spy: submits %u buffers with %u stamps\n", buffer_count, stamp_count);
    return NEXT_DEVICE(vkQueueSubmit)(queue, count, batches, fence);
}

const fault_hook spy_hooks[] = {
    FAULT_HOOK("spy", vkBeginCommandBuffer, begin),
    FAULT_HOOK("spy", vkCmdWriteTimestamp, write_timestamp),
    FAULT_HOOK("spy", vkCmdExecuteCommands, execute),
    FAULT_HOOK("spy", vkQueueSubmit, submit),
    {0},
};
