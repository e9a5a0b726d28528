#include "os/process.h"

#include "os/os.h"
#include "os/windows/console.h"
#include "os/windows/spawn.h"

#include <stdatomic.h>

enum {
    POLL_MS = 20,
    STOPPING_MS = 3000,
    GRACE_STEPS = 50,
    GRACE_STEP_MS = 10
};

static atomic_bool is_asked_to_stop;

/* The console gives Ctrl-C to every process on it. */
static void leave_it_to_program(void)
{
}

void gpulap_os_process_prepare(void)
{
    gpulap_win32_console_catch(leave_it_to_program);
}

/* There is no SIGTERM. A program on this console gets Ctrl-C, and any that goes on is killed. */
static void stop(const gpulap_win32_job *job)
{
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    if (!gpulap_win32_job_wait(job, STOPPING_MS)) {
        gpulap_win32_job_kill(job);
    }
}

int gpulap_os_process_run(char *const *arguments, void (*before_stop)(void *user), void *user, gpulap_os_exit *outcome)
{
    gpulap_win32_spawn_desc desc = {.arguments = (const char *const *)arguments};
    for (int descriptor = STDERR_FILENO + 1; descriptor < GPULAP_WIN32_PASSED_DESCRIPTORS; descriptor++) {
        HANDLE file = gpulap_win32_handle_of(descriptor);
        DWORD flags = 0;
        bool was_given =
            file != INVALID_HANDLE_VALUE && GetHandleInformation(file, &flags) && flags & HANDLE_FLAG_INHERIT;
        desc.files[descriptor] = was_given ? file : NULL;
    }
    gpulap_win32_console_use_utf8(false);
    gpulap_win32_job job;
    int cause = gpulap_win32_spawn(&desc, &job);
    while (!cause && !gpulap_win32_job_wait(&job, POLL_MS)) {
        if (atomic_exchange(&is_asked_to_stop, false)) {
            before_stop(user);
            stop(&job);
        }
    }
    gpulap_win32_console_use_utf8(true);
    if (cause) {
        return cause;
    }
    for (int step = 0; step < GRACE_STEPS && !gpulap_win32_job_is_empty(&job); step++) {
        Sleep(GRACE_STEP_MS);
    }
    outcome->left_processes = !gpulap_win32_job_is_empty(&job);
    DWORD code = gpulap_win32_job_close(&job);
    outcome->status = (int)code;
    outcome->was_interrupted = code == CONTROL_C_EXIT;
    return 0;
}

void gpulap_os_process_allow_interrupts(void)
{
    gpulap_win32_console_catch(NULL);
}

void gpulap_os_process_stop_program(void)
{
    is_asked_to_stop = true;
}

/* Here the parent sees to that, with a job. */
void gpulap_os_process_tie_to_parent(void)
{
}

const char *gpulap_os_process_executable(void)
{
    static const char *path;
    path = path ? path : gpulap_win32_executable();
    return path ? path : "gpulap";
}

char *gpulap_os_process_prefix(void)
{
    char *path = realpath(gpulap_os_process_executable(), NULL);
    for (int level = 0; path && level < 2; level++) {
        size_t length = (size_t)(gpulap_os_path_name(path) - path);
        path[length ? length - 1 : 0] = '\0';
    }
    return path;
}

void gpulap_os_stream_forgo_locks(FILE *stream)
{
    (void)stream;
}

char *gpulap_os_process_path_of(int descriptor)
{
    return gpulap_win32_path_of(gpulap_win32_handle_of(descriptor));
}

/* Windows does not list a process's files, but one that started after the last write is not the writer. */
bool gpulap_os_process_may_have_open(uint32_t process_id, int descriptor)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, process_id);
    if (!process) {
        return GetLastError() == ERROR_ACCESS_DENIED;
    }
    FILETIME started;
    FILETIME written;
    FILETIME unused;
    bool may_have_it = WaitForSingleObject(process, 0) == WAIT_TIMEOUT &&
                       (!GetProcessTimes(process, &started, &unused, &unused, &unused) ||
                        !GetFileTime(gpulap_win32_handle_of(descriptor), NULL, NULL, &written) ||
                        CompareFileTime(&started, &written) <= 0);
    CloseHandle(process);
    return may_have_it;
}
