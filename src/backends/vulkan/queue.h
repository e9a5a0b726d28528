/* A Vulkan queue as a source of ticks.
 *
 * Each batch gets a command buffer of ours in front, which resets its slots, and one behind, which copies them out
 * before the program can learn that the batch is done. A fence of ours then tells the pump, which never touches the
 * program's queue or fences. */
#ifndef GPULAP_BACKENDS_VULKAN_QUEUE_H
#define GPULAP_BACKENDS_VULKAN_QUEUE_H

#include "backends/vulkan/commands.h"

typedef struct gpulap_vk_queue gpulap_vk_queue;

typedef struct gpulap_vk_queue_desc {
    gpulap_vk_device *device;
    VkQueue handle;
    uint32_t family_index;
    uint32_t index;
    /* What was recorded into one of the program's buffers, or NULL. */
    gpulap_vk_commands *(*find_commands)(VkCommandBuffer buffer);
    bool samples_recordings; /* as in gpulap_queue_desc; see `is_sampled_out` in gpulap_vk_commands */
} gpulap_vk_queue_desc;

/* Returns NULL without memory. */
gpulap_vk_queue *gpulap_vk_queue_create(const gpulap_vk_queue_desc *desc);
/* Whether the pump has yet to retire any of its batches. */
bool gpulap_vk_queue_is_busy(const gpulap_vk_queue *queue);
/* Pump only. Gives up on what is in flight, and destroys the queue. */
void gpulap_vk_queue_destroy(gpulap_vk_queue *queue);

/* These stand for the program's own call, and return what the driver does. They never wait for the GPU. */
VkResult gpulap_vk_queue_submit(gpulap_vk_queue *queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence);
VkResult gpulap_vk_queue_submit2(gpulap_vk_queue *queue, PFN_vkQueueSubmit2 submit, uint32_t count,
                                 const VkSubmitInfo2 *batches, VkFence fence);

/* Says that the queue got something else that may hold up the next batch, such as a present. */
void gpulap_vk_queue_note_wait(gpulap_vk_queue *queue);
/* A label directly inside one of the same name interrupts that one, and does not nest in it. */
void gpulap_vk_queue_begin_label(gpulap_vk_queue *queue, const gpulap_site *site);
void gpulap_vk_queue_end_label(gpulap_vk_queue *queue);

#endif
