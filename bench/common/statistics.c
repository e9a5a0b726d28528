#include "bench.h"

#include <math.h>
#include <stdlib.h>

void bench_add_sample(bench_samples *samples, double value)
{
    if (samples->count == BENCH_MAX_SAMPLES) {
        bench_fail("more than %d samples of one figure", BENCH_MAX_SAMPLES);
    }
    samples->values[samples->count++] = value;
}

static int compare_values(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

double bench_quantile(const bench_samples *samples, double fraction)
{
    bench_samples sorted = *samples;
    qsort(sorted.values, sorted.count, sizeof *sorted.values, compare_values);
    double position = fraction * (sorted.count - 1);
    uint32_t below = (uint32_t)position;
    uint32_t above = below + 1 < sorted.count ? below + 1 : below;
    return sorted.values[below] + (sorted.values[above] - sorted.values[below]) * (position - below);
}

double bench_median(const bench_samples *samples)
{
    return bench_quantile(samples, 0.5);
}

double bench_mean(const bench_samples *samples)
{
    double sum = 0;
    for (uint32_t i = 0; i < samples->count; i++) {
        sum += samples->values[i];
    }
    return sum / samples->count;
}

double bench_spread(const bench_samples *samples)
{
    return (bench_quantile(samples, 0.75) - bench_quantile(samples, 0.25)) / 2;
}

bench_samples bench_ratios(const bench_samples *samples, const bench_samples *floor)
{
    bench_samples ratios = {0};
    for (uint32_t i = 0; i < samples->count; i++) {
        bench_add_sample(&ratios, samples->values[i] / floor->values[i]);
    }
    return ratios;
}

double bench_error_between(const bench_samples *samples, uint32_t part_count)
{
    double whole = bench_median(samples);
    double squares = 0;
    for (uint32_t part = 0; part < part_count; part++) {
        bench_samples own = {0};
        for (uint32_t i = samples->count * part / part_count; i < samples->count * (part + 1) / part_count; i++) {
            bench_add_sample(&own, samples->values[i]);
        }
        squares += pow(bench_median(&own) - whole, 2);
    }
    return sqrt(squares / (part_count - 1) / part_count);
}
