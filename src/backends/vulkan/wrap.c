/* What each batch gets: its twins and their stamps, two outer stamps, or nothing. */
#include "backends/vulkan/wrapping.h"

enum {
    /* The cost of a stamp is measured in the first few batches, and now and then after that. */
    PROBED_FIRST_BATCHES = 4,
    PROBE_INTERVAL_BATCHES = 1024
};

static void add_part(gpulap_vk_flight *flight, gpulap_vk_execution execution, gpulap_timing timing)
{
    gpulap_vk_queue *queue = flight->queue;
    queue->parts[queue->part_count++] = (gpulap_batch_part){execution.recording, timing};
    flight->batches[flight->batch_count - 1].part_count++;
    flight->executions[flight->execution_count++] = execution;
}

static void add_program_parts(gpulap_vk_flight *flight, const gpulap_vk_wrap_desc *desc)
{
    for (uint32_t i = 0; i < desc->buffer_count; i++) {
        const gpulap_vk_commands *commands = gpulap_vk_find_recorded(flight->queue, desc->buffers[i].commandBuffer);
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
        gpulap_vk_commands *commands = gpulap_vk_find_recorded(flight->queue, desc->buffers[i].commandBuffer);
        if (!commands) {
            continue;
        }
        if (choice != GPULAP_CHOICE_TIME && (commands->twin || gpulap_vk_slots_of(part) == 0)) {
            part->timing = choice == GPULAP_CHOICE_SKIP ? GPULAP_UNTIMED_OUTSIDE_WINDOW : GPULAP_UNTIMED_SAMPLED_OUT;
        } else if (!desc->can_add_buffers || !gpulap_vk_flight_claim(flight, commands)) {
            part->timing = GPULAP_UNTIMED_UNSUPPORTED;
        }
        slot_count += gpulap_vk_slots_of(part++);
    }
    return slot_count;
}

/* The plan itself stops the session if the batch ends the last frame, and that batch still counts. */
static bool is_wanted(const gpulap_vk_batch *batch)
{
    return batch->plan || gpulap_core_is_recording(batch->flight->queue->device->session);
}

static void add_bounds(gpulap_vk_flight *flight, bool can_stamp, bool is_probed, gpulap_vk_bounds *own)
{
    gpulap_vk_queue *queue = flight->queue;
    const gpulap_vk_device *device = queue->device;
    if (!is_wanted(&flight->batches[flight->batch_count - 1])) {
        return;
    }
    own->recording = gpulap_recording_create(device->core);
    if (!own->recording) {
        gpulap_core_lose(device->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        return;
    }
    uint32_t count = is_probed ? GPULAP_VK_PROBE_STAMPS + 1 : 2;
    gpulap_stamp stamps[GPULAP_VK_PROBE_STAMPS + 1];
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

static bool wrap_coarsely(gpulap_vk_wrapping *wrap, const gpulap_vk_wrap_desc *desc)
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
    gpulap_vk_wrapping_append(wrap, coarse->front);
    for (uint32_t i = 0; i < desc->buffer_count; i++) {
        wrap->wrapped[wrap->wrapped_count++] = desc->buffers[i];
    }
    gpulap_vk_wrapping_append(wrap, coarse->back);
    return true;
}

static bool wrap_in_detail(gpulap_vk_wrapping *wrap, const gpulap_vk_wrap_desc *desc, const gpulap_vk_bounds *own,
                           uint32_t slot_count)
{
    gpulap_vk_queue *queue = wrap->flight->queue;
    gpulap_vk_batch *batch = wrap->batch;
    /* Even when nobody wants the ticks, stamps that are in the program's buffers need their slots reset. */
    if (is_wanted(batch)) {
        batch->readback = gpulap_vk_readback_borrow(queue->device, &queue->readbacks, slot_count, &wrap->next_tick);
    }
    batch->ticks = batch->readback ? &batch->readback->ticks[wrap->next_tick] : NULL;
    bool is_wrapped = gpulap_vk_wrapping_fill(wrap, desc, own);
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
    gpulap_vk_wrapping wrap = {
        .flight = flight,
        .device = queue->device,
        .needs_host = queue->family->needs_host,
        .batch = batch,
        .parts = parts,
        .wrapped = wrapped,
    };
    gpulap_vk_bounds own = {0};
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
