#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_S = 1000000000
};

int64_t gpulap_os_clock_to_ns(uint64_t ticks)
{
    return (int64_t)ticks;
}

void gpulap_os_sleep_ns(int64_t duration_ns)
{
    struct timespec left = {.tv_sec = duration_ns / NS_PER_S, .tv_nsec = duration_ns % NS_PER_S};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

uint32_t gpulap_os_process_id(void)
{
    return (uint32_t)getpid();
}

bool gpulap_os_path_is_absolute(const char *path)
{
    return path[0] == '/';
}

const char *gpulap_os_home_folder(void)
{
    return getenv("HOME");
}

const char *gpulap_os_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}
