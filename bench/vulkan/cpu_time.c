#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/bench.h"
#include "device.h"
#include "requests.h"
#include "sections.h"

#define TARGET_ADDED_NS 100.0
#define SOFTWARE_COMMANDS 100
#define DEFAULT_ROUNDS 8
#define NULL_DRIVER_ROUNDS 30

enum {
    BARE,
    STAMPED,
    SUBMIT,
    PASS,
    DISPATCH,
    VARIANT_COUNT
};

static const bench_profiler profilers[VARIANT_COUNT] = {[STAMPED] = BENCH_BY_HAND,
                                                        [SUBMIT] = BENCH_DETAIL_SUBMIT,
                                                        [PASS] = BENCH_DETAIL_PASS,
                                                        [DISPATCH] = BENCH_DETAIL_DISPATCH};
static const char *const case_names[RECORD_CASE_COUNT] = {"dispatch", "dispatch and barrier", "draw"};
static const uint32_t thread_counts[] = {1, MAX_RECORDING_THREADS};

#define RECORD_ROWS (RECORD_CASE_COUNT * BENCH_COUNT(thread_counts))
#define RECORD_CELLS (RECORD_ROWS * VARIANT_COUNT)
#define SUBMIT_ROWS 2 /* without a fence, and with one */
#define SUBMIT_CELLS (SUBMIT_ROWS * BENCH_PROFILER_COUNT)

static record_case row_case(size_t row)
{
    return (record_case)(row / BENCH_COUNT(thread_counts));
}

static uint32_t row_threads(size_t row)
{
    return thread_counts[row % BENCH_COUNT(thread_counts)];
}

static void print_recording(const char *driver, const bench_cell *cells)
{
    bench_row("command\tthreads\tbare\twith stamp\tsubmit\tpass\tdispatch\tpass adds\t+-\tat best\ttarget");
    for (size_t row = 0; row < RECORD_ROWS; row++, cells += VARIANT_COUNT) {
        double time_ns[VARIANT_COUNT];
        for (size_t i = 0; i < VARIANT_COUNT; i++) {
            time_ns[i] = bench_median(&cells[i].samples);
        }
        /* The layer is forgiven the driver's timestamp call only where it makes one for each command. */
        size_t floor = row_case(row) == RECORD_DISPATCH_AND_BARRIER ? STAMPED : BARE;
        double added_ns = time_ns[PASS] - time_ns[floor];
        double spread_ns = bench_spread(&cells[PASS].samples) + bench_spread(&cells[floor].samples);
        double at_best_ns = bench_quantile(&cells[PASS].samples, 0) - bench_quantile(&cells[floor].samples, 0);
        bool is_close = added_ns - spread_ns < TARGET_ADDED_NS && added_ns + spread_ns > TARGET_ADDED_NS;
        const char *figure = bench_text("%s, %u thread%s, %s: added CPU time", case_names[row_case(row)],
                                        row_threads(row), row_threads(row) > 1 ? "s" : "", driver);
        bench_row("%s\t%u\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%+.0f\t%.0f\t%+.0f\t%s%s", case_names[row_case(row)],
                  row_threads(row), time_ns[BARE], time_ns[STAMPED], time_ns[SUBMIT], time_ns[PASS], time_ns[DISPATCH],
                  added_ns, spread_ns, at_best_ns, bench_at_most(figure, added_ns, TARGET_ADDED_NS, " ns"),
                  is_close ? ", within the noise" : "");
    }
    bench_print_table();
}

static void print_submits(const bench_cell *cells)
{
    puts("\nTime in vkQueueSubmit for one command buffer, in us.");
    bench_row("submit\tbare\tsubmit\tpass\tdispatch\tpass adds\t+-");
    for (size_t row = 0; row < SUBMIT_ROWS; row++, cells += BENCH_PROFILER_COUNT) {
        double time_us[BENCH_PROFILER_COUNT];
        for (size_t i = 0; i < BENCH_PROFILER_COUNT; i++) {
            time_us[i] = bench_median(&cells[i].samples) / 1e3;
        }
        bench_row("%s\t%.2f\t%.2f\t%.2f\t%.2f\t%+.2f\t%.2f", row ? "with a fence" : "without a fence",
                  time_us[BENCH_NO_PROFILER], time_us[BENCH_DETAIL_SUBMIT], time_us[BENCH_DETAIL_PASS],
                  time_us[BENCH_DETAIL_DISPATCH], time_us[BENCH_DETAIL_PASS] - time_us[BENCH_NO_PROFILER],
                  (bench_spread(&cells[BENCH_DETAIL_PASS].samples) + bench_spread(&cells[BENCH_NO_PROFILER].samples)) /
                      1e3);
    }
    bench_print_table();
}

/* A layer that had run out of slots, or had stopped, would be cheap too. */
static void print_losses(const char *driver, const bench_comparison_result *result)
{
    uint64_t requested = 0;
    uint64_t timed = 0;
    for (size_t set = 0; set < BENCH_WORKER_SETS; set++) {
        bench_span_counts counts = bench_count_spans(result->capture_paths[set][BENCH_DETAIL_PASS], NULL);
        requested += counts.spans + counts.missing;
        timed += counts.timed;
    }
    printf("\nMeanwhile, at --detail pass, %" PRIu64 " of %" PRIu64 " spans were timed (%s).\n", timed, requested,
           bench_all_of(bench_text("spans timed meanwhile, %s", driver), timed, requested));
}

static void measure(const char *driver, uint32_t commands, uint32_t rounds)
{
    bench_cell cells[RECORD_CELLS + SUBMIT_CELLS + 1];
    for (size_t i = 0; i < RECORD_CELLS; i++) {
        size_t row = i / VARIANT_COUNT;
        hand_stamps stamps = i % VARIANT_COUNT == STAMPED ? STAMPS_SHARED : STAMPS_NONE;
        cells[i] = (bench_cell){
            .profiler = profilers[i % VARIANT_COUNT],
            .request = bench_text("record %u %u %u %u", row_case(row), stamps, commands, row_threads(row))};
    }
    bench_cell *submit_cells = &cells[RECORD_CELLS];
    for (size_t i = 0; i < SUBMIT_CELLS; i++) {
        submit_cells[i] = (bench_cell){.profiler = (bench_profiler)(i % BENCH_PROFILER_COUNT),
                                       .request = bench_text("submit %zu", i / BENCH_PROFILER_COUNT)};
    }
    bench_cell *clock_cell = &submit_cells[SUBMIT_CELLS];
    *clock_cell = (bench_cell){.request = "clock"};
    bench_comparison_result result = bench_compare(&(bench_comparison){.worker = BENCH_LIST(bench_vulkan_worker()),
                                                                       .cells = cells,
                                                                       .cell_count = BENCH_COUNT(cells),
                                                                       .rounds = rounds});

    printf("Each thread's %s for one command, in ns, from vkBeginCommandBuffer to\n"
           "vkEndCommandBuffer of %u commands. \"With stamp\" adds the driver's timestamp call. %ld cores. Median of "
           "%u.\n",
           bench_median(&clock_cell->samples) > 0 ? "CPU time" : "wall time (its CPU clock is too coarse here)",
           commands, sysconf(_SC_NPROCESSORS_ONLN), cells[0].samples.count);
    print_recording(driver, cells);
    print_submits(submit_cells);
    print_losses(driver, &result);
}

void bench_vulkan_cpu(uint32_t rounds)
{
    measure("real driver", bench_vulkan_introduce_device() ? SOFTWARE_COMMANDS : MAX_COMMANDS,
            rounds ? rounds : DEFAULT_ROUNDS);
}

void bench_vulkan_null(uint32_t rounds)
{
    /* Older loaders know only the second. */
    static const char *const variables[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
    const char *earlier[BENCH_COUNT(variables)];
    for (size_t i = 0; i < BENCH_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        earlier[i] = value ? bench_text("%s", value) : NULL;
        setenv(variables[i], bench_program_path("../lib/bench/null_driver.json"), 1);
    }
    puts("On a driver that does nothing, so that only the loader and the layer take time.");
    measure("null driver", MAX_COMMANDS, rounds ? rounds : NULL_DRIVER_ROUNDS);
    bench_vulkan_window_cpu(rounds ? rounds : NULL_DRIVER_ROUNDS);
    for (size_t i = 0; i < BENCH_COUNT(variables); i++) {
        if (earlier[i]) {
            setenv(variables[i], earlier[i], 1);
        } else {
            unsetenv(variables[i]);
        }
    }
}
