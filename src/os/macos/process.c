#include "os/process.h"

#include "os/posix/flavour.h"

#include <errno.h>
#include <fcntl.h>
#include <libproc.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void do_nothing(int number)
{
    (void)number;
}

/* Orphans go to launchd. Without a handler, SIGCHLD is dropped even while it is blocked. */
void gpulap_flavour_expect_children(void)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

static bool is_in_foreground(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (terminal < 0) {
        return false;
    }
    bool is_ours = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_ours;
}

/* sigwait does not name the sender, so a signal that has a key is taken for the terminal's while we have that. */
int gpulap_flavour_await_signal(const sigset_t *awaited, pid_t child, gpulap_sender *sender)
{
    (void)child;
    int number = 0;
    sigwait(awaited, &number);
    bool has_key = number == SIGINT || number == SIGQUIT;
    *sender = has_key && is_in_foreground() ? GPULAP_SENDER_TERMINAL : GPULAP_SENDER_OTHER;
    return number;
}

/* macOS cannot. */
void gpulap_os_process_tie_to_parent(void)
{
}

const char *gpulap_os_process_executable(void)
{
    static char path[PATH_MAX];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0 ? path : "";
}

void gpulap_os_stream_forgo_locks(FILE *stream)
{
    (void)stream;
}

char *gpulap_os_process_path_of(int descriptor)
{
    char *path = NULL;
    return asprintf(&path, "/dev/fd/%d", descriptor) < 0 ? NULL : path;
}

static bool is_same_file(pid_t process, const struct proc_fdinfo *descriptor, const struct stat *file)
{
    struct vnode_fdinfo other;
    return descriptor->proc_fdtype == PROX_FDTYPE_VNODE &&
           proc_pidfdinfo(process, descriptor->proc_fd, PROC_PIDFDVNODEINFO, &other, sizeof other) == sizeof other &&
           other.pvi.vi_stat.vst_dev == (uint32_t)file->st_dev && other.pvi.vi_stat.vst_ino == file->st_ino;
}

bool gpulap_os_process_may_have_open(uint32_t process_id, int descriptor)
{
    pid_t process = (pid_t)process_id;
    struct stat file;
    int size_bytes = fstat(descriptor, &file) == 0 ? proc_pidinfo(process, PROC_PIDLISTFDS, 0, NULL, 0) : 0;
    struct proc_fdinfo *descriptors = size_bytes > 0 ? malloc((size_t)size_bytes) : NULL;
    if (!descriptors) {
        return errno == EPERM;
    }
    int count = proc_pidinfo(process, PROC_PIDLISTFDS, 0, descriptors, size_bytes) / (int)sizeof *descriptors;
    bool has_it = false;
    for (int i = 0; i < count && !has_it; i++) {
        has_it = is_same_file(process, &descriptors[i], &file);
    }
    free(descriptors);
    return has_it;
}

/* Neither of the barriers here can be told from a program's name. */
const char *gpulap_os_program_find_barrier(const char *name)
{
    (void)name;
    return NULL;
}

const char *gpulap_os_program_suspect_barrier(void)
{
    return "a program that links MoltenVK directly has no loader to add gpulap's layer, and one with the hardened "
           "runtime refuses it";
}
