/* The processes of a merge, slowest first, each against the median. Unknown times are GPULAP_UNKNOWN_NS. */
#ifndef GPULAP_CLI_MERGE_RANKING_H
#define GPULAP_CLI_MERGE_RANKING_H

#include "analysis/map.h"
#include "analysis/summary.h"
#include "export/merge.h"

#define GPULAP_TOP_ROWS 3

/* A path, in whichever processes have it. */
typedef struct gpulap_ranked_path {
    char *name;
    uint64_t key;
    bool is_library;
    int64_t *totals_ns;
    uint32_t process_count;
    uint32_t capacity;
    int64_t median_ns;
} gpulap_ranked_path;

typedef struct gpulap_ranked_row {
    uint32_t path;
    uint32_t depth;
    int64_t total_ns;  /* over the process's GPUs */
    int64_t excess_ns; /* over the median; 0 if there is none */
} gpulap_ranked_row;

typedef struct gpulap_ranked_process {
    const gpulap_merge_process *merged;
    char *program;
    int64_t busy_ns;
    uint64_t frames;
    bool is_estimated;
    bool has_two_views;
    bool is_partial;         /* spans were lost or excluded, so its times are too low */
    gpulap_ranked_row *rows; /* by excess, then by total */
    uint32_t row_count;
    uint32_t row_capacity;
} gpulap_ranked_process;

/* Starts as zeros. */
typedef struct gpulap_ranking {
    gpulap_ranked_process *processes;
    uint32_t process_count;
    uint32_t process_capacity;
    gpulap_ranked_path *paths;
    uint32_t path_count;
    uint32_t path_capacity;
    gpulap_index_map path_by_key;
    int64_t median_busy_ns;
} gpulap_ranking;

/* These return false without memory. */

/* `summary` is of that process alone. One without spans is left out. */
bool gpulap_ranking_add(gpulap_ranking *ranking, const gpulap_merge_process *process, const gpulap_summary *summary);
/* Finds the medians, and sorts. */
bool gpulap_ranking_finish(gpulap_ranking *ranking);
bool gpulap_ranking_print(const gpulap_ranking *ranking, FILE *out);
bool gpulap_ranking_print_json(const gpulap_ranking *ranking, FILE *out);
void gpulap_ranking_free(gpulap_ranking *ranking);

#endif
