/* Short ways to run gpulap. */
#ifndef GPULAP_TESTS_CLI_COMMON_H
#define GPULAP_TESTS_CLI_COMMON_H

#include "support/support.h"

#define GPULAP test_build_path("bin/gpulap")
#define PROBE test_build_path("bin/cli-probe")

/* gpulap with these arguments, on a software driver, in `where`: a folder, or NULL for a new one. */
#define GPULAP_COMMAND(where, ...)                                                                                     \
    TEST_COMMAND(.arguments = TEST_LIST(GPULAP, __VA_ARGS__), .folder = (where), .driver = &test_system_lavapipe)
#define RUN_GPULAP(where, ...) test_run(GPULAP_COMMAND(where, __VA_ARGS__))

/* A bash script, in which $0 is gpulap and $1 is the probe. */
static inline test_result run_script(const char *folder, const char *script)
{
    return test_run(TEST_COMMAND(.arguments = TEST_LIST("bash", "-c", script, GPULAP, PROBE), .folder = folder,
                                 .driver = &test_system_lavapipe));
}

static inline void assert_says(test_result result, int status, const char *message)
{
    test_assert_status(&result, status);
    test_assert_contains(result.err, message);
}

#endif
