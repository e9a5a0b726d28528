/* Queue families that the driver does not have. Under `more_queues` the first family has two queues, a transfer-only
 * family follows it, and all three are the driver's first queue. */
#include "fault_layer.h"

#include <pthread.h>
#include <string.h>

enum {
    MAX_FAMILIES = 16,
    GENERAL_QUEUES = 2
};

static uint32_t list_families(VkPhysicalDevice physical_device, VkQueueFamilyProperties *families)
{
    uint32_t count = 0;
    NEXT_INSTANCE(vkGetPhysicalDeviceQueueFamilyProperties)(physical_device, &count, NULL);
    count = count < MAX_FAMILIES ? count : MAX_FAMILIES;
    NEXT_INSTANCE(vkGetPhysicalDeviceQueueFamilyProperties)(physical_device, &count, families);
    if (fault_is("more_queues")) {
        count = 2;
        families[0].queueCount = GENERAL_QUEUES;
        families[1] = families[0];
        families[1].queueCount = 1;
        families[1].queueFlags = VK_QUEUE_TRANSFER_BIT;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (fault_is("0_valid_bits")) {
            families[i].timestampValidBits = 0;
        } else if (fault_is("36_valid_bits") && families[i].timestampValidBits > 36) {
            /* The queue still writes all 64 bits, so whoever forgets the mask disagrees with the calibration. */
            families[i].timestampValidBits = 36;
        }
    }
    return count;
}

static void get_families(VkPhysicalDevice physical_device, uint32_t *count, VkQueueFamilyProperties *families)
{
    VkQueueFamilyProperties all[MAX_FAMILIES];
    uint32_t available = list_families(physical_device, all);
    if (!families || *count > available) {
        *count = available;
    }
    for (uint32_t i = 0; families && i < *count; i++) {
        families[i] = all[i];
    }
}

static void get_families2(VkPhysicalDevice physical_device, uint32_t *count, VkQueueFamilyProperties2 *families)
{
    VkQueueFamilyProperties all[MAX_FAMILIES];
    get_families(physical_device, count, families ? all : NULL);
    for (uint32_t i = 0; families && i < *count; i++) {
        families[i].queueFamilyProperties = all[i];
    }
}

/* A dispatchable handle points at the loader's dispatch table, which a queue shares with its device. */
static void *queues[GENERAL_QUEUES + 1];
static VkQueue real_queue;
static pthread_mutex_t real_queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    void **handle = &queues[family == 0 ? index : GENERAL_QUEUES];
    NEXT_DEVICE(vkGetDeviceQueue)(device, 0, 0, &real_queue);
    memcpy((void *)handle, device, sizeof *handle);
    memcpy(real_queue, device, sizeof *handle);
    *queue = (VkQueue)handle;
}

static void get_queue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    get_queue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    (void)queue;
    pthread_mutex_lock(&real_queue_lock);
    VkResult result = NEXT_DEVICE(vkQueueSubmit)(real_queue, count, submits, fence);
    pthread_mutex_unlock(&real_queue_lock);
    return result;
}

static VkResult wait_for_queue(VkQueue queue)
{
    (void)queue;
    pthread_mutex_lock(&real_queue_lock);
    VkResult result = NEXT_DEVICE(vkQueueWaitIdle)(real_queue);
    pthread_mutex_unlock(&real_queue_lock);
    return result;
}

static VkResult create_command_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    VkCommandPoolCreateInfo real_info = *info;
    real_info.queueFamilyIndex = 0;
    return NEXT_DEVICE(vkCreateCommandPool)(device, &real_info, allocator, pool);
}

/* Only the queue commands that the scenarios use under `more_queues` are translated. */
const fault_hook queue_hooks[] = {
    FAULT_HOOK(NULL, vkGetPhysicalDeviceQueueFamilyProperties, get_families),
    FAULT_HOOK(NULL, vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
    FAULT_HOOK(NULL, vkGetPhysicalDeviceQueueFamilyProperties2KHR, get_families2),
    FAULT_HOOK("more_queues", vkGetDeviceQueue, get_queue),
    FAULT_HOOK("more_queues", vkGetDeviceQueue2, get_queue2),
    FAULT_HOOK("more_queues", vkQueueSubmit, submit),
    FAULT_HOOK("more_queues", vkQueueWaitIdle, wait_for_queue),
    FAULT_HOOK("more_queues", vkCreateCommandPool, create_command_pool),
    {0},
};
