/* Runs a scenario under `gpulap record` and the validation layer, and looks into its capture. */
#ifndef GPULAP_TESTS_VULKAN_HARNESS_H
#define GPULAP_TESTS_VULKAN_HARNESS_H

#include "gpulap/reader.h"
#include "support/support.h"

/* Entries for tests that not every software driver can run, or that need not run on each. */
#ifdef GPULAP_TEST_GPU
#define TEST_ON_RECENT_DRIVER(test) TEST_ON(test, real_gpu)
#define TEST_ON_LAVAPIPES(test) TEST_ON(test, real_gpu)
#else
#define TEST_ON_RECENT_DRIVER(test) TEST_ON(test, conda_lavapipe)
#define TEST_ON_LAVAPIPES(test) TEST_ON(test, system_lavapipe), TEST_ON(test, conda_lavapipe)
#endif

typedef struct scenario_desc {
    const test_driver *driver;
    const char *name;
    const char *variant;
    const char *detail;
    const char *const *options; /* of `gpulap record` */
    const char *fault;          /* of the fault layer */
    bool ignores_leaks;         /* the scenario does not clean up */
    bool is_cut_short;          /* the capture is meant to be incomplete */
    bool clock_is_off;          /* spans may be flagged implausible or clock_unaligned */
} scenario_desc;
/* For use in a test, whose `state` holds the driver. */
#define SCENARIO(...) (&(scenario_desc){.driver = *state, .name = __VA_ARGS__})
#define RECORD(...) record_scenario(SCENARIO(__VA_ARGS__))

/* What the tests keep of a gpulap_span. */
typedef struct span {
    const char *name;
    const char *members; /* "left*1 right*1 " */
    gpulap_kind kind;
    gpulap_timing timing;
    uint32_t flags;
    gpulap_workload workload;
    uint64_t code_hash;
    uint64_t specialization_hash;
    uint32_t process_id;
    uint32_t device; /* the reader's indices; UINT32_MAX for work that was never submitted */
    uint32_t queue;
    uint64_t begin_ticks;
    uint64_t end_ticks;
    int64_t submit_ns;
    int64_t start_ns;
    int64_t end_ns;
} span;

typedef struct recording {
    test_result run;
    json_t *report;
    const char *driver_version;
    const span *spans;
    uint32_t span_count;
} recording;

/* Fails unless the scenario succeeds without a validation message, the capture is complete and passes `gpulap check`,
 * every span is accounted for, and every timed one has submit <= start <= end within the run. */
recording record_scenario(const scenario_desc *desc);
/* The same in two steps, for a test that interferes. finish_recording leaves the exit status to the caller. */
test_process start_recording(const scenario_desc *desc, const char *path);
recording finish_recording(const scenario_desc *desc, const test_process *process, const char *path,
                           int64_t started_ns);
/* Without gpulap. A driver that lacks a feature skips the test, in each of these. */
test_result run_scenario(const scenario_desc *desc);

/* The fault that gives a software driver a second queue and a transfer-only family. A GPU has its own. */
const char *more_queues(const test_driver *driver);

/* The span after `previous` (NULL at first) with this name, or NULL. */
const span *next_span(const recording *capture, const char *name, const span *previous);
const span *first_span(const recording *capture, const char *name);
/* Fails unless the report has exactly one row of this kind. */
json_t *only_row(const recording *capture, const char *kind);
const char *row_name(const json_t *row);

/* The row ("blur" or "post/blur") has this kind and count, and all of it is timed and in the statistics. */
json_t *assert_timed(const recording *capture, const char *path, const char *kind, int64_t count);
/* Exactly `count` spans of that name have this timing. */
void assert_timing(const recording *capture, const char *name, gpulap_timing timing, int64_t count);
void assert_nothing_untimed(const recording *capture);
bool has_flag(const json_t *row, const char *flag);
/* Every span of that name has this amount. */
#define UNKNOWN_AMOUNT (-1)
void assert_amount(const recording *capture, const char *name, gpulap_amount amount, int64_t expected);
void assert_workgroup_size(const json_t *row, int64_t x, int64_t y, int64_t z);
/* Each span of that name has ticks of its own: it starts after the one before it has ended. */
void assert_in_sequence(const recording *capture, const char *name);
/* At dispatch detail: `count` draws of this pipeline, timed unless the driver's stamps inside a pass are wrong. */
void assert_draws(const recording *capture, const char *name, int64_t count);
/* For the scenario `alternate`. */
void assert_heavy_is_ten_times_light(const recording *capture);

#endif
