/* Whole programs on the simulated driver: the example, and the other tests on a recent loader. */
#include "fixture.h"

#include <stdlib.h>

static const char *module_path(void)
{
    return test_build_path("share/examples/bump.spv");
}

static void example_is_timed(void **state)
{
    (void)state;
    const char *path = test_scratch_path("steps.gpulap");
    run_on_driver(TEST_LIST(test_build_path("bin/gpulap-example-level-zero"), module_path(), path), NULL);
    json_t *report = test_report(path, NULL);
    assert_int_equal(test_json_integer(report, "frames"), 100);
    assert_int_equal(test_untimed(report, NULL), 0);
    assert_int_equal(test_json_integer(test_row(report, "upload"), "timed"), 1);
    assert_int_equal(test_json_integer(test_row(report, "step/bump"), "timed"), 200);
    assert_int_equal(test_json_integer(test_row(report, "step/bump"), "workgroup_size.0"), 64);
    assert_int_equal(test_json_integer(test_row(report, "step/halfway"), "timed"), 100);
}

static void example_runs_with_gpulap_compiled_out(void **state)
{
    (void)state;
    const char *path = test_scratch_path("steps.gpulap");
    test_assert_contains(
        run_on_driver(TEST_LIST(test_build_path("bin/level-zero-disabled"), module_path(), path), NULL).out, "steps");
    assert_false(test_file_exists(path));
}

static void tests_pass_on_a_recent_loader(void **state)
{
    (void)state;
    const char *prefix = getenv("GPULAP_TEST_LEVEL_ZERO_PREFIX");
    if (!prefix || !test_file_exists(test_format("%s/lib/libze_loader.so.1", prefix))) {
        test_missing("conda-forge's level-zero (scripts/test installs it if micromamba is on PATH)");
    }
    const char *const *environment = TEST_LIST(test_format("LD_LIBRARY_PATH=%s/lib", prefix));
    const char *first = test_build_path("bin/test-level-zero-clocks");
    test_assert_contains(run_on_driver(TEST_LIST("ldd", first), environment).out, test_format("%s/lib/libze_", prefix));
    for (const char *const *topic = TEST_LIST("clocks", "faults", "immediate", "regular", "windows"); *topic; topic++) {
        run_on_driver(TEST_LIST(test_build_path(test_format("bin/test-level-zero-%s", *topic))), environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(example_is_timed),
        cmocka_unit_test(example_runs_with_gpulap_compiled_out),
        cmocka_unit_test(tests_pass_on_a_recent_loader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
