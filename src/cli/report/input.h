/* The capture that a command reads. */
#ifndef GPULAP_CLI_REPORT_INPUT_H
#define GPULAP_CLI_REPORT_INPUT_H

#include "analysis/analysis.h"
#include "cli/cli.h"

#include <stdio.h>

/* Reads the options and the one FILE. Returns NULL, with the status to exit with, after --help or an error. */
const char *gpulap_cli_parse_capture(const gpulap_cli_command *command, int argc, char **argv, int *exit_status);
/* Says why the capture could not be read, from errno if need be. Returns GPULAP_EXIT_USAGE. */
int gpulap_cli_read_error(const char *path, gpulap_status status);
/* Reads all of it. The caller frees the analysis and then the reader, also after a failure. */
gpulap_status gpulap_cli_analyse(const char *path, const gpulap_analysis_desc *desc, gpulap_analysis **analysis,
                                 gpulap_reader **reader);
/* Whether a capture is there, which no output may replace. */
bool gpulap_cli_is_capture(const char *path);
/* The columns to print it in. */
int gpulap_cli_width(FILE *out);

#endif
