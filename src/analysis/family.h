/* The rules that set a span against its children, its siblings and its batch: self time, overlap, and parents that
 * cannot be right. Reports and live frame trees both take their flags and their busy time from here. */
#ifndef GPULAP_ANALYSIS_FAMILY_H
#define GPULAP_ANALYSIS_FAMILY_H

#include "analysis/cover.h"
#include "analysis/numbers.h"

#include <gpulap/reader.h>

/* A span on its queue's unadjusted scale, and what its children say about it. */
typedef struct gpulap_placed_span {
    const gpulap_queue_info *queue;
    uint32_t *found_flags; /* where the flags that these rules find are added */
    gpulap_interval ticks;
    int64_t self_ticks; /* negative if unknown */
    int64_t idle_ticks; /* the gaps in a label */
    gpulap_kind kind;
    uint32_t flags;  /* as recorded */
    bool is_counted; /* timed, and plausible so far */
    bool is_shorter_than_child;
    bool has_untimed_child; /* whose time would pass for its own */
} gpulap_placed_span;

typedef struct gpulap_sibling {
    gpulap_interval ticks;
    uint32_t *found_flags;
} gpulap_sibling;

#define GPULAP_RECENT_SIBLINGS 16

/* Enough of the spans under one parent to flag them when a later span shows something about them. If they are added
 * in the order of their begins, that finds every overlap. A count of zero is none. */
typedef struct gpulap_siblings {
    uint64_t count;
    gpulap_sibling earliest;
    gpulap_sibling latest;
    gpulap_sibling longest;
    gpulap_sibling recent[GPULAP_RECENT_SIBLINGS];
} gpulap_siblings;

/* The counted children of one parent. It starts as zeros, and is cleared before each use. */
typedef struct gpulap_family {
    const gpulap_queue_info *queue; /* NULL while it is empty */
    bool spans_queues;              /* so their ticks cannot be compared */
    bool has_gpu_work;
    bool has_untimed_child;
    int64_t idle_ticks; /* inside those that are labels */
    gpulap_cover cover;
    gpulap_siblings siblings;
    struct gpulap_family *next_spare;
} gpulap_family;

/* Whether a span that is untimed for this reason took time on the GPU that nothing else shows. */
static inline bool gpulap_hides_time(gpulap_timing timing)
{
    return timing != GPULAP_TIMED && timing != GPULAP_UNTIMED_NOT_RUN && timing != GPULAP_UNTIMED_SHARED &&
           timing != GPULAP_UNTIMED_NO_WORK;
}

/* The functions that change a cover return false without memory. */

static inline gpulap_interval gpulap_interval_at(int64_t begin, uint64_t length)
{
    begin = gpulap_clamp_time(begin);
    int64_t room = GPULAP_TIME_LIMIT - gpulap_max(begin, 0);
    return (gpulap_interval){begin, begin + (length < (uint64_t)room ? (int64_t)length : room)};
}

static inline gpulap_placed_span gpulap_span_place(const gpulap_span *span, uint32_t *found_flags)
{
    gpulap_placed_span placed = {.queue = span->queue, .kind = span->path->site->kind, .flags = span->flags};
    placed.found_flags = found_flags;
    if (span->timing == GPULAP_TIMED && span->queue) {
        placed.ticks = gpulap_interval_at(span->elapsed_ticks, span->duration_ticks);
        placed.self_ticks = placed.ticks.end - placed.ticks.begin;
        placed.is_counted = !(span->flags & GPULAP_FLAG_IMPLAUSIBLE);
    }
    return placed;
}

/* Adds a counted span without a parent. Submit spans have siblings of their own. */
void gpulap_roots_add(gpulap_siblings *roots, gpulap_siblings *submits, const gpulap_placed_span *root);

/* Keeps its memory, which is that of its cover. */
void gpulap_family_clear(gpulap_family *family);
bool gpulap_family_add(gpulap_family *family, const gpulap_placed_span *child);
/* The children of a span that is not counted stand in for it under its parent. */
bool gpulap_family_merge(gpulap_family *family, const gpulap_family *stand_ins);
/* Settles a counted parent's self time, or that it does not count. Returns whether it could be compared with them. */
bool gpulap_family_judge(const gpulap_family *children, gpulap_placed_span *parent);
/* Judging flags only the children that the family remembers. This does it for any other. */
void gpulap_flag_if_outside(const gpulap_placed_span *child, const gpulap_placed_span *parent);

/* Whether a counted span is part of its device's busy time. */
static inline bool gpulap_is_busy_time(const gpulap_placed_span *placed)
{
    return !(placed->flags & GPULAP_FLAG_DERIVED) && placed->kind != GPULAP_KIND_CPU &&
           placed->kind != GPULAP_KIND_TAG && !placed->queue->device->is_host;
}

/* `batch` is the busy time since the queue's last submit span. Work adds to it, and a submit span's self time is what
 * it leaves. */
static inline bool gpulap_batch_add(gpulap_cover *batch, gpulap_placed_span *placed)
{
    if (placed->kind != GPULAP_KIND_SUBMIT) {
        return gpulap_cover_add(batch, placed->ticks);
    }
    placed->self_ticks -= gpulap_cover_within(batch, placed->ticks);
    return true;
}

/* Host times move with each calibration. The queues' own figures bound what their union on the host clock can be. */
static inline int64_t gpulap_bound_union(int64_t union_ns, int64_t busiest_ns, int64_t sum_ns)
{
    return gpulap_max(busiest_ns, gpulap_min(union_ns, sum_ns));
}

static inline gpulap_interval gpulap_host_interval(int64_t start_ns, int64_t end_ns)
{
    return (gpulap_interval){gpulap_clamp_time(start_ns), gpulap_clamp_time(end_ns)};
}

static inline bool gpulap_clock_is_wrong(const gpulap_queue_info *queue)
{
    return queue && queue->wrong_clock_rate != 0;
}

/* A reading of one step can be anything up to two. */
static inline bool gpulap_is_below_resolution(gpulap_kind kind, int64_t duration_ns, double step_ns)
{
    return kind != GPULAP_KIND_TAG && (double)duration_ns < 2 * step_ns;
}

#endif
