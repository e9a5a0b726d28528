/* The timestamp slots of a recording. */
#include "core/recording_steps.h"

bool gpulap_recording_add_range(gpulap_recording *recording, gpulap_slot_range range, uint64_t *previous_ticks)
{
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    uint32_t count = recording->range_count;
    recording->run = NULL;
    gpulap_slot_range *last = count ? &arrays->ranges[count - 1] : NULL;
    if (count > 0 && last->page == range.page && last->first + last->count == range.first) {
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
    recording->block_left = block->slots.count;
    return GPULAP_TIMED;
}

/* Apart, so that the usual stamp saves no registers. */
__attribute__((noinline)) gpulap_stamp gpulap_recording_start_run(gpulap_recording *recording, uint32_t slot_count,
                                                                  gpulap_slot_range *slots)
{
    if (!recording->block || slot_count > recording->block_left) {
        gpulap_timing timing = take_block(recording, slot_count);
        if (timing != GPULAP_TIMED) {
            return GPULAP_NO_STAMP(timing);
        }
    }
    const gpulap_block *block = recording->block;
    uint32_t used = block->slots.count - recording->block_left;
    gpulap_stamp stamp = recording->slot_count;
    gpulap_slot_range range = {block->slots.page, block->slots.first + used, slot_count};
    if (!gpulap_recording_add_range(recording, range, &block->previous_ticks[used])) {
        return GPULAP_NO_STAMP(GPULAP_UNTIMED_OUT_OF_MEMORY);
    }
    *slots = range;
    recording->run = &recording->arrays.ranges[recording->range_count - 1];
    recording->block_left -= slot_count;
    recording->stamp_count++;
    return stamp;
}

gpulap_stamp gpulap_recording_stamp(gpulap_recording *recording, uint32_t slot_count, gpulap_slot_range *slots)
{
    return gpulap_recording_take_slots(recording, slot_count, slots);
}

const gpulap_slot_range *gpulap_recording_ranges(const gpulap_recording *recording, uint32_t *range_count,
                                                 uint32_t *slot_count)
{
    *range_count = recording->range_count;
    *slot_count = recording->slot_count;
    return recording->arrays.ranges;
}

void gpulap_recording_forget_ticks(const gpulap_recording *recording)
{
    for (uint32_t i = 0; i < recording->range_count; i++) {
        gpulap_slots_forget_ticks(recording->arrays.previous_ticks[i], recording->arrays.ranges[i].count);
    }
}

static gpulap_stamp dropped(gpulap_stamp stamp, gpulap_timing reason)
{
    return GPULAP_IS_STAMP(stamp) ? GPULAP_NO_STAMP(reason) : stamp;
}

void gpulap_recording_drop_stamps(gpulap_recording *recording, gpulap_timing reason)
{
    for (uint32_t i = 0; i < recording->step_count; i++) {
        gpulap_step *step = &recording->arrays.steps[i];
        if (gpulap_step_has_stamps(step)) {
            step->begin = dropped(step->begin, reason);
            step->end = dropped(step->end, reason);
        }
    }
    recording->group_begin = dropped(recording->group_begin, reason);
    recording->run = NULL;
    recording->range_count = 0;
    recording->slot_count = 0;
    recording->stamp_count = 0;
}
