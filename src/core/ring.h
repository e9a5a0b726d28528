/* The flight recorder: holds a stream's latest segments back, drops the oldest, and lets them through when it is saved.
 * Pump only. */
#ifndef GPULAP_CORE_RING_H
#define GPULAP_CORE_RING_H

#include "core/session.h"

typedef struct gpulap_ring gpulap_ring;

/* Stands between the session's writer and `write`, for which it changes `writer`. NULL without memory. */
gpulap_ring *gpulap_ring_create(gpulap_session *session, gpulap_writer_desc *writer);
void gpulap_ring_destroy(gpulap_ring *ring);

/* These look for the trigger, and for a lost device. */
void gpulap_ring_see_span(gpulap_ring *ring, const gpulap_site *site, const gpulap_span *span);
void gpulap_ring_see_mark(gpulap_ring *ring, const gpulap_mark *mark);
/* Has it saved, since the program is about to be ended. */
void gpulap_ring_see_interrupt(gpulap_ring *ring);
/* Returns whether it has kept the note for the next save, since its segment might be dropped. */
bool gpulap_ring_keep_note(gpulap_ring *ring, const gpulap_note *note);

/* Saves if anything has asked for that. Returns whether the session should flush now. */
bool gpulap_ring_pump(gpulap_ring *ring, int64_t now_ns);
/* After each flush. */
void gpulap_ring_turn(gpulap_ring *ring, int64_t now_ns);
/* Saves it, and lets all that follows through. */
void gpulap_ring_end(gpulap_ring *ring, int64_t now_ns);

#endif
