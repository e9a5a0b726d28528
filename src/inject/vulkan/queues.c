/* Queues: submits, presents and queue labels. */
#include "inject/vulkan/buffers.h"

#include "os/os.h"

#include <stdlib.h>

typedef struct gpulap_layer_queue {
    struct gpulap_layer_queue *older;
    gpulap_vk_queue *timing;
    gpulap_vk_own_labels own_labels;
} gpulap_layer_queue;

/* Threads may ask for the same queue at once. */
static gpulap_mutex adding_lock = GPULAP_MUTEX_INITIALIZER;

static gpulap_vk_queue *find_queue(gpulap_layer_device *device, VkQueue handle)
{
    const gpulap_layer_queue *queue = gpulap_handles_find(&device->queues, (uintptr_t)handle);
    return queue ? queue->timing : NULL;
}

static void add_queue(gpulap_layer_device *device, VkQueue handle, uint32_t family_index, uint32_t index)
{
    gpulap_mutex_lock(&adding_lock);
    if (handle && !gpulap_handles_find(&device->queues, (uintptr_t)handle)) {
        gpulap_layer_queue *queue = calloc(1, sizeof *queue);
        if (queue && gpulap_handles_add(&device->queues, (uintptr_t)handle, queue)) {
            queue->timing = gpulap_vk_queue_create(&(gpulap_vk_queue_desc){device->timing, handle, family_index, index,
                                                                           gpulap_layer_find_commands, false});
            queue->older = atomic_load(&device->newest_queue);
            atomic_store(&device->newest_queue, queue);
        } else {
            free(queue);
        }
        if (!find_queue(device, handle)) {
            gpulap_core_note(device->timing->session, "uncounted_loss", "A queue went untimed for lack of memory.");
        }
    }
    gpulap_mutex_unlock(&adding_lock);
}

bool gpulap_layer_has_busy_queue(void *device)
{
    const gpulap_layer_queue *queue = atomic_load(&((gpulap_layer_device *)device)->newest_queue);
    while (queue && !(queue->timing && gpulap_vk_queue_is_busy(queue->timing))) {
        queue = queue->older;
    }
    return queue != NULL;
}

static void destroy_queue(void *value)
{
    gpulap_layer_queue *queue = value;
    if (queue->timing) {
        gpulap_vk_queue_destroy(queue->timing);
    }
    free(queue);
}

void gpulap_layer_destroy_queues(gpulap_layer_device *device)
{
    gpulap_handles_clear(&device->queues, destroy_queue);
}

static VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, uint32_t family_index, uint32_t index, VkQueue *queue)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    GPULAP_LAYER_NEXT(device, GetDeviceQueue)(handle, family_index, index, queue);
    add_queue(device, *queue, family_index, index);
}

static VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    GPULAP_LAYER_NEXT(device, GetDeviceQueue2)(handle, info, queue);
    add_queue(device, *queue, info->queueFamilyIndex, info->queueIndex);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    gpulap_vk_queue *queue = find_queue(device, handle);
    VkResult result = queue ? gpulap_vk_queue_submit(queue, count, batches, fence)
                            : GPULAP_LAYER_NEXT(device, QueueSubmit)(handle, count, batches, fence);
    gpulap_layer_count_submit(device);
    return gpulap_layer_watch_for_loss(device, result);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                                              VkFence fence)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    gpulap_vk_queue *queue = find_queue(device, handle);
    PFN_vkQueueSubmit2 next = GPULAP_LAYER_NEXT(device, QueueSubmit2);
    VkResult result =
        queue ? gpulap_vk_queue_submit2(queue, next, count, batches, fence) : next(handle, count, batches, fence);
    gpulap_layer_count_submit(device);
    return gpulap_layer_watch_for_loss(device, result);
}

static gpulap_layer_device *note_wait(VkQueue handle)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    gpulap_vk_queue *queue = find_queue(device, handle);
    if (queue) {
        gpulap_vk_queue_note_wait(queue);
    }
    return device;
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue handle, const VkPresentInfoKHR *info)
{
    gpulap_layer_device *device = note_wait(handle);
    gpulap_core_present(device->timing->session, gpulap_os_now_ns());
    return gpulap_layer_watch_for_loss(device, GPULAP_LAYER_NEXT(device, QueuePresentKHR)(handle, info));
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_sparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
                                                  VkFence fence)
{
    gpulap_layer_device *device = note_wait(handle);
    return gpulap_layer_watch_for_loss(device, GPULAP_LAYER_NEXT(device, QueueBindSparse)(handle, count, infos, fence));
}

/* NULL if its labels are not recorded. */
static gpulap_layer_queue *find_labelled_queue(gpulap_layer_device *device, VkQueue handle)
{
    gpulap_layer_queue *queue = gpulap_handles_find(&device->queues, (uintptr_t)handle);
    return queue && queue->timing && device->timing->detail != GPULAP_DETAIL_SUBMIT ? queue : NULL;
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    gpulap_layer_queue *queue = find_labelled_queue(device, handle);
    if (queue && !gpulap_vk_own_labels_begin(&queue->own_labels, label->color)) {
        gpulap_vk_queue_begin_label(queue->timing, gpulap_layer_label_site(device, label->pLabelName));
    }
    GPULAP_LAYER_NEXT(device, QueueBeginDebugUtilsLabelEXT)(handle, label);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkQueue handle)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    gpulap_layer_queue *queue = find_labelled_queue(device, handle);
    if (queue && !gpulap_vk_own_labels_end(&queue->own_labels)) {
        gpulap_vk_queue_end_label(queue->timing);
    }
    GPULAP_LAYER_NEXT(device, QueueEndDebugUtilsLabelEXT)(handle);
}

static VKAPI_ATTR void VKAPI_CALL insert_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    const gpulap_site *site = device->timing ? gpulap_layer_mark_site(device, label->pLabelName, label->color) : NULL;
    if (site) {
        gpulap_core_mark(device->timing->session, site, 0, gpulap_os_now_ns());
    }
    GPULAP_LAYER_NEXT(device, QueueInsertDebugUtilsLabelEXT)(handle, label);
}

const gpulap_layer_hook gpulap_layer_queue_hooks[] = {
    GPULAP_LAYER_HOOK(GetDeviceQueue, get_queue),
    GPULAP_LAYER_HOOK(GetDeviceQueue2, get_queue2),
    GPULAP_LAYER_HOOK(QueueSubmit, submit),
    GPULAP_LAYER_HOOK(QueueSubmit2, submit2),
    GPULAP_LAYER_HOOK(QueuePresentKHR, present),
    GPULAP_LAYER_HOOK(QueueBindSparse, bind_sparse),
    GPULAP_LAYER_HOOK(QueueBeginDebugUtilsLabelEXT, begin_label),
    GPULAP_LAYER_HOOK(QueueEndDebugUtilsLabelEXT, end_label),
    GPULAP_LAYER_HOOK(QueueInsertDebugUtilsLabelEXT, insert_label),
    {0},
};
