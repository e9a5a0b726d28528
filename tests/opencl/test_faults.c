/* `gpulap record` on the mock driver. Its closing words are part of the output that must not change: the objects that
 * are left, and the flushes, waits, markers and timer calls that it got. */
#include "harness.h"

static test_capture record(void **state, const char *const *words)
{
    test_command command = scenario(*state, words);
    return record_unchanged(&command);
}

static void each_bad_event_is_untimed_for_its_own_reason(void **state)
{
    test_capture capture = record(
        state, TEST_LIST("named", "good", "reversed", "silent", "zero", "unavailable", "aborted", "lost", "good"));
    assert_timed(capture.report, "good", 2);
    assert_int_equal(test_json_integer(test_row(capture.report, "good"), "total_ns"), 1000);
    assert_untimed(capture.report, "reversed", "reversed", 1);
    assert_untimed(capture.report, "silent", "driver_dropped", 1);
    assert_untimed(capture.report, "zero", "zero_stamp", 1);
    assert_untimed(capture.report, "unavailable", "unsupported", 1);
    assert_untimed(capture.report, "aborted", "not_run", 1);
    assert_untimed(capture.report, "lost", "device_lost", 1);
    test_assert_contains(capture.run.out, "0 objects left, 0 flushes, 1 waits");
}

static void incomplete_event_is_unfinished_whatever_times_it_gives(void **state)
{
    test_command command = scenario(*state, TEST_LIST("named", "incomplete", "good"));
    command.ignores_leaks = true;
    const json_t *report = record_checked(&command).report;
    assert_untimed(report, "incomplete", "unfinished", 1);
    assert_timed(report, "good", 1);
}

static void queue_that_refuses_profiling_works_and_is_explained(void **state)
{
    test_command command = scenario(*state, TEST_LIST("named", "good"));
    command.environment = TEST_LIST("MOCK_QUEUES=plain");
    const json_t *report = record_unchanged(&command).report;
    assert_untimed(report, "good", "unsupported", 1);
    assert_non_null(test_find_finding(report, "opencl_no_profiling"));
}

static void references_are_as_without_gpulap(void **state)
{
    test_capture capture = record(state, TEST_LIST("references"));
    test_assert_contains(capture.run.out, "event 1\nevent 2\nevent 1\n");
    test_assert_contains(capture.run.out, "the context is gone\nreleased\nmock: 0 objects left");
    assert_timed(capture.report, "count", 24);
}

static void no_event_leaks_from_many_threads(void **state)
{
    test_capture capture = record(state, TEST_LIST("threads"));
    test_assert_contains(capture.run.out, "mock: 0 objects left");
    assert_timed(capture.report, "count", 2000);
}

static void hundred_thousand_commands_before_a_flush_are_all_timed(void **state)
{
    assert_timed(record(state, TEST_LIST("deep")).report, "count", 100000);
}

static void commands_outside_a_window_get_no_event(void **state)
{
    test_command command = scenario(*state, TEST_LIST("resets"));
    test_capture capture = record_with(&command, TEST_LIST("--after", "reset:2", "--limit", "10"));
    test_assert_contains(capture.run.err, "mock: 10 events\n");
    test_assert_contains(capture.run.out, "mock: 0 objects left");
}

static void budget_counts_every_kernel_and_gives_few_an_event(void **state)
{
    test_command command = scenario(*state, TEST_LIST("deep"));
    test_capture capture = record_with(&command, TEST_LIST("--budget", "1%"));
    const json_t *row = test_row(capture.report, "count");
    int64_t timed = test_json_integer(row, "timed");
    assert_in_range(timed, 1, 10000);
    assert_int_equal(test_json_integer(row, "untimed.sampled_out"), 100000 - timed);
    test_assert_contains(capture.run.err, test_format("mock: %d events\n", (int)timed));
    test_assert_contains(capture.run.out, "mock: 0 objects left");
}

static void program_sees_its_own_errors_after_the_window_has_closed(void **state)
{
    test_command command = scenario(*state, TEST_LIST("short_queues"));
    assert_string_equal(record_with(&command, TEST_LIST("--limit", "3")).run.out, test_run(&command).out);
}

static void commands_that_were_never_flushed_stay_so_and_are_counted(void **state)
{
    test_command command = scenario(*state, TEST_LIST("abrupt_exit", "unflushed"));
    command.ignores_leaks = true;
    test_capture capture = record_checked(&command);
    test_assert_contains(capture.run.out, "0 flushes, 1 waits");
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 10);
    assert_int_equal(test_untimed(capture.report, "unfinished"), 10);
}

/* By then the driver aborts if a thread of ours calls it. */
static void work_that_a_late_exit_handler_finishes_is_timed(void **state)
{
    assert_timed(record(state, TEST_LIST("exit_handler")).report, "count", 15);
}

static void forked_child_exits_and_repeats_nothing(void **state)
{
    test_command command = scenario(*state, TEST_LIST("forks"));
    command.ignores_leaks = true;
    test_capture capture = record_checked(&command);
    test_assert_contains(capture.run.out, "child: 3\n");
    assert_timed(capture.report, "count", 20);
}

static void usm_copies_and_sycl_names_are_shown(void **state)
{
    const json_t *report = record(state, TEST_LIST("usm")).report;
    assert_timed(report, "clEnqueueMemcpyINTEL", 1);
    assert_int_equal(test_json_integer(test_row(report, "clEnqueueMemcpyINTEL"), "workload.bytes"), 200);
    assert_int_equal(test_json_integer(test_row(report, "clEnqueueMemFillINTEL"), "workload.bytes"), 300);
    assert_timed(record(state, TEST_LIST("named", "_ZTSN7physics9IntegrateE")).report, "Integrate", 1);
}

static void clock_is_calibrated_whatever_the_vendor_calls_host_time(void **state)
{
    const char *const kernels[] = {"good", "never_queued"};
    for (size_t i = 0; i < 2; i++) {
        test_capture capture = record(state, TEST_LIST("paced", kernels[i]));
        test_assert_contains(capture.run.out, " 0 timer calls on the main thread");
        assert_string_equal(test_json_string(capture.report, "devices.0.queues.0.clock"), "calibrated");
        assert_null(test_find_finding(capture.report, "clock_unaligned"));
        assert_int_equal(read_spans(capture.path, kernels[i], 30)->has_queue_ticks, i == 0);
        test_assert_contains(test_json_string(capture.report, "devices.0.uuid"), "30313233");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MOCK_DRIVERS(each_bad_event_is_untimed_for_its_own_reason),
        ON_MOCK_DRIVERS(incomplete_event_is_unfinished_whatever_times_it_gives),
        ON_MOCK_DRIVERS(queue_that_refuses_profiling_works_and_is_explained),
        ON_MOCK_DRIVERS(references_are_as_without_gpulap),
        ON_MOCK_DRIVERS(no_event_leaks_from_many_threads),
        ON_MOCK_DRIVERS(hundred_thousand_commands_before_a_flush_are_all_timed),
        ON_MOCK_DRIVERS(commands_outside_a_window_get_no_event),
        ON_MOCK_DRIVERS(budget_counts_every_kernel_and_gives_few_an_event),
        ON_MOCK_DRIVERS(program_sees_its_own_errors_after_the_window_has_closed),
        ON_MOCK_DRIVERS(commands_that_were_never_flushed_stay_so_and_are_counted),
        ON_MOCK_DRIVERS(work_that_a_late_exit_handler_finishes_is_timed),
        ON_MOCK_DRIVERS(forked_child_exits_and_repeats_nothing),
        ON_MOCK_DRIVERS(usm_copies_and_sycl_names_are_shown),
        ON_MOCK_DRIVERS(clock_is_calibrated_whatever_the_vendor_calls_host_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
