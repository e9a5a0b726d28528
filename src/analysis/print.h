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

#endif
