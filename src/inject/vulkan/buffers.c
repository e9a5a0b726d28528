/* The life of command pools and buffers. The program keeps threads apart on a pool, so its list needs no lock. */
#include "inject/vulkan/buffers.h"

#include "backends/vulkan/chain.h"

#include <stdlib.h>

gpulap_handles gpulap_layer_buffers;

typedef struct pool {
    uint32_t family_index;
    bool is_protected;
    gpulap_layer_buffer *buffers;
} pool;

gpulap_vk_commands *gpulap_layer_find_commands(VkCommandBuffer handle)
{
    return &gpulap_layer_buffer_of(handle)->commands;
}

static void forget_buffer(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = gpulap_handles_remove(&gpulap_layer_buffers, (uintptr_t)handle);
    if (buffer) {
        gpulap_vk_commands_free(&buffer->commands);
        *buffer->link = buffer->next;
        if (buffer->next) {
            buffer->next->link = buffer->link;
        }
        free(buffer);
    }
}

static void forget_pool(void *value)
{
    pool *forgotten = value;
    while (forgotten && forgotten->buffers) {
        forget_buffer(forgotten->buffers->commands.handle);
    }
    free(forgotten);
}

void gpulap_layer_forget_pools(gpulap_layer_device *device)
{
    gpulap_handles_clear(&device->pools, forget_pool);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator, VkCommandPool *created)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, CreateCommandPool)(handle, info, allocator, created);
    pool *added = result == VK_SUCCESS ? calloc(1, sizeof *added) : NULL;
    if (added) {
        added->family_index = info->queueFamilyIndex;
        added->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
        if (!gpulap_handles_add(&device->pools, (uint64_t)*created, added)) {
            free(added);
        }
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool destroyed,
                                               const VkAllocationCallbacks *allocator)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    forget_pool(gpulap_handles_remove(&device->pools, (uint64_t)destroyed));
    GPULAP_LAYER_NEXT(device, DestroyCommandPool)(handle, destroyed, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice handle, VkCommandPool reset, VkCommandPoolResetFlags flags)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    const pool *found = gpulap_handles_find(&device->pools, (uint64_t)reset);
    for (gpulap_layer_buffer *buffer = found ? found->buffers : NULL; buffer; buffer = buffer->next) {
        gpulap_vk_commands_discard(&buffer->commands);
    }
    return GPULAP_LAYER_NEXT(device, ResetCommandPool)(handle, reset, flags);
}

static void add_buffer(gpulap_layer_device *device, pool *owner, const VkCommandBufferAllocateInfo *info,
                       VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer || !gpulap_handles_add(&gpulap_layer_buffers, (uintptr_t)handle, buffer)) {
        free(buffer);
        return;
    }
    buffer->device = device;
    buffer->commands = (gpulap_vk_commands){
        .device = device->timing,
        .family = gpulap_vk_device_family(device->timing, owner->family_index),
        .pool = info->commandPool,
        .handle = handle,
        .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
        .is_protected = owner->is_protected,
    };
    buffer->next = owner->buffers;
    buffer->link = &owner->buffers;
    if (buffer->next) {
        buffer->next->link = &buffer->next;
    }
    owner->buffers = buffer;
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *buffers)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    VkResult result = GPULAP_LAYER_NEXT(device, AllocateCommandBuffers)(handle, info, buffers);
    pool *owner = result == VK_SUCCESS ? gpulap_handles_find(&device->pools, (uint64_t)info->commandPool) : NULL;
    for (uint32_t i = 0; owner && i < info->commandBufferCount; i++) {
        add_buffer(device, owner, info, buffers[i]);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool owner, uint32_t count,
                                               const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        forget_buffer(buffers[i]);
    }
    GPULAP_LAYER_NEXT(gpulap_layer_device_of(handle), FreeCommandBuffers)(handle, owner, count, buffers);
}

static uint32_t inherited_view_mask(const gpulap_layer_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    if (!buffer->commands.is_secondary || !(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)) {
        return 0;
    }
    const VkCommandBufferInheritanceInfo *inherited = info->pInheritanceInfo;
    if (inherited->renderPass) {
        return gpulap_layer_view_mask(buffer->device, (uint64_t)inherited->renderPass, inherited->subpass);
    }
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        gpulap_vk_chain_find(inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering ? rendering->viewMask : 0;
}

static bool can_twin(gpulap_layer_device *device)
{
    return device->needs_twins && !atomic_load(&device->has_unknown_commands);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    gpulap_layer_device *device = buffer->device;
    VkResult result = GPULAP_LAYER_NEXT(device, BeginCommandBuffer)(handle, info);
    if (result != VK_SUCCESS) {
        return result;
    }
    if (buffer != device->untracked) {
        buffer->bound = (struct gpulap_layer_bound){0};
        buffer->own_labels = 0;
        gpulap_vk_commands_begin(&buffer->commands, info, inherited_view_mask(buffer, info), can_twin(device));
    } else {
        gpulap_core_note(device->timing->session, "uncounted_loss",
                         "A command buffer went untimed for lack of memory, and its spans were not counted.");
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_end(&buffer->commands, can_twin(buffer->device));
    }
    return GPULAP_LAYER_NEXT(buffer->device, EndCommandBuffer)(handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_buffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_discard(&buffer->commands);
    }
    return GPULAP_LAYER_NEXT(buffer->device, ResetCommandBuffer)(handle, flags);
}

const gpulap_layer_hook gpulap_layer_buffer_hooks[] = {
    GPULAP_LAYER_HOOK(CreateCommandPool, create_pool),
    GPULAP_LAYER_HOOK(DestroyCommandPool, destroy_pool),
    GPULAP_LAYER_HOOK(ResetCommandPool, reset_pool),
    GPULAP_LAYER_HOOK(AllocateCommandBuffers, allocate_buffers),
    GPULAP_LAYER_HOOK(FreeCommandBuffers, free_buffers),
    GPULAP_LAYER_HOOK(BeginCommandBuffer, begin_buffer),
    GPULAP_LAYER_HOOK(EndCommandBuffer, end_buffer),
    GPULAP_LAYER_HOOK(ResetCommandBuffer, reset_buffer),
    {0},
};
