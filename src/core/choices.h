/* A session's side of the window: tells it of names and work, and follows it with marks and a frame debugger. */
#ifndef GPULAP_CORE_CHOICES_H
#define GPULAP_CORE_CHOICES_H

#include "core/session.h"

static inline bool gpulap_session_has_window(const gpulap_session *session)
{
    return atomic_load_explicit(&session->has_window, memory_order_relaxed);
}

/* Whether a command is outside the window and can change nothing about it, so that it need not be counted. This takes
 * no lock, and reads the clock only during a delay. False settles nothing. */
bool gpulap_choices_pass_over(const gpulap_session *session, const gpulap_site *site, int64_t (*now_ns)(void));

/* These take the control's lock and let go of it. `has_chosen` says that something is about to be recorded. */
void gpulap_choices_begin(gpulap_session *session, int64_t now_ns);
void gpulap_choices_end(gpulap_session *session, bool has_chosen);

/* These go in between. `open_marks` counts the open scopes that are marks: a kernel in its namesake is no second one.
 */
bool gpulap_choices_are_open(const gpulap_session *session);
/* Says whether the scope is recorded. */
bool gpulap_choices_enter(gpulap_session *session, const gpulap_site *site, uint32_t *open_marks);
void gpulap_choices_leave(gpulap_session *session, const gpulap_site *site, uint32_t *open_marks);
/* `site` or `pass` may be NULL. */
bool gpulap_choices_work(gpulap_session *session, const gpulap_site *site, const gpulap_site *pass,
                         uint32_t open_marks);
/* Returns whether the frame was recorded: whole, or under a `kernel` rule at all. */
bool gpulap_choices_frame(gpulap_session *session);
bool gpulap_choices_mark(gpulap_session *session, const gpulap_site *site);

/* The flags of work that is submitted now. */
uint32_t gpulap_choices_flags(const gpulap_session *session);
/* Leaves the note `kernel_filter`, without which the work that was left out would look like idle time. */
void gpulap_choices_announce(gpulap_session *session);
void gpulap_choices_notice_pause(gpulap_session *session);
/* Pump only, as the stream ends. Closes the window, or says why it never opened. */
void gpulap_choices_conclude(gpulap_session *session, int64_t now_ns);

#endif
