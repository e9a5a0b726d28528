#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct gpulap_os_file {
    int descriptor;
    struct stat identity;
    char real_path[PATH_MAX];
};

static bool open_to_append(gpulap_os_file *file, const char *path, int flags)
{
    file->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    return file->descriptor >= 0 && fstat(file->descriptor, &file->identity) == 0;
}

/* A program may close every descriptor, as daemons do, and then get our number for a file of its own. */
static bool is_still_open(const gpulap_os_file *file)
{
    struct stat now;
    return fstat(file->descriptor, &now) == 0 && now.st_dev == file->identity.st_dev &&
           now.st_ino == file->identity.st_ino;
}

gpulap_os_file *gpulap_os_file_append(const char *path)
{
    gpulap_os_file *file = malloc(sizeof *file);
    if (!file || !open_to_append(file, path, O_CREAT)) {
        free(file);
        return NULL;
    }
    if (!realpath(path, file->real_path)) {
        file->real_path[0] = '\0';
    }
    return file;
}

bool gpulap_os_file_write(void *file, const void *bytes, size_t size_bytes)
{
    gpulap_os_file *target = file;
    if (!is_still_open(target) && !open_to_append(target, target->real_path, 0)) {
        return false;
    }
    /* A write comes up short only when the disk is full; the next one then says so. */
    for (const char *rest = bytes; size_bytes > 0;) {
        ssize_t written = write(target->descriptor, rest, size_bytes);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            rest += written;
            size_bytes -= (size_t)written;
        }
    }
    return true;
}

void gpulap_os_file_close(gpulap_os_file *file)
{
    if (file && is_still_open(file)) {
        close(file->descriptor);
    }
    free(file);
}
