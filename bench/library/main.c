/* What the library costs a program's threads: CPU time for a scope, and allocations. */
#include "allocations.h"
#include "common/bench.h"
#include "null_backend.h"
#include "os/os.h"
#include "os/thread.h"

#include <gpulap/frame.h>

#include <stdlib.h>

enum {
    PAIRS = 1000, /* in a sample */
    WARM_UP_ROUNDS = 10,
    ROUNDS = 100,
    MAX_THREADS = 8,
    NAME_COUNT = 64,
    STEADY_FRAMES = 500
};

static char names[NAME_COUNT][32];

/* Keeps the compiler from taking a test out of the loop. */
#define FORGET_MEMORY() __asm__ volatile("" ::: "memory")

static void run_nothing(null_encoder *encoder)
{
    (void)encoder;
    for (int i = 0; i < PAIRS; i++) {
        FORGET_MEMORY();
    }
}

static void run_clock_reads(null_encoder *encoder)
{
    (void)encoder;
    for (int i = 0; i < PAIRS; i++) {
        gpulap_host_now_ns();
        gpulap_host_now_ns();
    }
}

static void run_literal_names(null_encoder *encoder)
{
    for (int i = 0; i < PAIRS; i++) {
        gpulap_scope scope = null_begin(encoder, "shadow cascade");
        FORGET_MEMORY();
        null_end(encoder, scope);
    }
}

static void run_made_up_names(null_encoder *encoder)
{
    for (int i = 0; i < PAIRS; i++) {
        null_end(encoder, null_begin(encoder, names[i % NAME_COUNT]));
    }
}

static void run_cpu_scopes(null_encoder *encoder)
{
    for (int i = 0; i < PAIRS; i++) {
        gpulap_cpu_end(encoder->session, gpulap_cpu_begin(encoder->session, "update"));
    }
}

static void run_without_session(null_encoder *encoder)
{
    gpulap_session *session = encoder->session;
    encoder->session = NULL;
    run_literal_names(encoder);
    encoder->session = session;
}

typedef struct figure {
    const char *name;
    void (*run)(null_encoder *encoder);
    void (*floor)(null_encoder *encoder);
    double target_ns;
} figure;

static const figure figures[] = {
    {"GPU scope, literal name", run_literal_names, run_nothing, 40},
    {"GPU scope, 64 run-time names", run_made_up_names, run_nothing, 40},
    {"CPU scope", run_cpu_scopes, run_clock_reads, 40},
    {"no session", run_without_session, run_nothing, 2},
};
enum {
    FIGURE_COUNT = BENCH_COUNT(figures),
    RECORDED_FIGURE_COUNT = FIGURE_COUNT - 1
};

typedef struct worker {
    gpulap_thread thread;
    null_encoder encoder;
    double pair_ns[FIGURE_COUNT][2][ROUNDS]; /* the figure's, and its floor's */
} worker;

static double time_pair_ns(void (*run)(null_encoder *), null_encoder *encoder)
{
    int64_t start_ns = gpulap_os_now_ns();
    run(encoder);
    return (double)(gpulap_os_now_ns() - start_ns) / PAIRS;
}

static void *work(void *argument)
{
    worker *own = argument;
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        for (size_t i = 0; i < FIGURE_COUNT; i++) {
            null_start_commands(&own->encoder);
            own->pair_ns[i][1][round < 0 ? 0 : round] = time_pair_ns(figures[i].floor, &own->encoder);
            own->pair_ns[i][0][round < 0 ? 0 : round] = time_pair_ns(figures[i].run, &own->encoder);
            null_submit(&own->encoder);
        }
        null_wait(&own->encoder, 2 * FIGURE_COUNT);
    }
    return NULL;
}

static gpulap_session *start_session(const char *path, bool live)
{
    gpulap_session *session;
    if (gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .live = live), &session) != GPULAP_OK) {
        bench_fail("cannot start a session");
    }
    return session;
}

static void print_figure(size_t index, const worker *workers, uint32_t thread_count)
{
    bench_samples samples[2] = {0};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (int is_floor = 0; is_floor < 2; is_floor++) {
            bench_add_sample(&samples[is_floor], workers[round % thread_count].pair_ns[index][is_floor][round]);
        }
    }
    double added_ns = bench_median(&samples[0]) - bench_median(&samples[1]);
    bench_row(
        "%s\t%u\t%.1f\t%.1f\t%.1f +- %.1f\t%s", figures[index].name, thread_count, bench_median(&samples[0]),
        bench_median(&samples[1]), added_ns, bench_spread(&samples[0]) + bench_spread(&samples[1]),
        bench_at_most(bench_text("%s, %u thread%s", figures[index].name, thread_count, thread_count > 1 ? "s" : ""),
                      added_ns, figures[index].target_ns, " ns"));
}

static void measure_scopes(uint32_t thread_count)
{
    const char *path = bench_scratch_path("scopes.gpulap");
    gpulap_session *session = start_session(path, false);
    gpulap_device *device = null_device_create(session);
    worker *workers = calloc(thread_count, sizeof *workers);
    for (uint32_t i = 0; workers && i < thread_count; i++) {
        null_encoder_init(&workers[i].encoder, session, device);
        if (!gpulap_thread_start(&workers[i].thread, work, &workers[i])) {
            bench_fail("cannot start a thread");
        }
    }
    for (uint32_t i = 0; workers && i < thread_count; i++) {
        gpulap_thread_join(workers[i].thread);
    }
    gpulap_device_detach(device);
    gpulap_session_destroy(session);
    uint64_t expected = (uint64_t)thread_count * (WARM_UP_ROUNDS + ROUNDS) * RECORDED_FIGURE_COUNT * PAIRS;
    if (!workers || bench_count_spans(path, NULL).timed != expected) {
        bench_fail("not every scope was timed, so the figures would be too good");
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        print_figure(i, workers, thread_count);
    }
    free(workers);
}

static void record_frame(null_encoder *encoder, uint32_t buffer_count)
{
    gpulap_session *session = encoder->session;
    gpulap_scope host = gpulap_cpu_begin(session, "record");
    gpulap_parent graph = gpulap_parent_begin(session, "graph");
    for (uint32_t buffer = 0; buffer < buffer_count; buffer++) {
        null_start_commands(encoder);
        gpulap_scope outer = null_begin_call(encoder, &GPULAP_SCOPE_DESC(.name = "outer", .parent = graph, .items = 9));
        for (uint32_t i = 0; i < 400 / buffer_count; i++) {
            null_end(encoder, null_begin(encoder, names[i % NAME_COUNT]));
        }
        null_end(encoder, outer);
        null_submit(encoder);
    }
    gpulap_parent_end(session, graph);
    gpulap_mark_instant(session, "recorded");
    gpulap_cpu_end(session, host);
    gpulap_frame(session);
}

/* Pools grow to the most that has been in flight, so each frame waits for its tree, and all frames are alike. */
static uint64_t count_allocations(null_encoder *encoder, uint32_t buffer_count)
{
    uint64_t before = bench_allocation_count();
    for (int frame = 0; frame < STEADY_FRAMES; frame++) {
        record_frame(encoder, buffer_count);
        while (!gpulap_session_poll(encoder->session)) {
            gpulap_os_sleep_ns(200000);
        }
    }
    return bench_allocation_count() - before;
}

static void measure_allocations(uint32_t buffer_count)
{
    null_encoder encoder = {0};
    gpulap_session *session = start_session(bench_scratch_path("frames.gpulap"), true);
    null_encoder_init(&encoder, session, null_device_create(session));
    uint64_t first_count = count_allocations(&encoder, buffer_count);
    uint64_t steady_count = count_allocations(&encoder, buffer_count);
    bench_row("%u\t%llu\t%llu\t%s", buffer_count, (unsigned long long)first_count, (unsigned long long)steady_count,
              first_count ? bench_at_most(bench_text("allocations, with %u command buffers a frame", buffer_count),
                                          (double)steady_count, 0, "")
                          : "not counted in this build");
    gpulap_device_detach(encoder.device);
    gpulap_session_destroy(session);
}

int main(void)
{
    for (int i = 0; i < NAME_COUNT; i++) {
        snprintf(names[i], sizeof *names, "material %d / opaque", i);
    }
    puts("== library: CPU time for a begin and an end, in ns");
    bench_row("scope\tthreads\tpair\tfloor\tadded\ttarget");
    measure_scopes(1);
    measure_scopes(MAX_THREADS);
    bench_print_table();

    puts("\n== library: allocations on all threads, in frames of 400 scopes that are written and polled");
    bench_row("command buffers a frame\tfirst %d frames\tnext %d\ttarget", STEADY_FRAMES, STEADY_FRAMES);
    measure_allocations(4);
    measure_allocations(100);
    bench_print_table();
    putchar('\n');
    bench_print_verdicts();
    return 0;
}
