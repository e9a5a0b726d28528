/* gpulap.exe among Windows's paths, command lines and consoles. */
#include "common.h"

#include "analysis/text.h"

#include <fnmatch.h>

static const char *sample(void)
{
    static const char *path;
    if (!path) {
        path = test_scratch_path("sample.gpulap");
        expect(0, RUN(NULL, test_build_path("bin/gpulap-example-custom-backend"), path));
    }
    return path;
}

static void copy_sample(const char *path)
{
    size_t size_bytes = 0;
    const char *bytes = test_read_file(sample(), &size_bytes);
    test_write_file(path, bytes, size_bytes);
}

static void arguments_reach_the_program_as_they_were_given(void **state)
{
    (void)state;
    test_result result = RUN(NULL, GPULAP, "record", PROGRAM, "echo", FOREIGN, "", "a b", "say \"it\"", "C:\\a b\\",
                             "\\\"", "\\\\host\\x", "*", "a&b", "%PATH%");
    assert_string_equal(expect(0, result).out,
                        "[" FOREIGN "][][a b][say \"it\"][C:\\a b\\][\\\"][\\\\host\\x][*][a&b][%PATH%]");
}

static void paths_may_be_long_and_in_any_script(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    while (strlen(folder) < 400) {
        folder = test_format("%s\\" FOREIGN " and a few more letters", folder);
        assert_int_equal(mkdir(folder, 0777), 0);
    }
    const char *path = test_format("%s\\" FOREIGN ".gpulap", folder);
    copy_sample(path);
    expect(0, RUN(NULL, GPULAP, "check", path));
    const char *table = test_format("%s/" FOREIGN ".csv", folder);
    test_write_file(table, "earlier", 7);
    expect(0, RUN(NULL, GPULAP, "export", path, "-o", table));
    test_assert_lacks(test_read_file(table, NULL), "earlier");
    test_assert_contains(expect(2, RUN(NULL, GPULAP, "report", FOREIGN)).err, "'" FOREIGN "': No such file");
    test_assert_contains(expect(2, RUN(NULL, GPULAP, "report", folder)).err, "Is a directory");
}

static void output_is_not_translated(void **state)
{
    (void)state;
    const char *path = test_scratch_path("trace.json");
    expect(0, RUN(NULL, GPULAP, "export", sample(), "-o", path));
    test_process piped =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "export", sample(), "--format", "chrome", "-o", "-")));
    expect(0, test_wait(&piped));
    size_t size_bytes = 0;
    size_t piped_bytes = 0;
    const char *bytes = test_read_file(path, &size_bytes);
    const char *piped_text = test_read_file(piped.out_path, &piped_bytes);
    assert_non_null(memchr(bytes, '\n', size_bytes));
    assert_int_equal(piped_bytes, size_bytes);
    assert_memory_equal(piped_text, bytes, size_bytes);
}

static void export_never_replaces_its_capture_under_another_spelling(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    copy_sample(test_format("%s/run.gpulap", folder));
    expect(2, RUN(folder, GPULAP, "export", "run.gpulap", "--format", "csv", "-o", ".\\RUN.GPULAP"));
    expect(0, RUN(folder, GPULAP, "check", "run.gpulap"));
}

static void console_shows_any_script_and_keeps_its_code_page(void **state)
{
    (void)state;
    test_result result = expect(2, RUN(NULL, PROGRAM, "console", GPULAP, "report", "Größe мир"));
    test_assert_contains(result.out, "cannot read 'Größe мир'");
    test_assert_contains(result.out, "code page 437");
}

static void widths_and_letter_case_are_unicode_s(void **state)
{
    (void)state;
    assert_int_equal(gpulap_text_width(FOREIGN), 15);
    assert_int_equal(gpulap_text_width("e\xcc\x81"), 1);
    assert_true(gpulap_text_matches(FOREIGN, "GRÖ*МИР*🙂"));
    /* U+F642 has the low 16 bits of that emoji. */
    assert_false(gpulap_text_matches(FOREIGN, "\xef\x99\x82"));
}

static void globs_match_as_on_posix(void **state)
{
    (void)state;
    assert_int_equal(fnmatch("[A-Z]-[0-9]*.gpulap", "B-12.gpulap", 0), 0);
    assert_int_not_equal(fnmatch("[A-Z]-[0-9]*.gpulap", "b-12.gpulap", 0), 0);
    assert_int_not_equal(fnmatch("[A-Z]-[0-9]*.gpulap", "B-1.gpulap.prev", 0), 0);
    assert_int_equal(fnmatch("*gpulap_?*", "VK_LAYER_GPULAP_record", FNM_CASEFOLD), 0);
}

static void missing_program_and_exit_codes_are_reported(void **state)
{
    (void)state;
    test_assert_contains(expect(127, RUN(NULL, GPULAP, "record", "no-such-program")).err, "not found on PATH");
    test_result crashed = expect((int)0xc0000005, RUN(NULL, GPULAP, "record", PROGRAM, "crash"));
    test_assert_contains(crashed.err, "exception 0xC0000005");
    test_assert_contains(crashed.err, "never started Vulkan, the one API that gpulap record sees on Windows");
}

static void failed_run_leaves_the_earlier_capture(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    copy_sample(test_format("%s/wine-program.gpulap", folder));
    test_assert_contains(expect(7, RUN(folder, GPULAP, "record", PROGRAM, "quit")).err, "still the earlier capture");
    assert_true(test_json_integer(test_report(test_format("%s/wine-program.gpulap", folder), NULL), "spans.timed") > 0);
}

static void second_record_keeps_off_a_capture_in_use(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *signal = test_scratch_path("go");
    test_process first =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", "-o", path, PROGRAM, "await", signal)));
    test_wait_for_output(&first, "ready");
    test_assert_contains(expect(2, RUN(NULL, GPULAP, "record", "-o", path, PROGRAM)).err, "another gpulap record");
    test_write_file(signal, "", 0);
    expect(0, test_wait(&first));
}

static void processes_left_running_are_mentioned(void **state)
{
    (void)state;
    test_assert_contains(expect(0, RUN(NULL, GPULAP, "record", PROGRAM, "orphan")).err, "are still running");
    test_assert_lacks(expect(0, RUN(NULL, GPULAP, "record", PROGRAM)).err, "are still running");
}

static void dll_may_be_freed_with_its_session_running(void **state)
{
    (void)state;
    for (int quits = 0; quits < 2; quits++) {
        const char *path = test_scratch_path(FOREIGN ".gpulap");
        expect(quits ? 7 : 0, test_run(TEST_COMMAND(.arguments = TEST_LIST(PROGRAM, "dll", quits ? "quit" : NULL),
                                                    .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", path)))));
        json_t *report = test_report(path, NULL);
        test_assert_accounted(report);
        /* ExitProcess may kill the pump in mid-round. */
        assert_true(quits || test_json_integer(test_row(report, "in the DLL"), "timed") == 1);
        assert_true(quits || test_json_boolean(report, "complete"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_reach_the_program_as_they_were_given),
        cmocka_unit_test(paths_may_be_long_and_in_any_script),
        cmocka_unit_test(output_is_not_translated),
        cmocka_unit_test(export_never_replaces_its_capture_under_another_spelling),
        cmocka_unit_test(console_shows_any_script_and_keeps_its_code_page),
        cmocka_unit_test(widths_and_letter_case_are_unicode_s),
        cmocka_unit_test(globs_match_as_on_posix),
        cmocka_unit_test(missing_program_and_exit_codes_are_reported),
        cmocka_unit_test(failed_run_leaves_the_earlier_capture),
        cmocka_unit_test(second_record_keeps_off_a_capture_in_use),
        cmocka_unit_test(processes_left_running_are_mentioned),
        cmocka_unit_test(dll_may_be_freed_with_its_session_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
