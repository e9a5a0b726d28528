/* Opening devices, and submitting to them. */
#include "scenario.h"

#include <stdio.h>

const VkPhysicalDeviceTimelineSemaphoreFeatures timeline_feature = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, .timelineSemaphore = VK_TRUE};

vulkan_kit open_instance(uint32_t minor_version)
{
    vulkan_kit kit = kit_create_instance(
        &(kit_instance_desc){.name = "scenario", .api_version = VK_MAKE_API_VERSION(0, 1, minor_version, 0)});
    if (VK_API_VERSION_MINOR(kit.properties.apiVersion) < minor_version) {
        lack("that version of Vulkan");
    }
    return kit;
}

vulkan_kit open_device(uint32_t minor_version, const char *const *extensions, const void *features)
{
    vulkan_kit kit = open_instance(minor_version);
    for (const char *const *name = extensions; name && *name; name++) {
        if (!kit_has_device_extension(&kit, *name)) {
            lack(*name);
        }
    }
    kit_create_device(&kit, &(kit_device_desc){.extensions = extensions, .next = features});
    return kit;
}

vulkan_kit open_promoted(const char *const *extensions, const void *features)
{
    return variant_is("khr") ? open_device(1, extensions, features) : open_device(3, NULL, features);
}

PFN_vkVoidFunction promoted_command(const vulkan_kit *kit, const char *name)
{
    char alias[VK_MAX_EXTENSION_NAME_SIZE];
    snprintf(alias, sizeof alias, "%s%s", name, variant_is("khr") ? "KHR" : "");
    PFN_vkVoidFunction command = vkGetDeviceProcAddr(kit->device, alias);
    if (!command) {
        kit_fail("%s is missing", alias);
    }
    return command;
}

VkSemaphore create_timeline(const vulkan_kit *kit)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore timeline = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateSemaphore(kit->device, &info, NULL, &timeline));
    return timeline;
}

void destroy_timeline(const vulkan_kit *kit, VkSemaphore timeline)
{
    /* Lavapipe 22 still uses a semaphore just after its last submit is seen to finish, and hangs if it is gone. */
    KIT_CHECK(vkDeviceWaitIdle(kit->device));
    vkDestroySemaphore(kit->device, timeline, NULL);
}

void signal_timeline(const vulkan_kit *kit, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreSignalInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, .value = value};
    KIT_CHECK(PROMOTED(kit, vkSignalSemaphore)(kit->device, &info));
}

void wait_for_timeline(const vulkan_kit *kit, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &timeline,
                                .pValues = &value};
    KIT_CHECK(PROMOTED(kit, vkWaitSemaphores)(kit->device, &info, UINT64_MAX));
}

void submit_after(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline, uint64_t value)
{
    const uint64_t next_value = value + 1;
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &value,
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &next_value};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &values,
                         .waitSemaphoreCount = 1,
                         .pWaitSemaphores = &timeline,
                         .pWaitDstStageMask = &stages,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands,
                         .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &timeline};
    KIT_CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
}

void submit_together(const vulkan_kit *kit, const VkCommandBuffer *commands, uint32_t count)
{
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = commands};
    KIT_CHECK(vkQueueSubmit(kit->queue, 1, &info, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
}

void finish(const vulkan_kit *kit, VkCommandBuffer commands)
{
    kit_end(commands);
    kit_submit_and_wait(kit, commands);
}

VkCommandBuffer begin_secondary(const vulkan_kit *kit, VkCommandBufferUsageFlags usage, const kit_target *target)
{
    VkCommandBuffer commands = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    kit_begin_secondary(commands, usage, target);
    return commands;
}
