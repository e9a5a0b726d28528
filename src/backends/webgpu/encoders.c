#include "encoders.h"

#include <stdlib.h>

#ifndef GPULAP_DISABLED

enum {
    DEFAULT_HOLD_MS = 1000,
    CACHE_LINE_BYTES = 64
};

static _Thread_local char this_thread;

/* States */

static gpulap_wgpu_encoder *create_state(gpulap_wgpu *recorder)
{
    /* Padded, so that two threads' states share no cache line. */
    gpulap_wgpu_encoder *state = calloc(1, sizeof *state + CACHE_LINE_BYTES);
    if (state) {
        atomic_init(&state->use, GPULAP_WGPU_CLAIMED);
        state->next = atomic_load(&recorder->encoders);
        while (!atomic_compare_exchange_weak(&recorder->encoders, &state->next, state)) {
        }
    }
    return state;
}

static gpulap_wgpu_encoder *take_state(gpulap_wgpu *recorder)
{
    if (atomic_fetch_sub(&recorder->spare_count, 1) <= 0) {
        atomic_fetch_add(&recorder->spare_count, 1);
        return create_state(recorder);
    }
    for (gpulap_wgpu_encoder *state = atomic_load(&recorder->next_spare);; state = state->next) {
        state = state ? state : atomic_load(&recorder->encoders);
        int spare = GPULAP_WGPU_SPARE;
        if (atomic_load_explicit(&state->use, memory_order_relaxed) == spare &&
            atomic_compare_exchange_strong(&state->use, &spare, GPULAP_WGPU_CLAIMED)) {
            atomic_store_explicit(&recorder->next_spare, state->next, memory_order_release);
            return state;
        }
    }
}

static void give_state_back(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    atomic_store_explicit(&state->use, GPULAP_WGPU_SPARE, memory_order_release);
    atomic_fetch_add(&recorder->spare_count, 1);
}

static bool hold(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *handle)
{
    if (!handle || !gpulap_wgpu_table_add(&recorder->targets, handle, state)) {
        return false;
    }
    atomic_store_explicit(&state->thread, &this_thread, memory_order_relaxed);
    switch (type) {
    case GPULAP_WGPU_ENCODER:
        wgpuCommandEncoderAddRef(handle);
        break;
    case GPULAP_WGPU_COMPUTE_PASS:
        wgpuComputePassEncoderAddRef(handle);
        break;
    case GPULAP_WGPU_RENDER_PASS:
        wgpuRenderPassEncoderAddRef(handle);
        break;
    case GPULAP_WGPU_COMMAND_BUFFER:
        wgpuCommandBufferAddRef(handle);
        break;
    }
    return true;
}

static void let_go(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *handle)
{
    gpulap_wgpu_table_remove(&recorder->targets, handle);
    switch (type) {
    case GPULAP_WGPU_ENCODER:
        wgpuCommandEncoderRelease(handle);
        break;
    case GPULAP_WGPU_COMPUTE_PASS:
        wgpuComputePassEncoderRelease(handle);
        break;
    case GPULAP_WGPU_RENDER_PASS:
        wgpuRenderPassEncoderRelease(handle);
        break;
    case GPULAP_WGPU_COMMAND_BUFFER:
        wgpuCommandBufferRelease(handle);
        break;
    }
}

/* Copies have no wrappers. */
static uint64_t unseen_amounts(const gpulap_wgpu *recorder)
{
    return GPULAP_WGPU_AMOUNT(COPIES) | (recorder->desc.sees_all_work ? 0 : GPULAP_WGPU_PASS_WORK);
}

/* Stamps cannot be left out at submit, so a window or a budget must spare an encoder from its start. */
static gpulap_timing choose_timing(gpulap_wgpu *recorder, gpulap_outlook outlook)
{
    if (outlook == GPULAP_OUTLOOK_NOT_YET) {
        return GPULAP_UNTIMED_OUTSIDE_WINDOW;
    }
    return gpulap_queue_sample(recorder->timeline) ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT;
}

gpulap_wgpu_encoder *gpulap_wgpu_adopt(gpulap_wgpu *recorder, WGPUCommandEncoder encoder)
{
    gpulap_outlook outlook = gpulap_core_outlook(recorder->session, gpulap_host_now_ns());
    if (!encoder || outlook == GPULAP_OUTLOOK_NEVER) {
        return NULL;
    }
    gpulap_wgpu_encoder *state = take_state(recorder);
    gpulap_recording *recording = state ? gpulap_recording_create(recorder->device) : NULL;
    if (recording && hold(recorder, state, GPULAP_WGPU_ENCODER, encoder)) {
        state->recording = recording;
        state->timing = choose_timing(recorder, outlook);
        state->handle = encoder;
        state->type = GPULAP_WGPU_ENCODER;
        state->owed_pops = 0;
        gpulap_recording_unseen_work(recording, unseen_amounts(recorder));
        return state;
    }
    if (state) {
        gpulap_recording_release(recording);
        give_state_back(recorder, state);
    }
    gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    return NULL;
}

bool gpulap_wgpu_adopt_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *pass)
{
    state->pass = hold(recorder, state, type, pass) ? pass : NULL;
    state->pass_type = type;
    state->pass_depth = state->depth;
    state->pipeline = NULL;
    state->has_work = false;
    return state->pass != NULL;
}

bool gpulap_wgpu_adopt_buffer(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, WGPUCommandBuffer buffer)
{
    if (!hold(recorder, state, GPULAP_WGPU_COMMAND_BUFFER, buffer)) {
        return false;
    }
    let_go(recorder, state->type, state->handle);
    state->handle = buffer;
    state->type = GPULAP_WGPU_COMMAND_BUFFER;
    return true;
}

/* Orphans */

/* The oldest are overwritten: most belong to encoders that were thrown away. */
static void orphan_scopes(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, const void *on, size_t depth)
{
    if (state->depth == depth) {
        return;
    }
    gpulap_wgpu_lock(recorder);
    while (state->depth > depth) {
        const struct gpulap_wgpu_open_scope *open = &state->scopes[--state->depth];
        recorder->orphans[recorder->orphan_count++ % GPULAP_WGPU_MAX_ORPHANS] =
            (gpulap_wgpu_orphan){open->id, on, open->has_group};
    }
    gpulap_wgpu_unlock(recorder);
}

void gpulap_wgpu_orphan_pass_scopes(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    if (state->pass_scope.id) {
        orphan_scopes(recorder, state, state->pass, state->pass_depth);
        state->pass_scope = gpulap_no_scope();
    }
}

gpulap_wgpu_orphan gpulap_wgpu_take_orphan(gpulap_wgpu *recorder, const void *on, gpulap_scope scope)
{
    gpulap_wgpu_orphan found = {0};
    gpulap_wgpu_lock(recorder);
    for (size_t i = 0; i < GPULAP_WGPU_MAX_ORPHANS && i < recorder->orphan_count && !found.on; i++) {
        if (recorder->orphans[i].scope_id == scope.id && recorder->orphans[i].on == on) {
            found = recorder->orphans[i];
            recorder->orphans[i] = (gpulap_wgpu_orphan){0};
        }
    }
    gpulap_wgpu_unlock(recorder);
    return found;
}

/* The end of an encoder */

void gpulap_wgpu_drop_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    if (state->pass) {
        gpulap_wgpu_orphan_pass_scopes(recorder, state);
        let_go(recorder, state->pass_type, state->pass);
        state->pass = NULL;
    }
}

gpulap_recording *gpulap_wgpu_retire(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    gpulap_recording *recording = state->recording;
    gpulap_wgpu_drop_pass(recorder, state);
    orphan_scopes(recorder, state, state->handle, 0);
    let_go(recorder, state->type, state->handle);
    state->handle = NULL;
    state->recording = NULL;
    give_state_back(recorder, state);
    return recording;
}

/* Ends what is open without a complaint. Once released, its spans are `not_run`. */
static gpulap_recording *abandon(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    gpulap_recording *recording = gpulap_wgpu_retire(recorder, state);
    while (gpulap_recording_open_scopes(recording) > 0) {
        gpulap_recording_end_scope(recording, GPULAP_NO_STAMP(GPULAP_UNTIMED_NOT_RUN));
    }
    return recording;
}

void gpulap_wgpu_discard_call(gpulap_wgpu *recorder, const void *encoder_or_buffer)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, encoder_or_buffer);
    if (state) {
        gpulap_recording_release(abandon(recorder, state));
    }
}

static gpulap_status give_up(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    /* With a debug group open, WebGPU would have refused to finish it: it has not run. */
    bool has_open_group = state->depth > 0 && state->scopes[0].has_group;
    const char *problem = state->type == GPULAP_WGPU_ENCODER
                              ? "is on an encoder that was not passed to gpulap_wgpu_finish or gpulap_wgpu_discard "
                                "in time (hold_ms allows longer)"
                              : "is in a command buffer that was not passed to gpulap_wgpu_submit or "
                                "gpulap_wgpu_discard in time (hold_ms allows longer)";
    gpulap_recording *recording = gpulap_wgpu_retire(recorder, state);
    gpulap_status status =
        has_open_group ? gpulap_recording_abandon(recording) : gpulap_recording_miss(recording, problem);
    gpulap_wgpu_keep_missed(recorder, recording);
    return status;
}

static bool is_overdue(const gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, int use, int64_t now_ns)
{
    uint32_t hold_ms = recorder->desc.hold_ms;
    if (hold_ms == 0 && atomic_load_explicit(&state->thread, memory_order_relaxed) == &this_thread) {
        return true;
    }
    int64_t hold_ns = (int64_t)(hold_ms ? hold_ms : DEFAULT_HOLD_MS) * 1000 * 1000;
    return use == GPULAP_WGPU_IDLE && now_ns - atomic_load(&state->idle_since_ns) >= hold_ns;
}

gpulap_status gpulap_wgpu_find_missed(gpulap_wgpu *recorder)
{
    gpulap_status first = GPULAP_OK;
    int64_t now_ns = gpulap_host_now_ns();
    for (gpulap_wgpu_encoder *state = atomic_load(&recorder->encoders); state; state = state->next) {
        int use = atomic_load(&state->use);
        if (use != GPULAP_WGPU_USED && use != GPULAP_WGPU_IDLE) {
            continue;
        }
        if (!is_overdue(recorder, state, use, now_ns)) {
            if (use == GPULAP_WGPU_USED) {
                atomic_store(&state->idle_since_ns, now_ns);
                atomic_compare_exchange_strong(&state->use, &use, GPULAP_WGPU_IDLE);
            }
        } else if (atomic_compare_exchange_strong(&state->use, &use, GPULAP_WGPU_CLAIMED)) {
            gpulap_status status = give_up(recorder, state);
            first = first == GPULAP_OK ? status : first;
        }
    }
    return first;
}

void gpulap_wgpu_drop_encoders(gpulap_wgpu *recorder)
{
    for (gpulap_wgpu_encoder *state = atomic_load(&recorder->encoders); state; state = state->next) {
        /* Another thread has it only for the length of a call. */
        int use;
        while ((use = atomic_exchange(&state->use, GPULAP_WGPU_CLAIMED)) == GPULAP_WGPU_CLAIMED) {
        }
        if (use == GPULAP_WGPU_SPARE) {
            atomic_store(&state->use, use);
        } else {
            gpulap_recording_release(abandon(recorder, state));
        }
    }
}

void gpulap_wgpu_free_encoders(gpulap_wgpu *recorder)
{
    for (gpulap_wgpu_encoder *state = atomic_load(&recorder->encoders), *next; state; state = next) {
        next = state->next;
        free(state->scopes);
        free(state);
    }
    gpulap_wgpu_table_free(&recorder->targets, NULL);
}

#endif
