#include "backends/vulkan/device.h"

#include "backends/vulkan/chain.h"
#include "core/device.h"
#include "os/os.h"
#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALIBRATION_TRIES = 4,
    GOOD_DEVIATION_NS = 20 * 1000,
    WORST_DEVIATION_NS = 1000 * 1000
};

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    const gpulap_vk_device *device = user;
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = slot_count,
    };
    VkQueryPool pool = VK_NULL_HANDLE;
    bool is_created = device->vk.CreateQueryPool(device->handle, &info, NULL, &pool) == VK_SUCCESS;
    *page = (uint64_t)pool;
    return is_created;
}

static void destroy_page(void *user, uint64_t page)
{
    const gpulap_vk_device *device = user;
    device->vk.DestroyQueryPool(device->handle, (VkQueryPool)page, NULL);
}

static bool is_enabled(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], extension) == 0) {
            return true;
        }
    }
    return false;
}

bool gpulap_vk_enables_host_reset(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan12Features *core =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceHostQueryResetFeatures *own =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    return (core && core->hostQueryReset) || (own && own->hostQueryReset);
}

static void load_functions(gpulap_vk_device *device, const gpulap_vk_device_desc *desc)
{
#define LOAD(name) device->vk.name = (PFN_vk##name)desc->get_function(desc->handle, "vk" #name);
    GPULAP_VK_FUNCTIONS(LOAD)
#undef LOAD
    const VkDeviceCreateInfo *info = desc->create_info;
    if (gpulap_vk_enables_host_reset(info)) {
        bool is_extension = is_enabled(info, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
        device->vk.ResetQueryPool = (PFN_vkResetQueryPool)desc->get_function(
            desc->handle, is_extension ? "vkResetQueryPoolEXT" : "vkResetQueryPool");
    }
    const char *calibration = desc->physical->calibration_extension;
    if (calibration && is_enabled(info, calibration)) {
        device->vk.GetCalibratedTimestamps = (PFN_vkGetCalibratedTimestampsEXT)desc->get_function(
            desc->handle, gpulap_vk_extension_function(calibration));
    }
}

static void describe_families(gpulap_vk_device *device, const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    bool is_group = group && group->physicalDeviceCount > 1;
    if (is_group) {
        gpulap_core_note(device->session, "device_group", "A device made of several GPUs is not timed.");
    }
    for (uint32_t i = 0; i < device->physical.family_count; i++) {
        const VkQueueFamilyProperties *properties = &device->physical.families[i];
        bool needs_host = gpulap_vk_family_needs_host(properties);
        device->families[i] = (gpulap_vk_family){
            .index = i,
            .flags = properties->queueFlags,
            .valid_bits = properties->timestampValidBits,
            .can_stamp = properties->timestampValidBits > 0 && !is_group && (!needs_host || device->vk.ResetQueryPool),
            .needs_host = needs_host,
        };
    }
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex < device->physical.family_count) {
            device->families[queues->queueFamilyIndex].queue_count += queues->queueCount;
        }
    }
}

static gpulap_status create_core_device(gpulap_vk_device *device, uint32_t max_slots)
{
    const gpulap_vk_physical *physical = &device->physical;
    const VkPhysicalDeviceProperties *properties = &physical->properties;
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE + 1];
    if (physical->driver.driverInfo[0]) {
        snprintf(driver, sizeof driver, "%s %s", physical->driver.driverName, physical->driver.driverInfo);
    } else {
        snprintf(driver, sizeof driver, "%s 0x%x",
                 physical->driver.driverName[0] ? physical->driver.driverName : "driver", properties->driverVersion);
    }
    char version[32];
    snprintf(version, sizeof version, "%u.%u.%u", VK_API_VERSION_MAJOR(properties->apiVersion),
             VK_API_VERSION_MINOR(properties->apiVersion), VK_API_VERSION_PATCH(properties->apiVersion));
    gpulap_device_desc desc = {
        .size = sizeof desc,
        .name = properties->deviceName,
        .driver = driver,
        .api = GPULAP_VK_API,
        .api_version = version,
        .is_software = properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
        .subgroup_size = physical->subgroup.subgroupSize,
        .max_workgroup_invocations = properties->limits.maxComputeWorkGroupInvocations,
        .compute_units = physical->compute_units,
        .create_page = create_page,
        .destroy_page = destroy_page,
        .user = device,
        .max_slots = max_slots,
    };
    memcpy(desc.uuid, physical->id.deviceUUID, sizeof desc.uuid);
    return gpulap_device_create(device->session, &desc, &device->core);
}

gpulap_vk_device *gpulap_vk_device_create(const gpulap_vk_device_desc *desc)
{
    gpulap_vk_device *device = calloc(1, sizeof *device);
    if (!device) {
        return NULL;
    }
    device->handle = desc->handle;
    device->adopt_object = desc->adopt_object;
    device->physical = *desc->physical;
    const VkPhysicalDeviceProperties *driver = &desc->physical->properties;
    device->quirks = gpulap_quirks_of(driver->vendorID, driver->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                                      VK_API_VERSION_MAJOR(driver->driverVersion));
    device->session = desc->session;
    device->detail = desc->detail;
    load_functions(device, desc);
    describe_families(device, desc->create_info);
    if (create_core_device(device, desc->max_slots) != GPULAP_OK) {
        free(device);
        return NULL;
    }
    device->core->clears_slots = true;
    device->submit_site = gpulap_site_intern(
        desc->session, &GPULAP_SITE_DESC(.kind = GPULAP_KIND_SUBMIT, .name = "submit", .api = GPULAP_VK_API));
    gpulap_mutex_init(&device->flight_lock);
    return device;
}

void gpulap_vk_device_destroy(gpulap_vk_device *device)
{
    gpulap_device_close(device->core);
    gpulap_mutex_destroy(&device->flight_lock);
    free(device);
}

const gpulap_vk_family *gpulap_vk_device_family(const gpulap_vk_device *device, uint32_t index)
{
    return &device->families[index < GPULAP_VK_MAX_FAMILIES ? index : GPULAP_VK_MAX_FAMILIES];
}

bool gpulap_vk_device_calibrate(const gpulap_vk_device *device, uint64_t *ticks, int64_t *host_ns)
{
    const VkCalibratedTimestampInfoEXT clocks[] = {
        {.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT},
        {.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, .timeDomain = GPULAP_OS_VULKAN_HOST_DOMAIN},
    };
    const bool knows_host = clocks[1].timeDomain != VK_TIME_DOMAIN_DEVICE_EXT;
    uint64_t best_deviation_ns = WORST_DEVIATION_NS;
    for (int i = 0; i < CALIBRATION_TRIES && best_deviation_ns > GOOD_DEVIATION_NS; i++) {
        uint64_t values[2];
        uint64_t deviation_ns = 0;
        int64_t before_ns = knows_host ? 0 : gpulap_os_now_ns();
        VkResult result =
            device->vk.GetCalibratedTimestamps(device->handle, knows_host ? 2 : 1, clocks, values, &deviation_ns);
        deviation_ns = knows_host ? deviation_ns : (uint64_t)(gpulap_os_now_ns() - before_ns);
        if (result == VK_SUCCESS && deviation_ns < best_deviation_ns) {
            best_deviation_ns = deviation_ns;
            *ticks = values[0];
            *host_ns = knows_host ? gpulap_os_clock_to_ns(values[1]) : before_ns + (int64_t)deviation_ns / 2;
        }
    }
    return best_deviation_ns < WORST_DEVIATION_NS;
}

VkCommandBuffer gpulap_vk_device_allocate_at_level(const gpulap_vk_device *device, VkCommandPool pool,
                                                   VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    if (device->vk.AllocateCommandBuffers(device->handle, &info, &buffer) != VK_SUCCESS) {
        return VK_NULL_HANDLE;
    }
    if (device->adopt_object) {
        device->adopt_object(device->handle, buffer);
    }
    return buffer;
}

void gpulap_vk_write_stamp(const gpulap_vk_device *device, VkCommandBuffer buffer, const gpulap_slot_range *slots,
                           bool isolates)
{
    device->vk.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpulap_vk_pool(slots), slots->first);
    if (isolates || device->quirks.needs_barrier_after_stamp) {
        device->vk.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                                      0, NULL, 0, NULL, 0, NULL);
    }
}
