/* Command buffers that are reused, nested, thrown away or freed early. */
#include "scenario.h"

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

/* One recording, submitted 40 times with a wait after each. */
static void reused(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel work = kernel_create(&kit, "again");
    VkCommandBuffer commands = kernel_record(&kit, &work, 0);
    for (int i = 0; i < 40; i++) {
        kit_submit_and_wait(&kit, commands);
    }
    kernel_check_and_destroy(&kit, &work, 40);
    kit_destroy(&kit);
}

/* One recording, pending six times at once behind a semaphore, and then three times in one batch. */
static void simultaneous(void)
{
    vulkan_kit kit = open_device(2, NULL, &timeline_feature);
    kernel work = kernel_create(&kit, "again");
    VkCommandBuffer commands = kernel_record(&kit, &work, SIMULTANEOUS);
    VkSemaphore timeline = create_timeline(&kit);
    submit_after(kit.queue, commands, timeline, 1);
    for (int i = 0; i < 5; i++) {
        kit_submit(kit.queue, commands, VK_NULL_HANDLE);
    }
    signal_timeline(&kit, timeline, 1);
    submit_together(&kit, (VkCommandBuffer[]){commands, commands, commands}, 3);
    destroy_timeline(&kit, timeline);
    kernel_check_and_destroy(&kit, &work, 9);
    kit_destroy(&kit);
}

/* A primary that is submitted three times, with "outer" before and after two secondaries. */
static void secondaries(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel outer = kernel_create(&kit, "outer");
    kernel first = kernel_create(&kit, "first");
    kernel second = kernel_create(&kit, "second");
    VkCommandBuffer inner[] = {begin_secondary(&kit, 0, NULL), begin_secondary(&kit, 0, NULL)};
    kernel_step(inner[0], &first);
    kernel_step(inner[0], &second);
    kit_end(inner[0]);
    kernel_step(inner[1], &second);
    kit_end(inner[1]);

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_step(commands, &outer);
    vkCmdExecuteCommands(commands, 2, inner);
    kernel_step(commands, &outer);
    kit_end(commands);
    for (int i = 0; i < 3; i++) {
        kit_submit_and_wait(&kit, commands);
    }
    kernel_check_and_destroy(&kit, &outer, 6);
    kernel_check_and_destroy(&kit, &first, 3);
    kernel_check_and_destroy(&kit, &second, 6);
    kit_destroy(&kit);
}

/* Two primaries each execute a secondary with one dispatch twice, and a secondary with two dispatches once. */
static void simultaneous_secondaries(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel single = kernel_create(&kit, "single");
    kernel several = kernel_create(&kit, "several");
    VkCommandBuffer one_step = begin_secondary(&kit, SIMULTANEOUS, NULL);
    kernel_step(one_step, &single);
    kit_end(one_step);
    VkCommandBuffer two_steps = begin_secondary(&kit, SIMULTANEOUS, NULL);
    kernel_step(two_steps, &several);
    kernel_step(two_steps, &several);
    kit_end(two_steps);

    VkCommandBuffer primaries[2];
    for (size_t i = 0; i < 2; i++) {
        primaries[i] = kit_begin_new(&kit, 0);
        vkCmdExecuteCommands(primaries[i], 3, (VkCommandBuffer[]){one_step, one_step, two_steps});
        kit_end(primaries[i]);
    }
    submit_together(&kit, primaries, 2);
    kernel_check_and_destroy(&kit, &single, 4);
    kernel_check_and_destroy(&kit, &several, 4);
    kit_destroy(&kit);
}

static VkCommandBuffer record_in(const vulkan_kit *kit, VkCommandPool pool, const kernel *work)
{
    VkCommandBuffer commands = kit_allocate_commands(kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, 0);
    kernel_step(commands, work);
    kit_end(commands);
    return commands;
}

/* "dropped" is recorded and thrown away in five ways; "kept" runs once. */
static void discarded(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel dropped = kernel_create(&kit, "dropped");
    kernel kept = kernel_create(&kit, "kept");
    VkCommandPool pool = kit_create_pool(&kit, kit.family);

    VkCommandBuffer commands = record_in(&kit, pool, &dropped);
    vkFreeCommandBuffers(kit.device, pool, 1, &commands);
    KIT_CHECK(vkResetCommandBuffer(record_in(&kit, pool, &dropped), 0));
    record_in(&kit, pool, &dropped);
    KIT_CHECK(vkResetCommandPool(kit.device, pool, 0));
    commands = record_in(&kit, pool, &dropped);
    kit_begin(commands, 0);
    kernel_step(commands, &kept);
    finish(&kit, commands);
    record_in(&kit, pool, &dropped);
    vkDestroyCommandPool(kit.device, pool, NULL);

    kernel_check_and_destroy(&kit, &dropped, 0);
    kernel_check_and_destroy(&kit, &kept, 1);
    kit_destroy(&kit);
}

/* Everything goes straight after the wait, so the driver soon hands out the same handles for another name. */
static void freed_at_once(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    for (int i = 0; i < 12; i++) {
        kernel work = kernel_create(&kit, i % 2 ? "odd" : "even");
        VkCommandPool pool = kit_create_pool(&kit, kit.family);
        VkCommandBuffer commands = record_in(&kit, pool, &work);
        kit_submit_and_wait(&kit, commands);
        if (i % 3 == 0) {
            vkFreeCommandBuffers(kit.device, pool, 1, &commands);
        } else if (i % 3 == 1) {
            KIT_CHECK(vkResetCommandPool(kit.device, pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
        }
        vkDestroyCommandPool(kit.device, pool, NULL);
        kernel_check_and_destroy(&kit, &work, 1);
    }
    /* The program's own wait is all that it owes the device: no vkDeviceWaitIdle. */
    vkDestroyCommandPool(kit.device, kit.pool, NULL);
    vkDestroyDevice(kit.device, NULL);
    vkDestroyInstance(kit.instance, NULL);
}

const scenario command_buffer_scenarios[] = {
    SCENARIO(reused),
    SCENARIO(simultaneous),
    SCENARIO(secondaries),
    SCENARIO(simultaneous_secondaries),
    SCENARIO(discarded),
    SCENARIO(freed_at_once),
    {0},
};
