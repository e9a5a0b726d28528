/* gpulap-bench-report [--short] [--keep] [PROGRAM]: the time and memory that `gpulap report` takes for long captures.
 */
#include "capture/format.h"
#include "captures.h"
#include "common/bench.h"
#include "os/os.h"

#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TARGET_MB 256

typedef struct cost {
    double wall_s;
    double cpu_s;
    double peak_mb;
} cost;

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* `arguments` follow the command's name, and its output goes to `out_path`. */
static cost run_gpulap(const char *const *arguments, const char *out_path)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int64_t start_ns = gpulap_os_now_ns();
    pid_t child = 0;
    int outcome = 0;
    struct rusage usage;
    if (posix_spawn(&child, bench_program_path("gpulap"), &actions, NULL, (char *const *)arguments, environ) != 0 ||
        wait4(child, &outcome, 0, &usage) != child || outcome != 0) {
        bench_fail("gpulap %s failed", arguments[1]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return (cost){(double)(gpulap_os_now_ns() - start_ns) / 1e9,
                  seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), (double)usage.ru_maxrss * 1024 / 1e6};
}

/* A report that read less than all would be fast for nothing. */
static void check_count(const char *path, uint64_t spans, const char *out_path)
{
    run_gpulap(BENCH_LIST("gpulap", "report", "--json", "--filter", "no such row", path), out_path);
    json_t *report = json_load_file(out_path, 0, NULL);
    if ((uint64_t)json_integer_value(json_object_get(json_object_get(report, "spans"), "timed")) != spans) {
        bench_fail("the report of %s does not have all of its spans", path);
    }
    json_decref(report);
}

static bool has_too_many_paths(const report_program *program)
{
    return program->labels * (program->label_spans + 1) > GPULAP_MAX_SHAPES;
}

static void measure(const report_program *program, uint64_t millions, int target_s, bool keeps)
{
    const char *path = bench_scratch_path("long.gpulap");
    const char *out_path = bench_scratch_path("report.txt");
    uint64_t spans = report_write_capture(program, millions * 1000000, path);
    check_count(path, spans, out_path);
    bench_samples walls_s = {0};
    bench_samples cpus_s = {0};
    double peak_mb = 0;
    for (int round = 0; round < (millions > 10 || has_too_many_paths(program) ? 1 : 5); round++) {
        cost taken = run_gpulap(BENCH_LIST("gpulap", "report", path), out_path);
        bench_add_sample(&walls_s, taken.wall_s);
        bench_add_sample(&cpus_s, taken.cpu_s);
        peak_mb = taken.peak_mb > peak_mb ? taken.peak_mb : peak_mb;
    }
    double floor_s = run_gpulap(BENCH_LIST("gpulap", "check", path), out_path).wall_s;
    const char *figure = bench_text("%s, %.0f million spans", program->name, (double)millions);
    struct stat file = {0};
    stat(path, &file);
    bench_row("%s\t%.0fM\t%u\t%.0f\t%.2f\t%.2f\t%.2f\t%.0f\t%s\t%s", program->name, (double)spans / 1e6,
              program->labels * (program->label_spans + 1), (double)file.st_size / 1e6, floor_s, bench_median(&walls_s),
              bench_median(&cpus_s), peak_mb,
              bench_at_most(bench_text("%s: time", figure), bench_median(&walls_s), target_s, " s"),
              bench_at_most(bench_text("%s: memory", figure), peak_mb, TARGET_MB, " MB"));
    if (!keeps) {
        unlink(path);
    }
}

int main(int argument_count, char **arguments)
{
    bool is_short = false;
    bool keeps = false;
    const report_program *first = report_programs;
    const report_program *end = report_programs + BENCH_COUNT(report_programs);
    for (int i = 1; i < argument_count; i++) {
        if (strcmp(arguments[i], "--short") == 0) {
            is_short = true;
        } else if (strcmp(arguments[i], "--keep") == 0) {
            keeps = true;
            printf("The captures stay in %s\n", bench_keep_scratch());
        } else {
            first = report_find_program(arguments[i]);
            if (!first) {
                bench_fail("usage: gpulap-bench-report [--short] [--keep] [game | training | labels]");
            }
            end = first + 1;
        }
    }
    puts("== report: long captures, beside `gpulap check`, which decodes them and little more");
    bench_row("program\tspans\trows\tfile MB\tcheck s\treport s\tCPU s\tpeak MB\ttime\tmemory");
    for (const report_program *program = first; program != end; program++) {
        measure(program, 10, 1, keeps);
        /* More paths than a segment has shapes are defined anew for every span, which would make a file of 3 GB. */
        if (!is_short && !has_too_many_paths(program)) {
            measure(program, 100, 12, keeps);
        }
    }
    bench_print_table();
    putchar('\n');
    bench_print_verdicts();
    return 0;
}
