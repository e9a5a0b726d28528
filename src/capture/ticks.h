/* Arithmetic on counters that wrap. */
#ifndef GPULAP_CAPTURE_TICKS_H
#define GPULAP_CAPTURE_TICKS_H

#include <stdint.h>

static inline uint64_t gpulap_ticks_mask(uint32_t valid_bits)
{
    return valid_bits >= 64 ? UINT64_MAX : ((uint64_t)1 << valid_bits) - 1;
}

/* `to` less `from`, the short way round: negative if `to` is the earlier one. */
static inline int64_t gpulap_ticks_between(uint64_t from, uint64_t to, uint32_t valid_bits)
{
    uint64_t mask = gpulap_ticks_mask(valid_bits);
    uint64_t forward = (to - from) & mask;
    return (int64_t)(forward > mask / 2 ? forward | ~mask : forward);
}

/* Rounds to the nearest integer, and saturates at 2^61, so that a few results can be added without overflow. */
static inline int64_t gpulap_round(double value)
{
    const double limit = 0x1p61;
    if (value > -limit && value < limit) {
        return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
    }
    return (int64_t)(value < 0 ? -limit : limit);
}

static inline int64_t gpulap_ticks_to_ns(int64_t ticks, double period_ns)
{
    return gpulap_round((double)ticks * period_ns);
}

#endif
