#include "os/child.h"

#include "os/interrupts.h"
#include "os/os.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_NS = 5000000,
    DYING_NS = 1000000000 /* a process that hangs in the kernel may never be gone */
};

static void become(const gpulap_os_child *child)
{
    gpulap_os_process_tie_to_parent();
    int results_copy = dup(fileno(child->results));
    dup2(fileno(child->log), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    dup2(results_copy, child->results_descriptor);
    execv(child->arguments[0], (char *const *)child->arguments);
    fprintf(stderr, "cannot run %s: %s\n", child->arguments[0], strerror(errno));
    _exit(127);
}

static bool wait_for(pid_t id, int64_t limit_ns, int *status)
{
    int64_t start_ns = gpulap_os_now_ns();
    while (waitpid(id, status, WNOHANG) == 0) {
        if (gpulap_os_now_ns() - start_ns > limit_ns || gpulap_os_interrupts_are_pending()) {
            return false;
        }
        gpulap_os_sleep_ns(POLL_NS);
    }
    return true;
}

int gpulap_os_child_run(const gpulap_os_child *child, gpulap_os_exit *outcome)
{
    /* While it is ignored, the kernel throws exit statuses away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pid_t id = fork();
    if (id < 0) {
        return errno;
    }
    if (id == 0) {
        become(child);
    }
    int status = 0;
    bool has_ended = wait_for(id, child->limit_ns, &status);
    if (!has_ended) {
        kill(id, SIGKILL);
        wait_for(id, DYING_NS, &status);
    }
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->status = outcome->signal ? 128 + outcome->signal : WEXITSTATUS(status);
    return has_ended ? 0 : ETIMEDOUT;
}
