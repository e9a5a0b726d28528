/* Real drivers that the fault layer makes misbehave. The program's results stay right in every case. */
#include "harness.h"

static void assert_all_untimed(const recording *capture, const char *reason, gpulap_timing timing)
{
    assert_int_equal(test_json_integer(capture->report, "spans.timed"), 0);
    assert_int_equal(test_untimed(capture->report, reason), test_json_integer(capture->report, "spans.requested"));
    assert_timing(capture, "submit", timing, 4);
    assert_timing(capture, "lone", timing, 3);
    assert_timing(capture, "shadows", timing, 3);
}

static void without_query_pools_every_span_is_pool_exhausted(void **state)
{
    recording capture = RECORD("tour", .fault = "no_query_pools");
    assert_all_untimed(&capture, "pool_exhausted", GPULAP_UNTIMED_POOL_EXHAUSTED);
}

static void when_query_pools_run_out_the_rest_is_pool_exhausted(void **state)
{
    recording capture = RECORD("long_chain", .fault = "two_query_pools");
    const json_t *row = test_row(capture.report, "link");
    int64_t timed = test_json_integer(row, "timed");
    assert_in_range(timed, 1, 2999);
    assert_timing(&capture, "link", GPULAP_UNTIMED_POOL_EXHAUSTED, 3000 - timed);
}

static void queue_without_timestamps_is_unsupported(void **state)
{
    recording capture = RECORD("tour", .fault = "0_valid_bits");
    assert_all_untimed(&capture, "unsupported", GPULAP_UNTIMED_UNSUPPORTED);
}

static void counter_of_36_bits_gives_the_same_times(void **state)
{
    recording capture = RECORD("alternate", .fault = "36_valid_bits");
    assert_heavy_is_ten_times_light(&capture);
}

static void clock_that_runs_41_times_slow_is_implausible(void **state)
{
    recording capture = RECORD("spread_out", .fault = "small_period", .clock_is_off = true);
    const json_t *row = test_row(capture.report, "spread");
    assert_true(has_flag(row, "implausible"));
    assert_int_equal(test_json_integer(row, "excluded"), test_json_integer(row, "count"));
    assert_true(json_is_null(json_object_get(row, "median_ns")));
    assert_non_null(test_find_finding(capture.report, "wrong_clock_rate"));
}

static void clock_that_keeps_pace_is_plausible_however_idle_the_program(void **state)
{
    recording capture = RECORD("spread_out");
    assert_timed(&capture, "spread", "dispatch", 15);
    assert_null(test_find_finding(capture.report, "wrong_clock_rate"));
}

/* The harness has checked that each span is either flagged or inside the run, which 11.85 s off is not. */
static void calibration_that_is_seconds_off_leaves_durations_right(void **state)
{
    for (const char *const *fault = TEST_LIST("calibration_early", "calibration_late"); *fault; fault++) {
        recording capture = RECORD("alternate", .fault = *fault, .clock_is_off = true);
        assert_heavy_is_ten_times_light(&capture);
        assert_true(has_flag(test_row(capture.report, "heavy"), "clock_unaligned"));
    }
}

static void work_on_a_lost_device_is_device_lost(void **state)
{
    recording capture = RECORD("lost_device", .fault = "device_loss");
    assert_timed(&capture, "before", "dispatch", 1);
    assert_timing(&capture, "doomed", GPULAP_UNTIMED_DEVICE_LOST, 1);
    assert_int_equal(test_untimed(capture.report, "device_lost"), 2); /* the dispatch and its submit */
}

static void ring_is_saved_before_the_program_hears_of_a_lost_device(void **state)
{
    for (const char *const *variant = TEST_LIST("dies", "dies_polling"); *variant; variant++) {
        recording capture = RECORD("lost_device", .variant = *variant, .fault = "device_loss",
                                   .options = TEST_LIST("--ring", "60s"), .is_cut_short = true, .ignores_leaks = true);
        assert_timed(&capture, "before", "dispatch", 1);
        assert_timing(&capture, "doomed", GPULAP_UNTIMED_DEVICE_LOST, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(without_query_pools_every_span_is_pool_exhausted),
        TEST_ON_EACH_DRIVER(when_query_pools_run_out_the_rest_is_pool_exhausted),
        TEST_ON_EACH_DRIVER(queue_without_timestamps_is_unsupported),
        TEST_ON_EACH_DRIVER(counter_of_36_bits_gives_the_same_times),
        TEST_ON_EACH_DRIVER(clock_that_runs_41_times_slow_is_implausible),
        TEST_ON_EACH_DRIVER(clock_that_keeps_pace_is_plausible_however_idle_the_program),
        TEST_ON_LAVAPIPES(calibration_that_is_seconds_off_leaves_durations_right),
        TEST_ON_EACH_DRIVER(work_on_a_lost_device_is_device_lost),
        TEST_ON_EACH_DRIVER(ring_is_saved_before_the_program_hears_of_a_lost_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
