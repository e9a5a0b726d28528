/* Scopes, tags and passes on an encoder. No misuse here may lead to a command that WebGPU would refuse. */
#include "encoders.h"

#ifndef GPULAP_DISABLED

#ifdef WGPU_PASS_TIMESTAMP_WRITES_INIT
typedef WGPUPassTimestampWrites compute_timestamp_writes;
typedef WGPUPassTimestampWrites render_timestamp_writes;
#else /* the 2024 header */
typedef WGPUComputePassTimestampWrites compute_timestamp_writes;
typedef WGPURenderPassTimestampWrites render_timestamp_writes;
#endif

static const gpulap_stamp unsupported = GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED);
static const gpulap_scope_desc nameless = {.size = sizeof nameless};

/* Commands */

static void push_group(gpulap_wgpu_type type, void *on, WGPUStringView label)
{
    if (type == GPULAP_WGPU_ENCODER) {
        wgpuCommandEncoderPushDebugGroup(on, label);
    } else if (type == GPULAP_WGPU_COMPUTE_PASS) {
        wgpuComputePassEncoderPushDebugGroup(on, label);
    } else {
        wgpuRenderPassEncoderPushDebugGroup(on, label);
    }
}

static inline void pop_group(gpulap_wgpu_type type, void *on)
{
    if (type == GPULAP_WGPU_ENCODER) {
        wgpuCommandEncoderPopDebugGroup(on);
    } else if (type == GPULAP_WGPU_COMPUTE_PASS) {
        wgpuComputePassEncoderPopDebugGroup(on);
    } else {
        wgpuRenderPassEncoderPopDebugGroup(on);
    }
}

static bool can_stamp(const gpulap_wgpu *recorder, gpulap_wgpu_type type)
{
    return type == GPULAP_WGPU_ENCODER ? recorder->stamps_encoders : recorder->stamps_in_passes;
}

static gpulap_stamp take_slots(gpulap_wgpu_encoder *state, uint32_t count, gpulap_slot_range *slots)
{
    return state->timing == GPULAP_TIMED ? gpulap_recording_stamp(state->recording, count, slots)
                                         : GPULAP_NO_STAMP(state->timing);
}

static void stamp_with_empty_pass(WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t slot)
{
    compute_timestamp_writes writes = {
        .querySet = set, .beginningOfPassWriteIndex = WGPU_QUERY_SET_INDEX_UNDEFINED, .endOfPassWriteIndex = slot};
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.label = GPULAP_WGPU_LABEL("gpulap"), .timestampWrites = &writes});
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

static inline void stamp_encoder(const gpulap_wgpu *recorder, WGPUCommandEncoder encoder, WGPUQuerySet set,
                                 uint32_t slot)
{
    if (recorder->stamps_encoders) {
        wgpuCommandEncoderWriteTimestamp(encoder, set, slot);
    } else {
        stamp_with_empty_pass(encoder, set, slot);
    }
    if (recorder->needs_barrier_after_stamp) {
        gpulap_wgpu_force_barrier(recorder, encoder);
    }
}

static inline gpulap_stamp write_stamp(const gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type,
                                       void *on)
{
    gpulap_slot_range slot;
    gpulap_stamp stamp = take_slots(state, 1, &slot);
    if (!GPULAP_IS_STAMP(stamp)) {
        return stamp;
    }
    WGPUQuerySet set = (WGPUQuerySet)(uintptr_t)slot.page;
    if (type == GPULAP_WGPU_ENCODER) {
        stamp_encoder(recorder, on, set, slot.first);
    }
#ifdef GPULAP_WGPU_NATIVE
    if (type == GPULAP_WGPU_COMPUTE_PASS) {
        wgpuComputePassEncoderWriteTimestamp(on, set, slot.first);
    } else if (type == GPULAP_WGPU_RENDER_PASS) {
        wgpuRenderPassEncoderWriteTimestamp(on, set, slot.first);
    }
#endif
    return stamp;
}

/* Pops the groups of the scopes from `depth` inwards. An open pass locks its encoder, so there they are owed. */
static inline void close_groups(gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *on, size_t depth)
{
    while (state->depth > depth) {
        if (!state->scopes[--state->depth].has_group) {
            continue;
        }
        if (type == GPULAP_WGPU_ENCODER && state->pass) {
            state->owed_pops++;
        } else {
            pop_group(type, on);
        }
    }
}

/* The ends of passes */

static gpulap_status end_pass_span(gpulap_wgpu_encoder *state, bool has_all_work)
{
    gpulap_status status = GPULAP_OK;
    if (state->pass_scope.id && gpulap_recording_unwind(state->recording, state->pass_scope, &status)) {
        if (!has_all_work) {
            gpulap_wgpu_add_unseen_work(state);
        }
        gpulap_recording_end_scope(state->recording, state->pass_end);
    }
    return status;
}

/* The pass is open, or was ended behind our back: we cannot tell. WebGPU writes its stamps, so it keeps its time. */
static gpulap_status end_neglected_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    if (!state->pass_scope.id) {
        return GPULAP_OK;
    }
    gpulap_core_complain(recorder->session, GPULAP_ERROR_UNCLOSED_SCOPE, state->pass_name,
                         state->pass_type == GPULAP_WGPU_COMPUTE_PASS
                             ? "is a pass that was not ended with gpulap_wgpu_end_compute_pass"
                             : "is a pass that was not ended with gpulap_wgpu_end_render_pass");
    end_pass_span(state, false);
    gpulap_wgpu_orphan_pass_scopes(recorder, state);
    return GPULAP_ERROR_UNCLOSED_SCOPE;
}

static void drop_ended_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    gpulap_wgpu_drop_pass(recorder, state);
    if (recorder->needs_barrier_after_stamp && GPULAP_IS_STAMP(state->pass_end)) {
        gpulap_wgpu_force_barrier(recorder, state->handle);
    }
    for (; state->owed_pops > 0; state->owed_pops--) {
        wgpuCommandEncoderPopDebugGroup(state->handle);
    }
}

/* For a call of the program's own that WebGPU allows only once the pass has ended. */
static void leave_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
{
    if (state->pass) {
        end_neglected_pass(recorder, state);
        drop_ended_pass(recorder, state);
    }
}

gpulap_status gpulap_wgpu_end_pass_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *pass)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, pass);
    gpulap_status status = GPULAP_OK;
    if (state && state->pass_scope.id) {
        /* A pass in which we saw nothing more likely had its work from plain calls than had none. */
        status = end_pass_span(state, state->has_work);
        close_groups(state, type, pass, state->pass_depth);
    }
    if (type == GPULAP_WGPU_COMPUTE_PASS) {
        wgpuComputePassEncoderEnd(pass);
    } else {
        wgpuRenderPassEncoderEnd(pass);
    }
    if (state) {
        drop_ended_pass(recorder, state);
        gpulap_wgpu_unclaim(state);
    }
    return status;
}

/* Scopes and tags */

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
    gpulap_status pass_status = is_locked ? end_neglected_pass(recorder, state) : GPULAP_OK;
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

/* Opening passes */

static const gpulap_site *pass_site(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_kind kind,
                                    WGPUStringView label, const gpulap_scope_desc *desc)
{
    char text[GPULAP_MAX_NAME_BYTES + 2];
    const char *name = desc->name && *desc->name ? desc->name : gpulap_wgpu_text(label, text, sizeof text);
    bool is_unnamed = !*name;
    if (is_unnamed) {
        name = kind == GPULAP_KIND_COMPUTE_PASS ? "compute pass" : "render pass";
    }
    gpulap_wgpu_text(GPULAP_WGPU_LABEL(name), state->pass_name, sizeof state->pass_name);
    return gpulap_site_intern(recorder->session,
                              &GPULAP_SITE_DESC(.kind = kind, .name = name, .api = GPULAP_WGPU_API_NAME,
                                                .is_unnamed = is_unnamed, .file = desc->file, .line = desc->line));
}

/* What a pass must write; nothing if there is no set. */
typedef struct pass_stamps {
    WGPUQuerySet set;
    uint32_t begin;
    uint32_t end;
} pass_stamps;

static gpulap_stamp take_pass_stamps(const gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, pass_stamps *stamps)
{
    gpulap_slot_range slots;
    gpulap_stamp begin = take_slots(state, 2, &slots);
    if (GPULAP_IS_STAMP(begin)) {
        *stamps = (pass_stamps){(WGPUQuerySet)(uintptr_t)slots.page, slots.first, slots.first + 1};
        if (recorder->needs_barrier_after_stamp) {
            stamp_encoder(recorder, state->handle, stamps->set, stamps->begin);
            stamps->begin = WGPU_QUERY_SET_INDEX_UNDEFINED;
        }
    }
    return begin;
}

/* Returns a claimed state, or NULL. */
static gpulap_wgpu_encoder *begin_pass_span(gpulap_wgpu *recorder, WGPUCommandEncoder encoder, gpulap_kind kind,
                                            WGPUStringView label, bool is_app_owned, const gpulap_scope_desc *desc,
                                            pass_stamps *stamps)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, encoder);
    state = state ? state : gpulap_wgpu_adopt(recorder, encoder);
    if (!state) {
        return NULL;
    }
    leave_pass(recorder, state);
    gpulap_stamp begin = is_app_owned ? GPULAP_NO_STAMP(GPULAP_UNTIMED_APP_OWNED) : unsupported;
    if (!is_app_owned && recorder->stamps_passes) {
        begin = take_pass_stamps(recorder, state, stamps);
    }
    state->pass_end = GPULAP_IS_STAMP(begin) ? begin + 1 : begin;
    desc = desc ? desc : &nameless;
    state->pass_scope =
        gpulap_recording_begin_scope(state->recording, pass_site(recorder, state, kind, label, desc), desc, begin);
    return state;
}

static void keep_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *pass)
{
    if (!state) {
        return;
    }
    if (!gpulap_wgpu_adopt_pass(recorder, state, type, pass)) {
        end_pass_span(state, false);
        state->pass_scope = gpulap_no_scope();
    }
    gpulap_wgpu_unclaim(state);
}

WGPUComputePassEncoder gpulap_wgpu_begin_compute_pass_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                                           const WGPUComputePassDescriptor *descriptor,
                                                           const gpulap_scope_desc *desc)
{
    WGPUComputePassDescriptor own = descriptor ? *descriptor : (WGPUComputePassDescriptor){0};
    pass_stamps stamps = {0};
    gpulap_wgpu_encoder *state = begin_pass_span(recorder, encoder, GPULAP_KIND_COMPUTE_PASS, own.label,
                                                 own.timestampWrites != NULL, desc, &stamps);
    compute_timestamp_writes writes = {
        .querySet = stamps.set, .beginningOfPassWriteIndex = stamps.begin, .endOfPassWriteIndex = stamps.end};
    own.timestampWrites = &writes;
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, stamps.set ? &own : descriptor);
    keep_pass(recorder, state, GPULAP_WGPU_COMPUTE_PASS, pass);
    return pass;
}

WGPURenderPassEncoder gpulap_wgpu_begin_render_pass_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                                         const WGPURenderPassDescriptor *descriptor,
                                                         const gpulap_scope_desc *desc)
{
    if (!descriptor) {
        return wgpuCommandEncoderBeginRenderPass(encoder, descriptor);
    }
    WGPURenderPassDescriptor own = *descriptor;
    pass_stamps stamps = {0};
    gpulap_wgpu_encoder *state = begin_pass_span(recorder, encoder, GPULAP_KIND_RENDER_PASS, own.label,
                                                 own.timestampWrites != NULL, desc, &stamps);
    render_timestamp_writes writes = {
        .querySet = stamps.set, .beginningOfPassWriteIndex = stamps.begin, .endOfPassWriteIndex = stamps.end};
    own.timestampWrites = &writes;
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, stamps.set ? &own : descriptor);
    keep_pass(recorder, state, GPULAP_WGPU_RENDER_PASS, pass);
    return pass;
}

/* Finishing */

WGPUCommandBuffer gpulap_wgpu_finish_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                          const WGPUCommandBufferDescriptor *descriptor)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, encoder);
    if (!state) {
        return wgpuCommandEncoderFinish(encoder, descriptor);
    }
    leave_pass(recorder, state);
    close_groups(state, GPULAP_WGPU_ENCODER, encoder, 0);
    gpulap_recording_finish(state->recording);
    WGPUCommandBuffer buffer = wgpuCommandEncoderFinish(encoder, descriptor);
    /* Without memory to follow the buffer, the encoder is reported as missed. */
    gpulap_wgpu_adopt_buffer(recorder, state, buffer);
    gpulap_wgpu_unclaim(state);
    return buffer;
}

#endif
