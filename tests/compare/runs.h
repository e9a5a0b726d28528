/* Captures of made-up runs, and what `gpulap diff` says of them. */
#ifndef GPULAP_TESTS_COMPARE_RUNS_H
#define GPULAP_TESTS_COMPARE_RUNS_H

#include "analysis/fixture.h"

/* Zero means the default. */
typedef struct kernel {
    const char *name;
    double time_us;
    const char *parent; /* a label, which neighbours with the same one share */
    bool is_unnamed;
    uint64_t code;
    uint64_t constants;
    uint32_t workgroup_size;
    uint64_t items;
    double first_us;      /* of the call in the first step */
    uint64_t first_items; /* likewise */
    double fourth_us;     /* of every fourth call */
    gpulap_timing timing;
} kernel;
#define KERNEL(kernel_name, ...)                                                                                       \
    {                                                                                                                  \
        .name = (kernel_name), .time_us = __VA_ARGS__                                                                  \
    }
#define KERNELS(...)                                                                                                   \
    .kernels = (const kernel[])                                                                                        \
    {                                                                                                                  \
        __VA_ARGS__,                                                                                                   \
        {                                                                                                              \
            0                                                                                                          \
        }                                                                                                              \
    }

typedef struct program {
    const kernel *kernels;
    int steps; /* each calls every kernel once; 20 by default */
    bool has_frames;
    int runs;     /* 3 by default */
    double noise; /* the runs take this much less, the same, and this much more, in turn */
    const char *device;
    uint8_t gpu; /* which one of that model */
    const char *driver;
    const char *clocks; /* a gpu_clocks note */
    bool is_software;
    bool is_killed;
    bool is_windowed;
    int timed_steps;  /* one in so many; the others are sampled out */
    int64_t start_s;  /* of the first run. Each lasts a second, and the next starts ten seconds later */
    const char *file; /* to append the one run to */
} program;
#define PROGRAM(...) (&(const program){__VA_ARGS__})
#define BLUR(time, ...) PROGRAM(KERNELS(KERNEL("blur", time)), __VA_ARGS__)

/* The captures' paths. */
const char *const *record_runs(const program *desc);

/* `options` may be NULL in these. */
test_result diff_files(const char *const *old_files, const char *const *new_files, const char *const *options);
test_result diff_programs(const program *before, const program *after, const char *const *options);
/* With --json. Checks that the exit status agrees with it. */
json_t *answer_of(const program *before, const program *after, const char *const *options);
json_t *parse_answer(const test_result *result);
#define GATE TEST_LIST("--fail-above", "5%")
#define STRICT TEST_LIST("--fail-above", "5%", "--strict")

/* Of the first device. It must be there. */
json_t *changed_row(const json_t *answer, const char *path);
json_t *total_of(const json_t *answer);
/* The messages with this id among a row's changes or an answer's warnings, joined; "" if there is none. */
const char *remark_of(const json_t *holder, const char *id);

#define assert_text(value, key, expected) assert_string_equal(test_json_string(value, key), expected)
#define assert_ratio(value, expected) assert_float_equal((test_json_number(value, "ratio") / (expected)), 1, 0.01)

#endif
