#include "os/os.h"

#include <stdlib.h>
#include <time.h>

/* The clock of mach_absolute_time, and of Metal's host timestamps. */
int64_t gpulap_os_now_ns(void)
{
    return (int64_t)clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

const char *gpulap_os_program_name(void)
{
    return getprogname();
}

uint64_t gpulap_os_unique_id(void)
{
    uint64_t random = 0;
    arc4random_buf(&random, sizeof random);
    return random;
}
