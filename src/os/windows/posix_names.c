/* POSIX's calls on names and folders. */
#include "os/os.h"
#include "os/windows/win32.h"

#include <inttypes.h>

int access(const char *path, int wish)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return -1;
    }
    if ((wish & W_OK) && S_ISREG(status.st_mode) && !(status.st_mode & S_IWUSR)) {
        errno = EACCES;
        return -1;
    }
    return 0;
}

static int call_on(const char *path, BOOL(WINAPI *call)(const wchar_t *path))
{
    wchar_t *wide = gpulap_win32_widen_path(path);
    int result = !wide ? -1 : call(wide) ? 0 : gpulap_win32_fail();
    free(wide);
    return result;
}

int rename(const char *from, const char *to)
{
    wchar_t *wide_from = gpulap_win32_widen_path(from);
    wchar_t *wide_to = gpulap_win32_widen_path(to);
    int result = -1;
    if (wide_from && wide_to) {
        result = MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : gpulap_win32_fail();
    }
    free(wide_to);
    free(wide_from);
    return result;
}

/* A removed file may keep its name for as long as it is open, so it gives that up first. */
int unlink(const char *path)
{
    struct stat status;
    char *aside = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !(status.st_mode & S_IWUSR) ||
        asprintf(&aside, "%.*s.gpulap-%" PRIx64, (int)(gpulap_os_path_name(path) - path), path, gpulap_os_unique_id()) <
            0) {
        return call_on(path, DeleteFileW);
    }
    int result = call_on(rename(path, aside) == 0 ? aside : path, DeleteFileW);
    free(aside);
    return result;
}

static BOOL WINAPI create_folder(const wchar_t *path)
{
    return CreateDirectoryW(path, NULL);
}

int mkdir(const char *path, int mode)
{
    (void)mode;
    return call_on(path, create_folder);
}

int rmdir(const char *path)
{
    return call_on(path, RemoveDirectoryW);
}

char *realpath(const char *path, char *buffer)
{
    HANDLE file = gpulap_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file) {
        return NULL;
    }
    /* Some drivers of RAM disks and shared folders cannot name an open file. */
    char *real = GetFileType(file) == FILE_TYPE_DISK ? gpulap_win32_path_of(file) : NULL;
    CloseHandle(file);
    real = real ? real : strdup(path);
    if (!buffer || !real) {
        return real;
    }
    bool fits = snprintf(buffer, PATH_MAX, "%s", real) < PATH_MAX;
    free(real);
    errno = ENAMETOOLONG;
    return fits ? buffer : NULL;
}

char *getcwd(void *no_buffer, size_t no_size)
{
    (void)no_buffer;
    (void)no_size;
    wchar_t *wide = _wgetcwd(NULL, 0);
    char *folder = wide ? gpulap_win32_narrow(wide) : NULL;
    free(wide);
    return folder;
}

struct DIR {
    HANDLE search;
    WIN32_FIND_DATAW found;
    struct dirent entry;
};

DIR *opendir(const char *path)
{
    char *pattern = NULL;
    if (asprintf(&pattern, "%s\\*", path) < 0) {
        return NULL;
    }
    wchar_t *wide = gpulap_win32_widen_path(pattern);
    DIR *folder = wide ? calloc(1, sizeof *folder) : NULL;
    if (folder && (folder->search = FindFirstFileW(wide, &folder->found)) == INVALID_HANDLE_VALUE) {
        gpulap_win32_fail();
        free(folder);
        folder = NULL;
    }
    free(wide);
    free(pattern);
    return folder;
}

struct dirent *readdir(DIR *folder)
{
    if (folder->entry.d_name && !FindNextFileW(folder->search, &folder->found)) {
        return NULL;
    }
    free(folder->entry.d_name);
    folder->entry.d_name = gpulap_win32_narrow(folder->found.cFileName);
    return folder->entry.d_name ? &folder->entry : NULL;
}

int closedir(DIR *folder)
{
    FindClose(folder->search);
    free(folder->entry.d_name);
    free(folder);
    return 0;
}
