/* Submit2, synchronization2, semaphores and events. */
#include "scenario.h"

#include <threads.h>

static const VkPhysicalDeviceSynchronization2Features synchronization2_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES,
    .pNext = (void *)&timeline_feature,
    .synchronization2 = VK_TRUE};

static const VkMemoryBarrier2 between_dispatches = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                                    .srcStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                                    .srcAccessMask = VK_ACCESS_2_SHADER_WRITE_BIT,
                                                    .dstStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                                    .dstAccessMask =
                                                        VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT};
static const VkDependencyInfo dispatch_dependency = {
    .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &between_dispatches};

static vulkan_kit open_synchronization2(void)
{
    return open_promoted(LIST("VK_KHR_synchronization2", "VK_KHR_timeline_semaphore"), &synchronization2_features);
}

/* One call with three batches: "first" and "second" with a barrier between them, nothing, and "second" again. */
static void submit2(void)
{
    vulkan_kit kit = open_synchronization2();
    kernel first = kernel_create(&kit, "first");
    kernel second = kernel_create(&kit, "second");
    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_dispatch(commands, &first);
    PROMOTED(&kit, vkCmdPipelineBarrier2)(commands, &dispatch_dependency);
    kernel_step(commands, &second);
    kit_end(commands);

    VkCommandBufferSubmitInfo buffers[] = {
        {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands},
        {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = kernel_record(&kit, &second, 0)}};
    VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                    .semaphore = create_timeline(&kit),
                                    .value = 7,
                                    .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSubmitInfo2 batches[] = {
        {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 1, .pCommandBufferInfos = &buffers[0]},
        {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &signal},
        {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
         .waitSemaphoreInfoCount = 1,
         .pWaitSemaphoreInfos = &signal,
         .commandBufferInfoCount = 1,
         .pCommandBufferInfos = &buffers[1]}};
    VkFence fence = kit_create_fence(&kit);
    KIT_CHECK(PROMOTED(&kit, vkQueueSubmit2)(kit.queue, 3, batches, fence));
    kit_wait(&kit, fence);

    vkDestroyFence(kit.device, fence, NULL);
    destroy_timeline(&kit, signal.semaphore);
    kernel_check_and_destroy(&kit, &first, 1);
    kernel_check_and_destroy(&kit, &second, 2);
    kit_destroy(&kit);
}

/* Three submits wait for a value that the host signals 300 ms after the last of them. */
static void wait_before_signal(void)
{
    vulkan_kit kit = open_promoted(LIST("VK_KHR_timeline_semaphore"), &timeline_feature);
    kernel work = kernel_create(&kit, "gated");
    VkSemaphore timeline = create_timeline(&kit);
    for (uint64_t value = 1; value <= 3; value++) {
        submit_after(kit.queue, kernel_record(&kit, &work, 0), timeline, value);
    }
    thrd_sleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    kernel_check(&work, 0);
    signal_timeline(&kit, timeline, 1);
    wait_for_timeline(&kit, timeline, 4);
    destroy_timeline(&kit, timeline);
    kernel_check_and_destroy(&kit, &work, 3);
    kit_destroy(&kit);
}

/* "producer", an event that is set and waited for, and "consumer". The variant "original" is Vulkan 1.0's way. */
static void events(void)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    vulkan_kit kit = variant_is("original") ? open_device(0, NULL, NULL) : open_synchronization2();
    kernel producer = kernel_create(&kit, "producer");
    kernel consumer = kernel_create(&kit, "consumer");
    VkEvent event = VK_NULL_HANDLE;
    KIT_CHECK(
        vkCreateEvent(kit.device, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, NULL, &event));

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_dispatch(commands, &producer);
    if (variant_is("original")) {
        vkCmdSetEvent(commands, event, stage);
        vkCmdWaitEvents(commands, 1, &event, stage, stage, 0, NULL, 0, NULL, 0, NULL);
    } else {
        PROMOTED(&kit, vkCmdSetEvent2)(commands, event, &dispatch_dependency);
        PROMOTED(&kit, vkCmdWaitEvents2)(commands, 1, &event, &dispatch_dependency);
    }
    kernel_step(commands, &consumer);
    finish(&kit, commands);

    EXPECT(vkGetEventStatus(kit.device, event) == VK_EVENT_SET);
    vkDestroyEvent(kit.device, event, NULL);
    kernel_check_and_destroy(&kit, &producer, 1);
    kernel_check_and_destroy(&kit, &consumer, 1);
    kit_destroy(&kit);
}

/* A batch of two command buffers whose structure chain has an entry for each of them. */
static void device_group_submit(void)
{
    vulkan_kit kit = open_device(1, NULL, NULL);
    kernel work = kernel_create(&kit, "masked");
    VkCommandBuffer commands[] = {kernel_record(&kit, &work, 0), kernel_record(&kit, &work, 0)};
    VkDeviceGroupSubmitInfo masks = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                     .commandBufferCount = 2,
                                     .pCommandBufferDeviceMasks = (uint32_t[]){1, 1}};
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .pNext = &masks, .commandBufferCount = 2, .pCommandBuffers = commands};
    KIT_CHECK(vkQueueSubmit(kit.queue, 1, &info, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(kit.queue));
    EXPECT(masks.commandBufferCount == 2);
    kernel_check_and_destroy(&kit, &work, 2);
    kit_destroy(&kit);
}

const scenario synchronization_scenarios[] = {
    SCENARIO(submit2), SCENARIO(wait_before_signal), SCENARIO(events), SCENARIO(device_group_submit), {0},
};
