/* Builds gpulap inside another project, through FetchContent. */
#include "fixture.h"

/* A commit of the work tree as it is now, which need not be a git checkout. */
static const char *repository_option(void)
{
    static const char *option;
    if (!option) {
        const char *folder = test_scratch_path("gpulap.git");
        package_run(TEST_LIST("git", "init", "--quiet", "--bare", "--initial-branch=main", folder));
        const char *const *git =
            TEST_LIST("git", "-C", SOURCE_FOLDER, "--git-dir", folder, "--work-tree", ".", "-c", "user.name=test", "-c",
                      "user.email=test@example.invalid", "-c", "commit.gpgsign=false");
        package_run(test_join(git, TEST_LIST("add", "CMakeLists.txt", "LICENSE", "bench", "cmake", "examples",
                                             "include", "src", "tests")));
        package_run(test_join(git, TEST_LIST("commit", "--quiet", "--message", "Copy the work tree")));
        option = test_format("-DREPOSITORY=file://%s", folder);
    }
    return option;
}

static const char *fetched_build(void)
{
    static const char *folder;
    if (!folder) {
        folder = package_build(TEST_LIST(repository_option()));
    }
    return folder;
}

static void fetched_library_has_the_same_targets(void **state)
{
    (void)state;
    for (const char *const *name = TEST_LIST("with_gpulap", "with_static", "with_shared", "in_cpp"); *name; name++) {
        package_assert_records(test_format("%s/%s", fetched_build(), *name), NULL);
    }
    assert_true(package_needs_shared_library(test_format("%s/with_shared", fetched_build())));
    assert_false(package_needs_shared_library(test_format("%s/with_gpulap", fetched_build())));
}

static void parent_builds_and_installs_nothing_else_of_ours(void **state)
{
    (void)state;
    const char *steps = test_read_file(test_format("%s/build.ninja", fetched_build()), NULL);
    test_assert_contains(steps, "/src/core/");
    for (const char *const *part = TEST_LIST("/src/cli/", "-build/src/inject/", "-src/examples/", "-src/tests/"); *part;
         part++) {
        test_assert_lacks(steps, *part);
    }
    const char *log =
        package_run(TEST_LIST(CMAKE_PROGRAM, "--install", fetched_build(), "--prefix", test_scratch_folder()));
    test_assert_contains(log, "/bin/with_static");
    assert_int_equal(test_count_matches(log, "Installing:"), 1);
}

static void parent_gets_only_the_public_include_path(void **state)
{
    (void)state;
    json_t *commands = json_load_file(test_format("%s/compile_commands.json", fetched_build()), 0, NULL);
    assert_int_equal(json_array_size(commands), 1);
    const char *command = test_json_string(commands, "0.command");
    test_assert_contains(command, "gpulap-src/include");
    assert_int_equal(test_count_matches(command, " -I"), 1);
    for (const char *const *flag = TEST_LIST(" -W", " -D", " -f", " -std", " -isystem", " -O"); *flag; flag++) {
        test_assert_lacks(command, *flag);
    }
    json_decref(commands);
}

static void fetched_webgpu_back_end_builds_in_the_parent(void **state)
{
    (void)state;
    package_assert_builds_webgpu(fetched_build(), repository_option());
}

static void missing_packages_are_named_and_only_xxhash_is_needed(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    const char *const *without_headers =
        TEST_LIST(repository_option(), test_format("-DCMAKE_FIND_ROOT_PATH=%s", test_scratch_folder()),
                  "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY");
    test_result result = package_configure(folder, without_headers);
    test_assert_status(&result, 1);
    test_assert_contains(result.err, "libxxhash-dev");

    result = package_configure(folder, TEST_LIST("-DGPULAP_XXHASH_HEADERS=/usr/include"));
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "Vulkan is left out");
    test_assert_contains(result.out, "libvulkan-dev");
    test_assert_contains(result.out, "spirv-headers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fetched_library_has_the_same_targets),
        cmocka_unit_test(parent_builds_and_installs_nothing_else_of_ours),
        cmocka_unit_test(parent_gets_only_the_public_include_path),
        cmocka_unit_test(fetched_webgpu_back_end_builds_in_the_parent),
        cmocka_unit_test(missing_packages_are_named_and_only_xxhash_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
