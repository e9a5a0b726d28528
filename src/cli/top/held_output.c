#include "cli/top/held_output.h"

#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096,
    WAIT_MS = 50,
    LAST_BLOCKS = 64 /* more than a terminal buffers; a process that was left running may never stop */
};

static bool copy_block(gpulap_held_output *held)
{
    char block[BLOCK_BYTES];
    ssize_t count = read(held->master, block, sizeof block);
    errno = ENOSPC; /* the cause of a short write */
    if (count > 0 && write(held->file, block, (size_t)count) != count) {
        held->write_error = errno;
    }
    return count > 0;
}

static void *copy_output(void *user)
{
    gpulap_held_output *held = user;
    while (!held->is_stopping) {
        if (!copy_block(held)) {
            poll(&(struct pollfd){.fd = held->master, .events = POLLIN}, 1, WAIT_MS);
        }
    }
    for (int i = 0; i < LAST_BLOCKS && copy_block(held); i++) {
    }
    return NULL;
}

static int open_terminal(gpulap_held_output *held)
{
    held->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    int terminal = held->master >= 0 && unlockpt(held->master) == 0
                       ? open(ptsname(held->master), O_RDWR | O_NOCTTY | O_CLOEXEC)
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

bool gpulap_held_output_start(gpulap_held_output *held, const char *capture_path)
{
    *held = (gpulap_held_output){.path = gpulap_cli_format("%s.output.XXXXXX", capture_path), .master = -1};
    held->file = mkostemp(held->path, O_CLOEXEC);
    int terminal = held->file >= 0 ? open_terminal(held) : -1;
    int nothing = terminal >= 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    bool has_started = nothing >= 0 && gpulap_thread_start(&held->thread, copy_output, held);
    int cause = errno;
    for (int standard = STDIN_FILENO; has_started && standard <= STDERR_FILENO; standard++) {
        held->originals[standard] = isatty(standard) ? fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
        if (held->originals[standard] >= 0) {
            dup2(standard == STDIN_FILENO ? nothing : terminal, standard);
        }
    }
    close(terminal);
    close(nothing);
    if (!has_started) {
        unlink(held->path);
        close(held->file);
        close(held->master);
        free(held->path);
    }
    errno = cause;
    return has_started;
}

void gpulap_held_output_last_line(const gpulap_held_output *held, char line[GPULAP_HELD_LINE_BYTES])
{
    char tail[GPULAP_HELD_LINE_BYTES - 1];
    struct stat file = {0};
    fstat(held->file, &file);
    off_t offset = file.st_size > (off_t)sizeof tail ? file.st_size - (off_t)sizeof tail : 0;
    ssize_t end = pread(held->file, tail, sizeof tail, offset);
    while (end > 0 && strchr("\r\n", tail[end - 1])) {
        end--;
    }
    ssize_t start = end;
    while (start > 0 && !strchr("\r\n", tail[start - 1])) {
        start--;
    }
    snprintf(line, GPULAP_HELD_LINE_BYTES, "%.*s", (int)(end - start), end > 0 ? tail + start : "");
}

static bool replay(int file)
{
    char block[BLOCK_BYTES];
    char last = '\n';
    ssize_t count = 0;
    for (off_t offset = 0; (count = pread(file, block, sizeof block, offset)) > 0; offset += count) {
        (void)fwrite(block, 1, (size_t)count, stdout);
        last = block[count - 1];
    }
    fputs(last == '\n' ? "" : "\n", stdout);
    return count == 0 && fflush(stdout) == 0 && !ferror(stdout);
}

void gpulap_held_output_release(gpulap_held_output *held)
{
    held->is_stopping = true;
    gpulap_thread_join(held->thread);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        if (held->originals[standard] >= 0) {
            dup2(held->originals[standard], standard);
            close(held->originals[standard]);
        }
    }
    if (replay(held->file)) {
        unlink(held->path);
    } else {
        gpulap_cli_message("the program's output is in %s", held->path);
    }
    if (held->write_error) {
        gpulap_cli_message("some of the program's output is lost: cannot write '%s': %s", held->path,
                           strerror(held->write_error));
    }
    close(held->file);
    close(held->master);
    free(held->path);
}
