/* A span that is still gathering its children, and the writing of spans under it. Pump only. */
#ifndef GPULAP_CORE_SPANS_H
#define GPULAP_CORE_SPANS_H

#include "core/session.h"

/* A timestamp of one execution, or the reason why there is none. */
typedef struct gpulap_reading {
    uint64_t ticks;
    gpulap_timing timing;
} gpulap_reading;

/* What the user says that a scope gets done; 0 where they say nothing. */
typedef struct gpulap_user_amounts {
    uint64_t bytes;
    uint64_t items;
    uint64_t flops;
} gpulap_user_amounts;

static inline gpulap_user_amounts gpulap_user_amounts_of(const gpulap_scope_desc *desc)
{
    return desc ? (gpulap_user_amounts){desc->bytes, desc->items, desc->flops} : (gpulap_user_amounts){0};
}

typedef struct gpulap_open_span {
    const gpulap_site *site;
    gpulap_path *path;
    const gpulap_queue_info *queue; /* NULL for work that never ran */
    uint32_t link;
    uint32_t flags; /* with GPULAP_FLAG_DERIVED, it runs from its first child's begin to its last one's end */
    bool is_hidden; /* outside the window: it gives its children their path, and is not written */
    bool has_child;
    gpulap_reading begin;
    gpulap_reading end;
    int64_t submit_ns;
    uint64_t frame;
    gpulap_workload workload;
    /* Its first good stamp, raw and on the scale that never wraps */
    bool has_anchor;
    uint64_t anchor_ticks;
    uint64_t anchor_elapsed_ticks;
} gpulap_open_span;

gpulap_timing gpulap_span_judge(const gpulap_queue_info *queue, gpulap_reading begin, gpulap_reading end);
/* `parent` may be NULL. A hidden span only gives it its time. */
void gpulap_span_write(gpulap_session *session, gpulap_open_span *parent, const gpulap_site *site, gpulap_span *span,
                       bool is_hidden);

/* As it stands, pointing into `open`. */
gpulap_span gpulap_open_span_describe(const gpulap_open_span *open);
/* Sets `own`, which is its begin or its end. */
void gpulap_open_span_stamp(gpulap_open_span *open, gpulap_reading *own, gpulap_reading reading);
void gpulap_open_span_extend(gpulap_open_span *open, const gpulap_span *child);
/* Leaves it untimed. */
void gpulap_open_span_lose(gpulap_open_span *open, gpulap_timing reason);
void gpulap_open_span_set_amounts(gpulap_open_span *open, const gpulap_user_amounts *amounts);

#endif
