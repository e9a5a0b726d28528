/* Each option picks the same work by descriptor, by variable and by flag. */
#include "script.h"

#include <ctype.h>

static const char frames[] = "a1 b1 !reset c1 | a2 b2 !reset c2 | a3 b3 !reset c3 | a4 ns::b4 !reset c4 |";

static const char *player(void)
{
    return test_build_path("bin/gpulap-test-script-player");
}

/* As a file with CRLF line ends and stray spaces gives it. */
static const char *variable_of(const char *option, const char *value)
{
    char *name = test_keep(strdup(option));
    for (char *letter = name; *letter; letter++) {
        *letter = (char)(*letter == '-' ? '_' : toupper(*letter));
    }
    return test_format("GPULAP_%s= %s \r", name, value);
}

/* `options` has each one's name, and then its value. */
static test_result run_by_variables(const char *const *options, const char *script, const char *path)
{
    const char *const *variables = test_join(TEST_LIST(test_format("GPULAP_OUTPUT=%s", path)), NULL);
    for (; *options; options += 2) {
        variables = test_join(variables, TEST_LIST(variable_of(options[0], options[1])));
    }
    return test_run(TEST_COMMAND(.arguments = TEST_LIST(player(), script), .environment = variables));
}

static test_result run_by_flags(const char *const *options, const char *script, const char *path)
{
    const char *const *arguments = test_join(TEST_LIST(test_build_path("bin/gpulap"), "record", "-o", path), NULL);
    for (; *options; options += 2) {
        arguments = test_join(arguments, TEST_LIST(test_format("--%s", options[0]), options[1]));
    }
    return test_run(TEST_COMMAND(.arguments = test_join(arguments, TEST_LIST("--", player(), script))));
}

static void assert_each_way(const gpulap_window_desc *window, const char *const *options, const char *script,
                            const char *spans)
{
    assert_selects(window, script, spans);
    for (int by_flags = 0; by_flags < 2; by_flags++) {
        const char *path = test_scratch_path("run.gpulap");
        test_result result = (by_flags ? run_by_flags : run_by_variables)(options, script, path);
        test_assert_status(&result, 0);
        assert_string_equal(script_spans(library_read(path)), spans);
        assert_false(test_file_exists(test_format("%s.control", path)));
    }
}

static void frames_are_skipped_and_counted(void **state)
{
    (void)state;
    assert_each_way(WINDOW(.skip_frames = 3), TEST_LIST("skip-frames", "3"), frames, "a4 ns::b4 c4");
    assert_each_way(WINDOW(.frames = 1), TEST_LIST("frames", "1"), frames, "a1 b1 c1");
    assert_each_way(WINDOW(.skip_frames = 1, .frames = 1), TEST_LIST("skip-frames", "1", "frames", "1"), frames,
                    "a2 b2 c2");
}

static void marks_open_and_close_the_window(void **state)
{
    (void)state;
    assert_each_way(WINDOW(.after = "reset", .after_count = 2, .until = "reset", .limit = 10),
                    TEST_LIST("after", "RESET : 2", "until", "Reset", "limit", "10"), frames, "c2 a3 b3");
    assert_each_way(WINDOW(.after = "a?", .after_count = 4), TEST_LIST("after", "a?:4"), frames, "ns::b4 c4");
    assert_each_way(WINDOW(.until = "b1"), TEST_LIST("until", "b1"), frames, "a1");
    assert_each_way(WINDOW(.after = "frame", .until = "frame"), TEST_LIST("after", "frame", "until", "frame"), frames,
                    "a2 b2 c2");
}

static void marks_count_only_once_the_frames_are_skipped(void **state)
{
    (void)state;
    assert_each_way(WINDOW(.skip_frames = 2, .after = "reset", .limit = 2),
                    TEST_LIST("skip-frames", "2", "after", "reset", "limit", "2"), frames, "c3 a4");
}

static void kernel_picks_every_match_or_one(void **state)
{
    (void)state;
    assert_each_way(WINDOW(.kernel = "b*"), TEST_LIST("kernel", "B*"), frames, "b1 b2 b3");
    assert_each_way(WINDOW(.kernel = "b*", .kernel_number = 2), TEST_LIST("kernel", "b*:2"), frames, "b2");
    assert_each_way(WINDOW(.kernel = "ns::b4"), TEST_LIST("kernel", "ns::b4"), frames, "ns::b4");
    assert_each_way(WINDOW(.kernel = "c*", .limit = 2), TEST_LIST("kernel", "c*", "limit", "2"), frames, "c1 c2");
}

static void repeat_counts_each_window_afresh(void **state)
{
    (void)state;
    assert_each_way(WINDOW(.after = "reset", .limit = 1, .repeat = 3),
                    TEST_LIST("after", "reset", "limit", "1", "repeat", "3"), frames, "c1 c2 c3");
    assert_each_way(WINDOW(.skip_frames = 1, .frames = 1, .repeat = GPULAP_FOREVER),
                    TEST_LIST("skip-frames", "1", "frames", "1", "repeat", "Forever"), frames, "a2 b2 c2 a4 ns::b4 c4");
}

static void time_opens_and_closes_the_window(void **state)
{
    (void)state;
    assert_selects(WINDOW(.delay_ns = 150 * MS, .duration_ns = 150 * MS), "a ~ b ~ c ~ d ~ e", "c d");
    assert_selects(WINDOW(.delay_ns = 150 * MS, .limit = 1, .repeat = 2), "a ~ b ~ c ~ d ~ e ~ f ~ g", "c e");
    /* On the real clock, only what a slow machine cannot change. */
    assert_each_way(WINDOW(.delay_ns = 50 * MS), TEST_LIST("delay", "50 MS"), "~ a", "a");
    assert_each_way(WINDOW(.duration_ns = 50 * MS), TEST_LIST("duration", "0.05"), "a ~ b", "a");
    assert_each_way(WINDOW(.delay_ns = 3600 * SECOND), TEST_LIST("delay", "60 minutes"), "a ~ b", "");
}

static void assert_refused(const char *option, const char *value, const char *message)
{
    const char *path = test_scratch_path("run.gpulap");
    test_result by_flag = run_by_flags(TEST_LIST(option, value), "a", path);
    test_assert_status(&by_flag, 2);
    test_assert_contains(by_flag.err, message ? message : test_format("--%s must be", option));
    test_result by_variable = run_by_variables(TEST_LIST(option, value), "a", path);
    test_assert_status(&by_variable, GPULAP_ERROR_INVALID_ARGUMENT);
    const char *variable = variable_of(option, value);
    test_assert_contains(by_variable.err,
                         message ? message : test_format("%.*s must be", (int)strcspn(variable, "="), variable));
    assert_false(test_file_exists(path));
}

static void bad_value_is_refused_with_the_options_name(void **state)
{
    (void)state;
    const char *const bad[][2] = {
        {"skip-frames", "-1"},
        {"skip-frames", "1,5"},
        {"frames", "0"},
        {"frames", "2.5"},
        {"limit", "ten"},
        {"limit", "99999999999999999999"},
        {"delay", "soon"},
        {"duration", "0"},
        {"duration", "5 parsecs"},
        {"after", "reset:0"},
        {"after", "reset:"},
        {"after", ":2"},
        {"trigger", "frame:20ms"},
        {"trigger", "frame < 20 ms"},
        {"kernel", "b*:-1"},
        {"repeat", "0"},
        {"until", test_format("%0300d", 0)},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_refused(bad[i][0], bad[i][1], NULL);
    }
    assert_refused("repeat", "2", "repeat needs a window that closes");
}

static void assert_descriptor_refused(const gpulap_window_desc *window, const char *message)
{
    gpulap_session *session;
    assert_int_equal(
        gpulap_session_start(SESSION(.live = true, .window = window, .on_error = library_keep_error), &session),
        GPULAP_ERROR_INVALID_ARGUMENT);
    assert_error(GPULAP_ERROR_INVALID_ARGUMENT, message);
}

static void bad_descriptor_is_refused_with_the_fields_name(void **state)
{
    (void)state;
    assert_descriptor_refused(WINDOW(.delay_ns = -1), "delay_ns");
    assert_descriptor_refused(WINDOW(.after_count = 2), "after_count");
    assert_descriptor_refused(WINDOW(.repeat = 2), "repeat");
    assert_descriptor_refused(WINDOW(.kernel = test_format("%0300d", 0)), "255 bytes");
    assert_descriptor_refused(&(gpulap_window_desc){0}, "GPULAP_WINDOW_DESC");
}

static void assert_explained(const gpulap_window_desc *window, const char *cause)
{
    const char *message = rig_finding(script_run(GPULAP_CORE_DESC(.window = window), frames, false), "empty_window");
    test_assert_contains(message, cause);
    test_assert_contains(message, "Names seen: \"a1\", \"b1\", \"reset\", \"c1\", \"a2\"");
}

static void window_that_never_opened_says_why_with_the_names_seen(void **state)
{
    (void)state;
    assert_explained(WINDOW(.after = "rest"), "waited for 1 of \"rest\", and saw 0");
    assert_explained(WINDOW(.after = "reset", .after_count = 9), "waited for 9 of \"reset\", and saw 4");
    assert_explained(WINDOW(.skip_frames = 9), "skip 9 frames, and there were 4");
    assert_explained(WINDOW(.delay_ns = SECOND), "delay of 1000 ms");
    assert_explained(WINDOW(.paused = true), "never resumed");
    assert_explained(WINDOW(.kernel = "z*"), "nothing in it matched \"z*\"");
    assert_explained(WINDOW(.kernel = "b*", .kernel_number = 9), "fewer than 9");
    test_result result = run_by_flags(TEST_LIST("after", "rest"), frames, test_scratch_path("run.gpulap"));
    test_assert_contains(result.err, "\"reset\"");
    assert_null(test_find_finding(script_run(GPULAP_CORE_DESC(.window = WINDOW(.frames = 1)), frames, false)->report,
                                  "empty_window"));
}

static void window_that_opened_and_held_no_work_says_so(void **state)
{
    (void)state;
    assert_explained(WINDOW(.skip_frames = 4), "no work was submitted in it");
    assert_explained(WINDOW(.until = "a1"), "no work was submitted in it");
}

static void frame_mark_that_nothing_has_is_reported_with_the_names_seen(void **state)
{
    (void)state;
    const char *message =
        rig_finding(script_run(GPULAP_CORE_DESC(.frame_mark = "step"), frames, false), "unseen_frame_mark");
    test_assert_contains(message, "nothing was named \"step\". Names seen: \"a1\"");
}

static void window_whose_end_cannot_come_says_so(void **state)
{
    (void)state;
    test_assert_contains(
        rig_finding(script_run(GPULAP_CORE_DESC(.window = WINDOW(.frames = 3)), "a b ;", false), "endless_window"),
        "--frame-mark");
    test_assert_contains(
        rig_finding(script_run(GPULAP_CORE_DESC(.window = WINDOW(.until = "rest")), frames, false), "endless_window"),
        "nothing was named \"rest\". Names seen");
    assert_null(test_find_finding(script_run(GPULAP_CORE_DESC(.window = WINDOW(.frames = 100)), frames, false)->report,
                                  "endless_window"));
}

static void frame_that_begins_a_window_has_its_time(void **state)
{
    (void)state;
    const char *script = "a | ~ b | ~ ~ ~ c | ~ d | e |";
    test_rig *rig = script_run(GPULAP_CORE_DESC(.window = WINDOW(.skip_frames = 2, .frames = 2)), script, false);
    assert_int_equal(rig_total(rig, "frame_times.count"), 2);
    assert_int_equal(rig_total(rig, "frame_times.slowest_frame"), 3);
    assert_in_range(rig_total(rig, "frame_times.max_ns"), 300 * MS, 350 * MS);
    /* This one opens in the middle of frame 3, whose start is then outside it. */
    rig = script_run(GPULAP_CORE_DESC(.window = WINDOW(.delay_ns = 250 * MS, .frames = 2)), script, false);
    assert_int_equal(rig_total(rig, "frame_times.count"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_skipped_and_counted),
        cmocka_unit_test(marks_open_and_close_the_window),
        cmocka_unit_test(marks_count_only_once_the_frames_are_skipped),
        cmocka_unit_test(kernel_picks_every_match_or_one),
        cmocka_unit_test(repeat_counts_each_window_afresh),
        cmocka_unit_test(time_opens_and_closes_the_window),
        cmocka_unit_test(bad_value_is_refused_with_the_options_name),
        cmocka_unit_test(bad_descriptor_is_refused_with_the_fields_name),
        cmocka_unit_test(window_that_never_opened_says_why_with_the_names_seen),
        cmocka_unit_test(window_that_opened_and_held_no_work_says_so),
        cmocka_unit_test(window_whose_end_cannot_come_says_so),
        cmocka_unit_test(frame_that_begins_a_window_has_its_time),
        cmocka_unit_test(frame_mark_that_nothing_has_is_reported_with_the_names_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
