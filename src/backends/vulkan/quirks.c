#include "backends/vulkan/quirks.h"

#include <stddef.h>

static const struct {
    uint32_t vendor_id;
    VkPhysicalDeviceType device_type; /* Mesa's vendor id is also that of its driver for Apple's GPUs */
    uint32_t fixed_in_driver_version;
    gpulap_vk_quirks quirks;
} table[] = {
    /* lavapipe; seen in Mesa 22.3 and not in 26. Once the queue has run a render pass, a stamp is written only when
     * the rasteriser next flushes, so each dispatch gets the time of the one after it. A barrier forces the flush.
     * None is allowed inside a pass, where draws read far too short. */
    {VK_VENDOR_ID_MESA,
     VK_PHYSICAL_DEVICE_TYPE_CPU,
     VK_MAKE_API_VERSION(0, 26, 0, 0),
     {.needs_barrier_after_stamp = true, .has_wrong_stamps_in_passes = true, .waits_in_host_reads = true}},
    /* Any lavapipe. Mesa 26 still writes the stamp after a render pass late, so that the pass gets the time of the
     * next dispatch. vkGetQueryPoolResults waits for the whole device to go idle, even without the WAIT flag. */
    {VK_VENDOR_ID_MESA,
     VK_PHYSICAL_DEVICE_TYPE_CPU,
     UINT32_MAX,
     {.needs_barrier_after_stamp = true, .waits_in_host_reads = true}},
};

gpulap_vk_quirks gpulap_vk_quirks_of(const VkPhysicalDeviceProperties *properties)
{
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (properties->vendorID == table[i].vendor_id && properties->deviceType == table[i].device_type &&
            properties->driverVersion < table[i].fixed_in_driver_version) {
            return table[i].quirks;
        }
    }
    return (gpulap_vk_quirks){0};
}
