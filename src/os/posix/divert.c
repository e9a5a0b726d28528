/* The program gets a terminal of its own, so it buffers and colours its output as usual, and a thread copies that. */
#include "os/screen.h"
#include "os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096,
    WAIT_MS = 50,
    LAST_BLOCKS = 64 /* more than a terminal buffers; a process that was left running may never stop */
};

static struct {
    int file;
    int master;
    int originals[3]; /* of the standard descriptors; -1 for one that is no terminal */
    int write_error;
    gpulap_thread thread;
    atomic_bool is_stopping;
} held;

static bool copy_block(void)
{
    char block[BLOCK_BYTES];
    ssize_t count = read(held.master, block, sizeof block);
    errno = ENOSPC; /* the cause of a short write */
    if (count > 0 && write(held.file, block, (size_t)count) != count) {
        held.write_error = errno;
    }
    return count > 0;
}

static void *copy_output(void *unused)
{
    while (!held.is_stopping) {
        if (!copy_block()) {
            poll(&(struct pollfd){.fd = held.master, .events = POLLIN}, 1, WAIT_MS);
        }
    }
    for (int i = 0; i < LAST_BLOCKS && copy_block(); i++) {
    }
    return unused;
}

static int open_terminal(void)
{
    held.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    int terminal = held.master >= 0 && grantpt(held.master) == 0 && unlockpt(held.master) == 0
                       ? open(ptsname(held.master), O_RDWR | O_NOCTTY | O_CLOEXEC)
                       : -1;
    struct termios modes;
    struct winsize window;
    if (terminal >= 0 && tcgetattr(terminal, &modes) == 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(terminal, TCSANOW, &modes);
        ioctl(terminal, TIOCSWINSZ, &window);
    }
    return terminal;
}

bool gpulap_screen_divert_output(int file)
{
    held.file = file;
    held.is_stopping = false;
    int terminal = open_terminal();
    int nothing = terminal >= 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    bool has_started = nothing >= 0 && gpulap_thread_start(&held.thread, copy_output, NULL);
    int cause = errno;
    for (int standard = STDIN_FILENO; has_started && standard <= STDERR_FILENO; standard++) {
        held.originals[standard] = isatty(standard) ? fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
        if (held.originals[standard] >= 0) {
            dup2(standard == STDIN_FILENO ? nothing : terminal, standard);
        }
    }
    close(terminal);
    close(nothing);
    if (!has_started) {
        close(held.master);
    }
    errno = cause;
    return has_started;
}

int gpulap_screen_restore_output(void)
{
    held.is_stopping = true;
    gpulap_thread_join(held.thread);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        if (held.originals[standard] >= 0) {
            dup2(held.originals[standard], standard);
            close(held.originals[standard]);
        }
    }
    close(held.master);
    return held.write_error;
}
