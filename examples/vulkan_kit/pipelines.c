#include "vulkan_kit.h"

VkPipelineShaderStageCreateInfo kit_create_stage(const vulkan_kit *kit, VkShaderStageFlagBits stage, kit_shader shader)
{
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader.size_bytes, .pCode = shader.code};
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main"};
    KIT_CHECK(vkCreateShaderModule(kit->device, &module, NULL, &info.module));
    return info;
}

static VkDescriptorType descriptor_type(const kit_binding *binding)
{
    return binding->buffer ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

static void write_binding(const vulkan_kit *kit, VkDescriptorSet set, uint32_t index, const kit_binding *binding)
{
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = index,
                                  .descriptorCount = 1,
                                  .descriptorType = descriptor_type(binding)};
    if (binding->buffer) {
        buffer.buffer = binding->buffer->buffer;
        write.pBufferInfo = &buffer;
    } else {
        image.imageView = binding->image->view;
        write.pImageInfo = &image;
    }
    vkUpdateDescriptorSets(kit->device, 1, &write, 0, NULL);
}

static void create_set(const vulkan_kit *kit, kit_pipeline *pipeline, const kit_binding *bindings, uint32_t count)
{
    static const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, KIT_MAX_BINDINGS},
                                                 {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, KIT_MAX_BINDINGS}};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes};
    KIT_CHECK(vkCreateDescriptorPool(kit->device, &pool, NULL, &pipeline->descriptor_pool));
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pipeline->descriptor_pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &pipeline->set_layout};
    KIT_CHECK(vkAllocateDescriptorSets(kit->device, &info, &pipeline->set));
    for (uint32_t i = 0; i < count; i++) {
        write_binding(kit, pipeline->set, i, &bindings[i]);
    }
}

/* Everything but the VkPipeline itself. */
static kit_pipeline create_layout(const vulkan_kit *kit, VkPipelineBindPoint bind_point, const kit_binding *bindings)
{
    kit_pipeline pipeline = {.bind_point = bind_point};
    VkDescriptorSetLayoutBinding slots[KIT_MAX_BINDINGS];
    uint32_t count = 0;
    for (; count < KIT_MAX_BINDINGS && (bindings[count].buffer || bindings[count].image); count++) {
        slots[count] =
            (VkDescriptorSetLayoutBinding){count, descriptor_type(&bindings[count]), 1, VK_SHADER_STAGE_ALL, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = count, .pBindings = slots};
    KIT_CHECK(vkCreateDescriptorSetLayout(kit->device, &set_layout, NULL, &pipeline.set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, KIT_PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &pipeline.set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    KIT_CHECK(vkCreatePipelineLayout(kit->device, &layout, NULL, &pipeline.layout));
    if (count > 0) {
        create_set(kit, &pipeline, bindings, count);
    }
    return pipeline;
}

kit_pipeline kit_create_compute(const vulkan_kit *kit, const kit_compute_desc *desc)
{
    kit_pipeline pipeline = create_layout(kit, VK_PIPELINE_BIND_POINT_COMPUTE, desc->bindings);
    VkSpecializationMapEntry entries[KIT_MAX_CONSTANTS];
    for (uint32_t id = 0; id < KIT_MAX_CONSTANTS; id++) {
        entries[id] = (VkSpecializationMapEntry){id, id * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    }
    VkSpecializationInfo specialization = {desc->constant_count, entries, desc->constant_count * sizeof(uint32_t),
                                           desc->constants};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = kit_create_stage(kit, VK_SHADER_STAGE_COMPUTE_BIT, desc->shader),
                                        .layout = pipeline.layout};
    info.stage.pSpecializationInfo = desc->constant_count ? &specialization : NULL;
    if (desc->entry_point) {
        info.stage.pName = desc->entry_point;
    }
    KIT_CHECK(vkCreateComputePipelines(kit->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline.pipeline));
    vkDestroyShaderModule(kit->device, info.stage.module, NULL);
    kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline.pipeline, desc->name);
    return pipeline;
}

static const VkPipelineVertexInputStateCreateInfo no_vertex_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
static const VkPipelineInputAssemblyStateCreateInfo triangle_list = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
static const VkPipelineRasterizationStateCreateInfo filled = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1.0F};
static const VkPipelineMultisampleStateCreateInfo one_sample = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};

kit_pipeline kit_create_graphics(const vulkan_kit *kit, const kit_graphics_desc *desc)
{
    kit_pipeline pipeline = create_layout(kit, VK_PIPELINE_BIND_POINT_GRAPHICS, desc->bindings);
    const kit_image *image = &desc->target->image;
    VkPipelineShaderStageCreateInfo stages[] = {
        kit_create_stage(kit, VK_SHADER_STAGE_VERTEX_BIT, desc->vertex_shader),
        kit_create_stage(kit, VK_SHADER_STAGE_FRAGMENT_BIT, desc->fragment_shader)};
    VkViewport viewport = {0, 0, (float)image->extent.width, (float)image->extent.height, 0, 1};
    VkRect2D scissor = {.extent = image->extent};
    VkPipelineViewportStateCreateInfo viewports = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                   .viewportCount = 1,
                                                   .pViewports = &viewport,
                                                   .scissorCount = 1,
                                                   .pScissors = &scissor};
    VkPipelineColorBlendAttachmentState attachment = {.blendEnable = desc->additive,
                                                      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                      .colorWriteMask =
                                                          VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1,
                                                 .pAttachments = &attachment};
    VkPipelineRenderingCreateInfo rendering = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .viewMask = image->layers > 1 ? (1U << image->layers) - 1 : 0,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &image->format};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = desc->dynamic_rendering ? &rendering : NULL,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &no_vertex_input,
                                         .pInputAssemblyState = &triangle_list,
                                         .pViewportState = &viewports,
                                         .pRasterizationState = &filled,
                                         .pMultisampleState = &one_sample,
                                         .pColorBlendState = &blend,
                                         .layout = pipeline.layout,
                                         .renderPass =
                                             desc->dynamic_rendering ? VK_NULL_HANDLE : desc->target->render_pass};
    KIT_CHECK(vkCreateGraphicsPipelines(kit->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline.pipeline));
    vkDestroyShaderModule(kit->device, stages[0].module, NULL);
    vkDestroyShaderModule(kit->device, stages[1].module, NULL);
    kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline.pipeline, desc->name);
    return pipeline;
}

void kit_destroy_pipeline(const vulkan_kit *kit, const kit_pipeline *pipeline)
{
    vkDestroyPipeline(kit->device, pipeline->pipeline, NULL);
    vkDestroyPipelineLayout(kit->device, pipeline->layout, NULL);
    vkDestroyDescriptorPool(kit->device, pipeline->descriptor_pool, NULL);
    vkDestroyDescriptorSetLayout(kit->device, pipeline->set_layout, NULL);
}
