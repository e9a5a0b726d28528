/* Seeded runs under a budget, whose true totals are known: how often the 95% intervals hold them. */
#include "analysis/summary.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>

#define RUNS 400
#define SUBMISSIONS 1500
/* Three standard deviations under 95% of the runs */
#define LEAST_HITS 366

typedef struct program {
    int spans;       /* in a submission, which all rise and fall together */
    double odds[2];  /* of detail, in the first and the second half of the run */
    double growth;   /* of the times, in the second half */
    double slowdown; /* of detail; 0 for single commands, without submit spans */
} program;

typedef struct simulation {
    gpulap_stream_info stream;
    gpulap_device_info device;
    gpulap_queue_info queue;
    gpulap_site_info sites[3];
    gpulap_path_info paths[3]; /* a heavy row, a light one, and the batch */
    gpulap_analysis *analysis;
    int64_t now_ns;
    double heavy_ns; /* had every submission been in detail */
    double work_ns;
    double busy_ns;
} simulation;

static uint64_t seed = 1;

static double uniform(void)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(seed >> 11) + 0.5) * 0x1p-53;
}

static double skewed(double spread)
{
    double radius = sqrt(-2 * log(uniform()));
    return exp(spread * radius * cos(6.283185307179586 * uniform()));
}

static void add(simulation *run, int path, gpulap_span span, int64_t begin_ns)
{
    static const gpulap_workload workload;
    span.stream = &run->stream;
    span.queue = &run->queue;
    span.path = &run->paths[path];
    span.workload = &workload;
    span.frame = 1;
    span.elapsed_ticks = span.start_ns = begin_ns;
    span.end_ns = run->now_ns;
    span.duration_ns = run->now_ns - begin_ns;
    span.duration_ticks = (uint64_t)span.duration_ns;
    assert_true(gpulap_analysis_add(run->analysis, &(gpulap_event){.span = &span}));
}

static void submit(simulation *run, const program *played, int index)
{
    bool is_late = index >= SUBMISSIONS / 2;
    bool is_detailed = !index || uniform() < played->odds[is_late];
    bool is_coarse = !is_detailed && uniform() < 0.2;
    double scale = (index ? 1 : 200) * (is_late ? played->growth : 1) * skewed(0.4);
    double slowdown = played->slowdown > 0 ? played->slowdown : 1;
    int64_t submit_ns = run->now_ns += 1000;
    for (int i = 0; i < played->spans; i++) {
        int path = (i + index) % 2;
        double plain_ns = (path ? 10000 : 30000) * scale * skewed(0.1);
        int64_t begin_ns = run->now_ns;
        run->now_ns += (int64_t)(plain_ns * (is_detailed ? slowdown : 1));
        run->heavy_ns += path ? 0 : plain_ns * slowdown;
        run->work_ns += plain_ns * slowdown;
        add(run, path,
            (gpulap_span){.timing = is_detailed ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT, .submit_ns = submit_ns},
            begin_ns);
    }
    run->busy_ns += (double)(run->now_ns - submit_ns);
    if (played->slowdown > 0) {
        add(run, 2,
            (gpulap_span){.timing = is_detailed || is_coarse ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT,
                          .flags = is_coarse ? GPULAP_FLAG_COARSE : 0,
                          .submit_ns = submit_ns},
            submit_ns);
    }
}

static void start(simulation *run)
{
    *run = (simulation){.stream = {.program = "", .producer = "test", .ended = true}};
    run->device = (gpulap_device_info){.stream = &run->stream, .name = "GPU", .api = "test"};
    run->queue = (gpulap_queue_info){.device = &run->device, .name = "", .period_ns = 1, .valid_bits = 64};
    for (uint32_t i = 0; i < 3; i++) {
        run->sites[i] = (gpulap_site_info){.index = i,
                                           .name = &"abc"[i],
                                           .api = "test",
                                           .full_name = "",
                                           .kind = i < 2 ? GPULAP_KIND_DISPATCH : GPULAP_KIND_SUBMIT};
        run->paths[i] = (gpulap_path_info){.index = i, .site = &run->sites[i]};
    }
    run->analysis = gpulap_analysis_create(&(gpulap_analysis_desc){0});
}

static int holds(gpulap_estimate estimate, double truth_ns)
{
    return (double)estimate.low_ns <= truth_ns && truth_ns <= (double)estimate.high_ns;
}

static void assert_coverage(const program *played)
{
    int hits[4] = {0};
    double width = 0;
    for (int i = 0; i < RUNS; i++) {
        simulation run;
        start(&run);
        for (int index = 0; index < SUBMISSIONS; index++) {
            submit(&run, played, index);
        }
        const gpulap_capture_info capture = {.complete = true,
                                             .streams = (const gpulap_stream_info *[]){&run.stream},
                                             .devices = (const gpulap_device_info *[]){&run.device},
                                             .queues = (const gpulap_queue_info *[]){&run.queue},
                                             .stream_count = 1,
                                             .device_count = 1,
                                             .queue_count = 1};
        gpulap_summary *summary = gpulap_summary_create(run.analysis, &capture, false);
        const gpulap_row *heavy = &summary->rows[0];
        const double *slowdown = summary->slowdown.interval;
        double share = run.heavy_ns / run.work_ns;
        hits[0] += holds(heavy->estimated_total, run.heavy_ns);
        hits[1] += holds(summary->estimated_busy, run.busy_ns);
        hits[2] += heavy->share_interval[0] <= share && share <= heavy->share_interval[1];
        hits[3] += played->slowdown > 0 ? slowdown[0] <= played->slowdown && played->slowdown <= slowdown[1]
                                        : !summary->slowdown.is_measured;
        width += (double)(heavy->estimated_total.high_ns - heavy->estimated_total.low_ns) / run.heavy_ns / RUNS;
        gpulap_summary_destroy(summary);
        gpulap_analysis_destroy(run.analysis);
    }
    printf("of %d: total %d, busy %d, share %d, slowdown %d; mean width %.2f\n", RUNS, hits[0], hits[1], hits[2],
           hits[3], width);
    for (int i = 0; i < 4; i++) {
        assert_in_range(hits[i], LEAST_HITS, RUNS);
    }
    /* An interval that always holds says nothing. */
    assert_in_range(hits[0], 0, RUNS - 2);
    assert_true(width < 0.5);
}

static void intervals_hold_for_single_commands(void **state)
{
    (void)state;
    assert_coverage(&(program){.spans = 1, .odds = {0.04, 0.04}, .growth = 1});
}

static void intervals_hold_where_the_spans_of_a_submission_go_together(void **state)
{
    (void)state;
    assert_coverage(&(program){.spans = 8, .odds = {0.03, 0.03}, .growth = 1, .slowdown = 1.5});
}

static void intervals_hold_where_the_odds_follow_the_work(void **state)
{
    (void)state;
    assert_coverage(&(program){.spans = 1, .odds = {0.1, 0.5}, .growth = 5});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_hold_for_single_commands),
        cmocka_unit_test(intervals_hold_where_the_spans_of_a_submission_go_together),
        cmocka_unit_test(intervals_hold_where_the_odds_follow_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
