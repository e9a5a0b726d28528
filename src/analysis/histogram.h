/* Durations, kept so that any rank can be read back: exactly while they are few, and within 0.4% after that. */
#ifndef GPULAP_ANALYSIS_HISTOGRAM_H
#define GPULAP_ANALYSIS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#define GPULAP_HISTOGRAM_EXACT_COUNT 128
#define GPULAP_HISTOGRAM_LEAN_COUNT 16
#define GPULAP_HISTOGRAM_FINE_BITS 7
#define GPULAP_HISTOGRAM_COUNT_BITS 48

/* All zero is an empty histogram. */
typedef struct gpulap_histogram {
    uint64_t *entries; /* sorted: the values while they are few, then each used bucket with its count */
    uint32_t entry_count;
    uint32_t entry_capacity;
    bool has_buckets;
    bool is_lean;          /* set it to save memory: fewer values are kept exactly */
    uint32_t dense_offset; /* bucket less index, where most values fall */
    uint64_t count;
    uint64_t min;
    uint64_t max;
} gpulap_histogram;

/* These are false without memory. */
bool gpulap_histogram_insert(gpulap_histogram *histogram, uint64_t value);
bool gpulap_histogram_merge(gpulap_histogram *histogram, const gpulap_histogram *other);
void gpulap_histogram_free(gpulap_histogram *histogram);

static inline uint64_t gpulap_histogram_bucket(uint64_t value)
{
    if (value < 2 << GPULAP_HISTOGRAM_FINE_BITS) {
        return value;
    }
    unsigned shift = 63 - GPULAP_HISTOGRAM_FINE_BITS - (unsigned)__builtin_clzll(value);
    return ((uint64_t)shift << GPULAP_HISTOGRAM_FINE_BITS) + (value >> shift);
}

/* Starts fetching the bucket that the value will likely go to. As a call, GCC would drop it for having no effect. */
__attribute__((always_inline)) static inline void gpulap_histogram_prefetch(const gpulap_histogram *histogram,
                                                                            uint64_t value)
{
    uint32_t index = (uint32_t)gpulap_histogram_bucket(value) - histogram->dense_offset;
    if (index < histogram->entry_count) {
        __builtin_prefetch(&histogram->entries[index]);
    }
}

/* The same as inserting, but quick where most values fall: every bucket is there, so that its place can be guessed. */
static inline bool gpulap_histogram_add(gpulap_histogram *histogram, uint64_t value)
{
    uint64_t bucket = gpulap_histogram_bucket(value);
    uint32_t index = (uint32_t)bucket - histogram->dense_offset;
    if (!histogram->has_buckets || index >= histogram->entry_count || value < histogram->min ||
        value > histogram->max || histogram->entries[index] >> GPULAP_HISTOGRAM_COUNT_BITS != bucket) {
        return gpulap_histogram_insert(histogram, value);
    }
    histogram->entries[index]++;
    histogram->count++;
    return true;
}

/* These need at least one value. The smallest value has rank 1. */
uint64_t gpulap_histogram_at_rank(const gpulap_histogram *histogram, uint64_t rank);
/* Of an even count, halfway between the middle two. */
uint64_t gpulap_histogram_median(const gpulap_histogram *histogram);
/* The smallest value that is no less than 95% of the `count` smallest. */
uint64_t gpulap_histogram_p95(const gpulap_histogram *histogram, uint64_t count);

#endif
