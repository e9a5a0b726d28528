#include "core/clock.h"

#include "capture/ticks.h"

#define MS (1000 * 1000LL)

/* Calibrations come quickly at first, so that a short run's clock rate is checked too. */
static const int64_t first_sample_interval_ns = 8 * MS;
static const int64_t last_sample_interval_ns = 1000 * MS;
/* A calibration that is off by less is nudged into place; one that is off by more is not believed. */
static const int64_t calibration_error_ns = MS / 5;

static const double rate_tolerance = 0.1;
static const int64_t rate_slack_ns = 2 * MS;
static const int64_t rate_confirmed_ns = 200 * MS;

/* A batch is suspect if the host saw it run for this long, and for this many times what its stamps say. */
static const int64_t suspect_held_ns = 20 * MS;
enum {
    SUSPECT_RATIO = 20,
    /* One suspect batch may be a busy machine. It takes about three close together to be believed. */
    SUSPICION_OF_ONE = 8,
    SUSPICION_BELIEVED = 20,
    SUSPICION_MAX = 40
};

/* Keeps sums of wild ticks from overflowing. */
static int64_t saturate(int64_t ticks)
{
    const int64_t limit = (int64_t)1 << 61;
    return ticks > limit ? limit : (ticks < -limit ? -limit : ticks);
}

static int64_t to_ns(const gpulap_clock *clock, int64_t ticks)
{
    return gpulap_ticks_to_ns(ticks, clock->queue->period_ns);
}

static int64_t to_ticks(const gpulap_clock *clock, int64_t duration_ns)
{
    return gpulap_round((double)duration_ns / clock->queue->period_ns);
}

static int64_t between(const gpulap_clock *clock, uint64_t from, uint64_t to)
{
    return gpulap_ticks_between(from, to, clock->queue->valid_bits);
}

static int64_t quarter_wrap_ticks(const gpulap_clock *clock)
{
    return (int64_t)(gpulap_ticks_mask(clock->queue->valid_bits) / 4);
}

/* Ticks from one value to another, with as many whole wraps as the host time between them calls for. */
static int64_t advance(const gpulap_clock *clock, uint64_t from, uint64_t to, int64_t about_ns)
{
    int64_t ticks = between(clock, from, to);
    if (clock->queue->valid_bits > 56) {
        return saturate(ticks);
    }
    double wrap_ticks = (double)((uint64_t)1 << clock->queue->valid_bits);
    int64_t wraps = gpulap_round(((double)about_ns / clock->queue->period_ns - (double)ticks) / wrap_ticks);
    return ticks + gpulap_round((double)wraps * wrap_ticks);
}

/* A single disagreement may be a counter that jumped. The same one twice in a row is its rate. */
static void check_rate(gpulap_clock *clock, gpulap_rate_check *check, const gpulap_sighting *now)
{
    const gpulap_sighting *then = &check->anchor;
    int64_t least_host_ns = now->after_ns - then->before_ns;
    int64_t most_host_ns = now->before_ns - then->after_ns;
    int64_t least_device_ns = to_ns(clock, between(clock, then->last_ticks, now->first_ticks));
    int64_t most_device_ns = to_ns(clock, between(clock, then->first_ticks, now->last_ticks));

    bool is_comparable =
        check->has_anchor && most_device_ns >= 0 && most_host_ns < to_ns(clock, quarter_wrap_ticks(clock));
    bool is_slow = (double)(least_device_ns + rate_slack_ns) < (double)least_host_ns * (1 - rate_tolerance);
    bool is_fast = (double)(most_device_ns - rate_slack_ns) > (double)most_host_ns * (1 + rate_tolerance);
    if (is_comparable && least_host_ns > 0 && (is_slow || is_fast)) {
        int strike = is_fast ? 1 : -1;
        if (check->strikes == strike && clock->queue->wrong_clock_rate == 0) {
            double rate = (double)(least_device_ns + most_device_ns) / (double)(least_host_ns + most_host_ns);
            clock->queue->wrong_clock_rate = rate > 1e-9 ? rate : 1e-9;
        }
        check->strikes = strike;
    } else if (!is_comparable || least_host_ns > rate_confirmed_ns) {
        check->strikes = 0;
    } else {
        return;
    }
    check->has_anchor = true;
    check->anchor = *now;
}

static void take_sample(gpulap_clock *clock)
{
    uint64_t ticks;
    int64_t host_ns;
    if (clock->calibrate(clock->user, &ticks, &host_ns)) {
        clock->has_sample = true;
        clock->is_sample_new = true;
        clock->sample_ticks = ticks;
        clock->sample_ns = host_ns;
        check_rate(clock, &clock->sample_rate, &(gpulap_sighting){ticks, ticks, host_ns, host_ns});
    }
}

void gpulap_clock_sample(gpulap_clock *clock, int64_t now_ns)
{
    if (!clock->calibrate || clock->queue->period_ns == 0 ||
        (clock->sample_interval_ns && now_ns < clock->next_sample_ns)) {
        return;
    }
    take_sample(clock);
    int64_t interval_ns = clock->sample_interval_ns ? clock->sample_interval_ns * 2 : first_sample_interval_ns;
    clock->sample_interval_ns = interval_ns < last_sample_interval_ns ? interval_ns : last_sample_interval_ns;
    clock->next_sample_ns = now_ns + clock->sample_interval_ns;
}

/* The nearest start at which the batch lies between its submit and its completion. Submit wins if it cannot. */
static int64_t fit(const gpulap_sighting *batch, int64_t start_ns, int64_t duration_ns)
{
    if (start_ns > batch->before_ns - duration_ns) {
        start_ns = batch->before_ns - duration_ns;
    }
    /* One more, for what rounding takes from a span that is placed by its distance from this one. */
    return start_ns <= batch->after_ns ? batch->after_ns + (batch->before_ns - batch->after_ns > duration_ns)
                                       : start_ns;
}

static int64_t tolerance_ns(const gpulap_clock *clock)
{
    return calibration_error_ns + to_ns(clock, (int64_t)clock->queue->resolution_ticks);
}

static bool start_by_sample(const gpulap_clock *clock, const gpulap_sighting *batch, int64_t duration_ns,
                            int64_t *start_ns)
{
    int64_t ticks = advance(clock, clock->sample_ticks, batch->first_ticks, batch->before_ns - clock->sample_ns);
    int64_t sampled_ns = clock->sample_ns + to_ns(clock, ticks);
    int64_t error_ns = fit(batch, sampled_ns, duration_ns) - sampled_ns;
    if (error_ns < -tolerance_ns(clock) || error_ns > tolerance_ns(clock)) {
        return false;
    }
    *start_ns = sampled_ns;
    return true;
}

/* Moves the start to where the driver's calibration puts it, if that is new and can be believed. */
static void consult_driver(gpulap_clock *clock, const gpulap_sighting *batch, int64_t duration_ns, int64_t *start_ns)
{
    if (!clock->has_sample) {
        return;
    }
    int64_t sampled_ns = 0;
    bool agrees = start_by_sample(clock, batch, duration_ns, &sampled_ns);
    if (!agrees && !clock->is_unaligned) {
        /* The clocks may only have drifted since. */
        take_sample(clock);
        agrees = start_by_sample(clock, batch, duration_ns, &sampled_ns);
    }
    if (clock->is_sample_new) {
        clock->is_sample_new = false;
        clock->is_unaligned = !agrees;
        *start_ns = agrees ? sampled_ns : *start_ns;
    }
}

static void update_calibration(gpulap_clock *clock, const gpulap_sighting *batch, int64_t duration_ticks)
{
    gpulap_calibration *calibration = &clock->queue->calibration;
    bool is_first = calibration->source == GPULAP_CLOCK_NONE;
    bool is_new = is_first || clock->has_new_counter;
    clock->has_new_counter = false;
    int64_t ticks =
        is_new ? 0 : advance(clock, calibration->ticks, batch->first_ticks, batch->before_ns - calibration->host_ns);
    int64_t predicted_ns = is_new ? batch->after_ns : calibration->host_ns + to_ns(clock, ticks);
    int64_t duration_ns = to_ns(clock, duration_ticks);
    int64_t start_ns = predicted_ns;
    consult_driver(clock, batch, duration_ns, &start_ns);
    start_ns = fit(batch, start_ns, duration_ns);

    int64_t elapsed_ticks = saturate(calibration->elapsed_ticks + ticks);
    /* A batch can begin before the previous one ends, but only by as long as both were in flight. */
    int64_t pause_ns = batch->after_ns - clock->last_seen_ns;
    int64_t overlap_ns = pause_ns < 0 ? tolerance_ns(clock) - pause_ns : 0;
    bool was_reset = !is_first && (is_new || elapsed_ticks < clock->last_elapsed_ticks - to_ticks(clock, overlap_ns));
    if (was_reset) {
        elapsed_ticks = saturate(clock->last_elapsed_ticks + to_ticks(clock, pause_ns > 0 ? pause_ns : 0));
    }
    clock->last_elapsed_ticks = saturate(elapsed_ticks + duration_ticks);
    clock->last_seen_ns = batch->before_ns;

    gpulap_clock_source source =
        clock->has_sample && !clock->is_unaligned ? GPULAP_CLOCK_CALIBRATED : GPULAP_CLOCK_ESTIMATED;
    bool is_out_of_reach = ticks < -quarter_wrap_ticks(clock) || ticks + duration_ticks > quarter_wrap_ticks(clock);
    if (source != calibration->source || start_ns != predicted_ns || was_reset || is_out_of_reach) {
        *calibration = (gpulap_calibration){source, batch->first_ticks, start_ns, elapsed_ticks};
    }
}

/* An estimate starts work as early as it can have started, so it errs towards "no". */
bool gpulap_clock_is_after(const gpulap_clock *clock, uint64_t ticks, int64_t after_ns, int64_t before_ns)
{
    const gpulap_calibration *calibration = &clock->queue->calibration;
    if (calibration->source == GPULAP_CLOCK_NONE || clock->has_new_counter) {
        return false;
    }
    int64_t elapsed_ticks = advance(clock, calibration->ticks, ticks, before_ns - calibration->host_ns);
    return calibration->host_ns + to_ns(clock, elapsed_ticks) >= after_ns;
}

static bool reads_far_too_short(gpulap_clock *clock, int64_t duration_ns, int64_t held_ns)
{
    bool is_suspect = held_ns > suspect_held_ns && duration_ns < held_ns / SUSPECT_RATIO;
    clock->suspicion += is_suspect ? SUSPICION_OF_ONE : -(clock->suspicion > 0);
    if (clock->suspicion > SUSPICION_MAX) {
        clock->suspicion = SUSPICION_MAX;
    }
    return is_suspect && clock->suspicion >= SUSPICION_BELIEVED;
}

uint32_t gpulap_clock_place(gpulap_clock *clock, const gpulap_sighting *batch, int64_t held_ns)
{
    if (clock->queue->period_ns == 0) {
        return 0;
    }
    int64_t duration_ticks = saturate(between(clock, batch->first_ticks, batch->last_ticks));
    int64_t duration_ns = to_ns(clock, duration_ticks);
    check_rate(clock, &clock->batch_rate, batch);
    update_calibration(clock, batch, duration_ticks);

    int64_t host_ns = batch->before_ns - batch->after_ns;
    bool reads_too_long = (double)(duration_ns - tolerance_ns(clock)) > (double)host_ns * (1 + rate_tolerance);
    bool has_wrapped = held_ns / 2 > to_ns(clock, quarter_wrap_ticks(clock));
    bool is_implausible = reads_far_too_short(clock, duration_ns, held_ns) || reads_too_long || has_wrapped ||
                          clock->queue->wrong_clock_rate != 0;
    return (is_implausible ? GPULAP_FLAG_IMPLAUSIBLE : 0) |
           (clock->is_unaligned || duration_ns > host_ns ? GPULAP_FLAG_CLOCK_UNALIGNED : 0);
}
