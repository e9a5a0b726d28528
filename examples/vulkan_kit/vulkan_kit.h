/* Headless Vulkan boilerplate for the example, the benchmarks and the tests. It knows nothing of gpulap.
 *
 * Zero in a descriptor means the default. Any failure prints its cause and exits with status 1. The caller owns what
 * is created. Functions that take a `const vulkan_kit *` may be called from any thread, unless they say otherwise. */
#ifndef GPULAP_EXAMPLES_VULKAN_KIT_H
#define GPULAP_EXAMPLES_VULKAN_KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan.h>

#define KIT_CHECK(call) kit_check((call), #call, __FILE__, __LINE__)
void kit_check(VkResult result, const char *call, const char *file, int line);
_Noreturn void kit_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Instance and device */

#define KIT_MAX_QUEUES 16

typedef struct kit_instance_desc {
    const char *name;
    uint32_t api_version;          /* 0 means 1.0 */
    const char *const *extensions; /* ends with NULL; VK_EXT_debug_utils is added where it exists */
    const char *const *layers;     /* ends with NULL */
    const void *next;
    bool without_debug_utils; /* names and labels then do nothing */
} kit_instance_desc;

typedef struct kit_queue_request {
    uint32_t family;
    uint32_t count;
} kit_queue_request;

typedef struct kit_device_desc {
    const char *const *extensions; /* ends with NULL */
    const void *next;              /* the chain of feature structs */
    const VkPhysicalDeviceFeatures *features;
    const kit_queue_request *queues; /* none means one queue of `vulkan_kit.family` */
    uint32_t queue_request_count;
} kit_device_desc;

typedef struct vulkan_kit {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    uint32_t family; /* the first with graphics and compute, else with compute; then that of the first request */

    VkDevice device;
    VkQueue queue;                  /* queues[0] */
    VkQueue queues[KIT_MAX_QUEUES]; /* in the order of the requests */
    uint32_t queue_count;
    VkCommandPool pool; /* for `family` */

    PFN_vkSetDebugUtilsObjectNameEXT set_object_name; /* these are NULL without debug utils */
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
    PFN_vkQueueBeginDebugUtilsLabelEXT begin_queue_label;
    PFN_vkQueueEndDebugUtilsLabelEXT end_queue_label;
} vulkan_kit;

/* Creates the instance and picks a physical device: a discrete GPU first, a software one last. `desc` may be NULL. */
vulkan_kit kit_create_instance(const kit_instance_desc *desc);
bool kit_has_device_extension(const vulkan_kit *kit, const char *name);
/* Copies up to `capacity` queue families, and returns how many it copied. */
uint32_t kit_queue_families(const vulkan_kit *kit, VkQueueFamilyProperties *families, uint32_t capacity);
/* `desc` may be NULL. For a second device, call this on a copy of the kit, and end with kit_destroy_device on it. */
void kit_create_device(vulkan_kit *kit, const kit_device_desc *desc);
/* Waits until the device is idle. */
void kit_destroy_device(vulkan_kit *kit);
/* Destroys the device, if there is one, and the instance. */
void kit_destroy(vulkan_kit *kit);

/* A device function by its C name, or NULL: KIT_FUNCTION(&kit, vkQueueSubmit2KHR). */
#define KIT_FUNCTION(kit, name) ((PFN_##name)vkGetDeviceProcAddr((kit)->device, #name))

/* A NULL name does nothing. */
void kit_name(const vulkan_kit *kit, VkObjectType type, uint64_t handle, const char *name);
void kit_begin_label(const vulkan_kit *kit, VkCommandBuffer commands, const char *name);
void kit_end_label(const vulkan_kit *kit, VkCommandBuffer commands);
void kit_begin_queue_label(const vulkan_kit *kit, VkQueue queue, const char *name);
void kit_end_queue_label(const vulkan_kit *kit, VkQueue queue);

/* Buffers and images */

typedef struct kit_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize size_bytes;
    void *mapped; /* NULL for a device buffer */
} kit_buffer;

/* Both kinds serve as storage, transfer, vertex, index and indirect buffers. A host buffer is coherent and zeroed. */
kit_buffer kit_create_host_buffer(const vulkan_kit *kit, VkDeviceSize size_bytes);
kit_buffer kit_create_device_buffer(const vulkan_kit *kit, VkDeviceSize size_bytes);
void kit_destroy_buffer(const vulkan_kit *kit, const kit_buffer *buffer);

typedef struct kit_image_desc {
    uint32_t width;
    uint32_t height;
    uint32_t layers;         /* 0 means 1 */
    VkFormat format;         /* a colour format; 0 means R8G8B8A8_UNORM */
    VkImageUsageFlags usage; /* besides colour attachment and transfer */
} kit_image_desc;

typedef struct kit_image {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkFormat format;
    VkExtent2D extent;
    uint32_t layers;
} kit_image;

/* The kit uses images only in VK_IMAGE_LAYOUT_GENERAL: see kit_discard_image. */
kit_image kit_create_image(const vulkan_kit *kit, const kit_image_desc *desc);
void kit_destroy_image(const vulkan_kit *kit, const kit_image *image);

/* Render targets */

/* A render pass of one subpass that clears `image` to zero, and leaves it in the GENERAL layout for any later use. */
typedef struct kit_target {
    kit_image image;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
} kit_target;

/* With more than one layer it is a multiview pass, which needs that feature. */
kit_target kit_create_target(const vulkan_kit *kit, const kit_image_desc *desc);
void kit_destroy_target(const vulkan_kit *kit, const kit_target *target);
/* End it with vkCmdEndRenderPass. */
void kit_begin_render_pass(VkCommandBuffer commands, const kit_target *target, VkSubpassContents contents);

/* Pipelines */

#define KIT_MAX_BINDINGS 8
#define KIT_MAX_CONSTANTS 16
#define KIT_PUSH_BYTES 128

typedef struct kit_shader {
    const uint32_t *code;
    size_t size_bytes;
} kit_shader;
/* An initializer, from an array of SPIR-V words. */
#define KIT_SHADER(words)                                                                                              \
    {                                                                                                                  \
        (words), sizeof(words)                                                                                         \
    }

/* A storage buffer or a storage image. */
typedef struct kit_binding {
    const kit_buffer *buffer;
    const kit_image *image;
} kit_binding;

typedef struct kit_compute_desc {
    const char *name; /* NULL leaves the pipeline unnamed */
    kit_shader shader;
    const char *entry_point;                /* NULL means "main" */
    kit_binding bindings[KIT_MAX_BINDINGS]; /* of set 0, up to the first empty one */
    uint32_t constants[KIT_MAX_CONSTANTS];  /* element N is the specialization constant with id N */
    uint32_t constant_count;
} kit_compute_desc;

/* Draws triangles over the whole target, without vertex buffers, depth or culling. */
typedef struct kit_graphics_desc {
    const char *name;
    kit_shader vertex_shader;
    kit_shader fragment_shader;
    kit_binding bindings[KIT_MAX_BINDINGS];
    const kit_target *target;
    bool dynamic_rendering; /* for vkCmdBeginRendering on the target's image, not for its render pass */
    bool additive;
} kit_graphics_desc;

/* A pipeline with a descriptor set of its own, and KIT_PUSH_BYTES of push constants for every stage. */
typedef struct kit_pipeline {
    VkPipeline pipeline;
    VkPipelineBindPoint bind_point;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set; /* VK_NULL_HANDLE without bindings */
} kit_pipeline;

/* For a pipeline of your own. Destroy its module afterwards. */
VkPipelineShaderStageCreateInfo kit_create_stage(const vulkan_kit *kit, VkShaderStageFlagBits stage, kit_shader shader);
kit_pipeline kit_create_compute(const vulkan_kit *kit, const kit_compute_desc *desc);
kit_pipeline kit_create_graphics(const vulkan_kit *kit, const kit_graphics_desc *desc);
void kit_destroy_pipeline(const vulkan_kit *kit, const kit_pipeline *pipeline);
/* Binds the pipeline and its set. */
void kit_bind(VkCommandBuffer commands, const kit_pipeline *pipeline);
void kit_push(VkCommandBuffer commands, const kit_pipeline *pipeline, const void *values, uint32_t size_bytes);

/* Commands */

/* Its command buffers can be reset one by one. Destroy it with vkDestroyCommandPool. */
VkCommandPool kit_create_pool(const vulkan_kit *kit, uint32_t family);
/* The pool frees it. A pool belongs to one thread at a time. */
VkCommandBuffer kit_allocate_commands(const vulkan_kit *kit, VkCommandPool pool, VkCommandBufferLevel level);
void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* With a target, the secondary continues that render pass. */
void kit_begin_secondary(VkCommandBuffer commands, VkCommandBufferUsageFlags usage, const kit_target *target);
/* Allocates a primary from the kit's pool, and begins it. */
VkCommandBuffer kit_begin_new(const vulkan_kit *kit, VkCommandBufferUsageFlags usage);
void kit_end(VkCommandBuffer commands);

/* Everything after it, and the host, sees what was written before it. */
void kit_barrier(VkCommandBuffer commands);
/* The same between dispatches only. */
void kit_compute_barrier(VkCommandBuffer commands);
/* Puts the image in the GENERAL layout, and forgets its contents. */
void kit_discard_image(VkCommandBuffer commands, const kit_image *image);
/* Copies every layer, tightly packed. */
void kit_copy_image_to_buffer(VkCommandBuffer commands, const kit_image *image, const kit_buffer *buffer);

/* Destroy it with vkDestroyFence. */
VkFence kit_create_fence(const vulkan_kit *kit);
/* Blocks until the fence is signalled, then resets it. */
void kit_wait(const vulkan_kit *kit, VkFence fence);
/* One batch of one command buffer. `fence` may be VK_NULL_HANDLE. */
void kit_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence);
/* Submits to the kit's queue with a fence, and blocks until the work is done. */
void kit_submit_and_wait(const vulkan_kit *kit, VkCommandBuffer commands);

#endif
