/* Commands, scopes and tags that go straight to a queue. */
#include "library_rig.h"

#include <stdatomic.h>

typedef struct command {
    uint64_t ticks[2];
    atomic_bool is_done;
    atomic_int releases;
} command;

static bool poll_command(void *user, void *batch, gpulap_batch_result *result)
{
    (void)user;
    result->ticks = ((command *)batch)->ticks;
    return ((command *)batch)->is_done;
}

static void release_command(void *user, void *batch)
{
    (void)user;
    ((command *)batch)->releases++;
}

/* Its counter is the host's clock. */
static gpulap_queue *create_queue(const test_rig *rig)
{
    gpulap_queue *queue;
    assert_ok(gpulap_queue_create(
        simulated_handle(rig->device),
        &GPULAP_QUEUE_DESC(.period_ns = 1, .valid_bits = 64, .poll = poll_command, .release = release_command),
        &queue));
    return queue;
}

static int64_t origin_ns;

#define POLLED(pending) (&GPULAP_COMMAND_DESC(.submit_ns = origin_ns, .batch = (pending)))
#define KNOWN(begin_us, end_us, ...)                                                                                   \
    (&GPULAP_COMMAND_DESC(.submit_ns = origin_ns,                                                                      \
                          .result = &(gpulap_batch_result){.ticks = (uint64_t[]){at(begin_us), at(end_us)},            \
                                                           .seen_ns = gpulap_host_now_ns()},                           \
                          __VA_ARGS__))

static uint64_t at(int64_t time_us)
{
    return (uint64_t)(origin_ns + time_us * US);
}

static test_rig *open_in_the_past(void)
{
    origin_ns = gpulap_host_now_ns() - 10 * MS;
    return library_open(NULL, NULL);
}

static void work(const test_rig *rig, gpulap_queue *queue, const char *name, gpulap_parent parent,
                 const gpulap_command_desc *desc)
{
    assert_ok(gpulap_queue_work(queue, simulated_site(rig->device, GPULAP_KIND_DISPATCH, name),
                                &(gpulap_workload){.amounts[GPULAP_AMOUNT_DISPATCHES] = 1}, parent, desc));
}

static gpulap_scope begin(const test_rig *rig, gpulap_queue *queue, const char *name, const gpulap_command_desc *desc)
{
    gpulap_scope scope;
    assert_ok(gpulap_queue_begin_scope(queue, simulated_site(rig->device, GPULAP_KIND_SCOPE, name),
                                       SCOPE(.name = name, .bytes = 64), desc, &scope));
    return scope;
}

static gpulap_status end(gpulap_queue *queue, gpulap_scope scope, const gpulap_command_desc *desc)
{
    gpulap_status status;
    if (gpulap_queue_unwind(queue, scope, &status)) {
        assert_ok(gpulap_queue_end_scope(queue, desc));
    }
    return status;
}

static void queue_scope_holds_commands_whose_results_come_late_and_last_first(void **state)
{
    (void)state;
    test_rig *rig = open_in_the_past();
    gpulap_queue *queue = create_queue(rig);
    command commands[] = {{.ticks = {at(10)}}, {.ticks = {at(11), at(31)}}, {.ticks = {at(35)}}, {.ticks = {at(50)}}};
    gpulap_scope step = begin(rig, queue, "step", POLLED(&commands[0]));
    work(rig, queue, "late", gpulap_no_parent(), POLLED(&commands[1]));
    assert_ok(gpulap_queue_tag(queue, simulated_site(rig->device, GPULAP_KIND_TAG, "tag"), POLLED(&commands[2])));
    work(rig, queue, "known", gpulap_no_parent(), KNOWN(40, 45, .flags = GPULAP_FLAG_ISOLATED));
    assert_ok(end(queue, step, POLLED(&commands[3])));
    for (int i = 4; i-- > 0;) {
        library_frame(rig, "other queue", US);
        library_await_idle(rig);
        assert_int_equal(commands[3].releases, 0);
        commands[i].is_done = true;
    }
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "step"), 40 * US);
    assert_int_equal(rig_duration_ns(rig, "step/late"), 20 * US);
    assert_int_equal(rig_duration_ns(rig, "step/tag"), 0);
    assert_true(rig_has_flag(rig, "step/known", "isolated"));
    assert_int_equal(rig_figure(rig, "step", "workload.dispatches"), 2);
    assert_int_equal(rig_figure(rig, "step", "workload.bytes"), 64);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(commands[i].releases, 1);
    }
}

static void commands_out_of_order_keep_their_frames_and_fill_their_parent(void **state)
{
    (void)state;
    test_rig *rig = open_in_the_past();
    gpulap_queue *queue = create_queue(rig);
    gpulap_frame(rig->session);
    gpulap_parent range = gpulap_parent_begin(rig->session, "range");
    work(rig, queue, "second", range, KNOWN(300, 400, .frame = 2));
    work(rig, queue, "first", range, KNOWN(100, 150, .frame = 1));
    work(rig, queue, "between", range, KNOWN(140, 200, .frame = 1));
    gpulap_parent_end(rig->session, range);
    library_close(rig);
    assert_int_equal(rig_duration_ns(rig, "range"), 300 * US);
    assert_int_equal(rig_find(rig, "range/first", 0)->frame, 1);
    assert_int_equal(rig_find(rig, "range/second", 0)->frame, 2);
    assert_int_equal(rig_figure(rig, "range/first", "total_ns"), 50 * US);
}

static void commands_without_good_ticks_each_have_their_reason(void **state)
{
    (void)state;
    test_rig *rig = open_in_the_past();
    gpulap_queue *queue = create_queue(rig);
    gpulap_parent none = gpulap_no_parent();
    work(rig, queue, "reversed", none, KNOWN(20, 10, .frame = 0));
    work(rig, queue, "zero", none, &GPULAP_COMMAND_DESC(.result = &(gpulap_batch_result){.ticks = (uint64_t[2]){0}}));
    work(rig, queue, "no ticks", none, &GPULAP_COMMAND_DESC(.result = &(gpulap_batch_result){0}));
    gpulap_batch_result exhausted = {.timing = GPULAP_UNTIMED_POOL_EXHAUSTED};
    assert_ok(
        end(queue, begin(rig, queue, "no slot", KNOWN(30, 0, .frame = 0)), &GPULAP_COMMAND_DESC(.result = &exhausted)));
    library_close(rig);
    assert_timing(rig, "reversed", "reversed");
    assert_timing(rig, "zero", "zero_stamp");
    assert_timing(rig, "no ticks", "driver_dropped");
    assert_timing(rig, "no slot", "pool_exhausted");
}

static void misused_queue_scopes_are_named_and_the_next_frame_is_fine(void **state)
{
    (void)state;
    test_rig *rig = open_in_the_past();
    gpulap_queue *queue = create_queue(rig);
    gpulap_scope leaked = begin(rig, queue, "step", KNOWN(10, 0, .frame = 0));
    assert_int_equal(end(create_queue(rig), leaked, KNOWN(15, 0, .frame = 0)), GPULAP_ERROR_STALE_HANDLE);
    assert_error(GPULAP_ERROR_STALE_HANDLE, "\"step\"");
    gpulap_frame(rig->session);
    gpulap_scope step = begin(rig, queue, "step", KNOWN(20, 0, .frame = 0));
    assert_error(GPULAP_ERROR_UNCLOSED_SCOPE, "\"step\"");
    assert_ok(end(queue, step, KNOWN(27, 0, .frame = 0)));
    assert_int_equal(end(queue, step, KNOWN(30, 0, .frame = 0)), GPULAP_ERROR_ENDED_TWICE);
    assert_error(GPULAP_ERROR_ENDED_TWICE, "\"step\"");
    library_close(rig);
    assert_timing(rig, "step", "misuse");
    assert_int_equal(rig_find(rig, "step", 1)->duration_ns, 7 * US);
}

static void queue_scope_that_is_open_at_the_stop_is_untimed(void **state)
{
    (void)state;
    test_rig *rig = open_in_the_past();
    gpulap_queue *queue = create_queue(rig);
    gpulap_scope open = begin(rig, queue, "open", KNOWN(10, 0, .frame = 0));
    work(rig, queue, "kernel", gpulap_no_parent(), KNOWN(20, 30, .frame = 0));
    assert_ok(gpulap_session_stop(rig->session));
    gpulap_status status;
    assert_true(gpulap_queue_unwind(queue, open, &status));
    assert_int_equal(gpulap_queue_end_scope(queue, KNOWN(40, 0, .frame = 0)), GPULAP_ERROR_STOPPED);
    library_close(rig);
    assert_timing(rig, "open", "unfinished");
    assert_timing(rig, "open/kernel", "timed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queue_scope_holds_commands_whose_results_come_late_and_last_first),
        cmocka_unit_test(commands_out_of_order_keep_their_frames_and_fill_their_parent),
        cmocka_unit_test(commands_without_good_ticks_each_have_their_reason),
        cmocka_unit_test(misused_queue_scopes_are_named_and_the_next_frame_is_fine),
        cmocka_unit_test(queue_scope_that_is_open_at_the_stop_is_untimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
