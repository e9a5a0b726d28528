/* What every export is made of: a capture's events, with what the report makes of each. The report's verdicts are
 * final only at the end of a capture, so a source takes the summary of a first reading, and a reader for a second. */
#ifndef GPULAP_EXPORT_SOURCE_H
#define GPULAP_EXPORT_SOURCE_H

#include "analysis/summary.h"

typedef enum gpulap_item_type {
    GPULAP_ITEM_SPAN,
    GPULAP_ITEM_FRAME, /* the end of one */
    GPULAP_ITEM_MARK,
    GPULAP_ITEM_LOST, /* spans that were only counted */
    GPULAP_ITEM_FINDING
} gpulap_item_type;

/* Its pointers last as long as the source's reader and summary, except `members`, which lasts until the next item. */
typedef struct gpulap_item {
    gpulap_item_type type;
    gpulap_timing timing;
    const gpulap_stream_info *stream; /* NULL for a finding */
    const gpulap_queue_info *queue;
    const gpulap_path_info *path;
    const gpulap_site_info *site;
    const gpulap_row *row; /* NULL if the report has none for it */
    const gpulap_finding *finding;
    const gpulap_member *members;
    uint32_t member_count;
    uint32_t flags;
    uint64_t id;        /* of a span, from 1 */
    uint64_t parent_id; /* 0 if it has none; the parent may never come */
    uint64_t frame;
    uint64_t lost_count;
    uint64_t duration_ticks;
    int64_t duration_ns;
    int64_t submit_ns;
    /* The end is rounded like the start, so that spans which share a tick share a time. It may be 1 ns away from the
     * start plus the duration. Whatever has no duration has its one time in both. */
    int64_t start_ns;
    int64_t end_ns;
    gpulap_workload workload;
} gpulap_item;

static inline bool gpulap_item_is_timed(const gpulap_item *item)
{
    return item->type == GPULAP_ITEM_SPAN && item->timing == GPULAP_TIMED;
}

/* Timed, but in none of the report's figures. */
static inline bool gpulap_item_is_excluded(const gpulap_item *item)
{
    return gpulap_item_is_timed(item) && item->flags & GPULAP_FLAG_IMPLAUSIBLE;
}

typedef struct gpulap_source {
    const gpulap_summary *summary;
    gpulap_reader *reader;
    char failure[256]; /* the first cause; empty while all is well */
} gpulap_source;

/* Keeps the cause, unless there is one already. Returns false. */
bool gpulap_source_fail(gpulap_source *source, const char *cause);
bool gpulap_source_out_of_memory(gpulap_source *source);

/* Gives `take` the spans and marks in the order of the file, and then the losses and findings. It stops when `take`
 * returns false, and returns whether it came to the end. */
bool gpulap_source_walk(gpulap_source *source, bool (*take)(void *user, const gpulap_item *item), void *user);

#endif
