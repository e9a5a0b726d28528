/* A core session with a thread that pumps it and writes its capture, and that ends it when the process does.
 * Any thread can be the pump for a moment, but only this one does I/O. In a forked child, nothing here does anything.
 */
#ifndef GPULAP_LIBRARY_PUMP_H
#define GPULAP_LIBRARY_PUMP_H

#include "core/window.h"

#include <gpulap/backend.h>

typedef struct gpulap_pump gpulap_pump;

typedef struct gpulap_pump_desc {
    /* Its `write` is called on the thread alone. Its stream, process and time are filled in. */
    gpulap_core_desc core;
    const gpulap_rules *rules; /* in place of the core's `window` */
    const char *path;          /* of the capture, whose streams share their window; may be NULL */
    gpulap_window_view view;
    bool (*on_window)(void *user, bool is_open);
    void *window_user;
    bool saves_when_interrupted; /* if it has a ring; this sets signal handlers */
    uint64_t budget_bytes;
    int64_t drain_ns; /* how long a session that has stopped by itself waits for work in flight; 0 is without end */
    void (*after_pump)(void *user, const gpulap_session *session); /* optional; as the pump */
    void (*on_no_memory)(void *user); /* optional; on the thread, if the recording has stopped for lack of it */
    void (*after_end)(void *user);    /* optional; on the thread, after the last write */
} gpulap_pump_desc;

/* What a drain waits for. */
typedef struct gpulap_pump_wait {
    int64_t limit_ns;
    void (*progress)(void *user); /* optional; between rounds */
    bool (*is_busy)(void *user);  /* optional; as the pump, while any queue is busy */
    void *user;
} gpulap_pump_wait;

/* NULL without memory or a thread. */
gpulap_pump *gpulap_pump_start(const gpulap_pump_desc *desc);
gpulap_session *gpulap_pump_session(const gpulap_pump *pump);

/* Pumps until nothing is in flight, or for as long as `wait` says. */
void gpulap_pump_drain(gpulap_pump *pump, const gpulap_pump_wait *wait);
/* Calls `close`, if any, as the pump, and waits until what there is has been written. */
void gpulap_pump_close(gpulap_pump *pump, void (*close)(void *user), void *user);
/* Ends the stream, and waits for the thread's last write. An error if the capture was cut short. It may be
 * repeated. A session that has stopped also ends by itself, once nothing is in flight. */
gpulap_status gpulap_pump_end(gpulap_pump *pump);
bool gpulap_pump_has_ended(const gpulap_pump *pump);
/* Ends it first. */
void gpulap_pump_destroy(gpulap_pump *pump);

/* Call after each device is created. What is in flight at exit() is then collected before the exit handlers that the
 * driver has registered so far can take it apart. */
void gpulap_pump_drain_at_exit(void);

#endif
