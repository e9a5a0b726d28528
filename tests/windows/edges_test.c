/* What can be a mark, and what becomes of the spans that a window's edge cuts through. */
#include "script.h"

static void anything_with_a_name_is_a_mark_and_lies_outside_the_window(void **state)
{
    (void)state;
    const char *const marks[] = {"!reset",        "@reset",         "#reset",         "reset",      "=reset",
                                 "[reset x ]",    "[reset reset ]", "[reset x ; y ]", "(reset x )", "{reset x }",
                                 "{pass reset }", "<reset x >",     "^reset (s x ) ^"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *mark = marks[i];
        assert_selects(WINDOW(.after = "reset", .after_count = 2, .until = "reset"),
                       test_format("a %s b %s c d %s e", mark, mark, mark), "c d");
    }
}

static void cpu_scope_is_a_mark_and_is_recorded_if_it_begins_in_the_window(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.window = WINDOW(.after = "reset", .until = "reset")), NULL);
    script_play(rig, "$before a $ $reset b $ $inside c $ $reset d $ $later e $", true, false);
    library_close(rig);
    assert_int_equal(rig->span_count, 2);
    assert_timing(rig, "c", "timed");
    assert_timing(rig, "inside", "timed");
}

static void frame_mark_moves_the_window_in_the_middle_of_a_batch(void **state)
{
    (void)state;
    const char *const marks[] = {"step",    "#step",        "@step", "[step ]", "[step step ]",
                                 "(step )", "{pass step }", "!step", "=step"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *mark = marks[i];
        test_rig *rig =
            script_run(GPULAP_CORE_DESC(.frame_mark = "step", .window = WINDOW(.skip_frames = 1, .frames = 1)),
                       test_format("a %s b %s c %s", mark, mark, mark), false);
        assert_int_equal(rig_find(rig, "b", 0)->frame, 2);
        assert_int_equal(rig_count(rig, "a", GPULAP_TIMED) + rig_count(rig, "c", GPULAP_TIMED), 0);
        assert_int_equal(rig_total(rig, "frames"), 1);
    }
}

static void work_keeps_the_path_of_a_label_that_began_before_the_window(void **state)
{
    (void)state;
    assert_selects(WINDOW(.after = "go"), "[outer a go b ] c", "outer/b c");
    assert_selects(WINDOW(.skip_frames = 1), "[outer a | b ] c", "outer/b c");
    assert_selects(WINDOW(.skip_frames = 1), "<outer a | b > c", "outer/b c");
    assert_selects(WINDOW(.kernel = "b"), "[outer (inner a b ) ]", "outer/inner/b");
}

/* The span "cut" is around two dispatches, of which one is in the window. If the other ran with stamps, it has its
 * whole time. */
static void assert_whole_or_untimed(const gpulap_window_desc *window, const char *script)
{
    test_rig *rig = script_run(GPULAP_CORE_DESC(.window = window), script, false);
    assert_true(rig_duration_ns(rig, "cut") >= 20 * US);
    assert_timing(script_run(GPULAP_CORE_DESC(.window = window), script, true), "cut", "outside_window");
}

static void label_that_outlasts_the_window_is_never_too_short(void **state)
{
    (void)state;
    assert_whole_or_untimed(WINDOW(.frames = 1), "[cut a | b | ] d");
    assert_whole_or_untimed(WINDOW(.frames = 1), "[cut a | b ] d");
    assert_whole_or_untimed(WINDOW(.frames = 1), "<cut a | b > c");
    assert_selects(WINDOW(.frames = 1), "<cut =a | =b >", "cut/a cut:outside_window");
    test_rig *rig = script_run(GPULAP_CORE_DESC(.window = WINDOW(.limit = 1)), "[cut a b ] c", true);
    assert_string_equal(script_spans(rig), "cut/a cut");
    assert_int_equal(rig_duration_ns(rig, "cut"), 20 * US);
}

static void parent_is_recorded_only_with_a_child_and_is_never_too_short(void **state)
{
    (void)state;
    assert_selects(WINDOW(.skip_frames = 1), "^early (s a ) ^ | ^late (s b ) ^", "late/s/b late/s late");
    assert_whole_or_untimed(WINDOW(.frames = 1), "^cut (s a ) | (t b ) ^");
    assert_whole_or_untimed(WINDOW(.skip_frames = 1), "^cut (s a ) | (t b ) ^");
}

static void discarded_commands_count_only_in_the_window(void **state)
{
    (void)state;
    assert_selects(WINDOW(.skip_frames = 1), "a % | b %", "b:not_run");
    assert_selects(WINDOW(.skip_frames = 1), "^graph (s a ) % | (t b ) ^", "graph/t/b graph/t graph");
}

static void pass_is_recorded_whole_if_any_of_its_work_is_picked(void **state)
{
    (void)state;
    assert_selects(WINDOW(.kernel = "b"), "{first a } {second a b } {third c }", "second");
    assert_selects(WINDOW(.limit = 3), "{first a a } {second a a } {third a }", "first second");
    assert_selects(WINDOW(.after = "b"), "{first a b c } {second a }", "first second");
}

static void commands_recorded_before_the_window_are_timed_in_it(void **state)
{
    (void)state;
    test_rig *rig = rig_open_with(NULL, GPULAP_CORE_DESC(.window = WINDOW(.skip_frames = 2, .frames = 3)));
    simulated_commands *commands = rig_commands(rig, "reused", 10 * US);
    for (int frame = 0; frame < 8; frame++) {
        simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}));
        rig_drain(rig);
        gpulap_core_frame(rig->session, simulated_now(rig->device));
    }
    simulated_commands_free(commands);
    rig_close(rig);
    assert_string_equal(script_spans(rig), "reused reused reused");
    assert_int_equal(rig_find(rig, "reused", 0)->frame, 3);
    assert_int_equal(rig_total(rig, "frames"), 3);
}

static void pause_closes_the_window_and_each_resume_counts_afresh(void **state)
{
    (void)state;
    assert_selects(NULL, "a -- b ++ c", "a c");
    assert_selects(WINDOW(.paused = true), "a ++ b ++ c -- d -- e", "b c");
    assert_selects(WINDOW(.paused = true, .limit = 1), "a ++ b c ++ d e", "b d");
    assert_selects(WINDOW(.after = "go", .after_count = 2), "go -- ++ go a go b", "b");
    assert_selects(WINDOW(.limit = 1), "a -- ++ b", "a");
}

static void marks_work_under_labels_that_are_never_ended(void **state)
{
    (void)state;
    const char *script = "";
    for (int i = 0; i < 70; i++) {
        script = test_format("%s [leak", script);
    }
    test_rig *rig = script_run(GPULAP_CORE_DESC(.window = WINDOW(.after = "reset", .until = "reset")),
                               test_format("%s a [reset ] b [reset ] c", script), false);
    assert_int_equal(rig->span_count, 1);
    test_assert_contains(rig->spans[0].path, "/b");
}

typedef struct debugger {
    test_rig *rig;
    const char *log;
} debugger;

static bool log_edge(void *user, bool is_open)
{
    debugger *own = user;
    own->log = test_format("%s%s%u ", own->log, is_open ? "start " : "stop ",
                           (unsigned)simulated_count(own->rig->device).batches_run);
    return true;
}

/* The log has the number of batches that the driver had got at each call. */
static test_rig *assert_debugger_log(gpulap_window_desc *window, const char *script, const char *log)
{
    debugger own = {.log = ""};
    window->on_window = log_edge;
    window->user = &own;
    own.rig = rig_open_with(NULL, GPULAP_CORE_DESC(.window = window));
    script_play(own.rig, script, false, true);
    rig_drain(own.rig);
    rig_close(own.rig);
    assert_string_equal(own.log, log);
    return own.rig;
}

static void debugger_starts_before_a_windows_first_submit_and_stops_after_its_last(void **state)
{
    (void)state;
    test_rig *rig = assert_debugger_log(WINDOW(.skip_frames = 1, .frames = 1), "a | b ; c | d", "start 1 stop 3 ");
    assert_true(rig_has_flag(rig, "b", "under_debugger"));
    assert_debugger_log(WINDOW(.after = "go", .limit = 1), "a ; go b c ; d", "start 1 stop 2 ");
    assert_debugger_log(WINDOW(.kernel = "k"), "a ; k ; b ; k", "start 1 stop 2 start 3 stop 4 ");
    assert_debugger_log(WINDOW(.frames = 1, .repeat = 2), "a | b | c", "start 0 stop 1 start 1 stop 2 ");
    assert_debugger_log(WINDOW(.skip_frames = 1), "a | b", "start 1 stop 2 ");
    assert_debugger_log(WINDOW(.skip_frames = 9), "a | b", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anything_with_a_name_is_a_mark_and_lies_outside_the_window),
        cmocka_unit_test(cpu_scope_is_a_mark_and_is_recorded_if_it_begins_in_the_window),
        cmocka_unit_test(frame_mark_moves_the_window_in_the_middle_of_a_batch),
        cmocka_unit_test(work_keeps_the_path_of_a_label_that_began_before_the_window),
        cmocka_unit_test(label_that_outlasts_the_window_is_never_too_short),
        cmocka_unit_test(parent_is_recorded_only_with_a_child_and_is_never_too_short),
        cmocka_unit_test(discarded_commands_count_only_in_the_window),
        cmocka_unit_test(pass_is_recorded_whole_if_any_of_its_work_is_picked),
        cmocka_unit_test(commands_recorded_before_the_window_are_timed_in_it),
        cmocka_unit_test(pause_closes_the_window_and_each_resume_counts_afresh),
        cmocka_unit_test(marks_work_under_labels_that_are_never_ended),
        cmocka_unit_test(debugger_starts_before_a_windows_first_submit_and_stops_after_its_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
