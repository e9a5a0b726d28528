/* Which rows are compared with which, and what else is said to have changed. */
#include "runs.h"

#define UNNAMED(hash, time) KERNEL("main#" #hash, time, .is_unnamed = true, .code = 0x##hash)

static void assert_verdict(const json_t *answer, const char *path, const char *verdict)
{
    assert_text(changed_row(answer, path), "verdict", verdict);
}

static void rows_are_matched_by_key_in_any_order(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("blur", 100), UNNAMED(a1, 200))),
                               PROGRAM(KERNELS(UNNAMED(a1, 200), KERNEL("blur", 150))), NULL);
    assert_text(changed_row(answer, "blur"), "matched_by", "key");
    assert_ratio(changed_row(answer, "blur"), 1.5);
    assert_verdict(answer, "main#a1", "same");
}

static void edited_named_shader_is_matched_by_name(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("blur", 100, .code = 1), KERNEL("sky", 50))),
                               PROGRAM(KERNELS(KERNEL("sky", 50), KERNEL("blur", 50, .code = 2))), NULL);
    json_t *blur = changed_row(answer, "blur");
    assert_text(blur, "matched_by", "name");
    assert_text(blur, "verdict", "faster");
    assert_string_equal(remark_of(blur, "code"), "code changed");
}

static void edited_unnamed_shader_is_matched_by_position(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(UNNAMED(a1, 100), UNNAMED(b1, 100), UNNAMED(c1, 100))),
                  PROGRAM(KERNELS(UNNAMED(d1, 9), UNNAMED(a1, 100), UNNAMED(b2, 300), UNNAMED(c1, 100))), GATE);
    json_t *edited = changed_row(answer, "main#b2");
    assert_text(edited, "matched_by", "position");
    assert_text(edited, "old_path", "main#b1");
    assert_text(edited, "gate", "fail");
    assert_ratio(edited, 3);
    assert_verdict(answer, "main#d1", "added");
}

static void one_unnamed_shader_against_two_is_not_guessed(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("sky", 50), UNNAMED(b1, 100))),
                               PROGRAM(KERNELS(KERNEL("sky", 50), UNNAMED(b2, 100), UNNAMED(b3, 100))), NULL);
    assert_verdict(answer, "main#b1", "removed");
    assert_verdict(answer, "main#b2", "added");
    assert_verdict(answer, "main#b3", "added");
}

static void position_counts_only_under_the_same_parent(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("a", 100, .parent = "post", .is_unnamed = true, .code = 1),
                                               KERNEL("b", 100, .parent = "shadows", .is_unnamed = true, .code = 2))),
                               PROGRAM(KERNELS(KERNEL("c", 100, .parent = "fog", .is_unnamed = true, .code = 3),
                                               KERNEL("d", 200, .parent = "post", .is_unnamed = true, .code = 4))),
                               NULL);
    assert_text(changed_row(answer, "post/d"), "old_path", "post/a");
    assert_verdict(answer, "shadows/b", "removed");
    assert_verdict(answer, "fog/c", "added");
}

static void another_name_is_other_work_unless_the_code_is_the_same(void **state)
{
    (void)state;
    const program *before = PROGRAM(KERNELS(KERNEL("blur", 100, .code = 1)));
    assert_verdict(answer_of(before, PROGRAM(KERNELS(KERNEL("bloom", 100, .code = 2))), NULL), "bloom", "added");
    assert_verdict(answer_of(before, PROGRAM(KERNELS(KERNEL("bloom", 100, .code = 1))), NULL), "bloom", "same");
}

static void namesakes_are_told_apart(void **state)
{
    (void)state;
    const program *before = PROGRAM(KERNELS(KERNEL("gemm", 100, .constants = 1), KERNEL("gemm", 200, .constants = 2)));
    json_t *answer = answer_of(
        before, PROGRAM(KERNELS(KERNEL("gemm", 400, .constants = 2), KERNEL("gemm", 100, .constants = 1))), NULL);
    json_t *slow = test_json_find(answer, "devices.0.rows.0");
    json_t *other = test_json_find(answer, "devices.0.rows.1");
    assert_ratio(slow, 2);
    assert_text(slow, "name", "gemm");
    assert_string_not_equal(test_json_string(slow, "path"), test_json_string(other, "path"));
    answer =
        answer_of(before, before,
                  TEST_LIST("--old-row", test_json_string(other, "path"), "--new-row", test_json_string(slow, "path")));
    assert_ratio(test_json_find(answer, "devices.0.rows.0"), 2);
}

static void what_else_changed_is_said(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(KERNEL("blur", 100, .code = 1, .constants = 1, .workgroup_size = 1, .items = 100))),
                  PROGRAM(KERNELS(KERNEL("blur", 100, .code = 2, .constants = 2, .workgroup_size = 64, .items = 200)),
                          .steps = 40, .device = "Other GPU", .driver = "2.0"),
                  NULL);
    json_t *blur = changed_row(answer, "blur");
    assert_string_equal(remark_of(blur, "code"), "code changed");
    assert_string_equal(remark_of(blur, "specialization"), "constants changed");
    assert_string_equal(remark_of(blur, "workgroup_size"), "workgroup size 1 -> 64");
    assert_string_equal(remark_of(blur, "workload"), "workload (100 items) -> (200 items)");
    assert_string_equal(remark_of(blur, "calls"), "calls 20 -> 40");
    test_assert_contains(remark_of(answer, "device"), "from Test GPU to Other GPU");
    test_assert_contains(remark_of(answer, "driver"), "from 1.0 to 2.0");
}

static void another_time_is_no_other_workload(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("blur", 100, .items = 100)), .has_frames = true),
                               PROGRAM(KERNELS(KERNEL("blur", 200, .items = 100))), NULL);
    assert_int_equal(json_array_size(test_json_find(changed_row(answer, "blur"), "changes")), 0);
    assert_int_equal(json_array_size(test_json_find(answer, "warnings")), 0);
}

static void two_drivers_on_one_side_are_pointed_out(void **state)
{
    (void)state;
    const program *usual = PROGRAM(KERNELS(KERNEL("blur", 100)));
    const char *const *mixed =
        test_join(record_runs(usual), record_runs(PROGRAM(KERNELS(KERNEL("blur", 100)), .driver = "2.0", .runs = 1)));
    test_result result = diff_files(record_runs(usual), mixed, TEST_LIST("--json"));
    test_assert_contains(remark_of(parse_answer(&result), "mixed_runs"), "differ in their driver");
}

static json_t *answer_with_clocks(const char *clocks)
{
    return answer_of(PROGRAM(KERNELS(KERNEL("blur", 100)), .clocks = "Test GPU: clock 1980 MHz, memory 3201 MHz"),
                     PROGRAM(KERNELS(KERNEL("blur", 100)), .clocks = clocks), NULL);
}

static void other_clocks_and_throttling_are_warned_of(void **state)
{
    (void)state;
    json_t *answer = answer_with_clocks("Test GPU: clock 990 MHz, memory 3201 MHz, throttled by power");
    test_assert_contains(remark_of(answer, "clocks"), "1980 MHz in the old runs and 990 MHz in the new");
    test_assert_contains(remark_of(answer, "clocks"), "ratio of 2.00");
    test_assert_contains(remark_of(answer, "throttling"), "0 of 3 old runs and 3 of 3 new");
    assert_json_equal(answer, "devices.0.new.throttled_runs", 3);
    answer = answer_with_clocks("Test GPU: clock 1980 MHz, memory 800 MHz");
    test_assert_contains(remark_of(answer, "clocks"), "The memory clock of Test GPU differs");
}

static void like_or_unknown_clocks_are_not_warned_of(void **state)
{
    (void)state;
    const char *const notes[] = {"Test GPU: clock 1975 MHz, memory 3201 MHz", NULL, "Test GPU: clock",
                                 "Big Test GPU: clock 500 MHz, memory 405 MHz, throttled by heat"};
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++) {
        assert_int_equal(json_array_size(test_json_find(answer_with_clocks(notes[i]), "warnings")), 0);
    }
}

static const char *const *on_both(double first_us, double second_us)
{
    return test_join(record_runs(PROGRAM(KERNELS(KERNEL("blur", first_us)), .device = "Big GPU")),
                     record_runs(PROGRAM(KERNELS(KERNEL("blur", second_us)), .device = "Small GPU")));
}

static void change_that_costs_one_device_only_stands_out(void **state)
{
    (void)state;
    test_result result = diff_files(on_both(10, 90), on_both(10, 1800), test_join(GATE, TEST_LIST("--json")));
    json_t *answer = parse_answer(&result);
    assert_text(answer, "devices.0.rows.0.verdict", "same");
    assert_ratio(test_json_find(answer, "devices.1.rows.0"), 20);
    assert_true(test_json_boolean(answer, "devices.1.rows.0.depends_on_device"));
    test_assert_contains(remark_of(answer, "depends_on_device"),
                         "blur depends on the device: the ratio is 20.0 on Small GPU, but 1.000 on Big GPU");
    test_assert_contains(diff_files(on_both(10, 90), on_both(10, 1800), GATE).out, "blur is 20.0x slower on Small GPU");
    test_assert_lacks(diff_files(on_both(10, 90), on_both(20, 180), NULL).out, "depends on");
}

static void device_that_the_new_side_lacks_fails_the_gate(void **state)
{
    (void)state;
    const char *const *one = record_runs(PROGRAM(KERNELS(KERNEL("blur", 10)), .device = "Big GPU"));
    test_result result = diff_files(on_both(10, 90), one, GATE);
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "Only the old side ran on Small GPU");
    result = diff_files(one, on_both(10, 90), GATE);
    test_assert_status(&result, 0);
}

static void two_rows_of_one_capture_are_compared(void **state)
{
    (void)state;
    const char *file = record_runs(
        PROGRAM(KERNELS(KERNEL("naive sum", 400), KERNEL("tiled sum", 100, .parent = "post")), .runs = 1))[0];
    test_result result =
        fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", "NAIVE", "--new-row", "post/tiled sum", "--json"));
    json_t *answer = parse_answer(&result);
    assert_ratio(changed_row(answer, "post/tiled sum"), 0.25);
    assert_verdict(answer, "post/tiled sum", "faster");
    assert_json_null(answer, "devices.0.total");

    result =
        fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", "tiled", "--new-row", "naive", "--fail-above=5%"));
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "is 4.0x slower, and at least 3.");
    result = fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", "sum", "--new-row", "naive"));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "'sum' fits 2 rows");
    result = fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", "naive", "--new-row", "fast"));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "has no row 'fast'");
}

static void row_options_may_have_spaces_around_them(void **state)
{
    (void)state;
    const char *file =
        record_runs(PROGRAM(KERNELS(KERNEL("sum", 400), KERNEL("sum ", 200), KERNEL("tiled sum", 100)), .runs = 1))[0];
    test_result result =
        fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", " Sum\r\n", "--new-row", " til* ", "--json"));
    assert_ratio(changed_row(parse_answer(&result), "tiled sum"), 0.25);
    result = fixture_gpulap(200, TEST_LIST("diff", file, "--old-row", "sum ", "--new-row", "tiled", "--json"));
    assert_ratio(changed_row(parse_answer(&result), "tiled sum"), 0.5);
}

static const char *const *run_on_two_gpus(double second_us)
{
    const char *const *files = record_runs(PROGRAM(KERNELS(KERNEL("blur", 100)), .steps = 30, .runs = 1));
    return record_runs(PROGRAM(KERNELS(KERNEL("blur", second_us), KERNEL("gather", 100)), .steps = 10, .runs = 1,
                               .gpu = 1, .file = files[0]));
}

static void row_has_the_calls_of_every_gpu_of_a_model(void **state)
{
    (void)state;
    test_result result = diff_files(run_on_two_gpus(100), run_on_two_gpus(500), TEST_LIST("--json"));
    json_t *answer = parse_answer(&result);
    json_t *blur = changed_row(answer, "blur");
    assert_json_equal(blur, "old_ns", 100000);
    assert_json_equal(blur, "new_ns", (30 * 100000 + 10 * 500000) / 40);
    assert_float_equal(test_json_number(blur, "new_calls"), 40, 1e-6);
    assert_float_equal(test_json_number(blur, "share"), (8.0 / 9), 1e-3);
    assert_float_equal(test_json_number(changed_row(answer, "gather"), "share"), (1.0 / 5), 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_matched_by_key_in_any_order),
        cmocka_unit_test(edited_named_shader_is_matched_by_name),
        cmocka_unit_test(edited_unnamed_shader_is_matched_by_position),
        cmocka_unit_test(one_unnamed_shader_against_two_is_not_guessed),
        cmocka_unit_test(position_counts_only_under_the_same_parent),
        cmocka_unit_test(another_name_is_other_work_unless_the_code_is_the_same),
        cmocka_unit_test(namesakes_are_told_apart),
        cmocka_unit_test(what_else_changed_is_said),
        cmocka_unit_test(another_time_is_no_other_workload),
        cmocka_unit_test(two_drivers_on_one_side_are_pointed_out),
        cmocka_unit_test(other_clocks_and_throttling_are_warned_of),
        cmocka_unit_test(like_or_unknown_clocks_are_not_warned_of),
        cmocka_unit_test(change_that_costs_one_device_only_stands_out),
        cmocka_unit_test(device_that_the_new_side_lacks_fails_the_gate),
        cmocka_unit_test(two_rows_of_one_capture_are_compared),
        cmocka_unit_test(row_options_may_have_spaces_around_them),
        cmocka_unit_test(row_has_the_calls_of_every_gpu_of_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
