/* The commands that steer a recording from outside. Each returns the exit status; argv[0] is the command's name. */
#ifndef GPULAP_CLI_CONTROL_H
#define GPULAP_CLI_CONTROL_H

int gpulap_cli_pause(int count, char **arguments);
int gpulap_cli_resume(int count, char **arguments);
int gpulap_cli_save(int count, char **arguments);

/* As `gpulap save`, but silent. */
void gpulap_cli_save_any_ring(const char *path);

#endif
