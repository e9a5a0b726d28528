/* An installed gpulap, and the project in consumer/ that uses it. */
#ifndef GPULAP_TESTS_PACKAGE_FIXTURE_H
#define GPULAP_TESTS_PACKAGE_FIXTURE_H

#include "support/support.h"

/* Runs a program that must succeed, and returns its stdout. */
const char *package_run(const char *const *arguments);

/* Installed once, then moved to a path with a space in it. */
const char *package_prefix(void);
/* The paths that match a pattern in that prefix, of which there must be some. */
const char *const *package_files(const char *pattern);

/* True for the header of an API that this build left out. */
bool package_lacks_api_of(const char *header_path);
/* The folder with webgpu.h, or test_missing. */
const char *package_webgpu_headers(void);

/* A copy of a file or folder of consumer/, outside the checkout. */
const char *package_consumer(const char *name);
test_result package_configure(const char *build_folder, const char *const *options);
/* Configures and builds the consumer. Returns the build folder. */
const char *package_build(const char *const *options);
/* Configures the consumer with WebGPU as well, and checks that the back end links. */
void package_assert_builds_webgpu(const char *build_folder, const char *option);
/* Runs a program made from consumer/main.c, and checks its capture. */
void package_assert_records(const char *program, const char *const *environment);
bool package_needs_shared_library(const char *program);

#endif
