/* Where spans land on the host's clock, and what happens when the device's clock or calibration is wrong. */
#include "rig.h"

enum {
    JOB_COUNT = 200
};

typedef struct history {
    simulated_execution executions[JOB_COUNT];
    int64_t seen_ns[JOB_COUNT];
} history;

/* Jobs of 2 ms, each waited for, with a pause after it. */
static test_rig *run_jobs(const simulated_device_desc *desc, int64_t pause_ns, history *jobs)
{
    test_rig *rig = rig_open(desc);
    for (int i = 0; i < JOB_COUNT; i++) {
        jobs->executions[i] = rig_run_dispatch(rig, "job", 2 * MS);
        jobs->seen_ns[i] = simulated_now(rig->device);
        rig_pump_after(rig, pause_ns);
    }
    rig_close(rig);
    assert_int_equal(rig_count(rig, "job", GPULAP_TIMED), JOB_COUNT);
    return rig;
}

static void assert_jobs_lie_between_submit_and_completion(const test_rig *rig, const history *jobs)
{
    for (size_t i = 0; i < JOB_COUNT; i++) {
        const gpulap_span *span = rig_find(rig, "job", i);
        assert_int_equal(span->submit_ns, jobs->executions[i].submit_ns);
        assert_in_range(span->start_ns, span->submit_ns, span->end_ns);
        assert_in_range(span->end_ns, span->start_ns, jobs->seen_ns[i]);
    }
}

static void assert_no_doubts(const test_rig *rig)
{
    assert_null(test_find_finding(rig->report, "wrong_clock_rate"));
    assert_null(test_find_finding(rig->report, "implausible"));
    assert_null(test_find_finding(rig->report, "clock_unaligned"));
}

static const char *clock_source(const test_rig *rig)
{
    return test_json_string(rig->report, "devices.0.queues.0.clock");
}

static void calibrated_spans_start_when_the_work_did(void **state)
{
    (void)state;
    history jobs;
    test_rig *rig = run_jobs(SIMULATED_DEVICE(.period_ns = 52.083, .calibrates = true), 10 * MS, &jobs);
    assert_jobs_lie_between_submit_and_completion(rig, &jobs);
    for (size_t i = 0; i < JOB_COUNT; i++) {
        assert_near(rig_find(rig, "job", i)->start_ns, jobs.executions[i].start_ns, 2 * 53);
    }
    assert_string_equal(clock_source(rig), "calibrated");
    assert_no_doubts(rig);
}

static void without_calibration_spans_start_early_by_the_launch_delay_at_most(void **state)
{
    (void)state;
    history jobs;
    test_rig *rig = run_jobs(SIMULATED_DEVICE(.period_ns = 52.083), 10 * MS, &jobs);
    assert_jobs_lie_between_submit_and_completion(rig, &jobs);
    for (size_t i = 0; i < JOB_COUNT; i++) {
        assert_true(rig_find(rig, "job", i)->start_ns <= jobs.executions[i].start_ns);
    }
    assert_string_equal(clock_source(rig), "estimated");
    assert_no_doubts(rig);
}

static void calibration_that_is_seconds_off_keeps_durations_and_is_flagged(void **state)
{
    (void)state;
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        history jobs;
        test_rig *rig =
            run_jobs(SIMULATED_DEVICE(.calibrates = true, .calibration_offset_ns = sign * 11850 * MS), 10 * MS, &jobs);
        assert_jobs_lie_between_submit_and_completion(rig, &jobs);
        for (size_t i = 0; i < JOB_COUNT; i++) {
            assert_int_equal(rig_find(rig, "job", i)->flags, GPULAP_FLAG_CLOCK_UNALIGNED);
        }
        assert_int_equal(rig_figure(rig, "job", "total_ns"), JOB_COUNT * 2 * MS);
        test_assert_contains(rig_finding(rig, "clock_unaligned"), "Durations hold");
    }
}

static void calibration_that_drifts_away_keeps_durations_and_is_flagged_once_it_shows(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        history jobs;
        test_rig *rig =
            run_jobs(SIMULATED_DEVICE(.calibrates = true, .calibration_drift = sign * 200e-6), 500 * MS, &jobs);
        assert_jobs_lie_between_submit_and_completion(rig, &jobs);
        assert_int_equal(rig_find(rig, "job", 0)->flags, 0);
        assert_int_equal(rig_find(rig, "job", JOB_COUNT - 1)->flags, GPULAP_FLAG_CLOCK_UNALIGNED);
        assert_int_equal(rig_figure(rig, "job", "total_ns"), JOB_COUNT * 2 * MS);
    }
}

static void counter_that_drifts_like_a_real_crystal_is_followed(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        history jobs;
        test_rig *rig = run_jobs(
            SIMULATED_DEVICE(.calibrates = variant & 1, .clock_rate = variant & 2 ? 1.0002 : 0.9998), 500 * MS, &jobs);
        assert_jobs_lie_between_submit_and_completion(rig, &jobs);
        assert_near(rig_figure(rig, "job", "mean_ns"), 2 * MS, 401);
        assert_no_doubts(rig);
    }
}

static void clock_at_the_wrong_rate_makes_every_span_implausible(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        bool is_fast = variant & 2;
        history jobs;
        test_rig *rig = run_jobs(SIMULATED_DEVICE(.calibrates = variant & 1, .clock_rate = is_fast ? 41.67 : 1 / 41.67),
                                 10 * MS, &jobs);
        assert_true(rig_has_flag(rig, "job", "implausible"));
        assert_int_equal(rig_figure(rig, "job", "excluded"), JOB_COUNT);
        assert_true(rig_is_null(rig, "job", "mean_ns"));
        test_assert_contains(rig_finding(rig, "wrong_clock_rate"), is_fast ? "times fast" : "times slow");
        double rate = test_json_number(rig->report, "devices.0.queues.0.wrong_clock_rate");
        assert_in_range((int)(is_fast ? rate : 1 / rate), 40, 43);
    }
}

static void heavy_pass_that_keeps_reading_near_zero_is_implausible(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    for (int i = 0; i < 10; i++) {
        simulated_commands *commands = simulated_commands_create(rig->device);
        simulated_faulty_dispatch(commands, "heavy", 100 * MS, SIMULATED_SOUND, SIMULATED_SHIFTED(2 * US - 100 * MS));
        rig_run(rig, commands);
    }
    rig_close(rig);
    assert_in_range(rig_figure(rig, "heavy", "excluded"), 8, 10);
    assert_true(rig_has_flag(rig, "heavy", "implausible"));
    test_assert_contains(rig_finding(rig, "implausible"), "far longer");
}

static void span_longer_than_the_host_waited_is_implausible(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_faulty_dispatch(commands, "wild", MS, SIMULATED_SOUND, SIMULATED_SHIFTED(3600 * SECOND));
    rig_run(rig, commands);
    rig_run_dispatch(rig, "job", MS);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "wild", "excluded"), 1);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), MS);
}

static void short_work_that_waits_or_is_seen_late_once_is_believed(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = rig_commands(rig, "job", 10 * US);
    for (int i = 0; i < 10; i++) {
        simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .wait_ns = 100 * MS));
        rig_drain(rig);
    }
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .late_ns = 3 * SECOND));
    rig_drain(rig);
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "job", "total_ns"), 12 * 10 * US);
    assert_no_doubts(rig);
}

static void counter_that_wraps_between_batches_keeps_them_in_order(void **state)
{
    (void)state;
    /* 32 bits wrap every 4.3 s: the pauses are a small part of that, most of it, and several times it. */
    const int64_t pauses_ns[] = {50 * MS, 3 * SECOND, 10 * SECOND};
    for (size_t variant = 0; variant < 6; variant++) {
        history jobs;
        test_rig *rig =
            run_jobs(SIMULATED_DEVICE(.valid_bits = 32, .calibrates = variant & 1), pauses_ns[variant / 2], &jobs);
        assert_jobs_lie_between_submit_and_completion(rig, &jobs);
        assert_int_equal(rig_find(rig, "job", JOB_COUNT - 1)->elapsed_ticks - rig_find(rig, "job", 0)->elapsed_ticks,
                         jobs.executions[JOB_COUNT - 1].start_ns - jobs.executions[0].start_ns);
        assert_int_equal(rig_total(rig, "gpu_busy_ns"), JOB_COUNT * 2 * MS);
        assert_no_doubts(rig);
    }
}

static void work_after_a_counter_reset_comes_after_the_work_before_it(void **state)
{
    (void)state;
    for (int calibrates = 0; calibrates < 2; calibrates++) {
        test_rig *rig = rig_open(SIMULATED_DEVICE(.first_ticks = 1000, .calibrates = calibrates));
        history jobs;
        for (int i = 0; i < JOB_COUNT; i++) {
            if (i == JOB_COUNT / 2) {
                simulated_reset_counter(rig->device, 500);
            }
            jobs.executions[i] = rig_run_dispatch(rig, "job", 2 * MS);
            jobs.seen_ns[i] = simulated_now(rig->device);
        }
        rig_close(rig);
        assert_jobs_lie_between_submit_and_completion(rig, &jobs);
        assert_int_equal(rig_total(rig, "gpu_busy_ns"), JOB_COUNT * 2 * MS);
        assert_false(rig_has_flag(rig, "job", "overlapped"));
        assert_no_doubts(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calibrated_spans_start_when_the_work_did),
        cmocka_unit_test(without_calibration_spans_start_early_by_the_launch_delay_at_most),
        cmocka_unit_test(calibration_that_is_seconds_off_keeps_durations_and_is_flagged),
        cmocka_unit_test(calibration_that_drifts_away_keeps_durations_and_is_flagged_once_it_shows),
        cmocka_unit_test(counter_that_drifts_like_a_real_crystal_is_followed),
        cmocka_unit_test(clock_at_the_wrong_rate_makes_every_span_implausible),
        cmocka_unit_test(heavy_pass_that_keeps_reading_near_zero_is_implausible),
        cmocka_unit_test(span_longer_than_the_host_waited_is_implausible),
        cmocka_unit_test(short_work_that_waits_or_is_seen_late_once_is_believed),
        cmocka_unit_test(counter_that_wraps_between_batches_keeps_them_in_order),
        cmocka_unit_test(work_after_a_counter_reset_comes_after_the_work_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
