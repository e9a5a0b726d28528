#include "backends/vulkan/flight.h"

#include "capture/array.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t last_wait_ns = 1000000000;

static VkResult fence_status(gpulap_vk_flight *flight)
{
    const gpulap_vk_device *device = flight->queue->device;
    VkResult status =
        atomic_load(&flight->is_done) ? VK_SUCCESS : device->vk.GetFenceStatus(device->handle, flight->fence);
    if (status == VK_SUCCESS) {
        atomic_store(&flight->is_done, true);
    }
    return status;
}

static void empty(gpulap_vk_flight *flight)
{
    while (flight->execution_count > 0) {
        gpulap_recording_release(flight->executions[--flight->execution_count].recording);
    }
    while (flight->batch_count > 0) {
        gpulap_vk_readback *readback = flight->batches[--flight->batch_count].readback;
        if (readback) {
            readback->borrowers--;
        }
    }
    flight->buffers_used = 0;
    flight->needs_fence = false;
    flight->needs_host = false;
}

static void recycle(gpulap_vk_queue *queue, gpulap_vk_flight_line *line)
{
    gpulap_vk_device *device = queue->device;
    while (line->oldest && atomic_load(&line->oldest->unreleased) == 0 &&
           (!line->oldest->is_fenced || fence_status(line->oldest) != VK_NOT_READY)) {
        gpulap_vk_flight *flight = line->oldest;
        line->oldest = flight->next;

        gpulap_mutex_lock(&device->flight_lock);
        flight->serial++;
        gpulap_mutex_unlock(&device->flight_lock);
        bool is_usable = !flight->is_fenced || device->vk.ResetFences(device->handle, 1, &flight->fence) == VK_SUCCESS;
        flight->is_fenced = false;
        atomic_store(&flight->is_done, false);
        empty(flight);
        gpulap_vk_flight **list = is_usable ? &queue->idle : &queue->stuck;
        flight->next = *list;
        *list = flight;
    }
}

static gpulap_vk_flight *create(gpulap_vk_queue *queue)
{
    const gpulap_vk_device *device = queue->device;
    gpulap_vk_flight *flight = calloc(1, sizeof *flight);
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!flight || device->vk.CreateFence(device->handle, &info, NULL, &flight->fence) != VK_SUCCESS) {
        free(flight);
        return NULL;
    }
    flight->queue = queue;
    return flight;
}

gpulap_vk_flight *gpulap_vk_flight_take(gpulap_vk_queue *queue, uint32_t batch_count, uint32_t execution_count)
{
    recycle(queue, &queue->polled);
    recycle(queue, &queue->unpolled);
    if (!queue->idle) {
        queue->idle = create(queue);
    }
    gpulap_vk_flight *flight = queue->idle;
    if (!flight || !GPULAP_RESERVE(flight->batches, flight->batch_capacity, batch_count) ||
        !GPULAP_RESERVE(flight->coarse, flight->coarse_capacity, batch_count) ||
        !GPULAP_RESERVE(flight->executions, flight->execution_capacity, execution_count)) {
        return NULL;
    }
    queue->idle = flight->next;
    flight->next = NULL;
    return flight;
}

static bool has_pool(gpulap_vk_queue *queue)
{
    const gpulap_vk_device *device = queue->device;
    VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = queue->family->index,
    };
    if (!queue->pool && device->vk.CreateCommandPool(device->handle, &pool_info, NULL, &queue->pool) != VK_SUCCESS) {
        queue->pool = VK_NULL_HANDLE;
    }
    return queue->pool != VK_NULL_HANDLE;
}

gpulap_vk_coarse *gpulap_vk_flight_coarse(gpulap_vk_flight *flight)
{
    gpulap_vk_queue *queue = flight->queue;
    gpulap_vk_coarse *coarse = &flight->coarse[flight->batch_count - 1];
    if (!coarse->recording && !(has_pool(queue) && gpulap_vk_coarse_create(queue->device, queue->pool, coarse))) {
        return NULL;
    }
    flight->needs_fence = true;
    flight->needs_host = true;
    return coarse;
}

VkCommandBuffer gpulap_vk_flight_begin_buffer(gpulap_vk_flight *flight)
{
    gpulap_vk_queue *queue = flight->queue;
    const gpulap_vk_device *device = queue->device;
    if (!has_pool(queue) || !GPULAP_RESERVE(flight->buffers, flight->buffer_capacity, flight->buffers_used + 1)) {
        return VK_NULL_HANDLE;
    }
    VkCommandBuffer *buffer = &flight->buffers[flight->buffers_used];
    if (!*buffer) {
        *buffer = gpulap_vk_device_allocate_buffer(device, queue->pool);
    }
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    if (!*buffer || device->vk.BeginCommandBuffer(*buffer, &info) != VK_SUCCESS) {
        return VK_NULL_HANDLE;
    }
    flight->buffers_used++;
    flight->needs_fence = true;
    return *buffer;
}

void gpulap_vk_flight_launch(gpulap_vk_flight *flight, bool has_run)
{
    gpulap_vk_queue *queue = flight->queue;
    if (has_run && flight->needs_fence && !flight->is_fenced) {
        flight->next = queue->stuck;
        queue->stuck = flight;
        return;
    }
    gpulap_vk_flight_line *line = atomic_load(&flight->unreleased) > 0 ? &queue->polled : &queue->unpolled;
    *(line->oldest ? &line->newest->next : &line->oldest) = flight;
    line->newest = flight;
}

/* A slot that the driver has no value for stays 0, and so is untimed. Call with the flight lock held. */
static void read_on_host(const gpulap_vk_device *device, gpulap_vk_execution *execution)
{
    uint64_t *ticks = execution->unread_ticks;
    if (!ticks) {
        return;
    }
    uint32_t range_count;
    uint32_t slot_count;
    const gpulap_slot_range *ranges = gpulap_recording_ranges(execution->recording, &range_count, &slot_count);
    memset(ticks, 0, slot_count * sizeof *ticks);
    for (const gpulap_slot_range *range = ranges; range < ranges + range_count; ticks += range->count, range++) {
        device->vk.GetQueryPoolResults(device->handle, gpulap_vk_pool(range), range->first, range->count,
                                       range->count * sizeof *ticks, ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT);
    }
    execution->unread_ticks = NULL;
}

bool gpulap_vk_flight_claim(gpulap_vk_flight *flight, gpulap_vk_commands *commands)
{
    gpulap_vk_device *device = commands->device;
    if (!(commands->twin && commands->progress.is_simultaneous) && !commands->family->needs_host) {
        return true;
    }
    gpulap_mutex_lock(&device->flight_lock);
    gpulap_vk_flight *last = commands->last_use.flight;
    bool is_free = !last || last->serial != commands->last_use.serial;
    if (!is_free && commands->family->needs_host) {
        /* The buffer is not simultaneous-use, so the program has seen that execution finish. */
        for (uint32_t i = 0; i < last->execution_count; i++) {
            if (last->executions[i].recording == commands->recording) {
                read_on_host(device, &last->executions[i]);
            }
        }
        is_free = true;
    } else if (!is_free) {
        is_free = last->queue == flight->queue || (last->is_fenced && fence_status(last) == VK_SUCCESS);
    }
    if (is_free) {
        commands->last_use = (gpulap_vk_last_use){flight, flight->serial};
    }
    gpulap_mutex_unlock(&device->flight_lock);
    return is_free;
}

static void report_replaced(const gpulap_vk_batch *batch)
{
    const gpulap_vk_execution *executions = &batch->flight->executions[batch->first_execution];
    for (uint32_t i = 0; i < batch->part_count; i++) {
        if (executions[i].first_tick && *executions[i].first_tick == 0) {
            gpulap_recording_miss(executions[i].recording, "wrote no timestamp: was its command buffer recorded again "
                                                           "without gpulap_vk_begin_commands?");
        }
    }
}

bool gpulap_vk_flight_poll(void *queue, void *batch, gpulap_batch_result *result)
{
    const gpulap_vk_queue *owner = queue;
    const gpulap_vk_batch *polled = batch;
    gpulap_vk_flight *flight = polled->flight;
    VkResult status = flight->is_fenced ? fence_status(flight) : VK_SUCCESS;
    if (status == VK_NOT_READY) {
        return false;
    }
    *result = (gpulap_batch_result){.timing = polled->timing, .ticks = polled->ticks, .seen_ns = gpulap_os_now_ns()};
    if (status != VK_SUCCESS) {
        result->timing = status == VK_ERROR_DEVICE_LOST ? GPULAP_UNTIMED_DEVICE_LOST : GPULAP_UNTIMED_DRIVER_DROPPED;
    } else if (flight->is_fenced && (flight->needs_host || owner->family->needs_host)) {
        gpulap_mutex_lock(&owner->device->flight_lock);
        for (uint32_t i = 0; i < flight->execution_count; i++) {
            read_on_host(owner->device, &flight->executions[i]);
        }
        gpulap_mutex_unlock(&owner->device->flight_lock);
    }
    if (result->timing == GPULAP_TIMED) {
        report_replaced(polled);
    }
    return true;
}

void gpulap_vk_flight_release(void *queue, void *batch)
{
    atomic_fetch_sub(&((gpulap_vk_batch *)batch)->flight->unreleased, 1);
    atomic_fetch_sub(&((gpulap_vk_queue *)queue)->unreleased, 1);
}

static void destroy_list(const gpulap_vk_device *device, gpulap_vk_flight *flight)
{
    for (gpulap_vk_flight *next; flight; flight = next) {
        next = flight->next;
        empty(flight);
        device->vk.DestroyFence(device->handle, flight->fence, NULL);
        for (uint32_t i = 0; i < flight->coarse_capacity; i++) {
            gpulap_recording_release(flight->coarse[i].recording);
        }
        free(flight->coarse);
        free(flight->batches);
        free(flight->executions);
        free(flight->buffers);
        free(flight);
    }
}

static void destroy_line(const gpulap_vk_device *device, const gpulap_vk_flight_line *line)
{
    /* The program has waited for its own fence, and ours comes just after it. */
    const gpulap_vk_flight *last_fenced = NULL;
    for (const gpulap_vk_flight *flight = line->oldest; flight; flight = flight->next) {
        last_fenced = flight->is_fenced ? flight : last_fenced;
    }
    if (last_fenced) {
        device->vk.WaitForFences(device->handle, 1, &last_fenced->fence, VK_TRUE, last_wait_ns);
    }
    destroy_list(device, line->oldest);
}

void gpulap_vk_flight_destroy_all(gpulap_vk_queue *queue)
{
    const gpulap_vk_device *device = queue->device;
    destroy_line(device, &queue->polled);
    destroy_line(device, &queue->unpolled);
    destroy_list(device, queue->idle);
    destroy_list(device, queue->stuck);
}
