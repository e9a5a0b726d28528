/* The pipelines, dispatches and draws in a pass. These only take note, and make no WebGPU call. */
#include "encoders.h"

#ifndef GPULAP_DISABLED

void gpulap_wgpu_add_unseen_work(gpulap_wgpu_encoder *state)
{
    gpulap_workload workload = {.unknown = GPULAP_WGPU_PASS_WORK};
    if (state->pass_scope.id) {
        workload.unknown =
            state->pass_type == GPULAP_WGPU_COMPUTE_PASS ? GPULAP_WGPU_COMPUTE_WORK : GPULAP_WGPU_RENDER_WORK;
        gpulap_recording_pass_work(state->recording, NULL, &workload);
    } else {
        gpulap_recording_work(state->recording, NULL, &workload);
    }
}

static gpulap_kind work_kind(const gpulap_wgpu_encoder *state)
{
    return state->pass_type == GPULAP_WGPU_COMPUTE_PASS ? GPULAP_KIND_DISPATCH : GPULAP_KIND_DRAW;
}

void gpulap_wgpu_set_pipeline_call(gpulap_wgpu *recorder, void *pass, const void *pipeline)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, pass);
    if (state) {
        state->pipeline = gpulap_wgpu_pipeline_site(recorder, pipeline, work_kind(state));
        gpulap_wgpu_unclaim(state);
    }
}

/* Unseen calls may have set another pipeline. */
void gpulap_wgpu_unseen_work_call(gpulap_wgpu *recorder, void *on)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, on);
    if (state) {
        state->pipeline = NULL;
        gpulap_wgpu_add_unseen_work(state);
        gpulap_wgpu_unclaim(state);
    }
}

static void add_work(gpulap_wgpu *recorder, void *pass, gpulap_workload *workload)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, pass);
    if (!state) {
        return;
    }
    if (state->pass_scope.id) {
        bool is_dispatch = work_kind(state) == GPULAP_KIND_DISPATCH;
        workload->amounts[is_dispatch ? GPULAP_AMOUNT_DISPATCHES : GPULAP_AMOUNT_DRAWS] = 1;
        workload->unknown &= is_dispatch ? GPULAP_WGPU_GRID : GPULAP_WGPU_GEOMETRY;
        if (!state->pipeline) {
            state->pipeline = gpulap_wgpu_pipeline_site(recorder, NULL, work_kind(state));
        }
        state->has_work = true;
        gpulap_recording_pass_work(state->recording, state->pipeline, workload);
    }
    gpulap_wgpu_unclaim(state);
}

void gpulap_wgpu_dispatch_call(gpulap_wgpu *recorder, WGPUComputePassEncoder pass, uint32_t x, uint32_t y, uint32_t z)
{
    add_work(recorder, pass,
             &(gpulap_workload){.amounts = {[GPULAP_AMOUNT_GRID_X] = x,
                                            [GPULAP_AMOUNT_GRID_Y] = y,
                                            [GPULAP_AMOUNT_GRID_Z] = z,
                                            [GPULAP_AMOUNT_WORKGROUPS] = (uint64_t)x * y * z}});
}

void gpulap_wgpu_draw_call(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, uint32_t vertex_count,
                           uint32_t instance_count)
{
    add_work(recorder, pass,
             &(gpulap_workload){.amounts = {[GPULAP_AMOUNT_VERTICES] = (uint64_t)vertex_count * instance_count,
                                            [GPULAP_AMOUNT_INSTANCES] = instance_count}});
}

void gpulap_wgpu_indirect_call(gpulap_wgpu *recorder, void *pass)
{
    add_work(recorder, pass, &(gpulap_workload){.unknown = GPULAP_WGPU_GRID | GPULAP_WGPU_GEOMETRY});
}

#endif
