/* Misuse is named, lost work is counted, WebGPU reports no error, and the next frame is fine. */
#include "fixture.h"

static test_capture recovered(test_capture capture, size_t error_count)
{
    test_assert_contains(capture.run.out, "next frame: ok\n");
    assert_spans(capture.report, "fine", 1, NULL);
    assert_int_equal(test_count_matches(capture.run.out, "error: "), error_count);
    return capture;
}

static void unclosed_scopes_are_named(void **state)
{
    test_capture capture = recovered(PLAY(state, "unclosed"), 3);
    for (const char *const *name = TEST_LIST("open at finish", "open in outer", "open in pass"); *name; name++) {
        test_assert_contains(capture.run.out, test_format("error: scope \"%s\"", *name));
        assert_int_equal(row_integer(capture.report, *name, "timed"), 0);
    }
    test_assert_contains(capture.run.out, "end of pass: unclosed\n");
    test_assert_contains(capture.run.out, "end of outer: unclosed\n");
    test_assert_contains(capture.run.out, "open debug groups: 0\n");
    assert_spans(capture.report, "open at finish", 1, "misuse");
    assert_spans(capture.report, "outer", 1, NULL);
    assert_spans(capture.report, "pass", 1, NULL);
}

static void double_ends_and_stale_handles_are_named(void **state)
{
    test_capture capture = recovered(PLAY(state, "wrong-ends"), 4);
    assert_int_equal(test_count_matches(capture.run.out, "error: scope \"twice\""), 1);
    assert_int_equal(test_count_matches(capture.run.out, "error: scope \"astray\""), 3);
    for (const char *const *line =
             TEST_LIST("second end: ended twice", "on another encoder: stale", "on its pass: stale",
                       "on its encoder: ok", "after its submit: stale", "open debug groups: 0");
         *line; line++) {
        test_assert_contains(capture.run.out, *line);
    }
    assert_int_equal(test_untimed(capture.report, NULL), 0);
}

static void encoder_gets_no_command_while_its_pass_is_open(void **state)
{
    test_capture capture = recovered(PLAY(state, "locked-encoder"), 4);
    test_assert_contains(capture.run.out, "error: scope \"intruder\"");
    test_assert_contains(capture.run.out, "error: scope \"still open\"");
    test_assert_contains(capture.run.out, "error: scope \"plainly ended\"");
    test_assert_contains(capture.run.out, "open debug groups: 0\n");
    assert_spans(capture.report, "outer", 1, "misuse");
    assert_spans(capture.report, "plainly ended", 1, NULL);
    assert_unknown(capture.report, "still open", "workload.dispatches");
}

static void assert_missed(test_capture capture, const char *remedy)
{
    test_assert_contains(capture.run.out, "error: scope \"slipped\"");
    test_assert_contains(capture.run.out, remedy);
    assert_spans(capture.report, "slipped", 1, "misuse");
}

static void missed_resolve_is_named_at_the_end_of_its_frame(void **state)
{
    test_capture capture = recovered(PLAY(state, "missed"), 1);
    assert_missed(capture, "gpulap_wgpu_submit");
    test_assert_contains(capture.run.out, "\nframe: missed\n");
    assert_missed(recovered(PLAY(state, "missed", "plain-finish"), 1), "gpulap_wgpu_finish");
    assert_missed(PLAY(state, "missed-without-frames"), "gpulap_wgpu_submit");
}

static void another_threads_missed_resolve_is_found_later(void **state)
{
    test_capture capture = recovered(PLAY(state, "missed-on-a-thread"), 1);
    test_assert_contains(capture.run.out, "first frame: ok\n");
    assert_missed(capture, "gpulap_wgpu_submit");
    assert_spans(PLAY(state, "missed-on-a-thread", "stops").report, "slipped", 1, "not_run");
}

static void encoder_may_outlast_its_frame_if_that_is_declared(void **state)
{
    assert_spans(recovered(PLAY(state, "held", "holds"), 0).report, "held/pass", 1, NULL);

    test_capture capture = recovered(PLAY(state, "held"), 1);
    test_assert_contains(capture.run.out, "error: scope \"held\"");
    test_assert_contains(capture.run.out, "open debug groups: 0\n");
    assert_int_equal(test_untimed(capture.report, NULL), 2);
}

static void encoder_that_is_thrown_away_has_not_run(void **state)
{
    assert_int_equal(test_untimed(recovered(PLAY(state, "thrown-away"), 0).report, "not_run"), 3);
    test_capture untold = recovered(PLAY(state, "thrown-away", "untold"), 1);
    test_assert_contains(untold.run.out, "error: scope \"thrown away\"");
    assert_int_equal(test_untimed(untold.report, "not_run"), 3);
}

static void scope_in_a_pass_opened_without_gpulap_is_unsupported(void **state)
{
    const json_t *report = recovered(PLAY(state, "foreign-pass"), 0).report;
    assert_int_equal(test_untimed(report, "unsupported"), 1);
    assert_non_null(test_find_finding(report, "foreign_pass"));
}

static void empty_pass_never_gets_its_slots_old_time(void **state)
{
    const json_t *report = PLAY(state, "reused-slots").report;
    assert_spans(report, "empty", 3, NULL);
    assert_true(row_integer(report, "empty", "min_ns") < row_integer(report, "heavy", "min_ns") / 2);
}

static void slots_that_the_driver_leaves_unwritten_are_stale(void **state)
{
    const json_t *report = PLAY(state, "reused-slots", "drops-stamps").report;
    assert_spans(report, "heavy", 3, NULL);
    assert_spans(report, "empty", 3, "stale");
}

static void submit_that_webgpu_drops_has_not_run(void **state)
{
    assert_spans(PLAY(state, "reused-slots", "drops-submits").report, "empty", 3, "not_run");
    assert_spans(PLAY(state, "reused-slots", "drops-submits", "late").report, "empty", 3, "not_run");
}

static void program_goes_on_when_a_query_set_cannot_be_made(void **state)
{
    assert_int_equal(test_untimed(recovered(PLAY(state, "no-query-set"), 0).report, "pool_exhausted"), 2);
}

static void work_on_a_lost_device_is_counted(void **state)
{
    assert_spans(PLAY(state, "lost-device").report, "last", 1, "device_lost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(unclosed_scopes_are_named),
        TEST_ON_ONE_DRIVER(double_ends_and_stale_handles_are_named),
        TEST_ON_EACH_DRIVER(encoder_gets_no_command_while_its_pass_is_open),
        TEST_ON_ONE_DRIVER(missed_resolve_is_named_at_the_end_of_its_frame),
        TEST_ON_ONE_DRIVER(another_threads_missed_resolve_is_found_later),
        TEST_ON_ONE_DRIVER(encoder_may_outlast_its_frame_if_that_is_declared),
        TEST_ON_EACH_DRIVER(encoder_that_is_thrown_away_has_not_run),
        TEST_ON_ONE_DRIVER(scope_in_a_pass_opened_without_gpulap_is_unsupported),
        TEST_ON_EACH_DRIVER(empty_pass_never_gets_its_slots_old_time),
        TEST_ON_ONE_DRIVER(slots_that_the_driver_leaves_unwritten_are_stale),
        TEST_ON_ONE_DRIVER(submit_that_webgpu_drops_has_not_run),
        TEST_ON_EACH_DRIVER(program_goes_on_when_a_query_set_cannot_be_made),
        TEST_ON_ONE_DRIVER(work_on_a_lost_device_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
