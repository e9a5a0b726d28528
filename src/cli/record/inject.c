#include "cli/record/inject.h"

#include "cli/cli.h"
#include "os/process.h"
#include "os/system.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char vulkan_layer_name[] = "VK_LAYER_GPULAP_record";

/* `fallback` is what the variable's readers assume while it is unset or empty. */
static void prepend(const char *variable, const char *folder, const char *fallback)
{
    const char *folders = getenv(variable);
    folders = folders && *folders ? folders : fallback;
    char *value = gpulap_cli_format("%s%s%s", folder, *folders ? GPULAP_OS_LIST_SEPARATOR : "", folders);
    setenv(variable, value, 1);
    free(value);
}

static void add_implicit_layer(const char *data_folder, const char *layer_folder)
{
    prepend("XDG_DATA_DIRS", data_folder, "/usr/local/share:/usr/share");
    /* Loaders that know this variable search nowhere else. */
    if (getenv("VK_IMPLICIT_LAYER_PATH")) {
        prepend("VK_IMPLICIT_LAYER_PATH", layer_folder, "");
    }
}

/* Where an implicit layer would have to be registered for every program. The loader does not veto an explicit one. */
static void add_explicit_layer(const char *layer_folder)
{
    /* The loader opens a file by any name, but lists a folder only by one in the ANSI code page. */
    char *manifest = gpulap_cli_format("%s\\gpulap.json", layer_folder);
    /* The first, if it is set, is searched in place of the second. */
    prepend(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", manifest, "");
    free(manifest);
    if (!gpulap_inject_vulkan_veto()) {
        prepend("VK_INSTANCE_LAYERS", vulkan_layer_name, "");
    }
}

static bool inject_vulkan(const char *prefix)
{
    char *data_folder = gpulap_cli_format("%s/share/gpulap", prefix);
    char *layer_folder = gpulap_cli_format("%s/vulkan/implicit_layer.d", data_folder);
    bool is_usable = false;
    if (access(layer_folder, R_OK) != 0) {
        gpulap_cli_message("cannot record Vulkan: the layer is not in %s: %s", layer_folder, strerror(errno));
    } else if (strstr(prefix, GPULAP_OS_LIST_SEPARATOR)) {
        gpulap_cli_message("cannot record Vulkan: its loader cannot search %s, which has a '" GPULAP_OS_LIST_SEPARATOR
                           "' in it",
                           layer_folder);
    } else {
        if (GPULAP_OS_HAS_XDG_FOLDERS) {
            add_implicit_layer(data_folder, layer_folder);
        } else {
            add_explicit_layer(layer_folder);
        }
        setenv("GPULAP_VULKAN", "1", 1);
        is_usable = true;
    }
    free(layer_folder);
    free(data_folder);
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
    has_module |= gpulap_inject_compute(prefix);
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
        matches = strcasecmp(filter, "~all~") == 0 ||
                  strcasecmp(filter, GPULAP_OS_HAS_XDG_FOLDERS ? "~implicit~" : "~explicit~") == 0 ||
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
