/* Host-visible memory that a queue's ticks are copied to. It belongs to the thread that submits. */
#ifndef GPULAP_BACKENDS_VULKAN_READBACK_H
#define GPULAP_BACKENDS_VULKAN_READBACK_H

#include "backends/vulkan/device.h"

typedef struct gpulap_vk_readback {
    struct gpulap_vk_readback *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint64_t *ticks;
    uint32_t capacity;
    uint32_t used;
    uint32_t borrowers; /* lower it to give the room back */
} gpulap_vk_readback;

/* Lends room for `count` ticks, from `*first` on, in one of the buffers on `list` or a new one. NULL on failure. */
gpulap_vk_readback *gpulap_vk_readback_borrow(const gpulap_vk_device *device, gpulap_vk_readback **list, uint32_t count,
                                              uint32_t *first);
void gpulap_vk_readback_destroy_all(const gpulap_vk_device *device, gpulap_vk_readback *list);

#endif
