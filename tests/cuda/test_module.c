/* Unmodified CUDA programs under `gpulap record`. */
#include "harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void kernels_copies_and_memsets_are_described(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "mix", NULL);
    assert_string_equal(capture.run.out, "counted 3\n");
    cuda_assert_clean(&capture);
    assert_int_equal(test_json_integer(capture.report, "spans.timed"), 12);
    assert_int_equal(cuda_row_integer(&capture, "spin", "count"), 5);
    assert_int_equal(cuda_row_integer(&capture, "memset", "workload.bytes"), 4096);
    assert_int_equal(cuda_row_integer(&capture, "copy host to device", "workload.bytes"), 1024);
    assert_int_equal(cuda_row_integer(&capture, "copy device to device", "workload.bytes"), 2048);
    assert_int_equal(cuda_row_integer(&capture, "copy device to host", "workload.bytes"), 4);

    const json_t *count = test_row(capture.report, "count<float>");
    assert_string_equal(test_json_string(count, "full_name"), "void demo::count<float>(float*, int)");
    assert_string_equal(test_json_string(count, "api"), "cuda");
    assert_int_equal(test_json_integer(count, "workgroup_size.0"), 32);
    assert_int_equal(test_json_integer(count, "workgroup_size.1"), 2);
    assert_int_equal(test_json_integer(count, "workload.grid.1"), 3);
    assert_int_equal(test_json_integer(count, "shared_bytes"), 256);
    assert_in_range(test_json_integer(count, "registers"), 1, 32);

    const json_t *device = test_json_find(capture.report, "devices.0");
    assert_int_equal(json_array_size(test_json_find(device, "queues")), 3);
    assert_int_equal(test_json_integer(device, "subgroup_size"), 32);
    test_assert_lacks(test_json_string(device, "name"), "CUDA device");
    test_assert_lacks(test_json_string(device, "uuid"), "00000000");
    cuda_read_spans(capture.path);
}

static void kernel_that_spins_100_us_reads_within_1_percent_even_at_exit(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "spin", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 100);
    print_message("mean: %lld ns\n", (long long)cuda_row_integer(&capture, "spin", "mean_ns"));
    assert_in_range(cuda_row_integer(&capture, "spin", "mean_ns"), 99000, 101000);
}

static void graph_of_three_kernels_launched_ten_times_gives_30_spans(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "graph", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 30);
    assert_int_equal(cuda_row_integer(&capture, "count<float>", "timed"), 10);
}

static void submit_is_the_launch_and_start_is_on_the_host_clock(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "queued", NULL);
    char *rest;
    int64_t before_ns = strtoll(capture.run.out, &rest, 10);
    int64_t after_ns = strtoll(rest, &rest, 10);
    int64_t done_ns = strtoll(rest, NULL, 10);
    const cuda_span *spans = cuda_read_spans(capture.path);
    assert_string_equal(spans[1].name, "count<float>");
    assert_in_range(spans[1].submit_ns, before_ns - 1000, after_ns);
    assert_in_range(spans[1].start_ns, spans[0].submit_ns + 200000000, done_ns + 100000);
}

static void launches_at_full_speed_are_all_timed(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "many", NULL);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 300000);
    assert_int_equal(test_untimed(capture.report, NULL), 0);
}

static void work_of_destroyed_contexts_is_kept(void **state)
{
    (void)state;
    test_capture capture = cuda_record("plain", "contexts", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 200);
}

static void twenty_rounds_of_start_and_stop_give_all_1000_launches(void **state)
{
    (void)state;
    test_command command = cuda_command("rounds", NULL, NULL);
    test_result result = test_run(&command);
    test_assert_status(&result, 0);
    assert_string_equal(result.out, "1000 kernels, 1000 on the host's clock\n");
}

static void program_that_times_itself_sees_the_same_values_and_errors(void **state)
{
    (void)state;
    test_command command = cuda_command("plain", "self", NULL);
    test_result alone = test_run(&command);
    assert_string_equal(alone.out, "unrecorded: 400\nrunning: 600\nelapsed: 20.0 ms\n");
    assert_string_equal(cuda_record("plain", "self", NULL).run.out, alone.out);
}

static void forked_child_that_exits_leaves_the_recording_alone(void **state)
{
    (void)state;
    test_command command = cuda_command("plain", "forks", NULL);
    command.ignores_leaks = true;
    test_capture capture = test_record(&command, NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 10);
}

static void killed_program_keeps_what_had_finished(void **state)
{
    (void)state;
    const char *path = test_scratch_path("killed.gpulap");
    test_command command = cuda_command("plain", "kill", NULL);
    command = test_under_record(&command, path, NULL);
    test_process process = test_start(&command);
    test_wait_for_output(&process, "launched");
    sleep(2);
    kill(-process.id, SIGKILL);
    test_wait(&process);
    const json_t *report = test_report(path, NULL);
    assert_false(test_json_boolean(report, "complete"));
    assert_int_equal(test_json_integer(report, "spans.timed"), 100);
}

/* NVTX */

static void ranges_are_scopes_around_the_work_that_they_launched(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "steps", NULL);
    assert_string_equal(capture.run.out, "-2\n");
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "run", "count"), 1);
    assert_int_equal(cuda_row_integer(&capture, "run/step", "count"), 5);
    assert_int_equal(cuda_row_integer(&capture, "run/step/forward/spin", "count"), 5);
    assert_int_equal(cuda_row_integer(&capture, "run/step/replay/spin", "count"), 10);
    assert_int_equal(cuda_row_integer(&capture, "run/step/replay/count<float>", "count"), 5);
    assert_in_range(cuda_row_integer(&capture, "run/step/forward", "mean_ns"), 79900000, 80100000);
    assert_string_equal(test_json_string(capture.report, "marks.0.name"), "stepped");
    assert_int_equal(test_json_integer(capture.report, "marks.0.count"), 5);
}

static void assert_five_frames(const char *frame_mark, uint64_t kernels_after_it)
{
    test_capture capture = cuda_record("nvtx", "steps", TEST_LIST(test_format("GPULAP_FRAME_MARK=%s", frame_mark)));
    assert_int_equal(test_json_integer(capture.report, "frames"), 5);
    uint64_t kernel_count = 0;
    for (const cuda_span *span = cuda_read_spans(capture.path); span->name; span++) {
        if (strcmp(span->name, "spin") == 0 || strcmp(span->name, "count<float>") == 0) {
            assert_int_equal(span->frame, (kernel_count++ + kernels_after_it) / 4 + 1);
        }
    }
    assert_int_equal(kernel_count, 20);
}

static void range_mark_or_kernel_can_end_frames(void **state)
{
    (void)state;
    assert_five_frames("step", 0);
    assert_five_frames("stepped", 0);
    assert_five_frames("count<float>", 1);
}

static void copy_that_blocks_stays_in_its_range(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "blocked", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "read back/copy device to host", "timed"), 1);
}

static void every_form_of_name_is_read(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "names", NULL);
    for (const char *const *name = TEST_LIST("wide \u00e9\u4e16\U0001f600", "registered", "started", "(unnamed)");
         *name; name++) {
        assert_int_equal(cuda_row_integer(&capture, test_format("%s/spin", *name), "timed"), 1);
        assert_int_equal(json_array_size(test_json_find(test_row(capture.report, *name), "path")), 1);
    }
    assert_int_equal(cuda_row_integer(&capture, "idle", "untimed.no_work"), 1);
}

static void range_holds_no_work_from_after_its_end(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "overlap", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "first/second/spin", "count"), 1);
    assert_int_equal(cuda_row_integer(&capture, "second/spin", "count"), 2);
}

static void pushed_range_covers_its_thread_and_started_range_covers_all(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "threads", NULL);
    cuda_assert_clean(&capture);
    assert_int_equal(cuda_row_integer(&capture, "main", "workload.dispatches"), 1);
    assert_int_equal(cuda_row_integer(&capture, "main/spin", "count"), 1);
    assert_int_equal(cuda_row_integer(&capture, "worker/count<float>", "count"), 1);
    assert_int_equal(cuda_row_integer(&capture, "backward/count<float>", "count"), 1);
    assert_int_equal(test_sum_rows(capture.report, "dispatch", "count"), 4);
}

static void lost_ranges_are_admitted(void **state)
{
    (void)state;
    test_capture capture = cuda_record("nvtx", "flood", NULL);
    cuda_assert_admits(&capture, "Some NVTX ranges and marks were lost");
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 1);
}

/* Other clients of CUPTI */

static void client_that_came_first_is_left_alone(void **state)
{
    (void)state;
    test_capture capture = cuda_record("rival", "early", NULL);
    assert_string_equal(capture.run.out, "saw 30\n");
    cuda_assert_admits(&capture, "CUDA was not recorded: another CUPTI client");
}

static void client_that_comes_later_gets_all_that_follows_and_gpulap_all_before(void **state)
{
    (void)state;
    for (const char *const *scenario = TEST_LIST("late", "late-without-clock"); *scenario; scenario++) {
        test_capture capture = cuda_record("rival", *scenario, NULL);
        assert_string_equal(capture.run.out, "saw 30\n");
        cuda_assert_admits(&capture, "CUDA recording stopped early: another CUPTI client");
        assert_int_equal(test_json_integer(capture.report, "spans.requested"), 20);
        assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 20);
    }
}

static void client_that_takes_the_buffers_unseen_is_noticed(void **state)
{
    (void)state;
    test_capture capture = cuda_record("rival", "unseen-buffers", NULL);
    assert_string_equal(capture.run.out, "saw 30\n");
    cuda_assert_admits(&capture, "CUDA recording stopped early: another CUPTI client");
    assert_int_equal(cuda_row_integer(&capture, "spin", "timed"), 20);
}

static void times_on_another_client_s_clock_are_not_believed(void **state)
{
    (void)state;
    test_capture capture = cuda_record("rival", "unseen-clock", NULL);
    cuda_assert_admits(&capture, "CUDA recording stopped early: another CUPTI client");
    const json_t *row = test_find_row(capture.report, "count<float>");
    assert_true(!row || test_json_integer(row, "untimed.app_owned") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_copies_and_memsets_are_described),
        cmocka_unit_test(kernel_that_spins_100_us_reads_within_1_percent_even_at_exit),
        cmocka_unit_test(graph_of_three_kernels_launched_ten_times_gives_30_spans),
        cmocka_unit_test(submit_is_the_launch_and_start_is_on_the_host_clock),
        cmocka_unit_test(launches_at_full_speed_are_all_timed),
        cmocka_unit_test(work_of_destroyed_contexts_is_kept),
        cmocka_unit_test(twenty_rounds_of_start_and_stop_give_all_1000_launches),
        cmocka_unit_test(program_that_times_itself_sees_the_same_values_and_errors),
        cmocka_unit_test(forked_child_that_exits_leaves_the_recording_alone),
        cmocka_unit_test(killed_program_keeps_what_had_finished),
        cmocka_unit_test(ranges_are_scopes_around_the_work_that_they_launched),
        cmocka_unit_test(range_mark_or_kernel_can_end_frames),
        cmocka_unit_test(copy_that_blocks_stays_in_its_range),
        cmocka_unit_test(every_form_of_name_is_read),
        cmocka_unit_test(range_holds_no_work_from_after_its_end),
        cmocka_unit_test(pushed_range_covers_its_thread_and_started_range_covers_all),
        cmocka_unit_test(lost_ranges_are_admitted),
        cmocka_unit_test(client_that_came_first_is_left_alone),
        cmocka_unit_test(client_that_comes_later_gets_all_that_follows_and_gpulap_all_before),
        cmocka_unit_test(client_that_takes_the_buffers_unseen_is_noticed),
        cmocka_unit_test(times_on_another_client_s_clock_are_not_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
