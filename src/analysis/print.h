/* The report as text. */
#ifndef GPULAP_ANALYSIS_PRINT_H
#define GPULAP_ANALYSIS_PRINT_H

#include "analysis/text.h"
#include "analysis/view.h"

#define GPULAP_MIN_WIDTH 40

/* Each adds lines of at most `width` columns, which is GPULAP_MIN_WIDTH or more. Check `out->failed` afterwards. */

void gpulap_print_report(gpulap_text *out, const gpulap_view *view, int width);
/* Only the rows, with their headings and legend. */
void gpulap_print_table(gpulap_text *out, const gpulap_view *view, int width);

/* The text may hold the program's own bytes. An empty label continues the line before. */
typedef void gpulap_fact_sink(void *user, const char *label, const char *text);
/* Gives `sink` the report's title, and then its lines between the table and the findings. False without memory. */
bool gpulap_list_facts(const gpulap_summary *summary, gpulap_fact_sink *sink, void *user);

#endif
