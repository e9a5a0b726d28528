/* Each misuse gets an error that names the scope, and the next frame is fine. */
#include "library_rig.h"

#include "os/thread.h"

static void close_after_a_good_frame(test_rig *rig)
{
    assert_ok(gpulap_frame(rig->session));
    gpulap_scope host = gpulap_cpu_begin(rig->session, "good host");
    gpulap_parent graph = gpulap_parent_begin(rig->session, "good");
    simulated_submit(library_commands(rig, SCOPE(.name = "work", .parent = graph), 10 * US));
    assert_ok(gpulap_parent_end(rig->session, graph));
    assert_ok(gpulap_cpu_end(rig->session, host));
    assert_ok(gpulap_frame(rig->session));
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "good"), 10 * US);
    assert_timing(rig, "good host", "timed");
    test_assert_contains(rig_finding(rig, "misuse"), "\"culprit\"");
}

static void assert_misuse(gpulap_status returned, gpulap_status status)
{
    assert_int_equal(returned, status);
    assert_error(status, "scope \"culprit\"");
}

static void scope_left_open_in_a_recording(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_derived(commands, GPULAP_NAMED("culprit"));
    library_scope(commands, GPULAP_NAMED("inner"), US);
    assert_misuse(gpulap_recording_finish(simulated_recording(commands)), GPULAP_ERROR_UNCLOSED_SCOPE);
    simulated_submit(commands);
    close_after_a_good_frame(rig);
    assert_timing(rig, "culprit", "misuse");
    assert_timing(rig, "culprit/inner", "timed");
}

static void scopes_ended_in_the_wrong_order(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope outer = simulated_begin(commands, GPULAP_NAMED("outer"));
    gpulap_scope inner = simulated_begin(commands, GPULAP_NAMED("culprit"));
    simulated_work(commands, "kernel", US);
    assert_misuse(simulated_end(commands, outer), GPULAP_ERROR_UNCLOSED_SCOPE);
    assert_misuse(simulated_end(commands, inner), GPULAP_ERROR_ENDED_TWICE);
    simulated_submit(commands);
    close_after_a_good_frame(rig);
    assert_int_equal(rig_duration_ns(rig, "outer"), US);
    assert_timing(rig, "outer/culprit", "misuse");
}

static void handle_from_an_earlier_frame_ends_nothing(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_scope old = gpulap_no_scope();
    for (int frame = 0; frame < 2; frame++) {
        simulated_commands *commands = simulated_commands_create(rig->device);
        gpulap_scope scope = simulated_begin(commands, GPULAP_NAMED("culprit"));
        assert_int_equal(simulated_end(commands, old), frame ? GPULAP_ERROR_STALE_HANDLE : GPULAP_OK);
        simulated_work(commands, "kernel", US);
        assert_ok(simulated_end(commands, scope));
        simulated_submit(commands);
        library_await_idle(rig);
        old = scope;
    }
    assert_error(GPULAP_ERROR_STALE_HANDLE, "\"culprit\"");
    assert_misuse(gpulap_cpu_end(rig->session, old), GPULAP_ERROR_STALE_HANDLE);
    close_after_a_good_frame(rig);
    assert_int_equal(rig_figure(rig, "culprit", "total_ns"), 2 * US);
}

static void recording_submitted_without_gpulap(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_commands *commands = library_commands(rig, SCOPE(.name = "culprit", .parent = graph), US);
    gpulap_parent_end(rig->session, graph);
    assert_misuse(gpulap_recording_miss(simulated_recording(commands), "was missed"), GPULAP_ERROR_MISSED_RESOLVE);
    simulated_commands_free(commands);
    close_after_a_good_frame(rig);
    assert_timing(rig, "graph/culprit", "misuse");
    assert_timing(rig, "graph", "misuse");
}

static void parent_that_is_never_ended(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent parent = gpulap_parent_begin(rig->session, "culprit");
    simulated_submit(library_commands(rig, SCOPE(.name = "child", .parent = parent), US));
    assert_ok(gpulap_frame(rig->session));
    assert_misuse(gpulap_frame(rig->session), GPULAP_ERROR_UNCLOSED_SCOPE);
    assert_misuse(gpulap_parent_end(rig->session, parent), GPULAP_ERROR_ENDED_TWICE);
    close_after_a_good_frame(rig);
    assert_timing(rig, "culprit", "misuse");
    assert_timing(rig, "culprit/child", "timed");
}

static void stale_parent_adopts_nothing_when_its_place_is_reused(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    gpulap_parent stale = gpulap_parent_begin(rig->session, "culprit");
    gpulap_parent_end(rig->session, stale);
    gpulap_frame(rig->session);
    library_await_tree(rig->session);
    gpulap_parent fresh = gpulap_parent_begin(rig->session, "fresh");
    assert_int_equal(fresh.slot, stale.slot);
    simulated_submit(library_commands(rig, SCOPE(.name = "orphan", .parent = stale), US));
    assert_error(GPULAP_ERROR_STALE_HANDLE, "\"culprit\" has ended, so it cannot be the parent of \"orphan\"");
    assert_misuse(gpulap_parent_end(rig->session, stale), GPULAP_ERROR_ENDED_TWICE);
    assert_ok(gpulap_parent_end(rig->session, fresh));
    close_after_a_good_frame(rig);
    assert_timing(rig, "orphan", "timed");
}

static void cpu_scope_left_open_does_not_swallow_later_frames(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_scope scope = gpulap_no_scope();
    for (int frame = 0; frame < 2; frame++) {
        gpulap_frame(rig->session);
        scope = gpulap_cpu_begin(rig->session, "culprit");
    }
    assert_error(GPULAP_ERROR_UNCLOSED_SCOPE, "\"culprit\"");
    assert_ok(gpulap_cpu_end(rig->session, scope));
    assert_misuse(gpulap_cpu_end(rig->session, scope), GPULAP_ERROR_ENDED_TWICE);
    close_after_a_good_frame(rig);
    assert_timing(rig, "culprit", "misuse");
    assert_int_equal(rig_count(rig, "culprit", GPULAP_TIMED), 1);
}

typedef struct leak {
    gpulap_session *session;
    gpulap_scope scope;
} leak;

static void *leave_scope_open(void *argument)
{
    leak *own = argument;
    own->scope = gpulap_cpu_begin(own->session, "culprit");
    return NULL;
}

static void *run_job(void *argument)
{
    gpulap_session *session = ((leak *)argument)->session;
    gpulap_cpu_end(session, gpulap_cpu_begin(session, "job"));
    return NULL;
}

static void run_thread(void *(*run)(void *), leak *argument)
{
    gpulap_thread thread;
    assert_true(gpulap_thread_start(&thread, run, argument));
    gpulap_thread_join(thread);
}

static void cpu_scope_of_a_thread_that_has_exited(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    leak left = {.session = rig->session};
    gpulap_cpu_end(rig->session, gpulap_cpu_begin(rig->session, "main"));
    run_thread(leave_scope_open, &left);
    assert_misuse(gpulap_cpu_end(rig->session, left.scope), GPULAP_ERROR_STALE_HANDLE);
    run_thread(run_job, &left);
    assert_error(GPULAP_ERROR_UNCLOSED_SCOPE, "\"culprit\"");
    close_after_a_good_frame(rig);
    assert_timing(rig, "culprit", "misuse");
    assert_timing(rig, "job", "timed");
}

static void stop_names_what_is_open_and_later_ends_are_quiet(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent parent = gpulap_parent_begin(rig->session, "graph");
    gpulap_scope host = gpulap_cpu_begin(rig->session, "host");
    assert_ok(gpulap_session_stop(rig->session));
    assert_error(GPULAP_ERROR_UNCLOSED_SCOPE, "\"graph\"");
    assert_error(GPULAP_ERROR_UNCLOSED_SCOPE, "\"host\"");
    assert_ok(gpulap_parent_end(rig->session, parent));
    assert_ok(gpulap_cpu_end(rig->session, host));
    library_close(rig);
    assert_int_equal(test_untimed(rig->report, "misuse"), 2);
}

static void limit_that_cuts_through_scopes_is_no_misuse(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.frame_limit = 1), NULL);
    gpulap_parent parent = gpulap_parent_begin(rig->session, "graph");
    gpulap_scope host = gpulap_cpu_begin(rig->session, "host");
    gpulap_frame(rig->session);
    library_await_end(rig->session);
    assert_ok(gpulap_parent_end(rig->session, parent));
    assert_ok(gpulap_cpu_end(rig->session, host));
    library_close(rig);
    assert_int_equal(test_untimed(rig->report, "unfinished"), 2);
}

static void null_and_huge_names_are_taken(void **state)
{
    (void)state;
    static char huge[5000];
    memset(huge, 'n', sizeof huge - 1);
    test_rig *rig = library_open(NULL, NULL);
    gpulap_mark_instant(rig->session, NULL);
    assert_ok(gpulap_cpu_end(rig->session, gpulap_cpu_begin(rig->session, NULL)));
    gpulap_scope scope = gpulap_cpu_begin(rig->session, huge);
    assert_ok(gpulap_cpu_end(rig->session, scope));
    gpulap_cpu_end(rig->session, scope);
    assert_error(GPULAP_ERROR_ENDED_TWICE, "\"nnn");
    library_close(rig);
    huge[GPULAP_MAX_NAME_BYTES] = 0;
    assert_timing(rig, huge, "timed");
    assert_timing(rig, "", "timed");
}

static void null_descriptor_is_a_scope_without_a_name(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    assert_ok(gpulap_cpu_end(rig->session, gpulap_cpu_begin_with(rig->session, NULL)));
    gpulap_parent parent = gpulap_parent_begin_with(rig->session, NULL);
    library_submit(rig, library_commands(rig, &(gpulap_scope_desc){.name = "sizeless", .parent = parent}, 1000), 0, 0);
    assert_ok(gpulap_parent_end(rig->session, parent));
    library_close(rig);
    assert_int_equal(test_sum_rows(rig->report, "cpu", "timed"), 1);
    assert_int_equal(test_json_integer(test_row(rig->report, "sizeless"), "timed"), 1);
    assert_int_equal(test_sum_rows(rig->report, "scope", "timed"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scope_left_open_in_a_recording),
        cmocka_unit_test(scopes_ended_in_the_wrong_order),
        cmocka_unit_test(handle_from_an_earlier_frame_ends_nothing),
        cmocka_unit_test(recording_submitted_without_gpulap),
        cmocka_unit_test(parent_that_is_never_ended),
        cmocka_unit_test(stale_parent_adopts_nothing_when_its_place_is_reused),
        cmocka_unit_test(cpu_scope_left_open_does_not_swallow_later_frames),
        cmocka_unit_test(cpu_scope_of_a_thread_that_has_exited),
        cmocka_unit_test(stop_names_what_is_open_and_later_ends_are_quiet),
        cmocka_unit_test(limit_that_cuts_through_scopes_is_no_misuse),
        cmocka_unit_test(null_and_huge_names_are_taken),
        cmocka_unit_test(null_descriptor_is_a_scope_without_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
