/* Each finding about speed, on a capture that deserves it and on one that only looks alike. */
#include "../analysis/fixture.h"

#define US 1000ULL
#define MS 1000000ULL

static fixture *open_gpu(void)
{
    fixture *capture = fixture_open_as(NULL, "vulkan layer", "vulkan");
    capture->device.subgroup_size = 32;
    capture->device.max_workgroup_invocations = 1024;
    capture->device.compute_units = 100;
    return capture;
}

static const gpulap_path_info *kernel(fixture *capture, const char *name, uint32_t size)
{
    return fixture_site(
        capture, NULL,
        SITE(.name = name, .kind = GPULAP_KIND_DISPATCH, .is_named = true, .workgroup_size = {size, 1, 1}));
}

static void dispatch(fixture *capture, const gpulap_path_info *path, uint64_t workgroups, uint64_t time_ns, int count)
{
    gpulap_workload workload = {.amounts = {[GPULAP_AMOUNT_DISPATCHES] = 1, [GPULAP_AMOUNT_WORKGROUPS] = workgroups}};
    for (int i = 0; i < count; i++) {
        fixture_span(capture, SPAN(path, capture->next_ticks, capture->next_ticks + time_ns, .workload = &workload));
    }
}

static json_t *report_of(fixture *capture)
{
    return test_report(fixture_end(capture), NULL);
}

static const char *ids_of(const json_t *report)
{
    const json_t *findings = test_json_find(report, "findings");
    const char *ids = "";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        ids = test_format("%s%s%s", ids, i ? " " : "", test_json_string(json_array_get(findings, i), "id"));
    }
    return ids;
}

static void idle_lanes_are_ranked_by_their_time_and_cheap_rows_are_left_alone(void **state)
{
    (void)state;
    fixture *capture = open_gpu();
    dispatch(capture, kernel(capture, "odd", 100), 5000, 10 * MS, 3);
    dispatch(capture, kernel(capture, "single", 1), 5000, 5 * MS, 3);
    dispatch(capture, kernel(capture, "cheap", 1), 5000, 20 * US, 3);
    dispatch(capture, kernel(capture, "good", 96), 5000, 10 * MS, 3);
    json_t *report = report_of(capture);
    assert_string_equal(ids_of(report), "small_workgroup small_workgroup");
    assert_string_equal(test_json_string(report, "findings.0.key"),
                        test_json_string(test_row(report, "single"), "key"));
    assert_string_equal(test_json_string(report, "findings.0.kind"), "speed");
    test_assert_contains(test_json_string(report, "findings.0.message"), "96.9% of them are idle");
    test_assert_contains(test_json_string(report, "findings.1.message"), "Try a workgroup size of 128");
    assert_in_range(test_json_integer(report, "findings.1.stake_ns"), 6 * MS, 7 * MS);
}

static void suggested_size_keeps_within_the_limit(void **state)
{
    (void)state;
    fixture *capture = open_gpu();
    capture->device.max_workgroup_invocations = 100;
    dispatch(capture, kernel(capture, "odd", 100), 5000, MS, 3);
    test_assert_contains(fixture_finding(report_of(capture), "small_workgroup"), "Try a workgroup size of 96");
}

static void kernel_under_many_labels_gets_one_finding(void **state)
{
    (void)state;
    fixture *capture = open_gpu();
    const gpulap_site_info site = *kernel(capture, "single", 1)->site;
    for (int i = 0; i < 100; i++) {
        const gpulap_path_info *label = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, test_format("layer %d", i));
        dispatch(capture, fixture_site(capture, label, site), 5000, MS, 1);
    }
    assert_string_equal(ids_of(report_of(capture)), "small_workgroup");
}

static void small_grid_tiny_dispatches_and_copies_are_found_on_hardware_only(void **state)
{
    (void)state;
    for (int is_software = 0; is_software < 2; is_software++) {
        fixture *capture = open_gpu();
        capture->device.is_software = is_software;
        dispatch(capture, kernel(capture, "reduce", 256), 4, MS, 2);
        dispatch(capture, kernel(capture, "add", 256), 4, 3 * US, 1000);
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_COPY, "upload"), 6 * MS);
        json_t *report = report_of(capture);
        assert_string_equal(ids_of(report), is_software ? "" : "copies_dominate small_grid tiny_dispatches");
        if (!is_software) {
            test_assert_contains(fixture_finding(report, "small_grid"),
                                 "\"reduce\" runs a grid of 4 on a device with 100");
            test_assert_contains(fixture_finding(report, "tiny_dispatches"), "1,000 dispatches take 3.00us each");
        }
    }
}

static void small_grids_that_run_side_by_side_on_two_queues_get_no_advice(void **state)
{
    (void)state;
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        fixture *capture = open_gpu();
        const gpulap_path_info *half = kernel(capture, "half", 256);
        gpulap_workload workload = {.amounts = {[GPULAP_AMOUNT_DISPATCHES] = 1, [GPULAP_AMOUNT_WORKGROUPS] = 50}};
        uint64_t begin = is_parallel ? MS : 2 * MS;
        fixture_span(capture, SPAN(half, MS, 2 * MS, .workload = &workload));
        fixture_span(capture, SPAN(half, begin, begin + MS, .workload = &workload, .queue = &capture->queues[1]));
        const char *path = fixture_end(capture);
        assert_string_equal(ids_of(test_report(path, NULL)), is_parallel ? "" : "small_grid");
        const char *text = fixture_text(path, 200, NULL);
        test_assert_contains(text, is_parallel ? " 200% " : " 100% ");
        assert_int_equal(test_count_matches(text, "Queues ran at the same time"), is_parallel);
    }
}

typedef enum gap_cause {
    SLOW_HOST,
    VSYNC,
    SEMAPHORE,
    OTHER_QUEUE
} gap_cause;

static json_t *report_with_gaps(gap_cause cause)
{
    fixture *capture = open_gpu();
    const gpulap_path_info *step = kernel(capture, "step", 64);
    uint64_t period_ns = cause == VSYNC ? 16667 * US : 15 * MS;
    for (uint64_t begin = period_ns; begin < 50 * period_ns; begin += period_ns) {
        int64_t submit_ns = (int64_t)(cause == SEMAPHORE ? begin - period_ns : begin);
        fixture_span(capture, SPAN(step, begin, begin + 7 * MS, .submit_ns = submit_ns));
        if (cause == OTHER_QUEUE) {
            fixture_span(capture, SPAN(step, begin + 7 * MS, begin + 14 * MS, .submit_ns = submit_ns + 7000000,
                                       .queue = &capture->queues[1]));
        }
        fixture_frame(capture, (int64_t)begin);
    }
    return report_of(capture);
}

static void only_a_late_submit_is_blamed_on_the_cpu(void **state)
{
    (void)state;
    test_assert_contains(fixture_finding(report_with_gaps(SLOW_HOST), "waits_for_cpu"), "48 times it ran out of work");
    assert_string_equal(ids_of(report_with_gaps(VSYNC)), "");
    assert_string_equal(ids_of(report_with_gaps(SEMAPHORE)), "");
    assert_string_equal(ids_of(report_with_gaps(OTHER_QUEUE)), "");
}

static void one_long_pause_is_no_steady_wait(void **state)
{
    (void)state;
    fixture *capture = open_gpu();
    const gpulap_path_info *step = kernel(capture, "step", 64);
    for (int i = 0; i < 50; i++) {
        uint64_t begin = capture->next_ticks + (i == 1 ? 90 * MS : 20 * US);
        fixture_span(capture, SPAN(step, begin, begin + MS, .submit_ns = (int64_t)begin));
    }
    assert_string_equal(ids_of(report_of(capture)), "");
}

/* 100 frames of 3 ms, in one of which the shadows or the host take 40 ms more. */
static json_t *report_with_slow_frame(int slow_frame, bool is_on_gpu)
{
    fixture *capture = open_gpu();
    const gpulap_path_info *shadows = kernel(capture, "shadows", 64);
    const gpulap_path_info *light = kernel(capture, "light", 64);
    for (int frame = 1; frame <= 100; frame++) {
        capture->next_ticks += frame == slow_frame && !is_on_gpu ? 40 * MS : 0;
        dispatch(capture, shadows, 5000, frame == slow_frame && is_on_gpu ? 41 * MS : MS, 1);
        dispatch(capture, light, 5000, 2 * MS + (uint64_t)frame * 37 % 11 * US, 1);
        fixture_frame(capture, (int64_t)capture->next_ticks);
    }
    return report_of(capture);
}

static void spike_names_the_row_that_grew_or_says_that_none_did(void **state)
{
    (void)state;
    json_t *report = report_with_slow_frame(60, true);
    assert_string_equal(ids_of(report), "frame_spike");
    test_assert_contains(fixture_finding(report, "frame_spike"), "Frame 60 had 40.0ms more");
    test_assert_contains(fixture_finding(report, "frame_spike"), "What grew: \"shadows\" 41.0ms (usually 1.00ms).");
    test_assert_contains(fixture_finding(report_with_slow_frame(60, false), "frame_spike"), "look on the CPU");
    assert_string_equal(ids_of(report_with_slow_frame(0, true)), "");
}

static void slow_start_is_warm_up_with_frames_or_without(void **state)
{
    (void)state;
    json_t *report = report_with_slow_frame(2, true);
    assert_string_equal(ids_of(report), "warm_up");
    test_assert_contains(fixture_finding(report, "warm_up"), "\"shadows\" 43.0ms (usually 3.00ms)");

    fixture *capture = open_gpu();
    const gpulap_path_info *step = kernel(capture, "step", 64);
    dispatch(capture, step, 5000, 30 * MS, 1);
    dispatch(capture, step, 5000, MS, 20);
    test_assert_contains(fixture_finding(report_of(capture), "warm_up"), "First calls took 29.0ms more");
}

static void lost_times_and_costly_stamps_are_warnings(void **state)
{
    (void)state;
    fixture *capture = open_gpu();
    const gpulap_path_info *step = kernel(capture, "step", 64);
    capture->queues[0].stamps = 5000;
    capture->queues[0].stamp_cost_ns = 1000;
    dispatch(capture, step, 5000, MS, 9);
    fixture_span(capture, SPAN(step, 0, 0, .timing = GPULAP_UNTIMED_STALE));
    json_t *report = report_of(capture);
    assert_string_equal(ids_of(report), "costly_timestamps untimed");
    test_assert_contains(fixture_finding(report, "untimed"), "1 span (10.0%) could not be timed, most as stale");
}

static void draws_that_only_their_pass_can_time_are_no_loss(void **state)
{
    (void)state;
    for (int pass_is_timed = 0; pass_is_timed < 2; pass_is_timed++) {
        fixture *capture = open_gpu();
        const gpulap_path_info *pass = fixture_path(capture, NULL, GPULAP_KIND_RENDER_PASS, "sprites");
        fixture_span(capture, SPAN(fixture_path(capture, pass, GPULAP_KIND_DRAW, "stars"), 0, 0,
                                   .timing = GPULAP_UNTIMED_UNSUPPORTED));
        fixture_span(capture, SPAN(pass, 0, MS, .timing = pass_is_timed ? GPULAP_TIMED : GPULAP_UNTIMED_UNSUPPORTED));
        json_t *report = report_of(capture);
        assert_string_equal(ids_of(report), pass_is_timed ? "" : "untimed");
        assert_json_equal(report, "spans.requested", 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_lanes_are_ranked_by_their_time_and_cheap_rows_are_left_alone),
        cmocka_unit_test(suggested_size_keeps_within_the_limit),
        cmocka_unit_test(kernel_under_many_labels_gets_one_finding),
        cmocka_unit_test(small_grid_tiny_dispatches_and_copies_are_found_on_hardware_only),
        cmocka_unit_test(small_grids_that_run_side_by_side_on_two_queues_get_no_advice),
        cmocka_unit_test(only_a_late_submit_is_blamed_on_the_cpu),
        cmocka_unit_test(one_long_pause_is_no_steady_wait),
        cmocka_unit_test(spike_names_the_row_that_grew_or_says_that_none_did),
        cmocka_unit_test(slow_start_is_warm_up_with_frames_or_without),
        cmocka_unit_test(lost_times_and_costly_stamps_are_warnings),
        cmocka_unit_test(draws_that_only_their_pass_can_time_are_no_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
