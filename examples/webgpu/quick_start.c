/* Times a compute pass for 100 frames. Run it, then `gpulap report quick-start.gpulap`. */
#include "webgpu_kit.h"

#include <gpulap/webgpu.h>

#include <stdio.h>

static const char shader[] = "@group(0) @binding(0) var<storage, read_write> values: array<f32>;\n"
                             "@compute @workgroup_size(64)\n"
                             "fn main(@builtin(global_invocation_id) id: vec3u) {\n"
                             "    values[id.x] = sin(values[id.x] + f32(id.x));\n"
                             "}\n";

int main(void)
{
    kit_gpu gpu = kit_find_adapter();
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    kit_open_device(&gpu, features, gpulap_wgpu_features(gpu.adapter, features));

    /* If either fails it is NULL, and the program runs unprofiled. */
    gpulap_session *session;
    gpulap_wgpu *recorder;
    gpulap_session_start(&GPULAP_SESSION_DESC(.path = "quick-start.gpulap"), &session);
    gpulap_wgpu_create(&GPULAP_WGPU_DESC(.instance = gpu.instance, .adapter = gpu.adapter, .device = gpu.device,
                                         .session = session, .sees_all_work = true),
                       &recorder);

    WGPUShaderModule module = gpulap_wgpu_create_shader_module(recorder, gpu.device, KIT_WGSL(shader));
    WGPUComputePipeline pipeline = gpulap_wgpu_create_compute_pipeline(
        recorder, gpu.device,
        &(WGPUComputePipelineDescriptor){.label = KIT_TEXT("wave"),
                                         .compute = {.module = module, .entryPoint = KIT_TEXT("main")}});
    WGPUBuffer values = kit_create_buffer(&gpu, NULL, sizeof(float) * 64 * 1024);
    WGPUBindGroup group = kit_bind(&gpu, pipeline, &values, 1);

    for (int frame = 0; frame < 100; frame++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        gpulap_scope simulation = gpulap_wgpu_begin(recorder, encoder, "simulation");

        WGPUComputePassEncoder pass =
            gpulap_wgpu_begin_compute_pass(recorder, encoder, &(WGPUComputePassDescriptor){.label = KIT_TEXT("step")});
        gpulap_wgpu_set_compute_pipeline(recorder, pass, pipeline);
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        gpulap_wgpu_dispatch(recorder, pass, 1024, 1, 1);
        gpulap_wgpu_end_compute_pass(recorder, pass);
        wgpuComputePassEncoderRelease(pass);

        gpulap_wgpu_end(recorder, encoder, simulation);
        WGPUCommandBuffer commands = gpulap_wgpu_finish(recorder, encoder, NULL);
        gpulap_wgpu_submit(recorder, gpu.queue, 1, &commands);
        gpulap_frame(session);
        wgpuCommandBufferRelease(commands);
        wgpuCommandEncoderRelease(encoder);
    }

    gpulap_status status = gpulap_session_stop(session);
    puts(session && status == GPULAP_OK ? "wrote quick-start.gpulap" : "nothing was recorded");
    gpulap_wgpu_destroy(recorder);
    gpulap_session_destroy(session);

    wgpuBindGroupRelease(group);
    wgpuBufferRelease(values);
    wgpuComputePipelineRelease(pipeline);
    wgpuShaderModuleRelease(module);
    kit_close(&gpu);
    return status != GPULAP_OK;
}
