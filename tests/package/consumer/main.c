/* Records three frames into the file that it is given, and prints them. It is both C and C++. */
#include <gpulap/frame.h>
#include <gpulap/gpulap.h>

#include <stdio.h>

#if __has_include("core/session.h") || defined(VK_NO_PROTOTYPES)
#error "gpulap's private include paths or definitions have reached its user"
#endif

int main(int argc, char **argv)
{
#ifdef __cplusplus
    gpulap_session_desc desc{};
#else
    gpulap_session_desc desc = GPULAP_SESSION_DESC(.path = NULL);
#endif
    desc.path = argv[argc - 1];
    desc.live = true;
    gpulap_session *session;
    if (gpulap_session_start(&desc, &session) != GPULAP_OK) {
        return 1;
    }
    for (int frame = 0; frame < 3; frame++) {
        gpulap_cpu_end(session, gpulap_cpu_begin_with(session, GPULAP_NAMED("step")));
        gpulap_frame(session);
    }
    gpulap_status status = gpulap_session_stop(session);
#ifndef GPULAP_DISABLED
    char table[4096];
    gpulap_frame_format(gpulap_session_poll(session), table, sizeof table);
    puts(table);
#endif
    gpulap_session_destroy(session);
    return status != GPULAP_OK;
}
