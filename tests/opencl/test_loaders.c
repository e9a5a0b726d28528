/* How the module gets into a process, and stays out of the way. */
#include "harness.h"

#include <string.h>

static const char system_loader[] = "libOpenCL.so.1";

/* Each loader launches three kernels when it is opened, and again after each later one. */
static void assert_counted_once(const char *const *loaders, int64_t launch_count)
{
    test_command command = {.arguments = test_join(TEST_LIST(test_build_path("bin/gpulap-opencl-dlopen")), loaders),
                            .driver = &test_pocl,
                            .ignores_leaks = true};
    test_capture capture = record_unchanged(&command);
    test_assert_contains(capture.run.out, "1 platforms, error 0\n");
    assert_timed(capture.report, "count", launch_count);
}

static void loader_that_the_program_opens_and_closes_is_recorded(void **state)
{
    (void)state;
    assert_counted_once(TEST_LIST(system_loader), 3);
    assert_counted_once(TEST_LIST(toolkit_loader()), 3);
}

static void loaders_of_both_kinds_in_one_process_count_each_command_once(void **state)
{
    (void)state;
    assert_counted_once(TEST_LIST(system_loader, toolkit_loader()), 9);
    assert_counted_once(TEST_LIST(toolkit_loader(), system_loader), 9);
}

static void driver_that_the_user_names_is_kept_and_recorded(void **state)
{
    (void)state;
    const char *mock = test_build_path("lib/libgpulap_opencl_mock.so");
    /* The mock is a GPU, so the program chooses it over PoCL. */
    test_command command = scenario(&test_pocl_without_layers, TEST_LIST("named", "good"));
    command.environment = TEST_LIST(test_format("OCL_ICD_FILENAMES=%s", mock));
    assert_string_equal(test_json_string(record_unchanged(&command).report, "devices.0.name"), "mock");

    const char *icd_path = test_scratch_path("mine.icd");
    test_write_file(icd_path, mock, strlen(mock));
    const char *const choices[] = {mock, icd_path};
    for (size_t i = 0; i < 2; i++) {
        command = scenario(&test_pocl_under_old_loader, TEST_LIST("usm"));
        command.environment = TEST_LIST(test_format("OCL_ICD_VENDORS=%s", choices[i]));
        assert_timed(record_unchanged(&command).report, "clEnqueueMemcpyINTEL", 1);
    }
}

static void program_without_a_driver_finds_none(void **state)
{
    test_command command = scenario(*state, TEST_LIST("kernels"));
    command.environment = TEST_LIST(test_format("OCL_ICD_VENDORS=%s/", test_scratch_folder()));
    command = test_under_record(&command, test_scratch_path("none.gpulap"), NULL);
    test_result result = test_run(&command);
    test_assert_status(&result, 1);
    test_assert_contains(result.err, "There is no OpenCL device");
}

static void children_keep_the_users_layers_and_drivers(void **state)
{
    test_command command = scenario(*state, TEST_LIST("environment", "OPENCL_LAYERS", "OCL_ICD_FILENAMES"));
    command.environment = TEST_LIST("OPENCL_LAYERS=/mine/layer.so", "OCL_ICD_FILENAMES=/mine/driver.so");
    command = test_under_record(&command, test_scratch_path("none.gpulap"), NULL);
    test_result result = test_run(&command);
    test_assert_contains(result.out, "/lib/libgpulap_opencl.so:/mine/layer.so\n");
    test_assert_contains(result.out, "/lib/libgpulap_opencl.so:/mine/driver.so\n");
}

static void program_without_opencl_loads_nothing_of_ours(void **state)
{
    (void)state;
    test_command command = test_under_record(TEST_COMMAND(.arguments = TEST_LIST("cat", "/proc/self/maps")),
                                             test_scratch_path("none.gpulap"), NULL);
    test_result result = test_run(&command);
    test_assert_contains(result.out, "libc");
    test_assert_lacks(result.out, "libgpulap_opencl");
}

static void module_exports_only_its_entry_points(void **state)
{
    (void)state;
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_require_program("nm"), "-D", "--defined-only",
                                                     test_build_path("lib/libgpulap_opencl.so"))));
    const char *const names[] = {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer",
                                 "clGetExtensionFunctionAddress"};
    for (size_t i = 0; i < 5; i++) {
        test_assert_contains(result.out, test_format(" T %s\n", names[i]));
    }
    assert_int_equal(test_count_matches(result.out, " T "), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loader_that_the_program_opens_and_closes_is_recorded),
        cmocka_unit_test(loaders_of_both_kinds_in_one_process_count_each_command_once),
        cmocka_unit_test(driver_that_the_user_names_is_kept_and_recorded),
        ON_REAL_DRIVERS(program_without_a_driver_finds_none),
        ON_MOCK_DRIVERS(children_keep_the_users_layers_and_drivers),
        cmocka_unit_test(program_without_opencl_loads_nothing_of_ours),
        cmocka_unit_test(module_exports_only_its_entry_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
