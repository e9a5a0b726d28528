/* The commands that compare. Each returns the process's exit status: 0, 1 for a failed gate, or 2 for bad usage or
 * unreadable input. argv[0] is the command's name. */
#ifndef GPULAP_CLI_COMPARE_COMPARE_H
#define GPULAP_CLI_COMPARE_COMPARE_H

int gpulap_cli_diff(int count, char **arguments);
int gpulap_cli_ab(int count, char **arguments);

#endif
