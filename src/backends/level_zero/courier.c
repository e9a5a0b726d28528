#include "backends/level_zero/courier.h"

#include "backends/level_zero/lane.h"
#include "backends/level_zero/tape.h"

#include <stdlib.h>

enum {
    /* A command list costs the driver much memory. Only executions that the GPU has yet to finish need one. */
    MAX_COURIERS = 256
};

static gpulap_ze_courier *create_courier(gpulap_ze *recorder, uint32_t ordinal)
{
    const ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                         .commandQueueGroupOrdinal = ordinal};
    gpulap_ze_courier *courier = calloc(1, sizeof *courier);
    gpulap_ze_slot *idle = gpulap_ze_slots_take(&recorder->slots, GPULAP_ZE_SLOT_STAMPS);
    if (!courier || !idle ||
        recorder->api.CommandListCreate(recorder->desc.context, recorder->desc.device, &desc, &courier->list) !=
            ZE_RESULT_SUCCESS) {
        gpulap_ze_slots_give_back(&recorder->slots, idle);
        free(courier);
        return NULL;
    }
    courier->idle = idle;
    return courier;
}

gpulap_ze_courier *gpulap_ze_courier_take(gpulap_ze *recorder, gpulap_ze_queue *queue)
{
    gpulap_mutex_lock(&queue->mutex);
    gpulap_ze_courier *courier = queue->oldest_courier;
    if (courier && (!courier->is_sent || gpulap_ze_slot_is_signalled(&recorder->slots, courier->idle))) {
        queue->oldest_courier = courier->next;
    } else {
        courier = queue->courier_count < MAX_COURIERS ? create_courier(recorder, queue->ordinal) : NULL;
        queue->courier_count += courier != NULL;
    }
    gpulap_mutex_unlock(&queue->mutex);
    return courier;
}

void gpulap_ze_courier_keep(gpulap_ze_queue *queue, gpulap_ze_courier *courier, bool is_sent)
{
    gpulap_mutex_lock(&queue->mutex);
    courier->is_sent = is_sent;
    courier->next = NULL;
    *(queue->oldest_courier ? &queue->newest_courier->next : &queue->oldest_courier) = courier;
    queue->newest_courier = courier;
    gpulap_mutex_unlock(&queue->mutex);
}

void gpulap_ze_queue_free_couriers(gpulap_ze *recorder, gpulap_ze_queue *queue)
{
    bool is_idle = true;
    for (gpulap_ze_courier *courier = queue->oldest_courier, *next; courier; courier = next) {
        next = courier->next;
        is_idle = is_idle && (!courier->is_sent || gpulap_ze_slot_await(&recorder->slots, courier->idle));
        if (is_idle || !courier->is_sent) {
            recorder->api.CommandListDestroy(courier->list);
            gpulap_ze_slots_give_back(&recorder->slots, courier->idle);
        } else {
            gpulap_ze_batch_abandon(recorder, courier->idle);
        }
        free(courier);
    }
}

/* The first barrier waits for the program's list, and the second holds back its next execution. */
bool gpulap_ze_courier_load(const gpulap_ze_courier *courier, const gpulap_ze_slot *batch)
{
    const gpulap_ze_api *api = &batch->tape->recorder->api;
    ze_command_list_handle_t list = courier->list;
    bool is_loaded = api->EventHostReset(courier->idle->event) == ZE_RESULT_SUCCESS &&
                     api->CommandListReset(list) == ZE_RESULT_SUCCESS &&
                     api->CommandListAppendBarrier(list, NULL, 0, NULL) == ZE_RESULT_SUCCESS;
    uint32_t index = 0;
    for (const gpulap_ze_slot *block = batch; block && is_loaded; block = block->next, index++) {
        is_loaded = api->CommandListAppendMemoryCopy(list, block->words, batch->tape->blocks[index]->words,
                                                     gpulap_ze_tape_block_bytes(batch->tape, index), NULL, 0,
                                                     NULL) == ZE_RESULT_SUCCESS;
    }
    return is_loaded && api->CommandListAppendBarrier(list, batch->event, 0, NULL) == ZE_RESULT_SUCCESS &&
           api->CommandListAppendBarrier(list, courier->idle->event, 0, NULL) == ZE_RESULT_SUCCESS &&
           api->CommandListClose(list) == ZE_RESULT_SUCCESS;
}
