/* Scopes and tags, on an encoder or in a pass. No misuse here may lead to a command that WebGPU would refuse. */
#include "commands.h"

#ifndef GPULAP_DISABLED

static void refuse_foreign_pass(gpulap_wgpu *recorder)
{
    if (gpulap_core_outlook(recorder->session, gpulap_host_now_ns()) >= GPULAP_OUTLOOK_NOT_YET) {
        return;
    }
    gpulap_core_lose(recorder->session, GPULAP_UNTIMED_UNSUPPORTED, 1);
    if (!atomic_exchange(&recorder->has_noted_foreign_pass, true)) {
        gpulap_core_note(recorder->session, "foreign_pass",
                         "Scopes and tags are not timed in a WebGPU pass that was opened without gpulap, or before the "
                         "session.");
    }
}

/* Returns a claimed state that can take a span, or NULL after counting the loss. */
static inline gpulap_wgpu_encoder *claim_for_span(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on,
                                                  const char *name)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, on);
    if (!state && type == GPULAP_WGPU_ENCODER) {
        return gpulap_wgpu_adopt(recorder, on);
    }
    if (!state) {
        refuse_foreign_pass(recorder);
        return NULL;
    }
    if (type == GPULAP_WGPU_ENCODER ? !state->pass : state->pass_scope.id != 0) {
        return state;
    }
    gpulap_wgpu_unclaim(state);
    gpulap_core_lose(recorder->session, GPULAP_UNTIMED_MISUSE, 1);
    gpulap_core_complain(recorder->session, GPULAP_ERROR_UNCLOSED_SCOPE, name ? name : "",
                         type == GPULAP_WGPU_ENCODER
                             ? "began on an encoder whose pass has not been ended through gpulap"
                             : "began in a pass that has outlived the scope around it");
    return NULL;
}

static bool reserve_scope(gpulap_wgpu_encoder *state)
{
    void *scopes = state->depth < state->scope_capacity ? state->scopes
                                                        : gpulap_wgpu_reserve(state->scopes, &state->scope_capacity,
                                                                              state->depth + 1, sizeof *state->scopes);
    state->scopes = scopes ? scopes : state->scopes;
    return scopes != NULL;
}

gpulap_scope gpulap_wgpu_begin_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on,
                                    const gpulap_scope_desc *desc)
{
    desc = desc ? desc : &nameless;
    gpulap_wgpu_encoder *state = claim_for_span(recorder, type, on, desc->name);
    if (!state) {
        return gpulap_no_scope();
    }
    if (!reserve_scope(state)) {
        gpulap_wgpu_unclaim(state);
        gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        return gpulap_no_scope();
    }
    const gpulap_wgpu_name *name = gpulap_wgpu_find_name(recorder, &state->names, desc);
    gpulap_stamp stamp = type == GPULAP_WGPU_ENCODER && recorder->stamps_passes ? GPULAP_DERIVED : unsupported;
    if (can_stamp(recorder, type)) {
        stamp = write_stamp(recorder, state, type, on);
    }
    gpulap_scope scope = gpulap_recording_begin_scope(state->recording, name->site, desc, stamp);
    if (scope.id) {
        bool has_group = !recorder->desc.omits_debug_groups;
        state->scopes[state->depth++] = (struct gpulap_wgpu_open_scope){scope.id, stamp, has_group};
        if (has_group) {
            push_group(type, on, (WGPUStringView){desc->name ? desc->name : "", name->label_bytes});
        }
    }
    gpulap_wgpu_unclaim(state);
    return scope;
}

/* Of a scope that is not open on `on`. `state` may be NULL. */
static gpulap_status end_stray(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *on,
                               gpulap_scope scope)
{
    gpulap_wgpu_orphan orphan = gpulap_wgpu_take_orphan(recorder, on, scope);
    if (orphan.has_group && state && state->pass && type == GPULAP_WGPU_ENCODER) {
        state->owed_pops++;
    } else if (orphan.has_group) {
        pop_group(type, on);
    }
    if (orphan.on || !recorder->session) {
        return GPULAP_OK;
    }
    bool is_open_elsewhere = false;
    for (size_t i = 0; state && i < state->depth; i++) {
        is_open_elsewhere |= state->scopes[i].id == scope.id;
    }
    if (!state || is_open_elsewhere) {
        return gpulap_core_stale_scope(recorder->session, scope);
    }
    gpulap_status status;
    gpulap_recording_unwind(state->recording, scope, &status);
    return status;
}

/* Returns its depth, from 1, or 0. */
static size_t find_open(const gpulap_wgpu_encoder *state, gpulap_wgpu_type type, gpulap_scope scope)
{
    size_t outside = state->pass_scope.id ? state->pass_depth : state->depth;
    size_t lowest = type == GPULAP_WGPU_ENCODER ? 0 : outside;
    size_t depth = type == GPULAP_WGPU_ENCODER ? outside : state->depth;
    while (depth > lowest && state->scopes[depth - 1].id != scope.id) {
        depth--;
    }
    return depth > lowest ? depth : 0;
}

static gpulap_status end_open(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *on,
                              gpulap_scope scope, size_t depth)
{
    bool is_locked = type == GPULAP_WGPU_ENCODER && state->pass;
    gpulap_status pass_status = is_locked ? gpulap_wgpu_end_neglected_pass(recorder, state) : GPULAP_OK;
    gpulap_stamp stamp = state->scopes[depth - 1].begin;
    close_groups(state, type, on, depth - 1);
    gpulap_status status;
    if (gpulap_recording_unwind(state->recording, scope, &status)) {
        if (GPULAP_IS_STAMP(stamp)) {
            stamp = is_locked ? GPULAP_NO_STAMP(GPULAP_UNTIMED_MISUSE) : write_stamp(recorder, state, type, on);
        }
        gpulap_recording_end_scope(state->recording, stamp);
    }
    return pass_status != GPULAP_OK ? pass_status : status;
}

gpulap_status gpulap_wgpu_end_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on, gpulap_scope scope)
{
    if (!recorder) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, on);
    if (!state) {
        return end_stray(recorder, NULL, type, on, scope);
    }
    size_t depth = find_open(state, type, scope);
    gpulap_status status =
        depth ? end_open(recorder, state, type, on, scope, depth) : end_stray(recorder, state, type, on, scope);
    gpulap_wgpu_unclaim(state);
    return status;
}

void gpulap_wgpu_tag_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on, const gpulap_scope_desc *desc)
{
    desc = desc ? desc : &nameless;
    gpulap_wgpu_encoder *state = claim_for_span(recorder, type, on, desc->name);
    if (!state) {
        return;
    }
    bool has_stamp = type == GPULAP_WGPU_ENCODER ? recorder->stamps_passes : recorder->stamps_in_passes;
    gpulap_stamp stamp = has_stamp ? write_stamp(recorder, state, type, on) : unsupported;
    gpulap_recording_tag(state->recording,
                         gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_TAG, GPULAP_WGPU_API_NAME), stamp);
    gpulap_wgpu_unclaim(state);
}

#endif
