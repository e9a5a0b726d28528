/* Scenes of right use. */
#include "scenes.h"

#include <gpulap/backend.h>

#include <inttypes.h>
#include <stdio.h>

static void nest(stage *on)
{
    gpulap_wgpu *recorder = on->recorder;
    scene_fault.counts_debug_groups = true;
    for (int frame = 0; frame < 4; frame++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        gpulap_wgpu_tag(recorder, encoder, "start");
        gpulap_scope world = gpulap_wgpu_begin(recorder, encoder, "world");

        WGPUComputePassEncoder physics = scene_begin_compute(on, encoder, GPULAP_NAMED("physics"));
        gpulap_scope cloth =
            gpulap_wgpu_begin_with(recorder, physics, &GPULAP_SCOPE_DESC(.name = "cloth", .bytes = 1000));
        gpulap_wgpu_dispatch(recorder, physics, 4, 2, 1);
        gpulap_wgpu_end(recorder, physics, cloth);
        gpulap_wgpu_dispatch(recorder, physics, 4, 2, 1);
        scene_end_compute(on, physics);

        WGPURenderPassEncoder sky = scene_begin_render(on, encoder, "sky");
        gpulap_scope clouds = gpulap_wgpu_begin(recorder, sky, "clouds");
        gpulap_wgpu_draw(recorder, sky, 3, 2, 0, 0);
        gpulap_wgpu_end(recorder, sky, clouds);
        wgpuRenderPassEncoderSetIndexBuffer(sky, on->values, WGPUIndexFormat_Uint16, 0, 16);
        gpulap_wgpu_draw_indexed(recorder, sky, 6, 1, 0, 0, 0);
        scene_end_render(on, sky);

        gpulap_wgpu_end(recorder, encoder, world);
        scene_submit(on, encoder);
        gpulap_frame(on->session);
    }
    printf("debug groups: %d\n", scene_fault.pushed_debug_groups);
}

static void draw_pass(const stage *on, WGPUCommandEncoder encoder, const char *name, uint32_t instances)
{
    WGPURenderPassEncoder pass = scene_begin_render(on, encoder, name);
    gpulap_scope draws = gpulap_wgpu_begin(on->recorder, pass, "inside");
    gpulap_wgpu_draw(on->recorder, pass, 3, instances, 0, 0);
    gpulap_wgpu_end(on->recorder, pass, draws);
    scene_end_render(on, pass);
}

static void dispatch_pass(const stage *on, WGPUCommandEncoder encoder, const char *name, uint32_t units)
{
    gpulap_scope around = gpulap_wgpu_begin(on->recorder, encoder, name);
    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("pass"));
    gpulap_scope inside = gpulap_wgpu_begin(on->recorder, pass, "inside");
    gpulap_wgpu_dispatch(on->recorder, pass, units * on->unit_workgroups, 1, 1);
    gpulap_wgpu_end(on->recorder, pass, inside);
    scene_end_compute(on, pass);
    gpulap_wgpu_end(on->recorder, encoder, around);
}

/* Prints the least time that the host waited for a frame. */
static void scale(stage *on)
{
    int64_t least_ns = INT64_MAX;
    for (int frame = 0; frame < 10; frame++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        draw_pass(on, encoder, "few", 4);
        draw_pass(on, encoder, "many", 40);
        dispatch_pass(on, encoder, "1x", 1);
        dispatch_pass(on, encoder, "10x", 10);
        int64_t start_ns = gpulap_host_now_ns();
        scene_submit(on, encoder);
        kit_wait(&on->gpu);
        int64_t waited_ns = gpulap_host_now_ns() - start_ns;
        least_ns = waited_ns < least_ns ? waited_ns : least_ns;
        gpulap_frame(on->session);
    }
    printf("waited: %" PRId64 "\n", least_ns);
}

/* Two encoders under one parent, submitted in the opposite order, with one between them that gpulap never saw. */
static void cross_encoders(stage *on)
{
    gpulap_parent lighting = gpulap_parent_begin(on->session, "lighting");
    static const char *const names[] = {"direct", NULL, "bounce"};
    WGPUCommandBuffer buffers[3];
    for (size_t i = 0; i < 3; i++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        if (names[i]) {
            WGPUComputePassEncoder pass =
                scene_begin_compute(on, encoder, &GPULAP_SCOPE_DESC(.name = names[i], .parent = lighting));
            gpulap_wgpu_dispatch(on->recorder, pass, 4, 1, 1);
            scene_end_compute(on, pass);
        }
        buffers[2 - i] = gpulap_wgpu_finish(on->recorder, encoder, NULL);
        wgpuCommandEncoderRelease(encoder);
    }
    gpulap_parent_end(on->session, lighting);
    gpulap_wgpu_submit(on->recorder, on->gpu.queue, 3, buffers);
    for (size_t i = 0; i < 3; i++) {
        wgpuCommandBufferRelease(buffers[i]);
    }
    gpulap_frame(on->session);
}

static void own_timestamps(stage *on)
{
    WGPUQuerySet set = wgpuDeviceCreateQuerySet(on->gpu.device,
                                                &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 2});
    uint64_t ticks[2] = {0};
    WGPUBuffer resolved = kit_create_buffer(&on->gpu, NULL, sizeof ticks);
    WGPUCommandEncoder encoder = scene_encoder(on);
    WGPUComputePassEncoder pass = gpulap_wgpu_begin_compute_pass(
        on->recorder, encoder,
        &(WGPUComputePassDescriptor){.label = {"own, and more", 3},
                                     .timestampWrites = &(WGPUComputePassTimestampWrites){set, 0, 1}});
    gpulap_wgpu_set_compute_pipeline(on->recorder, pass, on->spin);
    wgpuComputePassEncoderSetBindGroup(pass, 0, on->group, 0, NULL);
    gpulap_wgpu_dispatch(on->recorder, pass, on->unit_workgroups, 1, 1);
    scene_end_compute(on, pass);
    scene_compute(on, encoder, "ours", 1);
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 2, resolved, 0);
    scene_submit(on, encoder);
    kit_read_buffer(&on->gpu, resolved, ticks, sizeof ticks);
    printf("own timestamps: %s\n", ticks[0] > 0 && ticks[1] > ticks[0] ? "written" : "missing");
    wgpuBufferRelease(resolved);
    wgpuQuerySetRelease(set);
}

static void unseen_work(stage *on)
{
    gpulap_wgpu *recorder = on->recorder;
    WGPUBuffer arguments = kit_create_buffer(&on->gpu, (uint32_t[]){3, 1, 1, 0, 0}, 5 * sizeof(uint32_t));
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_scope all = gpulap_wgpu_begin(recorder, encoder, "all");
    scene_compute(on, encoder, "wrapped", 2);

    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("plain"));
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    scene_end_compute(on, pass);

    pass = scene_begin_compute(on, encoder, GPULAP_NAMED("mixed"));
    gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
    if (!scene_has("no-promise")) {
        gpulap_wgpu_unseen_work(recorder, pass);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    scene_end_compute(on, pass);

    pass = scene_begin_compute(on, encoder, GPULAP_NAMED("indirect"));
    gpulap_wgpu_dispatch_indirect(recorder, pass, arguments, 0);
    scene_end_compute(on, pass);

    WGPURenderPassEncoder render = scene_begin_render(on, encoder, "indirect draws");
    wgpuRenderPassEncoderSetIndexBuffer(render, on->values, WGPUIndexFormat_Uint16, 0, 16);
    gpulap_wgpu_draw_indirect(recorder, render, arguments, 0);
    gpulap_wgpu_draw_indexed_indirect(recorder, render, arguments, 0);
    scene_end_render(on, render);

    render = scene_begin_render(on, encoder, "bundles");
    gpulap_wgpu_draw(recorder, render, 3, 1, 0, 0);
    gpulap_wgpu_execute_bundles(recorder, render, 0, NULL);
    scene_end_render(on, render);

    gpulap_wgpu_end(recorder, encoder, all);
    scene_submit(on, encoder);
    wgpuBufferRelease(arguments);
}

static void dispatch_with(const stage *on, const char *name, WGPUComputePipeline pipeline)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    WGPUComputePassEncoder pass = gpulap_wgpu_begin_compute_pass_with(on->recorder, encoder, NULL, GPULAP_NAMED(name));
    gpulap_wgpu_set_compute_pipeline(on->recorder, pass, pipeline);
    gpulap_wgpu_dispatch(on->recorder, pass, 1, 1, 1);
    scene_end_compute(on, pass);
    scene_submit(on, encoder);
    kit_wait(&on->gpu);
}

static void pipelines(stage *on)
{
    static const char code[] = "const side = 3; @compute @workgroup_size(side, side + 1) fn only() {}";
    WGPUDevice device = on->gpu.device;
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(device, KIT_WGSL(code));
    WGPUComputePipelineDescriptor descriptor = {.label = KIT_TEXT("orphan"),
                                                .compute = {.module = module, .entryPoint = KIT_TEXT(NULL)}};
    WGPUComputePipeline pipeline = gpulap_wgpu_create_compute_pipeline(on->recorder, device, &descriptor);
    dispatch_with(on, "unknown module", pipeline);
    dispatch_with(on, "unknown module", pipeline);
    wgpuComputePipelineRelease(pipeline);

    gpulap_wgpu_describe_shader_module(on->recorder, module, KIT_WGSL(code));
    descriptor.label = KIT_TEXT(NULL);
    for (int round = 0; round < 20; round++) {
        pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
        gpulap_wgpu_describe_compute_pipeline(on->recorder, pipeline, &descriptor);
        dispatch_with(on, "described", pipeline);
        if (round % 2) {
            gpulap_wgpu_forget(on->recorder, pipeline);
        }
        wgpuComputePipelineRelease(pipeline);
        /* The allocator would give this one the same address. */
        pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
        dispatch_with(on, "undescribed", pipeline);
        wgpuComputePipelineRelease(pipeline);
    }
    wgpuShaderModuleRelease(module);
}

static void odd_names(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    static const char *const names[] = {NULL,           "",        "caf\xe9 \xff", "\xe5\xbd\xb1", "cut \xe5\xbd",
                                        "\xed\xa0\x80", "\xc0\x80"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        gpulap_scope scope = gpulap_wgpu_begin(on->recorder, encoder, names[i]);
        WGPUComputePassEncoder pass = gpulap_wgpu_begin_compute_pass(on->recorder, encoder, NULL);
        gpulap_wgpu_end(on->recorder, pass, gpulap_wgpu_begin(on->recorder, pass, names[i]));
        scene_end_compute(on, pass);
        gpulap_wgpu_end(on->recorder, encoder, scope);
    }
    scene_submit(on, encoder);
}

/* One buffer and one line, with names that differ only past their first 40 bytes. */
static void run_time_names(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    for (int i = 0; i < 12; i++) {
        char name[64];
        snprintf(name, sizeof name, i < 6 ? "cascade %d" : "%041d", i / 2);
        gpulap_wgpu_end(on->recorder, encoder, gpulap_wgpu_begin(on->recorder, encoder, name));
    }
    scene_submit(on, encoder);
}

static void many_scopes(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    for (int i = 0; i < 100000; i++) {
        gpulap_wgpu_end(on->recorder, encoder, gpulap_wgpu_begin(on->recorder, encoder, "one of many"));
    }
    scene_submit(on, encoder);
    gpulap_frame(on->session);
}

const scene timing_scenes[] = {
    {"nest", nest, false},
    {"scale", scale, false},
    {"cross-encoders", cross_encoders, false},
    {"own-timestamps", own_timestamps, false},
    {"unseen-work", unseen_work, false},
    {"pipelines", pipelines, false},
    {"run-time-names", run_time_names, false},
    {"odd-names", odd_names, false},
    {"many-scopes", many_scopes, false},
    {NULL, NULL, false},
};
