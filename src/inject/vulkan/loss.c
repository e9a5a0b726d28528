/* The calls from which a program learns that its device is lost. It is likely to abort at once, so the capture is
 * brought up to date before it hears. */
#include "inject/vulkan/layer.h"

VkResult gpulap_layer_watch_for_loss(gpulap_layer_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST && !atomic_exchange(&device->is_lost, true)) {
        /* Otherwise the work that was lost has the ring saved. */
        if (!gpulap_layer_has_busy_queue(device)) {
            gpulap_core_save(device->timing->session);
        }
        gpulap_recorder_drain(device->recorder, gpulap_layer_has_busy_queue, NULL, device);
    }
    return result;
}

/* The first parameter is `handle`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is a list */
#define WATCH(name, parameters, arguments)                                                                             \
    static VKAPI_ATTR VkResult VKAPI_CALL watch_##name parameters                                                      \
    {                                                                                                                  \
        gpulap_layer_device *device = gpulap_layer_device_of(handle);                                                  \
        return gpulap_layer_watch_for_loss(device, GPULAP_LAYER_NEXT(device, name) arguments);                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WATCH(AcquireNextImage2KHR, (VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index),
      (handle, info, index))
WATCH(AcquireNextImageKHR,
      (VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout_ns, VkSemaphore semaphore, VkFence fence,
       uint32_t *index),
      (handle, swapchain, timeout_ns, semaphore, fence, index))
WATCH(DeviceWaitIdle, (VkDevice handle), (handle))
WATCH(GetEventStatus, (VkDevice handle, VkEvent event), (handle, event))
WATCH(GetFenceStatus, (VkDevice handle, VkFence fence), (handle, fence))
WATCH(GetQueryPoolResults,
      (VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size_bytes, void *results,
       VkDeviceSize stride_bytes, VkQueryResultFlags flags),
      (handle, pool, first, count, size_bytes, results, stride_bytes, flags))
WATCH(GetSemaphoreCounterValue, (VkDevice handle, VkSemaphore semaphore, uint64_t *value), (handle, semaphore, value))
WATCH(QueueWaitIdle, (VkQueue handle), (handle))
WATCH(WaitForFences, (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout_ns),
      (handle, count, fences, all, timeout_ns))
WATCH(WaitForPresentKHR, (VkDevice handle, VkSwapchainKHR swapchain, uint64_t present_id, uint64_t timeout_ns),
      (handle, swapchain, present_id, timeout_ns))
WATCH(WaitSemaphores, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout_ns),
      (handle, info, timeout_ns))

#define ENTRY(name) GPULAP_LAYER_HOOK(name, watch_##name)

const gpulap_layer_hook gpulap_layer_loss_hooks[] = {
    ENTRY(AcquireNextImage2KHR), ENTRY(AcquireNextImageKHR), ENTRY(DeviceWaitIdle),           ENTRY(GetEventStatus),
    ENTRY(GetFenceStatus),       ENTRY(GetQueryPoolResults), ENTRY(GetSemaphoreCounterValue), ENTRY(QueueWaitIdle),
    ENTRY(WaitForFences),        ENTRY(WaitForPresentKHR),   ENTRY(WaitSemaphores),           {0},
};
