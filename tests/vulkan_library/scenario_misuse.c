/* One frame that misuses the scope "culprit", between two that are fine. */
#include "scenario.h"

static void misuse_scopes(const stage *s)
{
    VkCommandBuffer commands = s->commands;
    stage_begin(s, commands, ONCE);
    gpulap_vk_tag_call(s->recorder, commands, NULL);
    gpulap_scope outer = gpulap_vk_begin_with(s->recorder, commands, NULL);
    gpulap_scope culprit = gpulap_vk_begin(s->recorder, commands, "culprit");
    stage_spin(s, commands, 100);
    if (stage_is(s, "skipped_end")) {
        EXPECT(gpulap_vk_end(s->recorder, commands, outer) == GPULAP_ERROR_UNCLOSED_SCOPE);
    } else if (!stage_is(s, "unclosed")) {
        EXPECT(gpulap_vk_end(s->recorder, commands, culprit) == GPULAP_OK);
        if (stage_is(s, "double_end")) {
            EXPECT(gpulap_vk_end(s->recorder, commands, culprit) == GPULAP_ERROR_ENDED_TWICE);
        }
        EXPECT(gpulap_vk_end(s->recorder, commands, outer) == GPULAP_OK);
    }
    stage_end(s, commands);
    stage_run(s, 1, &commands);
    if (stage_is(s, "stale")) {
        stage_begin(s, commands, ONCE);
        EXPECT(gpulap_vk_end(s->recorder, commands, culprit) == GPULAP_ERROR_STALE_HANDLE);
        stage_end(s, commands);
    }
}

static void record_culprit(const stage *s)
{
    stage_begin(s, s->commands, 0);
    stage_scope(s, s->commands, "culprit");
    stage_end(s, s->commands);
}

void scenario_misuse(stage *s)
{
    stage_open(s, &(stage_desc){0});
    stage_frame(s, "fine");
    if (stage_is(s, "plain_submit")) {
        record_culprit(s);
        kit_submit_and_wait(&s->kit, s->commands);
        EXPECT(gpulap_frame(s->session) == GPULAP_ERROR_MISSED_RESOLVE);
    } else if (stage_is(s, "plain_resubmit")) {
        record_culprit(s);
        for (int frame = 0; frame < 3; frame++) {
            stage_run(s, 1, &s->commands);
            stage_run(s, 1, &s->commands);
            EXPECT(gpulap_frame(s->session) == GPULAP_OK);
        }
        kit_submit_and_wait(&s->kit, s->commands);
        EXPECT(gpulap_frame(s->session) == GPULAP_ERROR_MISSED_RESOLVE);
    } else if (stage_is(s, "plain_then_wrapped")) {
        record_culprit(s);
        kit_submit_and_wait(&s->kit, s->commands);
        stage_run(s, 1, &s->commands);
    } else if (stage_is(s, "plain_execute")) {
        VkCommandBuffer secondary = stage_begin_secondary(s, NULL);
        stage_scope(s, secondary, "culprit");
        stage_end(s, secondary);
        stage_begin(s, s->commands, ONCE);
        vkCmdExecuteCommands(s->commands, 1, &secondary);
        stage_end(s, s->commands);
        stage_run(s, 1, &s->commands);
    } else if (stage_is(s, "recorded_again")) {
        record_culprit(s);
        kit_begin(s->commands, 0);
        stage_spin(s, s->commands, 100);
        kit_end(s->commands);
        stage_run(s, 1, &s->commands);
    } else if (stage_is(s, "plain_begin")) {
        kit_begin(s->commands, ONCE);
        stage_scope(s, s->commands, "culprit");
        kit_end(s->commands);
        stage_run(s, 1, &s->commands);
    } else {
        misuse_scopes(s);
    }
    gpulap_frame(s->session);
    stage_frame(s, "fine");
}
