/* Sessions that begin and end while the program goes on. */
#include "scenario.h"

#include <gpulap/frame.h>

#include <stdio.h>
#include <stdlib.h>

/* Each frame runs a primary and a secondary that were recorded once, and a primary that is recorded anew. */
typedef struct kept_buffers {
    VkCommandBuffer primary;
    VkCommandBuffer secondary;
} kept_buffers;

static kept_buffers record_once(const stage *s)
{
    kept_buffers kept = {kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
                         stage_begin_secondary(s, NULL)};
    stage_scope(s, kept.secondary, "kept secondary");
    stage_end(s, kept.secondary);
    stage_begin(s, kept.primary, SIMULTANEOUS);
    stage_scope(s, kept.primary, "kept");
    stage_end(s, kept.primary);
    return kept;
}

static void run_frames(const stage *s, kept_buffers kept, int count)
{
    for (int frame = 0; frame < count; frame++) {
        stage_begin(s, s->commands, ONCE);
        stage_scope(s, s->commands, "fresh");
        gpulap_vk_execute_commands(s->recorder, s->commands, 1, &kept.secondary);
        stage_end(s, s->commands);
        stage_run(s, 3, (VkCommandBuffer[]){kept.primary, s->commands, kept.primary});
        gpulap_frame(s->session);
    }
}

void scenario_limit(stage *s)
{
    stage_open(s, &(stage_desc){.session = {.frame_limit = 5, .frame_mark = stage_is(s, "marked") ? "fresh" : NULL}});
    run_frames(s, record_once(s), 12);
    EXPECT(!gpulap_session_is_recording(s->session));
}

void scenario_window(stage *s)
{
    stage_open(s, &(stage_desc){.session.window = &GPULAP_WINDOW_DESC(.skip_frames = 10, .frames = 3)});
    run_frames(s, record_once(s), 20);
}

void scenario_budget(stage *s)
{
    stage_open(s, &(stage_desc){.session.window = &GPULAP_WINDOW_DESC(.budget = 0.0001)});
    for (int frame = 0; frame < 500; frame++) {
        stage_frame(s, "sampled");
    }
}

void scenario_late(stage *s)
{
    stage_open(s, &(stage_desc){.has_no_session = true});
    const uint32_t rounds = 1;
    for (int frame = 0; frame < 1005; frame++) {
        stage_begin(s, s->commands, ONCE);
        if (frame == 1000) {
            s->session = stage_start_session(s->path, (gpulap_session_desc){0});
            EXPECT(gpulap_vk_attach(s->recorder, s->session) == GPULAP_OK);
            VkCommandBuffer secondary = stage_begin_secondary(s, NULL);
            gpulap_vk_tag(s->recorder, secondary, "in an older primary");
            stage_end(s, secondary);
            gpulap_vk_execute_commands(s->recorder, s->commands, 1, &secondary);
        }
        kit_bind(s->commands, &s->spin);
        kit_push(s->commands, &s->spin, &rounds, sizeof rounds);
        gpulap_vk_dispatch(s->recorder, s->commands, s->spin.pipeline, 3, 2, 1);
        kit_barrier(s->commands);
        stage_end(s, s->commands);
        stage_run(s, 1, &s->commands);
        gpulap_frame(s->session);
    }
    /* What the shader's first invocation adds in one round */
    EXPECT(*(const uint32_t *)s->results.mapped == (1664525U + 1013904223U) * 6 * 1005);
}

/* The first session is destroyed under the recorder. The stage's capture is that of the second. */
void scenario_handover(stage *s)
{
    stage_open(s, &(stage_desc){.has_no_session = true});
    char first_path[4096];
    snprintf(first_path, sizeof first_path, "%s.first", s->path);
    s->session = stage_start_session(first_path, (gpulap_session_desc){0});
    gpulap_vk_attach(s->recorder, s->session);
    kept_buffers kept = record_once(s);
    run_frames(s, kept, 2);
    gpulap_session_destroy(s->session);
    s->session = NULL;
    run_frames(s, kept, 2);
    gpulap_vk_attach(s->recorder, NULL);
    run_frames(s, kept, 2);

    s->session = stage_start_session(s->path, (gpulap_session_desc){0});
    gpulap_vk_attach(s->recorder, s->session);
    run_frames(s, kept, 3);
    gpulap_vk_forget(s->recorder, kept.primary);
    gpulap_vk_forget(s->recorder, kept.secondary);
    KIT_CHECK(vkQueueWaitIdle(s->kit.queue));
    gpulap_vk_attach(s->recorder, s->session);
    run_frames(s, record_once(s), 1);
}

/* For the fault layer, which loses the device at a queue label. */
void scenario_lost_device(stage *s)
{
    stage_open(s, &(stage_desc){.session = {.live = true}});
    stage_frame(s, "before");
    while (!gpulap_session_poll(s->session)) {
    }
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = "lose the device"};
    ((PFN_vkQueueInsertDebugUtilsLabelEXT)vkGetInstanceProcAddr(s->kit.instance, "vkQueueInsertDebugUtilsLabelEXT"))(
        s->kit.queue, &label);
    stage_begin(s, s->commands, 0);
    stage_scope(s, s->commands, "doomed");
    stage_end(s, s->commands);
    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &s->commands};
    KIT_CHECK(gpulap_vk_submit(s->recorder, s->kit.queue, 1, &batch, VK_NULL_HANDLE));
    EXPECT(vkQueueWaitIdle(s->kit.queue) == VK_ERROR_DEVICE_LOST);
    EXPECT(gpulap_frame(s->session) == GPULAP_OK);
    gpulap_vk_destroy(s->recorder);
    gpulap_session_destroy(s->session);
    /* The kit cannot take a lost device apart. */
    _Exit(0);
}
