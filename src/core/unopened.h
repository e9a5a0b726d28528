/* Tells the user why a window recorded nothing or never closed, or a frame mark made no frames. */
#ifndef GPULAP_CORE_UNOPENED_H
#define GPULAP_CORE_UNOPENED_H

#include "core/session.h"

/* Pump only, under the control's lock. Writes the notes `empty_window`, `endless_window`, `unseen_frame_mark` and
 * `unseen_trigger`, where they apply so far. */
void gpulap_unopened_explain(gpulap_session *session, int64_t now_ns);

#endif
