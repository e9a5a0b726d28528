/* Frames, marks, notes and complaints, on their way from any thread to the capture. */
#ifndef GPULAP_CORE_MESSAGES_H
#define GPULAP_CORE_MESSAGES_H

#include "core/session.h"

void gpulap_messages_init(gpulap_session *session);
/* `site` is NULL for the end of a frame. */
void gpulap_messages_post_mark(gpulap_session *session, const gpulap_site *site, uint64_t frame, int64_t now_ns);
/* One of the API `gpulap`, in the current frame. */
void gpulap_messages_post_own_mark(gpulap_session *session, const char *name, int64_t now_ns);
/* Between gpulap_choices_begin and its end. */
void gpulap_messages_end_frame(gpulap_session *session);
/* Pump only. Writes and frees messages taken from the session. */
void gpulap_messages_write(gpulap_session *session, gpulap_node *messages);
/* Pump only. */
void gpulap_messages_write_mark(gpulap_session *session, const gpulap_mark *mark);
void gpulap_messages_report_lost(gpulap_session *session);

#endif
