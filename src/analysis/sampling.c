/* Recordings under a budget: keeps the samples of cells and queues, and makes estimates of them.
 *
 * Whatever a queue ran before its first sampled-out span stands only for itself. That holds the first submission, which
 * is timed for certain and is often slow. */
#include "analysis/state.h"

#include "capture/ticks.h"

#include <math.h>
#include <stdlib.h>

/* With fewer coarse batches, those timed in detail must help to stand for the untimed ones. */
#define FEW_BATCHES 8

static void close_batch(gpulap_queue_sampling *sampling, int64_t busy_ticks)
{
    if (sampling->unit_is_skipped) {
        gpulap_sample_skip(&sampling->batches);
        gpulap_sample_skip(&sampling->coarse_batches);
    } else if (busy_ticks > sampling->busy_ticks_before_unit) {
        gpulap_sample_add(&sampling->batches, sampling->unit, (double)(busy_ticks - sampling->busy_ticks_before_unit),
                          sampling->end_ticks);
    }
    sampling->busy_ticks_before_unit = busy_ticks;
    sampling->unit_is_skipped = false;
    sampling->unit_spans = 0;
    sampling->unit++;
}

bool gpulap_sampling_enter(const gpulap_stream_state *stream, gpulap_queue_state *queue, gpulap_cell *cell,
                           const gpulap_span *span)
{
    if (!queue->sampling && (queue->sampling = calloc(1, sizeof *queue->sampling))) {
        queue->sampling->busy_ticks_before_unit = queue->busy.total;
    }
    if (!queue->sampling || (!cell->sampling && !(cell->sampling = calloc(1, sizeof *cell->sampling)))) {
        return false;
    }
    /* A label has the submit time of its first work, and comes after its last. */
    gpulap_queue_sampling *sampling = queue->sampling;
    bool is_label = span->flags & GPULAP_FLAG_DERIVED || span->path->site->kind == GPULAP_KIND_TAG;
    if (!is_label && span->submit_ns > sampling->unit_submit_ns) {
        close_batch(sampling, queue->busy.total);
        sampling->unit_submit_ns = span->submit_ns;
    }
    if (span->timing == GPULAP_UNTIMED_SAMPLED_OUT) {
        gpulap_sample_skip(&cell->sampling->sample);
        gpulap_tally_add(&cell->sampling->skipped, &stream->whole_frames, span->frame, 1);
        sampling->unit_is_skipped = true;
    }
    return true;
}

bool gpulap_sampling_add(gpulap_queue_state *queue, gpulap_cell *cell, const gpulap_span *span,
                         const gpulap_placed_span *placed, int64_t added_busy_ticks)
{
    gpulap_queue_sampling *sampling = queue->sampling;
    double ticks = (double)(placed->ticks.end - placed->ticks.begin);
    sampling->end_ticks = (double)placed->ticks.end;
    gpulap_sample_add(&cell->sampling->sample, sampling->unit, ticks, sampling->end_ticks);
    cell->sampling->ticks += ticks;
    if (placed->kind != GPULAP_KIND_SUBMIT) {
        cell->sampling->busy_ticks += (double)added_busy_ticks;
        if (gpulap_is_busy_time(placed)) {
            sampling->has_joint_units |= sampling->unit_spans++ > 0;
            sampling->work_spans++;
            sampling->work_ticks += (double)added_busy_ticks;
            sampling->work_ticks_squared += (double)added_busy_ticks * (double)added_busy_ticks;
        }
        return true;
    }
    sampling->has_batches = true;
    sampling->around_work_ticks += span->flags & GPULAP_FLAG_COARSE ? 0 : (double)added_busy_ticks;
    sampling->unit_is_skipped = false;
    if (span->flags & GPULAP_FLAG_COARSE) {
        cell->self_is_unknown = true;
        gpulap_sample_add(&sampling->coarse_batches, sampling->unit,
                          (double)(queue->busy.total - sampling->busy_ticks_before_unit), sampling->end_ticks);
    }
    close_batch(sampling, queue->busy.total);
    return gpulap_slowdown_add(&sampling->repeats, span, ticks);
}

gpulap_estimate gpulap_estimate_of(double seen_ns, gpulap_guess unseen_ns)
{
    gpulap_estimate estimate = GPULAP_NO_ESTIMATE;
    if (unseen_ns.lacks_amount) {
        return estimate;
    }
    estimate.value_ns = gpulap_round(seen_ns + unseen_ns.amount);
    if (!unseen_ns.lacks_margin) {
        /* Times are skewed, and never negative: the interval reaches further up than down. */
        double ratio = unseen_ns.amount > 0 ? unseen_ns.margin / unseen_ns.amount : 0;
        estimate.low_ns = gpulap_round(seen_ns + unseen_ns.amount * exp(-ratio));
        estimate.high_ns = gpulap_round(seen_ns + unseen_ns.amount * (1 + ratio + fmin(ratio * ratio, ratio)));
    }
    return estimate;
}

/* The busy time that a cell's untimed spans would have added. With too few of its own, the queue's stand in. */
static gpulap_guess unseen_work_ticks(const gpulap_queue_sampling *queue, const gpulap_cell *cell)
{
    const gpulap_cell_sampling *own = cell->sampling;
    gpulap_guess guess = gpulap_sample_guess(&own->sample, own->ticks > 0 ? own->busy_ticks / own->ticks : 0);
    if (cell->path->site->kind == GPULAP_KIND_SCOPE && guess.amount == 0) {
        return (gpulap_guess){0};
    }
    if (!guess.lacks_margin || queue->work_spans < 2) {
        return guess;
    }
    double count = (double)queue->work_spans;
    double mean = queue->work_ticks / count;
    double deviation = sqrt(fmax(queue->work_ticks_squared / count - mean * mean, 0) * count / (count - 1));
    double skipped = (double)own->skipped.total;
    return (gpulap_guess){.amount = guess.lacks_amount ? mean * skipped : guess.amount,
                          .margin = gpulap_student_95(queue->work_spans - 1) * deviation * skipped};
}

typedef struct queue_guesses {
    gpulap_guess work_ticks;
    double skipped;
    double framed_skipped;
} queue_guesses;

static gpulap_guess scaled(gpulap_guess guess, double factor)
{
    guess.amount *= factor;
    guess.margin *= factor;
    return guess;
}

/* What the queues of one table add up to. */
typedef struct device_guesses {
    bool is_sampled;
    double sum_ns;
    gpulap_guess busy_ns;
    gpulap_guess per_frame_ns;
    double seen_whole_ns;
    gpulap_guess whole_ns;
} device_guesses;

static void estimate_queue(gpulap_queue_summary *queue, const gpulap_analysis *analysis, const queue_guesses *cells,
                           device_guesses *device)
{
    const gpulap_queue_state *state = gpulap_queue_state_of(analysis, queue->info);
    double seen_ns = (double)gpulap_max(queue->load.busy_ns, 0);
    device->sum_ns += seen_ns;
    if (!state || !state->sampling || gpulap_clock_is_wrong(queue->info) || queue->info->device->is_host) {
        device->seen_whole_ns += seen_ns;
        return;
    }
    gpulap_queue_sampling sampling = *state->sampling;
    close_batch(&sampling, state->busy.total);
    double period_ns = queue->info->period_ns;
    gpulap_guess work_ns = scaled(cells->work_ticks, period_ns);
    const gpulap_sample *batches =
        sampling.coarse_batches.units >= FEW_BATCHES ? &sampling.coarse_batches : &sampling.batches;
    gpulap_guess busy_ns = sampling.has_batches ? gpulap_sample_guess(batches, period_ns) : work_ns;
    uint64_t frames = gpulap_stream_state_of(analysis, queue->info->device->stream)->frames;
    gpulap_guess per_frame_ns =
        scaled(busy_ns, frames && cells->skipped > 0 ? cells->framed_skipped / cells->skipped / (double)frames : 0);
    queue->load.is_sampled = device->is_sampled = true;
    queue->load.idle_ns = GPULAP_UNKNOWN_NS;
    queue->load.estimated_busy = gpulap_estimate_of(seen_ns, busy_ns);
    if (queue->load.busy_per_frame_ns >= 0) {
        queue->load.estimated_per_frame = gpulap_estimate_of((double)queue->load.busy_per_frame_ns, per_frame_ns);
        queue->load.busy_per_frame_ns = queue->load.estimated_per_frame.value_ns;
    }
    gpulap_guess_add(&device->busy_ns, busy_ns, true);
    gpulap_guess_add(&device->per_frame_ns, per_frame_ns, true);
    /* Shares are of the rows' own estimates, so that they add up, whatever the stamps cost. */
    if (sampling.work_ticks > 0) {
        device->seen_whole_ns += seen_ns - sampling.repeats.coarse_ticks * period_ns;
        gpulap_guess_add(&device->whole_ns, scaled(work_ns, 1 + sampling.around_work_ticks / sampling.work_ticks),
                         true);
    } else {
        device->seen_whole_ns += seen_ns;
        gpulap_guess_add(&device->whole_ns, busy_ns, true);
    }
}

static void estimate_device(gpulap_summary *summary, const gpulap_analysis *analysis, const queue_guesses *cells,
                            uint32_t index, gpulap_guess *unseen_ns)
{
    gpulap_device_summary *device = &summary->devices[index];
    device_guesses views[2] = {0}; /* by whether it is seen twice */
    for (uint32_t i = device->first_queue; i != GPULAP_NO_INDEX; i = summary->queues[i].next_on_device) {
        estimate_queue(&summary->queues[i], analysis, &cells[i], &views[summary->queues[i].is_seen_twice]);
    }
    for (int is_library = 0; is_library < 2; is_library++) {
        const device_guesses *view = &views[is_library && device->second_sighting];
        if (view->is_sampled) {
            device->estimated_whole[is_library] = gpulap_estimate_of(fmax(view->seen_whole_ns, 0), view->whole_ns);
            device->whole_ns[is_library] = device->estimated_whole[is_library].value_ns;
        }
    }
    gpulap_load *load = &device->load;
    if (views[0].is_sampled) {
        /* Untimed work is taken to overlap between queues as much as the timed work did. */
        double kept = views[0].sum_ns > 0 ? fmin((double)load->busy_ns / views[0].sum_ns, 1) : 1;
        load->is_sampled = true;
        load->is_approximate |= device->active_queues > 1;
        load->idle_ns = GPULAP_UNKNOWN_NS;
        load->estimated_busy = gpulap_estimate_of((double)gpulap_max(load->busy_ns, 0), scaled(views[0].busy_ns, kept));
        if (load->busy_per_frame_ns >= 0) {
            load->estimated_per_frame =
                gpulap_estimate_of((double)load->busy_per_frame_ns, scaled(views[0].per_frame_ns, kept));
            load->busy_per_frame_ns = load->estimated_per_frame.value_ns;
        }
        gpulap_guess_add(unseen_ns, scaled(views[0].busy_ns, kept), true);
    }
    summary->is_sampled |= views[0].is_sampled || views[1].is_sampled;
}

bool gpulap_summarize_sampling(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    queue_guesses *cells = calloc((size_t)summary->queue_count + 1, sizeof *cells);
    if (!cells) {
        return false;
    }
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        const gpulap_cell *cell = analysis->cells[i];
        if (cell->sampling) {
            const gpulap_queue_state *queue = analysis->queues[cell->queue->index];
            queue_guesses *sums = &cells[cell->queue->index];
            sums->skipped += (double)cell->sampling->skipped.total;
            sums->framed_skipped += (double)gpulap_tally_framed(&cell->sampling->skipped,
                                                                &analysis->streams[cell->stream->index].whole_frames);
            if (cell->path->site->kind != GPULAP_KIND_SUBMIT && cell->path->site->kind != GPULAP_KIND_TAG) {
                gpulap_guess_add(&sums->work_ticks, unseen_work_ticks(queue->sampling, cell),
                                 !queue->sampling->has_joint_units);
            }
        }
    }
    gpulap_guess unseen_ns = {0};
    for (uint32_t i = 0; i < summary->gpu_count; i++) {
        estimate_device(summary, analysis, cells, i, &unseen_ns);
    }
    free(cells);
    summary->estimated_busy = summary->is_sampled
                                  ? gpulap_estimate_of((double)gpulap_max(summary->busy_ns, 0), unseen_ns)
                                  : GPULAP_NO_ESTIMATE;
    gpulap_summarize_slowdown(summary, analysis);
    return true;
}

static double margin_of(const gpulap_estimate *estimate)
{
    return (double)(estimate->high_ns - estimate->low_ns) / 2;
}

void gpulap_row_estimate_share(gpulap_row *row, const gpulap_device_summary *device, int64_t children_ns)
{
    /* Labels are seldom timed from end to end, and then have holes. Their work is known better. */
    bool is_label = row->site->kind == GPULAP_KIND_SCOPE && children_ns > 0 &&
                    (row->flags & GPULAP_FLAG_DERIVED || row->estimated_total.value_ns < 0);
    const gpulap_estimate *whole = row->site->kind == GPULAP_KIND_SUBMIT ? &device->load.estimated_busy
                                                                         : &device->estimated_whole[row->is_library];
    int64_t own_ns =
        row->is_unranked || row->site->kind == GPULAP_KIND_TAG ? GPULAP_UNKNOWN_NS : row->estimated_total.value_ns;
    int64_t busy_ns = is_label ? children_ns : own_ns;
    row->weight_ns = busy_ns >= 0 ? busy_ns : gpulap_max(children_ns, row->busy_ns);
    row->share = gpulap_ratio(busy_ns, whole->value_ns);
    row->share = row->flags & GPULAP_FLAG_OVERLAPPED ? row->share : fmin(row->share, 1);
    if (row->share >= 0 && row->estimated_total.low_ns >= 0 && whole->low_ns >= 0) {
        /* The row is part of the whole, so its own error moves both. */
        double own = margin_of(&row->estimated_total);
        double others = sqrt(fmax(margin_of(whole) * margin_of(whole) - own * own, 0));
        double margin = hypot((1 - row->share) * own, row->share * others) / (double)whole->value_ns;
        row->share_interval[0] = fmax(row->share - margin, 0);
        row->share_interval[1] = fmin(row->share + margin, fmax(row->share, 1));
    }
}
