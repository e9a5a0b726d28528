#include "backends/level_zero/lane.h"

#include "backends/level_zero/readback.h"
#include "backends/level_zero/tape.h"
#include "os/os.h"

#include <stdlib.h>

enum {
    SWEEP_INTERVAL_NS = 20 * 1000 * 1000
};

void gpulap_ze_batch_retire(gpulap_ze *recorder, gpulap_ze_slot *batch)
{
    for (gpulap_ze_slot *earlier; batch; batch = earlier) {
        earlier = batch->earlier;
        if (batch->tape) {
            gpulap_ze_tape_release(batch->tape);
        }
        gpulap_ze_slots_give_back(&recorder->slots, batch);
    }
}

void gpulap_ze_batch_abandon(gpulap_ze *recorder, gpulap_ze_slot *batch)
{
    if (batch) {
        gpulap_handoff_put(&recorder->strays, &batch->pooled.node);
    }
}

void gpulap_ze_strays_sweep(gpulap_ze *recorder)
{
    for (gpulap_node *node = gpulap_handoff_take(&recorder->strays), *next; node; node = next) {
        next = node->next;
        gpulap_ze_slot *batch = (gpulap_ze_slot *)node;
        if (gpulap_ze_slot_is_signalled(&recorder->slots, batch)) {
            gpulap_ze_batch_retire(recorder, batch);
        } else {
            gpulap_ze_batch_abandon(recorder, batch);
        }
    }
}

bool gpulap_ze_strays_await(gpulap_ze *recorder)
{
    const gpulap_node *node = gpulap_handoff_take(&recorder->strays);
    while (node && gpulap_ze_slot_await(&recorder->slots, (const gpulap_ze_slot *)node)) {
        node = node->next;
    }
    return node == NULL;
}

/* A batch of NULL has no stamps, and nothing to wait for. */
static bool poll_batch(void *user, void *batch, gpulap_batch_result *result)
{
    gpulap_ze_lane *lane = user;
    gpulap_ze *recorder = lane->recorder;
    gpulap_ze_slot *slot = batch;
    ze_result_t status = slot ? recorder->api.EventQueryStatus(slot->event) : ZE_RESULT_SUCCESS;
    result->seen_ns = gpulap_os_now_ns();
    if (result->seen_ns - recorder->swept_ns > SWEEP_INTERVAL_NS) {
        recorder->swept_ns = result->seen_ns;
        gpulap_ze_strays_sweep(recorder);
    }
    if (!slot || status == ZE_RESULT_NOT_READY) {
        return !slot;
    }
    if (status == ZE_RESULT_SUCCESS) {
        int64_t ready_ns = slot->submit_ns > lane->seen_ns ? slot->submit_ns : lane->seen_ns;
        gpulap_ze_read_batch(recorder, slot, ready_ns, result);
        slot->is_done = true;
    } else {
        result->timing =
            status == ZE_RESULT_ERROR_DEVICE_LOST ? GPULAP_UNTIMED_DEVICE_LOST : GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    lane->seen_ns = result->seen_ns;
    return true;
}

static void release_batch(void *user, void *batch)
{
    gpulap_ze *recorder = ((gpulap_ze_lane *)user)->recorder;
    gpulap_ze_slot *slot = batch;
    if (slot && slot->is_done) {
        gpulap_ze_batch_retire(recorder, slot);
    } else {
        gpulap_ze_batch_abandon(recorder, slot);
    }
}

static bool calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    return gpulap_ze_clock_calibrate(&((gpulap_ze_lane *)user)->recorder->clock, ticks, host_ns);
}

gpulap_queue *gpulap_ze_lane_queue(gpulap_ze *recorder, gpulap_ze_object *object)
{
    if (object->lane) {
        return object->lane->queue;
    }
    gpulap_ze_lane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        return NULL;
    }
    lane->recorder = recorder;
    const gpulap_queue_desc desc = GPULAP_QUEUE_DESC(.name = object->name, .period_ns = recorder->clock.period_ns,
                                                     .valid_bits = recorder->clock.global_bits, .poll = poll_batch,
                                                     .release = release_batch, .calibrate = calibrate, .user = lane);
    if (gpulap_queue_create(recorder->device, &desc, &lane->queue) != GPULAP_OK) {
        free(lane);
        return NULL;
    }
    gpulap_handoff_put(&recorder->lanes, &lane->node);
    object->lane = lane;
    return lane->queue;
}

void gpulap_ze_lanes_free(gpulap_ze *recorder)
{
    for (gpulap_node *node = gpulap_handoff_take(&recorder->lanes), *next; node; node = next) {
        next = node->next;
        free(node);
    }
}
