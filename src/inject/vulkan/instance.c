/* Instances. The process's stream lasts from its first to its last. */
#include "backends/vulkan/chain.h"
#include "inject/vulkan/layer.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

const char **gpulap_layer_add_extensions(const char *const *names, uint32_t *count, const char *const *wanted,
                                         uint32_t wanted_count)
{
    const char **all = calloc((size_t)*count + wanted_count, sizeof *all);
    if (!all) {
        return NULL;
    }
    for (uint32_t i = 0; i < *count; i++) {
        all[i] = names[i];
    }
    for (uint32_t w = 0; w < wanted_count; w++) {
        bool is_needed = wanted[w] != NULL;
        for (uint32_t i = 0; is_needed && i < *count; i++) {
            is_needed = strcmp(all[i], wanted[w]) != 0;
        }
        if (is_needed) {
            all[(*count)++] = wanted[w];
        }
    }
    return all;
}

static VkLayerInstanceCreateInfo *find_link(const void *chain)
{
    const VkLayerInstanceCreateInfo *link = gpulap_vk_chain_find(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link && link->function != VK_LAYER_LINK_INFO) {
        link = gpulap_vk_chain_find(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    }
    return (VkLayerInstanceCreateInfo *)link; /* the loader's own, which each layer is meant to advance */
}

/* As for devices, so that the program's instance is made even without memory. */
static gpulap_layer_instance reserve;
static atomic_bool is_reserve_taken;

static gpulap_layer_instance *allocate_instance(void)
{
    gpulap_layer_instance *instance = calloc(1, sizeof *instance);
    return instance || atomic_exchange(&is_reserve_taken, true) ? instance : &reserve;
}

static void free_instance(gpulap_layer_instance *instance)
{
    if (instance == &reserve) {
        reserve = (gpulap_layer_instance){0};
        atomic_store(&is_reserve_taken, false);
    } else {
        free(instance);
    }
}

VkResult gpulap_layer_create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                      VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext);
    gpulap_layer_instance *instance = link ? allocate_instance() : NULL;
    if (!instance) {
        return link ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_INITIALIZATION_FAILED;
    }
    gpulap_vk_instance *vk = &instance->vk;
    vk->get_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    uint32_t asked_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
    vk->api_version = asked_version ? asked_version : VK_API_VERSION_1_0;

    /* Calibration and host reset depend on this. The loader keeps it from drivers that lack it. */
    const char *wanted =
        vk->api_version < VK_API_VERSION_1_1 ? VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME : NULL;
    VkInstanceCreateInfo edited = *info;
    const char **extensions =
        gpulap_layer_add_extensions(info->ppEnabledExtensionNames, &edited.enabledExtensionCount, &wanted, 1);
    edited.ppEnabledExtensionNames = extensions ? extensions : info->ppEnabledExtensionNames;
    vk->has_properties2 = extensions != NULL;
    VkResult result = ((PFN_vkCreateInstance)vk->get_function(NULL, "vkCreateInstance"))(&edited, allocator, handle);
    free(extensions);

    if (result == VK_SUCCESS && !gpulap_layer_register(&gpulap_layer_instances, *handle, instance)) {
        ((PFN_vkDestroyInstance)vk->get_function(*handle, "vkDestroyInstance"))(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result != VK_SUCCESS) {
        free_instance(instance);
        return result;
    }
    vk->handle = *handle;
    instance->recorder = gpulap_recorder_acquire("vulkan layer");
    return VK_SUCCESS;
}

void gpulap_layer_destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    gpulap_layer_instance *instance =
        handle ? gpulap_handles_remove(&gpulap_layer_instances, gpulap_layer_key(handle)) : NULL;
    if (instance) {
        gpulap_recorder_release(instance->recorder);
        ((PFN_vkDestroyInstance)instance->vk.get_function(handle, "vkDestroyInstance"))(handle, allocator);
        free_instance(instance);
    }
}
