/* The inspector's tables hold the figures of the command line. */
#include "opened.h"

#include <string.h>

static void assert_same_json(const json_t *value, const json_t *expected)
{
    assert_string_equal(test_keep(json_dumps(value, DUMP_FLAGS)), test_keep(json_dumps(expected, DUMP_FLAGS)));
}

/* In the form of `gpulap report --json`. */
static json_t *report_of(gpulap_study *study, bool is_flat, const char *sort, const char *filter)
{
    json_t *table = test_keep(gpulap_table_json(study, is_flat, sort, false, filter, 0));
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(json_object_get(table, "lines")); i++) {
        const json_t *ref = test_json_find(table, test_format("lines.%zu.ref", i));
        json_array_append(rows, json_object_get(test_keep(gpulap_line_json(study, ROW_OF(ref))), "row"));
    }
    return with(test_json_find(table, "summary.report"), "rows", rows);
}

/* Ten frames of 1 ms. Frame N has a blur of N times `unit_ns`, which begins 1 us into it. */
static const char *scene_of_frames(uint64_t unit_ns)
{
    fixture *f = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "blur");
    for (uint64_t i = 0; i < 10; i++) {
        uint64_t begin = i * 1000000 + 1000;
        fixture_span(f, SPAN(blur, begin, begin + (i + 1) * unit_ns, .submit_ns = (int64_t)begin - 500));
        fixture_frame(f, (int64_t)(i + 1) * 1000000);
    }
    return fixture_end(f);
}

static void every_view_equals_the_report(void **state)
{
    (void)state;
    const char *path = scene_of_everything();
    opened capture = open_capture(path);
    assert_same_json(report_of(capture.study, false, "share", ""), test_report(path, NULL));
    assert_same_json(report_of(capture.study, true, "p95", ""),
                     test_report(path, TEST_LIST("--flat", "--sort", "p95")));
    assert_same_json(report_of(capture.study, false, "name", "post/t*"),
                     test_report(path, TEST_LIST("--sort", "name", "--filter", "post/t*")));
    test_assert_contains(fixture_text(path, 200, NULL), test_json_string(capture.overview, "summary.title"));
    close_capture(&capture);
}

static void a_stream_without_frames_borrows_them_as_in_the_report(void **state)
{
    (void)state;
    fixture *lead = fixture_open_as(NULL, "vulkan layer", "vulkan");
    for (int64_t i = 1; i <= 4; i++) {
        fixture_frame(lead, i * 10000);
    }
    fixture *borrower = fixture_open_as(fixture_end(lead), "cuda module", "cuda");
    const gpulap_path_info *step = fixture_path(borrower, NULL, GPULAP_KIND_DISPATCH, "step");
    for (uint64_t begin = 1000; begin < 40000; begin += 10000) {
        fixture_span(borrower, SPAN(step, begin, begin + 2000, .submit_ns = (int64_t)begin));
    }
    const char *path = fixture_end(borrower);
    opened capture = open_capture(path);
    json_t *report = report_of(capture.study, false, "share", "");
    assert_json_equal(test_row(report, "step"), "per_frame_ns", 2000);
    assert_same_json(report, test_report(path, NULL));
    close_capture(&capture);
}

static void a_range_of_frames_equals_the_report(void **state)
{
    (void)state;
    const char *path = scene_of_frames(10000);
    opened capture = open_capture(path);
    gpulap_study *range = finish_study(gpulap_study_create_for_frames(capture.study, 3, 5));
    json_t *report = report_of(range, false, "share", "");
    assert_json_equal(test_row(report, "blur"), "total_ns", 120000);
    assert_same_json(report, test_report(path, TEST_LIST("--frames", "3:5")));
    gpulap_study_destroy(range);
    close_capture(&capture);
}

static void a_range_of_time_takes_the_spans_wholly_in_it(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_frames(10000));
    /* It cuts through the blurs of frames 2 and 5. */
    gpulap_study *range = finish_study(gpulap_study_create_for_times(capture.study, 1005000, 4005000));
    json_t *report = report_of(range, false, "share", "");
    assert_json_equal(test_row(report, "blur"), "count", 2);
    assert_json_equal(test_row(report, "blur"), "total_ns", 70000);
    assert_json_null(test_row(report, "blur"), "per_frame_ns");
    assert_json_equal(report, "gpu_busy_ns", 70000);
    assert_json_null(report, "frame_range");
    gpulap_study_destroy(range);

    range = finish_study(gpulap_study_create_for_times(capture.study, 500000, 600000));
    assert_json_equal(report_of(range, false, "share", ""), "spans.requested", 0);
    gpulap_study_destroy(range);
    close_capture(&capture);
}

static void a_range_of_time_keeps_the_children_of_a_parent_that_it_cuts(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_everything());
    gpulap_study *range = finish_study(gpulap_study_create_for_times(capture.study, 950, 3500));
    json_t *report = report_of(range, false, "share", "");
    assert_json_equal(test_row(report, "post/blur"), "total_ns", 2000);
    assert_json_equal(test_row(report, "post"), "count", 0);
    assert_null(test_find_row(report, "tone"));
    gpulap_study_destroy(range);
    close_capture(&capture);
}

static void a_comparison_equals_the_diff(void **state)
{
    (void)state;
    const char *paths[] = {scene_of_frames(10000), scene_of_frames(90000)};
    opened before = open_capture(paths[0]);
    opened after = open_capture(paths[1]);
    json_t *comparison = test_keep(gpulap_comparison_json(before.study, paths[0], after.study, paths[1]));
    test_result diff = fixture_gpulap(120, TEST_LIST("diff", "--json", paths[0], paths[1]));
    assert_same_json(json_object_get(comparison, "report"), test_keep(json_loads(diff.out, 0, NULL)));
    assert_string_equal(test_json_string(comparison, "markdown"),
                        fixture_gpulap(120, TEST_LIST("diff", "--markdown", paths[0], paths[1])).out);
    assert_string_equal(test_json_string(comparison, "lines.0.1.name"), "blur");
    assert_true(test_json_number(comparison, "report.devices.0.total.ratio") > 8);
    close_capture(&before);
    close_capture(&after);
}

static void small_rows_are_folded_and_can_still_be_asked_for(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    for (uint64_t i = 1; i <= 5; i++) {
        fixture_run(f, fixture_path(f, NULL, GPULAP_KIND_DISPATCH, test_format("kernel %d", (int)i)), 1000 * i);
    }
    opened capture = open_capture(fixture_end(f));
    json_t *table = test_keep(gpulap_table_json(capture.study, false, "share", false, "", 2));
    assert_string_equal(test_json_string(table, "lines.0.cells.total"), "5.00us");
    assert_string_equal(test_json_string(table, "lines.2.name"), "(3 more rows)");
    assert_json_null(table, "lines.2.row");
    json_t *span = test_keep(gpulap_tracks_item_json(capture.tracks, gpulap_tracks_hit(capture.tracks, 0, 500, 0)));
    json_t *line = test_keep(gpulap_line_json(capture.study, ROW_OF(json_object_get(span, "row"))));
    assert_string_equal(test_json_string(line, "name"), "kernel 1");
    assert_true(json_is_null(gpulap_line_json(capture.study, NO_ROW)));
    close_capture(&capture);
}

static const char *names_sorted(const opened *capture, const char *sort, bool is_reversed, uint32_t limit)
{
    json_t *table = test_keep(gpulap_table_json(capture->study, false, sort, is_reversed, "", limit));
    const char *names = "";
    for (size_t i = 0; i < json_array_size(json_object_get(table, "lines")); i++) {
        names = test_format("%s%s%s", names, i ? " " : "", test_json_string(table, test_format("lines.%zu.name", i)));
    }
    return names;
}

static void columns_sort_either_way_and_unknown_times_stay_last(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "blur");
    const gpulap_path_info *tone = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "tone");
    const gpulap_path_info *save = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "save");
    const gpulap_path_info *lost = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "lost");
    for (int64_t frame = 1; frame <= 3; frame++) {
        fixture_run(f, blur, 5000);
        fixture_run(f, tone, 1000);
        fixture_run(f, tone, 1000);
        fixture_frame(f, frame * 1000000);
    }
    /* After the last frame. */
    for (int i = 0; i < 10; i++) {
        fixture_run(f, save, 90000);
    }
    fixture_span(f, SPAN(lost, 0, 0, .timing = GPULAP_UNTIMED_STALE));
    opened capture = open_capture(fixture_end(f));
    assert_string_equal(names_sorted(&capture, "total", false, 0), "save blur tone lost");
    assert_string_equal(names_sorted(&capture, "frame_ms", false, 0), "blur tone save lost");
    assert_string_equal(names_sorted(&capture, "frame_calls", false, 0), "tone blur save lost");
    assert_string_equal(names_sorted(&capture, "frame_ms", true, 0), "save tone blur lost");
    assert_string_equal(names_sorted(&capture, "share", true, 0), "tone blur save lost");
    assert_string_equal(names_sorted(&capture, "count", true, 0), "lost blur tone save");
    assert_string_equal(names_sorted(&capture, "name", true, 0), "tone save lost blur");
    assert_string_equal(names_sorted(&capture, "order", true, 0), "lost save tone blur");
    assert_string_equal(names_sorted(&capture, "mean", true, 1), "tone (3 more rows)");
    close_capture(&capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_equals_the_report),
        cmocka_unit_test(a_stream_without_frames_borrows_them_as_in_the_report),
        cmocka_unit_test(a_range_of_frames_equals_the_report),
        cmocka_unit_test(a_range_of_time_takes_the_spans_wholly_in_it),
        cmocka_unit_test(a_range_of_time_keeps_the_children_of_a_parent_that_it_cuts),
        cmocka_unit_test(a_comparison_equals_the_diff),
        cmocka_unit_test(columns_sort_either_way_and_unknown_times_stay_last),
        cmocka_unit_test(small_rows_are_folded_and_can_still_be_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
