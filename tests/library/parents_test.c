/* Parents: scopes that cross recordings, threads and queues. */
#include "library_rig.h"

#include "os/thread.h"

static simulated_commands *child(const test_rig *rig, gpulap_parent parent, const char *name, int64_t duration_ns)
{
    return library_commands(rig, SCOPE(.name = name, .parent = parent), duration_ns);
}

static void assert_covers(const test_rig *rig, const char *path, const char *first, const char *last)
{
    assert_timing(rig, path, "timed");
    assert_int_equal(rig_find(rig, path, 0)->begin_ticks, rig_find(rig, first, 0)->begin_ticks);
    assert_int_equal(rig_find(rig, path, 0)->end_ticks, rig_find(rig, last, 0)->end_ticks);
}

static void nested_parents_span_children_that_are_submitted_after_their_end(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent frame = gpulap_parent_begin(rig->session, "frame");
    gpulap_parent bloom = gpulap_parent_begin_with(rig->session, SCOPE(.name = "bloom", .parent = frame, .items = 9));
    simulated_commands *up = child(rig, bloom, "up", 20 * US);
    simulated_commands *down = child(rig, bloom, "down", 10 * US);
    simulated_commands *tone = child(rig, frame, "tone", 5 * US);
    assert_ok(gpulap_parent_end(rig->session, frame));
    assert_ok(gpulap_parent_end(rig->session, bloom));
    simulated_submit(down);
    library_await_idle(rig);
    simulated_submit(up);
    simulated_submit(tone);
    library_close(rig);
    assert_covers(rig, "frame/bloom", "frame/bloom/down", "frame/bloom/up");
    assert_covers(rig, "frame", "frame/bloom/down", "frame/tone");
    assert_int_equal(rig_figure(rig, "frame", "workload.dispatches"), 3);
    assert_int_equal(rig_figure(rig, "frame", "workload.items"), 9);
    assert_int_equal(rig_total(rig, "spans.requested"), 5);
}

static void parent_takes_the_place_of_the_scope_around_its_child(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope encoder = simulated_begin(commands, GPULAP_NAMED("encoder"));
    gpulap_scope adopted = simulated_begin(commands, SCOPE(.name = "adopted", .parent = graph));
    library_scope(commands, GPULAP_NAMED("inner"), 3 * US);
    simulated_end(commands, adopted);
    library_scope(commands, GPULAP_NAMED("own"), 4 * US);
    simulated_end(commands, encoder);
    simulated_submit(commands);
    gpulap_parent_end(rig->session, graph);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "graph/adopted/inner"), 3 * US);
    assert_int_equal(rig_duration_ns(rig, "encoder/own"), 4 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 7 * US);
}

typedef struct job {
    const test_rig *rig;
    gpulap_parent parent;
    uint32_t queue;
} job;

static void *run_job(void *argument)
{
    const job *own = argument;
    library_submit(own->rig, child(own->rig, own->parent, "part", (own->queue + 1) * 10 * US), own->queue, 0);
    return NULL;
}

static void children_from_several_threads_give_a_span_on_each_queue_and_no_rate(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, SIMULATED_DEVICE(.queue_count = 3));
    gpulap_parent outer = gpulap_parent_begin(rig->session, "outer");
    gpulap_parent graph = gpulap_parent_begin_with(rig->session, SCOPE(.name = "graph", .parent = outer, .bytes = 99));
    job jobs[3];
    gpulap_thread threads[3];
    for (uint32_t i = 0; i < 3; i++) {
        jobs[i] = (job){rig, graph, i};
        assert_true(gpulap_thread_start(&threads[i], run_job, &jobs[i]));
    }
    for (uint32_t i = 0; i < 3; i++) {
        gpulap_thread_join(threads[i]);
    }
    gpulap_parent_end(rig->session, graph);
    gpulap_parent_end(rig->session, outer);
    library_close(rig);
    assert_int_equal(rig_count(rig, "outer", GPULAP_TIMED), 3);
    assert_int_equal(rig_figure(rig, "outer/graph", "total_ns"), 60 * US);
    assert_false(json_integer_value(test_json_find(test_row(rig->report, "outer/graph"), "workload.bytes")));
}

static void resubmitted_children_give_their_parents_a_span_each_time(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent outer = gpulap_parent_begin(rig->session, "outer");
    gpulap_parent graph = gpulap_parent_begin_with(rig->session, SCOPE(.name = "graph", .parent = outer));
    simulated_commands *first = child(rig, graph, "first", 10 * US);
    simulated_commands *second = child(rig, graph, "second", 20 * US);
    gpulap_parent_end(rig->session, graph);
    gpulap_parent_end(rig->session, outer);
    for (int frame = 0; frame < 6; frame++) {
        simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {first, second}));
        assert_ok(gpulap_frame(rig->session));
    }
    simulated_commands_free(first);
    simulated_commands_free(second);
    library_close(rig);
    assert_int_equal(rig_count(rig, "outer/graph", GPULAP_TIMED), 6);
    assert_int_equal(rig_figure(rig, "outer", "total_ns"), 6 * 30 * US);
    assert_int_equal(rig_find(rig, "outer", 5)->frame, 6);
}

static void included_child_reaches_its_parent_from_each_includer(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_commands *inner = child(rig, graph, "inner", 10 * US);
    gpulap_parent_end(rig->session, graph);
    for (int i = 0; i < 2; i++) {
        simulated_commands *outer = simulated_commands_create(rig->device);
        simulated_include(outer, inner);
        simulated_submit(outer);
    }
    simulated_commands_free(inner);
    library_close(rig);
    assert_int_equal(rig_count(rig, "graph/inner", GPULAP_TIMED), 2);
    assert_int_equal(rig_figure(rig, "graph", "total_ns"), 20 * US);
}

static void parent_is_timed_by_the_children_that_ran_or_says_why_not(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent partly = gpulap_parent_begin(rig->session, "partly");
    gpulap_parent culled = gpulap_parent_begin(rig->session, "culled");
    gpulap_parent_end(rig->session, gpulap_parent_begin_with(rig->session, SCOPE(.name = "empty", .parent = partly)));
    simulated_commands_free(child(rig, partly, "discarded", US));
    simulated_commands_free(child(rig, culled, "discarded", US));
    simulated_submit(child(rig, partly, "ran", 10 * US));
    gpulap_parent_end(rig->session, partly);
    gpulap_parent_end(rig->session, culled);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "partly"), 10 * US);
    assert_timing(rig, "partly/discarded", "not_run");
    assert_timing(rig, "partly/empty", "no_work");
    assert_timing(rig, "culled", "not_run");
}

static void parent_of_a_lost_child_is_untimed_and_not_too_short(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_submit(child(rig, graph, "early", US));
    library_await_idle(rig);
    simulated_lose_device(rig->device);
    simulated_submit(child(rig, graph, "late", US));
    gpulap_parent_end(rig->session, graph);
    library_close(rig);
    assert_timing(rig, "graph/early", "timed");
    assert_timing(rig, "graph", "device_lost");
}

static void parent_of_a_child_refused_for_backlog_is_untimed(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.drain_ms = 200), SIMULATED_DEVICE(.queue_count = 2));
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_submit(child(rig, graph, "early", US));
    library_await_idle(rig);
    simulated_commands *filler = library_commands(rig, GPULAP_NAMED("filler"), US);
    simulated_batch_desc stuck = {.parts = {filler}, .queue = 1, .never_ends = true};
    while (simulated_submit_batch(rig->device, &stuck).status == GPULAP_OK) {
    }
    simulated_commands_free(filler);
    simulated_commands *late = child(rig, graph, "late", US);
    stuck.parts[0] = late;
    while (simulated_submit_batch(rig->device, &stuck).status == GPULAP_OK) {
    }
    simulated_commands_free(late);
    gpulap_parent_end(rig->session, graph);
    library_close(rig);
    assert_timing(rig, "graph", "backlog");
}

static void parent_may_end_in_the_frame_after_its_own(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_submit(child(rig, graph, "first", US));
    assert_ok(gpulap_frame(rig->session));
    simulated_submit(child(rig, graph, "second", US));
    assert_ok(gpulap_parent_end(rig->session, graph));
    library_close(rig);
    assert_covers(rig, "graph", "graph/first", "graph/second");
    assert_int_equal(rig_find(rig, "graph", 0)->frame, 1);
}

static void chain_of_parents_past_the_greatest_depth_is_accounted_for(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    gpulap_parent parent = gpulap_no_parent();
    for (int depth = 0; depth < 150; depth++) {
        gpulap_parent inner = gpulap_parent_begin_with(rig->session, SCOPE(.name = "level", .parent = parent));
        assert_ok(gpulap_parent_end(rig->session, parent));
        simulated_commands *commands = simulated_commands_create(rig->device);
        gpulap_scope scope = simulated_begin(commands, SCOPE(.name = "child", .parent = inner));
        library_scope(commands, GPULAP_NAMED("grandchild"), US);
        simulated_end(commands, scope);
        simulated_submit(commands);
        parent = inner;
    }
    gpulap_parent_end(rig->session, parent);
    library_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), 450);
    assert_true(rig_total(rig, "spans.timed") >= 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_parents_span_children_that_are_submitted_after_their_end),
        cmocka_unit_test(parent_takes_the_place_of_the_scope_around_its_child),
        cmocka_unit_test(children_from_several_threads_give_a_span_on_each_queue_and_no_rate),
        cmocka_unit_test(resubmitted_children_give_their_parents_a_span_each_time),
        cmocka_unit_test(included_child_reaches_its_parent_from_each_includer),
        cmocka_unit_test(parent_is_timed_by_the_children_that_ran_or_says_why_not),
        cmocka_unit_test(parent_of_a_lost_child_is_untimed_and_not_too_short),
        cmocka_unit_test(parent_of_a_child_refused_for_backlog_is_untimed),
        cmocka_unit_test(parent_may_end_in_the_frame_after_its_own),
        cmocka_unit_test(chain_of_parents_past_the_greatest_depth_is_accounted_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
