#include "core/device.h"

#include "core/queue.h"
#include "core/recording.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

gpulap_status gpulap_device_create(gpulap_session *session, const gpulap_device_desc *desc, gpulap_device **device)
{
    *device = NULL;
    gpulap_device_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    const char *texts[] = {own.name, own.driver, own.api, own.api_version};
    gpulap_device *created = gpulap_text_allocate(sizeof *created, texts, 4);
    if (!created || !gpulap_slots_init(&created->slots, &own)) {
        free(created);
        return GPULAP_ERROR_OUT_OF_MEMORY;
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
        .is_software = own.is_software,
        .subgroup_size = own.subgroup_size,
        .max_workgroup_invocations = own.max_workgroup_invocations,
        .compute_units = own.compute_units,
    };
    memcpy(created->info.uuid, own.uuid, sizeof own.uuid);
    gpulap_handoff_put(&session->devices, &created->node);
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
