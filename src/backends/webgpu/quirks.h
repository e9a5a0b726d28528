/* Drivers whose timestamps need care. */
#ifndef GPULAP_BACKENDS_VULKAN_QUIRKS_H
#define GPULAP_BACKENDS_VULKAN_QUIRKS_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

typedef struct gpulap_vk_quirks {
    bool needs_barrier_after_stamp;
    bool has_wrong_stamps_in_passes;
    bool waits_in_host_reads;
} gpulap_vk_quirks;

gpulap_vk_quirks gpulap_vk_quirks_of(const VkPhysicalDeviceProperties *properties);

#endif
