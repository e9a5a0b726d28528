/* Joins the loader's chain, and routes commands to the hooks of the chosen fault. */
#include "fault_layer.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static VkInstance the_instance;
static VkDevice the_device;
static PFN_vkGetInstanceProcAddr next_instance_lookup;
static PFN_vkGetDeviceProcAddr next_device_lookup;

/* Once the instance exists, the last link answers these look-ups from the top of the chain, so they are made early. */
static struct {
    const char *name;
    PFN_vkVoidFunction function;
} instance_commands[] = {
    {"vkCreateDevice", NULL},
    {"vkGetPhysicalDeviceProperties", NULL},
    {"vkGetPhysicalDeviceProperties2", NULL},
    {"vkGetPhysicalDeviceQueueFamilyProperties", NULL},
    {"vkGetPhysicalDeviceQueueFamilyProperties2", NULL},
    {NULL, NULL},
};

bool fault_is(const char *name)
{
    const char *fault = getenv("TEST_VULKAN_FAULT");
    return fault && strcmp(fault, name) == 0;
}

PFN_vkVoidFunction next_instance_command(const char *name)
{
    size_t i = 0;
    while (instance_commands[i].name && strcmp(instance_commands[i].name, name) != 0) {
        i++;
    }
    return instance_commands[i].function;
}

PFN_vkVoidFunction next_device_command(const char *name)
{
    return next_device_lookup(the_device, name);
}

/* The loader's instance and device structures begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *item = chain;
    while (item->sType != type || item->function != VK_LAYER_LINK_INFO) {
        item = item->pNext;
    }
    return (void *)item;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next_instance_lookup(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS) {
        return result;
    }
    the_instance = *instance;
    for (size_t i = 0; instance_commands[i].name; i++) {
        instance_commands[i].function = next_instance_lookup(the_instance, instance_commands[i].name);
    }
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_lookup = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkDeviceCreateInfo real_info = *info;
    const float priority = 1;
    const VkDeviceQueueCreateInfo only_queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    if (fault_is("more_queues")) {
        real_info.queueCreateInfoCount = 1;
        real_info.pQueueCreateInfos = &only_queue;
    }
    VkResult result = NEXT_INSTANCE(vkCreateDevice)(physical_device, &real_info, allocator, device);
    the_device = result == VK_SUCCESS ? *device : NULL;
    return result;
}

static PFN_vkVoidFunction look_up_instance_command(VkInstance instance, const char *name);
static PFN_vkVoidFunction look_up_device_command(VkDevice device, const char *name);

static const fault_hook chain_hooks[] = {
    FAULT_HOOK(NULL, vkGetInstanceProcAddr, look_up_instance_command),
    FAULT_HOOK(NULL, vkGetDeviceProcAddr, look_up_device_command),
    FAULT_HOOK(NULL, vkCreateDevice, create_device),
    {0},
};

/* A command that the driver lacks stays missing. */
static PFN_vkVoidFunction hook_or(const char *name, PFN_vkVoidFunction next)
{
    const fault_hook *tables[] = {chain_hooks, clock_hooks, failure_hooks, queue_hooks, spy_hooks, NULL};
    for (size_t i = 0; next && tables[i]; i++) {
        for (const fault_hook *hook = tables[i]; hook->command; hook++) {
            if (strcmp(hook->command, name) == 0 && (!hook->fault || fault_is(hook->fault))) {
                return hook->function;
            }
        }
    }
    return next;
}

static PFN_vkVoidFunction look_up_instance_command(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0) {
        return (PFN_vkVoidFunction)create_instance;
    }
    if (strcmp(name, "vkCreateDevice") == 0) {
        return (PFN_vkVoidFunction)create_device;
    }
    return instance ? hook_or(name, next_instance_lookup(instance, name)) : NULL;
}

static PFN_vkVoidFunction look_up_device_command(VkDevice device, const char *name)
{
    /* Nothing calls it, but gpulap cannot know that, and could not repeat it in a twin. */
    if (fault_is("unknown_command") && strcmp(name, "vkCmdFromTheFuture") == 0) {
        return abort;
    }
    return hook_or(name, next_device_lookup(device, name));
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = look_up_instance_command;
    pVersionStruct->pfnGetDeviceProcAddr = look_up_device_command;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
