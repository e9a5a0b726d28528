/* The commands that order and structure work: barriers, event waits, labels and secondary buffers. */
#include "inject/vulkan/buffers.h"

static VKAPI_ATTR void VKAPI_CALL barrier(VkCommandBuffer handle, VkPipelineStageFlags source,
                                          VkPipelineStageFlags destination, VkDependencyFlags flags,
                                          uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count,
                                          const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                          const VkImageMemoryBarrier *images)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_before_barrier(&buffer->commands, source);
    }
    GPULAP_LAYER_RECORD(buffer, CmdPipelineBarrier, source, destination, flags, memory_count, memory, buffer_count,
                        buffers, image_count, images);
}

static VkPipelineStageFlags2 source_stages(const VkDependencyInfo *info)
{
    VkPipelineStageFlags2 stages = 0;
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++) {
        stages |= info->pMemoryBarriers[i].srcStageMask;
    }
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++) {
        stages |= info->pBufferMemoryBarriers[i].srcStageMask;
    }
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++) {
        stages |= info->pImageMemoryBarriers[i].srcStageMask;
    }
    /* Extensions put further kinds of barrier in the chain. */
    return info->pNext ? stages | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT : stages;
}

static VKAPI_ATTR void VKAPI_CALL barrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_before_barrier(&buffer->commands, source_stages(info));
    }
    GPULAP_LAYER_RECORD(buffer, CmdPipelineBarrier2, info);
}

static gpulap_layer_buffer *before_event_wait(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (buffer->commands.recording) {
        gpulap_vk_commands_before_event_wait(&buffer->commands);
    }
    return buffer;
}

static VKAPI_ATTR void VKAPI_CALL wait_events(VkCommandBuffer handle, uint32_t event_count, const VkEvent *events,
                                              VkPipelineStageFlags source, VkPipelineStageFlags destination,
                                              uint32_t memory_count, const VkMemoryBarrier *memory,
                                              uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                              uint32_t image_count, const VkImageMemoryBarrier *images)
{
    gpulap_layer_buffer *buffer = before_event_wait(handle);
    GPULAP_LAYER_RECORD(buffer, CmdWaitEvents, event_count, events, source, destination, memory_count, memory,
                        buffer_count, buffers, image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL wait_events2(VkCommandBuffer handle, uint32_t event_count, const VkEvent *events,
                                               const VkDependencyInfo *infos)
{
    gpulap_layer_buffer *buffer = before_event_wait(handle);
    GPULAP_LAYER_RECORD(buffer, CmdWaitEvents2, event_count, events, infos);
}

const gpulap_site *gpulap_layer_label_site(const gpulap_layer_device *device, const char *name)
{
    return gpulap_site_intern(device->timing->session,
                              &GPULAP_SITE_DESC(.kind = GPULAP_KIND_SCOPE, .name = name, .api = GPULAP_VK_API));
}

static bool has_labels(const gpulap_layer_buffer *buffer)
{
    return buffer->commands.recording && buffer->commands.device->detail != GPULAP_DETAIL_SUBMIT;
}

static gpulap_layer_buffer *note_label_begin(VkCommandBuffer handle, const char *name, const float color[4])
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (has_labels(buffer) && !gpulap_vk_own_labels_begin(&buffer->own_labels, color)) {
        gpulap_recording_begin_label(buffer->commands.recording, gpulap_layer_label_site(buffer->device, name));
    }
    return buffer;
}

static gpulap_layer_buffer *note_label_end(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (has_labels(buffer) && !gpulap_vk_own_labels_end(&buffer->own_labels)) {
        gpulap_recording_end_label(buffer->commands.recording);
    }
    return buffer;
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    gpulap_layer_buffer *buffer = note_label_begin(handle, label->pLabelName, label->color);
    GPULAP_LAYER_RECORD(buffer, CmdBeginDebugUtilsLabelEXT, label);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = note_label_end(handle);
    GPULAP_LAYER_RECORD_AS((VkCommandBuffer), buffer, CmdEndDebugUtilsLabelEXT, handle, (handle));
}

static VKAPI_ATTR void VKAPI_CALL begin_marker(VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
    gpulap_layer_buffer *buffer = note_label_begin(handle, marker->pMarkerName, marker->color);
    GPULAP_LAYER_RECORD(buffer, CmdDebugMarkerBeginEXT, marker);
}

static VKAPI_ATTR void VKAPI_CALL end_marker(VkCommandBuffer handle)
{
    gpulap_layer_buffer *buffer = note_label_end(handle);
    GPULAP_LAYER_RECORD_AS((VkCommandBuffer), buffer, CmdDebugMarkerEndEXT, handle, (handle));
}

const gpulap_site *gpulap_layer_mark_site(const gpulap_layer_device *device, const char *name, const float color[4])
{
    return color[3] == GPULAP_VK_OWN_LABEL_ALPHA
               ? NULL
               : gpulap_site_intern(device->timing->session,
                                    &GPULAP_SITE_DESC(.kind = GPULAP_KIND_CPU, .name = name, .api = GPULAP_VK_API));
}

static gpulap_layer_buffer *note_mark(VkCommandBuffer handle, const char *name, const float color[4])
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    const gpulap_site *site = buffer->commands.recording ? gpulap_layer_mark_site(buffer->device, name, color) : NULL;
    if (site) {
        gpulap_recording_mark(buffer->commands.recording, site);
    }
    return buffer;
}

static VKAPI_ATTR void VKAPI_CALL insert_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
    gpulap_layer_buffer *buffer = note_mark(handle, label->pLabelName, label->color);
    GPULAP_LAYER_RECORD(buffer, CmdInsertDebugUtilsLabelEXT, label);
}

static VKAPI_ATTR void VKAPI_CALL insert_marker(VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker)
{
    gpulap_layer_buffer *buffer = note_mark(handle, marker->pMarkerName, marker->color);
    GPULAP_LAYER_RECORD(buffer, CmdDebugMarkerInsertEXT, marker);
}

/* One at a time, so that there is room for a stamp between two. */
static VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    gpulap_layer_buffer *buffer = gpulap_layer_buffer_of(handle);
    if (!buffer->commands.recording) {
        GPULAP_LAYER_RECORD(buffer, CmdExecuteCommands, count, secondaries);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const gpulap_vk_commands *secondary = gpulap_layer_find_commands(secondaries[i]);
        gpulap_stamp begin = gpulap_vk_commands_before_secondary(&buffer->commands, secondary);
        VkCommandBuffer executed =
            secondary->twin ? gpulap_vk_commands_to_execute(&buffer->commands, secondary) : secondaries[i];
        PFN_vkCmdExecuteCommands next = GPULAP_LAYER_NEXT(buffer->device, CmdExecuteCommands);
        next(handle, 1, &executed);
        if (buffer->commands.twin) {
            next(buffer->commands.twin, 1, secondary->twin ? &secondary->twin : &secondaries[i]);
        }
        gpulap_vk_commands_after_secondary(&buffer->commands, secondary, begin);
    }
}

const gpulap_layer_hook gpulap_layer_flow_hooks[] = {
    GPULAP_LAYER_HOOK(CmdPipelineBarrier, barrier),
    GPULAP_LAYER_HOOK(CmdPipelineBarrier2, barrier2),
    GPULAP_LAYER_HOOK(CmdWaitEvents, wait_events),
    GPULAP_LAYER_HOOK(CmdWaitEvents2, wait_events2),
    GPULAP_LAYER_HOOK(CmdBeginDebugUtilsLabelEXT, begin_label),
    GPULAP_LAYER_HOOK(CmdEndDebugUtilsLabelEXT, end_label),
    GPULAP_LAYER_HOOK(CmdDebugMarkerBeginEXT, begin_marker),
    GPULAP_LAYER_HOOK(CmdDebugMarkerEndEXT, end_marker),
    GPULAP_LAYER_HOOK(CmdInsertDebugUtilsLabelEXT, insert_label),
    GPULAP_LAYER_HOOK(CmdDebugMarkerInsertEXT, insert_marker),
    GPULAP_LAYER_HOOK(CmdExecuteCommands, execute),
    {0},
};
