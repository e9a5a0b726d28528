/* What the layer keeps about a command buffer, and how a hook passes a command on. */
#ifndef GPULAP_INJECT_VULKAN_BUFFERS_H
#define GPULAP_INJECT_VULKAN_BUFFERS_H

#include "backends/vulkan/labels.h"
#include "inject/vulkan/layer.h"

typedef enum gpulap_layer_bind_point {
    GPULAP_LAYER_GRAPHICS,
    GPULAP_LAYER_COMPUTE,
    GPULAP_LAYER_RAY_TRACING,
    GPULAP_LAYER_UNBOUND /* work that uses no pipeline is named after its command */
} gpulap_layer_bind_point;

enum {
    GPULAP_LAYER_SHADER_STAGES = 8 /* the lowest VkShaderStageFlagBits, up to mesh */
};

typedef struct gpulap_layer_buffer {
    gpulap_vk_commands commands;
    gpulap_layer_device *device;
    struct gpulap_layer_buffer *next; /* in its pool */
    struct gpulap_layer_buffer **link;

    struct gpulap_layer_bound {
        uint64_t pipelines[GPULAP_LAYER_UNBOUND]; /* 0 where shader objects are bound */
        uint64_t shaders[GPULAP_LAYER_SHADER_STAGES];
        const gpulap_site *sites[GPULAP_LAYER_UNBOUND]; /* NULL until work needs one */
        uint64_t render_pass;
        uint32_t subpass;
    } bound;
    gpulap_vk_own_labels own_labels;

    /* Of the work at hand. The common kinds have one each, so that only the amounts that they use need be written. */
    gpulap_workload grid;
    gpulap_workload draws;
    gpulap_workload other;
} gpulap_layer_buffer;

extern gpulap_handles gpulap_layer_buffers;

/* Never NULL. */
static inline gpulap_layer_buffer *gpulap_layer_buffer_of(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = gpulap_handles_find(&gpulap_layer_buffers, (uintptr_t)handle);
    return buffer ? buffer : gpulap_layer_device_of(handle)->untracked;
}

/* Records a command in the program's buffer, and in its twin if it has one. `arguments` starts with `handle`, which is
 * a variable. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a list of parameters */
#define GPULAP_LAYER_RECORD_AS(type, state, name, handle, arguments)                                                   \
    do {                                                                                                               \
        void(VKAPI_PTR * record) type = (void(VKAPI_PTR *) type)(state)->device->next[GPULAP_LAYER_##name];            \
        record arguments;                                                                                              \
        if ((state)->commands.twin) {                                                                                  \
            (handle) = (state)->commands.twin;                                                                         \
            record arguments;                                                                                          \
        }                                                                                                              \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The same, for a command that the headers declare. */
#define GPULAP_LAYER_RECORD(state, name, ...)                                                                          \
    do {                                                                                                               \
        GPULAP_LAYER_NEXT((state)->device, name)(handle, __VA_ARGS__);                                                 \
        if ((state)->commands.twin) {                                                                                  \
            GPULAP_LAYER_NEXT((state)->device, name)((state)->commands.twin, __VA_ARGS__);                             \
        }                                                                                                              \
    } while (0)

gpulap_vk_commands *gpulap_layer_find_commands(VkCommandBuffer handle);
void gpulap_layer_forget_pools(gpulap_layer_device *device);

/* What is bound at the point, or NULL if that is not known. */
const gpulap_site *gpulap_layer_bound_site(gpulap_layer_buffer *buffer, gpulap_layer_bind_point point);
uint32_t gpulap_layer_view_mask(gpulap_layer_device *device, uint64_t render_pass, uint32_t subpass);
const gpulap_site *gpulap_layer_label_site(const gpulap_layer_device *device, const char *name);
/* NULL for one of the library's own. */
const gpulap_site *gpulap_layer_mark_site(const gpulap_layer_device *device, const char *name, const float color[4]);

#endif
