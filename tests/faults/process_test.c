/* Disks that fail, programs that end or fork without warning, and devices that come and go. */
#include "subjects.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static trial start(void **state, const char *scenario, const char *const *environment)
{
    trial run = trial_prepare(*state);
    trial_start(&run, scenario, environment);
    return run;
}

static tally assert_whole(const trial *run, int64_t work_count)
{
    tally found = trial_tally(run);
    assert_true(found.is_complete);
    assert_int_equal(found.timed_work, work_count);
    assert_int_equal(found.timed, found.requested);
    return found;
}

/* The first half of the work was written in time. */
static void assert_cut_short(const trial *run)
{
    json_t *report = test_report(run->path, NULL);
    test_assert_accounted(report);
    assert_false(test_json_boolean(report, "complete"));
    assert_non_null(test_find_finding(report, "incomplete"));
    assert_in_range(trial_tally(run).timed_work, 5, 10);
}

static void full_disk_is_told_once_and_keeps_what_fitted(void **state)
{
    trial run = start(state, "halves", NULL);
    trial_await_work(&run, 5);
    trial_set(&run, "full", true);
    trial_set(&run, "go", true);
    assert_int_equal(test_count_matches(trial_finish(&run).err, strerror(ENOSPC)), 1);
    assert_cut_short(&run);
}

/* Returns how many spans were lost. */
static int64_t run_on_stalled_disk(void **state, const char *scenario, int64_t work_count)
{
    trial run = trial_prepare(*state);
    trial_set(&run, "slow", true);
    trial_start(&run, scenario, NULL);
    test_wait_for_output(&run.process, "waiting");
    assert_int_equal(trial_tally(&run).requested, 0);
    trial_set(&run, "slow", false);
    trial_set(&run, "go", true);
    trial_finish(&run);

    json_t *report = test_report(run.path, NULL);
    tally found = trial_tally(&run);
    test_assert_accounted(report);
    assert_true(found.is_complete && found.timed_work > 0);
    assert_true(found.timed_work + found.untimed >= work_count);
    assert_int_equal(test_untimed(report, "backlog") + test_untimed(report, "pool_exhausted"), found.untimed);
    return found.untimed;
}

static void stalled_disk_holds_up_no_work_and_all_is_timed_or_counted(void **state)
{
    run_on_stalled_disk(state, "floods", 20000);
}

static void work_past_the_backlog_of_a_stalled_disk_is_counted(void **state)
{
    assert_true(run_on_stalled_disk(state, "drowns", 400000) > 0);
}

static void exit_without_handlers_keeps_what_was_written_and_says_it_is_incomplete(void **state)
{
    trial run = start(state, "exits_at_once", NULL);
    trial_await_work(&run, 5);
    trial_set(&run, "go", true);
    test_result result = test_wait(&run.process);
    test_assert_status(&result, 7);
    assert_cut_short(&run);
}

static void executed_program_inherits_no_file(void **state)
{
    trial run = start(state, "executes", TEST_LIST("GPULAP_UNTIL=never"));
    trial_await_work(&run, 5);
    trial_set(&run, "go", true);
    test_result result = test_wait(&run.process);
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "2 -> ");
    test_assert_lacks(result.out, "run.gpulap");
    assert_cut_short(&run);
}

static void children_that_exit_leave_the_capture_alone(void **state)
{
    trial run = start(state, "forks", NULL);
    trial_finish(&run);
    assert_whole(&run, 20);
}

static void ctrl_c_ends_the_program_and_keeps_what_was_written(void **state)
{
    trial run = start(state, "halves", NULL);
    trial_await_work(&run, 5);
    assert_int_equal(kill(-run.process.id, SIGINT), 0);
    test_result result = test_wait(&run.process);
    test_assert_status(&result, 128 + SIGINT);
    assert_cut_short(&run);
}

static void interrupt_with_ring(void **state, const char *scenario)
{
    trial run = start(state, scenario, TEST_LIST("GPULAP_RING=1h"));
    test_wait_for_output(&run.process, "waiting");
    assert_int_equal(kill(-run.process.id, SIGINT), 0);
    test_result result = test_wait(&run.process);
    test_assert_status(&result, 128 + SIGINT);
    assert_int_equal(result.signal, run.subject->is_library ? SIGINT : 0);
    tally found = trial_tally(&run);
    assert_in_range(found.timed_work, 1, 5);
    test_assert_contains(found.notes, "was interrupted");
}

static void ctrl_c_saves_the_ring_and_then_ends_the_program(void **state)
{
    interrupt_with_ring(state, "fills_ring");
}

static void so_it_does_after_the_program_has_ignored_it_for_a_while(void **state)
{
    interrupt_with_ring(state, "ignores_ctrl_c_for_a_while");
}

static void program_with_a_ring_keeps_its_own_handler(void **state)
{
    const char *const *names = TEST_LIST("handles_ctrl_c_at_once", "handles_ctrl_c_later", "handles_one_ctrl_c_later");
    for (const char *const *name = names; *name; name++) {
        trial run = start(state, *name, TEST_LIST("GPULAP_RING=1h"));
        test_wait_for_output(&run.process, "waiting");
        assert_int_equal(kill(run.process.id, SIGINT), 0);
        test_wait_for_output(&run.process, "handled");
        trial_set(&run, "go", true);
        assert_int_equal(test_count_matches(trial_finish(&run).out, "handled"), 1);
        assert_whole(&run, 10);
    }
}

static void thousand_devices_lose_nothing_and_leave_few_queues(void **state)
{
    trial run = start(state, "cycles", NULL);
    trial_finish(&run);
    assert_in_range(assert_whole(&run, 1000).queues, 1, *state == &cuda_module ? 257 : 64);
}

static void layer_that_is_unloaded_and_loaded_again_goes_on_with_the_capture(void **state)
{
    trial run = start(state, "reloads", NULL);
    trial_finish(&run);
    assert_whole(&run, 10);
}

static void library_that_is_unloaded_ends_its_session(void **state)
{
    trial run = trial_prepare(*state);
    run.process = test_start(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/fault-unload"),
                                                                 test_build_path("lib/libgpulap.so"), run.path),
                                          .ignores_leaks = true));
    trial_finish(&run);
    assert_whole(&run, 1);
}

static void ctrl_c_ends_a_program_that_has_unloaded_the_library_of_a_ring(void **state)
{
    trial run = trial_prepare(*state);
    test_result result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/fault-unload"), test_build_path("lib/libgpulap.so")),
                     .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", run.path), "GPULAP_RING=1h")));
    assert_int_equal(result.signal, SIGINT);
    assert_whole(&run, 1);
}

int main(int argument_count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_SUBJECT(full_disk_is_told_once_and_keeps_what_fitted),
        ON_EACH_SUBJECT(stalled_disk_holds_up_no_work_and_all_is_timed_or_counted),
        ON(work_past_the_backlog_of_a_stalled_disk_is_counted, cuda_library),
        ON_EACH_SUBJECT(exit_without_handlers_keeps_what_was_written_and_says_it_is_incomplete),
        ON_EACH_SUBJECT(executed_program_inherits_no_file),
        ON_EACH_SUBJECT(children_that_exit_leave_the_capture_alone),
        ON_EACH_SUBJECT(ctrl_c_ends_the_program_and_keeps_what_was_written),
        ON_EACH_SUBJECT(ctrl_c_saves_the_ring_and_then_ends_the_program),
        ON(so_it_does_after_the_program_has_ignored_it_for_a_while, cuda_library),
        ON(program_with_a_ring_keeps_its_own_handler, vulkan_layer),
        ON(program_with_a_ring_keeps_its_own_handler, vulkan_library),
        ON_EACH_SUBJECT(thousand_devices_lose_nothing_and_leave_few_queues),
        ON(thousand_devices_lose_nothing_and_leave_few_queues, level_zero_library),
        ON(layer_that_is_unloaded_and_loaded_again_goes_on_with_the_capture, vulkan_layer),
        ON(library_that_is_unloaded_ends_its_session, vulkan_library),
        ON(ctrl_c_ends_a_program_that_has_unloaded_the_library_of_a_ring, vulkan_library),
    };
    cmocka_set_test_filter(argument_count > 1 ? arguments[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
