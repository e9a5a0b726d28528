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

static double risk_of(const gpulap_diff *diff)
{
    double tests = (double)(diff->test_count ? diff->test_count : 1) * (diff->desc.looks ? diff->desc.looks : 1);
    return (1 - GPULAP_DIFF_CONFIDENCE) / tests;
}

static gpulap_verdict verdict_of(const gpulap_ratio_interval *interval, double margin)
{
    if (interval->low > 1 && interval->ratio >= 1 + least_change) {
        return GPULAP_VERDICT_SLOWER;
    }
    if (interval->high < 1 && interval->ratio <= 1 / (1 + least_change)) {
        return GPULAP_VERDICT_FASTER;
    }
    margin = fmax(margin, least_change);
    return interval->high <= 1 + margin && interval->low >= 1 / (1 + margin) ? GPULAP_VERDICT_SAME
                                                                             : GPULAP_VERDICT_CANT_TELL;
}

static void judge(const gpulap_diff *diff, const gpulap_evidence_desc *evidence, bool is_gated, gpulap_change *change)
{
    change->old_ns = evidence->old_runs.count ? exp(evidence->old_runs.mean) : -1;
    change->new_ns = evidence->new_runs.count ? exp(evidence->new_runs.mean) : -1;
    change->has_ratio = evidence->old_runs.count && evidence->new_runs.count;
    is_gated = is_gated && diff->desc.has_gate;
    if (!change->has_ratio) {
        change->verdict = GPULAP_VERDICT_CANT_TELL;
        /* What had a time and has none now is lost data. */
        change->gate =
            !is_gated ? GPULAP_GATE_NONE : (evidence->old_runs.count ? GPULAP_GATE_FAIL : GPULAP_GATE_CANT_TELL);
        return;
    }
    change->interval = gpulap_ratio_estimate(evidence);
    change->verdict = verdict_of(&change->interval, diff->desc.margin);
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
        change->runs_needed = gpulap_runs_needed(evidence, fmax(size, log(limit) - size));
    }
}

static double call_error(const gpulap_side_row *row)
{
    return hypot((row->spread < 0 ? unknown_call_spread : row->spread) / sqrt(fmax(row->samples, 1)), row->error);
}

void gpulap_verdict_of_row(const gpulap_diff *diff, const gpulap_device_diff *device, gpulap_change *change)
{
    static const gpulap_side_row absent;
    const gpulap_side_row *old_row = change->old_row ? change->old_row : &absent;
    const gpulap_side_row *new_row = change->new_row ? change->new_row : &absent;
    change->is_median = old_row->medians.count == old_row->run_count && new_row->medians.count == new_row->run_count;
    gpulap_evidence_desc evidence = {
        .old_runs = change->is_median ? old_row->medians : old_row->means,
        .new_runs = change->is_median ? new_row->medians : new_row->means,
        .assumed_spread =
            hypot(is_software(device) ? software_spread : gpu_spread, fmax(call_error(old_row), call_error(new_row))),
        .least_spread = fmax(change->is_median ? median_spread : mean_spread, fmax(old_row->error, new_row->error)),
        .risk = risk_of(diff),
    };
    bool is_gated = change->old_row && change->new_row && !change->is_below_floor &&
                    (new_row->first->kind != GPULAP_KIND_CPU || diff->desc.old_row);
    judge(diff, &evidence, is_gated, change);
    if (!change->old_row || !change->new_row) {
        change->verdict = change->old_row ? GPULAP_VERDICT_REMOVED : GPULAP_VERDICT_ADDED;
    }
}

typedef struct totals {
    uint32_t run_count;
    uint32_t throttled_count;
    uint32_t clock_count;
    double clock_mhz;
    gpulap_runs whole;
    gpulap_runs per_frame;
} totals;

static totals add_up(const gpulap_diff *diff, const gpulap_profiles *profiles, const gpulap_profile *model)
{
    totals sums = {0};
    for (uint32_t i = 0; model && i < profiles->count; i++) {
        const gpulap_profile *run = &profiles->items[i];
        if (!diff->pairs_any_devices && strcmp(run->device, model->device) != 0) {
            continue;
        }
        sums.run_count++;
        sums.throttled_count += run->was_throttled;
        if (run->clock_mhz > 0) {
            sums.clock_mhz += (run->clock_mhz - sums.clock_mhz) / ++sums.clock_count;
        }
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
static double total_error(const gpulap_side *side)
{
    double error = 0;
    for (uint32_t i = 1; i < side->row_count; i++) {
        error = fmax(error, fmin(side->rows[i].share, 1) * call_error(&side->rows[i]));
    }
    return error;
}

void gpulap_verdict_of_total(const gpulap_diff *diff, gpulap_device_diff *device)
{
    totals old_sums = add_up(diff, diff->old_profiles, device->old_profile);
    totals new_sums = add_up(diff, diff->new_profiles, device->new_profile);
    device->old_runs = old_sums.run_count;
    device->new_runs = new_sums.run_count;
    device->old_clock_mhz = old_sums.clock_mhz;
    device->new_clock_mhz = new_sums.clock_mhz;
    device->old_throttled_runs = old_sums.throttled_count;
    device->new_throttled_runs = new_sums.throttled_count;
    device->is_per_frame =
        old_sums.per_frame.count == old_sums.run_count && new_sums.per_frame.count == new_sums.run_count;
    if (diff->desc.old_row) {
        device->total = (gpulap_change){.is_below_floor = true};
        return;
    }
    gpulap_evidence_desc evidence = {
        .old_runs = device->is_per_frame ? old_sums.per_frame : old_sums.whole,
        .new_runs = device->is_per_frame ? new_sums.per_frame : new_sums.whole,
        .assumed_spread = hypot(is_software(device) ? software_spread : gpu_spread,
                                fmax(total_error(&device->old_side), total_error(&device->new_side))),
        .least_spread = mean_spread,
        .risk = risk_of(diff),
    };
    device->total.share = 1;
    judge(diff, &evidence, true, &device->total);
}
