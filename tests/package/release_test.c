/* What scripts/package makes, unpacked far from the checkout, does gpulap's main job. */
#include "fixture.h"

#include <gpulap/words.h>

#include <string.h>
#include <sys/stat.h>

typedef struct release {
    const char *ending;
    const char *prefix;
} release;

static release tarball = {.ending = ".tar.gz"};
static release deb = {.ending = ".deb"};

static const char *path_of(const release *package)
{
    static const char *paths;
    if (!paths) {
        paths = package_run(TEST_LIST("env", test_format("GPULAP_BUILD_DIR=%s", test_build_path("")),
                                      test_format("%s/scripts/package", SOURCE_FOLDER), "--no-build",
                                      test_scratch_path("my packages")));
    }
    char *rest = test_keep(strdup(paths));
    for (const char *path; (path = strsep(&rest, "\n"));) {
        if (strstr(path, package->ending)) {
            return path;
        }
    }
    test_missing(test_format("the tools that make a %s", package->ending));
}

static const char *prefix_of(release *package)
{
    if (!package->prefix) {
        const char *folder = test_scratch_path("unpacked here");
        assert_int_equal(mkdir(folder, 0700), 0);
        package_run(package == &deb ? TEST_LIST("dpkg-deb", "--extract", path_of(package), folder)
                                    : TEST_LIST("tar", "-xf", path_of(package), "--strip-components=1", "-C", folder));
        package->prefix = package == &deb ? test_format("%s/usr", folder) : folder;
    }
    return package->prefix;
}

static test_result run_gpulap(void **state, const char *const *arguments)
{
    const char *gpulap = test_format("%s/bin/gpulap", prefix_of(*state));
    test_result result =
        test_run(TEST_COMMAND(.arguments = test_join(TEST_LIST(gpulap), arguments), .driver = &test_system_lavapipe));
    test_assert_status(&result, 0);
    return result;
}

/* Also checks that the program had the package's module in it, and not the build's. */
static const char *record(void **state, const char *example, const char *module, const char *row)
{
    const char *path = test_scratch_path("my run.gpulap");
    test_result result = run_gpulap(state, TEST_LIST("record", "-o", path, "--", "env", "LD_DEBUG=libs",
                                                     test_build_path(test_format("bin/%s", example))));
    test_assert_contains(result.err, test_format("calling init: %s/%s", prefix_of(*state), module));
    test_assert_lacks(result.err, test_build_path("lib/libgpulap_"));
    test_assert_contains(run_gpulap(state, TEST_LIST("report", path)).out, row);
    run_gpulap(state, TEST_LIST("check", path));
    assert_true(test_json_integer(test_row(test_report(path, NULL), row), "timed") > 0);
    return path;
}

static void vulkan_program_is_recorded_compared_and_exported(void **state)
{
    const char *before = record(state, "gpulap-example-vulkan", "share/gpulap/vulkan/", "tone map");
    const char *after = record(state, "gpulap-example-vulkan", "share/gpulap/vulkan/", "tone map");
    test_assert_contains(run_gpulap(state, TEST_LIST("diff", "--all", before, after)).out, "tone map");
    for (const char *const *name = TEST_LIST("a b.pftrace", "a b.json", "a b.csv", "a b.sqlite"); *name; name++) {
        const char *path = test_scratch_path(*name);
        run_gpulap(state, TEST_LIST("export", before, "-o", path));
        package_run(TEST_LIST("grep", "-q", "tone map", path));
    }
}

static void opencl_program_is_recorded(void **state)
{
    record(state, "gpulap-example-opencl", "lib/libgpulap_opencl.so", "diffuse");
}

/* The inspector's own tests open the build's pages in a browser. */
static void inspector_is_the_one_that_was_built(void **state)
{
    if (!test_file_exists(test_build_path("share/gpulap/inspector.html"))) {
        test_missing("the tools that build the inspector, which scripts/test installs");
    }
    const char *capture = SOURCE_FOLDER "/tests/data/0.1/vulkan-pass.gpulap";
    const char *page = test_scratch_path("my page.html");
    const char *built = test_scratch_path("built.html");
    run_gpulap(state, TEST_LIST("view", capture, "-o", page));
    package_run(TEST_LIST(test_build_path("bin/gpulap"), "view", capture, "-o", built));
    package_run(TEST_LIST("cmp", page, built));
    package_run(TEST_LIST("cmp", test_format("%s/share/gpulap/inspector.html", prefix_of(*state)),
                          test_build_path("share/gpulap/inspector.html")));
}

/* Whether a busy machine's times are right is for the tests of doctor to say. */
static void doctor_finds_its_probe_and_the_layer(void **state)
{
    const char *gpulap = test_format("%s/bin/gpulap", prefix_of(*state));
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(gpulap, "doctor", "--api", "vulkan", "--json"),
                                               .driver = &test_system_lavapipe));
    json_t *answer = json_loads(result.out, 0, NULL);
    test_assert_contains(test_json_string(answer, "apis.0.devices.0.name"), "llvmpipe");
    assert_true(test_json_boolean(answer, "apis.0.devices.0.injection.works"));
    json_decref(answer);
}

static void project_builds_against_the_library(void **state)
{
    const char *folder = package_build(TEST_LIST(test_format("-DCMAKE_PREFIX_PATH=%s", prefix_of(*state))));
    package_assert_records(test_format("%s/with_static", folder), NULL);
    package_assert_records(test_format("%s/with_shared", folder), NULL);
}

static void nothing_names_the_checkout_and_all_is_documented(void **state)
{
    const char *prefix = prefix_of(*state);
    test_result found =
        test_run(TEST_COMMAND(.arguments = TEST_LIST("grep", "-rlF", "-e", test_format("%s/src", SOURCE_FOLDER), "-e",
                                                     test_build_path("lib"), prefix)));
    assert_string_equal(found.out, "");
    test_assert_status(&found, 1);
    test_assert_lacks(package_run(TEST_LIST("readelf", "--sections", test_format("%s/bin/gpulap", prefix))), ".symtab");
    test_assert_contains(test_read_file(test_format("%s/share/doc/gpulap/copyright", prefix), NULL), "Jansson");
    test_assert_contains(package_run(TEST_LIST("man", "-M", test_format("%s/share/man", prefix), "gpulap")),
                         GPULAP_VERSION);
}

static void deb_needs_only_the_c_library_and_passes_lintian(void **state)
{
    (void)state;
    const char *depends = package_run(TEST_LIST("dpkg-deb", "--field", path_of(&deb), "Depends"));
    test_assert_contains(depends, "libc6 (>= ");
    test_assert_lacks(depends, ",");
    package_run(TEST_LIST("lintian", "--fail-on", "error,warning", path_of(&deb)));
}

#define FROM(test, package) ((struct CMUnitTest){#test " from the " #package, test, NULL, NULL, &(package)})
#define FROM_EACH(test) FROM(test, tarball), FROM(test, deb)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FROM_EACH(vulkan_program_is_recorded_compared_and_exported),
        FROM_EACH(opencl_program_is_recorded),
        FROM_EACH(inspector_is_the_one_that_was_built),
        FROM_EACH(doctor_finds_its_probe_and_the_layer),
        FROM_EACH(project_builds_against_the_library),
        FROM_EACH(nothing_names_the_checkout_and_all_is_documented),
        cmocka_unit_test(deb_needs_only_the_c_library_and_passes_lintian),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
