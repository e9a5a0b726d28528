/* What the layer keeps about instances and devices, and how its files offer their hooks. */
#ifndef GPULAP_INJECT_VULKAN_LAYER_H
#define GPULAP_INJECT_VULKAN_LAYER_H

#include "backends/vulkan/queue.h"
#include "core/handles.h"
#include "inject/recorder.h"

/* The functions that are hooked, other than commands. */
#define GPULAP_LAYER_FUNCTIONS(F)                                                                                      \
    F(AcquireNextImage2KHR)                                                                                            \
    F(AcquireNextImageKHR)                                                                                             \
    F(AllocateCommandBuffers)                                                                                          \
    F(BeginCommandBuffer)                                                                                              \
    F(CreateCommandPool)                                                                                               \
    F(CreateComputePipelines)                                                                                          \
    F(CreateFramebuffer)                                                                                               \
    F(CreateGraphicsPipelines)                                                                                         \
    F(CreateImageView)                                                                                                 \
    F(CreateRayTracingPipelinesKHR)                                                                                    \
    F(CreateRayTracingPipelinesNV)                                                                                     \
    F(CreateRenderPass)                                                                                                \
    F(CreateRenderPass2)                                                                                               \
    F(CreateShaderModule)                                                                                              \
    F(CreateShadersEXT)                                                                                                \
    F(DebugMarkerSetObjectNameEXT)                                                                                     \
    F(DestroyCommandPool)                                                                                              \
    F(DestroyDevice)                                                                                                   \
    F(DestroyFramebuffer)                                                                                              \
    F(DestroyImage)                                                                                                    \
    F(DestroyImageView)                                                                                                \
    F(DestroyPipeline)                                                                                                 \
    F(DestroyRenderPass)                                                                                               \
    F(DestroyShaderEXT)                                                                                                \
    F(DestroyShaderModule)                                                                                             \
    F(DeviceWaitIdle)                                                                                                  \
    F(EndCommandBuffer)                                                                                                \
    F(FreeCommandBuffers)                                                                                              \
    F(GetDeviceQueue)                                                                                                  \
    F(GetDeviceQueue2)                                                                                                 \
    F(GetEventStatus)                                                                                                  \
    F(GetFenceStatus)                                                                                                  \
    F(GetQueryPoolResults)                                                                                             \
    F(GetSemaphoreCounterValue)                                                                                        \
    F(QueueBeginDebugUtilsLabelEXT)                                                                                    \
    F(QueueBindSparse)                                                                                                 \
    F(QueueEndDebugUtilsLabelEXT)                                                                                      \
    F(QueueInsertDebugUtilsLabelEXT)                                                                                   \
    F(QueuePresentKHR)                                                                                                 \
    F(QueueSubmit)                                                                                                     \
    F(QueueSubmit2)                                                                                                    \
    F(QueueWaitIdle)                                                                                                   \
    F(ResetCommandBuffer)                                                                                              \
    F(ResetCommandPool)                                                                                                \
    F(SetDebugUtilsObjectNameEXT)                                                                                      \
    F(WaitForFences)                                                                                                   \
    F(WaitForPresentKHR)                                                                                               \
    F(WaitSemaphores)

typedef enum gpulap_layer_function {
#define FUNCTION(name) GPULAP_LAYER_##name,
    GPULAP_LAYER_FUNCTIONS(FUNCTION)
#define COMMAND(name, kind, parameters, arguments) FUNCTION(name)
#define ALIAS(alias, name)
#include "inject/vulkan/commands.inc"
#undef ALIAS
#undef COMMAND
#undef FUNCTION
    GPULAP_LAYER_FUNCTION_COUNT
} gpulap_layer_function;

/* Each file lists its hooks, and ends the list with a zero entry. */
typedef struct gpulap_layer_hook {
    gpulap_layer_function function;
    PFN_vkVoidFunction hook;
} gpulap_layer_hook;
#define GPULAP_LAYER_HOOK(name, function)                                                                              \
    {                                                                                                                  \
        GPULAP_LAYER_##name, (PFN_vkVoidFunction)(function)                                                            \
    }

extern const gpulap_layer_hook gpulap_layer_binding_hooks[];
extern const gpulap_layer_hook gpulap_layer_buffer_hooks[];
extern const gpulap_layer_hook gpulap_layer_device_hooks[];
extern const gpulap_layer_hook gpulap_layer_flow_hooks[];
extern const gpulap_layer_hook gpulap_layer_loss_hooks[];
extern const gpulap_layer_hook gpulap_layer_name_hooks[];
extern const gpulap_layer_hook gpulap_layer_pass_hooks[];
extern const gpulap_layer_hook gpulap_layer_pipeline_hooks[];
extern const gpulap_layer_hook gpulap_layer_queue_hooks[];
extern const gpulap_layer_hook gpulap_layer_work_hooks[];
/* For a command without a hook of its own. NULL if it needs none. */
PFN_vkVoidFunction gpulap_layer_generic_hook(gpulap_layer_function function, bool needs_twins);

typedef struct gpulap_layer_instance {
    gpulap_vk_instance vk;
    gpulap_recorder *recorder; /* NULL if nothing is recorded: devices then go unhooked */
} gpulap_layer_instance;

typedef enum gpulap_layer_object_type {
    GPULAP_LAYER_MODULES,
    GPULAP_LAYER_PIPELINES,
    GPULAP_LAYER_SHADERS,
    GPULAP_LAYER_RENDER_PASSES,
    GPULAP_LAYER_FRAMEBUFFERS,
    GPULAP_LAYER_VIEWS,
    GPULAP_LAYER_IMAGES,
    GPULAP_LAYER_OBJECT_TYPE_COUNT
} gpulap_layer_object_type;

typedef struct gpulap_layer_device {
    VkDevice handle;
    PFN_vkGetDeviceProcAddr get_next;
    PFN_vkVoidFunction next[GPULAP_LAYER_FUNCTION_COUNT];
    gpulap_recorder *recorder;
    gpulap_vk_device *timing; /* NULL if the device is not recorded */
    bool has_choices;         /* of a window or a budget */
    bool needs_twins;
    atomic_bool has_unknown_commands; /* which a twin would lack */
    atomic_bool has_unknown_work;
    atomic_bool is_lost;
    _Atomic uint64_t submit_count;
    const char *hidden_functions[2]; /* of the extensions that we enabled and the program did not; NULL for none */

    _Atomic(const gpulap_site *) command_sites[GPULAP_LAYER_FUNCTION_COUNT];
    gpulap_handles queues;
    _Atomic(struct gpulap_layer_queue *) newest_queue;
    gpulap_handles pools;
    gpulap_handles objects[GPULAP_LAYER_OBJECT_TYPE_COUNT];
    struct gpulap_layer_buffer *untracked; /* stands in for a buffer that there was no memory for */
} gpulap_layer_device;

/* The next layer's function, with the type that the headers give it. */
#define GPULAP_LAYER_NEXT(device, name) ((PFN_vk##name)(device)->next[GPULAP_LAYER_##name])

/* The loader starts every dispatchable object with a pointer that it shares with its instance or device. */
static inline uint64_t gpulap_layer_key(const void *dispatchable)
{
    return (uintptr_t)(*(void *const *)dispatchable);
}

extern gpulap_handles gpulap_layer_instances;
extern gpulap_handles gpulap_layer_devices;

/* Adds to one of those two, the first few times even without memory. */
bool gpulap_layer_register(gpulap_handles *map, const void *dispatchable, void *value);

static inline gpulap_layer_device *gpulap_layer_device_of(const void *dispatchable)
{
    return gpulap_handles_find(&gpulap_layer_devices, gpulap_layer_key(dispatchable));
}

/* With its "vk". */
const char *gpulap_layer_function_name(gpulap_layer_function function);
void gpulap_layer_load_next(gpulap_layer_device *device, const gpulap_vk_instance *instance);

VKAPI_ATTR VkResult VKAPI_CALL gpulap_layer_create_instance(const VkInstanceCreateInfo *info,
                                                            const VkAllocationCallbacks *allocator, VkInstance *handle);
VKAPI_ATTR void VKAPI_CALL gpulap_layer_destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator);
VKAPI_ATTR VkResult VKAPI_CALL gpulap_layer_create_device(VkPhysicalDevice physical_handle,
                                                          const VkDeviceCreateInfo *info,
                                                          const VkAllocationCallbacks *allocator, VkDevice *handle);

/* A copy of a list of extensions with each of `wanted` added at its end, unless that is NULL or in it.
 * The caller frees the list. */
const char **gpulap_layer_add_extensions(const char *const *names, uint32_t *count, const char *const *wanted,
                                         uint32_t wanted_count);

/* Call after each submit, so that what is in flight at exit is drained. */
void gpulap_layer_count_submit(gpulap_layer_device *device);

/* Returns `result`. The first time that it says that the device is lost, this blocks until the capture says so too. */
VkResult gpulap_layer_watch_for_loss(gpulap_layer_device *device, VkResult result);

bool gpulap_layer_has_busy_queue(void *device);
void gpulap_layer_destroy_queues(gpulap_layer_device *device);

#endif
