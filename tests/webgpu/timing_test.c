/* Right use of the WebGPU recorder gives right numbers. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static void scopes_nest_on_encoders_and_in_passes(void **state)
{
    test_capture capture = PLAY(state, "nest");
    const json_t *report = capture.report;
    const char *in_pass = has_late_timestamps(report) ? "unsupported" : NULL;
    assert_spans(report, "start", 4, NULL);
    assert_spans(report, "world", 4, NULL);
    assert_spans(report, "world/physics", 4, NULL);
    assert_spans(report, "world/physics/cloth", 4, in_pass);
    assert_spans(report, "world/sky", 4, NULL);
    assert_spans(report, "world/sky/clouds", 4, in_pass);
    assert_int_equal(test_json_integer(report, "spans.requested"), 24);
    assert_int_equal(test_json_integer(report, "frames"), 4);
    assert_string_equal(test_json_string(test_row(report, "start"), "kind"), "tag");
    assert_string_equal(test_json_string(test_row(report, "sky"), "kind"), "render_pass");
    test_assert_contains(test_json_string(test_row(report, "world"), "file"), "timing.c");
    test_assert_contains(capture.run.out, test_format("adapter: %s\n", test_json_string(report, "devices.0.name")));
    test_assert_contains(capture.run.out, "debug groups: 4\n");
    test_assert_lacks(capture.run.out, "error");
}

static void passes_have_their_workload_and_workgroup_size(void **state)
{
    test_capture capture = PLAY(state, "nest", "no-groups");
    const json_t *report = capture.report;
    assert_int_equal(row_integer(report, "physics", "workload.dispatches"), 4 * 2);
    assert_int_equal(row_integer(report, "physics", "workload.workgroups"), 4 * 16);
    assert_int_equal(row_integer(report, "physics", "workgroup_size.0"), 32); /* from a pipeline constant */
    assert_int_equal(row_integer(report, "physics", "workgroup_size.1"), 2);
    assert_string_equal(test_json_string(test_row(report, "physics"), "members.0.name"), "spin");
    assert_int_equal(row_integer(report, "cloth", "workload.bytes"), 4 * 1000);
    assert_int_equal(row_integer(report, "sky", "workload.draws"), 4 * 2);
    assert_int_equal(row_integer(report, "sky", "workload.vertices"), 4 * 12);
    assert_int_equal(row_integer(report, "world", "workload.dispatches"), 4 * 2);
    assert_unknown(report, "world", "workload.copies");
    assert_int_equal(row_integer(report, "physics", "workload.copies"), 0);
    test_assert_contains(capture.run.out, "debug groups: 0\n");
}

static void work_that_gpulap_cannot_see_is_unknown(void **state)
{
    const json_t *report = PLAY(state, "unseen-work").report;
    assert_int_equal(row_integer(report, "wrapped", "workload.dispatches"), 1);
    assert_unknown(report, "plain", "workload.dispatches");
    assert_unknown(report, "mixed", "workload.dispatches");
    assert_unknown(report, "mixed", "workgroup_size");
    assert_int_equal(row_integer(report, "indirect", "workload.dispatches"), 1);
    assert_unknown(report, "indirect", "workload.workgroups");
    assert_int_equal(row_integer(report, "indirect draws", "workload.draws"), 2);
    assert_unknown(report, "indirect draws", "workload.vertices");
    assert_unknown(report, "bundles", "workload.draws");
    assert_unknown(report, "all", "workload.dispatches");

    report = PLAY(state, "unseen-work", "no-promise").report;
    assert_unknown(report, "mixed", "workload.dispatches");
    assert_unknown(report, "wrapped", "workload.dispatches");
    assert_int_equal(row_integer(report, "wrapped", "workgroup_size.0"), 32);
}

/* The least of ten frames, with wide bounds, since a software driver shares its cores. */
static void assert_tenfold(const json_t *report, const char *light, const char *heavy, double least, double most)
{
    double ratio = (double)row_integer(report, heavy, "min_ns") / (double)row_integer(report, light, "min_ns");
#ifndef GPULAP_TEST_GPU
    least /= 3;
    most *= 5;
#endif
    if (ratio < least || ratio > most) {
        TEST_FAIL("%s took %.2f times as long as %s", heavy, ratio, light);
    }
}

static void assert_scales(test_capture capture)
{
    const json_t *report = capture.report;
    assert_tenfold(report, "1x", "10x", 7, 12);
    assert_tenfold(report, "1x/pass", "10x/pass", 7, 12);
    assert_tenfold(report, "few", "many", 3, 12);
    /* Late stamps keep the ratio, but account for next to none of the time that the host waited. */
    int64_t waited_ns = strtoll(strstr(capture.run.out, "waited: ") + strlen("waited: "), NULL, 10);
    assert_in_range(row_integer(report, "10x/pass", "min_ns"), waited_ns / 20, waited_ns);
}

static void ten_times_the_work_takes_ten_times_as_long(void **state)
{
    test_capture capture = PLAY(state, "scale");
    assert_scales(capture);
    if (has_late_timestamps(capture.report)) {
        assert_spans(capture.report, "10x/pass/inside", 10, "unsupported");
    } else {
        assert_tenfold(capture.report, "1x/pass/inside", "10x/pass/inside", 7, 12);
    }
}

static void scopes_are_derived_where_only_passes_can_be_stamped(void **state)
{
    test_capture capture = PLAY(state, "scale", "passes-only");
    assert_scales(capture);
    assert_true(test_json_has_string(test_json_find(test_row(capture.report, "10x"), "flags"), "derived"));
    assert_int_equal(row_integer(capture.report, "10x", "total_ns"),
                     row_integer(capture.report, "10x/pass", "total_ns"));
    assert_spans(capture.report, "10x/pass/inside", 10, "unsupported");
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 10 * 6);
}

static void late_resolves_give_the_same_times(void **state)
{
    assert_scales(PLAY(state, "scale", "late"));
}

static void device_without_timestamps_is_quiet(void **state)
{
    test_capture capture = PLAY(state, "nest", "no-features");
    assert_int_equal(test_untimed(capture.report, "unsupported"), 24);
    assert_int_equal(test_json_integer(capture.report, "timestamps.count"), 0);
    assert_non_null(test_find_finding(capture.report, "no_timestamp_query"));
    test_assert_lacks(capture.run.out, "error");
}

static void standard_webgpu_is_timed_only_with_a_known_period(void **state)
{
    const json_t *report = play_program(state, "bin/webgpu-standard-scenes", TEST_LIST("nest", "period")).report;
    assert_spans(report, "start", 4, NULL);
    assert_spans(report, "world", 4, NULL);
    assert_spans(report, "world/physics", 4, NULL);
    assert_spans(report, "world/physics/cloth", 4, "unsupported");

    report = play_program(state, "bin/webgpu-standard-scenes", TEST_LIST("nest")).report;
    assert_spans(report, "world/physics", 4, "unknown_period");
    test_assert_contains(test_json_string(test_find_finding(report, "no_period_given"), "message"), "period_ns");
}

static void parent_owns_passes_on_several_encoders(void **state)
{
    const json_t *report = PLAY(state, "cross-encoders").report;
    assert_spans(report, "lighting", 1, NULL);
    assert_spans(report, "lighting/direct", 1, NULL);
    assert_spans(report, "lighting/bounce", 1, NULL);
    assert_true(row_integer(report, "lighting", "total_ns") > row_integer(report, "direct", "total_ns"));
}

static void programs_own_timestamps_still_work(void **state)
{
    test_capture capture = PLAY(state, "own-timestamps");
    test_assert_contains(capture.run.out, "own timestamps: written");
    assert_spans(capture.report, "own", 1, "app_owned");
    assert_spans(capture.report, "ours", 1, NULL);
}

static void pipeline_is_never_taken_for_another(void **state)
{
    const json_t *report = PLAY(state, "pipelines").report;
    assert_spans(report, "described", 20, NULL);
    assert_int_equal(row_integer(report, "described", "workgroup_size.1"), 4);
    test_assert_contains(test_json_string(test_row(report, "described"), "members.0.name"), "only#");
    assert_spans(report, "undescribed", 20, NULL);
    assert_unknown(report, "undescribed", "workgroup_size");
    assert_unknown(report, "unknown module", "workgroup_size");
    const char *findings = test_keep(json_dumps(test_json_find(report, "findings"), 0));
    assert_int_equal(test_count_matches(findings, "is unknown: its shader module was not made"), 1);
}

static void cpp_scopes_end_with_their_blocks(void **state)
{
    const json_t *report = play_program(state, "bin/webgpu-guards", TEST_LIST("guards")).report;
    assert_spans(report, "outer/light 1/compute pass/inside", 1, NULL);
    assert_int_equal(test_json_integer(report, "spans.timed"), 9);
    assert_int_equal(test_untimed(report, NULL), 0);
}

static void names_can_be_made_at_run_time(void **state)
{
    const json_t *report = PLAY(state, "run-time-names").report;
    for (int i = 0; i < 6; i++) {
        assert_spans(report, test_format(i < 3 ? "cascade %d" : "%041d", i), 2, NULL);
    }
}

static void names_that_are_not_utf8_do_no_harm(void **state)
{
    const json_t *report = PLAY(state, "odd-names").report;
    assert_int_equal(test_json_integer(report, "spans.timed"), 7 * 3);
    assert_spans(report, "\xe5\xbd\xb1/compute pass", 1, NULL);
    assert_false(test_json_boolean(test_row(report, "compute pass"), "named"));
}

static void a_hundred_thousand_scopes_in_a_frame_are_all_timed(void **state)
{
    assert_spans(PLAY(state, "many-scopes").report, "one of many", 100000, NULL);
}

static void scopes_past_the_cap_are_counted(void **state)
{
    const json_t *report = PLAY(state, "many-scopes", "capped").report;
    assert_int_equal(test_json_integer(report, "spans.timed"), 4096);
    assert_int_equal(test_untimed(report, "pool_exhausted"), 100000 - 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(scopes_nest_on_encoders_and_in_passes),
        TEST_ON_ONE_DRIVER(passes_have_their_workload_and_workgroup_size),
        TEST_ON_ONE_DRIVER(work_that_gpulap_cannot_see_is_unknown),
        TEST_ON_EACH_DRIVER(ten_times_the_work_takes_ten_times_as_long),
        TEST_ON_EACH_DRIVER(scopes_are_derived_where_only_passes_can_be_stamped),
        TEST_ON_ONE_DRIVER(late_resolves_give_the_same_times),
        TEST_ON_EACH_DRIVER(device_without_timestamps_is_quiet),
        TEST_ON_EACH_DRIVER(standard_webgpu_is_timed_only_with_a_known_period),
        TEST_ON_ONE_DRIVER(parent_owns_passes_on_several_encoders),
        TEST_ON_EACH_DRIVER(programs_own_timestamps_still_work),
        TEST_ON_ONE_DRIVER(pipeline_is_never_taken_for_another),
        TEST_ON_ONE_DRIVER(cpp_scopes_end_with_their_blocks),
        TEST_ON_ONE_DRIVER(names_can_be_made_at_run_time),
        TEST_ON_ONE_DRIVER(names_that_are_not_utf8_do_no_harm),
        TEST_ON_ONE_DRIVER(a_hundred_thousand_scopes_in_a_frame_are_all_timed),
        TEST_ON_EACH_DRIVER(scopes_past_the_cap_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
