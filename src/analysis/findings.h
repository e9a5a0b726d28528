/* What the rules that make findings share. A new family of rules is one function, listed in findings.c. */
#ifndef GPULAP_ANALYSIS_FINDINGS_H
#define GPULAP_ANALYSIS_FINDINGS_H

#include "analysis/state.h"

typedef struct gpulap_finder {
    gpulap_summary *summary;
    const gpulap_analysis *analysis;
    gpulap_finding_kind kind; /* of the next finding */
    uint64_t frame;           /* of the next finding alone */
    gpulap_suspects suspects; /* likewise */
    bool *has_module_work;    /* by device: a module timed more than its batches */
    bool failed;
} gpulap_finder;

/* `id` must last as long as the analysis. `row` may be NULL. */
void gpulap_find(gpulap_finder *finder, const char *id, const gpulap_row *row, int64_t stake_ns, const char *format,
                 ...) __attribute__((format(printf, 5, 6)));

/* Comes before the rules. False without memory. */
bool gpulap_choose_views(gpulap_finder *finder);

void gpulap_find_doubts(gpulap_finder *finder);
void gpulap_find_pending(gpulap_finder *finder);
void gpulap_find_notes(gpulap_finder *finder);
void gpulap_find_kernel_shapes(gpulap_finder *finder);
void gpulap_find_poor_feeding(gpulap_finder *finder);
void gpulap_find_uneven_time(gpulap_finder *finder);
void gpulap_find_hints(gpulap_finder *finder);

#endif
