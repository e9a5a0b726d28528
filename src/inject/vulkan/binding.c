/* Which pipelines and shader objects are bound, and the sites that they give to work. */
#include "inject/vulkan/buffers.h"
#include "inject/vulkan/objects.h"

#include <stdio.h>
#include <string.h>

static const gpulap_site *site_of(const gpulap_layer_device *device, gpulap_layer_bind_point point,
                                  const gpulap_layer_identity *identity, const char *own_name)
{
    char made_up[sizeof identity->name + 16];
    const char *name = own_name ? own_name : identity->name;
    if (!own_name && !identity->has_module_name) {
        snprintf(made_up, sizeof made_up, "%s#%06x", identity->name, (unsigned)(identity->code_hash >> 40));
        name = made_up;
    }
    gpulap_site_desc desc = {
        .size = sizeof desc,
        .kind = point == GPULAP_LAYER_GRAPHICS ? GPULAP_KIND_DRAW : GPULAP_KIND_DISPATCH,
        .name = name,
        .api = GPULAP_VK_API,
        .is_unnamed = name == made_up,
        .code_hash = identity->code_hash,
        .specialization_hash = identity->specialization_hash,
    };
    memcpy(desc.workgroup_size, identity->workgroup_size, sizeof desc.workgroup_size);
    return gpulap_site_intern(device->timing->session, &desc);
}

static const gpulap_site *pipeline_site(gpulap_layer_device *device, gpulap_layer_bind_point point, uint64_t handle)
{
    gpulap_layer_object *pipeline = gpulap_layer_object_find(device, GPULAP_LAYER_PIPELINES, handle);
    const gpulap_site *site = pipeline ? atomic_load(&pipeline->site) : NULL;
    if (pipeline && !site) {
        char name[GPULAP_MAX_NAME_BYTES + 2];
        bool has_name = gpulap_layer_object_name(pipeline, name, sizeof name);
        site = site_of(device, point, &pipeline->identity, has_name ? name : NULL);
        atomic_store(&pipeline->site, site);
    }
    return site;
}

static const gpulap_site *shaders_site(const gpulap_layer_buffer *buffer, gpulap_layer_bind_point point)
{
    gpulap_layer_identity whole = {0};
    for (uint32_t i = 0; i < GPULAP_LAYER_SHADER_STAGES; i++) {
        VkShaderStageFlagBits stage = (VkShaderStageFlagBits)(1U << i);
        gpulap_layer_object *shader =
            gpulap_layer_object_find(buffer->device, GPULAP_LAYER_SHADERS, buffer->bound.shaders[i]);
        if (shader && point == (stage == VK_SHADER_STAGE_COMPUTE_BIT ? GPULAP_LAYER_COMPUTE : GPULAP_LAYER_GRAPHICS)) {
            gpulap_layer_identity part = shader->identity;
            part.has_module_name = gpulap_layer_object_name(shader, part.name, sizeof part.name);
            part.rank = gpulap_layer_identity_rank(stage, part.has_module_name);
            gpulap_layer_identity_add(&whole, &part);
        }
    }
    return whole.rank ? site_of(buffer->device, point, &whole, NULL) : NULL;
}

const gpulap_site *gpulap_layer_bound_site(gpulap_layer_buffer *buffer, gpulap_layer_bind_point point)
{
    struct gpulap_layer_bound *bound = &buffer->bound;
    if (!bound->sites[point]) {
        bound->sites[point] = bound->pipelines[point] ? pipeline_site(buffer->device, point, bound->pipelines[point])
                                                      : shaders_site(buffer, point);
    }
    return bound->sites[point];
}

static void bind(gpulap_layer_buffer *buffer, gpulap_layer_bind_point point, uint64_t pipeline)
{
    if (buffer->commands.recording) {
        buffer->bound.pipelines[point] = pipeline;
        buffer->bound.sites[point] = NULL;
    }
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        bind(buffer, GPULAP_LAYER_GRAPHICS, (uint64_t)pipeline);
    } else if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        bind(buffer, GPULAP_LAYER_COMPUTE, (uint64_t)pipeline);
    } else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) {
        bind(buffer, GPULAP_LAYER_RAY_TRACING, (uint64_t)pipeline);
    }
    GPULAP_LAYER_RECORD(buffer, CmdBindPipeline, point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages, const uint64_t *shaders)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    for (uint32_t i = 0; i < count && buffer->commands.recording; i++) {
        for (uint32_t stage = 0; stage < GPULAP_LAYER_SHADER_STAGES; stage++) {
            if ((uint32_t)stages[i] == 1U << stage) {
                buffer->bound.shaders[stage] = shaders ? shaders[i] : 0;
            }
        }
        bind(buffer, stages[i] == VK_SHADER_STAGE_COMPUTE_BIT ? GPULAP_LAYER_COMPUTE : GPULAP_LAYER_GRAPHICS, 0);
    }
    GPULAP_LAYER_RECORD_AS((VkCommandBuffer, uint32_t, const void *, const void *), buffer, CmdBindShadersEXT, handle,
                           (handle, count, stages, shaders));
}

const gpulap_layer_hook gpulap_layer_binding_hooks[] = {
    GPULAP_LAYER_HOOK(CmdBindPipeline, bind_pipeline),
    GPULAP_LAYER_HOOK(CmdBindShadersEXT, bind_shaders),
    {0},
};
