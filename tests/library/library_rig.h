/* A library session, pumped by its own thread, with the simulated device on the real clock. */
#ifndef GPULAP_TESTS_LIBRARY_RIG_H
#define GPULAP_TESTS_LIBRARY_RIG_H

#include "core/rig.h"

#include <gpulap/frame.h>

#include <string.h>

#define SESSION(...) (&GPULAP_SESSION_DESC(__VA_ARGS__))
#define SCOPE(...) (&GPULAP_SCOPE_DESC(__VA_ARGS__))
#define assert_ok(status) assert_int_equal(status, GPULAP_OK)

/* Either descriptor may be NULL. The session gets a scratch file unless it has a path, and its errors are kept. */
test_rig *library_open(const gpulap_session_desc *session, const simulated_device_desc *device);
/* Stops and destroys the session, and reads its capture. Fails if an error is left that no assert_error took. */
void library_close(test_rig *rig);
/* A capture that something else wrote. */
test_rig *library_read(const char *path);

/* For a session's `on_error`. */
void library_keep_error(void *user, gpulap_status status, const char *message);
/* Takes the oldest error, which must have this status and contain this text. */
void assert_error(gpulap_status status, const char *text);
void assert_no_error(void);
void library_forget_errors(void);

/* A stamped scope around work. */
void library_scope(simulated_commands *commands, const gpulap_scope_desc *desc, int64_t duration_ns);
/* The same in a command buffer of its own. */
simulated_commands *library_commands(const test_rig *rig, const gpulap_scope_desc *desc, int64_t duration_ns);
/* Submits that to the first queue, and ends the frame. */
void library_frame(const test_rig *rig, const char *name, int64_t duration_ns);
/* Submits and frees the commands. The host sees their end `late_ns` after it. */
void library_submit(const test_rig *rig, simulated_commands *commands, uint32_t queue, int64_t late_ns);

/* Each of these waits, and fails after a minute. */
void library_await_idle(const test_rig *rig);
void library_await_end(const gpulap_session *session);
const gpulap_frame_tree *library_await_tree(gpulap_session *session);

#endif
