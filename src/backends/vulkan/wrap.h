/* Puts command buffers of ours around those of one batch. */
#ifndef GPULAP_BACKENDS_VULKAN_WRAP_H
#define GPULAP_BACKENDS_VULKAN_WRAP_H

#include "backends/vulkan/flight.h"

typedef struct gpulap_vk_wrap_desc {
    const VkCommandBufferSubmitInfo *buffers;
    uint32_t buffer_count;
    bool can_add_buffers;
    bool may_wait;
    int64_t submit_ns;
} gpulap_vk_wrap_desc;

/* At most this many come out. */
static inline size_t gpulap_vk_wrapped_count(size_t buffer_count)
{
    return 2 * buffer_count + 2;
}

/* Adds a batch to the flight, and its parts to the queue's, and has the core plan it. Writes the buffers to submit and
 * returns their number, or 0 if the batch is to go as it is. The flight and the queue must have room for one execution
 * and one part more than there are buffers. */
uint32_t gpulap_vk_wrap(gpulap_vk_flight *flight, const gpulap_vk_wrap_desc *desc, VkCommandBufferSubmitInfo *wrapped);

#endif
