#include "cli/control.h"

#include "cli/cli.h"
#include "library/control_file.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

static int explain_failure(const char *path)
{
    if (errno == ESRCH) {
        gpulap_cli_message(
            "no recording that can be steered is writing '%s'; start it with --paused, --ring or another "
            "window option",
            path);
    } else if (errno == EPROTO) {
        gpulap_cli_message("'%s' is being written by another version of gpulap", path);
    } else {
        gpulap_cli_message("cannot reach the recording of '%s': %s", path, strerror(errno));
    }
    return GPULAP_EXIT_USAGE;
}

/* `act` returns NULL, or why it cannot. */
static int steer(int count, char **arguments, const char *name, const char *description,
                 const char *(*act)(gpulap_control *control))
{
    int status;
    const gpulap_cli_command command = {.name = name, .operands = "FILE", .description = description};
    char **files = gpulap_cli_parse(&command, count, arguments, &status);
    if (!files) {
        return status;
    }
    if (!files[0] || files[1]) {
        return gpulap_cli_usage_error(name, "name the one capture that is being recorded");
    }
    gpulap_os_shared *file;
    gpulap_control *control = gpulap_control_file_open(files[0], NULL, &file);
    if (!control) {
        return explain_failure(files[0]);
    }
    gpulap_control_lock(control);
    const char *refusal = act(control);
    gpulap_control_unlock(control);
    gpulap_os_shared_close(file);
    if (refusal) {
        gpulap_cli_message("cannot %s '%s': %s", name, files[0], refusal);
    }
    return refusal ? GPULAP_EXIT_USAGE : GPULAP_EXIT_OK;
}

static const char *pause_recording(gpulap_control *control)
{
    gpulap_control_pause(control, true, gpulap_os_now_ns());
    return NULL;
}

static const char *resume_recording(gpulap_control *control)
{
    if (control->windows[GPULAP_WINDOW_OF_MODULES].phase == GPULAP_PHASE_OVER &&
        control->windows[GPULAP_WINDOW_OF_LIBRARY].phase == GPULAP_PHASE_OVER) {
        return "its last window has closed; with --paused, each resume opens another";
    }
    gpulap_control_pause(control, false, gpulap_os_now_ns());
    return NULL;
}

static const char *save_ring(gpulap_control *control)
{
    control->save_requests++;
    return control->rules.ring_ns ? NULL : "it has no ring, so all of it is being written already";
}

int gpulap_cli_pause(int count, char **arguments)
{
    return steer(count, arguments, "pause",
                 "Closes the window of the recording that is writing FILE, until 'gpulap resume'.", pause_recording);
}

int gpulap_cli_resume(int count, char **arguments)
{
    return steer(count, arguments, "resume", "Lets the paused recording that is writing FILE open its window.",
                 resume_recording);
}

int gpulap_cli_save(int count, char **arguments)
{
    return steer(count, arguments, "save", "Has the recording with --ring add what its ring holds to FILE.", save_ring);
}
