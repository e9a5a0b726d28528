#include "vulkan_kit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXTENSIONS 32
#define MAX_DEVICES 16
#define MAX_FAMILIES 16
#define INSTANCE_FUNCTION(kit, name) ((PFN_##name)vkGetInstanceProcAddr((kit)->instance, #name))

/* The loader hides a driver such as MoltenVK unless the first is enabled, and its devices insist on the second. */
#define PORTABILITY_OF_INSTANCE "VK_KHR_portability_enumeration"
#define PORTABILITY_OF_DEVICE "VK_KHR_portability_subset"
#define ENUMERATE_PORTABILITY 1U /* VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR, which older headers lack */

static const char no_device_message[] =
    "no Vulkan device was found. Install your GPU's Vulkan driver, or a software one (mesa-vulkan-drivers)";

void kit_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void kit_check(VkResult result, const char *call, const char *file, int line)
{
    if (result != VK_SUCCESS) {
        kit_fail("%s:%d: %s returned VkResult %d", file, line, call, (int)result);
    }
}

static uint32_t count_names(const char *const *names)
{
    uint32_t count = 0;
    while (names && names[count]) {
        count++;
    }
    return count;
}

static uint32_t copy_extensions(const char **to, const char *const *from)
{
    uint32_t count = count_names(from);
    if (count > MAX_EXTENSIONS) {
        kit_fail("more than %d extensions", MAX_EXTENSIONS);
    }
    for (uint32_t i = 0; from && i < count; i++) {
        to[i] = from[i];
    }
    return count;
}

static VkResult list_extensions(VkPhysicalDevice device, uint32_t *count, VkExtensionProperties *extensions)
{
    return device ? vkEnumerateDeviceExtensionProperties(device, NULL, count, extensions)
                  : vkEnumerateInstanceExtensionProperties(NULL, count, extensions);
}

/* Without a device, this looks among the instance's. */
static bool has_extension(VkPhysicalDevice device, const char *name)
{
    uint32_t count = 0;
    KIT_CHECK(list_extensions(device, &count, NULL));
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions) {
        kit_fail("out of memory");
    }
    KIT_CHECK(list_extensions(device, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count && !found; i++) {
        found = strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    return found;
}

bool kit_has_device_extension(const vulkan_kit *kit, const char *name)
{
    return has_extension(kit->physical_device, name);
}

uint32_t kit_queue_families(const vulkan_kit *kit, VkQueueFamilyProperties *families, uint32_t capacity)
{
    vkGetPhysicalDeviceQueueFamilyProperties(kit->physical_device, &capacity, families);
    return capacity;
}

static int device_rank(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return 0;
    default:
        return 1;
    }
}

static void pick_physical_device(vulkan_kit *kit)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (vkEnumeratePhysicalDevices(kit->instance, &count, devices) < VK_SUCCESS || count == 0) {
        kit_fail("%s", no_device_message);
    }
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (i == 0 || device_rank(properties.deviceType) > device_rank(kit->properties.deviceType)) {
            kit->physical_device = devices[i];
            kit->properties = properties;
        }
    }
}

static uint32_t pick_family(const vulkan_kit *kit)
{
    static const VkQueueFlags wishes[] = {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, VK_QUEUE_COMPUTE_BIT};
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = kit_queue_families(kit, families, MAX_FAMILIES);
    for (size_t wish = 0; wish < sizeof wishes / sizeof *wishes; wish++) {
        for (uint32_t family = 0; family < count; family++) {
            if ((families[family].queueFlags & wishes[wish]) == wishes[wish]) {
                return family;
            }
        }
    }
    kit_fail("%s has no compute queue", kit->properties.deviceName);
}

static void load_debug_utils(vulkan_kit *kit)
{
    kit->set_object_name = INSTANCE_FUNCTION(kit, vkSetDebugUtilsObjectNameEXT);
    kit->begin_label = INSTANCE_FUNCTION(kit, vkCmdBeginDebugUtilsLabelEXT);
    kit->end_label = INSTANCE_FUNCTION(kit, vkCmdEndDebugUtilsLabelEXT);
    kit->begin_queue_label = INSTANCE_FUNCTION(kit, vkQueueBeginDebugUtilsLabelEXT);
    kit->end_queue_label = INSTANCE_FUNCTION(kit, vkQueueEndDebugUtilsLabelEXT);
}

vulkan_kit kit_create_instance(const kit_instance_desc *desc)
{
    static const kit_instance_desc defaults = {0};
    desc = desc ? desc : &defaults;

    const char *extensions[MAX_EXTENSIONS + 2];
    uint32_t extension_count = copy_extensions(extensions, desc->extensions);
    bool portability = has_extension(NULL, PORTABILITY_OF_INSTANCE);
    if (portability) {
        extensions[extension_count++] = PORTABILITY_OF_INSTANCE;
    }
    bool debug_utils = !desc->without_debug_utils && has_extension(NULL, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (debug_utils) {
        extensions[extension_count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    }

    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = desc->name,
                                     .apiVersion = desc->api_version ? desc->api_version : VK_API_VERSION_1_0};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = desc->next,
                                 .flags = portability ? ENUMERATE_PORTABILITY : 0,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = count_names(desc->layers),
                                 .ppEnabledLayerNames = desc->layers,
                                 .enabledExtensionCount = extension_count,
                                 .ppEnabledExtensionNames = extensions};
    vulkan_kit kit = {0};
    VkResult result = vkCreateInstance(&info, NULL, &kit.instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        kit_fail("%s", no_device_message);
    }
    kit_check(result, "vkCreateInstance", __FILE__, __LINE__);
    pick_physical_device(&kit);
    kit.family = pick_family(&kit);
    if (debug_utils) {
        load_debug_utils(&kit);
    }
    return kit;
}

static void get_queues(vulkan_kit *kit, const kit_queue_request *requests, uint32_t request_count)
{
    kit->queue_count = 0;
    for (uint32_t i = 0; i < request_count; i++) {
        for (uint32_t index = 0; index < requests[i].count; index++) {
            vkGetDeviceQueue(kit->device, requests[i].family, index, &kit->queues[kit->queue_count++]);
        }
    }
    kit->queue = kit->queues[0];
    kit->family = requests[0].family;
}

void kit_create_device(vulkan_kit *kit, const kit_device_desc *desc)
{
    static const kit_device_desc defaults = {0};
    static const float priorities[KIT_MAX_QUEUES] = {0};
    desc = desc ? desc : &defaults;

    const kit_queue_request one_queue = {kit->family, 1};
    const kit_queue_request *requests = desc->queue_request_count ? desc->queues : &one_queue;
    uint32_t request_count = desc->queue_request_count ? desc->queue_request_count : 1;
    VkDeviceQueueCreateInfo queues[KIT_MAX_QUEUES];
    uint32_t queue_count = 0;
    for (uint32_t i = 0; i < request_count; i++) {
        queue_count += requests[i].count;
        if (requests[i].count == 0 || queue_count > KIT_MAX_QUEUES) {
            kit_fail("each queue request needs a queue, and there may be %d in all", KIT_MAX_QUEUES);
        }
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = requests[i].family,
                                              .queueCount = requests[i].count,
                                              .pQueuePriorities = priorities};
    }
    const char *extensions[MAX_EXTENSIONS + 1];
    uint32_t extension_count = copy_extensions(extensions, desc->extensions);
    if (kit_has_device_extension(kit, PORTABILITY_OF_DEVICE)) {
        extensions[extension_count++] = PORTABILITY_OF_DEVICE;
    }
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = desc->next,
                               .queueCreateInfoCount = request_count,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = desc->features};
    KIT_CHECK(vkCreateDevice(kit->physical_device, &info, NULL, &kit->device));
    get_queues(kit, requests, request_count);
    kit->pool = kit_create_pool(kit, kit->family);
}

void kit_destroy_device(vulkan_kit *kit)
{
    KIT_CHECK(vkDeviceWaitIdle(kit->device));
    vkDestroyCommandPool(kit->device, kit->pool, NULL);
    vkDestroyDevice(kit->device, NULL);
    kit->device = VK_NULL_HANDLE;
}

void kit_destroy(vulkan_kit *kit)
{
    if (kit->device) {
        kit_destroy_device(kit);
    }
    vkDestroyInstance(kit->instance, NULL);
    *kit = (vulkan_kit){0};
}
