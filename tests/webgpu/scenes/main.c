#include "scenes.h"

#include <stdio.h>
#include <string.h>

enum {
    TARGET_PIXELS = 256
};

static const char shader[] =
    "override lanes: u32 = 8;\n"
    "@group(0) @binding(0) var<storage, read_write> values: array<u32>;\n"
    "@compute @workgroup_size(lanes * 2, 2)\n"
    "fn spin(@builtin(global_invocation_id) id: vec3u) {\n"
    "    var x = id.x + id.y;\n"
    "    for (var i = 0u; i < values[0]; i++) { x = (x * 1664525u + i) ^ (x >> 7u); }\n"
    "    values[1u + id.x % 1023u] = x;\n"
    "}\n"
    "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {\n"
    "    return vec4f(f32(i % 3u == 1u) * 4.0 - 1.0, f32(i % 3u == 2u) * 4.0 - 1.0, 0.0, 1.0);\n"
    "}\n"
    "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return sin(at); }\n";

static char **words;

bool scene_has(const char *word)
{
    for (char **given = words; *given; given++) {
        if (strcmp(*given, word) == 0) {
            return true;
        }
    }
    return false;
}

void scene_print_status(const char *what, gpulap_status status)
{
    static const char *const names[] = {
        [GPULAP_OK] = "ok",
        [GPULAP_ERROR_UNCLOSED_SCOPE] = "unclosed",
        [GPULAP_ERROR_ENDED_TWICE] = "ended twice",
        [GPULAP_ERROR_STALE_HANDLE] = "stale",
        [GPULAP_ERROR_MISSED_RESOLVE] = "missed",
    };
    bool is_named = (size_t)status < sizeof names / sizeof *names && names[status];
    printf("%s: %s\n", what, is_named ? names[status] : gpulap_status_message(status));
}

static void print_error(void *user, gpulap_status status, const char *message)
{
    (void)user, (void)status;
    printf("error: %s\n", message);
}

static void require(gpulap_status status)
{
    if (status != GPULAP_OK) {
        kit_fail("gpulap", KIT_TEXT(gpulap_status_message(status)));
    }
}

void scene_start(stage *on, gpulap_session_desc desc)
{
    desc.path = desc.to_memory ? NULL : on->path;
    desc.on_error = print_error;
    desc.drain_ms = 120 * 1000;
    require(gpulap_session_start(&desc, &on->session));
    require(gpulap_wgpu_attach(on->recorder, on->session));
}

/* Commands */

WGPUCommandEncoder scene_encoder(const stage *on)
{
    return wgpuDeviceCreateCommandEncoder(on->gpu.device, NULL);
}

WGPUComputePassEncoder scene_begin_compute(const stage *on, WGPUCommandEncoder encoder, const gpulap_scope_desc *desc)
{
    WGPUComputePassEncoder pass = gpulap_wgpu_begin_compute_pass_with(on->recorder, encoder, NULL, desc);
    gpulap_wgpu_set_compute_pipeline(on->recorder, pass, on->spin);
    wgpuComputePassEncoderSetBindGroup(pass, 0, on->group, 0, NULL);
    return pass;
}

gpulap_status scene_end_compute(const stage *on, WGPUComputePassEncoder pass)
{
    gpulap_status status = gpulap_wgpu_end_compute_pass(on->recorder, pass);
    wgpuComputePassEncoderRelease(pass);
    return status;
}

void scene_compute(const stage *on, WGPUCommandEncoder encoder, const char *name, uint32_t workgroups)
{
    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED(name));
    gpulap_wgpu_dispatch(on->recorder, pass, workgroups, 1, 1);
    scene_end_compute(on, pass);
}

WGPURenderPassEncoder scene_begin_render(const stage *on, WGPUCommandEncoder encoder, const char *label)
{
    WGPURenderPassColorAttachment color = {.view = on->target,
                                           .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                           .loadOp = WGPULoadOp_Clear,
                                           .storeOp = WGPUStoreOp_Store};
    WGPURenderPassEncoder pass = gpulap_wgpu_begin_render_pass(
        on->recorder, encoder,
        &(WGPURenderPassDescriptor){.label = KIT_TEXT(label), .colorAttachmentCount = 1, .colorAttachments = &color});
    gpulap_wgpu_set_render_pipeline(on->recorder, pass, on->triangle);
    return pass;
}

void scene_end_render(const stage *on, WGPURenderPassEncoder pass)
{
    gpulap_wgpu_end_render_pass(on->recorder, pass);
    wgpuRenderPassEncoderRelease(pass);
}

void scene_submit(const stage *on, WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = gpulap_wgpu_finish(on->recorder, encoder, NULL);
    gpulap_wgpu_submit(on->recorder, on->gpu.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

gpulap_status scene_frame(const stage *on, const char *name)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    scene_compute(on, encoder, name, 1);
    scene_submit(on, encoder);
    return gpulap_frame(on->session);
}

/* The stage */

static void open_recorder(stage *on)
{
    on->gpu = kit_find_adapter();
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    size_t count = gpulap_wgpu_features(on->gpu.adapter, features);
    count = scene_has("passes-only") ? 1 : count;
    kit_open_device(&on->gpu, features, scene_has("no-features") ? 0 : count);
    require(gpulap_wgpu_create(
        &GPULAP_WGPU_DESC(.instance = on->gpu.instance, .adapter = on->gpu.adapter, .device = on->gpu.device,
                          .sees_all_work = !scene_has("no-promise"), .omits_debug_groups = scene_has("no-groups"),
                          .resolves_late = scene_has("late"), .max_slots = scene_has("capped") ? 8192 : 0,
                          .hold_ms = scene_has("holds") ? 600 * 1000 : scene_has("hasty"),
                          .period_ns = scene_has("period") ? wgpuQueueGetTimestampPeriod(on->gpu.queue) : 0),
        &on->recorder));
}

static void build_stage(stage *on)
{
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(on->gpu.adapter, &info);
    printf("adapter: %.*s\n", (int)info.device.length, info.device.data);
    bool is_software = info.adapterType == WGPUAdapterType_CPU;
    wgpuAdapterInfoFreeMembers(info);
    on->unit_workgroups = is_software ? 32 : 6000;

    WGPUDevice device = on->gpu.device;
    on->module = gpulap_wgpu_create_shader_module(on->recorder, device, KIT_WGSL(shader));
    on->spin = gpulap_wgpu_create_compute_pipeline(
        on->recorder, device,
        &(WGPUComputePipelineDescriptor){
            .label = KIT_TEXT("spin"),
            .compute = {.module = on->module,
                        .entryPoint = KIT_TEXT("spin"),
                        .constantCount = 1,
                        .constants = &(WGPUConstantEntry){.key = KIT_TEXT("lanes"), .value = 16}}});
    uint32_t values[1024] = {is_software ? 500 : 10000};
    on->values = kit_create_buffer(&on->gpu, values, sizeof values);
    on->group = kit_bind(&on->gpu, on->spin, &on->values, 1);

    WGPUColorTargetState color = {.format = WGPUTextureFormat_RGBA8Unorm, .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {
        .module = on->module, .entryPoint = KIT_TEXT("shade"), .targetCount = 1, .targets = &color};
    on->triangle = gpulap_wgpu_create_render_pipeline(
        on->recorder, device,
        &(WGPURenderPipelineDescriptor){.vertex = {.module = on->module, .entryPoint = KIT_TEXT("corner")},
                                        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
                                        .multisample = {.count = 1, .mask = UINT32_MAX},
                                        .fragment = &fragment});
    uint32_t pixels = is_software ? TARGET_PIXELS : 8 * TARGET_PIXELS;
    WGPUTexture texture =
        wgpuDeviceCreateTexture(device, &(WGPUTextureDescriptor){.usage = WGPUTextureUsage_RenderAttachment,
                                                                 .dimension = WGPUTextureDimension_2D,
                                                                 .size = {pixels, pixels, 1},
                                                                 .format = color.format,
                                                                 .mipLevelCount = 1,
                                                                 .sampleCount = 1});
    on->target = wgpuTextureCreateView(texture, NULL);
    wgpuTextureRelease(texture);
}

static const scene *find_scene(const char *name)
{
    const scene *lists[] = {timing_scenes, loss_scenes, session_scenes};
    for (size_t i = 0; i < sizeof lists / sizeof(const scene *); i++) {
        for (const scene *listed = lists[i]; listed->name; listed++) {
            if (strcmp(listed->name, name) == 0) {
                return listed;
            }
        }
    }
    kit_fail("no such scene", KIT_TEXT(name));
}

int main(int argument_count, char **arguments)
{
    if (argument_count < 3) {
        kit_fail("usage: webgpu-scenes SCENE CAPTURE [WORD]...", KIT_TEXT(NULL));
    }
    const scene *chosen = find_scene(arguments[1]);
    words = arguments + 3;
    stage on = {.path = arguments[2]};
    open_recorder(&on);
    build_stage(&on);
    if (!chosen->starts_its_session) {
        scene_start(&on, GPULAP_SESSION_DESC(.frame_limit = 0));
    }
    chosen->play(&on);

    require(gpulap_session_stop(on.session));
    gpulap_session_destroy(on.session);
    gpulap_wgpu_destroy(on.recorder);
    wgpuTextureViewRelease(on.target);
    wgpuRenderPipelineRelease(on.triangle);
    wgpuBindGroupRelease(on.group);
    wgpuBufferRelease(on.values);
    wgpuComputePipelineRelease(on.spin);
    wgpuShaderModuleRelease(on.module);
    kit_close(&on.gpu);
    return 0;
}
