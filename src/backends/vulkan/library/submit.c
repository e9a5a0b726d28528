/* Submits. One call may hold command buffers of several sessions, and each session's queue must reset its own slots.
 * So the batches go through those queues in turn: where one would call the driver, it calls the next. */
#include "backends/vulkan/library/buffers.h"

typedef struct submit_call {
    gpulap_vk *recorder;
    uint32_t queue_index;
    uint32_t batch_count;
    /* The program's own; one of them is NULL. */
    const VkSubmitInfo *batches;
    const VkSubmitInfo2 *batches2;
    const gpulap_vk_link *link; /* whose turn it is */
} submit_call;

/* The queues' callbacks have the signatures of Vulkan's functions, which leave no room for it. */
static _Thread_local submit_call *current;

typedef struct buffer_cursor {
    uint32_t batch;
    uint32_t index;
} buffer_cursor;

/* Gives the call's buffers that the recorder knows, and then NULL. */
static gpulap_vk_buffer *next_buffer(const submit_call *call, buffer_cursor *at)
{
    for (; at->batch < call->batch_count; at->batch++, at->index = 0) {
        uint32_t count = call->batches ? call->batches[at->batch].commandBufferCount
                                       : call->batches2[at->batch].commandBufferInfoCount;
        while (at->index < count) {
            VkCommandBuffer handle = call->batches
                                         ? call->batches[at->batch].pCommandBuffers[at->index]
                                         : call->batches2[at->batch].pCommandBufferInfos[at->index].commandBuffer;
            at->index++;
            gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(call->recorder, handle);
            if (buffer) {
                return buffer;
            }
        }
    }
    return NULL;
}

static bool concerns(const submit_call *call, const gpulap_vk_link *link)
{
    bool is_concerned = link == call->recorder->current && gpulap_core_is_recording(link->device->session);
    buffer_cursor at = {0};
    for (gpulap_vk_buffer *buffer; !is_concerned && (buffer = next_buffer(call, &at));) {
        is_concerned = gpulap_vk_buffer_share(buffer, link) != NULL;
    }
    return is_concerned;
}

/* NULL once it is the driver's turn. */
static gpulap_vk_queue *next_queue(submit_call *call)
{
    const gpulap_vk_link *link = call->link ? call->link->older : call->recorder->links;
    while (link && !concerns(call, link)) {
        link = link->older;
    }
    call->link = link;
    return link ? link->queues[call->queue_index] : NULL;
}

gpulap_vk_commands *gpulap_vk_find_submitted(VkCommandBuffer handle)
{
    return gpulap_vk_buffer_share(gpulap_vk_buffer_find(current->recorder, handle), current->link);
}

VkResult gpulap_vk_pass_on(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    /* A submit of a fence alone is no session's concern. */
    gpulap_vk_queue *next = count > 0 ? next_queue(current) : NULL;
    return next ? gpulap_vk_queue_submit(next, count, batches, fence)
                : current->recorder->vk.QueueSubmit(queue, count, batches, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL pass_on2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                               VkFence fence)
{
    gpulap_vk_queue *next = count > 0 ? next_queue(current) : NULL;
    return next ? gpulap_vk_queue_submit2(next, pass_on2, count, batches, fence)
                : current->recorder->vk.QueueSubmit2(queue, count, batches, fence);
}

/* Returns false if the recorder does not know the queue. */
static bool begin_call(submit_call *call, VkQueue queue)
{
    const gpulap_vk *recorder = call->recorder;
    while (call->queue_index < recorder->queue_count && recorder->queues[call->queue_index].handle != queue) {
        call->queue_index++;
    }
    if (call->queue_index == recorder->queue_count) {
        return false;
    }
    buffer_cursor at = {0};
    for (gpulap_vk_buffer *buffer; (buffer = next_buffer(call, &at));) {
        gpulap_vk_buffer_before_submit(recorder, buffer, call);
    }
    current = call;
    return true;
}

static VkResult end_call(const submit_call *call, VkResult result)
{
    current = NULL;
    buffer_cursor at = {0};
    for (gpulap_vk_buffer *buffer; result == VK_SUCCESS && (buffer = next_buffer(call, &at));) {
        gpulap_vk_buffer_after_submit(call->recorder, buffer, call);
    }
    return result;
}

VkResult gpulap_vk_submit_call(gpulap_vk *recorder, VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                               VkFence fence)
{
    submit_call call = {.recorder = recorder, .batch_count = count, .batches = batches};
    return begin_call(&call, queue) ? end_call(&call, gpulap_vk_pass_on(queue, count, batches, fence))
                                    : recorder->vk.QueueSubmit(queue, count, batches, fence);
}

VkResult gpulap_vk_submit2_call(gpulap_vk *recorder, VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                VkFence fence)
{
    submit_call call = {.recorder = recorder, .batch_count = count, .batches2 = batches};
    return begin_call(&call, queue) ? end_call(&call, pass_on2(queue, count, batches, fence))
                                    : recorder->vk.QueueSubmit2(queue, count, batches, fence);
}
