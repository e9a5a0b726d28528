/* What part of a run to record: the options of windows, the ring and the budget, however they were given. */
#ifndef GPULAP_CORE_RULES_H
#define GPULAP_CORE_RULES_H

#include <gpulap/gpulap.h>

enum {
    GPULAP_RULE_NAME_BYTES = 256,
    GPULAP_RULE_PROBLEM_BYTES = 512
};

/* Plain data, since processes share it. The fields are gpulap_window_desc's; zero is no rule. */
typedef struct gpulap_rules {
    uint64_t skip_frames;
    int64_t delay_ns;
    uint64_t after_count;
    uint64_t frames;
    int64_t duration_ns;
    uint64_t limit;
    uint64_t kernel_number;
    uint64_t repeat;
    int64_t ring_ns;
    uint64_t ring_bytes;
    int64_t trigger_ns;
    double budget;
    gpulap_debugger debugger;
    bool paused;
    char after[GPULAP_RULE_NAME_BYTES];
    char until[GPULAP_RULE_NAME_BYTES];
    char kernel[GPULAP_RULE_NAME_BYTES];
    char trigger[GPULAP_RULE_NAME_BYTES];
} gpulap_rules;

/* These write a sentence to `problem` when they return false. */

/* `desc` may be NULL. */
bool gpulap_rules_from_desc(gpulap_rules *rules, const gpulap_window_desc *desc,
                            char problem[GPULAP_RULE_PROBLEM_BYTES]);
/* Whether they make sense together. */
bool gpulap_rules_check(const gpulap_rules *rules, char problem[GPULAP_RULE_PROBLEM_BYTES]);

/* Whether anything limits what is recorded to windows. */
bool gpulap_rules_have_window(const gpulap_rules *rules);
/* Whether there is any rule at all. */
bool gpulap_rules_have_any(const gpulap_rules *rules);
/* Whether single dispatches are counted or picked, for which each needs its own span. */
static inline bool gpulap_rules_pick_dispatches(const gpulap_rules *rules)
{
    return rules->limit || *rules->kernel;
}

#endif
