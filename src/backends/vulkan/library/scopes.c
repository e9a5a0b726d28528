/* What the program puts in a command buffer: scopes, tags, dispatches, and word of its render passes. */
#include "backends/vulkan/labels.h"
#include "backends/vulkan/library/buffers.h"
#include "core/recording_steps.h"

static void lose(const gpulap_vk *recorder, const gpulap_vk_buffer *buffer, const char *name)
{
    gpulap_session *session = recorder->session;
    if (!session || gpulap_core_outlook(session, gpulap_host_now_ns()) == GPULAP_OUTLOOK_NEVER) {
        return;
    }
    if ((buffer && buffer->is_open) || gpulap_core_current_frame(session) <= recorder->current->joined_frame) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUTSIDE_WINDOW, 1);
        return;
    }
    gpulap_core_lose(session, GPULAP_UNTIMED_MISUSE, 1);
    gpulap_core_complain(session, GPULAP_ERROR_MISSED_RESOLVE, name,
                         "is in a command buffer that was begun without gpulap_vk_begin_commands");
}

static bool is_recording(const gpulap_vk_buffer *buffer)
{
    return buffer && buffer->is_open && buffer->own.link;
}

static inline gpulap_stamp write_stamp(gpulap_vk_buffer *buffer)
{
    gpulap_vk_commands *own = &buffer->own.commands;
    if (buffer->is_in_pass || !own->progress.can_stamp || own->device->quirks.needs_barrier_after_stamp) {
        return buffer->takes_only_secondaries ? GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED)
                                              : gpulap_vk_commands_stamp(own);
    }
    /* The plain case, without the bookkeeping that only the layer's shared stamps need. */
    gpulap_slot_range slots;
    gpulap_stamp stamp = gpulap_recording_take_slots(own->recording, 1, &slots);
    if (GPULAP_IS_STAMP(stamp)) {
        own->device->vk.CmdWriteTimestamp(own->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpulap_vk_pool(&slots),
                                          slots.first);
    }
    return stamp;
}

static const char *name_of(const gpulap_scope_desc *desc)
{
    return desc ? desc->name : NULL;
}

static void open_label(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, const char *name)
{
    VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = name ? name : "",
        .color = {0, 0, 0, GPULAP_VK_OWN_LABEL_ALPHA},
    };
    recorder->vk.begin_label(buffer->handle, &label);
    buffer->open_labels++;
}

gpulap_scope gpulap_vk_begin_call(gpulap_vk *recorder, VkCommandBuffer commands, const gpulap_scope_desc *desc)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (!is_recording(buffer)) {
        lose(recorder, buffer, name_of(desc));
        return gpulap_no_scope();
    }
    const gpulap_vk_commands *own = &buffer->own.commands;
    const gpulap_site *site =
        gpulap_sites_of_scope(&own->device->session->sites, desc, GPULAP_KIND_SCOPE, GPULAP_VK_API);
    gpulap_scope scope = gpulap_recording_begin_scope(own->recording, site, desc, write_stamp(buffer));
    scope.backend = buffer->open_labels;
    if (recorder->vk.begin_label && scope.id && !buffer->takes_only_secondaries) {
        open_label(recorder, buffer, name_of(desc));
    }
    return scope;
}

gpulap_status gpulap_vk_end_call(gpulap_vk *recorder, VkCommandBuffer commands, gpulap_scope scope)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (!is_recording(buffer)) {
        return recorder->session ? gpulap_core_stale_scope(recorder->session, scope) : GPULAP_OK;
    }
    gpulap_recording *recording = buffer->own.commands.recording;
    gpulap_status status = GPULAP_OK;
    if (gpulap_scope_stack_has_on_top(&recording->arrays.stack, scope) ||
        gpulap_recording_unwind(recording, scope, &status)) {
        if (buffer->open_labels > scope.backend) {
            gpulap_vk_buffer_close_labels(recorder, buffer, scope.backend);
        }
        gpulap_recording_end_scope(recording, write_stamp(buffer));
    }
    return status;
}

void gpulap_vk_tag_call(gpulap_vk *recorder, VkCommandBuffer commands, const gpulap_scope_desc *desc)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (!is_recording(buffer)) {
        lose(recorder, buffer, name_of(desc));
        return;
    }
    const gpulap_vk_commands *own = &buffer->own.commands;
    const gpulap_site *site = gpulap_site_of_scope(own->device->session, desc, GPULAP_KIND_TAG, GPULAP_VK_API);
    gpulap_recording_tag(own->recording, site, write_stamp(buffer));
}

void gpulap_vk_dispatch_call(gpulap_vk *recorder, VkPipeline pipeline, VkCommandBuffer commands, uint32_t x, uint32_t y,
                             uint32_t z)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (!is_recording(buffer)) {
        lose(recorder, buffer, gpulap_vk_pipeline_name(recorder, pipeline));
        recorder->vk.CmdDispatch(commands, x, y, z);
        return;
    }
    const gpulap_vk_commands *own = &buffer->own.commands;
    const gpulap_workload workload = {.amounts = {
                                          [GPULAP_AMOUNT_DISPATCHES] = 1,
                                          [GPULAP_AMOUNT_GRID_X] = x,
                                          [GPULAP_AMOUNT_GRID_Y] = y,
                                          [GPULAP_AMOUNT_GRID_Z] = z,
                                          [GPULAP_AMOUNT_WORKGROUPS] = (uint64_t)x * y * z,
                                      }};
    gpulap_recording_begin_group(own->recording, write_stamp(buffer), 0);
    recorder->vk.CmdDispatch(commands, x, y, z);
    gpulap_recording_work(own->recording, gpulap_vk_pipeline_site(recorder, own->device->session, pipeline), &workload);
    gpulap_recording_end_group(own->recording, write_stamp(buffer));
}

void gpulap_vk_enter_pass_call(gpulap_vk *recorder, VkCommandBuffer commands, VkSubpassContents contents,
                               uint32_t view_mask)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (is_recording(buffer)) {
        buffer->is_in_pass = true;
        buffer->takes_only_secondaries = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
        gpulap_vk_commands_enter_subpass(&buffer->own.commands, view_mask);
    }
}

void gpulap_vk_leave_pass_call(gpulap_vk *recorder, VkCommandBuffer commands)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (is_recording(buffer)) {
        buffer->is_in_pass = false;
        buffer->takes_only_secondaries = false;
        buffer->own.commands.progress.is_in_pass = false;
    }
}
