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

bool gpulap_os_file_is_same(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
