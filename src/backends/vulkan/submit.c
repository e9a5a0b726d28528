/* The two submit calls: wraps each batch, hands the lot to the driver, and then to the core. */
#include "backends/vulkan/chain.h"
#include "backends/vulkan/wrap.h"
#include "capture/array.h"
#include "os/os.h"

#include <stdlib.h>

/* Returns NULL if the call must go to the driver as it is. */
static gpulap_vk_flight *begin_call(gpulap_vk_queue *queue, uint32_t batch_count, size_t buffer_count)
{
    size_t part_count = buffer_count + batch_count;
    /* The wrapped buffers, and after them room to convert one batch's. */
    size_t info_count = gpulap_vk_wrapped_count(part_count) + buffer_count;
    queue->part_count = 0;
    if (buffer_count == 0) {
        gpulap_vk_queue_note_wait(queue);
        return NULL;
    }
    bool has_room = GPULAP_RESERVE(queue->parts, queue->part_capacity, part_count) &&
                    GPULAP_RESERVE(queue->buffer_infos, queue->buffer_info_capacity, info_count) &&
                    GPULAP_RESERVE(queue->buffers, queue->buffer_capacity, info_count) &&
                    GPULAP_RESERVE(queue->infos, queue->info_capacity, batch_count) &&
                    GPULAP_RESERVE(queue->infos2, queue->info2_capacity, batch_count);
    gpulap_vk_flight *flight = has_room ? gpulap_vk_flight_take(queue, batch_count, (uint32_t)part_count) : NULL;
    if (!flight) {
        gpulap_core_note(queue->device->session, "uncounted_loss",
                         "A submit went untimed for lack of memory, and its spans were not counted.");
    }
    return flight;
}

static bool may_wait(gpulap_vk_queue *queue, uint32_t semaphore_count, uint32_t buffer_count)
{
    bool waits = atomic_exchange(&queue->may_wait, false) || semaphore_count > 0;
    if (buffer_count == 0) {
        atomic_store(&queue->may_wait, waits);
    }
    return waits;
}

static VkFence fence_for_call(const gpulap_vk_flight *flight, VkFence program_fence)
{
    return program_fence || !flight->needs_fence ? program_fence : flight->fence;
}

static void end_call(gpulap_vk_flight *flight, VkResult result, VkFence program_fence, int64_t submit_ns)
{
    gpulap_vk_queue *queue = flight->queue;
    VkResult fenced = result;
    if (flight->needs_fence && result == VK_SUCCESS) {
        fenced = program_fence ? queue->device->vk.QueueSubmit(queue->handle, 0, NULL, flight->fence) : VK_SUCCESS;
        flight->is_fenced = fenced == VK_SUCCESS;
    }
    for (uint32_t i = 0; i < flight->batch_count; i++) {
        gpulap_vk_batch *batch = &flight->batches[i];
        if (batch->is_skipped) {
            gpulap_queue_skip(queue->core, batch->plan, &queue->parts[batch->first_part], batch->part_count);
            continue;
        }
        if (fenced == VK_ERROR_DEVICE_LOST) {
            batch->timing = GPULAP_UNTIMED_DEVICE_LOST;
        } else if (fenced != VK_SUCCESS) {
            batch->timing = result == VK_SUCCESS ? GPULAP_UNTIMED_OUT_OF_MEMORY : GPULAP_UNTIMED_NOT_RUN;
        }
        atomic_fetch_add(&flight->unreleased, 1);
        atomic_fetch_add(&queue->unreleased, 1);
        gpulap_batch_desc desc = {
            .size = sizeof desc,
            .parts = &queue->parts[batch->first_part],
            .part_count = batch->part_count,
            .submit_ns = submit_ns,
            .may_wait = batch->may_wait,
            .batch = batch,
            .plan = batch->plan,
        };
        if (gpulap_queue_submit(queue->core, &desc) != GPULAP_OK) {
            gpulap_vk_flight_release(queue, batch);
        }
    }
    gpulap_vk_flight_launch(flight, result == VK_SUCCESS);
}

/* A device-group structure lists a mask for each buffer. On a single GPU it says nothing, so it can go. */
static bool can_add_buffers(const gpulap_vk_queue *queue, VkSubmitInfo *info, gpulap_vk_chain_copies *copies)
{
    const VkProtectedSubmitInfo *protection =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const void *group = gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    return queue->family->can_stamp && !(protection && protection->protectedSubmit) &&
           (!group || gpulap_vk_chain_remove(&info->pNext, group, copies));
}

static void wrap_all(gpulap_vk_flight *flight, uint32_t count, const VkSubmitInfo *batches, size_t buffer_count,
                     int64_t submit_ns, gpulap_vk_chain_copies *copies)
{
    gpulap_vk_queue *queue = flight->queue;
    VkCommandBufferSubmitInfo *converted = &queue->buffer_infos[gpulap_vk_wrapped_count(buffer_count + count)];
    VkCommandBuffer *buffers = queue->buffers;
    for (uint32_t i = 0; i < count; i++) {
        VkSubmitInfo *info = &queue->infos[i];
        *info = batches[i];
        gpulap_vk_wrap_desc desc = {
            .buffers = converted,
            .buffer_count = info->commandBufferCount,
            .may_wait = may_wait(queue, info->waitSemaphoreCount, info->commandBufferCount),
            .submit_ns = submit_ns,
        };
        if (desc.buffer_count == 0) {
            continue;
        }
        desc.can_add_buffers = can_add_buffers(queue, info, copies);
        for (uint32_t j = 0; j < desc.buffer_count; j++) {
            converted[j].commandBuffer = info->pCommandBuffers[j];
        }
        info->commandBufferCount = gpulap_vk_wrap(flight, &desc, queue->buffer_infos);
        if (info->commandBufferCount == 0) {
            *info = batches[i];
            continue;
        }
        info->pCommandBuffers = buffers;
        for (uint32_t j = 0; j < info->commandBufferCount; j++) {
            *buffers++ = queue->buffer_infos[j].commandBuffer;
        }
    }
}

VkResult gpulap_vk_queue_submit(gpulap_vk_queue *queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    int64_t submit_ns = gpulap_os_now_ns();
    size_t buffer_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        buffer_count += batches[i].commandBufferCount;
    }
    gpulap_mutex_lock(&queue->lock);
    gpulap_vk_flight *flight = begin_call(queue, count, buffer_count);
    VkResult result;
    if (flight) {
        gpulap_vk_chain_copies copies = {0};
        wrap_all(flight, count, batches, buffer_count, submit_ns, &copies);
        result = queue->device->vk.QueueSubmit(queue->handle, count, queue->infos, fence_for_call(flight, fence));
        gpulap_vk_chain_free(&copies);
        end_call(flight, result, fence, submit_ns);
    } else {
        result = queue->device->vk.QueueSubmit(queue->handle, count, batches, fence);
    }
    gpulap_mutex_unlock(&queue->lock);
    return result;
}

static void wrap_all2(gpulap_vk_flight *flight, uint32_t count, const VkSubmitInfo2 *batches, int64_t submit_ns)
{
    gpulap_vk_queue *queue = flight->queue;
    VkCommandBufferSubmitInfo *buffers = queue->buffer_infos;
    for (uint32_t i = 0; i < count; i++) {
        VkSubmitInfo2 *info = &queue->infos2[i];
        *info = batches[i];
        gpulap_vk_wrap_desc desc = {
            .buffers = info->pCommandBufferInfos,
            .buffer_count = info->commandBufferInfoCount,
            .can_add_buffers = queue->family->can_stamp && !(info->flags & VK_SUBMIT_PROTECTED_BIT),
            .may_wait = may_wait(queue, info->waitSemaphoreInfoCount, info->commandBufferInfoCount),
            .submit_ns = submit_ns,
        };
        uint32_t wrapped_count = desc.buffer_count > 0 ? gpulap_vk_wrap(flight, &desc, buffers) : 0;
        if (wrapped_count > 0) {
            info->commandBufferInfoCount = wrapped_count;
            info->pCommandBufferInfos = buffers;
            buffers += info->commandBufferInfoCount;
        }
    }
}

VkResult gpulap_vk_queue_submit2(gpulap_vk_queue *queue, PFN_vkQueueSubmit2 submit, uint32_t count,
                                 const VkSubmitInfo2 *batches, VkFence fence)
{
    int64_t submit_ns = gpulap_os_now_ns();
    size_t buffer_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        buffer_count += batches[i].commandBufferInfoCount;
    }
    gpulap_mutex_lock(&queue->lock);
    gpulap_vk_flight *flight = begin_call(queue, count, buffer_count);
    VkResult result;
    if (flight) {
        wrap_all2(flight, count, batches, submit_ns);
        result = submit(queue->handle, count, queue->infos2, fence_for_call(flight, fence));
        end_call(flight, result, fence, submit_ns);
    } else {
        result = submit(queue->handle, count, batches, fence);
    }
    gpulap_mutex_unlock(&queue->lock);
    return result;
}
