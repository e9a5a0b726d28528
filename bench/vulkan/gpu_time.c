#include <inttypes.h>

#include "common/bench.h"
#include "device.h"
#include "gpu_time.h"
#include "sections.h"

#define TARGET_OVERLAPPING_RATIO 1.05
#define TARGET_ADDED_RATIO 1.15
#define MAX_ITERATIONS 60000 /* llvmpipe stops a shader's loops at 65,535 */

static const gpu_scale hardware_scale = {MAX_COMMANDS, MAX_BATCHES, 10, 12e3, 0};
static const gpu_scale software_scale = {50, 2, 6, 200e3, 0};

enum {
    BARE,
    SHARED,
    PAIRS,
    SUBMIT,
    PASS,
    DISPATCH,
    VARIANT_COUNT
};

static const struct variant {
    const char *name;
    bench_profiler profiler;
    hand_stamps stamps;
} variants[VARIANT_COUNT] = {
    [BARE] = {"no profiler", BENCH_NO_PROFILER, STAMPS_NONE},
    [SHARED] = {"bare shared stamps", BENCH_BY_HAND, STAMPS_SHARED},
    [PAIRS] = {"bare pairs", BENCH_BY_HAND, STAMPS_PAIRS},
    [SUBMIT] = {"gpulap submit", BENCH_DETAIL_SUBMIT, STAMPS_NONE},
    [PASS] = {"gpulap pass (default)", BENCH_DETAIL_PASS, STAMPS_NONE},
    [DISPATCH] = {"gpulap dispatch", BENCH_DETAIL_DISPATCH, STAMPS_NONE},
};

static const char *make_request(const gpu_scale *size, gpu_case which, hand_stamps stamps, uint32_t iterations)
{
    return bench_text("gpu %u %u %u %u %u", which, stamps, size->dispatches,
                      which == GPU_TINY_BARRIERS ? 0 : iterations, size->batches);
}

static double median_reply(bench_process *worker, const char *request)
{
    bench_samples samples = {0};
    for (int i = 0; i < 3; i++) {
        bench_add_sample(&samples, bench_ask_number(worker, request));
    }
    return bench_median(&samples);
}

/* Finds the loop count at which the kernel takes `kernel_ns` more than the tiny one, when each runs alone. */
static uint32_t calibrate(const gpu_scale *size)
{
    const int step_count = 5;
    const double largest_step = 16;
    gpu_scale short_run = *size;
    short_run.batches = 1;
    bench_process worker = bench_start(BENCH_LIST(bench_vulkan_worker()), NULL);
    bench_reply(&worker);
    bench_ask(&worker, GPU_WARM_UP);
    double tiny_ns = median_reply(&worker, make_request(&short_run, GPU_TINY_BARRIERS, STAMPS_NONE, 0));
    uint32_t iterations = 64;
    for (int step = 0; step < step_count; step++) {
        double kernel_ns =
            median_reply(&worker, make_request(&short_run, GPU_BARRIERS, STAMPS_NONE, iterations)) - tiny_ns;
        double factor = kernel_ns * largest_step > size->kernel_ns ? size->kernel_ns / kernel_ns : largest_step;
        double wanted = iterations * factor;
        iterations = wanted < MAX_ITERATIONS ? (uint32_t)wanted + 1 : MAX_ITERATIONS;
    }
    bench_finish(&worker, 0);
    return iterations;
}

gpu_scale bench_vulkan_scale(void)
{
    static gpu_scale size;
    bool is_software = bench_vulkan_introduce_device();
    if (size.iterations == 0) {
        size = is_software ? software_scale : hardware_scale;
        size.iterations = calibrate(&size);
    }
    return size;
}

const char *bench_vulkan_request(const gpu_scale *size, gpu_case which, hand_stamps stamps)
{
    return make_request(size, which, stamps, size->iterations);
}

static const char *judge(gpu_case which, double ratio, double added_ns, double shared_added_ns)
{
    switch (which) {
    case GPU_OVERLAPPING:
        return bench_at_most("overlapping dispatches: GPU time", ratio, TARGET_OVERLAPPING_RATIO, "x");
    case GPU_BARRIERS:
        return bench_verdict("with barriers: added GPU time, over that of shared stamps",
                             bench_text("%.3fx", added_ns / shared_added_ns), "added/shared at most 1.15x",
                             added_ns <= TARGET_ADDED_RATIO * shared_added_ns);
    default:
        return "";
    }
}

static void add_case_rows(gpu_case which, const bench_cell *cells)
{
    double bare_ns = bench_median(&cells[BARE].samples);
    double shared_added_ns = bench_median(&cells[SHARED].samples) - bare_ns;
    bench_row("%s\t%s\t%.3f\t%.3f", gpu_case_name(which), variants[BARE].name, bare_ns / 1e3,
              bench_spread(&cells[BARE].samples) / 1e3);
    for (size_t i = BARE + 1; i < VARIANT_COUNT; i++) {
        double time_ns = bench_median(&cells[i].samples);
        double added_ns = time_ns - bare_ns;
        bench_row("\t%s\t%.3f\t%.3f\t%.3f\t%+.3f\t%s\t%s", variants[i].name, time_ns / 1e3,
                  bench_spread(&cells[i].samples) / 1e3, time_ns / bare_ns, added_ns / 1e3,
                  shared_added_ns > 0 ? bench_text("%.3f", added_ns / shared_added_ns) : "",
                  i == PASS ? judge(which, time_ns / bare_ns, added_ns, shared_added_ns) : "");
    }
}

/* A layer that timed nothing would be cheap too. */
static void add_count_row(const bench_comparison_result *result, const gpu_scale *size, gpu_case which, size_t variant)
{
    uint64_t ran = (uint64_t)BENCH_WORKER_SETS * result->requests_per_cell * size->batches * size->dispatches;
    uint64_t timed = 0;
    for (size_t set = 0; set < BENCH_WORKER_SETS; set++) {
        timed += bench_count_spans(result->capture_paths[set][variants[variant].profiler], gpu_case_name(which)).timed;
    }
    bench_row("%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s", gpu_case_name(which), variants[variant].name, ran, timed,
              bench_all_of(bench_text("%s, %s: timed", gpu_case_name(which), variants[variant].name), timed, ran));
}

void bench_vulkan_gpu(uint32_t rounds)
{
    const gpu_scale scale = bench_vulkan_scale();
    const gpu_scale *size = &scale;
    bench_cell cells[GPU_CASE_COUNT * VARIANT_COUNT];
    for (size_t i = 0; i < BENCH_COUNT(cells); i++) {
        const struct variant *variant = &variants[i % VARIANT_COUNT];
        cells[i] = (bench_cell){.profiler = variant->profiler,
                                .request = bench_vulkan_request(size, (gpu_case)(i / VARIANT_COUNT), variant->stamps)};
    }
    bench_comparison_result result = bench_compare(&(bench_comparison){.worker = BENCH_LIST(bench_vulkan_worker()),
                                                                       .cells = cells,
                                                                       .cell_count = BENCH_COUNT(cells),
                                                                       .rounds = rounds ? rounds : size->rounds,
                                                                       .warm_up = GPU_WARM_UP});

    double kernel_ns = bench_median(&cells[GPU_BARRIERS * VARIANT_COUNT + BARE].samples) -
                       bench_median(&cells[GPU_TINY_BARRIERS * VARIANT_COUNT + BARE].samples);
    printf("GPU time a dispatch, between outer stamps around %u fenced submits of %u dispatches of 64 x 64 threads,\n"
           "held back until all were submitted. The kernel alone takes %.1f us more than the tiny one. Median of %u.\n",
           size->batches, size->dispatches, kernel_ns / 1e3, cells[0].samples.count);
    bench_row("case\ttimestamps\tus\t+-\tratio\tadded us\tadded/shared\ttarget");
    for (gpu_case which = 0; which < GPU_CASE_COUNT; which++) {
        add_case_rows(which, &cells[which * VARIANT_COUNT]);
    }
    bench_print_table();

    bench_row("case\tcapture\tdispatches\ttimed singly\ttarget");
    add_count_row(&result, size, GPU_BARRIERS, PASS);
    add_count_row(&result, size, GPU_TINY_BARRIERS, PASS);
    add_count_row(&result, size, GPU_OVERLAPPING, DISPATCH);
    bench_print_table();
}
