/* Captures that hold part of a run: under a window, a ring or a budget. */
#include "runs.h"

static void windows_of_other_lengths_compare_by_the_frame(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .is_windowed = true, .has_frames = true),
                               BLUR(100, .is_windowed = true, .has_frames = true, .steps = 50), STRICT);
    assert_text(answer, "gate", "pass");
}

static void windows_of_other_lengths_without_frames_have_no_total(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .is_windowed = true), BLUR(100, .is_windowed = true, .steps = 50), GATE);
    assert_text(changed_row(answer, "blur"), "verdict", "same");
    assert_json_null(total_of(answer), "ratio");
    assert_text(answer, "gate", "cant_tell");
    test_assert_contains(remark_of(answer, "stretches"), "Mark frames");

    /* In the same time, half as many calls of twice the length. */
    answer = answer_of(BLUR(100, .is_windowed = true), BLUR(200, .is_windowed = true, .steps = 10), GATE);
    assert_text(total_of(answer), "verdict", "cant_tell");
    assert_text(changed_row(answer, "blur"), "gate", "fail");
}

static void windows_around_the_same_work_have_a_total(void **state)
{
    (void)state;
    json_t *answer = answer_of(BLUR(100, .is_windowed = true),
                               PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("bloom", 50)), .is_windowed = true), GATE);
    assert_text(total_of(answer), "gate", "fail");
}

/* Of a hundred calls, the first and the last few are kept. */
static const char *const *record_rings(int kept_count)
{
    const char *const *files = NULL;
    for (int run = 0; run < 3; run++) {
        fixture *capture = fixture_open_ring();
        const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
        for (int call = 0; call < 100; call++) {
            if (call == 1 || call == 100 - kept_count) {
                fixture_set_dropping(capture, call == 1, (int64_t)capture->next_ticks);
            }
            fixture_run(capture, blur, 100000);
        }
        files = test_join(files, TEST_LIST(fixture_end(capture)));
    }
    return files;
}

static void what_a_ring_dropped_is_neither_lost_nor_saved_time(void **state)
{
    (void)state;
    test_result result = diff_files(record_rings(10), record_rings(40), test_join(GATE, TEST_LIST("--json")));
    json_t *answer = parse_answer(&result);
    assert_false(test_json_boolean(answer, "failed"));
    assert_text(changed_row(answer, "blur"), "verdict", "same");
    assert_json_null(total_of(answer), "ratio");
}

static void budget_compares_estimated_totals(void **state)
{
    (void)state;
    const program *sparse = BLUR(100, .steps = 400, .timed_steps = 10);
    json_t *answer = answer_of(sparse, BLUR(100, .steps = 400, .timed_steps = 2), STRICT);
    assert_ratio(total_of(answer), 1);
    assert_text(answer, "gate", "pass");
    answer = answer_of(BLUR(50, .steps = 400), sparse, GATE);
    assert_ratio(total_of(answer), 2);
    assert_text(changed_row(answer, "blur"), "gate", "fail");
}

static void row_that_a_budget_never_drew_is_not_lost(void **state)
{
    (void)state;
    json_t *answer =
        answer_of(PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("rare", 3))),
                  PROGRAM(KERNELS(KERNEL("blur", 100), KERNEL("rare", 3, .timing = GPULAP_UNTIMED_SAMPLED_OUT))), GATE);
    assert_text(changed_row(answer, "rare"), "gate", "cant_tell");
    assert_string_equal(remark_of(changed_row(answer, "rare"), "untimed"), "no usable time in the new runs");
    assert_false(test_json_boolean(answer, "lost_data"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_of_other_lengths_compare_by_the_frame),
        cmocka_unit_test(windows_of_other_lengths_without_frames_have_no_total),
        cmocka_unit_test(windows_around_the_same_work_have_a_total),
        cmocka_unit_test(what_a_ring_dropped_is_neither_lost_nor_saved_time),
        cmocka_unit_test(budget_compares_estimated_totals),
        cmocka_unit_test(row_that_a_budget_never_drew_is_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
