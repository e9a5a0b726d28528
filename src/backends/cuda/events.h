/* Timestamps from the CUDA events of one context, as ticks of 1 ns.
 *
 * CUDA gives only the time between two events, as a float of milliseconds: an hour after a fixed origin, that would
 * move in steps of 250 us. So each event is measured from the one that was read before it. A span's error is then the
 * float's share, one in 16 million, of the span itself. */
#ifndef GPULAP_BACKENDS_CUDA_EVENTS_H
#define GPULAP_BACKENDS_CUDA_EVENTS_H

#include "backends/cuda/driver.h"
#include "os/thread.h"

typedef struct gpulap_cuda_stamp gpulap_cuda_stamp;

typedef struct gpulap_cuda_events {
    const gpulap_cuda_driver *driver;
    void *context;
    int device;
    uint32_t max_count;

    gpulap_mutex lock;
    gpulap_cuda_stamp *spare;
    uint32_t count;

    /* The pump's own */
    void *clock_stream;
    void *clock_event;
    void *latest_event;
    uint64_t latest_ticks; /* 0 before the first */
} gpulap_cuda_events;

gpulap_status gpulap_cuda_events_init(gpulap_cuda_events *events, const gpulap_cuda_driver *driver, void *context,
                                      uint32_t max_count);
/* Release every stamp first. */
void gpulap_cuda_events_free(gpulap_cuda_events *events);

/* Any thread. Gives GPULAP_TIMED and a stamp that the stream will write, or the reason why there is none. */
gpulap_timing gpulap_cuda_events_record(gpulap_cuda_events *events, void *stream, gpulap_cuda_stamp **stamp);

/* The callbacks of a queue whose batches are stamps. */
bool gpulap_cuda_events_poll(void *user, void *batch, gpulap_batch_result *result);
void gpulap_cuda_events_release(void *user, void *batch);
bool gpulap_cuda_events_calibrate(void *user, uint64_t *ticks, int64_t *host_ns);

#endif
