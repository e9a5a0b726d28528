/* Timestamps that mislead, and captures that lack something: what the report makes of each. */
#include "fixture.h"

#include <stdlib.h>

static void ticks_are_added_up_before_they_are_scaled(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    capture->queues[0].period_ns = 52.083;
    const gpulap_path_info *job = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job");
    for (int i = 0; i < 1000; i++) {
        fixture_run(capture, job, 3);
    }
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(test_row(report, "job"), "total_ns", 156249);
    assert_json_equal(report, "gpu_busy_ns", 156249);
}

static void unknown_period_gives_no_times_and_says_so(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    capture->queues[0].period_ns = 0;
    const gpulap_path_info *job = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job");
    fixture_span(capture, SPAN(job, 10, 20, .timing = GPULAP_UNTIMED_UNKNOWN_PERIOD));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_null(report, "gpu_busy_ns");
    assert_json_null(test_row(report, "job"), "total_ns");
    assert_json_equal(test_row(report, "job"), "untimed.unknown_period", 1);
    test_assert_contains(fixture_finding(report, "unknown_period"), "how long a tick is");
}

static void parent_shorter_than_its_child_is_excluded_and_the_child_counts(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *frame = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "frame");
    const gpulap_path_info *parent = fixture_path(capture, frame, GPULAP_KIND_SCOPE, "parent");
    const gpulap_path_info *child = fixture_path(capture, parent, GPULAP_KIND_RENDER_PASS, "child");
    fixture_span(capture, SPAN(child, 10000, 260000, .parent_link = 2));
    fixture_span(capture, SPAN(parent, 5000, 155000, .link = 2, .parent_link = 1));
    fixture_span(capture, SPAN(frame, 1000, 301000, .link = 1));
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "child"), "total_ns", 250000);
    assert_true(fixture_has_flag(test_row(report, "child"), "outside_parent"));
    assert_true(fixture_has_flag(test_row(report, "parent"), "implausible"));
    assert_json_equal(test_row(report, "parent"), "timed", 1);
    assert_json_equal(test_row(report, "parent"), "excluded", 1);
    assert_json_null(test_row(report, "parent"), "total_ns");
    assert_json_equal(test_row(report, "frame"), "self_ns", 50000);
    test_assert_contains(fixture_finding(report, "parent_shorter_than_child"), "own time is the one to trust");
    test_assert_contains(fixture_text(file, 80, NULL), "1 excluded (shorter than its child)");
}

static void untimed_child_leaves_self_time_unknown_and_its_own_total_a_bound(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *parent = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "parent");
    const gpulap_path_info *child = fixture_path(capture, parent, GPULAP_KIND_DRAW, "child");
    fixture_span(capture, SPAN(child, 10, 30, .parent_link = 1));
    fixture_span(capture, SPAN(child, 0, 0, .timing = GPULAP_UNTIMED_POOL_EXHAUSTED, .parent_link = 1));
    fixture_span(capture, SPAN(parent, 0, 100, .link = 1));
    const char *file = fixture_end(capture);
    assert_json_null(test_row(test_report(file, NULL), "parent"), "self_ns");
    test_assert_contains(fixture_text(file, 100, NULL), ">20ns");
}

static void child_that_sticks_out_is_flagged_and_both_count(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *parent = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "parent");
    fixture_span(capture, SPAN(fixture_path(capture, parent, GPULAP_KIND_DRAW, "in"), 10, 20, .parent_link = 1));
    fixture_span(capture, SPAN(fixture_path(capture, parent, GPULAP_KIND_DRAW, "out"), 90, 130, .parent_link = 1));
    fixture_span(capture, SPAN(parent, 0, 100, .link = 1));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_false(fixture_has_flag(test_row(report, "in"), "outside_parent"));
    assert_true(fixture_has_flag(test_row(report, "out"), "outside_parent"));
    assert_json_equal(test_row(report, "parent"), "self_ns", 80);
    assert_json_equal(report, "gpu_busy_ns", 130);
}

static void overlapping_spans_are_busy_once_and_flagged(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "a"), 0, 10, PLAIN));
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "b"), 2, 12, PLAIN));
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "c"), 12, 12, PLAIN));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "gpu_busy_ns", 12);
    assert_true(fixture_has_flag(test_row(report, "a"), "overlapped"));
    assert_true(fixture_has_flag(test_row(report, "b"), "overlapped"));
    assert_false(fixture_has_flag(test_row(report, "c"), "overlapped"));
}

static void kernel_below_the_resolution_has_a_mean_with_its_error_and_one_sample_no_rank(void **state)
{
    (void)state;
    const uint64_t step = 65536;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *small = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "small");
    for (uint64_t begin = 0, i = 0; i < 10000; i++, begin += 100003) {
        fixture_span(capture, SPAN(small, begin / step * step, (begin + 5000) / step * step, PLAIN));
    }
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "once"), step);
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "large"), 100 * step);
    capture->queues[0].resolution_ticks = step;
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, TEST_LIST("--sort", "mean"));
    const json_t *row = test_row(report, "small");
    assert_true(fixture_has_flag(row, "below_resolution"));
    assert_in_range(test_json_integer(row, "mean_error_ns"), 1, 1000);
    assert_true(llabs(test_json_integer(row, "mean_ns") - 5000) <= test_json_integer(row, "mean_error_ns"));
    assert_json_null(row, "median_ns");
    assert_false(fixture_has_flag(test_row(report, "large"), "below_resolution"));
    assert_json_null(test_row(report, "once"), "share");
    assert_string_equal(fixture_row_names(report), "large small once");
    test_assert_contains(fixture_finding(report, "below_resolution"), "65.5us");
    test_assert_contains(fixture_text(file, 120, NULL), "<131us");
}

static void wrong_clock_rate_found_late_excludes_the_whole_queue(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *job = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job");
    fixture_span(capture, SPAN(job, 0, 24, PLAIN));
    fixture_span(capture, SPAN(job, 100, 1100, .queue = &capture->queues[1]));
    gpulap_writer_flush(capture->writer, 0);
    capture->queues[0].wrong_clock_rate = 0.024;
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(test_row(report, "job"), "excluded", 1);
    assert_json_equal(test_row(report, "job"), "mean_ns", 1000);
    assert_json_equal(report, "gpu_busy_ns", 1000);
    test_assert_contains(fixture_finding(report, "wrong_clock_rate"), "41.67 times slow");
}

static void implausible_spans_are_excluded_and_unaligned_ones_count(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *job = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job");
    fixture_span(capture, SPAN(job, 0, 1, .flags = GPULAP_FLAG_IMPLAUSIBLE));
    fixture_span(capture, SPAN(job, 10, 510, .flags = GPULAP_FLAG_CLOCK_UNALIGNED));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(test_row(report, "job"), "mean_ns", 500);
    assert_json_equal(report, "spans.excluded", 1);
    test_assert_contains(fixture_finding(report, "implausible"), "far longer");
    test_assert_contains(fixture_finding(report, "clock_unaligned"), "Durations hold");
}

static void killed_program_has_its_losses_and_notes_reported(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job"), 10);
    for (int i = 0; i < 2; i++) {
        gpulap_writer_note(capture->writer, &(gpulap_note){.id = "driver_quirk", .message = "Stamps run late."});
    }
    capture->stream.requested += 5;
    capture->stream.missing[GPULAP_UNTIMED_BACKLOG] = 3;
    capture->stream.names_dropped = 7;
    const char *file = fixture_abandon(capture);

    json_t *report = test_report(file, NULL);
    assert_false(test_json_boolean(report, "complete"));
    test_assert_accounted(report);
    assert_int_equal(test_untimed(report, "backlog"), 3);
    assert_int_equal(test_untimed(report, "unfinished"), 2);
    test_assert_contains(fixture_finding(report, "incomplete"), "further losses are unknown");
    test_assert_contains(fixture_finding(report, "names_dropped"), "7 spans");
    const char *text = fixture_text(file, 120, NULL);
    test_assert_contains(text, "3 backlog");
    assert_int_equal(test_count_matches(text, "Stamps run late."), 1);
}

static json_t *report_of_one_span(gpulap_detail detail, gpulap_kind kind, bool is_named)
{
    fixture *capture = fixture_open(NULL);
    capture->stream.detail = detail;
    fixture_run(capture, fixture_site(capture, NULL, SITE(.name = "work", .kind = kind, .is_named = is_named)), 1000);
    return test_report(fixture_end(capture), NULL);
}

static void hints_say_how_to_get_names_and_detail(void **state)
{
    (void)state;
    json_t *report = report_of_one_span(GPULAP_DETAIL_PASS, GPULAP_KIND_GROUP, false);
    test_assert_contains(fixture_finding(report, "unnamed"), "GGML_VK_DEBUG_MARKERS=1");
    test_assert_contains(fixture_finding(report, "more_detail"), "--detail dispatch");
    report = report_of_one_span(GPULAP_DETAIL_SUBMIT, GPULAP_KIND_SUBMIT, false);
    test_assert_contains(fixture_finding(report, "more_detail"), "--detail dispatch");
    assert_null(test_find_finding(report, "unnamed"));
    assert_json_equal(report, "gpu_busy_ns", 1000);
    /* No level shows more of the time between a batch's commands. */
    assert_null(test_find_finding(report_of_one_span(GPULAP_DETAIL_PASS, GPULAP_KIND_SUBMIT, false), "more_detail"));
    report = report_of_one_span(GPULAP_DETAIL_PASS, GPULAP_KIND_DISPATCH, true);
    assert_int_equal(json_array_size(test_json_find(report, "findings")), 0);
}

static void long_list_of_queues_keeps_the_busiest(void **state)
{
    (void)state;
    const char *path = NULL;
    for (uint64_t i = 1; i <= 10; i++) {
        fixture *capture = fixture_open_as(path, "vulkan layer", "vulkan");
        capture->queues[0].name = test_format("lane %d", (int)i);
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job"), 1000 * i);
        path = fixture_end(capture);
    }
    const char *text = fixture_text(path, 120, NULL);
    test_assert_contains(text, "lane 10: busy 10.0us");
    test_assert_contains(text, "lane 3: busy 3.00us");
    test_assert_contains(text, "and 2 more");
    test_assert_lacks(text, "lane 2:");
    assert_int_equal(test_count_matches(fixture_text(path, 120, TEST_LIST("--all")), ": busy"), 10);
}

static void cost_of_timestamps_is_stated_or_unknown(void **state)
{
    (void)state;
    for (int is_measured = 0; is_measured < 2; is_measured++) {
        fixture *capture = fixture_open(NULL);
        capture->stream.detail = GPULAP_DETAIL_DISPATCH;
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "job"), 100000);
        capture->queues[0].stamps = 4;
        capture->queues[0].stamp_cost_ns = is_measured ? 500 : -1;
        const char *text = fixture_text(fixture_end(capture), 120, NULL);
        test_assert_contains(text, is_measured ? "2.00us (2.0% of busy time)" : "cost unknown");
        test_assert_contains(text, "Isolation removes overlap");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_added_up_before_they_are_scaled),
        cmocka_unit_test(unknown_period_gives_no_times_and_says_so),
        cmocka_unit_test(parent_shorter_than_its_child_is_excluded_and_the_child_counts),
        cmocka_unit_test(untimed_child_leaves_self_time_unknown_and_its_own_total_a_bound),
        cmocka_unit_test(child_that_sticks_out_is_flagged_and_both_count),
        cmocka_unit_test(overlapping_spans_are_busy_once_and_flagged),
        cmocka_unit_test(kernel_below_the_resolution_has_a_mean_with_its_error_and_one_sample_no_rank),
        cmocka_unit_test(wrong_clock_rate_found_late_excludes_the_whole_queue),
        cmocka_unit_test(implausible_spans_are_excluded_and_unaligned_ones_count),
        cmocka_unit_test(killed_program_has_its_losses_and_notes_reported),
        cmocka_unit_test(hints_say_how_to_get_names_and_detail),
        cmocka_unit_test(long_list_of_queues_keeps_the_busiest),
        cmocka_unit_test(cost_of_timestamps_is_stated_or_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
