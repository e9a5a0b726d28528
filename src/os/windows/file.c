/* A gpulap_os_file is a handle. */
#include "os/os.h"
#include "os/windows/win32.h"

gpulap_os_file *gpulap_os_file_append(const char *path)
{
    /* A lock needs the right to read, which a pipe may not give. */
    HANDLE file = gpulap_win32_open(path, GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS, 0);
    return file || errno != EACCES ? file : gpulap_win32_open(path, FILE_APPEND_DATA, OPEN_EXISTING, 0);
}

bool gpulap_os_file_write(void *file, const void *bytes, size_t size_bytes)
{
    /* Appends are atomic on NTFS, but not on a network drive or in Wine. */
    OVERLAPPED byte = gpulap_win32_lock_byte(GPULAP_WIN32_LOCK_OF_APPEND);
    bool is_locked = GetFileType(file) == FILE_TYPE_DISK && LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &byte);
    DWORD written = 0;
    for (const char *rest = bytes; size_bytes > 0; rest += written, size_bytes -= written) {
        if (!WriteFile(file, rest, size_bytes < INT32_MAX ? (DWORD)size_bytes : INT32_MAX, &written, NULL)) {
            gpulap_win32_fail();
            break;
        }
    }
    if (is_locked) {
        UnlockFileEx(file, 0, 1, 0, &byte);
    }
    return size_bytes == 0;
}

void gpulap_os_file_close(gpulap_os_file *file)
{
    if (file) {
        CloseHandle(file);
    }
}
