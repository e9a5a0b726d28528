/* What can be said of paths in the same way on every system. */
#include "os/os.h"
#include "os/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *gpulap_os_path_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, GPULAP_OS_FOLDER_SEPARATORS));) {
        path = separator + 1;
    }
    return path;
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

char *gpulap_os_file_retire(const char *path, const char *capture_path)
{
    size_t capacity_bytes = strlen(capture_path) + sizeof ".prev.4294967295";
    char *free_path = malloc(capacity_bytes);
    struct stat status;
    for (unsigned number = 1; free_path && (number == 1 || lstat(free_path, &status) == 0); number++) {
        snprintf(free_path, capacity_bytes, "%s.prev.%u", capture_path, number);
    }
    if (free_path && rename(path, free_path) != 0) {
        free(free_path);
        return NULL;
    }
    return free_path;
}

bool gpulap_os_file_is_same(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
