/* Regular lists: recorded once, and executed any number of times. */
#include "fixture.h"

/* A scope "step" around a tag and a kernel of 200 us. */
static ze_command_list_handle_t record_step(ze_command_list_handle_t list)
{
    gpulap_scope scope = gpulap_ze_begin_with(ze.recorder, list, &GPULAP_SCOPE_DESC(.name = "step", .bytes = 4096));
    gpulap_ze_tag(ze.recorder, list, "go");
    launch(list, make_kernel("work"), 200);
    assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    return list;
}

static void assert_steps(const capture *got, size_t count)
{
    assert_all_last(got, "step/work", count, 200000);
    assert_all_last(got, "step/go", count, 0);
    assert_all_last(got, "step", count, 200000 + 2 * TEST_ZE_STAMP_NS);
    for (size_t i = 0; i < count; i++) {
        assert_within(nth_span(got, "step/work", i), nth_span(got, "step", i));
        assert_before(nth_span(got, "step/go", i), nth_span(got, "step/work", i));
        assert_int_equal(nth_span(got, "step", i)->workload.amounts[GPULAP_AMOUNT_BYTES], 4096);
        assert_int_equal(nth_span(got, "step/work", i)->site.workgroup_size[0], 64);
        if (i > 0) {
            assert_before(nth_span(got, "step", i - 1), nth_span(got, "step", i));
        }
    }
}

static void list_that_is_executed_again_is_timed_each_time(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = record_step(make_list(false, 0));
    for (int i = 0; i < 300; i++) {
        execute(queue, list);
        await_queue(queue);
    }
    assert_int_equal(ze.control->calls_on_this_thread("DeviceGetGlobalTimestamps"), 0);
    capture got = finish_session();
    assert_steps(&got, 300);
    assert_int_equal(got.span_count, 900);
    assert_int_equal(ze.control->calls("CommandListCreate"), 2);
    assert_int_equal(ze.control->calls_on_this_thread("EventHostSynchronize"), 0);
}

static ze_command_list_handle_t make_gate(ze_event_handle_t *gate)
{
    ze_command_list_handle_t list = make_list(false, 0);
    *gate = make_event();
    ZE(zeCommandListAppendBarrier(list, NULL, 1, gate));
    ZE(zeCommandListClose(list));
    return list;
}

static void executions_that_queue_up_are_timed_and_past_the_limit_counted(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = record_step(make_list(true, 0));
    ze_event_handle_t gate;
    execute(queue, make_gate(&gate));
    for (int i = 0; i < 260; i++) {
        execute(queue, list);
    }
    ZE(zeEventHostSignal(gate));
    await_queue(queue);
    capture got = finish_session();
    assert_steps(&got, 256);
    assert_int_equal(test_untimed(got.report, "pool_exhausted"), 4 * 3);
}

static void batch_of_many_lists_times_each_and_signals_its_fence(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(1);
    ze_command_list_handle_t lists[20];
    for (int i = 0; i < 20; i++) {
        lists[i] = i < 10 ? record_step(make_list(i % 2, 1)) : lists[0];
    }
    ze_fence_handle_t fence = NULL;
    ZE(zeFenceCreate(queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));
    ZE(gpulap_ze_execute(ze.recorder, queue, 20, lists, fence));
    ZE(zeFenceHostSynchronize(fence, UINT64_MAX));
    ZE(zeFenceDestroy(fence));
    for (int i = 0; i < 10; i++) {
        destroy(lists[i]);
    }
    destroy(queue);
    capture got = finish_session();
    assert_steps(&got, 20);
}

static void long_list_is_timed_throughout(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_list(true, 0);
    ze_kernel_handle_t kernel = make_kernel("work");
    for (uint32_t i = 0; i < 700; i++) {
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, list, "scope");
        launch(list, kernel, 1 + i % 50);
        assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
    }
    ZE(gpulap_ze_close_list(ze.recorder, list));
    execute(queue, list);
    execute(queue, list);
    capture got = finish_session();
    for (size_t i = 0; i < 1400; i++) {
        assert_lasts(nth_span(&got, "scope/work", i), (int64_t)(1 + i % 50) * 1000);
        assert_within(nth_span(&got, "scope/work", i), nth_span(&got, "scope", i));
    }
}

static void list_that_is_reset_as_soon_as_its_own_event_fires_keeps_its_results(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_list(false, 0);
    ze_kernel_handle_t first = make_kernel("first");
    ze_kernel_handle_t last = make_kernel("last");
    ze_event_handle_t done = make_event();
    for (uint32_t i = 1; i <= 30; i++) {
        launch(list, first, 10 * i);
        launch_with(list, last, 100, done, NULL);
        /* Stands for a device that is slow to get through the commands that gpulap adds. */
        ZE(zeCommandListAppendLaunchKernel(list, first, &(ze_group_count_t){2000, 1, 1}, NULL, 0, NULL));
        ZE(gpulap_ze_close_list(ze.recorder, list));
        execute(queue, list);
        ZE(zeEventHostSynchronize(done, UINT64_MAX));
        ZE(zeEventHostReset(done));
        ZE(gpulap_ze_reset_list(ze.recorder, list));
    }
    destroy(queue);
    capture got = finish_session();
    assert_all_last(&got, "last", 30, 100000 + TEST_ZE_STAMP_NS);
    for (size_t i = 0; i < 30; i++) {
        assert_lasts(nth_span(&got, "first", i), (int64_t)(i + 1) * 10000);
        assert_int_equal(nth_span(&got, "last", i)->is.flags, GPULAP_FLAG_ISOLATED | GPULAP_FLAG_INCLUDES_BARRIER);
    }
}

static void list_that_is_never_executed_is_not_run(void **state)
{
    (void)state;
    start(NULL);
    destroy(record_step(make_list(false, 0)));
    ze_command_list_handle_t list = make_list(false, 0);
    ZE(gpulap_ze_reset_list(ze.recorder, record_step(list)));
    gpulap_scope open = gpulap_ze_begin(ze.recorder, list, "open");
    assert_int_not_equal(open.id, 0);
    ZE(gpulap_ze_reset_list(ze.recorder, list));
    record_step(list);
    assert_int_equal(gpulap_ze_attach(ze.recorder, NULL), GPULAP_OK);
    capture got = finish_session();
    assert_int_equal(test_untimed(got.report, "not_run"), 10);
    assert_int_equal(test_json_integer(got.report, "spans.requested"), 10);
}

static void list_outlives_sessions_and_is_timed_in_each(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = record_step(make_list(false, 0));
    for (size_t round = 1; round <= 4; round++) {
        for (size_t i = 0; i < round; i++) {
            execute(queue, list);
        }
        capture got = finish_session();
        assert_steps(&got, round);
        assert_int_equal(test_json_integer(got.report, "spans.requested"), 3 * round);

        /* Once with a session that is gone, once with none, and neither is waited for. */
        execute(queue, list);
        assert_int_equal(gpulap_ze_attach(ze.recorder, NULL), GPULAP_OK);
        execute(queue, list);
        start_session(NULL);
    }
    await_queue(queue);
}

static void session_may_change_while_a_scope_is_open(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_list(false, 0);
    ze_command_list_handle_t immediate = make_immediate_list(false);
    gpulap_scope scope = gpulap_ze_begin(ze.recorder, list, "scope");
    gpulap_scope cut_off = gpulap_ze_begin(ze.recorder, immediate, "cut off");
    launch(list, make_kernel("work"), 300);
    assert_int_equal(gpulap_ze_attach(ze.recorder, NULL), GPULAP_OK);
    capture got = finish_session();
    assert_int_equal(test_untimed(got.report, "not_run"), 2);
    assert_int_equal(test_untimed(got.report, NULL), 3);

    start_session(NULL);
    assert_int_equal(gpulap_ze_end(ze.recorder, immediate, cut_off), GPULAP_OK);
    assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    execute(queue, list);
    got = finish_session();
    assert_within(nth_span(&got, "scope/work", 0), nth_span(&got, "scope", 0));
    assert_int_equal(got.span_count, 2);
}

static void list_recorded_without_a_session_is_pointed_out(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = record_step(make_list(false, 0));
    start_session(NULL);
    execute(queue, list);
    execute(queue, list);
    await_queue(queue);
    assert_string_equal(finish_session().notes, " list_without_stamps");
    assert_int_equal(ze.control->calls("CommandListAppendBarrier"), 0);
}

static void list_moves_between_queues(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queues[] = {make_queue(0), make_queue(0)};
    ze_command_list_handle_t list = record_step(make_list(false, 0));
    for (int i = 0; i < 40; i++) {
        execute(queues[i % 2], list);
        await_queue(queues[i % 2]);
    }
    capture got = finish_session();
    assert_all_last(&got, "step/work", 40, 200000);
}

static void parent_gathers_scopes_from_several_lists(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t lists[] = {make_list(false, 0), make_list(false, 0)};
    gpulap_parent parent = gpulap_parent_begin(ze.session, "solve");
    for (int i = 0; i < 2; i++) {
        gpulap_scope scope =
            gpulap_ze_begin_with(ze.recorder, lists[i], &GPULAP_SCOPE_DESC(.name = "half", .parent = parent));
        launch(lists[i], make_kernel("work"), 100);
        assert_int_equal(gpulap_ze_end(ze.recorder, lists[i], scope), GPULAP_OK);
        ZE(gpulap_ze_close_list(ze.recorder, lists[i]));
    }
    assert_int_equal(gpulap_parent_end(ze.session, parent), GPULAP_OK);
    ZE(gpulap_ze_execute(ze.recorder, queue, 2, lists, NULL));
    capture got = finish_session();
    assert_within(nth_span(&got, "solve/half/work", 0), nth_span(&got, "solve", 0));
    assert_within(nth_span(&got, "solve/half/work", 1), nth_span(&got, "solve", 0));

    start_session(NULL);
    execute(queue, lists[0]);
    got = finish_session();
    assert_lasts(nth_span(&got, "half/work", 0), 100000);
}

static void descriptor_may_be_null_or_lack_its_size(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_command_list_handle_t list = make_list(false, 0);
    gpulap_scope scope = gpulap_ze_begin_with(ze.recorder, list, &(gpulap_scope_desc){.name = "step"});
    gpulap_ze_tag_with(ze.recorder, list, NULL);
    launch(list, make_kernel("work"), 200);
    assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
    ZE(gpulap_ze_close_list(ze.recorder, list));
    execute(queue, list);
    await_queue(queue);
    capture got = finish_session();
    assert_all_last(&got, "step/work", 1, 200000);
    assert_int_equal(got.span_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZE_TEST(list_that_is_executed_again_is_timed_each_time),
        ZE_TEST(executions_that_queue_up_are_timed_and_past_the_limit_counted),
        ZE_TEST(batch_of_many_lists_times_each_and_signals_its_fence),
        ZE_TEST(long_list_is_timed_throughout),
        ZE_TEST(list_that_is_reset_as_soon_as_its_own_event_fires_keeps_its_results),
        ZE_TEST(list_that_is_never_executed_is_not_run),
        ZE_TEST(list_outlives_sessions_and_is_timed_in_each),
        ZE_TEST(session_may_change_while_a_scope_is_open),
        ZE_TEST(list_recorded_without_a_session_is_pointed_out),
        ZE_TEST(list_moves_between_queues),
        ZE_TEST(parent_gathers_scopes_from_several_lists),
        ZE_TEST(descriptor_may_be_null_or_lack_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
