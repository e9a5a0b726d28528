/* Shaders and pipelines: what identifies them, and which are bound. */
#include "backends/vulkan/chain.h"
#include "capture/hash.h"
#include "inject/vulkan/buffers.h"
#include "inject/vulkan/objects.h"

#include <stdio.h>
#include <string.h>

/* What older headers lack */

enum {
    STAGE_MESH = 0x80,
    STAGE_RAYGEN = 0x100,
    MODULE_IDENTIFIER_TYPE = 1000462002,
    SHADER_CODE_IS_SPIRV = 1
};

typedef struct module_identifier_info {
    VkStructureType type;
    const void *next;
    uint32_t size_bytes;
    const uint8_t *identifier;
} module_identifier_info;

typedef struct shader_info {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags next_stage;
    uint32_t code_type;
    size_t code_bytes;
    const void *code;
    const char *entry_point;
    uint32_t set_layout_count;
    const VkDescriptorSetLayout *set_layouts;
    uint32_t push_constant_range_count;
    const VkPushConstantRange *push_constant_ranges;
    const VkSpecializationInfo *specialization;
} shader_info;

/* Identity */

static void add_identity(gpulap_layer_identity *whole, const gpulap_layer_identity *part)
{
    whole->code_hash += part->code_hash;
    whole->specialization_hash += part->specialization_hash;
    if (part->workgroup_size[0]) {
        memcpy(whole->workgroup_size, part->workgroup_size, sizeof whole->workgroup_size);
    }
    if (part->rank > whole->rank) {
        whole->rank = part->rank;
        whole->has_module_name = part->has_module_name;
        memcpy(whole->name, part->name, sizeof whole->name);
    }
}

/* A pipeline takes its name from a named module before an unnamed one, and from the stage that says most. */
static int rank_of(VkShaderStageFlagBits stage, bool has_module_name)
{
    const uint32_t telling = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT | STAGE_RAYGEN;
    return 1 + (stage & telling ? 1 : 0) + (has_module_name ? 2 : 0);
}

static gpulap_layer_identity identify(const gpulap_spirv *spirv, uint64_t other_code_hash, VkShaderStageFlagBits stage,
                                      const char *entry_point, const VkSpecializationInfo *specialization)
{
    gpulap_spirv_specialization constants = {0};
    if (specialization) {
        constants =
            (gpulap_spirv_specialization){specialization->mapEntryCount, (const void *)specialization->pMapEntries,
                                          specialization->dataSize, specialization->pData};
    }
    entry_point = entry_point ? entry_point : "shader";
    uint64_t constants_hash = gpulap_spirv_specialization_hash(&constants);
    gpulap_layer_identity identity = {
        .code_hash =
            gpulap_hash(entry_point, strlen(entry_point), spirv ? gpulap_spirv_code_hash(spirv) : other_code_hash),
        .specialization_hash = constants_hash * (2 * (uint64_t)stage + 1),
        .rank = rank_of(stage, false),
    };
    snprintf(identity.name, sizeof identity.name, "%s", entry_point);
    /* A mesh pipeline's grid counts task workgroups if it has that stage, but the mesh stage does the work. */
    if (spirv && (stage == VK_SHADER_STAGE_COMPUTE_BIT || (uint32_t)stage == STAGE_MESH)) {
        gpulap_spirv_stage model = stage == VK_SHADER_STAGE_COMPUTE_BIT ? GPULAP_SPIRV_COMPUTE : GPULAP_SPIRV_MESH;
        gpulap_spirv_workgroup_size(spirv, entry_point, model, &constants, identity.workgroup_size);
    }
    return identity;
}

static void add_stage(gpulap_layer_device *device, gpulap_layer_identity *whole,
                      const VkPipelineShaderStageCreateInfo *stage)
{
    gpulap_layer_object *module = gpulap_layer_object_find(device, GPULAP_LAYER_MODULES, (uint64_t)stage->module);
    const VkShaderModuleCreateInfo *code =
        gpulap_vk_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const module_identifier_info *identifier =
        gpulap_vk_chain_find(stage->pNext, (VkStructureType)MODULE_IDENTIFIER_TYPE);
    const VkDebugUtilsObjectNameInfoEXT *name =
        gpulap_vk_chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);

    gpulap_spirv *own = code && !stage->module ? gpulap_spirv_parse(code->pCode, code->codeSize) : NULL;
    gpulap_layer_identity part = identify(
        module ? module->spirv : own, identifier ? gpulap_hash(identifier->identifier, identifier->size_bytes, 0) : 0,
        stage->stage, stage->pName, stage->pSpecializationInfo);
    gpulap_spirv_destroy(own);

    part.has_module_name = gpulap_layer_object_name(module, part.name, sizeof part.name);
    if (!part.has_module_name && name && name->pObjectName && *name->pObjectName) {
        part.has_module_name = true;
        snprintf(part.name, sizeof part.name, "%s", name->pObjectName);
    }
    part.rank = rank_of(stage->stage, part.has_module_name);
    add_identity(whole, &part);
}

static void add_pipeline(gpulap_layer_device *device, VkPipeline handle, const VkPipelineShaderStageCreateInfo *stages,
                         uint32_t stage_count, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    gpulap_layer_object *pipeline = gpulap_layer_object_add(device, GPULAP_LAYER_PIPELINES, (uint64_t)handle, 0);
    for (uint32_t i = 0; pipeline && i < stage_count; i++) {
        add_stage(device, &pipeline->identity, &stages[i]);
    }
    for (uint32_t i = 0; pipeline && libraries && i < libraries->libraryCount; i++) {
        const gpulap_layer_object *library =
            gpulap_layer_object_find(device, GPULAP_LAYER_PIPELINES, (uint64_t)libraries->pLibraries[i]);
        if (library) {
            add_identity(&pipeline->identity, &library->identity);
        }
    }
}

/* Creation. A pipeline that could not be created has a null handle, whatever became of the others. */

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkShaderModule *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateShaderModule)(handle, info, allocator, created);
    gpulap_layer_object *module =
        result == VK_SUCCESS ? gpulap_layer_object_add(device, GPULAP_LAYER_MODULES, (uint64_t)*created, 0) : NULL;
    if (module) {
        module->spirv = gpulap_spirv_parse(info->pCode, info->codeSize);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator, VkPipeline *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result =
        GPULAP_LAYER_NEXT(device, CreateComputePipelines)(handle, cache, count, infos, allocator, created);
    for (uint32_t i = 0; i < count; i++) {
        add_pipeline(device, created[i], &infos[i].stage, 1, NULL);
    }
    return result;
}

/* A library without shader state may be given stages that are not valid pointers. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const VkStructureType parts_type = 1000320002; /* VkGraphicsPipelineLibraryCreateInfoEXT */
    const VkFlags shader_parts = 0x2 | 0x4;
    const struct {
        VkBaseInStructure base;
        VkFlags flags;
    } *parts = gpulap_vk_chain_find(info->pNext, parts_type);
    if (parts) {
        return parts->flags & shader_parts;
    }
    return !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(libraries && libraries->libraryCount > 0);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator, VkPipeline *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result =
        GPULAP_LAYER_NEXT(device, CreateGraphicsPipelines)(handle, cache, count, infos, allocator, created);
    for (uint32_t i = 0; i < count; i++) {
        const VkPipelineLibraryCreateInfoKHR *libraries =
            gpulap_vk_chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
        add_pipeline(device, created[i], infos[i].pStages, has_stages(&infos[i], libraries) ? infos[i].stageCount : 0,
                     libraries);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_ray_tracing(VkDevice handle, VkDeferredOperationKHR deferred,
                                                         VkPipelineCache cache, uint32_t count,
                                                         const VkRayTracingPipelineCreateInfoKHR *infos,
                                                         const VkAllocationCallbacks *allocator, VkPipeline *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateRayTracingPipelinesKHR)(handle, deferred, cache, count, infos,
                                                                              allocator, created);
    for (uint32_t i = 0; i < count && result != VK_OPERATION_DEFERRED_KHR; i++) {
        add_pipeline(device, created[i], infos[i].pStages, infos[i].stageCount, infos[i].pLibraryInfo);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_ray_tracing_nv(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                            const VkRayTracingPipelineCreateInfoNV *infos,
                                                            const VkAllocationCallbacks *allocator, VkPipeline *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result =
        GPULAP_LAYER_NEXT(device, CreateRayTracingPipelinesNV)(handle, cache, count, infos, allocator, created);
    for (uint32_t i = 0; i < count; i++) {
        add_pipeline(device, created[i], infos[i].pStages, infos[i].stageCount, NULL);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count, const shader_info *infos,
                                                     const VkAllocationCallbacks *allocator, uint64_t *created)
{
    typedef VkResult(VKAPI_PTR * function)(VkDevice, uint32_t, const shader_info *, const VkAllocationCallbacks *,
                                           uint64_t *);
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = ((function)device->next[GPULAP_LAYER_CreateShadersEXT])(handle, count, infos, allocator, created);
    for (uint32_t i = 0; i < count; i++) {
        const shader_info *info = &infos[i];
        gpulap_layer_object *shader = gpulap_layer_object_add(device, GPULAP_LAYER_SHADERS, created[i], 0);
        if (shader) {
            bool is_spirv = info->code_type == SHADER_CODE_IS_SPIRV;
            gpulap_spirv *spirv = gpulap_spirv_parse(info->code, info->code_bytes);
            shader->identity = identify(spirv, 0, info->stage, is_spirv ? info->entry_point : NULL,
                                        is_spirv ? info->specialization : NULL);
            gpulap_spirv_destroy(spirv);
        }
    }
    return result;
}

/* Binding */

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
            part.rank = rank_of(stage, part.has_module_name);
            add_identity(&whole, &part);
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

const gpulap_layer_hook gpulap_layer_pipeline_hooks[] = {
    GPULAP_LAYER_HOOK(CreateShaderModule, create_module),
    GPULAP_LAYER_HOOK(CreateComputePipelines, create_compute),
    GPULAP_LAYER_HOOK(CreateGraphicsPipelines, create_graphics),
    GPULAP_LAYER_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    GPULAP_LAYER_HOOK(CreateRayTracingPipelinesNV, create_ray_tracing_nv),
    GPULAP_LAYER_HOOK(CreateShadersEXT, create_shaders),
    GPULAP_LAYER_HOOK(CmdBindPipeline, bind_pipeline),
    GPULAP_LAYER_HOOK(CmdBindShadersEXT, bind_shaders),
    {0},
};
