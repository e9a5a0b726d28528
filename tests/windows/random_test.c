/* Random programs under random rules, against a plain model of the window. */
#include "script.h"

#include <stdlib.h>

typedef struct model {
    gpulap_window_desc rules;
    bool is_open;
    bool has_missed_work; /* in this frame */
    uint64_t closed_count;
    uint64_t frames, marks, dispatches, matches;
    const char *picked;
} model;

static unsigned seed;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

static bool is_waiting(const model *window)
{
    return !window->is_open && window->closed_count < (window->rules.repeat ? window->rules.repeat : 1) &&
           window->frames >= window->rules.skip_frames;
}

static void turn(model *window)
{
    window->closed_count += window->is_open;
    window->is_open = !window->is_open;
    window->frames = window->marks = window->dispatches = window->matches = 0;
}

static void open_if_due(model *window)
{
    if (is_waiting(window) && window->marks >= window->rules.after_count) {
        turn(window);
    }
}

static void close_if(model *window, bool is_due)
{
    if (window->is_open && is_due) {
        turn(window);
    }
    open_if_due(window);
}

static void end_reset(model *window)
{
    window->marks += is_waiting(window);
    open_if_due(window);
}

static void dispatch(model *window, const char *name)
{
    const gpulap_window_desc *rules = &window->rules;
    window->has_missed_work |= !window->is_open;
    if (window->is_open && (!rules->kernel || *name == 'b') && ++window->matches >= rules->kernel_number) {
        window->picked = test_format("%s %s", window->picked, name);
        close_if(window, rules->kernel_number || ++window->dispatches == rules->limit);
    }
}

static gpulap_window_desc draw_rules(void)
{
    gpulap_window_desc rules = GPULAP_WINDOW_DESC(.paused = false);
    rules.skip_frames = below(2) * below(3);
    rules.after_count = below(3);
    rules.after = rules.after_count ? "reset" : NULL;
    rules.frames = below(2) * below(3);
    rules.until = below(3) ? NULL : "reset";
    rules.limit = below(2) * below(6);
    rules.kernel = below(4) ? NULL : "b*";
    rules.kernel_number = rules.kernel ? below(3) : 0;
    bool closes = rules.frames || rules.until || rules.limit || rules.kernel_number;
    rules.repeat = !closes ? 0 : (below(2) ? GPULAP_FOREVER : below(4));
    return rules;
}

static const char *draw_work(model *window, unsigned number, const char *prefix)
{
    const char *name = test_format("%c%u", "ab"[below(2)], number);
    dispatch(window, name);
    return test_format("%s%s", prefix, name);
}

static const char *draw_words(model *window, unsigned number, unsigned *open_labels)
{
    static const char *const resets[] = {"!reset", "@reset", "#reset", "[reset ]", "<reset >"};
    unsigned choice = below(14);
    if (choice < 6) {
        return draw_work(window, number, choice ? "" : "=");
    }
    if (choice == 6) {
        return test_format("^graph (scope %s ) ^", draw_work(window, number, ""));
    }
    if (choice == 7) {
        window->frames += !(window->is_open && window->has_missed_work);
        window->has_missed_work = false;
        close_if(window, window->rules.frames && window->frames == window->rules.frames);
        return "|";
    }
    if (choice < 10) {
        close_if(window, window->rules.until);
        end_reset(window);
        return resets[below(5)];
    }
    if (choice < 13) {
        bool ends = *open_labels > 0 && (choice > 10 || *open_labels == 4);
        *open_labels = ends ? *open_labels - 1 : *open_labels + 1;
        return ends ? "]" : "[label";
    }
    return ";";
}

static const char *timed_dispatches(const test_rig *rig)
{
    const char *names = "";
    for (size_t i = 0; i < rig->span_count; i++) {
        const char *slash = strrchr(rig->spans[i].path, '/');
        const char *name = slash ? slash + 1 : rig->spans[i].path;
        if ((*name == 'a' || *name == 'b') && rig->spans[i].is.duration_ns == 10 * US) {
            names = test_format("%s %s", names, name);
        }
    }
    return names;
}

static void window_picks_what_the_model_picks(void **state)
{
    (void)state;
    for (unsigned round = 1; round <= 80; round++) {
        seed = round;
        model window = {.rules = draw_rules(), .picked = ""};
        open_if_due(&window);
        const char *script = "";
        unsigned open_labels = 0;
        for (unsigned number = 0; number < 80; number++) {
            script = test_format("%s %s", script, draw_words(&window, number, &open_labels));
        }
        test_rig *rig = script_run(GPULAP_CORE_DESC(.window = &window.rules), script, round % 2);
        if (strcmp(timed_dispatches(rig), window.picked) != 0) {
            TEST_FAIL("Round %u:%s\ngave%s\n not%s", round, script, timed_dispatches(rig), window.picked);
        }
        assert_int_equal(test_untimed(rig->report, NULL),
                         test_untimed(rig->report, "outside_window") + test_untimed(rig->report, "no_work"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(window_picks_what_the_model_picks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
