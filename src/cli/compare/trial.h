/* Runs the commands of `gpulap ab` under `gpulap record`, one at a time. */
#ifndef GPULAP_CLI_COMPARE_TRIAL_H
#define GPULAP_CLI_COMPARE_TRIAL_H

#include "analysis/compare/profile.h"

typedef struct gpulap_trials {
    const char *detail; /* NULL for the default */
    char *folder;
    bool keeps;
    uint32_t limit_s;     /* of the next run, which is then taken to hang; 0 is none */
    bool was_interrupted; /* by Ctrl-C or another signal; the run at hand then counts for nothing */
} gpulap_trials;

/* These return an exit status, and have said what is wrong. `kept_folder` may be NULL. */
int gpulap_trials_open(gpulap_trials *trials, const char *kept_folder);
/* `name` is the run's, such as "B-3". With NULL `profiles` it is a warm-up, and is thrown away. */
int gpulap_trials_run(gpulap_trials *trials, const char *command, const char *name, gpulap_profiles *profiles);
void gpulap_trials_close(gpulap_trials *trials);

#endif
