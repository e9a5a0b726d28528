/* The library's scopes and tags. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* `run` is that of the program by itself. */
static test_capture run(void **state, const char *name, const char *variable)
{
    test_capture capture = {.path = test_scratch_path("library.gpulap")};
    test_command command = scenario(*state, TEST_LIST(name, capture.path));
    command.environment = TEST_LIST(variable);
    capture.run = test_run(&command);
    test_assert_status(&capture.run, 0);
    assert_checks(capture.path);
    capture.report = test_report(capture.path, NULL);
    return capture;
}

static void scopes_enclose_their_kernels(void **state)
{
    test_capture capture = run(state, "scopes", NULL);
    assert_timed(capture.report, "outer", 3);
    assert_timed(capture.report, "outer/inner", 3);
    assert_timed(capture.report, "done", 3);
    assert_int_equal(test_json_integer(capture.report, "frames"), 3);

    char *rest = NULL;
    int64_t inner_kernels_ns = strtoll(capture.run.out, &rest, 10);
    int64_t outer_kernels_ns = strtoll(rest, NULL, 10);
    const json_t *inner = test_row(capture.report, "outer/inner");
    int64_t inner_ns = test_json_integer(inner, "total_ns");
    assert_true(inner_kernels_ns > 0 && inner_ns >= inner_kernels_ns);
    assert_true(test_json_integer(test_row(capture.report, "outer"), "total_ns") >= inner_ns + outer_kernels_ns);
    assert_int_equal(test_json_integer(inner, "workload.bytes"), 3 * 256);
#ifdef GPULAP_TEST_GPU
    /* Not the two kernels before it as well. On a CPU, other processes can stretch a scope. */
    assert_true(inner_ns < 2 * inner_kernels_ns);
#endif
}

static void tag_is_one_instant_after_the_work_before_it(void **state)
{
    const char *path = run(state, "scopes", NULL).path;
    const gpulap_span *scopes = read_spans(path, "outer", 3);
    const gpulap_span *tags = read_spans(path, "done", 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(tags[i].submit_ns, tags[i].start_ns);
        assert_int_equal(tags[i].start_ns, tags[i].end_ns);
        assert_true(tags[i].begin_ticks >= scopes[i].end_ticks);
    }
}

static void queues_that_cannot_be_timed_say_why(void **state)
{
    const json_t *report = run(state, "unfit_queues", NULL).report;
    assert_untimed(report, "plain scope", "unsupported", 1);
    assert_untimed(report, "plain tag", "unsupported", 1);
    assert_untimed(report, "unordered scope", "unsupported", 1);
    assert_timed(report, "unordered tag", 1);
    assert_non_null(test_find_finding(report, "opencl_no_profiling"));
    assert_non_null(test_find_finding(report, "opencl_out_of_order"));
}

static void example_under_record_shows_its_kernels_and_no_markers(void **state)
{
    const char *own_path = test_scratch_path("own.gpulap");
    test_command command = {.arguments = TEST_LIST(test_build_path("bin/gpulap-example-opencl"), own_path),
                            .driver = *state,
                            .ignores_leaks = true};
    const json_t *report = record_unchanged(&command).report;
    assert_timed(report, "diffuse", 400);
    assert_timed(report, "warm", 20);
    assert_timed(report, "clEnqueueReadBuffer", 20);
    assert_int_equal(test_json_integer(report, "spans_by_view.module.requested"), 440);
    assert_timed(report, "simulate/spread", 20);
    assert_timed(test_report(own_path, NULL), "simulate/spread", 20);
}

#ifndef GPULAP_TEST_GPU
static void ten_thousand_tags_are_a_marker_each_and_read_no_clock(void **state)
{
    test_capture capture = run(state, "tags", NULL);
    assert_timed(capture.report, "tick", 10000);
    test_assert_contains(capture.run.out, "mock: 0 objects left");
    test_assert_contains(capture.run.out, "mock: 10002 markers, 0 timer calls on the main thread");
}

static void markers_without_times_are_untimed_with_their_reason(void **state)
{
    const char *const faults[][2] = {{"zero", "zero_stamp"},
                                     {"unavailable", "unsupported"},
                                     {"silent", "driver_dropped"},
                                     {"refused", "driver_dropped"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        test_capture capture = run(state, "tags", test_format("MOCK_MARKERS=%s", faults[i][0]));
        assert_untimed(capture.report, "tick", faults[i][1], 10000);
        assert_untimed(capture.report, "empty", faults[i][1], 1);
        test_assert_contains(capture.run.out, "mock: 0 objects left");
    }
}

static void frames_far_from_the_window_get_no_markers(void **state)
{
    test_capture capture = run(state, "windowed", NULL);
    assert_timed(capture.report, "step", 3);
    assert_timed(capture.report, "stepped", 3);
    const char *counts = strstr(capture.run.out, "waits\nmock: ");
    assert_in_range(strtol(counts ? counts + strlen("waits\nmock: ") : "", NULL, 10), 9, 30);
}

static void misuse_is_named_and_spoils_nothing_else(void **state)
{
    test_capture capture = run(state, "misuse", NULL);
    test_assert_lacks(capture.run.out, "0\n");
    test_assert_contains(capture.run.out, "\"forgotten\"");
    test_assert_contains(capture.run.out, "\"nowhere\" is not on a queue of its recorder's device");
    assert_timed(capture.report, "outer", 1);
    assert_untimed(capture.report, "outer/forgotten", "misuse", 1);
}

static void recorder_moves_from_one_session_to_the_next(void **state)
{
    const char *paths[] = {test_scratch_path("first.gpulap"), test_scratch_path("second.gpulap")};
    test_command command = scenario(*state, TEST_LIST("two_sessions", paths[0], paths[1]));
    test_result result = test_run(&command);
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "1\nmock: 0 objects left");
    const json_t *first = test_report(paths[0], NULL);
    assert_timed(first, "first", 1);
    assert_null(test_find_row(first, "between"));
    const json_t *second = test_report(paths[1], NULL);
    assert_timed(second, "second", 1);
    assert_int_equal(test_json_integer(second, "spans.requested"), 1);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_REAL_DRIVERS(scopes_enclose_their_kernels),
        ON_REAL_DRIVERS(tag_is_one_instant_after_the_work_before_it),
        ON_REAL_DRIVERS(queues_that_cannot_be_timed_say_why),
        ON_REAL_DRIVERS(example_under_record_shows_its_kernels_and_no_markers),
#ifndef GPULAP_TEST_GPU
        TEST_ON(ten_thousand_tags_are_a_marker_each_and_read_no_clock, mock),
        TEST_ON(markers_without_times_are_untimed_with_their_reason, mock),
        TEST_ON(frames_far_from_the_window_get_no_markers, mock),
        TEST_ON(misuse_is_named_and_spoils_nothing_else, mock),
        TEST_ON(recorder_moves_from_one_session_to_the_next, mock),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
