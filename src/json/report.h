/* The report as JSON. docs/report.md lists the keys, which are a stable interface. These give NULL without memory. */
#ifndef GPULAP_JSON_REPORT_H
#define GPULAP_JSON_REPORT_H

#include "analysis/summary.h"
#include "json/values.h"

/* Every key but `rows`. */
json_t *gpulap_summary_json(const gpulap_summary *summary);
json_t *gpulap_row_json(const gpulap_summary *summary, const gpulap_row *row);
/* Three of a row's values. */
json_t *gpulap_row_path_json(const gpulap_summary *summary, const gpulap_row *row);
json_t *gpulap_workload_json(const gpulap_row *row);
json_t *gpulap_members_json(const gpulap_row *row);

#endif
