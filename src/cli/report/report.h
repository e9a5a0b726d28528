/* The commands that read a capture. Each returns the process's exit status: 0, 1 for a failed check, or 2 for bad
 * usage or unreadable input. argv[0] is the command's name. */
#ifndef GPULAP_CLI_REPORT_H
#define GPULAP_CLI_REPORT_H

#include <stdio.h>

int gpulap_cli_report(int argc, char **argv);
int gpulap_cli_check(int argc, char **argv);

/* Prints the default report of the capture at `path`, fitted to `out`. Errors go to stderr. */
int gpulap_cli_report_file(const char *path, FILE *out);

#endif
