/* Scopes, tags and kernels on immediate lists. */
#include "fixture.h"

#include "os/os.h"
#include "os/thread.h"

static void record_tree(bool is_in_order)
{
    start(NULL);
    ze_command_list_handle_t list = make_immediate_list(is_in_order);
    ze_kernel_handle_t blur = make_kernel("blur");
    launch(list, make_kernel("earlier"), 20000);
    gpulap_scope outer = gpulap_ze_begin(ze.recorder, list, "outer");
    launch(list, blur, 3000);
    gpulap_ze_tag(ze.recorder, list, "between");
    gpulap_scope inner = gpulap_ze_begin(ze.recorder, list, "inner");
    launch(list, blur, 5000);
    assert_int_equal(gpulap_ze_end(ze.recorder, list, inner), GPULAP_OK);
    assert_int_equal(gpulap_ze_end(ze.recorder, list, outer), GPULAP_OK);

    capture got = finish_session();
    assert_int_equal(got.span_count, 6);
    assert_int_equal(got.clock_source, GPULAP_CLOCK_CALIBRATED);
    assert_lasts(nth_span(&got, "outer/blur", 0), 3000000);
    assert_lasts(nth_span(&got, "outer/inner/blur", 0), 5000000);
    assert_before(nth_span(&got, "earlier", 0), nth_span(&got, "outer", 0));
    assert_before(nth_span(&got, "outer/blur", 0), nth_span(&got, "outer/between", 0));
    assert_before(nth_span(&got, "outer/between", 0), nth_span(&got, "outer/inner", 0));
    assert_within(nth_span(&got, "outer/blur", 0), nth_span(&got, "outer", 0));
    assert_within(nth_span(&got, "outer/inner/blur", 0), nth_span(&got, "outer/inner", 0));
    assert_within(nth_span(&got, "outer/inner", 0), nth_span(&got, "outer", 0));
    test_assert_contains(nth_span(&got, "outer", 0)->site.file, "test_immediate.c");
}

static void scopes_enclose_their_kernels_on_a_list_that_is_not_in_order(void **state)
{
    (void)state;
    record_tree(false);
}

static void list_in_order_needs_no_barriers(void **state)
{
    (void)state;
    record_tree(true);
    assert_int_equal(ze.control->calls("CommandListAppendBarrier"), 0);
}

static void kernel_has_its_name_group_size_and_counts(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("_ZTSN6solver8RelaxAllE");
    start_session(NULL);
    ZE(gpulap_ze_launch(ze.recorder, list, kernel, &(ze_group_count_t){5, 4, 3}, NULL, 0, NULL));
    assert_int_equal(gpulap_ze_set_group_size(ze.recorder, kernel, 4096, 1, 1),
                     ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    launch(list, kernel, 1);
    ZE(gpulap_ze_set_group_size(ze.recorder, kernel, 8, 1, 1));
    launch(list, kernel, 1);
    gpulap_ze_remove(ze.recorder, kernel);
    launch(list, kernel, 1);

    capture got = finish_session();
    const span *first = nth_span(&got, "RelaxAll", 0);
    assert_lasts(first, 60000);
    assert_int_equal(first->site.kind, GPULAP_KIND_DISPATCH);
    assert_string_equal(first->site.full_name, "solver::RelaxAll");
    assert_memory_equal(first->site.workgroup_size, ((uint32_t[]){64, 2, 1}), sizeof first->site.workgroup_size);
    assert_memory_equal(&first->workload.amounts[GPULAP_AMOUNT_GRID_X], ((uint64_t[]){5, 4, 3, 60}),
                        4 * sizeof(uint64_t));
    assert_int_equal(nth_span(&got, "RelaxAll", 1)->site.workgroup_size[0], 64);
    assert_int_equal(nth_span(&got, "RelaxAll", 2)->site.workgroup_size[0], 8);
    assert_int_equal(nth_span(&got, "RelaxAll", 3)->site.workgroup_size[0], 0);
    assert_string_equal(test_json_string(test_row(got.report, "RelaxAll"), "api"), "level_zero");
}

static void kernels_that_overlap_still_do(void **state)
{
    (void)state;
    start(NULL);
    ze_command_list_handle_t list = make_immediate_list(false);
    ze_event_handle_t gate = make_event();
    launch_with(list, make_kernel("long"), 9000, NULL, gate);
    launch(list, make_kernel("short"), 2000);
    ZE(zeEventHostSignal(gate));

    capture got = finish_session();
    assert_lasts(nth_span(&got, "long", 0), 9000000);
    assert_lasts(nth_span(&got, "short", 0), 2000000);
    assert_within(nth_span(&got, "short", 0), nth_span(&got, "long", 0));
    assert_in_range(test_json_integer(got.report, "gpu_busy_ns"), 8999000, 9001000);
}

static void programs_own_events_wait_signal_and_keep_their_timestamps(void **state)
{
    (void)state;
    start(NULL);
    ze_command_list_handle_t list = make_immediate_list(false);
    ze_event_handle_t gate = make_event();
    ze_event_handle_t done = make_event();
    launch_with(list, make_kernel("gated"), 4000, done, gate);
    /* The launch has returned, so nothing in it waited for the device. */
    assert_int_equal(zeEventHostSynchronize(done, 30000000), ZE_RESULT_NOT_READY);
    int64_t opened_ns = gpulap_os_now_ns();
    ZE(zeEventHostSignal(gate));
    ZE(zeEventHostSynchronize(done, UINT64_MAX));

    ze_kernel_timestamp_result_t own;
    ZE(zeEventQueryKernelTimestamp(done, &own));
    assert_in_range(own.global.kernelEnd - own.global.kernelStart, 76799, 76801);
    destroy(done);
    destroy(gate);
    destroy(list);

    capture got = finish_session();
    const span *gated = nth_span(&got, "gated", 0);
    assert_lasts(gated, 4000000 + TEST_ZE_STAMP_NS);
    assert_int_equal(gated->is.flags, GPULAP_FLAG_ISOLATED | GPULAP_FLAG_INCLUDES_BARRIER);
    assert_true(gated->is.start_ns > opened_ns - 1000000);
}

static void ten_thousand_tags_never_read_the_device_clock_on_their_thread(void **state)
{
    (void)state;
    enum {
        TAGS = 10000
    };
    start(NULL);
    ze_command_list_handle_t list = make_immediate_list(true);
    int64_t start_ns = gpulap_os_now_ns();
    for (int i = 0; i < TAGS; i++) {
        gpulap_ze_tag(ze.recorder, list, "tick");
    }
    capture got = finish_session();
    uint64_t elapsed_ms = (uint64_t)(gpulap_os_now_ns() - start_ns) / 1000000;
    assert_int_equal(gpulap_ze_attach(ze.recorder, NULL), GPULAP_OK);

    assert_int_equal(ze.control->calls_on_this_thread("DeviceGetGlobalTimestamps"), 0);
    assert_in_range(ze.control->calls("DeviceGetGlobalTimestamps"), 1, 30 + elapsed_ms / 100);
    assert_int_equal(ze.control->calls("CommandListAppendWriteGlobalTimestamp"), TAGS);
    assert_int_equal(ze.control->calls_on_this_thread("EventHostSynchronize"), 0);
    assert_int_equal(count_spans(&got, "tick", GPULAP_TIMED), TAGS);
    for (size_t i = 0; i < got.span_count; i++) {
        const gpulap_span *tag = &got.spans[i].is;
        assert_true(tag->submit_ns == tag->start_ns && tag->start_ns == tag->end_ns);
        assert_true(i == 0 || tag->elapsed_ticks > got.spans[i - 1].is.elapsed_ticks);
    }
    print_message("%d tags: %llu clock reads, none on their thread\n", TAGS,
                  (unsigned long long)ze.control->calls("DeviceGetGlobalTimestamps"));
}

static void events_are_reused(void **state)
{
    (void)state;
    start(NULL);
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    for (int frame = 0; frame < 20; frame++) {
        for (int i = 0; i < 30; i++) {
            launch(list, kernel, 10);
        }
        await_frame();
    }
    capture got = finish_session();
    assert_all_last(&got, "work", 600, 10000);
    assert_int_equal(ze.control->calls("EventPoolCreate"), 1);
}

static void without_a_session_only_the_programs_calls_are_made(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    ze_command_list_handle_t list = make_immediate_list(false);
    ze_kernel_handle_t kernel = make_kernel("work");
    gpulap_ze *const recorders[] = {NULL, ze.recorder};
    for (int i = 0; i < 2; i++) {
        gpulap_scope scope = gpulap_ze_begin(recorders[i], list, "scope");
        gpulap_ze_tag(recorders[i], list, "tag");
        ZE(gpulap_ze_launch(recorders[i], list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
        assert_int_equal(gpulap_ze_end(recorders[i], list, scope), GPULAP_OK);
    }
    assert_int_equal(ze.control->calls("CommandListAppendLaunchKernel"), 2);
    for (const char *const *name = TEST_LIST("CommandListAppendBarrier", "CommandListAppendWriteGlobalTimestamp",
                                             "EventPoolCreate", "MemAllocHost", "KernelGetName");
         *name; name++) {
        assert_int_equal(ze.control->calls(*name), 0);
    }
    await_list(list);
}

static void frame_limit_drains_what_is_in_flight(void **state)
{
    (void)state;
    create_recorder(NULL, 0);
    start_session(&GPULAP_SESSION_DESC(.frame_limit = 3));
    ze_command_list_handle_t list = make_immediate_list(true);
    ze_kernel_handle_t kernel = make_kernel("work");
    for (int frame = 0; frame < 6; frame++) {
        gpulap_scope scope = gpulap_ze_begin(ze.recorder, list, "frame");
        launch(list, kernel, 10000);
        assert_int_equal(gpulap_ze_end(ze.recorder, list, scope), GPULAP_OK);
        assert_int_equal(gpulap_frame(ze.session), GPULAP_OK);
    }
    await_list(list);
    capture got = finish_session();
    assert_all_last(&got, "frame/work", 3, 10000000);
    assert_int_equal(got.span_count, 6);
    assert_int_equal(ze.control->calls("CommandListAppendWriteGlobalTimestamp"), 6);
}

enum {
    THREADS = 8,
    ROUNDS = 100
};

typedef struct worker {
    gpulap_thread thread;
    ze_kernel_handle_t kernel;
    ze_command_list_handle_t immediate;
    ze_command_list_handle_t regular;
    ze_command_queue_handle_t queue;
    bool has_failed;
} worker;

static bool record_scope(const worker *own, ze_command_list_handle_t list)
{
    gpulap_scope scope = gpulap_ze_begin(ze.recorder, list, "scope");
    return !gpulap_ze_launch(ze.recorder, list, own->kernel, &(ze_group_count_t){5, 1, 1}, NULL, 0, NULL) &&
           gpulap_ze_end(ze.recorder, list, scope) == GPULAP_OK;
}

static void *work(void *argument)
{
    worker *own = argument;
    own->has_failed = !record_scope(own, own->regular) || gpulap_ze_close_list(ze.recorder, own->regular);
    for (int i = 0; i < ROUNDS && !own->has_failed; i++) {
        own->has_failed = !record_scope(own, own->immediate) ||
                          gpulap_ze_execute(ze.recorder, own->queue, 1, &own->regular, NULL) ||
                          zeCommandQueueSynchronize(own->queue, UINT64_MAX);
    }
    return NULL;
}

static void threads_record_at_once_and_share_a_queue(void **state)
{
    (void)state;
    start(NULL);
    ze_command_queue_handle_t queue = make_queue(0);
    ze_kernel_handle_t kernel = make_kernel("work");
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){
            .kernel = kernel, .immediate = make_immediate_list(i % 2), .regular = make_list(i % 2, 0), .queue = queue};
        assert_true(gpulap_thread_start(&workers[i].thread, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++) {
        gpulap_thread_join(workers[i].thread);
        assert_false(workers[i].has_failed);
    }
    capture got = finish_session();
    assert_all_last(&got, "scope/work", 2 * THREADS * ROUNDS, 5000);
    assert_int_equal(count_spans(&got, "scope", GPULAP_TIMED), 2 * THREADS * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZE_TEST(scopes_enclose_their_kernels_on_a_list_that_is_not_in_order),
        ZE_TEST(list_in_order_needs_no_barriers),
        ZE_TEST(kernel_has_its_name_group_size_and_counts),
        ZE_TEST(kernels_that_overlap_still_do),
        ZE_TEST(programs_own_events_wait_signal_and_keep_their_timestamps),
        ZE_TEST(ten_thousand_tags_never_read_the_device_clock_on_their_thread),
        ZE_TEST(events_are_reused),
        ZE_TEST(without_a_session_only_the_programs_calls_are_made),
        ZE_TEST(frame_limit_drains_what_is_in_flight),
        ZE_TEST(threads_record_at_once_and_share_a_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
