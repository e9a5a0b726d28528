#include "api.h"
#include "webgpu_kit.h"

#include <gpulap/webgpu.h>

static kit_gpu gpu;
static gpulap_wgpu *recorder;
static WGPUBuffer buffer;

void api_open(gpulap_session *session)
{
    if (!gpu.instance) {
        gpu = kit_find_adapter();
    }
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    kit_open_device(&gpu, features, gpulap_wgpu_features(gpu.adapter, features));
    buffer = kit_create_buffer(&gpu, &(uint32_t){1}, sizeof(uint32_t));
    gpulap_wgpu_create(
        &GPULAP_WGPU_DESC(.instance = gpu.instance, .adapter = gpu.adapter, .device = gpu.device, .session = session),
        &recorder);
}

static void finish(WGPUCommandEncoder encoder, uint32_t expected)
{
    WGPUCommandBuffer commands = gpulap_wgpu_finish(recorder, encoder, NULL);
    gpulap_wgpu_submit(recorder, gpu.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    uint32_t word;
    kit_read_buffer(&gpu, buffer, &word, sizeof word);
    if (word != expected) {
        kit_fail("the result", KIT_TEXT("is wrong"));
    }
}

void api_work(uint32_t count)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    for (uint32_t i = 0; i < count; i++) {
        gpulap_scope scope = gpulap_wgpu_begin(recorder, encoder, "work");
        wgpuCommandEncoderClearBuffer(encoder, buffer, 0, sizeof(uint32_t));
        gpulap_wgpu_end(recorder, encoder, scope);
    }
    finish(encoder, 0);
}

void api_vary(void)
{
    WGPUShaderModule module = gpulap_wgpu_create_shader_module(
        recorder, gpu.device,
        KIT_WGSL("@group(0) @binding(0) var<storage, read_write> word: u32; const width = 2 - 1;"
                 "@compute @workgroup_size(width) fn main() { word = 42; }"));
    WGPUComputePipeline pipeline = gpulap_wgpu_create_compute_pipeline(
        recorder, gpu.device,
        &(WGPUComputePipelineDescriptor){.compute = {.module = module, .entryPoint = KIT_TEXT("main")}});
    WGPUBindGroup group = kit_bind(&gpu, pipeline, &buffer, 1);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder pass =
        gpulap_wgpu_begin_compute_pass(recorder, encoder, &(WGPUComputePassDescriptor){.label = KIT_TEXT("pass")});
    gpulap_wgpu_set_compute_pipeline(recorder, pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
    gpulap_wgpu_end_compute_pass(recorder, pass);
    wgpuComputePassEncoderRelease(pass);
    gpulap_wgpu_tag(recorder, encoder, "tag");
    finish(encoder, 42);

    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuShaderModuleRelease(module);
}

void api_close(void)
{
    gpulap_wgpu_destroy(recorder);
    wgpuBufferRelease(buffer);
    wgpuQueueRelease(gpu.queue);
    wgpuDeviceRelease(gpu.device);
}

void api_unload(void)
{
    wgpuAdapterRelease(gpu.adapter);
    wgpuInstanceRelease(gpu.instance);
}
