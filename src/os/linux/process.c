#include "os/process.h"

#include "os/posix/flavour.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/prctl.h>
#include <sys/stat.h>

void gpulap_flavour_expect_children(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int gpulap_flavour_await_signal(const sigset_t *awaited, pid_t child, gpulap_sender *sender)
{
    siginfo_t received = {0};
    int number = sigwaitinfo(awaited, &received);
    if (received.si_code == SI_KERNEL) {
        *sender = GPULAP_SENDER_TERMINAL;
    } else {
        *sender = received.si_pid == child ? GPULAP_SENDER_CHILD : GPULAP_SENDER_OTHER;
    }
    return number;
}

void gpulap_os_process_tie_to_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

const char *gpulap_os_process_executable(void)
{
    return "/proc/self/exe";
}

void gpulap_os_stream_forgo_locks(FILE *stream)
{
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
}

char *gpulap_os_process_path_of(int descriptor)
{
    char *path = NULL;
    return asprintf(&path, "/proc/self/fd/%d", descriptor) < 0 ? NULL : path;
}

bool gpulap_os_process_may_have_open(uint32_t process_id, int descriptor)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/fd", process_id);
    struct stat file;
    DIR *descriptors = fstat(descriptor, &file) == 0 ? opendir(path) : NULL;
    if (!descriptors) {
        return errno == EACCES;
    }
    bool has_it = false;
    for (const struct dirent *entry; !has_it && (entry = readdir(descriptors));) {
        struct stat other;
        has_it = fstatat(dirfd(descriptors), entry->d_name, &other, 0) == 0 && other.st_dev == file.st_dev &&
                 other.st_ino == file.st_ino;
    }
    closedir(descriptors);
    return has_it;
}
