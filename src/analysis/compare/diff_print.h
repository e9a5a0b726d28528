/* A comparison as text for a terminal, or as Markdown. Check `out->failed` afterwards. */
#ifndef GPULAP_ANALYSIS_COMPARE_DIFF_PRINT_H
#define GPULAP_ANALYSIS_COMPARE_DIFF_PRINT_H

#include "analysis/compare/diff.h"
#include "analysis/text.h"
#include "analysis/units.h"

/* The columns after a row's name, and its cells in them. */
#define GPULAP_FIGURE_COUNT 5
extern const char *const gpulap_figure_headings[GPULAP_FIGURE_COUNT];
void gpulap_change_figures(const gpulap_change *change, gpulap_word figures[GPULAP_FIGURE_COUNT]);

/* Without `shows_all`, rows below the floor are counted and not listed, and so are rows past the first 40. */
void gpulap_diff_print_text(gpulap_text *out, const gpulap_diff *diff, bool shows_all, int width);
void gpulap_diff_print_markdown(gpulap_text *out, const gpulap_diff *diff, bool shows_all);
/* Adds text that is escaped for a terminal already, so that Markdown shows it as it is. */
void gpulap_markdown_add(gpulap_text *out, const char *string);

#endif
