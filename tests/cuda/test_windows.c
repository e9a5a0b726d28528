/* Recording a part of a CUDA program. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Appends "R.N " for kernel N of round R, which its duration tells, and "g " for each of a graph's. */
static const char *list_kernels(const test_capture *capture)
{
    const char *list = "";
    for (const cuda_span *span = cuda_read_spans(capture->path); span->name; span++) {
        int64_t tens_of_us = (span->end_ns - span->start_ns + 5000) / 10000;
        if (strcmp(span->name, "spin") == 0 && tens_of_us > 100) {
            list = test_format("%s%d.%d ", list, (int)(tens_of_us / 100), (int)(tens_of_us % 100));
        } else if (strcmp(span->name, "spin") == 0 || strcmp(span->name, "count<float>") == 0) {
            list = test_format("%sg ", list);
        }
    }
    assert_null(test_find_finding(capture->report, "uncounted_loss"));
    assert_null(test_find_finding(capture->report, "unknown_launch"));
    return list;
}

static const char *whole_round(int round)
{
    const char *list = "";
    for (int kernel = 1; kernel <= 12; kernel++) {
        list = test_format("%s%d.%d ", list, round, kernel);
    }
    return test_format("%sg g g ", list);
}

/* Only the simulated CUPTI counts. */
static void assert_traced_fewer_than(const char *count_text, long limit)
{
#ifdef GPULAP_TEST_GPU
    (void)count_text, (void)limit;
#else
    assert_in_range(strtol(count_text, NULL, 10), 1, limit - 1);
#endif
}

static void ten_kernels_after_the_second_reset_are_exactly_those(void **state)
{
    (void)state;
    for (const char *const *scenario = TEST_LIST("quick-rounds", "slow-rounds"); *scenario; scenario++) {
        test_capture capture =
            cuda_record("nvtx", *scenario, TEST_LIST("GPULAP_AFTER=reset:2", "GPULAP_UNTIL=reset", "GPULAP_LIMIT=10"));
        assert_string_equal(list_kernels(&capture), "2.1 2.2 2.3 2.4 2.5 2.6 2.7 2.8 2.9 2.10 ");
    }
}

static void launches_outside_a_window_of_marks_are_not_traced(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "slow-rounds", TEST_LIST("GPULAP_AFTER=reset:5", "GPULAP_UNTIL=reset"));
    assert_string_equal(list_kernels(&capture), whole_round(5));
    assert_int_equal(cuda_row_integer(&capture, "run/round", "timed"), 1);
    assert_int_equal(cuda_row_integer(&capture, "run", "timed"), 0);
    assert_traced_fewer_than(capture.run.out, 90);
}

static void launches_outside_a_window_of_frames_are_not_traced(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "slow-rounds",
                                       TEST_LIST("GPULAP_FRAME_MARK=round", "GPULAP_SKIP_FRAMES=5", "GPULAP_FRAMES=1"));
    assert_string_equal(list_kernels(&capture), whole_round(6));
    assert_traced_fewer_than(capture.run.out, 90);
}

static void window_can_repeat(void **state)
{
    (void)state;
    test_capture capture =
        cuda_record("nvtx", "slow-rounds", TEST_LIST("GPULAP_AFTER=round:2", "GPULAP_LIMIT=2", "GPULAP_REPEAT=3"));
    assert_string_equal(list_kernels(&capture), "3.1 3.2 5.1 5.2 7.1 7.2 ");
}

static void range_that_outlasts_the_one_around_it_is_one_mark(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "requests", TEST_LIST("GPULAP_AFTER=request:2"));
    assert_string_equal(list_kernels(&capture), "3.1 3.2 ");
    capture = cuda_record("nvtx", "requests", TEST_LIST("GPULAP_AFTER=accepted", "GPULAP_UNTIL=request"));
    assert_string_equal(list_kernels(&capture), "1.1 1.2 ");
}

static void kernel_can_be_the_mark(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "slow-rounds", TEST_LIST("GPULAP_AFTER=count*:3", "GPULAP_LIMIT=3"));
    assert_string_equal(list_kernels(&capture), "g 4.1 4.2 ");
}

static void launches_during_a_delay_are_not_traced(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "steady", TEST_LIST("GPULAP_DELAY=2s", "GPULAP_LIMIT=10"));
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 10);
    assert_null(test_find_finding(capture.report, "uncounted_loss"));
    assert_traced_fewer_than(strchr(capture.run.out + strlen("started\n"), '\n'), 200);
}

static void paused_recording_traces_once_it_is_resumed(void **state)
{
    (void)state;
    const char *path = test_scratch_path("paused.gpulap");
    const char *flag = test_scratch_path("running");
    test_write_file(flag, "", 0);
    test_command command = cuda_command(
        "nvtx", "steady", TEST_LIST("GPULAP_PAUSED=1", "GPULAP_LIMIT=5", test_format("PROGRAM_RUNS_WHILE=%s", flag)));
    command = test_under_record(&command, path, NULL);
    test_process process = test_start(&command);
    test_wait_for_output(&process, "started");
    for (int round = 0; round < 2; round++) {
        sleep(1);
        assert_int_equal(
            test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "resume", path))).status, 0);
    }
    sleep(1);
    unlink(flag);
    test_result result = test_wait(&process);
    test_assert_status(&result, 0);
    const json_t *report = test_report(path, NULL);
    assert_int_equal(test_json_integer(report, "spans.timed"), 10);
    assert_false(test_json_boolean(report, "spans.losses_unknown"));
    char *rest;
    long launch_count = strtol(result.out + strlen("started\n"), &rest, 10);
    assert_traced_fewer_than(rest, launch_count * 3 / 4);
}

static void window_that_never_opens_is_explained(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "quick-rounds", TEST_LIST("GPULAP_AFTER=restart"));
    test_assert_contains(test_json_string(test_find_finding(capture.report, "empty_window"), "message"), "\"reset\"");
}

static void ring_keeps_the_latest_launches(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "slow-rounds", TEST_LIST("GPULAP_RING=600ms"));
    const char *list = list_kernels(&capture);
    test_assert_contains(list, whole_round(8));
    test_assert_lacks(list, "1.1 ");
}

static void budget_that_cannot_be_kept_is_admitted(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "many", TEST_LIST("GPULAP_BUDGET=1%"));
    test_assert_contains(capture.run.err, "The budget cannot be kept for CUDA");
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 300000);
    assert_null(test_find_finding(cuda_record("nvtx", "steady", TEST_LIST("GPULAP_BUDGET=1%")).report, "over_budget"));
}

static void nsight_is_said_to_need_the_library(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "graph", TEST_LIST("GPULAP_DEBUGGER=nsight", "GPULAP_LIMIT=6"));
    test_assert_contains(capture.run.err, "Nsight cannot capture CUDA work under gpulap record");
    test_assert_lacks(capture.run.err, "cannot be started");
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_kernels_after_the_second_reset_are_exactly_those),
        cmocka_unit_test(launches_outside_a_window_of_marks_are_not_traced),
        cmocka_unit_test(launches_outside_a_window_of_frames_are_not_traced),
        cmocka_unit_test(window_can_repeat),
        cmocka_unit_test(range_that_outlasts_the_one_around_it_is_one_mark),
        cmocka_unit_test(kernel_can_be_the_mark),
        cmocka_unit_test(launches_during_a_delay_are_not_traced),
        cmocka_unit_test(paused_recording_traces_once_it_is_resumed),
        cmocka_unit_test(window_that_never_opens_is_explained),
        cmocka_unit_test(ring_keeps_the_latest_launches),
        cmocka_unit_test(budget_that_cannot_be_kept_is_admitted),
        cmocka_unit_test(nsight_is_said_to_need_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
