/* Scopes and tags from gpulap/cuda.h. */
#include "harness.h"

#include <string.h>

static test_capture run_with(const char *scenario, const char *setting)
{
    const char *path = test_scratch_path("library.gpulap");
    test_command command =
        cuda_command("library", scenario, test_join(TEST_LIST(test_format("GPULAP_OUTPUT=%s", path), setting), NULL));
    test_result result = test_run(&command);
    test_assert_status(&result, 0);
    test_capture capture = {result, path, test_report(path, NULL)};
    test_assert_accounted(capture.report);
    return capture;
}

static void scopes_nest_and_time_their_kernels(void **state)
{
    (void)state;
    test_capture capture = run_with("scopes", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(test_json_integer(capture.report, "frames"), 10);
    assert_int_equal(cuda_row_integer(&capture, "step", "timed"), 10);
    assert_int_equal(cuda_row_integer(&capture, "default", "timed"), 1);
    assert_in_range(cuda_row_integer(&capture, "step/long", "median_ns"), 1980000, 2020000);
    assert_in_range(cuda_row_integer(&capture, "step/short", "median_ns"), 990000, 1020000);
    const cuda_span *spans = cuda_read_spans(capture.path);
    assert_string_equal(spans[1].name, "between");
    assert_true(spans[1].submit_ns == spans[1].start_ns && spans[1].start_ns == spans[1].end_ns);
    assert_in_range(spans[1].start_ns, spans[0].end_ns - 100000, spans[2].start_ns + 100000);
}

static void ten_thousand_tags_query_nothing_on_the_calling_thread(void **state)
{
    (void)state;
    test_capture capture = run_with("tags", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "tag", "timed"), 10000);
#ifndef GPULAP_TEST_GPU
    assert_string_equal(capture.run.out, "0 queries\n");
#endif
}

static void stream_capture_survives_and_its_scopes_are_unsupported(void **state)
{
    (void)state;
    test_capture capture = run_with("capture", NULL);
    assert_string_equal(capture.run.out, "1 node\n");
    assert_int_equal(cuda_row_integer(&capture, "captured", "untimed.unsupported"), 1);
    assert_int_equal(cuda_row_integer(&capture, "captured tag", "untimed.unsupported"), 1);
    assert_int_equal(cuda_row_integer(&capture, "beside", "timed"), 2);
    assert_int_equal(cuda_row_integer(&capture, "graph", "timed"), 1);
    assert_string_equal(cuda_record("library", "capture", NULL).run.out, "1 node\n");
}

static void scopes_past_the_limit_are_pool_exhausted(void **state)
{
    (void)state;
    test_capture capture = run_with("exhausted", NULL);
    assert_int_equal(cuda_row_integer(&capture, "scope", "timed"), 4);
    assert_int_equal(test_untimed(capture.report, "pool_exhausted"), 6);
}

static void threads_may_share_a_stream_and_keep_their_context(void **state)
{
    (void)state;
    test_capture capture = run_with("threads", NULL);
    assert_int_equal(cuda_row_integer(&capture, "tag", "timed"), 1000);
}

static void misuse_gives_an_error_that_names_the_scope(void **state)
{
    (void)state;
    test_capture capture = run_with("misuse", NULL);
    assert_string_equal(capture.run.out, "1111\n");
    test_assert_contains(capture.run.err, "scope \"scope\"");
    assert_int_equal(cuda_row_integer(&capture, "scope", "timed"), 1);
}

static void recorder_moves_between_sessions(void **state)
{
    (void)state;
    test_capture capture = run_with("sessions", NULL);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 1000);
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 1000);
}

static void window_picks_the_scopes_of_its_frames(void **state)
{
    (void)state;
    test_capture capture = run_with("scopes", "GPULAP_SKIP_FRAMES=7");
    assert_int_equal(cuda_row_integer(&capture, "step/long", "timed"), 3);
    assert_int_equal(test_untimed(capture.report, NULL), 0);
}

static void work_seen_by_library_and_module_counts_once(void **state)
{
    (void)state;
    test_capture capture = cuda_record("library", "scopes", NULL);
    assert_int_equal(json_array_size(test_json_find(capture.report, "devices")), 1);
    assert_int_equal(cuda_row_integer(&capture, "step", "timed"), 10);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 22);
    assert_in_range(test_json_integer(capture.report, "gpu_busy_ns"), 331000000, 332000000);
}

#ifdef GPULAP_TEST_GPU
static void example_for_the_runtime_api_is_timed(void **state)
{
    (void)state;
    const char *program = test_build_path("bin/gpulap-example-saxpy");
    if (!test_file_exists(program)) {
        test_missing("nvcc, when CMake ran");
    }
    test_capture capture = test_record(TEST_COMMAND(.arguments = TEST_LIST(program)), NULL);
    test_assert_status(&capture.run, 0);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "saxpy", "timed"), 100);
    assert_int_equal(cuda_row_integer(&capture, "memset", "timed"), 200);

    const char *folder = test_scratch_folder();
    assert_int_equal(test_run(TEST_COMMAND(.arguments = TEST_LIST(program), .folder = folder)).status, 0);
    const json_t *update = test_row(test_report(test_format("%s/saxpy.gpulap", folder), NULL), "update");
    int64_t kernel_ns = cuda_row_integer(&capture, "saxpy", "median_ns");
    assert_int_equal(test_json_integer(update, "timed"), 100);
    assert_in_range(test_json_integer(update, "median_ns"), kernel_ns * 9 / 10, kernel_ns * 11 / 10 + 10000);
}
#else
static void short_scope_is_exact_after_days(void **state)
{
    (void)state;
    test_capture capture = run_with("days-later", NULL);
    assert_in_range(cuda_row_integer(&capture, "later", "total_ns"), 10500, 10510);
}

static void lost_device_leaves_spans_untimed(void **state)
{
    (void)state;
    test_capture capture = run_with("threads", "SIMULATED_FAULTS=device_lost");
    assert_int_equal(test_untimed(capture.report, "device_lost"), 1000);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scopes_nest_and_time_their_kernels),
        cmocka_unit_test(ten_thousand_tags_query_nothing_on_the_calling_thread),
        cmocka_unit_test(stream_capture_survives_and_its_scopes_are_unsupported),
        cmocka_unit_test(scopes_past_the_limit_are_pool_exhausted),
        cmocka_unit_test(threads_may_share_a_stream_and_keep_their_context),
        cmocka_unit_test(misuse_gives_an_error_that_names_the_scope),
        cmocka_unit_test(recorder_moves_between_sessions),
        cmocka_unit_test(window_picks_the_scopes_of_its_frames),
        cmocka_unit_test(work_seen_by_library_and_module_counts_once),
#ifdef GPULAP_TEST_GPU
        cmocka_unit_test(example_for_the_runtime_api_is_timed),
#else
        cmocka_unit_test(short_scope_is_exact_after_days),
        cmocka_unit_test(lost_device_leaves_spans_untimed),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
