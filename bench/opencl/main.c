/* The wall time of an OpenCL launch: alone, timed by hand, under gpulap, and under other profilers. */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/bench.h"
#include "gpulap/reader.h"

#define LAUNCHES 2000
#define DEFAULT_ROUNDS 60
#define MAX_ROUNDS 200
#define MAX_VARIANTS 16
#define EXIT_USAGE 2

enum {
    ALONE,
    PROFILING_QUEUE,
    BY_HAND,
    BY_HAND_IN_FULL,
    RECORD,
    OUTSIDE_WINDOW,
    ON_BUDGET,
    TAGS,
    FIRST_PEER
};

typedef struct variant {
    const char *name;
    const char *mode;
    const char *const *options; /* of `gpulap record`, if it runs under that */
    const char *peer;           /* a shell command, to which the worker's is appended */
    bench_process process;
    bench_samples wall_us;
    bench_samples cpu_us;
    /* Of the spans in its captures */
    uint64_t timed;
    int64_t total_ns;
} variant;

static variant variants[MAX_VARIANTS] = {
    [ALONE] = {.name = "alone", .mode = "plain"},
    [PROFILING_QUEUE] = {.name = "profiling queue, no events", .mode = "profiling"},
    [BY_HAND] = {.name = "by hand: start and end", .mode = "two-times"},
    [BY_HAND_IN_FULL] = {.name = "by hand: all four times", .mode = "four-times"},
    [RECORD] = {.name = "gpulap record", .mode = "plain", .options = (const char *const[]){NULL}},
    [OUTSIDE_WINDOW] = {.name = "  outside a window", .mode = "plain", .options = BENCH_LIST("--after", "never")},
    [ON_BUDGET] = {.name = "  with --budget 1%", .mode = "plain", .options = BENCH_LIST("--budget", "1%")},
    [TAGS] = {.name = "a gpulap tag after each", .mode = "profiling"},
};
static size_t variant_count = FIRST_PEER;

static bench_process start(size_t index)
{
    const variant *one = &variants[index];
    const char *worker = bench_program_path("gpulap-bench-opencl-worker");
    if (one->peer) {
        return bench_start(BENCH_LIST("/bin/sh", "-c", bench_text("%s \"$0\" plain", one->peer), worker), NULL);
    }
    if (!one->options) {
        return bench_start(BENCH_LIST(worker, one->mode, index == TAGS ? bench_scratch_path("tags.gpulap") : NULL),
                           NULL);
    }
    const char *capture_path = bench_scratch_path("record.gpulap");
    const char *arguments[16] = {bench_program_path("gpulap"), "record", "-o", capture_path};
    size_t count = 4;
    for (const char *const *option = one->options; *option; option++) {
        arguments[count++] = *option;
    }
    arguments[count++] = "--";
    arguments[count] = worker;
    bench_process process = bench_start(arguments, NULL);
    process.capture_path = capture_path;
    return process;
}

/* Odd rounds run backwards, so that no variant always follows the same neighbour. Round 0 only warms up. */
static void run_round(uint32_t round)
{
    for (size_t i = 0; i < variant_count; i++) {
        variant *one = &variants[round % 2 ? variant_count - 1 - i : i];
        char *rest = NULL;
        double wall_us = strtod(bench_ask(&one->process, bench_text("%d", LAUNCHES)), &rest);
        if (round > 0) {
            bench_add_sample(&one->wall_us, wall_us);
            bench_add_sample(&one->cpu_us, strtod(rest, NULL));
        }
    }
}

static void add_durations(variant *one)
{
    gpulap_reader *reader = NULL;
    if (gpulap_reader_open_file(one->process.capture_path, &reader) != GPULAP_OK) {
        bench_fail("cannot read %s", one->process.capture_path);
    }
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        if (event->span && event->span->timing == GPULAP_TIMED) {
            one->timed++;
            one->total_ns += event->span->duration_ns;
        }
    }
    gpulap_reader_close(reader);
}

static void print_estimate(void)
{
    const variant *full = &variants[RECORD];
    const variant *sampled = &variants[ON_BUDGET];
    double full_us = (double)full->total_ns / (double)full->timed / 1e3;
    double sampled_us = (double)sampled->total_ns / (double)sampled->timed / 1e3;
    printf("On a budget it timed %" PRIu64 ", with a mean of %.2f us against %.2f us in full (%s).\n\n", sampled->timed,
           sampled_us, full_us, bench_verdict(sampled_us > 0.95 * full_us && sampled_us < 1.05 * full_us, "within 5%"));
}

static bench_span_counts run_set(uint32_t rounds, bool introduces)
{
    for (size_t i = 0; i < variant_count; i++) {
        variants[i].process = start(i);
    }
    for (size_t i = 0; i < variant_count; i++) {
        const char *device = bench_reply(&variants[i].process);
        if (introduces && i == ALONE) {
            printf("On %s.\n", device);
        }
    }
    for (uint32_t round = 0; round <= rounds; round++) {
        run_round(round);
    }
    for (size_t i = 0; i < variant_count; i++) {
        bench_finish(&variants[i].process, 0);
    }
    add_durations(&variants[RECORD]);
    add_durations(&variants[ON_BUDGET]);
    return bench_count_spans(variants[RECORD].process.capture_path, "tiny");
}

/* Round by round, since the machine's speed drifts by more than the targets allow. */
static bench_samples ratios(size_t index, size_t floor)
{
    bench_samples samples = {0};
    for (uint32_t i = 0; i < variants[index].wall_us.count; i++) {
        bench_add_sample(&samples, variants[index].wall_us.values[i] / variants[floor].wall_us.values[i]);
    }
    return samples;
}

static double ratio(size_t index, size_t floor)
{
    bench_samples samples = ratios(index, floor);
    return bench_median(&samples);
}

static const char *verdict(size_t index)
{
    switch (index) {
    case RECORD:
        return bench_verdict(ratio(index, BY_HAND) <= 1.05, "at most 1.05 of by hand");
    case OUTSIDE_WINDOW:
        return bench_verdict(ratio(index, ALONE) <= 1.01, "at most 1.01 of alone");
    case ON_BUDGET:
        return bench_verdict(ratio(index, ALONE) <= 1.02, "at most 1.02 of alone");
    default:
        return index >= FIRST_PEER ? bench_verdict(ratio(index, RECORD) > 1, "slower than gpulap") : "";
    }
}

static void print_table(void)
{
    printf("One launch of a tiny kernel, in us, with a clFinish after every 100. CPU time covers all threads. "
           "Median of %u.\n",
           variants[ALONE].wall_us.count);
    bench_row("variant\twall\t+-\tCPU\t/alone\t+-\t/by hand\ttarget");
    for (size_t i = 0; i < variant_count; i++) {
        const variant *one = &variants[i];
        bench_samples over_alone = ratios(i, ALONE);
        bench_row("%s\t%.2f\t%.2f\t%.2f\t%.3f\t%.3f\t%.3f\t%s", one->name, bench_median(&one->wall_us),
                  bench_spread(&one->wall_us), bench_median(&one->cpu_us), bench_median(&over_alone),
                  bench_spread(&over_alone), ratio(i, BY_HAND), verdict(i));
    }
    bench_print_table();
    for (size_t i = FIRST_PEER; i < variant_count; i++) {
        printf("%s: %s\n", variants[i].name, variants[i].peer);
    }
}

static _Noreturn void leave_with_usage(FILE *stream, int status)
{
    fprintf(stream,
            "usage: gpulap-bench-opencl [--rounds N] [--peer COMMAND]...\n\n"
            "  --rounds N      samples of each figure, from 1 to %d\n"
            "  --peer COMMAND  a shell command that runs the program after it under another profiler; up to %d\n",
            MAX_ROUNDS, MAX_VARIANTS - FIRST_PEER);
    exit(status);
}

/* Returns the rounds. */
static uint32_t parse_options(int argument_count, char **arguments)
{
    static const struct option table[] = {{"rounds", required_argument, NULL, 'r'},
                                          {"peer", required_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    long rounds = DEFAULT_ROUNDS;
    for (int option = 0; (option = getopt_long(argument_count, arguments, "h", table, NULL)) != -1;) {
        if (option == 'r') {
            rounds = strtol(optarg, NULL, 10);
        } else if (option == 'p' && variant_count < MAX_VARIANTS) {
            variants[variant_count] = (variant){bench_text("peer %zu", variant_count - FIRST_PEER + 1), .peer = optarg};
            variant_count++;
        } else {
            leave_with_usage(option == 'h' ? stdout : stderr, option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    if (rounds < 1 || rounds > MAX_ROUNDS || optind < argument_count) {
        leave_with_usage(stderr, EXIT_USAGE);
    }
    return (uint32_t)rounds;
}

int main(int argument_count, char **arguments)
{
    uint32_t rounds = (parse_options(argument_count, arguments) + BENCH_WORKER_SETS - 1) / BENCH_WORKER_SETS;
    uint64_t timed = 0;
    uint64_t file_bytes = 0;
    for (size_t set = 0; set < BENCH_WORKER_SETS; set++) {
        bench_span_counts counts = run_set(rounds, set == 0);
        timed += counts.timed;
        file_bytes += counts.file_bytes;
    }
    print_table();
    /* A profiler that had stopped would be cheap too. */
    uint64_t launches = (uint64_t)BENCH_WORKER_SETS * (rounds + 1) * LAUNCHES;
    printf("\ngpulap record timed %" PRIu64 " of %" PRIu64 " launches (%s), in %.1f bytes each.\n", timed, launches,
           bench_verdict(timed == launches, "all"), (double)file_bytes / (double)launches);
    print_estimate();
    bench_print_verdicts();
    return 0;
}
