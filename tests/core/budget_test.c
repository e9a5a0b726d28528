/* The overhead budget, on a simulated queue whose work is slowed by a known amount when it is timed. */
#include "support/support.h"

#include "os/os.h"

#include <gpulap/backend.h>

enum {
    DISPATCHES = 50,
    SUBMITS = 20000,
    BATCH_COST_NS = 20000
};

typedef struct bench {
    gpulap_session *session;
    gpulap_device *device;
    gpulap_queue *queue;
    gpulap_os_file *file;
    const char *path;
    int64_t now_ns;
    uint64_t ticks[DISPATCHES + 3];
    int counts[GPULAP_CHOICE_SKIP + 1];
} bench;

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user;
    *page = slot_count;
    return true;
}

static bool poll_batch(void *user, void *batch, gpulap_batch_result *result)
{
    (void)batch;
    result->ticks = ((bench *)user)->ticks;
    return true;
}

static void open_bench_with(bench *own, double budget, gpulap_queue_desc queue)
{
    *own = (bench){.path = test_scratch_path("run.gpulap"), .now_ns = 1000000};
    own->file = gpulap_os_file_append(own->path);
    gpulap_core_create(&GPULAP_CORE_DESC(.write = gpulap_os_file_write, .user = own->file, .stream_id = 7,
                                         .now_ns = own->now_ns, .window = &GPULAP_WINDOW_DESC(.budget = budget)),
                       &own->session);
    gpulap_device_create(own->session, &GPULAP_DEVICE_DESC(.name = "simulated", .create_page = create_page),
                         &own->device);
    queue.period_ns = 1;
    queue.valid_bits = 64;
    queue.poll = poll_batch;
    queue.user = own;
    gpulap_queue_create(own->device, &queue, &own->queue);
}

static void open_bench(bench *own, double budget)
{
    open_bench_with(own, budget, GPULAP_QUEUE_DESC(.user = NULL));
}

static json_t *close_bench(bench *own)
{
    assert_int_equal(gpulap_core_end(own->session, own->now_ns), GPULAP_OK);
    gpulap_core_destroy(own->session);
    gpulap_os_file_close(own->file);
    json_t *report = test_report(own->path, NULL);
    test_assert_accounted(report);
    return report;
}

static const gpulap_site *site_of(const bench *own, gpulap_kind kind, const char *name)
{
    return gpulap_site_intern(own->session, &GPULAP_SITE_DESC(.kind = kind, .name = name));
}

static gpulap_stamp stamp(gpulap_recording *recording)
{
    gpulap_slot_range slots;
    return gpulap_recording_stamp(recording, 1, &slots);
}

static gpulap_recording *record_dispatches(const bench *own)
{
    gpulap_recording *recording = gpulap_recording_create(own->device);
    gpulap_stamp previous = stamp(recording);
    for (int i = 0; i < DISPATCHES; i++) {
        gpulap_recording_begin_group(recording, previous, 0);
        gpulap_recording_work(recording, site_of(own, GPULAP_KIND_DISPATCH, "step"),
                              &(gpulap_workload){.amounts = {1}});
        previous = stamp(recording);
        gpulap_recording_end_group(recording, previous);
    }
    gpulap_recording_finish(recording);
    return recording;
}

static void submit(bench *own, gpulap_recording *work, int64_t plain_ns, int64_t stamped_ns)
{
    gpulap_recording *bounds = gpulap_recording_create(own->device);
    gpulap_stamp begin = stamp(bounds);
    gpulap_recording_submit_span(bounds, site_of(own, GPULAP_KIND_SUBMIT, "submit"), begin, stamp(bounds));
    gpulap_recording_finish(bounds);
    gpulap_batch_part parts[] = {{work, GPULAP_TIMED}, {bounds, GPULAP_TIMED}};
    gpulap_batch_desc batch = GPULAP_BATCH_DESC(.parts = parts, .part_count = 2, .submit_ns = own->now_ns);
    gpulap_choice choice = gpulap_queue_plan(own->queue, parts, 1, own->now_ns, &batch.plan);
    own->counts[choice]++;

    int64_t start_ns = own->now_ns + (choice == GPULAP_CHOICE_SAMPLE_OUT ? 0 : BATCH_COST_NS);
    uint64_t *tick = own->ticks;
    for (int i = 0; choice == GPULAP_CHOICE_TIME && i <= DISPATCHES; i++) {
        *tick++ = (uint64_t)(start_ns + i * stamped_ns);
    }
    own->now_ns = start_ns + DISPATCHES * (choice == GPULAP_CHOICE_TIME ? stamped_ns : plain_ns);
    tick[0] = (uint64_t)start_ns;
    tick[1] = (uint64_t)own->now_ns;
    parts[0].timing = choice == GPULAP_CHOICE_TIME ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT;
    if (choice == GPULAP_CHOICE_SAMPLE_OUT) {
        gpulap_queue_skip(own->queue, batch.plan, parts, 2);
    } else {
        assert_int_equal(gpulap_queue_submit(own->queue, &batch), GPULAP_OK);
    }
    gpulap_recording_release(bounds);
    gpulap_core_pump(own->session, own->now_ns);
}

/* Returns the share of time that timing added. */
static double run_batches(bench *own, int64_t plain_ns, int64_t stamped_ns)
{
    gpulap_recording *work = record_dispatches(own);
    int64_t start_ns = own->now_ns;
    for (int i = 0; i < SUBMITS; i++) {
        submit(own, work, plain_ns, stamped_ns);
    }
    gpulap_recording_release(work);
    return (double)(own->now_ns - start_ns) / (double)(plain_ns * DISPATCHES * SUBMITS) - 1;
}

static void assert_between(double value, double least, double most)
{
    if (value < least || value > most) {
        TEST_FAIL("%g is not between %g and %g", value, least, most);
    }
}

static void budget_is_used_and_kept_and_the_rest_is_sampled_out(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.01);
    assert_between(run_batches(&own, 14000, 15500), 0.005, 0.01);
    json_t *report = close_bench(&own);
    json_t *row = test_row(report, "step");
    assert_int_equal(test_json_integer(row, "count"), SUBMITS * DISPATCHES);
    assert_int_equal(test_json_integer(row, "timed"), own.counts[GPULAP_CHOICE_TIME] * DISPATCHES);
    assert_int_equal(test_json_integer(row, "mean_ns"), 15500);
    assert_int_equal(test_untimed(report, NULL), test_untimed(report, "sampled_out"));
}

static void budget_holds_where_stamps_prevent_overlap(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.05);
    assert_between(run_batches(&own, 8000, 160000), 0.02, 0.06);
    assert_true(own.counts[GPULAP_CHOICE_COARSE] > 0);
    close_bench(&own);
}

static void work_that_is_cheap_to_time_is_nearly_all_timed(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.01);
    run_batches(&own, 1000000, 1001500);
    assert_in_range(own.counts[GPULAP_CHOICE_TIME], SUBMITS - 2, SUBMITS);
    close_bench(&own);
}

static void long_batches_are_not_missed_after_a_short_first_one(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.01);
    gpulap_recording *work = record_dispatches(&own);
    for (int i = 0; i < 150; i++) {
        int64_t plain_ns = i % 3 == 2 ? 4000000 : 2000;
        submit(&own, work, plain_ns, plain_ns + 1500);
    }
    gpulap_recording_release(work);
    assert_int_equal(own.counts[GPULAP_CHOICE_SAMPLE_OUT], 0);
    close_bench(&own);
}

/* As a library does, which draws before it records. Returns how many were timed. */
static int run_drawn_recordings(bench *own, int64_t work_ns, int count)
{
    int timed_count = 0;
    for (int i = 0; i < count; i++) {
        bool is_timed = gpulap_queue_sample(own->queue);
        gpulap_recording *work = record_dispatches(own);
        gpulap_batch_part part = {work, is_timed ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT};
        gpulap_batch_desc batch = GPULAP_BATCH_DESC(.parts = &part, .part_count = 1, .submit_ns = own->now_ns);
        for (int j = 0; j <= DISPATCHES; j++) {
            own->ticks[j] = (uint64_t)(own->now_ns + j * work_ns / DISPATCHES);
        }
        own->now_ns += work_ns;
        assert_int_equal(gpulap_queue_submit(own->queue, &batch), GPULAP_OK);
        gpulap_recording_release(work);
        gpulap_core_pump(own->session, own->now_ns);
        timed_count += is_timed;
    }
    return timed_count;
}

static void long_recordings_are_drawn_after_many_short_ones(void **state)
{
    (void)state;
    bench own;
    open_bench_with(&own, 0.01, GPULAP_QUEUE_DESC(.samples_recordings = true));
    run_drawn_recordings(&own, 50000, 1000);
    assert_in_range(run_drawn_recordings(&own, 50000, 2000), 1, 20);
    assert_in_range(run_drawn_recordings(&own, 20000000, 40), 10, 40);
    json_t *row = test_row(close_bench(&own), "step");
    assert_between((double)test_json_integer(row, "estimated_total_ns") / (3000 * 50e3 + 40 * 20e6), 0.95, 1.05);
}

static double run_commands(bench *own, int64_t launch_ns, int count)
{
    const int64_t timed_launch_ns = launch_ns + 8000;
    const gpulap_site *site = site_of(own, GPULAP_KIND_DISPATCH, "kernel");
    int64_t start_ns = own->now_ns;
    for (int i = 0; i < count; i++) {
        gpulap_command_desc command = GPULAP_COMMAND_DESC(.submit_ns = own->now_ns, .is_chosen = true);
        bool is_timed = gpulap_core_choose_work(own->session, site, own->now_ns, &command.flags) == GPULAP_CHOICE_TIME;
        const uint64_t ticks[] = {(uint64_t)own->now_ns + 10, (uint64_t)own->now_ns + 90};
        own->now_ns += is_timed ? timed_launch_ns : launch_ns;
        command.result =
            &(gpulap_batch_result){is_timed ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT, ticks, own->now_ns, false};
        gpulap_queue_work(own->queue, site, &(gpulap_workload){.amounts = {1}}, gpulap_no_parent(), &command);
        if (i % 500 == 0) {
            gpulap_core_pump(own->session, own->now_ns);
        }
    }
    gpulap_core_pump(own->session, own->now_ns);
    return (double)(own->now_ns - start_ns) / (double)(launch_ns * count) - 1;
}

static void single_launches_are_sampled_by_their_pace(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.01);
    assert_between(run_commands(&own, 4000, 200000), 0.005, 0.01);
    assert_null(test_find_finding(close_bench(&own), "over_budget"));
}

static void budget_that_cannot_be_kept_is_said_so(void **state)
{
    (void)state;
    bench own;
    open_bench(&own, 0.0001);
    run_commands(&own, 4000, 50000);
    test_assert_contains(test_json_string(test_find_finding(close_bench(&own), "over_budget"), "message"),
                         "cannot be kept");
}

static void cost_of_untimed_launches_counts_against_the_budget(void **state)
{
    (void)state;
    bench own;
    open_bench_with(&own, 0.01, GPULAP_QUEUE_DESC(.untimed_overhead_ns = 80));
    assert_between(run_commands(&own, 16000, 100000) + 80.0 / 16000, 0.007, 0.01);
    assert_null(test_find_finding(close_bench(&own), "over_budget"));

    open_bench_with(&own, 0.01, GPULAP_QUEUE_DESC(.untimed_overhead_ns = 80));
    run_commands(&own, 4000, 50000);
    test_assert_contains(test_json_string(test_find_finding(close_bench(&own), "over_budget"), "message"),
                         "about 2.1%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budget_is_used_and_kept_and_the_rest_is_sampled_out),
        cmocka_unit_test(budget_holds_where_stamps_prevent_overlap),
        cmocka_unit_test(work_that_is_cheap_to_time_is_nearly_all_timed),
        cmocka_unit_test(long_batches_are_not_missed_after_a_short_first_one),
        cmocka_unit_test(long_recordings_are_drawn_after_many_short_ones),
        cmocka_unit_test(cost_of_untimed_launches_counts_against_the_budget),
        cmocka_unit_test(single_launches_are_sampled_by_their_pace),
        cmocka_unit_test(budget_that_cannot_be_kept_is_said_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
