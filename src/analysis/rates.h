/* Bytes, items and FLOPs a second. */
#ifndef GPULAP_ANALYSIS_RATES_H
#define GPULAP_ANALYSIS_RATES_H

#include <gpulap/words.h>

/* Rate N is that of amount GPULAP_FIRST_RATE + N. */
#define GPULAP_FIRST_RATE GPULAP_AMOUNT_BYTES
#define GPULAP_BYTE_RATE 0
#define GPULAP_RATE_COUNT (GPULAP_AMOUNT_FLOPS - GPULAP_AMOUNT_BYTES + 1)

/* Each amount, and the time of the spans in which it is known. */
typedef struct gpulap_rates {
    double amounts[GPULAP_RATE_COUNT];
    double times[GPULAP_RATE_COUNT];
} gpulap_rates;

/* Adds `count` spans of one workload, which took `time` together. */
static inline void gpulap_rates_add(gpulap_rates *rates, const gpulap_workload *workload, uint64_t count, int64_t time)
{
    for (int i = 0; i < GPULAP_RATE_COUNT; i++) {
        if (!(workload->unknown >> (GPULAP_FIRST_RATE + i) & 1)) {
            rates->amounts[i] += (double)count * (double)workload->amounts[GPULAP_FIRST_RATE + i];
            rates->times[i] += (double)time;
        }
    }
}

/* Adds rates whose times are in ticks to rates whose times are in nanoseconds. */
static inline void gpulap_rates_merge(gpulap_rates *rates, const gpulap_rates *other, double period_ns)
{
    for (int i = 0; i < GPULAP_RATE_COUNT; i++) {
        rates->amounts[i] += other->amounts[i];
        rates->times[i] += other->times[i] * period_ns;
    }
}

/* From times in nanoseconds. Negative if there is no amount or no time. */
static inline double gpulap_rate_per_s(const gpulap_rates *rates, int rate)
{
    return rates->amounts[rate] > 0 && rates->times[rate] > 0 ? rates->amounts[rate] * 1e9 / rates->times[rate] : -1;
}

#endif
