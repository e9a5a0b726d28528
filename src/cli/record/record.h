#ifndef GPULAP_CLI_RECORD_RECORD_H
#define GPULAP_CLI_RECORD_RECORD_H

/* `gpulap record`. Returns the program's exit status; arguments[0] is the command's name. */
int gpulap_cli_record(int count, char **arguments);

/* Called just before the program starts, and once it has ended. Neither is called unless there is a file to read. */
typedef struct gpulap_record_watcher {
    void (*start)(void *user, const char *capture_path);
    void (*stop)(void *user);
    void *user;
} gpulap_record_watcher;

/* The same command. `watcher` may be NULL. */
int gpulap_cli_record_watched(int count, char **arguments, const gpulap_record_watcher *watcher);

#endif
