#include "null_driver.h"

#include <gpulap/backend.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A buffer is its own memory. */
typedef struct null_buffer {
    VkDeviceSize size_bytes;
    uint64_t ticks[];
} null_buffer;

static atomic_uintptr_t handle_count = 1;
static _Thread_local uint64_t begun_ns;

/* Stands for every function without an output. C's calling conventions let a callee ignore its arguments. */
static VkResult succeed(void)
{
    return VK_SUCCESS;
}

static VkResult create(VkDevice device, const void *info, const void *allocator, uint64_t *handle)
{
    (void)device, (void)info, (void)allocator;
    *handle = atomic_fetch_add(&handle_count, 1);
    return VK_SUCCESS;
}

static VkResult allocate_commands(VkDevice device, const void *info, VkCommandBuffer *commands)
{
    (void)device, (void)info;
    *commands = (VkCommandBuffer)atomic_fetch_add(&handle_count, 1);
    return VK_SUCCESS;
}

static VkResult begin_commands(void)
{
    begun_ns = (uint64_t)gpulap_host_now_ns();
    return VK_SUCCESS;
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info, const void *allocator,
                              null_buffer **buffer)
{
    (void)device, (void)allocator;
    *buffer = calloc(1, sizeof **buffer + info->size);
    return *buffer ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_buffer(VkDevice device, null_buffer *buffer)
{
    (void)device;
    free(buffer);
}

/* The buffer's address travels as the size that its memory must have. */
static void get_requirements(VkDevice device, null_buffer *buffer, VkMemoryRequirements *requirements)
{
    (void)device;
    *requirements = (VkMemoryRequirements){.size = (uintptr_t)buffer, .memoryTypeBits = 1};
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info, const void *allocator,
                                uint64_t *memory)
{
    (void)device, (void)allocator;
    *memory = info->allocationSize;
    return VK_SUCCESS;
}

static VkResult map(VkDevice device, null_buffer *memory, uint64_t offset, uint64_t size, uint32_t flags, void **mapped)
{
    (void)device, (void)offset, (void)size, (void)flags;
    *mapped = memory->ticks;
    return VK_SUCCESS;
}

static void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                         null_buffer *buffer, VkDeviceSize offset)
{
    (void)commands, (void)pool, (void)first;
    for (uint64_t i = offset / sizeof(uint64_t); count > 0; count--, i++) {
        buffer->ticks[i] = begun_ns + i;
    }
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    (void)device;
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_0, .deviceName = "null driver", .limits.timestampPeriod = 1};
}

static void get_families(VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties *families)
{
    (void)device;
    *count = 1;
    *families = (VkQueueFamilyProperties){VK_QUEUE_COMPUTE_BIT, NULL_DRIVER_QUEUES, .timestampValidBits = 64};
}

VkQueue null_driver_queue(uint32_t index)
{
    return (VkQueue)(uintptr_t)(index + 1);
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    (void)device, (void)family;
    *queue = null_driver_queue(index);
}

static PFN_vkVoidFunction get_function(VkInstance instance, const char *name)
{
    (void)instance;
    return null_driver_function(name);
}

PFN_vkVoidFunction null_driver_function(const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } table[] = {
        {"vkAllocateCommandBuffers", (PFN_vkVoidFunction)allocate_commands},
        {"vkAllocateMemory", (PFN_vkVoidFunction)allocate_memory},
        {"vkBeginCommandBuffer", (PFN_vkVoidFunction)begin_commands},
        {"vkCmdCopyQueryPoolResults", (PFN_vkVoidFunction)copy_results},
        {"vkCreateBuffer", (PFN_vkVoidFunction)create_buffer},
        {"vkDestroyBuffer", (PFN_vkVoidFunction)destroy_buffer},
        {"vkGetBufferMemoryRequirements", (PFN_vkVoidFunction)get_requirements},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_function},
        {"vkGetDeviceQueue", (PFN_vkVoidFunction)get_queue},
        {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
        {"vkGetPhysicalDeviceProperties2KHR", NULL},
        {"vkGetPhysicalDeviceQueueFamilyProperties", (PFN_vkVoidFunction)get_families},
        {"vkMapMemory", (PFN_vkVoidFunction)map},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (strcmp(name, table[i].name) == 0) {
            return table[i].function;
        }
    }
    return strncmp(name, "vkCreate", strlen("vkCreate")) == 0 ? (PFN_vkVoidFunction)create
                                                              : (PFN_vkVoidFunction)succeed;
}

gpulap_vk_desc null_driver_desc(gpulap_session *session)
{
    static const VkDeviceQueueCreateInfo queues = {.queueCount = NULL_DRIVER_QUEUES};
    static const VkDeviceCreateInfo info = {.queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
    static char object;
    return GPULAP_VK_DESC(.get_instance_proc_addr = get_function, .instance = (VkInstance)&object,
                          .physical_device = (VkPhysicalDevice)&object, .device = (VkDevice)&object,
                          .device_info = &info, .session = session);
}
