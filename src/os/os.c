#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_S = 1000000000
};

struct gpulap_os_file {
    int descriptor;
    struct stat identity;
    char real_path[PATH_MAX];
};

int64_t gpulap_os_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

void gpulap_os_sleep_ns(int64_t duration_ns)
{
    struct timespec left = {.tv_sec = duration_ns / NS_PER_S, .tv_nsec = duration_ns % NS_PER_S};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

uint32_t gpulap_os_process_id(void)
{
    return (uint32_t)getpid();
}

const char *gpulap_os_program_name(void)
{
    return program_invocation_short_name;
}

uint64_t gpulap_os_unique_id(void)
{
    uint64_t random = 0;
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    return random ^ (uint64_t)gpulap_os_now_ns() ^ (uint64_t)getpid() << 40;
}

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

gpulap_os_file *gpulap_os_file_replace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return gpulap_os_file_append(path);
    }
    /* A link stays, and leads to the new file. */
    char real_path[PATH_MAX];
    char previous_path[PATH_MAX + sizeof ".prev"];
    if (!realpath(path, real_path)) {
        return NULL;
    }
    snprintf(previous_path, sizeof previous_path, "%s.prev", real_path);
    return rename(real_path, previous_path) == 0 ? gpulap_os_file_append(real_path) : NULL;
}

bool gpulap_os_file_is_same(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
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
