/* Runs work labelled "early" until the file FOLDER/late exists, then "late" until FOLDER/stop does. Then it
 * exits with status 3. */
#include "vulkan_kit.h"

#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count != 2 || chdir(arguments[1]) != 0) {
        return 2;
    }
    vulkan_kit kit = kit_create_instance(NULL);
    kit_create_device(&kit, NULL);
    kit_buffer buffer = kit_create_device_buffer(&kit, 1 << 16);
    const char *const names[] = {"early", "late", "stop"};
    fputs("said on stderr\n", stderr);
    printf("\033[2Jsaid on stdout\n");
    if (!isatty(STDOUT_FILENO)) {
        (void)fflush(stdout);
    }
    for (int stage = 0; stage < 2; stage++) {
        while (access(names[stage + 1], F_OK) != 0) {
            VkCommandBuffer commands = kit_begin_new(&kit, 0);
            kit_begin_label(&kit, commands, names[stage]);
            vkCmdFillBuffer(commands, buffer.buffer, 0, VK_WHOLE_SIZE, 1);
            kit_barrier(commands);
            kit_end_label(&kit, commands);
            kit_end(commands);
            kit_submit_and_wait(&kit, commands);
            usleep(20000);
        }
    }
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy(&kit);
    return 3;
}
