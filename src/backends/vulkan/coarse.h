/* The two outer stamps of a batch that has no others. They are recorded once and read by the host, so each use costs
 * the CPU no recording, and the GPU no copy or barrier. */
#ifndef GPULAP_BACKENDS_VULKAN_COARSE_H
#define GPULAP_BACKENDS_VULKAN_COARSE_H

#include "backends/vulkan/device.h"

typedef struct gpulap_vk_coarse {
    gpulap_recording *recording; /* the owner releases it */
    VkCommandBuffer front;       /* the pool frees these */
    VkCommandBuffer back;
    uint64_t ticks[2];
} gpulap_vk_coarse;

/* For a family that can reset its own slots. Returns false, with nothing to release, on failure. */
bool gpulap_vk_coarse_create(const gpulap_vk_device *device, VkCommandPool pool, gpulap_vk_coarse *coarse);

#endif
