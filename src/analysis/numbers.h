/* Arithmetic that stays defined whatever a capture holds. */
#ifndef GPULAP_ANALYSIS_NUMBERS_H
#define GPULAP_ANALYSIS_NUMBERS_H

#include <stdint.h>

/* A time that is not known. Every known duration is zero or more. */
#define GPULAP_UNKNOWN_NS ((int64_t)-1)
/* No row, device or cell. */
#define GPULAP_NO_INDEX UINT32_MAX
/* 73 years in nanoseconds, and small enough that a few such values can be added. */
#define GPULAP_TIME_LIMIT ((int64_t)1 << 61)

static inline int64_t gpulap_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t gpulap_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t gpulap_clamp_time(int64_t time)
{
    if (__builtin_expect((uint64_t)time + GPULAP_TIME_LIMIT <= 2 * GPULAP_TIME_LIMIT, 1)) {
        return time;
    }
    return time < 0 ? -GPULAP_TIME_LIMIT : GPULAP_TIME_LIMIT;
}

/* Adds to a sum that starts at zero or unknown. */
static inline void gpulap_add_time(int64_t *sum, int64_t time)
{
    *sum = gpulap_clamp_time(gpulap_max(*sum, 0) + time);
}

/* The same, and quicker, where neither is negative. */
static inline void gpulap_add_known_time(int64_t *sum, int64_t time)
{
    *sum = gpulap_min(*sum + time, GPULAP_TIME_LIMIT);
}

/* Negative, for unknown, unless both are known and `whole` is more than zero. */
static inline double gpulap_ratio(int64_t part, int64_t whole)
{
    return part >= 0 && whole > 0 ? (double)part / (double)whole : -1;
}

/* -1, 0 or 1, for qsort. */
#define GPULAP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
