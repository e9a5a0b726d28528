/* Plays each argument as a script, in a session from the environment. The argument ?PATH prints itself instead, and
 * waits for that file. The argument KILL kills it, and FORK forks inside a parent named "fork". */
#include "script.h"

#include "os/os.h"

#include <signal.h>
#include <string.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

static void fork_in_a_parent(gpulap_session *session)
{
    gpulap_parent parent = gpulap_parent_begin(session, "fork");
    pid_t child = fork();
    gpulap_parent_end(session, parent);
    if (child == 0) {
        _exit(0);
    }
    waitpid(child, NULL, 0);
}
#endif

int main(int argument_count, char **arguments)
{
    test_rig rig = {0};
    gpulap_status status = gpulap_session_start_from_environment(&rig.session);
    if (!rig.session) {
        return (int)status;
    }
    rig.device = simulated_device_create(SIMULATED_DEVICE(.now_ns = gpulap_host_now_ns));
    simulated_device_attach(rig.device, rig.session);
    gpulap_device_attach(simulated_handle(rig.device), &GPULAP_ATTACH_DESC(.user = NULL));
    for (int i = 1; i < argument_count; i++) {
#ifndef _WIN32
        if (strcmp(arguments[i], "KILL") == 0) {
            raise(SIGKILL);
        }
        if (strcmp(arguments[i], "FORK") == 0) {
            fork_in_a_parent(rig.session);
            continue;
        }
#endif
        if (*arguments[i] != '?') {
            script_play(&rig, arguments[i], true, false);
            continue;
        }
        puts(arguments[i]);
        fflush(stdout);
        while (!test_file_exists(arguments[i] + 1)) {
            gpulap_os_sleep_ns(MS);
        }
    }
    gpulap_device_detach(simulated_handle(rig.device));
    gpulap_session_destroy(rig.session);
    simulated_device_destroy(rig.device);
    return 0;
}
