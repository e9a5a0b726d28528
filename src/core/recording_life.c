/* Who holds a recording, and what becomes of it afterwards. */
#include "core/choices.h"
#include "core/recording.h"

#include <stdlib.h>

enum {
    MAX_SPARE_BYTES = 4 << 20
};

gpulap_recording *gpulap_recording_create(gpulap_device *device)
{
    gpulap_recording *recording = NULL;
    uint32_t top = atomic_load_explicit(&device->spare_top, memory_order_relaxed);
    while (!recording && top > 0) {
        recording = atomic_exchange(&device->spares[--top], NULL);
        atomic_store_explicit(&device->spare_top, top, memory_order_relaxed);
    }
    struct gpulap_recording_arrays arrays = {0};
    if (recording) {
        atomic_fetch_sub(&device->spare_bytes, recording->bytes);
        arrays = recording->arrays;
        arrays.stack.next_id = 0;
    } else {
        recording = malloc(sizeof *recording);
    }
    if (recording) {
        *recording = (gpulap_recording){.device = device, .references = 1, .arrays = arrays};
    }
    return recording;
}

void gpulap_recording_free(gpulap_recording *recording)
{
    if (recording) {
        free(recording->arrays.steps);
        free(recording->arrays.packed);
        free(recording->arrays.ranges);
        free(recording->arrays.previous_ticks);
        free(recording->arrays.blocks);
        free(recording->arrays.included);
        free(recording->arrays.stack.open);
        free(recording);
    }
}

static void keep_as_spare(gpulap_recording *recording)
{
    gpulap_device *device = recording->device;
    size_t bytes = recording->bytes;
    if (atomic_fetch_add(&device->spare_bytes, bytes) < MAX_SPARE_BYTES) {
        uint32_t top = atomic_load_explicit(&device->spare_top, memory_order_relaxed);
        for (uint32_t i = top; i < GPULAP_SPARE_RECORDINGS; i++) {
            gpulap_recording *none = NULL;
            atomic_store_explicit(&device->spare_top, i + 1, memory_order_relaxed);
            if (!atomic_load_explicit(&device->spares[i], memory_order_relaxed) &&
                atomic_compare_exchange_strong(&device->spares[i], &none, recording)) {
                return;
            }
        }
    }
    atomic_fetch_sub(&device->spare_bytes, bytes);
    gpulap_recording_free(recording);
}

bool gpulap_recording_discard(gpulap_recording *recording)
{
    gpulap_session *session = recording->device->session;
    bool is_in_window = gpulap_choices_are_open(session) && !*session->control->rules.kernel;
    if (atomic_exchange(&recording->is_used, true) || recording->span_count == 0) {
        return false;
    }
    if (!is_in_window) {
        gpulap_recording_settle_parents(recording, recording->is_missed ? GPULAP_UNTIMED_MISUSE : GPULAP_TIMED);
        return false;
    }
    if (gpulap_session_admit(session, recording->span_count) != GPULAP_OK) {
        return false;
    }
    gpulap_recording_enter_backlog(recording);
    gpulap_handoff_put(&session->discarded, &recording->node);
    gpulap_session_leave(session);
    return true;
}

void gpulap_recording_retain(gpulap_recording *recording)
{
    atomic_fetch_add(&recording->references, 1);
}

/* Its own slots are now the caller's alone. Those of the recordings in it may still be the pump's. */
static void forget_unread_run(gpulap_recording *recording)
{
    for (uint32_t i = 0; i < recording->block_count; i++) {
        const gpulap_block *block = recording->arrays.blocks[i];
        gpulap_slots_forget_ticks(block->previous_ticks, block->slots.count);
    }
    for (uint32_t i = 0; i < recording->included_count; i++) {
        atomic_store(&recording->arrays.included[i]->has_unread_run, true);
    }
}

void gpulap_recording_release(gpulap_recording *recording)
{
    if (!recording || atomic_fetch_sub(&recording->references, 1) != 1) {
        return;
    }
    /* To throw a recording away with its scopes open is no misuse. */
    gpulap_recording_cut_off(recording, GPULAP_UNTIMED_NOT_RUN);
    gpulap_recording_finish(recording);
    if (atomic_load_explicit(&recording->has_unread_run, memory_order_relaxed)) {
        forget_unread_run(recording);
    }
    /* The slots can go at once, since nothing is running; the steps go to the pump, which names what never ran. */
    while (recording->block_count > 0) {
        gpulap_slots_give_back(&recording->device->slots, recording->arrays.blocks[--recording->block_count]);
    }
    while (recording->included_count > 0) {
        gpulap_recording_release(recording->arrays.included[--recording->included_count]);
    }
    if (!gpulap_recording_discard(recording)) {
        gpulap_recording_release_parents(recording);
        keep_as_spare(recording);
    }
}

void gpulap_recording_enter_backlog(gpulap_recording *recording)
{
    gpulap_recording_retain(recording);
    if (atomic_fetch_add(&recording->backlog_count, 1) == 0) {
        atomic_fetch_add(&recording->device->session->backlog_bytes, recording->bytes);
    }
}

void gpulap_recording_leave_backlog(gpulap_recording *recording)
{
    if (atomic_fetch_sub(&recording->backlog_count, 1) == 1) {
        atomic_fetch_sub(&recording->device->session->backlog_bytes, recording->bytes);
    }
    gpulap_recording_release(recording);
}
