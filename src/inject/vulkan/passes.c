/* Render passes of both kinds, and the objects that give them their names and views. */
#include "backends/vulkan/chain.h"
#include "inject/vulkan/buffers.h"
#include "inject/vulkan/objects.h"

#include <stdio.h>
#include <string.h>

/* Objects */

static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice handle, const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator, VkImageView *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateImageView)(handle, info, allocator, created);
    gpulap_layer_object *view =
        result == VK_SUCCESS ? gpulap_layer_object_add(device, GPULAP_LAYER_VIEWS, (uint64_t)*created, 0) : NULL;
    if (view) {
        view->view.image = (uint64_t)info->image;
        view->view.format = info->format;
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_framebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator, VkFramebuffer *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateFramebuffer)(handle, info, allocator, created);
    uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    gpulap_layer_object *framebuffer =
        result == VK_SUCCESS ? gpulap_layer_object_add(device, GPULAP_LAYER_FRAMEBUFFERS, (uint64_t)*created, count)
                             : NULL;
    if (framebuffer) {
        framebuffer->size = (VkExtent2D){info->width, info->height};
        for (uint32_t i = 0; i < count; i++) {
            framebuffer->items[i] = (uint64_t)info->pAttachments[i];
        }
    }
    return result;
}

static gpulap_layer_object *add_render_pass(gpulap_layer_device *device, VkResult result, const VkRenderPass *created,
                                            uint32_t mask_count)
{
    return result == VK_SUCCESS
               ? gpulap_layer_object_add(device, GPULAP_LAYER_RENDER_PASSES, (uint64_t)*created, mask_count)
               : NULL;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator, VkRenderPass *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateRenderPass)(handle, info, allocator, created);
    const VkRenderPassMultiviewCreateInfo *multiview =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    uint32_t count = multiview ? multiview->subpassCount : 0;
    gpulap_layer_object *pass = add_render_pass(device, result, created, count);
    for (uint32_t i = 0; pass && i < count; i++) {
        pass->items[i] = multiview->pViewMasks[i];
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                                          const VkAllocationCallbacks *allocator, VkRenderPass *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateRenderPass2)(handle, info, allocator, created);
    gpulap_layer_object *pass = add_render_pass(device, result, created, info->subpassCount);
    for (uint32_t i = 0; pass && i < info->subpassCount; i++) {
        pass->items[i] = info->pSubpasses[i].viewMask;
    }
    return result;
}

uint32_t gpulap_layer_view_mask(gpulap_layer_device *device, uint64_t render_pass, uint32_t subpass)
{
    const gpulap_layer_object *pass = gpulap_layer_object_find(device, GPULAP_LAYER_RENDER_PASSES, render_pass);
    return pass && subpass < pass->item_count ? (uint32_t)pass->items[subpass] : 0;
}

/* Names */

typedef struct pass_name {
    char text[GPULAP_MAX_NAME_BYTES + 2];
    size_t length;
    bool is_users;
} pass_name;

static void append(pass_name *name, const char *text)
{
    size_t length = strnlen(text, sizeof name->text - 1 - name->length);
    memcpy(name->text + name->length, text, length);
    name->length += length;
    name->text[name->length] = '\0';
}

static const char *format_name(VkFormat format)
{
    static const struct {
        uint32_t format;
        const char *name;
    } names[] = {
#include "inject/vulkan/formats.inc"
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (names[i].format == (uint32_t)format) {
            return names[i].name;
        }
    }
    return "image";
}

static void add_attachment(gpulap_layer_device *device, pass_name *name, uint64_t handle)
{
    gpulap_layer_object *view = gpulap_layer_object_find(device, GPULAP_LAYER_VIEWS, handle);
    if (!view) {
        return;
    }
    char own[128];
    bool is_named = gpulap_layer_object_name(view, own, sizeof own) ||
                    gpulap_layer_object_name(gpulap_layer_object_find(device, GPULAP_LAYER_IMAGES, view->view.image),
                                             own, sizeof own);
    append(name, name->length ? "+" : "");
    append(name, is_named ? own : format_name(view->view.format));
    name->is_users |= is_named;
}

static void add_size(pass_name *name, VkExtent2D size)
{
    char text[32];
    snprintf(text, sizeof text, " %ux%u", size.width, size.height);
    append(name, name->length ? "" : "no attachments");
    append(name, text);
}

static const gpulap_site *site_of(const gpulap_layer_device *device, const pass_name *name)
{
    return gpulap_site_intern(device->timing->session,
                              &GPULAP_SITE_DESC(.kind = GPULAP_KIND_RENDER_PASS, .name = name->text,
                                                .api = GPULAP_VK_API, .is_unnamed = !name->is_users));
}

static const gpulap_site *render_pass_site(gpulap_layer_device *device, const VkRenderPassBeginInfo *info)
{
    gpulap_layer_object *pass =
        gpulap_layer_object_find(device, GPULAP_LAYER_RENDER_PASSES, (uint64_t)info->renderPass);
    gpulap_layer_object *framebuffer =
        gpulap_layer_object_find(device, GPULAP_LAYER_FRAMEBUFFERS, (uint64_t)info->framebuffer);
    pass_name name = {0};
    name.is_users = gpulap_layer_object_name(pass, name.text, sizeof name.text) ||
                    gpulap_layer_object_name(framebuffer, name.text, sizeof name.text);
    if (name.is_users) {
        return site_of(device, &name);
    }
    const VkRenderPassAttachmentBeginInfo *imageless =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    for (uint32_t i = 0; imageless && i < imageless->attachmentCount; i++) {
        add_attachment(device, &name, (uint64_t)imageless->pAttachments[i]);
    }
    for (uint32_t i = 0; framebuffer && i < framebuffer->item_count; i++) {
        add_attachment(device, &name, framebuffer->items[i]);
    }
    add_size(&name, framebuffer ? framebuffer->size : info->renderArea.extent);
    return site_of(device, &name);
}

static const gpulap_site *rendering_site(gpulap_layer_device *device, const VkRenderingInfo *info)
{
    pass_name name = {0};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        add_attachment(device, &name, (uint64_t)info->pColorAttachments[i].imageView);
    }
    /* Where there are both, they are the same view. */
    VkImageView depth = info->pDepthAttachment ? info->pDepthAttachment->imageView : VK_NULL_HANDLE;
    VkImageView stencil = info->pStencilAttachment ? info->pStencilAttachment->imageView : VK_NULL_HANDLE;
    add_attachment(device, &name, (uint64_t)(depth ? depth : stencil));
    add_size(&name, info->renderArea.extent);
    return site_of(device, &name);
}

/* Commands */

static void before_render_pass(gpulap_layer_buffer *buffer, const VkRenderPassBeginInfo *info)
{
    if (buffer->commands.recording) {
        gpulap_vk_commands_before_pass(&buffer->commands, render_pass_site(buffer->device, info), 0);
        buffer->bound.render_pass = (uint64_t)info->renderPass;
        buffer->bound.subpass = 0;
    }
}

static void enter_next_subpass(gpulap_layer_buffer *buffer)
{
    if (buffer->commands.recording) {
        uint32_t mask = gpulap_layer_view_mask(buffer->device, buffer->bound.render_pass, buffer->bound.subpass++);
        gpulap_vk_commands_enter_subpass(&buffer->commands, mask);
    }
}

static void after_pass(gpulap_layer_buffer *buffer)
{
    if (buffer->commands.recording) {
        gpulap_vk_commands_after_pass(&buffer->commands);
    }
}

static VKAPI_ATTR void VKAPI_CALL begin_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                                    VkSubpassContents contents)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    before_render_pass(buffer, info);
    GPULAP_LAYER_RECORD(buffer, CmdBeginRenderPass, info, contents);
    enter_next_subpass(buffer);
}

static VKAPI_ATTR void VKAPI_CALL begin_render_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                                     const VkSubpassBeginInfo *subpass)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    before_render_pass(buffer, info);
    GPULAP_LAYER_RECORD(buffer, CmdBeginRenderPass2, info, subpass);
    enter_next_subpass(buffer);
}

static VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    GPULAP_LAYER_RECORD(buffer, CmdNextSubpass, contents);
    enter_next_subpass(buffer);
}

static VKAPI_ATTR void VKAPI_CALL next_subpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                                                const VkSubpassEndInfo *end)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    GPULAP_LAYER_RECORD(buffer, CmdNextSubpass2, begin, end);
    enter_next_subpass(buffer);
}

static VKAPI_ATTR void VKAPI_CALL begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_before_pass(&buffer->commands, rendering_site(buffer->device, info), info->flags);
    }
    GPULAP_LAYER_RECORD(buffer, CmdBeginRendering, info);
    if (buffer->commands.recording) {
        gpulap_vk_commands_enter_subpass(&buffer->commands, info->viewMask);
    }
}

#define END_HOOK(function, name, parameters, arguments)                                                                \
    static VKAPI_ATTR void VKAPI_CALL function parameters                                                              \
    {                                                                                                                  \
        gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);                                                  \
        GPULAP_LAYER_RECORD_AS(parameters, buffer, name, handle, arguments);                                           \
        after_pass(buffer);                                                                                            \
    }

END_HOOK(end_render_pass, CmdEndRenderPass, (VkCommandBuffer handle), (handle))
END_HOOK(end_render_pass2, CmdEndRenderPass2, (VkCommandBuffer handle, const void *info), (handle, info))
END_HOOK(end_rendering, CmdEndRendering, (VkCommandBuffer handle), (handle))
END_HOOK(end_rendering2, CmdEndRendering2KHR, (VkCommandBuffer handle, const void *info), (handle, info))

const gpulap_layer_hook gpulap_layer_pass_hooks[] = {
    GPULAP_LAYER_HOOK(CreateImageView, create_view),
    GPULAP_LAYER_HOOK(CreateFramebuffer, create_framebuffer),
    GPULAP_LAYER_HOOK(CreateRenderPass, create_render_pass),
    GPULAP_LAYER_HOOK(CreateRenderPass2, create_render_pass2),
    GPULAP_LAYER_HOOK(CmdBeginRenderPass, begin_render_pass),
    GPULAP_LAYER_HOOK(CmdBeginRenderPass2, begin_render_pass2),
    GPULAP_LAYER_HOOK(CmdNextSubpass, next_subpass),
    GPULAP_LAYER_HOOK(CmdNextSubpass2, next_subpass2),
    GPULAP_LAYER_HOOK(CmdBeginRendering, begin_rendering),
    GPULAP_LAYER_HOOK(CmdEndRenderPass, end_render_pass),
    GPULAP_LAYER_HOOK(CmdEndRenderPass2, end_render_pass2),
    GPULAP_LAYER_HOOK(CmdEndRendering, end_rendering),
    GPULAP_LAYER_HOOK(CmdEndRendering2KHR, end_rendering2),
    {0},
};
