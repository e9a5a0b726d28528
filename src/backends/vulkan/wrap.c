#include "backends/vulkan/wrap.h"

#include <string.h>

enum {
    /* The cost of a stamp is measured in the first few batches, and now and then after that. */
    PROBED_FIRST_BATCHES = 4,
    PROBE_INTERVAL_BATCHES = 1024,
    PROBE_STAMPS = 9
};

/* The batch's own stamps. */
typedef struct bounds {
    gpulap_recording *recording;
    uint32_t count; /* all but the last are written in front of the batch, back to back */
    gpulap_slot_range slots[PROBE_STAMPS + 1];
} bounds;

typedef struct wrapping {
    gpulap_vk_flight *flight;
    const gpulap_vk_device *device;
    bool needs_host;
    gpulap_vk_batch *batch;
    const gpulap_batch_part *parts;
    uint32_t next_tick; /* in the readback buffer */
    VkCommandBufferSubmitInfo *wrapped;
    uint32_t wrapped_count;
} wrapping;

static const gpulap_slot_range *ranges_of(const gpulap_batch_part *part, uint32_t *range_count, uint32_t *slot_count)
{
    const gpulap_slot_range *ranges = gpulap_recording_ranges(part->recording, range_count, slot_count);
    if (part->timing != GPULAP_TIMED) {
        *range_count = 0;
        *slot_count = 0;
    }
    return ranges;
}

static uint32_t slots_of(const gpulap_batch_part *part)
{
    uint32_t range_count;
    uint32_t slot_count;
    ranges_of(part, &range_count, &slot_count);
    return slot_count;
}

static void reset_slots(const wrapping *wrap, VkCommandBuffer buffer, uint32_t first_part, uint32_t end_part)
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
static void copy_slots(const wrapping *wrap, VkCommandBuffer buffer, const gpulap_vk_execution *execution)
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

static void secure_slots(wrapping *wrap, VkCommandBuffer buffer, uint32_t first_part, uint32_t end_part)
{
    const gpulap_vk_readback *readback = wrap->batch->readback;
    gpulap_vk_flight *flight = wrap->flight;
    gpulap_vk_execution *executions = &flight->executions[flight->execution_count - wrap->batch->part_count];
    for (uint32_t i = first_part; i < end_part; i++) {
        wrap->next_tick += slots_of(&wrap->parts[i]);
    }
    uint32_t end_tick = wrap->next_tick;
    bool has_barrier = false;
    /* Backwards: a copy that may not wait then comes after the wait for the batch's last stamp, and a barrier. */
    for (uint32_t i = end_part; i-- > first_part && readback;) {
        uint32_t slot_count = slots_of(&wrap->parts[i]);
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

static void add_part(gpulap_vk_flight *flight, gpulap_vk_execution execution, gpulap_timing timing)
{
    gpulap_vk_queue *queue = flight->queue;
    queue->parts[queue->part_count++] = (gpulap_batch_part){execution.recording, timing};
    flight->batches[flight->batch_count - 1].part_count++;
    flight->executions[flight->execution_count++] = execution;
}

static gpulap_vk_commands *find_recorded(const gpulap_vk_queue *queue, VkCommandBuffer buffer)
{
    gpulap_vk_commands *commands = queue->find_commands(buffer);
    return commands && commands->recording && commands->progress.is_finished ? commands : NULL;
}

static void add_program_parts(gpulap_vk_flight *flight, const gpulap_vk_wrap_desc *desc)
{
    for (uint32_t i = 0; i < desc->buffer_count; i++) {
        const gpulap_vk_commands *commands = find_recorded(flight->queue, desc->buffers[i].commandBuffer);
        if (commands) {
            flight->batches[flight->batch_count - 1].may_wait |= commands->progress.waits_for_event;
            gpulap_recording_retain(commands->recording);
            gpulap_vk_execution execution = {
                .recording = commands->recording,
                .may_be_replaced = commands->may_be_replaced,
                .paddings = commands->paddings,
                .padding_count = commands->padding_count,
            };
            add_part(flight, execution, GPULAP_TIMED);
        }
    }
}

/* Says which parts will write their stamps, and returns how many slots those have. Stamps that are in the program's
 * own buffer are written whatever the choice. */
static uint32_t choose_stamps(gpulap_vk_flight *flight, const gpulap_vk_wrap_desc *desc, gpulap_choice choice,
                              gpulap_batch_part *part)
{
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < desc->buffer_count; i++) {
        gpulap_vk_commands *commands = find_recorded(flight->queue, desc->buffers[i].commandBuffer);
        if (!commands) {
            continue;
        }
        if (choice != GPULAP_CHOICE_TIME && (commands->twin || slots_of(part) == 0)) {
            part->timing = choice == GPULAP_CHOICE_SKIP ? GPULAP_UNTIMED_OUTSIDE_WINDOW : GPULAP_UNTIMED_SAMPLED_OUT;
        } else if (!desc->can_add_buffers || !gpulap_vk_flight_claim(flight, commands)) {
            part->timing = GPULAP_UNTIMED_UNSUPPORTED;
        }
        slot_count += slots_of(part++);
    }
    return slot_count;
}

static void add_bounds(gpulap_vk_flight *flight, bool can_stamp, bool is_probed, bounds *own)
{
    gpulap_vk_queue *queue = flight->queue;
    const gpulap_vk_device *device = queue->device;
    own->recording = gpulap_core_is_recording(device->session) ? gpulap_recording_create(device->core) : NULL;
    if (!own->recording) {
        return;
    }
    uint32_t count = is_probed ? PROBE_STAMPS + 1 : 2;
    gpulap_stamp stamps[PROBE_STAMPS + 1];
    gpulap_stamp last = GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED);
    while (can_stamp && own->count < count) {
        last = gpulap_recording_stamp(own->recording, 1, &own->slots[own->count]);
        can_stamp = GPULAP_IS_STAMP(last);
        stamps[own->count++] = last;
    }
    if (can_stamp) {
        gpulap_recording_probe(own->recording, stamps[0], stamps[count - 2], count - 1);
        gpulap_recording_submit_span(own->recording, device->submit_site, stamps[count - 2], last);
    } else {
        own->count = 0;
        gpulap_recording_drop_stamps(own->recording, GPULAP_UNTIMED_POOL_EXHAUSTED);
        gpulap_recording_submit_span(own->recording, device->submit_site, last, last);
    }
    gpulap_recording_finish(own->recording);
    add_part(flight, (gpulap_vk_execution){.recording = own->recording}, GPULAP_TIMED);
}

static void add_stampless_bounds(gpulap_vk_flight *flight)
{
    gpulap_vk_queue *queue = flight->queue;
    if (!queue->stampless_bounds) {
        queue->stampless_bounds = gpulap_recording_create(queue->device->core);
        if (!queue->stampless_bounds) {
            gpulap_core_lose(queue->device->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
            return;
        }
        const gpulap_stamp none = GPULAP_NO_STAMP(GPULAP_UNTIMED_SAMPLED_OUT);
        gpulap_recording_submit_span(queue->stampless_bounds, queue->device->submit_site, none, none);
        gpulap_recording_finish(queue->stampless_bounds);
    }
    gpulap_recording_retain(queue->stampless_bounds);
    add_part(flight, (gpulap_vk_execution){.recording = queue->stampless_bounds}, GPULAP_UNTIMED_SAMPLED_OUT);
}

static void append_buffer(wrapping *wrap, VkCommandBuffer buffer)
{
    wrap->wrapped[wrap->wrapped_count++] = (VkCommandBufferSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
        .commandBuffer = buffer,
    };
}

static bool add_own_buffer(wrapping *wrap, VkCommandBuffer buffer)
{
    append_buffer(wrap, buffer);
    return wrap->device->vk.EndCommandBuffer(buffer) == VK_SUCCESS;
}

/* A run is as many parts as can go between one reset and one copy: it ends before a buffer comes up again. */
static uint32_t end_of_run(const wrapping *wrap, uint32_t first_part, uint32_t part_count, bool may_repeat)
{
    for (uint32_t part = first_part + 1; part < part_count && may_repeat; part++) {
        for (uint32_t earlier = first_part; earlier < part; earlier++) {
            if (wrap->parts[earlier].recording == wrap->parts[part].recording && slots_of(&wrap->parts[earlier]) > 0 &&
                slots_of(&wrap->parts[part]) > 0) {
                return part;
            }
        }
    }
    return part_count;
}

static bool has_simultaneous_buffer(const gpulap_vk_queue *queue, const gpulap_vk_wrap_desc *desc)
{
    for (uint32_t i = 0; i < desc->buffer_count && desc->buffer_count > 1; i++) {
        const gpulap_vk_commands *commands = find_recorded(queue, desc->buffers[i].commandBuffer);
        if (commands && commands->progress.is_simultaneous) {
            return true;
        }
    }
    return false;
}

static bool add_front(wrapping *wrap, const bounds *own, uint32_t run_end, uint32_t program_part_count)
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

static bool add_back(wrapping *wrap, const bounds *own, uint32_t run_start)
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

static bool add_buffers(wrapping *wrap, const gpulap_vk_wrap_desc *desc, const bounds *own)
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
        const gpulap_vk_commands *commands = find_recorded(queue, info.commandBuffer);
        if (commands && part == run_end) {
            VkCommandBuffer between = gpulap_vk_flight_begin_buffer(wrap->flight);
            if (!between) {
                return false;
            }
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

static bool wrap_coarsely(wrapping *wrap, const gpulap_vk_wrap_desc *desc)
{
    bool is_possible = desc->can_add_buffers && !wrap->needs_host && !wrap->device->quirks.waits_in_host_reads;
    gpulap_vk_coarse *coarse = is_possible ? gpulap_vk_flight_coarse(wrap->flight) : NULL;
    if (!coarse) {
        return false;
    }
    gpulap_recording_retain(coarse->recording);
    add_part(wrap->flight, (gpulap_vk_execution){.recording = coarse->recording, .unread_ticks = coarse->ticks},
             GPULAP_TIMED);
    wrap->batch->ticks = coarse->ticks;
    append_buffer(wrap, coarse->front);
    for (uint32_t i = 0; i < desc->buffer_count; i++) {
        wrap->wrapped[wrap->wrapped_count++] = desc->buffers[i];
    }
    append_buffer(wrap, coarse->back);
    return true;
}

static bool wrap_in_detail(wrapping *wrap, const gpulap_vk_wrap_desc *desc, const bounds *own, uint32_t slot_count)
{
    gpulap_vk_queue *queue = wrap->flight->queue;
    gpulap_vk_batch *batch = wrap->batch;
    /* Even when nobody wants the ticks, stamps that are in the program's buffers need their slots reset. */
    if (gpulap_core_is_recording(queue->device->session)) {
        batch->readback = gpulap_vk_readback_borrow(queue->device, &queue->readbacks, slot_count, &wrap->next_tick);
    }
    batch->ticks = batch->readback ? &batch->readback->ticks[wrap->next_tick] : NULL;
    bool is_wrapped = add_buffers(wrap, desc, own);
    batch->timing = is_wrapped && batch->readback ? GPULAP_TIMED : GPULAP_UNTIMED_OUT_OF_MEMORY;
    return is_wrapped;
}

static bool is_time_to_probe(gpulap_vk_queue *queue)
{
    uint64_t earlier_count = queue->batch_count++;
    return earlier_count < PROBED_FIRST_BATCHES || earlier_count % PROBE_INTERVAL_BATCHES == 0;
}

uint32_t gpulap_vk_wrap(gpulap_vk_flight *flight, const gpulap_vk_wrap_desc *desc, VkCommandBufferSubmitInfo *wrapped)
{
    gpulap_vk_queue *queue = flight->queue;
    gpulap_vk_batch *batch = &flight->batches[flight->batch_count++];
    *batch = (gpulap_vk_batch){.flight = flight, .first_part = queue->part_count, .may_wait = desc->may_wait};
    batch->first_execution = flight->execution_count;
    gpulap_batch_part *parts = &queue->parts[batch->first_part];
    add_program_parts(flight, desc);
    gpulap_choice choice = gpulap_queue_plan(queue->core, parts, batch->part_count, desc->submit_ns, &batch->plan);
    uint32_t slot_count = choose_stamps(flight, desc, choice, parts);
    wrapping wrap = {
        .flight = flight,
        .device = queue->device,
        .needs_host = queue->family->needs_host,
        .batch = batch,
        .parts = parts,
        .wrapped = wrapped,
    };
    bounds own = {0};
    /* A copy that may not wait must come after one that has waited for the batch's last stamp. */
    if (choice == GPULAP_CHOICE_TIME || choice == GPULAP_CHOICE_COARSE || slot_count > 0) {
        bool is_probed = choice == GPULAP_CHOICE_TIME && is_time_to_probe(queue);
        if (slot_count == 0 && !is_probed && wrap_coarsely(&wrap, desc)) {
            return wrap.wrapped_count;
        }
        add_bounds(flight, desc->can_add_buffers, is_probed, &own);
        slot_count += own.count;
    }
    if (slot_count > 0) {
        return wrap_in_detail(&wrap, desc, &own, slot_count) ? wrap.wrapped_count : 0;
    }
    batch->is_skipped = choice == GPULAP_CHOICE_SKIP || choice == GPULAP_CHOICE_SAMPLE_OUT;
    if (choice == GPULAP_CHOICE_SAMPLE_OUT) {
        add_stampless_bounds(flight);
    }
    /* The core cannot know how long this batch will hold up the next. */
    gpulap_vk_queue_note_wait(queue);
    return 0;
}
