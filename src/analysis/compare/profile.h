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
    char *path;       /* "post/blur" */
    const char *name; /* the end of the path */
    char *workload;   /* of one call, in words */
    uint64_t workload_key;
    uint64_t code_hash;
    uint64_t specialization_hash;
    uint32_t workgroup_size[3];

    double calls;     /* in a frame, or else in the run */
    uint64_t samples; /* the spans behind the times */
    double share;     /* of the busy time; 0 if unknown */
    /* Of one call, and negative if unknown. */
    double mean_ns;   /* without a slow first call */
    double median_ns; /* unknown too where the calls differ in their work, or are few */
    double spread;    /* of single calls, as a natural logarithm; negative if unknown */
    double error;     /* of the mean, from a coarse timer, likewise; else 0 */
} gpulap_profile_row;

typedef struct gpulap_profile {
    char *source; /* the capture's name */
    char *device;
    char *driver;
    bool is_software;
    gpulap_detail detail;
    char *loss;       /* why data is missing, or NULL */
    double clock_mhz; /* 0 if unknown */
    bool was_throttled;

    /* Without slow first calls, and negative if unknown. */
    double busy_ns;
    double busy_per_frame_ns;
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

/* The one row with this path or, failing that, this name, whatever the letter case; else the one that it is a part or
 * a glob of. Gives GPULAP_NO_INDEX, with the number of candidates, if there is not exactly one. */
uint32_t gpulap_profile_find(const gpulap_profile *profile, const char *pattern, uint32_t *candidate_count);

#endif
