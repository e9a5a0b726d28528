#include "os/windows/win32.h"

int gpulap_win32_fail(void)
{
    static const struct {
        DWORD error;
        int cause;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_INVALID_PARAMETER, EINVAL},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_ACCESS_DENIED, EACCES},
        {740, EACCES}, /* ERROR_ELEVATION_REQUIRED, which MinGW lacks */
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_LOCK_VIOLATION, EWOULDBLOCK},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_NOT_SAME_DEVICE, EXDEV},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {1295, ENOSPC}, /* ERROR_DISK_QUOTA_EXCEEDED, likewise */
        {ERROR_FILE_TOO_LARGE, EFBIG},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
        {ERROR_INVALID_HANDLE, EBADF},
        {ERROR_BROKEN_PIPE, EPIPE},
        {ERROR_NO_DATA, EPIPE},
        {ERROR_BAD_EXE_FORMAT, ENOEXEC},
        {ERROR_EXE_MACHINE_TYPE_MISMATCH, ENOEXEC},
    };
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        errno = causes[i].error == error ? causes[i].cause : errno;
    }
    return -1;
}

wchar_t *gpulap_win32_widen(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = calloc((size_t)count + 1, sizeof *wide);
    if (wide) {
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    }
    return wide;
}

char *gpulap_win32_narrow(const wchar_t *text)
{
    int count = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = calloc((size_t)count + 1, 1);
    if (narrow) {
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, count, NULL, NULL);
    }
    return narrow;
}

/* What stands for the start of a path, C: or \\host, where there is no limit on its length. */
static const wchar_t drive_prefix[] = L"\\\\?\\";
static const wchar_t host_prefix[] = L"\\\\?\\UNC";
enum {
    DRIVE_PREFIX_LENGTH = sizeof drive_prefix / sizeof *drive_prefix - 1,
    HOST_PREFIX_LENGTH = sizeof host_prefix / sizeof *host_prefix - 1,
    SHORT_PATH_LENGTH = MAX_PATH - 12 /* the limit for a folder */
};

wchar_t *gpulap_win32_widen_path(const char *path)
{
    wchar_t *wide = gpulap_win32_widen(path);
    DWORD count = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;
    if (count < SHORT_PATH_LENGTH || wcsncmp(wide, drive_prefix, DRIVE_PREFIX_LENGTH) == 0) {
        return wide;
    }
    wchar_t *whole = calloc(count + HOST_PREFIX_LENGTH, sizeof *whole);
    if (whole) {
        wchar_t *full = whole + HOST_PREFIX_LENGTH;
        GetFullPathNameW(wide, count, full, NULL);
        bool is_remote = full[0] == L'\\';
        size_t prefix_length = is_remote ? HOST_PREFIX_LENGTH : DRIVE_PREFIX_LENGTH;
        wmemcpy(whole, host_prefix, prefix_length);
        wmemmove(whole + prefix_length, full + is_remote, count - is_remote);
    }
    free(wide);
    return whole;
}

char *gpulap_win32_path_of(HANDLE file)
{
    DWORD count = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    wchar_t *wide = count ? calloc(count + 1, sizeof *wide) : NULL;
    char *path = NULL;
    if (!wide || !GetFinalPathNameByHandleW(file, wide, count + 1, 0)) {
        gpulap_win32_fail();
    } else if (wcsncmp(wide, host_prefix, HOST_PREFIX_LENGTH) == 0) {
        wide[HOST_PREFIX_LENGTH - 1] = L'\\';
        path = gpulap_win32_narrow(wide + HOST_PREFIX_LENGTH - 1);
    } else {
        path = gpulap_win32_narrow(wide + DRIVE_PREFIX_LENGTH);
    }
    free(wide);
    return path;
}

char *gpulap_win32_executable(void)
{
    wchar_t *wide = calloc(UNICODE_STRING_MAX_CHARS + 1, sizeof *wide);
    char *path = wide && GetModuleFileNameW(NULL, wide, UNICODE_STRING_MAX_CHARS) ? gpulap_win32_narrow(wide) : NULL;
    free(wide);
    return path;
}

HANDLE gpulap_win32_open(const char *path, DWORD rights, DWORD creation, DWORD flags)
{
    wchar_t *wide = gpulap_win32_widen_path(path);
    HANDLE file = wide ? CreateFileW(wide, rights, GPULAP_WIN32_SHARE_ALL, NULL, creation, flags, NULL) : NULL;
    if (file == INVALID_HANDLE_VALUE) {
        file = NULL;
        gpulap_win32_fail();
        DWORD attributes = GetFileAttributesW(wide);
        if (errno == EACCES && attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY)) {
            errno = EISDIR;
        }
    }
    free(wide);
    return file;
}

HANDLE gpulap_win32_handle_of(int descriptor)
{
    return descriptor < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(descriptor);
}

OVERLAPPED gpulap_win32_lock_byte(gpulap_win32_lock lock)
{
    return (OVERLAPPED){.Offset = lock, .OffsetHigh = INT32_MAX};
}

DWORD gpulap_win32_milliseconds(int64_t duration_ns)
{
    int64_t duration_ms = duration_ns > 0 ? (duration_ns - 1) / 1000000 + 1 : 0;
    return duration_ms < INFINITE ? (DWORD)duration_ms : INFINITE - 1;
}
