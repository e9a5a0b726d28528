#include "fixture.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *package_run(const char *const *arguments)
{
    if (!strchr(arguments[0], '/')) {
        test_require_program(arguments[0]);
    }
    test_result result =
        test_run(TEST_COMMAND(.arguments = arguments, .environment = TEST_LIST("DESTDIR", "LC_ALL=C")));
    test_assert_status(&result, 0);
    return result.out;
}

const char *package_prefix(void)
{
    static const char *prefix;
    if (!prefix) {
        const char *first = test_scratch_path("first");
        const char *moved = test_scratch_path("moved here");
        package_run(TEST_LIST(CMAKE_PROGRAM, "--install", test_build_path(""), "--prefix", first));
        assert_int_equal(rename(first, moved), 0);
        prefix = moved;
    }
    return prefix;
}

const char *const *package_files(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(test_format("%s/%s", package_prefix(), pattern), 0, NULL, &found), 0);
    const char *const *paths = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        paths = test_join(paths, TEST_LIST(test_format("%s", found.gl_pathv[i])));
    }
    globfree(&found);
    return paths;
}

bool package_lacks_api_of(const char *header_path)
{
    for (const char *const *api = TEST_LIST("vulkan", "webgpu", "opencl", "cuda", "level_zero"); *api; api++) {
        if (strcmp(strrchr(header_path, '/'), test_format("/%s.h", *api)) == 0) {
            return !strstr(BUILT_APIS, *api);
        }
    }
    return false;
}

const char *package_webgpu_headers(void)
{
    const char *prefix = getenv("GPULAP_TEST_WEBGPU_2024_PREFIX");
    if (!prefix || !*prefix) {
        test_missing("conda-forge's webgpu-headers (scripts/test installs it if micromamba is on PATH)");
    }
    return test_format("%s/include", prefix);
}

const char *package_consumer(const char *name)
{
    static const char *folder;
    if (!folder) {
        folder = test_scratch_path("my project");
        package_run(TEST_LIST("cp", "-R", test_format("%s/tests/package/consumer", SOURCE_FOLDER), folder));
    }
    return test_format("%s/%s", folder, name);
}

test_result package_configure(const char *build_folder, const char *const *options)
{
    test_require_program("ninja");
    test_require_program("c++");
    const char *const *cmake = TEST_LIST(CMAKE_PROGRAM, "-G", "Ninja", "-S", package_consumer(""), "-B", build_folder);
    return test_run(TEST_COMMAND(.arguments = test_join(cmake, options)));
}

const char *package_build(const char *const *options)
{
    const char *folder = test_scratch_path("my build");
    test_result result = package_configure(folder, options);
    test_assert_status(&result, 0);
    test_assert_lacks(package_run(TEST_LIST(CMAKE_PROGRAM, "--build", folder)), "warning:");
    return folder;
}

void package_assert_builds_webgpu(const char *build_folder, const char *option)
{
    test_result result = package_configure(
        build_folder, TEST_LIST(option, test_format("-DWEBGPU_HEADERS=%s", package_webgpu_headers())));
    test_assert_status(&result, 0);
    package_run(TEST_LIST(CMAKE_PROGRAM, "--build", build_folder, "--target", "with_webgpu"));
    const char *undefined =
        package_run(TEST_LIST("nm", "--undefined-only", test_format("%s/libwith_webgpu.so", build_folder)));
    test_assert_contains(undefined, "wgpuQueueSubmit");
    test_assert_lacks(undefined, " gpulap_");
}

void package_assert_records(const char *program, const char *const *environment)
{
    const char *path = test_scratch_path("run.gpulap");
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(program, path), .environment = environment));
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "step");
    json_t *report = test_report(path, NULL);
    assert_true(test_json_boolean(report, "complete"));
    assert_int_equal(test_json_integer(test_row(report, "step"), "timed"), 3);
}

bool package_needs_shared_library(const char *program)
{
    return strstr(package_run(TEST_LIST("readelf", "--dynamic", program)), "[libgpulap.so") != NULL;
}
