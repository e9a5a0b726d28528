/* Verdicts, warm-up and the gate. */
#include "runs.h"

static void each_row_has_a_verdict_a_ratio_and_an_interval(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(KERNEL("a", 100), KERNEL("b", 100), KERNEL("c", 100)), .noise = 0.003),
                  PROGRAM(KERNELS(KERNEL("a", 100), KERNEL("b", 50), KERNEL("c", 120)), .noise = 0.003), NULL);
    assert_text(changed_row(answer, "a"), "verdict", "same");
    assert_text(changed_row(answer, "b"), "verdict", "faster");
    json_t *slow = changed_row(answer, "c");
    assert_text(slow, "verdict", "slower");
    assert_ratio(slow, 1.2);
    assert_true(test_json_number(slow, "ratio_low") > 1.1 && test_json_number(slow, "ratio_low") < 1.2);
    assert_true(test_json_number(slow, "ratio_high") > 1.2 && test_json_number(slow, "ratio_high") < 1.3);
    assert_ratio(total_of(answer), 0.9);
    assert_json_null(answer, "gate");
    assert_true(test_json_boolean(answer, "firm"));
}

static void gate_fails_above_its_threshold_only(void **state)
{
    (void)state;
    test_result result = diff_programs(BLUR(100, .runs = 3), BLUR(110, .runs = 3), GATE);
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "blur is 10% slower");
    json_t *answer = answer_of(BLUR(100, .runs = 3), BLUR(103, .runs = 3), STRICT);
    assert_text(changed_row(answer, "blur"), "verdict", "slower");
    assert_text(answer, "gate", "pass");
    assert_text(answer_of(BLUR(100, .runs = 3), BLUR(50, .runs = 3), STRICT), "gate", "pass");
}

static void cant_tell_warns_and_fails_only_under_strict(void **state)
{
    (void)state;
    const program *before = BLUR(100, .noise = 0.04);
    const program *after = BLUR(110, .noise = 0.04);
    json_t *answer = answer_of(before, after, GATE);
    assert_text(changed_row(answer, "blur"), "verdict", "cant_tell");
    assert_text(answer, "gate", "cant_tell");
    assert_false(test_json_boolean(answer, "failed"));
    test_assert_contains(remark_of(answer, "cant_tell"), "runs a side, with old and new taking turns");
    assert_true(test_json_boolean(answer_of(before, after, STRICT), "failed"));
}

static void runs_that_it_asks_for_are_enough(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .noise = 0.04), BLUR(110, .noise = 0.04), GATE);
    int runs = (int)test_json_integer(changed_row(answer, "blur"), "runs_needed");
    assert_in_range(runs, 8, 20);
    answer = answer_of(BLUR(100, .noise = 0.04, .runs = runs, .start_s = 10),
                       BLUR(110, .noise = 0.04, .runs = runs, .start_s = 15), GATE);
    assert_text(changed_row(answer, "blur"), "gate", "fail");
}

static void ratio_on_the_threshold_is_said_to_need_too_many_runs(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .noise = 0.04, .steps = 2), BLUR(105, .noise = 0.04, .steps = 2), GATE);
    assert_json_null(changed_row(answer, "blur"), "runs_needed");
    test_assert_contains(remark_of(answer, "cant_tell"), "over 1,000 runs");
}

static void lenient_gate_does_not_call_a_large_change_the_same(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .noise = 0.08), BLUR(120, .noise = 0.08), TEST_LIST("--fail-above", "100%"));
    assert_text(changed_row(answer, "blur"), "verdict", "cant_tell");
    assert_text(answer, "gate", "pass");
}

static void many_calls_in_one_run_are_not_many_runs(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .runs = 1, .steps = 5000), BLUR(108, .runs = 1, .steps = 5000), GATE);
    assert_text(changed_row(answer, "blur"), "verdict", "cant_tell");
    assert_true(test_json_boolean(changed_row(answer, "blur"), "spread_is_assumed"));
    test_assert_contains(remark_of(answer, "few_runs"), "three or more");
    assert_text(answer_of(BLUR(100, .runs = 1), BLUR(150, .runs = 1), GATE), "gate", "fail");
    assert_text(answer_of(BLUR(100, .runs = 1, .is_software = true), BLUR(150, .runs = 1, .is_software = true), GATE),
                "gate", "cant_tell");
}

static void more_rows_widen_each_interval(void **state)
{
    (void)state;
    const program *few = BLUR(100, .noise = 0.01);
    const program *many =
        PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("a", 100), KERNEL("b", 100), KERNEL("c", 100), KERNEL("tiny", 1)),
                .noise = 0.01);
    json_t *answer = answer_of(many, many, NULL);
    assert_json_equal(answer, "tests", 5);
    assert_true(test_json_number(changed_row(answer, "blur"), "ratio_high") >
                test_json_number(changed_row(answer_of(few, few, NULL), "blur"), "ratio_high") + 0.005);
}

static json_t *answer_starting_at(int64_t new_start_s)
{
    return answer_of(BLUR(100, .noise = 0.03, .runs = 18, .start_s = 10),
                     BLUR(103, .noise = 0.03, .runs = 18, .start_s = new_start_s), NULL);
}

static void sides_that_took_turns_need_no_room_for_drift(void **state)
{
    (void)state;
    json_t *answer = answer_starting_at(15);
    assert_true(test_json_boolean(answer, "interleaved"));
    assert_text(changed_row(answer, "blur"), "verdict", "slower");
    assert_text(changed_row(answer_starting_at(1000), "blur"), "verdict", "cant_tell");
    /* At the same time, as on two machines that were started together. */
    assert_false(test_json_boolean(answer_starting_at(20), "interleaved"));
}

static void load_on_a_software_driver_is_allowed_for(void **state)
{
    (void)state;
    const kernel disturbed[] = {KERNEL("blur", 160, .fourth_us = 900), {0}};
    const program *quiet = BLUR(100, .is_software = true);
    assert_text(answer_of(quiet, PROGRAM(.kernels = disturbed, .is_software = true), GATE), "gate", "cant_tell");
    assert_text(answer_of(quiet, BLUR(120, .is_software = true), GATE), "gate", "fail");
    /* A long warm-up in a short run neither hides the load nor stands for it. */
    const kernel cold_and_disturbed[] = {KERNEL("blur", 160, .fourth_us = 900, .first_us = 40000), {0}};
    const kernel cold[] = {KERNEL("blur", 120, .first_us = 40000), {0}};
    quiet = BLUR(100, .is_software = true, .steps = 12);
    assert_text(answer_of(quiet, PROGRAM(.kernels = cold_and_disturbed, .is_software = true, .steps = 12), GATE),
                "gate", "cant_tell");
    assert_text(answer_of(quiet, PROGRAM(.kernels = cold, .is_software = true, .steps = 12), GATE), "gate", "fail");
}

static void tiny_row_is_below_the_floor(void **state)
{
    (void)state;
    const program *before = PROGRAM(KERNELS(KERNEL("blur", 1000), KERNEL("tiny", 2)));
    const program *after = PROGRAM(KERNELS(KERNEL("blur", 1000), KERNEL("tiny", 6)));
    json_t *answer = answer_of(before, after, STRICT);
    assert_text(answer, "gate", "pass");
    assert_true(test_json_boolean(changed_row(answer, "tiny"), "below_floor"));
    assert_text(answer_of(before, after, test_join(GATE, TEST_LIST("--floor", "0.1%"))), "gate", "fail");
    answer = answer_of(before, PROGRAM(KERNELS(KERNEL("blur", 1000), KERNEL("tiny", 20))), GATE);
    assert_text(changed_row(answer, "tiny"), "gate", "fail");
}

static void added_and_removed_rows_count_in_the_total(void **state)
{
    (void)state;
    const program *one = BLUR(100, .runs = 3);
    const program *two = PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("bloom", 30)));
    json_t *answer = answer_of(one, two, GATE);
    assert_text(changed_row(answer, "bloom"), "verdict", "added");
    assert_text(total_of(answer), "gate", "fail");
    assert_ratio(total_of(answer), 1.3);
    answer = answer_of(two, one, STRICT);
    assert_text(changed_row(answer, "bloom"), "verdict", "removed");
    assert_text(total_of(answer), "verdict", "faster");
    assert_text(answer_of(two, PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("glow", 30))), STRICT), "gate", "pass");
}

static void total_is_of_a_frame_where_there_are_frames(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .has_frames = true), BLUR(100, .has_frames = true, .steps = 60), STRICT);
    assert_true(test_json_boolean(total_of(answer), "per_frame"));
    assert_text(answer, "gate", "pass");
    assert_text(answer_of(BLUR(100, .steps = 20), BLUR(100, .steps = 60), GATE), "gate", "fail");
}

static void slowdown_of_a_minority_of_the_calls_is_named(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .runs = 3), PROGRAM(KERNELS(KERNEL("blur", 100, .fourth_us = 200))), GATE);
    assert_text(changed_row(answer, "blur"), "gate", "fail");
    assert_text(changed_row(answer, "blur"), "statistic", "mean");
}

static void warm_up_is_in_no_row_total_or_share(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(KERNEL("blur", 1000, .first_us = 900000), KERNEL("sky", 20)), .steps = 4),
                  PROGRAM(KERNELS(KERNEL("blur", 1000, .first_us = 500000), KERNEL("sky", 40)), .steps = 4), GATE);
    assert_ratio(changed_row(answer, "blur"), 1);
    assert_json_equal(total_of(answer), "old_ns", 4080000);
    assert_text(changed_row(answer, "sky"), "gate", "fail");
}

static void shorter_warm_up_is_no_slowdown(void **state)
{
    (void)state;
    json_t *answer = answer_of(PROGRAM(KERNELS(KERNEL("blur", 100, .first_us = 350)), .steps = 3),
                               PROGRAM(KERNELS(KERNEL("blur", 100, .first_us = 250)), .steps = 3), STRICT);
    assert_text(answer, "gate", "pass");
}

static void first_call_with_more_work_is_no_warm_up(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(KERNEL("attend", 10, .items = 1, .first_us = 1000, .first_items = 500))),
                  PROGRAM(KERNELS(KERNEL("attend", 10, .items = 1, .first_us = 2000, .first_items = 500))), GATE);
    assert_text(changed_row(answer, "attend"), "gate", "fail");
}

static void lost_data_fails_the_gate_and_is_otherwise_a_warning(void **state)
{
    (void)state;
    const program *whole = PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("sky", 100)));
    const struct {
        const program *lossy;
        const char *cause;
    } cases[] = {
        {PROGRAM(.kernels = whole->kernels, .is_killed = true), "it is incomplete"},
        {PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("sky", 100, .timing = GPULAP_UNTIMED_POOL_EXHAUSTED))),
         "20 spans untimed (pool_exhausted)"},
        {PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("sky", 100, .timing = GPULAP_UNTIMED_ZERO_STAMP))),
         "20 spans with bad timestamps"},
        {PROGRAM(.kernels = (const kernel[]){{0}}), "no GPU time"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *answer = answer_of(whole, cases[i].lossy, GATE);
        assert_true(test_json_boolean(answer, "failed") && test_json_boolean(answer, "lost_data"));
        assert_true(test_json_boolean(answer_of(cases[i].lossy, whole, GATE), "failed"));
        answer = answer_of(whole, cases[i].lossy, NULL);
        assert_false(test_json_boolean(answer, "failed"));
        test_assert_contains(remark_of(answer, "lost_data"), cases[i].cause);
    }
}

static void warning_about_a_capture_is_repeated_once_a_side(void **state)
{
    (void)state;
    const char *const *killed = record_runs(BLUR(100, .is_killed = true));
    test_result result = diff_files(record_runs(BLUR(100, .runs = 3)), killed, TEST_LIST("--json"));
    const char *warnings = remark_of(parse_answer(&result), "capture");
    test_assert_contains(warnings, test_format("%s: The recording of game did not end", killed[0]));
    assert_int_equal(test_count_matches(warnings, "did not end"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_a_verdict_a_ratio_and_an_interval),
        cmocka_unit_test(gate_fails_above_its_threshold_only),
        cmocka_unit_test(cant_tell_warns_and_fails_only_under_strict),
        cmocka_unit_test(runs_that_it_asks_for_are_enough),
        cmocka_unit_test(ratio_on_the_threshold_is_said_to_need_too_many_runs),
        cmocka_unit_test(lenient_gate_does_not_call_a_large_change_the_same),
        cmocka_unit_test(many_calls_in_one_run_are_not_many_runs),
        cmocka_unit_test(more_rows_widen_each_interval),
        cmocka_unit_test(sides_that_took_turns_need_no_room_for_drift),
        cmocka_unit_test(load_on_a_software_driver_is_allowed_for),
        cmocka_unit_test(tiny_row_is_below_the_floor),
        cmocka_unit_test(added_and_removed_rows_count_in_the_total),
        cmocka_unit_test(total_is_of_a_frame_where_there_are_frames),
        cmocka_unit_test(slowdown_of_a_minority_of_the_calls_is_named),
        cmocka_unit_test(warm_up_is_in_no_row_total_or_share),
        cmocka_unit_test(shorter_warm_up_is_no_slowdown),
        cmocka_unit_test(first_call_with_more_work_is_no_warm_up),
        cmocka_unit_test(lost_data_fails_the_gate_and_is_otherwise_a_warning),
        cmocka_unit_test(warning_about_a_capture_is_repeated_once_a_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
