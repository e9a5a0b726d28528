/* A program that uses the library, for what needs a process of its own: probe MODE [PATH].
 * Without a path, its session comes from the environment. Its exit status is that of the start or the stop. */
#include "library_rig.h"

#include "os/os.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static test_rig rig;
static pid_t first_process;

static void check_process(void *user)
{
    (void)user;
    if (getpid() != first_process) {
        abort();
    }
}

static void run_frames(int count, int64_t late_ns)
{
    for (int frame = 0; frame < count; frame++) {
        library_submit(&rig, library_commands(&rig, GPULAP_NAMED("work"), 10 * US), 0, late_ns);
        gpulap_mark_instant(rig.session, frame % 2 ? "step" : "half step");
        gpulap_frame(rig.session);
    }
}

/* The child has neither the session's thread nor the driver's. */
static void run_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        bool is_recording = gpulap_session_is_recording(rig.session);
        gpulap_cpu_end(rig.session, gpulap_cpu_begin(rig.session, "in the child"));
        gpulap_frame(rig.session);
        bool has_tree = gpulap_session_poll(rig.session) != NULL;
        bool has_ended = gpulap_session_has_ended(rig.session);
        gpulap_device_detach(simulated_handle(rig.device));
        gpulap_session_destroy(rig.session);
        exit(is_recording || has_tree || !has_ended);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0) {
        abort();
    }
}

static void fill_the_disk(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, 2000});
    while (gpulap_session_is_recording(rig.session)) {
        run_frames(10, 0);
        gpulap_os_sleep_ns(MS);
    }
}

static void misuse(void)
{
    for (int i = 0; i < 50; i++) {
        gpulap_scope scope = gpulap_cpu_begin(rig.session, "red\033[31m");
        gpulap_cpu_end(rig.session, scope);
        gpulap_cpu_end(rig.session, scope);
    }
}

int main(int argument_count, char **arguments)
{
    const char *mode = arguments[1];
    gpulap_status status = argument_count > 2
                               ? gpulap_session_start(SESSION(.path = arguments[2], .live = true), &rig.session)
                               : gpulap_session_start_from_environment(&rig.session);
    if (!rig.session) {
        return (int)status;
    }
    first_process = getpid();
    rig.device = simulated_device_create(SIMULATED_DEVICE(.now_ns = gpulap_host_now_ns));
    simulated_device_attach(rig.device, rig.session);
    gpulap_device_attach(simulated_handle(rig.device),
                         &GPULAP_ATTACH_DESC(.progress = strcmp(mode, "fork") == 0 ? check_process : NULL));
    run_frames(10, 20 * MS);
    if (strcmp(mode, "exit") == 0) {
        return 0;
    }
    if (strcmp(mode, "fork") == 0) {
        library_await_tree(rig.session);
        run_child();
        run_frames(10, 0);
    } else if (strcmp(mode, "fill") == 0) {
        fill_the_disk();
    } else if (strcmp(mode, "misuse") == 0) {
        misuse();
    }
    status = gpulap_session_stop(rig.session);
    gpulap_device_detach(simulated_handle(rig.device));
    gpulap_session_destroy(rig.session);
    simulated_device_destroy(rig.device);
    return (int)status;
}
