/* The life of a queue. Submitting is in submit.c. */
#include "backends/vulkan/flight.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

static bool calibrate(void *queue, uint64_t *ticks, int64_t *host_ns)
{
    return gpulap_vk_device_calibrate(((gpulap_vk_queue *)queue)->device, ticks, host_ns);
}

static const char *purpose(VkQueueFlags flags)
{
    const VkQueueFlags video_bits = 0x20 | 0x40; /* decode and encode, which older headers lack */
    if (flags & VK_QUEUE_GRAPHICS_BIT) {
        return "graphics";
    }
    if (flags & VK_QUEUE_COMPUTE_BIT) {
        return "compute";
    }
    return flags & video_bits ? "video" : "transfer";
}

gpulap_vk_queue *gpulap_vk_queue_create(const gpulap_vk_queue_desc *desc)
{
    gpulap_vk_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return NULL;
    }
    gpulap_vk_device *device = desc->device;
    queue->device = device;
    queue->family = gpulap_vk_device_family(device, desc->family_index);
    queue->handle = desc->handle;
    queue->find_commands = desc->find_commands;
    char name[64];
    snprintf(name, sizeof name, "%s %u.%u", purpose(queue->family->flags), desc->family_index, desc->index);
    gpulap_queue_desc core = {
        .size = sizeof core,
        .name = name,
        .period_ns = device->physical.properties.limits.timestampPeriod,
        .valid_bits = queue->family->valid_bits,
        .poll = gpulap_vk_flight_poll,
        .release = gpulap_vk_flight_release,
        .calibrate = device->vk.GetCalibratedTimestamps && queue->family->can_stamp ? calibrate : NULL,
        .user = queue,
        .samples_recordings = desc->samples_recordings,
    };
    if (gpulap_queue_create(device->core, &core, &queue->core) != GPULAP_OK) {
        free(queue);
        return NULL;
    }
    gpulap_mutex_init(&queue->lock);
    return queue;
}

bool gpulap_vk_queue_is_busy(const gpulap_vk_queue *queue)
{
    return atomic_load(&queue->unreleased) > 0;
}

void gpulap_vk_queue_destroy(gpulap_vk_queue *queue)
{
    const gpulap_vk_device *device = queue->device;
    gpulap_queue_close(queue->core);
    gpulap_vk_flight_destroy_all(queue);
    gpulap_recording_release(queue->stampless_bounds);
    device->vk.DestroyCommandPool(device->handle, queue->pool, NULL);
    gpulap_vk_readback_destroy_all(device, queue->readbacks);
    gpulap_mutex_destroy(&queue->lock);
    free(queue->parts);
    free(queue->buffers);
    free(queue->buffer_infos);
    free(queue->infos);
    free(queue->infos2);
    free(queue);
}

void gpulap_vk_queue_note_wait(gpulap_vk_queue *queue)
{
    atomic_store(&queue->may_wait, true);
}

static gpulap_vk_open_label *innermost_label(gpulap_vk_queue *queue)
{
    uint64_t depth = queue->label_depth;
    return depth > 0 && depth <= GPULAP_VK_WATCHED_LABELS ? &queue->labels[depth - 1] : NULL;
}

static void restart_label(gpulap_vk_queue *queue, const gpulap_site *site)
{
    int64_t now_ns = gpulap_os_now_ns();
    gpulap_queue_end_label(queue->core, now_ns);
    gpulap_queue_begin_label(queue->core, site, now_ns);
}

/* llama.cpp begins a label for each graph and ends none. Nested, every token would get rows of its own. */
void gpulap_vk_queue_begin_label(gpulap_vk_queue *queue, const gpulap_site *site)
{
    gpulap_mutex_lock(&queue->lock);
    gpulap_vk_open_label *label = innermost_label(queue);
    if (label && label->site == site) {
        label->repeats++;
        restart_label(queue, site);
    } else {
        if (queue->label_depth < GPULAP_VK_WATCHED_LABELS) {
            queue->labels[queue->label_depth] = (gpulap_vk_open_label){.site = site};
        }
        queue->label_depth++;
        gpulap_queue_begin_label(queue->core, site, gpulap_os_now_ns());
    }
    gpulap_mutex_unlock(&queue->lock);
}

void gpulap_vk_queue_end_label(gpulap_vk_queue *queue)
{
    gpulap_mutex_lock(&queue->lock);
    gpulap_vk_open_label *label = innermost_label(queue);
    if (label && label->repeats > 0) {
        label->repeats--;
        restart_label(queue, label->site);
    } else {
        queue->label_depth -= queue->label_depth > 0;
        gpulap_queue_end_label(queue->core, gpulap_os_now_ns());
    }
    gpulap_mutex_unlock(&queue->lock);
}
