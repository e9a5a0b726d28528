/* The Vulkan library on real drivers. */
#include "harness.h"

#ifdef GPULAP_TEST_GPU
#define TEST_ON_RECENT_DRIVER(test) TEST_ON(test, real_gpu)
#else
#define TEST_ON_RECENT_DRIVER(test) TEST_ON(test, conda_lavapipe)
#endif

static void ten_times_the_work_takes_about_ten_times_as_long(void **state)
{
    outcome run = PLAY("ratio");
    double light_ns = test_json_number(assert_row(run.report, "both/light", 40, 40), "min_ns");
    double heavy_ns = test_json_number(assert_row(run.report, "both/heavy", 40, 40), "min_ns");
    /* On a loaded machine a software driver is slow to wake, and is seldom left alone for the whole of a long job. */
    bool is_gpu = *state == &test_real_gpu;
    if (heavy_ns < (is_gpu ? 9 : 3) * light_ns || (is_gpu && heavy_ns > 11 * light_ns)) {
        TEST_FAIL("light %.0f ns, heavy %.0f ns", light_ns, heavy_ns);
    }
    assert_true(test_json_number(assert_row(run.report, "both", 40, 40), "min_ns") >= light_ns + heavy_ns);
    assert_string_equal(test_json_string(assert_row(run.report, "done", 40, 40), "kind"), "tag");
    assert_int_equal(test_untimed(run.report, NULL), 0);
    test_assert_contains(run.out, "labels: 120 begun, 120 ended");
}

static void debug_groups_are_left_out_on_request_or_without_the_extension(void **state)
{
    for (const char *const *variant = TEST_LIST("no_groups", "no_debug_utils"); *variant; variant++) {
        outcome run = PLAY("freed", *variant);
        assert_row(run.report, "short-lived", 20, 20);
        test_assert_contains(run.out, "labels: 0 begun, 0 ended");
    }
}

static void assert_passes(void **state, const char *variant)
{
    outcome run = PLAY("passes", variant);
    /* Where a driver's stamps in a pass are wrong, there are none. */
    int64_t timed = test_json_integer(test_row(run.report, "around/inside"), "timed");
    assert_true(timed == 3 || (timed == 0 && *state == &test_system_lavapipe));
    assert_row(run.report, "around", 3, 3);
    assert_row(run.report, "around/among secondaries", 3, 0);
    assert_row(run.report, "around/among secondaries/secondary draw", 3, timed);
    assert_row(run.report, "around/secondary dispatch", 3, 3);
    assert_int_equal(test_untimed(run.report, "unsupported"), test_untimed(run.report, NULL));
}

static void scopes_go_around_and_inside_passes_and_in_secondaries(void **state)
{
    assert_passes(state, NULL);
}

static void scopes_go_inside_multiview_passes(void **state)
{
    assert_passes(state, "multiview");
}

static void resubmitted_command_buffer_is_timed_each_time(void **state)
{
    for (const char *const *variant = TEST_LIST("submit", "submit2"); *variant; variant++) {
        outcome run = PLAY("reuse", *variant);
        assert_row(run.report, "reused", 10, 10);
        assert_row(run.report, "simultaneous", 30, 30);
    }
}

static void every_queue_is_timed_but_for_buffers_that_two_could_run_at_once(void **state)
{
    outcome run = PLAY("queues", .fault = *state == &test_real_gpu ? NULL : "more_queues");
    assert_row(run.report, "upload", 5, 5);
    assert_row(run.report, "second queue", 5, 5);
    assert_row(run.report, "simultaneous", 5, 0);
    assert_int_equal(test_untimed(run.report, "unsupported"), 5);
}

static void hundred_thousand_scopes_in_a_frame_are_all_timed(void **state)
{
    json_t *row = test_row(PLAY("many", "no_groups").report, "one of many");
    assert_int_equal(test_json_integer(row, "timed"), 100000);
}

static void scopes_past_the_cap_are_counted(void **state)
{
    outcome run = PLAY("many", "capped");
    json_t *row = test_row(run.report, "one of many");
    assert_int_equal(test_json_integer(row, "count"), 100000);
    assert_in_range(test_json_integer(row, "timed"), 1024, 2048);
    assert_int_equal(test_untimed(run.report, "pool_exhausted"), test_untimed(run.report, NULL));
}

static void program_goes_on_without_query_pools_or_timestamps(void **state)
{
    outcome run = PLAY("freed", .fault = "no_query_pools");
    assert_row(run.report, "short-lived", 20, 0);
    assert_int_equal(test_untimed(run.report, "pool_exhausted"), 40);
    assert_int_equal(test_untimed(PLAY("freed", .fault = "0_valid_bits").report, "unsupported"), 40);
}

static void clock_is_calibrated_where_the_program_enabled_that(void **state)
{
    assert_string_equal(test_json_string(PLAY("freed").report, "devices.0.queues.0.clock"), "calibrated");
}

static void scopes_go_in_both_halves_of_a_suspended_pass(void **state)
{
    assert_row(PLAY("suspended").report, "half", 2, 2);
}

static void eight_threads_record_under_one_parent(void **state)
{
    outcome run = PLAY("threads");
    assert_row(run.report, "jobs", 5, 5);
    assert_row(run.report, "jobs/job/step", 40, 40);
}

static void scopes_in_a_buffer_that_is_thrown_away_are_not_run(void **state)
{
    outcome run = PLAY("thrown_away");
    assert_row(run.report, "ended", 1, 0);
    assert_row(run.report, "left open", 1, 0);
    assert_row(run.report, "too late", 1, 0);
    assert_int_equal(test_untimed(run.report, "not_run"), 3);
    assert_row(run.report, "fine", 2, 2);
}

static void results_outlive_a_pool_that_is_destroyed_after_the_wait(void **state)
{
    assert_row(PLAY("freed").report, "short-lived", 20, 20);
}

static void assert_frames(const json_t *report, int64_t count)
{
    assert_row(report, "fresh", count, count);
    assert_row(report, "kept secondary", count, count);
    assert_row(report, "kept", 2 * count, 2 * count);
}

static void frame_limit_ends_the_capture_and_old_buffers_stay_valid(void **state)
{
    assert_frames(PLAY("limit").report, 5);
}

static void batch_that_ends_the_last_marked_frame_is_timed(void **state)
{
    outcome run = PLAY("limit", "marked");
    assert_row(run.report, "fresh", 5, 5);
    assert_int_equal(test_untimed(run.report, NULL), 0);
}

static void window_keeps_only_its_frames(void **state)
{
    assert_frames(PLAY("window").report, 3);
}

static void budget_leaves_stamps_out_and_counts_their_scopes(void **state)
{
    outcome run = PLAY("budget");
    json_t *row = test_row(run.report, "sampled");
    assert_int_equal(test_json_integer(row, "count"), 500);
    assert_in_range(test_json_integer(row, "timed"), 1, 499);
    assert_int_equal(test_untimed(run.report, "sampled_out"), test_untimed(run.report, NULL));
}

static void session_started_at_frame_1000_knows_the_pipeline(void **state)
{
    outcome run = PLAY("late");
    json_t *row = assert_row(run.report, "spin", 4, 4);
    assert_string_equal(test_json_string(row, "kind"), "dispatch");
    assert_int_equal(test_json_integer(row, "workgroup_size.0"), 64);
    assert_row(run.report, "in an older primary", 1, 1);
    assert_int_equal(test_untimed(run.report, "outside_window"), 1);
}

static void buffers_of_a_destroyed_session_run_beside_those_of_the_next(void **state)
{
    for (const char *const *variant = TEST_LIST("submit", "submit2"); *variant; variant++) {
        outcome run = PLAY("handover", *variant);
        assert_frames(test_report(test_format("%s.first", run.path), NULL), 2);
        assert_row(run.report, "fresh", 4, 4);
        assert_row(run.report, "kept", 2, 2);
        assert_row(run.report, "kept secondary", 1, 1);
    }
}

static void assert_misuse(void **state, const char *variant, bool is_invalid, const char *problem, const char *reason)
{
    outcome run = PLAY("misuse", variant, .is_misuse = true, .is_invalid = is_invalid);
    test_assert_contains(run.out, test_format("error: scope \"culprit\" %s", problem));
    assert_row(run.report, "fine", 2, 2);
    assert_int_equal(test_untimed(run.report, reason) > 0, reason != NULL);
    assert_int_equal(test_untimed(run.report, reason), test_untimed(run.report, NULL));
    bool is_balanced = false;
    for (int count = 2; count <= 4; count++) {
        is_balanced |= test_count_matches(run.out, test_format("labels: %d begun, %d ended", count, count));
    }
    assert_true(is_balanced);
}

static void misused_scope_is_named_and_the_next_frame_is_fine(void **state)
{
    assert_misuse(state, "unclosed", false, "was never ended", "misuse");
    assert_misuse(state, "skipped_end", false, "was never ended", "misuse");
    assert_misuse(state, "double_end", false, "was ended twice", NULL);
    assert_misuse(state, "stale", false, "is not open here", NULL);
}

static void frames_that_end_while_a_reused_buffer_is_pending_are_no_misuse(void **state)
{
    assert_row(PLAY("pending").report, "reused", 3, 3);
}

static void plain_calls_behind_the_recorders_back_are_named_and_never_hang(void **state)
{
    assert_misuse(state, "plain_begin", false, "is in a command buffer that was begun without", "misuse");
    assert_misuse(state, "plain_submit", true, "was submitted without gpulap_vk_submit", "misuse");
    assert_misuse(state, "plain_resubmit", true, "was submitted again without gpulap_vk_submit", NULL);
    assert_misuse(state, "plain_then_wrapped", true, "was submitted without gpulap_vk_submit", "misuse");
    assert_misuse(state, "plain_execute", true, "was executed without gpulap_vk_execute_commands", "misuse");
    assert_misuse(state, "recorded_again", true, "wrote no timestamp", "zero_stamp");
}

/* Older validation layers take lost work to be running for ever. */
static void work_on_a_lost_device_is_device_lost(void **state)
{
    outcome run = PLAY("lost_device", .fault = "device_loss");
    assert_row(run.report, "before", 1, 1);
    assert_row(run.report, "doomed", 1, 0);
    assert_true(test_untimed(run.report, "device_lost") > 0);
    assert_int_equal(test_untimed(run.report, "device_lost"), test_untimed(run.report, NULL));
}

static void under_gpulap_record_nothing_is_counted_twice(void **state)
{
    for (const char *const *detail = TEST_LIST("pass", "dispatch"); *detail; detail++) {
        outcome run = PLAY("ratio", .recording = *detail);
        assert_row(run.report, "both", 40, 40);
        assert_row(run.report, "spin", 120, 120);
        assert_int_equal(test_sum_rows(run.report, "scope", "count"), 120);
        assert_int_equal(test_sum_rows(run.report, "copy", "count") + test_sum_rows(run.report, "group", "count"), 0);
        assert_int_equal(test_untimed(run.report, NULL), 0);
        assert_int_equal(test_json_integer(run.report, "frames"), 40);
        assert_int_equal(json_array_size(test_json_find(run.report, "devices")), 1);
        /* The busy time is that of the layer's view alone. */
        bool is_library_first = test_json_boolean(run.report, "devices.0.queues.0.seen_twice");
        json_t *library = test_json_find(run.report, is_library_first ? "devices.0.queues.0" : "devices.0.queues.1");
        json_t *layer = test_json_find(run.report, is_library_first ? "devices.0.queues.1" : "devices.0.queues.0");
        assert_true(test_json_boolean(library, "seen_twice"));
        assert_string_equal(test_json_string(library, "view"), "library");
        assert_int_equal(test_json_integer(run.report, "gpu_busy_ns"), test_json_integer(layer, "busy_ns"));
    }
}

static json_t *run_example(void **state, const char *name, test_result *result)
{
    const char *path = test_scratch_path("example.gpulap");
    *result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST(test_build_path(name), path), .driver = *state, .validates = true));
    test_assert_status(result, 0);
    test_assert_lacks(result->out, "VUID-");
    test_assert_lacks(result->out, "SYNC-");
    json_t *report = test_report(path, NULL);
    assert_int_equal(test_untimed(report, NULL), 0);
    return report;
}

static void quick_start_times_its_scope(void **state)
{
    test_result result;
    assert_row(run_example(state, "bin/gpulap-example-vulkan-quick-start", &result), "clear", 100, 100);
}

static void quick_start_runs_with_gpulap_compiled_out(void **state)
{
    const char *path = test_scratch_path("none.gpulap");
    const char *program = test_build_path("bin/vulkan_library_disabled");
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(program, path), .driver = *state));
    test_assert_status(&result, 0);
    assert_false(test_file_exists(path));
}

static void frame_graph_prints_its_table_and_gives_rates(void **state)
{
    test_result result;
    json_t *report = run_example(state, "bin/gpulap-example-vulkan-frame-graph", &result);
    assert_row(report, "bloom", 30, 30);
    assert_int_equal(test_json_integer(assert_row(report, "bloom/across/blur", 30, 30), "workgroup_size.1"), 8);
    assert_row(report, "bloom/down/blur", 30, 30);
    test_assert_contains(result.out, "bloom");
    test_assert_contains(result.out, "B/s");
}

int main(int argument_count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(ten_times_the_work_takes_about_ten_times_as_long),
        TEST_ON_RECENT_DRIVER(debug_groups_are_left_out_on_request_or_without_the_extension),
        TEST_ON_EACH_DRIVER(scopes_go_around_and_inside_passes_and_in_secondaries),
        TEST_ON_EACH_DRIVER(scopes_go_inside_multiview_passes),
        TEST_ON_EACH_DRIVER(resubmitted_command_buffer_is_timed_each_time),
        TEST_ON_RECENT_DRIVER(every_queue_is_timed_but_for_buffers_that_two_could_run_at_once),
        TEST_ON_RECENT_DRIVER(program_goes_on_without_query_pools_or_timestamps),
        TEST_ON_RECENT_DRIVER(clock_is_calibrated_where_the_program_enabled_that),
        TEST_ON_RECENT_DRIVER(scopes_go_in_both_halves_of_a_suspended_pass),
        TEST_ON_EACH_DRIVER(eight_threads_record_under_one_parent),
        TEST_ON_EACH_DRIVER(scopes_in_a_buffer_that_is_thrown_away_are_not_run),
        TEST_ON_EACH_DRIVER(results_outlive_a_pool_that_is_destroyed_after_the_wait),
        TEST_ON_EACH_DRIVER(frame_limit_ends_the_capture_and_old_buffers_stay_valid),
        TEST_ON_EACH_DRIVER(batch_that_ends_the_last_marked_frame_is_timed),
        TEST_ON_EACH_DRIVER(window_keeps_only_its_frames),
        TEST_ON_RECENT_DRIVER(budget_leaves_stamps_out_and_counts_their_scopes),
        TEST_ON_RECENT_DRIVER(session_started_at_frame_1000_knows_the_pipeline),
        TEST_ON_EACH_DRIVER(buffers_of_a_destroyed_session_run_beside_those_of_the_next),
        TEST_ON_RECENT_DRIVER(misused_scope_is_named_and_the_next_frame_is_fine),
        TEST_ON_EACH_DRIVER(frames_that_end_while_a_reused_buffer_is_pending_are_no_misuse),
        TEST_ON_EACH_DRIVER(plain_calls_behind_the_recorders_back_are_named_and_never_hang),
        TEST_ON_RECENT_DRIVER(work_on_a_lost_device_is_device_lost),
        TEST_ON_EACH_DRIVER(under_gpulap_record_nothing_is_counted_twice),
        TEST_ON_EACH_DRIVER(quick_start_times_its_scope),
        TEST_ON_RECENT_DRIVER(quick_start_runs_with_gpulap_compiled_out),
        TEST_ON_EACH_DRIVER(frame_graph_prints_its_table_and_gives_rates),
        TEST_ON_RECENT_DRIVER(scopes_past_the_cap_are_counted),
        TEST_ON_RECENT_DRIVER(hundred_thousand_scopes_in_a_frame_are_all_timed),
    };
    if (argument_count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
