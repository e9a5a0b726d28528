/* Scopes in every place where they can be. */
#include "scenario.h"

#include <pthread.h>

#include "count.frag.h"
#include "cover.vert.h"

void scenario_ratio(stage *s)
{
    stage_open(s, &(stage_desc){0});
    /* lavapipe ends any loop after 65,535 rounds. */
    const uint32_t rounds = s->kit.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 3000 : 30000;
    for (int frame = 0; frame < 40; frame++) {
        stage_begin(s, s->commands, ONCE);
        stage_spin(s, s->commands, rounds);
        gpulap_scope both = gpulap_vk_begin(s->recorder, s->commands, "both");
        for (uint32_t factor = 1; factor <= 10; factor *= 10) {
            gpulap_scope scope = gpulap_vk_begin(s->recorder, s->commands, factor == 1 ? "light" : "heavy");
            stage_spin(s, s->commands, factor * rounds);
            gpulap_vk_end(s->recorder, s->commands, scope);
        }
        gpulap_vk_end(s->recorder, s->commands, both);
        gpulap_vk_tag(s->recorder, s->commands, "done");
        stage_end(s, s->commands);
        stage_run(s, 1, &s->commands);
        gpulap_frame(s->session);
    }
}

static void draw(const stage *s, VkCommandBuffer commands, const kit_pipeline *pipeline, const char *name)
{
    gpulap_scope scope = gpulap_vk_begin(s->recorder, commands, name);
    kit_bind(commands, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    gpulap_vk_end(s->recorder, commands, scope);
}

void scenario_passes(stage *s)
{
    stage_open(s, &(stage_desc){0});
    const uint32_t view_mask = stage_is(s, "multiview") ? 3 : 0;
    kit_target target = kit_create_target(&s->kit, &(kit_image_desc){64, 64, .layers = view_mask ? 2 : 1});
    kit_pipeline pipeline = kit_create_graphics(&s->kit, &(kit_graphics_desc){.vertex_shader = KIT_SHADER(cover_vert),
                                                                              .fragment_shader = KIT_SHADER(count_frag),
                                                                              .target = &target});
    VkCommandBuffer drawing = stage_begin_secondary(s, &target);
    gpulap_vk_enter_pass(s->recorder, drawing, VK_SUBPASS_CONTENTS_INLINE, view_mask);
    draw(s, drawing, &pipeline, "secondary draw");
    stage_end(s, drawing);
    VkCommandBuffer computing = stage_begin_secondary(s, NULL);
    stage_scope(s, computing, "secondary dispatch");
    stage_end(s, computing);

    VkCommandBuffer commands = s->commands;
    for (int frame = 0; frame < 3; frame++) {
        stage_begin(s, commands, ONCE);
        gpulap_scope around = gpulap_vk_begin(s->recorder, commands, "around");
        kit_begin_render_pass(commands, &target, VK_SUBPASS_CONTENTS_INLINE);
        gpulap_vk_enter_pass(s->recorder, commands, VK_SUBPASS_CONTENTS_INLINE, view_mask);
        draw(s, commands, &pipeline, "inside");
        vkCmdEndRenderPass(commands);
        gpulap_vk_leave_pass(s->recorder, commands);

        kit_begin_render_pass(commands, &target, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        gpulap_vk_enter_pass(s->recorder, commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS, view_mask);
        gpulap_scope among = gpulap_vk_begin(s->recorder, commands, "among secondaries");
        gpulap_vk_execute_commands(s->recorder, commands, 1, &drawing);
        gpulap_vk_end(s->recorder, commands, among);
        vkCmdEndRenderPass(commands);
        gpulap_vk_leave_pass(s->recorder, commands);

        gpulap_vk_execute_commands(s->recorder, commands, 1, &computing);
        gpulap_vk_end(s->recorder, commands, around);
        stage_end(s, commands);
        stage_run(s, 1, &commands);
        gpulap_frame(s->session);
    }
    kit_destroy_pipeline(&s->kit, &pipeline);
    kit_destroy_target(&s->kit, &target);
}

/* One dynamic pass that begins in one command buffer and ends in the next. */
void scenario_suspended(stage *s)
{
    stage_open(s, &(stage_desc){0});
    kit_target target = kit_create_target(&s->kit, &(kit_image_desc){.width = 64, .height = 64});
    kit_pipeline pipeline = kit_create_graphics(&s->kit, &(kit_graphics_desc){.vertex_shader = KIT_SHADER(cover_vert),
                                                                              .fragment_shader = KIT_SHADER(count_frag),
                                                                              .target = &target,
                                                                              .dynamic_rendering = true});
    VkCommandBuffer buffers[] = {s->commands,
                                 kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = target.image.view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    for (int i = 0; i < 2; i++) {
        stage_begin(s, buffers[i], ONCE);
        if (i == 0) {
            kit_discard_image(buffers[i], &target.image);
        }
        VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                .flags = i == 0 ? VK_RENDERING_SUSPENDING_BIT : VK_RENDERING_RESUMING_BIT,
                                .renderArea.extent = target.image.extent,
                                .layerCount = 1,
                                .colorAttachmentCount = 1,
                                .pColorAttachments = &color};
        vkCmdBeginRendering(buffers[i], &info);
        gpulap_vk_enter_pass(s->recorder, buffers[i], VK_SUBPASS_CONTENTS_INLINE, 0);
        draw(s, buffers[i], &pipeline, "half");
        vkCmdEndRendering(buffers[i]);
        if (i == 1) {
            gpulap_vk_leave_pass(s->recorder, buffers[i]);
        }
        stage_end(s, buffers[i]);
    }
    stage_run(s, 2, buffers);
    kit_destroy_pipeline(&s->kit, &pipeline);
    kit_destroy_target(&s->kit, &target);
}

void scenario_reuse(stage *s)
{
    stage_open(s, &(stage_desc){0});
    VkCommandBuffer shared = kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    stage_begin(s, s->commands, 0);
    stage_scope(s, s->commands, "reused");
    stage_end(s, s->commands);
    stage_begin(s, shared, SIMULTANEOUS);
    stage_scope(s, shared, "simultaneous");
    stage_end(s, shared);
    for (int frame = 0; frame < 10; frame++) {
        VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &shared};
        KIT_CHECK(gpulap_vk_submit(s->recorder, s->kit.queue, 1, &info, VK_NULL_HANDLE));
        stage_run(s, 3, (VkCommandBuffer[]){shared, s->commands, shared});
        gpulap_frame(s->session);
    }
}

void scenario_many(stage *s)
{
    stage_open(s, &(stage_desc){.max_slots = stage_is(s, "capped") ? 4096 : 0});
    stage_begin(s, s->commands, ONCE);
    for (int i = 0; i < 100000; i++) {
        gpulap_vk_end(s->recorder, s->commands, gpulap_vk_begin(s->recorder, s->commands, "one of many"));
    }
    stage_end(s, s->commands);
    stage_run(s, 1, &s->commands);
    gpulap_frame(s->session);
}

void scenario_queues(stage *s)
{
    stage_open(s, &(stage_desc){.has_more_queues = true});
    VkCommandPool pool = kit_create_pool(&s->kit, s->transfer_family);
    VkCommandBuffer copying = kit_allocate_commands(&s->kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_buffer from = kit_create_host_buffer(&s->kit, 4096);
    kit_buffer to = kit_create_host_buffer(&s->kit, 4096);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    KIT_CHECK(gpulap_vk_begin_commands_for(s->recorder, s->transfer_family, copying, &begin));
    gpulap_scope upload = gpulap_vk_begin(s->recorder, copying, "upload");
    vkCmdCopyBuffer(copying, from.buffer, to.buffer, 1, &(VkBufferCopy){.size = 4096});
    gpulap_vk_end(s->recorder, copying, upload);
    stage_end(s, copying);
    VkCommandBuffer shared = kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    stage_begin(s, shared, SIMULTANEOUS);
    stage_scope(s, shared, "simultaneous");
    stage_end(s, shared);
    stage_begin(s, s->commands, 0);
    stage_scope(s, s->commands, "second queue");
    stage_end(s, s->commands);

    const VkCommandBuffer buffers[] = {shared, s->commands, copying};
    for (uint32_t i = 0; i < 5 * 3; i++) {
        VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffers[i % 3]};
        KIT_CHECK(gpulap_vk_submit(s->recorder, s->kit.queues[i % 3], 1, &info, s->fence));
        kit_wait(&s->kit, s->fence);
    }
    vkDestroyCommandPool(s->kit.device, pool, NULL);
    kit_destroy_buffer(&s->kit, &from);
    kit_destroy_buffer(&s->kit, &to);
}

typedef struct job {
    const stage *s;
    VkCommandBuffer commands;
    gpulap_parent parent;
} job;

static void *record_job(void *argument)
{
    const job *own = argument;
    const stage *s = own->s;
    stage_begin(s, own->commands, ONCE);
    gpulap_scope scope =
        gpulap_vk_begin_with(s->recorder, own->commands, &GPULAP_SCOPE_DESC(.name = "job", .parent = own->parent));
    stage_scope(s, own->commands, "step");
    gpulap_vk_end(s->recorder, own->commands, scope);
    stage_end(s, own->commands);
    return NULL;
}

void scenario_threads(stage *s)
{
    enum {
        THREADS = 8
    };
    stage_open(s, &(stage_desc){0});
    VkCommandPool pools[THREADS];
    VkCommandBuffer buffers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pools[i] = kit_create_pool(&s->kit, s->kit.family);
        buffers[i] = kit_allocate_commands(&s->kit, pools[i], VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    for (int frame = 0; frame < 5; frame++) {
        gpulap_parent parent = gpulap_parent_begin(s->session, "jobs");
        job jobs[THREADS];
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            jobs[i] = (job){s, buffers[i], parent};
            EXPECT(pthread_create(&threads[i], NULL, record_job, &jobs[i]) == 0);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
        }
        gpulap_parent_end(s->session, parent);
        stage_run(s, THREADS, buffers);
        gpulap_frame(s->session);
    }
    for (int i = 0; i < THREADS; i++) {
        vkDestroyCommandPool(s->kit.device, pools[i], NULL);
    }
}

void scenario_thrown_away(stage *s)
{
    stage_open(s, &(stage_desc){0});
    stage_frame(s, "fine");
    stage_begin(s, s->commands, ONCE);
    stage_scope(s, s->commands, "ended");
    stage_end(s, s->commands);
    stage_begin(s, s->commands, ONCE);
    gpulap_vk_begin(s->recorder, s->commands, "left open");
    gpulap_vk_forget(s->recorder, s->commands);
    KIT_CHECK(vkResetCommandBuffer(s->commands, 0));
    stage_frame(s, "fine");
    stage_begin(s, s->commands, ONCE);
    stage_scope(s, s->commands, "too late");
    stage_end(s, s->commands);
    EXPECT(gpulap_session_stop(s->session) == GPULAP_OK);
    stage_run(s, 1, &s->commands);
}

void scenario_freed(stage *s)
{
    stage_open(s, &(stage_desc){0});
    for (int frame = 0; frame < 20; frame++) {
        VkCommandPool pool = kit_create_pool(&s->kit, s->kit.family);
        VkCommandBuffer commands = kit_allocate_commands(&s->kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        stage_begin(s, commands, frame % 2 ? ONCE : 0);
        stage_scope(s, commands, "short-lived");
        stage_end(s, commands);
        stage_run(s, 1, &commands);
        if (frame % 4 == 0) {
            gpulap_vk_forget(s->recorder, commands);
        }
        vkDestroyCommandPool(s->kit.device, pool, NULL);
    }
}

/* Frames end all the while that a reused buffer's batch is held up by the work after it. */
void scenario_pending(stage *s)
{
    stage_open(s, &(stage_desc){0});
    VkCommandBuffer commands[] = {s->commands,
                                  kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    stage_begin(s, commands[0], 0);
    stage_scope(s, commands[0], "reused");
    stage_end(s, commands[0]);
    stage_begin(s, commands[1], 0);
    for (int i = 0; i < 10; i++) {
        stage_spin(s, commands[1], 60000);
    }
    stage_end(s, commands[1]);
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = commands};
    for (int run = 0; run < 3; run++) {
        KIT_CHECK(gpulap_vk_submit(s->recorder, s->kit.queue, 1, &batch, s->fence));
        while (vkWaitForFences(s->kit.device, 1, &s->fence, VK_TRUE, 100000) == VK_TIMEOUT) {
            EXPECT(gpulap_frame(s->session) == GPULAP_OK);
        }
        kit_wait(&s->kit, s->fence);
    }
}
