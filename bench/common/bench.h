/* What the benchmarks share, whatever API they measure. Any failure prints its cause and exits with status 1. Strings
 * that these functions return last until the program exits. Call them from one thread only. */
#ifndef GPULAP_BENCH_COMMON_BENCH_H
#define GPULAP_BENCH_COMMON_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define BENCH_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define BENCH_COUNT(array) (sizeof(array) / sizeof *(array))
#define BENCH_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Text and paths */

_Noreturn void bench_fail(const char *format, ...) BENCH_PRINTF(1);
const char *bench_text(const char *format, ...) BENCH_PRINTF(1);
/* A program in the same folder as the running one, wherever that is now. */
const char *bench_program_path(const char *name);
/* A new path in a temporary folder, which is removed at exit unless bench_keep_scratch was called. */
const char *bench_scratch_path(const char *name);
/* Returns the folder. */
const char *bench_keep_scratch(void);

/* Statistics */

#define BENCH_MAX_SAMPLES 1024

typedef struct bench_samples {
    double values[BENCH_MAX_SAMPLES];
    uint32_t count;
} bench_samples;

void bench_add_sample(bench_samples *samples, double value);
/* Interpolates between neighbours. There must be a sample. */
double bench_quantile(const bench_samples *samples, double fraction);
double bench_median(const bench_samples *samples);
double bench_mean(const bench_samples *samples);
/* Half of the distance between the quartiles. */
double bench_spread(const bench_samples *samples);

/* Each of `samples` over the one of `floor` from the same round, since a machine's speed drifts. */
bench_samples bench_ratios(const bench_samples *samples, const bench_samples *floor);
/* The standard error of the median, from the medians of equal parts. Each part came from processes of its own. */
double bench_error_between(const bench_samples *samples, uint32_t part_count);

/* Tables */

/* Tabs separate the cells. The first row is the heading. */
void bench_row(const char *format, ...) BENCH_PRINTF(1);
/* Prints the rows so far, aligned, and forgets them. */
void bench_print_table(void);

/* Targets. Each is also a line in the file that GPULAP_BENCH_RESULTS names, for the last table of scripts/bench. */

/* Returns the cell for a target, "TARGET: met" or "TARGET: MISSED". */
const char *bench_verdict(const char *figure, const char *value, const char *target, bool is_met);
/* `unit` follows each number as it is: " ns", or "x". */
const char *bench_at_most(const char *figure, double value, double limit, const char *unit);
const char *bench_all_of(const char *figure, uint64_t count, uint64_t expected);
/* Marks the verdicts from now on as saying nothing of a GPU. */
void bench_note_software_device(void);
/* Prints how many were met, unless scripts/bench will. */
void bench_print_verdicts(void);

/* Processes */

/* A program answers with lines on stdout that begin with this, since a driver may print there too. */
#define BENCH_REPLY "reply: "

typedef struct bench_process {
    pid_t id;
    const char *name;
    FILE *requests;           /* its stdin */
    FILE *replies;            /* its stdout */
    const char *log_path;     /* its stderr, shown if it fails */
    const char *capture_path; /* NULL unless it runs under gpulap */
    char line[512];
} bench_process;

/* Starts the program by itself if `detail` is NULL, else under `gpulap record --detail DETAIL`. */
bench_process bench_start(const char *const *arguments, const char *detail);
/* The same, with any options of `gpulap record`, of which the first has a value. */
bench_process bench_start_with(const char *const *arguments, const char *const *options);
/* The next reply, valid until the next call; NULL once the program has closed its stdout. */
const char *bench_try_reply(bench_process *process);
/* The same, but fails if there is none. */
const char *bench_reply(bench_process *process);
/* Sends one line, and returns the reply. */
const char *bench_ask(bench_process *process, const char *request);
double bench_ask_number(bench_process *process, const char *request);
/* Closes its stdin, and waits for it to exit with this status (128+N after signal N). */
void bench_finish(bench_process *process, int expected_status);

/* Comparisons */

/* The ways to run a worker: by itself, and under gpulap at each detail level. */
typedef enum bench_profiler {
    BENCH_NO_PROFILER,
    BENCH_BY_HAND, /* also without gpulap; apart, so that its own timing leaves the baseline's heap and caches alone */
    BENCH_DETAIL_SUBMIT,
    BENCH_DETAIL_PASS,
    BENCH_DETAIL_DISPATCH,
    BENCH_PROFILER_COUNT
} bench_profiler;

/* One figure: the replies that a worker gives to one request. */
typedef struct bench_cell {
    bench_profiler profiler;
    const char *request;
    bench_samples samples;
} bench_cell;

typedef struct bench_comparison {
    const char *const *worker; /* replies once when it is ready, then with one number to each request */
    bench_cell *cells;
    size_t cell_count;
    uint32_t rounds;     /* samples of each cell; rounded up to share them evenly between the sets of workers */
    const char *warm_up; /* optional request, sent to the unprofiled worker before the first round */
    /* Optional, in place of the detail levels: for each worker, the options of `gpulap record` or NULL. None is then
     * started past the last that a cell names. */
    const char *const *const *options;
} bench_comparison;

#define BENCH_WORKER_SETS 2

typedef struct bench_comparison_result {
    uint32_t requests_per_cell; /* that each set of workers got, the round of warm-up included */
    const char *capture_paths[BENCH_WORKER_SETS][BENCH_PROFILER_COUNT];
} bench_comparison_result;

/* Keeps a worker alive for each profiler and takes one sample of each cell in turn, so that drift in clocks or load
 * reaches all cells alike. Then does so again with new workers, since a process can be lucky all its life. */
bench_comparison_result bench_compare(const bench_comparison *comparison);

/* Captures */

typedef struct bench_span_counts {
    uint64_t file_bytes;
    uint64_t spans; /* in the file, timed or not */
    uint64_t timed;
    uint64_t missing; /* requested, but not in the file */
} bench_span_counts;

/* With a name, `spans` and `timed` count only single dispatches of that name. */
bench_span_counts bench_count_spans(const char *capture_path, const char *dispatch_name);

typedef struct bench_row_totals {
    double total_ns; /* on a budget, the estimate */
    double count;
    double timed;
} bench_row_totals;

/* Adds what `gpulap report` says of the rows of that name. */
void bench_add_row_totals(bench_row_totals *totals, const char *capture_path, const char *name);

/* Prints the bytes a span and the memory that gpulap adds to a program. If "{}" occurs in its arguments, it stands for
 * `length` in a short run and for ten times that in a long one. */
void bench_footprint(const char *const *arguments, uint64_t length);

#endif
