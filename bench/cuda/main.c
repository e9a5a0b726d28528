/* What recording costs a launch-bound PyTorch training step, beside bare CUPTI and torch.profiler. */
#include "common/bench.h"
#include "os/os.h"

#include <stdlib.h>

enum {
    /* A process can be a few percent faster or slower than its twin all its life. */
    SETS = 4,
    DEFAULT_ROUNDS = 15,
    REPORT_RUNS = 9
};

typedef enum variant {
    ALONE,
    MINIMAL,
    SAME_RECORDS,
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
    if (chosen == MINIMAL) {
        return bench_start(BENCH_LIST("/usr/bin/env", bare, "python3", worker), NULL);
    }
    if (chosen == SAME_RECORDS) {
        return bench_start(BENCH_LIST("/usr/bin/env", bare, "BARE_CUPTI_CALLS=1", "python3", worker), NULL);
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

static void print_steps(const bench_samples *steps_ms)
{
    static const char *const names[] = {"alone",
                                        "bare CUPTI, GPU records only",
                                        "bare CUPTI, the same records",
                                        "gpulap record",
                                        "torch.profiler, CUDA only",
                                        "gpulap, before its window",
                                        "gpulap, after its window",
                                        "gpulap --budget 1%"};
    double same_ms = bench_median(&steps_ms[SAME_RECORDS]);
    bench_row("training step\tms\t+-\t/ alone\t/ same records\t");
    for (int each = 0; each < VARIANT_COUNT; each++) {
        double ms = bench_median(&steps_ms[each]);
        const char *verdict = each == GPULAP ? bench_verdict(ms <= 1.03 * same_ms, "1.03x") : "";
        if (each == TORCH_PROFILER) {
            verdict = bench_verdict(bench_median(&steps_ms[GPULAP]) < ms, "gpulap is faster");
        }
        if (each == BEFORE_WINDOW || each == AFTER_WINDOW) {
            verdict = bench_verdict(ms <= 1.01 * bench_median(&steps_ms[ALONE]), "1.01x alone");
        } else if (each == BUDGET) {
            verdict = bench_verdict(ms <= 1.02 * bench_median(&steps_ms[ALONE]), "1.02x alone");
        }
        bench_row("%s\t%.2f\t%.2f\t%.3f\t%.3f\t%s", names[each], ms, bench_spread(&steps_ms[each]),
                  ms / bench_median(&steps_ms[ALONE]), ms / same_ms, verdict);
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
              bench_verdict(table_ms >= 100 * report_ms, "100x"));
    bench_row("file, bytes\t%.0f\t%.0f\t%.0f\t%s", capture_bytes, trace_bytes, trace_bytes / capture_bytes,
              bench_verdict(trace_bytes >= 100 * capture_bytes, "100x"));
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
    for (long round = 0; round < rounds; round++) {
        for (int turn = 0; turn < worker_count; turn++) {
            int i = round % 2 ? worker_count - 1 - turn : turn;
            const char *request = i % VARIANT_COUNT == TORCH_PROFILER ? "profile" : "run";
            bench_add_sample(&steps_ms[i % VARIANT_COUNT], bench_ask_number(&workers[i], request));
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
