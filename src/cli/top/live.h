/* Reads a capture as it grows, and shows a page of it twice a second. */
#ifndef GPULAP_CLI_TOP_LIVE_H
#define GPULAP_CLI_TOP_LIVE_H

#include "cli/top/held_output.h"
#include "cli/top/page.h"

#include <stdatomic.h>

typedef struct gpulap_top_live {
    int descriptor; /* of the capture */
    gpulap_top_choices choices;
    bool has_screen;                /* otherwise the pages follow each other on stdout */
    bool has_program;               /* this process runs it: only `is_stopping` ends the reading, and q ends it */
    const gpulap_held_output *held; /* may be NULL */
    atomic_bool is_stopping;        /* set by q, or by another thread */
} gpulap_top_live;

/* Blocks until the capture's writers are done, or `is_stopping`. After GPULAP_ERROR_IO, errno holds the cause. */
gpulap_status gpulap_top_live_run(gpulap_top_live *live);

#endif
