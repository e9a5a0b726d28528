#include "backends/vulkan/wrapping.h"

#include <string.h>

static const gpulap_slot_range *ranges_of(const gpulap_batch_part *part, uint32_t *range_count, uint32_t *slot_count)
{
    const gpulap_slot_range *ranges = gpulap_recording_ranges(part->recording, range_count, slot_count);
    if (part->timing != GPULAP_TIMED) {
        *range_count = 0;
        *slot_count = 0;
    }
    return ranges;
}

uint32_t gpulap_vk_slots_of(const gpulap_batch_part *part)
{
    uint32_t range_count;
    uint32_t slot_count;
    ranges_of(part, &range_count, &slot_count);
    return slot_count;
}

static void reset_slots(const gpulap_vk_wrapping *wrap, VkCommandBuffer buffer, uint32_t first_part, uint32_t end_part)
{
    const gpulap_vk_device *device = wrap->device;
    for (uint32_t i = first_part; i < end_part; i++) {
        uint32_t range_count;
        uint32_t slot_count;
        const gpulap_slot_range *range = ranges_of(&wrap->parts[i], &range_count, &slot_count);
        for (; range_count > 0; range_count--, range++) {
            if (wrap->needs_host) {
                device->vk.ResetQueryPool(device->handle, gpulap_vk_pool(range), range->first, range->count);
            } else {
                device->vk.CmdResetQueryPool(buffer, gpulap_vk_pool(range), range->first, range->count);
            }
        }
    }
}

/* Waits only for slots that are sure to have been written earlier in the batch. Padding reads as 0. */
static void copy_slots(const gpulap_vk_wrapping *wrap, VkCommandBuffer buffer, const gpulap_vk_execution *execution)
{
    const gpulap_vk_readback *readback = wrap->batch->readback;
    uint32_t range_count;
    uint32_t slot_count;
    const gpulap_slot_range *range = gpulap_recording_ranges(execution->recording, &range_count, &slot_count);
    uint32_t padding_index = 0;
    for (uint32_t slot = 0, range_start = 0; slot < slot_count;) {
        gpulap_vk_padding padding = padding_index < execution->padding_count ? execution->paddings[padding_index]
                                                                             : (gpulap_vk_padding){slot_count, 0};
        uint32_t range_end = range_start + range->count;
        if (slot == padding.first) {
            memset(&readback->ticks[wrap->next_tick + slot], 0, padding.count * sizeof(uint64_t));
            slot += padding.count;
            padding_index++;
        } else if (slot == range_end) {
            range_start = range_end;
            range++;
        } else {
            uint32_t end = padding.first < range_end ? padding.first : range_end;
            wrap->device->vk.CmdCopyQueryPoolResults(
                buffer, gpulap_vk_pool(range), range->first + slot - range_start, end - slot, readback->buffer,
                (VkDeviceSize)(wrap->next_tick + slot) * sizeof(uint64_t), sizeof(uint64_t),
                VK_QUERY_RESULT_64_BIT | (execution->may_be_replaced ? 0 : VK_QUERY_RESULT_WAIT_BIT));
            slot = end;
        }
    }
}

static void secure_slots(gpulap_vk_wrapping *wrap, VkCommandBuffer buffer, uint32_t first_part, uint32_t end_part)
{
    const gpulap_vk_readback *readback = wrap->batch->readback;
    gpulap_vk_flight *flight = wrap->flight;
    gpulap_vk_execution *executions = &flight->executions[flight->execution_count - wrap->batch->part_count];
    for (uint32_t i = first_part; i < end_part; i++) {
        wrap->next_tick += gpulap_vk_slots_of(&wrap->parts[i]);
    }
    uint32_t end_tick = wrap->next_tick;
    bool has_barrier = false;
    /* Backwards: a copy that may not wait then comes after the wait for the batch's last stamp, and a barrier. */
    for (uint32_t i = end_part; i-- > first_part && readback;) {
        uint32_t slot_count = gpulap_vk_slots_of(&wrap->parts[i]);
        wrap->next_tick -= slot_count;
        uint64_t *ticks = &readback->ticks[wrap->next_tick];
        if (slot_count > 0 && executions[i].may_be_replaced) {
            executions[i].first_tick = memset(ticks, 0, slot_count * sizeof *ticks);
            if (!has_barrier && !wrap->needs_host) {
                wrap->device->vk.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                    VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
                has_barrier = true;
            }
        }
        if (slot_count > 0 && wrap->needs_host) {
            executions[i].unread_ticks = ticks;
        } else if (slot_count > 0) {
            copy_slots(wrap, buffer, &executions[i]);
        }
    }
    wrap->next_tick = end_tick;
}

gpulap_vk_commands *gpulap_vk_find_recorded(const gpulap_vk_queue *queue, VkCommandBuffer buffer)
{
    gpulap_vk_commands *commands = queue->find_commands(buffer);
    return commands && commands->recording && commands->progress.is_finished ? commands : NULL;
}

void gpulap_vk_wrapping_append(gpulap_vk_wrapping *wrap, VkCommandBuffer buffer)
{
    wrap->wrapped[wrap->wrapped_count++] = (VkCommandBufferSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
        .commandBuffer = buffer,
    };
}

static bool add_own_buffer(gpulap_vk_wrapping *wrap, VkCommandBuffer buffer)
{
    gpulap_vk_wrapping_append(wrap, buffer);
    return wrap->device->vk.EndCommandBuffer(buffer) == VK_SUCCESS;
}

/* A run is as many parts as can go between one reset and one copy: it ends before a buffer comes up again. */
static uint32_t end_of_run(const gpulap_vk_wrapping *wrap, uint32_t first_part, uint32_t part_count, bool may_repeat)
{
    for (uint32_t part = first_part + 1; part < part_count && may_repeat; part++) {
        for (uint32_t earlier = first_part; earlier < part; earlier++) {
            if (wrap->parts[earlier].recording == wrap->parts[part].recording &&
                gpulap_vk_slots_of(&wrap->parts[earlier]) > 0 && gpulap_vk_slots_of(&wrap->parts[part]) > 0) {
                return part;
            }
        }
    }
    return part_count;
}

static bool has_simultaneous_buffer(const gpulap_vk_queue *queue, const gpulap_vk_wrap_desc *desc)
{
    for (uint32_t i = 0; i < desc->buffer_count && desc->buffer_count > 1; i++) {
        const gpulap_vk_commands *commands = gpulap_vk_find_recorded(queue, desc->buffers[i].commandBuffer);
        if (commands && commands->progress.is_simultaneous) {
            return true;
        }
    }
    return false;
}

static bool add_front(gpulap_vk_wrapping *wrap, const gpulap_vk_bounds *own, uint32_t run_end,
                      uint32_t program_part_count)
{
    VkCommandBuffer buffer = gpulap_vk_flight_begin_buffer(wrap->flight);
    if (!buffer) {
        return false;
    }
    reset_slots(wrap, buffer, 0, run_end);
    reset_slots(wrap, buffer, program_part_count, wrap->batch->part_count);
    for (uint32_t i = 0; i + 1 < own->count; i++) {
        gpulap_vk_write_stamp(wrap->device, buffer, &own->slots[i], false);
    }
    return add_own_buffer(wrap, buffer);
}

/* On NVIDIA a barrier alone does not make earlier stamps available to a copy that does not wait. A wait for a later
 * stamp does, so the batch's last slot is borrowed for one. */
static void await_earlier_stamps(const gpulap_vk_wrapping *wrap, VkCommandBuffer buffer, const gpulap_vk_bounds *own)
{
    const gpulap_vk_readback *readback = wrap->batch->readback;
    const gpulap_vk_flight *flight = wrap->flight;
    const gpulap_vk_execution *executions = &flight->executions[flight->execution_count - wrap->batch->part_count];
    bool is_needed = false;
    size_t end_tick = readback ? (size_t)(wrap->batch->ticks - readback->ticks) : 0;
    for (uint32_t i = 0; i < wrap->batch->part_count; i++) {
        is_needed |= executions[i].may_be_replaced;
        end_tick += gpulap_vk_slots_of(&wrap->parts[i]);
    }
    if (!is_needed || !readback || own->count == 0 || wrap->needs_host) {
        return;
    }
    const gpulap_vk_device *device = wrap->device;
    const gpulap_slot_range *slot = &own->slots[own->count - 1];
    gpulap_vk_write_stamp(device, buffer, slot, false);
    device->vk.CmdCopyQueryPoolResults(buffer, gpulap_vk_pool(slot), slot->first, 1, readback->buffer,
                                       (end_tick - 1) * sizeof(uint64_t), sizeof(uint64_t),
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    const VkMemoryBarrier before_its_own_copy = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    device->vk.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                                  &before_its_own_copy, 0, NULL, 0, NULL);
    device->vk.CmdResetQueryPool(buffer, gpulap_vk_pool(slot), slot->first, 1);
}

static bool add_back(gpulap_vk_wrapping *wrap, const gpulap_vk_bounds *own, uint32_t run_start)
{
    VkCommandBuffer buffer = gpulap_vk_flight_begin_buffer(wrap->flight);
    if (!buffer) {
        return false;
    }
    if (own->count > 0) {
        gpulap_vk_write_stamp(wrap->device, buffer, &own->slots[own->count - 1], false);
    }
    secure_slots(wrap, buffer, run_start, wrap->batch->part_count);
    if (!wrap->needs_host) {
        VkMemoryBarrier barrier = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
            .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
        };
        wrap->device->vk.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                            &barrier, 0, NULL, 0, NULL);
    }
    return add_own_buffer(wrap, buffer);
}

bool gpulap_vk_wrapping_fill(gpulap_vk_wrapping *wrap, const gpulap_vk_wrap_desc *desc, const gpulap_vk_bounds *own)
{
    const gpulap_vk_queue *queue = wrap->flight->queue;
    uint32_t part_count = wrap->batch->part_count - (own->recording != NULL);
    bool may_repeat = has_simultaneous_buffer(queue, desc);
    uint32_t run_start = 0;
    uint32_t run_end = end_of_run(wrap, 0, part_count, may_repeat);
    if (!add_front(wrap, own, run_end, part_count)) {
        return false;
    }
    for (uint32_t i = 0, part = 0; i < desc->buffer_count; i++) {
        VkCommandBufferSubmitInfo info = desc->buffers[i];
        const gpulap_vk_commands *commands = gpulap_vk_find_recorded(queue, info.commandBuffer);
        if (commands && part == run_end) {
            VkCommandBuffer between = gpulap_vk_flight_begin_buffer(wrap->flight);
            if (!between) {
                return false;
            }
            await_earlier_stamps(wrap, between, own);
            secure_slots(wrap, between, run_start, run_end);
            run_start = run_end;
            run_end = end_of_run(wrap, run_start, part_count, may_repeat);
            reset_slots(wrap, between, run_start, run_end);
            if (!add_own_buffer(wrap, between)) {
                return false;
            }
        }
        if (commands && wrap->parts[part++].timing == GPULAP_TIMED && commands->twin) {
            info.commandBuffer = commands->twin;
        }
        wrap->wrapped[wrap->wrapped_count++] = info;
    }
    return add_back(wrap, own, run_start);
}
