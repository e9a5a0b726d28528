#include "cli/record/inject.h"

#include "cli/cli.h"
#include "cli/record/inject_opencl.h"
#include "os/process.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char vulkan_layer_name[] = "VK_LAYER_GPULAP_record";

/* `fallback` is what the variable's readers assume while it is unset or empty. */
static void prepend_folder(const char *variable, const char *folder, const char *fallback)
{
    const char *folders = getenv(variable);
    folders = folders && *folders ? folders : fallback;
    char *value = gpulap_cli_format("%s%s%s", folder, *folders ? ":" : "", folders);
    setenv(variable, value, 1);
    free(value);
}

static bool inject_vulkan(const char *prefix)
{
    char *data_folder = gpulap_cli_format("%s/share/gpulap", prefix);
    char *layer_folder = gpulap_cli_format("%s/vulkan/implicit_layer.d", data_folder);
    bool is_usable = false;
    if (access(layer_folder, R_OK) != 0) {
        gpulap_cli_message("cannot record Vulkan: the layer is not in %s: %s", layer_folder, strerror(errno));
    } else if (strchr(prefix, ':')) {
        gpulap_cli_message("cannot record Vulkan: its loader cannot search %s, which has a ':' in it", layer_folder);
    } else {
        prepend_folder("XDG_DATA_DIRS", data_folder, "/usr/local/share:/usr/share");
        /* Loaders that know this variable search nowhere else. */
        if (getenv("VK_IMPLICIT_LAYER_PATH")) {
            prepend_folder("VK_IMPLICIT_LAYER_PATH", layer_folder, "");
        }
        setenv("GPULAP_VULKAN", "1", 1);
        is_usable = true;
    }
    free(layer_folder);
    free(data_folder);
    return is_usable;
}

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

bool gpulap_inject(const char *capture_path)
{
    setenv("GPULAP_OUTPUT", capture_path, 1);
    setenv("GPULAP_RECORD", capture_path, 1);

    char *prefix = gpulap_os_process_prefix();
    if (!prefix) {
        gpulap_cli_message("cannot record: gpulap cannot find its own folder: %s", strerror(errno));
        return false;
    }
    bool has_module = inject_vulkan(prefix);
    has_module |= inject_cuda(prefix);
    has_module |= gpulap_inject_opencl(prefix);
    free(prefix);
    return has_module;
}

/* The Vulkan loader's filters: a list of globs and ~classes~, in any letter case. */
static bool filter_matches_layer(const char *variable)
{
    const char *value = getenv(variable);
    char *filters = gpulap_cli_format("%s", value ? value : "");
    char *rest = filters;
    bool matches = false;
    for (const char *filter; !matches && (filter = strsep(&rest, ","));) {
        matches = strcasecmp(filter, "~all~") == 0 || strcasecmp(filter, "~implicit~") == 0 ||
                  fnmatch(filter, vulkan_layer_name, FNM_CASEFOLD) == 0;
    }
    free(filters);
    return matches;
}

const char *gpulap_inject_vulkan_veto(void)
{
    if (getenv("GPULAP_VULKAN_DISABLE")) {
        return "GPULAP_VULKAN_DISABLE";
    }
    if (filter_matches_layer("VK_LOADER_LAYERS_DISABLE") && !filter_matches_layer("VK_LOADER_LAYERS_ENABLE") &&
        !filter_matches_layer("VK_LOADER_LAYERS_ALLOW")) {
        return "VK_LOADER_LAYERS_DISABLE";
    }
    return NULL;
}
