/* The user's scopes, passes, tags, marks and frames. */
#include "library_rig.h"

#include "os/os.h"
#include "os/thread.h"

static void nested_scopes_keep_names_that_were_made_at_run_time(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope shadows = simulated_begin_derived(commands, GPULAP_NAMED("shadows"));
    char name[32];
    for (int i = 1; i <= 3; i++) {
        snprintf(name, sizeof name, "cascade %d", i);
        library_scope(commands, GPULAP_NAMED(name), i * US);
    }
    memset(name, 'x', sizeof name);
    assert_ok(simulated_end(commands, shadows));
    simulated_submit(commands);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "shadows/cascade 2"), 2 * US);
    assert_int_equal(rig_duration_ns(rig, "shadows"), 6 * US);
    assert_true(rig_has_flag(rig, "shadows", "derived"));
}

static void amounts_add_up_unless_the_user_gives_them_and_are_reported_as_rates(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope outer = simulated_begin(commands, SCOPE(.name = "outer", .items = 7));
    library_scope(commands, SCOPE(.name = "copy", .bytes = 2000000, .items = 100), MS);
    library_scope(commands, SCOPE(.name = "multiply", .bytes = 1000000, .flops = 5000000000), MS);
    simulated_end(commands, outer);
    simulated_submit(commands);
    library_close(rig);
    assert_int_equal(rig_figure(rig, "outer", "workload.bytes"), 3000000);
    assert_int_equal(rig_figure(rig, "outer", "workload.items"), 7);
    test_result table =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "report", rig->path)));
    test_assert_contains(table.out, "2.00 GB/s");
    test_assert_contains(table.out, "5.00 TFLOP/s");
}

static void pass_lists_its_members_and_takes_the_size_of_an_only_pipeline(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    const gpulap_site *blur =
        gpulap_site_intern(rig->session, &GPULAP_SITE_DESC(.kind = GPULAP_KIND_DISPATCH, .name = "blur", .code_hash = 1,
                                                           .workgroup_size = {8, 4, 1}));
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int is_mixed = 0; is_mixed < 2; is_mixed++) {
        gpulap_scope pass = simulated_begin_user_pass(commands, GPULAP_NAMED(is_mixed ? "mixed" : "single"));
        simulated_pass_work(commands, blur, US);
        simulated_pass_work(commands, is_mixed ? simulated_site(rig->device, GPULAP_KIND_DISPATCH, "tone") : blur, US);
        simulated_end(commands, pass);
    }
    simulated_submit(commands);
    library_close(rig);
    assert_int_equal(rig_figure(rig, "single", "workgroup_size.1"), 4);
    assert_int_equal(rig_figure(rig, "single", "workload.dispatches"), 2);
    assert_int_equal(rig_find(rig, "single", 0)->member_count, 1);
    assert_true(rig_is_null(rig, "mixed", "workgroup_size"));
    assert_int_equal(rig_find(rig, "mixed", 0)->member_count, 2);
}

static void tag_is_one_instant_on_the_gpu(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, SIMULATED_DEVICE(.calibrates = true));
    simulated_commands *commands = library_commands(rig, GPULAP_NAMED("before"), 300 * US);
    simulated_tag(commands, "here");
    simulated_submit(commands);
    library_close(rig);
    const gpulap_span *tag = rig_find(rig, "here", 0);
    assert_int_equal(rig_duration_ns(rig, "here"), 0);
    assert_int_equal(tag->start_ns, rig_find(rig, "before", 0)->end_ns);
    assert_int_equal(tag->submit_ns, tag->start_ns);
    assert_int_equal(tag->end_ns, tag->start_ns);
}

static void mark_has_its_name_frame_and_host_time(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_frame(rig->session);
    int64_t before_ns = gpulap_host_now_ns();
    gpulap_mark_instant(rig->session, "level loaded");
    int64_t after_ns = gpulap_host_now_ns();
    library_close(rig);
    gpulap_reader *reader;
    assert_ok(gpulap_reader_open_file(rig->path, &reader));
    int count = 0;
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        if (event->mark && event->mark->site) {
            count++;
            assert_string_equal(event->mark->site->name, "level loaded");
            assert_int_equal(event->mark->frame, 2);
            assert_in_range(event->mark->host_ns, before_ns - US, after_ns);
        }
    }
    gpulap_reader_close(reader);
    assert_int_equal(count, 1);
}

static void cpu_scopes_nest_and_are_no_gpu_time(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    int64_t before_ns = gpulap_host_now_ns();
    gpulap_scope update = gpulap_cpu_begin(rig->session, "update");
    gpulap_scope physics = gpulap_cpu_begin_with(rig->session, SCOPE(.name = "physics", .items = 12));
    gpulap_os_sleep_ns(2 * MS);
    assert_ok(gpulap_cpu_end(rig->session, physics));
    assert_ok(gpulap_cpu_end(rig->session, update));
    int64_t after_ns = gpulap_host_now_ns();
    library_frame(rig, "work", 10 * US);
    library_close(rig);
    assert_in_range(rig_duration_ns(rig, "update/physics"), 2 * MS, rig_duration_ns(rig, "update"));
    assert_in_range(rig_find(rig, "update", 0)->start_ns, before_ns, after_ns - rig_duration_ns(rig, "update"));
    assert_int_equal(rig_figure(rig, "update", "workload.items"), 12);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 10 * US);
}

static void *run_job(void *session)
{
    gpulap_scope job = gpulap_cpu_begin((gpulap_session *)session, "job");
    gpulap_cpu_end(session, job);
    return NULL;
}

static void threads_that_come_and_go_are_all_timed(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    for (int i = 0; i < GPULAP_THREAD_SEATS + 50; i++) {
        gpulap_thread thread;
        assert_true(gpulap_thread_start(&thread, run_job, rig->session));
        gpulap_thread_join(thread);
    }
    library_close(rig);
    assert_int_equal(rig_count(rig, "job", GPULAP_TIMED), GPULAP_THREAD_SEATS + 50);
}

static void assert_ends_frames(void (*step)(const test_rig *rig, simulated_commands *commands))
{
    test_rig *rig = library_open(SESSION(.frame_mark = " Step\r", .frame_limit = 3), NULL);
    for (int i = 0; i < 5; i++) {
        library_frame(rig, "work", US);
        simulated_commands *commands = simulated_commands_create(rig->device);
        step(rig, commands);
        simulated_submit(commands);
    }
    library_close(rig);
    assert_int_equal(rig_total(rig, "frames"), 3);
    assert_int_equal(rig_count(rig, "work", GPULAP_TIMED), 3);
    assert_int_equal(rig_find(rig, "work", 2)->frame, 3);
    assert_int_equal(test_untimed(rig->report, NULL), 0);
}

static void step_by_mark(const test_rig *rig, simulated_commands *commands)
{
    (void)commands;
    gpulap_mark_instant(rig->session, "step");
}

static void step_by_cpu_scope(const test_rig *rig, simulated_commands *commands)
{
    (void)commands;
    gpulap_cpu_end(rig->session, gpulap_cpu_begin(rig->session, "step"));
}

static void step_by_scope(const test_rig *rig, simulated_commands *commands)
{
    (void)rig;
    library_scope(commands, GPULAP_NAMED("step"), US);
}

static void step_by_tag(const test_rig *rig, simulated_commands *commands)
{
    (void)rig;
    simulated_tag(commands, "step");
}

static void frame_mark_ends_frames_in_place_of_gpulap_frame(void **state)
{
    (void)state;
    assert_ends_frames(step_by_mark);
    assert_ends_frames(step_by_cpu_scope);
    assert_ends_frames(step_by_scope);
}

static void frame_mark_can_be_a_tag(void **state)
{
    (void)state;
    assert_ends_frames(step_by_tag);
}

static test_rig *run_huge_frame(uint32_t max_slots)
{
    test_rig *rig = library_open(SESSION(.live = true), SIMULATED_DEVICE(.max_slots = max_slots));
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 100000; i++) {
        library_scope(commands, GPULAP_NAMED("tiny"), 100);
    }
    assert_ok(simulated_submit(commands).status);
    gpulap_frame(rig->session);
    assert_int_equal(library_await_tree(rig->session)->node_count, 100000);
    library_frame(rig, "next", US);
    library_close(rig);
    assert_timing(rig, "next", "timed");
    return rig;
}

static void hundred_thousand_scopes_in_a_frame_are_all_timed(void **state)
{
    (void)state;
    assert_int_equal(rig_figure(run_huge_frame(0), "tiny", "total_ns"), 100000 * 100);
}

static void scopes_past_a_capped_pool_are_counted(void **state)
{
    (void)state;
    test_rig *rig = run_huge_frame(4096);
    size_t timed = rig_count(rig, "tiny", GPULAP_TIMED);
    assert_in_range(timed, 2000, 2048);
    assert_int_equal(test_untimed(rig->report, "pool_exhausted"), 100000 - timed);
}

static void scopes_past_the_greatest_depth_are_counted(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_scope host[100];
    gpulap_scope device[100];
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 100; i++) {
        host[i] = gpulap_cpu_begin(rig->session, "host");
        device[i] = simulated_begin(commands, GPULAP_NAMED("device"));
        simulated_work(commands, "kernel", US);
    }
    for (int i = 100; i-- > 0;) {
        assert_ok(gpulap_cpu_end(rig->session, host[i]));
        assert_ok(simulated_end(commands, device[i]));
    }
    simulated_submit(commands);
    library_close(rig);
    assert_int_equal(rig_total(rig, "spans.timed"), 2 * (GPULAP_MAX_DEPTH - 1));
    assert_int_equal(test_untimed(rig->report, "unsupported"), 200 - 2 * (GPULAP_MAX_DEPTH - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_scopes_keep_names_that_were_made_at_run_time),
        cmocka_unit_test(amounts_add_up_unless_the_user_gives_them_and_are_reported_as_rates),
        cmocka_unit_test(pass_lists_its_members_and_takes_the_size_of_an_only_pipeline),
        cmocka_unit_test(tag_is_one_instant_on_the_gpu),
        cmocka_unit_test(mark_has_its_name_frame_and_host_time),
        cmocka_unit_test(cpu_scopes_nest_and_are_no_gpu_time),
        cmocka_unit_test(threads_that_come_and_go_are_all_timed),
        cmocka_unit_test(frame_mark_ends_frames_in_place_of_gpulap_frame),
        cmocka_unit_test(frame_mark_can_be_a_tag),
        cmocka_unit_test(hundred_thousand_scopes_in_a_frame_are_all_timed),
        cmocka_unit_test(scopes_past_a_capped_pool_are_counted),
        cmocka_unit_test(scopes_past_the_greatest_depth_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
