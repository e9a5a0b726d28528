/* The creation of shaders and pipelines. */
#include "backends/vulkan/chain.h"
#include "capture/hash.h"
#include "inject/vulkan/objects.h"

#include <stdio.h>

/* What older headers lack */

enum {
    MODULE_IDENTIFIER_TYPE = 1000462002,
    SHADER_CODE_IS_SPIRV = 1,
    CREATE_FLAGS_2_TYPE = 1000470005,
    LIBRARY_PARTS_TYPE = 1000320002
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

/* Stages */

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
    gpulap_layer_identity part = gpulap_layer_identify(
        module ? module->spirv : own, identifier ? gpulap_hash(identifier->identifier, identifier->size_bytes, 0) : 0,
        stage->stage, stage->pName, stage->pSpecializationInfo);
    gpulap_spirv_destroy(own);

    part.has_module_name = gpulap_layer_object_name(module, part.name, sizeof part.name);
    if (!part.has_module_name && name && name->pObjectName && *name->pObjectName) {
        part.has_module_name = true;
        snprintf(part.name, sizeof part.name, "%s", name->pObjectName);
    }
    part.rank = gpulap_layer_identity_rank(stage->stage, part.has_module_name);
    gpulap_layer_identity_add(whole, &part);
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
            gpulap_layer_identity_add(&pipeline->identity, &library->identity);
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
    const VkFlags shader_parts = 0x2 | 0x4;
    const struct {
        VkBaseInStructure base;
        VkFlags flags;
    } *parts = gpulap_vk_chain_find(info->pNext, (VkStructureType)LIBRARY_PARTS_TYPE);
    if (parts) {
        return parts->flags & shader_parts;
    }
    const struct {
        VkBaseInStructure base;
        uint64_t flags;
    } *flags2 = gpulap_vk_chain_find(info->pNext, (VkStructureType)CREATE_FLAGS_2_TYPE);
    uint64_t flags = flags2 ? flags2->flags : info->flags;
    return !(flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(libraries && libraries->libraryCount > 0);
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
            shader->identity = gpulap_layer_identify(spirv, 0, info->stage, is_spirv ? info->entry_point : NULL,
                                                     is_spirv ? info->specialization : NULL);
            gpulap_spirv_destroy(spirv);
        }
    }
    return result;
}

const gpulap_layer_hook gpulap_layer_pipeline_hooks[] = {
    GPULAP_LAYER_HOOK(CreateShaderModule, create_module),
    GPULAP_LAYER_HOOK(CreateComputePipelines, create_compute),
    GPULAP_LAYER_HOOK(CreateGraphicsPipelines, create_graphics),
    GPULAP_LAYER_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    GPULAP_LAYER_HOOK(CreateRayTracingPipelinesNV, create_ray_tracing_nv),
    GPULAP_LAYER_HOOK(CreateShadersEXT, create_shaders),
    {0},
};
