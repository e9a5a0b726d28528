/* Stands between the program and wgpu-native, through the linker's --wrap, to play faults of other drivers. */
#include "scenes.h"

scene_faults scene_fault;

#define WRAP(result, name, parameters)                                                                                 \
    result __real_##name parameters;                                                                                   \
    result __wrap_##name parameters;                                                                                   \
    result __wrap_##name parameters

WRAP(WGPUComputePassEncoder, wgpuCommandEncoderBeginComputePass,
     (WGPUCommandEncoder encoder, const WGPUComputePassDescriptor *descriptor))
{
    if (scene_fault.counts_submits && descriptor && descriptor->timestampWrites) {
        scene_fault.stamped_passes++;
    }
    return __real_wgpuCommandEncoderBeginComputePass(encoder, scene_fault.drops_pass_stamps ? NULL : descriptor);
}

WRAP(void, wgpuQueueSubmit, (WGPUQueue queue, size_t count, const WGPUCommandBuffer *buffers))
{
    if (scene_fault.counts_submits) {
        scene_fault.submits++;
    }
    __real_wgpuQueueSubmit(queue, scene_fault.drops_submits ? 0 : count, buffers);
}

WRAP(WGPUFuture, wgpuBufferMapAsync,
     (WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size, WGPUBufferMapCallbackInfo info))
{
    if (scene_fault.counts_submits) {
        scene_fault.maps++;
    }
    if (scene_fault.fails_maps) {
        info.callback(WGPUMapAsyncStatus_Aborted, KIT_TEXT("the device is lost"), info.userdata1, info.userdata2);
        return (WGPUFuture){0};
    }
    return __real_wgpuBufferMapAsync(buffer, mode, offset, size, info);
}

static _Thread_local bool has_failed;

WRAP(WGPUQuerySet, wgpuDeviceCreateQuerySet, (WGPUDevice device, const WGPUQuerySetDescriptor *descriptor))
{
    has_failed = scene_fault.fails_query_sets;
    /* As with an invalid one, any use of it is an error. */
    static const WGPUQuerySetDescriptor useless = {.type = WGPUQueryType_Occlusion, .count = 1};
    return __real_wgpuDeviceCreateQuerySet(device, has_failed ? &useless : descriptor);
}

static void report_no_memory(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message, void *user,
                             void *unused)
{
    (void)type, (void)unused;
    const WGPUPopErrorScopeCallbackInfo *info = user;
    info->callback(status, WGPUErrorType_OutOfMemory, message, info->userdata1, info->userdata2);
}

WRAP(WGPUFuture, wgpuDevicePopErrorScope, (WGPUDevice device, WGPUPopErrorScopeCallbackInfo info))
{
    WGPUPopErrorScopeCallbackInfo failing = {.mode = info.mode, .callback = report_no_memory, .userdata1 = &info};
    bool fails = has_failed;
    has_failed = false;
    return __real_wgpuDevicePopErrorScope(device, fails ? failing : info);
}

WRAP(void, wgpuCommandEncoderPushDebugGroup, (WGPUCommandEncoder encoder, WGPUStringView label))
{
    if (scene_fault.counts_debug_groups) {
        scene_fault.open_debug_groups++;
        scene_fault.pushed_debug_groups++;
    }
    __real_wgpuCommandEncoderPushDebugGroup(encoder, label);
}

WRAP(void, wgpuCommandEncoderPopDebugGroup, (WGPUCommandEncoder encoder))
{
    if (scene_fault.counts_debug_groups) {
        scene_fault.open_debug_groups--;
    }
    __real_wgpuCommandEncoderPopDebugGroup(encoder);
}

#ifdef __SANITIZE_THREAD__
/* ThreadSanitizer cannot see the locks inside these libraries, and would report what they guard. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libwgpu_native.so\nrace:libvulkan_lvp.so\ndeadlock:libLLVM\n";
}
#endif
