/* What an analysis has found so far: the figures behind every report. Times are in nanoseconds. An unknown time is
 * GPULAP_UNKNOWN_NS, and an unknown ratio is negative. Strings are the program's own bytes: escape them. */
#ifndef GPULAP_ANALYSIS_SUMMARY_H
#define GPULAP_ANALYSIS_SUMMARY_H

#include "analysis/analysis.h"
#include "analysis/numbers.h"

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

typedef struct gpulap_row_member {
    const gpulap_path_info *path;
    uint64_t key;
    uint64_t count; /* over all of the row's spans */
} gpulap_row_member;

/* The spans of one path on one physical device. Rows are in the order of their first spans, parents first. */
typedef struct gpulap_row {
    uint64_t key;                 /* the same in every run, and on every device */
    uint64_t site_key;            /* the same, leaving out the path and the workload */
    const gpulap_site_info *site; /* of any one of the streams */
    uint32_t device;              /* in the summary's devices */
    uint32_t parent;              /* a smaller index, or GPULAP_NO_INDEX */
    uint32_t depth;
    uint32_t shared_with;   /* for a label, the group that it cuts through, or GPULAP_NO_INDEX */
    uint32_t flags;         /* the gpulap_flag bits of any of its spans */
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
    double share;      /* busy_ns over the device's */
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

    uint32_t workgroup_size[3]; /* all 0 if unknown */
    gpulap_workload workload;   /* over all of its spans */
    bool workload_varies;
    gpulap_row_member *members;
    uint32_t member_count;
    uint32_t member_capacity;
} gpulap_row;

/* A union of intervals, and the gaps between its first and its last. */
typedef struct gpulap_load {
    int64_t busy_ns;
    int64_t idle_ns;
    int64_t busy_per_frame_ns;
    bool is_approximate;
} gpulap_load;

typedef struct gpulap_queue_summary {
    const gpulap_queue_info *info;
    uint32_t device;
    gpulap_counts counts;
    uint64_t implausible; /* of the excluded, those flagged when they were recorded */
    uint64_t clock_unaligned;
    gpulap_load load;
    int64_t resolution_ns;
    uint64_t stamps; /* in a range of frames, estimated from its share of the spans */
    int64_t stamps_cost_ns;
} gpulap_queue_summary;

/* A physical device, whichever streams used it. */
typedef struct gpulap_device_summary {
    const gpulap_device_info *info; /* NULL for work that reached no device */
    uint32_t active_queues;         /* those with spans */
    gpulap_load load;
} gpulap_device_summary;

/* From one frame mark to the next of the same stream, on the host. */
typedef struct gpulap_frame_times {
    uint64_t count;
    int64_t mean_ns;
    int64_t median_ns;
    int64_t p95_ns;
    int64_t max_ns;
    uint64_t slowest_frame;
} gpulap_frame_times;

typedef enum gpulap_finding_kind {
    GPULAP_FINDING_TRUST, /* a reason to distrust the capture */
    GPULAP_FINDING_HINT   /* how to record a more useful one */
} gpulap_finding_kind;

typedef struct gpulap_finding {
    gpulap_finding_kind kind;
    const char *id;
    uint32_t row;     /* or GPULAP_NO_INDEX */
    int64_t stake_ns; /* the time that it concerns */
    char *message;    /* the evidence, and what to do */
} gpulap_finding;

typedef struct gpulap_summary {
    gpulap_capture_info capture;
    gpulap_analysis_desc desc;
    bool is_flat;

    gpulap_counts counts;
    uint64_t lost_outside_range; /* with a range: spans that were only counted, so that their frame is unknown */
    uint64_t frames;             /* whole frames, in the range */
    uint64_t last_frame;         /* the highest that any stream ended, whatever the range */
    gpulap_frame_times frame_times;
    int64_t busy_ns; /* the sum of the devices' */
    uint64_t stamps;
    int64_t stamps_cost_ns; /* unknown unless it was measured on every queue with stamps */

    gpulap_device_summary *devices;
    gpulap_queue_summary *queues; /* by the reader's index */
    gpulap_row *rows;
    gpulap_finding *findings; /* by kind, then by the time at stake */
    uint32_t device_count;
    uint32_t queue_count;
    uint32_t row_count;
    uint32_t row_capacity;
    uint32_t finding_count;
    uint32_t finding_capacity;
} gpulap_summary;

/* Leaves the analysis as it is, so that more events can follow. A flat summary has a row for each site instead of each
 * path. Returns NULL without memory. It is valid until the next call on the reader. */
gpulap_summary *gpulap_summary_create(const gpulap_analysis *analysis, const gpulap_capture_info *capture, bool flat);
void gpulap_summary_destroy(gpulap_summary *summary);

uint64_t gpulap_counts_untimed(const gpulap_counts *counts);
/* Whether any stream that submitted work was recorded at this level. */
bool gpulap_summary_has_detail(const gpulap_summary *summary, gpulap_detail detail);

#endif
