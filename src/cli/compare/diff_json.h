/* A comparison as JSON. */
#ifndef GPULAP_CLI_COMPARE_DIFF_JSON_H
#define GPULAP_CLI_COMPARE_DIFF_JSON_H

#include "analysis/compare/diff.h"

#include <jansson.h>

/* NULL without memory. */
json_t *gpulap_diff_json(const gpulap_diff *diff);
/* Prints it on stdout, and frees it. Returns an exit status. */
int gpulap_compare_print_json(json_t *document);

#endif
