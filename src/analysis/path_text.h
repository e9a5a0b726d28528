/* Paths written as "post/blur", with their names as they are: not yet safe for a terminal. */
#ifndef GPULAP_ANALYSIS_PATH_TEXT_H
#define GPULAP_ANALYSIS_PATH_TEXT_H

#include "analysis/summary.h"
#include "analysis/text.h"

void gpulap_text_add_path(gpulap_text *text, const gpulap_path_info *path);
void gpulap_text_add_row_path(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row);

#endif
