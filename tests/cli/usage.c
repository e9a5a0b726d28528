/* Help, options and mistakes on the command line. */
#include "common.h"

#include <gpulap/reader.h>

static void help_and_version_go_to_stdout(void **state)
{
    (void)state;
    test_result result = RUN_GPULAP(NULL, "--help");
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "gpulap record -- PROGRAM");
    assert_string_equal(RUN_GPULAP(NULL, "--version").out, "gpulap " GPULAP_VERSION "\n");

    result = RUN_GPULAP(NULL, "record", "--help");
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "--detail LEVEL");
    assert_string_equal(RUN_GPULAP(NULL, "help", "record").out, result.out);
    assert_says(run_script(NULL, "\"$0\" --help >/dev/full"), 2, "No space left on device");
}

static void mistakes_are_named_and_run_nothing(void **state)
{
    (void)state;
    assert_says(test_run(TEST_COMMAND(.arguments = TEST_LIST(GPULAP))), 2, "Usage: gpulap COMMAND");
    assert_says(RUN_GPULAP(NULL, "vkcube"), 2, "unknown command 'vkcube'");
    assert_says(RUN_GPULAP(NULL, "run.gpulap"), 2, "gpulap report run.gpulap");
    assert_says(RUN_GPULAP(NULL, "-o", "file", "record"), 2, "options go after the command");
    assert_says(RUN_GPULAP(NULL, "record", "--"), 2, "no program to run");
    assert_says(RUN_GPULAP(NULL, "record", "-o"), 2, "option '-o' needs a value");
    assert_says(RUN_GPULAP(NULL, "record", "-o", "--", "true"), 2, "-o needs a file's name");
    assert_says(RUN_GPULAP(NULL, "record", "--output=", "true"), 2, "-o needs a file's name");
    assert_says(RUN_GPULAP(NULL, "record", "--fast", "true"), 2, "unknown option '--fast'");
    assert_says(RUN_GPULAP(NULL, "record", "-x", "true"), 2, "unknown option '-x'");
    assert_says(run_script(NULL, "GPULAP_DETAIL=all \"$0\" record true"), 2, "GPULAP_DETAIL must be submit, pass or");

    test_result result = RUN_GPULAP(NULL, "record", "--detail", "draw", "echo", "ran");
    assert_says(result, 2, "--detail must be submit, pass or dispatch, not 'draw'");
    assert_string_equal(result.out, "");
}

static void names_cannot_drive_the_terminal(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", "\x1b[2J\xc2\x9b"), 127, "'\\x1b[2J\\u009b'");
}

/* Runs `PREFIX gpulap record OPTIONS PROGRAM`, and checks the settings that the program gets. */
static void assert_settings(const char *prefix, const char *options, const char *file, const char *detail)
{
    const char *folder = test_scratch_folder();
    test_result result =
        run_script(folder, test_format("%s \"$0\" record %s printenv GPULAP_OUTPUT GPULAP_DETAIL", prefix, options));
    assert_string_equal(result.out, test_format("%s/%s\n%s\n", folder, file, detail));
    assert_true(test_file_exists(test_format("%s/%s", folder, file)));
}

static void options_work_however_they_are_written(void **state)
{
    (void)state;
    assert_settings("", "", "printenv.gpulap", "pass");
    assert_settings("", "-o 'my run' --detail submit --", "my run", "submit");
    assert_settings("", "--output=a --detail=Dispatch", "a", "dispatch");
    assert_settings("", "-oa", "a", "pass");
    assert_settings("", "-o=a", "a", "pass");
    assert_settings("HOME=$PWD", "--output=~/a", "a", "pass");
}

static void variables_stand_in_for_options(void **state)
{
    (void)state;
    assert_settings("GPULAP_OUTPUT=a GPULAP_DETAIL=submit", "", "a", "submit");
    assert_settings("GPULAP_OUTPUT=$'a\\r' GPULAP_DETAIL=$'SUBMIT\\r'", "", "a", "submit");
    assert_settings("GPULAP_OUTPUT=' a ' GPULAP_DETAIL=$'\\xef\\xbb\\xbfsubmit'", "", "a", "submit");
    assert_settings("GPULAP_FRAMES=$'\\xef\\xbb\\xbf10\\r'", "", "printenv.gpulap", "pass");
    assert_settings("GPULAP_OUTPUT= GPULAP_DETAIL=", "", "printenv.gpulap", "pass");
    assert_settings("GPULAP_OUTPUT=a GPULAP_DETAIL=wrong", "-o b --detail dispatch", "b", "dispatch");
}

static void options_after_the_program_are_the_programs(void **state)
{
    (void)state;
    test_result result = RUN_GPULAP(NULL, "record", "printf", "%s|", "-o", "--help", "--", "a b", "");
    assert_string_equal(result.out, "-o|--help|--|a b||");
}

static void capture_has_a_stream_that_names_the_program(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    assert_int_equal(RUN_GPULAP(NULL, "record", "-o", path, "--detail", "submit", PROBE).status, 0);

    gpulap_reader *reader = NULL;
    const gpulap_event *event = NULL;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    assert_int_equal(gpulap_reader_next(reader, &event), GPULAP_END);
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    assert_true(capture->complete);
    assert_int_equal(capture->stream_count, 1);
    assert_string_equal(capture->streams[0]->producer, "record");
    assert_string_equal(capture->streams[0]->program, "cli-probe");
    assert_int_equal(capture->streams[0]->detail, GPULAP_DETAIL_SUBMIT);
    gpulap_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(mistakes_are_named_and_run_nothing),
        cmocka_unit_test(names_cannot_drive_the_terminal),
        cmocka_unit_test(options_work_however_they_are_written),
        cmocka_unit_test(variables_stand_in_for_options),
        cmocka_unit_test(options_after_the_program_are_the_programs),
        cmocka_unit_test(capture_has_a_stream_that_names_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
