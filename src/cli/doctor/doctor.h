#ifndef GPULAP_CLI_DOCTOR_H
#define GPULAP_CLI_DOCTOR_H

/* arguments[0] is the command's name. Returns the status to exit with. */
int gpulap_cli_doctor(int count, char **arguments);

#endif
