#ifndef GPULAP_CLI_TOP_H
#define GPULAP_CLI_TOP_H

/* arguments[0] is the command's name. Returns the status to exit with. */
int gpulap_cli_top(int count, char **arguments);

#endif
