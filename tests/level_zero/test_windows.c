/* Windows: only the chosen work is recorded, and the rest is spared what can be spared. */
#include "fixture.h"

static void start_window(gpulap_window_desc window, const char *frame_mark)
{
    window.size = sizeof window;
    start_session(&GPULAP_SESSION_DESC(.window = &window, .frame_mark = frame_mark));
}

/* A tag "reset", then kernels that last `first_us`, one more, and so on. */
static void record_round(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t first_us, uint32_t count)
{
    gpulap_ze_tag(ze.recorder, list, "reset");
    for (uint32_t i = 0; i < count; i++) {
        launch(list, kernel, first_us + i);
    }
}

static void assert_kernels(const capture *got, uint32_t first_us, uint32_t count)
{
    assert_int_equal(test_sum_rows(got->report, "dispatch", "count"), count);
    assert_int_equal(test_untimed(got->report, NULL), 0);
    for (uint32_t i = 0; i < count; i++) {
        assert_lasts(nth_span(got, "work", i), (int64_t)(first_us + i) * 1000);
    }
}

static const gpulap_window_desc ten_after_the_second_reset = {
    .after = "reset", .after_count = 2, .until = "reset", .limit = 10};

static void window_picks_its_kernels_from_an_immediate_list(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    /* The limit closes the first window, and the next reset the second. */
    for (int session = 0; session < 2; session++) {
        uint32_t count = session == 0 ? 15 : 7;
        start_window(ten_after_the_second_reset, NULL);
        for (uint32_t round = 1; round <= 4; round++) {
            record_round(list, kernel, 100 * round, count);
        }
        capture got = finish_session();
        assert_kernels(&got, 200, count < 10 ? count : 10);
    }
    await_list(list);
    assert_int_equal(ze.control->calls("CommandListAppendLaunchKernel"), 4 * (15 + 7));
    assert_int_equal(ze.control->calls("EventQueryKernelTimestamp"), 10 + 7);
    assert_int_equal(ze.control->calls("CommandListAppendWriteGlobalTimestamp"), 0);
}

static void window_picks_its_kernels_from_lists_that_were_recorded_before_it(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    start_window(ten_after_the_second_reset, NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[4];
    for (uint32_t i = 0; i < 4; i++) {
        lists[i] = make_list(true, 0);
        record_round(lists[i], make_kernel("work"), 100 * (i + 1), 15);
        ZE(gpulap_ze_close_list(ze.recorder, lists[i]));
    }
    for (int i = 0; i < 4; i++) {
        execute(queue, lists[i]);
    }
    capture got = finish_session();
    assert_kernels(&got, 200, 10);
    assert_int_equal(ze.control->calls("CommandListAppendMemoryCopy"), 1);

    start_window(ten_after_the_second_reset, NULL);
    ZE(gpulap_ze_execute(ze.recorder, queue, 4, lists, NULL));
    got = finish_session();
    assert_kernels(&got, 200, 10);
}

static void frames_far_from_the_window_get_no_timestamps(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    start_window((gpulap_window_desc){.skip_frames = 100, .frames = 2}, "end");
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    for (uint32_t frame = 1; frame <= 200; frame++) {
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, list, "scope");
        launch(list, kernel, frame);
        assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
        gpulap_ze_tag(ze.recorder, list, "end");
    }
    await_list(list);
    capture got = finish_session();
    assert_int_equal(test_json_integer(got.report, "spans.requested"), 6);
    assert_lasts(nth_span(&got, "scope/work", 0), 101000);
    assert_lasts(nth_span(&got, "scope/work", 1), 102000);
    assert_within(nth_span(&got, "scope/work", 0), nth_span(&got, "scope", 0));
    assert_in_range(ze.control->calls("CommandListAppendWriteGlobalTimestamp"), 6, 20);
}

static void work_over_the_budget_is_counted_and_runs_untouched(void **state)
{
    (void)state;
    enum {
        COUNT = 2000
    };
    create_recorder(NULL, 0);
    start_window((gpulap_window_desc){.budget = 0.001}, NULL);
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    for (int i = 0; i < COUNT; i++) {
        launch(list, kernel, 5);
    }
    await_list(list);
    capture got = finish_session();
    int64_t timed_count = test_json_integer(got.report, "spans.timed");
    assert_in_range(timed_count, 0, COUNT - 1);
    assert_int_equal(test_untimed(got.report, "sampled_out"), COUNT - timed_count);
    assert_int_equal(ze.control->calls("EventQueryKernelTimestamp"), timed_count);

    start_window((gpulap_window_desc){.budget = 0.001}, NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    list = make_list(true, 0);
    launch(list, kernel, 5);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    for (int i = 0; i < COUNT; i++) {
        execute(queue, list);
        await_queue(queue);
    }
    got = finish_session();
    timed_count = test_json_integer(got.report, "spans.timed");
    assert_in_range(timed_count, 0, COUNT - 1);
    assert_int_equal(test_untimed(got.report, "sampled_out"), COUNT - timed_count);
    assert_int_equal(ze.control->calls("CommandListAppendMemoryCopy"), timed_count);
}

static bool note_executions(void *user, bool is_open)
{
    ((uint64_t *)user)[is_open] = ze.control->calls("CommandQueueExecuteCommandLists");
    return true;
}

static void debugger_starts_before_the_driver_gets_the_work_and_stops_after(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    uint64_t executions[2] = {0};
    start_window(
        (gpulap_window_desc){.kernel = "work", .kernel_number = 3, .on_window = note_executions, .user = executions},
        NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_list(true, 0);
    launch(list, make_kernel("work"), 100);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    for (int i = 0; i < 3; i++) {
        ZE(gpulap_ze_execute(ze.recorder, queue, 2, (ze_command_list_handle_t[]){list, list}, NULL));
    }
    await_queue(queue);
    capture got = finish_session();
    assert_int_equal(executions[true], 1);
    assert_int_equal(executions[false], 2);
    assert_kernels(&got, 100, 1);
    assert_true(nth_span(&got, "work", 0)->is.flags & GPULAP_FLAG_UNDER_DEBUGGER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZE_TEST(window_picks_its_kernels_from_an_immediate_list),
        ZE_TEST(window_picks_its_kernels_from_lists_that_were_recorded_before_it),
        ZE_TEST(frames_far_from_the_window_get_no_timestamps),
        ZE_TEST(work_over_the_budget_is_counted_and_runs_untouched),
        ZE_TEST(debugger_starts_before_the_driver_gets_the_work_and_stops_after),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
