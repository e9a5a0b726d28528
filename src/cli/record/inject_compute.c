#include "cli/cli.h"
#include "cli/record/inject.h"
#include "cli/record/inject_opencl.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char gpulap_inject_missed[] = "never started Vulkan or CUDA, and made no OpenCL queue";

static bool inject_cuda(const char *prefix)
{
    static const char cuda_variable[] = "CUDA_INJECTION64_PATH";
    char *module = gpulap_cli_format("%s/lib/libgpulap_cuda.so", prefix);
    const char *other = getenv(cuda_variable);
    bool is_usable = access(module, R_OK) == 0;
    if (is_usable && other && *other && strcmp(basename(other), basename(module)) != 0) {
        gpulap_cli_message("cannot record CUDA: it takes one tool at a time, and %s already names %s", cuda_variable,
                           other);
        is_usable = false;
    } else if (is_usable) {
        setenv(cuda_variable, module, 1);
        setenv("NVTX_INJECTION64_PATH", module, 1);
    }
    free(module);
    return is_usable;
}

bool gpulap_inject_compute(const char *prefix)
{
    bool has_cuda = inject_cuda(prefix);
    return gpulap_inject_opencl(prefix) || has_cuda;
}
