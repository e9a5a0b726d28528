/* Turns the runs of a row, or of the total, into its verdict and its gate. */
#ifndef GPULAP_ANALYSIS_COMPARE_VERDICT_H
#define GPULAP_ANALYSIS_COMPARE_VERDICT_H

#include "analysis/compare/diff.h"

/* Fills in the device's conditions, its total and its listed changes. The diff's `test_count` must be final. */
void gpulap_verdicts_give(const gpulap_diff *diff, gpulap_device_diff *device);

#endif
