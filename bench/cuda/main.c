/* What recording costs a launch-bound PyTorch training step, beside bare CUPTI and torch.profiler. */
#include "common/bench.h"
#include "os/os.h"

#include <stdlib.h>

enum {
    /* A process can be a few percent faster or slower than its twin all its life. */
    SETS = 4,
    DEFAULT_ROUNDS = 20,
    REPORT_RUNS = 9
};

typedef enum variant {
    ALONE,
    MINIMAL,
    SAME_RECORDS,
    SWITCHED_OFF,
    GPULAP,
    TORCH_PROFILER,
    BEFORE_WINDOW,
    AFTER_WINDOW,
    BUDGET,
    VARIANT_COUNT
} variant;

static bench_process start_worker(variant chosen)
{
    const char *worker = bench_program_path("../share/bench/cuda/worker");
    const char *bare = bench_text("CUDA_INJECTION64_PATH=%s", bench_program_path("../lib/tests/libbare_cupti.so"));
    static const char *const floors[VARIANT_COUNT] = {
        [MINIMAL] = "BARE_CUPTI=work", [SAME_RECORDS] = "BARE_CUPTI=calls", [SWITCHED_OFF] = "BARE_CUPTI=off"};
    if (floors[chosen]) {
        return bench_start(BENCH_LIST("/usr/bin/env", bare, floors[chosen], "python3", worker), NULL);
    }
    static const char *const settings[VARIANT_COUNT] = {
        [BEFORE_WINDOW] = "GPULAP_DELAY=1000s", [AFTER_WINDOW] = "GPULAP_LIMIT=10", [BUDGET] = "GPULAP_BUDGET=1%"};
    if (settings[chosen]) {
        return bench_start(BENCH_LIST("/usr/bin/env", settings[chosen], bench_program_path("gpulap"), "record", "-o",
                                      bench_scratch_path("window.gpulap"), "--", "python3", worker),
                           NULL);
    }
    return bench_start(BENCH_LIST("/usr/bin/env", "python3", worker), chosen == GPULAP ? "pass" : NULL);
}

static double ratio(const bench_samples *steps_ms, variant chosen, variant floor)
{
    bench_samples ratios = bench_ratios(&steps_ms[chosen], &steps_ms[floor]);
    return bench_median(&ratios);
}

static const char *verdict(const bench_samples *steps_ms, variant chosen)
{
    switch (chosen) {
    case GPULAP:
        return bench_at_most("a step, over bare CUPTI", ratio(steps_ms, chosen, SAME_RECORDS), 1.03, "x");
    case TORCH_PROFILER:
        return bench_at_most("a step, over torch.profiler", ratio(steps_ms, GPULAP, chosen), 1, "x");
    case BEFORE_WINDOW:
        return bench_at_most("before a window, over alone", ratio(steps_ms, chosen, ALONE), 1.01, "x");
    case AFTER_WINDOW:
        return bench_at_most("after a window, over alone", ratio(steps_ms, chosen, ALONE), 1.01, "x");
    case BUDGET:
        return bench_at_most("on a budget, over alone", ratio(steps_ms, chosen, ALONE), 1.02, "x");
    default:
        return "";
    }
}

static void print_steps(const bench_samples *steps_ms)
{
    static const char *const names[] = {"alone",
                                        "bare CUPTI, GPU records only",
                                        "bare CUPTI, the same records",
                                        "bare CUPTI, switched off again",
                                        "gpulap record",
                                        "torch.profiler, CUDA only",
                                        "gpulap, before its window",
                                        "gpulap, after its window",
                                        "gpulap --budget 1%"};
    bench_row("training step\tms\t+-\t/ alone\t+-\t/ same records\ttarget");
    for (variant each = 0; each < VARIANT_COUNT; each++) {
        bench_samples over_alone = bench_ratios(&steps_ms[each], &steps_ms[ALONE]);
        bench_row("%s\t%.2f\t%.2f\t%.3f\t%.3f\t%.3f\t%s", names[each], bench_median(&steps_ms[each]),
                  bench_spread(&steps_ms[each]), bench_median(&over_alone), bench_error_between(&over_alone, SETS),
                  ratio(steps_ms, each, SAME_RECORDS), verdict(steps_ms, each));
    }
    bench_print_table();
}

static double time_report_ms(const char *capture_path)
{
    bench_samples samples = {0};
    for (int run = 0; run < REPORT_RUNS; run++) {
        int64_t begin_ns = gpulap_os_now_ns();
        bench_process report = bench_start(BENCH_LIST("/bin/sh", "-c", "exec \"$0\" report \"$1\" >/dev/null",
                                                      bench_program_path("gpulap"), capture_path),
                                           NULL);
        bench_finish(&report, 0);
        bench_add_sample(&samples, (double)(gpulap_os_now_ns() - begin_ns) / 1e6);
    }
    return bench_median(&samples);
}

static const char *hundredfold(const char *figure, double factor)
{
    return bench_verdict(figure, bench_text("%.0fx", factor), "at least 100x", factor >= 100);
}

static void print_reports(const char *capture_path, double table_ms, double trace_bytes)
{
    bench_span_counts counts = bench_count_spans(capture_path, NULL);
    if (counts.timed == 0 || counts.timed != counts.spans + counts.missing) {
        bench_fail("the capture has %llu timed spans, and should have more", (unsigned long long)counts.timed);
    }
    double report_ms = time_report_ms(capture_path);
    double capture_bytes = (double)counts.file_bytes;
    bench_row("%llu GPU operations\tgpulap\ttorch.profiler\tratio\t", (unsigned long long)counts.timed);
    bench_row("table, ms\t%.1f\t%.0f\t%.0f\t%s", report_ms, table_ms, table_ms / report_ms,
              hundredfold("the report, faster than torch.profiler's table by", table_ms / report_ms));
    bench_row("file, bytes\t%.0f\t%.0f\t%.0f\t%s", capture_bytes, trace_bytes, trace_bytes / capture_bytes,
              hundredfold("the file, smaller than its trace by", trace_bytes / capture_bytes));
    bench_print_table();
}

int main(int argument_count, char **arguments)
{
    char *end = "";
    long rounds = argument_count > 1 ? strtol(arguments[1], &end, 10) : DEFAULT_ROUNDS;
    if (argument_count > 2 || *end || rounds < 1 || rounds > BENCH_MAX_SAMPLES / SETS) {
        fprintf(stderr,
                "usage: gpulap-bench-cuda [ROUNDS]\nROUNDS is from 1 to %d. It needs an NVIDIA GPU and PyTorch.\n",
                BENCH_MAX_SAMPLES / SETS);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    const int worker_count = SETS * VARIANT_COUNT;
    bench_process workers[SETS * VARIANT_COUNT];
    for (int i = 0; i < worker_count; i++) {
        workers[i] = start_worker((variant)(i % VARIANT_COUNT));
    }
    for (int i = 0; i < worker_count; i++) {
        bench_reply(&workers[i]);
    }
    static bench_samples steps_ms[VARIANT_COUNT];
    for (long round = 0; round < SETS * rounds; round++) {
        bench_process *set = &workers[round / rounds * VARIANT_COUNT];
        for (int turn = 0; turn < VARIANT_COUNT; turn++) {
            /* Each has every place and several neighbours, since a turn can slow the next one down. */
            static const int strides[] = {1, 2, 4, 5, 7, 8};
            _Static_assert(VARIANT_COUNT == 9, "no stride may share a factor with the count");
            int i = (int)((round / 2 + (long)turn * strides[round % (long)BENCH_COUNT(strides)]) % VARIANT_COUNT);
            bench_add_sample(&steps_ms[i], bench_ask_number(&set[i], i == TORCH_PROFILER ? "profile" : "run"));
        }
    }
    print_steps(steps_ms);
    putchar('\n');

    double table_ms = bench_ask_number(&workers[TORCH_PROFILER], "tabulate");
    double trace_bytes = strtod(bench_reply(&workers[TORCH_PROFILER]), NULL);
    for (int i = 0; i < worker_count; i++) {
        bench_finish(&workers[i], 0);
    }
    print_reports(workers[GPULAP].capture_path, table_ms, trace_bytes);
    bench_print_verdicts();
    return 0;
}
