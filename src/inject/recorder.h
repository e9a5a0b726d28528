/* The session of an injected module: set up from GPULAP_* variables, and pumped and written by a thread of its own. */
#ifndef GPULAP_INJECT_RECORDER_H
#define GPULAP_INJECT_RECORDER_H

#include <gpulap/backend.h>

typedef struct gpulap_recorder gpulap_recorder;

/* Returns the process's recorder, which the first call starts. NULL, after a message, if there can be none. */
gpulap_recorder *gpulap_recorder_acquire(const char *producer);
/* The last release ends the stream. Otherwise the end of the process does. */
void gpulap_recorder_release(gpulap_recorder *recorder);

gpulap_session *gpulap_recorder_session(const gpulap_recorder *recorder);
gpulap_detail gpulap_recorder_detail(const gpulap_recorder *recorder);

/* Call after each device is created. What is in flight at exit() is then collected before the exit handlers that the
 * driver has registered so far can take it apart. */
void gpulap_recorder_drain_at_exit(void);

/* Pumps once, now, on the calling thread: for one of ours that hands over more at once than the backlog holds. */
void gpulap_recorder_pump(gpulap_recorder *recorder);

/* Waits, for two seconds at most, while `is_busy`; then calls `close` as the pump, and writes what there is. */
void gpulap_recorder_drain(gpulap_recorder *recorder, bool (*is_busy)(void *user), void (*close)(void *user),
                           void *user);

#endif
