/* Compiles each installed header alone. */
#include "fixture.h"

#include <string.h>

static const char *source_including(const char *header_path)
{
    const char *path = test_scratch_path("alone.c");
    const char *text = test_format("#include <gpulap%s>\n", strrchr(header_path, '/'));
    test_write_file(path, text, strlen(text));
    return path;
}

static void assert_compile_cleanly(const char *const *sources)
{
    const char *const *as_c = TEST_LIST("-xc", "-std=c11", "-Wstrict-prototypes");
    const char *const *as_cpp = TEST_LIST("-xc++", "-std=c++17");
    const char *const *compilers[] = {test_join(TEST_LIST("gcc"), as_c), test_join(TEST_LIST("g++"), as_cpp),
                                      test_join(TEST_LIST("clang"), as_c), test_join(TEST_LIST("clang++"), as_cpp)};
    /* The OpenCL headers ask every program to choose a version. */
    const char *const *options =
        TEST_LIST("-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror",
                  "-DCL_TARGET_OPENCL_VERSION=300", test_format("-I%s/include", package_prefix()));
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        const char *const *command = test_join(test_join(compilers[i], options), sources);
        package_run(command);
        package_run(test_join(command, TEST_LIST("-DGPULAP_DISABLED")));
    }
}

static void each_header_compiles_alone_without_warnings(void **state)
{
    (void)state;
    const char *const *sources = NULL;
    for (const char *const *header = package_files("include/gpulap/*.h"); *header; header++) {
        if (!package_lacks_api_of(*header) && !strstr(*header, "/webgpu.h")) {
            sources = test_join(sources, TEST_LIST(source_including(*header)));
        }
    }
    assert_compile_cleanly(sources);
}

static void webgpu_header_compiles_alone_without_warnings(void **state)
{
    (void)state;
    assert_compile_cleanly(TEST_LIST("-isystem", package_webgpu_headers(), source_including("gpulap/webgpu.h")));
}

static void macros_expand_without_warnings(void **state)
{
    (void)state;
    assert_compile_cleanly(TEST_LIST(package_consumer("main.c")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_header_compiles_alone_without_warnings),
        cmocka_unit_test(webgpu_header_compiles_alone_without_warnings),
        cmocka_unit_test(macros_expand_without_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
