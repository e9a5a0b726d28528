/* OpenCL drivers and loaders for the tests, and ways to run the scenarios on them. */
#ifndef GPULAP_TESTS_OPENCL_HARNESS_H
#define GPULAP_TESTS_OPENCL_HARNESS_H

#include "support/support.h"

#include <gpulap/reader.h>

/* Under the system's loader, which has layers */
extern const test_driver test_pocl;
extern const test_driver test_mock;
/* Under the CUDA toolkit's loader, which has none */
extern const test_driver test_pocl_without_layers;
extern const test_driver test_mock_without_layers;
/* Under ocl-icd 2.2, which has no layers and takes no extra drivers */
extern const test_driver test_pocl_under_old_loader;
/* Under whichever loader is found */
extern const test_driver test_nvidia;

#ifdef GPULAP_TEST_GPU
#define ON_REAL_DRIVERS(test) TEST_ON(test, nvidia)
#else
#define ON_REAL_DRIVERS(test)                                                                                          \
    TEST_ON(test, pocl), TEST_ON(test, pocl_without_layers), TEST_ON(test, pocl_under_old_loader)
#endif
#define ON_MOCK_DRIVERS(test) TEST_ON(test, mock), TEST_ON(test, mock_without_layers)

const char *toolkit_loader(void);
const char *old_loader(void);

/* `words` are the scenario's name and arguments. */
test_command scenario(const test_driver *driver, const char *const *words);
/* Records it, and requires a capture that passes `gpulap check`. */
test_capture record_checked(const test_command *command);
/* The same, with the status and output that it has without gpulap. */
test_capture record_unchanged(const test_command *command);
/* Records it with these options of `gpulap record`, and requires status 0. */
test_capture record_with(const test_command *command, const char *const *options);
void assert_checks(const char *path);

/* The row has this many spans, and all are timed. */
void assert_timed(const json_t *report, const char *name, int64_t count);
/* The row has this many spans, and all are untimed for this reason. */
void assert_untimed(const json_t *report, const char *name, const char *reason, int64_t count);
/* Copies of the spans with this name, in the file's order. Their pointers are no longer valid. */
const gpulap_span *read_spans(const char *path, const char *name, size_t count);

#endif
