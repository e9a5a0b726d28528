/* Where rows get their names, their nesting and their pipeline's identity. */
#include "harness.h"

#include <string.h>

static void pipelines_and_passes_take_the_best_name_that_they_have(void **state)
{
    recording capture = RECORD("object_names");
    assert_timed(&capture, "pipeline name", "dispatch", 1);
    assert_timed(&capture, "\"größer\"\t<b>%s\\", "dispatch", 1);
    assert_timed(&capture, "module name", "dispatch", 1);
    assert_null(test_find_row(capture.report, "hidden module"));
    assert_timed(&capture, "pass name", "render_pass", 1);
    const span *unnamed =
        first_span(&capture, row_name(assert_timed(&capture, "framebuffer name", "render_pass", 1))) + 1;
    assert_int_equal(unnamed->kind, GPULAP_KIND_RENDER_PASS);
    test_assert_contains(unnamed->name, "48x32");
}

static void unnamed_pipeline_has_the_same_name_on_every_run(void **state)
{
    recording first = RECORD("nameless");
    recording second = RECORD("nameless", .detail = "dispatch");
    const json_t *row = only_row(&first, "dispatch");
    assert_memory_equal(row_name(row), "main", strlen("main"));
    assert_true(strlen(row_name(row)) > strlen("main") + 3);
    assert_timed(&first, row_name(row), "dispatch", 2);
    assert_timed(&second, row_name(row), "dispatch", 2);
    assert_string_equal(test_json_string(only_row(&second, "dispatch"), "key"), test_json_string(row, "key"));
}

static void workgroup_size_follows_specialization_constants(void **state)
{
    recording capture = RECORD("workgroup_sizes");
    assert_workgroup_size(test_row(capture.report, "default"), 4, 2, 1);
    assert_workgroup_size(test_row(capture.report, "x"), 32, 2, 1);
    assert_workgroup_size(test_row(capture.report, "x and y"), 16, 3, 1);
    assert_workgroup_size(test_row(capture.report, "by id"), 8, 2, 5);

    const span *plain = first_span(&capture, "default");
    const span *one = first_span(&capture, "x");
    const span *two = first_span(&capture, "x and y");
    assert_int_equal(one->code_hash, plain->code_hash);
    assert_int_not_equal(first_span(&capture, "by id")->code_hash, plain->code_hash);
    assert_int_equal(plain->specialization_hash, 0);
    assert_int_not_equal(one->specialization_hash, two->specialization_hash);
}

static void assert_covers(const recording *capture, const char *outer, const char *inner)
{
    assert_true(first_span(capture, outer)->begin_ticks <= first_span(capture, inner)->begin_ticks);
    assert_true(first_span(capture, outer)->end_ticks >= first_span(capture, inner)->end_ticks);
}

static void labels_nest_across_command_buffers_submits_and_secondaries(void **state)
{
    for (const char *const *detail = TEST_LIST("pass", "dispatch"); *detail; detail++) {
        recording capture = RECORD("nested_labels", .detail = *detail);
        assert_nothing_untimed(&capture);
        for (const char *const *path = TEST_LIST("frame", "frame/post", "frame/post/horizontal", "frame/post/glow");
             *path; path++) {
            assert_true(has_flag(assert_timed(&capture, *path, "scope", 2), "derived"));
        }
        assert_timed(&capture, "frame/post/horizontal/blur", "dispatch", 2);
        assert_timed(&capture, "frame/post/glow/bloom", "dispatch", 2);
        assert_timed(&capture, "frame/present", "dispatch", 2);
        assert_covers(&capture, "post", "blur");
        assert_covers(&capture, "post", "bloom");
        assert_covers(&capture, "frame", "present");
        assert_true(first_span(&capture, "post")->end_ticks < first_span(&capture, "present")->end_ticks);
        assert_amount(&capture, "frame", GPULAP_AMOUNT_DISPATCHES, 3);
    }
}

static void label_inside_a_group_or_pass_gets_no_time_of_its_own(void **state)
{
    recording capture = RECORD("inner_labels");
    assert_timing(&capture, "in group", GPULAP_UNTIMED_SHARED, 1);
    assert_timing(&capture, "in pass", GPULAP_UNTIMED_SHARED, 1);
    assert_timing(&capture, "empty", GPULAP_UNTIMED_NO_WORK, 1);
    assert_int_equal(test_untimed(capture.report, "shared"), 2);
    assert_int_equal(test_untimed(capture.report, NULL), 3);
    assert_true(json_is_null(json_object_get(test_row(capture.report, "in group"), "median_ns")));
    assert_amount(&capture, row_name(only_row(&capture, "group")), GPULAP_AMOUNT_DISPATCHES, 3);
}

static void dispatch_detail_times_the_label_that_was_inside_a_group(void **state)
{
    recording capture = RECORD("inner_labels", .detail = "dispatch");
    assert_timed(&capture, "in group", "scope", 1);
    assert_timed(&capture, "in group/middle", "dispatch", 1);
    assert_timing(&capture, "empty", GPULAP_UNTIMED_NO_WORK, 1);
    assert_int_equal(test_json_integer(test_row(capture.report, "shadows/in pass/paint"), "count"), 1);
    assert_draws(&capture, "paint", 2);
}

/* Validation would report a label whose begin or end alone was passed on. */
static void labels_of_gpulaps_own_library_make_no_scope(void **state)
{
    recording capture = RECORD("library_labels");
    assert_null(next_span(&capture, "library", NULL));
    assert_timed(&capture, "queue/outer/inner/work", "dispatch", 1);
    assert_timed(&capture, "queue/outer/tail", "dispatch", 1);
    assert_timed(&capture, "queue/tail", "dispatch", 1);
}

static void queue_label_that_is_never_ended_is_one_row(void **state)
{
    recording capture = RECORD("unended_labels");
    assert_timed(&capture, "graph", "scope", 5);
    assert_timed(&capture, "graph/work", "dispatch", 5);
    assert_in_sequence(&capture, "graph");
}

static void queue_label_inside_itself_covers_its_work_until_the_last_end(void **state)
{
    recording capture = RECORD("unended_labels", .variant = "recursive");
    assert_timed(&capture, "graph/work", "dispatch", 9);
    assert_timing(&capture, "work", GPULAP_TIMED, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(pipelines_and_passes_take_the_best_name_that_they_have),
        TEST_ON_EACH_DRIVER(unnamed_pipeline_has_the_same_name_on_every_run),
        TEST_ON_EACH_DRIVER(workgroup_size_follows_specialization_constants),
        TEST_ON_EACH_DRIVER(labels_nest_across_command_buffers_submits_and_secondaries),
        TEST_ON_EACH_DRIVER(label_inside_a_group_or_pass_gets_no_time_of_its_own),
        TEST_ON_EACH_DRIVER(dispatch_detail_times_the_label_that_was_inside_a_group),
        TEST_ON_EACH_DRIVER(labels_of_gpulaps_own_library_make_no_scope),
        TEST_ON_EACH_DRIVER(queue_label_that_is_never_ended_is_one_row),
        TEST_ON_RECENT_DRIVER(queue_label_inside_itself_covers_its_work_until_the_last_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
