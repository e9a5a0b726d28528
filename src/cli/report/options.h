/* What `gpulap report` was asked for. */
#ifndef GPULAP_CLI_REPORT_OPTIONS_H
#define GPULAP_CLI_REPORT_OPTIONS_H

#include "analysis/view.h"

#define GPULAP_SORT_NAMES "share, total, self, count, mean, median, p95, name or order"

/* With a path and all else zero, it is the default report. */
typedef struct gpulap_report_options {
    const char *path;
    gpulap_analysis_desc analysis;
    gpulap_sort sort;
    const char *filter;
    bool flat;
    bool all;
    bool full_names;
    bool source;
    bool json;
} gpulap_report_options;

/* Reads the value of --sort, unless it is NULL. Returns an exit status, and has said what is wrong. */
int gpulap_report_read_sort(const char *command, const char *text, gpulap_sort *sort);
/* False, with the status to exit with, after --help or an error. */
bool gpulap_report_parse_options(int argc, char **argv, gpulap_report_options *options, int *exit_status);

#endif
