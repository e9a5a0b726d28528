/* Programs that end untidily, start others, or run out of luck. */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs "finished" three times and destroys nothing. By variant, a submit of "last" is then running, or blocked. */
static void untidy_exit(void)
{
    vulkan_kit kit = open_device(2, NULL, &timeline_feature);
    kernel finished = kernel_create(&kit, "finished");
    for (int i = 0; i < 3; i++) {
        kit_submit_and_wait(&kit, kernel_record(&kit, &finished, 0));
    }
    kernel_check(&finished, 3);

    /* The same pipeline, because a software driver that is still compiling at exit crashes by itself. */
    kernel last = finished;
    kit_name(&kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)last.pipeline.pipeline, "last");
    last.rounds = 60000;
    if (variant_is("running")) {
        kit_submit(kit.queue, kernel_record(&kit, &last, 0), VK_NULL_HANDLE);
    } else if (variant_is("blocked")) {
        submit_after(kit.queue, kernel_record(&kit, &last, 0), create_timeline(&kit), 1);
    }
}

/* Runs "finished" five times, idles for a generous while, says so, and waits to be killed. */
static void idle(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_new_kernel(&kit, "finished", 5);
    sleep(2);
    say("idle as process %d", (int)getpid());
    pause();
}

static void whole_program(const char *name, uint32_t runs)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_new_kernel(&kit, name, runs);
    kit_destroy(&kit);
}

static void executed_child(void)
{
    whole_program("executed child", 4);
}

static void expect_success(pid_t child)
{
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* One child is forked before Vulkan starts. Another is forked while the parent uses it, and executes a new program. */
static void children(void)
{
    pid_t early = fork();
    if (early == 0) {
        whole_program("forked child", 3);
        return;
    }
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_new_kernel(&kit, "parent", 1);
    pid_t late = fork();
    if (late == 0) {
        execl("/proc/self/exe", "vulkan_scenario", "executed_child", (char *)NULL);
        _exit(127);
    }
    expect_success(early);
    expect_success(late);
    run_new_kernel(&kit, "parent", 1);
    kit_destroy(&kit);
}

/* A child that inherits a live device just exits, which runs the exit handlers that it inherited too. */
static void child_that_exits(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_new_kernel(&kit, "parent", 1);
    pid_t child = fork();
    if (child == 0) {
        return;
    }
    expect_success(child);
    run_new_kernel(&kit, "parent", 1);
    kit_destroy(&kit);
}

/* Files stop growing at 16 KiB, part of the way through far more labels than fit in that. */
static void full_disk(void)
{
    enum {
        SUBMITS = 400
    };
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel work = kernel_create(&kit, "work");
    for (int i = 0; i < SUBMITS; i++) {
        char label[256];
        snprintf(label, sizeof label, "%0200d", i);
        VkCommandBuffer commands = kit_begin_new(&kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        kit_begin_label(&kit, commands, label);
        kernel_step(commands, &work);
        kit_end_label(&kit, commands);
        finish(&kit, commands);
        if (i == 0) {
            EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){16384, 16384}) == 0);
        }
        if (i == 0 || i == SUBMITS / 2) {
            sleep(1);
        }
    }
    kernel_check_and_destroy(&kit, &work, SUBMITS);
    kit_destroy(&kit);
    say("reached the end");
}

/* For the fault layer, which loses the device at a queue label. "before" has long finished; "doomed" comes after. */
static void lost_device(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_new_kernel(&kit, "before", 1);
    sleep(1);
    kernel doomed = kernel_create(&kit, "doomed");
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = "lose the device"};
    ((PFN_vkQueueInsertDebugUtilsLabelEXT)vkGetInstanceProcAddr(kit.instance, "vkQueueInsertDebugUtilsLabelEXT"))(
        kit.queue, &label);
    kit_submit(kit.queue, kernel_record(&kit, &doomed, 0), VK_NULL_HANDLE);
    if (variant_is("dies_polling")) {
        VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
        VkEvent event = VK_NULL_HANDLE;
        KIT_CHECK(vkCreateEvent(kit.device, &info, NULL, &event));
        EXPECT(vkGetEventStatus(kit.device, event) == VK_ERROR_DEVICE_LOST);
        _exit(0);
    }
    EXPECT(vkQueueWaitIdle(kit.queue) == VK_ERROR_DEVICE_LOST);
    if (variant_is("dies")) {
        _exit(0);
    }

    kernel_check_and_destroy(&kit, &doomed, 1);
    vkDestroyCommandPool(kit.device, kit.pool, NULL);
    vkDestroyDevice(kit.device, NULL);
    vkDestroyInstance(kit.instance, NULL);
}

const scenario lifetime_scenarios[] = {
    SCENARIO(untidy_exit),      SCENARIO(idle),      SCENARIO(children),    SCENARIO(executed_child),
    SCENARIO(child_that_exits), SCENARIO(full_disk), SCENARIO(lost_device), {0},
};
