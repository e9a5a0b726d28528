/* What `gpulap record` does to the capture file, and to earlier ones. */
#include "common.h"

#include <signal.h>
#include <string.h>

/* A folder with run and run.prev from before. */
static const char *folder_with_history(void)
{
    const char *folder = test_scratch_folder();
    test_write_file(test_format("%s/run", folder), "newer", strlen("newer"));
    test_write_file(test_format("%s/run.prev", folder), "older", strlen("older"));
    return folder;
}

/* `expected` is like "run=capture run.prev=newer ". */
static void assert_files(const char *folder, const char *expected)
{
    const char *script = "shopt -s nullglob; for file in *; do "
                         "printf '%s=%s ' \"$file\" \"$(grep -axE 'newer|older' \"$file\" || echo capture)\"; done";
    assert_string_equal(run_script(folder, script).out, expected);
}

static void earlier_capture_becomes_prev(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    assert_int_equal(RUN_GPULAP(folder, "record", "-o", "run", PROBE, "work").status, 0);
    assert_files(folder, "run=capture run.prev=newer ");
    assert_int_equal(RUN_GPULAP(folder, "record", "-o", "run", PROBE, "work", "work").status, 0);
    assert_int_equal(test_sum_rows(test_report(test_format("%s/run", folder), NULL), "submit", "count"), 2);
    assert_int_equal(test_sum_rows(test_report(test_format("%s/run.prev", folder), NULL), "submit", "count"), 1);
}

static void run_that_captures_nothing_costs_no_earlier_capture(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    assert_says(RUN_GPULAP(folder, "record", "-o", "run", PROBE), 0, "run is still the earlier capture");
    assert_says(RUN_GPULAP(folder, "record", "-o", "run", PROBE, "device", "crash"), 137, "still the earlier capture");
    assert_files(folder, "run=newer run.prev=older ");
}

static void program_that_cannot_run_touches_no_capture(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    assert_int_equal(RUN_GPULAP(folder, "record", "-o", "run", "./absent").status, 127);
    assert_int_equal(RUN_GPULAP(folder, "record", "-o", "run", "/dev/null").status, 126);
    assert_int_equal(RUN_GPULAP(folder, "record", "./absent").status, 127);
    assert_files(folder, "run=newer run.prev=older ");
}

static void failed_run_keeps_its_work_and_both_earlier_captures(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    assert_says(RUN_GPULAP(folder, "record", "-o", "run", PROBE, "work", "fail"), 3, "run.prev.1");
    assert_files(folder, "run=capture run.prev=newer run.prev.1=older ");
}

static void killing_gpulap_loses_nothing_and_leaves_an_incomplete_capture(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    test_process process = test_start(GPULAP_COMMAND(folder, "record", "-o", "run", PROBE, "work", "pause"));
    test_wait_for_output(&process, "ready");
    kill(-process.id, SIGKILL);
    assert_int_equal(test_wait(&process).signal, SIGKILL);

    assert_files(folder, "run=capture run.prev=newer run.prev.1=older ");
    const json_t *report = test_report(test_format("%s/run", folder), NULL);
    assert_false(test_json_boolean(report, "complete"));
    assert_int_equal(test_sum_rows(report, "submit", "count"), 1);
}

static void empty_capture_never_displaces_a_prev(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    test_result result = run_script(folder, "\"$0\" record -o run true; printf older >run.prev; "
                                            "\"$0\" record -o run true; \"$0\" record -o run \"$1\" work");
    assert_says(result, 0, "probe's work");
    assert_files(folder, "run=capture run.prev=older ");
}

static void link_is_followed_and_kept(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    test_result result = run_script(folder, "ln -s run link; \"$0\" record -o link \"$1\" work && test -L link");
    test_assert_status(&result, 0);
    assert_files(folder, "link=capture run=capture run.prev=newer ");
}

static void assert_refused(const char *folder, const char *set_up, const char *message)
{
    test_result result = run_script(folder, test_format("%s; \"$0\" record -o \"$file\" echo ran", set_up));
    assert_says(result, 2, message);
    assert_string_equal(result.out, "");
}

static void unwritable_output_is_an_error_before_the_program_runs(void **state)
{
    (void)state;
    assert_refused(NULL, "file=absent/run", "cannot write 'absent/run': No such file or directory");
    assert_refused(NULL, "file=.", "it is a folder");
    assert_refused(NULL, "file=pipe; mkfifo pipe", "must be a file");

    const char *folder = folder_with_history();
    assert_refused(folder, "file=run; rm run.prev; mkdir run.prev", "cannot make a .prev of the earlier 'run'");
    assert_string_equal(test_read_file(test_format("%s/run", folder), NULL), "newer");
}

static void second_recording_to_the_same_file_is_refused(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    test_process first = test_start(GPULAP_COMMAND(folder, "record", "-o", "run", PROBE, "work", "pause"));
    test_wait_for_output(&first, "ready");
    assert_refused(folder, "file=run", "another gpulap record is writing it");
    kill(first.id, SIGTERM);
    assert_says(test_wait(&first), 128 + SIGTERM, "probe's work");
    assert_files(folder, "run=capture run.prev=newer ");
}

static void full_disk_stops_the_recording_and_not_the_program(void **state)
{
    (void)state;
    test_result result = RUN_GPULAP(NULL, "record", "-o", "/dev/full", PROBE, "work");
    assert_says(result, 0, "No space left on device; the program runs without being recorded");
    assert_string_equal(result.out, "probe done\n");

    /* The output goes through a pipe, since the limit holds for the test's own files too. */
    const char *folder = folder_with_history();
    result = run_script(folder, "set -o pipefail; (ulimit -f 0; \"$0\" record -o run \"$1\" 2>&1) | cat >&2");
    assert_says(result, 0, "File too large; the program runs without being recorded");
    assert_says(result, 0, "probe done");
    assert_files(folder, "run=newer run.prev=older ");
}

static void disk_that_fills_during_the_run_leaves_what_fitted(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    test_result result = run_script(folder, "set -o pipefail; (ulimit -f 4; export MESA_SHADER_CACHE_DISABLE=true; "
                                            "\"$0\" record -o run \"$1\" $(yes work | head -n 20) 2>&1) | cat >&2");
    assert_says(result, 0, "probe done");
    assert_says(result, 0, "'run' is incomplete: File too large");
    assert_files(folder, "run=capture run.prev=newer run.prev.1=older ");
    const json_t *report = test_report(test_format("%s/run", folder), NULL);
    assert_false(test_json_boolean(report, "complete"));
    assert_in_range(test_sum_rows(report, "submit", "count"), 1, 19);
}

static void capture_can_be_thrown_away(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", "-o", "/dev/null", PROBE, "work"), 0, "/dev/null cannot be read back");
}

static void program_may_change_its_folder_and_start_children(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    const char *script = "\"$0\" record -o run sh -c 'cd /; \"$0\" work & \"$0\" work; wait' \"$1\"";
    assert_says(run_script(folder, script), 0, "probe's work");
    const json_t *report = test_report(test_format("%s/run", folder), NULL);
    assert_true(test_json_boolean(report, "complete"));
    assert_int_equal(test_sum_rows(report, "submit", "count"), 2);
}

static void child_that_outlives_its_launcher_does_not_write_to_the_earlier_capture(void **state)
{
    (void)state;
    const char *folder = folder_with_history();
    test_result result = run_script(folder, "mkfifo go done; "
                                            "\"$0\" record -o run sh -c '(cat go; \"$0\" work >done) &' \"$1\"; "
                                            "echo >go; cat done; rm go done");
    assert_says(result, 0, "processes that it started are still running");
    assert_files(folder, "run=capture run.prev=newer run.prev.1=older ");
    assert_int_equal(test_sum_rows(test_report(test_format("%s/run", folder), NULL), "submit", "count"), 1);
}

static void program_that_reuses_the_captures_descriptor_gets_none_of_its_bytes(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    assert_int_equal(RUN_GPULAP(folder, "record", "-o", "run", PROBE, "daemon").status, 0);
    assert_string_equal(run_script(folder, "wc -c <mine").out, "0\n");
    assert_int_equal(test_sum_rows(test_report(test_format("%s/run", folder), NULL), "submit", "count"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(earlier_capture_becomes_prev),
        cmocka_unit_test(run_that_captures_nothing_costs_no_earlier_capture),
        cmocka_unit_test(program_that_cannot_run_touches_no_capture),
        cmocka_unit_test(failed_run_keeps_its_work_and_both_earlier_captures),
        cmocka_unit_test(killing_gpulap_loses_nothing_and_leaves_an_incomplete_capture),
        cmocka_unit_test(empty_capture_never_displaces_a_prev),
        cmocka_unit_test(link_is_followed_and_kept),
        cmocka_unit_test(unwritable_output_is_an_error_before_the_program_runs),
        cmocka_unit_test(second_recording_to_the_same_file_is_refused),
        cmocka_unit_test(full_disk_stops_the_recording_and_not_the_program),
        cmocka_unit_test(disk_that_fills_during_the_run_leaves_what_fitted),
        cmocka_unit_test(capture_can_be_thrown_away),
        cmocka_unit_test(program_may_change_its_folder_and_start_children),
        cmocka_unit_test(child_that_outlives_its_launcher_does_not_write_to_the_earlier_capture),
        cmocka_unit_test(program_that_reuses_the_captures_descriptor_gets_none_of_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
