/* A window that several processes share, or that another process steers. */
#include "script.h"

#include "os/os.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

static test_result run_gpulap(const char *command, const char *path, int status)
{
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), command, path)));
    test_assert_status(&result, status);
    return result;
}

static test_process start_record(const char *path, const char *const *options, const char *const *program)
{
    const char *const *arguments = test_join(TEST_LIST(test_build_path("bin/gpulap"), "record", "-o", path), options);
    return test_start(TEST_COMMAND(.arguments = test_join(test_join(arguments, TEST_LIST("--")), program)));
}

static const char *player(void)
{
    return test_build_path("bin/gpulap-test-script-player");
}

static const char *make_gate(void)
{
    return test_format("?%s", test_scratch_path("gate"));
}

static test_result steer_at(const test_process *process, const char *gate, const char *command, const char *path,
                            int status)
{
    test_wait_for_output(process, gate);
    test_result result = run_gpulap(command, path, status);
    test_write_file(gate + 1, "", 0);
    return result;
}

static void assert_finishes_with(const test_process *process, const char *path, const char *spans)
{
    test_result result = test_wait(process);
    test_assert_status(&result, 0);
    assert_string_equal(script_spans(library_read(path)), spans);
    assert_false(test_file_exists(test_format("%s.control", path)));
}

static void another_process_resumes_and_pauses_a_recording(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gates[] = {make_gate(), make_gate(), make_gate()};
    test_process process = start_record(path, TEST_LIST("--paused"),
                                        TEST_LIST(player(), "a", gates[0], "b", gates[1], "c", gates[2], "d"));
    steer_at(&process, gates[0], "resume", path, 0);
    steer_at(&process, gates[1], "pause", path, 0);
    steer_at(&process, gates[2], "resume", path, 0);
    assert_finishes_with(&process, path, "b d");
}

static void each_resume_gives_a_program_without_record_another_window(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gates[] = {make_gate(), make_gate()};
    test_process process =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(player(), "a |", gates[0], "b | c |", gates[1], "d | e |"),
                                .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", path), "GPULAP_PAUSED=Yes\r",
                                                         "GPULAP_FRAMES=1")));
    steer_at(&process, gates[0], "resume", path, 0);
    steer_at(&process, gates[1], "resume", path, 0);
    assert_finishes_with(&process, path, "b d");
}

static void resume_says_why_it_cannot(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_assert_contains(run_gpulap("resume", path, 2).err, "no recording");
    const char *gate = make_gate();
    test_process process = start_record(path, TEST_LIST("--frames", "1"), TEST_LIST(player(), "a |", gate, "b"));
    test_assert_contains(steer_at(&process, gate, "resume", path, 2).err, "last window has closed");
    assert_finishes_with(&process, path, "a");
}

static void window_goes_on_from_one_process_to_the_next(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process =
        start_record(path, TEST_LIST("--after", "reset:2", "--limit", "3"),
                     TEST_LIST("sh", "-c", "\"$0\" 'a !reset b' && \"$0\" 'c !reset d e' && \"$0\" 'f g'", player()));
    assert_finishes_with(&process, path, "d e f");
}

static size_t count_endless_windows(const char *second_script)
{
    const char *path = test_scratch_path("run.gpulap");
    test_process process = start_record(path, TEST_LIST("--until", "stop"),
                                        TEST_LIST("sh", "-c", "\"$0\" a && \"$0\" \"$1\"", player(), second_script));
    test_result result = test_wait(&process);
    test_assert_status(&result, 0);
    return test_count_matches(test_keep(json_dumps(test_report(path, NULL), 0)), "\"endless_window\"");
}

static void window_that_a_later_process_closes_is_not_endless(void **state)
{
    (void)state;
    assert_int_equal(count_endless_windows("b !stop c"), 0);
    assert_int_equal(count_endless_windows("!stop c"), 0);
    assert_int_equal(count_endless_windows("b"), 1);
}

static void processes_at_once_share_one_limit(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process =
        start_record(path, TEST_LIST("--limit", "7"),
                     TEST_LIST("sh", "-c", "for i in 1 2 3 4; do \"$0\" 'k ; k ; k ~ k ; k' & done; wait", player()));
    assert_finishes_with(&process, path, "k k k k k k k");
}

static void control_file_of_a_killed_run_does_not_rule_the_next(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_write_file(test_format("%s.control", path), "left over", 9);
    test_process process = start_record(path, TEST_LIST("--limit", "1"), TEST_LIST(player(), "a b"));
    assert_finishes_with(&process, path, "a");
}

static void resume_says_that_a_limit_has_been_reached(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gate = make_gate();
    test_process process = start_record(path, TEST_LIST("--limit", "1"), TEST_LIST(player(), "a", gate, "b"));
    test_assert_contains(steer_at(&process, gate, "resume", path, 2).err, "last window has closed");
    assert_finishes_with(&process, path, "a");
}

static void resume_waits_for_a_recording_that_is_just_starting(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gate = make_gate();
    test_process resume =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "resume", path)));
    test_process process = start_record(path, TEST_LIST("--paused"), TEST_LIST(player(), gate, "a"));
    test_result resumed = test_wait(&resume);
    test_write_file(gate + 1, "", 0);
    test_assert_status(&resumed, 0);
    assert_finishes_with(&process, path, "a");
}

static void frames_count_on_after_a_process_is_killed(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process = start_record(path, TEST_LIST("--skip-frames", "2", "--frames", "1"),
                                        TEST_LIST("sh", "-c", "\"$0\" 'a |' KILL; \"$0\" 'b | c | d |'", player()));
    test_wait(&process);
    json_t *report = test_report(path, NULL);
    assert_int_equal(test_json_integer(report, "spans.timed"), 1);
    assert_int_equal(test_json_integer(test_row(report, "c"), "timed"), 1);
}

static void mark_that_a_forked_child_also_ends_counts_once(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process =
        start_record(path, TEST_LIST("--after", "fork:2"), TEST_LIST(player(), "FORK", "a", "FORK", "b"));
    assert_finishes_with(&process, path, "b");
}

static test_process start_player(const char *path, const char *option, const char *const *scripts)
{
    return test_start(TEST_COMMAND(.arguments = test_join(TEST_LIST(player()), scripts),
                                   .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", path), option)));
}

static void process_left_over_from_an_earlier_run_does_not_rule_the_next(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gates[] = {make_gate(), make_gate()};
    test_process earlier = start_player(path, "GPULAP_LIMIT=1", TEST_LIST("a", gates[0]));
    test_wait_for_output(&earlier, gates[0]);
    /* An empty capture is reused, and not replaced. */
    while (!*test_read_file(path, NULL)) {
        gpulap_os_sleep_ns(MS);
    }
    test_process process = start_player(path, "GPULAP_LIMIT=3", TEST_LIST("b c", gates[1], "d"));
    test_wait_for_output(&process, gates[1]);
    test_write_file(gates[0] + 1, "", 0);
    test_wait(&earlier);
    steer_at(&process, gates[1], "pause", path, 0);
    assert_finishes_with(&process, path, "b c");
}

static void control_file_that_cannot_be_made_is_reported_and_the_window_holds(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    assert_int_equal(mkdir(test_format("%s.control", path), 0700), 0);
    test_process process = start_player(path, "GPULAP_LIMIT=1", TEST_LIST("a b"));
    test_wait(&process);
    test_rig *rig = library_read(path);
    assert_string_equal(script_spans(rig), "a");
    test_assert_contains(rig_finding(rig, "no_control_file"), "Is a directory");
}

static void save_returns_once_the_ring_is_written(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gate = make_gate();
    test_process process = start_player(path, "GPULAP_RING=1min", TEST_LIST("a", gate));
    test_wait_for_output(&process, gate);
    kill(process.id, SIGSTOP);
    assert_int_equal(waitpid(process.id, NULL, WUNTRACED), process.id);
    test_assert_contains(run_gpulap("save", path, 2).err, "nothing was written");
    kill(process.id, SIGCONT);
    run_gpulap("save", path, 0);
    kill(process.id, SIGKILL);
    test_wait(&process);
    assert_non_null(test_find_finding(test_report(path, NULL), "ring_saved"));
}

static void stopping_record_saves_the_ring_first(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *gate = make_gate();
    test_process process = start_record(path, TEST_LIST("--ring", "1min"), TEST_LIST(player(), "a", gate));
    test_wait_for_output(&process, gate);
    kill(process.id, SIGTERM);
    test_result result = test_wait(&process);
    test_assert_status(&result, 128 + SIGTERM);
    assert_non_null(test_find_finding(test_report(path, NULL), "ring_saved"));
}

static void program_may_exit_from_on_error_when_a_write_fails(void **state)
{
    (void)state;
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap-test-exit-on-error")),
                                               .limit_s = 60, .ignores_leaks = true));
    test_assert_status(&result, GPULAP_ERROR_IO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_process_resumes_and_pauses_a_recording),
        cmocka_unit_test(each_resume_gives_a_program_without_record_another_window),
        cmocka_unit_test(resume_says_why_it_cannot),
        cmocka_unit_test(window_goes_on_from_one_process_to_the_next),
        cmocka_unit_test(window_that_a_later_process_closes_is_not_endless),
        cmocka_unit_test(processes_at_once_share_one_limit),
        cmocka_unit_test(control_file_of_a_killed_run_does_not_rule_the_next),
        cmocka_unit_test(resume_says_that_a_limit_has_been_reached),
        cmocka_unit_test(resume_waits_for_a_recording_that_is_just_starting),
        cmocka_unit_test(frames_count_on_after_a_process_is_killed),
        cmocka_unit_test(mark_that_a_forked_child_also_ends_counts_once),
        cmocka_unit_test(process_left_over_from_an_earlier_run_does_not_rule_the_next),
        cmocka_unit_test(control_file_that_cannot_be_made_is_reported_and_the_window_holds),
        cmocka_unit_test(save_returns_once_the_ring_is_written),
        cmocka_unit_test(stopping_record_saves_the_ring_first),
        cmocka_unit_test(program_may_exit_from_on_error_when_a_write_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
