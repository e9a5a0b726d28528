/* What run.c needs of the system. posix.c and windows.c each have their own. */
#ifndef GPULAP_TESTS_SUPPORT_SYSTEM_H
#define GPULAP_TESTS_SUPPORT_SYSTEM_H

#include "support/support.h"

/* From run.c: whether the program is in the build folder. */
bool test_is_ours(const char *program);

/* The variables that sanitizers and the validation layer need. May be NULL. */
const char *const *test_system_environment(const test_command *command);
/* Sets the process's id. Its files exist. */
void test_system_start(test_process *process, const char *const *arguments, const char *const *environment,
                       const char *folder, const char *in_path);
bool test_system_has_exited(const test_process *process);
/* Ends it and all that it started. The result has no output yet. */
test_result test_system_end(const test_process *process);

#endif
