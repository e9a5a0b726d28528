/* Runs the scenes of scenes/ on a test's driver, and reads their captures. */
#ifndef GPULAP_TESTS_WEBGPU_FIXTURE_H
#define GPULAP_TESTS_WEBGPU_FIXTURE_H

#include "support/support.h"

/* For what does not depend on the driver, and stamps inside passes. */
#ifdef GPULAP_TEST_GPU
#define TEST_ON_ONE_DRIVER(test) TEST_ON(test, real_gpu)
#else
#define TEST_ON_ONE_DRIVER(test) TEST_ON(test, conda_lavapipe)
#endif

/* `words` start with the scene's name. Fails unless the program succeeds and its capture passes `gpulap check`. */
test_capture play_program(void **state, const char *program, const char *const *words);
#define PLAY(state, ...) play_program(state, "bin/webgpu-scenes", TEST_LIST(__VA_ARGS__))

/* Fails unless the row has so many spans, all untimed for `reason`, or all timed if that is NULL. */
void assert_spans(const json_t *report, const char *path, int64_t count, const char *reason);
int64_t row_integer(const json_t *report, const char *path, const char *key);
void assert_unknown(const json_t *report, const char *path, const char *key);
/* Whether the report says that this driver's stamps inside passes cannot be used. */
bool has_late_timestamps(const json_t *report);

#endif
