/* Each power of two has 128 buckets, so a bucket's middle is within 1/256 of anything in it. Only used buckets are
 * stored, since GPU times cluster and a capture can have 100,000 rows. */
#include "analysis/histogram.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

#define FINE_BITS GPULAP_HISTOGRAM_FINE_BITS
#define COUNT_BITS GPULAP_HISTOGRAM_COUNT_BITS
/* Holes of up to this many buckets are filled, since a counter that moves in steps leaves some in any cluster. */
#define MAX_HOLE 3
#define COUNT_MASK (((uint64_t)1 << COUNT_BITS) - 1)

static uint64_t middle_of(uint64_t bucket)
{
    if (bucket < 2 << FINE_BITS) {
        return bucket;
    }
    uint64_t shift = (bucket >> FINE_BITS) - 1;
    return ((bucket - (shift << FINE_BITS)) << shift) + ((uint64_t)1 << (shift - 1));
}

/* The first entry that is no less than `entry`. The loop has no branch on the data, which would be mispredicted. */
static uint32_t find(const gpulap_histogram *histogram, uint64_t entry)
{
    uint32_t first = 0;
    uint32_t length = histogram->entry_count;
    while (length > 1) {
        uint32_t half = length / 2;
        first += histogram->entries[first + half - 1] < entry ? half : 0;
        length -= half;
    }
    return first + (length && histogram->entries[first] < entry);
}

static bool insert(gpulap_histogram *histogram, uint32_t index, uint64_t entry)
{
    if (!GPULAP_RESERVE(histogram->entries, histogram->entry_capacity, histogram->entry_count + 1)) {
        return false;
    }
    uint64_t *place = &histogram->entries[index];
    memmove(place + 1, place, (histogram->entry_count++ - index) * sizeof *place);
    *place = entry;
    return true;
}

static void switch_to_buckets(gpulap_histogram *histogram)
{
    uint64_t *entries = histogram->entries;
    uint32_t used = 0;
    for (uint32_t i = 0; i < histogram->entry_count; i++) {
        uint64_t bucket = gpulap_histogram_bucket(entries[i]);
        if (!used || entries[used - 1] >> COUNT_BITS != bucket) {
            entries[used++] = bucket << COUNT_BITS;
        }
        entries[used - 1]++;
    }
    histogram->entry_count = used;
    histogram->has_buckets = true;
}

static bool is_at(const gpulap_histogram *histogram, uint32_t index, uint64_t bucket)
{
    return index < histogram->entry_count && histogram->entries[index] >> COUNT_BITS == bucket;
}

static bool add_to_bucket(gpulap_histogram *histogram, uint64_t bucket, uint64_t count)
{
    if (!histogram->has_buckets) {
        switch_to_buckets(histogram);
    }
    uint32_t index = find(histogram, bucket << COUNT_BITS);
    if (is_at(histogram, index, bucket)) {
        histogram->entries[index] += count;
        /* Most values fall near the fullest bucket. */
        if ((histogram->entries[index] & COUNT_MASK) * histogram->entry_count >= histogram->count) {
            histogram->dense_offset = (uint32_t)bucket - index;
        }
        return true;
    }
    uint64_t first = bucket;
    uint64_t last = bucket;
    if (!histogram->is_lean) {
        uint64_t below = index ? histogram->entries[index - 1] >> COUNT_BITS : bucket;
        uint64_t above = index < histogram->entry_count ? histogram->entries[index] >> COUNT_BITS : bucket;
        first = bucket - below - 1 <= MAX_HOLE ? below + 1 : bucket;
        last = above - bucket - 1 <= MAX_HOLE ? above - 1 : bucket;
    }
    for (uint64_t added = first; added <= last; added++) {
        if (!insert(histogram, index++, added << COUNT_BITS | (added == bucket ? count : 0))) {
            return false;
        }
    }
    return true;
}

static bool store(gpulap_histogram *histogram, uint64_t value)
{
    if (histogram->has_buckets ||
        histogram->entry_count == (histogram->is_lean ? GPULAP_HISTOGRAM_LEAN_COUNT : GPULAP_HISTOGRAM_EXACT_COUNT)) {
        return add_to_bucket(histogram, gpulap_histogram_bucket(value), 1);
    }
    return insert(histogram, find(histogram, value), value);
}

static void widen(gpulap_histogram *histogram, uint64_t min, uint64_t max, uint64_t count)
{
    histogram->min = histogram->count && histogram->min < min ? histogram->min : min;
    histogram->max = histogram->max > max ? histogram->max : max;
    histogram->count += count;
}

bool gpulap_histogram_insert(gpulap_histogram *histogram, uint64_t value)
{
    if (!store(histogram, value)) {
        return false;
    }
    widen(histogram, value, value, 1);
    return true;
}

bool gpulap_histogram_merge(gpulap_histogram *histogram, const gpulap_histogram *other)
{
    for (uint32_t i = 0; i < other->entry_count; i++) {
        uint64_t entry = other->entries[i];
        if (!(other->has_buckets ? add_to_bucket(histogram, entry >> COUNT_BITS, entry & COUNT_MASK)
                                 : store(histogram, entry))) {
            return false;
        }
    }
    if (other->count) {
        widen(histogram, other->min, other->max, other->count);
    }
    return true;
}

void gpulap_histogram_free(gpulap_histogram *histogram)
{
    free(histogram->entries);
    *histogram = (gpulap_histogram){0};
}

uint64_t gpulap_histogram_at_rank(const gpulap_histogram *histogram, uint64_t rank)
{
    if (rank <= 1 || rank >= histogram->count) {
        return rank <= 1 ? histogram->min : histogram->max;
    }
    if (!histogram->has_buckets) {
        return histogram->entries[rank - 1];
    }
    const uint64_t *entry = histogram->entries;
    for (; (*entry & COUNT_MASK) < rank; entry++) {
        rank -= *entry & COUNT_MASK;
    }
    uint64_t value = middle_of(*entry >> COUNT_BITS);
    value = value > histogram->min ? value : histogram->min;
    return value < histogram->max ? value : histogram->max;
}

uint64_t gpulap_histogram_median(const gpulap_histogram *histogram)
{
    uint64_t lower = gpulap_histogram_at_rank(histogram, (histogram->count + 1) / 2);
    uint64_t upper = gpulap_histogram_at_rank(histogram, histogram->count / 2 + 1);
    return upper - (upper - lower) / 2;
}

uint64_t gpulap_histogram_p95(const gpulap_histogram *histogram, uint64_t count)
{
    return gpulap_histogram_at_rank(histogram, count - count / 20);
}
