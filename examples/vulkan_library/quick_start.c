/* Times one scope for 100 frames. usage: gpulap-example-vulkan-quick-start [CAPTURE] */
#include "vulkan_kit.h"

#include <gpulap/vulkan.h>

#include <stdio.h>

int main(int argument_count, char **arguments)
{
    const char *path = argument_count > 1 ? arguments[1] : "quick-start.gpulap";
    vulkan_kit kit = kit_create_instance(NULL);
    kit_create_device(&kit, NULL);
    kit_buffer buffer = kit_create_device_buffer(&kit, 1 << 20);
    VkCommandBuffer commands = kit_allocate_commands(&kit, kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkFence fence = kit_create_fence(&kit);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};

    /* If either fails, it says why and leaves NULL, with which the program runs unrecorded. */
    gpulap_session *session;
    gpulap_vk *recorder;
    gpulap_session_start(&GPULAP_SESSION_DESC(.path = path), &session);
    gpulap_vk_create(&GPULAP_VK_DESC(.get_instance_proc_addr = vkGetInstanceProcAddr, .instance = kit.instance,
                                     .physical_device = kit.physical_device, .device = kit.device,
                                     .queue_family = kit.family, .session = session),
                     &recorder);

    for (uint32_t frame = 0; frame < 100; frame++) {
        KIT_CHECK(gpulap_vk_begin_commands(recorder, commands, &begin));
        gpulap_scope clear = gpulap_vk_begin(recorder, commands, "clear");
        vkCmdFillBuffer(commands, buffer.buffer, 0, VK_WHOLE_SIZE, frame);
        gpulap_vk_end(recorder, commands, clear);
        KIT_CHECK(gpulap_vk_end_commands(recorder, commands));
        KIT_CHECK(gpulap_vk_submit(recorder, kit.queue, 1, &batch, fence));
        kit_wait(&kit, fence);
        gpulap_frame(session);
    }

    KIT_CHECK(vkDeviceWaitIdle(kit.device));
    gpulap_vk_destroy(recorder);
    if (session && gpulap_session_stop(session) == GPULAP_OK) {
        printf("See the times with: gpulap report %s\n", path);
    }
    gpulap_session_destroy(session);
    vkDestroyFence(kit.device, fence, NULL);
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy(&kit);
    return 0;
}
