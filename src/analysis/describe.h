/* A row in words. Everything added is safe for a terminal. */
#ifndef GPULAP_ANALYSIS_DESCRIBE_H
#define GPULAP_ANALYSIS_DESCRIBE_H

#include "analysis/summary.h"
#include "analysis/text.h"
#include "analysis/units.h"

/* Such as " #3fa2c1", to follow a name that other code has too; otherwise empty. */
gpulap_word gpulap_describe_namesake(const gpulap_row *row);

/* These add to a list, with a separator if the text is not empty. */

/* The workload of one call. */
void gpulap_describe_workload(gpulap_text *text, const gpulap_row *row);
/* What a reader must know before trusting the row's figures. */
void gpulap_describe_caveats(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row);
/* The part of that which counts untimed and excluded spans. */
void gpulap_describe_losses(gpulap_text *text, const gpulap_row *row, bool has_said_sharing);
/* A group's members with their counts in one call, `limit` of them at most. */
void gpulap_describe_members(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row, uint32_t limit);

/* Adds " (1.2ms to 1.4ms)", if the interval is known. */
void gpulap_describe_interval(gpulap_text *text, const gpulap_estimate *estimate);

/* Why spans go untimed for this reason. */
const char *gpulap_describe_reason(gpulap_timing reason);
/* What one flag says about a span. */
const char *gpulap_describe_flag(gpulap_flag flag);

#endif
