/* gpulap doctor, on sound drivers and on drivers with known faults. */
#include "simulated.h"

#include <string.h>

#define DEVICE "apis.0.devices.0"

static test_result run_doctor(const test_driver *driver, const char *const *environment, const char *const *options)
{
    return test_run(TEST_COMMAND(.arguments = test_join(TEST_LIST(test_build_path("bin/gpulap"), "doctor"), options),
                                 .environment = test_join(TEST_LIST("COLUMNS=1000"), environment), .driver = driver,
                                 .ignores_leaks = true));
}

/* The API's first device. */
static json_t *examine(const char *api, const test_driver *driver, const char *const *environment, int status)
{
    test_result result = run_doctor(driver, environment, TEST_LIST("--json", "--api", api));
    static json_t *all;
    json_decref(all);
    all = json_loads(result.out, 0, NULL);
    if (test_json_find(all, "apis.0.absent")) {
        test_missing(test_format("%s (%s)", api, test_json_string(all, "apis.0.absent")));
    }
    test_assert_status(&result, status);
    assert_int_equal(test_json_boolean(all, "ok"), status == 0);
    return test_json_find(all, DEVICE);
}

static void assert_faults(const json_t *device, const char *faults)
{
    if (strcmp(test_keep(json_dumps(test_json_find(device, "faults"), 0)), faults) != 0) {
        TEST_FAIL("the faults are not %s: %s", faults, (char *)test_keep(json_dumps(device, JSON_INDENT(1))));
    }
}

/* A loaded machine may leave a level unclear, but never wrong. */
static void assert_recorded_well(const json_t *device, const char *const *levels)
{
    assert_true(test_json_boolean(device, "injection.works"));
    for (; *levels; levels++) {
        const char *verdict = test_json_string(device, test_format("levels.%s.verdict", *levels));
        assert_string_equal(verdict,
                            test_json_has_string(test_json_find(device, "trust"), *levels) ? "right" : "unclear");
        assert_true(test_json_number(device, test_format("levels.%s.device_ns", *levels)) > 100000);
    }
}

static void sound_vulkan_driver_passes(void **state)
{
    const json_t *device = examine("vulkan", *state, TEST_LIST("GPULAP_SKIP_FRAMES=100"), 0);
    assert_faults(device, "[]");
    assert_recorded_well(device, TEST_LIST("submit", "pass", "dispatch"));
    assert_true(test_json_number(device, "timestamps.resolution_ns") < 2000);
    assert_true(test_json_number(device, "timestamps.durations_after_render_pass.scale") > 1.4);
}

static void late_timestamps_are_found_and_gpulaps_own_numbers_are_right(void **state)
{
    const json_t *device = examine("vulkan", *state, NULL, 0);
    const char *driver = test_json_string(device, "driver");
    if (!strstr(driver, "Mesa 22.") && !strstr(driver, "Mesa 26.")) {
        test_missing("a lavapipe that is known to write timestamps late (Mesa 22 or 26)");
    }
    assert_faults(device, "[\"late_timestamps\"]");
    assert_string_not_equal(test_json_string(device, "timestamps.durations.verdict"), "wrong");
    assert_string_equal(test_json_string(device, "timestamps.durations_after_render_pass.verdict"), "wrong");
    assert_recorded_well(device, TEST_LIST("submit", "pass", "dispatch"));
}

static void pocl_passes(void **state)
{
    (void)state;
    const json_t *device = examine("OpenCL", NULL, TEST_LIST("OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"), 0);
    assert_faults(device, "[]");
    assert_recorded_well(device, TEST_LIST("dispatch"));
}

static const char *const *vulkan_fault(const char *name)
{
    return test_join(TEST_LIST(test_format("TEST_VULKAN_FAULT=%s", name),
                               "VK_INSTANCE_LAYERS=VK_LAYER_GPULAP_test_faults",
                               test_format("VK_LAYER_PATH=%s", test_build_path("lib/tests/faults"))),
                     NULL);
}

static void wrong_period_is_measured_and_nothing_is_trusted(void **state)
{
    const json_t *device = examine("vulkan", *state, vulkan_fault("small_period"), 1);
    assert_faults(device, "[\"wrong_clock_rate\"]");
    assert_true(test_json_number(device, "timestamps.host_clock.rate_low") < 1.001 / 41.67);
    assert_true(test_json_number(device, "timestamps.host_clock.rate_high") > 0.999 / 41.67);
    assert_true(test_json_number(device, "timestamps.host_clock.rate_high") < 0.1);
    assert_int_equal(json_array_size(test_json_find(device, "trust")), 0);
}

static void queue_without_timestamps_is_named(void **state)
{
    const json_t *device = examine("vulkan", *state, vulkan_fault("0_valid_bits"), 1);
    assert_faults(device, "[\"no_timestamps\"]");
    assert_string_equal(test_json_string(device, "levels.pass.verdict"), "untimed");
}

static void blocked_injection_comes_with_its_cause_and_cure(void **state)
{
    test_result result = run_doctor(*state, TEST_LIST("GPULAP_VULKAN_DISABLE=1"), TEST_LIST("--api=vulkan"));
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "GPULAP_VULKAN_DISABLE switches gpulap's Vulkan layer off; unset it");
    test_assert_contains(strstr(result.out, "What to trust here"), "trust no level");
}

static void simulated_cuda_passes(void **state)
{
    (void)state;
    const json_t *device = examine("cuda", NULL, simulated_environment(NULL), 0);
    assert_faults(device, "[]");
    assert_recorded_well(device, TEST_LIST("dispatch"));
    assert_float_equal(test_json_number(device, "levels.dispatch.scale"), 4, 0.1);
}

static void coarse_clock_is_measured_and_is_no_fault(void **state)
{
    (void)state;
    test_result result = run_doctor(NULL, simulated_environment("TEST_DOCTOR_FAULT=coarse"), TEST_LIST("--api=cuda"));
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "resolution          65.5");
    test_assert_contains(result.out, "Its clock is coarse: below 655");
}

static void clock_that_is_a_fifth_fast_and_stamps_out_of_order_are_found(void **state)
{
    (void)state;
    assert_faults(examine("cuda", NULL, simulated_environment("TEST_DOCTOR_FAULT=fast"), 1), "[\"wrong_clock_rate\"]");
    test_result result = run_doctor(NULL, simulated_environment("TEST_DOCTOR_FAULT=reversed"), TEST_LIST("--api=cuda"));
    test_assert_contains(result.out, "The driver's timestamps come out of order");
    test_assert_contains(result.out, "The driver's durations do not match the work");
}

static void driver_that_crashes_hangs_or_fails_is_a_result(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"crash", "60", "crashed with signal 9 (Killed) while opening the device"},
        {"hang", "3s", "(--timeout) while opening the device"},
        {"error", "1min", "cuModuleLoadData gave error 222 while opening the device"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_result result = run_doctor(NULL, simulated_environment(test_format("TEST_DOCTOR_FAULT=%s", cases[i][0])),
                                        TEST_LIST("--api=cuda", "--timeout", cases[i][1]));
        test_assert_status(&result, 1);
        test_assert_contains(result.out, cases[i][2]);
        test_assert_contains(result.out, "Simulated GPU 0: trust no level. The driver failed");
    }
}

/* Its stamps give every copy the same time, however long that really takes. */
static void level_zero_is_measured_but_not_recorded(void **state)
{
    (void)state;
    const char *driver = test_build_path("lib/tests/libtest_level_zero_driver.so");
    const json_t *device = examine("Level Zero", NULL, TEST_LIST(test_format("ZE_ENABLE_ALT_DRIVERS=%s", driver)), 1);
    assert_faults(device, "[\"wrong_durations\"]");
    assert_float_equal(test_json_number(device, "timestamps.resolution_ns"), 52.083, 0.01);
    assert_string_equal(test_json_string(device, "timestamps.host_clock.verdict"), "right");
    test_assert_contains(test_json_string(device, "injection.cause"), "level_zero.h");
}

static void missing_driver_and_bad_options_are_explained(void **state)
{
    (void)state;
    test_result result = run_doctor(NULL, TEST_LIST("VK_ICD_FILENAMES=absent.json", "VK_DRIVER_FILES=absent.json"),
                                    TEST_LIST("--api", "vulkan"));
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "install your GPU's Vulkan driver");
    test_assert_contains(result.out, "There is no device to check.");
    result = run_doctor(NULL, NULL, TEST_LIST("--api", "metal"));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "not 'metal'");
    test_assert_contains(run_doctor(NULL, NULL, TEST_LIST("--timeout", "soon")).err, "--timeout needs a time");
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        TEST_ON(sound_vulkan_driver_passes, swiftshader),
        TEST_ON(late_timestamps_are_found_and_gpulaps_own_numbers_are_right, system_lavapipe),
        TEST_ON(late_timestamps_are_found_and_gpulaps_own_numbers_are_right, conda_lavapipe),
        cmocka_unit_test(pocl_passes),
        TEST_ON(wrong_period_is_measured_and_nothing_is_trusted, swiftshader),
        TEST_ON(queue_without_timestamps_is_named, swiftshader),
        TEST_ON(blocked_injection_comes_with_its_cause_and_cure, swiftshader),
        cmocka_unit_test(simulated_cuda_passes),
        cmocka_unit_test(coarse_clock_is_measured_and_is_no_fault),
        cmocka_unit_test(clock_that_is_a_fifth_fast_and_stamps_out_of_order_are_found),
        cmocka_unit_test(driver_that_crashes_hangs_or_fails_is_a_result),
        cmocka_unit_test(level_zero_is_measured_but_not_recorded),
        cmocka_unit_test(missing_driver_and_bad_options_are_explained),
    };
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
