/* A comparison as JSON. docs/compare.md lists the keys. */
#ifndef GPULAP_JSON_DIFF_H
#define GPULAP_JSON_DIFF_H

#include "analysis/compare/diff.h"
#include "json/values.h"

/* NULL without memory. */
json_t *gpulap_diff_json(const gpulap_diff *diff);

#endif
