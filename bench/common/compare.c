#include "bench.h"

static const char *const details[BENCH_PROFILER_COUNT] = {
    [BENCH_DETAIL_SUBMIT] = "submit", [BENCH_DETAIL_PASS] = "pass", [BENCH_DETAIL_DISPATCH] = "dispatch"};

/* Odd rounds run backwards, so that no cell always follows the same neighbour. Round 0 only warms up. */
static void run_round(const bench_comparison *comparison, bench_process *workers, uint32_t round)
{
    for (size_t i = 0; i < comparison->cell_count; i++) {
        bench_cell *cell = &comparison->cells[round % 2 ? comparison->cell_count - 1 - i : i];
        double value = bench_ask_number(&workers[cell->profiler], cell->request);
        if (round > 0) {
            bench_add_sample(&cell->samples, value);
        }
    }
}

static size_t count_workers(const bench_comparison *comparison)
{
    size_t count = comparison->options ? 1 : BENCH_PROFILER_COUNT;
    for (size_t i = 0; i < comparison->cell_count; i++) {
        size_t needed = (size_t)comparison->cells[i].profiler + 1;
        count = needed > count ? needed : count;
    }
    return count;
}

bench_comparison_result bench_compare(const bench_comparison *comparison)
{
    bench_comparison_result result = {.requests_per_cell =
                                          1 + (comparison->rounds + BENCH_WORKER_SETS - 1) / BENCH_WORKER_SETS};
    size_t worker_count = count_workers(comparison);
    for (size_t set = 0; set < BENCH_WORKER_SETS; set++) {
        bench_process workers[BENCH_PROFILER_COUNT];
        for (size_t i = 0; i < worker_count; i++) {
            workers[i] = comparison->options ? bench_start_with(comparison->worker, comparison->options[i])
                                             : bench_start(comparison->worker, details[i]);
            result.capture_paths[set][i] = workers[i].capture_path;
        }
        for (size_t i = 0; i < worker_count; i++) {
            bench_reply(&workers[i]);
        }
        if (comparison->warm_up) {
            bench_ask(&workers[BENCH_NO_PROFILER], comparison->warm_up);
        }
        for (uint32_t round = 0; round < result.requests_per_cell; round++) {
            run_round(comparison, workers, round);
        }
        for (size_t i = 0; i < worker_count; i++) {
            bench_finish(&workers[i], 0);
        }
    }
    return result;
}
