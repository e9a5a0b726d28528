/* Executions are timed, not recordings. */
#include "harness.h"

static void resubmitted_command_buffer_is_timed_each_time(void **state)
{
    recording capture = RECORD("reused");
    assert_timed(&capture, "again", "dispatch", 40);
    assert_timed(&capture, "submit", "submit", 40);
    assert_in_sequence(&capture, "again");
}

static void simultaneous_use_is_timed_each_time_even_within_one_batch(void **state)
{
    recording capture = RECORD("simultaneous");
    assert_timed(&capture, "again", "dispatch", 9);
    assert_timed(&capture, "submit", "submit", 7);
    assert_in_sequence(&capture, "again");
}

static void simultaneous_use_on_a_second_queue_is_counted_as_unsupported(void **state)
{
    recording capture = RECORD("simultaneous_on_two_queues", .fault = more_queues(*state));
    assert_int_equal(first_span(&capture, "both")->kind, GPULAP_KIND_DISPATCH);
    assert_timing(&capture, "both", GPULAP_TIMED, 1);
    assert_timing(&capture, "both", GPULAP_UNTIMED_UNSUPPORTED, 1);
    assert_int_equal(test_untimed(capture.report, NULL), test_untimed(capture.report, "unsupported"));
}

static void work_in_secondaries_is_timed_at_each_execution(void **state)
{
    for (const char *const *detail = TEST_LIST("pass", "dispatch"); *detail; detail++) {
        recording capture = RECORD("secondaries", .detail = *detail);
        assert_nothing_untimed(&capture);
        assert_timed(&capture, "outer", "dispatch", 6);
        assert_timed(&capture, "first", "dispatch", 3);
        assert_timed(&capture, "second", "dispatch", 6);
        assert_in_sequence(&capture, "second");
    }
}

static void simultaneous_secondary_is_timed_from_its_primary(void **state)
{
    recording capture = RECORD("simultaneous_secondaries");
    assert_timed(&capture, "single", "dispatch", 4);
    assert_in_sequence(&capture, "single");
    const char *scope = row_name(only_row(&capture, "scope"));
    assert_timed(&capture, scope, "scope", 2);
    assert_int_equal(test_json_integer(test_row(capture.report, test_format("%s/several", scope)), "count"), 4);
    assert_timing(&capture, "several", GPULAP_UNTIMED_UNSUPPORTED, 4);
    assert_int_equal(test_untimed(capture.report, NULL), 4);
}

static void recording_that_is_never_submitted_is_not_run(void **state)
{
    recording capture = RECORD("discarded");
    assert_timed(&capture, "kept", "dispatch", 1);
    assert_timing(&capture, "dropped", GPULAP_UNTIMED_NOT_RUN, 5);
    assert_int_equal(test_untimed(capture.report, "not_run"), 5);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 7);
}

static void results_outlive_buffers_pools_and_pipelines(void **state)
{
    recording capture = RECORD("freed_at_once");
    assert_nothing_untimed(&capture);
    assert_workgroup_size(assert_timed(&capture, "even", "dispatch", 6), 64, 1, 1);
    assert_timed(&capture, "odd", "dispatch", 6);
}

static void submit2_gives_a_span_for_each_batch_with_commands(void **state)
{
    for (const char *const *variant = TEST_LIST("core", "khr"); *variant; variant++) {
        recording capture = RECORD("submit2", .variant = *variant);
        assert_timed(&capture, "submit", "submit", 2);
        assert_timed(&capture, "first", "dispatch", 1);
        assert_timed(&capture, "second", "dispatch", 2);
    }
}

static void work_may_wait_for_a_signal_that_comes_after_its_submit(void **state)
{
    for (const char *const *variant = TEST_LIST("core", "khr"); *variant; variant++) {
        recording capture = RECORD("wait_before_signal", .variant = *variant);
        assert_timed(&capture, "submit", "submit", 3);
        assert_timed(&capture, "gated", "dispatch", 3);
        assert_in_sequence(&capture, "gated");
    }
}

static void time_spent_waiting_for_a_semaphore_comes_before_the_start(void **state)
{
    recording capture = RECORD("wait_before_signal");
    /* The program slept for 300 ms before it signalled. Only a calibrated clock can show that. */
    for (const span *item = first_span(&capture, "gated"); item; item = next_span(&capture, "gated", item)) {
        assert_true(item->start_ns - item->submit_ns > 250000000);
    }
}

static void event_wait_separates_two_dispatches(void **state)
{
    for (const char *const *variant = TEST_LIST("original", "core", "khr"); *variant; variant++) {
        recording capture = RECORD("events", .variant = *variant);
        assert_timed(&capture, "producer", "dispatch", 1);
        assert_timed(&capture, "consumer", "dispatch", 1);
    }
}

static void batch_with_device_masks_is_timed(void **state)
{
    recording capture = RECORD("device_group_submit");
    assert_timed(&capture, "submit", "submit", 1);
    assert_timed(&capture, "masked", "dispatch", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(resubmitted_command_buffer_is_timed_each_time),
        TEST_ON_EACH_DRIVER(simultaneous_use_is_timed_each_time_even_within_one_batch),
        TEST_ON_EACH_DRIVER(simultaneous_use_on_a_second_queue_is_counted_as_unsupported),
        TEST_ON_EACH_DRIVER(work_in_secondaries_is_timed_at_each_execution),
        TEST_ON_EACH_DRIVER(simultaneous_secondary_is_timed_from_its_primary),
        TEST_ON_EACH_DRIVER(recording_that_is_never_submitted_is_not_run),
        TEST_ON_EACH_DRIVER(results_outlive_buffers_pools_and_pipelines),
        TEST_ON_EACH_DRIVER(submit2_gives_a_span_for_each_batch_with_commands),
        TEST_ON_EACH_DRIVER(work_may_wait_for_a_signal_that_comes_after_its_submit),
        TEST_ON_LAVAPIPES(time_spent_waiting_for_a_semaphore_comes_before_the_start),
        TEST_ON_EACH_DRIVER(event_wait_separates_two_dispatches),
        TEST_ON_EACH_DRIVER(batch_with_device_masks_is_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
