/* What finished studies found, as the page shows it: the commands' own JSON, beside the cells of their text. */
#ifndef GPULAP_INSPECT_TABLES_H
#define GPULAP_INSPECT_TABLES_H

#include "analysis/view.h"
#include "inspect/ref.h"
#include "inspect/study.h"

/* The summary, with what the tracks need of it: the device of each queue, and the lead of each stream. */
GPULAP_EXPORT(overview) json_t *gpulap_overview_json(gpulap_study *study);
/* An empty filter keeps every row. The lines have only a few of their rows' values. */
GPULAP_EXPORT(table)
json_t *gpulap_table_json(gpulap_study *study, bool is_flat, const char *sort, bool is_reversed, const char *filter,
                          uint32_t row_limit);
/* With the whole row, as in the report. JSON's null if there is no such row. */
GPULAP_EXPORT(line) json_t *gpulap_line_json(gpulap_study *study, GPULAP_REF_PARAMETERS);
GPULAP_EXPORT(comparison)
json_t *gpulap_comparison_json(gpulap_study *old_study, const char *old_name, gpulap_study *new_study,
                               const char *new_name);

#endif
