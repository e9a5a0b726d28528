/* Prints a comparison as JSON. */
#ifndef GPULAP_CLI_COMPARE_DIFF_JSON_H
#define GPULAP_CLI_COMPARE_DIFF_JSON_H

#include "json/diff.h"

/* Prints it on stdout, and frees it. Returns an exit status. */
int gpulap_compare_print_json(json_t *document);

#endif
