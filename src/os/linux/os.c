#include "os/os.h"

#include <errno.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_S = 1000000000
};

int64_t gpulap_os_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

const char *gpulap_os_program_name(void)
{
    return program_invocation_short_name;
}

uint64_t gpulap_os_unique_id(void)
{
    uint64_t random = 0;
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    return random ^ (uint64_t)gpulap_os_now_ns() ^ (uint64_t)getpid() << 40;
}
