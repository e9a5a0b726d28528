/* Judges the values that a batch's slots came back with. Pump only. */
#ifndef GPULAP_CORE_STAMPS_H
#define GPULAP_CORE_STAMPS_H

#include "core/clock.h"
#include "core/recording.h"

typedef struct gpulap_stamp_judge {
    gpulap_queue_info *queue;  /* whose resolution this keeps */
    const gpulap_clock *clock; /* NULL where no slot can keep an old value */
    uint8_t *verdicts;         /* a gpulap_timing for each slot of the latest batch */
    uint32_t verdict_capacity;
    uint64_t step_ticks;
    uint32_t step_evidence;
    uint64_t latest_ticks;
    uint64_t newest_ticks;  /* where the counter stood at the end of the previous batch, */
    int64_t newest_seen_ns; /* and when that value was first seen */
} gpulap_stamp_judge;

/* Fills in the verdicts. Returns GPULAP_TIMED, or the reason why none of the batch has times. `has_good_stamp` says
 * whether the ticks of `extent` were set. */
gpulap_timing gpulap_stamps_judge(gpulap_stamp_judge *judge, const gpulap_batch_part *parts, uint32_t part_count,
                                  const uint64_t *ticks, gpulap_sighting *extent, bool *has_good_stamp);
/* A stamp that is in no slot of ours. */
gpulap_timing gpulap_stamps_judge_one(gpulap_stamp_judge *judge, uint64_t ticks);

#endif
