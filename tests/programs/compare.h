/* Compares runs of a program with and without gpulap. */
#ifndef GPULAP_TESTS_PROGRAMS_COMPARE_H
#define GPULAP_TESTS_PROGRAMS_COMPARE_H

#include "support/support.h"

/* Submit, pass and dispatch, then NULL. */
extern const char *const all_details[];

/* Records the command, which must succeed and give a complete capture that has lost nothing. */
test_capture record_in_full(const test_command *command, const char *detail);

/* Runs the command under the validation layer, alone and then at each detail level. */
void assert_no_new_validation_message(const test_command *command);

#endif
