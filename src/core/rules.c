#include "core/rules.h"

#include "core/text.h"

#include <stdio.h>
#include <string.h>

static bool refuse(char *problem, const char *sentence)
{
    snprintf(problem, GPULAP_RULE_PROBLEM_BYTES, "%s", sentence);
    return false;
}

static bool copy_name(char *name, const char *given)
{
    return snprintf(name, GPULAP_RULE_NAME_BYTES, "%s", given ? given : "") < GPULAP_RULE_NAME_BYTES;
}

bool gpulap_rules_from_desc(gpulap_rules *rules, const gpulap_window_desc *desc,
                            char problem[GPULAP_RULE_PROBLEM_BYTES])
{
    gpulap_window_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) && desc) {
        return refuse(problem, "the window's descriptor has no size; make it with GPULAP_WINDOW_DESC");
    }
    *rules = (gpulap_rules){
        .skip_frames = own.skip_frames,
        .delay_ns = own.delay_ns,
        .after_count = own.after_count,
        .frames = own.frames,
        .duration_ns = own.duration_ns,
        .limit = own.limit,
        .kernel_number = own.kernel_number,
        .repeat = own.repeat,
        .ring_ns = own.ring_ns,
        .ring_bytes = own.ring_bytes,
        .trigger_ns = own.trigger_ns,
        .budget = own.budget,
        .debugger = own.debugger,
        .paused = own.paused,
    };
    if (!copy_name(rules->after, own.after) || !copy_name(rules->until, own.until) ||
        !copy_name(rules->kernel, own.kernel) || !copy_name(rules->trigger, own.trigger)) {
        return refuse(problem, "after, until, kernel and trigger take at most 255 bytes; shorten the name with *");
    }
    if (own.delay_ns < 0 || own.duration_ns < 0 || own.ring_ns < 0 || own.trigger_ns < 0) {
        return refuse(problem, "delay_ns, duration_ns, ring_ns and trigger_ns cannot be negative");
    }
    if (!(own.budget >= 0 && own.budget < 1)) {
        return refuse(problem, "budget is a share below 1: 0.01 for 1%");
    }
    if ((own.after_count && !*rules->after) || (own.kernel_number && !*rules->kernel) ||
        (own.trigger_ns && !*rules->trigger)) {
        return refuse(problem,
                      "after_count, kernel_number and trigger_ns each need their name: after, kernel or trigger");
    }
    if ((unsigned)own.debugger > GPULAP_DEBUGGER_NSIGHT) {
        return refuse(problem, "debugger is not a gpulap_debugger");
    }
    return gpulap_rules_check(rules, problem);
}

static bool can_close(const gpulap_rules *rules)
{
    return rules->frames || rules->duration_ns || *rules->until || rules->limit || rules->kernel_number;
}

bool gpulap_rules_check(const gpulap_rules *rules, char problem[GPULAP_RULE_PROBLEM_BYTES])
{
    if (rules->repeat > 1 && !can_close(rules)) {
        return refuse(problem, "repeat needs a window that closes: give frames, duration, until or limit as well");
    }
    if ((*rules->trigger || rules->ring_bytes) && !rules->ring_ns) {
        return refuse(problem, *rules->trigger ? "trigger saves the ring: give ring as well, such as 10s"
                                               : "ring-bytes bounds the ring: give ring as well, such as 10s");
    }
    if (gpulap_text_is_same_name("frame", rules->trigger) && !rules->trigger_ns) {
        return refuse(problem,
                      "trigger needs a time for a frame: 'frame>20ms', in quotes so that the shell leaves it alone");
    }
    return true;
}

bool gpulap_rules_have_window(const gpulap_rules *rules)
{
    return can_close(rules) || rules->skip_frames || rules->delay_ns || *rules->after || *rules->kernel ||
           rules->paused || rules->debugger;
}

bool gpulap_rules_have_any(const gpulap_rules *rules)
{
    return gpulap_rules_have_window(rules) || rules->ring_ns || rules->budget > 0;
}
