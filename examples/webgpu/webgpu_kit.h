/* The WebGPU set-up that the examples, tests and benchmark share, for wgpu-native. It knows nothing of gpulap.
 * Any failure, a validation error included, prints its cause and exits with status 1. */
#ifndef GPULAP_EXAMPLES_WEBGPU_KIT_H
#define GPULAP_EXAMPLES_WEBGPU_KIT_H

#include <stddef.h>
#include <stdint.h>

#include <wgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIT_TEXT(text) ((WGPUStringView){text, WGPU_STRLEN})
/* A descriptor for a module of WGSL. */
#define KIT_WGSL(text)                                                                                                 \
    (&(WGPUShaderModuleDescriptor){                                                                                    \
        .nextInChain = &(WGPUShaderSourceWGSL){{.sType = WGPUSType_ShaderSourceWGSL}, KIT_TEXT(text)}.chain})

typedef struct kit_gpu {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
} kit_gpu;

__attribute__((noreturn)) void kit_fail(const char *what, WGPUStringView detail);

/* Has an instance and an adapter, and no device yet. */
kit_gpu kit_find_adapter(void);
void kit_open_device(kit_gpu *gpu, const WGPUFeatureName *features, size_t feature_count);
void kit_close(kit_gpu *gpu);
/* Blocks until the queue is empty. */
void kit_wait(const kit_gpu *gpu);

/* A buffer that shaders and copies can read and write. It holds zeros if `bytes` is NULL. */
WGPUBuffer kit_create_buffer(const kit_gpu *gpu, const void *bytes, size_t size_bytes);
/* Binds the buffers, whole and in order, as the pipeline's group 0. */
WGPUBindGroup kit_bind(const kit_gpu *gpu, WGPUComputePipeline pipeline, const WGPUBuffer *buffers, uint32_t count);
/* Blocks until the queue is empty. */
void kit_read_buffer(const kit_gpu *gpu, WGPUBuffer buffer, void *bytes, size_t size_bytes);

#ifdef __cplusplus
}
#endif

#endif
