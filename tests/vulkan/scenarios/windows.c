/* 48 dispatches of "step", six to a submit; the Nth has N workgroups. Something named "reset" comes before the 3rd,
 * 10th, 25th and 40th: by variant an inserted label, a label's range, a kernel, or a debug label on the queue, which
 * comes before the submit that holds that dispatch. */
#include "scenario.h"

enum {
    SUBMITS = 8,
    STEPS_PER_SUBMIT = 6,
    STEPS = SUBMITS * STEPS_PER_SUBMIT
};

typedef struct program {
    vulkan_kit kit;
    kernel step;
    kernel reset;
    uint32_t reset_runs;
} program;

static const VkDebugUtilsLabelEXT reset_label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                                 .pLabelName = "reset"};

static program open_program(void)
{
    program self = {.kit = open_device(1, NULL, NULL)};
    vkGetDeviceProcAddr(self.kit.device, "vkCmdFromTheFuture"); /* only the fault layer has it */
    self.step = kernel_create(&self.kit, "step");
    self.reset = kernel_create(&self.kit, variant_is("kernel") ? "reset" : "clear");
    return self;
}

static void close_program(program *self)
{
    self->step.workgroups = 1;
    kernel_check_and_destroy(&self->kit, &self->step, STEPS * (STEPS + 1) / 2);
    kernel_check_and_destroy(&self->kit, &self->reset, self->reset_runs);
    kit_destroy(&self->kit);
}

static bool follows_reset(uint32_t step)
{
    return step == 3 || step == 10 || step == 25 || step == 40;
}

static void record_reset(program *self, VkCommandBuffer commands)
{
    if (variant_is("inserted")) {
        ((PFN_vkCmdInsertDebugUtilsLabelEXT)vkGetInstanceProcAddr(self->kit.instance, "vkCmdInsertDebugUtilsLabelEXT"))(
            commands, &reset_label);
    } else if (variant_is("range")) {
        kit_begin_label(&self->kit, commands, "reset");
        kernel_step(commands, &self->reset);
        kit_end_label(&self->kit, commands);
        self->reset_runs++;
    } else if (variant_is("kernel")) {
        kernel_step(commands, &self->reset);
        self->reset_runs++;
    }
}

static VkCommandBuffer record_steps(program *self, VkCommandBuffer commands, uint32_t submit)
{
    for (uint32_t step = submit * STEPS_PER_SUBMIT + 1; step <= (submit + 1) * STEPS_PER_SUBMIT; step++) {
        if (follows_reset(step)) {
            record_reset(self, commands);
        }
        self->step.workgroups = step;
        kernel_step(commands, &self->step);
    }
    kit_end(commands);
    return commands;
}

static void submit_steps(const program *self, VkCommandBuffer commands, uint32_t submit)
{
    for (uint32_t i = 1; i <= STEPS_PER_SUBMIT && variant_is("queue"); i++) {
        if (follows_reset(submit * STEPS_PER_SUBMIT + i)) {
            ((PFN_vkQueueInsertDebugUtilsLabelEXT)vkGetInstanceProcAddr(
                self->kit.instance, "vkQueueInsertDebugUtilsLabelEXT"))(self->kit.queue, &reset_label);
        }
    }
    kit_submit_and_wait(&self->kit, commands);
}

/* One buffer, recorded anew for each submit. */
static void resets(void)
{
    program self = open_program();
    VkCommandBuffer commands = kit_allocate_commands(&self.kit, self.kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (uint32_t i = 0; i < SUBMITS; i++) {
        kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        submit_steps(&self, record_steps(&self, commands, i), i);
    }
    close_program(&self);
}

static void resets_recorded_early(void)
{
    program self = open_program();
    VkCommandBuffer buffers[SUBMITS];
    for (uint32_t i = 0; i < SUBMITS; i++) {
        buffers[i] = record_steps(&self, kit_begin_new(&self.kit, 0), i);
    }
    for (uint32_t i = 0; i < SUBMITS; i++) {
        submit_steps(&self, buffers[i], i);
    }
    close_program(&self);
}

/* Secondaries that are recorded early, each executed by a one-time primary. */
static void resets_in_secondaries(void)
{
    program self = open_program();
    VkCommandBuffer secondaries[SUBMITS];
    for (uint32_t i = 0; i < SUBMITS; i++) {
        secondaries[i] = record_steps(&self, begin_secondary(&self.kit, 0, NULL), i);
    }
    for (uint32_t i = 0; i < SUBMITS; i++) {
        VkCommandBuffer commands = kit_begin_new(&self.kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        vkCmdExecuteCommands(commands, 1, &secondaries[i]);
        kit_end(commands);
        submit_steps(&self, commands, i);
    }
    close_program(&self);
}

/* All the batches in one call. */
static void resets_in_one_call(void)
{
    program self = open_program();
    VkCommandBuffer buffers[SUBMITS];
    VkSubmitInfo batches[SUBMITS];
    for (uint32_t i = 0; i < SUBMITS; i++) {
        buffers[i] = record_steps(&self, kit_begin_new(&self.kit, 0), i);
        batches[i] = (VkSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffers[i]};
    }
    KIT_CHECK(vkQueueSubmit(self.kit.queue, SUBMITS, batches, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(self.kit.queue));
    close_program(&self);
}

const scenario window_scenarios[] = {
    SCENARIO(resets),
    SCENARIO(resets_recorded_early),
    SCENARIO(resets_in_secondaries),
    SCENARIO(resets_in_one_call),
    {0},
};
