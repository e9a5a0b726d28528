/* What the layer costs while its window is shut, and under a budget. */
#include <math.h>
#include <string.h>

#include "common/bench.h"
#include "device.h"
#include "gpu_time.h"
#include "sections.h"

#define TARGET_OUTSIDE_RATIO 1.01
#define TARGET_BUDGET_RATIO 1.02
#define TARGET_ESTIMATE_ERROR 0.05
#define HEAVY_SHARE 0.05
#define WINDOW_ROUNDS 8

/* Outside a window */

enum {
    WINDOW_NO_PROFILER,
    WINDOW_FAR,
    WINDOW_NEAR,
    WINDOW_OVER,
    WINDOW_BUDGET,
    WINDOW_STATE_COUNT
};

static const char *const state_names[WINDOW_STATE_COUNT] = {[WINDOW_NO_PROFILER] = "no profiler",
                                                            [WINDOW_FAR] = "far off",
                                                            [WINDOW_NEAR] = "may open",
                                                            [WINDOW_OVER] = "over",
                                                            [WINDOW_BUDGET] = "--budget 1%"};

static const char *const *const state_options[BENCH_PROFILER_COUNT] = {
    [WINDOW_FAR] = BENCH_LIST("--delay", "1000s"),
    [WINDOW_NEAR] = BENCH_LIST("--after", "a mark that never comes"),
    [WINDOW_OVER] = BENCH_LIST("--duration", "1us"),
    [WINDOW_BUDGET] = BENCH_LIST("--budget", "1%"),
};

typedef struct row {
    const char *name;
    const char *request;
} row;

enum {
    CPU_ROWS = RECORD_CASE_COUNT + 2,
    GPU_ROWS = GPU_CASE_COUNT
};

static void list_cpu_rows(row *rows, uint32_t commands)
{
    static const char *const names[RECORD_CASE_COUNT] = {"dispatch", "dispatch and barrier", "draw"};
    for (record_case which = 0; which < RECORD_CASE_COUNT; which++) {
        rows[which] = (row){names[which], bench_text("record %u %u %u 1", which, STAMPS_NONE, commands)};
    }
    rows[RECORD_CASE_COUNT] = (row){"submit", "submit 0"};
    rows[RECORD_CASE_COUNT + 1] = (row){"submit with a fence", "submit 1"};
}

static void compare_states(const row *rows, size_t row_count, size_t state_count, bench_cell *cells, uint32_t rounds,
                           const char *warm_up)
{
    for (size_t i = 0; i < row_count * state_count; i++) {
        cells[i] =
            (bench_cell){.profiler = (bench_profiler)(i % state_count), .request = rows[i / state_count].request};
    }
    bench_compare(&(bench_comparison){.worker = BENCH_LIST(bench_vulkan_worker()),
                                      .cells = cells,
                                      .cell_count = row_count * state_count,
                                      .rounds = rounds ? rounds : WINDOW_ROUNDS,
                                      .warm_up = warm_up,
                                      .options = state_options});
}

static void print_cpu_rows(const row *rows, size_t state_count, const bench_cell *cells)
{
    puts("\nCPU time to record one command, or for one vkQueueSubmit, in ns; and what each state of the window adds.");
    const char *heading = bench_text("call\t%s\t+-", state_names[WINDOW_NO_PROFILER]);
    for (size_t state = 1; state < state_count; state++) {
        heading = bench_text("%s\t%s", heading, state_names[state]);
    }
    bench_row("%s", heading);
    for (size_t i = 0; i < CPU_ROWS; i++, cells += state_count) {
        double bare_ns = bench_median(&cells->samples);
        const char *text = bench_text("%s\t%.0f\t%.0f", rows[i].name, bare_ns, bench_spread(&cells->samples));
        for (size_t state = 1; state < state_count; state++) {
            text = bench_text("%s\t%+.0f", text, bench_median(&cells[state].samples) - bare_ns);
        }
        bench_row("%s", text);
    }
    bench_print_table();
}

void bench_vulkan_window_cpu(uint32_t rounds)
{
    row rows[CPU_ROWS];
    static bench_cell cells[CPU_ROWS * WINDOW_STATE_COUNT];
    list_cpu_rows(rows, MAX_COMMANDS);
    compare_states(rows, CPU_ROWS, WINDOW_STATE_COUNT, cells, rounds, NULL);
    print_cpu_rows(rows, WINDOW_STATE_COUNT, cells);
}

void bench_vulkan_window(uint32_t rounds)
{
    const size_t state_count = WINDOW_OVER + 1;
    gpu_scale size = bench_vulkan_scale();
    size.batches = (size.batches + 1) / 2;
    row rows[GPU_ROWS + CPU_ROWS];
    static bench_cell cells[(GPU_ROWS + CPU_ROWS) * WINDOW_STATE_COUNT];
    for (gpu_case which = 0; which < GPU_CASE_COUNT; which++) {
        rows[which] = (row){gpu_case_name(which), bench_vulkan_request(&size, which, STAMPS_NONE)};
    }
    list_cpu_rows(&rows[GPU_ROWS], size.dispatches);
    compare_states(rows, BENCH_COUNT(rows), state_count, cells, rounds, GPU_WARM_UP);

    printf("GPU time a dispatch, as in vulkan-gpu, over %u submits of %u. Median of %u.\n", size.batches,
           size.dispatches, cells->samples.count);
    bench_row("case\twindow\tus\t+-\tratio\ttarget");
    for (size_t i = 0; i < GPU_ROWS * state_count; i++) {
        size_t state = i % state_count;
        double time_ns = bench_median(&cells[i].samples);
        double ratio = time_ns / bench_median(&cells[i - state].samples);
        bench_row(
            "%s\t%s\t%.3f\t%.3f\t%.3f\t%s", state ? "" : rows[i / state_count].name, state_names[state], time_ns / 1e3,
            bench_spread(&cells[i].samples) / 1e3, ratio,
            state ? bench_at_most(bench_text("%s, window %s: GPU time", rows[i / state_count].name, state_names[state]),
                                  ratio, TARGET_OUTSIDE_RATIO, "x")
                  : "");
    }
    bench_print_table();
    print_cpu_rows(&rows[GPU_ROWS], state_count, &cells[GPU_ROWS * state_count]);
}

/* Under a budget */

enum {
    BARE,
    BUDGET,
    FULL,
    WAY_COUNT
};

static void print_estimates(const bench_comparison_result *result, const char *kernels)
{
    bench_row_totals sampled[MIXED_KERNEL_COUNT] = {0};
    bench_row_totals full[MIXED_KERNEL_COUNT] = {0};
    double all_ns = 0;
    for (size_t i = 0; i < MIXED_KERNEL_COUNT; i++) {
        for (size_t set = 0; set < BENCH_WORKER_SETS; set++) {
            bench_add_row_totals(&sampled[i], result->capture_paths[set][BUDGET], mixed_kernel_name(i));
            bench_add_row_totals(&full[i], result->capture_paths[set][FULL], mixed_kernel_name(i));
        }
        all_ns += full[i].total_ns;
    }
    bench_row("row\tshare\tdispatches\ttimed\testimate ms\tfull ms\terror\ttarget");
    for (size_t i = 0; i < MIXED_KERNEL_COUNT; i++) {
        double share = full[i].total_ns / all_ns;
        double error = sampled[i].total_ns / full[i].total_ns - 1;
        bench_row("%s\t%.0f%%\t%.0f\t%.0f\t%.2f\t%.2f\t%+.2f%%\t%s", mixed_kernel_name(i), 100 * share,
                  sampled[i].count, sampled[i].timed, sampled[i].total_ns / 1e6, full[i].total_ns / 1e6, 100 * error,
                  share >= HEAVY_SHARE
                      ? bench_at_most(bench_text("%s, on a budget: error of %s", kernels, mixed_kernel_name(i)),
                                      100 * fabs(error), 100 * TARGET_ESTIMATE_ERROR, "%")
                      : "");
    }
    bench_print_table();
}

/* Means, since a median would leave out the few submits that were timed. */
static void run_under_budget(const gpu_scale *size, const char *kernels, uint32_t iterations, uint32_t rounds)
{
    static const char *const names[WAY_COUNT] = {"no profiler", "--budget 1%", "full recording"};
    const char *const *const options[BENCH_PROFILER_COUNT] = {
        [BUDGET] = state_options[WINDOW_BUDGET], [FULL] = BENCH_LIST("--detail", "pass")};
    const char *request = bench_text("mixed %u %u %u", size->dispatches, iterations, size->batches);
    bench_cell cells[WAY_COUNT];
    for (size_t way = 0; way < WAY_COUNT; way++) {
        cells[way] = (bench_cell){.profiler = (bench_profiler)way, .request = request};
    }
    bench_comparison_result result = bench_compare(&(bench_comparison){.worker = BENCH_LIST(bench_vulkan_worker()),
                                                                       .cells = cells,
                                                                       .cell_count = WAY_COUNT,
                                                                       .rounds = rounds,
                                                                       .warm_up = GPU_WARM_UP,
                                                                       .options = options});
    printf("\n%s, a barrier after each: mean GPU time a dispatch, over %u submits of %u.\n", kernels,
           cells->samples.count * size->batches, size->dispatches);
    bench_row("recording\tus\tmedian us\tratio\ttarget");
    for (size_t way = 0; way < WAY_COUNT; way++) {
        double ratio = bench_mean(&cells[way].samples) / bench_mean(&cells[BARE].samples);
        bench_row("%s\t%.3f\t%.3f\t%.3f\t%s", names[way], bench_mean(&cells[way].samples) / 1e3,
                  bench_median(&cells[way].samples) / 1e3, ratio,
                  way == BUDGET
                      ? bench_at_most(bench_text("%s, on a budget: GPU time", kernels), ratio, TARGET_BUDGET_RATIO, "x")
                      : "");
    }
    bench_print_table();
    print_estimates(&result, kernels);
}

static void print_batch_costs(uint32_t rounds)
{
    static const char *const names[WAY_COUNT] = {"no profiler", "outer stamps only", "in detail"};
    const char *const *const options[BENCH_PROFILER_COUNT] = {
        [BUDGET] = BENCH_LIST("--detail", "submit"), [FULL] = BENCH_LIST("--detail", "pass")};
    const char *requests[] = {bench_text("gpu %u %u 1 0 %u", GPU_TINY_BARRIERS, STAMPS_NONE, MAX_BATCHES), "submit 0",
                              "submit 1"};
    bench_cell cells[BENCH_COUNT(requests) * WAY_COUNT];
    for (size_t i = 0; i < BENCH_COUNT(cells); i++) {
        cells[i] = (bench_cell){.profiler = (bench_profiler)(i / BENCH_COUNT(requests)),
                                .request = requests[i % BENCH_COUNT(requests)]};
    }
    bench_compare(&(bench_comparison){.worker = BENCH_LIST(bench_vulkan_worker()),
                                      .cells = cells,
                                      .cell_count = BENCH_COUNT(cells),
                                      .rounds = rounds,
                                      .options = options});
    puts("\nA batch of one tiny dispatch, in us: GPU time with a fence, and time in vkQueueSubmit without one and "
         "with.");
    bench_row("timing\tGPU\tsubmit\twith a fence");
    for (size_t way = 0; way < WAY_COUNT; way++) {
        const bench_cell *own = &cells[way * BENCH_COUNT(requests)];
        bench_row("%s\t%.2f\t%.2f\t%.2f", names[way], bench_median(&own[0].samples) / 1e3,
                  bench_median(&own[1].samples) / 1e3, bench_median(&own[2].samples) / 1e3);
    }
    bench_print_table();
}

void bench_vulkan_budget(uint32_t rounds)
{
    gpu_scale size = bench_vulkan_scale();
    run_under_budget(&size, "Three kernels", size.iterations, rounds ? rounds : 2 * size.rounds);
    run_under_budget(&size, "Three kernels, 16 times lighter", size.iterations / 16, rounds ? rounds : 8 * size.rounds);
    print_batch_costs(rounds ? rounds : 4 * size.rounds);
}
