/* Parents: scopes that are on no recording or queue, and are written once they have ended and their children have run.
 *
 * Each child holds its parent in two ways. A reference keeps the memory. A claim keeps the span from being written,
 * and lasts until the child's first execution: in later ones, the parent is a span around that batch's children. */
#ifndef GPULAP_CORE_PARENTS_H
#define GPULAP_CORE_PARENTS_H

#include "core/spans.h"

typedef struct gpulap_parent_state gpulap_parent_state;

void gpulap_parents_init(gpulap_session *session);
void gpulap_parents_free(gpulap_session *session);

/* Takes a reference and a claim for a child. NULL if the handle is zero, from another session, or stale. */
gpulap_parent_state *gpulap_parent_claim(gpulap_session *session, gpulap_parent parent, const gpulap_site *child);
/* Gives up a claim. Unless `loss` is GPULAP_TIMED, the child was lost, which leaves the parent untimed. */
void gpulap_parent_settle(gpulap_session *session, gpulap_parent_state *parent, gpulap_timing loss);
void gpulap_parent_retain(gpulap_parent_state *parent);
void gpulap_parent_release(gpulap_session *session, gpulap_parent_state *parent);

/* Ends the parent's span and begins another of its site, with no mark for a window. Zero if it was not open. */
gpulap_parent gpulap_parent_split(gpulap_session *session, gpulap_parent parent, const gpulap_scope_desc *desc,
                                  int64_t now_ns);

/* Ends, as misuse, the parents that began before `frame`. */
gpulap_status gpulap_parents_end_unclosed(gpulap_session *session, uint64_t frame);

/* The rest is pump only. */

gpulap_path *gpulap_parent_path(gpulap_session *session, gpulap_parent_state *parent);
/* The parent's span on a queue. NULL without a queue or memory. */
gpulap_open_span *gpulap_parent_span(gpulap_session *session, gpulap_parent_state *parent,
                                     const gpulap_queue_info *queue);
/* Writes those that have all their children. Call it after each batch. */
void gpulap_parents_write_finished(gpulap_session *session);
/* Writes the rest, as `unfinished`. */
void gpulap_parents_abandon(gpulap_session *session);

#endif
