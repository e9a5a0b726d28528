/* Passes, and the finish of their encoder. No misuse here may lead to a command that WebGPU would refuse. */
#include "commands.h"

#ifndef GPULAP_DISABLED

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

gpulap_status gpulap_wgpu_end_neglected_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state)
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
        gpulap_wgpu_end_neglected_pass(recorder, state);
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

/* Opening passes */

static const gpulap_site *pass_site(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_kind kind,
                                    WGPUStringView label, const gpulap_scope_desc *desc)
{
    gpulap_wgpu_name_text text;
    const char *name = desc->name && *desc->name ? desc->name : gpulap_wgpu_text(label, text, sizeof text);
    bool is_unnamed = !*name;
    if (is_unnamed) {
        name = gpulap_wgpu_pass_name(kind);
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
