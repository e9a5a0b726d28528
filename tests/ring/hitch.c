/* A Vulkan program of many short frames, each a label named "step". Usage: FRAMES SLOW_FRAME
 *
 * The slow one stalls, and has a label of its own. It prints its heap's size a fifth of the way in and at the end. With
 * 0 frames it runs until it is killed. */
#include "vulkan_kit.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static VkCommandBuffer record_step(const vulkan_kit *kit, const kit_buffer *buffer, const char *name)
{
    VkCommandBuffer commands = kit_begin_new(kit, 0);
    kit_begin_label(kit, commands, "step");
    kit_begin_label(kit, commands, name);
    vkCmdFillBuffer(commands, buffer->buffer, 0, VK_WHOLE_SIZE, 1);
    kit_end_label(kit, commands);
    kit_end_label(kit, commands);
    kit_end(commands);
    return commands;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        kit_fail("usage: FRAMES SLOW_FRAME");
    }
    long frames = strtol(arguments[1], NULL, 10);
    long slow_frame = strtol(arguments[2], NULL, 10);
    vulkan_kit kit = kit_create_instance(NULL);
    kit_create_device(&kit, NULL);
    kit_buffer buffer = kit_create_host_buffer(&kit, 256);
    VkCommandBuffer usual = record_step(&kit, &buffer, "usual");
    VkCommandBuffer planted = record_step(&kit, &buffer, "planted");
    VkFence fence = kit_create_fence(&kit);
    for (long frame = 1; frames == 0 || frame <= frames; frame++) {
        if (frame == slow_frame) {
            nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 100000000}, NULL);
        }
        kit_submit(kit.queue, frame == slow_frame ? planted : usual, fence);
        kit_wait(&kit, fence);
        if (frame == (frames ? frames / 5 : 1000) || frame == frames) {
            struct mallinfo2 heap = mallinfo2();
            printf("heap %zu\n", heap.uordblks + heap.hblkhd);
            fflush(stdout);
        }
    }
    vkDestroyFence(kit.device, fence, NULL);
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy(&kit);
    return 0;
}
