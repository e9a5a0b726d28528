/* What export does to files, when it works and when it does not. */
#include "scenes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAMES TEST_LIST("a.pftrace", "a.json", "a.csv", "a.db")

static void assert_refused(const char *const *arguments, const char *message)
{
    test_result result = fixture_gpulap(120, arguments);
    test_assert_status(&result, 2);
    test_assert_contains(result.err, message);
}

static void full_disk_leaves_the_earlier_file_and_nothing_else(void **state)
{
    (void)state;
    const char *capture = scene_of_shared_edges();
    for (const char *const *name = NAMES; *name; name++) {
        const char *folder = test_scratch_folder();
        const char *path = test_format("%s/%s", folder, *name);
        test_write_file(path, "earlier", 7);
        test_result result = test_run(
            TEST_COMMAND(.arguments = TEST_LIST("sh", "-c", "ulimit -f 8; exec \"$@\"", "sh",
                                                test_build_path("bin/gpulap"), "export", capture, "-o", path)));
        test_assert_status(&result, 2);
        test_assert_contains(result.err, *name);
        assert_string_equal(test_read_file(path, NULL), "earlier");
        assert_string_equal(test_run(TEST_COMMAND(.arguments = TEST_LIST("ls", "-A", folder))).out,
                            test_format("%s\n", *name));
    }
}

static void capture_is_never_replaced(void **state)
{
    (void)state;
    const char *capture = scene_of_everything();
    const char *link = test_scratch_path("link.json");
    assert_int_equal(symlink(capture, link), 0);
    assert_refused(TEST_LIST("export", capture, "-o", link), "is a capture");
    assert_refused(TEST_LIST("export", scene_of_shared_edges(), "--format=csv", "-o", capture), "is a capture");
    assert_refused(TEST_LIST("merge", capture, "-o", link), "is an input");
    assert_refused(TEST_LIST("merge", "-o", capture, scene_of_shared_edges()), "is a capture");
    assert_json_equal(test_report(capture, NULL), "spans.requested", 18);
}

static void earlier_export_is_replaced_through_a_link_and_keeps_its_mode(void **state)
{
    (void)state;
    const char *path = scene_export(scene_of_shared_edges(), "a.db");
    const char *link = test_scratch_path("link.csv");
    assert_int_equal(symlink(path, link) | chmod(path, 0640), 0);
    assert_int_equal(fixture_gpulap(120, TEST_LIST("export", scene_of_everything(), "-o", link)).status, 0);
    test_assert_contains(test_read_file(path, NULL), "\"blur\"");
    struct stat file;
    assert_int_equal(stat(path, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0640);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const char *capture = scene_of_everything();
    const char *text = test_scratch_path("notes.txt");
    const char *out = test_scratch_path("a.json");
    test_write_file(text, "These are not spans.", 20);
    assert_refused(TEST_LIST("export", capture), "needs -o OUT");
    assert_refused(TEST_LIST("export", capture, "-o", "a.xyz"), "'a.xyz' names no format");
    assert_refused(TEST_LIST("export", capture, "-o", "-", "--format", "sqlite"), "must name a file");
    assert_refused(TEST_LIST("export", capture, "-o", "-", "--format", "perfetto"), "must name a file");
    assert_refused(TEST_LIST("export", capture, "-o", "absent/a.csv"), "No such file");
    assert_refused(TEST_LIST("export", text, "-o", out), "cannot read");
    assert_refused(TEST_LIST("merge", capture, text, "-o", out), "notes.txt");
    assert_refused(TEST_LIST("merge"), "at least one");
    assert_false(test_file_exists(out));
}

static void cut_capture_is_exported_with_a_warning(void **state)
{
    (void)state;
    const char *capture = scene_of_everything();
    size_t size_bytes = 0;
    test_read_file(capture, &size_bytes);
    assert_int_equal(truncate(capture, (off_t)size_bytes - 3), 0);
    for (const char *const *name = NAMES; *name; name++) {
        const char *path = test_scratch_path(*name);
        test_result result = fixture_gpulap(120, TEST_LIST("export", capture, "-o", path));
        test_assert_status(&result, 0);
        test_assert_contains(result.err, "is incomplete");
        const char *bytes = test_read_file(path, &size_bytes);
        assert_non_null(memmem(bytes, size_bytes, "The file is cut off", 19));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_disk_leaves_the_earlier_file_and_nothing_else),
        cmocka_unit_test(capture_is_never_replaced),
        cmocka_unit_test(earlier_export_is_replaced_through_a_link_and_keeps_its_mode),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(cut_capture_is_exported_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
