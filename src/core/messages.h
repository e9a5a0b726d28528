/* Frames, marks, notes and complaints, on their way from any thread to the capture. */
#ifndef GPULAP_CORE_MESSAGES_H
#define GPULAP_CORE_MESSAGES_H

#include "core/session.h"

void gpulap_messages_init(gpulap_session *session);
/* Pump only. Writes and frees messages taken from the session. */
void gpulap_messages_write(gpulap_session *session, gpulap_node *messages);
/* Pump only. */
void gpulap_messages_report_lost(gpulap_session *session);

#endif
