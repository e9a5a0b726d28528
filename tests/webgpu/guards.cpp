/* The header from C++17: `webgpu-guards SCENE CAPTURE`, which has one scene. */
#include "webgpu_kit.h"

#include <gpulap/webgpu.h>

#include <string>

static void record(gpulap_wgpu *recorder, WGPUCommandEncoder encoder)
{
    GPULAP_WGPU_SCOPE(recorder, encoder, "outer");
    for (int i = 0; i < 2; i++) {
        GPULAP_WGPU_SCOPE(recorder, encoder, ("light " + std::to_string(i)).c_str());
        WGPUComputePassEncoder pass = gpulap_wgpu_begin_compute_pass(recorder, encoder, nullptr);
        {
            GPULAP_WGPU_SCOPE(recorder, pass, "inside");
            gpulap_wgpu_tag(recorder, pass, "tag");
        }
        gpulap_wgpu_end_compute_pass(recorder, pass);
        wgpuComputePassEncoderRelease(pass);
    }
}

int main(int argument_count, char **arguments)
{
    kit_gpu gpu = kit_find_adapter();
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    kit_open_device(&gpu, features, gpulap_wgpu_features(gpu.adapter, features));

    gpulap_session_desc session{};
    session.path = arguments[argument_count - 1];
    gpulap_wgpu_desc desc{};
    desc.adapter = gpu.adapter;
    desc.device = gpu.device;
    gpulap_wgpu *recorder;
    if (gpulap_session_start(&session, &desc.session) != GPULAP_OK ||
        gpulap_wgpu_create(&desc, &recorder) != GPULAP_OK) {
        return 1;
    }
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, nullptr);
    record(recorder, encoder);
    WGPUCommandBuffer commands = gpulap_wgpu_finish(recorder, encoder, nullptr);
    gpulap_wgpu_submit(recorder, gpu.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    gpulap_wgpu_destroy(recorder);
    gpulap_session_destroy(desc.session);
    kit_close(&gpu);
    return 0;
}
