/* The parts of a run that one stream recorded: its windows, or what its ring saved, and the whole frames in them. */
#ifndef GPULAP_ANALYSIS_STRETCHES_H
#define GPULAP_ANALYSIS_STRETCHES_H

#include "analysis/cover.h"
#include "analysis/summary.h"

/* The frame of work that came before the stream whose frames it borrows had started, or before the range. */
#define GPULAP_BEFORE_FRAMES 0

/* All zero is a stream that has had no frame. */
typedef struct gpulap_whole_frames {
    gpulap_frame_run latest; /* empty if `first` is 0 */
    gpulap_frame_run *earlier;
    uint32_t earlier_count;
    uint32_t earlier_capacity;
    uint64_t known_up_to; /* later frames have not ended yet */
} gpulap_whole_frames;

bool gpulap_whole_frames_search(const gpulap_whole_frames *frames, uint64_t frame);

static inline bool gpulap_frame_is_whole(const gpulap_whole_frames *frames, uint64_t frame)
{
    if (frames->latest.first && frame >= frames->latest.first) {
        return frame <= frames->latest.last;
    }
    return gpulap_whole_frames_search(frames, frame);
}

/* Frames come in rising order. False without memory. */
bool gpulap_whole_frames_add(gpulap_whole_frames *frames, uint64_t frame);
/* Takes back `frame` and those after it, and returns how many there were. */
uint64_t gpulap_whole_frames_cut(gpulap_whole_frames *frames, uint64_t frame);

/* A sum that can leave out the work outside whole frames. Whether a frame is whole is only known once it has ended. */
typedef struct gpulap_tally {
    int64_t total;
    int64_t in_whole_frames; /* before the latest */
    int64_t in_latest_frame;
    uint64_t latest_frame;
} gpulap_tally;

/* A frame's end may be written a little after the work of the next. */
static inline bool gpulap_frame_will_be_whole(const gpulap_whole_frames *frames, uint64_t frame)
{
    return frame > frames->known_up_to || gpulap_frame_is_whole(frames, frame);
}

/* `amount` is zero or more. */
static inline void gpulap_tally_add(gpulap_tally *tally, const gpulap_whole_frames *frames, uint64_t frame,
                                    int64_t amount)
{
    /* The parts are no larger than the total, so one limit keeps them all from overflowing. */
    amount = gpulap_min(amount, GPULAP_TIME_LIMIT - tally->total);
    tally->total += amount;
    if (frame == tally->latest_frame) {
        tally->in_latest_frame += amount;
    } else if (frame > tally->latest_frame) {
        tally->in_whole_frames += gpulap_frame_will_be_whole(frames, tally->latest_frame) ? tally->in_latest_frame : 0;
        tally->latest_frame = frame;
        tally->in_latest_frame = amount;
    } else if (gpulap_frame_will_be_whole(frames, frame)) {
        tally->in_whole_frames += amount;
    }
}

static inline int64_t gpulap_tally_framed(const gpulap_tally *tally, const gpulap_whole_frames *frames)
{
    return tally->in_whole_frames + (gpulap_frame_is_whole(frames, tally->latest_frame) ? tally->in_latest_frame : 0);
}

/* From the first work of a queue in one stretch to the last. */
typedef struct gpulap_extent {
    int64_t stretch; /* when it began, which is the same in the streams that share a window */
    gpulap_interval ticks;
    gpulap_interval host_ns;
} gpulap_extent;

/* The time that the extents cover, once those of one stretch are joined. It reorders them. */
int64_t gpulap_extents_length(gpulap_extent *extents, uint32_t count, bool in_ticks);

#endif
