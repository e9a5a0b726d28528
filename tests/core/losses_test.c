/* Work whose times never arrive, and sessions that cannot keep up or cannot write. */
#include "rig.h"

static void submit_endless(test_rig *rig, const char *name)
{
    simulated_commands *commands = rig_commands(rig, name, MS);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .never_ends = true));
    simulated_commands_free(commands);
}

/* Returns how many batches were taken before one was refused. */
static int64_t fill_backlog(test_rig *rig)
{
    int64_t taken = 0;
    gpulap_status status = simulated_submit(rig_commands(rig, "filler", 10 * US)).status;
    for (; status == GPULAP_OK && taken < 1000; taken++) {
        status = simulated_submit(rig_commands(rig, "filler", 10 * US)).status;
    }
    assert_int_equal(status, GPULAP_ERROR_BACKLOG);
    return taken;
}

static void work_in_flight_at_the_end_is_unfinished_under_its_own_name(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_begin_queue_label(rig, "run");
    rig_run_dispatch(rig, "done", MS);
    submit_endless(rig, "hung");
    simulated_submit(rig_commands(rig, "behind", MS));
    assert_true(rig_pump_after(rig, 10 * SECOND));
    simulated_submit(rig_commands(rig, "never pumped", MS));
    rig_close(rig);
    assert_true(test_json_boolean(rig->report, "complete"));
    assert_int_equal(rig_duration_ns(rig, "run/done"), MS);
    assert_timing(rig, "run/hung", "unfinished");
    assert_timing(rig, "run/behind", "unfinished");
    assert_timing(rig, "run/never pumped", "unfinished");
    assert_timing(rig, "run", "unfinished");
}

static void hung_queue_does_not_hold_up_another(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.queue_count = 2));
    submit_endless(rig, "hung");
    simulated_commands *commands = rig_commands(rig, "job", MS);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .queue = 1));
    simulated_commands_free(commands);
    assert_true(rig_pump_after(rig, 2 * MS));
    gpulap_queue_close(simulated_queue(rig->device, 0));
    assert_int_equal(simulated_count(rig->device).batches_held, 0);
    assert_false(rig_pump_after(rig, MS));
    rig_close(rig);
    assert_timing(rig, "hung", "unfinished");
    assert_int_equal(rig_duration_ns(rig, "job"), MS);
}

static void lost_device_keeps_what_had_ended(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_submit(rig_commands(rig, "before", MS));
    simulated_submit(rig_commands(rig, "during", SECOND));
    simulated_advance(rig->device, 5 * MS);
    simulated_lose_device(rig->device);
    rig_run_dispatch(rig, "after", MS);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "before"), MS);
    assert_timing(rig, "during", "device_lost");
    assert_timing(rig, "after", "device_lost");
}

static void full_backlog_counts_what_it_refuses_and_recovers(void **state)
{
    (void)state;
    test_rig *rig = rig_open_with_backlog(NULL, 64 << 10);
    int64_t taken = fill_backlog(rig);
    simulated_commands_free(rig_commands(rig, "discarded", MS));
    rig_drain(rig);
    /* All of the room comes back. */
    assert_int_equal(fill_backlog(rig), taken);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "filler", "total_ns"), 2 * taken * 10 * US);
    assert_int_equal(test_untimed(rig->report, "backlog"), 3);
}

static void label_whose_end_is_lost_to_the_backlog_does_not_adopt_later_work(void **state)
{
    (void)state;
    test_rig *rig = rig_open_with_backlog(NULL, 64 << 10);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_label(commands, "label");
    simulated_submit(commands);
    fill_backlog(rig);
    commands = simulated_commands_create(rig->device);
    simulated_end_label(commands);
    assert_int_equal(simulated_submit(commands).status, GPULAP_ERROR_BACKLOG);
    rig_drain(rig);
    rig_run_dispatch(rig, "later", MS);
    rig_close(rig);
    assert_timing(rig, "label", "backlog");
    assert_timing(rig, "later", "timed");
}

static void losses_and_notes_of_the_back_end_reach_the_report(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    gpulap_core_lose(rig->session, GPULAP_UNTIMED_DRIVER_DROPPED, 7);
    gpulap_core_note(rig->session, "driver_quirk", "Records were dropped.");
    rig_close(rig);
    assert_int_equal(test_untimed(rig->report, "driver_dropped"), 7);
    assert_string_equal(rig_finding(rig, "driver_quirk"), "Records were dropped.");
}

static void finished_work_is_in_the_file_within_100_ms(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, "job", 5 * MS);
    submit_endless(rig, "hung");
    rig_pump_after(rig, 100 * MS);
    const json_t *so_far = test_report(rig->path, NULL);
    rig_close(rig);
    assert_false(test_json_boolean(so_far, "complete"));
    assert_int_equal(test_json_integer(test_row(so_far, "job"), "total_ns"), 5 * MS);
    assert_int_equal(test_untimed(so_far, "unfinished"), 1);
    test_assert_accounted(so_far);
}

static void failing_write_stops_the_session_and_keeps_what_was_written(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, "written", MS);
    gpulap_core_flush(rig->session, simulated_now(rig->device));
    rig->is_disk_full = true;
    rig_run_dispatch(rig, "unwritten", MS);
    simulated_submit(rig_commands(rig, "in flight", SECOND));
    rig_pump_after(rig, 200 * MS);
    assert_false(gpulap_core_is_recording(rig->session));
    assert_int_equal(simulated_submit(rig_commands(rig, "refused", MS)).status, GPULAP_ERROR_STOPPED);

    /* Room that comes back must not give a capture with a hole in it. */
    rig->is_disk_full = false;
    rig_drain(rig);
    assert_int_equal(simulated_count(rig->device).batches_held, 0);
    rig_close(rig);
    assert_int_equal(rig->end_status, GPULAP_ERROR_IO);
    assert_int_equal(rig->span_count, 1);
    assert_int_equal(rig_duration_ns(rig, "written"), MS);
    test_assert_contains(rig_finding(rig, "incomplete"), "could not write");
}

static void calls_after_the_end_change_nothing(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, "job", MS);
    simulated_commands *held = rig_commands(rig, "held", MS);
    assert_int_equal(gpulap_core_end(rig->session, simulated_now(rig->device)), GPULAP_OK);
    long size_bytes = ftell(rig->file);
    assert_int_equal(simulated_submit(rig_commands(rig, "late", MS)).status, GPULAP_ERROR_STOPPED);
    simulated_commands_free(held);
    rig_begin_queue_label(rig, "late");
    gpulap_core_frame(rig->session, simulated_now(rig->device));
    assert_false(rig_pump_after(rig, SECOND));
    assert_int_equal(ftell(rig->file), size_bytes);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_in_flight_at_the_end_is_unfinished_under_its_own_name),
        cmocka_unit_test(hung_queue_does_not_hold_up_another),
        cmocka_unit_test(lost_device_keeps_what_had_ended),
        cmocka_unit_test(full_backlog_counts_what_it_refuses_and_recovers),
        cmocka_unit_test(label_whose_end_is_lost_to_the_backlog_does_not_adopt_later_work),
        cmocka_unit_test(losses_and_notes_of_the_back_end_reach_the_report),
        cmocka_unit_test(finished_work_is_in_the_file_within_100_ms),
        cmocka_unit_test(failing_write_stops_the_session_and_keeps_what_was_written),
        cmocka_unit_test(calls_after_the_end_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
