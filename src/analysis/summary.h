/* What an analysis has found so far: the figures behind every report. Times are in nanoseconds. An unknown time is
 * GPULAP_UNKNOWN_NS, and an unknown ratio is negative. Strings are the program's own bytes: escape them. */
#ifndef GPULAP_ANALYSIS_SUMMARY_H
#define GPULAP_ANALYSIS_SUMMARY_H

#include "analysis/analysis.h"
#include "analysis/numbers.h"
#include "analysis/rates.h"

/* The last place takes every reason from a later version. */
#define GPULAP_REASON_COUNT (GPULAP_TIMING_COUNT + 1)

static inline unsigned gpulap_reason_index(unsigned timing)
{
    return timing < GPULAP_TIMING_COUNT ? timing : GPULAP_TIMING_COUNT;
}

typedef struct gpulap_counts {
    uint64_t requested;
    uint64_t timed;
    uint64_t excluded; /* timed, but implausible: in no time and no statistic */
    uint64_t untimed[GPULAP_REASON_COUNT];
} gpulap_counts;

/* A time that a budget left partly untimed, with its 95% interval. Too few samples leave the interval unknown, and
 * none the value too. */
typedef struct gpulap_estimate {
    int64_t value_ns;
    int64_t low_ns;
    int64_t high_ns;
} gpulap_estimate;
#define GPULAP_NO_ESTIMATE ((gpulap_estimate){GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS})

typedef struct gpulap_row_member {
    const gpulap_path_info *path;
    uint64_t key;
    uint64_t count; /* over all of the row's spans */
} gpulap_row_member;

/* The way of commands to the device, summed over the spans that have queue ticks. */
typedef struct gpulap_launches {
    uint64_t count;
    double queued_to_flushed_ns;
    double flushed_to_start_ns;
} gpulap_launches;

/* The spans of one path on one physical device, as the library or as the modules saw them. Rows are in the order of
 * their first spans, parents first. */
typedef struct gpulap_row {
    uint64_t key;                 /* the same in every run, and on every device */
    uint64_t site_key;            /* the same, leaving out the path and the workload */
    const gpulap_site_info *site; /* of any one of the streams */
    uint32_t device;              /* in the summary's devices */
    uint32_t parent;              /* a smaller index, or GPULAP_NO_INDEX */
    uint32_t next_on_device;
    uint32_t depth;
    uint32_t shared_with;   /* for a label, the group that it cuts through, or GPULAP_NO_INDEX */
    uint32_t flags;         /* the gpulap_flag bits of any of its spans */
    bool is_library;        /* the program's own, which a module may have seen too */
    bool has_namesake;      /* other code has the same name */
    bool is_other_workload; /* split by workload, it takes those past the limit */
    bool is_unranked;       /* too few samples below the resolution to tell it from zero */
    bool has_slow_first_call;

    gpulap_counts counts;
    uint64_t shorter_than_child; /* of the excluded */

    int64_t total_ns;
    int64_t self_ns;
    int64_t busy_ns;   /* the total, less a label's idle gaps */
    int64_t weight_ns; /* what ranks it: busy_ns, or its children's where it has none that can be trusted */
    double share;      /* busy_ns over the device's whole_ns */
    int64_t mean_ns;
    int64_t mean_error_ns; /* below the resolution, the mean is within this at 95% confidence */
    int64_t median_ns;     /* unknown below the resolution, like p95, min and max */
    int64_t p95_ns;
    int64_t min_ns;
    int64_t max_ns;
    int64_t first_ns;
    int64_t later_mean_ns; /* without a slow first call */
    int64_t per_frame_ns;  /* over the whole frames of the streams that have this row */
    double calls_per_frame;

    /* Some spans were sampled out. The total, self and busy times are then those of the timed spans alone, while
     * `weight_ns`, `share`, `mean_ns` and `per_frame_ns` are estimates. Otherwise the next three are unknown. */
    bool is_sampled;
    gpulap_estimate estimated_total;
    gpulap_estimate estimated_per_frame;
    double share_interval[2];

    gpulap_rates rates; /* empty if it is unranked */
    gpulap_launches launches;

    uint32_t workgroup_size[3]; /* all 0 if unknown */
    uint32_t registers;         /* 0 if unknown */
    int64_t shared_bytes;       /* negative if unknown */
    gpulap_workload workload;   /* over all of its spans */
    bool workload_varies;
    gpulap_row_member *members;
    uint32_t member_count;
    uint32_t member_capacity;
} gpulap_row;

/* The rows of one table: a device's library rows, or its others. Sections are shown in the order of this number. */
static inline uint64_t gpulap_row_section(const gpulap_row *row)
{
    return 2 * (uint64_t)row->device + !row->is_library;
}

/* A union of intervals, and the gaps between its first and its last. */
typedef struct gpulap_load {
    int64_t busy_ns;
    int64_t idle_ns;
    int64_t busy_per_frame_ns;
    bool is_approximate;
    bool is_sampled; /* `busy_ns` is of the timed spans alone, and `busy_per_frame_ns` is an estimate */
    gpulap_estimate estimated_busy;
    gpulap_estimate estimated_per_frame;
} gpulap_load;

typedef struct gpulap_queue_summary {
    const gpulap_queue_info *info;
    uint32_t device;
    uint32_t next_on_device;
    bool is_seen_twice; /* the library's, and a module has the same work: it is no part of the device's load */
    gpulap_counts counts;
    uint64_t implausible;         /* of the excluded, those flagged when they were recorded */
    uint64_t implausible_parents; /* of those */
    uint64_t clock_unaligned;
    gpulap_load load;
    int64_t resolution_ns;
    uint64_t stamps; /* in a range of frames, estimated from its share of the spans */
    int64_t stamps_cost_ns;
} gpulap_queue_summary;

/* A physical device, whichever streams used it. */
typedef struct gpulap_device_summary {
    const gpulap_device_info *info;            /* NULL for work that reached no device */
    const gpulap_stream_info *second_sighting; /* a module that saw the library's work too, or NULL */
    uint32_t first_queue;                      /* its queues and rows are lists that end with GPULAP_NO_INDEX */
    uint32_t first_row;
    uint32_t active_queues; /* those with spans that are part of its load */
    int64_t overlap_ns;     /* what their busy times add up to, over the device's */
    /* These three are by `is_library`. */
    int64_t whole_ns[2]; /* what shares are of: the busy time, or the library's own union if it is seen twice */
    const char *apis[2]; /* of one of its rows; NULL if it has none */
    bool has_several_apis[2];
    gpulap_load load;
    gpulap_estimate estimated_whole[2]; /* `whole_ns`, where spans were sampled out */
} gpulap_device_summary;

typedef struct gpulap_times {
    uint64_t count;
    int64_t total_ns;
    int64_t min_ns;
    int64_t mean_ns;
    int64_t median_ns;
    int64_t p95_ns;
    int64_t max_ns;
} gpulap_times;

/* From a tag to the next one on its queue. */
typedef struct gpulap_tag_step {
    const gpulap_site_info *from;
    const gpulap_site_info *to;
    uint32_t device;
    uint64_t out_of_order; /* not in the times: the GPU wrote the second tag first */
    gpulap_times times;
} gpulap_tag_step;

typedef struct gpulap_mark_count {
    const gpulap_site_info *site;
    bool is_library;
    uint64_t count;
} gpulap_mark_count;

/* Frames that follow each other, both ends included. */
typedef struct gpulap_frame_run {
    uint64_t first;
    uint64_t last;
} gpulap_frame_run;

/* Which part of the run the capture holds. It is all of it without windows and without a ring. */
typedef struct gpulap_recorded {
    uint64_t windows;
    bool is_ring;
    uint64_t ring_stretches;
    uint64_t overwritten;         /* spans that the ring dropped, which are in no count */
    uint64_t frames_run;          /* recorded or not */
    gpulap_frame_run *frame_runs; /* the numbers of the whole frames, rising */
    uint32_t frame_run_count;
    uint32_t frame_run_capacity;
} gpulap_recorded;

/* How much longer submissions took with stamps inside them than the same work took without. */
typedef struct gpulap_slowdown {
    bool is_measured;
    double ratio;       /* 1 is no slowdown */
    double interval[2]; /* at 95% */
    uint64_t detailed_count;
    uint64_t coarse_count;
} gpulap_slowdown;

/* In the order of a report. */
typedef enum gpulap_finding_kind {
    GPULAP_FINDING_TRUST, /* a reason to distrust the capture */
    GPULAP_FINDING_SPEED, /* why the program is slow */
    GPULAP_FINDING_HINT,  /* how to record a more useful capture */
    GPULAP_FINDING_NOTE   /* how this one came about */
} gpulap_finding_kind;

/* "trust", "speed", "hint" or "note" */
const char *gpulap_finding_kind_name(gpulap_finding_kind kind);

/* The spans that a doubt is about. They fit all that is given. */
typedef struct gpulap_suspects {
    const gpulap_queue_info *queue;
    uint32_t reasons; /* a bit for each gpulap_timing, of which one fits */
    uint32_t flags;   /* of a timed span */
} gpulap_suspects;

typedef struct gpulap_finding {
    gpulap_finding_kind kind;
    const char *id;
    uint32_t row;     /* or GPULAP_NO_INDEX */
    uint64_t frame;   /* that it is about, or 0 */
    int64_t stake_ns; /* the time that it concerns */
    gpulap_suspects suspects;
    char *message; /* the evidence, and what to do */
} gpulap_finding;

typedef struct gpulap_summary {
    gpulap_capture_info capture;
    gpulap_analysis_desc desc;
    bool is_flat;
    bool has_work_seen_twice;
    bool has_unknown_losses; /* spans may be missing that no count includes */
    bool lacks_second_reading;

    gpulap_counts counts;
    gpulap_counts view_counts[2]; /* the same, by `is_library` */
    uint64_t lost_outside_range;  /* with a range: spans that were only counted, so that their frame is unknown */
    uint64_t frames;              /* whole frames, in the range; those of a process count once */
    uint64_t last_frame;          /* the highest that any stream ended, whatever the range */
    gpulap_times frame_times;     /* from one frame mark to the next, on the host */
    uint64_t slowest_frame;
    gpulap_launches launches;
    int64_t busy_ns; /* the sum of the devices' */
    uint64_t stamps;
    int64_t stamps_cost_ns; /* unknown unless it was measured on every queue with stamps */
    gpulap_recorded recorded;
    bool is_sampled;
    gpulap_estimate estimated_busy;
    gpulap_slowdown slowdown; /* if it is measured, `stamps_cost_ns` comes from it */

    uint32_t *lead_streams;         /* for each stream, the one whose frames stand for its own */
    uint32_t (*first_queues)[2];    /* for each stream, by `is_host`; or GPULAP_NO_INDEX */
    gpulap_device_summary *devices; /* the GPUs, then the host, then the stand-in for none */
    gpulap_queue_summary *queues;   /* by the reader's index */
    gpulap_row *rows;
    uint32_t *cell_rows;        /* for the analysis's own use */
    gpulap_finding *findings;   /* by kind, then by the time at stake */
    gpulap_tag_step *tag_steps; /* in the order that they first came, like the marks */
    const gpulap_mark_count *marks;
    uint32_t tag_step_count;
    uint32_t mark_count;
    uint32_t gpu_count;
    uint32_t device_count;
    uint32_t queue_count;
    uint32_t row_count;
    uint32_t row_capacity;
    uint32_t finding_count;
    uint32_t finding_capacity;
} gpulap_summary;

/* Leaves the analysis as it is, so that more events can follow. A flat summary has a row for each site instead of each
 * path. Returns NULL without memory. It is valid until the next call on the reader or the analysis. */
gpulap_summary *gpulap_summary_create(const gpulap_analysis *analysis, const gpulap_capture_info *capture, bool flat);
void gpulap_summary_destroy(gpulap_summary *summary);

/* The best figure for the whole run: the estimate where spans were sampled out. */
static inline int64_t gpulap_summary_busy_ns(const gpulap_summary *summary)
{
    return summary->is_sampled ? summary->estimated_busy.value_ns : summary->busy_ns;
}

static inline int64_t gpulap_row_total_ns(const gpulap_row *row)
{
    return row->is_sampled ? row->estimated_total.value_ns : row->total_ns;
}

uint64_t gpulap_counts_untimed(const gpulap_counts *counts);
/* Whether the stream on this device is the Vulkan layer's, the only one whose spans depend on --detail. */
bool gpulap_has_detail_levels(const gpulap_device_info *device);
/* Whether any such stream that submitted work was recorded at this level. */
bool gpulap_summary_has_detail(const gpulap_summary *summary, gpulap_detail detail);

#endif
