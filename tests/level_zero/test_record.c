/* `gpulap record` on a program that runs on Level Zero. */
#include "fixture.h"

static test_result record_script(const char *script)
{
    return run_on_driver(
        TEST_LIST(test_build_path("bin/gpulap"), "record", "sh", "-c", script, test_build_path("bin/level-zero-probe")),
        NULL);
}

static void record_says_how_to_get_from_level_zero_to_opencl(void **state)
{
    (void)state;
    for (const char *const *script = TEST_LIST("exec \"$0\"", "(sh -c '\"$0\"; true' \"$0\"; true); true"); *script;
         script++) {
        test_result result = record_script(*script);
        assert_string_equal(result.out, "probe done\n");
        test_assert_contains(result.err, "nothing was captured: level-zero-prob");
        test_assert_contains(result.err, "Level Zero");
        test_assert_contains(result.err, "ONEAPI_DEVICE_SELECTOR=opencl:gpu");
        test_assert_lacks(result.err, "Vulkan");
    }
}

static void intels_driver_is_known_by_its_name(void **state)
{
    (void)state;
    test_result result = record_script("cp \"$ZE_ENABLE_ALT_DRIVERS\" libze_intel_gpu.so.1; "
                                       "env -u ZE_ENABLE_ALT_DRIVERS LD_LIBRARY_PATH=\"$PWD\" \"$0\"");
    test_assert_contains(result.err, "ONEAPI_DEVICE_SELECTOR=opencl:gpu");
}

static void loader_without_a_driver_is_not_taken_for_level_zero(void **state)
{
    (void)state;
    test_assert_lacks(record_script("\"$0\" loader").err, "ONEAPI_DEVICE_SELECTOR");
}

static void another_programs_use_of_level_zero_is_not_reported(void **state)
{
    (void)state;
    test_process other = test_start(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/level-zero-probe")),
                                                 .environment = fixture_environment(), .ignores_leaks = true));
    test_assert_lacks(record_script("sleep 0.5").err, "ONEAPI_DEVICE_SELECTOR");
    assert_int_equal(test_wait(&other).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(record_says_how_to_get_from_level_zero_to_opencl),
        cmocka_unit_test(intels_driver_is_known_by_its_name),
        cmocka_unit_test(loader_without_a_driver_is_not_taken_for_level_zero),
        cmocka_unit_test(another_programs_use_of_level_zero_is_not_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
