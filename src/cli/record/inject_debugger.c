#include "cli/record/inject_debugger.h"

#include "cli/cli.h"
#include "os/process.h"

#include <stdlib.h>

void gpulap_inject_debugger(gpulap_debugger debugger)
{
    char *prefix = debugger == GPULAP_DEBUGGER_RENDERDOC ? gpulap_os_process_prefix() : NULL;
    if (!prefix) {
        return;
    }
    /* RenderDoc submits work when our layer starts it, so it must be below ours. Implicit layers stack in the order in
     * which they are found, and these folders come before /etc and ~/.local/share, where RenderDoc registers itself. */
    const char *others = getenv("XDG_CONFIG_DIRS");
    char *folders = gpulap_cli_format("%s/share/gpulap:%s", prefix, others && *others ? others : "/etc/xdg");
    setenv("XDG_CONFIG_DIRS", folders, 1);
    setenv("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1", 1);
    free(folders);
    free(prefix);
}
