/* Programs with many threads, queues, devices and processes, with queries of their own, and with untidy ends. */
#include "harness.h"

#include "os/os.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void assert_every_thread_is_timed(const recording *capture)
{
    assert_nothing_untimed(capture);
    for (int i = 0; i < 6; i++) {
        assert_timed(capture, test_format("thread %d", i), "dispatch", 100);
        assert_in_sequence(capture, test_format("thread %d", i));
    }
}

static void threads_that_share_a_queue_lose_nothing(void **state)
{
    recording capture = RECORD("threads_on_one_queue");
    assert_every_thread_is_timed(&capture);
    assert_timed(&capture, "submit", "submit", 120);
}

static void threads_on_two_queues_lose_nothing(void **state)
{
    recording capture = RECORD("threads_on_two_queues", .fault = more_queues(*state), .detail = "dispatch");
    assert_every_thread_is_timed(&capture);
    assert_int_not_equal(first_span(&capture, "thread 0")->queue, first_span(&capture, "thread 1")->queue);
    assert_int_equal(first_span(&capture, "thread 0")->queue, first_span(&capture, "thread 2")->queue);
}

static void threads_on_two_devices_lose_nothing(void **state)
{
    recording capture = RECORD("threads_on_two_devices");
    assert_every_thread_is_timed(&capture);
    assert_int_not_equal(first_span(&capture, "thread 0")->device, first_span(&capture, "thread 1")->device);
    assert_timed(&capture, "survivor", "dispatch", 1);
}

static void queues_that_can_only_transfer_are_timed_too(void **state)
{
    recording capture = RECORD("every_family", .fault = more_queues(*state));
    test_assert_contains(capture.run.out, "queue without shaders");
    int64_t copies = 3 * (int64_t)test_count_matches(capture.run.out, "scenario: queue");
    assert_timed(&capture, "vkCmdCopyBuffer", "copy", copies);
    assert_timed(&capture, "submit", "submit", copies);
}

static void instances_that_come_and_go_make_one_capture(void **state)
{
    recording capture = RECORD("instances");
    assert_timed(&capture, "first", "dispatch", 1);
    assert_timed(&capture, "second", "dispatch", 2);
    assert_timed(&capture, "third", "dispatch", 3);
}

static void child_processes_make_one_capture(void **state)
{
    recording capture = RECORD("children");
    assert_timed(&capture, "parent", "dispatch", 2);
    assert_timed(&capture, "forked child", "dispatch", 3);
    assert_timed(&capture, "executed child", "dispatch", 4);
    assert_int_not_equal(first_span(&capture, "parent")->process_id, first_span(&capture, "forked child")->process_id);
    assert_int_not_equal(first_span(&capture, "parent")->process_id,
                         first_span(&capture, "executed child")->process_id);
}

#ifndef GPULAP_TEST_GPU
/* Only with the older validation layer: the exit handler of a recent one hangs in such a child. */
static void forked_child_that_exits_leaves_its_parents_recording_alone(void **state)
{
    recording capture = RECORD("child_that_exits", .ignores_leaks = true);
    assert_timed(&capture, "parent", "dispatch", 2);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 4);
}
#endif

/* Returns what the program printed. */
static const char *assert_same_answers(void **state, const char *name, const char *variant, const char *timed_row)
{
    const char *alone = run_scenario(SCENARIO(name, .variant = variant)).out;
    for (const char *const *detail = TEST_LIST("pass", "dispatch"); *detail; detail++) {
        recording capture = RECORD(name, .variant = variant, .detail = *detail);
        assert_string_equal(capture.run.out, alone);
        assert_int_equal(first_span(&capture, timed_row)->timing, GPULAP_TIMED);
    }
    return alone;
}

static void programs_own_timestamps_give_the_same_codes(void **state)
{
    /* 1 is VK_NOT_READY. */
    test_assert_contains(assert_same_answers(state, "own_timestamps", NULL, "timed"), "results 1 0 1");
}

static void occlusion_query_around_our_stamps_counts_the_same(void **state)
{
    test_assert_contains(assert_same_answers(state, "active_query", "occlusion", "counted"), "counts 1536 0");
}

static void statistics_query_around_our_stamps_counts_the_same(void **state)
{
    test_assert_contains(assert_same_answers(state, "active_query", "statistics", "counted"), "counts 3 256");
}

static void program_finds_no_feature_that_it_did_not_enable(void **state)
{
    test_assert_contains(assert_same_answers(state, "feature_probes", NULL, "probed"), "vkCmdDispatch found");
}

static void exit_without_destroying_anything_loses_nothing(void **state)
{
    recording capture = RECORD("untidy_exit", .ignores_leaks = true);
    assert_timed(&capture, "finished", "dispatch", 3);
}

static void work_that_is_running_at_exit_is_waited_for(void **state)
{
    recording capture = RECORD("untidy_exit", .variant = "running", .ignores_leaks = true);
    assert_timed(&capture, "finished", "dispatch", 3);
    assert_timed(&capture, "last", "dispatch", 1);
}

#ifndef GPULAP_TEST_GPU
/* NVIDIA's driver waits for such work for ever at exit, with or without gpulap. */
static void work_that_is_blocked_at_exit_is_unfinished(void **state)
{
    recording capture = RECORD("untidy_exit", .variant = "blocked", .ignores_leaks = true);
    assert_timed(&capture, "finished", "dispatch", 3);
    assert_int_equal(test_untimed(capture.report, "unfinished"), 2); /* the dispatch and its submit */
    assert_int_equal(test_untimed(capture.report, NULL), 2);
}
#endif

static recording kill_when_idle(void **state, bool kills_record_too)
{
    static const char announcement[] = "idle as process ";
    const scenario_desc *desc = SCENARIO("idle", .is_cut_short = true);
    const char *path = test_scratch_path("killed.gpulap");
    const int64_t started_ns = gpulap_os_now_ns();
    test_process record = start_recording(desc, path);
    test_wait_for_output(&record, announcement);
    long program = strtol(strstr(test_read_file(record.out_path, NULL), announcement) + strlen(announcement), NULL, 10);
    assert_true(program > 1);
    if (kills_record_too) {
        assert_int_equal(kill(record.id, SIGKILL), 0);
    }
    assert_int_equal(kill((pid_t)program, SIGKILL), 0);

    recording capture = finish_recording(desc, &record, path, started_ns);
    test_assert_status(&capture.run, 128 + SIGKILL);
    assert_timed(&capture, "finished", "dispatch", 5);
    return capture;
}

static void killed_program_still_gets_a_report_of_its_finished_work(void **state)
{
    test_assert_contains(kill_when_idle(state, false).run.err, "finished");
}

static void capture_opens_after_record_is_killed_as_well(void **state)
{
    assert_int_equal(kill_when_idle(state, true).run.signal, SIGKILL);
}

static void full_disk_stops_the_recording_and_not_the_program(void **state)
{
    recording capture = RECORD("full_disk", .is_cut_short = true);
    test_assert_contains(capture.run.out, "reached the end");
    assert_int_equal(test_count_matches(capture.run.err, strerror(EFBIG)), 1);
    assert_in_range(test_sum_rows(capture.report, "dispatch", "timed"), 1, 399);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(threads_that_share_a_queue_lose_nothing),
        TEST_ON_EACH_DRIVER(threads_on_two_queues_lose_nothing),
        TEST_ON_EACH_DRIVER(threads_on_two_devices_lose_nothing),
        TEST_ON_EACH_DRIVER(queues_that_can_only_transfer_are_timed_too),
        TEST_ON_EACH_DRIVER(instances_that_come_and_go_make_one_capture),
        TEST_ON_EACH_DRIVER(child_processes_make_one_capture),
#ifndef GPULAP_TEST_GPU
        TEST_ON(forked_child_that_exits_leaves_its_parents_recording_alone, system_lavapipe),
        TEST_ON(forked_child_that_exits_leaves_its_parents_recording_alone, swiftshader),
#endif
        TEST_ON_EACH_DRIVER(programs_own_timestamps_give_the_same_codes),
        TEST_ON_EACH_DRIVER(occlusion_query_around_our_stamps_counts_the_same),
        TEST_ON_LAVAPIPES(statistics_query_around_our_stamps_counts_the_same),
        TEST_ON_EACH_DRIVER(program_finds_no_feature_that_it_did_not_enable),
        TEST_ON_EACH_DRIVER(exit_without_destroying_anything_loses_nothing),
        TEST_ON_EACH_DRIVER(work_that_is_running_at_exit_is_waited_for),
#ifndef GPULAP_TEST_GPU
        TEST_ON_EACH_DRIVER(work_that_is_blocked_at_exit_is_unfinished),
#endif
        TEST_ON_EACH_DRIVER(killed_program_still_gets_a_report_of_its_finished_work),
        TEST_ON_RECENT_DRIVER(capture_opens_after_record_is_killed_as_well),
        TEST_ON_EACH_DRIVER(full_disk_stops_the_recording_and_not_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
