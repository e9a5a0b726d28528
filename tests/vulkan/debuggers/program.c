/* `debugged_program renderdoc|nsight CAPTURE [LIBRARY]` does six steps with the library's window around the third and
 * fourth. For RenderDoc, the Nth fills 4 N bytes with Vulkan. It loads LIBRARY first, as a CUDA program would. */
#include "vulkan_kit.h"

#include <dlfcn.h>
#include <gpulap/gpulap.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS = 6
};

static bool on_window(void *user, bool is_open)
{
    (void)user;
    puts(is_open ? "opens" : "closes");
    return false;
}

static void fill(const vulkan_kit *kit, const kit_buffer *buffer, uint32_t step)
{
    VkCommandBuffer commands = kit_begin_new(kit, 0);
    vkCmdFillBuffer(commands, buffer->buffer, 0, step * sizeof step, step);
    kit_end(commands);
    kit_submit_and_wait(kit, commands);
}

int main(int argument_count, char **arguments)
{
    if (argument_count < 3 || (argument_count > 3 && !dlopen(arguments[3], RTLD_NOW))) {
        kit_fail("usage: debugged_program renderdoc|nsight CAPTURE [LIBRARY]");
    }
    const bool uses_vulkan = strcmp(arguments[1], "renderdoc") == 0;
    vulkan_kit kit = {0};
    kit_buffer buffer = {0};
    if (uses_vulkan) {
        kit = kit_create_instance(NULL);
        kit_create_device(&kit, NULL);
        buffer = kit_create_host_buffer(&kit, STEPS * sizeof(uint32_t));
    }
    gpulap_window_desc window =
        GPULAP_WINDOW_DESC(.skip_frames = 2, .frames = 2, .on_window = on_window,
                           .debugger = uses_vulkan ? GPULAP_DEBUGGER_RENDERDOC : GPULAP_DEBUGGER_NSIGHT);
    gpulap_session *session = NULL;
    if (gpulap_session_start(&GPULAP_SESSION_DESC(.path = arguments[2], .window = &window), &session) != GPULAP_OK) {
        return 1;
    }
    for (uint32_t step = 1; step <= STEPS; step++) {
        printf("%u\n", step);
        if (uses_vulkan) {
            fill(&kit, &buffer, step);
        }
        gpulap_frame(session);
    }
    gpulap_session_destroy(session);
    if (uses_vulkan) {
        kit_destroy_buffer(&kit, &buffer);
        kit_destroy(&kit);
    }
    return 0;
}
