/* Polling a session for its finished frames. */
#include "library_rig.h"

static void record_frame(const test_rig *rig, int64_t frame)
{
    gpulap_scope host = gpulap_cpu_begin(rig->session, "record");
    gpulap_parent graph = gpulap_parent_begin(rig->session, "graph");
    simulated_commands *commands = simulated_commands_create(rig->device);
    gpulap_scope post = simulated_begin(commands, SCOPE(.name = "post", .parent = graph));
    library_scope(commands, SCOPE(.name = "blur", .bytes = 4096), (10 + frame) * US);
    library_scope(commands, GPULAP_NAMED("tone"), 5 * US);
    simulated_work(commands, "kernel", 2 * US);
    simulated_end(commands, post);
    library_submit(rig, commands, 0, frame % 3 * 5 * MS);
    gpulap_parent_end(rig->session, graph);
    gpulap_cpu_end(rig->session, host);
    gpulap_frame(rig->session);
}

typedef struct seen_nodes {
    struct {
        const char *path;
        uint64_t frame;
        gpulap_frame_node node;
    } list[200];
    size_t count;
} seen_nodes;

static void keep_nodes(seen_nodes *seen, const gpulap_frame_node *node, const char *prefix, uint64_t frame)
{
    for (; node; node = node->next_sibling) {
        assert_true(seen->count < sizeof seen->list / sizeof *seen->list);
        const char *path = test_format("%s%s", prefix, node->name);
        seen->list[seen->count].path = path;
        seen->list[seen->count].frame = frame;
        seen->list[seen->count++].node = *node;
        keep_nodes(seen, node->first_child, test_format("%s/", path), frame);
    }
}

static void trees_hold_the_same_spans_as_the_file(void **state)
{
    (void)state;
    static seen_nodes seen;
    test_rig *rig = library_open(SESSION(.live = true), SIMULATED_DEVICE(.calibrates = true));
    for (int64_t frame = 1; frame <= 20; frame++) {
        record_frame(rig, frame);
    }
    for (uint64_t frame = 1; frame <= 20; frame++) {
        const gpulap_frame_tree *tree = library_await_tree(rig->session);
        assert_int_equal(tree->frame, frame);
        assert_int_equal(tree->timed, 5);
        assert_int_equal(tree->gpu_busy_ns, (17 + frame) * US);
        keep_nodes(&seen, tree->first_root, "", frame);
    }
    assert_null(gpulap_session_poll(rig->session));
    library_close(rig);
    assert_int_equal(seen.count, rig->span_count);
    for (size_t i = 0; i < seen.count; i++) {
        const gpulap_span *span = rig_find(rig, seen.list[i].path, seen.list[i].frame - 1);
        assert_int_equal(span->frame, seen.list[i].frame);
        assert_int_equal(span->start_ns, seen.list[i].node.start_ns);
        assert_int_equal(span->duration_ns, seen.list[i].node.duration_ns);
    }
}

static void tree_has_self_times_source_locations_and_a_table(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    record_frame(rig, 3);
    const gpulap_frame_tree *tree = library_await_tree(rig->session);
    const gpulap_frame_node *graph = tree->first_root;
    graph = graph->kind == GPULAP_KIND_CPU ? graph->next_sibling : graph;
    const gpulap_frame_node *post = graph->first_child;
    assert_int_equal(post->self_ns, 2 * US);
    assert_string_equal(post->file, __FILE__);
    assert_int_equal(post->first_child->line, post->line + 1);
    assert_int_equal(graph->workload.amounts[GPULAP_AMOUNT_BYTES], 4096);
    char table[2048];
    assert_in_range(gpulap_frame_format(tree, table, sizeof table), 1, sizeof table - 1);
    test_assert_contains(table, "    blur");
    test_assert_contains(table, "13.0us");
    library_close(rig);
}

static void frame_is_held_back_until_its_work_is_done(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true, .drain_ms = 50), SIMULATED_DEVICE(.queue_count = 2));
    simulated_commands *commands = library_commands(rig, GPULAP_NAMED("endless"), US);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .queue = 1, .never_ends = true));
    simulated_commands_free(commands);
    library_frame(rig, "quick", US);
    while (simulated_count(rig->device).batches_held > 1) {
        assert_null(gpulap_session_poll(rig->session));
    }
    assert_ok(gpulap_session_stop(rig->session));
    const gpulap_frame_tree *tree = library_await_tree(rig->session);
    assert_int_equal(tree->requested, 2);
    assert_int_equal(tree->timed, 1);
    library_close(rig);
}

static void slow_poller_is_told_what_it_skipped_and_the_file_has_it_all(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    library_frame(rig, "first", US);
    const gpulap_frame_tree *held = library_await_tree(rig->session);
    for (int frame = 0; frame < 300; frame++) {
        library_frame(rig, "work", US);
    }
    assert_ok(gpulap_session_stop(rig->session));
    assert_string_equal(held->first_root->name, "first");
    uint64_t frame = 1;
    uint64_t skipped_frames = 0;
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(rig->session));) {
        frame += tree->skipped_frames + 1;
        skipped_frames += tree->skipped_frames;
        assert_int_equal(tree->frame, frame);
    }
    assert_int_equal(frame, 301);
    assert_int_equal(skipped_frames, 300 - 64);
    library_close(rig);
    assert_int_equal(rig_count(rig, "work", GPULAP_TIMED), 300);
}

static void spans_that_could_only_be_counted_are_in_a_tree_even_after_the_last_frame(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    library_frame(rig, "work", US);
    assert_int_equal(library_await_tree(rig->session)->lost, 0);
    gpulap_core_lose(rig->session, GPULAP_UNTIMED_DRIVER_DROPPED, 3);
    assert_ok(gpulap_session_stop(rig->session));
    const gpulap_frame_tree *tree = gpulap_session_poll(rig->session);
    assert_int_equal(tree ? tree->lost : 0, 3);
    library_close(rig);
}

static void span_that_ends_after_the_last_frame_is_in_a_last_tree(void **state)
{
    (void)state;
    test_rig *rig = library_open(SESSION(.live = true), NULL);
    gpulap_scope run = gpulap_cpu_begin(rig->session, "run");
    for (int frame = 0; frame < 3; frame++) {
        library_frame(rig, "work", US);
    }
    uint64_t timed = library_await_tree(rig->session)->timed;
    timed += library_await_tree(rig->session)->timed;
    timed += library_await_tree(rig->session)->timed;
    gpulap_cpu_end(rig->session, run);
    assert_ok(gpulap_session_stop(rig->session));
    const gpulap_frame_tree *tree = gpulap_session_poll(rig->session);
    assert_int_equal(timed + (tree ? tree->timed : 0), 4);
    library_close(rig);
}

static void polling_a_session_that_is_not_live_says_so_once(void **state)
{
    (void)state;
    test_rig *rig = library_open(NULL, NULL);
    assert_null(gpulap_session_poll(rig->session));
    assert_null(gpulap_session_poll(rig->session));
    assert_error(GPULAP_ERROR_INVALID_ARGUMENT, "`live`");
    library_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_hold_the_same_spans_as_the_file),
        cmocka_unit_test(tree_has_self_times_source_locations_and_a_table),
        cmocka_unit_test(frame_is_held_back_until_its_work_is_done),
        cmocka_unit_test(slow_poller_is_told_what_it_skipped_and_the_file_has_it_all),
        cmocka_unit_test(spans_that_could_only_be_counted_are_in_a_tree_even_after_the_last_frame),
        cmocka_unit_test(span_that_ends_after_the_last_frame_is_in_a_last_tree),
        cmocka_unit_test(polling_a_session_that_is_not_live_says_so_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
