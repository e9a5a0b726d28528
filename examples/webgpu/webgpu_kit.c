#include "webgpu_kit.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BINDINGS = 4
};

void kit_fail(const char *what, WGPUStringView detail)
{
    size_t length = detail.length == WGPU_STRLEN && detail.data ? strlen(detail.data) : detail.length;
    fprintf(stderr, "%s%s%.*s\n", what, detail.data ? ": " : "", (int)length, detail.data ? detail.data : "");
    fflush(NULL);
    _Exit(1); /* perhaps inside a callback, with WebGPU's locks held */
}

/* wgpu-native answers both requests before it returns. */

static void take_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message, void *gpu,
                         void *unused)
{
    (void)unused;
    if (status != WGPURequestAdapterStatus_Success) {
        kit_fail("there is no WebGPU adapter", message);
    }
    ((kit_gpu *)gpu)->adapter = adapter;
}

static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message, void *gpu,
                        void *unused)
{
    (void)unused;
    if (status != WGPURequestDeviceStatus_Success) {
        kit_fail("cannot open the WebGPU device", message);
    }
    ((kit_gpu *)gpu)->device = device;
}

static void take_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message, void *user, void *unused)
{
    (void)device, (void)type, (void)user, (void)unused;
    kit_fail("WebGPU error", message);
}

kit_gpu kit_find_adapter(void)
{
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    kit_gpu gpu = {.instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain})};
    wgpuInstanceRequestAdapter(
        gpu.instance, &(WGPURequestAdapterOptions){.powerPreference = WGPUPowerPreference_HighPerformance},
        (WGPURequestAdapterCallbackInfo){
            .mode = WGPUCallbackMode_AllowSpontaneous, .callback = take_adapter, .userdata1 = &gpu});
    return gpu;
}

void kit_open_device(kit_gpu *gpu, const WGPUFeatureName *features, size_t feature_count)
{
    WGPUDeviceDescriptor descriptor = {.requiredFeatureCount = feature_count,
                                       .requiredFeatures = features,
                                       .uncapturedErrorCallbackInfo.callback = take_error};
    wgpuAdapterRequestDevice(gpu->adapter, &descriptor,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowSpontaneous, .callback = take_device, .userdata1 = gpu});
    gpu->queue = wgpuDeviceGetQueue(gpu->device);
}

void kit_close(kit_gpu *gpu)
{
    wgpuQueueRelease(gpu->queue);
    wgpuDeviceRelease(gpu->device);
    wgpuAdapterRelease(gpu->adapter);
    wgpuInstanceRelease(gpu->instance);
}

void kit_wait(const kit_gpu *gpu)
{
    wgpuDevicePoll(gpu->device, true, NULL);
}

WGPUBuffer kit_create_buffer(const kit_gpu *gpu, const void *bytes, size_t size_bytes)
{
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        gpu->device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                                      WGPUBufferUsage_CopyDst | WGPUBufferUsage_Indirect |
                                                      WGPUBufferUsage_Index | WGPUBufferUsage_QueryResolve,
                                             .size = size_bytes});
    if (bytes) {
        wgpuQueueWriteBuffer(gpu->queue, buffer, 0, bytes, size_bytes);
    }
    return buffer;
}

WGPUBindGroup kit_bind(const kit_gpu *gpu, WGPUComputePipeline pipeline, const WGPUBuffer *buffers, uint32_t count)
{
    WGPUBindGroupEntry entries[MAX_BINDINGS];
    for (uint32_t i = 0; i < count && i < MAX_BINDINGS; i++) {
        entries[i] = (WGPUBindGroupEntry){.binding = i, .buffer = buffers[i], .size = WGPU_WHOLE_SIZE};
    }
    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        gpu->device, &(WGPUBindGroupDescriptor){.layout = layout,
                                                .entryCount = count < MAX_BINDINGS ? count : MAX_BINDINGS,
                                                .entries = entries});
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

static void take_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *user, void *unused)
{
    (void)user, (void)unused;
    if (status != WGPUMapAsyncStatus_Success) {
        kit_fail("cannot read a buffer", message);
    }
}

void kit_read_buffer(const kit_gpu *gpu, WGPUBuffer buffer, void *bytes, size_t size_bytes)
{
    WGPUBuffer staging = wgpuDeviceCreateBuffer(
        gpu->device,
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, .size = size_bytes});
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, size_bytes);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(gpu->queue, 1, &commands);
    wgpuBufferMapAsync(
        staging, WGPUMapMode_Read, 0, size_bytes,
        (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents, .callback = take_mapped});
    kit_wait(gpu);
    memcpy(bytes, wgpuBufferGetConstMappedRange(staging, 0, size_bytes), size_bytes);
    wgpuBufferUnmap(staging);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    wgpuBufferRelease(staging);
}
