/* A lane holds the CPU scopes of one thread: a log that the thread writes without touching shared memory. */
#ifndef GPULAP_CORE_LANES_H
#define GPULAP_CORE_LANES_H

#include "core/session.h"

typedef struct gpulap_lane gpulap_lane;

/* The session owns it. NULL without memory. The next three take one thread at a time. */
gpulap_lane *gpulap_lane_create(gpulap_session *session, const char *name);
/* The clock is read last, so that the scope does not time its own set-up. */
gpulap_scope gpulap_lane_begin(gpulap_lane *lane, const gpulap_scope_desc *desc, int64_t (*now_ns)(void));
gpulap_status gpulap_lane_end(gpulap_lane *lane, gpulap_scope scope, int64_t now_ns);
/* Ends what is open, as misuse. */
gpulap_status gpulap_lane_end_unclosed(gpulap_lane *lane);

/* Pump only. Writes the scopes that have ended. Returns the earliest frame, from `recent_frame` on, that an open one
 * began in, or UINT64_MAX. */
uint64_t gpulap_lanes_pump(gpulap_session *session, uint64_t recent_frame);
/* Pump only. Writes the rest, as `unfinished`. */
void gpulap_lanes_abandon(gpulap_session *session);
void gpulap_lanes_free(gpulap_session *session);

#endif
