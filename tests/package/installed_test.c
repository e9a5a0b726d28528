/* Uses an installed gpulap that has since been moved. */
#include "fixture.h"

#include <gpulap/words.h>

static const char *prefix_option(void)
{
    return test_format("-DCMAKE_PREFIX_PATH=%s", package_prefix());
}

static void assert_program(const char *folder, const char *name, bool is_shared)
{
    const char *program = test_format("%s/%s", folder, name);
    package_assert_records(program, NULL);
    assert_int_equal(package_needs_shared_library(program), is_shared);
}

static void cmake_project_links_either_library(void **state)
{
    (void)state;
    const char *folder = package_build(TEST_LIST(prefix_option(), test_format("-DVERSION=%s", GPULAP_VERSION)));
    assert_program(folder, "with_static", false);
    assert_program(folder, "with_shared", true);
    assert_program(folder, "with_gpulap", false);
    assert_program(folder, "in_cpp", false);
}

static void default_target_follows_build_shared_libs(void **state)
{
    (void)state;
    assert_program(package_build(TEST_LIST(prefix_option(), "-DBUILD_SHARED_LIBS=ON")), "with_gpulap", true);
}

static void webgpu_back_end_builds_from_its_installed_source(void **state)
{
    (void)state;
    package_assert_builds_webgpu(test_scratch_folder(), prefix_option());
}

static void other_version_or_absent_api_is_refused(void **state)
{
    (void)state;
    test_result result = package_configure(test_scratch_folder(), TEST_LIST(prefix_option(), "-DVERSION=99"));
    test_assert_status(&result, 1);
    test_assert_contains(result.err, GPULAP_VERSION);

    result = package_configure(test_scratch_folder(), TEST_LIST(prefix_option(), "-DCOMPONENTS=metal"));
    test_assert_status(&result, 1);
    test_assert_contains(result.err, "built without metal");
}

/* Its output has spaces escaped, as for a makefile's shell. */
static const char *build_with_pkg_config(const char *package)
{
    test_require_program("pkg-config");
    const char *program = test_scratch_path("program");
    const char *script =
        test_format("eval \"cc main.c $(pkg-config --cflags --libs '%s = %s')\" '-o \"$0\"'", package, GPULAP_VERSION);
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST("sh", "-c", script, program), .folder = package_consumer(""),
                              .environment = TEST_LIST(
                                  test_format("PKG_CONFIG_PATH=%s/%s/pkgconfig", package_prefix(), LIB_FOLDER))));
    test_assert_status(&result, 0);
    return program;
}

static void pkg_config_links_either_library(void **state)
{
    (void)state;
    const char *program = build_with_pkg_config("gpulap");
    assert_true(package_needs_shared_library(program));
    package_assert_records(program, TEST_LIST(test_format("LD_LIBRARY_PATH=%s/%s", package_prefix(), LIB_FOLDER)));

    program = build_with_pkg_config("gpulap-static");
    assert_false(package_needs_shared_library(program));
    package_assert_records(program, NULL);
}

static void disabled_program_needs_no_library(void **state)
{
    (void)state;
    const char *program = test_scratch_path("program");
    const char *path = test_scratch_path("run.gpulap");
    for (const char *const *compiler = TEST_LIST("cc", "clang"); *compiler; compiler++) {
        package_run(TEST_LIST(*compiler, "-O0", "-DGPULAP_DISABLED", test_format("-I%s/include", package_prefix()),
                              package_consumer("main.c"), "-o", program));
        package_run(TEST_LIST(program, path));
        assert_false(test_file_exists(path));
    }
}

static void installed_command_records_with_its_own_layer(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_format("%s/bin/gpulap", package_prefix()), "record", "-o",
                                                     path, "--", test_build_path("bin/gpulap-example-vulkan")),
                              .driver = &test_system_lavapipe, .environment = TEST_LIST("VK_LOADER_DEBUG=layer")));
    test_assert_status(&result, 0);
    test_assert_contains(result.err, test_format("%s/share/gpulap/vulkan/implicit_layer.d/../", package_prefix()));
    assert_true(test_json_integer(test_report(path, NULL), "spans.timed") > 0);
}

static void every_module_that_was_built_is_installed(void **state)
{
    (void)state;
    for (const char *const *name = TEST_LIST("vulkan_layer", "opencl", "cuda"); *name; name++) {
        const char *module = test_format("lib/libgpulap_%s.so", *name);
        assert_int_equal(test_file_exists(test_format("%s/%s", package_prefix(), module)),
                         test_file_exists(test_build_path(module)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cmake_project_links_either_library),
        cmocka_unit_test(default_target_follows_build_shared_libs),
        cmocka_unit_test(webgpu_back_end_builds_from_its_installed_source),
        cmocka_unit_test(other_version_or_absent_api_is_refused),
        cmocka_unit_test(pkg_config_links_either_library),
        cmocka_unit_test(disabled_program_needs_no_library),
        cmocka_unit_test(installed_command_records_with_its_own_layer),
        cmocka_unit_test(every_module_that_was_built_is_installed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
