/* What an analysis holds between events. It is kept by queue and in ticks, because a queue's resolution and clock
 * rate are final only at the end of the capture. Only src/analysis includes this. */
#ifndef GPULAP_ANALYSIS_STATE_H
#define GPULAP_ANALYSIS_STATE_H

#include "analysis/family.h"
#include "analysis/histogram.h"
#include "analysis/keys.h"
#include "analysis/map.h"
#include "analysis/peaks.h"
#include "analysis/sample.h"
#include "analysis/stretches.h"
#include "analysis/summary.h"

/* Of a cell, since its queue's first sampled-out span. */
typedef struct gpulap_cell_sampling {
    gpulap_sample sample;
    gpulap_tally skipped;
    double ticks;
    double busy_ticks; /* what they added to the queue's union */
} gpulap_cell_sampling;

/* A queue's timed submissions, by workload. */
typedef struct gpulap_repeats {
    gpulap_index_map by_workload;
    struct gpulap_repeat *items;
    uint32_t capacity;
    double coarse_ticks;
    double detailed_ticks;
} gpulap_repeats;

typedef struct gpulap_queue_sampling {
    uint64_t unit; /* counts submissions, or single commands */
    int64_t unit_submit_ns;
    uint64_t unit_spans;
    bool unit_is_skipped;
    double end_ticks; /* of the latest timed span */
    int64_t busy_ticks_before_unit;
    bool has_joint_units; /* with several spans, whose errors go together */
    bool has_batches;
    gpulap_sample batches;
    gpulap_sample coarse_batches; /* which ran as the untimed ones did, without stamps inside */
    /* What the timed spans inside batches added to the union, and the batches around them */
    uint64_t work_spans;
    double work_ticks;
    double work_ticks_squared;
    double around_work_ticks;
    gpulap_repeats repeats;
} gpulap_queue_sampling;

/* Of a cell's spans whose workload is not that of its first. */
typedef struct gpulap_other_workloads {
    uint64_t count;
    gpulap_workload sum;
    /* Of those that count in the times */
    uint64_t timed_count;
    int64_t ticks;
    gpulap_rates rates; /* in ticks */
} gpulap_other_workloads;

/* The spans of one path on one queue, and of one workload if rows are split. What every span touches comes first. */
typedef struct gpulap_cell {
    const gpulap_queue_info *queue; /* NULL for work that was never submitted */
    uint32_t flags;
    bool is_split;
    bool self_is_unknown;
    bool latest_is_other; /* the workload of the span that was counted last */
    gpulap_tally calls;
    gpulap_tally ticks;
    int64_t self_ticks;
    int64_t idle_ticks;
    int64_t first_submit_ns;
    gpulap_histogram durations_ns;
    gpulap_peaks peaks; /* of its self time */
    /* Most spans repeat the first one's workload, and comparing is cheaper than adding. */
    gpulap_workload first_workload;
    gpulap_counts counts;

    const gpulap_path_info *path;
    const gpulap_stream_info *stream;
    gpulap_other_workloads *others; /* or NULL */
    gpulap_cell_sampling *sampling; /* NULL without a budget */
    int64_t first_ns;
    gpulap_launches launches;
    uint64_t shorter_than_child;
    gpulap_member *members;
    uint32_t member_count;
    uint32_t member_capacity;
    uint32_t workload_count; /* in a path's unsplit cell, how many were split off */
} gpulap_cell;

typedef struct gpulap_queue_state {
    uint32_t device; /* in the analysis's devices */
    uint64_t spans;  /* whatever the range */
    uint64_t implausible;
    uint64_t implausible_parents;
    uint64_t clock_unaligned;
    bool was_busy;
    bool has_unseen_work; /* between spans of one stretch, so that its gaps are not idle time */
    uint32_t windows_begun;
    int64_t stretch;
    gpulap_extent *extents;
    uint32_t extent_count;
    uint32_t extent_capacity;
    gpulap_queue_sampling *sampling; /* NULL until a span is sampled out */
    gpulap_histogram waits_ns;       /* from the end of its work to the next submit, where that came later */
    gpulap_cover busy;
    gpulap_cover batch; /* the spans since the last submit span */
    gpulap_tally busy_ticks;
    gpulap_tally device_busy_ns; /* what this queue added to its device's union */
    gpulap_siblings roots;
    gpulap_siblings submits;
    const gpulap_site_info *last_tag; /* NULL if it was not counted */
    int64_t last_tag_ticks;
} gpulap_queue_state;

/* What is known to count together while reading: the modules' devices with one UUID, or one device of the library. */
typedef struct gpulap_device_state {
    const gpulap_device_info *info;
    gpulap_cover busy_ns;
} gpulap_device_state;

/* Where a stream's own frame marks lie on the host clock. */
typedef struct gpulap_frame_marks {
    uint64_t last_frame;
    int64_t last_ns;
    bool has_mark_before_range;
    int64_t before_range_ns;
    int64_t range_end_ns;
} gpulap_frame_marks;

typedef struct gpulap_stream_state {
    /* These three are its own, or borrowed. */
    uint64_t frames; /* whole, and in the range */
    uint64_t last_frame;
    gpulap_whole_frames whole_frames;
    const struct gpulap_frame_loan *loan;
    struct gpulap_frame_loan *first_lent;
    gpulap_whole_frames lent_frames; /* by the lender's numbers, which a borrower's spans do not have */

    gpulap_frame_marks marks;
    gpulap_histogram frame_times_ns;
    int64_t frame_time_sum_ns;
    uint64_t slowest_frame;
    gpulap_peaks frame_peaks;
    bool has_spans;
    int64_t last_submit_ns;
    uint64_t last_span_frame;
    gpulap_interval *windows;
    uint32_t window_count;
    uint32_t window_capacity;
    bool has_closed_in_frame;
    uint64_t begun_frame; /* the latest to begin a window, and when it did */
    int64_t begun_ns;
    bool is_linear; /* it is known to be no ring */
    uint64_t gaps;
    int64_t gap_end_ns;
    uint64_t saved_stretches; /* before the latest gap */
    bool has_spans_since_gap;
    gpulap_family **families; /* by link */
    uint32_t family_capacity;
} gpulap_stream_state;

typedef struct gpulap_kept_note {
    char *id; /* owns the message too */
    const char *message;
    const gpulap_stream_info *stream; /* the last to write it */
} gpulap_kept_note;

#define GPULAP_MAX_NOTES 64

typedef struct gpulap_pending_span {
    const gpulap_path_info *path;
    const gpulap_queue_info *queue;
    uint64_t frame;
    int64_t submit_ns;
} gpulap_pending_span;

#define GPULAP_PENDING_SHOWN 8

typedef struct gpulap_pending {
    uint64_t count;
    gpulap_pending_span oldest[GPULAP_PENDING_SHOWN + 1]; /* the last place takes what falls off */
} gpulap_pending;

struct gpulap_analysis {
    gpulap_analysis_desc desc;

    gpulap_cell **cells;
    uint32_t cell_count;
    uint32_t cell_capacity;
    uint32_t split_cell_count;
    gpulap_index_map cell_by_hash;
    gpulap_index_map member_places; /* by cell and path, in the cell's members */
    gpulap_cell **recent_cells;     /* by path index: the unsplit cell that it last used */
    uint32_t recent_cell_capacity;

    gpulap_stream_state *streams;
    gpulap_queue_state **queues;
    gpulap_device_state *devices;
    uint32_t stream_capacity;
    uint32_t queue_capacity;
    uint32_t device_count;
    uint32_t device_capacity;
    gpulap_index_map device_by_key;
    gpulap_family *spare_families;
    struct gpulap_frame_loan *loans;
    uint32_t loan_count;

    struct gpulap_step_state *steps;
    uint32_t step_count;
    uint32_t step_capacity;
    gpulap_index_map step_by_hash;
    uint64_t steps_dropped;
    gpulap_mark_count *marks;
    uint32_t mark_count;
    uint32_t mark_capacity;
    gpulap_index_map mark_by_hash;

    gpulap_kept_note notes[GPULAP_MAX_NOTES];
    uint32_t note_count;
    uint64_t notes_dropped;
    bool has_uncounted_loss;
    bool has_kernel_filter;
    gpulap_pending pending[2]; /* unfinished, and lost with the device */
};

/* Every function that returns bool or a pointer gives false or NULL without memory. */

/* NULL if the queue had no span. */
static inline const gpulap_queue_state *gpulap_queue_state_of(const gpulap_analysis *analysis,
                                                              const gpulap_queue_info *info)
{
    return info->index < analysis->queue_capacity ? analysis->queues[info->index] : NULL;
}

static inline bool gpulap_is_in_range(const gpulap_analysis *analysis, uint64_t frame)
{
    return frame >= analysis->desc.first_frame && (!analysis->desc.last_frame || frame <= analysis->desc.last_frame);
}

/* timeline.c */
const gpulap_stream_state *gpulap_stream_state_of(const gpulap_analysis *analysis, const gpulap_stream_info *stream);
/* The frame that stands for work of the stream at this time. It is `own_frame` unless the stream borrows frames. */
uint64_t gpulap_frame_at(const gpulap_analysis *analysis, const gpulap_stream_info *stream, uint64_t own_frame,
                         int64_t host_ns);
void gpulap_loans_free(gpulap_analysis *analysis);
bool gpulap_timeline_add_frame(gpulap_analysis *analysis, const gpulap_mark *mark);

/* stretches.c */
bool gpulap_stretches_add_edge(gpulap_stream_state *stream, const gpulap_mark *mark);
void gpulap_stretches_pass_gap(gpulap_analysis *analysis, const gpulap_stream_info *info);
/* A number that rises with each window or saved stretch of the span's queue. */
int64_t gpulap_stretch_of(const gpulap_stream_state *stream, gpulap_queue_state *queue, const gpulap_span *span);

/* sampling.c: takes every span of a queue from its first sampled-out one on, and then again those that count. */
bool gpulap_sampling_enter(const gpulap_stream_state *stream, gpulap_queue_state *queue, gpulap_cell *cell,
                           const gpulap_span *span);
bool gpulap_sampling_add(gpulap_queue_state *queue, gpulap_cell *cell, const gpulap_span *span,
                         const gpulap_placed_span *placed, int64_t added_busy_ticks);
gpulap_estimate gpulap_estimate_of(double seen_ns, gpulap_guess unseen_ns);
/* Sets the share and the weight of a sampled row. */
void gpulap_row_estimate_share(gpulap_row *row, const gpulap_device_summary *device, int64_t children_ns);

/* slowdown.c */
bool gpulap_slowdown_add(gpulap_repeats *repeats, const gpulap_span *submit, double ticks);
void gpulap_summarize_slowdown(gpulap_summary *summary, const gpulap_analysis *analysis);

/* pending.c: takes the spans that are unfinished, or were lost with their device. */
void gpulap_pending_add(gpulap_analysis *analysis, const gpulap_span *span);

/* instants.c */
bool gpulap_instants_add_tag(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                             const gpulap_placed_span *placed);
bool gpulap_instants_add_mark(gpulap_analysis *analysis, const gpulap_mark *mark);
void gpulap_instants_free(gpulap_analysis *analysis);

/* cells.c: finds the span's cell, and counts the span with its workload and members. */
gpulap_cell *gpulap_cell_count_span(gpulap_analysis *analysis, const gpulap_span *span);
void gpulap_cells_free(gpulap_analysis *analysis);

/* nesting.c: sets the span against its children and siblings, and keeps it for its parent. If it is not counted, its
 * children go to its parent, and `queue` may be NULL. */
bool gpulap_nest(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                 gpulap_placed_span *placed);
/* Forgets the children that wait for a parent. */
void gpulap_families_drop(gpulap_analysis *analysis, gpulap_stream_state *stream);
void gpulap_families_free(gpulap_analysis *analysis);

/* The steps of a summary, in this order: timeline.c, stretches.c, devices.c, load.c, sampling.c, rows.c, instants.c
 * and findings.c. */
bool gpulap_summarize_frames(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_stretches(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_devices(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_load(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_sampling(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_rows(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_instants(gpulap_summary *summary, const gpulap_analysis *analysis);
bool gpulap_summarize_findings(gpulap_summary *summary, const gpulap_analysis *analysis);

/* figures.c: fills in a row from its cells, in which those of one stream are together. */
bool gpulap_row_compute(gpulap_row *row, const gpulap_analysis *analysis, const gpulap_cell *const *cells,
                        uint32_t cell_count, bool flat);

/* summary.c */
/* Adds the cell's counts, with every timed span excluded if its queue's clock is wrong. */
void gpulap_counts_add_cell(gpulap_counts *counts, const gpulap_cell *cell);
/* `total` over `count`, rounded; unknown if either is. */
int64_t gpulap_mean_ns(int64_t total_ns, uint64_t count);
gpulap_times gpulap_times_of(const gpulap_histogram *durations_ns, int64_t total_ns);
void gpulap_launches_add(gpulap_launches *total, const gpulap_launches *part);

#endif
