/* One row's figures, from the cells that belong to it. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/ticks.h"

#include <math.h>
#include <string.h>

/* A first call is slow if it takes this many times the p95 of the later ones, and if that matters at all. */
#define SLOW_FIRST_FACTOR 3
#define SLOW_FIRST_MIN_NS 20000
#define SLOW_FIRST_MIN_CALLS 3

/* Sums of scaled ticks stay fractional until the end, so that they are rounded once. */
typedef struct sums {
    double total_ns;
    double self_ns;
    double busy_ns;
    double framed_ns;
    double step_ns;
    bool self_is_unknown;
    bool has_framed_time;
    uint64_t frames;
    int64_t framed_calls;
    int64_t first_submit_ns;
    gpulap_histogram durations_ns;
    gpulap_guess unseen_ns;
    gpulap_guess framed_unseen_ns;
} sums;

static void add_workload(gpulap_row *row, const gpulap_cell *cell, const gpulap_cell *first)
{
    gpulap_workload repeated = cell->first_workload;
    uint64_t repeats = cell->counts.requested - (cell->others ? cell->others->count : 0);
    for (int amount = 0; amount < GPULAP_AMOUNT_CAPACITY; amount++) {
        if (amount < GPULAP_AMOUNT_GRID_X || amount > GPULAP_AMOUNT_GRID_Z) {
            repeated.amounts[amount] *= repeats;
        }
    }
    gpulap_workload_add(&row->workload, &repeated);
    if (cell->others) {
        gpulap_workload_add(&row->workload, &cell->others->sum);
    }
    row->workload_varies |= cell->others || memcmp(&cell->first_workload, &first->first_workload, sizeof repeated) != 0;
    if (memcmp(row->workgroup_size, cell->path->site->workgroup_size, sizeof row->workgroup_size) != 0) {
        memset(row->workgroup_size, 0, sizeof row->workgroup_size);
    }
    const gpulap_site_info *site = cell->path->site;
    row->registers = site->registers == row->registers ? row->registers : 0;
    row->shared_bytes = site->registers && site->shared_bytes == row->shared_bytes ? row->shared_bytes : -1;
}

static bool add_members(gpulap_row *row, gpulap_index_map *places, const gpulap_cell *cell)
{
    for (uint32_t i = 0; i < cell->member_count; i++) {
        const gpulap_member *member = &cell->members[i];
        uint64_t key = gpulap_path_key(member->path);
        uint32_t place = gpulap_index_map_add(places, key, row->member_count);
        if (place == GPULAP_NO_INDEX) {
            return false;
        }
        if (place == row->member_count) {
            if (!GPULAP_RESERVE(row->members, row->member_capacity, place + 1)) {
                return false;
            }
            row->members[row->member_count++] = (gpulap_row_member){.path = member->path, .key = key};
        }
        row->members[place].count += member->count;
    }
    return true;
}

static bool is_inside_itself(const gpulap_path_info *path)
{
    for (const gpulap_path_info *outer = path->parent; outer; outer = outer->parent) {
        if (outer->site == path->site) {
            return true;
        }
    }
    return false;
}

static bool add_times(gpulap_row *row, sums *sum, const gpulap_cell *cell, const gpulap_stream_state *stream, bool flat)
{
    if (!cell->durations_ns.count || gpulap_clock_is_wrong(cell->queue)) {
        return true;
    }
    double period_ns = cell->queue->period_ns;
    sum->total_ns += (double)cell->ticks.total * period_ns;
    sum->self_ns += (double)cell->self_ticks * period_ns;
    sum->self_is_unknown |= cell->self_is_unknown;
    if (!flat || !is_inside_itself(cell->path)) {
        sum->busy_ns += (double)(cell->ticks.total - cell->idle_ticks) * period_ns;
    }
    if (stream->frames) {
        sum->framed_ns += (double)gpulap_tally_framed(&cell->ticks, &stream->whole_frames) * period_ns;
        sum->has_framed_time = true;
    }
    gpulap_other_workloads others = cell->others ? *cell->others : (gpulap_other_workloads){0};
    gpulap_rates_add(&others.rates, &cell->first_workload, cell->durations_ns.count - others.timed_count,
                     cell->ticks.total - others.ticks);
    gpulap_rates_merge(&row->rates, &others.rates, period_ns);
    gpulap_launches_add(&row->launches, &cell->launches);
    sum->step_ns = fmax(sum->step_ns, (double)cell->queue->resolution_ticks * period_ns);
    if (!sum->durations_ns.count || cell->first_submit_ns < sum->first_submit_ns) {
        sum->first_submit_ns = cell->first_submit_ns;
        row->first_ns = cell->first_ns;
    }
    return gpulap_histogram_merge(&sum->durations_ns, &cell->durations_ns);
}

/* Cells of one stream may have been in the same submissions. */
static void add_unseen(gpulap_row *row, sums *sum, const gpulap_cell *cell, const gpulap_stream_state *stream,
                       bool is_independent)
{
    if (!cell->sampling || !cell->sampling->skipped.total || gpulap_clock_is_wrong(cell->queue)) {
        return;
    }
    const gpulap_sample *sample = &cell->sampling->sample;
    const gpulap_tally *skipped = &cell->sampling->skipped;
    double period_ns = cell->queue->period_ns;
    double framed = gpulap_ratio(gpulap_tally_framed(skipped, &stream->whole_frames), skipped->total);
    row->is_sampled = true;
    gpulap_guess_add(&sum->unseen_ns, gpulap_sample_guess(sample, period_ns), is_independent);
    gpulap_guess_add(&sum->framed_unseen_ns, gpulap_sample_guess(sample, period_ns * framed), is_independent);
}

static void set_estimates(gpulap_row *row, const sums *sum)
{
    row->estimated_total = gpulap_estimate_of(sum->total_ns, sum->unseen_ns);
    if (row->estimated_total.value_ns >= 0) {
        row->mean_ns = gpulap_mean_ns(row->estimated_total.value_ns,
                                      sum->durations_ns.count + row->counts.untimed[GPULAP_UNTIMED_SAMPLED_OUT]);
    }
    if (sum->has_framed_time) {
        gpulap_estimate framed = gpulap_estimate_of(sum->framed_ns, sum->framed_unseen_ns);
        row->estimated_per_frame =
            (gpulap_estimate){gpulap_mean_ns(framed.value_ns, sum->frames), gpulap_mean_ns(framed.low_ns, sum->frames),
                              gpulap_mean_ns(framed.high_ns, sum->frames)};
        row->per_frame_ns = row->estimated_per_frame.value_ns;
    }
}

static void find_slow_first_call(gpulap_row *row, const gpulap_histogram *durations_ns)
{
    uint64_t later_count = durations_ns->count - 1;
    if (durations_ns->count >= SLOW_FIRST_MIN_CALLS && row->first_ns >= SLOW_FIRST_MIN_NS &&
        (uint64_t)row->first_ns / SLOW_FIRST_FACTOR >= gpulap_histogram_p95(durations_ns, later_count)) {
        row->has_slow_first_call = true;
        row->later_mean_ns = gpulap_mean_ns(gpulap_max(row->total_ns - row->first_ns, 0), later_count);
    }
}

static void set_times(gpulap_row *row, const sums *sum)
{
    const gpulap_histogram *durations_ns = &sum->durations_ns;
    gpulap_kind kind = row->site->kind;
    row->total_ns = gpulap_round(sum->total_ns);
    row->self_ns = sum->self_is_unknown ? GPULAP_UNKNOWN_NS : gpulap_round(sum->self_ns);
    row->busy_ns = kind == GPULAP_KIND_CPU || kind == GPULAP_KIND_TAG ? GPULAP_UNKNOWN_NS : gpulap_round(sum->busy_ns);
    row->mean_ns = gpulap_mean_ns(row->total_ns, durations_ns->count);
    if (sum->has_framed_time) {
        row->per_frame_ns = gpulap_mean_ns(gpulap_round(sum->framed_ns), sum->frames);
    }
    /* A reading's error has a standard deviation of half a step at most, and averages out, because work does not start
     * in time with the counter. Quantiles would only show the steps. */
    if (gpulap_is_below_resolution(kind, row->mean_ns, sum->step_ns)) {
        row->flags |= GPULAP_FLAG_BELOW_RESOLUTION;
        row->mean_error_ns = gpulap_round(ceil(sum->step_ns / sqrt((double)durations_ns->count)));
        row->is_unranked = row->mean_ns <= row->mean_error_ns;
        row->rates = row->is_unranked ? (gpulap_rates){0} : row->rates;
        row->first_ns = GPULAP_UNKNOWN_NS;
        return;
    }
    row->median_ns = (int64_t)gpulap_histogram_median(durations_ns);
    row->p95_ns = (int64_t)gpulap_histogram_p95(durations_ns, durations_ns->count);
    row->min_ns = (int64_t)durations_ns->min;
    row->max_ns = (int64_t)durations_ns->max;
    find_slow_first_call(row, durations_ns);
}

static void set_unknown(gpulap_row *row)
{
    row->total_ns = row->self_ns = row->busy_ns = row->per_frame_ns = GPULAP_UNKNOWN_NS;
    row->mean_ns = row->mean_error_ns = row->first_ns = row->later_mean_ns = GPULAP_UNKNOWN_NS;
    row->median_ns = row->p95_ns = row->min_ns = row->max_ns = GPULAP_UNKNOWN_NS;
    row->estimated_total = row->estimated_per_frame = GPULAP_NO_ESTIMATE;
    row->share_interval[0] = row->share_interval[1] = -1;
    memcpy(row->workgroup_size, row->site->workgroup_size, sizeof row->workgroup_size);
    row->registers = row->site->registers;
    row->shared_bytes = row->registers ? (int64_t)row->site->shared_bytes : -1;
}

bool gpulap_row_compute(gpulap_row *row, const gpulap_analysis *analysis, const gpulap_cell *const *cells,
                        uint32_t cell_count, bool flat)
{
    set_unknown(row);
    row->workload.unknown = cell_count ? 0 : UINT64_MAX;
    sums sum = {0};
    gpulap_index_map member_places = {0};
    bool has_memory = true;
    for (uint32_t i = 0; i < cell_count && has_memory; i++) {
        const gpulap_cell *cell = cells[i];
        const gpulap_stream_state *stream = &analysis->streams[cell->stream->index];
        gpulap_counts_add_cell(&row->counts, cell);
        row->flags |= cell->flags;
        row->shorter_than_child += cell->shorter_than_child;
        if (stream->frames) {
            sum.frames += !i || cells[i - 1]->stream != cell->stream ? stream->frames : 0;
            gpulap_add_time(&sum.framed_calls, gpulap_tally_framed(&cell->calls, &stream->whole_frames));
        }
        add_workload(row, cell, cells[0]);
        add_unseen(row, &sum, cell, stream, !i || cells[i - 1]->stream != cell->stream);
        has_memory = add_members(row, &member_places, cell) && add_times(row, &sum, cell, stream, flat);
    }
    row->flags |= row->counts.excluded ? GPULAP_FLAG_IMPLAUSIBLE : 0;
    row->calls_per_frame = gpulap_ratio(sum.framed_calls, (int64_t)sum.frames);
    if (has_memory && sum.durations_ns.count) {
        set_times(row, &sum);
        if (row->is_sampled) {
            set_estimates(row, &sum);
        }
    }
    gpulap_histogram_free(&sum.durations_ns);
    gpulap_index_map_free(&member_places);
    return has_memory;
}
