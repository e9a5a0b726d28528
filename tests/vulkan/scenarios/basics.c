/* Dispatches, copies and draws, in the plainest arrangements. */
#include "scenario.h"

#include <string.h>
#include <threads.h>

static uint32_t minor_version_of_variant(void)
{
    static const char *const versions[] = {"1.0", "1.1", "1.2", "1.3", "1.4"};
    uint32_t minor = 4;
    while (minor > 0 && !variant_is(versions[minor])) {
        minor--;
    }
    return minor;
}

/* Three times: a lone dispatch, two that may overlap, a copy and a render pass. The variant is the Vulkan version. */
static void tour(void)
{
    enum {
        REPEATS = 3,
        COPY_BYTES = 4096
    };
    vulkan_kit kit = open_device(minor_version_of_variant(), NULL, NULL);
    kernel lone = kernel_create(&kit, "lone");
    kernel left = kernel_create(&kit, "left");
    kernel right = kernel_create(&kit, "right");
    canvas picture = canvas_create(&kit, "shadows", 1, false);
    kit_buffer source = kit_create_host_buffer(&kit, COPY_BYTES);
    kit_buffer copy = kit_create_host_buffer(&kit, COPY_BYTES);
    memset(source.mapped, 0x5a, COPY_BYTES);

    for (int i = 0; i < REPEATS; i++) {
        VkCommandBuffer commands = kit_begin_new(&kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        kernel_step(commands, &lone);
        kernel_dispatch(commands, &left);
        /* This one does not wait for dispatches. */
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                             NULL, 0, NULL);
        kernel_step(commands, &right);
        vkCmdCopyBuffer(commands, source.buffer, copy.buffer, 1, &(VkBufferCopy){.size = COPY_BYTES});
        kit_barrier(commands);
        kit_begin_render_pass(commands, &picture.target, VK_SUBPASS_CONTENTS_INLINE);
        canvas_draw(commands, &picture, 1, 1);
        canvas_draw(commands, &picture, 2, 2);
        vkCmdEndRenderPass(commands);
        finish(&kit, commands);
    }
    submit_together(&kit, NULL, 0);

    EXPECT(memcmp(source.mapped, copy.mapped, COPY_BYTES) == 0);
    kit_destroy_buffer(&kit, &source);
    kit_destroy_buffer(&kit, &copy);
    canvas_check_and_destroy(&kit, &picture, 5);
    kernel_check_and_destroy(&kit, &lone, REPEATS);
    kernel_check_and_destroy(&kit, &left, REPEATS);
    kernel_check_and_destroy(&kit, &right, REPEATS);
    kit_destroy(&kit);
}

/* "light" and "heavy" take turns, 15 times; heavy is ten times the work. */
static void alternate(void)
{
    enum {
        SUBMITS = 5,
        PAIRS = 3
    };
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel light = kernel_create(&kit, "light");
    kernel heavy = kernel_create(&kit, "heavy");
    light.workgroups = heavy.workgroups = 12;
    light.rounds = 6000;
    heavy.rounds = 10 * light.rounds; /* lavapipe leaves any loop after 65,535 rounds */
    const bool renders = variant_is("after_render_pass");
    canvas picture = renders ? canvas_create(&kit, "shadows", 1, false) : (canvas){0};

    for (int i = 0; i < SUBMITS; i++) {
        VkCommandBuffer commands = kit_begin_new(&kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        if (renders) {
            canvas_pass(commands, &picture);
        }
        for (int pair = 0; pair < PAIRS; pair++) {
            kernel_dispatch(commands, &light);
            kit_compute_barrier(commands);
            kernel_dispatch(commands, &heavy);
            kit_compute_barrier(commands);
        }
        kit_barrier(commands);
        finish(&kit, commands);
    }

    if (renders) {
        canvas_check_and_destroy(&kit, &picture, 1);
    }
    kernel_check_and_destroy(&kit, &light, SUBMITS * PAIRS);
    kernel_check_and_destroy(&kit, &heavy, SUBMITS * PAIRS);
    kit_destroy(&kit);
}

/* 15 short submits over one and a half seconds. */
static void spread_out(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel work = kernel_create(&kit, "spread");
    for (int i = 0; i < 15; i++) {
        kit_submit_and_wait(&kit, kernel_record(&kit, &work, 0));
        thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    kernel_check_and_destroy(&kit, &work, 15);
    kit_destroy(&kit);
}

/* 3,000 dispatches in one command buffer, with a barrier after each. */
static void long_chain(void)
{
    enum {
        STEPS = 3000
    };
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel link = kernel_create(&kit, "link");
    VkCommandBuffer commands = kit_begin_new(&kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    kernel_bind(commands, &link);
    for (int i = 0; i < STEPS; i++) {
        vkCmdDispatch(commands, link.workgroups, 1, 1);
        kit_barrier(commands);
    }
    finish(&kit, commands);
    kernel_check_and_destroy(&kit, &link, STEPS);
    kit_destroy(&kit);
}

/* Fills 512 bytes, updates 16 and copies 100 + 28. */
static void transfers(void)
{
    static const uint32_t update[] = {1, 2, 3, 4};
    vulkan_kit kit = open_promoted(LIST("VK_KHR_copy_commands2"), NULL);
    kit_buffer source = kit_create_host_buffer(&kit, 512);
    kit_buffer copy = kit_create_host_buffer(&kit, 512);
    VkBufferCopy2 regions[] = {
        {.sType = VK_STRUCTURE_TYPE_BUFFER_COPY_2, .size = 100},
        {.sType = VK_STRUCTURE_TYPE_BUFFER_COPY_2, .srcOffset = 100, .dstOffset = 100, .size = 28}};
    VkCopyBufferInfo2 info = {.sType = VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2,
                              .srcBuffer = source.buffer,
                              .dstBuffer = copy.buffer,
                              .regionCount = 2,
                              .pRegions = regions};

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    vkCmdFillBuffer(commands, source.buffer, 0, 512, 7);
    kit_barrier(commands);
    vkCmdUpdateBuffer(commands, source.buffer, 0, sizeof update, update);
    kit_barrier(commands);
    PROMOTED(&kit, vkCmdCopyBuffer2)(commands, &info);
    kit_barrier(commands);
    finish(&kit, commands);

    const uint32_t *words = copy.mapped;
    EXPECT(words[3] == 4 && words[31] == 7 && words[32] == 0);
    kit_destroy_buffer(&kit, &source);
    kit_destroy_buffer(&kit, &copy);
    kit_destroy(&kit);
}

/* An indirect dispatch, a dispatch with a base, a pass of one indexed draw, and a pass that has indirect draws. */
static void indirect(void)
{
    typedef struct parameters {
        uint32_t indices[3]; /* first, since lavapipe 22 forgets their offset in an indirect draw */
        VkDispatchIndirectCommand dispatch;
        VkDrawIndirectCommand draw;
        VkDrawIndexedIndirectCommand indexed;
    } parameters;
    vulkan_kit kit = open_device(1, NULL, NULL);
    kernel unknown_grid = kernel_create(&kit, "indirect");
    kernel based = kernel_create(&kit, "based");
    canvas indexed = canvas_create(&kit, "indexed pass", 1, false);
    canvas unknown_draws = canvas_create(&kit, "indirect pass", 1, false);
    kit_buffer buffer = kit_create_host_buffer(&kit, sizeof(parameters));
    *(parameters *)buffer.mapped = (parameters){{0, 1, 2}, {2, 1, 1}, {3, 2, 0, 0}, {3, 1, 0, 0, 0}};

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_bind(commands, &unknown_grid);
    vkCmdDispatchIndirect(commands, buffer.buffer, offsetof(parameters, dispatch));
    kit_barrier(commands);
    based.workgroups = 2 * 3 * 4;
    kernel_bind(commands, &based);
    vkCmdDispatchBase(commands, 0, 0, 0, 2, 3, 4);
    kit_barrier(commands);

    vkCmdBindIndexBuffer(commands, buffer.buffer, offsetof(parameters, indices), VK_INDEX_TYPE_UINT32);
    kit_begin_render_pass(commands, &indexed.target, VK_SUBPASS_CONTENTS_INLINE);
    kit_bind(commands, &indexed.paint);
    vkCmdDrawIndexed(commands, 3, 4, 0, 0, 0);
    vkCmdEndRenderPass(commands);
    kit_begin_render_pass(commands, &unknown_draws.target, VK_SUBPASS_CONTENTS_INLINE);
    canvas_draw(commands, &unknown_draws, 1, 1);
    vkCmdDrawIndirect(commands, buffer.buffer, offsetof(parameters, draw), 1, 0);
    vkCmdDrawIndexedIndirect(commands, buffer.buffer, offsetof(parameters, indexed), 1, 0);
    vkCmdEndRenderPass(commands);
    finish(&kit, commands);

    kit_destroy_buffer(&kit, &buffer);
    canvas_check_and_destroy(&kit, &indexed, 4);
    canvas_check_and_destroy(&kit, &unknown_draws, 4);
    kernel_check_and_destroy(&kit, &unknown_grid, 1);
    kernel_check_and_destroy(&kit, &based, 1);
    kit_destroy(&kit);
}

/* Wrong on purpose: two writes to one buffer without a barrier between them. */
static void race(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kit_buffer buffer = kit_create_host_buffer(&kit, 64);
    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    vkCmdFillBuffer(commands, buffer.buffer, 0, 64, 1);
    vkCmdFillBuffer(commands, buffer.buffer, 0, 64, 2);
    finish(&kit, commands);
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy(&kit);
}

const scenario basic_scenarios[] = {
    SCENARIO(tour),      SCENARIO(alternate), SCENARIO(spread_out), SCENARIO(long_chain),
    SCENARIO(transfers), SCENARIO(indirect),  SCENARIO(race),       {0},
};
