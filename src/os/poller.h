/* A thread that calls a function from time to time, until it is stopped. */
#ifndef GPULAP_OS_POLLER_H
#define GPULAP_OS_POLLER_H

#include "os/thread.h"

#define GPULAP_POLLER_DONE INT64_C(-1)

typedef struct gpulap_poller {
    int64_t (*poll)(void);
    int64_t pause_ns;
    bool is_running;
    gpulap_thread thread;
    gpulap_mutex mutex; /* for all below */
    gpulap_condition stopped;
    bool is_stopping;
    bool is_polling;
} gpulap_poller;

/* `poll` returns the pause before its next call, or GPULAP_POLLER_DONE. If no thread starts, it is never called. */
void gpulap_poller_start(gpulap_poller *poller, int64_t first_pause_ns, int64_t (*poll)(void));
/* Waits for the thread to end. It may be repeated, and takes a zeroed poller. */
void gpulap_poller_stop(gpulap_poller *poller);
/* The same, unless the thread is in `poll`. Then this returns false at once, and that call is its last. */
bool gpulap_poller_try_stop(gpulap_poller *poller);

#endif
