/* Faults that meet: each is handled alone, and gives a wrong number together with another. */
#include "rig.h"

static void run_unwritten(test_rig *rig)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_faulty_dispatch(commands, "empty", 0, SIMULATED_UNWRITTEN, SIMULATED_UNWRITTEN);
    simulated_dispatch(commands, "neighbour", 10 * US);
    rig_run(rig, commands);
}

static void stale_slot_is_noticed_after_a_counter_reset(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, "full", 5 * MS);
    simulated_reset_counter(rig->device, 1000);
    run_unwritten(rig);
    rig_close(rig);
    assert_timing(rig, "empty", "stale");
}

static void stale_slot_is_noticed_half_a_wrap_later(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.valid_bits = 32));
    rig_run_dispatch(rig, "full", 5 * MS);
    rig_pump_after(rig, 3 * SECOND);
    run_unwritten(rig);
    rig_close(rig);
    assert_timing(rig, "empty", "stale");
}

static test_rig *refuse_batch(simulated_commands **refused)
{
    test_rig *rig = rig_open_with_backlog(NULL, 2048);
    assert_int_equal(simulated_submit(rig_commands(rig, "job", MS)).status, GPULAP_OK);
    *refused = rig_commands(rig, "refused", 5 * MS);
    assert_int_equal(simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {*refused})).status,
                     GPULAP_ERROR_BACKLOG);
    rig_pump_after(rig, 10 * MS);
    return rig;
}

static void stale_slot_of_a_batch_that_was_refused_is_noticed(void **state)
{
    (void)state;
    simulated_commands *refused;
    test_rig *rig = refuse_batch(&refused);
    simulated_commands_free(refused);
    run_unwritten(rig);
    rig_close(rig);
    assert_timing(rig, "empty", "stale");
    assert_int_equal(rig_duration_ns(rig, "neighbour"), 10 * US);
}

static void batch_that_was_refused_is_timed_when_it_comes_again(void **state)
{
    (void)state;
    simulated_commands *refused;
    test_rig *rig = refuse_batch(&refused);
    rig_run(rig, refused);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "refused"), 5 * MS);
}

static void resubmitted_kernel_below_the_resolution_has_the_right_mean(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.step_ticks = 65536));
    simulated_commands *commands = rig_commands(rig, "small", 5 * US);
    for (int i = 0; i < 5000; i++) {
        simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}));
        rig_pump_after(rig, 20 * US);
    }
    simulated_commands_free(commands);
    rig_close(rig);
    assert_near(rig_figure(rig, "small", "mean_ns"), 5 * US, 1000);
}

static void assert_label_is_right_or_in_no_figure(const test_rig *rig, int64_t true_ns)
{
    if (!rig_is_null(rig, "label", "total_ns")) {
        assert_near(rig_figure(rig, "label", "total_ns"), true_ns, true_ns / 100);
    }
}

static void label_longer_than_the_counter_can_tell_has_no_wrong_time(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.valid_bits = 32));
    rig_begin_queue_label(rig, "label");
    simulated_execution first = rig_run_dispatch(rig, "job", MS);
    simulated_execution last = first;
    for (int i = 0; i < 50; i++) {
        rig_pump_after(rig, 100 * MS);
        last = rig_run_dispatch(rig, "job", MS);
    }
    rig_end_queue_label(rig);
    rig_drain(rig);
    rig_close(rig);
    assert_label_is_right_or_in_no_figure(rig, last.end_ns - first.start_ns);
}

static void label_across_a_counter_reset_has_no_wrong_time(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_begin_queue_label(rig, "label");
    simulated_execution first = rig_run_dispatch(rig, "job", MS);
    simulated_reset_counter(rig->device, 1000);
    simulated_execution last = rig_run_dispatch(rig, "job", MS);
    rig_end_queue_label(rig);
    rig_drain(rig);
    rig_close(rig);
    assert_label_is_right_or_in_no_figure(rig, last.end_ns - first.start_ns);
}

static void label_whose_last_work_is_lost_to_the_backlog_is_untimed(void **state)
{
    (void)state;
    test_rig *rig = rig_open_with_backlog(NULL, 2048);
    rig_begin_queue_label(rig, "label");
    assert_int_equal(simulated_submit(rig_commands(rig, "job", MS)).status, GPULAP_OK);
    assert_int_equal(simulated_submit(rig_commands(rig, "job", 100 * MS)).status, GPULAP_ERROR_BACKLOG);
    rig_drain(rig);
    rig_end_queue_label(rig);
    rig_close(rig);
    assert_timing(rig, "label", "backlog");
}

static void counter_reset_with_batches_in_flight_keeps_the_busy_time(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.first_ticks = 1000));
    simulated_submit(rig_commands(rig, "job", 2 * MS));
    for (int i = 1; i < 100; i++) {
        if (i == 50) {
            simulated_reset_counter(rig->device, 500);
        }
        simulated_submit(rig_commands(rig, "job", 2 * MS));
        rig_pump_after(rig, 2 * MS);
    }
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 100 * 2 * MS);
}

static void label_left_open_in_every_frame_does_not_cost_the_passes_their_times(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    for (int i = 0; i < 100; i++) {
        simulated_commands *commands = simulated_commands_create(rig->device);
        simulated_begin_label(commands, "frame");
        simulated_begin_pass(commands, "pass");
        simulated_work(commands, "work", 10 * US);
        simulated_end_pass(commands);
        rig_run(rig, commands);
    }
    rig_close(rig);
    assert_int_equal(test_sum_rows(rig->report, "compute_pass", "timed"), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stale_slot_is_noticed_after_a_counter_reset),
        cmocka_unit_test(stale_slot_is_noticed_half_a_wrap_later),
        cmocka_unit_test(stale_slot_of_a_batch_that_was_refused_is_noticed),
        cmocka_unit_test(batch_that_was_refused_is_timed_when_it_comes_again),
        cmocka_unit_test(resubmitted_kernel_below_the_resolution_has_the_right_mean),
        cmocka_unit_test(label_longer_than_the_counter_can_tell_has_no_wrong_time),
        cmocka_unit_test(label_across_a_counter_reset_has_no_wrong_time),
        cmocka_unit_test(label_whose_last_work_is_lost_to_the_backlog_is_untimed),
        cmocka_unit_test(counter_reset_with_batches_in_flight_keeps_the_busy_time),
        cmocka_unit_test(label_left_open_in_every_frame_does_not_cost_the_passes_their_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
