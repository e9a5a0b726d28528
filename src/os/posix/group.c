#include "os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

enum {
    DYING_S = 2
};

static volatile sig_atomic_t has_signal;
static volatile sig_atomic_t is_overdue;
static volatile sig_atomic_t running_group;

/* A run has a process group of its own, since a shell passes no signal on to its commands. */
static void interrupt(int number)
{
    (void)number;
    int cause = errno;
    if (running_group) {
        kill(-running_group, has_signal ? SIGKILL : SIGTERM);
    }
    has_signal = 1;
    errno = cause;
}

static void end_overdue_group(int number)
{
    (void)number;
    int cause = errno;
    if (running_group) {
        kill(-running_group, is_overdue ? SIGKILL : SIGTERM);
        is_overdue = 1;
        alarm(DYING_S);
    }
    errno = cause;
}

void gpulap_os_group_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction earlier;
        sigaction(numbers[i], NULL, &earlier);
        if (earlier.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
        }
    }
    /* While it is ignored, the kernel throws exit statuses away. */
    signal(SIGCHLD, SIG_DFL);
}

bool gpulap_os_group_was_interrupted(void)
{
    return has_signal;
}

/* Returns the status as a shell gives it. */
static int wait_for_group(pid_t leader, uint32_t limit_s)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_overdue_group, .sa_flags = SA_RESTART}, NULL);
    is_overdue = 0;
    running_group = leader;
    alarm(limit_s);
    if (has_signal) {
        kill(-leader, SIGTERM);
    }
    /* The leader is reaped last, so that its number cannot be another's by the time of a kill. */
    siginfo_t end = {0};
    waitid(P_PID, (id_t)leader, &end, WEXITED | WNOWAIT);
    running_group = 0;
    alarm(0);
    if (has_signal || is_overdue) {
        kill(-leader, SIGKILL);
    }
    waitpid(leader, NULL, 0);
    if (is_overdue) {
        errno = ETIMEDOUT;
        return -1;
    }
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

int64_t gpulap_os_group_run(const char *const *arguments, FILE *log, uint32_t limit_s)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(log), STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child;
    int cause = posix_spawn(&child, arguments[0], &files, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    errno = cause;
    return cause ? -1 : wait_for_group(child, limit_s);
}
