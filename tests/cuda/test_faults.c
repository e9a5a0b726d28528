/* What only the simulated CUPTI can show: its faults, and its many homes. */
#include "harness.h"

#include <string.h>

static test_capture record_with_fault(const char *scenario, const char *fault)
{
    return cuda_record("plain", scenario, TEST_LIST(test_format("SIMULATED_FAULTS=%s", fault)));
}

static void record_without_times_is_driver_dropped_though_none_is_counted(void **state)
{
    (void)state;
    test_capture capture = record_with_fault("spin", "zero_stamps");
    assert_int_equal(test_untimed(capture.report, "driver_dropped"), 10);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 90);
    assert_in_range(cuda_row_integer(&capture, "spin", "min_ns"), 99000, 101000);
}

static void dropped_records_are_admitted(void **state)
{
    (void)state;
    test_capture capture = record_with_fault("spin", "drops");
    cuda_assert_admits(&capture, "CUPTI dropped at least 10 records");
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 90);
}

static void losses_are_unknown_if_they_cannot_be_counted(void **state)
{
    (void)state;
    test_capture capture = record_with_fault("spin", "count_fails");
    cuda_assert_admits(&capture, "CUPTI could not say whether it dropped records");
}

static void work_without_a_call_is_still_timed(void **state)
{
    (void)state;
    test_capture capture = record_with_fault("graph", "no_calls");
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 30);
    assert_non_null(test_find_finding(capture.report, "unknown_launch"));
}

static void kernel_that_outlasts_the_program_is_unfinished(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "endless", NULL);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 1);
    assert_int_equal(test_untimed(capture.report, "unfinished"), 1);
}

static void long_kernel_is_not_taken_for_another_client_on_cuda_12(void **state)
{
    (void)state;
    const char *setting = test_format("GPULAP_CUPTI=%s", test_build_path("lib/tests/cupti-12"));
    test_capture capture = cuda_record("plain", "long", TEST_LIST(setting));
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 1);
}

static void assert_runs_unrecorded(const char *setting, const char *cause)
{
    test_capture capture = cuda_record("plain", "mix", TEST_LIST(setting));
    assert_string_equal(capture.run.out, "counted 3\n");
    cuda_assert_admits(&capture, cause);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 0);
}

static void cupti_that_cannot_be_used_is_explained(void **state)
{
    (void)state;
    const char *text_file = test_scratch_path("libcupti.so.13");
    test_write_file(text_file, "text", 4);
    assert_runs_unrecorded("SIMULATED_FAULTS=refuses", "CUPTI refused to trace, with CUPTI_ERROR_NOT_COMPATIBLE");
    assert_runs_unrecorded("SIMULATED_FAULTS=version_14", "has CUPTI version 140000");
    assert_runs_unrecorded(test_format("GPULAP_CUPTI=%s", test_scratch_folder()),
                           "CUPTI was not found at GPULAP_CUPTI");
    assert_runs_unrecorded(test_format("GPULAP_CUPTI=%s", text_file), "file too short");
    assert_runs_unrecorded("GPULAP_CUPTI=libm.so.6", "lacks cuptiGetVersion");
}

/* Finding it */

static const char *install(const char *built, const char *root, const char *relative_path)
{
    const char *path = test_format("%s/%s", root, relative_path);
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST("install", "-D", test_build_path(built), path)));
    test_assert_status(&result, 0);
    return path;
}

static const char *install_cupti(int major, const char *root, const char *folder)
{
    return install(test_format("lib/tests/cupti-%d/libcupti.so.%d", major, major), root,
                   test_format("%s/libcupti.so.%d", folder, major));
}

/* Only its path matters. */
static const char *load_library_at(const char *root, const char *relative_path)
{
    return test_format("PROGRAM_LOADS=%s", install("lib/tests/libcuda_save_records.so", root, relative_path));
}

static void assert_uses(const char *ending, const char *const *environment)
{
    const char *const *unset = TEST_LIST("GPULAP_CUPTI", "VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH");
    test_capture capture = cuda_record("plain", "loads", test_join(unset, environment));
    assert_int_equal(test_count_matches(capture.run.out, "\n"), 1);
    test_assert_contains(capture.run.out, ending);
    cuda_assert_clean(&capture);
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 30);
}

static void cupti_that_is_loaded_already_is_used(void **state)
{
    (void)state;
    const char *loaded = install_cupti(12, test_scratch_folder(), "bundled");
    assert_uses(loaded, TEST_LIST(test_format("PROGRAM_LOADS=%s", loaded),
                                  test_format("GPULAP_CUPTI=%s", test_build_path("lib/tests/cupti-13"))));
}

static void cupti_matches_the_program_s_runtime(void **state)
{
    (void)state;
    const char *root = test_scratch_folder();
    install_cupti(12, root, "nvidia/cuda_cupti/lib");
    install_cupti(13, root, "nvidia/cuda_cupti/lib");
    assert_uses("cuda_cupti/lib/libcupti.so.12",
                TEST_LIST(load_library_at(root, "nvidia/cuda_runtime/lib/libcudart.so.12")));
}

static void cupti_is_no_newer_than_the_driver(void **state)
{
    (void)state;
    const char *root = test_scratch_folder();
    install_cupti(13, root, "lib64");
    assert_uses(install_cupti(12, root, "extras/CUPTI/lib64"),
                TEST_LIST(test_format("CUDA_HOME=%s", root), "SIMULATED_FAULTS=driver_12"));
}

static void cupti_is_found_in_the_python_environment(void **state)
{
    (void)state;
    const char *root = test_scratch_path("my [env]");
    const char *cupti = install_cupti(13, root, "lib/python3.12/site-packages/nvidia/cu13/lib");
    assert_uses(cupti, TEST_LIST(test_format("VIRTUAL_ENV=%s", root)));
    assert_uses(cupti, TEST_LIST(load_library_at(root, "lib/python3.12/site-packages/cupy/core.so")));
}

static void choice_may_be_a_file_a_folder_or_a_toolkit(void **state)
{
    (void)state;
    const char *root = test_scratch_folder();
    const char *cupti = install_cupti(12, root, "lib64");
    assert_uses(cupti, TEST_LIST(test_format("GPULAP_CUPTI= %s\r\n", cupti)));
    assert_uses(root, TEST_LIST(test_format("GPULAP_CUPTI=%s/lib64/", root)));
    assert_uses(cupti, TEST_LIST(test_format("GPULAP_CUPTI=%s", root)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(record_without_times_is_driver_dropped_though_none_is_counted),
        cmocka_unit_test(dropped_records_are_admitted),
        cmocka_unit_test(losses_are_unknown_if_they_cannot_be_counted),
        cmocka_unit_test(work_without_a_call_is_still_timed),
        cmocka_unit_test(kernel_that_outlasts_the_program_is_unfinished),
        cmocka_unit_test(long_kernel_is_not_taken_for_another_client_on_cuda_12),
        cmocka_unit_test(cupti_that_cannot_be_used_is_explained),
        cmocka_unit_test(cupti_that_is_loaded_already_is_used),
        cmocka_unit_test(cupti_matches_the_program_s_runtime),
        cmocka_unit_test(cupti_is_no_newer_than_the_driver),
        cmocka_unit_test(cupti_is_found_in_the_python_environment),
        cmocka_unit_test(choice_may_be_a_file_a_folder_or_a_toolkit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
