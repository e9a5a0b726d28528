/* Everything at once: random mixes of operations and faults, and many threads. */
#include "rig.h"

#include "os/os.h"
#include "os/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
    HELD_COUNT = 6,
    CLEAN_NS = 12345, /* of every dispatch named "clean" */
    THREAD_COUNT = 8,
    BATCHES_OF_A_THREAD = 1000
};

/* A command buffer, with the test's own count of the spans in it. */
typedef struct counted {
    simulated_commands *commands;
    int64_t span_count;
    bool is_used;
} counted;

typedef struct mix {
    test_rig *rig;
    uint64_t random;
    counted held[HELD_COUNT];
    int64_t requested;
} mix;

static uint32_t pick(mix *run, uint32_t count)
{
    run->random = run->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(run->random >> 33) % count;
}

static const char *pick_name(mix *run)
{
    static const char *const names[] = {"a", "b", "c"};
    return names[pick(run, 3)];
}

static simulated_fault pick_fault(mix *run)
{
    const simulated_fault faults[] = {SIMULATED_SOUND, SIMULATED_UNWRITTEN, SIMULATED_READS(0),
                                      SIMULATED_READS(UINT64_MAX), SIMULATED_SHIFTED(-2 * US)};
    return faults[pick(run, 5)];
}

static void add_label_edge(mix *run, counted *buffer)
{
    if (pick(run, 5) < 2) {
        simulated_begin_label(buffer->commands, pick_name(run));
        buffer->span_count++;
    } else {
        simulated_end_label(buffer->commands);
    }
}

static void add_work_and_labels(mix *run, counted *buffer)
{
    for (uint32_t count = 1 + pick(run, 3); count > 0; count--) {
        simulated_work(buffer->commands, pick_name(run), US);
        add_label_edge(run, buffer);
    }
}

static void add_step(mix *run, counted *buffer)
{
    switch (pick(run, 5)) {
    case 0:
        add_label_edge(run, buffer);
        return;
    case 1:
        simulated_dispatch(buffer->commands, "clean", CLEAN_NS);
        break;
    case 2: {
        simulated_fault begin = pick_fault(run);
        simulated_faulty_dispatch(buffer->commands, "faulty", US, begin, pick_fault(run));
        break;
    }
    case 3:
        simulated_begin_group(buffer->commands);
        add_work_and_labels(run, buffer);
        simulated_end_group(buffer->commands);
        break;
    default:
        simulated_begin_pass(buffer->commands, "pass");
        add_work_and_labels(run, buffer);
        simulated_end_pass(buffer->commands);
    }
    buffer->span_count++;
}

static counted record_steps(mix *run)
{
    counted buffer = {.commands = simulated_commands_create(run->rig->device)};
    for (uint32_t count = pick(run, 12); count > 0; count--) {
        add_step(run, &buffer);
    }
    if (pick(run, 10) == 0) {
        simulated_drop_stamps(buffer.commands, GPULAP_UNTIMED_UNSUPPORTED);
    }
    return buffer;
}

static counted record(mix *run)
{
    counted buffer = record_steps(run);
    if (pick(run, 4) == 0) {
        counted inner = record_steps(run);
        simulated_include(buffer.commands, inner.commands);
        simulated_commands_free(inner.commands);
        buffer.span_count += inner.span_count;
    }
    return buffer;
}

static void drop(mix *run, const counted *buffer)
{
    run->requested += buffer->is_used ? 0 : buffer->span_count;
    simulated_commands_free(buffer->commands);
}

static void submit(mix *run, uint32_t first)
{
    simulated_batch_desc batch = {.queue = pick(run, 2)};
    batch.late_ns = pick(run, 10) == 0 ? 5 * MS : 0;
    for (uint32_t i = 1 + pick(run, 3); i-- > 0;) {
        counted *buffer = &run->held[(first + i) % HELD_COUNT];
        batch.parts[i] = buffer->commands;
        batch.timings[i] = pick(run, 10) == 0 ? GPULAP_UNTIMED_SAMPLED_OUT : GPULAP_TIMED;
        buffer->is_used = true;
        run->requested += buffer->span_count;
    }
    simulated_submit_batch(run->rig->device, &batch);
}

static void operate(mix *run)
{
    test_rig *rig = run->rig;
    uint32_t index = pick(run, HELD_COUNT);
    uint32_t choice = pick(run, 20);
    if (choice < 6) {
        drop(run, &run->held[index]);
        run->held[index] = record(run);
    } else if (choice < 13) {
        submit(run, index);
    } else if (choice < 16) {
        rig_pump_after(rig, pick(run, 2 * MS));
    } else if (choice == 16) {
        rig_begin_queue_label(rig, "queue");
        run->requested++;
    } else if (choice < 19) {
        rig_end_queue_label(rig);
    } else {
        gpulap_core_frame(rig->session, simulated_now(rig->device));
        simulated_refuse_pages(rig->device, index == 0);
    }
}

/* Adds the spans of each timing to `counts`. */
static void run_mix(uint64_t seed, int64_t *counts)
{
    const simulated_device_desc desc = {.queue_count = 2,
                                        .valid_bits = seed & 1 ? 36 : 64,
                                        .first_ticks = (1ULL << 36) - 50 * MS,
                                        .calibrates = seed & 2,
                                        .page_slots = 64,
                                        .max_slots = seed & 4 ? 512 : 0};
    mix run = {.rig = rig_open_with_backlog(&desc, seed & 8 ? 48 << 10 : 0), .random = seed};
    for (size_t i = 0; i < HELD_COUNT; i++) {
        run.held[i] = record(&run);
    }
    for (int i = 0; i < 1000; i++) {
        operate(&run);
    }
    for (size_t i = 0; i < HELD_COUNT; i++) {
        drop(&run, &run.held[i]);
    }
    rig_close(run.rig);

    assert_int_equal(rig_total(run.rig, "spans.requested"), run.requested);
    for (size_t i = 0; i < run.rig->span_count; i++) {
        const rig_span *span = &run.rig->spans[i];
        counts[span->is.timing]++;
        if (span->is.timing == GPULAP_TIMED && span->is.member_count == 0 && strstr(span->path, "clean")) {
            assert_int_equal(span->is.duration_ns, CLEAN_NS);
        }
    }
}

static void every_requested_span_is_timed_or_untimed_whatever_happens(void **state)
{
    (void)state;
    int64_t counts[GPULAP_TIMING_CAPACITY] = {0};
    for (uint64_t seed = 0; seed < 16; seed++) {
        run_mix(seed, counts);
    }
    const gpulap_timing reached[] = {
        GPULAP_TIMED,           GPULAP_UNTIMED_UNSUPPORTED, GPULAP_UNTIMED_POOL_EXHAUSTED, GPULAP_UNTIMED_BACKLOG,
        GPULAP_UNTIMED_NOT_RUN, GPULAP_UNTIMED_ZERO_STAMP,  GPULAP_UNTIMED_REVERSED,       GPULAP_UNTIMED_STALE,
        GPULAP_UNTIMED_SHARED,  GPULAP_UNTIMED_SAMPLED_OUT, GPULAP_UNTIMED_UNFINISHED,     GPULAP_UNTIMED_NO_WORK,
    };
    for (size_t i = 0; i < sizeof reached / sizeof *reached; i++) {
        if (counts[reached[i]] == 0) {
            TEST_FAIL("No span of any mix was %s", gpulap_timing_name(reached[i]));
        }
    }
}

typedef struct worker {
    gpulap_thread thread;
    test_rig *rig;
    const char *name;
    uint32_t queue;
    atomic_int submitted_count;
    int taken_count;
} worker;

static void *record_and_submit(void *argument)
{
    worker *self = argument;
    for (int i = 0; i < BATCHES_OF_A_THREAD; i++) {
        simulated_commands *commands = simulated_commands_create(self->rig->device);
        simulated_begin_label(commands, self->name);
        /* Enough to take blocks of two sizes. */
        for (int dispatch = 0; dispatch < 10; dispatch++) {
            simulated_dispatch(commands, "job", (1 + self->queue) * US);
        }
        simulated_end_label(commands);
        simulated_batch_desc batch = {.parts = {commands}, .queue = self->queue};
        self->taken_count += simulated_submit_batch(self->rig->device, &batch).status == GPULAP_OK;
        simulated_commands_free(commands);
        atomic_fetch_add(&self->submitted_count, 1);
        if (i % 50 == 0) {
            sched_yield();
        }
    }
    return NULL;
}

/* Pumps until the first worker has submitted `batch_count`. The backlog has room for all, however late that runs. */
static test_rig *start_workers(worker *workers, int batch_count)
{
    test_rig *rig = rig_open_with_backlog(SIMULATED_DEVICE(.queue_count = THREAD_COUNT), 256 << 20);
    for (uint32_t i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (worker){.rig = rig, .name = test_format("thread %u", i), .queue = i};
        assert_true(gpulap_thread_start(&workers[i].thread, record_and_submit, &workers[i]));
    }
    while (atomic_load(&workers[0].submitted_count) < batch_count) {
        rig_pump_after(rig, 100 * US);
    }
    return rig;
}

static void eight_threads_record_at_once_and_each_gets_its_own_times(void **state)
{
    (void)state;
    worker workers[THREAD_COUNT];
    test_rig *rig = start_workers(workers, BATCHES_OF_A_THREAD);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        gpulap_thread_join(workers[i].thread);
    }
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.timed"), THREAD_COUNT * BATCHES_OF_A_THREAD * 11);
    for (int i = 0; i < THREAD_COUNT; i++) {
        const char *path = test_format("thread %d/job", i);
        assert_int_equal(rig_figure(rig, path, "timed"), BATCHES_OF_A_THREAD * 10);
        assert_int_equal(rig_figure(rig, path, "min_ns"), (1 + i) * US);
        assert_int_equal(rig_figure(rig, path, "max_ns"), (1 + i) * US);
    }
}

static void session_that_ends_while_threads_submit_accounts_for_all_that_it_took(void **state)
{
    (void)state;
    worker workers[THREAD_COUNT];
    test_rig *rig = start_workers(workers, BATCHES_OF_A_THREAD / 4);
    gpulap_core_end(rig->session, simulated_now(rig->device));
    int64_t taken_count = 0;
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        gpulap_thread_join(workers[i].thread);
        taken_count += workers[i].taken_count;
    }
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), taken_count * 11);
    assert_int_equal(rig->span_count, taken_count * 11);
}

typedef struct pump {
    gpulap_thread thread;
    test_rig *rig;
    atomic_bool should_drain;
} pump;

static void *pump_until_drained(void *argument)
{
    pump *self = argument;
    for (bool is_done = false; !is_done; sched_yield()) {
        bool should_drain = atomic_load(&self->should_drain);
        is_done = !gpulap_core_pump(self->rig->session, simulated_now(self->rig->device)) && should_drain;
    }
    return NULL;
}

static void session_pumped_by_a_thread_on_the_real_clock_times_every_batch(void **state)
{
    (void)state;
    pump pumping = {.rig = rig_open(SIMULATED_DEVICE(.now_ns = gpulap_os_now_ns))};
    assert_true(gpulap_thread_start(&pumping.thread, pump_until_drained, &pumping));
    for (int i = 0; i < 500; i++) {
        simulated_submit(rig_commands(pumping.rig, "job", 10 * US));
    }
    atomic_store(&pumping.should_drain, true);
    gpulap_thread_join(pumping.thread);
    rig_close(pumping.rig);
    assert_int_equal(rig_count(pumping.rig, "job", GPULAP_TIMED), 500);
    for (size_t i = 0; i < 500; i++) {
        assert_int_equal(rig_find(pumping.rig, "job", i)->duration_ns, 10 * US);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_requested_span_is_timed_or_untimed_whatever_happens),
        cmocka_unit_test(eight_threads_record_at_once_and_each_gets_its_own_times),
        cmocka_unit_test(session_that_ends_while_threads_submit_accounts_for_all_that_it_took),
        cmocka_unit_test(session_pumped_by_a_thread_on_the_real_clock_times_every_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
