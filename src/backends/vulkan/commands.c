#include "backends/vulkan/commands.h"

#include "capture/array.h"

#include <stdlib.h>

static const gpulap_stamp unsupported = GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED);

static bool isolates(const gpulap_vk_commands *commands)
{
    return commands->device->detail == GPULAP_DETAIL_DISPATCH && !commands->progress.is_in_pass;
}

/* Without memory the slots are copied after all, which Vulkan allows. */
static void add_padding(gpulap_vk_commands *commands, uint32_t first, uint32_t count)
{
    if (count > 0 && GPULAP_RESERVE(commands->paddings, commands->padding_capacity, commands->padding_count + 1)) {
        commands->paddings[commands->padding_count++] = (gpulap_vk_padding){first, count};
    }
}

static void forget_paddings(gpulap_vk_commands *commands)
{
    free(commands->paddings);
    commands->paddings = NULL;
    commands->padding_count = 0;
    commands->padding_capacity = 0;
}

static gpulap_stamp write_stamp(gpulap_vk_commands *commands)
{
    const gpulap_vk_device *device = commands->device;
    struct gpulap_vk_progress *progress = &commands->progress;
    gpulap_stamp stamp = unsupported;
    gpulap_slot_range slots = {0};
    if (progress->can_stamp && !(progress->is_in_pass && device->quirks.has_wrong_stamps_in_passes)) {
        stamp = gpulap_recording_stamp(commands->recording, progress->is_in_pass ? progress->view_count : 1, &slots);
    }
    VkCommandBuffer buffer = commands->twin ? commands->twin : commands->handle;
    if (GPULAP_IS_STAMP(stamp) && progress->is_in_pass) {
        device->vk.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpulap_vk_pool(&slots), slots.first);
        add_padding(commands, stamp + 1, slots.count - 1);
    } else if (GPULAP_IS_STAMP(stamp)) {
        gpulap_vk_write_stamp(device, buffer, &slots, isolates(commands));
    }
    progress->last_stamp = stamp;
    progress->has_last_stamp = true;
    progress->has_barrier_since = false;
    return stamp;
}

gpulap_stamp gpulap_vk_commands_stamp(gpulap_vk_commands *commands)
{
    return write_stamp(commands);
}

/* A span begins where its neighbour ended, if it can. */
static gpulap_stamp begin_stamp(gpulap_vk_commands *commands, uint32_t *flags)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    if (!progress->has_last_stamp ||
        (progress->has_barrier_since && commands->device->detail == GPULAP_DETAIL_DISPATCH)) {
        write_stamp(commands);
    }
    *flags = (isolates(commands) ? GPULAP_FLAG_ISOLATED : 0U) |
             (progress->has_barrier_since ? GPULAP_FLAG_INCLUDES_BARRIER : 0U);
    return progress->last_stamp;
}

static void end_group(gpulap_vk_commands *commands)
{
    if (commands->progress.group_stages) {
        commands->progress.group_stages = 0;
        gpulap_recording_end_group(commands->recording, write_stamp(commands));
    }
}

static void free_twin(gpulap_vk_commands *commands)
{
    if (commands->twin) {
        commands->device->vk.FreeCommandBuffers(commands->device->handle, commands->pool, 1, &commands->twin);
        commands->twin = VK_NULL_HANDLE;
    }
}

static void drop_twin(gpulap_vk_commands *commands)
{
    free_twin(commands);
    forget_paddings(commands);
    gpulap_recording_drop_stamps(commands->recording, GPULAP_UNTIMED_UNSUPPORTED);
    commands->progress.has_last_stamp = false;
}

static bool begin_twin(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info)
{
    commands->twin = gpulap_vk_device_allocate_buffer(commands->device, commands->pool);
    if (commands->twin && commands->device->vk.BeginCommandBuffer(commands->twin, info) != VK_SUCCESS) {
        free_twin(commands);
    }
    return commands->twin != VK_NULL_HANDLE;
}

/* Executions of a simultaneous-use buffer share its slots. One queue runs them in turn, with a copy and a reset in
 * between. Two queues do not, so there the stamps go in a twin. A secondary may be anywhere, any number of times. */
static bool can_stamp_simultaneous(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info, bool can_twin)
{
    if (commands->is_secondary || commands->family->needs_host) {
        return false;
    }
    return commands->family->queue_count == 1 || (can_twin && begin_twin(commands, info));
}

void gpulap_vk_commands_begin(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info, uint32_t view_mask,
                              bool can_twin)
{
    gpulap_vk_commands_discard(commands);
    const gpulap_vk_device *device = commands->device;
    commands->recording = gpulap_core_is_recording(device->session) ? gpulap_recording_create(device->core) : NULL;
    if (!commands->recording) {
        return;
    }
    bool is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    bool continues_pass = commands->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    commands->progress = (struct gpulap_vk_progress){
        .can_stamp = commands->family->can_stamp && !commands->is_protected && device->detail != GPULAP_DETAIL_SUBMIT &&
                     (!is_simultaneous || can_stamp_simultaneous(commands, info, can_twin)),
        .is_simultaneous = is_simultaneous,
    };
    if (continues_pass) {
        gpulap_vk_commands_enter_subpass(commands, view_mask);
    }
}

void gpulap_vk_commands_end(gpulap_vk_commands *commands, bool is_twin_whole)
{
    end_group(commands);
    if (commands->twin && (!is_twin_whole || commands->device->vk.EndCommandBuffer(commands->twin) != VK_SUCCESS)) {
        drop_twin(commands);
    }
    gpulap_recording_finish(commands->recording);
    commands->progress.is_finished = true;
}

void gpulap_vk_commands_discard(gpulap_vk_commands *commands)
{
    free_twin(commands);
    forget_paddings(commands);
    gpulap_recording_release(commands->recording);
    commands->recording = NULL;
    commands->last_use = (gpulap_vk_last_use){0};
}

void gpulap_vk_commands_before_work(gpulap_vk_commands *commands, VkPipelineStageFlags2 stages)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    progress->has_work = true;
    if (gpulap_vk_commands_need_site(commands)) {
        if (!progress->group_stages) {
            uint32_t flags;
            gpulap_stamp stamp = begin_stamp(commands, &flags);
            gpulap_recording_begin_group(commands->recording, stamp, flags);
        }
        progress->group_stages |=
            stages | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT;
    }
}

void gpulap_vk_commands_after_work(gpulap_vk_commands *commands, const gpulap_site *site,
                                   const gpulap_workload *workload)
{
    gpulap_recording_work(commands->recording, site, workload);
    if (commands->device->detail == GPULAP_DETAIL_DISPATCH) {
        end_group(commands);
    }
}

void gpulap_vk_commands_before_barrier(gpulap_vk_commands *commands, VkPipelineStageFlags2 source_stages)
{
    /* A barrier that does not wait for the group leaves it free to overlap what follows, and a stamp would not. */
    if (commands->progress.group_stages & source_stages) {
        end_group(commands);
    }
    commands->progress.has_barrier_since = true;
}

void gpulap_vk_commands_before_event_wait(gpulap_vk_commands *commands)
{
    end_group(commands);
    commands->progress.has_last_stamp = false;
    commands->progress.waits_for_event = true;
}

void gpulap_vk_commands_before_pass(gpulap_vk_commands *commands, const gpulap_site *site, VkRenderingFlags flags)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    if (flags & VK_RENDERING_RESUMING_BIT) {
        progress->starts_resumed |= !progress->has_work;
        /* Nothing may go in front of such a buffer, so nothing can empty its slots between two executions. */
        progress->can_stamp &= !(progress->starts_resumed && progress->is_simultaneous);
    } else if (commands->device->detail != GPULAP_DETAIL_SUBMIT) {
        end_group(commands);
        uint32_t span_flags;
        gpulap_stamp stamp = begin_stamp(commands, &span_flags);
        gpulap_recording_begin_span(commands->recording, site, stamp, span_flags);
    }
    progress->has_work = true;
    progress->is_suspended = flags & VK_RENDERING_SUSPENDING_BIT;
}

void gpulap_vk_commands_enter_subpass(gpulap_vk_commands *commands, uint32_t view_mask)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    progress->is_in_pass = true;
    progress->has_last_stamp = false;
    progress->view_count = view_mask == 0;
    for (; view_mask; view_mask &= view_mask - 1) {
        progress->view_count++;
    }
}

void gpulap_vk_commands_after_pass(gpulap_vk_commands *commands)
{
    commands->progress.is_in_pass = false;
    commands->progress.has_last_stamp = false;
    if (!commands->progress.is_suspended && commands->device->detail != GPULAP_DETAIL_SUBMIT) {
        gpulap_recording_end_span(commands->recording, write_stamp(commands));
    }
}

static bool is_timed_from_outside(const gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    const struct gpulap_vk_progress *inner = &secondary->progress;
    return secondary->recording && inner->is_simultaneous && inner->has_work && !inner->starts_resumed &&
           !inner->is_suspended && !commands->progress.is_in_pass && commands->progress.can_stamp;
}

gpulap_stamp gpulap_vk_commands_before_secondary(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    if (progress->is_simultaneous && !(secondary->recording && secondary->progress.is_simultaneous)) {
        /* Such a secondary can be in one buffer only, which Vulkan then treats as not simultaneous-use either. */
        progress->is_simultaneous = false;
        if (commands->twin) {
            drop_twin(commands);
        }
    }
    end_group(commands);
    uint32_t flags;
    return is_timed_from_outside(commands, secondary) ? begin_stamp(commands, &flags) : unsupported;
}

static void include(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    uint32_t range_count;
    uint32_t first_slot;
    gpulap_recording_ranges(commands->recording, &range_count, &first_slot);
    gpulap_recording_include(commands->recording, secondary->recording);
    for (uint32_t i = 0; i < secondary->padding_count; i++) {
        add_padding(commands, first_slot + secondary->paddings[i].first, secondary->paddings[i].count);
    }
}

void gpulap_vk_commands_after_secondary(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary,
                                        gpulap_stamp begin)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    progress->has_last_stamp = false;
    if (!secondary->recording) {
        return;
    }
    progress->waits_for_event |= secondary->progress.waits_for_event;
    if (is_timed_from_outside(commands, secondary)) {
        gpulap_recording_include_between(commands->recording, secondary->recording, commands->device->secondary_site,
                                         begin, write_stamp(commands));
    } else {
        include(commands, secondary);
    }
    if (secondary->progress.has_work && !progress->is_in_pass) {
        progress->starts_resumed |= !progress->has_work && secondary->progress.starts_resumed;
        progress->can_stamp &= !(progress->starts_resumed && progress->is_simultaneous);
        progress->is_suspended = secondary->progress.is_suspended;
        progress->has_work = true;
    }
}
