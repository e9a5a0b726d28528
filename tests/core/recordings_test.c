/* Command buffers and their slots: submitted again, included, thrown away, freed early, and too many at once. */
#include "rig.h"

static void discarded_scope_is_not_run_and_its_slots_are_never_read(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.max_slots = 16));
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_scope(commands, "abandoned");
    simulated_dispatch(commands, "job", MS);
    simulated_commands_free(commands);
    /* There is one block of slots, so this needs them back before the next pump. */
    rig_run_dispatch(rig, "next", 10 * US);
    assert_int_equal(simulated_count(rig->device).slots_read, 2);
    rig_close(rig);
    assert_timing(rig, "abandoned", "not_run");
    assert_timing(rig, "abandoned/job", "not_run");
    assert_int_equal(rig_duration_ns(rig, "next"), 10 * US);
    assert_int_equal(rig_total(rig, "spans.requested"), 3);
}

static void resubmitted_command_buffer_is_timed_each_time(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.calibrates = true));
    simulated_commands *commands = rig_commands(rig, "job", 300 * US);
    simulated_execution executions[100];
    for (size_t i = 0; i < 100; i++) {
        executions[i] = simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}));
        /* The second half is in flight all at once. */
        if (i < 50) {
            rig_drain(rig);
            gpulap_core_frame(rig->session, simulated_now(rig->device));
        }
    }
    rig_run(rig, commands);
    rig_close(rig);
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(rig_find(rig, "job", i)->start_ns, executions[i].start_ns);
        assert_int_equal(rig_find(rig, "job", i)->frame, (i < 50 ? i : 50) + 1);
    }
    assert_int_equal(rig_figure(rig, "job", "total_ns"), 101 * 300 * US);
    assert_int_equal(rig_total(rig, "spans.requested"), 101);
    assert_int_equal(rig_total(rig, "frames"), 50);
}

static void execution_without_stamps_is_counted_and_its_neighbours_are_timed(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *shared = rig_commands(rig, "shared", 10 * US);
    simulated_commands *other = rig_commands(rig, "other", 70 * US);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {shared, shared, other},
                                                        .timings = {GPULAP_TIMED, GPULAP_UNTIMED_UNSUPPORTED}));
    simulated_commands_free(shared);
    simulated_commands_free(other);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "shared"), 10 * US);
    assert_int_equal(rig_figure(rig, "shared", "untimed.unsupported"), 1);
    assert_int_equal(rig_duration_ns(rig, "other"), 70 * US);
}

static void results_outlive_the_command_buffer_the_name_and_the_device(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    char name[] = "pipeline";
    simulated_submit(rig_commands(rig, name, 10 * MS));
    name[0] = '?';
    simulated_commands *successor = rig_commands(rig, name, 20 * MS);
    assert_true(rig_pump_after(rig, MS));
    rig_run(rig, successor);
    simulated_close(rig->device);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "pipeline"), 10 * MS);
    assert_int_equal(rig_duration_ns(rig, "?ipeline"), 20 * MS);
}

static void pool_grows_to_its_cap_then_counts_the_rest_and_recovers(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.page_slots = 16, .max_slots = 64));
    for (int i = 0; i < 10; i++) {
        assert_int_equal(simulated_submit(rig_commands(rig, "job", MS)).status, GPULAP_OK);
    }
    rig_drain(rig);
    rig_run_dispatch(rig, "later", MS);
    assert_int_equal(simulated_count(rig->device).page_requests, 4);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "job", "total_ns"), 4 * MS);
    assert_int_equal(rig_figure(rig, "job", "untimed.pool_exhausted"), 6);
    assert_int_equal(rig_duration_ns(rig, "later"), MS);
}

static void failing_page_creation_loses_only_the_spans_of_that_time(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_refuse_pages(rig->device, true);
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 100; i++) {
        simulated_dispatch(commands, "refused", US);
    }
    rig_run(rig, commands);
    assert_int_equal(simulated_count(rig->device).page_requests, 1);
    simulated_refuse_pages(rig->device, false);
    rig_run_dispatch(rig, "later", MS);
    rig_close(rig);
    assert_int_equal(rig_count(rig, "refused", GPULAP_UNTIMED_POOL_EXHAUSTED), 100);
    assert_int_equal(rig_duration_ns(rig, "later"), MS);
}

static test_rig *run_many_scopes(uint32_t max_slots)
{
    test_rig *rig = rig_open(SIMULATED_DEVICE(.max_slots = max_slots));
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 100000; i++) {
        simulated_begin_scope(commands, "scope");
        simulated_work(commands, "work", 101);
        simulated_end_scope(commands);
    }
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "scope", "total_ns"), 101 * rig_figure(rig, "scope", "timed"));
    return rig;
}

static void hundred_thousand_scopes_in_a_frame_are_all_timed(void **state)
{
    (void)state;
    assert_int_equal(rig_figure(run_many_scopes(0), "scope", "timed"), 100000);
}

static void capped_pool_is_used_to_its_last_slot(void **state)
{
    (void)state;
    test_rig *rig = run_many_scopes(8192);
    assert_int_equal(rig_figure(rig, "scope", "timed"), 4096);
    assert_int_equal(rig_figure(rig, "scope", "untimed.pool_exhausted"), 100000 - 4096);
}

static void steady_work_needs_no_more_pages(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.page_slots = 16));
    for (int i = 0; i < 1000; i++) {
        rig_run_dispatch(rig, "job", 10 * US);
    }
    assert_int_equal(simulated_count(rig->device).pages, 1);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.timed"), 1000);
}

static void dropped_stamps_are_not_read_and_later_ones_are(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = rig_commands(rig, "before", 10 * US);
    simulated_drop_stamps(commands, GPULAP_UNTIMED_APP_OWNED);
    simulated_dispatch(commands, "after", 20 * US);
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "before", "app_owned");
    assert_int_equal(rig_duration_ns(rig, "after"), 20 * US);
}

static void included_recording_is_timed_under_each_parent_after_it_is_freed(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *inner = rig_commands(rig, "inner", 30 * US);
    simulated_commands *outers[2];
    for (int i = 0; i < 2; i++) {
        outers[i] = rig_commands(rig, "before", 10 * US);
        simulated_begin_label(outers[i], i ? "second" : "first");
        simulated_include(outers[i], inner);
        simulated_end_label(outers[i]);
        simulated_dispatch(outers[i], "after", 20 * US);
    }
    simulated_commands_free(inner);
    rig_run(rig, outers[0]);
    simulated_commands *bystander = rig_commands(rig, "bystander", US);
    rig_run(rig, outers[1]);
    rig_run(rig, bystander);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "first/inner"), 30 * US);
    assert_int_equal(rig_duration_ns(rig, "second/inner"), 30 * US);
    assert_int_equal(rig_figure(rig, "second", "workload.dispatches"), 1);
    assert_int_equal(rig_figure(rig, "after", "total_ns"), 40 * US);
    assert_int_equal(test_untimed(rig->report, NULL), 0);
}

static void recording_included_in_a_discarded_one_is_not_run_once(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *inner = rig_commands(rig, "inner", 30 * US);
    simulated_commands *outer = rig_commands(rig, "outer", 10 * US);
    simulated_include(outer, inner);
    simulated_commands_free(outer);
    simulated_commands_free(inner);
    rig_close(rig);
    assert_timing(rig, "inner", "not_run");
    assert_int_equal(test_untimed(rig->report, "not_run"), 2);
}

static void run_between_outer_stamps(test_rig *rig, const char *name, int dispatch_count)
{
    simulated_commands *inner = simulated_commands_create(rig->device);
    for (int i = 0; i < dispatch_count; i++) {
        simulated_dispatch(inner, name, 30 * US);
    }
    simulated_drop_stamps(inner, GPULAP_UNTIMED_UNSUPPORTED);
    simulated_commands *outer = simulated_commands_create(rig->device);
    simulated_include_between(outer, inner, "secondary");
    simulated_commands_free(inner);
    rig_run(rig, outer);
}

static void recording_without_stamps_is_timed_from_outside(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    run_between_outer_stamps(rig, "alone", 1);
    run_between_outer_stamps(rig, "pair", 2);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "alone"), 30 * US);
    assert_int_equal(rig_duration_ns(rig, "secondary"), 60 * US);
    assert_int_equal(rig_count(rig, "secondary/pair", GPULAP_UNTIMED_UNSUPPORTED), 2);
    assert_int_equal(rig_total(rig, "spans.requested"), 4);
}

static void submit_span_has_the_workload_of_its_whole_batch(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *first = rig_commands(rig, "job", 10 * US);
    simulated_commands *last = simulated_commands_create(rig->device);
    gpulap_stamp begin = simulated_stamp(last, SIMULATED_SHIFTED(-10 * US));
    simulated_work(last, "unstamped", 5 * US);
    gpulap_recording_submit_span(simulated_recording(last), simulated_site(rig->device, GPULAP_KIND_SUBMIT, "batch"),
                                 begin, simulated_stamp(last, SIMULATED_SOUND));
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {first, last}));
    simulated_commands_free(first);
    simulated_commands_free(last);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_figure(rig, "batch", "workload.dispatches"), 2);
    assert_int_equal(rig_figure(rig, "batch", "self_ns"), 5 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 15 * US);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(discarded_scope_is_not_run_and_its_slots_are_never_read),
        cmocka_unit_test(resubmitted_command_buffer_is_timed_each_time),
        cmocka_unit_test(execution_without_stamps_is_counted_and_its_neighbours_are_timed),
        cmocka_unit_test(results_outlive_the_command_buffer_the_name_and_the_device),
        cmocka_unit_test(pool_grows_to_its_cap_then_counts_the_rest_and_recovers),
        cmocka_unit_test(failing_page_creation_loses_only_the_spans_of_that_time),
        cmocka_unit_test(hundred_thousand_scopes_in_a_frame_are_all_timed),
        cmocka_unit_test(capped_pool_is_used_to_its_last_slot),
        cmocka_unit_test(steady_work_needs_no_more_pages),
        cmocka_unit_test(dropped_stamps_are_not_read_and_later_ones_are),
        cmocka_unit_test(included_recording_is_timed_under_each_parent_after_it_is_freed),
        cmocka_unit_test(recording_included_in_a_discarded_one_is_not_run_once),
        cmocka_unit_test(recording_without_stamps_is_timed_from_outside),
        cmocka_unit_test(submit_span_has_the_workload_of_its_whole_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
