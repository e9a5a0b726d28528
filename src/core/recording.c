/* Describes a command buffer as it is recorded. This is the cost that every dispatch and draw pays. */
#include "core/recording.h"

#include "capture/array.h"

#include <string.h>

enum {
    UNKNOWN_SHIFT = 16 /* in a packed workload's mask */
};

static const gpulap_stamp no_stamp = GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED);

static void pack_open_work(gpulap_recording *recording)
{
    recording->has_open_work = false;
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->packed, arrays->packed_capacity,
                        recording->packed_count + 1 + GPULAP_AMOUNT_CAPACITY)) {
        recording->lacks_steps = true;
        return;
    }
    const gpulap_workload *workload = &recording->open_workload;
    uint64_t *packed = &arrays->packed[recording->packed_count];
    uint64_t mask = workload->unknown << UNKNOWN_SHIFT;
    uint32_t length = 1;
    for (unsigned i = 0; i < GPULAP_AMOUNT_COUNT; i++) {
        packed[length] = workload->amounts[i];
        length += workload->amounts[i] != 0;
        mask |= (uint64_t)(workload->amounts[i] != 0) << i;
    }
    packed[0] = mask;

    const uint64_t *last = &arrays->packed[recording->last_packed];
    if (last == packed || memcmp(last, packed, length * sizeof *packed) != 0) {
        recording->last_packed = recording->packed_count;
        recording->packed_count += length;
    }
    arrays->steps[recording->step_count - 1].value = recording->last_packed;
}

void gpulap_recording_unpack(const gpulap_recording *recording, const gpulap_step *work, gpulap_workload *workload)
{
    const uint64_t *packed = &recording->arrays.packed[work->value];
    uint64_t mask = *packed++;
    *workload = (gpulap_workload){.unknown = mask >> UNKNOWN_SHIFT};
    for (unsigned i = 0; i < GPULAP_AMOUNT_COUNT; i++) {
        if (mask >> i & 1) {
            workload->amounts[i] = *packed++;
        }
    }
}

static bool make_room(gpulap_recording *recording, uint32_t step_count)
{
    if (recording->has_open_work) {
        pack_open_work(recording);
    }
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->steps, arrays->step_capacity, (size_t)recording->step_count + step_count)) {
        recording->lacks_steps = true;
    }
    return !recording->lacks_steps;
}

static bool add_step(gpulap_recording *recording, gpulap_step step)
{
    if (!make_room(recording, 1)) {
        return false;
    }
    recording->arrays.steps[recording->step_count++] = step;
    return true;
}

static void begin_scope(gpulap_recording *recording, gpulap_step step)
{
    recording->span_count++;
    recording->depth++;
    add_step(recording, step);
}

static void end_scope(gpulap_recording *recording, gpulap_step step)
{
    recording->ends_outer_scope |= --recording->depth < 0;
    add_step(recording, step);
}

void gpulap_recording_begin_label(gpulap_recording *recording, const gpulap_site *site)
{
    begin_scope(recording,
                (gpulap_step){.site = site, .begin = no_stamp, .end = no_stamp, .type = GPULAP_STEP_BEGIN_LABEL});
}

void gpulap_recording_end_label(gpulap_recording *recording)
{
    end_scope(recording, (gpulap_step){.begin = no_stamp, .end = no_stamp, .type = GPULAP_STEP_END_LABEL});
}

void gpulap_recording_begin_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp stamp,
                                 uint32_t flags)
{
    gpulap_recording_end_group(recording, stamp);
    begin_scope(
        recording,
        (gpulap_step){
            .site = site, .begin = stamp, .end = no_stamp, .flags = (uint16_t)flags, .type = GPULAP_STEP_BEGIN_SPAN});
}

void gpulap_recording_end_span(gpulap_recording *recording, gpulap_stamp stamp)
{
    gpulap_recording_end_group(recording, stamp);
    end_scope(recording, (gpulap_step){.begin = no_stamp, .end = stamp, .type = GPULAP_STEP_END_SPAN});
}

void gpulap_recording_begin_group(gpulap_recording *recording, gpulap_stamp stamp, uint32_t flags)
{
    gpulap_recording_end_group(recording, stamp);
    recording->is_in_group = true;
    recording->group =
        (gpulap_step){.begin = stamp, .end = no_stamp, .flags = (uint16_t)flags, .type = GPULAP_STEP_GROUP};
}

void gpulap_recording_end_group(gpulap_recording *recording, gpulap_stamp stamp)
{
    if (recording->has_group_step && make_room(recording, 0)) {
        recording->arrays.steps[recording->group_index].end = stamp;
    }
    recording->is_in_group = false;
    recording->has_group_step = false;
}

void gpulap_recording_work(gpulap_recording *recording, const gpulap_site *site, const gpulap_workload *workload)
{
    if (recording->is_in_group && !recording->has_group_step) {
        recording->has_group_step = true;
        recording->group_index = recording->step_count;
        recording->span_count++;
        add_step(recording, recording->group);
    }
    /* Outside a group the site is of no interest, so a whole pass of draws is one step. */
    const gpulap_site *member = recording->is_in_group ? site : NULL;
    if (recording->has_open_work && recording->arrays.steps[recording->step_count - 1].site == member) {
        gpulap_workload_add(&recording->open_workload, workload);
        recording->arrays.steps[recording->step_count - 1].command_count++;
        return;
    }
    if (add_step(recording, (gpulap_step){.site = member, .command_count = 1, .type = GPULAP_STEP_WORK})) {
        recording->has_open_work = true;
        recording->open_workload = *workload;
        if (recording->is_in_group) {
            recording->arrays.steps[recording->group_index].value = recording->step_count - 1 - recording->group_index;
        }
    }
}

void gpulap_recording_submit_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp begin,
                                  gpulap_stamp end)
{
    gpulap_recording_end_group(recording, end);
    recording->span_count++;
    add_step(recording, (gpulap_step){.site = site, .begin = begin, .end = end, .type = GPULAP_STEP_SUBMIT});
}

void gpulap_recording_probe(gpulap_recording *recording, gpulap_stamp first, gpulap_stamp last, uint32_t stamp_count)
{
    add_step(recording, (gpulap_step){.begin = first, .end = last, .value = stamp_count, .type = GPULAP_STEP_PROBE});
}

gpulap_status gpulap_recording_finish(gpulap_recording *recording)
{
    if (recording->is_finished) {
        return GPULAP_OK;
    }
    gpulap_recording_end_group(recording, no_stamp);
    make_room(recording, 0);
    recording->is_finished = true;
    recording->bytes = sizeof *recording + recording->arrays.step_capacity * sizeof(gpulap_step) +
                       recording->arrays.packed_capacity * sizeof(uint64_t);
    return GPULAP_OK;
}

bool gpulap_recording_is_unbalanced(const gpulap_recording *recording)
{
    return recording->depth != 0 || recording->ends_outer_scope;
}

/* Slots */

static bool add_range(gpulap_recording *recording, gpulap_slot_range range, uint64_t *previous_ticks)
{
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    uint32_t count = recording->range_count;
    gpulap_slot_range *last = count ? &arrays->ranges[count - 1] : NULL;
    if (last && last->page == range.page && last->first + last->count == range.first) {
        last->count += range.count;
    } else if (GPULAP_RESERVE(arrays->ranges, arrays->range_capacity, count + 1) &&
               GPULAP_RESERVE(arrays->previous_ticks, arrays->previous_capacity, count + 1)) {
        arrays->ranges[count] = range;
        arrays->previous_ticks[count] = previous_ticks;
        recording->range_count++;
    } else {
        return false;
    }
    recording->slot_count += range.count;
    return true;
}

static gpulap_timing take_block(gpulap_recording *recording, uint32_t min_slots)
{
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->blocks, arrays->block_capacity, recording->block_count + 1)) {
        return GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    /* A recording asks once: a pool that cannot grow would be slow to say so for every command. */
    gpulap_block *block = recording->is_exhausted
                              ? NULL
                              : gpulap_slots_take(&recording->device->slots, min_slots, recording->block_count);
    if (!block) {
        recording->is_exhausted = true;
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    arrays->blocks[recording->block_count++] = block;
    recording->block = block;
    recording->block_used = 0;
    return GPULAP_TIMED;
}

gpulap_stamp gpulap_recording_stamp(gpulap_recording *recording, uint32_t slot_count, gpulap_slot_range *slots)
{
    if (!recording->block || recording->block_used + slot_count > recording->block->slots.count) {
        gpulap_timing timing = take_block(recording, slot_count);
        if (timing != GPULAP_TIMED) {
            return GPULAP_NO_STAMP(timing);
        }
    }
    const gpulap_block *block = recording->block;
    gpulap_stamp stamp = recording->slot_count;
    *slots = (gpulap_slot_range){block->slots.page, block->slots.first + recording->block_used, slot_count};
    if (!add_range(recording, *slots, &block->previous_ticks[recording->block_used])) {
        return GPULAP_NO_STAMP(GPULAP_UNTIMED_OUT_OF_MEMORY);
    }
    recording->block_used += slot_count;
    recording->stamp_count++;
    return stamp;
}

const gpulap_slot_range *gpulap_recording_ranges(const gpulap_recording *recording, uint32_t *range_count,
                                                 uint32_t *slot_count)
{
    *range_count = recording->range_count;
    *slot_count = recording->slot_count;
    return recording->arrays.ranges;
}

static gpulap_stamp dropped(gpulap_stamp stamp, gpulap_timing reason)
{
    return GPULAP_IS_STAMP(stamp) ? GPULAP_NO_STAMP(reason) : stamp;
}

void gpulap_recording_drop_stamps(gpulap_recording *recording, gpulap_timing reason)
{
    for (uint32_t i = 0; i < recording->step_count; i++) {
        gpulap_step *step = &recording->arrays.steps[i];
        if (step->type != GPULAP_STEP_WORK) {
            step->begin = dropped(step->begin, reason);
            step->end = dropped(step->end, reason);
        }
    }
    recording->group.begin = dropped(recording->group.begin, reason);
    recording->range_count = 0;
    recording->slot_count = 0;
    recording->stamp_count = 0;
}

/* Other recordings */

static bool adopt_slots(gpulap_recording *recording, gpulap_recording *inner)
{
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->included, arrays->included_capacity, recording->included_count + 1)) {
        return false;
    }
    gpulap_recording_retain(inner);
    arrays->included[recording->included_count++] = inner;
    recording->stamp_count += inner->stamp_count;
    for (uint32_t i = 0; i < inner->range_count; i++) {
        if (!add_range(recording, inner->arrays.ranges[i], inner->arrays.previous_ticks[i])) {
            return false;
        }
    }
    return true;
}

static gpulap_stamp moved(gpulap_stamp stamp, uint32_t first_slot)
{
    return GPULAP_IS_STAMP(stamp) ? first_slot + stamp : stamp;
}

void gpulap_recording_include(gpulap_recording *recording, gpulap_recording *inner)
{
    gpulap_recording_end_group(recording, no_stamp);
    atomic_store(&inner->is_used, true);
    recording->span_count += inner->span_count;
    recording->ends_outer_scope |= inner->ends_outer_scope;
    recording->depth += inner->depth;

    uint32_t first_slot = recording->slot_count;
    bool has_slots = inner->range_count == 0 || adopt_slots(recording, inner);
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!has_slots || inner->lacks_steps || !make_room(recording, inner->step_count) ||
        !GPULAP_RESERVE(arrays->packed, arrays->packed_capacity,
                        (size_t)recording->packed_count + inner->packed_count)) {
        recording->lacks_steps = true;
        return;
    }
    for (uint32_t i = 0; i < inner->step_count; i++) {
        gpulap_step step = inner->arrays.steps[i];
        if (step.type == GPULAP_STEP_WORK) {
            step.value += recording->packed_count;
        } else {
            step.begin = moved(step.begin, first_slot);
            step.end = moved(step.end, first_slot);
        }
        arrays->steps[recording->step_count++] = step;
    }
    for (uint32_t i = 0; i < inner->packed_count; i++) {
        arrays->packed[recording->packed_count++] = inner->arrays.packed[i];
    }
}

/* Finds the steps that begin and end the one group or pass that all else in `inner` lies in, labels aside. */
static bool find_only_span(const gpulap_recording *inner, uint32_t *begin_index, uint32_t *end_index)
{
    uint32_t outermost_count = 0;
    int32_t depth = 0;
    for (uint32_t i = 0; i < inner->step_count; i++) {
        gpulap_step_type type = inner->arrays.steps[i].type;
        if (depth == 0 && (type == GPULAP_STEP_GROUP || type == GPULAP_STEP_BEGIN_SPAN)) {
            outermost_count++;
            *begin_index = i;
            *end_index = i;
        }
        depth += (type == GPULAP_STEP_BEGIN_SPAN) - (type == GPULAP_STEP_END_SPAN);
        if (depth == 0 && type == GPULAP_STEP_END_SPAN) {
            *end_index = i;
        }
    }
    return outermost_count == 1 && depth == 0;
}

void gpulap_recording_include_between(gpulap_recording *recording, gpulap_recording *inner, const gpulap_site *site,
                                      gpulap_stamp begin, gpulap_stamp end)
{
    uint32_t begin_index = 0;
    uint32_t end_index = 0;
    if (!find_only_span(inner, &begin_index, &end_index)) {
        gpulap_recording_begin_span(recording, site, begin, 0);
        gpulap_recording_include(recording, inner);
        gpulap_recording_end_span(recording, end);
        return;
    }
    gpulap_recording_end_group(recording, begin);
    gpulap_recording_include(recording, inner);
    if (!recording->lacks_steps) {
        gpulap_step *steps = &recording->arrays.steps[recording->step_count - inner->step_count];
        steps[begin_index].begin = begin;
        steps[end_index].end = end;
    }
}
