/* Object names, labels and workgroup sizes. */
#include "scenario.h"

#include "sized.comp.h"
#include "sized_by_id.comp.h"

static kernel create_from_named_module(const vulkan_kit *kit, const char *module_name, const char *name)
{
    kernel work = kernel_create(kit, NULL);
    vkDestroyPipeline(kit->device, work.pipeline.pipeline, NULL);
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = kit_create_stage(kit, VK_SHADER_STAGE_COMPUTE_BIT, kernel_shader),
                                        .layout = work.pipeline.layout};
    kit_name(kit, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)info.stage.module, module_name);
    KIT_CHECK(vkCreateComputePipelines(kit->device, VK_NULL_HANDLE, 1, &info, NULL, &work.pipeline.pipeline));
    vkDestroyShaderModule(kit->device, info.stage.module, NULL);
    kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)work.pipeline.pipeline, name);
    return work;
}

static void object_names(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel both = create_from_named_module(&kit, "hidden module", "pipeline name");
    kernel module_only = create_from_named_module(&kit, "module name", NULL);
    canvas pictures[] = {canvas_create(&kit, "pass name", 1, false), canvas_create(&kit, NULL, 1, false),
                         canvas_create(&kit, NULL, 1, false)};
    kit_name(&kit, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)pictures[1].target.framebuffer, "framebuffer name");

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_step(commands, &both);
    kernel_step(commands, &module_only);
    for (size_t i = 0; i < 3; i++) {
        canvas_pass(commands, &pictures[i]);
    }
    finish(&kit, commands);
    kit_name(&kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)both.pipeline.pipeline, "\"größer\"\t<b>%s\\");
    kit_submit_and_wait(&kit, kernel_record(&kit, &both, 0));

    for (size_t i = 0; i < 3; i++) {
        canvas_check_and_destroy(&kit, &pictures[i], 1);
    }
    kernel_check_and_destroy(&kit, &both, 2);
    kernel_check_and_destroy(&kit, &module_only, 1);
    kit_destroy(&kit);
}

/* A program that does not enable debug utils. */
static void nameless(void)
{
    vulkan_kit kit = kit_create_instance(&(kit_instance_desc){.without_debug_utils = true});
    kit_create_device(&kit, NULL);
    run_new_kernel(&kit, NULL, 1);
    run_new_kernel(&kit, NULL, 1);
    kit_destroy(&kit);
}

static void count_invocations(const vulkan_kit *kit, kit_compute_desc desc, uint32_t workgroup_invocations)
{
    kit_buffer counter = kit_create_host_buffer(kit, sizeof(uint32_t));
    desc.bindings[0].buffer = &counter;
    kit_pipeline pipeline = kit_create_compute(kit, &desc);
    VkCommandBuffer commands = kit_begin_new(kit, 0);
    kit_bind(commands, &pipeline);
    vkCmdDispatch(commands, 1, 1, 1);
    kit_barrier(commands);
    finish(kit, commands);
    EXPECT(*(const uint32_t *)counter.mapped == workgroup_invocations);
    kit_destroy_pipeline(kit, &pipeline);
    kit_destroy_buffer(kit, &counter);
}

static void workgroup_sizes(void)
{
    static const VkPhysicalDeviceVulkan13Features local_size_id = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    const kit_shader built_in = KIT_SHADER(sized_comp);
    const kit_shader by_id = KIT_SHADER(sized_by_id_comp);
    vulkan_kit kit = open_device(3, NULL, &local_size_id);
    count_invocations(&kit, (kit_compute_desc){.name = "default", .shader = built_in}, 4 * 2);
    count_invocations(&kit, (kit_compute_desc){.name = "x", .shader = built_in, .constants = {32}, .constant_count = 1},
                      32 * 2);
    count_invocations(
        &kit, (kit_compute_desc){.name = "x and y", .shader = built_in, .constants = {16, 3}, .constant_count = 2},
        16 * 3);
    count_invocations(&kit,
                      (kit_compute_desc){.name = "by id", .shader = by_id, .constants = {8, 5}, .constant_count = 2},
                      8 * 2 * 5);
    kit_destroy(&kit);
}

/* Twice: frame (on the queue) { post { horizontal { blur }, next submit, secondary { glow { bloom } } }, present } */
static void nested_labels(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel blur = kernel_create(&kit, "blur");
    kernel bloom = kernel_create(&kit, "bloom");
    kernel present = kernel_create(&kit, "present");
    for (int frame = 0; frame < 2; frame++) {
        VkCommandBuffer first = kit_begin_new(&kit, 0);
        kit_begin_label(&kit, first, "post");
        kit_begin_label(&kit, first, "horizontal");
        kernel_dispatch(first, &blur);
        kit_end_label(&kit, first);
        kit_barrier(first);

        VkCommandBuffer inner = begin_secondary(&kit, 0, NULL);
        kit_begin_label(&kit, inner, "glow");
        kernel_step(inner, &bloom);
        kit_end_label(&kit, inner);
        kit_end(inner);

        VkCommandBuffer second = kit_begin_new(&kit, 0);
        vkCmdExecuteCommands(second, 1, &inner);
        kit_end_label(&kit, second);
        kernel_step(second, &present);

        kit_begin_queue_label(&kit, kit.queue, "frame");
        finish(&kit, first);
        finish(&kit, second);
        kit_end_queue_label(&kit, kit.queue);
    }
    kernel_check_and_destroy(&kit, &blur, 2);
    kernel_check_and_destroy(&kit, &bloom, 2);
    kernel_check_and_destroy(&kit, &present, 2);
    kit_destroy(&kit);
}

/* Labels around the middle one of three overlapping dispatches, around one of two draws, and around nothing. */
static void inner_labels(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel kernels[] = {kernel_create(&kit, "first"), kernel_create(&kit, "middle"), kernel_create(&kit, "last")};
    canvas picture = canvas_create(&kit, "shadows", 1, false);

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kernel_dispatch(commands, &kernels[0]);
    kit_begin_label(&kit, commands, "in group");
    kernel_dispatch(commands, &kernels[1]);
    kit_end_label(&kit, commands);
    kernel_step(commands, &kernels[2]);
    kit_begin_label(&kit, commands, "empty");
    kit_end_label(&kit, commands);
    kit_begin_render_pass(commands, &picture.target, VK_SUBPASS_CONTENTS_INLINE);
    canvas_draw(commands, &picture, 1, 1);
    kit_begin_label(&kit, commands, "in pass");
    canvas_draw(commands, &picture, 1, 1);
    kit_end_label(&kit, commands);
    vkCmdEndRenderPass(commands);
    finish(&kit, commands);

    canvas_check_and_destroy(&kit, &picture, 2);
    for (size_t i = 0; i < 3; i++) {
        kernel_check_and_destroy(&kit, &kernels[i], 1);
    }
    kit_destroy(&kit);
}

/* queue { library { outer { library { inner { work } }, tail } } }, where "library" is marked as gpulap's own. */
static void library_labels(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel work = kernel_create(&kit, "work");
    kernel tail = kernel_create(&kit, "tail");
    const VkDebugUtilsLabelEXT own = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = "library", .color = {0, 0, 0, -1}};
    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kit_begin_label(&kit, commands, "outer");
    ((PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(kit.instance, "vkCmdBeginDebugUtilsLabelEXT"))(commands,
                                                                                                            &own);
    kit_begin_label(&kit, commands, "inner");
    kernel_step(commands, &work);
    kit_end_label(&kit, commands);
    kit_end_label(&kit, commands);
    kernel_step(commands, &tail);
    kit_end_label(&kit, commands);

    kit_begin_queue_label(&kit, kit.queue, "queue");
    ((PFN_vkQueueBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(kit.instance, "vkQueueBeginDebugUtilsLabelEXT"))(
        kit.queue, &own);
    finish(&kit, commands);
    kit_end_queue_label(&kit, kit.queue);
    kit_submit_and_wait(&kit, kernel_record(&kit, &tail, 0));
    kit_end_queue_label(&kit, kit.queue);
    kernel_check_and_destroy(&kit, &work, 1);
    kernel_check_and_destroy(&kit, &tail, 2);
    kit_destroy(&kit);
}

/* Five submits, each after a queue label "graph" that is never ended. In the variant "recursive", the labels are
 * ended afterwards, with one more submit after each end. */
static void unended_labels(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    kernel work = kernel_create(&kit, "work");
    VkCommandBuffer commands = kernel_record(&kit, &work, 0);
    uint32_t runs = 0;
    for (; runs < 5; runs++) {
        kit_begin_queue_label(&kit, kit.queue, "graph");
        kit_submit_and_wait(&kit, commands);
    }
    for (; runs < 10 && variant_is("recursive"); runs++) {
        kit_end_queue_label(&kit, kit.queue);
        kit_submit_and_wait(&kit, commands);
    }
    kernel_check_and_destroy(&kit, &work, runs);
    kit_destroy(&kit);
}

const scenario name_scenarios[] = {
    SCENARIO(unended_labels), SCENARIO(object_names), SCENARIO(nameless),       SCENARIO(workgroup_sizes),
    SCENARIO(nested_labels),  SCENARIO(inner_labels), SCENARIO(library_labels), {0},
};
