/* Units, wraps and calibration. */
#include "fixture.h"

#include "backends/level_zero/clock.h"
#include "os/os.h"

#define TICKS_PER_MS 19200ULL

/* The same tree on an immediate list and on a regular one, each begun at `ticks`: a scope around three kernels of
 * 40 ms, the last of which has an event of the program's. */
static capture record_both(const test_ze_settings *settings, const char *failing_function)
{
    start(settings);
    ze.control->make_fail(failing_function, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_immediate_list(true), make_list(true, 0)};
    ze_kernel_handle_t kernel = make_kernel("work");
    for (int i = 1; i >= 0; i--) {
        if (i == 0) {
            ZE(gpulap_ze_close_list(ze.recorder, lists[1]));
            ze.control->set_ticks(settings->ticks);
            execute(queue, lists[1]);
        }
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, lists[i], "scope");
        launch(lists[i], kernel, 40000);
        launch(lists[i], kernel, 40000);
        launch_with(lists[i], make_kernel("signals"), 40000, make_event(), NULL);
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], scope), GPULAP_OK);
    }
    await_list(lists[0]);
    await_queue(queue);
    return finish_session();
}

static void assert_both(const capture *got)
{
    assert_all_last(got, "scope/work", 4, 40000000);
    assert_all_last(got, "scope/signals", 2, 40000000 + TEST_ZE_STAMP_NS);
    for (size_t i = 0; i < got->span_count; i++) {
        const span *inner = &got->spans[i];
        const span *outer = inner;
        while (inner->is.parent_link && outer->is.link != inner->is.parent_link) {
            outer++;
        }
        assert_within(inner, outer);
    }
}

static bool some_span_wraps(const capture *got, uint32_t bits)
{
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    bool wraps = false;
    for (size_t i = 0; i < got->span_count; i++) {
        wraps |= (got->spans[i].is.end_ticks & mask) < (got->spans[i].is.begin_ticks & mask);
    }
    return wraps;
}

static test_ze_settings starting_at(uint64_t ticks)
{
    test_ze_settings settings = *ZE_SETTINGS();
    settings.ticks = ticks;
    return settings;
}

static void tree_holds_together_when_the_kernel_counter_wraps(void **state)
{
    (void)state;
    test_ze_settings settings = starting_at((5ULL << 32) - 60 * TICKS_PER_MS);
    capture got = record_both(&settings, NULL);
    assert_both(&got);
    assert_int_equal(got.valid_bits, 36);
    assert_true(some_span_wraps(&got, 32));
}

static void tree_holds_together_when_both_counters_wrap(void **state)
{
    (void)state;
    test_ze_settings settings = starting_at((1ULL << 36) - 60 * TICKS_PER_MS);
    capture got = record_both(&settings, NULL);
    assert_both(&got);
    assert_true(some_span_wraps(&got, 36));
}

static void counters_of_64_bits_are_read_whole(void **state)
{
    (void)state;
    test_ze_settings settings = starting_at(UINT64_MAX - 60 * TICKS_PER_MS);
    settings.global_bits = settings.kernel_bits = 64;
    capture got = record_both(&settings, NULL);
    assert_both(&got);
    assert_int_equal(got.valid_bits, 64);
}

static void driver_that_cannot_calibrate_still_gives_one_timeline(void **state)
{
    (void)state;
    test_ze_settings settings = starting_at((5ULL << 32) - 60 * TICKS_PER_MS);
    capture got = record_both(&settings, "DeviceGetGlobalTimestamps");
    assert_both(&got);
    assert_int_equal(got.clock_source, GPULAP_CLOCK_ESTIMATED);
}

static void drivers_host_clock_need_not_be_ours(void **state)
{
    (void)state;
    capture got = record_both(ZE_SETTINGS(.has_foreign_host_clock = true), NULL);
    assert_both(&got);
    assert_int_equal(got.clock_source, GPULAP_CLOCK_CALIBRATED);
}

static void resolution_in_ticks_per_second_is_exact(void **state)
{
    (void)state;
    capture got = record_both(ZE_SETTINGS(), NULL);
    assert_both(&got);
    assert_true(got.period_ns == 1e9 / 19200000);
    assert_string_equal(got.notes, "");
}

static void record_in_nanoseconds(test_ze_units units)
{
    test_ze_settings settings = *ZE_SETTINGS(.units = units);
    settings.ticks_per_s = 25000000;
    capture got = record_both(&settings, NULL);
    assert_both(&got);
    assert_true(got.period_ns == 40);
    assert_string_equal(got.notes, " rounded_period");
}

static void resolution_in_nanoseconds_is_used_if_the_newer_type_is_refused(void **state)
{
    (void)state;
    record_in_nanoseconds(TEST_ZE_UNITS_OLD_TYPE);
}

static void resolution_in_nanoseconds_is_recognised_under_the_newer_type(void **state)
{
    (void)state;
    record_in_nanoseconds(TEST_ZE_UNITS_ALWAYS_NS);
}

static void no_resolution_is_not_taken_for_one_nanosecond(void **state)
{
    (void)state;
    capture got = record_both(ZE_SETTINGS(.units = TEST_ZE_UNITS_NONE), NULL);
    assert_int_equal(test_untimed(got.report, "unknown_period"), 8);
}

static void device_without_timestamps_gets_no_commands(void **state)
{
    (void)state;
    test_ze_settings settings = *ZE_SETTINGS();
    settings.global_bits = settings.kernel_bits = 0;
    capture got = record_both(&settings, NULL);
    assert_int_equal(test_untimed(got.report, "unsupported"), 8);
    assert_int_equal(ze.control->calls("CommandListAppendWriteGlobalTimestamp"), 0);
}

/* Kernel stamps of 25 bits wrap every 1.75 s. */
static void scope_outlasts_the_kernel_counter_and_a_kernel_that_does_is_untimed(void **state)
{
    (void)state;
    test_ze_settings settings = *ZE_SETTINGS();
    settings.kernel_bits = 25;
    start(&settings);
    ze_command_queue_handle_t queues[] = {make_queue(0), make_queue(0)};
    ze_command_list_handle_t lists[] = {make_immediate_list(true), make_list(true, 0), make_immediate_list(true),
                                        make_list(true, 0)};
    for (int i = 0; i < 4; i++) {
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, lists[i], i < 2 ? "many" : "one");
        for (int count = 0; count < (i < 2 ? 10 : 1); count++) {
            launch(lists[i], make_kernel("work"), i < 2 ? 200000 : 2000000);
        }
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], scope), GPULAP_OK);
        if (i % 2) {
            ZE(gpulap_ze_close_list(ze.recorder, lists[i]));
            execute(queues[i / 2], lists[i]);
        }
    }
    await_frame();
    capture got = finish_session();
    assert_all_last(&got, "many/work", 20, 200000000);
    assert_int_equal(count_spans(&got, "one/work", GPULAP_UNTIMED_UNSUPPORTED), 2);
    assert_int_equal(count_spans(&got, "many", GPULAP_TIMED), 2);
    assert_true(nth_span(&got, "many", 0)->is.duration_ns >= 2000000000);
    assert_string_equal(got.notes, " kernel_stamps_wrapped");
    assert_in_range(ze.control->calls("DeviceGetGlobalTimestamps"), 4, 150);
}

static void assert_widens(uint64_t start, uint64_t end, uint64_t room, uint64_t ceiling, uint64_t wide_start,
                          uint64_t wide_end)
{
    const gpulap_ze_clock clock = {.global_bits = 36, .kernel_bits = 32};
    uint64_t ticks[2];
    gpulap_ze_clock_widen(&clock, &(ze_kernel_timestamp_data_t){start, end}, ceiling - room, ceiling, ticks);
    assert_int_equal(ticks[0], wide_start);
    assert_int_equal(ticks[1], wide_end);
}

static void kernel_stamps_get_their_missing_bits(void **state)
{
    (void)state;
    /* Ten ticks across either wrap. */
    assert_widens(0xfffffffb, 5, 1000, 0x300000100, 0x2fffffffb, 0x300000005);
    assert_widens(0xfffffffb, 5, 1000, 0x100, 0xffffffffb, 5);
    /* An end one tick before its begin stays so, and does not become 224 s. */
    assert_widens(101, 100, 1000, 0x300000100, 0x300000065, 0x300000064);
    /* Three quarters of a wrap, where there was the time for it. */
    assert_widens(0x40000010, 0x10, 0xc0001000, 0x300000100, 0x240000010, 0x300000010);
    /* What was never written is not dressed up as a time. */
    assert_widens(0, 0xffffffff, 1000, 0x300000100, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZE_TEST(tree_holds_together_when_the_kernel_counter_wraps),
        ZE_TEST(tree_holds_together_when_both_counters_wrap),
        ZE_TEST(counters_of_64_bits_are_read_whole),
        ZE_TEST(driver_that_cannot_calibrate_still_gives_one_timeline),
        ZE_TEST(drivers_host_clock_need_not_be_ours),
        ZE_TEST(resolution_in_ticks_per_second_is_exact),
        ZE_TEST(resolution_in_nanoseconds_is_used_if_the_newer_type_is_refused),
        ZE_TEST(resolution_in_nanoseconds_is_recognised_under_the_newer_type),
        ZE_TEST(no_resolution_is_not_taken_for_one_nanosecond),
        ZE_TEST(device_without_timestamps_gets_no_commands),
        ZE_TEST(scope_outlasts_the_kernel_counter_and_a_kernel_that_does_is_untimed),
        ZE_TEST(kernel_stamps_get_their_missing_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
