/* What a view of single spans needs, be it an export or the inspector: each span's id, its parent's, where it is drawn,
 * and the flags that the report's rules give it. */
#ifndef GPULAP_ANALYSIS_LINKS_H
#define GPULAP_ANALYSIS_LINKS_H

#include "analysis/family.h"
#include "capture/ticks.h"

#include <string.h>

/* Starts as zeros. Ids count from 1 without gaps. A parent gets its id with its first child, and may never come. */
typedef struct gpulap_links {
    uint64_t last_id;
    struct gpulap_stream_links *streams;
    uint32_t stream_capacity;
    struct gpulap_awaited *spares;
} gpulap_links;

/* Give every span to these two, in turn and in the order of the capture. Without memory they return 0 and false. */
uint64_t gpulap_links_identify(gpulap_links *links, const gpulap_span *span);
/* Adds GPULAP_FLAG_IMPLAUSIBLE to `found_flags` if that is so, and keeps the pointer to add what later spans show.
 * `parent_id` is 0 for none. */
bool gpulap_links_follow(gpulap_links *links, const gpulap_span *span, uint32_t *found_flags, uint64_t *parent_id);
void gpulap_links_free(gpulap_links *links);

/* Of a timed span with a queue. The end is rounded like the start, so that spans which share a tick share a time. */
static inline gpulap_interval gpulap_span_drawn_ns(const gpulap_span *span)
{
    const gpulap_calibration *clock = &span->queue->calibration;
    int64_t end_ticks =
        (int64_t)((uint64_t)span->elapsed_ticks - (uint64_t)clock->elapsed_ticks + span->duration_ticks);
    int64_t end_ns = gpulap_clamp_time(clock->host_ns) + gpulap_ticks_to_ns(end_ticks, span->queue->period_ns);
    int64_t start_ns = gpulap_clamp_time(span->start_ns);
    return (gpulap_interval){start_ns, gpulap_max(start_ns, gpulap_clamp_time(end_ns))};
}

/* Where a span without times of its own stands. */
static inline int64_t gpulap_span_known_ns(const gpulap_span *span)
{
    return gpulap_clamp_time(gpulap_max(span->submit_ns, span->stream->start_ns));
}

/* The latest end of a frame in a stream. Starts as zeros. */
typedef struct gpulap_frame_end {
    uint64_t frame; /* 0 if the next frame's start is unknown */
    uint64_t gaps;
    int64_t time_ns;
} gpulap_frame_end;

/* Takes each of a stream's marks, and returns where it begins. A frame is drawn from the end of the one before, if
 * nothing was left out between them. Otherwise it is only a mark, and begins where it ends. */
static inline int64_t gpulap_follow_frames(gpulap_frame_end *last, const gpulap_mark *mark)
{
    int64_t end_ns = gpulap_clamp_time(mark->host_ns);
    if (mark->site) {
        last->frame = strcmp(mark->site->api, GPULAP_OWN_API) == 0 ? 0 : last->frame;
        return end_ns;
    }
    bool follows = last->frame && last->frame + 1 == mark->frame && last->gaps == mark->stream->gaps;
    int64_t start_ns = follows ? gpulap_min(last->time_ns, end_ns) : end_ns;
    *last = (gpulap_frame_end){mark->frame, mark->stream->gaps, end_ns};
    return start_ns;
}

/* The flags of a timed span that follow from its queue as it is at the end of the capture. */
static inline uint32_t gpulap_late_flags(const gpulap_queue_info *queue, gpulap_kind kind, int64_t duration_ns)
{
    double step_ns = (double)queue->resolution_ticks * queue->period_ns;
    return (gpulap_clock_is_wrong(queue) ? GPULAP_FLAG_IMPLAUSIBLE : 0U) |
           (gpulap_is_below_resolution(kind, duration_ns, step_ns) ? GPULAP_FLAG_BELOW_RESOLUTION : 0U);
}

#endif
