/* Gathers each side's rows over its runs, and pairs the two sides'. */
#ifndef GPULAP_ANALYSIS_COMPARE_MATCH_H
#define GPULAP_ANALYSIS_COMPARE_MATCH_H

#include "analysis/compare/interval.h"
#include "analysis/compare/profile.h"
#include "analysis/map.h"

typedef enum gpulap_match {
    GPULAP_MATCH_NONE,
    GPULAP_MATCH_KEY,
    GPULAP_MATCH_NAME,
    GPULAP_MATCH_POSITION
} gpulap_match;

typedef struct gpulap_side_row {
    const gpulap_profile_row *first; /* of the first run that has it */
    uint32_t parent;
    uint32_t first_child; /* in the order that they first ran */
    uint32_t last_child;
    uint32_t next_sibling;
    uint32_t partner; /* on the other side */
    gpulap_match match;

    uint32_t run_count;
    bool is_lost; /* in any run */
    gpulap_runs means;
    gpulap_runs medians;
    /* Means over the runs */
    double calls;
    double calls_per_frame;
    double share;
    double samples;
    /* The most in any run */
    double spread; /* negative if unknown in all */
    double error;
} gpulap_side_row;

/* Row 0 is the root, which is no row of a profile. Start it at zero. */
typedef struct gpulap_side {
    gpulap_side_row *rows;
    uint32_t row_count;
    uint32_t row_capacity;
    gpulap_index_map by_key;
} gpulap_side;

/* These return false without memory. */
bool gpulap_side_add(gpulap_side *side, const gpulap_profile *profile);
/* By key; then under matched parents by name; then by position, where the unmatched rows between two matched ones
 * are equally many, of the same kinds, and unnamed or of the same code. */
bool gpulap_sides_match(gpulap_side *old_side, gpulap_side *new_side);
void gpulap_side_free(gpulap_side *side);

#endif
