/* One page of `gpulap top`, as text. */
#ifndef GPULAP_CLI_TOP_PAGE_H
#define GPULAP_CLI_TOP_PAGE_H

#include "analysis/text.h"
#include "analysis/view.h"
#include "cli/top/tallies.h"

/* What flags and keys choose. */
typedef struct gpulap_top_choices {
    gpulap_sort sort;
    const char *filter;
    bool is_since_start;
    bool is_flat;
} gpulap_top_choices;

typedef struct gpulap_top_page_desc {
    const gpulap_top_tallies *tallies;
    const gpulap_capture_info *capture;
    gpulap_top_choices choices;
    const char *last_output; /* the program's own bytes; NULL or empty if there are none */
    int columns;
    int rows; /* 0 if there is no screen, and so no keys and no bottom edge */
} gpulap_top_page_desc;

/* False without memory. */
bool gpulap_top_page_print(gpulap_text *out, const gpulap_top_page_desc *desc);

#endif
