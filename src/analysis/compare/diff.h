/* Did it get faster? Compares the runs of an old side with those of a new one, row by row and device by device. */
#ifndef GPULAP_ANALYSIS_COMPARE_DIFF_H
#define GPULAP_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/match.h"

#define GPULAP_DIFF_CONFIDENCE 0.98
#define GPULAP_DIFF_MARGIN 0.05
#define GPULAP_DIFF_FLOOR 0.01
/* Comparing after every round is more chances of a false verdict: about as many as this many separate looks. */
#define GPULAP_DIFF_LOOKS 10

typedef struct gpulap_diff_desc {
    bool has_gate;
    double margin; /* the gate's threshold; from 1% to 5%, also how far from 1 a ratio may be to be `same` */
    double floor;  /* a row with less of the busy time on both sides is not gated */
    bool is_strict;
    bool is_interleaved; /* the caller ran the sides in turn; otherwise the captures' times tell */
    uint32_t looks;      /* how often the caller may compare while the runs come in; 0 means once */
    /* Both or neither: compare just these rows, as gpulap_profile_find takes them. */
    const char *old_row;
    const char *new_row;
} gpulap_diff_desc;

typedef enum gpulap_verdict {
    GPULAP_VERDICT_SAME,
    GPULAP_VERDICT_FASTER,
    GPULAP_VERDICT_SLOWER,
    GPULAP_VERDICT_CANT_TELL,
    GPULAP_VERDICT_ADDED,
    GPULAP_VERDICT_REMOVED
} gpulap_verdict;

/* Worse is larger. */
typedef enum gpulap_gate {
    GPULAP_GATE_NONE,
    GPULAP_GATE_PASS,
    GPULAP_GATE_CANT_TELL,
    GPULAP_GATE_FAIL
} gpulap_gate;

typedef struct gpulap_change {
    const gpulap_side_row *old_row; /* either is NULL if that side lacks it; both are for the total */
    const gpulap_side_row *new_row;
    /* Of one call, or the total, as geometric means over the runs. Negative if unknown. */
    double old_ns;
    double new_ns;
    double old_calls; /* in a frame if the device's total is, else in a run */
    double new_calls;
    bool is_median;
    bool has_ratio;
    gpulap_ratio_interval interval;
    double share; /* the larger side's */
    bool is_below_floor;
    gpulap_verdict verdict;
    gpulap_gate gate;
    uint32_t runs_needed; /* on each side, where either can't be told; 0 if no number of them is likely to */
    /* The device on which this row's ratio is most unlike this one, or NULL. Set on the one where it is larger. */
    const struct gpulap_device_diff *unlike_device;
    const struct gpulap_change *unlike;
} gpulap_change;

/* What one side's runs on one device ran under. */
typedef struct gpulap_conditions {
    uint32_t runs;
    uint32_t throttled_runs;
    double clock_mhz; /* means; 0 if unknown */
    double memory_mhz;
    double unrest;                 /* how much like calls differ within a run, as a natural logarithm */
    const gpulap_profile *odd_run; /* one whose driver or detail level is not the first's, or NULL */
} gpulap_conditions;

typedef struct gpulap_device_diff {
    const gpulap_profile *old_profile; /* each side's first run; either is NULL if that side lacks the device */
    const gpulap_profile *new_profile;
    gpulap_conditions old_conditions;
    gpulap_conditions new_conditions;
    gpulap_side old_side;
    gpulap_side new_side;
    bool is_per_frame;
    bool has_unlike_stretches; /* parts of runs, with different work and no frames: the totals have no ratio */
    gpulap_change total;
    gpulap_change *changes; /* by the time that they moved */
    uint32_t change_count;
} gpulap_device_diff;

typedef struct gpulap_diff {
    gpulap_diff_desc desc;
    const gpulap_profiles *old_profiles;
    const gpulap_profiles *new_profiles;
    gpulap_device_diff *devices;
    uint32_t device_count;
    uint32_t test_count; /* the comparisons that share the risk of a wrong interval */
    bool is_interleaved; /* the sides took turns, or are the same runs, so drift reaches both alike */
    bool has_lost_data;
    bool is_firm; /* more runs would settle nothing above the floor: no gate, or without a gate no verdict */
    gpulap_gate gate;
} gpulap_diff;

/* The profiles must outlast it. NULL without memory. */
gpulap_diff *gpulap_diff_create(const gpulap_profiles *old_profiles, const gpulap_profiles *new_profiles,
                                const gpulap_diff_desc *desc);
void gpulap_diff_destroy(gpulap_diff *diff);

/* Whether the command should exit with 1. */
bool gpulap_diff_fails(const gpulap_diff *diff);
const char *gpulap_verdict_name(gpulap_verdict verdict);
const char *gpulap_gate_name(gpulap_gate gate);
/* Whether it is above the floor, and its interval is too wide for a verdict or for the gate. */
bool gpulap_change_is_open(const gpulap_change *change);
bool gpulap_calls_differ(double old_calls, double new_calls);
/* The row as the new side has it, else as the old one does. NULL for the total. */
const gpulap_profile_row *gpulap_change_row(const gpulap_change *change);

#endif
