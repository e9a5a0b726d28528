/* Every command, on names and paths with all that can be in them, and from a script with CRLF line ends. */
#include "common.h"

/* A terminal's escapes, a line end, a bidi override, a formula, markup, wide characters, and bytes that are no UTF-8 */
#define ODD_NAME "=1+1 \x1b[2J\a\r\n\xc2\x9b\342\200\256\342\200\254 <b>\"x\" \xe5\x85\x89\xe7\xb7\x9a \xff\xfe%s"
#define ODD_FILE "-a b:c?d#e%20'\xc3\xa9\xe5\x85\x89\x1b[2J\xff"

/* Runs the script with $name and $file set, in a folder whose name is as odd. Nothing that it prints may steer a
 * terminal. */
static test_result run_oddly(const char *script)
{
    const char *whole = test_format("set -e; mkdir -- \"$file\"; cd \"./$file\"; export TMPDIR=$PWD; %s", script);
    test_result result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST("bash", "-c", whole, GPULAP, PROBE), .driver = &test_system_lavapipe,
                     .environment = TEST_LIST("name=" ODD_NAME, "PROBE_LABEL=" ODD_NAME, "file=" ODD_FILE)));
    test_assert_status(&result, 0);
    for (const char *const *raw = TEST_LIST("\x1b", "\a", "\xc2\x9b", "\342\200\256\342\200\254", "\xff"); *raw;
         raw++) {
        test_assert_lacks(result.out, *raw);
        test_assert_lacks(result.err, *raw);
    }
    return result;
}

#define RECORD_TWO                                                                                                     \
    "ln -s \"$1\" \"./$file.x\"; for n in 1 2; do \"$0\" record -o \"$file$n\" -- \"./$file.x\" work >&2; done; "

static void captures_are_recorded_read_and_compared(void **state)
{
    (void)state;
    test_result result = run_oddly(
        RECORD_TWO "export COLUMNS=300; \"$0\" check -- \"${file}1\"; \"$0\" top \"./${file}1\";"
                   "for form in --all --json; do \"$0\" report $form --filter \"$name\" -- \"${file}1\"; done;"
                   "for form in --all --json --markdown; do \"$0\" diff $form -- \"${file}1\" \"${file}2\"; done;"
                   "\"$0\" merge --json -- \"${file}1\" \"${file}2\";"
                   "\"$0\" merge -o \"$file\" -- \"${file}1\" \"${file}2\"; \"$0\" check -- \"$file\"");
    test_assert_contains(result.out, "=1+1 \\x1b[2J\\x07\\x0d\\x0a\\u009b\\u202e\\u202c <b>\"x\" \xe5\x85\x89");
    test_assert_lacks(result.out, "No row matches");
}

static void exports_are_written_under_their_names(void **state)
{
    (void)state;
    test_result result =
        run_oddly(RECORD_TWO "for form in csv json pftrace sqlite; do"
                             " \"$0\" export -o \"$file.$form\" -- \"${file}1\"; test -s \"$file.$form\";"
                             "done; cat -- \"$file.csv\" \"$file.json\"");
    test_assert_contains(result.out, "\"'=1+1 \\x1b");
}

static void contest_keeps_its_captures_in_the_folder(void **state)
{
    (void)state;
    run_oddly("export probe=$1; old='\"$probe\" work # '$name; old=${old%%$'\\r'*};"
              "\"$0\" ab --rounds 2 --keep \"$file\" \"$old\" \"$old 2\"; test -s \"./$file/A-1.gpulap\";"
              "\"$0\" ab --rounds 2 --markdown \"$old\" \"$old 2\"");
}

static void running_recording_is_reached_by_its_name(void **state)
{
    (void)state;
    run_oddly("\"$0\" record --paused -o \"$file\" -- sh -c '\"$0\" resume -- \"$file\" && \"$1\" work &&"
              " \"$0\" pause -- \"$file\"' \"$0\" \"$1\"; \"$0\" report -- \"$file\" | grep -q '^=1+1'");
}

static void missing_file_is_named_safely(void **state)
{
    (void)state;
    test_result result = run_oddly("for command in report check merge view top pause resume save; do"
                                   " \"$0\" $command \"./$name\" && exit 1; done; true");
    assert_int_equal(test_count_matches(result.err, "'./=1+1 \\x1b[2J"), 8);
}

static void script_with_crlf_line_ends_works(void **state)
{
    (void)state;
    test_result result = run_oddly("\"$0\" record -o run -- \"$1\" work >&2; \"$0\" $'--version\\r';"
                                   "\"$0\" check $'run\\r'; \"$0\" top $'run\\r'; \"$0\" report run $'--json\\r';"
                                   "\"$0\" report run --sort $'\\xef\\xbb\\xbfMean\\r';"
                                   "\"$0\" export run -o $'run.csv\\r'; test -s run.csv;"
                                   "mv run $'run\\r'; \"$0\" check $'run\\r'; \"$0\" record printf '[%s]' $'a\\r'");
    test_assert_contains(result.out, "[a\r]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(captures_are_recorded_read_and_compared),
        cmocka_unit_test(exports_are_written_under_their_names),
        cmocka_unit_test(contest_keeps_its_captures_in_the_folder),
        cmocka_unit_test(running_recording_is_reached_by_its_name),
        cmocka_unit_test(missing_file_is_named_safely),
        cmocka_unit_test(script_with_crlf_line_ends_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
