#ifndef GPULAP_CLI_RECORD_RECORD_H
#define GPULAP_CLI_RECORD_RECORD_H

/* `gpulap record`. Returns the program's exit status; arguments[0] is the command's name. */
int gpulap_cli_record(int count, char **arguments);

#endif
