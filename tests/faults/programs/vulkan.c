#include "api.h"
#include "vulkan_kit.h"

#include "spin.comp.h"

#include <gpulap/vulkan.h>

static vulkan_kit kit;
static gpulap_vk *recorder;
static kit_buffer buffer;
static VkCommandBuffer commands;
static VkFence fence;

void api_open(gpulap_session *session)
{
    if (!kit.instance) {
        kit = kit_create_instance(NULL);
    }
    kit_create_device(&kit, NULL);
    buffer = kit_create_host_buffer(&kit, 256);
    commands = kit_allocate_commands(&kit, kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    fence = kit_create_fence(&kit);
    recorder = NULL;
    if (session) {
        gpulap_vk_create(&GPULAP_VK_DESC(.get_instance_proc_addr = vkGetInstanceProcAddr, .instance = kit.instance,
                                         .physical_device = kit.physical_device, .device = kit.device,
                                         .queue_family = kit.family, .session = session),
                         &recorder);
    }
}

static void begin(VkCommandBuffer begun, const VkCommandBufferInheritanceInfo *inheritance)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .pInheritanceInfo = inheritance};
    KIT_CHECK(gpulap_vk_begin_commands(recorder, begun, &info));
}

static void finish(void)
{
    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    KIT_CHECK(gpulap_vk_end_commands(recorder, commands));
    KIT_CHECK(gpulap_vk_submit(recorder, kit.queue, 1, &batch, fence));
    kit_wait(&kit, fence);
}

void api_work(uint32_t count)
{
    uint32_t *word = buffer.mapped;
    *word = 0;
    begin(commands, NULL);
    for (uint32_t i = 1; i <= count; i++) {
        gpulap_scope scope = gpulap_vk_begin(recorder, commands, "work");
        vkCmdFillBuffer(commands, buffer.buffer, 0, sizeof *word, i);
        gpulap_vk_end(recorder, commands, scope);
        kit_barrier(commands);
    }
    finish();
    if (*word != count) {
        kit_fail("the buffer holds %u, not %u", *word, count);
    }
}

void api_vary(void)
{
    kit_pipeline pipeline = kit_create_compute(
        &kit, &(kit_compute_desc){.name = "spin", .shader = KIT_SHADER(spin_comp), .bindings = {{.buffer = &buffer}}});
    gpulap_vk_describe_pipeline(recorder, pipeline.pipeline,
                                &GPULAP_VK_PIPELINE_DESC(.code = spin_comp, .code_bytes = sizeof spin_comp));
    kit_target target = kit_create_target(&kit, &(kit_image_desc){.width = 8, .height = 8});
    kit_name(&kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)target.render_pass, "clear");

    VkCommandBuffer secondary = kit_allocate_commands(&kit, kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    begin(secondary, &(VkCommandBufferInheritanceInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO});
    kit_bind(secondary, &pipeline);
    kit_push(secondary, &pipeline, &(uint32_t){1}, sizeof(uint32_t));
    gpulap_vk_dispatch(recorder, secondary, pipeline.pipeline, 1, 1, 1);
    gpulap_vk_dispatch(recorder, secondary, pipeline.pipeline, 2, 1, 1);
    KIT_CHECK(gpulap_vk_end_commands(recorder, secondary));

    kit_begin_queue_label(&kit, kit.queue, "on the queue");
    begin(commands, NULL);
    kit_begin_label(&kit, commands, "label");
    gpulap_vk_execute_commands(recorder, commands, 1, &secondary);
    gpulap_vk_tag(recorder, commands, "tag");
    kit_begin_render_pass(commands, &target, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
    kit_end_label(&kit, commands);
    finish();
    kit_end_queue_label(&kit, kit.queue);

    KIT_CHECK(vkDeviceWaitIdle(kit.device));
    kit_destroy_target(&kit, &target);
    kit_destroy_pipeline(&kit, &pipeline);
}

void api_close(void)
{
    KIT_CHECK(vkDeviceWaitIdle(kit.device));
    gpulap_vk_destroy(recorder);
    vkDestroyFence(kit.device, fence, NULL);
    kit_destroy_buffer(&kit, &buffer);
    kit_destroy_device(&kit);
}

void api_unload(void)
{
    if (kit.instance) {
        kit_destroy(&kit);
    }
    kit = (vulkan_kit){0};
}
