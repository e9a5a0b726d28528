/* Short ways to run gpulap.exe. */
#ifndef GPULAP_TESTS_WINE_COMMON_H
#define GPULAP_TESTS_WINE_COMMON_H

#include "support/support.h"

#define GPULAP test_build_path("bin\\gpulap.exe")
#define PROGRAM test_build_path("bin\\wine-program.exe")
/* No ANSI code page has all of these. */
#define FOREIGN "Größe мир 影 🙂"

/* In `where`: a folder, or NULL for a new one. */
#define RUN(where, ...) test_run(TEST_COMMAND(.arguments = TEST_LIST(__VA_ARGS__), .folder = (where)))

static inline test_result expect(int status, test_result result)
{
    test_assert_status(&result, status);
    return result;
}

#endif
