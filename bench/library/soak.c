/* Whether the library's memory stays flat, over a long run and over many devices. */
#include "common/bench.h"
#include "null_backend.h"

#include <gpulap/frame.h>

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPANS_PER_FRAME = 1000,
    SPANS = 100 * 1000 * 1000,
    DEVICES = 100 * 1000,
    NAME_COUNT = 64
};

/* The peak of a run, over that after its first tenth. */
static const double most_growth = 1.1;

static char names[NAME_COUNT][32];

static double peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static void run_frame(null_encoder *encoder, int span_count)
{
    gpulap_scope update = gpulap_cpu_begin(encoder->session, "update");
    null_start_commands(encoder);
    gpulap_scope pass = null_begin(encoder, "pass");
    for (int i = 2; i < span_count; i++) {
        null_end(encoder, null_begin(encoder, names[i % NAME_COUNT]));
    }
    null_end(encoder, pass);
    null_submit(encoder);
    gpulap_cpu_end(encoder->session, update);
    gpulap_frame(encoder->session);
    gpulap_session_poll(encoder->session);
}

static void run_tenth_of_spans(gpulap_session *session, null_encoder *encoder)
{
    if (!encoder->device) {
        null_encoder_init(encoder, session, null_device_create(session));
    }
    for (int frame = 0; frame < SPANS / SPANS_PER_FRAME / 10; frame++) {
        run_frame(encoder, SPANS_PER_FRAME);
        null_wait(encoder, 32);
    }
}

static void run_tenth_of_devices(gpulap_session *session, null_encoder *encoder)
{
    for (int i = 0; i < DEVICES / 10; i++) {
        null_encoder_init(encoder, session, null_device_create(session));
        run_frame(encoder, 10);
        gpulap_device_detach(encoder->device);
        encoder->device = NULL;
    }
}

static void soak(const char *name, void (*run_tenth)(gpulap_session *, null_encoder *), uint64_t span_count)
{
    const char *path = bench_scratch_path("soak.gpulap");
    gpulap_session *session;
    if (gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .live = true), &session) != GPULAP_OK) {
        bench_fail("cannot start a session");
    }
    static null_encoder encoder;
    run_tenth(session, &encoder);
    double early_mib = peak_mib();
    for (int tenth = 1; tenth < 10; tenth++) {
        run_tenth(session, &encoder);
    }
    if (encoder.device) {
        gpulap_device_detach(encoder.device);
    }
    gpulap_session_destroy(session);
    double late_mib = peak_mib();
    bench_span_counts counts = bench_count_spans(path, NULL);
    unlink(path);
    bench_row("run\tpeak after a tenth\tat the end\tgrowth\tspans timed");
    bench_row("%s\t%.1f MiB\t%.1f MiB\t%s\t%s", name, early_mib, late_mib,
              bench_at_most(bench_text("memory's growth over %s", name), late_mib / early_mib, most_growth, "x"),
              bench_all_of(bench_text("spans timed over %s", name), counts.timed, span_count));
    bench_print_table();
}

int main(int argument_count, char **arguments)
{
    for (int i = 0; i < NAME_COUNT; i++) {
        snprintf(names[i], sizeof names[i], "step %d", i);
    }
    /* One run a process, since the peak never falls. */
    if (argument_count == 2 && strcmp(arguments[1], "spans") == 0) {
        soak("100 million spans", run_tenth_of_spans, SPANS);
    } else if (argument_count == 2 && strcmp(arguments[1], "devices") == 0) {
        soak("100,000 devices", run_tenth_of_devices, DEVICES * 10ULL);
    } else {
        bench_fail("say spans or devices");
    }
    bench_print_verdicts();
    return 0;
}
