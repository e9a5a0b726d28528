/* Describes a command buffer as it is recorded. This is the cost that every dispatch and draw pays. */
#include "core/recording_steps.h"

enum {
    UNKNOWN_SHIFT = 16 /* in a packed workload's mask */
};

void gpulap_recording_pack(gpulap_recording *recording, const gpulap_workload *workload)
{
    struct gpulap_recording_arrays *arrays = &recording->arrays;
    if (!GPULAP_RESERVE(arrays->packed, arrays->packed_capacity,
                        recording->packed_count + 1 + GPULAP_AMOUNT_CAPACITY)) {
        recording->lacks_steps = true;
        return;
    }
    uint64_t *packed = &arrays->packed[recording->packed_count];
    uint64_t mask = workload->unknown << UNKNOWN_SHIFT;
    uint32_t length = 1;
#pragma GCC unroll 16
    for (unsigned i = 0; i < GPULAP_AMOUNT_COUNT; i++) {
        uint64_t amount = workload->amounts[i];
        if (amount) {
            packed[length++] = amount;
            mask |= (uint64_t)1 << i;
        }
    }
    packed[0] = mask;

    const uint64_t *last = &arrays->packed[recording->last_packed];
    /* Not memcmp, whose wide reads would stall on the writes above. */
    uint32_t same = 0;
    while (same < length && last[same] == packed[same]) {
        same++;
    }
    if (last == packed || same < length) {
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

void gpulap_recording_begin_label(gpulap_recording *recording, const gpulap_site *site)
{
    gpulap_recording_add_step(recording,
                              gpulap_recording_open(recording, GPULAP_STEP_BEGIN_LABEL, site, GPULAP_DERIVED, 0));
}

void gpulap_recording_end_label(gpulap_recording *recording)
{
    gpulap_recording_add_step(recording, gpulap_recording_close(recording, GPULAP_STEP_END_LABEL, GPULAP_DERIVED));
}

void gpulap_recording_mark(gpulap_recording *recording, const gpulap_site *site)
{
    gpulap_recording_add_step(
        recording,
        (gpulap_step){.site = site, .begin = GPULAP_DERIVED, .end = GPULAP_DERIVED, .type = GPULAP_STEP_MARK});
}

void gpulap_recording_begin_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp stamp,
                                 uint32_t flags)
{
    gpulap_recording_leave_group(recording, stamp);
    gpulap_recording_add_step(recording, gpulap_recording_open(recording, GPULAP_STEP_BEGIN_SPAN, site, stamp, flags));
}

void gpulap_recording_end_span(gpulap_recording *recording, gpulap_stamp stamp)
{
    gpulap_recording_leave_group(recording, stamp);
    gpulap_recording_add_step(recording, gpulap_recording_close(recording, GPULAP_STEP_END_SPAN, stamp));
}

void gpulap_recording_begin_group(gpulap_recording *recording, gpulap_stamp stamp, uint32_t flags)
{
    gpulap_recording_end_group(recording, stamp);
    recording->is_in_group = true;
    recording->group_begin = stamp;
    recording->group_flags = (uint16_t)flags;
}

void gpulap_recording_end_group(gpulap_recording *recording, gpulap_stamp stamp)
{
    if (recording->has_group_step && gpulap_recording_make_room(recording, 0)) {
        recording->arrays.steps[recording->group_index].end = stamp;
    }
    recording->is_in_group = false;
    recording->has_group_step = false;
}

/* Most work stays alone in its step, so it is packed at once, and unpacked again only if more comes. */
static void merge_work(gpulap_recording *recording, const gpulap_workload *workload)
{
    gpulap_step *step = &recording->arrays.steps[recording->step_count - 1];
    if (!recording->has_open_work) {
        gpulap_recording_unpack(recording, step, &recording->open_workload);
        recording->packed_count = recording->earlier_packed_count;
        recording->last_packed = recording->earlier_last_packed;
        recording->has_open_work = true;
    }
    gpulap_workload_add(&recording->open_workload, workload);
    step->command_count++;
}

void gpulap_recording_add_work(gpulap_recording *recording, const gpulap_site *member, const gpulap_workload *workload)
{
    if (recording->is_in_group && !recording->has_group_step) {
        recording->has_group_step = true;
        recording->group_index = recording->step_count;
        recording->span_count++;
        gpulap_recording_add_step(recording, (gpulap_step){.begin = recording->group_begin,
                                                           .end = GPULAP_STEP_HAS_NO_STAMP,
                                                           .flags = recording->group_flags,
                                                           .type = GPULAP_STEP_GROUP});
    }
    if (recording->ends_with_work && recording->arrays.steps[recording->step_count - 1].site == member) {
        merge_work(recording, workload);
    } else if (gpulap_recording_add_step(recording,
                                         (gpulap_step){.site = member, .command_count = 1, .type = GPULAP_STEP_WORK})) {
        recording->earlier_packed_count = recording->packed_count;
        recording->earlier_last_packed = recording->last_packed;
        gpulap_recording_pack(recording, workload);
        recording->ends_with_work = !recording->lacks_steps;
        if (recording->is_in_group) {
            recording->arrays.steps[recording->group_index].value = recording->step_count - 1 - recording->group_index;
        }
    }
}

void gpulap_recording_work(gpulap_recording *recording, const gpulap_site *site, const gpulap_workload *workload)
{
    /* Outside a group the site is of no interest, so a whole pass of draws is one step. */
    gpulap_recording_add_work(recording, recording->is_in_group ? site : NULL, workload);
}

void gpulap_recording_submit_span(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp begin,
                                  gpulap_stamp end)
{
    gpulap_recording_end_group(recording, end);
    recording->span_count++;
    gpulap_recording_add_step(recording,
                              (gpulap_step){.site = site, .begin = begin, .end = end, .type = GPULAP_STEP_SUBMIT});
}

void gpulap_recording_probe(gpulap_recording *recording, gpulap_stamp first, gpulap_stamp last, uint32_t stamp_count)
{
    gpulap_recording_add_step(
        recording, (gpulap_step){.begin = first, .end = last, .value = stamp_count, .type = GPULAP_STEP_PROBE});
}

gpulap_status gpulap_recording_finish(gpulap_recording *recording)
{
    if (recording->is_finished) {
        return GPULAP_OK;
    }
    gpulap_recording_end_group(recording, GPULAP_STEP_HAS_NO_STAMP);
    gpulap_status status = gpulap_recording_end_unclosed(recording);
    gpulap_recording_make_room(recording, 0);
    recording->is_finished = true;
    recording->bytes = sizeof *recording + recording->arrays.step_capacity * sizeof(gpulap_step) +
                       recording->arrays.packed_capacity * sizeof(uint64_t);
    return status;
}

bool gpulap_recording_is_unbalanced(const gpulap_recording *recording)
{
    return recording->depth != 0 || recording->ends_outer_scope;
}
