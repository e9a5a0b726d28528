/* The command buffers of ours in a batch, which reset its slots, write its own stamps and copy the ticks out. */
#ifndef GPULAP_BACKENDS_VULKAN_WRAPPING_H
#define GPULAP_BACKENDS_VULKAN_WRAPPING_H

#include "backends/vulkan/wrap.h"

enum {
    GPULAP_VK_PROBE_STAMPS = 9
};

/* The batch's own stamps. */
typedef struct gpulap_vk_bounds {
    gpulap_recording *recording;
    uint32_t count; /* all but the last are written in front of the batch, back to back */
    gpulap_slot_range slots[GPULAP_VK_PROBE_STAMPS + 1];
} gpulap_vk_bounds;

typedef struct gpulap_vk_wrapping {
    gpulap_vk_flight *flight;
    const gpulap_vk_device *device;
    bool needs_host;
    gpulap_vk_batch *batch;
    const gpulap_batch_part *parts;
    uint32_t next_tick; /* in the readback buffer */
    VkCommandBufferSubmitInfo *wrapped;
    uint32_t wrapped_count;
} gpulap_vk_wrapping;

/* How many slots this execution writes. */
uint32_t gpulap_vk_slots_of(const gpulap_batch_part *part);
/* NULL unless the buffer has a finished recording, and so is a part of its batch. */
gpulap_vk_commands *gpulap_vk_find_recorded(const gpulap_vk_queue *queue, VkCommandBuffer buffer);

void gpulap_vk_wrapping_append(gpulap_vk_wrapping *wrap, VkCommandBuffer buffer);
/* Appends the program's buffers or their twins, with ours around them. False without memory. */
bool gpulap_vk_wrapping_fill(gpulap_vk_wrapping *wrap, const gpulap_vk_wrap_desc *desc, const gpulap_vk_bounds *own);

#endif
