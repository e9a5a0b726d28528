/* Which of a summary's rows to show, and in what order. */
#ifndef GPULAP_ANALYSIS_VIEW_H
#define GPULAP_ANALYSIS_VIEW_H

#include "analysis/summary.h"

/* Numbers sort largest first. */
typedef enum gpulap_sort {
    GPULAP_SORT_SHARE,
    GPULAP_SORT_TOTAL,
    GPULAP_SORT_SELF,
    GPULAP_SORT_COUNT,
    GPULAP_SORT_MEAN,
    GPULAP_SORT_MEDIAN,
    GPULAP_SORT_P95,
    GPULAP_SORT_NAME,
    GPULAP_SORT_ORDER, /* as the rows first ran */
    GPULAP_SORT_END
} gpulap_sort;

const char *gpulap_sort_name(gpulap_sort sort);

/* Zero means the default. */
typedef struct gpulap_view_desc {
    gpulap_sort sort;
    bool sorts_per_frame; /* a total or a count stands for its figure for a frame, if there are frames */
    bool is_reversed;     /* the limit then keeps the smallest rows. Rows without the figure stay last */
    /* For gpulap_text_matches, on a row's names, its path written as "post/blur", and its members' names. A row that
     * matches comes with the rows around it and in it. */
    const char *filter;
    uint32_t row_limit; /* for each section; the smaller rows are folded. 0 is no limit */
    bool shows_full_names;
    bool shows_source;
} gpulap_view_desc;

/* A row, or the folded children of one. */
typedef struct gpulap_line {
    const gpulap_row *row;       /* NULL if folded */
    const gpulap_row *neighbour; /* the row, or one of those folded: it has their section */
    uint32_t depth;
    uint32_t folded_count; /* their descendants too; for a row, its own descendants if none of them is shown */
    int64_t folded_ns;
} gpulap_line;

/* Depth first, and section by section. */
typedef struct gpulap_view {
    const gpulap_summary *summary;
    gpulap_view_desc desc;
    gpulap_line *lines;
    uint32_t line_count;
} gpulap_view;

/* False without memory. Free the view either way. */
bool gpulap_view_build(gpulap_view *view, const gpulap_summary *summary, const gpulap_view_desc *desc);
void gpulap_view_free(gpulap_view *view);

#endif
