#include "vulkan_kit.h"

VkCommandPool kit_create_pool(const vulkan_kit *kit, uint32_t family)
{
    VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandPool pool = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateCommandPool(kit->device, &info, NULL, &pool));
    return pool;
}

VkCommandBuffer kit_allocate_commands(const vulkan_kit *kit, VkCommandPool pool, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool,
                                        .level = level,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    KIT_CHECK(vkAllocateCommandBuffers(kit->device, &info, &commands));
    return commands;
}

void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

void kit_begin_secondary(VkCommandBuffer commands, VkCommandBufferUsageFlags usage, const kit_target *target)
{
    VkCommandBufferInheritanceInfo inheritance = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    if (target) {
        usage |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
        inheritance.renderPass = target->render_pass;
        inheritance.framebuffer = target->framebuffer;
    }
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage, .pInheritanceInfo = &inheritance};
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer kit_begin_new(const vulkan_kit *kit, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, usage);
    return commands;
}

void kit_end(VkCommandBuffer commands)
{
    KIT_CHECK(vkEndCommandBuffer(commands));
}

void kit_begin_render_pass(VkCommandBuffer commands, const kit_target *target, VkSubpassContents contents)
{
    VkClearValue clear = {0};
    VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = target->render_pass,
                                  .framebuffer = target->framebuffer,
                                  .renderArea.extent = target->image.extent,
                                  .clearValueCount = 1,
                                  .pClearValues = &clear};
    vkCmdBeginRenderPass(commands, &info, contents);
}

void kit_bind(VkCommandBuffer commands, const kit_pipeline *pipeline)
{
    vkCmdBindPipeline(commands, pipeline->bind_point, pipeline->pipeline);
    if (pipeline->set) {
        vkCmdBindDescriptorSets(commands, pipeline->bind_point, pipeline->layout, 0, 1, &pipeline->set, 0, NULL);
    }
}

void kit_push(VkCommandBuffer commands, const kit_pipeline *pipeline, const void *values, uint32_t size_bytes)
{
    vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_ALL, 0, size_bytes, values);
}

void kit_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

void kit_compute_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void kit_discard_image(VkCommandBuffer commands, const kit_image *image)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image->image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, image->layers}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
}

void kit_copy_image_to_buffer(VkCommandBuffer commands, const kit_image *image, const kit_buffer *buffer)
{
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->layers},
                                .imageExtent = {image->extent.width, image->extent.height, 1}};
    vkCmdCopyImageToBuffer(commands, image->image, VK_IMAGE_LAYOUT_GENERAL, buffer->buffer, 1, &region);
}

VkFence kit_create_fence(const vulkan_kit *kit)
{
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateFence(kit->device, &info, NULL, &fence));
    return fence;
}

void kit_wait(const vulkan_kit *kit, VkFence fence)
{
    KIT_CHECK(vkWaitForFences(kit->device, 1, &fence, VK_TRUE, UINT64_MAX));
    KIT_CHECK(vkResetFences(kit->device, 1, &fence));
}

void kit_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence)
{
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    KIT_CHECK(vkQueueSubmit(queue, 1, &info, fence));
}

void kit_submit_and_wait(const vulkan_kit *kit, VkCommandBuffer commands)
{
    VkFence fence = kit_create_fence(kit);
    kit_submit(kit->queue, commands, fence);
    kit_wait(kit, fence);
    vkDestroyFence(kit->device, fence, NULL);
}
