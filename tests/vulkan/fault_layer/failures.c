/* Commands that fail: creating a query pool, and every wait on a lost device. */
#include "fault_layer.h"

#include <stdatomic.h>

static VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    static atomic_uint created;
    if (fault_is("no_query_pools") || atomic_fetch_add(&created, 1) >= 2) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    return NEXT_DEVICE(vkCreateQueryPool)(device, info, allocator, pool);
}

static atomic_bool is_lost;

/* The program says when, by inserting a queue label. Submits still succeed, as they may on a lost device. */
static void lose_device(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    (void)queue;
    (void)label;
    is_lost = true;
}

/* Nobody can wait for work on a lost device, so it must really be over before its objects are destroyed. */
static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    VkResult result = NEXT_DEVICE(vkQueueSubmit)(queue, count, submits, fence);
    return is_lost && result == VK_SUCCESS ? NEXT_DEVICE(vkQueueWaitIdle)(queue) : result;
}

/* Checked after the call, so that work which ran after the loss is never seen to succeed. */
static VkResult unless_lost(VkResult result)
{
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult get_fence_status(VkDevice device, VkFence fence)
{
    return unless_lost(NEXT_DEVICE(vkGetFenceStatus)(device, fence));
}

static VkResult get_event_status(VkDevice device, VkEvent event)
{
    return unless_lost(NEXT_DEVICE(vkGetEventStatus)(device, event));
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                uint64_t timeout_ns)
{
    return unless_lost(NEXT_DEVICE(vkWaitForFences)(device, count, fences, all, timeout_ns));
}

static VkResult get_semaphore_value(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    return unless_lost(NEXT_DEVICE(vkGetSemaphoreCounterValue)(device, semaphore, value));
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns)
{
    return unless_lost(NEXT_DEVICE(vkWaitSemaphores)(device, info, timeout_ns));
}

static VkResult wait_for_queue(VkQueue queue)
{
    return unless_lost(NEXT_DEVICE(vkQueueWaitIdle)(queue));
}

static VkResult wait_for_device(VkDevice device)
{
    return unless_lost(NEXT_DEVICE(vkDeviceWaitIdle)(device));
}

const fault_hook failure_hooks[] = {
    FAULT_HOOK("no_query_pools", vkCreateQueryPool, create_query_pool),
    FAULT_HOOK("two_query_pools", vkCreateQueryPool, create_query_pool),
    FAULT_HOOK("device_loss", vkQueueInsertDebugUtilsLabelEXT, lose_device),
    FAULT_HOOK("device_loss", vkQueueSubmit, submit),
    FAULT_HOOK("device_loss", vkGetFenceStatus, get_fence_status),
    FAULT_HOOK("device_loss", vkGetEventStatus, get_event_status),
    FAULT_HOOK("device_loss", vkWaitForFences, wait_for_fences),
    FAULT_HOOK("device_loss", vkGetSemaphoreCounterValue, get_semaphore_value),
    FAULT_HOOK("device_loss", vkGetSemaphoreCounterValueKHR, get_semaphore_value),
    FAULT_HOOK("device_loss", vkWaitSemaphores, wait_for_semaphores),
    FAULT_HOOK("device_loss", vkWaitSemaphoresKHR, wait_for_semaphores),
    FAULT_HOOK("device_loss", vkQueueWaitIdle, wait_for_queue),
    FAULT_HOOK("device_loss", vkDeviceWaitIdle, wait_for_device),
    {0},
};
