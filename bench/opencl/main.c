/* The wall time of an OpenCL launch: alone, timed by hand, under gpulap, and under other profilers. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/bench.h"

#define LAUNCHES 700
#define SETS 4
#define DEFAULT_ROUNDS 320
#define MAX_ROUNDS 1000
#define MAX_VARIANTS 16
#define EXIT_USAGE 2

enum {
    ALONE,
    PROFILING_QUEUE,
    BY_HAND,
    BY_HAND_IN_FULL,
    BY_HAND_SAMPLED,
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
    double latest_kernel_us; /* the mean by its own events, or 0 */
    bench_samples kernel_us; /* the last of those from each process */
    bench_row_totals totals; /* of its captures */
} variant;

static variant variants[MAX_VARIANTS] = {
    [ALONE] = {.name = "alone", .mode = "plain"},
    [PROFILING_QUEUE] = {.name = "profiling queue, no events", .mode = "profiling"},
    [BY_HAND] = {.name = "by hand: start and end", .mode = "two-times"},
    [BY_HAND_IN_FULL] = {.name = "by hand: gpulap's calls", .mode = "four-times"},
    [BY_HAND_SAMPLED] = {.name = "by hand: one in 251", .mode = "sampled"},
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
            bench_add_sample(&one->cpu_us, strtod(rest, &rest));
            one->latest_kernel_us = strtod(rest, NULL);
        }
    }
}

static void print_estimate(void)
{
    const bench_row_totals *full = &variants[RECORD].totals;
    const bench_row_totals *sampled = &variants[ON_BUDGET].totals;
    double full_us = full->total_ns / full->count / 1e3;
    double sampled_us = sampled->total_ns / sampled->count / 1e3;
    double all_by_hand_us = bench_mean(&variants[BY_HAND_IN_FULL].kernel_us);
    double some_by_hand_us = bench_mean(&variants[BY_HAND_SAMPLED].kernel_us);
    bench_row("the kernel's mean, us\tall timed\tsome timed\terror\ttarget");
    bench_row("by hand\t%.2f\t%.2f\t%+.1f%%", all_by_hand_us, some_by_hand_us,
              100 * (some_by_hand_us / all_by_hand_us - 1));
    bench_row("gpulap, which timed %.0f on a budget\t%.2f\t%.2f\t%+.1f%%\t%s", sampled->timed, full_us, sampled_us,
              100 * (sampled_us / full_us - 1),
              bench_at_most("on a budget: error of the estimate", 100 * fabs(sampled_us / full_us - 1), 5, "%"));
    bench_print_table();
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
            if (strstr(device, "a software device")) {
                bench_note_software_device();
            }
        }
    }
    for (uint32_t round = 0; round <= rounds; round++) {
        run_round(round);
    }
    for (size_t i = 0; i < variant_count; i++) {
        bench_finish(&variants[i].process, 0);
        bench_add_sample(&variants[i].kernel_us, variants[i].latest_kernel_us);
    }
    bench_add_row_totals(&variants[RECORD].totals, variants[RECORD].process.capture_path, "tiny");
    bench_add_row_totals(&variants[ON_BUDGET].totals, variants[ON_BUDGET].process.capture_path, "tiny");
    return bench_count_spans(variants[RECORD].process.capture_path, "tiny");
}

static bench_samples ratios(size_t index, size_t floor)
{
    return bench_ratios(&variants[index].wall_us, &variants[floor].wall_us);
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
        bench_at_most("a launch, over the same calls by hand", ratio(index, BY_HAND_IN_FULL), 1.05, "x");
        return bench_at_most("a launch, over start and end by hand", ratio(index, BY_HAND), 1.05, "x");
    case OUTSIDE_WINDOW:
        return bench_at_most("outside a window, over alone", ratio(index, ALONE), 1.01, "x");
    case ON_BUDGET:
        return bench_at_most("on a budget, over alone", ratio(index, ALONE), 1.02, "x");
    default:
        return index >= FIRST_PEER
                   ? bench_at_most(bench_text("a launch, over %s", variants[index].name), ratio(RECORD, index), 1, "x")
                   : "";
    }
}

static void print_table(void)
{
    printf("One launch of a tiny kernel, in us, with a clFinish after every 100. CPU time covers all threads. "
           "Median of %u.\n",
           variants[ALONE].wall_us.count);
    bench_row("variant\twall\t+-\tCPU\t/alone\t+-\t/start and end\t/gpulap's calls\ttarget");
    for (size_t i = 0; i < variant_count; i++) {
        const variant *one = &variants[i];
        bench_samples over_alone = ratios(i, ALONE);
        bench_row("%s\t%.2f\t%.2f\t%.2f\t%.3f\t%.3f\t%.3f\t%.3f\t%s", one->name, bench_median(&one->wall_us),
                  bench_spread(&one->wall_us), bench_median(&one->cpu_us), bench_median(&over_alone),
                  bench_error_between(&over_alone, SETS), ratio(i, BY_HAND), ratio(i, BY_HAND_IN_FULL), verdict(i));
    }
    bench_print_table();
    for (size_t i = FIRST_PEER; i < variant_count; i++) {
        printf("%s: %s\n", variants[i].name, variants[i].peer);
    }
}

static _Noreturn void leave_with_usage(FILE *stream, int status)
{
    fprintf(stream,
            "usage: gpulap-bench-opencl [--rounds N] [--keep] [--peer COMMAND]...\n\n"
            "  --rounds N      samples of each figure, from 1 to %d\n"
            "  --keep          keep the captures and logs, and say where they are\n"
            "  --peer COMMAND  a shell command that runs the program after it under another profiler; up to %d\n",
            MAX_ROUNDS, MAX_VARIANTS - FIRST_PEER);
    exit(status);
}

/* Returns the rounds. */
static uint32_t parse_options(int argument_count, char **arguments)
{
    static const struct option table[] = {{"rounds", required_argument, NULL, 'r'},
                                          {"peer", required_argument, NULL, 'p'},
                                          {"keep", no_argument, NULL, 'k'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    long rounds = DEFAULT_ROUNDS;
    for (int option = 0; (option = getopt_long(argument_count, arguments, "h", table, NULL)) != -1;) {
        if (option == 'r') {
            rounds = strtol(optarg, NULL, 10);
        } else if (option == 'k') {
            printf("Captures and logs are kept in %s\n", bench_keep_scratch());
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
    uint32_t rounds = (parse_options(argument_count, arguments) + SETS - 1) / SETS;
    uint64_t timed = 0;
    uint64_t file_bytes = 0;
    for (size_t set = 0; set < SETS; set++) {
        bench_span_counts counts = run_set(rounds, set == 0);
        timed += counts.timed;
        file_bytes += counts.file_bytes;
    }
    print_table();
    /* A profiler that had stopped would be cheap too. */
    uint64_t launches = (uint64_t)SETS * (rounds + 1) * LAUNCHES;
    printf("\ngpulap record timed %" PRIu64 " of %" PRIu64 " launches (%s), in %.1f bytes each.\n", timed, launches,
           bench_all_of("launches timed", timed, launches), (double)file_bytes / (double)launches);
    print_estimate();
    bench_print_verdicts();
    return 0;
}
