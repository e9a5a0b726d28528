#include "backends/vulkan/physical.h"

#include "os/system.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTION(instance, name) ((PFN_##name)(instance)->get_function((instance)->handle, #name))

typedef struct extension_list {
    VkExtensionProperties *items;
    uint32_t count;
} extension_list;

static extension_list list_extensions(const gpulap_vk_instance *instance, VkPhysicalDevice handle)
{
    PFN_vkEnumerateDeviceExtensionProperties enumerate = FUNCTION(instance, vkEnumerateDeviceExtensionProperties);
    extension_list list = {0};
    if (enumerate(handle, NULL, &list.count, NULL) == VK_SUCCESS) {
        list.items = calloc(list.count + 1, sizeof *list.items);
    }
    if (!list.items || enumerate(handle, NULL, &list.count, list.items) < 0) {
        list.count = 0;
    }
    return list;
}

static bool has(const extension_list *list, const char *name)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].extensionName, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool can_calibrate(const gpulap_vk_instance *instance, VkPhysicalDevice handle, const char *function)
{
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT get_domains =
        (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)instance->get_function(instance->handle, function);
    VkTimeDomainEXT domains[16];
    uint32_t count = sizeof domains / sizeof *domains;
    if (!get_domains || get_domains(handle, &count, domains) < 0) {
        return false;
    }
    bool has_device = false;
    bool has_host = false;
    for (uint32_t i = 0; i < count; i++) {
        has_device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
        has_host |= domains[i] == GPULAP_OS_VULKAN_HOST_DOMAIN;
    }
    return has_device && has_host;
}

static const char *find_calibration(const gpulap_vk_instance *instance, VkPhysicalDevice handle,
                                    const extension_list *extensions)
{
    static const char *const choices[][2] = {
        {"VK_EXT_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"},
        {"VK_KHR_calibrated_timestamps", "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (has(extensions, choices[i][0]) && can_calibrate(instance, handle, choices[i][1])) {
            return choices[i][0];
        }
    }
    return NULL;
}

static void query_identity(const gpulap_vk_instance *instance, VkPhysicalDevice handle,
                           const extension_list *extensions, gpulap_vk_physical *physical)
{
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    physical->driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    physical->id.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES;
    physical->subgroup.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    if (physical->api_version >= VK_API_VERSION_1_1) {
        physical->id.pNext = &physical->subgroup;
        properties.pNext = &physical->id;
    }
    if (physical->api_version >= VK_API_VERSION_1_2 || has(extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
        physical->driver.pNext = properties.pNext;
        properties.pNext = &physical->driver;
    }
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV, .pNext = properties.pNext};
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD, .pNext = properties.pNext};
    if (has(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
        properties.pNext = &nvidia;
    } else if (has(extensions, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
        properties.pNext = &amd;
    }
    PFN_vkGetPhysicalDeviceProperties2 get_properties = instance->api_version >= VK_API_VERSION_1_1
                                                            ? FUNCTION(instance, vkGetPhysicalDeviceProperties2)
                                                            : FUNCTION(instance, vkGetPhysicalDeviceProperties2KHR);
    if (get_properties && properties.pNext) {
        get_properties(handle, &properties);
    }
    physical->compute_units =
        nvidia.shaderSMCount + amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
}

void gpulap_vk_physical_query(const gpulap_vk_instance *instance, VkPhysicalDevice handle, gpulap_vk_physical *physical)
{
    *physical = (gpulap_vk_physical){.family_count = GPULAP_VK_MAX_FAMILIES};
    FUNCTION(instance, vkGetPhysicalDeviceProperties)(handle, &physical->properties);
    FUNCTION(instance, vkGetPhysicalDeviceMemoryProperties)(handle, &physical->memory);
    FUNCTION(instance, vkGetPhysicalDeviceQueueFamilyProperties)(handle, &physical->family_count, physical->families);
    uint32_t device_version = physical->properties.apiVersion;
    physical->api_version = instance->api_version < device_version ? instance->api_version : device_version;
    if (instance->has_properties2) {
        extension_list extensions = list_extensions(instance, handle);
        query_identity(instance, handle, &extensions, physical);
        physical->calibration_extension = find_calibration(instance, handle, &extensions);
        physical->has_host_reset_extension = has(&extensions, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
        free(extensions.items);
    }
}

const char *gpulap_vk_extension_function(const char *extension)
{
    if (strcmp(extension, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) == 0) {
        return "vkResetQueryPoolEXT";
    }
    return strstr(extension, "_EXT_") ? "vkGetCalibratedTimestampsEXT" : "vkGetCalibratedTimestampsKHR";
}

bool gpulap_vk_family_needs_host(const VkQueueFamilyProperties *family)
{
    return !(family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
}
