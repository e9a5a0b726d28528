/* Durations, kept so that any rank can be read back: exactly while they are few, and within 0.4% after that. */
#ifndef GPULAP_ANALYSIS_HISTOGRAM_H
#define GPULAP_ANALYSIS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#define GPULAP_HISTOGRAM_EXACT_COUNT 128

/* All zero is an empty histogram. */
typedef struct gpulap_histogram {
    uint64_t *entries; /* sorted: the values while they are few, then each used bucket with its count */
    uint32_t entry_count;
    uint32_t entry_capacity;
    bool has_buckets;
    uint32_t dense_offset; /* bucket less index, where a bucket was last found */
    uint64_t count;
    uint64_t min;
    uint64_t max;
} gpulap_histogram;

/* These are false without memory. */
bool gpulap_histogram_add(gpulap_histogram *histogram, uint64_t value);
bool gpulap_histogram_merge(gpulap_histogram *histogram, const gpulap_histogram *other);
void gpulap_histogram_free(gpulap_histogram *histogram);

/* These need at least one value. The smallest value has rank 1. */
uint64_t gpulap_histogram_at_rank(const gpulap_histogram *histogram, uint64_t rank);
/* Of an even count, halfway between the middle two. */
uint64_t gpulap_histogram_median(const gpulap_histogram *histogram);
/* The smallest value that is no less than 95% of the `count` smallest. */
uint64_t gpulap_histogram_p95(const gpulap_histogram *histogram, uint64_t count);

#endif
