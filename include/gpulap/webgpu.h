/* gpulap for WebGPU: scopes on encoders, on passes and inside passes. The recorder owns the query sets, and resolves
 * and reads them when you submit through it.
 *
 * Link the CMake target gpulap::webgpu, which compiles the back end against your own webgpu.h. wgpu-native's extensions
 * are used if its wgpu.h lies beside that, unless GPULAP_WGPU_STANDARD is defined.
 *
 * With a NULL recorder, no session or GPULAP_DISABLED, a wrapper is one branch and the plain WebGPU call. Any thread
 * that may use the device may call these functions, with each encoder on one thread at a time. gpulap calls WebGPU
 * only on those threads, and nothing waits for the GPU unless it says so. */
#ifndef GPULAP_WEBGPU_H
#define GPULAP_WEBGPU_H

#include "gpulap.h"

#ifndef WEBGPU_H_
#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Recorders */

typedef struct gpulap_wgpu gpulap_wgpu;

typedef struct gpulap_wgpu_desc {
    GPULAP_SIZE_FIELD(gpulap_wgpu_desc);
    /* The recorder keeps a reference to each. wgpu-native needs no instance. */
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    gpulap_session *session; /* optional: attached at once */

    /* Your promise that, inside scopes, every pass, pipeline, dispatch and draw goes through the wrappers below, or is
     * declared with gpulap_wgpu_unseen_work. gpulap cannot see other calls, so without it all counts are unknown. */
    bool sees_all_work;
    bool omits_debug_groups; /* by default each scope is also a debug group, for other tools */
    bool resolves_late;      /* resolve in a submit of its own, once the work is done; always so on Metal */
    uint32_t max_slots;      /* timestamps in flight, two to a span; 0 means 1,048,576, or 65,536 on Metal */
    /* How long an encoder or command buffer may lie unused across frames before it is reported as missed. 0 means
     * until the end of the frame on the thread that calls gpulap_frame, and 1,000 on other threads. */
    uint32_t hold_ms;
    double period_ns; /* of a tick; needed only outside wgpu-native, Dawn and browsers */
} gpulap_wgpu_desc;
#define GPULAP_WGPU_DESC(...) ((gpulap_wgpu_desc){.size = sizeof(gpulap_wgpu_desc), __VA_ARGS__})

#define GPULAP_WGPU_MAX_FEATURES 3

size_t gpulap_wgpu_features_call(WGPUAdapter adapter, WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES]);
gpulap_status gpulap_wgpu_create_call(const gpulap_wgpu_desc *desc, gpulap_wgpu **recorder);
gpulap_status gpulap_wgpu_attach_call(gpulap_wgpu *recorder, gpulap_session *session);
void gpulap_wgpu_destroy_call(gpulap_wgpu *recorder);

/* Writes the timing features that the adapter has, to request with the device, and returns how many there are. */
static inline size_t gpulap_wgpu_features(WGPUAdapter adapter, WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES])
{
    return GPULAP_ON(true) ? gpulap_wgpu_features_call(adapter, features) : 0;
}

/* The caller owns the recorder. Make it with the device, so that it sees the pipelines. On failure it is NULL, and
 * what is wrong with the descriptor goes to the session's `on_error` or to stderr. */
static inline gpulap_status gpulap_wgpu_create(const gpulap_wgpu_desc *desc, gpulap_wgpu **recorder)
{
    *recorder = NULL;
    return GPULAP_ON(true) ? gpulap_wgpu_create_call(desc, recorder) : GPULAP_OK;
}

/* Moves the recorder to a session, or to none. Blocks until the work that it submitted to its last session is done.
 * Encoders may be open, but no other thread may be in a call on the recorder. */
static inline gpulap_status gpulap_wgpu_attach(gpulap_wgpu *recorder, gpulap_session *session)
{
    return GPULAP_ON(recorder) ? gpulap_wgpu_attach_call(recorder, session) : GPULAP_OK;
}

/* Detaches first. The session may be destroyed before or after. Do one or the other before wgpuDeviceDestroy. */
static inline void gpulap_wgpu_destroy(gpulap_wgpu *recorder)
{
    if (GPULAP_ON(recorder)) {
        gpulap_wgpu_destroy_call(recorder);
    }
}

/* Shaders and pipelines. These work without a session too.
 *
 * The recorder keeps a reference to each object that it knows, so that no other can take its address. Call
 * gpulap_wgpu_forget when you release one before the recorder. */

void gpulap_wgpu_describe_shader_module_call(gpulap_wgpu *recorder, WGPUShaderModule module,
                                             const WGPUShaderModuleDescriptor *descriptor);
void gpulap_wgpu_describe_compute_pipeline_call(gpulap_wgpu *recorder, WGPUComputePipeline pipeline,
                                                const WGPUComputePipelineDescriptor *descriptor);
void gpulap_wgpu_describe_render_pipeline_call(gpulap_wgpu *recorder, WGPURenderPipeline pipeline,
                                               const WGPURenderPipelineDescriptor *descriptor);
void gpulap_wgpu_forget_call(gpulap_wgpu *recorder, const void *module_or_pipeline);

/* For an object that was made elsewhere, or asynchronously. Describe a module before its pipelines, and a pipeline
 * before any thread uses it. */
static inline void gpulap_wgpu_describe_shader_module(gpulap_wgpu *recorder, WGPUShaderModule module,
                                                      const WGPUShaderModuleDescriptor *descriptor)
{
    if (GPULAP_ON(recorder)) {
        gpulap_wgpu_describe_shader_module_call(recorder, module, descriptor);
    }
}

static inline void gpulap_wgpu_describe_compute_pipeline(gpulap_wgpu *recorder, WGPUComputePipeline pipeline,
                                                         const WGPUComputePipelineDescriptor *descriptor)
{
    if (GPULAP_ON(recorder)) {
        gpulap_wgpu_describe_compute_pipeline_call(recorder, pipeline, descriptor);
    }
}

static inline void gpulap_wgpu_describe_render_pipeline(gpulap_wgpu *recorder, WGPURenderPipeline pipeline,
                                                        const WGPURenderPipelineDescriptor *descriptor)
{
    if (GPULAP_ON(recorder)) {
        gpulap_wgpu_describe_render_pipeline_call(recorder, pipeline, descriptor);
    }
}

static inline WGPUShaderModule gpulap_wgpu_create_shader_module(gpulap_wgpu *recorder, WGPUDevice device,
                                                                const WGPUShaderModuleDescriptor *descriptor)
{
    WGPUShaderModule created = wgpuDeviceCreateShaderModule(device, descriptor);
    gpulap_wgpu_describe_shader_module(recorder, created, descriptor);
    return created;
}

static inline WGPUComputePipeline gpulap_wgpu_create_compute_pipeline(gpulap_wgpu *recorder, WGPUDevice device,
                                                                      const WGPUComputePipelineDescriptor *descriptor)
{
    WGPUComputePipeline created = wgpuDeviceCreateComputePipeline(device, descriptor);
    gpulap_wgpu_describe_compute_pipeline(recorder, created, descriptor);
    return created;
}

static inline WGPURenderPipeline gpulap_wgpu_create_render_pipeline(gpulap_wgpu *recorder, WGPUDevice device,
                                                                    const WGPURenderPipelineDescriptor *descriptor)
{
    WGPURenderPipeline created = wgpuDeviceCreateRenderPipeline(device, descriptor);
    gpulap_wgpu_describe_render_pipeline(recorder, created, descriptor);
    return created;
}

/* No other thread may be passing the object to the recorder. */
static inline void gpulap_wgpu_forget(gpulap_wgpu *recorder, const void *module_or_pipeline)
{
    if (GPULAP_ON(recorder)) {
        gpulap_wgpu_forget_call(recorder, module_or_pipeline);
    }
}

/* Scopes. `on` is a WGPUCommandEncoder, or a pass from gpulap_wgpu_begin_compute_pass or _render_pass. */

typedef enum gpulap_wgpu_type {
    GPULAP_WGPU_ENCODER,
    GPULAP_WGPU_COMPUTE_PASS,
    GPULAP_WGPU_RENDER_PASS,
    GPULAP_WGPU_COMMAND_BUFFER
} gpulap_wgpu_type;

#ifdef __cplusplus
extern "C++" {
char (*gpulap_wgpu_type_as_size(WGPUCommandEncoder))[1 + GPULAP_WGPU_ENCODER];
char (*gpulap_wgpu_type_as_size(WGPUComputePassEncoder))[1 + GPULAP_WGPU_COMPUTE_PASS];
char (*gpulap_wgpu_type_as_size(WGPURenderPassEncoder))[1 + GPULAP_WGPU_RENDER_PASS];
}
#define GPULAP_WGPU_TYPE(on) static_cast<gpulap_wgpu_type>(sizeof *gpulap_wgpu_type_as_size(on) - 1)
#else
/* clang-format off */
#define GPULAP_WGPU_TYPE(on)                                                                                           \
    _Generic((on), WGPUCommandEncoder: GPULAP_WGPU_ENCODER, WGPUComputePassEncoder: GPULAP_WGPU_COMPUTE_PASS,          \
             WGPURenderPassEncoder: GPULAP_WGPU_RENDER_PASS)
/* clang-format on */
#endif

gpulap_scope gpulap_wgpu_begin_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on,
                                    const gpulap_scope_desc *desc);
gpulap_status gpulap_wgpu_end_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on, gpulap_scope scope);
void gpulap_wgpu_tag_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on, const gpulap_scope_desc *desc);

/* Where an encoder cannot be stamped, as in standard WebGPU, its scopes take their time from their passes. Where the
 * inside of a pass cannot be, its scopes are `unsupported`. */
#define gpulap_wgpu_begin_with(recorder, on, ...)                                                                      \
    GPULAP_IF(gpulap_is_attached(recorder), gpulap_wgpu_begin_call(recorder, GPULAP_WGPU_TYPE(on), on, __VA_ARGS__),   \
              gpulap_no_scope())
#define gpulap_wgpu_begin(recorder, on, name) gpulap_wgpu_begin_with(recorder, on, GPULAP_NAMED(name))

static inline gpulap_status gpulap_wgpu_end_typed(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on,
                                                  gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_wgpu_end_call(recorder, type, on, scope) : GPULAP_OK;
}
/* End a scope on what it began on. */
#define gpulap_wgpu_end(recorder, on, scope) gpulap_wgpu_end_typed(recorder, GPULAP_WGPU_TYPE(on), on, scope)

/* One timestamp. On an encoder that cannot be stamped, it is written by an empty compute pass. */
#define gpulap_wgpu_tag(recorder, on, name)                                                                            \
    (GPULAP_ON(gpulap_is_attached(recorder))                                                                           \
         ? gpulap_wgpu_tag_call(recorder, GPULAP_WGPU_TYPE(on), on, GPULAP_NAMED(name))                                \
         : (void)0)

/* Passes */

WGPUComputePassEncoder gpulap_wgpu_begin_compute_pass_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                                           const WGPUComputePassDescriptor *descriptor,
                                                           const gpulap_scope_desc *desc);
WGPURenderPassEncoder gpulap_wgpu_begin_render_pass_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                                         const WGPURenderPassDescriptor *descriptor,
                                                         const gpulap_scope_desc *desc);
gpulap_status gpulap_wgpu_end_pass_call(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *pass);
/* These only take note: the caller makes the WebGPU call afterwards. */
void gpulap_wgpu_set_pipeline_call(gpulap_wgpu *recorder, void *pass, const void *pipeline);
void gpulap_wgpu_unseen_work_call(gpulap_wgpu *recorder, void *on);
void gpulap_wgpu_dispatch_call(gpulap_wgpu *recorder, WGPUComputePassEncoder pass, uint32_t x, uint32_t y, uint32_t z);
void gpulap_wgpu_draw_call(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, uint32_t vertex_count,
                           uint32_t instance_count);
void gpulap_wgpu_indirect_call(gpulap_wgpu *recorder, void *pass);

/* Opens a timed pass, from a copy of your descriptor. Its name is that of `desc`, or else its label. A pass with
 * timestampWrites of its own keeps them, and is `app_owned`. */
static inline WGPUComputePassEncoder gpulap_wgpu_begin_compute_pass_with(gpulap_wgpu *recorder,
                                                                         WGPUCommandEncoder encoder,
                                                                         const WGPUComputePassDescriptor *descriptor,
                                                                         const gpulap_scope_desc *desc)
{
    return GPULAP_ON(gpulap_is_attached(recorder))
               ? gpulap_wgpu_begin_compute_pass_call(recorder, encoder, descriptor, desc)
               : wgpuCommandEncoderBeginComputePass(encoder, descriptor);
}
#define gpulap_wgpu_begin_compute_pass(recorder, encoder, ...)                                                         \
    GPULAP_IF(gpulap_is_attached(recorder),                                                                            \
              gpulap_wgpu_begin_compute_pass_call(recorder, encoder, __VA_ARGS__, GPULAP_NAMED(NULL)),                 \
              wgpuCommandEncoderBeginComputePass(encoder, __VA_ARGS__))

static inline WGPURenderPassEncoder gpulap_wgpu_begin_render_pass_with(gpulap_wgpu *recorder,
                                                                       WGPUCommandEncoder encoder,
                                                                       const WGPURenderPassDescriptor *descriptor,
                                                                       const gpulap_scope_desc *desc)
{
    return GPULAP_ON(gpulap_is_attached(recorder))
               ? gpulap_wgpu_begin_render_pass_call(recorder, encoder, descriptor, desc)
               : wgpuCommandEncoderBeginRenderPass(encoder, descriptor);
}
#define gpulap_wgpu_begin_render_pass(recorder, encoder, ...)                                                          \
    GPULAP_IF(gpulap_is_attached(recorder),                                                                            \
              gpulap_wgpu_begin_render_pass_call(recorder, encoder, __VA_ARGS__, GPULAP_NAMED(NULL)),                  \
              wgpuCommandEncoderBeginRenderPass(encoder, __VA_ARGS__))

/* A scope that is still open in the pass is an error. You still release the pass. */
static inline gpulap_status gpulap_wgpu_end_compute_pass(gpulap_wgpu *recorder, WGPUComputePassEncoder pass)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        return gpulap_wgpu_end_pass_call(recorder, GPULAP_WGPU_COMPUTE_PASS, pass);
    }
    wgpuComputePassEncoderEnd(pass);
    return GPULAP_OK;
}

static inline gpulap_status gpulap_wgpu_end_render_pass(gpulap_wgpu *recorder, WGPURenderPassEncoder pass)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        return gpulap_wgpu_end_pass_call(recorder, GPULAP_WGPU_RENDER_PASS, pass);
    }
    wgpuRenderPassEncoderEnd(pass);
    return GPULAP_OK;
}

/* Work in a pass. Each takes the arguments of the WebGPU call that it makes. */

static inline void gpulap_wgpu_set_compute_pipeline(gpulap_wgpu *recorder, WGPUComputePassEncoder pass,
                                                    WGPUComputePipeline pipeline)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_set_pipeline_call(recorder, pass, pipeline);
    }
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
}

static inline void gpulap_wgpu_dispatch(gpulap_wgpu *recorder, WGPUComputePassEncoder pass, uint32_t x, uint32_t y,
                                        uint32_t z)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_dispatch_call(recorder, pass, x, y, z);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, z);
}

static inline void gpulap_wgpu_dispatch_indirect(gpulap_wgpu *recorder, WGPUComputePassEncoder pass, WGPUBuffer buffer,
                                                 uint64_t offset)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_indirect_call(recorder, pass);
    }
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, offset);
}

static inline void gpulap_wgpu_set_render_pipeline(gpulap_wgpu *recorder, WGPURenderPassEncoder pass,
                                                   WGPURenderPipeline pipeline)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_set_pipeline_call(recorder, pass, pipeline);
    }
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
}

static inline void gpulap_wgpu_draw(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, uint32_t vertex_count,
                                    uint32_t instance_count, uint32_t first_vertex, uint32_t first_instance)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_draw_call(recorder, pass, vertex_count, instance_count);
    }
    wgpuRenderPassEncoderDraw(pass, vertex_count, instance_count, first_vertex, first_instance);
}

static inline void gpulap_wgpu_draw_indexed(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, uint32_t index_count,
                                            uint32_t instance_count, uint32_t first_index, int32_t base_vertex,
                                            uint32_t first_instance)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_draw_call(recorder, pass, index_count, instance_count);
    }
    wgpuRenderPassEncoderDrawIndexed(pass, index_count, instance_count, first_index, base_vertex, first_instance);
}

static inline void gpulap_wgpu_draw_indirect(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, WGPUBuffer buffer,
                                             uint64_t offset)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_indirect_call(recorder, pass);
    }
    wgpuRenderPassEncoderDrawIndirect(pass, buffer, offset);
}

static inline void gpulap_wgpu_draw_indexed_indirect(gpulap_wgpu *recorder, WGPURenderPassEncoder pass,
                                                     WGPUBuffer buffer, uint64_t offset)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_indirect_call(recorder, pass);
    }
    wgpuRenderPassEncoderDrawIndexedIndirect(pass, buffer, offset);
}

/* Says that an encoder or pass gets work that gpulap does not see, such as a UI library's draws. The counts of the
 * scopes that are open there are then unknown. */
#define gpulap_wgpu_unseen_work(recorder, on)                                                                          \
    (GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_wgpu_unseen_work_call(recorder, on) : (void)0)

/* The draws in a bundle are unseen work. */
static inline void gpulap_wgpu_execute_bundles(gpulap_wgpu *recorder, WGPURenderPassEncoder pass, size_t bundle_count,
                                               const WGPURenderBundle *bundles)
{
    gpulap_wgpu_unseen_work(recorder, pass);
    wgpuRenderPassEncoderExecuteBundles(pass, bundle_count, bundles);
}

/* Finishing and submitting. An encoder that has scopes must be finished and submitted through these, or discarded.
 * Otherwise gpulap_frame reports it, and its spans are counted as `misuse`. */

WGPUCommandBuffer gpulap_wgpu_finish_call(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                          const WGPUCommandBufferDescriptor *descriptor);
void gpulap_wgpu_submit_call(gpulap_wgpu *recorder, WGPUQueue queue, size_t buffer_count,
                             const WGPUCommandBuffer *buffers);
void gpulap_wgpu_discard_call(gpulap_wgpu *recorder, const void *encoder_or_buffer);

/* A scope that is still open is an error. You still release the encoder and the command buffer. */
static inline WGPUCommandBuffer gpulap_wgpu_finish(gpulap_wgpu *recorder, WGPUCommandEncoder encoder,
                                                   const WGPUCommandBufferDescriptor *descriptor)
{
    return GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_wgpu_finish_call(recorder, encoder, descriptor)
                                                   : wgpuCommandEncoderFinish(encoder, descriptor);
}

/* One wgpuQueueSubmit, with the commands that read the timestamps after yours. */
static inline void gpulap_wgpu_submit(gpulap_wgpu *recorder, WGPUQueue queue, size_t buffer_count,
                                      const WGPUCommandBuffer *buffers)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_submit_call(recorder, queue, buffer_count, buffers);
    } else {
        wgpuQueueSubmit(queue, buffer_count, buffers);
    }
}

/* Says that an encoder or command buffer will never be submitted: its spans, open or not, are `not_run`. You still
 * release it. */
static inline void gpulap_wgpu_discard(gpulap_wgpu *recorder, const void *encoder_or_buffer)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_wgpu_discard_call(recorder, encoder_or_buffer);
    }
}

#ifdef __cplusplus
}

/* Ends a scope when it goes out of scope itself. */
class gpulap_wgpu_guard
{
  public:
    gpulap_wgpu_guard(gpulap_wgpu *recorder, gpulap_wgpu_type type, void *on, gpulap_scope scope)
        : recorder_(recorder), type_(type), on_(on), scope_(scope)
    {
    }
    gpulap_wgpu_guard(const gpulap_wgpu_guard &) = delete;
    gpulap_wgpu_guard &operator=(const gpulap_wgpu_guard &) = delete;
    ~gpulap_wgpu_guard()
    {
        gpulap_wgpu_end_typed(recorder_, type_, on_, scope_);
    }

  private:
    gpulap_wgpu *recorder_;
    gpulap_wgpu_type type_;
    void *on_;
    gpulap_scope scope_;
};

#define GPULAP_WGPU_JOIN(first, second) first##second
#define GPULAP_WGPU_GUARD_NAME(line) GPULAP_WGPU_JOIN(gpulap_guard_, line)
/* A scope from here to the end of the C++ block. It evaluates its first two arguments more than once. */
#define GPULAP_WGPU_SCOPE(recorder, on, name)                                                                          \
    const gpulap_wgpu_guard GPULAP_WGPU_GUARD_NAME(__LINE__)(recorder, GPULAP_WGPU_TYPE(on), on,                       \
                                                             gpulap_wgpu_begin(recorder, on, name))
#endif

#endif
