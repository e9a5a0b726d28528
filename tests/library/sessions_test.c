/* How a session starts and ends, and where its capture goes. */
#include "library_rig.h"

#include <dirent.h>
#include <stdatomic.h>

static void late_frame(const test_rig *rig, int64_t late_ns)
{
    library_submit(rig, library_commands(rig, GPULAP_NAMED("work"), 10 * US), 0, late_ns);
    assert_ok(gpulap_frame(rig->session));
}

static void submit_endless_work(const test_rig *rig)
{
    simulated_commands *commands = library_commands(rig, GPULAP_NAMED("endless"), US);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .never_ends = true));
    simulated_commands_free(commands);
}

static void stop_drains_the_frames_in_flight(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    for (int frame = 0; frame < 5; frame++) {
        late_frame(rig, 50 * MS);
    }
    assert_true(gpulap_session_is_recording(rig->session));
    assert_false(gpulap_session_has_ended(rig->session));
    assert_ok(gpulap_session_stop(rig->session));
    assert_false(gpulap_session_is_recording(rig->session));
    assert_true(gpulap_session_has_ended(rig->session));
    late_frame(rig, 0);
    library_close(rig);
    assert_int_equal(rig_total(rig, "frames"), 5);
    assert_int_equal(rig_total(rig, "spans.requested"), 5);
    assert_int_equal(rig_figure(rig, "work", "total_ns"), 50 * US);
}

static void stop_gives_up_on_work_that_never_ends(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.drain_ms = 20), NULL);
    submit_endless_work(rig);
    library_close(rig);
    assert_timing(rig, "endless", "unfinished");
}

static void frame_limit_ends_the_session_with_its_last_frames_drained(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.frame_limit = 7), NULL);
    for (int frame = 1; frame <= 20; frame++) {
        late_frame(rig, 50 * MS);
        assert_int_equal(gpulap_session_is_recording(rig->session), frame < 7);
    }
    library_await_end(rig->session);
    assert_true(test_json_boolean(test_report(rig->path, NULL), "complete"));
    library_close(rig);
    assert_int_equal(rig_total(rig, "frames"), 7);
    assert_int_equal(rig_total(rig, "spans.requested"), 7);
    assert_int_equal(rig_count(rig, "work", GPULAP_TIMED), 7);
}

static void frame_limit_gives_up_on_work_that_never_ends(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.frame_limit = 1, .drain_ms = 20), NULL);
    submit_endless_work(rig);
    gpulap_frame(rig->session);
    library_await_end(rig->session);
    library_close(rig);
    assert_timing(rig, "endless", "unfinished");
}

static void byte_budget_ends_the_session_with_nothing_lost(void **state)
{
    (void)state;
    enum {
        BUDGET_BYTES = 6000
    };
    test_rig *rig = library_open(SESSION(.budget_bytes = BUDGET_BYTES), NULL);
    for (int64_t frame = 0; gpulap_session_is_recording(rig->session); frame++) {
        assert_true(frame < 100000);
        simulated_commands *commands = simulated_commands_create(rig->device);
        for (int64_t i = 0; i < 50; i++) {
            library_scope(commands, GPULAP_NAMED("work"), US + (frame * 50 + i) * 7919 % 1009);
        }
        library_submit(rig, commands, 0, MS);
        gpulap_frame(rig->session);
        library_await_idle(rig);
    }
    library_await_end(rig->session);
    library_close(rig);
    size_t size_bytes;
    test_read_file(rig->path, &size_bytes);
    assert_in_range(size_bytes, BUDGET_BYTES, BUDGET_BYTES + 2000);
    assert_true(rig_total(rig, "spans.timed") > 500);
    assert_int_equal(test_untimed(rig->report, NULL), 0);
}

static void earlier_capture_is_kept_as_prev(void **state)
{
    (void)state;
    const char *path = test_scratch_path("my run.gpulap");
    for (int run = 0; run < 2; run++) {
        test_rig *rig = library_open(SESSION(.path = path), NULL);
        library_frame(rig, run ? "second" : "first", US);
        library_close(rig);
        assert_int_equal(rig->span_count, 1);
    }
    assert_timing(library_read(path), "second", "timed");
    assert_timing(library_read(test_format("%s.prev", path)), "first", "timed");
}

static void record_once(const char *path, const char *name)
{
    test_rig *rig = library_open(SESSION(.path = path), NULL);
    if (name) {
        library_frame(rig, name, US);
    }
    library_close(rig);
}

static void runs_that_record_nothing_cost_no_earlier_capture(void **state)
{
    (void)state;
    const char *path = test_scratch_path("my run.gpulap");
    for (const char *const *name = TEST_LIST("first", "second", "third"); *name; name++) {
        record_once(path, *name);
        assert_false(test_file_exists(test_format("%s.prev.1", path)));
    }
    for (int run = 0; run < 3; run++) {
        record_once(path, NULL);
    }
    assert_timing(library_read(test_format("%s.prev", path)), "third", "timed");
    assert_timing(library_read(test_format("%s.prev.1", path)), "second", "timed");
    assert_false(test_file_exists(test_format("%s.prev.2", path)));
}

static void assert_refused(gpulap_session_desc desc, gpulap_status status, const char *message)
{
    gpulap_session *session;
    desc.on_error = library_keep_error;
    assert_int_equal(gpulap_session_start(&desc, &session), status);
    assert_null(session);
    assert_error(status, message);
}

static void bad_descriptor_gets_an_error_that_names_the_cause(void **state)
{
    (void)state;
    assert_refused(*SESSION(.path = test_scratch_path("absent/run.gpulap")), GPULAP_ERROR_IO,
                   "absent/run.gpulap': No such file or directory");
    assert_refused(*SESSION(.path = test_scratch_folder()), GPULAP_ERROR_IO, "Is a directory");
    assert_refused(*SESSION(.frame_limit = 1), GPULAP_ERROR_INVALID_ARGUMENT, "needs a path");
    gpulap_session *session;
    assert_int_equal(gpulap_session_start(NULL, &session), GPULAP_ERROR_INVALID_ARGUMENT);
}

static void memory_gets_the_bytes_of_the_file_once_they_are_whole(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.to_memory = true), NULL);
    late_frame(rig, 10 * MS);
    size_t size_bytes;
    assert_null(gpulap_session_bytes(rig->session, &size_bytes));
    assert_ok(gpulap_session_stop(rig->session));
    const void *bytes = gpulap_session_bytes(rig->session, &size_bytes);
    size_t file_bytes;
    const char *file = test_read_file(rig->path, &file_bytes);
    assert_int_equal(size_bytes, file_bytes);
    assert_memory_equal(bytes, file, size_bytes);
    library_close(rig);
    assert_timing(rig, "work", "timed");
}

static void device_stays_usable_after_its_session_is_destroyed(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    late_frame(rig, 10 * MS);
    gpulap_parent parent = gpulap_parent_begin(rig->session, "graph");
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope scope = simulated_begin(commands, SCOPE(.name = "cut", .parent = parent));
    gpulap_parent_end(rig->session, parent);
    gpulap_session_destroy(rig->session);

    assert_ok(simulated_end(commands, scope));
    library_scope(commands, GPULAP_NAMED("later"), US);
    assert_int_equal(simulated_submit(commands).status, GPULAP_ERROR_STOPPED);
    gpulap_device_detach(simulated_handle(rig->device));
    simulated_device_destroy(rig->device);
    assert_no_error();
    rig_read(rig);
    assert_timing(rig, "work", "timed");
    assert_timing(rig, "graph", "unfinished");
}

static void detach_drains_its_device_and_the_session_goes_on(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    late_frame(rig, 30 * MS);
    gpulap_device_detach(simulated_handle(rig->device));
    simulated_device_destroy(rig->device);
    gpulap_cpu_end(rig->session, gpulap_cpu_begin(rig->session, "afterwards"));
    gpulap_session_destroy(rig->session);
    rig_read(rig);
    assert_timing(rig, "work", "timed");
    assert_timing(rig, "afterwards", "timed");
}

/* An API whose results come in only when the program calls it. */
typedef struct unthreaded_api {
    atomic_int calls_left;
    int closes;
} unthreaded_api;

static void take_results(void *api)
{
    ((unthreaded_api *)api)->calls_left--;
}

static void count_close(void *api)
{
    ((unthreaded_api *)api)->closes++;
}

static bool poll_results(void *api, void *ticks, gpulap_batch_result *result)
{
    result->ticks = ticks;
    return ((unthreaded_api *)api)->calls_left <= 0;
}

static void results_that_need_the_programs_thread_are_drained_by_a_limit_or_a_stop(void **state)
{
    (void)state;
    for (uint64_t frame_limit = 0; frame_limit < 2; frame_limit++) {
        test_rig *rig = library_open(SESSION(.frame_limit = frame_limit), NULL);
        unthreaded_api api = {.calls_left = 5};
        gpulap_device *device;
        gpulap_queue *queue;
        assert_ok(gpulap_device_create(rig->session, &GPULAP_DEVICE_DESC(.name = "unthreaded"), &device));
        assert_ok(gpulap_queue_create(
            device, &GPULAP_QUEUE_DESC(.period_ns = 1, .valid_bits = 64, .poll = poll_results, .user = &api), &queue));
        gpulap_device_attach(device, &GPULAP_ATTACH_DESC(.progress = take_results, .close = count_close, .user = &api));
        uint64_t ticks[] = {1000, 1100};
        assert_ok(gpulap_queue_work(queue, simulated_site(rig->device, GPULAP_KIND_DISPATCH, "kernel"),
                                    &(gpulap_workload){0}, gpulap_no_parent(),
                                    &GPULAP_COMMAND_DESC(.submit_ns = gpulap_host_now_ns(), .batch = ticks)));
        for (int frame = 0; frame_limit && frame < 5; frame++) {
            gpulap_frame(rig->session);
        }
        if (frame_limit) {
            library_await_end(rig->session);
        }
        assert_ok(gpulap_session_stop(rig->session));
        gpulap_device_detach(device);
        library_close(rig);
        assert_int_equal(api.closes, 1);
        assert_int_equal(rig_duration_ns(rig, "kernel"), 100);
    }
}

static void sessions_at_once_keep_their_spans_and_handles_apart(void **state)
{
    (void)state;
    enum {
        COUNT = 8
    };
    test_rig *rigs[COUNT];
    gpulap_scope scopes[COUNT];
    gpulap_parent parents[COUNT];
    for (int i = 0; i < COUNT; i++) {
        rigs[i] = library_open(NULL, NULL);
        scopes[i] = gpulap_cpu_begin(rigs[i]->session, "host");
        parents[i] = gpulap_parent_begin(rigs[i]->session, "graph");
    }
    for (int i = 0; i < COUNT; i++) {
        int other = (i + 1) % COUNT;
        assert_ok(gpulap_cpu_end(rigs[i]->session, scopes[other]));
        assert_ok(gpulap_parent_end(rigs[i]->session, parents[other]));
        simulated_submit(library_commands(rigs[i], SCOPE(.name = "own", .parent = parents[i]), (i + 1) * US));
        simulated_submit(library_commands(rigs[i], SCOPE(.name = "foreign", .parent = parents[other]), US));
        assert_ok(gpulap_parent_end(rigs[i]->session, parents[i]));
        assert_ok(gpulap_cpu_end(rigs[i]->session, scopes[i]));
    }
    for (int i = 0; i < COUNT; i++) {
        library_close(rigs[i]);
        assert_int_equal(rig_total(rigs[i], "spans.timed"), 4);
        assert_int_equal(rig_duration_ns(rigs[i], "graph"), (i + 1) * US);
        assert_timing(rigs[i], "foreign", "timed");
    }
}

static size_t count_open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        test_missing("/proc");
    }
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static void sessions_in_turn_leave_no_file_open(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    size_t open_files = count_open_files();
    for (int round = 0; round < 200; round++) {
        gpulap_session *session;
        assert_ok(gpulap_session_start(SESSION(.path = path, .live = true), &session));
        gpulap_cpu_end(session, gpulap_cpu_begin(session, "round"));
        assert_ok(gpulap_session_stop(session));
        assert_int_equal(library_await_tree(session)->timed, 1);
        gpulap_session_destroy(session);
    }
    assert_int_equal(count_open_files(), open_files);
    assert_int_equal(library_read(path)->span_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stop_drains_the_frames_in_flight),
        cmocka_unit_test(stop_gives_up_on_work_that_never_ends),
        cmocka_unit_test(frame_limit_ends_the_session_with_its_last_frames_drained),
        cmocka_unit_test(frame_limit_gives_up_on_work_that_never_ends),
        cmocka_unit_test(byte_budget_ends_the_session_with_nothing_lost),
        cmocka_unit_test(earlier_capture_is_kept_as_prev),
        cmocka_unit_test(runs_that_record_nothing_cost_no_earlier_capture),
        cmocka_unit_test(bad_descriptor_gets_an_error_that_names_the_cause),
        cmocka_unit_test(memory_gets_the_bytes_of_the_file_once_they_are_whole),
        cmocka_unit_test(device_stays_usable_after_its_session_is_destroyed),
        cmocka_unit_test(detach_drains_its_device_and_the_session_goes_on),
        cmocka_unit_test(results_that_need_the_programs_thread_are_drained_by_a_limit_or_a_stop),
        cmocka_unit_test(sessions_at_once_keep_their_spans_and_handles_apart),
        TEST_ON_LINUX(sessions_in_turn_leave_no_file_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
