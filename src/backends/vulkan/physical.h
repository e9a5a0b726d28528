/* What a physical device offers for timing. */
#ifndef GPULAP_BACKENDS_VULKAN_PHYSICAL_H
#define GPULAP_BACKENDS_VULKAN_PHYSICAL_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

enum {
    GPULAP_VK_MAX_FAMILIES = 32
};

typedef struct gpulap_vk_instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_function;
    uint32_t api_version;
    bool has_properties2; /* as an extension or from Vulkan 1.1 */
} gpulap_vk_instance;

typedef struct gpulap_vk_physical {
    uint32_t api_version; /* the lower of the instance's and the device's */
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceDriverProperties driver; /* these three are zero where they cannot be asked for */
    VkPhysicalDeviceIDProperties id;
    VkPhysicalDeviceSubgroupProperties subgroup;
    uint32_t compute_units; /* 0 if unknown */
    uint32_t family_count;
    VkQueueFamilyProperties families[GPULAP_VK_MAX_FAMILIES];
    const char *calibration_extension; /* NULL if the device cannot be calibrated against the host clock */
    bool has_host_reset_extension;
} gpulap_vk_physical;

void gpulap_vk_physical_query(const gpulap_vk_instance *instance, VkPhysicalDevice handle,
                              gpulap_vk_physical *physical);

/* The device function of a calibration extension, or of the one for host reset. */
const char *gpulap_vk_extension_function(const char *extension);

/* Transfer and video queues cannot copy query results, so the host resets and reads their slots. */
bool gpulap_vk_family_needs_host(const VkQueueFamilyProperties *family);

#endif
