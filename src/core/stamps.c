#include "core/stamps.h"

#include "capture/array.h"
#include "capture/ticks.h"

enum {
    /* Eight random differences share a factor by chance less than once in 200 times. */
    DIFFERENCES_FOR_A_RESOLUTION = 8
};

static bool is_blank(const gpulap_stamp_judge *judge, uint64_t ticks)
{
    uint64_t mask = gpulap_ticks_mask(judge->queue->valid_bits);
    return (ticks & mask) == 0 || (ticks & mask) == mask;
}

/* A slot that was written and not read has no value to compare with, so only its time can show that it is new. */
static bool may_be_old(const gpulap_stamp_judge *judge, uint64_t value, uint64_t previous, const gpulap_sighting *batch)
{
    return previous == GPULAP_UNKNOWN_TICKS
               ? judge->clock && !gpulap_clock_is_after(judge->clock, value, batch->after_ns, batch->before_ns)
               : value == previous;
}

static uint32_t judge_recording(const gpulap_stamp_judge *judge, const gpulap_recording *recording,
                                const uint64_t *ticks, const gpulap_sighting *batch, uint32_t slot)
{
    uint64_t mask = gpulap_ticks_mask(judge->queue->valid_bits);
    for (uint32_t range = 0; range < recording->range_count; range++) {
        uint64_t *previous = recording->arrays.previous_ticks[range];
        for (uint32_t i = 0; i < recording->arrays.ranges[range].count; i++, slot++) {
            uint64_t value = ticks[slot] & mask;
            gpulap_timing verdict = may_be_old(judge, value, previous[i], batch) ? GPULAP_UNTIMED_STALE : GPULAP_TIMED;
            judge->verdicts[slot] = (uint8_t)(is_blank(judge, value) ? GPULAP_UNTIMED_ZERO_STAMP : verdict);
            previous[i] = value == GPULAP_UNKNOWN_TICKS ? 0 : value;
        }
    }
    return slot;
}

static void observe_step(gpulap_stamp_judge *judge, uint64_t ticks)
{
    int64_t signed_difference = gpulap_ticks_between(judge->latest_ticks, ticks, judge->queue->valid_bits);
    uint64_t difference = signed_difference < 0 ? 0 - (uint64_t)signed_difference : (uint64_t)signed_difference;
    bool is_first = judge->latest_ticks == 0;
    judge->latest_ticks = ticks;
    if (is_first || difference == 0) {
        return;
    }
    while (judge->step_ticks != 1 && difference != 0) {
        uint64_t remainder = judge->step_ticks % difference;
        judge->step_ticks = difference;
        difference = remainder;
    }
    if (judge->step_evidence < DIFFERENCES_FOR_A_RESOLUTION) {
        judge->step_evidence++;
    }
    if (judge->step_evidence == DIFFERENCES_FOR_A_RESOLUTION || judge->step_ticks == 1) {
        judge->queue->resolution_ticks = judge->step_ticks;
    }
}

gpulap_timing gpulap_stamps_judge_one(gpulap_stamp_judge *judge, uint64_t ticks)
{
    if (is_blank(judge, ticks)) {
        return GPULAP_UNTIMED_ZERO_STAMP;
    }
    observe_step(judge, ticks);
    return GPULAP_TIMED;
}

static void widen(gpulap_sighting *extent, uint64_t ticks, bool is_first, uint32_t valid_bits)
{
    if (is_first || gpulap_ticks_between(extent->first_ticks, ticks, valid_bits) < 0) {
        extent->first_ticks = ticks;
    }
    if (is_first || gpulap_ticks_between(extent->last_ticks, ticks, valid_bits) > 0) {
        extent->last_ticks = ticks;
    }
}

/* Whether a coarse counter can still have stood where the previous batch left it. */
static bool may_repeat(const gpulap_stamp_judge *judge, int64_t submit_ns)
{
    const gpulap_queue_info *queue = judge->queue;
    return queue->resolution_ticks > 1 &&
           submit_ns - judge->newest_seen_ns < gpulap_ticks_to_ns((int64_t)queue->resolution_ticks, queue->period_ns);
}

gpulap_timing gpulap_stamps_judge(gpulap_stamp_judge *judge, const gpulap_batch_part *parts, uint32_t part_count,
                                  const uint64_t *ticks, gpulap_sighting *extent, bool *has_good_stamp)
{
    *has_good_stamp = false;
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        const gpulap_recording *recording = parts[i].recording;
        if (parts[i].timing != GPULAP_TIMED || recording->slot_count == 0) {
            continue;
        }
        if (!ticks) {
            return GPULAP_UNTIMED_DRIVER_DROPPED;
        }
        if (!GPULAP_RESERVE(judge->verdicts, judge->verdict_capacity, (size_t)slot_count + recording->slot_count)) {
            return GPULAP_UNTIMED_OUT_OF_MEMORY;
        }
        slot_count = judge_recording(judge, recording, ticks, extent, slot_count);
        judge->queue->stamps += recording->stamp_count;
    }

    uint32_t valid_bits = judge->queue->valid_bits;
    bool allows_repeat = may_repeat(judge, extent->after_ns);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (allows_repeat && judge->verdicts[slot] == GPULAP_UNTIMED_STALE &&
            gpulap_ticks_between(judge->newest_ticks, ticks[slot], valid_bits) == 0) {
            judge->verdicts[slot] = GPULAP_TIMED;
        }
        if (judge->verdicts[slot] == GPULAP_TIMED) {
            widen(extent, ticks[slot], !*has_good_stamp, valid_bits);
            *has_good_stamp = true;
            observe_step(judge, ticks[slot]);
        }
    }
    /* On a coarse counter, a slot can rightly get the value that it had. It then lies among the fresh ones. */
    for (uint32_t slot = 0; slot < slot_count && *has_good_stamp; slot++) {
        if (judge->verdicts[slot] == GPULAP_UNTIMED_STALE &&
            gpulap_ticks_between(extent->first_ticks, ticks[slot], valid_bits) >= 0 &&
            gpulap_ticks_between(ticks[slot], extent->last_ticks, valid_bits) >= 0) {
            judge->verdicts[slot] = GPULAP_TIMED;
        }
    }
    if (*has_good_stamp && extent->last_ticks != judge->newest_ticks) {
        judge->newest_ticks = extent->last_ticks;
        judge->newest_seen_ns = extent->before_ns;
    }
    return GPULAP_TIMED;
}
