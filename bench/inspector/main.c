/* gpulap-bench-inspector WORKER.js [--keep] [PROGRAM]: how fast the inspector opens and draws long captures. */
#include "common/bench.h"
#include "report/captures.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ROUNDS 3
#define TARGET_REDRAW_MS 16
#define TARGET_PAGE_MB 1
/* Each is about a quarter as wide as the one before, so the last shows about ten spans of ten million. */
#define ZOOM_LEVELS 11

static double size_mb(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        bench_fail("there is no %s", path);
    }
    return (double)file.st_size / 1e6;
}

static double open_s(bench_process *browser, const char *way, const char *path, uint64_t spans)
{
    bench_samples samples = {0};
    for (int round = 0; round < ROUNDS; round++) {
        bench_add_sample(&samples, bench_ask_number(browser, bench_text("%s %s", way, path)));
        /* A page that read less than all would be fast for nothing. */
        if (bench_ask_number(browser, bench_text("shows %llu", (unsigned long long)spans)) != 1) {
            bench_fail("the page does not show all spans of %s", path);
        }
    }
    return bench_median(&samples);
}

/* Of the zoom level at which they are longest. */
static void pan(bench_process *browser, double *median_ms, double *p95_ms)
{
    for (int level = 0; level < ZOOM_LEVELS; level++) {
        /* With all of the capture in view there is nowhere to go. */
        bench_ask(browser, level ? "zoom 3.5" : "zoom 1");
        bench_samples draws_ms = {0};
        const char *reply = bench_ask(browser, "pan");
        for (char *end = NULL; *reply; reply = end) {
            bench_add_sample(&draws_ms, strtod(reply, &end));
            if (end == reply) {
                bench_fail("the browser answered \"pan\" with \"%s\"", reply);
            }
        }
        *median_ms = bench_median(&draws_ms) > *median_ms ? bench_median(&draws_ms) : *median_ms;
        *p95_ms = bench_quantile(&draws_ms, 0.95) > *p95_ms ? bench_quantile(&draws_ms, 0.95) : *p95_ms;
    }
}

static void measure(bench_process *browser, const report_program *program, uint64_t millions, double target_s)
{
    const char *path = bench_scratch_path("long.gpulap");
    const char *page_path = bench_scratch_path("long.html");
    uint64_t spans = report_write_capture(program, millions * 1000000, path);
    bench_process view = bench_start(BENCH_LIST(bench_program_path("gpulap"), "view", path, "-o", page_path), NULL);
    bench_finish(&view, 0);
    double dropped_s = open_s(browser, "choose", path, spans);
    double viewed_s = open_s(browser, "view", page_path, spans);
    double median_ms = 0;
    double p95_ms = 0;
    pan(browser, &median_ms, &p95_ms);
    const char *figure = bench_text("%s, %.0f million spans", program->name, (double)millions);
    bench_row(
        "%s\t%.0fM\t%.1f\t%.2f\t%.2f\t%.1f\t%.1f\t%s\t%s", program->name, (double)spans / 1e6, size_mb(path), dropped_s,
        viewed_s, median_ms, p95_ms,
        bench_at_most(bench_text("%s: on screen", figure), viewed_s > dropped_s ? viewed_s : dropped_s, target_s, " s"),
        bench_at_most(bench_text("%s: redraw", figure), p95_ms, TARGET_REDRAW_MS, " ms"));
}

int main(int argument_count, char **arguments)
{
    const report_program *first = report_programs;
    const report_program *end = report_programs + 2;
    for (int i = 2; i < argument_count && first; i++) {
        if (strcmp(arguments[i], "--keep") == 0) {
            printf("The captures and pages stay in %s\n", bench_keep_scratch());
        } else {
            first = report_find_program(arguments[i]);
            end = first ? first + 1 : NULL;
        }
    }
    if (argument_count < 2 || !first) {
        bench_fail("usage: scripts/bench inspector [--keep] [game | training | labels]");
    }
    const char *page_path = bench_program_path("../share/gpulap/inspector.html");
    bench_process browser = bench_start(BENCH_LIST(arguments[1], page_path), NULL);
    printf("== inspector: long captures in %s, headless and drawing on the CPU\n", bench_reply(&browser));
    bench_row("program\tspans\tfile MB\tbare page s\tview s\tredraw ms\tp95\ton screen\tredraw");
    for (const report_program *program = first; program != end; program++) {
        measure(&browser, program, 1, 1);
        measure(&browser, program, 10, 8);
    }
    bench_finish(&browser, 0);
    bench_print_table();
    printf("\nThe bare page is %.2f MB (%s)\n\n", size_mb(page_path),
           bench_at_most("size of the page", size_mb(page_path), TARGET_PAGE_MB, " MB"));
    bench_print_verdicts();
    return 0;
}
