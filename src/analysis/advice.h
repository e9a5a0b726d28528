/* What the rules about speed share: which rows to judge, and what their time comes to. */
#ifndef GPULAP_ANALYSIS_ADVICE_H
#define GPULAP_ANALYSIS_ADVICE_H

#include "analysis/findings.h"
#include "analysis/text.h"

/* Below this, much of a dispatch is the cost of starting it and of waiting for its end. */
#define GPULAP_TINY_DISPATCH_NS 10000

/* Whether the row is GPU work with a time to judge by. Of work that was seen twice, only one view is. */
bool gpulap_is_judged(const gpulap_finder *finder, const gpulap_row *row);
/* The row's time without its children's, over the whole run even if only part was timed. */
int64_t gpulap_own_time_ns(const gpulap_row *row);
/* Whether `stake_ns` is at least that share of the row's table, and more than next to nothing. */
bool gpulap_matters(const gpulap_summary *summary, const gpulap_row *row, int64_t stake_ns, double least_share);
/* The share of the row's table, at most 1. */
double gpulap_share_of(const gpulap_summary *summary, const gpulap_row *row, int64_t time_ns);
/* Adds the row's name in quotes, after that of the nearest named row around it if its own was made up. */
void gpulap_add_row_name(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row);
/* gpulap_find, with a message that it frees. */
void gpulap_find_text(gpulap_finder *finder, const char *id, const gpulap_row *row, int64_t stake_ns,
                      gpulap_text *message);

#endif
