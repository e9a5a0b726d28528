#include "os/child.h"

#include "os/interrupts.h"
#include "os/os.h"
#include "os/windows/console.h"
#include "os/windows/spawn.h"

#include <stdatomic.h>

enum {
    POLL_MS = 5
};

int gpulap_os_child_run(const gpulap_os_child *child, gpulap_os_exit *outcome)
{
    HANDLE log = gpulap_win32_handle_of(fileno(child->log));
    gpulap_win32_spawn_desc desc = {child->arguments, {NULL, log, log}, .is_tied = true};
    desc.files[child->results_descriptor] = gpulap_win32_handle_of(fileno(child->results));
    gpulap_win32_job job;
    int cause = gpulap_win32_spawn(&desc, &job);
    if (cause) {
        return cause;
    }
    for (int64_t start_ns = gpulap_os_now_ns(); !cause && !gpulap_win32_job_wait(&job, POLL_MS);) {
        if (gpulap_os_now_ns() - start_ns > child->limit_ns || gpulap_os_interrupts_are_pending()) {
            gpulap_win32_job_kill(&job);
            cause = ETIMEDOUT;
        }
    }
    outcome->status = (int)gpulap_win32_job_close(&job);
    return cause;
}

static atomic_int interrupt_count;

/* The console tells the running group itself. */
static void count_interrupt(void)
{
    interrupt_count++;
}

void gpulap_os_group_catch_interrupts(void)
{
    gpulap_win32_console_catch(count_interrupt);
}

bool gpulap_os_group_was_interrupted(void)
{
    return interrupt_count > 0;
}

int64_t gpulap_os_group_run(const char *const *arguments, FILE *log, uint32_t limit_s)
{
    HANDLE nothing = gpulap_win32_open("NUL", GENERIC_READ, OPEN_EXISTING, 0);
    HANDLE output = gpulap_win32_handle_of(fileno(log));
    gpulap_win32_job job;
    int cause = gpulap_win32_spawn(&(gpulap_win32_spawn_desc){arguments, {nothing, output, output}, false}, &job);
    CloseHandle(nothing);
    if (cause) {
        errno = cause;
        return -1;
    }
    int64_t deadline_ns = limit_s ? gpulap_os_now_ns() + limit_s * INT64_C(1000000000) : INT64_MAX;
    bool is_overdue = false;
    while (interrupt_count < 2 && !is_overdue && !gpulap_win32_job_wait(&job, POLL_MS)) {
        is_overdue = gpulap_os_now_ns() >= deadline_ns;
    }
    if (interrupt_count || is_overdue) {
        gpulap_win32_job_kill(&job);
    }
    int64_t status = gpulap_win32_job_close(&job);
    errno = ETIMEDOUT;
    return is_overdue ? -1 : status;
}
