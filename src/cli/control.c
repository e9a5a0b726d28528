#include "cli/control.h"

#include "cli/cli.h"
#include "library/control_file.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const int64_t look_interval_ns = 10 * 1000 * 1000;
/* For a recording that a script has only just started in the background. */
static const int64_t start_wait_ns = 1000 * 1000 * 1000;
static const int64_t save_wait_ns = 5000LL * 1000 * 1000;
/* From the first ring that is written, for those of the other APIs and processes. */
static const int64_t other_rings_wait_ns = 100 * 1000 * 1000;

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

static gpulap_control *reach(const char *path, gpulap_os_shared **file)
{
    int64_t deadline_ns = gpulap_os_now_ns() + start_wait_ns;
    gpulap_control *control;
    while (!(control = gpulap_control_file_open(path, NULL, file)) && errno == ESRCH &&
           gpulap_os_now_ns() < deadline_ns) {
        gpulap_os_sleep_ns(look_interval_ns);
    }
    return control;
}

/* `act` returns NULL, or why it cannot. */
static int steer(int count, char **arguments, const char *name, const char *description,
                 const char *(*act)(gpulap_control *control, const char *path))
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
    gpulap_control *control = reach(files[0], &file);
    if (!control) {
        return explain_failure(files[0]);
    }
    const char *refusal = act(control, files[0]);
    gpulap_os_shared_close(file);
    if (refusal) {
        gpulap_cli_message("cannot %s '%s': %s", name, files[0], refusal);
    }
    return refusal ? GPULAP_EXIT_USAGE : GPULAP_EXIT_OK;
}

static const char *pause_recording(gpulap_control *control, const char *path)
{
    (void)path;
    gpulap_control_lock(control);
    gpulap_control_pause(control, true, gpulap_os_now_ns());
    gpulap_control_unlock(control);
    return NULL;
}

static const char *resume_recording(gpulap_control *control, const char *path)
{
    (void)path;
    gpulap_control_lock(control);
    bool is_over = gpulap_control_is_over(control);
    gpulap_control_pause(control, false, gpulap_os_now_ns());
    gpulap_control_unlock(control);
    return is_over ? "its last window has closed; with --paused, each resume opens another" : NULL;
}

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* Waits for the write, since the next step is often to read the capture or to kill the program. */
static const char *save_ring(gpulap_control *control, const char *path)
{
    if (!control->rules.ring_ns) {
        return "it has no ring, so all of it is being written already";
    }
    off_t size_bytes = size_of(path);
    control->save_requests++;
    for (int64_t deadline_ns = gpulap_os_now_ns() + save_wait_ns; size_of(path) == size_bytes;) {
        if (gpulap_os_now_ns() >= deadline_ns) {
            return "nothing was written in 5 s; the program may be stopped, or may not have used a GPU yet";
        }
        gpulap_os_sleep_ns(look_interval_ns);
    }
    gpulap_os_sleep_ns(other_rings_wait_ns);
    return NULL;
}

void gpulap_cli_save_any_ring(const char *path)
{
    gpulap_os_shared *file;
    gpulap_control *control = gpulap_control_file_open(path, NULL, &file);
    if (control) {
        save_ring(control, path);
        gpulap_os_shared_close(file);
    }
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
