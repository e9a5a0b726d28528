/* Judges a device's timestamps by the host clock. Each time is the least of several, since load only adds to one. */
#include "doctor/probe.h"

#include "capture/ticks.h"
#include "os/os.h"

#include <string.h>

#define LONG_JOB_NS 2e6
#define LONGEST_JOB_NS 16e6
#define STEPS_IN_A_JOB 64
#define RATE_TOLERANCE 0.02
/* Neighbouring stamps may come from different parts of a GPU. */
#define ORDER_TOLERANCE_NS 2000

enum {
    MAX_ROUNDS = 1 << 22,
    MIN_TRIALS = 3,
    MAX_TRIALS = 40,
    TRIALS_NS = 400000000, /* after this long, MIN_TRIALS are enough */
    CLOCK_BASELINE_NS = 250000000,
    OVERLAPPING_JOBS = 16
};

typedef struct bench {
    const gpulap_probe_api *api;
    const gpulap_probe_device *device;
    gpulap_probe_outcome outcome;
    /* The last timed batch's first stamp, as it came and on a scale that does not wrap. */
    uint64_t ticks;
    double device_ns;
    double period_ns; /* corrected, once the clock is known to be wrong, so that it fails no other check */
    double step_ticks;
    uint32_t rounds; /* of the short job */
    uint32_t ordered_count;
    uint32_t disordered_count;
} bench;

static int64_t ticks_between(const bench *test, uint32_t from, uint32_t to)
{
    return gpulap_ticks_between(test->outcome.ticks[from], test->outcome.ticks[to], test->device->valid_bits);
}

/* Returns the host's time. */
static double run(bench *test, const gpulap_probe_batch *batch)
{
    test->api->run(batch, &test->outcome);
    if (batch->is_timed) {
        int64_t ticks = gpulap_ticks_between(test->ticks, test->outcome.ticks[0], test->device->valid_bits);
        test->device_ns += test->ticks ? (double)ticks * test->device->period_ns : 0;
        test->ticks = test->outcome.ticks[0];
    }
    return (double)(test->outcome.done_ns - test->outcome.submit_ns);
}

static bool goes_on(int trial, int limit, int64_t start_ns)
{
    return trial < MIN_TRIALS || (trial < limit && gpulap_os_now_ns() - start_ns < TRIALS_NS);
}

/* In turn, so that a change of load or of clocks meets them all. */
static void time_batches(bench *test, const gpulap_probe_batch *batches, double *least_ns, int count, int trials)
{
    int64_t start_ns = gpulap_os_now_ns();
    for (int trial = 0; goes_on(trial, trials, start_ns); trial++) {
        for (int i = 0; i < count; i++) {
            least_ns[i] = trial ? least_ns[i] : INFINITY;
            gpulap_keep_least(&least_ns[i], run(test, &batches[i]));
        }
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* A step that is no whole number of ticks leaves no common divisor, but shows as jobs that start at the same time. */
static void check_resolution(bench *test)
{
    gpulap_probe_enter("measuring the resolution");
    uint64_t divisor = 0;
    double least = INFINITY;
    uint32_t moves = 0;
    uint32_t stalls = 0;
    for (uint32_t rounds = 1; moves < 16 && rounds <= 4096; rounds *= 4) {
        const gpulap_probe_batch batch = {32, {rounds, 3 * rounds}, .is_timed = true};
        run(test, &batch);
        for (uint32_t begin = 1; begin + 3 < gpulap_probe_stamp_count(&batch); begin += 2) {
            int64_t ticks = ticks_between(test, begin, begin + 2);
            if (ticks > 0) {
                divisor = common_divisor(divisor, (uint64_t)ticks);
                gpulap_keep_least(&least, (double)ticks);
            }
            moves += ticks > 0;
            stalls += ticks == 0;
        }
    }
    test->step_ticks = moves && stalls > moves / 4 ? least : (double)divisor;
    gpulap_probe_report("resolution_ns", moves ? json_real(test->step_ticks * test->period_ns) : json_null());
}

static void size_jobs(bench *test)
{
    gpulap_probe_enter("sizing the work");
    double wanted_ns = STEPS_IN_A_JOB * test->step_ticks * test->period_ns;
    wanted_ns = wanted_ns < LONG_JOB_NS ? LONG_JOB_NS : (wanted_ns > LONGEST_JOB_NS ? LONGEST_JOB_NS : wanted_ns);
    for (test->rounds = 16; test->rounds < MAX_ROUNDS; test->rounds *= 2) {
        const gpulap_probe_batch batches[] = {{.job_count = 1, .rounds = {1}},
                                              {.job_count = 1, .rounds = {GPULAP_PROBE_SCALE * test->rounds}}};
        double least_ns[2];
        time_batches(test, batches, least_ns, 2, MIN_TRIALS);
        if (least_ns[1] - least_ns[0] >= wanted_ns) {
            time_batches(test, batches, least_ns, 2, 8);
        }
        if (least_ns[1] - least_ns[0] >= wanted_ns) {
            break;
        }
    }
    gpulap_probe_report("rounds", json_integer(test->rounds));
}

static void check_cost(bench *test)
{
    gpulap_probe_enter("measuring the cost of a timestamp");
    uint32_t count = test->device->is_software ? 32 : GPULAP_PROBE_MAX_JOBS;
    const gpulap_probe_batch batches[] = {{count, {1, 1}, .is_timed = false}, {count, {1, 1}, .is_timed = true}};
    double least_ns[2];
    time_batches(test, batches, least_ns, 2, 15);
    double cost_ns = (least_ns[1] - least_ns[0]) / gpulap_probe_stamp_count(&batches[1]);
    gpulap_probe_report("timestamp_cost_ns", cost_ns > 0 ? json_integer((json_int_t)cost_ns) : json_null());
}

static void check_serialisation(bench *test)
{
    if (test->device->is_in_order) {
        gpulap_probe_report("serialisation", OBJECT({"verdict", json_string("no_overlap")}));
        return;
    }
    gpulap_probe_enter("timing work that may overlap");
    uint32_t rounds = test->rounds / 2;
    const gpulap_probe_batch batches[] = {{OVERLAPPING_JOBS, {rounds, rounds}, .may_overlap = true},
                                          {OVERLAPPING_JOBS, {rounds, rounds}, .may_overlap = false},
                                          {OVERLAPPING_JOBS, {rounds, rounds}, .may_overlap = true, .is_timed = true}};
    double least_ns[3];
    time_batches(test, batches, least_ns, 3, 7);
    double overlap = least_ns[1] / least_ns[0];
    double slowdown = least_ns[2] / least_ns[0];
    const char *verdict = overlap < 3 ? "no_overlap" : (slowdown > 2 ? "serialises" : "keeps_overlap");
    gpulap_probe_report("serialisation", OBJECT({"verdict", json_string(verdict)}, {"overlap", json_real(overlap)},
                                                {"slowdown", json_real(slowdown)}));
}

/* A stamp, and two host times that it surely lies between. */
typedef struct sighting {
    double device_ns;
    double earliest_ns;
    double latest_ns;
} sighting;

static sighting sight_clock(bench *test)
{
    sighting best = {.latest_ns = INFINITY};
    for (int trial = 0; trial < 8; trial++) {
        double width_ns = run(test, &(gpulap_probe_batch){1, {1}, .is_timed = true});
        if (width_ns < best.latest_ns - best.earliest_ns) {
            best = (sighting){test->device_ns, (double)test->outcome.submit_ns, (double)test->outcome.done_ns};
        }
    }
    return best;
}

/* Load widens the interval, and cannot move it off the true rate. */
static void check_clock_rate(bench *test, sighting first)
{
    gpulap_probe_enter("comparing the clocks");
    while ((double)gpulap_os_now_ns() - first.latest_ns < CLOCK_BASELINE_NS) {
        run(test, &(gpulap_probe_batch){1, {GPULAP_PROBE_SCALE * test->rounds}, .is_timed = true});
    }
    sighting last = sight_clock(test);
    double step_ns = test->step_ticks * test->period_ns;
    double low = (last.device_ns - first.device_ns - step_ns) / (last.latest_ns - first.earliest_ns);
    double high = (last.device_ns - first.device_ns + step_ns) / (last.earliest_ns - first.latest_ns);
    bool is_wrong = low > 1 + RATE_TOLERANCE || high < 1 - RATE_TOLERANCE;
    if (is_wrong && low > 0) {
        test->period_ns /= (low + high) / 2;
    }
    gpulap_probe_report("host_clock", OBJECT({"verdict", json_string(is_wrong ? "wrong" : "right")},
                                             {"rate_low", json_real(low)}, {"rate_high", json_real(high)}));
}

static void count_order(bench *test, const gpulap_probe_batch *batch)
{
    bool is_ordered = true;
    for (uint32_t i = 1; i < gpulap_probe_stamp_count(batch); i++) {
        is_ordered &= (double)ticks_between(test, i - 1, i) * test->period_ns >= -ORDER_TOLERANCE_NS;
    }
    test->ordered_count += is_ordered;
    test->disordered_count += !is_ordered;
}

static bool is_settled(const gpulap_pair_times *times)
{
    double scale = times->long_ns / times->short_ns / GPULAP_PROBE_SCALE;
    return times->both_ns > 0.85 * times->host_ns && scale > 0.85 && scale < 1.15;
}

static gpulap_pair_times time_pairs(bench *test, uint32_t rounds, bool flushes_at_stamps)
{
    const gpulap_probe_batch batch = {
        2, {rounds, GPULAP_PROBE_SCALE * rounds}, .is_timed = true, .flushes_at_stamps = flushes_at_stamps};
    gpulap_pair_times times = GPULAP_NO_PAIR_TIMES;
    int64_t start_ns = gpulap_os_now_ns();
    for (int trial = 0; goes_on(trial, is_settled(&times) ? 8 : MAX_TRIALS, start_ns); trial++) {
        gpulap_keep_least(&times.host_ns, run(test, &batch));
        gpulap_pair_times_add(&times, (double)ticks_between(test, 1, 2) * test->period_ns,
                              (double)ticks_between(test, 3, 4) * test->period_ns);
        count_order(test, &batch);
    }
    return times;
}

/* A bad result must show again with longer jobs, beside which the host's delays are smaller. */
static bool check_durations(bench *test, const char *key, bool flushes_at_stamps)
{
    gpulap_probe_enter("timing known work");
    gpulap_pair_times times = time_pairs(test, test->rounds, flushes_at_stamps);
    if (strcmp(gpulap_pair_times_judge(&times, true), "right") != 0) {
        times = time_pairs(test, 4 * test->rounds, flushes_at_stamps);
    }
    gpulap_probe_report(key, gpulap_pair_times_json(&times, true));
    return strcmp(gpulap_pair_times_judge(&times, true), "wrong") != 0;
}

void gpulap_probe_measure(const gpulap_probe_api *api, const gpulap_probe_device *device)
{
    static bench test;
    test = (bench){.api = api, .device = device, .period_ns = device->period_ns};
    bool has_timestamps = device->valid_bits && device->period_ns > 0;
    gpulap_probe_report("has_timestamps", json_boolean(has_timestamps));
    gpulap_probe_enter("running the first job");
    run(&test, &(gpulap_probe_batch){1, {1}, .is_timed = has_timestamps});
    if (!has_timestamps) {
        size_jobs(&test);
        return;
    }
    sighting first = sight_clock(&test);
    check_resolution(&test);
    size_jobs(&test);
    check_cost(&test);
    check_serialisation(&test);
    check_clock_rate(&test, first);
    bool are_right = check_durations(&test, "durations", false);
    if (device->run_render_pass) {
        gpulap_probe_enter("running a render pass");
        device->run_render_pass();
        are_right &= check_durations(&test, "durations_after_render_pass", false);
    }
    if (!are_right && !device->is_in_order) {
        check_durations(&test, "durations_with_barriers", true);
    }
    gpulap_probe_report("nesting", OBJECT({"verdict", json_string(test.disordered_count ? "wrong" : "right")},
                                          {"batches", json_integer(test.ordered_count + test.disordered_count)},
                                          {"out_of_order", json_integer(test.disordered_count)}));
}

void gpulap_probe_work(const gpulap_probe_api *api, const gpulap_probe_device *device, uint32_t rounds)
{
    static bench test;
    test = (bench){.api = api, .device = device};
    gpulap_probe_enter("running work under gpulap record");
    if (device->run_render_pass) {
        device->run_render_pass();
    }
    const gpulap_probe_batch batch = {.job_count = 2, .rounds = {rounds, GPULAP_PROBE_SCALE * rounds}};
    run(&test, &batch); /* which may compile the kernel */
    double host_ns = INFINITY;
    int count = 0;
    for (int64_t start_ns = gpulap_os_now_ns(); goes_on(count, GPULAP_PROBE_MAX_PAIRS, start_ns); count++) {
        gpulap_keep_least(&host_ns, run(&test, &batch));
    }
    gpulap_probe_report("pairs", json_integer(count));
    gpulap_probe_report("host_ns", json_real(host_ns));
}
