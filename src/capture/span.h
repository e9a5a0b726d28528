/* From a span's raw ticks to its times. */
#ifndef GPULAP_CAPTURE_SPAN_H
#define GPULAP_CAPTURE_SPAN_H

#include "capture/ticks.h"

#include <gpulap/reader.h>

/* Fills the computed fields, with the queue's calibration as it is now. They are zero without a queue. */
static inline void gpulap_span_compute(gpulap_span *span)
{
    static const gpulap_queue_info no_queue;
    const gpulap_queue_info *queue = span->queue ? span->queue : &no_queue;
    const gpulap_calibration *calibration = &queue->calibration;
    int64_t delta_ticks = gpulap_ticks_between(calibration->ticks, span->begin_ticks, queue->valid_bits);
    bool is_instant = span->timing == GPULAP_TIMED && span->path && span->path->site->kind == GPULAP_KIND_TAG;
    span->duration_ticks =
        is_instant ? 0 : (span->end_ticks - span->begin_ticks) & gpulap_ticks_mask(queue->valid_bits);
    span->duration_ns = gpulap_round((double)span->duration_ticks * queue->period_ns);
    /* Unsigned, because a file can hold any calibration, and these sums may wrap. */
    span->elapsed_ticks = (int64_t)((uint64_t)calibration->elapsed_ticks + (uint64_t)delta_ticks);
    span->start_ns =
        (int64_t)((uint64_t)calibration->host_ns + (uint64_t)gpulap_ticks_to_ns(delta_ticks, queue->period_ns));
    span->end_ns = (int64_t)((uint64_t)span->start_ns + (uint64_t)span->duration_ns);
    if (is_instant) {
        span->submit_ns = span->start_ns;
    }
}

#endif
