/* What a comparison needs of one capture on one kind of device. It owns its strings, so the capture can be closed. */
#ifndef GPULAP_ANALYSIS_COMPARE_PROFILE_H
#define GPULAP_ANALYSIS_COMPARE_PROFILE_H

#include "analysis/summary.h"

typedef struct gpulap_profile_row {
    uint64_t key;
    uint32_t parent; /* a smaller index, or GPULAP_NO_INDEX */
    gpulap_kind kind;
    bool is_named;
    bool is_library;
    char *name;
    char *path;        /* "post/blur", or "post/blur #3fa2c1" where other code has that name too */
    const char *label; /* the end of the path */
    char *workload;    /* of one call, in words */
    uint64_t workload_key;
    uint64_t code_hash;
    uint64_t specialization_hash;
    uint32_t workgroup_size[3];

    double calls;           /* in the run */
    double calls_per_frame; /* 0 without frames */
    uint64_t samples;       /* the spans behind the times */
    bool is_lost;           /* it has no time, and a fault is to blame */
    double share;           /* of the busy time, both without warm-up; 0 if unknown */
    /* Of one call, and negative if unknown. */
    double mean_ns;   /* without warm-up */
    double median_ns; /* unknown too where the calls differ in their work, or are few */
    double spread;    /* of single calls, as a natural logarithm; negative if unknown */
    double error;     /* of the mean, from a coarse timer, likewise; else 0 */
} gpulap_profile_row;

#define GPULAP_PROFILE_WARNINGS 8

typedef struct gpulap_profile {
    char *source;    /* the capture's name */
    uint64_t run_id; /* the same in every copy of the capture; 0 if it has no streams */
    char *device;
    char *driver;
    bool is_software;
    gpulap_detail detail;
    int64_t start_ns; /* on its host's monotonic clock */
    int64_t end_ns;
    char *loss;       /* why data is missing, or NULL */
    bool is_partial;  /* windows or a ring chose what it holds */
    double clock_mhz; /* these two are 0 if unknown */
    double memory_mhz;
    bool was_throttled;
    char *warnings[GPULAP_PROFILE_WARNINGS]; /* the first of the report's that concern the whole capture */
    uint32_t warning_count;

    /* Without warm-up, and negative if unknown. */
    double busy_ns;
    double busy_per_frame_ns;
    double busy_error; /* from a budget's sampling, as a natural logarithm; else 0 */
    gpulap_profile_row *rows;
    uint32_t row_count;
    uint32_t row_capacity;
} gpulap_profile;

/* The runs of one side. Start it at zero. */
typedef struct gpulap_profiles {
    gpulap_profile *items;
    uint32_t count;
    uint32_t capacity;
} gpulap_profiles;

/* Adds a profile for each model of GPU in the capture, or one without rows if there is none. False without memory. */
bool gpulap_profiles_add(gpulap_profiles *profiles, const gpulap_summary *summary, const char *source);
void gpulap_profiles_free(gpulap_profiles *profiles);

/* The one row with this path or, failing that, this name, whatever the letter case and the spaces around it; else the
 * one that it is a part or a glob of. The library's rows come before a module's. Gives GPULAP_NO_INDEX, with the number
 * of candidates, if there is not exactly one. */
uint32_t gpulap_profile_find(const gpulap_profile *profile, const char *pattern, uint32_t *candidate_count);

#endif
