/* Devices. Each is created with what timing needs, where the driver has it. */
#include "core/device.h"
#include "backends/vulkan/chain.h"
#include "inject/vulkan/buffers.h"
#include "inject/vulkan/objects.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

/* The program's create info with our additions, and what those need to stay alive. */
typedef struct additions {
    VkDeviceCreateInfo info;
    VkPhysicalDeviceHostQueryResetFeatures host_reset;
    gpulap_vk_chain_copies copies;
    const char **extensions;
} additions;

static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = gpulap_vk_chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (info && info->function != function) {
        info = gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    }
    return (VkLayerDeviceCreateInfo *)info; /* the loader's own, which each layer is meant to advance */
}

static bool needs_host_reset(const VkDeviceCreateInfo *info, const gpulap_vk_physical *physical)
{
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        uint32_t index = info->pQueueCreateInfos[i].queueFamilyIndex;
        if (index < physical->family_count && physical->families[index].timestampValidBits > 0 &&
            gpulap_vk_family_needs_host(&physical->families[index])) {
            return true;
        }
    }
    return false;
}

/* Every device with Vulkan 1.2 or the extension has the feature. It may stand in only one structure of the chain. */
static void enable_host_reset(additions *added)
{
    const void **chain = &added->info.pNext;
    const void *core = gpulap_vk_chain_find(*chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const void *own = gpulap_vk_chain_find(*chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    if (!core && !own) {
        added->host_reset = (VkPhysicalDeviceHostQueryResetFeatures){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
            .pNext = (void *)*chain,
            .hostQueryReset = VK_TRUE,
        };
        *chain = &added->host_reset;
        return;
    }
    void *copy = gpulap_vk_chain_edit(chain, core ? core : own, &added->copies);
    if (copy && core) {
        ((VkPhysicalDeviceVulkan12Features *)copy)->hostQueryReset = VK_TRUE;
    } else if (copy) {
        ((VkPhysicalDeviceHostQueryResetFeatures *)copy)->hostQueryReset = VK_TRUE;
    }
}

static void add_for_timing(additions *added, const gpulap_vk_physical *physical)
{
    bool is_core = physical->api_version >= VK_API_VERSION_1_2;
    bool wants_reset = needs_host_reset(&added->info, physical) && (is_core || physical->has_host_reset_extension);
    const char *wanted[] = {
        physical->calibration_extension,
        wants_reset && !is_core ? VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME : NULL,
    };
    added->extensions =
        gpulap_layer_add_extensions(added->info.ppEnabledExtensionNames, &added->info.enabledExtensionCount, wanted, 2);
    if (added->extensions) {
        added->info.ppEnabledExtensionNames = added->extensions;
        if (wants_reset) {
            enable_host_reset(added);
        }
    }
}

static void hide_additions(gpulap_layer_device *device, const VkDeviceCreateInfo *asked, const VkDeviceCreateInfo *made)
{
    for (uint32_t i = asked->enabledExtensionCount; i < made->enabledExtensionCount; i++) {
        device->hidden_functions[i - asked->enabledExtensionCount] =
            gpulap_vk_extension_function(made->ppEnabledExtensionNames[i]);
    }
}

/* Only stamps inside the program's buffers call for twins, and for a hook on every command to feed them. */
static void decide_on_twins(gpulap_layer_device *device)
{
    gpulap_outlook outlook = gpulap_core_outlook(device->timing->session, gpulap_os_now_ns());
    device->has_choices = outlook == GPULAP_OUTLOOK_MAYBE || outlook == GPULAP_OUTLOOK_NOT_YET;
    device->needs_twins = device->has_choices;
    for (uint32_t i = 0; i < device->timing->physical.family_count; i++) {
        device->needs_twins |= device->timing->families[i].queue_count > 1;
    }
}

static void start_timing(gpulap_layer_device *device, gpulap_recorder *recorder, const gpulap_vk_physical *physical,
                         const VkDeviceCreateInfo *info)
{
    const VkLayerDeviceCreateInfo *loader = find_loader_info(info->pNext, VK_LOADER_DATA_CALLBACK);
    device->recorder = recorder;
    device->timing = gpulap_vk_device_create(&(gpulap_vk_device_desc){
        .session = gpulap_recorder_session(recorder),
        .detail = gpulap_recorder_detail(recorder),
        .physical = physical,
        .handle = device->handle,
        .create_info = info,
        .get_function = device->get_next,
        .adopt_object = loader ? loader->u.pfnSetDeviceLoaderData : NULL,
    });
    if (!device->timing) {
        gpulap_core_note(gpulap_recorder_session(recorder), "uncounted_loss",
                         "A device went untimed for lack of memory.");
        return;
    }
    if (device->timing->detail != GPULAP_DETAIL_SUBMIT) {
        decide_on_twins(device);
    }
    gpulap_recorder_drain_at_exit();
}

typedef struct device_memory {
    gpulap_layer_device device;
    gpulap_layer_buffer untracked;
} device_memory;

/* No call can be passed on without a device's table, and its creation must not fail for our sake. */
static device_memory reserve;
static atomic_bool is_reserve_taken;

static void free_device(gpulap_layer_device *device)
{
    if (device == &reserve.device) {
        memset(&reserve, 0, sizeof reserve);
        atomic_store(&is_reserve_taken, false);
    } else {
        free(device);
    }
}

static gpulap_layer_device *allocate_device(void)
{
    device_memory *memory = calloc(1, sizeof *memory);
    if (!memory && atomic_exchange(&is_reserve_taken, true)) {
        return NULL;
    }
    memory = memory ? memory : &reserve;
    memory->device.untracked = &memory->untracked;
    memory->untracked.device = &memory->device;
    return &memory->device;
}

VkResult gpulap_layer_create_device(VkPhysicalDevice physical_handle, const VkDeviceCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const gpulap_layer_instance *instance =
        gpulap_handles_find(&gpulap_layer_instances, gpulap_layer_key(physical_handle));
    VkLayerDeviceCreateInfo *link = find_loader_info(info->pNext, VK_LAYER_LINK_INFO);
    if (!instance || !link) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    gpulap_layer_device *device = allocate_device();
    if (!device) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(instance->vk.handle, "vkCreateDevice");
    device->get_next = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    gpulap_vk_physical physical;
    additions added = {.info = *info};
    if (instance->recorder) {
        gpulap_vk_physical_query(&instance->vk, physical_handle, &physical);
        add_for_timing(&added, &physical);
    }
    VkResult result = create(physical_handle, &added.info, allocator, handle);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        gpulap_layer_load_next(device, &instance->vk);
        if (!gpulap_layer_register(&gpulap_layer_devices, *handle, device)) {
            GPULAP_LAYER_NEXT(device, DestroyDevice)(*handle, allocator);
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        } else if (instance->recorder) {
            hide_additions(device, info, &added.info);
            start_timing(device, instance->recorder, &physical, &added.info);
        }
    }
    if (result != VK_SUCCESS) {
        free_device(device);
    }
    gpulap_vk_chain_free(&added.copies);
    free(added.extensions);
    return result;
}

static void close_timing(void *user)
{
    gpulap_layer_device *device = user;
    gpulap_device *core = device->timing->core;
    gpulap_layer_destroy_queues(device);
    gpulap_vk_device_destroy(device->timing);
    gpulap_device_retire(core);
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    gpulap_layer_device *device =
        handle ? gpulap_handles_remove(&gpulap_layer_devices, gpulap_layer_key(handle)) : NULL;
    if (!device) {
        return;
    }
    if (device->timing) {
        gpulap_layer_forget_pools(device);
        gpulap_layer_forget_objects(device);
        gpulap_recorder_drain(device->recorder, gpulap_layer_has_busy_queue, close_timing, device);
    }
    GPULAP_LAYER_NEXT(device, DestroyDevice)(handle, allocator);
    free_device(device);
}

const gpulap_layer_hook gpulap_layer_device_hooks[] = {GPULAP_LAYER_HOOK(DestroyDevice, destroy_device), {0}};
