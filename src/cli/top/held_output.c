#include "cli/top/held_output.h"

#include "cli/cli.h"
#include "os/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096
};

bool gpulap_held_output_start(gpulap_held_output *held, const char *capture_path)
{
    held->path = gpulap_cli_format("%s.output.XXXXXX", capture_path);
    held->file = mkostemp(held->path, O_CLOEXEC);
    bool has_started = held->file >= 0 && gpulap_screen_divert_output(held->file);
    int cause = errno;
    if (!has_started && held->file >= 0) {
        unlink(held->path);
        close(held->file);
    }
    if (!has_started) {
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
    int write_error = gpulap_screen_restore_output();
    if (replay(held->file)) {
        unlink(held->path);
    } else {
        gpulap_cli_message("the program's output is in %s", held->path);
    }
    if (write_error) {
        gpulap_cli_message("some of the program's output is lost: cannot write '%s': %s", held->path,
                           strerror(write_error));
    }
    close(held->file);
    free(held->path);
}
