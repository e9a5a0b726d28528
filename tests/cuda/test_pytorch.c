/* gpulap beside torch.profiler, on the same work in one process: first the one, and then the other takes over. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static test_capture record_script(const char *name, const char *argument, const char *const *environment)
{
    const char *find = "from importlib.util import find_spec as f; exit(not (f('torch') and f('triton')))";
    if (test_run(TEST_COMMAND(.arguments = TEST_LIST(test_require_program("python3"), "-c", find))).status != 0) {
        test_missing("PyTorch and Triton");
    }
    const char *script = test_build_path(test_format("share/tests/cuda/%s", name));
    return test_record(TEST_COMMAND(.arguments = TEST_LIST("python3", script, argument), .environment = environment),
                       NULL);
}

static const test_capture *recorded(void)
{
    static test_capture capture;
    if (!capture.report) {
        capture = record_script("pytorch", NULL, NULL);
    }
    test_assert_status(&capture.run, 0);
    return &capture;
}

static int64_t sum_inside(const char *range, const char *kind, const char *field)
{
    const json_t *rows = test_json_find(recorded()->report, "rows");
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(test_json_string(row, "path.0"), range) == 0 && strcmp(test_json_string(row, "kind"), kind) == 0) {
            sum += test_json_integer(row, field);
        }
    }
    return sum;
}

static void assert_agreement(const char *range)
{
    json_t *totals = json_loads(recorded()->run.out, 0, NULL);
    int64_t kernels = test_json_integer(totals, test_format("%s.kernels", range));
    int64_t copies = test_json_integer(totals, test_format("%s.copies", range));
    int64_t kernel_ns = test_json_integer(totals, test_format("%s.kernel_ns", range));
    json_decref(totals);
    int64_t own_ns = sum_inside(range, "dispatch", "total_ns");
    print_message("%lld kernels; gpulap %lld ns, torch.profiler %lld ns\n", (long long)kernels, (long long)own_ns,
                  (long long)kernel_ns);
    assert_true(kernels >= 20);
    assert_int_equal(sum_inside(range, "dispatch", "timed"), kernels);
    assert_int_equal(sum_inside(range, "copy", "timed"), copies);
    assert_true(llabs(own_ns - kernel_ns) <= kernel_ns / 50);
}

static void training_step_agrees_with_torch_profiler(void **state)
{
    (void)state;
    assert_agreement("training");
}

static void cuda_graph_agrees_with_torch_profiler(void **state)
{
    (void)state;
    assert_agreement("graph");
}

static void triton_kernel_agrees_with_torch_profiler(void **state)
{
    (void)state;
    assert_agreement("triton");
    assert_int_equal(cuda_row_integer(recorded(), "triton/triton_scale", "count"), 20);
}

static void takeover_is_reported_and_nothing_before_it_is_lost(void **state)
{
    (void)state;
    cuda_assert_admits(recorded(), "CUDA recording stopped early: another CUPTI client");
    assert_null(test_find_finding(recorded()->report, "unknown_launch"));
    assert_int_equal(test_untimed(recorded()->report, NULL), test_untimed(recorded()->report, "no_work"));
    cuda_read_spans(recorded()->path);
}

static void torch_profiler_works_from_the_program_s_first_line(void **state)
{
    (void)state;
    test_capture capture = record_script("pytorch", "from-the-start", NULL);
    test_assert_status(&capture.run, 0);
    assert_string_equal(capture.run.out, "10 kernels\n");
    cuda_assert_admits(&capture, "another CUPTI client");
}

static void example_has_a_frame_for_each_step_up_to_python_s_exit(void **state)
{
    (void)state;
    test_capture capture = record_script("train.py", NULL, TEST_LIST("GPULAP_FRAME_MARK=step"));
    test_assert_status(&capture.run, 0);
    cuda_assert_clean(&capture);
    assert_int_equal(test_json_integer(capture.report, "frames"), 50);
    for (const char *const *row = TEST_LIST("step/forward", "step/backward", "step/optimizer"); *row; row++) {
        assert_int_equal(cuda_row_integer(&capture, *row, "timed"), 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_step_agrees_with_torch_profiler),
        cmocka_unit_test(cuda_graph_agrees_with_torch_profiler),
        cmocka_unit_test(triton_kernel_agrees_with_torch_profiler),
        cmocka_unit_test(takeover_is_reported_and_nothing_before_it_is_lost),
        cmocka_unit_test(torch_profiler_works_from_the_program_s_first_line),
        cmocka_unit_test(example_has_a_frame_for_each_step_up_to_python_s_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
