/* One recording executed in another, as a secondary command buffer is. */
#include "core/parents.h"
#include "core/recording_steps.h"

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
        if (!gpulap_recording_add_range(recording, inner->arrays.ranges[i], inner->arrays.previous_ticks[i])) {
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
    gpulap_recording_end_group(recording, GPULAP_STEP_HAS_NO_STAMP);
    atomic_store(&inner->is_used, true);
    recording->span_count += inner->span_count;
    recording->ends_outer_scope |= inner->ends_outer_scope;
    recording->depth += inner->depth;
    recording->unseen_amounts |= inner->unseen_amounts;

    uint32_t first_slot = recording->slot_count;
    bool has_slots = inner->range_count == 0 || adopt_slots(recording, inner);
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!has_slots || inner->lacks_steps || !gpulap_recording_make_room(recording, inner->step_count) ||
        !GPULAP_RESERVE(arrays->packed, arrays->packed_capacity,
                        (size_t)recording->packed_count + inner->packed_count)) {
        recording->lacks_steps = true;
        return;
    }
    bool takes_claims = inner->has_parents && atomic_exchange(&inner->has_claims, false);
    recording->has_parents |= inner->has_parents;
    if (takes_claims) {
        atomic_store(&recording->has_claims, true);
    }
    for (uint32_t i = 0; i < inner->step_count; i++) {
        gpulap_step step = inner->arrays.steps[i];
        if (gpulap_step_has_stamps(&step)) {
            step.begin = moved(step.begin, first_slot);
            step.end = moved(step.end, first_slot);
        } else {
            step.value += recording->packed_count;
        }
        if (step.type == GPULAP_STEP_EXTRAS && step.parent) {
            gpulap_parent_retain(step.parent);
            step.flags = step.flags && takes_claims;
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
