/* What the writer and the reader both remember while they go through a run of events, and predict from it.
 * Nothing here outlives its run, so a lost chunk takes no prediction with it. */
#ifndef GPULAP_CAPTURE_RUN_H
#define GPULAP_CAPTURE_RUN_H

#include "capture/format.h"

#define GPULAP_OPEN_PARENTS 64

/* One field of one shape. It is stored as the difference from its last value. */
typedef struct gpulap_column {
    uint64_t last;
    unsigned width;
} gpulap_column;

/* Models are reset when a run first meets them: `run` is the serial of the last one that did. */
typedef struct gpulap_shape_model {
    uint64_t run;
    uint32_t successor;
    gpulap_column frame_step;
    gpulap_column time_step;
    gpulap_column begin;
    gpulap_column end;
    gpulap_column queued;
    gpulap_column flushed_late; /* 1 if `flushed` counts from the begin, 0 if from the queued ticks */
    gpulap_column flushed;
} gpulap_shape_model;

typedef struct gpulap_queue_model {
    uint64_t tick_rate;
    uint64_t clock_number; /* within the segment, from 1; 0 while the segment has no clock for the queue */
    unsigned zero_bits;    /* the low bits that are zero in every anchored tick under this clock */
    gpulap_calibration calibration;

    uint64_t run;
    uint64_t last_submit_ns;
    uint64_t last_end_ticks;
} gpulap_queue_model;

typedef struct gpulap_run {
    uint64_t serial;
    uint32_t time_unit_ns;
    uint64_t frame;
    uint64_t time_ns;
    uint32_t expected_shape;
    uint32_t previous_shape;
    bool has_previous_shape;
    uint64_t open_parents; /* bit N: first_child_ticks[N] is set */
    uint64_t first_child_ticks[GPULAP_OPEN_PARENTS];
} gpulap_run;

static inline void gpulap_run_begin(gpulap_run *run, uint32_t time_unit_ns, uint64_t frame, uint64_t time_ns)
{
    *run = (gpulap_run){.serial = run->serial + 1, .time_unit_ns = time_unit_ns, .frame = frame, .time_ns = time_ns};
}

/* `previous` is the model of run->previous_shape; it is not touched for the run's first event. */
static inline void gpulap_run_enter_shape(gpulap_run *run, gpulap_shape_model *previous, gpulap_shape_model *model,
                                          uint32_t shape)
{
    if (run->has_previous_shape) {
        previous->successor = shape;
    }
    if (model->run != run->serial) {
        /* Shapes are numbered in the order of their first use, and programs repeat themselves. */
        *model = (gpulap_shape_model){.run = run->serial, .successor = shape + 1};
    }
    run->expected_shape = model->successor;
    run->previous_shape = shape;
    run->has_previous_shape = true;
}

/* About what the queue's counter read when the current event was submitted. */
static inline uint64_t gpulap_run_submit_ticks(const gpulap_run *run, const gpulap_queue_model *queue)
{
    uint64_t scaled = (run->time_ns - (uint64_t)queue->calibration.host_ns) * queue->tick_rate;
    return queue->calibration.ticks + (uint64_t)((int64_t)scaled / GPULAP_TICK_RATE_NS);
}

/* Work begins when the work before it ends, or when it is submitted, whichever is later. */
static inline uint64_t gpulap_run_earliest_begin(const gpulap_run *run, const gpulap_queue_model *queue)
{
    bool has_last = queue->run == run->serial;
    if (has_last && queue->last_submit_ns == run->time_ns) {
        return queue->last_end_ticks;
    }
    uint64_t submit_ticks = gpulap_run_submit_ticks(run, queue);
    return has_last && (int64_t)(submit_ticks - queue->last_end_ticks) < 0 ? queue->last_end_ticks : submit_ticks;
}

/* Gives what an anchored span's begin is stored relative to. Returns true if its end is relative to the queue's last
 * end, because it encloses children of this run, and false if that is relative to its own begin. */
static inline bool gpulap_run_predict_begin(const gpulap_run *run, const gpulap_queue_model *queue,
                                            gpulap_anchor anchor, uint32_t link, uint64_t *begin_ticks)
{
    uint32_t slot = link % GPULAP_OPEN_PARENTS;
    if (anchor == GPULAP_ANCHOR_ENCLOSES && queue->run == run->serial && run->open_parents >> slot & 1) {
        *begin_ticks = run->first_child_ticks[slot];
        return true;
    }
    *begin_ticks = gpulap_run_earliest_begin(run, queue);
    return false;
}

static inline void gpulap_run_remember(gpulap_run *run, gpulap_queue_model *queue, gpulap_anchor anchor,
                                       const gpulap_span *span, uint32_t link, uint32_t parent_link)
{
    queue->run = run->serial;
    queue->last_submit_ns = run->time_ns;
    queue->last_end_ticks = span->end_ticks;
    uint32_t slot = parent_link % GPULAP_OPEN_PARENTS;
    if (!(run->open_parents >> slot & 1)) {
        run->open_parents |= (uint64_t)1 << slot;
        run->first_child_ticks[slot] = span->begin_ticks;
    }
    if (anchor == GPULAP_ANCHOR_ENCLOSES) {
        run->open_parents &= ~((uint64_t)1 << link % GPULAP_OPEN_PARENTS);
    }
}

#endif
