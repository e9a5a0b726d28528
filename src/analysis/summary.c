/* Builds a summary step by step, and the figures that belong to the whole capture. */
#include "analysis/state.h"

#include <stdlib.h>
#include <string.h>

uint64_t gpulap_counts_untimed(const gpulap_counts *counts)
{
    uint64_t untimed = 0;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        untimed += counts->untimed[reason];
    }
    return untimed;
}

static void add_counts(gpulap_counts *total, const gpulap_counts *part)
{
    total->requested += part->requested;
    total->timed += part->timed;
    total->excluded += part->excluded;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        total->untimed[reason] += part->untimed[reason];
    }
}

void gpulap_counts_add_cell(gpulap_counts *counts, const gpulap_cell *cell)
{
    add_counts(counts, &cell->counts);
    counts->excluded += gpulap_clock_is_wrong(cell->queue) ? cell->counts.timed - cell->counts.excluded : 0;
}

int64_t gpulap_mean_ns(int64_t total_ns, uint64_t count)
{
    return total_ns >= 0 && count ? (int64_t)(((uint64_t)total_ns + count / 2) / count) : GPULAP_UNKNOWN_NS;
}

gpulap_times gpulap_times_of(const gpulap_histogram *durations_ns, int64_t total_ns)
{
    uint64_t count = durations_ns->count;
    return (gpulap_times){
        .count = count,
        .total_ns = count ? total_ns : GPULAP_UNKNOWN_NS,
        .min_ns = count ? (int64_t)durations_ns->min : GPULAP_UNKNOWN_NS,
        .mean_ns = gpulap_mean_ns(total_ns, count),
        .median_ns = count ? (int64_t)gpulap_histogram_median(durations_ns) : GPULAP_UNKNOWN_NS,
        .p95_ns = count ? (int64_t)gpulap_histogram_p95(durations_ns, count) : GPULAP_UNKNOWN_NS,
        .max_ns = count ? (int64_t)durations_ns->max : GPULAP_UNKNOWN_NS,
    };
}

void gpulap_launches_add(gpulap_launches *total, const gpulap_launches *part)
{
    total->count += part->count;
    total->queued_to_flushed_ns += part->queued_to_flushed_ns;
    total->flushed_to_start_ns += part->flushed_to_start_ns;
}

bool gpulap_has_detail_levels(const gpulap_device_info *device)
{
    return !gpulap_is_library(device->stream) && strcmp(device->api, "vulkan") == 0;
}

bool gpulap_summary_has_detail(const gpulap_summary *summary, gpulap_detail detail)
{
    for (uint32_t i = 0; i < summary->capture.device_count; i++) {
        const gpulap_device_info *device = summary->capture.devices[i];
        if (gpulap_has_detail_levels(device) && device->stream->requested && device->stream->detail == detail) {
            return true;
        }
    }
    return false;
}

static void count_spans(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        const gpulap_cell *cell = analysis->cells[i];
        gpulap_counts_add_cell(&summary->view_counts[gpulap_is_library(cell->stream)], cell);
    }
    /* The whole capture has the producers' own count of requests, which a range of frames cannot have. */
    bool is_whole = !summary->desc.first_frame && !summary->desc.last_frame;
    if (is_whole) {
        summary->view_counts[0].requested = summary->view_counts[1].requested = 0;
    }
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *stream = summary->capture.streams[i];
        gpulap_counts *counts = &summary->view_counts[gpulap_is_library(stream)];
        counts->requested += is_whole ? stream->requested : 0;
        for (unsigned timing = 1; timing < GPULAP_TIMING_CAPACITY; timing++) {
            uint64_t *lost = is_whole ? &counts->untimed[gpulap_reason_index(timing)] : &summary->lost_outside_range;
            *lost += stream->missing[timing];
        }
    }
    add_counts(&summary->counts, &summary->view_counts[0]);
    add_counts(&summary->counts, &summary->view_counts[1]);
    summary->has_unknown_losses = !summary->capture.complete || analysis->has_uncounted_loss;
}

gpulap_summary *gpulap_summary_create(const gpulap_analysis *analysis, const gpulap_capture_info *capture, bool flat)
{
    gpulap_summary *summary = calloc(1, sizeof *summary);
    if (!summary) {
        return NULL;
    }
    summary->capture = *capture;
    summary->desc = analysis->desc;
    summary->is_flat = flat;
    count_spans(summary, analysis);
    if (!gpulap_summarize_frames(summary, analysis) || !gpulap_summarize_stretches(summary, analysis) ||
        !gpulap_summarize_devices(summary, analysis) || !gpulap_summarize_load(summary, analysis) ||
        !gpulap_summarize_sampling(summary, analysis) || !gpulap_summarize_rows(summary, analysis) ||
        !gpulap_summarize_instants(summary, analysis) || !gpulap_summarize_findings(summary, analysis)) {
        gpulap_summary_destroy(summary);
        return NULL;
    }
    return summary;
}

void gpulap_summary_destroy(gpulap_summary *summary)
{
    if (!summary) {
        return;
    }
    for (uint32_t i = 0; i < summary->row_count; i++) {
        free(summary->rows[i].members);
    }
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        free(summary->findings[i].message);
    }
    free(summary->recorded.frame_runs);
    free(summary->lead_streams);
    free(summary->first_queues);
    free(summary->tag_steps);
    free(summary->devices);
    free(summary->queues);
    free(summary->rows);
    free(summary->cell_rows);
    free(summary->findings);
    free(summary);
}
