/* What each detail level times, and that the time goes to the right name. */
#include "harness.h"

static void a_race_is_reported_so_validation_is_really_on(void **state)
{
    test_assert_contains(run_scenario(SCENARIO("race")).out, "SYNC-HAZARD-WRITE-AFTER-WRITE");
    test_assert_contains(run_scenario(SCENARIO("race", .fault = "36_valid_bits")).out, "SYNC-HAZARD-WRITE-AFTER-WRITE");
}

/* The rows that pass and dispatch detail have in common. The fourth submit reads the picture back. */
static void assert_tour(const recording *capture)
{
    assert_timed(capture, "submit", "submit", 4);
    assert_workgroup_size(assert_timed(capture, "lone", "dispatch", 3), 64, 1, 1);
    assert_amount(capture, "lone", GPULAP_AMOUNT_WORKGROUPS, 2);
    assert_timed(capture, "vkCmdCopyBuffer", "copy", 3);
    assert_amount(capture, "vkCmdCopyBuffer", GPULAP_AMOUNT_BYTES, 4096);
    assert_timed(capture, "vkCmdCopyImageToBuffer", "copy", 1);
    assert_timed(capture, "shadows", "render_pass", 3);
    assert_amount(capture, "shadows", GPULAP_AMOUNT_DRAWS, 2);
    assert_amount(capture, "shadows", GPULAP_AMOUNT_VERTICES, 15);
    assert_amount(capture, "shadows", GPULAP_AMOUNT_INSTANCES, 3);
}

static void work_that_may_overlap_is_one_group_by_default(void **state)
{
    recording capture = RECORD("tour");
    assert_tour(&capture);
    assert_nothing_untimed(&capture);
    assert_false(has_flag(test_row(capture.report, "lone"), "isolated"));
    const json_t *group = assert_timed(&capture, row_name(only_row(&capture, "group")), "group", 3);
    assert_int_equal(json_array_size(json_object_get(group, "members")), 2);
    test_assert_contains(first_span(&capture, row_name(group))->members, "left*1");
    test_assert_contains(first_span(&capture, row_name(group))->members, "right*1");
    assert_amount(&capture, row_name(group), GPULAP_AMOUNT_DISPATCHES, 2);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 3 * 5 + 2);
}

static void dispatch_detail_isolates_each_dispatch_and_copy(void **state)
{
    recording capture = RECORD("tour", .detail = "dispatch");
    assert_tour(&capture);
    for (const char *const *name = TEST_LIST("lone", "left", "right"); *name; name++) {
        assert_true(has_flag(assert_timed(&capture, *name, "dispatch", 3), "isolated"));
    }
    assert_true(has_flag(test_row(capture.report, "vkCmdCopyBuffer"), "isolated"));
    assert_int_equal(test_sum_rows(capture.report, "group", "count"), 0);
    assert_int_equal(test_json_integer(test_row(capture.report, "shadows/paint"), "count"), 6);
    assert_draws(&capture, "paint", 6);
}

static void submit_detail_times_only_batches(void **state)
{
    recording capture = RECORD("tour", .detail = "submit");
    assert_true(test_json_number(assert_timed(&capture, "submit", "submit", 4), "total_ns") > 0);
    assert_int_equal(json_array_size(json_object_get(capture.report, "rows")), 1);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 4);
}

static void assert_tour_in_version(void **state, const char *version)
{
    recording capture = RECORD("tour", .variant = version);
    assert_tour(&capture);
    assert_nothing_untimed(&capture);
}

static void programs_for_vulkan_1_1_to_1_3_are_timed_alike(void **state)
{
    assert_tour_in_version(state, "1.1");
    assert_tour_in_version(state, "1.2");
    assert_tour_in_version(state, "1.3");
}

static void program_for_vulkan_1_4_is_timed_alike(void **state)
{
    assert_tour_in_version(state, "1.4");
}

static void assert_alternation(void **state, const char *variant, const char *detail)
{
    recording capture = RECORD("alternate", .variant = variant, .detail = detail);
    assert_heavy_is_ten_times_light(&capture);
    /* The dispatches are most of each batch, and never more than it. */
    double dispatches_ns = (double)test_sum_rows(capture.report, "dispatch", "total_ns");
    double submits_ns = test_json_number(test_row(capture.report, "submit"), "total_ns");
    assert_true(dispatches_ns <= submits_ns);
    assert_true(test_json_number(capture.report, "gpu_busy_ns") >= dispatches_ns * 0.999);
}

static void tenfold_work_reads_tenfold(void **state)
{
    assert_alternation(state, NULL, "pass");
}

static void tenfold_work_reads_tenfold_in_isolation(void **state)
{
    assert_alternation(state, NULL, "dispatch");
}

static void tenfold_work_reads_tenfold_after_a_render_pass(void **state)
{
    assert_alternation(state, "after_render_pass", "pass");
}

static void tenfold_work_reads_tenfold_in_isolation_after_a_render_pass(void **state)
{
    assert_alternation(state, "after_render_pass", "dispatch");
}

static void thousands_of_dispatches_in_one_command_buffer_are_all_timed(void **state)
{
    recording capture = RECORD("long_chain");
    assert_timed(&capture, "link", "dispatch", 3000);
    assert_in_sequence(&capture, "link");
}

static void transfers_are_named_by_command_and_carry_their_bytes(void **state)
{
    for (const char *const *variant = TEST_LIST("core", "khr"); *variant; variant++) {
        recording capture = RECORD("transfers", .variant = *variant);
        assert_int_equal(test_sum_rows(capture.report, "copy", "timed"), 3);
        assert_amount(&capture, "vkCmdFillBuffer", GPULAP_AMOUNT_BYTES, 512);
        assert_amount(&capture, "vkCmdUpdateBuffer", GPULAP_AMOUNT_BYTES, 16);
        assert_amount(&capture, "vkCmdCopyBuffer2", GPULAP_AMOUNT_BYTES, 128);
    }
}

static void indirect_counts_are_unknown_and_not_zero(void **state)
{
    recording capture = RECORD("indirect");
    assert_nothing_untimed(&capture);
    const json_t *row = assert_timed(&capture, "indirect", "dispatch", 1);
    assert_true(json_is_null(test_json_find(row, "workload.grid")));
    assert_true(json_is_null(test_json_find(row, "workload.workgroups")));
    assert_amount(&capture, "indirect", GPULAP_AMOUNT_DISPATCHES, 1);
    assert_amount(&capture, "indirect", GPULAP_AMOUNT_GRID_X, UNKNOWN_AMOUNT);
    assert_amount(&capture, "indirect", GPULAP_AMOUNT_WORKGROUPS, UNKNOWN_AMOUNT);
    assert_amount(&capture, "based", GPULAP_AMOUNT_GRID_X, 2);
    assert_amount(&capture, "based", GPULAP_AMOUNT_GRID_Y, 3);
    assert_amount(&capture, "based", GPULAP_AMOUNT_GRID_Z, 4);
    assert_amount(&capture, "indexed pass", GPULAP_AMOUNT_VERTICES, 12);
    assert_amount(&capture, "indirect pass", GPULAP_AMOUNT_DRAWS, 3);
    assert_amount(&capture, "indirect pass", GPULAP_AMOUNT_VERTICES, UNKNOWN_AMOUNT);
    assert_amount(&capture, "indirect pass", GPULAP_AMOUNT_INSTANCES, UNKNOWN_AMOUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(a_race_is_reported_so_validation_is_really_on),
        TEST_ON_EACH_DRIVER(work_that_may_overlap_is_one_group_by_default),
        TEST_ON_EACH_DRIVER(dispatch_detail_isolates_each_dispatch_and_copy),
        TEST_ON_EACH_DRIVER(submit_detail_times_only_batches),
        TEST_ON_EACH_DRIVER(programs_for_vulkan_1_1_to_1_3_are_timed_alike),
        TEST_ON_RECENT_DRIVER(program_for_vulkan_1_4_is_timed_alike),
        TEST_ON_EACH_DRIVER(tenfold_work_reads_tenfold),
        TEST_ON_EACH_DRIVER(tenfold_work_reads_tenfold_in_isolation),
        TEST_ON_EACH_DRIVER(tenfold_work_reads_tenfold_after_a_render_pass),
        TEST_ON_EACH_DRIVER(tenfold_work_reads_tenfold_in_isolation_after_a_render_pass),
        TEST_ON_EACH_DRIVER(thousands_of_dispatches_in_one_command_buffer_are_all_timed),
        TEST_ON_EACH_DRIVER(transfers_are_named_by_command_and_carry_their_bytes),
        TEST_ON_EACH_DRIVER(indirect_counts_are_unknown_and_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
