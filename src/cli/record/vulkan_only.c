/* gpulap record on Windows and macOS. The CUDA and OpenCL modules patch ELF files, and the watch for Level Zero reads
 * /proc, so all three are left out there. */
#include "cli/record/inject.h"
#include "cli/record/level_zero.h"
#include "os/system.h"

const char gpulap_inject_missed[] =
    "never started Vulkan, the one API that gpulap record sees on " GPULAP_OS_NAME "; for the others, use the library";

bool gpulap_inject_compute(const char *prefix)
{
    (void)prefix;
    return false;
}

void gpulap_level_zero_watch(void)
{
}

void gpulap_level_zero_stop(void)
{
}

bool gpulap_level_zero_explain(void)
{
    return false;
}
