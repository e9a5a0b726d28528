/* A comparison in words. Everything added is safe for a terminal. */
#ifndef GPULAP_ANALYSIS_COMPARE_REMARKS_H
#define GPULAP_ANALYSIS_COMPARE_REMARKS_H

#include "analysis/compare/diff.h"
#include "analysis/text.h"
#include "analysis/units.h"

/* Each remark is a whole phrase or sentence, and is valid during the call. */
typedef void gpulap_remark_sink(void *user, const char *id, const char *remark);

/* What else differs between a row's two sides: its name, code, workgroup size, workload and calls. */
void gpulap_remarks_on_change(const gpulap_diff *diff, const gpulap_change *change, gpulap_remark_sink *sink,
                              void *user);
/* Reasons to doubt the comparison, and the rows whose ratio depends on the device. */
void gpulap_remarks_on_diff(const gpulap_diff *diff, gpulap_remark_sink *sink, void *user);
/* What the gate made of it, with the reasons. Nothing without a gate. */
void gpulap_remarks_on_gate(const gpulap_diff *diff, gpulap_remark_sink *sink, void *user);

gpulap_word gpulap_word_ratio(double ratio);
/* "33.4x faster", "10% slower", "same", "can't tell" */
gpulap_word gpulap_word_verdict(const gpulap_change *change);
/* The row's path, or what the total is of. */
void gpulap_describe_change(gpulap_text *text, const gpulap_device_diff *device, const gpulap_change *change);

#endif
