/* `gpulap record` on a real driver. */
#include "harness.h"

#include "os/os.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static test_capture record(void **state, const char *name)
{
    test_command command = scenario(*state, TEST_LIST(name));
    return record_unchanged(&command);
}

static void assert_triple(const json_t *row, const char *path, int64_t x, int64_t y, int64_t z)
{
    assert_int_equal(test_json_integer(row, test_format("%s.0", path)), x);
    assert_int_equal(test_json_integer(row, test_format("%s.1", path)), y);
    assert_int_equal(test_json_integer(row, test_format("%s.2", path)), z);
}

static void kernels_have_their_names_and_sizes(void **state)
{
    const json_t *report = record(state, "kernels").report;
    assert_int_equal(test_json_integer(report, "spans.requested"), 8);
    assert_timed(report, "sized", 5);
    assert_timed(report, "unsized", 1);
    assert_timed(report, "task", 1);

    const json_t *sized = test_row(report, "sized");
    assert_string_equal(test_json_string(sized, "api"), "opencl");
    assert_string_equal(test_json_string(sized, "kind"), "dispatch");
    assert_triple(sized, "workgroup_size", 8, 4, 1);
    assert_triple(sized, "workload.grid", 4, 3, 1);
    assert_int_equal(test_json_integer(sized, "workload.workgroups"), 5 * 12);
    const json_t *unsized = test_row(report, "unsized");
    assert_true(json_is_null(test_json_find(unsized, "workgroup_size")));
    assert_true(json_is_null(test_json_find(unsized, "workload.workgroups")));
    assert_int_equal(test_json_integer(unsized, "workload.items"), 32 * 12);
    assert_triple(test_row(report, "task"), "workgroup_size", 1, 1, 1);
    assert_non_null(test_find_finding(report, "opencl_profiling"));
}

static void transfers_have_their_bytes(void **state)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } transfers[] = {
        {"FillBuffer", 400},     {"WriteBuffer", 100},   {"CopyBuffer", 200},        {"ReadBuffer", 4096},
        {"WriteBufferRect", 60}, {"CopyBufferRect", 60}, {"ReadBufferRect", 60},     {"MapBuffer", 300},
        {"WriteImage", 128},     {"FillImage", 128},     {"CopyImageToBuffer", 128}, {"CopyBufferToImage", 128},
        {"CopyImage", 128},      {"ReadImage", 128},     {"MapImage", 128},          {"SVMMemFill", 800},
        {"SVMMemcpy", 700},      {"SVMMap", 600},
    };
    const json_t *report = record(state, "transfers").report;
    for (size_t i = 0; i < sizeof transfers / sizeof *transfers; i++) {
        const char *name = test_format("clEnqueue%s", transfers[i].name);
        assert_timed(report, name, 1);
        assert_int_equal(test_json_integer(test_row(report, name), "workload.bytes"), transfers[i].bytes);
    }
    assert_true(json_is_null(test_json_find(test_row(report, "clEnqueueUnmapMemObject"), "workload.bytes")));
    assert_int_equal(test_sum_rows(report, "copy", "count"), 22);
}

static void rows_differ_by_source_and_options_and_last_from_run_to_run(void **state)
{
    const json_t *rows = test_json_find(record(state, "identities").report, "rows");
    const char *again = test_keep(json_dumps(record(state, "identities").report, 0));
    assert_int_equal(json_array_size(rows), 3);
    int64_t twice = 0;
    for (size_t i = 0; i < 3; i++) {
        test_assert_contains(again, test_json_string(json_array_get(rows, i), "key"));
        twice += test_json_integer(json_array_get(rows, i), "count") == 2;
    }
    assert_int_equal(twice, 1);
}

static void program_sees_its_own_properties_and_errors(void **state)
{
    test_capture capture = record(state, "queries");
    test_assert_contains(capture.run.out, "time -7 0\n");
    test_assert_contains(capture.run.out, "time 0 1\n");
    assert_timed(capture.report, "count", 7);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 7);
}

static void capture_has_the_four_times_that_the_program_reads(void **state)
{
    test_command command = scenario(*state, TEST_LIST("own_times"));
    test_capture capture = record_checked(&command);
    const gpulap_span *spans = read_spans(capture.path, "slow", 5);
    const char *lines = "";
    for (size_t i = 0; i < 5; i++) {
        assert_true(spans[i].has_queue_ticks);
        assert_int_equal(spans[i].flags, 0);
        lines = test_format("%s%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", lines, spans[i].queued_ticks,
                            spans[i].flushed_ticks, spans[i].begin_ticks, spans[i].end_ticks);
    }
    assert_string_equal(lines, capture.run.out);
}

static void kernel_behind_a_user_event_ends_late_and_is_believed(void **state)
{
    test_capture capture = record(state, "gated");
    assert_timed(capture.report, "late", 14);
    const gpulap_span *last = &read_spans(capture.path, "late", 14)[13];
    assert_in_range(last->end_ns - last->submit_ns, 50000000, INT64_MAX);
}

static void launches_from_many_threads_are_all_timed(void **state)
{
    assert_timed(record(state, "threads").report, "count", 2000);
}

static void budget_counts_the_launches_of_every_thread(void **state)
{
    test_command command = scenario(*state, TEST_LIST("threads"));
    const json_t *row = test_row(record_with(&command, TEST_LIST("--budget", "0.01%")).report, "count");
    assert_in_range(test_json_integer(row, "timed"), 1, 1999);
    assert_int_equal(test_json_integer(row, "timed") + test_json_integer(row, "untimed.sampled_out"), 2000);
}

static void queues_that_come_and_go_share_a_few_in_the_capture(void **state)
{
    const json_t *report = record(state, "short_queues").report;
    assert_timed(report, "count", 200);
    assert_in_range(json_array_size(test_json_find(report, "devices.0.queues")), 1, 20);
}

static void program_that_releases_nothing_loses_nothing(void **state)
{
    test_capture capture = record(state, "abrupt_exit");
    test_assert_status(&capture.run, 7);
    assert_timed(capture.report, "count", 20);
}

static void kernel_can_end_frames_for_every_queue(void **state)
{
    test_command command = scenario(*state, TEST_LIST("frames"));
    test_capture capture = record_with(&command, TEST_LIST("--frame-mark", "end_step"));
    assert_int_equal(test_json_integer(capture.report, "frames"), 6);
    const gpulap_span *spans = read_spans(capture.path, "work", 18);
    for (size_t i = 0; i < 18; i++) {
        assert_int_equal(spans[i].frame, i / 3 + 1);
    }
}

/* The kernels of a round have 1, 2, 3... work-items, so their sum says which ones these are. */
static void assert_window(void **state, const char *const *options, const char *name, int64_t count, int64_t items)
{
    test_command command = scenario(*state, TEST_LIST("resets"));
    const json_t *report = record_with(&command, options).report;
    assert_int_equal(test_json_integer(report, "spans.requested"), count);
    assert_timed(report, name, count);
    assert_int_equal(test_json_integer(test_row(report, name), "workload.items"), items);
}

static void window_holds_exactly_the_kernels_that_were_asked_for(void **state)
{
    assert_window(state, TEST_LIST("--after", "reset:2", "--until", "reset", "--limit", "10"), "round2", 10, 55);
    assert_window(state, TEST_LIST("--after", "reset:3", "--until", "reset"), "round3", 15, 120);
    assert_window(state, TEST_LIST("--kernel", "round4:7"), "round4", 1, 7);
}

static void window_that_never_opens_is_explained_without_a_word_of_events(void **state)
{
    test_command command = scenario(*state, TEST_LIST("resets"));
    command = test_under_record(&command, test_scratch_path("none.gpulap"), NULL);
    command.environment = test_join(TEST_LIST("GPULAP_AFTER=rest"), command.environment);
    test_result result = test_run(&command);
    test_assert_contains(result.err, "Names seen: \"reset\"");
    assert_null(strstr(result.err, "profiling event"));
}

static void window_of_frames_is_counted_by_a_kernel(void **state)
{
    test_command command = scenario(*state, TEST_LIST("frames"));
    const json_t *report =
        record_with(&command, TEST_LIST("--frame-mark", "end_step", "--skip-frames", "2", "--frames", "3")).report;
    assert_timed(report, "work", 9);
    assert_timed(report, "end_step", 3);
}

#ifndef GPULAP_TEST_GPU
/* A driver need not let commands overtake on an out-of-order queue, or have command buffers. PoCL does. */

static void command_that_is_held_back_is_unfinished_at_exit(void **state)
{
    const json_t *report = record(state, "held_back").report;
    assert_timed(report, "unhindered", 5);
    assert_untimed(report, "held", "unfinished", 1);
}

static void command_that_is_held_back_hides_no_other_while_the_program_runs(void **state)
{
    test_command command = scenario(*state, TEST_LIST("held_back", "stay"));
    const char *path = test_scratch_path("held.gpulap");
    command = test_under_record(&command, path, NULL);
    test_process process = test_start(&command);
    test_wait_for_output(&process, "ready");
    int64_t timed = 0;
    for (int attempt = 0; attempt < 600 && timed < 5; attempt++) {
        gpulap_os_sleep_ns(100000000);
        timed = test_json_integer(test_report(path, NULL), "spans.timed");
    }
    kill(-process.id, SIGKILL);
    test_wait(&process);
    assert_int_equal(timed, 5);
}

static void command_buffer_is_one_span_with_a_note(void **state)
{
    const json_t *report = record(state, "command_buffer").report;
    assert_timed(report, "clEnqueueCommandBufferKHR", 1);
    assert_non_null(test_find_finding(report, "opencl_command_buffer"));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_REAL_DRIVERS(kernels_have_their_names_and_sizes),
        ON_REAL_DRIVERS(transfers_have_their_bytes),
        ON_REAL_DRIVERS(rows_differ_by_source_and_options_and_last_from_run_to_run),
        ON_REAL_DRIVERS(program_sees_its_own_properties_and_errors),
        ON_REAL_DRIVERS(capture_has_the_four_times_that_the_program_reads),
        ON_REAL_DRIVERS(kernel_behind_a_user_event_ends_late_and_is_believed),
        ON_REAL_DRIVERS(launches_from_many_threads_are_all_timed),
        ON_REAL_DRIVERS(budget_counts_the_launches_of_every_thread),
        ON_REAL_DRIVERS(queues_that_come_and_go_share_a_few_in_the_capture),
        ON_REAL_DRIVERS(program_that_releases_nothing_loses_nothing),
        ON_REAL_DRIVERS(kernel_can_end_frames_for_every_queue),
        ON_REAL_DRIVERS(window_holds_exactly_the_kernels_that_were_asked_for),
        ON_REAL_DRIVERS(window_that_never_opens_is_explained_without_a_word_of_events),
        ON_REAL_DRIVERS(window_of_frames_is_counted_by_a_kernel),
#ifndef GPULAP_TEST_GPU
        TEST_ON(command_that_is_held_back_is_unfinished_at_exit, pocl),
        TEST_ON(command_that_is_held_back_hides_no_other_while_the_program_runs, pocl),
        TEST_ON(command_buffer_is_one_span_with_a_note, pocl),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
