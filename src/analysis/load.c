/* Busy and idle time of queues and physical devices, and the cost of their timestamps. */
#include "analysis/state.h"

#include "capture/ticks.h"

#include <stdlib.h>

static const gpulap_load unknown_load = {GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS, false};

static const gpulap_queue_state *state_of(const gpulap_analysis *analysis, const gpulap_queue_info *info)
{
    return info->index < analysis->queue_capacity ? analysis->queues[info->index] : NULL;
}

static const gpulap_stream_state *stream_of(const gpulap_analysis *analysis, const gpulap_queue_info *info)
{
    static const gpulap_stream_state unseen = {0};
    uint32_t index = info->device->stream->index;
    return index < analysis->stream_capacity ? &analysis->streams[index] : &unseen;
}

static uint32_t device_index(gpulap_summary *summary, const gpulap_device_info *info)
{
    for (uint32_t i = 0; i < summary->device_count; i++) {
        if (gpulap_is_same_device(summary->devices[i].info, info)) {
            return i;
        }
    }
    summary->devices[summary->device_count].info = info;
    return summary->device_count++;
}

static gpulap_load queue_load(const gpulap_analysis *analysis, const gpulap_queue_info *info)
{
    const gpulap_queue_state *state = state_of(analysis, info);
    if (!state || !state->was_busy || gpulap_clock_is_wrong(info)) {
        return unknown_load;
    }
    const gpulap_stream_state *stream = stream_of(analysis, info);
    int64_t idle_ticks = state->extent_ticks.end - state->extent_ticks.begin - state->busy.total;
    int64_t framed_ticks = gpulap_tally_up_to(&state->busy_ticks, stream->last_frame);
    return (gpulap_load){
        .busy_ns = gpulap_ticks_to_ns(state->busy.total, info->period_ns),
        .idle_ns = gpulap_ticks_to_ns(gpulap_max(idle_ticks, 0), info->period_ns),
        .busy_per_frame_ns = gpulap_mean_ns(gpulap_ticks_to_ns(framed_ticks, info->period_ns), stream->frames),
        .is_approximate = state->busy.is_approximate,
    };
}

static void summarize_queue(gpulap_queue_summary *queue, const gpulap_analysis *analysis)
{
    const gpulap_queue_info *info = queue->info;
    const gpulap_queue_state *state = state_of(analysis, info);
    queue->load = queue_load(analysis, info);
    queue->resolution_ns = info->resolution_ticks && info->period_ns > 0
                               ? gpulap_round((double)info->resolution_ticks * info->period_ns)
                               : GPULAP_UNKNOWN_NS;
    queue->stamps = info->stamps;
    if (state) {
        queue->implausible = state->implausible;
        queue->clock_unaligned = state->clock_unaligned;
        if (queue->counts.requested < state->spans) {
            double share = (double)queue->counts.requested / (double)state->spans;
            queue->stamps = (uint64_t)gpulap_round((double)info->stamps * share);
        }
    }
    bool is_measured = info->stamp_cost_ns >= 0 && !gpulap_clock_is_wrong(info);
    queue->stamps_cost_ns = is_measured ? gpulap_round((double)queue->stamps * info->stamp_cost_ns) : GPULAP_UNKNOWN_NS;
}

/* What the queues of one physical device add up to. */
typedef struct queue_totals {
    const gpulap_queue_summary *busiest;
    const gpulap_cover *busy_ns;
    uint32_t busy_queues;
    int64_t sum_ns;
    gpulap_interval extent_ns;
    int64_t framed_ns;
    uint64_t frames;
    bool is_approximate;
} queue_totals;

static bool is_first_of_its_stream(const gpulap_summary *summary, const gpulap_queue_summary *queue)
{
    for (const gpulap_queue_summary *other = summary->queues; other != queue; other++) {
        if (other->device == queue->device && other->load.busy_ns >= 0 &&
            other->info->device->stream == queue->info->device->stream) {
            return false;
        }
    }
    return true;
}

static void add_queue(queue_totals *totals, const gpulap_summary *summary, const gpulap_analysis *analysis,
                      const gpulap_queue_summary *queue)
{
    const gpulap_queue_state *state = state_of(analysis, queue->info);
    if (!state || queue->load.busy_ns < 0) {
        /* A wrong clock is found too late to keep its spans out of the device's union. */
        totals->is_approximate |= state && state->was_busy;
        return;
    }
    if (!totals->busy_queues++) {
        totals->extent_ns = state->extent_ns;
        totals->busiest = queue;
    }
    totals->extent_ns.begin = gpulap_min(totals->extent_ns.begin, state->extent_ns.begin);
    totals->extent_ns.end = gpulap_max(totals->extent_ns.end, state->extent_ns.end);
    totals->busiest = queue->load.busy_ns > totals->busiest->load.busy_ns ? queue : totals->busiest;
    totals->busy_ns = &analysis->devices[state->device].busy_ns;
    totals->is_approximate |= totals->busy_ns->is_approximate || queue->clock_unaligned;
    gpulap_add_time(&totals->sum_ns, queue->load.busy_ns);

    const gpulap_stream_state *stream = stream_of(analysis, queue->info);
    if (stream->frames) {
        gpulap_add_time(&totals->framed_ns, gpulap_tally_up_to(&state->device_busy_ns, stream->last_frame));
        totals->frames += is_first_of_its_stream(summary, queue) ? stream->frames : 0;
    }
}

static gpulap_load device_load(const queue_totals *totals)
{
    if (totals->busy_queues <= 1) {
        return totals->busiest ? totals->busiest->load : unknown_load;
    }
    int64_t busy_ns = gpulap_bound_union(totals->busy_ns->total, totals->busiest->load.busy_ns, totals->sum_ns);
    return (gpulap_load){
        .busy_ns = busy_ns,
        .idle_ns = gpulap_max(totals->extent_ns.end - totals->extent_ns.begin - busy_ns, 0),
        .busy_per_frame_ns = gpulap_mean_ns(gpulap_min(totals->framed_ns, busy_ns), totals->frames),
        .is_approximate = totals->is_approximate,
    };
}

static void summarize_device(gpulap_summary *summary, const gpulap_analysis *analysis, uint32_t index)
{
    gpulap_device_summary *device = &summary->devices[index];
    queue_totals totals = {0};
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        if (summary->queues[i].device == index) {
            device->active_queues += summary->queues[i].counts.requested != 0;
            add_queue(&totals, summary, analysis, &summary->queues[i]);
        }
    }
    device->load = device_load(&totals);
    if (device->load.busy_ns >= 0) {
        gpulap_add_time(&summary->busy_ns, device->load.busy_ns);
    }
}

static void add_up_stamps(gpulap_summary *summary)
{
    bool is_measured = true;
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        const gpulap_queue_summary *queue = &summary->queues[i];
        if (queue->stamps) {
            summary->stamps += queue->stamps;
            is_measured &= queue->stamps_cost_ns >= 0;
            gpulap_add_time(&summary->stamps_cost_ns, queue->stamps_cost_ns);
        }
    }
    if (!is_measured || !summary->stamps) {
        summary->stamps_cost_ns = GPULAP_UNKNOWN_NS;
    }
}

bool gpulap_summarize_load(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    const gpulap_capture_info *capture = &summary->capture;
    summary->devices = calloc((size_t)capture->device_count + 1, sizeof *summary->devices);
    summary->queues = calloc((size_t)capture->queue_count + 1, sizeof *summary->queues);
    if (!summary->devices || !summary->queues) {
        return false;
    }
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        if (analysis->cells[i]->queue) {
            gpulap_counts_add_cell(&summary->queues[analysis->cells[i]->queue->index].counts, analysis->cells[i]);
        }
    }
    summary->queue_count = capture->queue_count;
    for (uint32_t i = 0; i < capture->queue_count; i++) {
        summary->queues[i].info = capture->queues[i];
        summary->queues[i].device = device_index(summary, capture->queues[i]->device);
        summarize_queue(&summary->queues[i], analysis);
    }
    if (!summary->device_count && analysis->cell_count) {
        summary->device_count = 1;
    }
    summary->busy_ns = GPULAP_UNKNOWN_NS;
    for (uint32_t i = 0; i < summary->device_count; i++) {
        summarize_device(summary, analysis, i);
    }
    add_up_stamps(summary);
    return true;
}
