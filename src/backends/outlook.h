/* For back ends whose scopes and tags go straight to a queue. */
#ifndef GPULAP_BACKENDS_OUTLOOK_H
#define GPULAP_BACKENDS_OUTLOOK_H

#include <gpulap/backend.h>

/* Whether what is enqueued now may fall in the window, and so is worth a timestamp. */
static inline bool gpulap_is_window_near(const gpulap_session *session)
{
    gpulap_outlook outlook = gpulap_core_outlook(session, gpulap_host_now_ns());
    return outlook == GPULAP_OUTLOOK_ALWAYS || outlook == GPULAP_OUTLOOK_MAYBE;
}

#endif
