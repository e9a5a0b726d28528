/* Analyses of a capture that keeps growing: one of all of it, and one of its last few seconds. */
#ifndef GPULAP_CLI_TOP_TALLIES_H
#define GPULAP_CLI_TOP_TALLIES_H

#include "analysis/analysis.h"

/* An analysis cannot forget, so there are two of recent events. Every few seconds, an empty one replaces the older. */
enum {
    GPULAP_TOP_OLDER,
    GPULAP_TOP_NEWER,
    GPULAP_TOP_RECENT_COUNT
};

/* All zero is empty. */
typedef struct gpulap_top_tallies {
    gpulap_analysis *whole;
    gpulap_analysis *recent[GPULAP_TOP_RECENT_COUNT];
    int64_t recent_start_ns[GPULAP_TOP_RECENT_COUNT];
    int64_t now_ns;
    struct gpulap_top_frames *streams;
    uint32_t stream_capacity;
} gpulap_top_tallies;

/* These two return false without memory. Time never goes back, and events move it on too. */
bool gpulap_top_tallies_advance(gpulap_top_tallies *tallies, int64_t now_ns);
bool gpulap_top_tallies_add(gpulap_top_tallies *tallies, const gpulap_event *event);
void gpulap_top_tallies_free(gpulap_top_tallies *tallies);

#endif
