#include "vulkan_kit.h"

#include <string.h>

/* Takes a memory type with the `preferred` flags as well, where there is one. */
static VkDeviceMemory allocate(const vulkan_kit *kit, const VkMemoryRequirements *requirements,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(kit->physical_device, &properties);
    const VkMemoryPropertyFlags wishes[] = {required | preferred, required};
    for (size_t wish = 0; wish < sizeof wishes / sizeof *wishes; wish++) {
        for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
            if ((requirements->memoryTypeBits >> type & 1U) &&
                (properties.memoryTypes[type].propertyFlags & wishes[wish]) == wishes[wish]) {
                VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                             .allocationSize = requirements->size,
                                             .memoryTypeIndex = type};
                VkDeviceMemory memory = VK_NULL_HANDLE;
                KIT_CHECK(vkAllocateMemory(kit->device, &info, NULL, &memory));
                return memory;
            }
        }
    }
    kit_fail("%s has no memory type with the flags 0x%x", kit->properties.deviceName, required);
}

static kit_buffer create_buffer(const vulkan_kit *kit, VkDeviceSize size_bytes, VkMemoryPropertyFlags required,
                                VkMemoryPropertyFlags preferred)
{
    kit_buffer buffer = {.size_bytes = size_bytes};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size_bytes,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &buffer.buffer));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(kit->device, buffer.buffer, &requirements);
    buffer.memory = allocate(kit, &requirements, required, preferred);
    KIT_CHECK(vkBindBufferMemory(kit->device, buffer.buffer, buffer.memory, 0));
    return buffer;
}

kit_buffer kit_create_host_buffer(const vulkan_kit *kit, VkDeviceSize size_bytes)
{
    kit_buffer buffer =
        create_buffer(kit, size_bytes, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                      VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    KIT_CHECK(vkMapMemory(kit->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    memset(buffer.mapped, 0, (size_t)size_bytes);
    return buffer;
}

kit_buffer kit_create_device_buffer(const vulkan_kit *kit, VkDeviceSize size_bytes)
{
    return create_buffer(kit, size_bytes, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

void kit_destroy_buffer(const vulkan_kit *kit, const kit_buffer *buffer)
{
    vkDestroyBuffer(kit->device, buffer->buffer, NULL);
    vkFreeMemory(kit->device, buffer->memory, NULL);
}

kit_image kit_create_image(const vulkan_kit *kit, const kit_image_desc *desc)
{
    kit_image image = {.format = desc->format ? desc->format : VK_FORMAT_R8G8B8A8_UNORM,
                       .extent = {desc->width, desc->height},
                       .layers = desc->layers ? desc->layers : 1};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = image.format,
                              .extent = {desc->width, desc->height, 1},
                              .mipLevels = 1,
                              .arrayLayers = image.layers,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = desc->usage | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    KIT_CHECK(vkCreateImage(kit->device, &info, NULL, &image.image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(kit->device, image.image, &requirements);
    image.memory = allocate(kit, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    KIT_CHECK(vkBindImageMemory(kit->device, image.image, image.memory, 0));

    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.image,
                                  .viewType = image.layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, image.layers}};
    KIT_CHECK(vkCreateImageView(kit->device, &view, NULL, &image.view));
    return image;
}

void kit_destroy_image(const vulkan_kit *kit, const kit_image *image)
{
    vkDestroyImageView(kit->device, image->view, NULL);
    vkDestroyImage(kit->device, image->image, NULL);
    vkFreeMemory(kit->device, image->memory, NULL);
}

static VkRenderPass create_render_pass(const vulkan_kit *kit, const kit_image *image)
{
    const VkAccessFlags attachment_access = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    VkAttachmentDescription attachment = {.format = image->format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                          .initialLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkAttachmentReference reference = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
    VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
         VK_ACCESS_MEMORY_WRITE_BIT, attachment_access, 0},
        {0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
         attachment_access, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, 0}};
    uint32_t view_mask = (1U << image->layers) - 1;
    VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1, .pViewMasks = &view_mask};
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .pNext = image->layers > 1 ? &multiview : NULL,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 2,
                                   .pDependencies = dependencies};
    VkRenderPass render_pass = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateRenderPass(kit->device, &info, NULL, &render_pass));
    return render_pass;
}

kit_target kit_create_target(const vulkan_kit *kit, const kit_image_desc *desc)
{
    kit_target target = {.image = kit_create_image(kit, desc)};
    target.render_pass = create_render_pass(kit, &target.image);
    VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = target.render_pass,
                                    .attachmentCount = 1,
                                    .pAttachments = &target.image.view,
                                    .width = desc->width,
                                    .height = desc->height,
                                    .layers = 1};
    KIT_CHECK(vkCreateFramebuffer(kit->device, &info, NULL, &target.framebuffer));
    return target;
}

void kit_destroy_target(const vulkan_kit *kit, const kit_target *target)
{
    vkDestroyFramebuffer(kit->device, target->framebuffer, NULL);
    vkDestroyRenderPass(kit->device, target->render_pass, NULL);
    kit_destroy_image(kit, &target->image);
}
