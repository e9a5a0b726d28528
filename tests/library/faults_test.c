/* The ways in which timestamps go wrong, as a user of the library meets them. */
#include "library_rig.h"

static test_rig *run_scope(const simulated_device_desc *device, int64_t duration_ns)
{
    test_rig *rig = library_open(NULL, device);
    library_frame(rig, "job", duration_ns);
    library_close(rig);
    return rig;
}

static void faulty_scope(simulated_commands *commands, const char *name, simulated_fault begin, simulated_fault end)
{
    gpulap_recording *recording = simulated_recording(commands);
    gpulap_scope outer = simulated_begin_derived(commands, GPULAP_NAMED(name));
    gpulap_recording_begin_group(recording, simulated_stamp(commands, begin), 0);
    simulated_work(commands, "kernel", 10 * US);
    gpulap_recording_end_group(recording, simulated_stamp(commands, end));
    simulated_end(commands, outer);
}

static void user_pass(simulated_commands *commands, const char *name, int64_t duration_ns)
{
    gpulap_scope pass = simulated_begin_user_pass(commands, GPULAP_NAMED(name));
    if (duration_ns > 0) {
        simulated_pass_work(commands, NULL, duration_ns);
    }
    simulated_end(commands, pass);
}

static void ticks_are_scaled_once_and_never_by_a_guess(void **state)
{
    (void)state;
    test_rig *rig = run_scope(SIMULATED_DEVICE(.period_ns = 52.083, .first_ticks = 1ULL << 60), 10 * MS);
    assert_near(rig_duration_ns(rig, "job"), 10 * MS, 53);
    assert_timing(run_scope(SIMULATED_DEVICE(.hides_period = true), US), "job", "unknown_period");
}

static void wrapped_reversed_and_blank_stamps_are_told_apart(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, SIMULATED_DEVICE(.valid_bits = 36));
    simulated_commands *commands = simulated_commands_create(rig->device);
    faulty_scope(commands, "wrapped", SIMULATED_READS((1ULL << 36) - 5), SIMULATED_READS(5));
    faulty_scope(commands, "reversed", SIMULATED_READS(100), SIMULATED_READS(99));
    faulty_scope(commands, "zero", SIMULATED_READS(0), SIMULATED_READS(200));
    faulty_scope(commands, "ones", SIMULATED_READS(300), SIMULATED_READS(UINT64_MAX));
    simulated_submit(commands);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "wrapped"), 10);
    assert_timing(rig, "reversed", "reversed");
    assert_timing(rig, "zero", "zero_stamp");
    assert_timing(rig, "ones", "zero_stamp");
}

static void empty_pass_on_a_metal_like_driver_is_stale(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), SIMULATED_DEVICE(.is_metal_like = true));
    for (int frame = 0; frame < 2; frame++) {
        simulated_commands *commands = simulated_commands_create(rig->device);
        user_pass(commands, frame ? "empty" : "full", frame ? 0 : 50 * US);
        simulated_submit(commands);
        gpulap_frame(rig->session);
        assert_int_equal(library_await_tree(rig->session)->timed, !frame);
    }
    library_close(rig);
    assert_timing(rig, "empty", "stale");
}

static void scope_shorter_than_its_pass_is_flagged_live_and_in_the_report(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), SIMULATED_DEVICE(.is_metal_like = true));
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope stamped = simulated_begin(commands, GPULAP_NAMED("stamped"));
    user_pass(commands, "pass", 250 * US);
    simulated_end(commands, stamped);
    gpulap_scope derived = simulated_begin_derived(commands, GPULAP_NAMED("derived"));
    user_pass(commands, "pass", 250 * US);
    simulated_end(commands, derived);
    simulated_end(commands, simulated_begin(commands, GPULAP_NAMED("idle")));
    simulated_submit(commands);
    gpulap_frame(rig->session);
    const gpulap_frame_node *node = library_await_tree(rig->session)->first_root;
    assert_true(node->flags & GPULAP_FLAG_IMPLAUSIBLE);
    assert_false(node->first_child->flags & GPULAP_FLAG_IMPLAUSIBLE);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "stamped"), 150 * US);
    assert_int_equal(rig_figure(rig, "stamped", "excluded"), 1);
    assert_int_equal(rig_figure(rig, "stamped/pass", "total_ns"), 250 * US);
    assert_int_equal(rig_figure(rig, "derived", "total_ns"), 250 * US);
    assert_timing(rig, "idle", "zero_stamp");
}

static void scope_inside_a_pass_without_the_feature_is_unsupported(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, SIMULATED_DEVICE(.is_metal_like = true));
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope pass = simulated_begin_user_pass(commands, GPULAP_NAMED("pass"));
    library_scope(commands, GPULAP_NAMED("inside"), 10 * US);
    simulated_end(commands, pass);
    simulated_submit(commands);
    assert_int_equal(simulated_count(rig->device).slots_read, 2);
    library_close(rig);
    assert_timing(rig, "pass/inside", "unsupported");
    assert_int_equal(rig_duration_ns(rig, "pass"), 10 * US);
}

static void overlapping_scopes_count_once_in_busy_time(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    faulty_scope(commands, "first", SIMULATED_SOUND, SIMULATED_SOUND);
    faulty_scope(commands, "second", SIMULATED_SHIFTED(-8 * US), SIMULATED_SHIFTED(-8 * US));
    simulated_submit(commands);
    gpulap_frame(rig->session);
    assert_int_equal(library_await_tree(rig->session)->gpu_busy_ns, 12 * US);
    library_close(rig);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 12 * US);
    assert_true(rig_has_flag(rig, "second", "overlapped"));
}

static void scope_below_the_resolution_gets_a_mean_over_many_samples(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, SIMULATED_DEVICE(.step_ticks = 65536));
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 2000; i++) {
        library_scope(commands, GPULAP_NAMED("short"), 5 * US);
    }
    simulated_submit(commands);
    library_close(rig);
    assert_true(rig_has_flag(rig, "short", "below_resolution"));
    assert_near(test_json_number(test_row(rig->report, "short"), "mean_ns"), 5 * US, 100);
}

static void encoder_thrown_away_with_an_open_scope_is_not_run_and_never_read(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin(commands, GPULAP_NAMED("dropped"));
    simulated_commands_free(commands);
    library_frame(rig, "next", US);
    assert_int_equal(simulated_count(rig->device).slots_read, 2);
    library_close(rig);
    assert_timing(rig, "dropped", "not_run");
    assert_timing(rig, "next", "timed");
}

static void refused_query_set_is_counted_and_asked_for_again(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_refuse_pages(rig->device, true);
    library_frame(rig, "refused", US);
    simulated_refuse_pages(rig->device, false);
    library_frame(rig, "granted", US);
    library_close(rig);
    assert_timing(rig, "refused", "pool_exhausted");
    assert_timing(rig, "granted", "timed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_scaled_once_and_never_by_a_guess),
        cmocka_unit_test(wrapped_reversed_and_blank_stamps_are_told_apart),
        cmocka_unit_test(empty_pass_on_a_metal_like_driver_is_stale),
        cmocka_unit_test(scope_shorter_than_its_pass_is_flagged_live_and_in_the_report),
        cmocka_unit_test(scope_inside_a_pass_without_the_feature_is_unsupported),
        cmocka_unit_test(overlapping_scopes_count_once_in_busy_time),
        cmocka_unit_test(scope_below_the_resolution_gets_a_mean_over_many_samples),
        cmocka_unit_test(encoder_thrown_away_with_an_open_scope_is_not_run_and_never_read),
        cmocka_unit_test(refused_query_set_is_counted_and_asked_for_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
