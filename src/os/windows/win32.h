/* What the files of this folder share. */
#ifndef GPULAP_OS_WINDOWS_WIN32_H
#define GPULAP_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define GPULAP_WIN32_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Sets errno from GetLastError, and returns -1. */
int gpulap_win32_fail(void);

/* These return text to be freed, or NULL with the cause in errno. */
wchar_t *gpulap_win32_widen(const char *text);
char *gpulap_win32_narrow(const wchar_t *text);
/* It may be longer than MAX_PATH. */
wchar_t *gpulap_win32_widen_path(const char *path);
char *gpulap_win32_path_of(HANDLE file);
char *gpulap_win32_executable(void);

/* CreateFileW, in nobody's way. NULL, with the cause in errno, on failure. */
HANDLE gpulap_win32_open(const char *path, DWORD rights, DWORD creation, DWORD flags);
HANDLE gpulap_win32_handle_of(int descriptor);

/* Windows enforces its locks, so each is on a byte that no file reaches. */
typedef enum gpulap_win32_lock {
    GPULAP_WIN32_LOCK_OF_FLOCK,
    GPULAP_WIN32_LOCK_OF_APPEND
} gpulap_win32_lock;
OVERLAPPED gpulap_win32_lock_byte(gpulap_win32_lock lock);

/* Rounded up. */
DWORD gpulap_win32_milliseconds(int64_t duration_ns);

#endif
