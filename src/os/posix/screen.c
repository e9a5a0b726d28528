#include "os/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static const int caught_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                                     SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU, SIGTSTP};
#define CAUGHT_COUNT (sizeof caught_signals / sizeof caught_signals[0])

static int terminal = -1;
static struct termios found_modes;
static volatile sig_atomic_t is_entered;
static bool has_keys;

static void put(const char *bytes)
{
    for (size_t left_bytes = strlen(bytes); left_bytes > 0;) {
        ssize_t written = write(terminal, bytes, left_bytes);
        if (written < 0 && errno != EINTR) {
            return;
        }
        bytes += written > 0 ? written : 0;
        left_bytes -= written > 0 ? (size_t)written : 0;
    }
}

static void leave(void)
{
    if (is_entered) {
        put(GPULAP_SCREEN_LEAVE);
        tcsetattr(terminal, TCSANOW, &found_modes);
        is_entered = false;
    }
}

static void enter(void)
{
    pid_t foreground = tcgetpgrp(terminal);
    if (is_entered || (foreground >= 0 && foreground != getpgrp()) || tcgetattr(terminal, &found_modes) != 0) {
        return;
    }
    is_entered = true;
    struct termios modes = found_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 0;
    modes.c_cc[VTIME] = 0;
    tcsetattr(terminal, TCSANOW, &modes);
    put(GPULAP_SCREEN_ENTER);
}

/* Returns only after Ctrl-Z and fg. The next page then takes the terminal again. */
static void leave_and_obey(int number)
{
    int cause = errno;
    leave();
    struct sigaction ours;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    (void)raise(number);
    sigaction(number, &ours, NULL);
    errno = cause;
}

static void swap_handlers(void (*from)(int), void (*to)(int))
{
    for (size_t i = 0; i < CAUGHT_COUNT; i++) {
        struct sigaction action;
        if (sigaction(caught_signals[i], NULL, &action) == 0 && action.sa_handler == from) {
            sigaction(caught_signals[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_NODEFER | SA_RESTART},
                      NULL);
        }
    }
}

bool gpulap_screen_open(void)
{
    const char *kind = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || (kind && strcmp(kind, "dumb") == 0)) {
        return false;
    }
    terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (terminal < 0) {
        return false;
    }
    has_keys = true;
    swap_handlers(SIG_DFL, leave_and_obey);
    static bool leaves_at_exit;
    leaves_at_exit = leaves_at_exit || atexit(leave) == 0;
    return true;
}

void gpulap_screen_close(void)
{
    leave();
    swap_handlers(leave_and_obey, SIG_DFL);
    close(terminal);
    terminal = -1;
}

gpulap_screen_size gpulap_screen_measure(void)
{
    struct winsize window = {0};
    ioctl(terminal, TIOCGWINSZ, &window);
    return (gpulap_screen_size){window.ws_col ? window.ws_col : 80, window.ws_row ? window.ws_row : 24};
}

int gpulap_screen_columns_of(FILE *out)
{
    struct winsize window = {0};
    return ioctl(fileno(out), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

void gpulap_screen_write(const char *text)
{
    enter();
    if (is_entered) {
        put(text);
    }
}

void gpulap_screen_take_suspension(bool takes_it)
{
    sigset_t suspension;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    pthread_sigmask(takes_it ? SIG_UNBLOCK : SIG_BLOCK, &suspension, NULL);
}

char gpulap_screen_read_key(int wait_ms)
{
    struct pollfd keys = {.fd = is_entered && has_keys ? terminal : -1, .events = POLLIN};
    char key = 0;
    if (poll(&keys, 1, wait_ms) > 0 && is_entered && read(terminal, &key, 1) != 1) {
        has_keys = !(keys.revents & ~POLLIN) && errno != EBADF;
    }
    return key;
}
