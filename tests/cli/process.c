/* A program under `gpulap record` runs as it would alone. */
#include "common.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void input_and_output_are_the_programs_own(void **state)
{
    (void)state;
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", "cat"), .input = "a\r\nb"));
    assert_string_equal(result.out, "a\r\nb");

    result = RUN_GPULAP(NULL, "record", PROBE, "work");
    assert_says(result, 0, "probe's work");
    assert_says(result, 0, "the capture is in cli-probe.gpulap");
    assert_string_equal(result.out, "probe done\n");
}

static void exit_status_is_passed_on(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "work", "fail"), 3, "probe's work");
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "work", "crash"), 128 + SIGKILL, "probe's work");
    assert_int_equal(run_script(NULL, "trap '' CHLD; exec \"$0\" record \"$1\" fail").status, 3);
}

static void exit_status_survives_a_closed_pipe_on_stderr(void **state)
{
    (void)state;
    assert_int_equal(run_script(NULL, "exec 3> >(true); wait $!; \"$0\" record \"$1\" work fail 2>&3").status, 3);
}

static void program_that_cannot_run_gets_the_shells_status(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", "gpulap-absent"), 127, "write ./gpulap-absent");
    assert_says(RUN_GPULAP(NULL, "record", "./absent"), 127, "No such file");
    assert_says(RUN_GPULAP(NULL, "record", "echo hello"), 127, "without quotes");
    assert_says(RUN_GPULAP(NULL, "record", "MODELS=/models", "true"), 127, "set variables in front of gpulap");
    assert_says(run_script(NULL, "touch plain; \"$0\" record ./plain"), 126, "Permission denied");
    assert_int_equal(run_script(NULL, "echo 'exit 7' >bare; chmod +x bare; \"$0\" record ./bare").status, 7);
}

static void signal_settings_and_descriptors_are_unchanged(void **state)
{
    (void)state;
    static const char *const launchers[] = {
        "exec",
        "exec 9</dev/null <&- 2>&- env --ignore-signal=INT,CHLD,PIPE --block-signal=USR1,TERM",
    };
    const char *alone = NULL;
    for (size_t i = 0; i < sizeof launchers / sizeof launchers[0]; i++) {
        alone = run_script(NULL, test_format("%s \"$1\" state", launchers[i])).out;
        assert_string_equal(run_script(NULL, test_format("%s \"$0\" record \"$1\" state", launchers[i])).out, alone);
    }
    test_assert_contains(alone, test_format("ignores %d\n", SIGCHLD));
    test_assert_contains(alone, test_format("blocks %d\n", SIGUSR1));
    test_assert_contains(alone, "has descriptor 9\n");
}

static void messages_stay_out_of_the_capture_when_stderr_is_closed(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    assert_int_equal(run_script(folder, "\"$0\" record -o run \"$1\" work <&- >&- 2>&-").status, 0);
    assert_true(test_json_boolean(test_report(test_format("%s/run", folder), NULL), "complete"));
}

static void interrupted_program_still_gets_its_report(void **state)
{
    (void)state;
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        test_process process = test_start(GPULAP_COMMAND(NULL, "record", PROBE, "work", "pause"));
        test_wait_for_output(&process, "ready");
        kill(process.id, numbers[i]);
        assert_says(test_wait(&process), 128 + numbers[i], "probe's work");
    }
}

static void ctrl_c_reaches_the_program_once(void **state)
{
    (void)state;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    /* The probe's parent is gpulap, whose process id the inner shell prints. */
    const char *script = test_format("exec setsid --wait --ctty bash -c 'echo $$; exec \"$0\" record \"$1\" signals' "
                                     "\"$0\" \"$1\" <%s",
                                     ptsname(terminal));
    test_process process = test_start(TEST_COMMAND(.arguments = TEST_LIST("bash", "-c", script, GPULAP, PROBE)));
    test_wait_for_output(&process, "ready");
    pid_t gpulap = (pid_t)strtol(test_read_file(process.out_path, NULL), NULL, 10);
    assert_true(gpulap > 1);

    /* Held back, so that a copy from gpulap could not merge with the terminal's own signal. */
    const char *interrupt = test_format("signal %d\n", SIGINT);
    kill(gpulap, SIGSTOP);
    assert_int_equal(write(terminal, "\x03", 1), 1);
    test_wait_for_output(&process, interrupt);
    kill(gpulap, SIGCONT);
    kill(gpulap, SIGTERM);
    test_result result = test_wait(&process);
    close(terminal);
    test_assert_status(&result, 0);
    assert_int_equal(test_count_matches(result.out, interrupt), 1);
}

static void search_paths_keep_the_users_folders(void **state)
{
    (void)state;
    const char *data = test_build_path("share/gpulap");
    const char *print = "\"$0\" record printenv XDG_DATA_DIRS VK_IMPLICIT_LAYER_PATH";
    assert_string_equal(run_script(NULL, test_format("unset XDG_DATA_DIRS VK_IMPLICIT_LAYER_PATH; %s", print)).out,
                        test_format("%s:/usr/local/share:/usr/share\n", data));
    assert_string_equal(run_script(NULL, test_format("XDG_DATA_DIRS=/a VK_IMPLICIT_LAYER_PATH=/b %s", print)).out,
                        test_format("%s:/a\n%s/vulkan/implicit_layer.d:/b\n", data, data));
}

static void layer_loads_beside_the_users_implicit_layer_path(void **state)
{
    test_capture capture = test_record(
        TEST_COMMAND(.arguments = TEST_LIST(PROBE, "work"), .driver = *state,
                     .environment = TEST_LIST(test_format("VK_IMPLICIT_LAYER_PATH=%s", test_scratch_folder()))),
        NULL);
    assert_int_equal(test_sum_rows(capture.report, "submit", "count"), 1);
}

static void gpulap_works_through_a_link(void **state)
{
    (void)state;
    assert_says(run_script(NULL, "ln -s \"$0\" linked; ./linked record \"$1\" work"), 0, "probe's work");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_and_output_are_the_programs_own),
        cmocka_unit_test(exit_status_is_passed_on),
        cmocka_unit_test(exit_status_survives_a_closed_pipe_on_stderr),
        cmocka_unit_test(program_that_cannot_run_gets_the_shells_status),
        cmocka_unit_test(signal_settings_and_descriptors_are_unchanged),
        cmocka_unit_test(messages_stay_out_of_the_capture_when_stderr_is_closed),
        cmocka_unit_test(interrupted_program_still_gets_its_report),
        cmocka_unit_test(ctrl_c_reaches_the_program_once),
        cmocka_unit_test(search_paths_keep_the_users_folders),
        TEST_ON_EACH_DRIVER(layer_loads_beside_the_users_implicit_layer_path),
        cmocka_unit_test(gpulap_works_through_a_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
