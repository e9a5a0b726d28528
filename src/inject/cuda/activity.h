/* Collects CUPTI's activity records, on the host clock.
 *
 * CUPTI has one client for each process, so this has one state. It does not subscribe to callbacks, which would lock
 * the program's own profiler out: a launch's time and thread come from the record of its API call. One thread at a
 * time may call these functions. */
#ifndef GPULAP_INJECT_CUDA_ACTIVITY_H
#define GPULAP_INJECT_CUDA_ACTIVITY_H

#include "backends/cuda/driver.h"
#include "inject/cuda/cupti_abi.h"
#include "inject/cuda/records.h"

/* `take` is called on CUPTI's threads, perhaps on several at once. The record's name lasts until it returns.
 * Returns a CUptiResult. Call it once, before gpulap_cupti_trace_work: times go wrong if the clock is registered later
 * or again. */
int gpulap_cuda_activity_open(const gpulap_cupti *cupti, const gpulap_cuda_driver *driver,
                              void (*take)(const gpulap_cuda_record *record));
/* Stops for good, and leaves nothing enabled for the next client. */
void gpulap_cuda_activity_close(void);

/* Delivers what is finished. Returns a time such that every call that ended before it has been delivered, with all of
 * its work. */
int64_t gpulap_cuda_activity_flush(void);
/* Waits, for `limit_ns` at most, for work in flight. Then delivers everything, finished or not. False if a buffer
 * did not come back, and so went to another client. */
bool gpulap_cuda_activity_drain(int64_t limit_ns);

/* Whether another client has replaced the clock or the buffers. If so, leave CUPTI alone. The buffers can
 * be checked only while calls are traced. */
bool gpulap_cuda_activity_is_taken_over(bool traces_calls);

typedef struct gpulap_cuda_losses {
    uint64_t dropped_records; /* of calls and of work alike */
    bool is_unknown;          /* CUPTI could not say, or a buffer could not be read to its end */
} gpulap_cuda_losses;

/* Since the last call. */
gpulap_cuda_losses gpulap_cuda_activity_take_losses(void);

#endif
