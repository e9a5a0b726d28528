/* Faults of the device's clock: its period and its calibration. Valid bits belong to the queue families. */
#include "fault_layer.h"

static const float period_error = 41.67F;
static const uint64_t calibration_error_ticks = 11850000000; /* 11.85 s on the drivers that the tests use */

static void get_properties(VkPhysicalDevice physical_device, VkPhysicalDeviceProperties *properties)
{
    NEXT_INSTANCE(vkGetPhysicalDeviceProperties)(physical_device, properties);
    properties->limits.timestampPeriod /= period_error;
}

static void get_properties2(VkPhysicalDevice physical_device, VkPhysicalDeviceProperties2 *properties)
{
    NEXT_INSTANCE(vkGetPhysicalDeviceProperties2)(physical_device, properties);
    properties->properties.limits.timestampPeriod /= period_error;
}

static VkResult calibrate_with(const char *command, VkDevice device, uint32_t count,
                               const VkCalibratedTimestampInfoEXT *infos, uint64_t *timestamps, uint64_t *deviation)
{
    PFN_vkGetCalibratedTimestampsEXT next = (PFN_vkGetCalibratedTimestampsEXT)next_device_command(command);
    VkResult result = next(device, count, infos, timestamps, deviation);
    for (uint32_t i = 0; i < count; i++) {
        if (infos[i].timeDomain != VK_TIME_DOMAIN_DEVICE_EXT) {
            continue;
        }
        if (fault_is("calibration_early")) {
            timestamps[i] += calibration_error_ticks;
        } else if (fault_is("calibration_late")) {
            timestamps[i] -= calibration_error_ticks;
        } else if (fault_is("36_valid_bits")) {
            timestamps[i] &= (UINT64_C(1) << 36) - 1;
        }
    }
    return result;
}

static VkResult calibrate_ext(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *infos,
                              uint64_t *timestamps, uint64_t *deviation)
{
    return calibrate_with("vkGetCalibratedTimestampsEXT", device, count, infos, timestamps, deviation);
}

static VkResult calibrate_khr(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *infos,
                              uint64_t *timestamps, uint64_t *deviation)
{
    return calibrate_with("vkGetCalibratedTimestampsKHR", device, count, infos, timestamps, deviation);
}

const fault_hook clock_hooks[] = {
    FAULT_HOOK("small_period", vkGetPhysicalDeviceProperties, get_properties),
    FAULT_HOOK("small_period", vkGetPhysicalDeviceProperties2, get_properties2),
    FAULT_HOOK("small_period", vkGetPhysicalDeviceProperties2KHR, get_properties2),
    FAULT_HOOK(NULL, vkGetCalibratedTimestampsEXT, calibrate_ext),
    FAULT_HOOK(NULL, vkGetCalibratedTimestampsKHR, calibrate_khr),
    {0},
};
