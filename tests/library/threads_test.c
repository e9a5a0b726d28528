/* Eight threads record at once. The device here is not the simulated one, whose lock and counters would order the
 * threads and so hide races from ThreadSanitizer: it shares nothing but what the library hands from thread to thread.
 */
#include "library_rig.h"

#include "os/os.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    THREAD_COUNT = 8,
    LEAVES_IN_A_ROUND = 10
};

typedef struct worker {
    gpulap_thread thread;
    gpulap_session *session;
    gpulap_device *device;
    gpulap_queue *queue;
    gpulap_parent shared_parent;
    gpulap_recording *shared_recording;
    uint32_t round_limit;
    _Atomic uint32_t rounds; /* relaxed */
    uint64_t ticks;
} worker;

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user;
    *page = (uintptr_t)calloc(slot_count, 1);
    return *page != 0;
}

static void destroy_page(void *user, uint64_t page)
{
    (void)user;
    free((void *)(uintptr_t)page);
}

static bool poll_batch(void *user, void *ticks, gpulap_batch_result *result)
{
    (void)user;
    result->ticks = ticks;
    result->seen_ns = gpulap_host_now_ns();
    return true;
}

static void release_batch(void *user, void *ticks)
{
    (void)user;
    free(ticks);
}

/* The plain write is a race if two recordings ever hold one slot. */
static gpulap_stamp stamp(gpulap_recording *recording)
{
    gpulap_slot_range slot;
    gpulap_stamp taken = gpulap_recording_stamp(recording, 1, &slot);
    if (GPULAP_IS_STAMP(taken)) {
        ((char *)(uintptr_t)slot.page)[slot.first]++;
    }
    return taken;
}

static gpulap_recording *record(const worker *own, const char *name, gpulap_parent parent)
{
    gpulap_recording *recording = gpulap_recording_create(own->device);
    for (int i = 0; i < LEAVES_IN_A_ROUND; i++) {
        gpulap_scope_desc desc = GPULAP_SCOPE_DESC(.name = name, .parent = parent);
        const gpulap_site *site = gpulap_site_of_scope(own->session, &desc, GPULAP_KIND_SCOPE, "bare");
        gpulap_scope scope = gpulap_recording_begin_scope(recording, site, &desc, stamp(recording));
        gpulap_status status;
        if (gpulap_recording_unwind(recording, scope, &status)) {
            gpulap_recording_end_scope(recording, stamp(recording));
        }
    }
    gpulap_recording_finish(recording);
    return recording;
}

static void submit(worker *own, gpulap_recording *recording)
{
    int64_t now_ns = gpulap_host_now_ns();
    uint64_t *ticks = malloc(sizeof *ticks * 2 * LEAVES_IN_A_ROUND);
    for (int i = 0; ticks && i < 2 * LEAVES_IN_A_ROUND; i++) {
        own->ticks = own->ticks < (uint64_t)now_ns ? (uint64_t)now_ns : own->ticks + 1;
        ticks[i] = own->ticks * THREAD_COUNT + (uintptr_t)own / sizeof *own % THREAD_COUNT;
    }
    gpulap_batch_part part = {recording, GPULAP_TIMED};
    gpulap_batch_desc batch = GPULAP_BATCH_DESC(.parts = &part, .part_count = 1, .submit_ns = now_ns, .batch = ticks);
    if (gpulap_queue_submit(own->queue, &batch) != GPULAP_OK) {
        free(ticks);
    }
} /* NOLINT(clang-analyzer-unix.Malloc): the queue releases the batch */

static void run_round(worker *own, uint32_t round)
{
    gpulap_scope host = gpulap_cpu_begin(own->session, "round");
    gpulap_parent graph = gpulap_parent_begin_with(own->session, SCOPE(.name = "graph", .parent = own->shared_parent));
    char name[32];
    snprintf(name, sizeof name, "leaf %u", round % 40);
    gpulap_recording *recording = record(own, name, graph);
    gpulap_parent_end(own->session, graph);
    if (round % 10 != 0) {
        submit(own, recording);
    }
    gpulap_recording_release(recording);
    submit(own, own->shared_recording);
    gpulap_mark_instant(own->session, "mark");
    gpulap_cpu_end(own->session, host);
}

static void *work(void *argument)
{
    worker *own = argument;
    for (uint32_t round = 0; round < own->round_limit; round++) {
        run_round(own, round);
        atomic_store_explicit(&own->rounds, round + 1, memory_order_relaxed);
        if (round % 8 == 0) {
            gpulap_os_sleep_ns(MS);
        }
    }
    return NULL;
}

typedef struct crew {
    gpulap_session *session;
    gpulap_device *device;
    const char *path;
    worker workers[THREAD_COUNT];
} crew;

static void open_crew(crew *all, gpulap_session_desc desc)
{
    library_forget_errors();
    all->path = test_scratch_path("run.gpulap");
    desc.path = all->path;
    desc.on_error = library_keep_error;
    assert_ok(gpulap_session_start(&desc, &all->session));
    assert_ok(gpulap_device_create(
        all->session,
        &GPULAP_DEVICE_DESC(.name = "bare", .api = "bare", .create_page = create_page, .destroy_page = destroy_page),
        &all->device));
    gpulap_device_attach(all->device, &GPULAP_ATTACH_DESC(.user = NULL));
}

static void start_crew(crew *all, gpulap_parent parent, uint32_t round_limit)
{
    worker model = {
        .session = all->session, .device = all->device, .shared_parent = parent, .round_limit = round_limit};
    model.shared_recording = record(&model, "shared", gpulap_no_parent());
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        worker *own = memcpy(&all->workers[i], &model, sizeof model);
        assert_ok(gpulap_queue_create(all->device,
                                      &GPULAP_QUEUE_DESC(.period_ns = 1.0 / THREAD_COUNT, .valid_bits = 64,
                                                         .poll = poll_batch, .release = release_batch),
                                      &own->queue));
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        assert_true(gpulap_thread_start(&all->workers[i].thread, work, &all->workers[i]));
    }
}

static bool has_reached(const crew *all, uint32_t round)
{
    gpulap_os_sleep_ns(MS);
    return atomic_load_explicit(&all->workers[0].rounds, memory_order_relaxed) >= round;
}

static void join_crew(const crew *all)
{
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        gpulap_thread_join(all->workers[i].thread);
    }
    gpulap_recording_release(all->workers[0].shared_recording);
}

static test_rig *close_crew(const crew *all)
{
    gpulap_session_destroy(all->session);
    gpulap_device_detach(all->device);
    test_rig *rig = library_read(all->path);
    assert_true(test_json_boolean(rig->report, "complete"));
    return rig;
}

static void eight_threads_under_one_parent_lose_nothing(void **state)
{
    (void)state;
    crew all;
    open_crew(&all, *SESSION(.live = false));
    gpulap_parent everything = gpulap_parent_begin(all.session, "everything");
    start_crew(&all, everything, 200);
    join_crew(&all);
    gpulap_parent_end(all.session, everything);
    test_rig *rig = close_crew(&all);
    assert_no_error();
    assert_int_equal(rig_count(rig, "everything", GPULAP_TIMED), THREAD_COUNT);
    assert_int_equal(rig_count(rig, "everything/graph", GPULAP_TIMED), THREAD_COUNT * 180);
    assert_int_equal(rig_count(rig, "shared", GPULAP_TIMED), THREAD_COUNT * 200 * LEAVES_IN_A_ROUND);
    assert_int_equal(rig_count(rig, "round", GPULAP_TIMED), THREAD_COUNT * 200);
    assert_int_equal(test_untimed(rig->report, NULL), THREAD_COUNT * 20 * (LEAVES_IN_A_ROUND + 1));
}

static void frames_polls_and_a_stop_may_come_while_eight_threads_record(void **state)
{
    (void)state;
    crew all;
    open_crew(&all, *SESSION(.live = true));
    start_crew(&all, gpulap_no_parent(), 200);
    char table[256];
    do {
        gpulap_frame(all.session);
        assert_true(gpulap_frame_format(gpulap_session_poll(all.session), table, sizeof table) >= 0);
    } while (!has_reached(&all, 100));
    assert_ok(gpulap_session_stop(all.session));
    join_crew(&all);
    assert_true(rig_count(close_crew(&all), "round", GPULAP_TIMED) >= 100);
}

static void limit_may_come_on_any_of_eight_threads(void **state)
{
    (void)state;
    crew all;
    open_crew(&all, *SESSION(.frame_mark = "mark", .frame_limit = 300));
    start_crew(&all, gpulap_no_parent(), 100);
    library_await_end(all.session);
    join_crew(&all);
    assert_int_equal(rig_total(close_crew(&all), "frames"), 300);
    assert_no_error();
}

static void window_opens_and_closes_under_eight_threads(void **state)
{
    (void)state;
    crew all;
    open_crew(&all, *SESSION(.window = &GPULAP_WINDOW_DESC(.after = "graph", .after_count = 3, .until = "leaf 1*",
                                                           .repeat = GPULAP_FOREVER)));
    start_crew(&all, gpulap_no_parent(), 200);
    for (int turn = 0; !has_reached(&all, 100); turn++) {
        (turn % 4 ? gpulap_session_resume : gpulap_session_pause)(all.session);
    }
    gpulap_session_resume(all.session);
    join_crew(&all);
    test_rig *rig = close_crew(&all);
    assert_no_error();
    assert_in_range(rig_count(rig, "shared", GPULAP_TIMED), 1, THREAD_COUNT * 200 * LEAVES_IN_A_ROUND - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_under_one_parent_lose_nothing),
        cmocka_unit_test(frames_polls_and_a_stop_may_come_while_eight_threads_record),
        cmocka_unit_test(limit_may_come_on_any_of_eight_threads),
        cmocka_unit_test(window_opens_and_closes_under_eight_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
