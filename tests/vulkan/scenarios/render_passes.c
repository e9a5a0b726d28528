/* The ways to make a render pass. Each scenario has one pass, in a label "scene", with 3 draws of 4 triangles in all.
 */
#include "scenario.h"

static const VkPhysicalDeviceMultiviewFeatures multiview_feature = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES, .multiview = VK_TRUE};
static const VkPhysicalDeviceDynamicRenderingFeatures dynamic_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES,
    .pNext = (void *)&multiview_feature,
    .dynamicRendering = VK_TRUE};

static vulkan_kit open_dynamic(void)
{
    return open_promoted(LIST("VK_KHR_dynamic_rendering", "VK_KHR_depth_stencil_resolve", "VK_KHR_create_renderpass2"),
                         &dynamic_features);
}

static uint32_t views_of_variant(void)
{
    return variant_is("multiview") ? 3 : 1;
}

static void draw_part(VkCommandBuffer commands, const canvas *picture, uint32_t part)
{
    canvas_draw(commands, picture, 1, part == 2 ? 2 : 1);
}

static void draw_all(VkCommandBuffer commands, const canvas *picture)
{
    for (uint32_t part = 0; part < 3; part++) {
        draw_part(commands, picture, part);
    }
}

static VkCommandBuffer begin_scene(const vulkan_kit *kit, const canvas *picture)
{
    VkCommandBuffer commands = kit_begin_new(kit, 0);
    kit_discard_image(commands, &picture->target.image);
    kit_begin_label(kit, commands, "scene");
    return commands;
}

/* Submits the batch twice, with "after" at the end of its last command buffer. */
static void end_scene(vulkan_kit *kit, const canvas *picture, const VkCommandBuffer *batch, uint32_t count)
{
    kernel after = kernel_create(kit, "after");
    kit_end_label(kit, batch[count - 1]);
    kernel_step(batch[count - 1], &after);
    kit_end(batch[count - 1]);
    submit_together(kit, batch, count);
    submit_together(kit, batch, count);
    canvas_check_and_destroy(kit, picture, 4);
    kernel_check_and_destroy(kit, &after, 2);
    kit_destroy(kit);
}

static void render_pass(void)
{
    vulkan_kit kit = open_device(1, NULL, &multiview_feature);
    canvas picture = canvas_create(&kit, NULL, views_of_variant(), false);
    VkCommandBuffer commands = begin_scene(&kit, &picture);
    kit_begin_render_pass(commands, &picture.target, VK_SUBPASS_CONTENTS_INLINE);
    draw_all(commands, &picture);
    vkCmdEndRenderPass(commands);
    end_scene(&kit, &picture, &commands, 1);
}

/* Three subpasses, of which only the first has an attachment. */
static void replace_render_pass(const vulkan_kit *kit, kit_target *target)
{
    VkAttachmentDescription2 attachment = {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                           .format = target->image.format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkAttachmentReference2 reference = {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2,
                                        .layout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription2 empty = {.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                   .viewMask = target->image.layers > 1 ? (1U << target->image.layers) - 1 : 0};
    VkSubpassDescription2 subpasses[] = {empty, empty, empty};
    subpasses[0].colorAttachmentCount = 1;
    subpasses[0].pColorAttachments = &reference;
    VkRenderPassCreateInfo2 info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                    .attachmentCount = 1,
                                    .pAttachments = &attachment,
                                    .subpassCount = 3,
                                    .pSubpasses = subpasses};
    vkDestroyFramebuffer(kit->device, target->framebuffer, NULL);
    vkDestroyRenderPass(kit->device, target->render_pass, NULL);
    KIT_CHECK(PROMOTED(kit, vkCreateRenderPass2)(kit->device, &info, NULL, &target->render_pass));
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = target->render_pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &target->image.view,
                                           .width = CANVAS_WIDTH,
                                           .height = CANVAS_HEIGHT,
                                           .layers = 1};
    KIT_CHECK(vkCreateFramebuffer(kit->device, &framebuffer, NULL, &target->framebuffer));
}

static void render_pass2(void)
{
    const VkSubpassBeginInfo inline_contents = {.sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
    const VkSubpassBeginInfo secondary_contents = {.sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO,
                                                   .contents = VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS};
    const VkSubpassEndInfo end = {.sType = VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    const VkClearValue black = {.color.float32 = {0}};
    vulkan_kit kit = open_promoted(LIST("VK_KHR_create_renderpass2"), &multiview_feature);
    canvas picture = canvas_create_target(&kit, views_of_variant());
    replace_render_pass(&kit, &picture.target);
    canvas_create_paint(&kit, &picture, false);
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = picture.target.render_pass,
                                   .framebuffer = picture.target.framebuffer,
                                   .renderArea.extent = picture.target.image.extent,
                                   .clearValueCount = 1,
                                   .pClearValues = &black};

    VkCommandBuffer commands = begin_scene(&kit, &picture);
    PROMOTED(&kit, vkCmdBeginRenderPass2)(commands, &begin, &inline_contents);
    draw_all(commands, &picture);
    PROMOTED(&kit, vkCmdNextSubpass2)(commands, &inline_contents, &end);
    PROMOTED(&kit, vkCmdNextSubpass2)(commands, &secondary_contents, &end);
    PROMOTED(&kit, vkCmdEndRenderPass2)(commands, &end);
    end_scene(&kit, &picture, &commands, 1);
}

/* A secondary for each draw. */
static void subpass_of_secondaries(void)
{
    vulkan_kit kit = open_device(1, NULL, &multiview_feature);
    canvas picture = canvas_create(&kit, NULL, views_of_variant(), false);
    VkCommandBufferUsageFlags usage = variant_is("simultaneous") ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0;
    VkCommandBuffer inner[3];
    for (uint32_t part = 0; part < 3; part++) {
        inner[part] = begin_secondary(&kit, usage, &picture.target);
        draw_part(inner[part], &picture, part);
        kit_end(inner[part]);
    }
    VkCommandBuffer commands = begin_scene(&kit, &picture);
    kit_begin_render_pass(commands, &picture.target, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, inner);
    vkCmdExecuteCommands(commands, 2, inner + 1);
    vkCmdEndRenderPass(commands);
    end_scene(&kit, &picture, &commands, 1);
}

static void begin_rendering(const vulkan_kit *kit, VkCommandBuffer commands, const canvas *picture,
                            VkRenderingFlags flags)
{
    const kit_image *image = &picture->target.image;
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = image->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .flags = flags,
                            .renderArea.extent = image->extent,
                            .layerCount = 1,
                            .viewMask = image->layers > 1 ? (1U << image->layers) - 1 : 0,
                            .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    PROMOTED(kit, vkCmdBeginRendering)(commands, &info);
}

static void dynamic_rendering(void)
{
    vulkan_kit kit = open_dynamic();
    canvas picture = canvas_create(&kit, NULL, views_of_variant(), true);
    VkCommandBuffer commands = begin_scene(&kit, &picture);
    begin_rendering(&kit, commands, &picture, 0);
    draw_all(commands, &picture);
    PROMOTED(&kit, vkCmdEndRendering)(commands);
    end_scene(&kit, &picture, &commands, 1);
}

/* The pass is suspended after each draw, and resumed in the next command buffer or, by variant, in the same one. */
static void suspended(void)
{
    static const VkRenderingFlags flags[] = {VK_RENDERING_SUSPENDING_BIT,
                                             VK_RENDERING_RESUMING_BIT | VK_RENDERING_SUSPENDING_BIT,
                                             VK_RENDERING_RESUMING_BIT};
    vulkan_kit kit = open_dynamic();
    canvas picture = canvas_create(&kit, NULL, 1, true);
    VkCommandBuffer batch[3] = {begin_scene(&kit, &picture)};
    uint32_t last = 0;
    for (uint32_t part = 0; part < 3; part++) {
        if (part > 0 && !variant_is("in_one_buffer")) {
            kit_end(batch[last]);
            batch[++last] = kit_begin_new(&kit, 0);
        }
        begin_rendering(&kit, batch[last], &picture, flags[part]);
        draw_part(batch[last], &picture, part);
        PROMOTED(&kit, vkCmdEndRendering)(batch[last]);
    }
    end_scene(&kit, &picture, batch, last + 1);
}

const scenario render_pass_scenarios[] = {
    SCENARIO(render_pass),       SCENARIO(render_pass2), SCENARIO(subpass_of_secondaries),
    SCENARIO(dynamic_rendering), SCENARIO(suspended),    {0},
};
