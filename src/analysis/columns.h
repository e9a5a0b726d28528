/* The table's columns of numbers. */
#ifndef GPULAP_ANALYSIS_COLUMNS_H
#define GPULAP_ANALYSIS_COLUMNS_H

#include "analysis/units.h"
#include "analysis/view.h"

/* From left to right. */
typedef enum gpulap_column {
    GPULAP_COLUMN_FRAME_MS,
    GPULAP_COLUMN_FRAME_CALLS,
    GPULAP_COLUMN_SHARE,
    GPULAP_COLUMN_TOTAL,
    GPULAP_COLUMN_SELF,
    GPULAP_COLUMN_COUNT,
    GPULAP_COLUMN_MEAN,
    GPULAP_COLUMN_MEDIAN,
    GPULAP_COLUMN_P95,
    GPULAP_COLUMN_END
} gpulap_column;

/* The upper line, which is mostly empty, and the lower one. */
const char *gpulap_column_heading(gpulap_column column, bool is_upper);
gpulap_word gpulap_column_value(gpulap_column column, const gpulap_summary *summary, const gpulap_line *line);

/* Measures the columns, then hides those that the view needs least, by setting their widths to 0, until they fit
 * `room` with `gap` before each. Returns the room that they take. */
int gpulap_columns_fit(int widths[GPULAP_COLUMN_END], const gpulap_view *view, int room, int gap);

#endif
