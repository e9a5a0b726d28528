#include "core/device.h"

#include "core/queue.h"
#include "core/recording.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_described_by(const gpulap_device_info *info, const gpulap_device_desc *desc)
{
    return gpulap_text_is_same(desc->name, info->name) && gpulap_text_is_same(desc->driver, info->driver) &&
           gpulap_text_is_same(desc->api, info->api) && gpulap_text_is_same(desc->api_version, info->api_version) &&
           memcmp(desc->uuid, info->uuid, sizeof info->uuid) == 0 && desc->is_software == info->is_software &&
           desc->subgroup_size == info->subgroup_size && desc->compute_units == info->compute_units &&
           desc->max_workgroup_invocations == info->max_workgroup_invocations;
}

/* Nothing leaves this list before the session's end, so any thread may walk it. */
static gpulap_device *take_retired(gpulap_session *session, const gpulap_device_desc *desc)
{
    for (gpulap_node *node = atomic_load(&session->devices.newest); node; node = node->next) {
        gpulap_device *device = (gpulap_device *)node;
        if (is_described_by(&device->info, desc) && atomic_exchange(&device->is_retired, false)) {
            return device;
        }
    }
    return NULL;
}

static gpulap_device *add_device(gpulap_session *session, const gpulap_device_desc *desc)
{
    const char *texts[] = {desc->name, desc->driver, desc->api, desc->api_version};
    gpulap_device *created = gpulap_text_allocate(sizeof *created, texts, 4);
    if (!created) {
        return NULL;
    }
    created->session = session;
    created->info = (gpulap_device_info){
        .size = sizeof created->info,
        .index = atomic_fetch_add(&session->device_count, 1),
        .stream = &session->stream,
        .name = texts[0],
        .driver = texts[1],
        .api = texts[2],
        .api_version = texts[3],
        .is_software = desc->is_software,
        .subgroup_size = desc->subgroup_size,
        .max_workgroup_invocations = desc->max_workgroup_invocations,
        .compute_units = desc->compute_units,
    };
    memcpy(created->info.uuid, desc->uuid, sizeof desc->uuid);
    gpulap_handoff_put(&session->devices, &created->node);
    return created;
}

gpulap_status gpulap_device_create(gpulap_session *session, const gpulap_device_desc *desc, gpulap_device **device)
{
    *device = NULL;
    gpulap_device_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_device *created = take_retired(session, &own);
    created = created ? created : add_device(session, &own);
    if (!created) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    if (!gpulap_slots_init(&created->slots, &own)) {
        atomic_store(&created->is_retired, true);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    *device = created;
    return GPULAP_OK;
}

void gpulap_device_empty(gpulap_device *device)
{
    for (size_t i = 0; i < GPULAP_SPARE_RECORDINGS; i++) {
        gpulap_recording_free(atomic_exchange(&device->spares[i], NULL));
    }
    gpulap_slots_free(&device->slots);
}

void gpulap_device_close(gpulap_device *device)
{
    gpulap_session *session = device->session;
    gpulap_session_take_messages(session);
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        if (queue->device == device) {
            gpulap_queue_close(queue);
        }
    }
    gpulap_device_empty(device);
}

void gpulap_device_retire(gpulap_device *device)
{
    gpulap_device_close(device);
    for (gpulap_queue **link = &device->session->queues; *link;) {
        gpulap_queue *queue = *link;
        if (queue->device == device) {
            gpulap_queue_write_state(queue, device->session->flushed_ns, true);
            *link = queue->next;
            gpulap_handoff_put(&device->retired_queues, &queue->node);
        } else {
            link = &queue->next;
        }
    }
    device->attached = (gpulap_attach_desc){0};
    device->clears_slots = false;
    atomic_store(&device->spare_top, 0);
    atomic_store(&device->spare_bytes, 0);
    atomic_store(&device->is_retired, true);
}

void gpulap_device_free(gpulap_device *device)
{
    gpulap_device_empty(device);
    for (gpulap_node *queue = gpulap_handoff_take(&device->retired_queues), *next; queue; queue = next) {
        next = queue->next;
        free(queue);
    }
    free(device);
}
