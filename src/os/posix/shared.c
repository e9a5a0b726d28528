/* Each user holds a shared lock on one byte of the file, so one that a killed run left behind is known to be stale.
 * A lock on another byte lets one process at a time come or go. After the memory comes the inode of the other file. */
#include "os/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel has had these locks for far longer than Apple's SDKs have named them. */
#if defined(__APPLE__) && !defined(F_OFD_SETLK)
#define F_OFD_SETLK 90
#define F_OFD_SETLKW 91
#define F_OFD_GETLK 92
#endif

enum {
    DOOR_BYTE,
    USERS_BYTE,
    FIRST_CLAIM_BYTE
};

struct gpulap_os_shared {
    int descriptor;
    void *memory;
    size_t size_bytes;
    ino_t beside_inode; /* 0 if there is no such file */
    char path[PATH_MAX + NAME_MAX];
};

static bool lock(int descriptor, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    while (fcntl(descriptor, command, &range) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool is_alone(int descriptor)
{
    return lock(descriptor, F_OFD_SETLK, F_WRLCK, USERS_BYTE);
}

/* The last user may remove the file between our opening it and getting in. */
static bool enter_door(gpulap_os_shared *shared, bool creates, struct stat *status)
{
    for (;;) {
        shared->descriptor = open(shared->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (creates ? O_CREAT : 0), 0600);
        if (shared->descriptor < 0 || !lock(shared->descriptor, F_OFD_SETLKW, F_WRLCK, DOOR_BYTE) ||
            fstat(shared->descriptor, status) != 0) {
            errno = errno == ENOENT && !creates ? ESRCH : errno;
            return false;
        }
        if (status->st_nlink > 0) {
            return true;
        }
        close(shared->descriptor);
    }
}

/* Written, and not only sized, so that a full disk is an error here and not a signal later. */
static bool fill(const gpulap_os_shared *shared, const void *first_bytes)
{
    errno = ESRCH;
    if (!first_bytes || ftruncate(shared->descriptor, 0) != 0) {
        return false;
    }
    errno = ENOSPC;
    return write(shared->descriptor, first_bytes, shared->size_bytes) == (ssize_t)shared->size_bytes &&
           write(shared->descriptor, &shared->beside_inode, sizeof(ino_t)) == sizeof(ino_t);
}

/* Its users are left over from an earlier run, whose file has since been replaced. */
static bool is_beside_another(const gpulap_os_shared *shared, const struct stat *status)
{
    ino_t inode = 0;
    return pread(shared->descriptor, &inode, sizeof inode, status->st_size - (off_t)sizeof inode) == sizeof inode &&
           shared->beside_inode && inode != shared->beside_inode;
}

static bool join(gpulap_os_shared *shared, const void *first_bytes)
{
    struct stat status;
    if (!enter_door(shared, first_bytes != NULL, &status)) {
        return false;
    }
    if (is_alone(shared->descriptor)) {
        if (!fill(shared, first_bytes)) {
            return false;
        }
    } else if ((size_t)status.st_size != shared->size_bytes + sizeof(ino_t)) {
        errno = EPROTO;
        return false;
    } else if (is_beside_another(shared, &status)) {
        errno = ESRCH;
        if (!first_bytes || unlink(shared->path) != 0) {
            return false;
        }
        gpulap_os_shared_leave(shared);
        return join(shared, first_bytes);
    }
    void *memory = mmap(NULL, shared->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, shared->descriptor, 0);
    shared->memory = memory == MAP_FAILED ? NULL : memory;
    return shared->memory && lock(shared->descriptor, F_OFD_SETLK, F_RDLCK, USERS_BYTE) &&
           lock(shared->descriptor, F_OFD_SETLK, F_UNLCK, DOOR_BYTE);
}

gpulap_os_shared *gpulap_os_shared_open(const char *beside, const char *suffix, const void *first_bytes,
                                        size_t size_bytes)
{
    char real_path[PATH_MAX];
    struct stat status = {0};
    if (stat(beside, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = ENOTSUP;
        return NULL;
    }
    gpulap_os_shared *shared = calloc(1, sizeof *shared);
    if (!shared) {
        return NULL;
    }
    shared->size_bytes = size_bytes;
    shared->beside_inode = status.st_ino;
    snprintf(shared->path, sizeof shared->path, "%s%s", realpath(beside, real_path) ? real_path : beside, suffix);
    if (!join(shared, first_bytes)) {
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

static off_t byte_of_claim(uint64_t id)
{
    return FIRST_CLAIM_BYTE + (off_t)(id % (INT32_MAX - FIRST_CLAIM_BYTE));
}

void gpulap_os_shared_claim(gpulap_os_shared *shared, uint64_t id)
{
    lock(shared->descriptor, F_OFD_SETLK, F_RDLCK, byte_of_claim(id));
}

bool gpulap_os_shared_is_claimed(const gpulap_os_shared *shared, uint64_t id)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte_of_claim(id), .l_len = 1};
    return fcntl(shared->descriptor, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

void gpulap_os_shared_leave(gpulap_os_shared *shared)
{
    if (!shared || shared->descriptor < 0) {
        return;
    }
    struct stat status;
    if (lock(shared->descriptor, F_OFD_SETLKW, F_WRLCK, DOOR_BYTE) && is_alone(shared->descriptor) &&
        fstat(shared->descriptor, &status) == 0 && status.st_nlink > 0) {
        unlink(shared->path);
    }
    /* The mapping, and any forked child, would keep the locks past the close. */
    lock(shared->descriptor, F_OFD_SETLK, F_UNLCK, USERS_BYTE);
    lock(shared->descriptor, F_OFD_SETLK, F_UNLCK, DOOR_BYTE);
    close(shared->descriptor);
    shared->descriptor = -1;
}

void gpulap_os_shared_close(gpulap_os_shared *shared)
{
    gpulap_os_shared_leave(shared);
    if (shared && shared->memory) {
        munmap(shared->memory, shared->size_bytes);
    }
    free(shared);
}
