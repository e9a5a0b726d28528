/* Runs the CUDA test programs: on the real GPU in a test with the label gpu, otherwise on the simulated driver. */
#ifndef GPULAP_TESTS_CUDA_HARNESS_H
#define GPULAP_TESTS_CUDA_HARNESS_H

#include "support/support.h"

#include <gpulap/reader.h>

/* bin/cuda-PROGRAM SCENARIO. `environment` may be NULL. */
test_command cuda_command(const char *program, const char *scenario, const char *const *environment);
/* Fails unless the program succeeds, and every span is accounted for. */
test_capture cuda_record(const char *program, const char *scenario, const char *const *environment);

int64_t cuda_row_integer(const test_capture *capture, const char *row, const char *field);
/* Fails unless the capture is complete, has no untimed span, and gives no reason for distrust. */
void cuda_assert_clean(const test_capture *capture);
/* Fails unless the capture admits to losses that it cannot count, and `record` has printed this of their cause. */
void cuda_assert_admits(const test_capture *capture, const char *cause);

typedef struct cuda_span {
    const char *name;
    uint64_t frame;
    int64_t submit_ns;
    int64_t start_ns;
    int64_t end_ns;
} cuda_span;

/* The timed spans, and then one without a name. Fails unless submit <= start <= end in each. */
const cuda_span *cuda_read_spans(const char *path);

#endif
