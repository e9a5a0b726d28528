#include "os/process.h"

#include "os/os.h"
#include "os/posix/flavour.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE_STEPS = 50,
    GRACE_STEP_NS = 10000000
};

/* As this process got them, for the program. */
static sigset_t original_mask;
static struct sigaction original_child_action;

static sigset_t passed_on_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        sigaddset(&set, numbers[i]);
    }
    return set;
}

void gpulap_os_process_prepare(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            (void)!open("/dev/null", O_RDWR | O_CLOEXEC);
        }
    }
    sigset_t held = passed_on_signals();
    sigaddset(&held, SIGCHLD);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, &original_mask);
    /* While SIGCHLD is ignored, the kernel throws exit statuses away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_child_action);
    /* Adopting orphans is how to learn that a launcher left the real program running. */
    gpulap_flavour_expect_children();
}

/* Not posix_spawn, which can neither ignore SIGCHLD again nor run a script that has no #! line. */
static int start(char *const *arguments, pid_t *child)
{
    int failure_pipe[2];
    if (pipe(failure_pipe) != 0) {
        return errno;
    }
    fcntl(failure_pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(failure_pipe[1], F_SETFD, FD_CLOEXEC);
    *child = fork();
    int cause = *child < 0 ? errno : 0;
    if (*child == 0) {
        sigaction(SIGCHLD, &original_child_action, NULL);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        execvp(arguments[0], arguments);
        cause = errno;
        (void)!write(failure_pipe[1], &cause, sizeof cause);
        _exit(127);
    }
    close(failure_pipe[1]);
    if (read(failure_pipe[0], &cause, sizeof cause) > 0) {
        waitpid(*child, NULL, 0);
    }
    close(failure_pipe[0]);
    return cause;
}

/* Many programs take a second Ctrl-C as an order to quit without cleaning up. */
static bool child_has_it_already(int number, gpulap_sender sender, pid_t child)
{
    if (sender != GPULAP_SENDER_TERMINAL) {
        return sender == GPULAP_SENDER_CHILD;
    }
    /* A terminal signals its whole foreground group, but tells only the session's leader of a hang-up. */
    return getpgid(child) == getpgrp() && !(number == SIGHUP && getsid(0) == getpid());
}

/* Reaps every child that has exited, adopted ones too. True if `child` was among them. */
static bool reap(pid_t child, gpulap_os_exit *outcome)
{
    bool has_exited = false;
    int status = 0;
    pid_t reaped;
    while ((reaped = waitpid(-1, &status, WNOHANG)) > 0) {
        if (reaped == child) {
            has_exited = true;
            outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            outcome->status = outcome->signal ? 128 + outcome->signal : WEXITSTATUS(status);
            outcome->was_interrupted = outcome->status == 128 + SIGINT || outcome->status == 128 + SIGTERM;
        }
    }
    outcome->left_processes = reaped == 0;
    return has_exited;
}

int gpulap_os_process_run(char *const *arguments, void (*before_stop)(void *user), void *user, gpulap_os_exit *outcome)
{
    pid_t child = -1;
    int cause = start(arguments, &child);
    if (cause || child < 0) {
        return cause;
    }
    sigset_t awaited = passed_on_signals();
    sigaddset(&awaited, SIGCHLD);
    while (!reap(child, outcome)) {
        gpulap_sender sender = GPULAP_SENDER_OTHER;
        int number = gpulap_flavour_await_signal(&awaited, child, &sender);
        if (number > 0 && number != SIGCHLD && !child_has_it_already(number, sender, child)) {
            if (number != SIGUSR1 && number != SIGUSR2) {
                before_stop(user);
            }
            kill(child, number);
        }
    }
    /* Wrappers such as xvfb-run kill their helpers on the way out, and do not wait for them. */
    for (int step = 0; step < GRACE_STEPS && outcome->left_processes; step++) {
        gpulap_os_sleep_ns(GRACE_STEP_NS);
        reap(-1, outcome);
    }
    return 0;
}

void gpulap_os_process_allow_interrupts(void)
{
    sigset_t signals = passed_on_signals();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction earlier;
        /* Ignoring a signal discards it if it is pending. */
        if (sigismember(&signals, number) == 1 &&
            sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, &earlier) == 0) {
            sigaction(number, &earlier, NULL);
        }
    }
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

char *gpulap_os_process_prefix(void)
{
    char *path = realpath(gpulap_os_process_executable(), NULL);
    char *prefix = path ? strdup(dirname(dirname(path))) : NULL;
    free(path);
    return prefix;
}

void gpulap_os_process_stop_program(void)
{
    kill(getpid(), SIGTERM); /* the main thread passes it on */
}

bool gpulap_os_program_is_data(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) != 0;
}
