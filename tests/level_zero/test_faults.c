/* Drivers that fail, and programs that make mistakes. The program goes on, and every loss is counted. */
#include "fixture.h"

/* A scope around a kernel, on an immediate list and in one execution of a regular one. */
static void run_both(void)
{
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_immediate_list(true), make_list(true, 0)};
    for (int i = 0; i < 2; i++) {
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, lists[i], "scope");
        launch(lists[i], make_kernel("work"), 100);
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], scope), GPULAP_OK);
    }
    ZE(gpulap_ze_close_list(ze.recorder, lists[1]));
    execute(queue, lists[1]);
    await_queue(queue);
    await_list(lists[0]);
}

static void failing_driver_costs_spans_and_no_work(void **state)
{
    (void)state;
    static const struct {
        const char *function;
        const char *reason;
        int64_t lost_count;
    } failures[] = {
        {"EventPoolCreate", "pool_exhausted", 4},
        {"MemAllocHost", "pool_exhausted", 3},
        {"CommandListAppendWriteGlobalTimestamp", "unsupported", 3},
        {"CommandListAppendQueryKernelTimestamps", "unsupported", 2},
        {"CommandListAppendMemoryCopy", "unsupported", 2},
        {"EventQueryKernelTimestamp", "driver_dropped", 1},
        {"KernelGetName", "unsupported", 0},
    };
    create_recorder(NULL, 0);
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        start_session(NULL);
        ze.control->make_fail(failures[i].function, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
        run_both();
        capture got = finish_session();
        assert_int_equal(test_untimed(got.report, failures[i].reason), failures[i].lost_count);
        assert_int_equal(test_json_integer(got.report, "spans.timed"), 4 - failures[i].lost_count);
        assert_int_equal(ze.control->calls("CommandListAppendLaunchKernel"), 2 * (i + 1));
    }
}

static void lost_device_is_named(void **state)
{
    (void)state;
    start(NULL);
    ze.control->make_fail("EventQueryStatus", ZE_RESULT_ERROR_DEVICE_LOST);
    ze_command_list_handle_t list = make_immediate_list(true);
    gpulap_ze_tag(ze.recorder, list, "tag");
    launch(list, make_kernel("work"), 1);
    await_list(list);
    assert_int_equal(test_untimed(finish_session().report, "device_lost"), 2);
}

static void programs_errors_come_back_unchanged_and_leave_no_span(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_immediate_list(false), make_list(false, 0)};
    ze_kernel_handle_t kernel = make_kernel("work");
    ze_event_handle_t signals[] = {NULL, make_event()};
    for (int i = 0; i < 4; i++) {
        assert_int_equal(gpulap_ze_launch(ze.recorder, lists[i / 2], kernel, NULL, signals[i % 2], 0, NULL),
                         ZE_RESULT_ERROR_INVALID_NULL_POINTER);
    }
    launch(lists[1], kernel, 100);
    ZE(gpulap_ze_close_list(ze.recorder, lists[1]));
    assert_int_equal(gpulap_ze_execute(ze.recorder, make_queue(1), 1, &lists[1], NULL),
                     ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
    assert_int_equal(gpulap_ze_execute(ze.recorder, queue, 1, NULL, NULL), ZE_RESULT_ERROR_INVALID_NULL_POINTER);
    execute(queue, lists[1]);
    capture got = finish_session();
    assert_int_equal(test_json_integer(got.report, "spans.requested"), 1);
    assert_lasts(nth_span(&got, "work", 0), 100000);
}

static void wrong_ordinal_costs_the_times_and_not_the_execution(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(1);
    assert_int_equal(gpulap_ze_add_queue(ze.recorder, queue, NULL, "copy"), GPULAP_OK);
    ze_command_list_handle_t list = make_list(false, 1);
    ze_event_handle_t done = make_event();
    launch_with(list, make_kernel("work"), 100, done, NULL);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    execute(queue, list);
    await_queue(queue);
    ZE(zeEventQueryStatus(done));
    assert_int_equal(test_untimed(finish_session().report, "unsupported"), 1);
}

static void past_the_cap_spans_are_counted_and_then_timed_again(void **state)
{
    (void)state;
    create_recorder(NULL, 10);
    start_session(NULL);
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    ze_event_handle_t gate = make_event();
    for (int i = 0; i < 25; i++) {
        launch_with(list, kernel, 10, NULL, gate);
    }
    ZE(zeEventHostSignal(gate));
    await_list(list);
    capture got = finish_session();
    assert_all_last(&got, "work", 10, 10000);
    assert_int_equal(test_untimed(got.report, "pool_exhausted"), 15);

    start_session(NULL);
    launch(list, kernel, 10);
    got = finish_session();
    assert_all_last(&got, "work", 1, 10000);
}

static void work_that_outlasts_its_session_is_unfinished_and_stays_safe(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    start_session(&GPULAP_SESSION_DESC(.drain_ms = 20));
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_immediate_list(true), make_list(true, 0)};
    ze_event_handle_t gate = make_event();
    for (int i = 0; i < 2; i++) {
        launch_with(lists[i], make_kernel("stuck"), 700, NULL, gate);
        gpulap_ze_tag(ze.recorder, lists[i], "after");
    }
    ZE(gpulap_ze_close_list(ze.recorder, lists[1]));
    execute(queue, lists[1]);
    assert_int_equal(test_untimed(finish_session().report, "unfinished"), 4);

    start_session(NULL);
    run_both();
    ZE(zeEventHostSignal(gate));
    await_queue(queue);
    await_list(lists[0]);
    run_both();
    capture got = finish_session();
    assert_all_last(&got, "scope/work", 4, 100000);
    assert_int_equal(got.span_count, 8);
}

static void misused_scopes_are_named_and_the_next_is_fine(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_immediate_list(false), make_list(false, 0)};
    for (int i = 0; i < 2; i++) {
        gpulap_scope outer = gpulap_ze_begin(ze.recorder, lists[i], "outer");
        gpulap_scope inner = gpulap_ze_begin(ze.recorder, lists[i], "inner");
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[1 - i], inner), GPULAP_ERROR_STALE_HANDLE);
        test_assert_contains(take_errors(), "\"inner\" is not open here");
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], outer), GPULAP_ERROR_UNCLOSED_SCOPE);
        test_assert_contains(take_errors(), "\"inner\" was never ended");
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], outer), GPULAP_ERROR_ENDED_TWICE);
        test_assert_contains(take_errors(), "\"outer\" was ended twice");
    }
    assert_int_not_equal(gpulap_ze_begin(ze.recorder, lists[1], "left open").id, 0);
    ZE(gpulap_ze_close_list(ze.recorder, lists[1]));
    test_assert_contains(take_errors(), "\"left open\" was never ended");
    execute(queue, lists[1]);
    run_both();
    capture got = finish_session();
    assert_int_equal(count_spans(&got, "outer", GPULAP_TIMED), 2);
    assert_int_equal(test_untimed(got.report, "misuse"), 3);
    assert_all_last(&got, "scope/work", 2, 100000);
}

static ze_command_list_handle_t make_tagged_list(const char *name)
{
    ze_command_list_handle_t list = make_list(false, 0);
    gpulap_ze_tag(ze.recorder, list, name);
    return list;
}

static void calls_that_go_round_gpulap_are_named(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_tagged_list("a");
    ZE(zeCommandListClose(list));
    execute(queue, list);
    test_assert_contains(take_errors(), "\"a\" is in a list that was closed without gpulap_ze_close_list");

    list = make_tagged_list("b");
    ZE(gpulap_ze_close_list(ze.recorder, list));
    ZE(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    await_queue(queue);
    destroy(list);
    test_assert_contains(take_errors(), "\"b\" is in a list that was executed without gpulap_ze_execute");

    list = make_tagged_list("c");
    ZE(gpulap_ze_close_list(ze.recorder, list));
    gpulap_ze_remove(ze.recorder, queue);
    execute(queue, list);
    execute(queue, list);
    await_queue(queue);
    test_assert_contains(take_errors(), "\"c\" ran on a queue that gpulap_ze_add_queue was not told of");

    list = make_immediate_list(false);
    gpulap_ze_remove(ze.recorder, list);
    launch(list, make_kernel("d"), 1);
    await_list(list);
    test_assert_contains(take_errors(), "\"d\" is on a list that gpulap_ze_add_list or");

    assert_int_equal(gpulap_ze_attach(ze.recorder, NULL), GPULAP_OK);
    capture got = finish_session();
    assert_int_equal(test_untimed(got.report, "misuse"), 5);
    assert_int_equal(test_json_integer(got.report, "spans.requested"), 5);
}

static void list_that_was_reset_without_gpulap_gives_no_old_times(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_tagged_list("old");
    ZE(gpulap_ze_close_list(ze.recorder, list));
    for (int i = 0; i < 2; i++) {
        execute(queue, list);
        await_queue(queue);
        ZE(zeCommandListReset(list));
        if (i == 1) {
            gpulap_ze_tag(ze.recorder, list, "new");
        }
        ZE(i == 1 ? gpulap_ze_close_list(ze.recorder, list) : zeCommandListClose(list));
    }
    execute(queue, list);
    capture got = finish_session();
    assert_int_equal(count_spans(&got, "old", GPULAP_TIMED), 1);
    assert_int_equal(count_spans(&got, "old", GPULAP_UNTIMED_STALE), 1);
    assert_int_equal(count_spans(&got, "new", GPULAP_TIMED), 1);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    gpulap_ze *recorder = NULL;
    assert_int_equal(gpulap_ze_create(NULL, &recorder), GPULAP_ERROR_INVALID_ARGUMENT);
    assert_int_equal(gpulap_ze_create(&GPULAP_ZE_DESC(.driver = ze.driver, .device = ze.device), &recorder),
                     GPULAP_ERROR_INVALID_ARGUMENT);
    assert_null(recorder);
    start(NULL);
    assert_int_equal(gpulap_ze_add_list(ze.recorder, NULL, NULL), GPULAP_ERROR_INVALID_ARGUMENT);
    gpulap_ze_remove(ze.recorder, NULL);
    ze_command_list_handle_t list = make_list(false, 0);
    gpulap_ze_tag(ze.recorder, list, NULL);
    gpulap_ze_tag_with(ze.recorder, list, NULL);
    destroy(list);
    assert_int_equal(test_untimed(finish_session().report, "not_run"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZE_TEST(failing_driver_costs_spans_and_no_work),
        ZE_TEST(lost_device_is_named),
        ZE_TEST(programs_errors_come_back_unchanged_and_leave_no_span),
        ZE_TEST(wrong_ordinal_costs_the_times_and_not_the_execution),
        ZE_TEST(past_the_cap_spans_are_counted_and_then_timed_again),
        ZE_TEST(work_that_outlasts_its_session_is_unfinished_and_stays_safe),
        ZE_TEST(misused_scopes_are_named_and_the_next_is_fine),
        ZE_TEST(calls_that_go_round_gpulap_are_named),
        ZE_TEST(list_that_was_reset_without_gpulap_gives_no_old_times),
        ZE_TEST(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
