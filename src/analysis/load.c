/* Busy and idle time of queues and physical devices, and the cost of their timestamps. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/ticks.h"

#include <stdlib.h>
#include <string.h>

static gpulap_load load_of(int64_t busy_ns, int64_t idle_ns, int64_t busy_per_frame_ns, bool is_approximate)
{
    return (gpulap_load){busy_ns,           idle_ns, busy_per_frame_ns, is_approximate, false, GPULAP_NO_ESTIMATE,
                         GPULAP_NO_ESTIMATE};
}

static gpulap_load unknown_load(void)
{
    return load_of(GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS, GPULAP_UNKNOWN_NS, false);
}

static gpulap_load queue_load(const gpulap_analysis *analysis, const gpulap_queue_info *info)
{
    const gpulap_queue_state *state = gpulap_queue_state_of(analysis, info);
    if (!state || !state->was_busy || gpulap_clock_is_wrong(info)) {
        return unknown_load();
    }
    const gpulap_stream_state *stream = gpulap_stream_state_of(analysis, info->device->stream);
    /* A queue's extents are in order already. */
    int64_t idle_ticks = gpulap_extents_length(state->extents, state->extent_count, true) - state->busy.total;
    int64_t framed_ticks = gpulap_tally_framed(&state->busy_ticks, &stream->whole_frames);
    bool knows_idle = !state->has_unseen_work && !analysis->has_kernel_filter;
    return load_of(gpulap_ticks_to_ns(state->busy.total, info->period_ns),
                   knows_idle ? gpulap_ticks_to_ns(gpulap_max(idle_ticks, 0), info->period_ns) : GPULAP_UNKNOWN_NS,
                   gpulap_mean_ns(gpulap_ticks_to_ns(framed_ticks, info->period_ns), stream->frames),
                   state->busy.is_approximate);
}

static void summarize_queue(gpulap_queue_summary *queue, const gpulap_analysis *analysis)
{
    const gpulap_queue_info *info = queue->info;
    const gpulap_queue_state *state = gpulap_queue_state_of(analysis, info);
    queue->load = queue_load(analysis, info);
    queue->resolution_ns = info->resolution_ticks && info->period_ns > 0
                               ? gpulap_round((double)info->resolution_ticks * info->period_ns)
                               : GPULAP_UNKNOWN_NS;
    queue->stamps = info->device->is_host ? 0 : info->stamps;
    if (state) {
        queue->implausible = state->implausible;
        queue->implausible_parents = state->implausible_parents;
        queue->clock_unaligned = state->clock_unaligned;
        /* A ring counts the stamps of what it dropped too. */
        const gpulap_stream_info *stream = info->device->stream;
        if (queue->counts.requested < state->spans || (stream->overwritten && state->spans)) {
            double share = (double)queue->counts.requested / (double)state->spans;
            share *= 1 - (double)stream->overwritten / ((double)stream->overwritten + (double)stream->requested + 1e-9);
            queue->stamps = (uint64_t)gpulap_round((double)queue->stamps * share);
        }
    }
    bool is_measured = info->stamp_cost_ns >= 0 && !gpulap_clock_is_wrong(info);
    queue->stamps_cost_ns = is_measured ? gpulap_round((double)queue->stamps * info->stamp_cost_ns) : GPULAP_UNKNOWN_NS;
}

/* What the queues of one physical device add up to. */
typedef struct queue_totals {
    uint32_t device;
    bool is_library; /* of the library's queues alone; otherwise of all, but those seen twice */
    const gpulap_queue_summary *busiest;
    uint32_t busy_queues;
    int64_t sum_ns;
    gpulap_extent *extents;
    uint32_t extent_count;
    uint32_t extent_capacity;
    bool lacks_idle;
    const gpulap_cover *busy_ns; /* the one union that they were added to, or `merged_ns` */
    gpulap_cover merged_ns;
    int64_t unmerged_ns;
    double framed_ns;
    uint64_t frames;
    bool is_approximate;
    gpulap_index_map leads;  /* whose frames are counted */
    gpulap_index_map unions; /* that are added */
} queue_totals;

static bool is_chosen(const queue_totals *totals, const gpulap_queue_summary *queue)
{
    return totals->is_library ? gpulap_is_library(queue->info->device->stream) : !queue->is_seen_twice;
}

static uint32_t lead_of(const gpulap_summary *summary, const gpulap_queue_summary *queue)
{
    return summary->lead_streams[queue->info->device->stream->index];
}

/* Sets `is_new` to whether no earlier queue brought this. False without memory. */
static bool bring(gpulap_index_map *brought, uint32_t index, bool *is_new)
{
    uint32_t count = brought->count;
    uint32_t place = gpulap_index_map_add(brought, gpulap_key_join(0, index), count);
    *is_new = place == count;
    return place != GPULAP_NO_INDEX;
}

/* Devices that turned out to be one only at the end were gathered apart. */
static bool add_union(queue_totals *totals, const gpulap_cover *busy_ns)
{
    const gpulap_cover *earlier = totals->busy_ns;
    gpulap_add_time(&totals->unmerged_ns, busy_ns->total);
    totals->is_approximate |= busy_ns->is_approximate;
    totals->busy_ns = earlier ? &totals->merged_ns : busy_ns;
    totals->merged_ns.limit = busy_ns->limit;
    return !earlier || ((earlier == &totals->merged_ns || gpulap_cover_merge(&totals->merged_ns, earlier)) &&
                        gpulap_cover_merge(&totals->merged_ns, busy_ns));
}

static bool add_queue(queue_totals *totals, const gpulap_summary *summary, const gpulap_analysis *analysis,
                      const gpulap_queue_summary *queue)
{
    const gpulap_queue_state *state = gpulap_queue_state_of(analysis, queue->info);
    if (!state || !state->extent_count || queue->load.busy_ns < 0) {
        /* A wrong clock is found too late to keep its spans out of the device's union. */
        totals->is_approximate |= state && state->was_busy;
        return true;
    }
    if (!totals->busy_queues++) {
        totals->busiest = queue;
    }
    if (!GPULAP_RESERVE(totals->extents, totals->extent_capacity, (size_t)totals->extent_count + state->extent_count)) {
        return false;
    }
    memcpy(&totals->extents[totals->extent_count], state->extents, state->extent_count * sizeof *state->extents);
    totals->extent_count += state->extent_count;
    totals->lacks_idle |= queue->load.idle_ns < 0;
    totals->busiest = queue->load.busy_ns > totals->busiest->load.busy_ns ? queue : totals->busiest;
    totals->is_approximate |= queue->clock_unaligned != 0;
    gpulap_add_time(&totals->sum_ns, queue->load.busy_ns);

    bool is_new = false;
    const gpulap_stream_state *stream = gpulap_stream_state_of(analysis, queue->info->device->stream);
    if (stream->frames) {
        if (!bring(&totals->leads, lead_of(summary, queue), &is_new)) {
            return false;
        }
        /* A stream may have recorded only some of its process's frames, and stands for all of them. */
        uint64_t frames = analysis->streams[lead_of(summary, queue)].frames;
        totals->framed_ns += (double)gpulap_tally_framed(&state->device_busy_ns, &stream->whole_frames) *
                             (double)frames / (double)stream->frames;
        totals->frames += is_new ? frames : 0;
    }
    return bring(&totals->unions, state->device, &is_new) &&
           (!is_new || add_union(totals, &analysis->devices[state->device].busy_ns));
}

static gpulap_load device_load(const queue_totals *totals)
{
    if (totals->busy_queues <= 1) {
        return totals->busiest ? totals->busiest->load : unknown_load();
    }
    int64_t busy_ns = gpulap_bound_union(totals->busy_ns->total, totals->busiest->load.busy_ns, totals->sum_ns);
    /* What merging unions found to overlap is taken to be spread evenly over the frames. */
    double kept = totals->unmerged_ns > busy_ns ? gpulap_ratio(busy_ns, totals->unmerged_ns) : 1;
    int64_t idle_ns = gpulap_max(gpulap_extents_length(totals->extents, totals->extent_count, false) - busy_ns, 0);
    return load_of(busy_ns, totals->lacks_idle ? GPULAP_UNKNOWN_NS : idle_ns,
                   gpulap_mean_ns(gpulap_round(totals->framed_ns * kept), totals->frames),
                   totals->is_approximate || totals->merged_ns.is_approximate);
}

static bool find_load(const gpulap_summary *summary, const gpulap_analysis *analysis, queue_totals totals,
                      gpulap_load *load)
{
    bool has_memory = true;
    for (uint32_t i = summary->devices[totals.device].first_queue; i != GPULAP_NO_INDEX && has_memory;
         i = summary->queues[i].next_on_device) {
        has_memory =
            !is_chosen(&totals, &summary->queues[i]) || add_queue(&totals, summary, analysis, &summary->queues[i]);
    }
    *load = has_memory ? device_load(&totals) : unknown_load();
    free(totals.extents);
    gpulap_index_map_free(&totals.leads);
    gpulap_index_map_free(&totals.unions);
    gpulap_cover_free(&totals.merged_ns);
    return has_memory;
}

static bool summarize_gpu(gpulap_summary *summary, const gpulap_analysis *analysis, uint32_t index)
{
    gpulap_device_summary *device = &summary->devices[index];
    const queue_totals whole = {.device = index};
    int64_t queues_busy_ns = 0;
    for (uint32_t i = device->first_queue; i != GPULAP_NO_INDEX; i = summary->queues[i].next_on_device) {
        if (is_chosen(&whole, &summary->queues[i]) && summary->queues[i].counts.requested) {
            device->active_queues++;
            gpulap_add_time(&queues_busy_ns, gpulap_max(summary->queues[i].load.busy_ns, 0));
        }
    }
    if (!find_load(summary, analysis, whole, &device->load)) {
        return false;
    }
    if (device->load.busy_ns >= 0) {
        gpulap_add_time(&summary->busy_ns, device->load.busy_ns);
        device->overlap_ns = gpulap_max(queues_busy_ns - device->load.busy_ns, 0);
    }
    /* A scope's stamps may enclose a wait for the host, so it can be many times longer than the module's busy time. */
    gpulap_load library = device->load;
    bool has_memory = !device->second_sighting ||
                      find_load(summary, analysis, (queue_totals){.device = index, .is_library = true}, &library);
    device->whole_ns[false] = device->load.busy_ns;
    device->whole_ns[true] = library.busy_ns;
    return has_memory;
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
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        if (analysis->cells[i]->queue) {
            gpulap_counts_add_cell(&summary->queues[analysis->cells[i]->queue->index].counts, analysis->cells[i]);
        }
    }
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        summarize_queue(&summary->queues[i], analysis);
    }
    add_up_stamps(summary);
    for (uint32_t i = 0; i <= summary->device_count; i++) {
        summary->devices[i].load = unknown_load();
        summary->devices[i].estimated_whole[false] = summary->devices[i].estimated_whole[true] = GPULAP_NO_ESTIMATE;
        summary->devices[i].whole_ns[false] = summary->devices[i].whole_ns[true] = GPULAP_UNKNOWN_NS;
    }
    summary->busy_ns = GPULAP_UNKNOWN_NS;
    bool has_memory = true;
    for (uint32_t i = 0; i < summary->gpu_count && has_memory; i++) {
        has_memory = summarize_gpu(summary, analysis, i);
    }
    return has_memory;
}
