/* What the library and the compute APIs add to a report: rates, tags, marks, CPU scopes, launches and long names. */
#include "fixture.h"

#define assert_json_near(value, key, expected)                                                                         \
    assert_float_equal((float)(test_json_number(value, key) / (expected)), 1, 1e-6F)

static void amounts_are_rates_over_the_spans_that_count(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "library", "webgpu");
    capture->queues[0].period_ns = 2;
    const gpulap_path_info *gemm = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "gemm");
    gpulap_workload work = {.amounts = {[GPULAP_AMOUNT_BYTES] = 4000000, 1000, 2000000000}};
    fixture_span(capture, SPAN(gemm, 0, 250000, .workload = &work));
    fixture_span(capture, SPAN(gemm, 250000, 1000000, .workload = &work));
    fixture_span(capture, SPAN(gemm, 0, 0, .workload = &work, .timing = GPULAP_UNTIMED_STALE));
    fixture_span(capture, SPAN(gemm, 1000000, 1000001, .workload = &work, .flags = GPULAP_FLAG_IMPLAUSIBLE));
    const gpulap_path_info *copy = fixture_path(capture, NULL, GPULAP_KIND_COPY, "copy");
    fixture_span(capture,
                 SPAN(copy, 2000000, 2000500, .workload = &(gpulap_workload){.amounts[GPULAP_AMOUNT_BYTES] = 7000}));
    fixture_span(capture,
                 SPAN(copy, 2000500, 2009000, .workload = &(gpulap_workload){.unknown = 1 << GPULAP_AMOUNT_BYTES}));
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_near(test_row(report, "gemm"), "rates.bytes_per_s", 4e9);
    assert_json_near(test_row(report, "gemm"), "rates.items_per_s", 1e6);
    assert_json_near(test_row(report, "gemm"), "rates.flops_per_s", 2e12);
    assert_json_near(test_row(report, "copy"), "rates.bytes_per_s", 7e9);
    assert_json_null(test_row(report, "copy"), "rates.flops_per_s");
    test_assert_contains(fixture_text(file, 200, NULL),
                         "3.81 MiB at 4.00 GB/s, 1000 items at 1.00M items/s, 2.00G flops at 2.00 TFLOP/s");
}

static void whole_names_and_source_lines_show_on_request(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "cuda module", "cuda");
    gpulap_site_info site = {.name = "add",
                             .full_name = "void add<float>(float *)",
                             .kind = GPULAP_KIND_DISPATCH,
                             .is_named = true,
                             .file = "src/\x1b[1mmodel.cu",
                             .line = 12};
    fixture_run(capture, fixture_site(capture, NULL, site), 2000);
    site.full_name = "void add<int>(int *)";
    fixture_run(capture, fixture_site(capture, NULL, site), 1000);
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "plain"), 10);
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_string_equal(fixture_row_names(report), "add add plain");
    assert_string_equal(test_json_string(report, "rows.1.full_name"), "void add<int>(int *)");
    assert_string_equal(test_json_string(report, "rows.2.full_name"), "plain");
    assert_json_equal(report, "rows.0.line", 12);
    assert_string_equal(fixture_row_names(test_report(file, TEST_LIST("--filter", "<int>"))), "add");
    const char *text = fixture_text(file, 120, NULL);
    test_assert_lacks(text, "float");
    test_assert_lacks(text, "model.cu");
    test_assert_contains(fixture_text(file, 120, TEST_LIST("--full-names")), "| void add<float>(float *)\n");
    test_assert_contains(fixture_text(file, 120, TEST_LIST("--source")), "| at src/\\x1b[1mmodel.cu:12\n");
}

static void registers_and_shared_memory_show_and_split_no_row(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "cuda module", "cuda");
    gpulap_site_info site = {.name = "fixed", .kind = GPULAP_KIND_DISPATCH, .registers = 40, .shared_bytes = 2048};
    fixture_run(capture, fixture_site(capture, NULL, site), 2000);
    site.name = "dynamic";
    fixture_run(capture, fixture_site(capture, NULL, site), 100);
    site.shared_bytes = 0;
    fixture_run(capture, fixture_site(capture, NULL, site), 100);
    const char *file = fixture_end(capture);
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "fixed"), "shared_bytes", 2048);
    assert_json_equal(test_row(report, "dynamic"), "count", 2);
    assert_json_equal(test_row(report, "dynamic"), "registers", 40);
    assert_json_null(test_row(report, "dynamic"), "shared_bytes");
    test_assert_contains(fixture_text(file, 120, NULL), "40 regs, 2.00 KiB shared");
}

static void pass_lists_its_pipelines(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "library", "webgpu");
    gpulap_site_info site = {.name = "filter", .kind = GPULAP_KIND_COMPUTE_PASS, .workgroup_size = {8, 8, 1}};
    const gpulap_path_info *pass = fixture_site(capture, NULL, site);
    site.name = "blur";
    site.kind = GPULAP_KIND_DISPATCH;
    gpulap_member member = {fixture_site(capture, pass, site), 2};
    fixture_span(capture, SPAN(pass, 10, 500, .members = &member, .member_count = 1));
    test_assert_contains(fixture_text(fixture_end(capture), 120, NULL), "size 8x8\n  | members: 2x blur (size 8x8)\n");
}

static void parent_of_no_api_is_no_second_api(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "library", "");
    const gpulap_path_info *graph = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "graph");
    capture->device.api = "webgpu";
    fixture_run(capture, fixture_path(capture, graph, GPULAP_KIND_RENDER_PASS, "shadows"), 100);
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_RENDER_PASS, "overlay"), 100);
    test_assert_lacks(fixture_text(fixture_end(capture), 120, NULL), "(webgpu)");
}

static void tags_give_the_times_between_them_and_no_busy_time(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "library", "level_zero");
    const gpulap_path_info *start = fixture_path(capture, NULL, GPULAP_KIND_TAG, "start");
    const gpulap_path_info *done = fixture_path(capture, NULL, GPULAP_KIND_TAG, "done");
    for (uint64_t i = 1; i <= 5; i++) {
        uint64_t done_ticks = i == 5 ? 49000 : 10000 * i + 1000 * i;
        fixture_span(capture, SPAN(start, 10000 * i, 10000 * i, PLAIN));
        fixture_span(capture, SPAN(start, 7, 7, .queue = &capture->queues[1], .timing = GPULAP_UNTIMED_STALE));
        fixture_span(capture,
                     SPAN(done, done_ticks, done_ticks, .timing = i == 4 ? GPULAP_UNTIMED_STALE : GPULAP_TIMED));
    }
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_null(report, "gpu_busy_ns");
    assert_json_equal(test_row(report, "done"), "count", 5);
    assert_int_equal(json_array_size(test_json_find(report, "tag_steps")), 2);
    assert_string_equal(test_json_string(report, "tag_steps.0.to"), "done");
    assert_json_equal(report, "tag_steps.0.count", 3);
    assert_json_equal(report, "tag_steps.0.out_of_order", 1);
    assert_json_equal(report, "tag_steps.1.total_ns", 9000 + 8000 + 7000);
    const char *text = fixture_text(file, 120, NULL);
    test_assert_contains(text, "start -> done: mean 2.00us, median 2.00us, p95 3.00us, 3 times; out of order 1 time");
    test_assert_lacks(text, "0ns");
    test_assert_lacks(text, "busy time unknown");
}

static void named_marks_are_counted_and_are_no_frames(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_site_info *reset = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "reset")->site;
    for (uint64_t frame = 1; frame <= 3; frame++) {
        gpulap_writer_mark(capture->writer, &(gpulap_mark){.site = reset, .frame = frame});
        fixture_frame(capture, 1000 * (int64_t)frame);
    }
    const char *file = fixture_end(capture);
    assert_json_equal(test_report(file, NULL), "frames", 3);
    assert_json_equal(test_report(file, TEST_LIST("--frames", "2-")), "marks.0.count", 2);
    test_assert_contains(fixture_text(file, 120, NULL), "Marks       3x reset");
}

static void cpu_scopes_have_their_own_section_and_no_part_in_gpu_time(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "library", "webgpu");
    const gpulap_queue_info *thread = fixture_thread(capture);
    const gpulap_path_info *update = fixture_path(capture, NULL, GPULAP_KIND_CPU, "update");
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_CPU, "input"), 1, 101, .queue = thread));
    fixture_span(capture, SPAN(fixture_path(capture, update, GPULAP_KIND_CPU, "physics"), 200, 6200, .queue = thread,
                               .parent_link = 1));
    fixture_span(capture, SPAN(update, 200, 9200, .queue = thread, .link = 1));
    fixture_span(capture, SPAN(fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "draw"), 500, 1500, PLAIN));
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_string_equal(fixture_row_names(report), "draw update physics input");
    assert_json_equal(report, "gpu_busy_ns", 1000);
    assert_json_near(test_row(report, "draw"), "share", 1);
    assert_json_null(test_row(report, "update"), "share");
    assert_json_equal(test_row(report, "update"), "self_ns", 3000);
    assert_true(test_json_boolean(report, "devices.1.host"));
    const char *text = fixture_text(file, 120, NULL);
    test_assert_contains(text, "game on Test GPU\n");
    test_assert_contains(text, "\n\nCPU scopes\n");
    test_assert_lacks(text, "Device");
}

static void queue_ticks_give_the_launch_latency(void **state)
{
    (void)state;
    fixture *capture = fixture_open_as(NULL, "opencl layer", "opencl");
    const gpulap_path_info *kernel = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "kernel");
    fixture_span(capture,
                 SPAN(kernel, 9000, 9500, .has_queue_ticks = true, .queued_ticks = 1000, .flushed_ticks = 2000));
    fixture_span(capture,
                 SPAN(kernel, 19000, 19500, .has_queue_ticks = true, .queued_ticks = 11000, .flushed_ticks = 14000));
    fixture_span(capture, SPAN(kernel, 29000, 29500, .has_queue_ticks = true));
    fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_COPY, "fill"), 10);
    const char *file = fixture_end(capture);
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "kernel"), "launch.count", 2);
    assert_json_equal(test_row(report, "kernel"), "launch.queued_to_flushed_ns", 2000);
    assert_json_equal(test_row(report, "kernel"), "launch.flushed_to_start_ns", 6000);
    assert_json_null(test_row(report, "fill"), "launch");
    test_assert_contains(fixture_text(file, 120, NULL), "mean 2.00us from queued to flushed, then 6.00us to the start");
}

static const char *text_of_unnamed(const char *producer, const char *api, gpulap_kind kind, bool is_named, int count)
{
    fixture *capture = fixture_open_as(NULL, producer, api);
    for (int i = 0; i < count; i++) {
        const gpulap_site_info site = {.name = test_format("work %d", i), .kind = kind, .is_named = is_named};
        fixture_run(capture, fixture_site(capture, NULL, site), 1000);
    }
    const char *text = fixture_text(fixture_end(capture), 300, NULL);
    test_assert_lacks(text, "--detail");
    test_assert_lacks(text, "VK_");
    test_assert_lacks(text, "Timestamps");
    return text;
}

static void hints_fit_the_api(void **state)
{
    (void)state;
    test_assert_contains(text_of_unnamed("cuda module", "cuda", GPULAP_KIND_COPY, false, 1), "NVTX");
    test_assert_contains(text_of_unnamed("cuda module", "cuda", GPULAP_KIND_DISPATCH, true, 10), "NVTX");
    test_assert_lacks(text_of_unnamed("cuda module", "cuda", GPULAP_KIND_DISPATCH, true, 2), "Hint");
    test_assert_lacks(text_of_unnamed("opencl layer", "opencl", GPULAP_KIND_COPY, false, 1), "Hint");
    test_assert_contains(text_of_unnamed("library", "vulkan", GPULAP_KIND_COMPUTE_PASS, false, 1), "put scopes");
    test_assert_lacks(text_of_unnamed("library", "vulkan", GPULAP_KIND_SUBMIT, false, 1), "Hint");
}

static void loss_that_could_not_be_counted_is_unknown_and_fails_the_check(void **state)
{
    (void)state;
    for (int has_loss = 0; has_loss < 2; has_loss++) {
        fixture *capture = fixture_open_as(NULL, "cuda module", "cuda");
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "kernel"), 10);
        gpulap_writer_note(capture->writer,
                           &(gpulap_note){.id = has_loss ? "uncounted_loss" : "other", .message = "!"});
        const char *file = fixture_end(capture);
        assert_int_equal(test_json_boolean(test_report(file, NULL), "spans.losses_unknown"), has_loss);
        assert_int_equal(test_count_matches(fixture_text(file, 120, NULL), "further losses unknown"), has_loss);
        test_result check = fixture_gpulap(80, TEST_LIST("check", file));
        test_assert_status(&check, has_loss);
        assert_int_equal(test_count_matches(check.out, "losses are unknown"), has_loss);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_are_rates_over_the_spans_that_count),
        cmocka_unit_test(whole_names_and_source_lines_show_on_request),
        cmocka_unit_test(registers_and_shared_memory_show_and_split_no_row),
        cmocka_unit_test(pass_lists_its_pipelines),
        cmocka_unit_test(parent_of_no_api_is_no_second_api),
        cmocka_unit_test(tags_give_the_times_between_them_and_no_busy_time),
        cmocka_unit_test(named_marks_are_counted_and_are_no_frames),
        cmocka_unit_test(cpu_scopes_have_their_own_section_and_no_part_in_gpu_time),
        cmocka_unit_test(queue_ticks_give_the_launch_latency),
        cmocka_unit_test(hints_fit_the_api),
        cmocka_unit_test(loss_that_could_not_be_counted_is_unknown_and_fails_the_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
