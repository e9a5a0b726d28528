/* Prints the report as JSON. */
#ifndef GPULAP_CLI_REPORT_JSON_H
#define GPULAP_CLI_REPORT_JSON_H

#include "analysis/view.h"

#include <stdio.h>

/* The view must fold no rows. False without memory; a failed write is left in the stream's error flag. */
bool gpulap_report_print_json(const gpulap_view *view, FILE *out);

#endif
