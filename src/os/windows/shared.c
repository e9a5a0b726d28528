/* No file is needed here: named objects last as long as their users, however those end. The names come from the
 * identity of the other file, which each user keeps open so that no new file can get it. */
#include "os/shared.h"

#include "os/windows/win32.h"

#include <inttypes.h>

struct gpulap_os_shared {
    int beside;
    HANDLE mapping;
    HANDLE claim;
    void *memory; /* after it comes its size */
    char name[96];
};

enum {
    NAME_BYTES = sizeof(gpulap_os_shared) + 32
};

static bool join(gpulap_os_shared *shared, const void *first_bytes, size_t size_bytes)
{
    DWORD whole_bytes = (DWORD)(size_bytes + sizeof size_bytes);
    shared->mapping = OpenFileMappingA(FILE_MAP_WRITE, FALSE, shared->name);
    bool is_new = !shared->mapping;
    if (is_new && !first_bytes) {
        errno = GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ESRCH;
        return false;
    }
    if (is_new) {
        shared->mapping = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, whole_bytes, shared->name);
    }
    if (!shared->mapping) {
        gpulap_win32_fail();
        return false;
    }
    char *memory = shared->memory = MapViewOfFile(shared->mapping, FILE_MAP_WRITE, 0, 0, whole_bytes);
    if (memory && is_new) {
        memcpy(memory, first_bytes, size_bytes);
        memcpy(memory + size_bytes, &size_bytes, sizeof size_bytes);
    }
    errno = is_new ? ENOMEM : EPROTO;
    return memory && memcmp(memory + size_bytes, &size_bytes, sizeof size_bytes) == 0;
}

/* One process at a time comes in, so that none sees the memory before it is filled. */
static bool enter_and_join(gpulap_os_shared *shared, const void *first_bytes, size_t size_bytes)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s door", shared->name);
    HANDLE door = CreateMutexA(NULL, FALSE, name);
    if (!door) {
        gpulap_win32_fail();
        return false;
    }
    WaitForSingleObject(door, INFINITE);
    bool has_joined = join(shared, first_bytes, size_bytes);
    ReleaseMutex(door);
    CloseHandle(door);
    return has_joined;
}

static bool take_name(gpulap_os_shared *shared, const char *beside, const char *suffix, bool creates)
{
    struct stat status;
    if (stat(beside, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = ENOTSUP;
        return false;
    }
    shared->beside = open(beside, O_RDONLY | (creates ? O_CREAT : 0));
    if (shared->beside < 0 || fstat(shared->beside, &status) != 0) {
        errno = errno == ENOENT && !creates ? ESRCH : errno;
        return false;
    }
    snprintf(shared->name, sizeof shared->name, "gpulap %" PRIx64 " %" PRIx64 "%s", status.st_dev, status.st_ino,
             suffix);
    return true;
}

gpulap_os_shared *gpulap_os_shared_open(const char *beside, const char *suffix, const void *first_bytes,
                                        size_t size_bytes)
{
    gpulap_os_shared *shared = malloc(sizeof *shared);
    if (!shared) {
        return NULL;
    }
    *shared = (gpulap_os_shared){.beside = -1};
    if (!take_name(shared, beside, suffix, first_bytes != NULL) || !enter_and_join(shared, first_bytes, size_bytes)) {
        int cause = errno;
        gpulap_os_shared_close(shared);
        errno = cause;
        return NULL;
    }
    return shared;
}

void *gpulap_os_shared_memory(const gpulap_os_shared *shared)
{
    return shared->memory;
}

static const char *name_claim(const gpulap_os_shared *shared, uint64_t id, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%s %" PRIx64, shared->name, id);
    return name;
}

void gpulap_os_shared_claim(gpulap_os_shared *shared, uint64_t id)
{
    shared->claim = CreateEventA(NULL, TRUE, FALSE, name_claim(shared, id, (char[NAME_BYTES]){0}));
}

bool gpulap_os_shared_is_claimed(const gpulap_os_shared *shared, uint64_t id)
{
    HANDLE claim = OpenEventA(SYNCHRONIZE, FALSE, name_claim(shared, id, (char[NAME_BYTES]){0}));
    return claim ? CloseHandle(claim) : GetLastError() != ERROR_FILE_NOT_FOUND;
}

void gpulap_os_shared_leave(gpulap_os_shared *shared)
{
    if (!shared || shared->beside < 0) {
        return;
    }
    if (shared->claim) {
        CloseHandle(shared->claim);
    }
    if (shared->mapping) {
        CloseHandle(shared->mapping);
    }
    close(shared->beside);
    shared->beside = -1;
}

void gpulap_os_shared_close(gpulap_os_shared *shared)
{
    gpulap_os_shared_leave(shared);
    if (shared && shared->memory) {
        UnmapViewOfFile(shared->memory);
    }
    free(shared);
}
