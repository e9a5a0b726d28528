#include "analysis/compare/verdict.h"

#include <math.h>
#include <string.h>

/* How much runs are taken to differ until there are enough to tell. A software driver shares its cores with all else.
 */
static const double gpu_spread = 0.03;
static const double software_spread = 0.25;
/* And single calls, where a run has too few. */
static const double unknown_call_spread = 0.1;
/* A median comes from a histogram, in which runs can agree by falling in one bucket. */
static const double median_spread = 0.002;
static const double mean_spread = 0.0005;
/* A smaller change is called the same, however certain it is. */
static const double least_change = 0.01;

static bool is_software(const gpulap_device_diff *device)
{
    return (device->old_profile && device->old_profile->is_software) ||
           (device->new_profile && device->new_profile->is_software);
}

/* On a software driver, scattered calls show other load, which comes and goes. On a GPU they mostly show the work. */
static double least_drift(const gpulap_device_diff *device)
{
    return is_software(device) ? fmax(device->old_conditions.unrest, device->new_conditions.unrest) : 0;
}

static double risk_of(const gpulap_diff *diff)
{
    double tests = (double)(diff->test_count ? diff->test_count : 1) * (diff->desc.looks ? diff->desc.looks : 1);
    return (1 - GPULAP_DIFF_CONFIDENCE) / tests;
}

/* A lenient gate does not make a large change the same. */
static double limit_of_same(const gpulap_diff *diff)
{
    return 1 + fmin(fmax(diff->desc.margin, least_change), GPULAP_DIFF_MARGIN);
}

static gpulap_verdict verdict_of(const gpulap_ratio_interval *interval, double limit)
{
    if (interval->low > 1 && interval->ratio >= 1 + least_change) {
        return GPULAP_VERDICT_SLOWER;
    }
    if (interval->high < 1 && interval->ratio <= 1 / (1 + least_change)) {
        return GPULAP_VERDICT_FASTER;
    }
    return interval->high <= limit && interval->low >= 1 / limit ? GPULAP_VERDICT_SAME : GPULAP_VERDICT_CANT_TELL;
}

static void take_times(const gpulap_evidence_desc *evidence, gpulap_change *change)
{
    change->old_ns = evidence->old_runs.count ? exp(evidence->old_runs.mean) : -1;
    change->new_ns = evidence->new_runs.count ? exp(evidence->new_runs.mean) : -1;
    change->verdict = GPULAP_VERDICT_CANT_TELL;
}

/* Both sides have runs. */
static void judge(const gpulap_diff *diff, const gpulap_evidence_desc *evidence, bool is_gated, gpulap_change *change)
{
    change->has_ratio = true;
    change->interval = gpulap_ratio_estimate(evidence);
    change->verdict = verdict_of(&change->interval, limit_of_same(diff));
    double limit = 1 + diff->desc.margin;
    if (is_gated) {
        change->gate = change->interval.low > limit
                           ? GPULAP_GATE_FAIL
                           : (change->interval.high > limit ? GPULAP_GATE_CANT_TELL : GPULAP_GATE_PASS);
    }
    if (change->is_below_floor) {
        return;
    }
    double size = fabs(log(change->interval.ratio));
    if (change->gate == GPULAP_GATE_CANT_TELL) {
        change->runs_needed = gpulap_runs_needed(evidence, fabs(log(change->interval.ratio / limit)));
    } else if (change->verdict == GPULAP_VERDICT_CANT_TELL) {
        change->runs_needed = gpulap_runs_needed(evidence, fmax(size, log(limit_of_same(diff)) - size));
    }
}

static double call_error(const gpulap_side_row *row)
{
    return hypot((row->spread < 0 ? unknown_call_spread : row->spread) / sqrt(fmax(row->samples, 1)), row->error);
}

static gpulap_evidence_desc evidence_of_rows(const gpulap_diff *diff, const gpulap_device_diff *device,
                                             const gpulap_side_row *old_row, const gpulap_side_row *new_row,
                                             bool is_median)
{
    return (gpulap_evidence_desc){
        .old_runs = is_median ? old_row->medians : old_row->means,
        .new_runs = is_median ? new_row->medians : new_row->means,
        .assumed_spread =
            hypot(is_software(device) ? software_spread : gpu_spread, fmax(call_error(old_row), call_error(new_row))),
        .least_spread = fmax(is_median ? median_spread : mean_spread, fmax(old_row->error, new_row->error)),
        .may_drift = !diff->is_interleaved,
        .least_drift = least_drift(device),
        .risk = risk_of(diff),
    };
}

/* A median is blind to a change in a minority of the calls. The means show it, if the runs agree on it. */
static bool means_show_more(const gpulap_diff *diff, const gpulap_evidence_desc *medians,
                            const gpulap_evidence_desc *means)
{
    if (!means->old_runs.count || !means->new_runs.count) {
        return false;
    }
    gpulap_ratio_interval typical = gpulap_ratio_estimate(medians);
    gpulap_ratio_interval all = gpulap_ratio_estimate(means);
    double limit = limit_of_same(diff);
    return !all.is_assumed && (all.low > fmax(typical.high, limit) || all.high < fmin(typical.low, 1 / limit));
}

static void judge_row(const gpulap_diff *diff, const gpulap_device_diff *device, gpulap_change *change)
{
    static const gpulap_side_row absent;
    const gpulap_side_row *old_row = change->old_row ? change->old_row : &absent;
    const gpulap_side_row *new_row = change->new_row ? change->new_row : &absent;
    change->old_calls = device->is_per_frame ? old_row->calls_per_frame : old_row->calls;
    change->new_calls = device->is_per_frame ? new_row->calls_per_frame : new_row->calls;

    gpulap_evidence_desc medians = evidence_of_rows(diff, device, old_row, new_row, true);
    gpulap_evidence_desc means = evidence_of_rows(diff, device, old_row, new_row, false);
    change->is_median = old_row->medians.count == old_row->run_count && new_row->medians.count == new_row->run_count &&
                        !means_show_more(diff, &medians, &means);
    const gpulap_evidence_desc *evidence = change->is_median ? &medians : &means;
    take_times(evidence, change);
    if (!change->old_row || !change->new_row) {
        change->verdict = change->old_row ? GPULAP_VERDICT_REMOVED : GPULAP_VERDICT_ADDED;
        return;
    }
    bool is_gated = diff->desc.has_gate && !change->is_below_floor &&
                    (new_row->first->kind != GPULAP_KIND_CPU || diff->desc.old_row);
    if (evidence->old_runs.count && evidence->new_runs.count) {
        judge(diff, evidence, is_gated, change);
    } else if (is_gated && (evidence->old_runs.count || evidence->new_runs.count || diff->desc.old_row)) {
        change->gate = new_row->is_lost && !evidence->new_runs.count ? GPULAP_GATE_FAIL : GPULAP_GATE_CANT_TELL;
    }
}

typedef struct totals {
    gpulap_conditions conditions;
    uint32_t clock_count;
    bool is_partial;
    double error;
    gpulap_runs whole;
    gpulap_runs per_frame;
} totals;

/* The root mean square of the rows' spreads, weighted by their shares. */
static double unrest_of(const gpulap_profile *run)
{
    double squares = 0;
    double weight = 0;
    for (uint32_t i = 0; i < run->row_count; i++) {
        const gpulap_profile_row *row = &run->rows[i];
        if (row->median_ns > 0 && row->spread >= 0) {
            squares += row->share * row->spread * row->spread;
            weight += row->share;
        }
    }
    return weight > 0 ? sqrt(squares / weight) : unknown_call_spread;
}

static void add_conditions(totals *sums, const gpulap_profile *run, const gpulap_profile *first)
{
    gpulap_conditions *conditions = &sums->conditions;
    conditions->runs++;
    conditions->unrest += (unrest_of(run) - conditions->unrest) / conditions->runs;
    conditions->throttled_runs += run->was_throttled;
    if (run->clock_mhz > 0) {
        conditions->clock_mhz += (run->clock_mhz - conditions->clock_mhz) / ++sums->clock_count;
        conditions->memory_mhz += (run->memory_mhz - conditions->memory_mhz) / sums->clock_count;
    }
    if (run->detail != first->detail || strcmp(run->driver, first->driver) != 0) {
        conditions->odd_run = run;
    }
}

static totals add_up(const gpulap_profiles *profiles, const gpulap_profile *first)
{
    totals sums = {0};
    for (uint32_t i = 0; first && i < profiles->count; i++) {
        const gpulap_profile *run = &profiles->items[i];
        if (strcmp(run->device, first->device) != 0) {
            continue;
        }
        add_conditions(&sums, run, first);
        sums.is_partial |= run->is_partial;
        sums.error = fmax(sums.error, run->busy_error);
        if (run->busy_ns > 0) {
            gpulap_runs_add(&sums.whole, run->busy_ns);
        }
        if (run->busy_per_frame_ns > 0) {
            gpulap_runs_add(&sums.per_frame, run->busy_per_frame_ns);
        }
    }
    return sums;
}

/* The total is as uncertain as its rows, by their shares. */
static double total_error(const gpulap_side *side, const totals *sums)
{
    double error = sums->error;
    for (uint32_t i = 1; i < side->row_count; i++) {
        error = fmax(error, fmin(side->rows[i].share, 1) * call_error(&side->rows[i]));
    }
    return error;
}

/* A second of a GPU-bound program has as much busy time however slow the program is. Submits count too: at that
 * level of detail they are all there is. */
static bool has_same_calls(const gpulap_device_diff *device)
{
    for (uint32_t i = 1; i < device->old_side.row_count; i++) {
        const gpulap_side_row *row = &device->old_side.rows[i];
        const gpulap_side_row *partner = row->match ? &device->new_side.rows[row->partner] : NULL;
        if (partner && row->share >= GPULAP_DIFF_FLOOR && gpulap_calls_differ(row->calls, partner->calls)) {
            return false;
        }
    }
    return true;
}

static void judge_total(const gpulap_diff *diff, gpulap_device_diff *device, const totals *old_sums,
                        const totals *new_sums)
{
    gpulap_evidence_desc evidence = {
        .old_runs = device->is_per_frame ? old_sums->per_frame : old_sums->whole,
        .new_runs = device->is_per_frame ? new_sums->per_frame : new_sums->whole,
        .assumed_spread =
            hypot(is_software(device) ? software_spread : gpu_spread,
                  fmax(total_error(&device->old_side, old_sums), total_error(&device->new_side, new_sums))),
        .least_spread = mean_spread,
        .may_drift = !diff->is_interleaved,
        .least_drift = least_drift(device),
        .risk = risk_of(diff),
    };
    gpulap_change *total = &device->total;
    total->share = 1;
    take_times(&evidence, total);
    device->has_unlike_stretches =
        !device->is_per_frame && (old_sums->is_partial || new_sums->is_partial) && !has_same_calls(device);
    if (evidence.old_runs.count && evidence.new_runs.count && !device->has_unlike_stretches) {
        judge(diff, &evidence, diff->desc.has_gate, total);
    } else if (diff->desc.has_gate) {
        /* A device that the new side lacks is lost data. */
        total->gate = device->new_profile || !evidence.old_runs.count ? GPULAP_GATE_CANT_TELL : GPULAP_GATE_FAIL;
    }
}

void gpulap_verdicts_give(const gpulap_diff *diff, gpulap_device_diff *device)
{
    totals old_sums = add_up(diff->old_profiles, device->old_profile);
    totals new_sums = add_up(diff->new_profiles, device->new_profile);
    device->old_conditions = old_sums.conditions;
    device->new_conditions = new_sums.conditions;
    device->is_per_frame =
        old_sums.per_frame.count == old_sums.conditions.runs && new_sums.per_frame.count == new_sums.conditions.runs;
    if (diff->desc.old_row) {
        device->total = (gpulap_change){.is_below_floor = true};
    } else {
        judge_total(diff, device, &old_sums, &new_sums);
    }
    for (uint32_t i = 0; i < device->change_count; i++) {
        judge_row(diff, device, &device->changes[i]);
    }
}
