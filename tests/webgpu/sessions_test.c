/* Sessions around a WebGPU recorder, and the examples. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static void frame_limit_drains_the_frames_in_flight(void **state)
{
    assert_spans(PLAY(state, "limit").report, "work", 5, NULL);
    const json_t *report = PLAY(state, "limit", "late").report;
    assert_spans(report, "work", 5, NULL);
    assert_int_equal(test_json_integer(report, "frames"), 5);
}

static void waiting_for_a_limit_to_end_the_session_loses_no_frame(void **state)
{
    assert_spans(PLAY(state, "limit", "idles").report, "work", 5, NULL);
}

static void frame_may_end_in_a_webgpu_callback(void **state)
{
    test_capture capture = PLAY(state, "callback");
    test_assert_contains(capture.run.out, "frame in a callback: ok\n");
    assert_spans(capture.report, "work", 2, NULL);
}

static void bad_descriptor_is_refused_with_its_cause(void **state)
{
    test_capture capture = PLAY(state, "bad-descriptors");
    test_assert_contains(capture.run.out, "error: a WebGPU recorder's descriptor needs adapter and device\n");
    test_assert_contains(capture.run.err, "gpulap: a WebGPU recorder's descriptor has no size");
    test_assert_lacks(capture.run.out, ": ok");
}

static void session_started_at_frame_1000_knows_the_pipelines(void **state)
{
    const json_t *report = PLAY(state, "start-late").report;
    assert_spans(report, "work", 3, NULL);
    assert_int_equal(row_integer(report, "work", "workgroup_size.0"), 32);
    assert_string_equal(test_json_string(test_row(report, "work"), "members.0.name"), "spin");
}

static void sessions_change_while_encoders_are_open(void **state)
{
    test_capture capture = PLAY(state, "change-sessions", "holds");
    test_assert_lacks(capture.run.out, "error");
    test_assert_contains(capture.run.out, "open debug groups: 0\n");
    assert_spans(capture.report, "after", 1, NULL);
    assert_int_equal(row_integer(capture.report, "after", "workgroup_size.0"), 32);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 1);
}

static void recorder_that_is_destroyed_first_drains_its_work(void **state)
{
    const json_t *report = PLAY(state, "recorder-goes-first").report;
    assert_spans(report, "work", 3, NULL);
    assert_null(test_find_row(report, "unrecorded"));
}

static void live_frames_equal_the_file(void **state)
{
    test_capture capture = PLAY(state, "live");
    long long frames = test_json_integer(capture.report, "frames");
    test_assert_contains(capture.run.out,
                         test_format("live: %lld of %lld frames, outer %lld, pass %lld\n", frames, frames,
                                     (long long)row_integer(capture.report, "outer", "total_ns"),
                                     (long long)row_integer(capture.report, "pass", "total_ns")));
}

/* Windows */

static void assert_ten_steps(const json_t *report)
{
    for (int step = 1; step <= 10; step++) {
        assert_spans(report, test_format("step 2.%d", step), 1, NULL);
    }
    assert_int_equal(test_sum_rows(report, "compute_pass", "count"), 10);
}

static void window_has_the_ten_dispatches_after_the_second_reset(void **state)
{
    test_capture capture = PLAY(state, "resets");
    assert_ten_steps(capture.report);
    test_assert_contains(capture.run.out, "window opens after 13 submits\nwindow closes after 24 submits\n");
    test_assert_contains(capture.run.out, "\n10 maps\n");
    assert_ten_steps(PLAY(state, "resets", "late").report);
}

static void window_can_be_set_by_variables_or_by_record(void **state)
{
    const char *path = test_scratch_path("variables.gpulap");
    const char *const *scene = TEST_LIST(test_build_path("bin/webgpu-scenes"), "resets", "-", "from-environment");
    const char *const *variables = TEST_LIST(test_format("GPULAP_OUTPUT=%s", path), "GPULAP_AFTER=reset:2",
                                             "GPULAP_UNTIL=reset", "GPULAP_LIMIT=10");
    test_result run = test_run(TEST_COMMAND(.arguments = scene, .driver = *state, .environment = variables));
    test_assert_status(&run, 0);
    assert_ten_steps(test_report(path, NULL));

    path = test_scratch_path("flags.gpulap");
    const char *const *record = TEST_LIST(test_build_path("bin/gpulap"), "record", "-o", path, "--after", "reset:2",
                                          "--until", "reset", "--limit", "10", "--");
    run = test_run(TEST_COMMAND(.arguments = test_join(record, scene), .driver = *state));
    test_assert_status(&run, 0);
    assert_ten_steps(test_report(path, NULL));
}

static void frames_far_from_the_window_get_no_timestamps(void **state)
{
    test_capture capture = PLAY(state, "skip-frames");
    assert_spans(capture.report, "inside", 3, NULL);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 3);
    test_assert_contains(capture.run.out, "\n3 maps, ");
    assert_in_range(strtol(strstr(capture.run.out, "maps, ") + strlen("maps, "), NULL, 10), 3, 20);
}

static void work_over_the_budget_is_neither_stamped_nor_read(void **state)
{
    test_capture capture = PLAY(state, "budget");
    int timed = (int)row_integer(capture.report, "work", "timed");
    assert_in_range(timed, 1, 999);
    assert_int_equal(test_untimed(capture.report, "sampled_out"), 1000 - timed);
    test_assert_contains(capture.run.out, test_format("\n%d maps, %d stamped passes\n", timed, timed));
}

/* Examples */

static test_result run_quick_start(void **state, const char *program, const char *folder)
{
    test_result run =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path(program)), .driver = *state, .folder = folder));
    test_assert_status(&run, 0);
    return run;
}

static void quick_start_times_every_frame(void **state)
{
    const char *folder = test_scratch_folder();
    run_quick_start(state, "bin/webgpu-quick-start", folder);
    const json_t *report = test_report(test_format("%s/quick-start.gpulap", folder), NULL);
    assert_spans(report, "simulation/step", 100, NULL);
    assert_int_equal(row_integer(report, "step", "workload.workgroups"), 100 * 1024);
}

static void disabled_program_needs_no_library(void **state)
{
    const char *folder = test_scratch_folder();
    test_assert_contains(run_quick_start(state, "bin/webgpu-disabled-quick-start", folder).out, "nothing was recorded");
    assert_false(test_file_exists(test_format("%s/quick-start.gpulap", folder)));
}

static const char *const *convolution(const char *const *options)
{
    return test_join(TEST_LIST(test_build_path("bin/webgpu-convolution"), "--size", "100x30", "--repeats", "3"),
                     options);
}

static void convolution_takes_its_session_from_the_environment(void **state)
{
    const char *path = test_scratch_path("convolution.gpulap");
    test_result run =
        test_run(TEST_COMMAND(.arguments = convolution(TEST_LIST("--workgroup-size", "1", "--builtins")),
                              .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", path)), .driver = *state));
    test_assert_status(&run, 0);
    test_assert_contains(run.out, "the result is right");
    const json_t *report = test_report(path, NULL);
    assert_spans(report, "convolution", 3, NULL);
    assert_int_equal(row_integer(report, "convolution", "workgroup_size.0"), 1);
    assert_int_equal(row_integer(report, "convolution", "workload.workgroups"), 3 * 100 * 30);
}

static void convolution_refuses_a_bad_option(void **state)
{
    (void)state;
    test_result run = test_run(TEST_COMMAND(.arguments = convolution(TEST_LIST("--workgroup-size", "0"))));
    test_assert_status(&run, 2);
    test_assert_contains(run.err, "--workgroup-size takes a number from 1 to 256");
}

static void under_record_nothing_is_counted_twice(void **state)
{
    test_capture capture = test_record(TEST_COMMAND(.arguments = convolution(NULL), .driver = *state), NULL);
    test_assert_status(&capture.run, 0);
    const json_t *report = capture.report;
    test_assert_accounted(report);
    assert_true(test_json_boolean(report, "complete"));
    assert_spans(report, "convolution", 3, NULL);
    assert_int_equal(test_json_integer(report, "frames"), 3);
    /* The layer sees the same work, and the device is busy with it only once. */
    assert_int_equal(test_sum_rows(report, "dispatch", "count"), 3);
    assert_int_equal(test_json_integer(report, "spans_by_view.library.requested"), 3);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 1);
    assert_in_range(test_json_integer(report, "gpu_busy_ns"), row_integer(report, "convolution", "total_ns"),
                    test_sum_rows(report, "submit", "total_ns"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(frame_limit_drains_the_frames_in_flight),
        TEST_ON_ONE_DRIVER(waiting_for_a_limit_to_end_the_session_loses_no_frame),
        TEST_ON_ONE_DRIVER(frame_may_end_in_a_webgpu_callback),
        TEST_ON_ONE_DRIVER(bad_descriptor_is_refused_with_its_cause),
        TEST_ON_ONE_DRIVER(session_started_at_frame_1000_knows_the_pipelines),
        TEST_ON_EACH_DRIVER(sessions_change_while_encoders_are_open),
        TEST_ON_ONE_DRIVER(recorder_that_is_destroyed_first_drains_its_work),
        TEST_ON_ONE_DRIVER(live_frames_equal_the_file),
        TEST_ON_ONE_DRIVER(window_has_the_ten_dispatches_after_the_second_reset),
        TEST_ON_EACH_DRIVER(window_can_be_set_by_variables_or_by_record),
        TEST_ON_ONE_DRIVER(frames_far_from_the_window_get_no_timestamps),
        TEST_ON_ONE_DRIVER(work_over_the_budget_is_neither_stamped_nor_read),
        TEST_ON_EACH_DRIVER(quick_start_times_every_frame),
        TEST_ON_ONE_DRIVER(disabled_program_needs_no_library),
        TEST_ON_EACH_DRIVER(convolution_takes_its_session_from_the_environment),
        cmocka_unit_test(convolution_refuses_a_bad_option),
        TEST_ON_EACH_DRIVER(under_record_nothing_is_counted_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
