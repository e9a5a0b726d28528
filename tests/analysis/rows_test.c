/* What rows there are, and their figures. */
#include "fixture.h"

static void row_has_exact_statistics_and_nulls_for_what_is_unknown(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *post = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "post");
    const gpulap_path_info *blur =
        fixture_site(capture, post, SITE(.name = "blur", .kind = GPULAP_KIND_DISPATCH, .workgroup_size = {64, 1, 1}));
    const gpulap_workload indirect = {.unknown = 15 << GPULAP_AMOUNT_GRID_X, .amounts = {1}};
    for (uint64_t i = 1; i <= 100; i++) {
        fixture_span(capture, SPAN(blur, 10000 * i, 10010 * i, .workload = &indirect));
    }
    fixture_span(capture, SPAN(blur, 0, 0, .timing = GPULAP_UNTIMED_NOT_RUN, .workload = &indirect));
    json_t *report = test_report(fixture_end(capture), NULL);

    assert_true(test_json_boolean(report, "complete"));
    assert_json_equal(report, "frames", 0);
    assert_json_equal(report, "spans.untimed.pool_exhausted", 0);
    test_assert_accounted(report);
    const json_t *row = test_row(report, "post/blur");
    assert_string_equal(test_json_string(row, "kind"), "dispatch");
    assert_string_equal(test_json_string(row, "api"), "vulkan");
    assert_json_equal(row, "count", 101);
    assert_json_equal(row, "timed", 100);
    assert_json_equal(row, "excluded", 0);
    assert_json_equal(row, "untimed.not_run", 1);
    assert_json_equal(row, "total_ns", 50500);
    assert_json_equal(row, "mean_ns", 505);
    assert_json_equal(row, "median_ns", 505);
    assert_json_equal(row, "p95_ns", 950);
    assert_json_equal(row, "workgroup_size.0", 64);
    assert_json_equal(row, "workload.dispatches", 101);
    assert_json_null(row, "workload.workgroups");
    assert_json_null(row, "workload.grid");
    assert_json_null(row, "per_frame_ns");
    assert_true(json_is_array(test_json_find(row, "members")));

    const json_t *spanless = test_row(report, "post");
    assert_json_equal(spanless, "count", 0);
    assert_json_null(spanless, "total_ns");
    assert_json_null(spanless, "workgroup_size");
    assert_string_equal(test_json_string(row, "parent_key"), test_json_string(spanless, "key"));
}

static void integers_keep_all_their_bits(void **state)
{
    (void)state;
    const uint64_t bytes = ((uint64_t)1 << 60) + 1;
    fixture *capture = fixture_open(NULL);
    const gpulap_workload workload = {.amounts = {[GPULAP_AMOUNT_BYTES] = bytes}};
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_COPY, "copy"), 0, 9, .workload = &workload));
    assert_json_equal(test_row(test_report(fixture_end(capture), NULL), "copy"), "workload.bytes", bytes);
}

static const char *add_blur(const char *file, uint64_t code_hash, uint8_t uuid, uint64_t begin, uint64_t end)
{
    fixture *capture = fixture_open(file);
    capture->device.uuid[0] = uuid;
    const gpulap_site_info blur = {.name = "blur", .kind = GPULAP_KIND_DISPATCH, .code_hash = code_hash};
    fixture_span(capture, SPAN(fixture_site(capture, NULL, blur), begin, end, PLAIN));
    return fixture_end(capture);
}

static void streams_on_one_device_share_rows_and_busy_time(void **state)
{
    (void)state;
    json_t *report = test_report(add_blur(add_blur(NULL, 7, 1, 50, 150), 7, 1, 0, 100), NULL);
    assert_string_equal(fixture_row_names(report), "blur");
    assert_json_equal(report, "rows.0.total_ns", 200);
    assert_json_equal(report, "gpu_busy_ns", 150);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 1);
}

static void each_physical_device_has_its_own_rows(void **state)
{
    (void)state;
    json_t *report = test_report(add_blur(add_blur(NULL, 7, 1, 0, 100), 7, 2, 0, 900), NULL);
    assert_json_equal(report, "rows.0.mean_ns", 100);
    assert_json_equal(report, "rows.1.mean_ns", 900);
    assert_json_equal(report, "rows.1.device", 1);
    assert_json_equal(report, "devices.0.busy_ns", 100);
    assert_json_equal(report, "gpu_busy_ns", 1000);
}

static void key_follows_the_code_and_not_the_run(void **state)
{
    (void)state;
    const char *both = add_blur(add_blur(NULL, 8, 1, 0, 10), 7, 1, 10, 99);
    json_t *report = test_report(both, NULL);
    assert_string_equal(test_json_string(report, "rows.0.key"),
                        test_json_string(test_report(add_blur(NULL, 7, 2, 5, 6), NULL), "rows.0.key"));
    assert_string_not_equal(test_json_string(report, "rows.0.key"), test_json_string(report, "rows.1.key"));
    assert_int_equal(test_count_matches(fixture_text(both, 80, NULL), "blur #"), 2);
}

static void chunks_out_of_time_order_give_an_exact_union(void **state)
{
    (void)state;
    fixture *streams[2] = {fixture_open(NULL)};
    gpulap_writer_flush(streams[0]->writer, 0);
    streams[1] = fixture_open(streams[0]->file_path);
    const gpulap_path_info *jobs[] = {fixture_path(streams[0], NULL, GPULAP_KIND_DISPATCH, "a"),
                                      fixture_path(streams[1], NULL, GPULAP_KIND_DISPATCH, "b")};
    for (uint64_t chunk = 0; chunk < 20; chunk++) {
        for (uint64_t i = 0; i < 1000; i++) {
            uint64_t begin = (chunk / 2 * 1000 + i) * 100 + chunk % 2 * 20;
            fixture_span(streams[chunk % 2], SPAN(jobs[chunk % 2], begin, begin + 30, PLAIN));
        }
        gpulap_writer_flush(streams[chunk % 2]->writer, 0);
    }
    fixture_end(streams[1]);
    json_t *report = test_report(fixture_end(streams[0]), NULL);
    assert_json_equal(report, "gpu_busy_ns", 10000 * 50);
    assert_json_equal(report, "devices.0.idle_ns", 9999 * 50);
    assert_json_equal(report, "devices.0.queues.0.busy_ns", 10000 * 30);
    assert_false(test_json_boolean(report, "devices.0.approximate"));
    assert_false(fixture_has_flag(test_row(report, "a"), "overlapped"));
}

static void label_across_submits_is_not_busy_in_its_gaps(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *outer = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "outer");
    const gpulap_path_info *label = fixture_path(capture, outer, GPULAP_KIND_SCOPE, "label");
    const gpulap_path_info *job = fixture_path(capture, label, GPULAP_KIND_DISPATCH, "job");
    const gpulap_path_info *submit = fixture_path(capture, NULL, GPULAP_KIND_SUBMIT, "submit");
    fixture_span(capture, SPAN(job, 10, 100, .parent_link = 2));
    fixture_span(capture, SPAN(submit, 0, 100, PLAIN));
    fixture_span(capture, SPAN(job, 5010, 5100, .parent_link = 2));
    fixture_span(capture, SPAN(label, 10, 5100, .link = 2, .parent_link = 1, .flags = GPULAP_FLAG_DERIVED));
    fixture_span(capture, SPAN(outer, 10, 5100, .link = 1, .flags = GPULAP_FLAG_DERIVED));
    fixture_span(capture, SPAN(submit, 5000, 5100, PLAIN));
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_CPU, "cpu"), 0, 9000, PLAIN));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "gpu_busy_ns", 200);
    assert_json_equal(report, "devices.0.idle_ns", 4900);
    assert_json_equal(test_row(report, "label"), "total_ns", 5090);
    assert_float_equal(test_json_number(test_row(report, "label"), "share"), 0.9, 1e-6);
    assert_float_equal(test_json_number(test_row(report, "outer"), "share"), 0.9, 1e-6);
    assert_json_equal(test_row(report, "submit"), "self_ns", 20);
    assert_false(fixture_has_flag(test_row(report, "submit"), "overlapped"));
    assert_json_null(test_row(report, "cpu"), "share");
}

static void group_lists_its_members_and_a_label_shares_it(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *label = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "bloom");
    const gpulap_path_info *group = fixture_path(capture, NULL, GPULAP_KIND_GROUP, "blur + tone");
    const gpulap_site_info blur = {.name = "blur", .kind = GPULAP_KIND_DISPATCH, .workgroup_size = {8, 8, 1}};
    const gpulap_member members[] = {{fixture_site(capture, label, blur), 3},
                                     {fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "tone"), 1}};
    for (uint64_t i = 0; i < 2; i++) {
        fixture_span(capture, SPAN(label, 0, 0, .timing = GPULAP_UNTIMED_SHARED));
        fixture_span(capture, SPAN(group, i * 100, i * 100 + 80, .members = members, .member_count = 2));
    }
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_string_equal(fixture_row_names(report), "blur + tone bloom");
    assert_json_equal(report, "rows.0.total_ns", 160);
    assert_json_equal(report, "rows.0.members.0.count", 6);
    assert_json_equal(report, "rows.0.members.0.workgroup_size.1", 8);
    assert_string_equal(test_json_string(report, "rows.0.members.0.path.0"), "bloom");
    assert_json_null(report, "rows.1.total_ns");
    assert_string_equal(test_json_string(report, "rows.1.shares_group_key"), test_json_string(report, "rows.0.key"));
    const char *text = fixture_text(file, 80, NULL);
    test_assert_contains(text, "members: 3x bloom/blur (size 8x8), 1x tone");
    test_assert_contains(text, "shares blur + tone");
    assert_string_equal(fixture_row_names(test_report(file, TEST_LIST("--filter", "t?ne"))), "blur + tone");
}

static void work_after_the_last_frame_is_in_totals_only(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *scene = fixture_path(capture, NULL, GPULAP_KIND_RENDER_PASS, "scene");
    for (int64_t frame = 1; frame <= 10; frame++) {
        fixture_run(capture, scene, 500000);
        fixture_run(capture, scene, 500000);
        fixture_frame(capture, frame * 16000000 + (frame >= 7 ? 20000000 : 0));
    }
    fixture_run(capture, scene, 9000000);
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_equal(report, "frames", 10);
    assert_json_equal(report, "rows.0.total_ns", 19000000);
    assert_json_equal(report, "rows.0.per_frame_ns", 1000000);
    assert_float_equal(test_json_number(report, "rows.0.calls_per_frame"), 2, 0);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", 1000000);
    assert_json_equal(report, "frame_times.count", 9);
    test_assert_contains(fixture_text(file, 80, NULL), "median 16.0ms, p95 36.0ms, max 36.0ms (frame 7)");
}

static void slow_first_call_is_shown_apart_and_stays_in_the_total(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *cold = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "cold");
    const gpulap_path_info *even = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "even");
    for (int i = 0; i < 10; i++) {
        fixture_run(capture, cold, i ? 100000 : 5000000);
        fixture_run(capture, even, 100000);
    }
    const char *file = fixture_end(capture);
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "cold"), "total_ns", 5900000);
    assert_json_equal(test_row(report, "cold"), "slow_first_call.later_mean_ns", 100000);
    assert_json_null(test_row(report, "even"), "slow_first_call");
    test_assert_contains(fixture_text(file, 80, NULL), "first call 5.00ms, then mean 100us");
}

static void long_capture_reads_the_same_through_its_second_thread(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *group = fixture_path(capture, NULL, GPULAP_KIND_GROUP, "group");
    const gpulap_member members[] = {{fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "a"), 1},
                                     {fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "b"), 2},
                                     {fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "c"), 3}};
    for (uint64_t i = 0; i < 60000; i++) {
        const gpulap_workload workload = {.amounts = {[GPULAP_AMOUNT_ITEMS] = i}};
        fixture_span(capture,
                     SPAN(group, 100 * i, 100 * i + 50, .workload = &workload, .members = members, .member_count = 3));
        if (i % 100 == 99) {
            fixture_frame(capture, 100 * (int64_t)i);
        }
        if (i == 30000) {
            gpulap_writer_note(capture->writer, &(gpulap_note){.id = "halfway", .message = "So far, so good."});
        }
    }
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "frames", 600);
    assert_json_equal(test_row(report, "group"), "per_frame_ns", 5000);
    assert_json_equal(test_row(report, "group"), "workload.items", 60000LL * 59999 / 2);
    assert_json_equal(test_row(report, "group"), "members.2.count", 180000);
    assert_string_equal(fixture_finding(report, "halfway"), "So far, so good.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_has_exact_statistics_and_nulls_for_what_is_unknown),
        cmocka_unit_test(integers_keep_all_their_bits),
        cmocka_unit_test(streams_on_one_device_share_rows_and_busy_time),
        cmocka_unit_test(each_physical_device_has_its_own_rows),
        cmocka_unit_test(key_follows_the_code_and_not_the_run),
        cmocka_unit_test(chunks_out_of_time_order_give_an_exact_union),
        cmocka_unit_test(label_across_submits_is_not_busy_in_its_gaps),
        cmocka_unit_test(group_lists_its_members_and_a_label_shares_it),
        cmocka_unit_test(work_after_the_last_frame_is_in_totals_only),
        cmocka_unit_test(slow_first_call_is_shown_apart_and_stays_in_the_total),
        cmocka_unit_test(long_capture_reads_the_same_through_its_second_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
