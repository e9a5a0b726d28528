#include "backends/vulkan/commands.h"

#include "capture/array.h"
#include "core/recording_steps.h"
#include "os/os.h"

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

static gpulap_timing reason_for_no_stamps(const gpulap_vk_commands *commands)
{
    if (commands->is_sampled_out) {
        return GPULAP_UNTIMED_SAMPLED_OUT;
    }
    return commands->progress.is_spared ? GPULAP_UNTIMED_OUTSIDE_WINDOW : GPULAP_UNTIMED_UNSUPPORTED;
}

static gpulap_stamp write_stamp(gpulap_vk_commands *commands)
{
    const gpulap_vk_device *device = commands->device;
    struct gpulap_vk_progress *progress = &commands->progress;
    gpulap_stamp stamp = GPULAP_NO_STAMP(reason_for_no_stamps(commands));
    gpulap_slot_range slots = {0};
    if (progress->can_stamp && !(progress->is_in_pass && device->quirks.has_wrong_stamps_in_passes)) {
        stamp =
            gpulap_recording_take_slots(commands->recording, progress->is_in_pass ? progress->view_count : 1, &slots);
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

static void free_buffer(const gpulap_vk_commands *commands, VkCommandBuffer *buffer)
{
    if (*buffer) {
        commands->device->vk.FreeCommandBuffers(commands->device->handle, commands->pool, 1, buffer);
        *buffer = VK_NULL_HANDLE;
    }
}

static bool has_slots(const gpulap_vk_commands *commands)
{
    uint32_t range_count;
    uint32_t slot_count;
    gpulap_recording_ranges(commands->recording, &range_count, &slot_count);
    return slot_count > 0;
}

static void drop_stamps(gpulap_vk_commands *commands)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    free_buffer(commands, &commands->twin);
    forget_paddings(commands);
    gpulap_recording_drop_stamps(commands->recording, reason_for_no_stamps(commands));
    progress->has_last_stamp = false;
    progress->has_unwritten_stamps = false;
}

static bool begin_twin(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info)
{
    VkCommandBufferLevel level =
        commands->is_secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY;
    commands->twin = commands->spare_twin ? commands->spare_twin
                                          : gpulap_vk_device_allocate_at_level(commands->device, commands->pool, level);
    commands->spare_twin = VK_NULL_HANDLE;
    if (commands->twin && commands->device->vk.BeginCommandBuffer(commands->twin, info) != VK_SUCCESS) {
        free_buffer(commands, &commands->twin);
    }
    return commands->twin != VK_NULL_HANDLE;
}

/* Executions of a simultaneous-use buffer share its slots. One queue runs them in turn, with a copy and a reset in
 * between. Two queues do not, so there the stamps must go in a twin. A secondary may be anywhere, any number of times.
 * Any other buffer does without a twin if it must, and then pays for its stamps outside the window too. */
static bool find_place_for_stamps(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info, bool wants_twin,
                                  bool can_twin)
{
    bool is_simultaneous = commands->progress.is_simultaneous;
    if (is_simultaneous && (commands->is_secondary || commands->family->needs_host)) {
        return false;
    }
    bool needs_twin = is_simultaneous && commands->family->queue_count > 1;
    return ((wants_twin || needs_twin) && can_twin && begin_twin(commands, info)) || !needs_twin;
}

void gpulap_vk_commands_begin(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info, uint32_t view_mask,
                              bool can_twin)
{
    gpulap_vk_commands_discard(commands);
    const gpulap_vk_device *device = commands->device;
    gpulap_outlook outlook = gpulap_core_outlook(device->session, gpulap_os_now_ns());
    bool is_over = outlook == GPULAP_OUTLOOK_NEVER;
    /* Stamps in a secondary itself are written for as long as it is executed, so their slots must still be reset. */
    if (is_over && !atomic_load(&device->has_stamped_secondaries)) {
        return;
    }
    commands->recording = gpulap_recording_create(device->core);
    if (!commands->recording) {
        gpulap_core_note(device->session, "uncounted_loss",
                         "A command buffer went untimed for lack of memory, and its spans were not counted.");
        return;
    }
    struct gpulap_vk_progress *progress = &commands->progress;
    *progress = (struct gpulap_vk_progress){
        .is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
        .is_spared = is_over || commands->is_sampled_out ||
                     (outlook == GPULAP_OUTLOOK_NOT_YET && info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT),
    };
    progress->can_stamp = commands->family->can_stamp && !commands->is_protected &&
                          device->detail != GPULAP_DETAIL_SUBMIT && !progress->is_spared &&
                          find_place_for_stamps(commands, info, outlook != GPULAP_OUTLOOK_ALWAYS, can_twin);
    if (commands->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        gpulap_vk_commands_enter_subpass(commands, view_mask);
    }
}

void gpulap_vk_commands_end(gpulap_vk_commands *commands, bool is_twin_whole)
{
    end_group(commands);
    if (commands->progress.has_unwritten_stamps ||
        (commands->twin && (!is_twin_whole || commands->device->vk.EndCommandBuffer(commands->twin) != VK_SUCCESS))) {
        drop_stamps(commands);
    }
    if (commands->is_secondary && !commands->twin && has_slots(commands)) {
        atomic_store(&commands->device->has_stamped_secondaries, true);
    }
    gpulap_recording_finish(commands->recording);
    commands->progress.is_finished = true;
}

void gpulap_vk_commands_discard(gpulap_vk_commands *commands)
{
    if (commands->twin && commands->progress.is_finished) {
        commands->spare_twin = commands->twin;
        commands->twin = VK_NULL_HANDLE;
    }
    free_buffer(commands, &commands->twin);
    forget_paddings(commands);
    gpulap_recording_release(commands->recording);
    commands->recording = NULL;
    commands->last_use = (gpulap_vk_last_use){0};
}

void gpulap_vk_commands_free(gpulap_vk_commands *commands)
{
    gpulap_vk_commands_discard(commands);
    free_buffer(commands, &commands->spare_twin);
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

/* A secondary that is not simultaneous-use can be in one buffer only, which Vulkan then treats as not simultaneous-use
 * either. Unless it has a twin of its own, that is the end of this buffer's. */
static void make_way_for(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    struct gpulap_vk_progress *progress = &commands->progress;
    progress->is_simultaneous = false;
    if (secondary->twin) {
        return;
    }
    if (commands->twin && secondary->recording && secondary->progress.is_spared) {
        progress->is_spared = true;
        progress->can_stamp = false;
    }
    if (commands->twin || (progress->has_unwritten_stamps && secondary->recording && has_slots(secondary))) {
        drop_stamps(commands);
    }
}

gpulap_stamp gpulap_vk_commands_before_secondary(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    if (!secondary->recording || !secondary->progress.is_simultaneous) {
        make_way_for(commands, secondary);
    }
    end_group(commands);
    uint32_t flags;
    return is_timed_from_outside(commands, secondary) ? begin_stamp(commands, &flags) : unsupported;
}

/* Stamps are dropped all or none, so once a spared buffer has some that will be written, all must be. */
static bool leaves_stamps_out(const gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    const struct gpulap_vk_progress *progress = &commands->progress;
    return secondary->twin && progress->is_spared && (progress->has_unwritten_stamps || !has_slots(commands));
}

VkCommandBuffer gpulap_vk_commands_to_execute(const gpulap_vk_commands *commands, const gpulap_vk_commands *secondary)
{
    return secondary->twin && !commands->twin && !leaves_stamps_out(commands, secondary) ? secondary->twin
                                                                                         : secondary->handle;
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
    progress->has_unwritten_stamps |= leaves_stamps_out(commands, secondary);
    progress->waits_for_event |= secondary->progress.waits_for_event;
    if (is_timed_from_outside(commands, secondary)) {
        const gpulap_site *site =
            gpulap_site_intern(commands->device->session,
                               &GPULAP_SITE_DESC(.kind = GPULAP_KIND_SCOPE, .name = "simultaneous-use secondary",
                                                 .api = GPULAP_VK_API, .is_unnamed = true));
        gpulap_recording_include_between(commands->recording, secondary->recording, site, begin, write_stamp(commands));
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
