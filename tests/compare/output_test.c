/* Text, Markdown and JSON, and bad usage. */
#include "runs.h"

#include <string.h>

static const char hostile[] = "a|b\n\x1b[2J<img src=x>@you `c` [d](e) \xff\"";

static test_result diff_of_hostile_names(const char *format)
{
    return diff_programs(PROGRAM(KERNELS(KERNEL(hostile, 100)), .driver = hostile),
                         PROGRAM(KERNELS(KERNEL(hostile, 200)), .device = hostile), test_join(GATE, TEST_LIST(format)));
}

static void text_keeps_names_as_text(void **state)
{
    (void)state;
    test_result result = diff_of_hostile_names(NULL);
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "\\x1b[2J<img src=x>");
    test_assert_lacks(result.out, "\x1b");
    test_assert_lacks(result.out, "\xff");
    test_assert_lacks(result.out, "a|b\n");
}

static void markdown_keeps_names_as_text(void **state)
{
    (void)state;
    test_result result = diff_of_hostile_names("--markdown");
    test_assert_status(&result, 1);
    test_assert_contains(result.out, "| name | old | new | ratio | interval | verdict | also |\n| --- |");
    test_assert_contains(result.out, "| 100us | 200us |");
    test_assert_contains(result.out, "**Gate:** FAILED");
    for (const char *const *raw = TEST_LIST("a|b", "\x1b", "\xff", "2J<", "@you", " `c`", " [d]"); *raw; raw++) {
        test_assert_lacks(result.out, *raw);
    }
    assert_int_equal(test_count_matches(result.out, "|") - test_count_matches(result.out, "\\|"), 4 * 8);
}

static void json_keeps_names_as_they_are(void **state)
{
    (void)state;
    test_result result = diff_of_hostile_names("--json");
    assert_text(parse_answer(&result), "devices.0.rows.0.name",
                "a|b\n\x1b[2J<img src=x>@you `c` [d](e) \xef\xbf\xbd\"");
}

static void text_fits_the_terminal_and_hides_tiny_rows(void **state)
{
    (void)state;
    const char *long_name = test_format("%0300d", 7);
    const program *before = PROGRAM(KERNELS(KERNEL(long_name, 1000), KERNEL("tiny", 1)), .runs = 1);
    const char *old_file = record_runs(before)[0];
    const char *new_file =
        record_runs(PROGRAM(KERNELS(KERNEL(long_name, 30), KERNEL("tiny", 0.1), KERNEL("extra", 0.1)), .runs = 1))[0];
    test_result result = fixture_gpulap(80, TEST_LIST("diff", old_file, new_file));
    test_assert_status(&result, 0);
    for (const char *line = result.out; *line; line += strcspn(line, "\n") + 1) {
        assert_in_range(strcspn(line, "\n"), 0, 80);
    }
    test_assert_contains(result.out, "33.3x faster");
    test_assert_contains(result.out, "added");
    test_assert_contains(result.out, "1 smaller row left out");
    test_assert_lacks(result.out, "tiny");
    test_assert_contains(fixture_gpulap(80, TEST_LIST("diff", "--all", test_format("--new=%s", new_file),
                                                      test_format("--old=%s", old_file)))
                             .out,
                         "tiny");
}

static void bad_usage_names_its_cause(void **state)
{
    (void)state;
    const char *const *files = record_runs(PROGRAM(KERNELS(KERNEL("blur", 100))));
    const char *a = files[0];
    const char *b = files[1];
    const char *text_file = test_scratch_path("notes.txt");
    test_write_file(text_file, "not a capture at all\n", 21);
    size_t size_bytes = 0;
    const char *bytes = test_read_file(a, &size_bytes);
    const char *copy = test_scratch_path("latest.gpulap");
    test_write_file(copy, bytes, size_bytes);
    const struct {
        const char *const *arguments;
        const char *cause;
    } cases[] = {
        {TEST_LIST("diff"), "needs an OLD and a NEW"},
        {TEST_LIST("diff", a), "needs an OLD and a NEW"},
        {TEST_LIST("diff", a, b, files[2]), "say which are which"},
        {TEST_LIST("diff", "--old", a, b), "the new ones after --new"},
        {TEST_LIST("diff", a, "--new", b), "the old captures after --old"},
        {TEST_LIST("diff", "--old", a, a, "--new", b), "given twice"},
        {TEST_LIST("diff", "--old", a, copy, "--new", b), "given twice"},
        {TEST_LIST("diff", "--old", a, b, "--new", b), "both the old and the new"},
        {TEST_LIST("diff", a, b, "--old-row", "blur", "--new-row", "BLUR"), "give --old FILE... --new FILE..."},
        {TEST_LIST("diff", a, "missing.gpulap"), "cannot read 'missing.gpulap'"},
        {TEST_LIST("diff", text_file, a), "notes.txt"},
        {TEST_LIST("diff", a, b, "--fail-above", "5"), "such as 5%"},
        {TEST_LIST("diff", a, b, "--fail-above", "-5%"), "such as 5%"},
        {TEST_LIST("diff", a, b, "--floor", "101%"), "from 0% to 100%"},
        {TEST_LIST("diff", a, b, "--strict"), "--fail-above"},
        {TEST_LIST("diff", a, b, "--json", "--markdown"), "not both"},
        {TEST_LIST("diff", a, "--old-row", "blur"), "go together"},
        {TEST_LIST("ab", "true"), "2 to 26 commands"},
        {TEST_LIST("ab", "true", " "), "command B is empty"},
        {TEST_LIST("ab", "true", "true", "--rounds", "0"), "--rounds must"},
        {TEST_LIST("ab", "true", "true", "--time-limit", "soon"), "--time-limit must"},
        {TEST_LIST("ab", "true", "true", "--detail", "fine"), "--detail must"},
        {TEST_LIST("ab", "true", "true", "--keep", text_file), "Not a directory"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_result result = fixture_gpulap(80, cases[i].arguments);
        test_assert_status(&result, 2);
        test_assert_contains(result.err, cases[i].cause);
        assert_string_equal(result.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_keeps_names_as_text),     cmocka_unit_test(markdown_keeps_names_as_text),
        cmocka_unit_test(json_keeps_names_as_they_are), cmocka_unit_test(text_fits_the_terminal_and_hides_tiny_rows),
        cmocka_unit_test(bad_usage_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
