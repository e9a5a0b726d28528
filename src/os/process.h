/* Runs another program in this one's place, as far as its user can tell. For a single-threaded process. */
#ifndef GPULAP_OS_PROCESS_H
#define GPULAP_OS_PROCESS_H

#include <stdbool.h>

typedef struct gpulap_os_exit {
    int status;           /* as a shell gives it: 128+N after signal N */
    int signal;           /* that ended it, or 0 */
    bool was_interrupted; /* its status says that Ctrl-C or SIGTERM ended it */
    bool left_processes;  /* some that it started are still running */
} gpulap_os_exit;

/* Call first. From here on, signals meant for the program wait for it, a write to a closed pipe or past the file size
 * limit fails instead of killing this process, and no file can take the place of a closed standard descriptor. */
void gpulap_os_process_prepare(void);

/* Runs arguments[0], looked up on PATH, with the signal mask, dispositions and descriptors that this process was
 * given. Passes signals on until it exits. Returns 0, or the errno of why it could not be started.
 * `before_stop` is called before a signal that asks it to stop is passed on. */
int gpulap_os_process_run(char *const *arguments, void (*before_stop)(void *user), void *user, gpulap_os_exit *outcome);

/* Lets Ctrl-C and SIGTERM end this process again. Those sent so far were the program's, and are dropped. */
void gpulap_os_process_allow_interrupts(void);

/* The folder above the one that holds this executable, to be freed. NULL on failure. */
char *gpulap_os_process_prefix(void);

/* What about a program's file keeps modules out of it. All false if the file cannot be found. */
typedef struct gpulap_os_program {
    bool is_privileged; /* setuid, setgid or with capabilities: loaders then ignore the environment */
    bool is_32_bit;
    bool is_snap;
} gpulap_os_program;

gpulap_os_program gpulap_os_program_inspect(const char *name);

#endif
