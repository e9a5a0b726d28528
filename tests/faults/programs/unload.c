/* Loads libgpulap as a plug-in would, and unloads it with a session still running: fault-unload LIBRARY CAPTURE.
 * Without CAPTURE, it records a ring, and holds on to gpulap's handler of Ctrl-C while it unloads. */
#include <gpulap/gpulap.h>

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, ...) (__extension__(__typeof__(name) *) dlsym(library, #name))(__VA_ARGS__)

static int unload_behind_handler(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    gpulap_session *session;
    if (!library || CALL(gpulap_session_start_from_environment_call, &session)) {
        return 1;
    }
    CALL(gpulap_cpu_end_call, session, CALL(gpulap_cpu_begin_call, session, GPULAP_NAMED("work")));
    struct sigaction held;
    while (sigaction(SIGINT, NULL, &held) == 0 && held.sa_handler == SIG_DFL) {
        usleep(1000);
    }
    signal(SIGINT, SIG_IGN);
    CALL(gpulap_session_destroy_call, session);
    dlclose(library);
    sigaction(SIGINT, &held, NULL);
    return raise(SIGINT);
}

int main(int argument_count, char **arguments)
{
    if (argument_count == 2) {
        return unload_behind_handler(arguments[1]);
    }
    for (int round = 0; round < 3 && argument_count == 3; round++) {
        void *library = dlopen(arguments[1], RTLD_NOW);
        gpulap_session *session;
        if (!library || CALL(gpulap_session_start_call, &GPULAP_SESSION_DESC(.path = arguments[2]), &session)) {
            return 1;
        }
        CALL(gpulap_cpu_end_call, session, CALL(gpulap_cpu_begin_call, session, GPULAP_NAMED("work")));
        if (round < 2) {
            CALL(gpulap_session_destroy_call, session);
        }
        dlclose(library);
        /* Time for a thread that was left behind to run code that is gone. */
        usleep(20000);
        if (fork() == 0) {
            _exit(0);
        }
        wait(NULL);
    }
    puts("done");
    return 0;
}
