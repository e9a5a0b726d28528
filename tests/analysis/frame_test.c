/* Live trees: what a program gets for each finished frame. */
#include "analysis/frame.h"
#include "analysis/summary.h"
#include "capture/hash.h"
#include "capture/span.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* The linker sends the analysis's allocations here. */
static uint64_t allocation_count;
static uint64_t allocation_limit = UINT64_MAX;
#define COUNTED(function, parameters, arguments)                                                                       \
    void *__real_##function parameters;                                                                                \
    void *__wrap_##function parameters;                                                                                \
    void *__wrap_##function parameters                                                                                 \
    {                                                                                                                  \
        return allocation_count++ < allocation_limit ? __real_##function arguments : NULL;                             \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *block, size_t size), (block, size))

enum {
    GRAPHICS,
    COMPUTE,
    THREAD,
    QUEUE_COUNT
};

static gpulap_stream_info stream = {.program = "game", .producer = "library"};
static const gpulap_device_info gpu = {.stream = &stream, .name = "GPU", .api = "webgpu"};
static const gpulap_device_info host = {.index = 1, .stream = &stream, .name = "CPU", .api = "cpu", .is_host = true};
static gpulap_queue_info queues[QUEUE_COUNT];
static gpulap_frame_collector *collector;
static gpulap_analysis *analysis; /* if set, it gets the same spans */
static uint32_t path_count;

static void start(gpulap_frame_collector_desc desc)
{
    static const char *const names[QUEUE_COUNT] = {"graphics", "compute", "main thread"};
    for (uint32_t i = 0; i < QUEUE_COUNT; i++) {
        queues[i] = (gpulap_queue_info){
            .index = i, .device = i == THREAD ? &host : &gpu, .name = names[i], .period_ns = 1, .valid_bits = 64};
    }
    collector = gpulap_frame_collector_create(&desc);
}

static int set_up(void **state)
{
    (void)state;
    start((gpulap_frame_collector_desc){0});
    return !collector;
}

static int tear_down(void **state)
{
    (void)state;
    allocation_limit = UINT64_MAX;
    gpulap_frame_collector_destroy(collector);
    gpulap_analysis_destroy(analysis);
    analysis = NULL;
    return 0;
}

static void restart(gpulap_frame_collector_desc desc)
{
    tear_down(NULL);
    start(desc);
}

static const gpulap_path_info *path_of(gpulap_kind kind, const char *name)
{
    struct {
        gpulap_path_info path;
        gpulap_site_info site;
    } *kept = test_keep(calloc(1, sizeof *kept));
    kept->site = (gpulap_site_info){
        .index = path_count, .kind = kind, .name = name, .api = "webgpu", .file = "draw.c", .line = 7, .full_name = ""};
    kept->path = (gpulap_path_info){.index = path_count++, .site = &kept->site};
    return &kept->path;
}

static void add(gpulap_span span)
{
    static const gpulap_workload none;
    span.stream = &stream;
    span.queue = span.queue ? span.queue : &queues[GRAPHICS];
    span.workload = span.workload ? span.workload : &none;
    span.frame = span.frame ? span.frame : 1;
    gpulap_span_compute(&span);
    gpulap_frame_collector_add(collector, &span);
    assert_true(!analysis || gpulap_analysis_add(analysis, &(gpulap_event){.span = &span}));
}
#define ADD(span_path, begin, end, ...)                                                                                \
    add((gpulap_span){.path = (span_path), .begin_ticks = (begin), .end_ticks = (end), __VA_ARGS__})
#define SCOPE(name) path_of(GPULAP_KIND_SCOPE, name)
#define ROOT .parent_link = 0

static const gpulap_frame_tree *finish(uint64_t frame)
{
    gpulap_frame_collector_finish(collector, frame);
    gpulap_frame_collector_publish(collector);
    const gpulap_frame_tree *tree = gpulap_frame_collector_take(collector);
    if (!tree) {
        test_stop("no tree came");
    }
    return tree;
}

/* Such as "a(b c) d". */
static const char *outline(const gpulap_frame_node *node)
{
    if (!node) {
        return "";
    }
    const char *own = node->first_child ? test_format("%s(%s)", node->name, outline(node->first_child)) : node->name;
    return test_format("%s%s%s", own, node->next_sibling ? " " : "", outline(node->next_sibling));
}

static const gpulap_frame_node *search(const gpulap_frame_node *node, const char *name)
{
    for (; node; node = node->next_sibling) {
        const gpulap_frame_node *found = strcmp(node->name, name) == 0 ? node : search(node->first_child, name);
        if (found) {
            return found;
        }
    }
    return NULL;
}

static const gpulap_frame_node *node_named(const gpulap_frame_tree *tree, const char *name)
{
    const gpulap_frame_node *node = search(tree->first_root, name);
    if (!node) {
        TEST_FAIL("no node \"%s\" in %s", name, outline(tree->first_root));
    }
    return node;
}

static const char *table_of(const gpulap_frame_tree *tree)
{
    int length = gpulap_frame_format(tree, NULL, 0);
    char *text = test_keep(malloc((size_t)length + 1));
    assert_int_equal(gpulap_frame_format(tree, text, (size_t)length + 1), length);
    return text;
}

static void frame_is_a_tree_in_start_order_with_self_and_busy_time(void **state)
{
    (void)state;
    const gpulap_workload workload = {.amounts[GPULAP_AMOUNT_DRAWS] = 3};
    ADD(SCOPE("late"), 60, 90, .parent_link = 1, .workload = &workload);
    ADD(SCOPE("untimed"), 0, 0, .parent_link = 1, .timing = GPULAP_UNTIMED_UNSUPPORTED);
    ADD(SCOPE("early"), 20, 50, .parent_link = 1);
    ADD(SCOPE("async"), 80, 130, .queue = &queues[COMPUTE]);
    ADD(SCOPE("frame"), 10, 100, .link = 1);
    ADD(path_of(GPULAP_KIND_SUBMIT, "submit"), 5, 100, ROOT);
    ADD(path_of(GPULAP_KIND_CPU, "record"), 1, 1000, .queue = &queues[THREAD]);
    const gpulap_frame_tree *tree = finish(1);
    assert_string_equal(outline(tree->first_root), "record submit frame(early late untimed) async");
    assert_int_equal(tree->gpu_busy_ns, 125);
    assert_int_equal(tree->requested, 7);
    assert_int_equal(tree->timed, 6);
    assert_int_equal(node_named(tree, "frame")->self_ns, -1);
    assert_int_equal(node_named(tree, "early")->self_ns, 30);
    assert_int_equal(node_named(tree, "submit")->self_ns, 5);
    assert_int_equal(node_named(tree, "untimed")->duration_ns, -1);
    assert_string_equal(node_named(tree, "async")->queue_name, "compute");
    const gpulap_frame_node *late = node_named(tree, "late");
    assert_true(late->start_ns == 60 && late->end_ns == 90 && late->duration_ns == 30 && late->line == 7);
    assert_int_equal(late->workload.amounts[GPULAP_AMOUNT_DRAWS], 3);
    assert_null(gpulap_frame_collector_take(collector));
}

static void interleaved_frames_stay_apart_and_a_parent_joins_its_first_child(void **state)
{
    (void)state;
    ADD(SCOPE("one"), 10, 20, .parent_link = 1, .frame = 1);
    ADD(SCOPE("three"), 50, 60, .frame = 3, .queue = &queues[COMPUTE]);
    ADD(SCOPE("two"), 30, 40, .parent_link = 1, .frame = 2);
    ADD(SCOPE("both"), 10, 40, .link = 1, .frame = 2);
    ADD(SCOPE("inner"), 42, 44, .parent_link = 1, .frame = 2);
    ADD(SCOPE("outer"), 41, 45, .link = 1, .frame = 2);
    ADD(SCOPE("held"), 61, 62, .parent_link = 1, .frame = 3);
    const gpulap_frame_tree *tree = finish(3);
    assert_string_equal(outline(tree->first_root), "both(one)");
    assert_int_equal(node_named(tree, "both")->self_ns, -1);
    assert_string_equal(outline(gpulap_frame_collector_take(collector)->first_root), "two outer(inner)");
    assert_string_equal(outline(gpulap_frame_collector_take(collector)->first_root), "three held");

    ADD(SCOPE("too late"), 61, 70, .link = 1, .frame = 3);
    gpulap_frame_collector_lose(collector, 5);
    tree = finish(4);
    assert_string_equal(outline(tree->first_root), "too late");
    assert_true(tree->frame == 4 && tree->first_root->self_ns == -1 && tree->gpu_busy_ns == -1);
    test_assert_contains(table_of(tree), "in no frame's tree: 5 spans");
    assert_null(finish(5)->first_root);
}

static void parent_shorter_than_its_child_is_implausible_and_stays_raw(void **state)
{
    (void)state;
    ADD(SCOPE("child"), 10, 260, .parent_link = 2);
    ADD(SCOPE("parent"), 5, 155, .link = 2, .parent_link = 1);
    ADD(SCOPE("frame"), 1, 301, .link = 1);
    const gpulap_frame_tree *tree = finish(1);
    assert_int_equal(node_named(tree, "parent")->flags, GPULAP_FLAG_IMPLAUSIBLE);
    assert_int_equal(node_named(tree, "parent")->duration_ns, 150);
    assert_int_equal(node_named(tree, "child")->flags, GPULAP_FLAG_OUTSIDE_PARENT);
    assert_int_equal(node_named(tree, "frame")->self_ns, 50);
    test_assert_contains(table_of(tree), "1 excluded (implausible)");
}

static uint64_t random_below(uint64_t limit)
{
    static uint64_t counter;
    counter++;
    return gpulap_hash(&counter, sizeof counter, 0) % limit;
}

/* Every span has a name of its own, so that it is a row by itself. */
static void add_random_span(uint32_t depth, uint64_t begin_ticks, uint64_t room_ticks)
{
    bool has_children = depth < 3 && random_below(3);
    for (uint64_t count = has_children ? 1 + random_below(4) : 0; count; count--) {
        add_random_span(depth + 1, begin_ticks + random_below(room_ticks), room_ticks / 3);
    }
    ADD(SCOPE(test_format("%u", path_count)), begin_ticks, begin_ticks + random_below(2 * room_ticks),
        .link = has_children ? depth + 1 : 0, .parent_link = depth,
        .timing = !has_children && !random_below(8) ? GPULAP_UNTIMED_STALE : GPULAP_TIMED);
}

static void tree_has_the_flags_and_times_of_the_report(void **state)
{
    (void)state;
    uint32_t seen_flags = 0;
    for (int round = 0; round < 100; round++) {
        restart((gpulap_frame_collector_desc){0});
        analysis = gpulap_analysis_create(&(gpulap_analysis_desc){0});
        queues[GRAPHICS].resolution_ticks = 20;
        for (int root = 0; root < 3; root++) {
            add_random_span(0, 1 + random_below(20000), 5000);
        }
        const gpulap_frame_tree *tree = finish(1);
        const gpulap_capture_info capture = {.streams = (const gpulap_stream_info *[]){&stream},
                                             .devices = (const gpulap_device_info *[]){&gpu},
                                             .queues = (const gpulap_queue_info *[]){&queues[GRAPHICS]},
                                             .stream_count = 1,
                                             .device_count = 1,
                                             .queue_count = 1};
        gpulap_summary *summary = gpulap_summary_create(analysis, &capture, false);
        assert_int_equal(summary->row_count, tree->node_count);
        assert_int_equal(summary->busy_ns, tree->gpu_busy_ns);
        /* Under an excluded parent, a report remembers too little to find every overlap with that parent's siblings. */
        bool is_exact = !summary->counts.excluded;
        for (uint32_t i = 0; i < summary->row_count; i++) {
            const gpulap_row *row = &summary->rows[i];
            const gpulap_frame_node *node = node_named(tree, row->site->name);
            uint32_t more = is_exact ? 0 : GPULAP_FLAG_OVERLAPPED | GPULAP_FLAG_OUTSIDE_PARENT;
            assert_int_equal(node->flags & ~more, row->flags & ~more);
            assert_int_equal(row->flags & ~node->flags, 0);
            assert_int_equal(node->self_ns, row->self_ns);
            seen_flags |= node->flags;
        }
        gpulap_summary_destroy(summary);
    }
    assert_int_equal(seen_flags, GPULAP_FLAG_OVERLAPPED | GPULAP_FLAG_OUTSIDE_PARENT | GPULAP_FLAG_IMPLAUSIBLE |
                                     GPULAP_FLAG_BELOW_RESOLUTION);
}

static void hundred_thousand_spans_a_frame_allocate_nothing_once_warm(void **state)
{
    (void)state;
    enum {
        SPANS = 100000
    };
    const gpulap_path_info *inner = SCOPE("inner");
    const gpulap_path_info *outer = SCOPE("outer");
    for (uint64_t frame = 1; frame <= 5; frame++) {
        uint64_t count_before = allocation_count;
        for (uint64_t i = 0; i < SPANS; i++) {
            uint64_t begin_ticks = 10 + 10 * (i ^ 1);
            ADD(inner, begin_ticks, begin_ticks + 4, .parent_link = 1, .frame = frame);
        }
        ADD(outer, 10, 10 + 10 * SPANS, .link = 1, .frame = frame);
        const gpulap_frame_tree *tree = finish(frame);
        assert_true(frame <= 2 || allocation_count == count_before);
        assert_int_equal(tree->node_count, SPANS + 1);
        assert_int_equal(tree->first_root->self_ns, 6 * SPANS);
        int64_t expected_ns = 10;
        for (const gpulap_frame_node *node = tree->first_root->first_child; node; node = node->next_sibling) {
            assert_true(node->start_ns == expected_ns && !node->flags);
            expected_ns += 10;
        }
        assert_int_equal(expected_ns, 10 + 10 * SPANS);
        test_assert_contains(table_of(tree), "  inner    400us    400us 100,000\n");
        gpulap_frame_collector_give_back(collector, tree);
    }
}

static void frame_that_never_ends_stops_growing_and_says_what_it_lacks(void **state)
{
    (void)state;
    restart((gpulap_frame_collector_desc){.max_nodes = 100});
    const gpulap_path_info *job = SCOPE("job");
    uint64_t count_when_full = 0;
    for (uint64_t i = 1; i <= 50000; i++) {
        ADD(job, 10 * i, 10 * i + 5, ROOT);
        count_when_full = i == 100 ? allocation_count : count_when_full;
    }
    assert_int_equal(allocation_count, count_when_full);
    const gpulap_frame_tree *tree = finish(1);
    assert_true(tree->node_count == 100 && tree->omitted == 49900 && tree->timed == 50000 && tree->gpu_busy_ns == -1);
    test_assert_contains(table_of(tree), "lacks 49,900 spans");
}

static void frames_that_never_finish_are_bounded_and_every_span_is_counted(void **state)
{
    (void)state;
    restart((gpulap_frame_collector_desc){.max_nodes = 10, .max_waiting_trees = 1000});
    const gpulap_path_info *job = SCOPE("job");
    for (uint64_t frame = 1; frame <= 5000; frame++) {
        ADD(job, 10 * frame, 10 * frame + 5, .frame = frame);
    }
    uint64_t nodes = 0;
    uint64_t spans = 0;
    for (const gpulap_frame_tree *tree = finish(5000); tree; tree = gpulap_frame_collector_take(collector)) {
        nodes += tree->node_count;
        spans += tree->requested + tree->lost;
    }
    assert_int_equal(nodes, 40);
    assert_int_equal(spans, 5000);
}

static void trees_that_nobody_takes_are_dropped_and_counted(void **state)
{
    (void)state;
    restart((gpulap_frame_collector_desc){.max_waiting_trees = 3});
    const gpulap_path_info *job = SCOPE("job");
    ADD(job, 1, 2, ROOT);
    const gpulap_frame_tree *held = finish(1);
    for (uint64_t frame = 2; frame <= 100; frame++) {
        ADD(job, 10 * frame, 10 * frame + 5, .frame = frame);
        gpulap_frame_collector_finish(collector, frame);
        gpulap_frame_collector_publish(collector);
    }
    const gpulap_frame_tree *tree = gpulap_frame_collector_take(collector);
    assert_true(tree->frame == 98 && tree->skipped_frames == 96);
    test_assert_contains(table_of(tree), "96 frames before this one");
    assert_true(held->frame == 1 && held->first_root->duration_ns == 1);
}

static void without_memory_no_time_is_wrong_and_no_span_goes_uncounted(void **state)
{
    (void)state;
    const gpulap_path_info *job = SCOPE("job");
    for (uint64_t granted = 0; granted < 30; granted++) {
        restart((gpulap_frame_collector_desc){0});
        allocation_limit = allocation_count + granted;
        for (uint64_t i = 1; i <= 4; i++) {
            ADD(job, 10 * i, 10 * i + 5, .parent_link = 1);
        }
        ADD(job, 10, 50, .link = 1);
        gpulap_frame_collector_finish(collector, 1);
        allocation_limit = UINT64_MAX;
        uint64_t spans = 0;
        for (const gpulap_frame_tree *tree = finish(2); tree; tree = gpulap_frame_collector_take(collector)) {
            spans += tree->requested + tree->lost;
            assert_true(tree->gpu_busy_ns == -1 || tree->gpu_busy_ns == 40);
        }
        assert_int_equal(spans, 5);
    }
}

static void table_folds_namesakes_escapes_names_and_shows_no_false_zero(void **state)
{
    (void)state;
    const gpulap_workload workload = {.amounts = {1, 0, 0, 8, 8, 1, 64}};
    for (uint64_t i = 1; i <= 3; i++) {
        ADD(path_of(GPULAP_KIND_DISPATCH, "blur"), 1000 * i, 1000 * i + 400, .parent_link = 1, .workload = &workload);
        ADD(SCOPE("post"), 1000 * i, 1000 * i + 500, .link = 1);
    }
    ADD(SCOPE("\x1b[2J"), 0, 0, .timing = GPULAP_UNTIMED_UNSUPPORTED);
    ADD(path_of(GPULAP_KIND_TAG, "done"), 4000, 4000, ROOT);
    ADD(path_of(GPULAP_KIND_CPU, "record"), 1, 101, .queue = &queues[THREAD]);
    const gpulap_frame_tree *tree = finish(1);
    assert_string_equal(table_of(tree), "Frame 1: GPU busy 1.50us, 8 of 9 spans timed\n"
                                        "GPU        total     self   count\n"
                                        "post      1.50us    300ns       3\n"
                                        "  blur    1.20us   1.20us       3  grid 8x8\n"
                                        "\\x1b[2J        -        -       1  1 untimed (unsupported)\n"
                                        "done                            1  tag at +3.00us\n"
                                        "CPU        total     self   count\n"
                                        "record     100ns    100ns       1\n");
    char cut[8];
    assert_int_equal(gpulap_frame_format(tree, cut, sizeof cut), strlen(table_of(tree)));
    assert_string_equal(cut, "Frame 1");
    assert_string_equal(table_of(NULL), "");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(frame_is_a_tree_in_start_order_with_self_and_busy_time),
        TEST(interleaved_frames_stay_apart_and_a_parent_joins_its_first_child),
        TEST(parent_shorter_than_its_child_is_implausible_and_stays_raw),
        TEST(tree_has_the_flags_and_times_of_the_report),
        TEST(hundred_thousand_spans_a_frame_allocate_nothing_once_warm),
        TEST(frame_that_never_ends_stops_growing_and_says_what_it_lacks),
        TEST(frames_that_never_finish_are_bounded_and_every_span_is_counted),
        TEST(trees_that_nobody_takes_are_dropped_and_counted),
        TEST(without_memory_no_time_is_wrong_and_no_span_goes_uncounted),
        TEST(table_folds_namesakes_escapes_names_and_shows_no_false_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
