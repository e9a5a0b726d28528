/* gpulap ab. Most commands here write a capture with times of the test's choice. */
#include "runs.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct contest {
    const char *folder;
    const char *temporary;
    test_process process;
} contest;

/* Adds `letter` to the file "order". `time_us` is for the shell, which has $n, the number of earlier runs of all. */
static const char *player(char letter, const char *time_us, int steps)
{
    return test_format("n=$(wc -c < order); printf %c >> order; '%s' %s %d", letter,
                       test_build_path("bin/compare_player"), time_us, steps);
}

static contest start(const char *const *arguments)
{
    contest ab = {.folder = test_scratch_folder(), .temporary = test_scratch_folder()};
    test_write_file(test_format("%s/order", ab.folder), "", 0);
    ab.process =
        test_start(TEST_COMMAND(.arguments = test_join(TEST_LIST(test_build_path("bin/gpulap"), "ab"), arguments),
                                .environment = TEST_LIST(test_format("TMPDIR=%s", ab.temporary), "COLUMNS=200"),
                                .folder = ab.folder));
    return ab;
}

static int count_files(const char *folder)
{
    DIR *entries = opendir(folder);
    assert_non_null(entries);
    int count = 0;
    while (readdir(entries)) {
        count++;
    }
    closedir(entries);
    return count - 2;
}

static const char *order_of(const contest *ab)
{
    return test_read_file(test_format("%s/order", ab->folder), NULL);
}

/* Also checks that it left nothing behind. */
static test_result finish(const contest *ab)
{
    test_result result = test_wait(&ab->process);
    assert_int_equal(count_files(ab->temporary), 0);
    assert_int_equal(count_files(ab->folder), 1);
    return result;
}

static test_result run(const char *const *arguments)
{
    contest ab = start(arguments);
    return finish(&ab);
}

#define UNHURRIED "--time-limit", "5min"

static void runs_take_turns_until_the_verdict_is_firm(void **state)
{
    (void)state;
    contest ab = start(TEST_LIST(player('A', "330", 5), player('B', "10", 5), UNHURRIED));
    test_result result = finish(&ab);
    test_assert_status(&result, 0);
    assert_string_equal(order_of(&ab), "ABBAABBA");
    test_assert_contains(result.out, "3 old runs against 3 new");
    test_assert_contains(result.out, "33.0x faster");
    test_assert_contains(result.err, "round 2, ");
    test_assert_contains(result.err, "B/A 0.03");
}

static void first_run_of_each_is_set_aside_but_never_an_only_dispatch(void **state)
{
    (void)state;
    test_result result = run(TEST_LIST(player('A', "$((n < 2 ? 9000 : 100))", 1),
                                       player('B', "$((n < 2 ? 5000 : 200))", 1), "--json", UNHURRIED));
    json_t *answer = parse_answer(&result);
    assert_text(answer, "ended_by", "firm");
    json_t *blur = changed_row(test_json_find(answer, "comparisons.0"), "blur");
    assert_json_equal(blur, "old_ns", 100000);
    assert_json_equal(blur, "new_ns", 200000);
}

static void noise_takes_more_rounds(void **state)
{
    (void)state;
    test_result result = run(
        TEST_LIST(player('A', "$((100 + n % 3 * 5))", 1), player('B', "$((120 + n % 3 * 5))", 1), "--json", UNHURRIED));
    json_t *answer = parse_answer(&result);
    assert_text(answer, "ended_by", "firm");
    assert_in_range(test_json_integer(answer, "rounds"), 4, 12);
    assert_text(answer, "comparisons.0.devices.0.total.verdict", "slower");
}

static void each_of_three_commands_is_set_against_the_first(void **state)
{
    (void)state;
    const char *slow = player('C', "200", 5);
    contest ab =
        start(TEST_LIST(player('A', "100", 5), player('B', "100", 5), slow, "--json", "--fail-above=5%", UNHURRIED));
    test_result result = finish(&ab);
    test_assert_status(&result, 1);
    json_t *answer = parse_answer(&result);
    assert_string_equal(order_of(&ab), "ABCCBAABCCBA");
    assert_text(answer, "comparisons.0.gate", "pass");
    assert_text(answer, "comparisons.1.gate", "fail");
    assert_text(answer, "comparisons.1.new_command", slow);
}

static void time_limit_ends_it_with_the_answer_so_far(void **state)
{
    (void)state;
    test_result result =
        run(TEST_LIST(player('A', "100", 5), player('B', "101", 5), "--time-limit", "1ms", "--markdown"));
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "### Old is A");
    test_assert_contains(result.out, "can't tell");
    test_assert_contains(result.err, "not every verdict was firm after 1 round");
}

static void command_that_hangs_is_ended_past_the_time_limit(void **state)
{
    (void)state;
    contest contests[2];
    /* In its warm-up, and in the first round. */
    for (int i = 0; i < 2; i++) {
        const char *hang = test_format("; if [ $n = %d ]; then echo stuck; trap '' TERM; sleep 1000; fi", i + 1);
        contests[i] = start(
            TEST_LIST(player('A', "100", 5), test_format("%s%s", player('B', "100", 5), hang), "--time-limit", "1ms"));
    }
    for (int i = 0; i < 2; i++) {
        test_result result = finish(&contests[i]);
        test_assert_status(&result, 2);
        test_assert_contains(result.err, "seems to hang");
        test_assert_contains(result.err, "| stuck");
    }
}

static void failing_command_stops_it_and_shows_its_output(void **state)
{
    (void)state;
    test_result result = run(TEST_LIST(player('A', "100", 5), "printf 'no \\033[2Jshader\\n'; exit 3"));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "failed with exit status 3");
    test_assert_contains(result.err, "| no \\x1b[2Jshader");
    assert_string_equal(result.out, "");
    result = run(TEST_LIST(player('A', "100", 5), test_format("%s; [ $n -lt 4 ]", player('B', "100", 5)), UNHURRIED));
    test_assert_status(&result, 2);
}

static void command_without_gpu_work_is_named(void **state)
{
    (void)state;
    test_result result = run(TEST_LIST(player('A', "100", 5), "true"));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "no GPU work was captured from 'true'");
}

/* Run number `hanging` starts a child that ignores polite signals, and holds a pipe open for as long as it lives. */
static test_result interrupt_at(int hanging, int number)
{
    const char *pipe_path = test_scratch_path("pipe");
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    const char *hang =
        test_format("; if [ $n = %d ]; then (trap '' INT TERM; sleep 1000 > '%s') & wait; fi", hanging, pipe_path);
    /* A shell starts background jobs, perhaps this test, with it ignored. */
    signal(SIGINT, SIG_DFL);
    contest ab = start(TEST_LIST(test_format("%s%s", player('A', "100", 5), hang),
                                 test_format("%s%s", player('B', "300", 5), hang), "--json", UNHURRIED));
    alarm(240);
    int reader = open(pipe_path, O_RDONLY | O_CLOEXEC);
    assert_true(reader >= 0);
    assert_int_equal(kill(ab.process.id, number), 0);
    char byte;
    assert_int_equal(read(reader, &byte, 1), 0);
    alarm(0);
    close(reader);
    return finish(&ab);
}

static void ctrl_c_gives_the_answer_so_far_and_ends_the_command(void **state)
{
    (void)state;
    test_result result = interrupt_at(6, SIGINT);
    json_t *answer = parse_answer(&result);
    assert_text(answer, "ended_by", "interrupted");
    assert_json_equal(answer, "rounds", 2);
    assert_ratio(test_json_find(answer, "comparisons.0.devices.0.total"), 3);
}

static void signal_in_the_warm_up_gives_no_answer(void **state)
{
    (void)state;
    test_result result = interrupt_at(1, SIGTERM);
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "interrupted before the first round");
}

static void kept_captures_give_diff_the_same_answer_and_are_never_overwritten(void **state)
{
    (void)state;
    const char *kept = test_scratch_path("kept runs");
    const char *const *arguments =
        TEST_LIST(player('A', "100", 5), player('B', "200", 5), "--rounds", "2", "--keep", kept);
    test_result result = run(arguments);
    test_assert_status(&result, 0);
    assert_int_equal(count_files(kept), 4);
    result = run(arguments);
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "has captures already");
    assert_int_equal(count_files(kept), 4);
    result = diff_files(TEST_LIST(test_format("%s/A-1.gpulap", kept), test_format("%s/A-2.gpulap", kept)),
                        TEST_LIST(test_format("%s/B-1.gpulap", kept), test_format("%s/B-2.gpulap", kept)),
                        TEST_LIST("--json"));
    assert_ratio(changed_row(parse_answer(&result), "blur"), 2);
}

static void real_program_has_each_kernel_compared(void **state)
{
    (void)state;
    const char *path = test_build_path("bin/gpulap-bench-twenty-kernels");
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "ab", "--rounds=2", "--json",
                                                     test_format("'%s'", path), test_format("'%s' --slow 3", path)),
                              .driver = &test_system_lavapipe, .ignores_leaks = true));
    json_t *answer = test_json_find(parse_answer(&result), "comparisons.0");
    assert_false(test_json_boolean(answer, "lost_data"));
    for (int i = 0; i < 20; i++) {
        json_t *row = changed_row(answer, test_format("kernel %02d", i));
        assert_text(row, "matched_by", "key");
        assert_true(test_json_number(row, "ratio") > 0);
        assert_string_equal(remark_of(row, "workload"), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_take_turns_until_the_verdict_is_firm),
        cmocka_unit_test(first_run_of_each_is_set_aside_but_never_an_only_dispatch),
        cmocka_unit_test(noise_takes_more_rounds),
        cmocka_unit_test(each_of_three_commands_is_set_against_the_first),
        cmocka_unit_test(time_limit_ends_it_with_the_answer_so_far),
        cmocka_unit_test(command_that_hangs_is_ended_past_the_time_limit),
        cmocka_unit_test(failing_command_stops_it_and_shows_its_output),
        cmocka_unit_test(command_without_gpu_work_is_named),
        cmocka_unit_test(ctrl_c_gives_the_answer_so_far_and_ends_the_command),
        cmocka_unit_test(signal_in_the_warm_up_gives_no_answer),
        cmocka_unit_test(kept_captures_give_diff_the_same_answer_and_are_never_overwritten),
        cmocka_unit_test(real_program_has_each_kernel_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
