/* POSIX's calls on open files. */
#include "os/os.h"
#include "os/windows/win32.h"

#include <limits.h>
#include <sys/file.h>

static int adopt(HANDLE file, int flags)
{
    int descriptor = file ? _open_osfhandle((intptr_t)file, (flags & O_APPEND) | O_BINARY | O_NOINHERIT) : -1;
    if (file && descriptor < 0) {
        CloseHandle(file);
    }
    return descriptor;
}

static DWORD creation_of(int flags)
{
    if (!(flags & O_CREAT)) {
        return flags & O_TRUNC ? TRUNCATE_EXISTING : OPEN_EXISTING;
    }
    return flags & O_EXCL ? CREATE_NEW : flags & O_TRUNC ? CREATE_ALWAYS : OPEN_ALWAYS;
}

int open(const char *path, int flags, ...)
{
    DWORD rights = (flags & O_WRONLY ? 0 : GENERIC_READ) | (flags & (O_WRONLY | O_RDWR) ? GENERIC_WRITE : 0);
    DWORD options = flags & O_TEMPORARY ? FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY : 0;
    return adopt(gpulap_win32_open(path, rights | FILE_READ_ATTRIBUTES, creation_of(flags), options), flags);
}

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file && descriptor >= 0) {
        close(descriptor);
    }
    return file;
}

FILE *fopen(const char *path, const char *mode)
{
    int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    flags |= *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0;
    const char plain_mode[] = {*mode, 'b', flags & O_RDWR ? '+' : 0, 0};
    return stream_of(open(path, flags), plain_mode);
}

/* Fills in the six Xs at the pattern's end until `create` finds the name free. */
static int create_unique(char *pattern, int (*create)(const char *path, int flags), int flags)
{
    int result = 0;
    do {
        sprintf(pattern + strlen(pattern) - strlen("XXXXXX"), "%06x", (unsigned)gpulap_os_unique_id() & 0xffffff);
        result = create(pattern, flags);
    } while (result < 0 && errno == EEXIST);
    return result;
}

static int create_file(const char *path, int flags)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | flags);
}

int mkstemp(char *pattern)
{
    return create_unique(pattern, create_file, 0);
}

char *mkdtemp(char *pattern)
{
    return create_unique(pattern, mkdir, 0) == 0 ? pattern : NULL;
}

/* Microsoft's is made in the root of the drive, where few may write. */
FILE *tmpfile(void)
{
    char *pattern = NULL;
    if (asprintf(&pattern, "%s\\gpulap-XXXXXX", gpulap_os_temporary_folder()) < 0) {
        return NULL;
    }
    int descriptor = create_unique(pattern, create_file, O_TEMPORARY);
    free(pattern);
    return stream_of(descriptor, "wb+");
}

static unsigned at_most_int(size_t size_bytes)
{
    return size_bytes < INT_MAX ? (unsigned)size_bytes : INT_MAX;
}

ssize_t read(int descriptor, void *bytes, size_t size_bytes)
{
    return _read(descriptor, bytes, at_most_int(size_bytes));
}

ssize_t pread(int descriptor, void *bytes, size_t size_bytes, off_t offset)
{
    off_t position = _telli64(descriptor);
    ssize_t count = _lseeki64(descriptor, offset, SEEK_SET) < 0 ? -1 : read(descriptor, bytes, size_bytes);
    _lseeki64(descriptor, position, SEEK_SET);
    return count;
}

ssize_t write(int descriptor, const void *bytes, size_t size_bytes)
{
    return _write(descriptor, bytes, at_most_int(size_bytes));
}

int flock(int descriptor, int operation)
{
    OVERLAPPED byte = gpulap_win32_lock_byte(GPULAP_WIN32_LOCK_OF_FLOCK);
    DWORD flags =
        (operation & LOCK_EX ? LOCKFILE_EXCLUSIVE_LOCK : 0U) | (operation & LOCK_NB ? LOCKFILE_FAIL_IMMEDIATELY : 0U);
    return LockFileEx(gpulap_win32_handle_of(descriptor), flags, 0, 1, 0, &byte) ? 0 : gpulap_win32_fail();
}

static int describe(HANDLE file, struct stat *status)
{
    const uint64_t ticks_per_s = 10000000;
    const time_t seconds_before_1970 = 11644473600;
    DWORD type = GetFileType(file);
    *status = (struct stat){.st_mode = type == FILE_TYPE_CHAR ? S_IFCHR : S_IFIFO};
    BY_HANDLE_FILE_INFORMATION facts;
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
        return 0;
    }
    if (!GetFileInformationByHandle(file, &facts)) {
        return gpulap_win32_fail();
    }
    uint64_t written = (uint64_t)facts.ftLastWriteTime.dwHighDateTime << 32 | facts.ftLastWriteTime.dwLowDateTime;
    *status = (struct stat){
        .st_dev = facts.dwVolumeSerialNumber,
        .st_ino = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
        .st_mode = (mode_t)((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG) |
                            (facts.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666)),
        .st_size = (off_t)((uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow),
        .st_mtime = (time_t)(written / ticks_per_s) - seconds_before_1970,
    };
    return 0;
}

int fstat(int descriptor, struct stat *status)
{
    return describe(gpulap_win32_handle_of(descriptor), status);
}

int stat(const char *path, struct stat *status)
{
    HANDLE file = gpulap_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file) {
        return -1;
    }
    int result = describe(file, status);
    CloseHandle(file);
    return result;
}
