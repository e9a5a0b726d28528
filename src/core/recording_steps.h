/* Adds steps to a recording. Inline, since every dispatch, draw and scope comes through here. */
#ifndef GPULAP_CORE_RECORDING_STEPS_H
#define GPULAP_CORE_RECORDING_STEPS_H

#include "core/prefetch.h"
#include "core/recording.h"

#define GPULAP_STEP_HAS_NO_STAMP GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED)

/* Gives the last step its workload. */
void gpulap_recording_pack(gpulap_recording *recording, const gpulap_workload *workload);
/* `member` is NULL where the work is not to be listed. */
void gpulap_recording_add_work(gpulap_recording *recording, const gpulap_site *member, const gpulap_workload *workload);
bool gpulap_recording_add_range(gpulap_recording *recording, gpulap_slot_range range, uint64_t *previous_ticks);
gpulap_stamp gpulap_recording_start_run(gpulap_recording *recording, uint32_t slot_count, gpulap_slot_range *slots);

/* gpulap_recording_stamp, without the call. */
static inline gpulap_stamp gpulap_recording_take_slots(gpulap_recording *recording, uint32_t slot_count,
                                                       gpulap_slot_range *slots)
{
    gpulap_slot_range *run = recording->run;
    if (!run || slot_count > recording->block_left) {
        return gpulap_recording_start_run(recording, slot_count, slots);
    }
    gpulap_stamp stamp = recording->slot_count;
    gpulap_slot_range taken = {run->page, run->first + run->count, slot_count};
    run->count += slot_count;
    recording->slot_count += slot_count;
    recording->block_left -= slot_count;
    recording->stamp_count++;
    *slots = taken;
    return stamp;
}

/* The others have a packed workload. */
static inline bool gpulap_step_has_stamps(const gpulap_step *step)
{
    return step->type != GPULAP_STEP_WORK && step->type != GPULAP_STEP_EXTRAS;
}

static inline bool gpulap_recording_make_room(gpulap_recording *recording, uint32_t step_count)
{
    recording->ends_with_work = false;
    if (recording->has_open_work) {
        recording->has_open_work = false;
        gpulap_recording_pack(recording, &recording->open_workload);
    }
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->steps, arrays->step_capacity, (size_t)recording->step_count + step_count)) {
        recording->lacks_steps = true;
    }
    return !recording->lacks_steps;
}

/* Whether steps can be put without making room, which is a call and so costs every caller its registers. */
static inline bool gpulap_recording_has_room(const gpulap_recording *recording, uint32_t step_count)
{
    return !recording->has_open_work && !recording->lacks_steps &&
           recording->arrays.step_capacity - recording->step_count >= step_count;
}

static inline void gpulap_recording_put_step(gpulap_recording *recording, gpulap_step step)
{
    recording->ends_with_work = false;
    /* Field by field: a copy of the whole would read back narrow stores as one wide load, which stalls. */
    gpulap_step *added = &recording->arrays.steps[recording->step_count++];
    gpulap_prefetch_ahead_of(added);
    added->site = step.site;
    added->begin = step.begin;
    added->end = step.end;
    added->value = step.value;
    added->flags = step.flags;
    added->type = step.type;
}

static inline bool gpulap_recording_add_step(gpulap_recording *recording, gpulap_step step)
{
    if (!gpulap_recording_make_room(recording, 1)) {
        return false;
    }
    gpulap_recording_put_step(recording, step);
    return true;
}

static inline void gpulap_recording_leave_group(gpulap_recording *recording, gpulap_stamp stamp)
{
    if (recording->is_in_group) {
        gpulap_recording_end_group(recording, stamp);
    }
}

/* These two count the span, and return the step to add. */

static inline gpulap_step gpulap_recording_open(gpulap_recording *recording, gpulap_step_type type,
                                                const gpulap_site *site, gpulap_stamp stamp, uint32_t flags)
{
    recording->span_count++;
    recording->depth++;
    return (gpulap_step){
        .site = site, .begin = stamp, .end = GPULAP_STEP_HAS_NO_STAMP, .flags = (uint16_t)flags, .type = (uint8_t)type};
}

static inline gpulap_step gpulap_recording_close(gpulap_recording *recording, gpulap_step_type type, gpulap_stamp stamp)
{
    if (--recording->depth < 0) {
        recording->ends_outer_scope = true;
    }
    return (gpulap_step){.begin = GPULAP_STEP_HAS_NO_STAMP, .end = stamp, .type = (uint8_t)type};
}

#endif
