/* What the tests of the WGSL reader share. */
#ifndef GPULAP_TESTS_REFLECT_WGSL_CHECKS_H
#define GPULAP_TESTS_REFLECT_WGSL_CHECKS_H

#include "support/support.h"

#include <gpulap/wgsl.h>

#define MAIN(arguments) "@compute @workgroup_size(" arguments ") fn main() {}\n"
#define CONSTANT(key, value) ((gpulap_wgsl_constant){key, GPULAP_WGSL_STRLEN, value})

typedef struct wgsl_pipeline {
    const char *code;
    const char *entry_point;
    gpulap_wgsl_constant constants[4]; /* up to the first without a key */
} wgsl_pipeline;

/* Parses a copy of exactly this size and frees it, so that the sanitizers see any read past it or after it. */
gpulap_wgsl *wgsl_parse_copy(const char *code, size_t size_bytes);

/* `expected` is a size such as "8x4x1", or the whole reason that it is unknown. */
void wgsl_assert_pipeline(const char *expected, const wgsl_pipeline *pipeline);
#define ASSERT_READS(expected, ...) wgsl_assert_pipeline(expected, &(wgsl_pipeline){.code = __VA_ARGS__})

#endif
