/* Builds a summary step by step, and the figures that belong to the whole capture. */
#include "analysis/state.h"

#include <stdlib.h>

uint64_t gpulap_counts_untimed(const gpulap_counts *counts)
{
    uint64_t untimed = 0;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        untimed += counts->untimed[reason];
    }
    return untimed;
}

void gpulap_counts_add_cell(gpulap_counts *counts, const gpulap_cell *cell)
{
    counts->requested += cell->counts.requested;
    counts->timed += cell->counts.timed;
    counts->excluded += gpulap_clock_is_wrong(cell->queue) ? cell->counts.timed : cell->counts.excluded;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        counts->untimed[reason] += cell->counts.untimed[reason];
    }
}

int64_t gpulap_mean_ns(int64_t total_ns, uint64_t count)
{
    return total_ns >= 0 && count ? (int64_t)(((uint64_t)total_ns + count / 2) / count) : GPULAP_UNKNOWN_NS;
}

bool gpulap_summary_has_detail(const gpulap_summary *summary, gpulap_detail detail)
{
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        if (summary->capture.streams[i]->requested && summary->capture.streams[i]->detail == detail) {
            return true;
        }
    }
    return false;
}

static void count_spans(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        gpulap_counts_add_cell(&summary->counts, analysis->cells[i]);
    }
    /* The whole capture has the producers' own count of requests, which a range of frames cannot have. */
    bool is_whole = !summary->desc.first_frame && !summary->desc.last_frame;
    if (is_whole) {
        summary->counts.requested = 0;
    }
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *stream = summary->capture.streams[i];
        summary->counts.requested += is_whole ? stream->requested : 0;
        for (unsigned timing = 1; timing < GPULAP_TIMING_CAPACITY; timing++) {
            uint64_t *lost =
                is_whole ? &summary->counts.untimed[gpulap_reason_index(timing)] : &summary->lost_outside_range;
            *lost += stream->missing[timing];
        }
    }
}

static void count_frames(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->stream_capacity; i++) {
        summary->frames += analysis->streams[i].frames;
        if (analysis->streams[i].last_frame > summary->last_frame) {
            summary->last_frame = analysis->streams[i].last_frame;
        }
    }
    const gpulap_histogram *times = &analysis->frame_times_ns;
    summary->frame_times = (gpulap_frame_times){
        .count = times->count,
        .mean_ns = gpulap_mean_ns(analysis->frame_time_sum_ns, times->count),
        .median_ns = times->count ? (int64_t)gpulap_histogram_median(times) : GPULAP_UNKNOWN_NS,
        .p95_ns = times->count ? (int64_t)gpulap_histogram_p95(times, times->count) : GPULAP_UNKNOWN_NS,
        .max_ns = times->count ? (int64_t)times->max : GPULAP_UNKNOWN_NS,
        .slowest_frame = analysis->slowest_frame,
    };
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
    count_frames(summary, analysis);
    if (!gpulap_summarize_load(summary, analysis) || !gpulap_summarize_rows(summary, analysis) ||
        !gpulap_summarize_findings(summary, analysis)) {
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
    free(summary->devices);
    free(summary->queues);
    free(summary->rows);
    free(summary->findings);
    free(summary);
}
