/* Judges one change: its ratio, its verdict, and what the gate makes of it. */
#ifndef GPULAP_ANALYSIS_COMPARE_VERDICT_H
#define GPULAP_ANALYSIS_COMPARE_VERDICT_H

#include "analysis/compare/diff.h"

/* Also counts the device's runs, and takes the means of its clocks. */
void gpulap_verdict_of_total(const gpulap_diff *diff, gpulap_device_diff *device);
void gpulap_verdict_of_row(const gpulap_diff *diff, const gpulap_device_diff *device, gpulap_change *change);

#endif
