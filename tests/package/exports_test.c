/* What the installed libraries and modules show to, and ask of, the process that loads them. */
#include "fixture.h"

#include <gpulap/words.h>

#include <ctype.h>
#include <string.h>

/* Each name has a newline on both sides. `option` is --dynamic, --extern-only or --no-sort for all. */
static const char *defined_names(const char *path, const char *option)
{
    return test_format("\n%s", package_run(TEST_LIST("nm", "--defined-only", "--format=just-symbols", option, path)));
}

static void assert_each_name(const char *names, const char *others, bool is_among_others, const char *problem)
{
    char *rest = test_keep(strdup(names));
    for (const char *name; (name = strsep(&rest, "\n"));) {
        if (*name && (strstr(others, test_format("\n%s\n", name)) != NULL) != is_among_others) {
            TEST_FAIL("%s %s", name, problem);
        }
    }
}

static void assert_exports(const char *path, const char *expected)
{
    const char *exported = defined_names(path, "--dynamic");
    assert_each_name(exported, expected, true, "is exported, and should not be");
    assert_each_name(expected, exported, true, "is not exported");
}

static const char *declared_names(const char *header_path)
{
    const char *names = "";
    for (const char *end = test_read_file(header_path, NULL); (end = strstr(end, "\nGPULAP_API "));) {
        const char *start = end = strchrnul(end, '(');
        while (isalnum((unsigned char)start[-1]) || start[-1] == '_') {
            start--;
        }
        names = test_format("%s%.*s\n", names, (int)(end - start), start);
    }
    return names;
}

static const char *shared_library(void)
{
    return test_format("%s/%s/libgpulap.so", package_prefix(), LIB_FOLDER);
}

static void shared_library_exports_exactly_the_public_api(void **state)
{
    (void)state;
    const char *names = "\n";
    for (const char *const *header = package_files("include/gpulap/*.h"); *header; header++) {
        names = test_format("%s%s", names, package_lacks_api_of(*header) ? "" : declared_names(*header));
    }
    test_assert_contains(names, "\ngpulap_session_start_call\n");
    assert_exports(shared_library(), names);
}

static void soname_has_the_minor_version(void **state)
{
    (void)state;
    const char *version = GPULAP_VERSION;
    test_assert_contains(package_run(TEST_LIST("readelf", "--dynamic", shared_library())),
                         test_format("soname: [libgpulap.so.%.*s]", (int)(strrchr(version, '.') - version), version));
}

static void assert_needs_only_the_c_library(const char *path)
{
    const char *section = package_run(TEST_LIST("readelf", "--dynamic", path));
    size_t count = 0;
    for (const char *const *name = TEST_LIST("libc.so", "libm.so", "libdl.so", "libpthread.so", "ld-"); *name; name++) {
        count += test_count_matches(section, test_format("Shared library: [%s", *name));
    }
    if (count != test_count_matches(section, "(NEEDED)") || strstr(section, "PATH)")) {
        TEST_FAIL("%s needs more than the C library:\n%s", path, section);
    }
    test_assert_lacks(package_run(TEST_LIST("ldd", "-r", path)), "undefined symbol");
}

static void nothing_installed_links_a_gpu_runtime(void **state)
{
    (void)state;
    assert_needs_only_the_c_library(shared_library());
    for (const char *const *path = test_join(package_files("bin/*"), package_files("lib/libgpulap_*")); *path; path++) {
        assert_needs_only_the_c_library(*path);
    }
}

static void assert_module_exports(const char *name, const char *entry_points)
{
    const char *path = test_format("%s/lib/libgpulap_%s.so", package_prefix(), name);
    if (!test_file_exists(path)) {
        test_missing(test_format("the module %s, which this build left out", name));
    }
    assert_exports(path, entry_points);
}

static void vulkan_layer_exports_only_its_entry_point(void **state)
{
    (void)state;
    assert_module_exports("vulkan_layer", "\nvkNegotiateLoaderLayerInterfaceVersion\n");
}

static void opencl_module_exports_only_its_entry_points(void **state)
{
    (void)state;
    /* By the last name, one copy of the module recognizes another. */
    assert_module_exports("opencl", "\nclGetLayerInfo\nclInitLayer\nclInitLayerWithProperties\nclDeinitLayer\n"
                                    "clGetExtensionFunctionAddress\ngpulap_opencl_module\n");
}

static void cuda_module_exports_only_its_entry_points(void **state)
{
    (void)state;
    assert_module_exports("cuda", "\nInitializeInjection\nInitializeInjectionNvtx2\n");
}

static void modules_link_no_analysis_or_command_line_code(void **state)
{
    (void)state;
    for (const char *const *module = package_files("lib/libgpulap_*.so"); *module; module++) {
        const char *linked = defined_names(*module, "--no-sort");
        test_assert_contains(linked, "\ngpulap_core_pump\n");
        for (const char *const *part = TEST_LIST("analysis", "cli", "cli_report", "export"); *part; part++) {
            const char *archive = test_build_path(test_format("lib/libgpulap_%s.a", *part));
            const char *names = defined_names(archive, "--extern-only");
            test_assert_contains(names, "\ngpulap_");
            assert_each_name(names, linked, false, test_format("is linked into %s", *module));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_library_exports_exactly_the_public_api),
        cmocka_unit_test(soname_has_the_minor_version),
        cmocka_unit_test(nothing_installed_links_a_gpu_runtime),
        cmocka_unit_test(vulkan_layer_exports_only_its_entry_point),
        cmocka_unit_test(opencl_module_exports_only_its_entry_points),
        cmocka_unit_test(cuda_module_exports_only_its_entry_points),
        cmocka_unit_test(modules_link_no_analysis_or_command_line_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
