/* Mesh shaders, pipeline libraries, draws that bring their own count, ray tracing and shader objects. */
#include "scenario.h"

#include "count.rgen.h"
#include "cover.mesh.h"

static const VkPipelineVertexInputStateCreateInfo no_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
static const VkPipelineInputAssemblyStateCreateInfo triangle_list = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};

/* Takes the place of the canvas's pipeline. `stage` comes before the fragment shader. */
static void replace_paint(const vulkan_kit *kit, canvas *picture, VkPipelineShaderStageCreateInfo stage,
                          const void *next, VkPipelineCreateFlags flags)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        stage, kit_create_stage(kit, VK_SHADER_STAGE_FRAGMENT_BIT, canvas_fragment_shader)};
    VkPipelineViewportStateCreateInfo viewports = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                   .viewportCount = 1,
                                                   .pViewports = &(VkViewport){0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, 0, 1},
                                                   .scissorCount = 1,
                                                   .pScissors = &(VkRect2D){.extent = picture->target.image.extent}};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState add_red = {.blendEnable = VK_TRUE,
                                                   .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                   .colorWriteMask = VK_COLOR_COMPONENT_R_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1,
                                                 .pAttachments = &add_red};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = next,
                                         .flags = flags,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pViewportState = &viewports,
                                         .pRasterizationState = &rasterization,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = picture->paint.layout,
                                         .renderPass = picture->target.render_pass};
    vkDestroyPipeline(kit->device, picture->paint.pipeline, NULL);
    KIT_CHECK(vkCreateGraphicsPipelines(kit->device, VK_NULL_HANDLE, 1, &info, NULL, &picture->paint.pipeline));
    vkDestroyShaderModule(kit->device, stages[0].module, NULL);
    vkDestroyShaderModule(kit->device, stages[1].module, NULL);
}

static VkCommandBuffer begin_painting(const vulkan_kit *kit, const canvas *picture)
{
    VkCommandBuffer commands = kit_begin_new(kit, 0);
    kit_begin_render_pass(commands, &picture->target, VK_SUBPASS_CONTENTS_INLINE);
    kit_bind(commands, &picture->paint);
    return commands;
}

static void end_painting(const vulkan_kit *kit, VkCommandBuffer commands, const canvas *picture, uint32_t triangles)
{
    vkCmdEndRenderPass(commands);
    finish(kit, commands);
    canvas_check_and_destroy(kit, picture, triangles);
}

/* A direct and an indirect draw of the pipeline "meshlets". */
static void mesh_shaders(void)
{
    static const VkPhysicalDeviceVulkan13Features local_size_id = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    static const VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        .pNext = (void *)&local_size_id,
        .meshShader = VK_TRUE};
    vulkan_kit kit = open_device(3, LIST("VK_EXT_mesh_shader"), &features);
    canvas picture = canvas_create(&kit, "mesh pass", 1, false);
    replace_paint(&kit, &picture,
                  kit_create_stage(&kit, VK_SHADER_STAGE_MESH_BIT_EXT, (kit_shader)KIT_SHADER(cover_mesh)), NULL, 0);
    kit_name(&kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)picture.paint.pipeline, "meshlets");
    kit_buffer grid = kit_create_host_buffer(&kit, sizeof(VkDrawMeshTasksIndirectCommandEXT));
    *(VkDrawMeshTasksIndirectCommandEXT *)grid.mapped = (VkDrawMeshTasksIndirectCommandEXT){2, 1, 1};

    VkCommandBuffer commands = begin_painting(&kit, &picture);
    KIT_FUNCTION(&kit, vkCmdDrawMeshTasksEXT)(commands, 3, 2, 1);
    KIT_FUNCTION(&kit, vkCmdDrawMeshTasksIndirectEXT)(commands, grid.buffer, 0, 1, 0);
    end_painting(&kit, commands, &picture, 8);
    kit_destroy_buffer(&kit, &grid);
    kit_destroy(&kit);
}

/* An unnamed pipeline that has no stages of its own, but is linked from a library. */
static void pipeline_library(void)
{
    static const VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
        .graphicsPipelineLibrary = VK_TRUE};
    static const VkGraphicsPipelineLibraryCreateInfoEXT all_but_input = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    static const VkGraphicsPipelineLibraryCreateInfoEXT only_input = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
    vulkan_kit kit = open_device(3, LIST("VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"), &features);
    canvas picture = canvas_create(&kit, "linked pass", 1, false);
    replace_paint(&kit, &picture, kit_create_stage(&kit, VK_SHADER_STAGE_VERTEX_BIT, canvas_vertex_shader),
                  &all_but_input, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    VkPipeline library = picture.paint.pipeline;
    VkPipelineLibraryCreateInfoKHR libraries = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                .pNext = &only_input,
                                                .libraryCount = 1,
                                                .pLibraries = &library};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = &libraries,
                                         .pVertexInputState = &no_input,
                                         .pInputAssemblyState = &triangle_list,
                                         .layout = picture.paint.layout};
    KIT_CHECK(vkCreateGraphicsPipelines(kit.device, VK_NULL_HANDLE, 1, &info, NULL, &picture.paint.pipeline));

    VkCommandBuffer commands = begin_painting(&kit, &picture);
    vkCmdDraw(commands, 3, 1, 0, 0);
    end_painting(&kit, commands, &picture, 1);
    vkDestroyPipeline(kit.device, library, NULL);
    kit_destroy(&kit);
}

/* One draw, where up to five are allowed. */
static void indirect_count(void)
{
    static const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .drawIndirectCount = VK_TRUE};
    typedef struct parameters {
        uint32_t count;
        VkDrawIndirectCommand draws[5];
    } parameters;
    vulkan_kit kit = open_promoted(LIST("VK_KHR_draw_indirect_count"), variant_is("khr") ? NULL : &features);
    canvas picture = canvas_create(&kit, "counted pass", 1, false);
    kit_buffer buffer = kit_create_host_buffer(&kit, sizeof(parameters));
    *(parameters *)buffer.mapped = (parameters){1, {{3, 2, 0, 0}, {3, 9, 0, 0}}};

    VkCommandBuffer commands = begin_painting(&kit, &picture);
    PFN_vkCmdDrawIndirectCount draw = PROMOTED(&kit, vkCmdDrawIndirectCount);
    draw(commands, buffer.buffer, offsetof(parameters, draws), buffer.buffer, 0, 5, sizeof(VkDrawIndirectCommand));
    end_painting(&kit, commands, &picture, 2);
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy(&kit);
}

/* The kit's buffers have no device address. This one takes the first memory type that the host sees coherently. */
static kit_buffer create_binding_table(const vulkan_kit *kit, VkDeviceSize size_bytes)
{
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    kit_buffer table = {.size_bytes = size_bytes};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size_bytes,
                               .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &table.buffer));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(kit->device, table.buffer, &requirements);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(kit->physical_device, &memory);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &flags, .allocationSize = requirements.size};
    while ((memory.memoryTypes[allocation.memoryTypeIndex].propertyFlags & wanted) != wanted) {
        allocation.memoryTypeIndex++;
    }
    KIT_CHECK(vkAllocateMemory(kit->device, &allocation, NULL, &table.memory));
    KIT_CHECK(vkBindBufferMemory(kit->device, table.buffer, table.memory, 0));
    KIT_CHECK(vkMapMemory(kit->device, table.memory, 0, VK_WHOLE_SIZE, 0, &table.mapped));
    return table;
}

static VkPipeline create_ray_pipeline(const vulkan_kit *kit, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stage =
        kit_create_stage(kit, VK_SHADER_STAGE_RAYGEN_BIT_KHR, (kit_shader)KIT_SHADER(count_rgen));
    VkRayTracingShaderGroupCreateInfoKHR group = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                  .closestHitShader = VK_SHADER_UNUSED_KHR,
                                                  .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                  .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                              .stageCount = 1,
                                              .pStages = &stage,
                                              .groupCount = 1,
                                              .pGroups = &group,
                                              .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    PFN_vkCreateRayTracingPipelinesKHR create = KIT_FUNCTION(kit, vkCreateRayTracingPipelinesKHR);
    KIT_CHECK(create(kit->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(kit->device, stage.module, NULL);
    kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "rays");
    return pipeline;
}

/* "rays" launches 8 x 4 x 2, and then the compute pipeline that was bound before it is dispatched. */
static void ray_tracing(void)
{
    enum {
        HANDLE_BYTES = 32,
        TABLE_ALIGNMENT_BYTES = 64 /* the largest that a driver may ask for */
    };
    static const VkPhysicalDeviceVulkan12Features addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE};
    static const VkPhysicalDeviceRayTracingPipelineFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .pNext = (void *)&addresses,
        .rayTracingPipeline = VK_TRUE};
    vulkan_kit kit = open_device(
        3, LIST("VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"),
        &features);
    kernel denoise = kernel_create(&kit, "denoise");
    kernel rays = kernel_create(&kit, NULL);
    vkDestroyPipeline(kit.device, rays.pipeline.pipeline, NULL);
    rays.pipeline.pipeline = create_ray_pipeline(&kit, rays.pipeline.layout);
    rays.pipeline.bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;

    kit_buffer table = create_binding_table(&kit, TABLE_ALIGNMENT_BYTES + HANDLE_BYTES);
    VkDeviceAddress address = vkGetBufferDeviceAddress(
        kit.device,
        &(VkBufferDeviceAddressInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = table.buffer});
    VkDeviceSize offset = -address % TABLE_ALIGNMENT_BYTES;
    PFN_vkGetRayTracingShaderGroupHandlesKHR get_handles = KIT_FUNCTION(&kit, vkGetRayTracingShaderGroupHandlesKHR);
    KIT_CHECK(get_handles(kit.device, rays.pipeline.pipeline, 0, 1, HANDLE_BYTES, (char *)table.mapped + offset));
    const VkStridedDeviceAddressRegionKHR generation = {address + offset, HANDLE_BYTES, HANDLE_BYTES};
    const VkStridedDeviceAddressRegionKHR none = {0};

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_bind(commands, &denoise);
    kit_bind(commands, &rays.pipeline);
    KIT_FUNCTION(&kit, vkCmdTraceRaysKHR)(commands, &generation, &none, &none, &none, 8, 4, 2);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         0, 0, NULL, 0, NULL, 0, NULL);
    vkCmdDispatch(commands, denoise.workgroups, 1, 1);
    kit_barrier(commands);
    finish(&kit, commands);

    EXPECT(*(const uint32_t *)rays.results.mapped == 8 * 4 * 2);
    kit_destroy_buffer(&kit, &table);
    kit_destroy_buffer(&kit, &rays.results);
    kit_destroy_pipeline(&kit, &rays.pipeline);
    kernel_check_and_destroy(&kit, &denoise, 1);
    kit_destroy(&kit);
}

/* What the scenario needs of VK_EXT_shader_object, which is newer than the oldest headers that it is built with. */
enum {
    SHADER_OBJECT_FEATURES_TYPE = 1000482000,
    SHADER_CREATE_INFO_TYPE = 1000482002,
    SHADER_OBJECT_TYPE = 1000482000,
    SHADER_CODE_IS_SPIRV = 1
};
typedef struct shader_object_features {
    uint32_t type;
    void *next;
    VkBool32 shader_object;
} shader_object_features;
typedef struct shader_create_info {
    uint32_t type;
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
    uint32_t push_range_count;
    const VkPushConstantRange *push_ranges;
    const VkSpecializationInfo *specialization;
} shader_create_info;
typedef VkResult (*create_shaders_function)(VkDevice, uint32_t, const shader_create_info *, const void *, uint64_t *);
typedef void (*bind_shaders_function)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *, const uint64_t *);
typedef void (*destroy_shader_function)(VkDevice, uint64_t, const void *);

/* A dispatch of the pipeline "pipeline", then one of the shader object "shader object". */
static void shader_objects(void)
{
    static const shader_object_features features = {SHADER_OBJECT_FEATURES_TYPE, NULL, VK_TRUE};
    vulkan_kit kit = open_device(3, LIST("VK_EXT_shader_object"), &features);
    kernel work = kernel_create(&kit, "pipeline");
    shader_create_info info = {.type = SHADER_CREATE_INFO_TYPE,
                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                               .code_type = SHADER_CODE_IS_SPIRV,
                               .code_bytes = kernel_shader.size_bytes,
                               .code = kernel_shader.code,
                               .entry_point = "main",
                               .set_layout_count = 1,
                               .set_layouts = &work.pipeline.set_layout,
                               .push_range_count = 1,
                               .push_ranges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, KIT_PUSH_BYTES}};
    uint64_t shader = 0;
    KIT_CHECK(((create_shaders_function)vkGetDeviceProcAddr(kit.device, "vkCreateShadersEXT"))(kit.device, 1, &info,
                                                                                               NULL, &shader));
    kit_name(&kit, (VkObjectType)SHADER_OBJECT_TYPE, shader, "shader object");

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_step(commands, &work);
    ((bind_shaders_function)vkGetDeviceProcAddr(kit.device, "vkCmdBindShadersEXT"))(commands, 1, &info.stage, &shader);
    vkCmdDispatch(commands, work.workgroups, 1, 1);
    kit_barrier(commands);
    finish(&kit, commands);

    ((destroy_shader_function)vkGetDeviceProcAddr(kit.device, "vkDestroyShaderEXT"))(kit.device, shader, NULL);
    kernel_check_and_destroy(&kit, &work, 2);
    kit_destroy(&kit);
}

const scenario extension_scenarios[] = {
    SCENARIO(mesh_shaders), SCENARIO(pipeline_library), SCENARIO(indirect_count),
    SCENARIO(ray_tracing),  SCENARIO(shader_objects),   {0},
};
