/* Programs that this one runs for its own ends, with their output kept in a file. */
#ifndef GPULAP_OS_CHILD_H
#define GPULAP_OS_CHILD_H

#include "os/process.h"

#include <stdio.h>

typedef struct gpulap_os_child {
    const char *const *arguments; /* the first is a path */
    FILE *log;                    /* gets its stdout and stderr */
    FILE *results;                /* which it has as `results_descriptor` */
    int results_descriptor;
    int64_t limit_ns;
} gpulap_os_child;

/* Runs a child that does not outlive this process. Returns 0; ETIMEDOUT if it was killed at its limit, or for an
 * interrupt that is being held; or the errno of why it could not be started. */
int gpulap_os_child_run(const gpulap_os_child *child, gpulap_os_exit *outcome);

/* From here on, Ctrl-C and its like do not end this process. They ask the running group to stop, and then kill it. */
void gpulap_os_group_catch_interrupts(void);
bool gpulap_os_group_was_interrupted(void);
/* Runs a child with an empty stdin, in a group with all that it starts. Returns its status as a shell gives it, or -1
 * with the cause in errno: ETIMEDOUT if the group was ended at its limit. A limit of 0 is none. */
int64_t gpulap_os_group_run(const char *const *arguments, FILE *log, uint32_t limit_s);

#endif
