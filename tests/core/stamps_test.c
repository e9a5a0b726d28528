/* What a driver leaves in the slots, and what the capture and the report make of it. */
#include "rig.h"

static void run_between(test_rig *rig, const char *name, simulated_fault begin, simulated_fault end)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_faulty_dispatch(commands, name, 10 * US, begin, end);
    rig_run(rig, commands);
}

static void run_pass(test_rig *rig, const char *name, int64_t duration_ns)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_pass(commands, name);
    if (duration_ns) {
        simulated_work(commands, "work", duration_ns);
    }
    simulated_end_pass(commands);
    rig_run(rig, commands);
}

static void ticks_are_subtracted_before_they_are_scaled(void **state)
{
    (void)state;
    /* A double holds a counter this high only to the nearest 1,024 ticks. */
    test_rig *rig = rig_open(SIMULATED_DEVICE(.period_ns = 52.083, .first_ticks = (1ULL << 62) + 333));
    rig_run_dispatch(rig, "job", 10 * MS);
    rig_close(rig);
    const gpulap_span *job = rig_find(rig, "job", 0);
    assert_in_range(job->duration_ticks, 192001, 192002);
    assert_int_equal(job->duration_ns, (int64_t)((double)job->duration_ticks * 52.083 + 0.5));
    assert_near(rig_figure(rig, "job", "total_ns"), 10 * MS, 53);
}

static void unknown_period_keeps_the_ticks_and_gives_no_times(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.period_ns = 50, .hides_period = true, .calibrates = true));
    rig_run_dispatch(rig, "job", 10 * MS);
    rig_close(rig);
    assert_timing(rig, "job", "unknown_period");
    assert_int_equal(rig_find(rig, "job", 0)->end_ticks - rig_find(rig, "job", 0)->begin_ticks, 200000);
    assert_true(rig_is_null(rig, "job", "total_ns"));
    test_assert_contains(rig_finding(rig, "unknown_period"), "how long a tick is");
}

static void span_across_the_wrap_is_short_and_one_that_ends_early_is_reversed(void **state)
{
    (void)state;
    const uint32_t widths[] = {36, 63, 64};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        uint64_t all_ones = UINT64_MAX >> (64 - widths[i]);
        test_rig *rig = rig_open(SIMULATED_DEVICE(.valid_bits = widths[i]));
        run_between(rig, "wrapped", SIMULATED_READS(all_ones - 4), SIMULATED_READS(5));
        run_between(rig, "backwards", SIMULATED_READS(1000), SIMULATED_READS(999));
        rig_close(rig);
        assert_int_equal(rig_duration_ns(rig, "wrapped"), 10);
        assert_timing(rig, "backwards", "reversed");
        assert_int_equal(rig_total(rig, "gpu_busy_ns"), 10);
    }
}

static void bits_above_the_valid_ones_are_ignored(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.valid_bits = 36));
    run_between(rig, "job", SIMULATED_READS(0xabcULL << 36 | 100), SIMULATED_READS(0x12ULL << 36 | 350));
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "job"), 250);
}

static void zeros_and_all_ones_stay_out_of_the_statistics(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.valid_bits = 36));
    const uint64_t values[] = {0, UINT64_MAX, (1ULL << 36) - 1};
    for (size_t i = 0; i < 3; i++) {
        simulated_commands *commands = rig_commands(rig, "job", 40 * US);
        simulated_faulty_dispatch(commands, "job", US, SIMULATED_READS(values[i]), SIMULATED_SOUND);
        simulated_faulty_dispatch(commands, "job", US, SIMULATED_SOUND, SIMULATED_READS(values[i]));
        simulated_faulty_dispatch(commands, "job", US, SIMULATED_READS(values[i]), SIMULATED_READS(values[i]));
        rig_run(rig, commands);
    }
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "job", "untimed.zero_stamp"), 9);
    assert_int_equal(rig_figure(rig, "job", "timed"), 3);
    assert_int_equal(rig_figure(rig, "job", "min_ns"), 40 * US);
    assert_int_equal(rig_figure(rig, "job", "max_ns"), 40 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 120 * US);
}

static void empty_pass_does_not_get_the_time_of_an_earlier_one(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.is_metal_like = true));
    run_pass(rig, "never written", 0);
    run_pass(rig, "full", 500 * US);
    run_pass(rig, "empty", 0);
    run_pass(rig, "empty", 0);
    run_pass(rig, "later", 200 * US);
    rig_close(rig);
    assert_timing(rig, "never written", "zero_stamp");
    assert_int_equal(rig_count(rig, "empty", GPULAP_UNTIMED_STALE), 2);
    assert_int_equal(rig_duration_ns(rig, "later"), 200 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 700 * US);
}

static void one_stale_stamp_costs_only_its_own_span(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, "first", 10 * US);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_faulty_dispatch(commands, "half written", 10 * US, SIMULATED_UNWRITTEN, SIMULATED_SOUND);
    simulated_dispatch(commands, "neighbour", 20 * US);
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "half written", "stale");
    assert_int_equal(rig_duration_ns(rig, "neighbour"), 20 * US);
    assert_int_equal(rig_find(rig, "neighbour", 0)->flags, 0);
}

static void scope_shorter_than_its_pass_is_kept_raw_and_the_pass_counts(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.is_metal_like = true));
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_scope(commands, "parent");
    simulated_begin_pass(commands, "child");
    simulated_work(commands, "work", 250 * US);
    simulated_end_pass(commands);
    simulated_end_scope(commands);
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "parent"), 150 * US);
    assert_int_equal(rig_duration_ns(rig, "parent/child"), 250 * US);
    assert_true(rig_has_flag(rig, "parent", "implausible"));
    assert_true(rig_has_flag(rig, "parent/child", "outside_parent"));
    assert_int_equal(rig_figure(rig, "parent", "excluded"), 1);
    assert_int_equal(rig_figure(rig, "parent/child", "total_ns"), 250 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 250 * US);
    test_assert_contains(rig_finding(rig, "parent_shorter_than_child"), "own time is the one to trust");
}

static void encoder_scope_that_reads_zero_is_untimed(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.is_metal_like = true));
    simulated_commands *commands = rig_commands(rig, "job", 10 * US);
    simulated_begin_scope(commands, "idle");
    simulated_end_scope(commands);
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "idle", "zero_stamp");
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 10 * US);
}

static void scope_in_a_pass_without_the_feature_is_unsupported_and_costs_no_stamp(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.is_metal_like = true));
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_pass(commands, "pass");
    simulated_begin_scope(commands, "inside");
    simulated_work(commands, "work", 30 * US);
    simulated_end_scope(commands);
    simulated_end_pass(commands);
    rig_run(rig, commands);
    assert_int_equal(simulated_count(rig->device).slots_read, 2);
    rig_close(rig);
    assert_timing(rig, "pass/inside", "unsupported");
    assert_int_equal(rig_duration_ns(rig, "pass"), 30 * US);
    assert_int_equal(rig_total(rig, "timestamps.count"), 2);
}

static void overlapping_work_is_busy_once(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = rig_commands(rig, "a", 10 * US);
    simulated_faulty_dispatch(commands, "b", 2 * US, SIMULATED_SHIFTED(-8 * US), SIMULATED_SOUND);
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "a", "total_ns") + rig_figure(rig, "b", "total_ns"), 20 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 12 * US);
    assert_true(rig_has_flag(rig, "a", "overlapped"));
    assert_true(rig_has_flag(rig, "b", "overlapped"));
}

static void work_on_two_queues_at_once_is_busy_once(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.queue_count = 2, .calibrates = true));
    simulated_execution first = simulated_submit(rig_commands(rig, "a", 10 * MS));
    rig_pump_after(rig, 2 * MS);
    simulated_commands *commands = rig_commands(rig, "b", 10 * MS);
    simulated_execution second = simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .queue = 1));
    simulated_commands_free(commands);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), second.end_ns - first.start_ns);
}

static void assert_mean_is_within_its_error(const test_rig *rig, const char *name, int64_t true_ns)
{
    int64_t error_ns = rig_figure(rig, name, "mean_error_ns");
    assert_in_range(error_ns, 1, true_ns / 4);
    assert_near(rig_figure(rig, name, "mean_ns"), true_ns, error_ns);
}

static void kernel_below_the_resolution_has_a_mean_with_its_error_and_one_sample_no_rank(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.step_ticks = 65536));
    for (int i = 0; i < 5000; i++) {
        rig_run_dispatch(rig, "small", 5 * US);
    }
    rig_run_dispatch(rig, "once", 60 * US);
    rig_run_dispatch(rig, "large", 10 * MS);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "devices.0.queues.0.resolution_ns"), 65536);
    assert_int_equal(rig_figure(rig, "small", "timed"), 5000);
    assert_true(rig_has_flag(rig, "small", "below_resolution"));
    assert_mean_is_within_its_error(rig, "small", 5 * US);
    assert_true(rig_is_null(rig, "small", "median_ns"));
    assert_true(rig_is_null(rig, "once", "share"));
    assert_false(rig_has_flag(rig, "large", "below_resolution"));
    test_assert_contains(rig_finding(rig, "below_resolution"), "65.5us");
}

static void cost_of_a_stamp_is_the_least_that_a_probe_saw(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    const int64_t costs_ns[] = {900, 250, 4000};
    for (size_t i = 0; i < 3; i++) {
        simulated_commands *commands = rig_commands(rig, "job", 10 * US);
        gpulap_stamp first = simulated_stamp(commands, SIMULATED_SOUND);
        simulated_stamp(commands, SIMULATED_SHIFTED(costs_ns[i]));
        gpulap_stamp last = simulated_stamp(commands, SIMULATED_SHIFTED(2 * costs_ns[i]));
        gpulap_recording_probe(simulated_recording(commands), first, last, 3);
        rig_run(rig, commands);
    }
    rig_close(rig);
    assert_int_equal(rig_total(rig, "timestamps.count"), 15);
    assert_int_equal(rig_total(rig, "timestamps.cost_ns"), 15 * 250);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_subtracted_before_they_are_scaled),
        cmocka_unit_test(unknown_period_keeps_the_ticks_and_gives_no_times),
        cmocka_unit_test(span_across_the_wrap_is_short_and_one_that_ends_early_is_reversed),
        cmocka_unit_test(bits_above_the_valid_ones_are_ignored),
        cmocka_unit_test(zeros_and_all_ones_stay_out_of_the_statistics),
        cmocka_unit_test(empty_pass_does_not_get_the_time_of_an_earlier_one),
        cmocka_unit_test(one_stale_stamp_costs_only_its_own_span),
        cmocka_unit_test(scope_shorter_than_its_pass_is_kept_raw_and_the_pass_counts),
        cmocka_unit_test(encoder_scope_that_reads_zero_is_untimed),
        cmocka_unit_test(scope_in_a_pass_without_the_feature_is_unsupported_and_costs_no_stamp),
        cmocka_unit_test(overlapping_work_is_busy_once),
        cmocka_unit_test(work_on_two_queues_at_once_is_busy_once),
        cmocka_unit_test(kernel_below_the_resolution_has_a_mean_with_its_error_and_one_sample_no_rank),
        cmocka_unit_test(cost_of_a_stamp_is_the_least_that_a_probe_saw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
