/* A Vulkan driver that does nothing, for the benchmark's worker alone: what a call costs on it is the cost of the
 * loader and of any layer. Work is done as soon as it is submitted, and a timestamp is the time at which it is read. */
#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vk_icd.h>

#include "os/os.h"

#define DISPATCHABLE_POOL_SIZE 4096
#define EXPORT __attribute__((visibility("default")))

typedef struct buffer {
    VkDeviceSize size_bytes;
    char *bytes;
} buffer;

/* The loader writes to the first word of each. None is ever freed, as the worker makes only so many. */
static void *create_dispatchable(void)
{
    static VK_LOADER_DATA objects[DISPATCHABLE_POOL_SIZE];
    static atomic_uint count;
    unsigned index = atomic_fetch_add(&count, 1);
    if (index >= DISPATCHABLE_POOL_SIZE) {
        abort();
    }
    set_loader_magic_value(&objects[index]);
    return &objects[index];
}

static uint64_t next_handle(void)
{
    static _Atomic uint64_t count;
    return 64 * (atomic_fetch_add(&count, 1) + 1);
}

/* Stands for any function that has nothing to write, whatever its parameters. */
static VkResult succeed(void)
{
    return VK_SUCCESS;
}

static VkResult create_instance(const void *info, const void *allocator, VkInstance *instance)
{
    (void)info, (void)allocator;
    *instance = create_dispatchable();
    return VK_SUCCESS;
}

static VkResult list_no_instance_extensions(const char *layer, uint32_t *count, void *extensions)
{
    (void)layer, (void)extensions;
    *count = 0;
    return VK_SUCCESS;
}

static VkResult list_no_device_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                          void *extensions)
{
    (void)physical;
    return list_no_instance_extensions(layer, count, extensions);
}

static VkResult get_version(uint32_t *version)
{
    *version = VK_API_VERSION_1_2;
    return VK_SUCCESS;
}

static VkResult list_devices(VkInstance instance, uint32_t *count, VkPhysicalDevice *devices)
{
    static VkPhysicalDevice only;
    (void)instance;
    only = only ? only : create_dispatchable();
    *count = 1;
    if (devices) {
        *devices = only;
    }
    return VK_SUCCESS;
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    (void)physical;
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_2, .deviceName = "a null driver", .limits.timestampPeriod = 1};
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    get_properties(physical, &properties->properties);
}

static void get_families(VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *families)
{
    (void)physical;
    *count = 1;
    if (families) {
        *families = (VkQueueFamilyProperties){
            .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, .queueCount = 1, .timestampValidBits = 64};
    }
}

static void get_memory_types(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory)
{
    (void)physical;
    *memory = (VkPhysicalDeviceMemoryProperties){.memoryTypeCount = 1, .memoryHeapCount = 1};
    memory->memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
}

static VkResult create_device(VkPhysicalDevice physical, const void *info, const void *allocator, VkDevice *device)
{
    (void)physical, (void)info, (void)allocator;
    *device = create_dispatchable();
    return VK_SUCCESS;
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    static VkQueue only;
    (void)device, (void)family, (void)index;
    only = only ? only : create_dispatchable();
    *queue = only;
}

static VkResult create_object(VkDevice device, const void *info, const void *allocator, uint64_t *handle)
{
    (void)device, (void)info, (void)allocator;
    *handle = next_handle();
    return VK_SUCCESS;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const void *infos,
                                 const void *allocator, uint64_t *handles)
{
    (void)cache;
    for (uint32_t i = 0; i < count; i++) {
        create_object(device, infos, allocator, &handles[i]);
    }
    return VK_SUCCESS;
}

static VkResult allocate_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info, uint64_t *handles)
{
    return create_pipelines(device, VK_NULL_HANDLE, info->descriptorSetCount, info, NULL, handles);
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffers)
{
    (void)device;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        buffers[i] = create_dispatchable();
    }
    return VK_SUCCESS;
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info, const void *allocator, void **memory)
{
    (void)device, (void)allocator;
    *memory = calloc(1, info->allocationSize);
    return *memory ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult map_memory(VkDevice device, char *memory, VkDeviceSize offset, VkDeviceSize size, VkFlags flags,
                           void **mapped)
{
    (void)device, (void)size, (void)flags;
    *mapped = memory + offset;
    return VK_SUCCESS;
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info, const void *allocator, buffer **created)
{
    (void)device, (void)allocator;
    *created = calloc(1, sizeof **created);
    if (!*created) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    (*created)->size_bytes = info->size;
    return VK_SUCCESS;
}

static void free_object(VkDevice device, void *object, const void *allocator)
{
    (void)device, (void)allocator;
    free(object);
}

static void get_buffer_needs(VkDevice device, const buffer *asked, VkMemoryRequirements *needs)
{
    (void)device;
    *needs = (VkMemoryRequirements){.size = asked->size_bytes, .alignment = 8, .memoryTypeBits = 1};
}

static void get_image_needs(VkDevice device, VkImage image, VkMemoryRequirements *needs)
{
    (void)image;
    get_buffer_needs(device, &(buffer){.size_bytes = 8}, needs);
}

static VkResult bind_buffer(VkDevice device, buffer *bound, char *memory, VkDeviceSize offset)
{
    (void)device;
    bound->bytes = memory + offset;
    return VK_SUCCESS;
}

/* Only for packed 64-bit results. */
static VkResult read_stamps(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size_bytes,
                            void *results)
{
    (void)device, (void)pool, (void)first, (void)size_bytes;
    uint64_t now_ns = (uint64_t)gpulap_os_now_ns();
    for (uint32_t i = 0; i < count; i++) {
        ((uint64_t *)results)[i] = now_ns;
    }
    return VK_SUCCESS;
}

static void copy_stamps(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                        const buffer *destination, VkDeviceSize offset)
{
    (void)commands;
    read_stamps(NULL, pool, first, count, 0, destination->bytes + offset);
}

static PFN_vkVoidFunction look_up(void *object, const char *name);

/* The first whose name begins so counts. */
#define ENTRY(prefix, function)                                                                                        \
    {                                                                                                                  \
        "vk" #prefix, (PFN_vkVoidFunction)(function)                                                                   \
    }
static const struct {
    const char *prefix;
    PFN_vkVoidFunction function;
} entries[] = {
    ENTRY(AllocateCommandBuffers, allocate_commands),
    ENTRY(AllocateDescriptorSets, allocate_sets),
    ENTRY(AllocateMemory, allocate_memory),
    ENTRY(BindBufferMemory, bind_buffer),
    ENTRY(CmdCopyQueryPoolResults, copy_stamps),
    ENTRY(CreateBuffer, create_buffer),
    ENTRY(CreateComputePipelines, create_pipelines),
    ENTRY(CreateDevice, create_device),
    ENTRY(CreateGraphicsPipelines, create_pipelines),
    ENTRY(CreateInstance, create_instance),
    ENTRY(DestroyBuffer, free_object),
    ENTRY(EnumerateDeviceExtensionProperties, list_no_device_extensions),
    ENTRY(EnumerateInstanceExtensionProperties, list_no_instance_extensions),
    ENTRY(EnumerateInstanceVersion, get_version),
    ENTRY(EnumeratePhysicalDevices, list_devices),
    ENTRY(FreeMemory, free_object),
    ENTRY(GetBufferMemoryRequirements, get_buffer_needs),
    ENTRY(GetDeviceProcAddr, look_up),
    ENTRY(GetDeviceQueue, get_queue),
    ENTRY(GetImageMemoryRequirements, get_image_needs),
    ENTRY(GetPhysicalDeviceMemoryProperties, get_memory_types),
    ENTRY(GetPhysicalDeviceProperties2, get_properties2),
    ENTRY(GetPhysicalDeviceProperties, get_properties),
    ENTRY(GetPhysicalDeviceQueueFamilyProperties, get_families),
    ENTRY(GetQueryPoolResults, read_stamps),
    ENTRY(MapMemory, map_memory),
    ENTRY(Create, create_object),
    ENTRY(Enumerate, NULL),
    ENTRY(, succeed),
};

static PFN_vkVoidFunction look_up(void *object, const char *name)
{
    (void)object;
    bool is_extension = isupper((unsigned char)name[strlen(name) - 1]) || strchr(name, '_');
    for (size_t i = 0; !is_extension && i < sizeof entries / sizeof *entries; i++) {
        if (strncmp(name, entries[i].prefix, strlen(entries[i].prefix)) == 0) {
            return entries[i].function;
        }
    }
    return NULL;
}

EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    return look_up(instance, pName);
}

EXPORT VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    *pVersion = 5;
    return VK_SUCCESS;
}
