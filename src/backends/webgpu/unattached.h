/* A program may run on without the recorder that it could not make or attach, so the capture must say what it lacks.
 * Every back end uses this. It is in this folder because that is installed as source, and must be whole. */
#ifndef GPULAP_BACKENDS_WEBGPU_UNATTACHED_H
#define GPULAP_BACKENDS_WEBGPU_UNATTACHED_H

#include <gpulap/backend.h>

/* Returns the status. The session may be NULL. */
static inline gpulap_status gpulap_tell_if_no_memory(gpulap_session *session, gpulap_status status)
{
    static const char message[] = "A device was not recorded: there was no memory for its recorder.";
    if (status != GPULAP_ERROR_OUT_OF_MEMORY) {
        return status;
    }
    if (session) {
        gpulap_core_note(session, "uncounted_loss", message);
    }
    return gpulap_session_report_call(session, status, message);
}

#endif
