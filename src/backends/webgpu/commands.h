/* The timestamps and debug groups that scopes and passes put on an encoder. */
#ifndef GPULAP_WEBGPU_COMMANDS_H
#define GPULAP_WEBGPU_COMMANDS_H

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

static inline void push_group(gpulap_wgpu_type type, void *on, WGPUStringView label)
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

static inline bool can_stamp(const gpulap_wgpu *recorder, gpulap_wgpu_type type)
{
    return type == GPULAP_WGPU_ENCODER ? recorder->stamps_encoders : recorder->stamps_in_passes;
}

static inline gpulap_stamp take_slots(gpulap_wgpu_encoder *state, uint32_t count, gpulap_slot_range *slots)
{
    return state->timing == GPULAP_TIMED ? gpulap_recording_stamp(state->recording, count, slots)
                                         : GPULAP_NO_STAMP(state->timing);
}

static inline void stamp_with_empty_pass(WGPUCommandEncoder encoder, WGPUQuerySet set, uint32_t slot)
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

/* passes.c. The pass is open, or was ended behind our back: we cannot tell. WebGPU writes its stamps, so it keeps its
 * time. */
gpulap_status gpulap_wgpu_end_neglected_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state);

#endif
#endif
