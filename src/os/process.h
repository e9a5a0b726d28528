/* Runs another program in this one's place, as far as its user can tell. For a single-threaded process. */
#ifndef GPULAP_OS_PROCESS_H
#define GPULAP_OS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct gpulap_os_exit {
    int status;           /* as a shell gives it: 128+N after signal N, or an exception's code on Windows */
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

/* Asks the program that is being run to stop, as SIGTERM does. Any thread may call. */
void gpulap_os_process_stop_program(void);

/* Has this process end with its parent, where the system can do that. */
void gpulap_os_process_tie_to_parent(void);

/* A path that runs this executable. */
const char *gpulap_os_process_executable(void);
/* The folder above the one that holds this executable, to be freed. NULL on failure. */
char *gpulap_os_process_prefix(void);

/* Says that only one thread uses the stream, which some C libraries reward with speed. */
void gpulap_os_stream_forgo_locks(FILE *stream);

/* A path that opens the same file as the descriptor, whatever its name is by now. To be freed; NULL on failure. */
char *gpulap_os_process_path_of(int descriptor);
/* Whether another process has that file open. True also if the system will not tell. */
bool gpulap_os_process_may_have_open(uint32_t process_id, int descriptor);

/* What about a program keeps modules out of it, as the rest of a sentence that starts with its name. NULL if nothing
 * is known to. */
const char *gpulap_os_program_find_barrier(const char *name);
#define GPULAP_OS_BARRIER_SANDBOX                                                                                      \
    "runs programs in a sandbox or with a cleared environment, where gpulap's modules are not found; run gpulap "      \
    "record inside it"
#define GPULAP_OS_BARRIER_32_BIT "is a 32-bit program, which cannot load gpulap's 64-bit modules"
/* What else keeps them out on this system and cannot be ruled out, as a sentence. May be NULL. */
const char *gpulap_os_program_suspect_barrier(void);
/* Whether this is a file that cannot be run. */
bool gpulap_os_program_is_data(const char *path);

#endif
