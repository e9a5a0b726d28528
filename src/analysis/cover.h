/* The union of intervals that come in any order, in bounded memory.
 *
 * Past its limit the oldest stretches are joined, and only remember how much of them is covered. That loses nothing
 * unless a later interval begins or ends inside one: then the overlap is estimated, and `is_approximate` is set. */
#ifndef GPULAP_ANALYSIS_COVER_H
#define GPULAP_ANALYSIS_COVER_H

#include <stdbool.h>
#include <stdint.h>

/* Both ends lie within 2^61 of zero. */
typedef struct gpulap_interval {
    int64_t begin;
    int64_t end;
} gpulap_interval;

typedef struct gpulap_stretch {
    int64_t begin;
    int64_t end;
    int64_t covered; /* less than its length once it has been joined across a gap */
} gpulap_stretch;

/* Set `limit`, a power of two from 32 up, and leave the rest zero. */
typedef struct gpulap_cover {
    uint32_t limit;
    /* Sorted, with the free space where the last interval went: the next one is nearly always close to it. */
    gpulap_stretch *stretches;
    uint32_t capacity;
    uint32_t before_count;
    uint32_t after_count;
    bool is_approximate;
    int64_t total;
} gpulap_cover;

/* These are false without memory. */
bool gpulap_cover_insert(gpulap_cover *cover, gpulap_interval interval);
bool gpulap_cover_merge(gpulap_cover *cover, const gpulap_cover *other);

/* The same as inserting, but quick for an interval that follows the last one. */
static inline bool gpulap_cover_add(gpulap_cover *cover, gpulap_interval interval)
{
    uint32_t count = cover->before_count;
    if (interval.end <= interval.begin || count + cover->after_count + 2 > cover->capacity ||
        (cover->after_count && cover->stretches[cover->capacity - cover->after_count].begin <= interval.end)) {
        return gpulap_cover_insert(cover, interval);
    }
    gpulap_stretch *next = &cover->stretches[count];
    int64_t length = interval.end - interval.begin;
    if (!count || interval.begin > next[-1].end) {
        *next = (gpulap_stretch){interval.begin, interval.end, length};
        cover->before_count++;
    } else if (interval.begin == next[-1].end && next[-1].covered == next[-1].end - next[-1].begin) {
        next[-1].end = interval.end;
        next[-1].covered += length;
    } else {
        return gpulap_cover_insert(cover, interval);
    }
    cover->total += length;
    return true;
}

/* How much of `interval` is covered. */
int64_t gpulap_cover_within(const gpulap_cover *cover, gpulap_interval interval);
/* Empties it, and keeps its memory. */
void gpulap_cover_clear(gpulap_cover *cover);
void gpulap_cover_free(gpulap_cover *cover);

#endif
