/* Sessions around a WebGPU recorder, and the examples. */
#include "fixture.h"

static void frame_limit_drains_the_frames_in_flight(void **state)
{
    assert_spans(PLAY(state, "limit").report, "work", 5, NULL);
    const json_t *report = PLAY(state, "limit", "late").report;
    assert_spans(report, "work", 5, NULL);
    assert_int_equal(test_json_integer(report, "frames"), 5);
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

static void eight_threads_record_and_submit_while_frames_end(void **state)
{
    for (const char *const *resolve = TEST_LIST("at-once", "late"); *resolve; resolve++) {
        test_capture capture = PLAY(state, "threads", "holds", *resolve);
        test_assert_lacks(capture.run.out, "error");
        assert_spans(capture.report, "job", 8 * 50, NULL);
        assert_spans(capture.report, "job/pass", 8 * 50, NULL);
        assert_spans(capture.report, "job/pass/step", 8 * 50 * 10, NULL);
    }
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
    assert_int_equal(test_sum_rows(report, "compute_pass", "count") + test_sum_rows(report, "dispatch", "count"), 3);
    assert_int_equal(test_json_integer(report, "gpu_busy_ns"), row_integer(report, "convolution", "total_ns"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(frame_limit_drains_the_frames_in_flight),
        TEST_ON_ONE_DRIVER(session_started_at_frame_1000_knows_the_pipelines),
        TEST_ON_EACH_DRIVER(sessions_change_while_encoders_are_open),
        TEST_ON_ONE_DRIVER(recorder_that_is_destroyed_first_drains_its_work),
        TEST_ON_ONE_DRIVER(live_frames_equal_the_file),
        TEST_ON_ONE_DRIVER(eight_threads_record_and_submit_while_frames_end),
        TEST_ON_EACH_DRIVER(quick_start_times_every_frame),
        TEST_ON_ONE_DRIVER(disabled_program_needs_no_library),
        TEST_ON_EACH_DRIVER(convolution_takes_its_session_from_the_environment),
        cmocka_unit_test(convolution_refuses_a_bad_option),
        TEST_ON_EACH_DRIVER(under_record_nothing_is_counted_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
