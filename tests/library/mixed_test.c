/* A seeded random mix of scopes, parents, discards, resubmits and misuse, against the program's own count. */
#include "library_rig.h"

#include <stdlib.h>

enum {
    BUFFER_COUNT = 4,
    PARENT_COUNT = 6,
    HANDLE_COUNT = 8
};

typedef struct buffer {
    simulated_commands *commands;
    uint64_t span_count;
    uint64_t leaf_count;
    bool is_submitted;
} buffer;

typedef struct mix {
    test_rig *rig;
    unsigned seed;
    buffer buffers[BUFFER_COUNT];
    gpulap_parent parents[PARENT_COUNT];
    gpulap_scope handles[HANDLE_COUNT]; /* of any scope, open or not */
    uint64_t span_count;                /* without parents, which may have several spans */
    uint64_t leaf_count;
    uint64_t parent_count;
} mix;

static uint32_t below(mix *mixed, uint32_t limit)
{
    return (uint32_t)rand_r(&mixed->seed) % limit;
}

static gpulap_parent some_parent(mix *mixed)
{
    return below(mixed, 2) ? mixed->parents[below(mixed, PARENT_COUNT)] : gpulap_no_parent();
}

static void free_buffer(mix *mixed, buffer *freed)
{
    if (freed->commands) {
        mixed->span_count += freed->is_submitted ? 0 : freed->span_count;
        simulated_commands_free(freed->commands);
    }
    *freed = (buffer){0};
}

static void record_something(mix *mixed, buffer *open)
{
    gpulap_scope *handle = &mixed->handles[below(mixed, HANDLE_COUNT)];
    gpulap_scope_desc desc = GPULAP_SCOPE_DESC(.name = "scope", .parent = some_parent(mixed), .items = below(mixed, 2));
    uint32_t choice = below(mixed, 6);
    open->span_count += choice < 5;
    if (choice == 0) {
        *handle = simulated_begin(open->commands, &desc);
    } else if (choice == 1) {
        *handle = simulated_begin_derived(open->commands, &desc);
    } else if (choice == 2) {
        simulated_tag(open->commands, "tag");
    } else if (choice < 5) {
        desc.name = "leaf";
        library_scope(open->commands, &desc, US);
        open->leaf_count++;
    } else {
        simulated_end(open->commands, *handle);
    }
}

static void use_a_buffer(mix *mixed)
{
    uint32_t index = below(mixed, BUFFER_COUNT);
    buffer *chosen = &mixed->buffers[index];
    uint32_t choice = below(mixed, 20);
    if (!chosen->commands || choice == 0 || (chosen->is_submitted && choice > 6)) {
        free_buffer(mixed, chosen);
        chosen->commands = simulated_commands_create(mixed->rig->device);
    } else if (choice < 3) {
        simulated_batch_desc batch = {.parts = {chosen->commands}, .queue = index % 2, .late_ns = below(mixed, 3) * MS};
        assert_ok(simulated_submit_batch(mixed->rig->device, &batch).status);
        chosen->is_submitted = true;
        mixed->span_count += chosen->span_count;
        mixed->leaf_count += chosen->leaf_count;
    } else if (!chosen->is_submitted) {
        record_something(mixed, chosen);
    }
}

static void use_the_host(mix *mixed)
{
    gpulap_session *session = mixed->rig->session;
    gpulap_parent *parent = &mixed->parents[below(mixed, PARENT_COUNT)];
    gpulap_scope *handle = &mixed->handles[below(mixed, HANDLE_COUNT)];
    uint32_t choice = below(mixed, 16);
    if (choice < 4) {
        *parent = gpulap_parent_begin_with(session, SCOPE(.name = "parent", .parent = some_parent(mixed)));
        mixed->parent_count++;
    } else if (choice < 8) {
        gpulap_parent_end(session, *parent);
    } else if (choice < 10) {
        *handle = gpulap_cpu_begin(session, "host");
        mixed->span_count++;
    } else if (choice < 15) {
        gpulap_cpu_end(session, *handle);
    } else {
        gpulap_frame(session);
    }
}

static uint64_t count_named(const test_rig *rig, const char *name, bool only_timed)
{
    uint64_t count = 0;
    for (size_t i = 0; i < rig->span_count; i++) {
        const char *slash = strrchr(rig->spans[i].path, '/');
        count += strcmp(slash ? slash + 1 : rig->spans[i].path, name) == 0 &&
                 (!only_timed || (rig->spans[i].is.timing == GPULAP_TIMED && rig->spans[i].is.duration_ns == US));
    }
    return count;
}

static void run_mix(unsigned seed)
{
    mix mixed = {.rig = library_open(SESSION(.live = true), SIMULATED_DEVICE(.queue_count = 2)), .seed = seed};
    test_rig *rig = mixed.rig;
    for (int step = 1; step <= 3000 && gpulap_core_current_frame(rig->session) < 60; step++) {
        (below(&mixed, 4) ? use_a_buffer : use_the_host)(&mixed);
        if (step % 500 == 0) {
            library_await_idle(rig);
        }
    }
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        free_buffer(&mixed, &mixed.buffers[i]);
    }
    assert_ok(gpulap_session_stop(rig->session));
    uint64_t live_count = 0;
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(rig->session));) {
        live_count += tree->requested + tree->lost;
    }
    library_forget_errors();
    library_close(rig);
    uint64_t parent_spans = count_named(rig, "parent", false);
    assert_true(parent_spans >= mixed.parent_count);
    assert_int_equal(rig_total(rig, "spans.requested"), mixed.span_count + parent_spans);
    assert_int_equal(rig_total(rig, "spans.requested"), live_count);
    assert_int_equal(count_named(rig, "leaf", true), mixed.leaf_count);
    assert_int_equal(test_untimed(rig->report, "unfinished"), 0);
}

static void every_span_of_a_random_mix_is_accounted_for(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 12; seed++) {
        print_message("seed %u\n", seed);
        run_mix(seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_span_of_a_random_mix_is_accounted_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
