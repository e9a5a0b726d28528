/* The device in one session. */
#include "backends/vulkan/flight.h"
#include "backends/vulkan/library/buffers.h"

#include <stdlib.h>

static void close_link(void *user)
{
    gpulap_vk_link *link = user;
    for (uint32_t i = 0; i < link->recorder->queue_count && link->queues[i]; i++) {
        gpulap_vk_queue_destroy(link->queues[i]);
    }
    gpulap_vk_device_destroy(link->device);
}

gpulap_vk_link *gpulap_vk_link_create(gpulap_vk *recorder, gpulap_session *session)
{
    gpulap_vk_link *link = calloc(1, sizeof *link + recorder->queue_count * sizeof(gpulap_vk_queue *));
    if (!link) {
        return NULL;
    }
    link->recorder = recorder;
    link->device = gpulap_vk_device_create(&(gpulap_vk_device_desc){
        .session = session,
        .physical = &recorder->physical,
        .handle = recorder->desc.device,
        .create_info = &recorder->facts.info,
        .get_function = recorder->get_function,
        .max_slots = recorder->desc.max_slots,
    });
    if (!link->device) {
        free(link);
        return NULL;
    }
    link->device->vk.QueueSubmit = gpulap_vk_pass_on;
    gpulap_device_attach(link->device->core,
                         &GPULAP_ATTACH_DESC(.end_frame = gpulap_vk_buffers_report_missed,
                                             .stopping = gpulap_vk_buffers_abandon, .close = close_link, .user = link));
    for (uint32_t i = 0; i < recorder->queue_count; i++) {
        const gpulap_vk_known_queue *queue = &recorder->queues[i];
        link->queues[i] = gpulap_vk_queue_create(&(gpulap_vk_queue_desc){
            .device = link->device,
            .handle = queue->handle,
            .family_index = queue->family,
            .index = queue->index,
            .find_commands = gpulap_vk_find_submitted,
            .samples_recordings = true,
        });
        if (!link->queues[i]) {
            gpulap_vk_link_destroy(link);
            return NULL;
        }
    }
    return link;
}

bool gpulap_vk_link_sample(const gpulap_vk_link *link, uint32_t family)
{
    for (uint32_t i = 0; i < link->recorder->queue_count; i++) {
        if (link->recorder->queues[i].family == family) {
            return gpulap_queue_sample(link->queues[i]->core);
        }
    }
    return true;
}

static bool has_landed(const gpulap_vk_device *device, const gpulap_vk_flight_line *line)
{
    const gpulap_vk_flight *flight = line->oldest;
    while (flight && !(flight->is_fenced && device->vk.GetFenceStatus(device->handle, flight->fence) == VK_NOT_READY)) {
        flight = flight->next;
    }
    return flight == NULL;
}

bool gpulap_vk_link_is_idle(const gpulap_vk_link *link)
{
    for (uint32_t i = 0; i < link->recorder->queue_count; i++) {
        const gpulap_vk_queue *queue = link->queues[i];
        if (queue->stuck || !has_landed(link->device, &queue->polled) || !has_landed(link->device, &queue->unpolled)) {
            return false;
        }
    }
    return true;
}

void gpulap_vk_link_destroy(gpulap_vk_link *link)
{
    gpulap_device_detach(link->device->core);
    free(link);
}
