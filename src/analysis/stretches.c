/* Follows the edges of windows and the gaps of rings, so that no figure reaches across what was not recorded. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/format.h"

#include <stdlib.h>
#include <string.h>

bool gpulap_whole_frames_search(const gpulap_whole_frames *frames, uint64_t frame)
{
    uint32_t low = 0;
    uint32_t high = frames->earlier_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (frames->earlier[middle].last < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < frames->earlier_count && frames->earlier[low].first <= frame;
}

bool gpulap_whole_frames_add(gpulap_whole_frames *frames, uint64_t frame)
{
    if (frames->latest.first && frame != frames->latest.last + 1) {
        if (!GPULAP_RESERVE(frames->earlier, frames->earlier_capacity, (size_t)frames->earlier_count + 1)) {
            return false;
        }
        frames->earlier[frames->earlier_count++] = frames->latest;
        frames->latest.first = 0;
    }
    frames->latest = (gpulap_frame_run){frames->latest.first ? frames->latest.first : frame, frame};
    return true;
}

uint64_t gpulap_whole_frames_cut(gpulap_whole_frames *frames, uint64_t frame)
{
    gpulap_frame_run *run = &frames->latest;
    uint64_t count = 0;
    while (run->first && run->first >= frame) {
        count += run->last - run->first + 1;
        *run = frames->earlier_count ? frames->earlier[--frames->earlier_count] : (gpulap_frame_run){0};
    }
    if (run->first && run->last >= frame) {
        count += run->last - frame + 1;
        run->last = frame - 1;
    }
    return count;
}

static int compare_stretches(const void *a, const void *b)
{
    return GPULAP_COMPARE(((const gpulap_extent *)a)->stretch, ((const gpulap_extent *)b)->stretch);
}

int64_t gpulap_extents_length(gpulap_extent *extents, uint32_t count, bool in_ticks)
{
    qsort(extents, count, sizeof *extents, compare_stretches);
    int64_t length = 0;
    int64_t reached = -GPULAP_TIME_LIMIT;
    for (uint32_t i = 0; i < count;) {
        gpulap_interval joined = {GPULAP_TIME_LIMIT, -GPULAP_TIME_LIMIT};
        for (int64_t stretch = extents[i].stretch; i < count && extents[i].stretch == stretch; i++) {
            gpulap_interval part = in_ticks ? extents[i].ticks : extents[i].host_ns;
            joined = (gpulap_interval){gpulap_min(joined.begin, part.begin), gpulap_max(joined.end, part.end)};
        }
        gpulap_add_time(&length, gpulap_max(joined.end - gpulap_max(joined.begin, reached), 0));
        reached = gpulap_max(reached, joined.end);
    }
    return length;
}

static void close_window(gpulap_stream_state *stream, uint64_t frame, int64_t time_ns)
{
    if (stream->window_count) {
        stream->windows[stream->window_count - 1].end = time_ns;
    }
    bool is_at_frame_end = frame == stream->marks.last_frame + 1 && time_ns <= stream->marks.last_ns;
    if (!is_at_frame_end && !stream->loan && frame > stream->whole_frames.known_up_to) {
        stream->whole_frames.known_up_to = frame;
    }
    stream->has_closed_in_frame = true;
}

bool gpulap_stretches_add_edge(gpulap_stream_state *stream, const gpulap_mark *mark)
{
    int64_t time_ns = gpulap_clamp_time(mark->host_ns);
    if (strcmp(mark->site->name, GPULAP_MARK_WINDOW_CLOSES) == 0) {
        close_window(stream, mark->frame, time_ns);
        return true;
    }
    if (strcmp(mark->site->name, GPULAP_MARK_FRAME_BEGINS) == 0) {
        stream->begun_frame = mark->frame;
        stream->begun_ns = time_ns;
        stream->has_closed_in_frame = false;
    }
    if (strcmp(mark->site->name, GPULAP_MARK_WINDOW_OPENS) != 0) {
        return true;
    }
    if (!GPULAP_RESERVE(stream->windows, stream->window_capacity, (size_t)stream->window_count + 1)) {
        return false;
    }
    stream->has_closed_in_frame &= !stream->window_count || stream->windows[stream->window_count - 1].end != time_ns;
    stream->windows[stream->window_count++] = (gpulap_interval){time_ns, GPULAP_TIME_LIMIT};
    return true;
}

/* The ends of frames are written ahead of their work. So the last frames before a gap lack some of theirs, and so does
 * every frame up to the first that ends after it. */
void gpulap_stretches_pass_gap(gpulap_analysis *analysis, const gpulap_stream_info *info)
{
    gpulap_stream_state *stream = &analysis->streams[info->index];
    stream->gaps = info->gaps;
    stream->gap_end_ns = info->gap_end_ns;
    stream->saved_stretches += stream->has_spans_since_gap;
    if (!stream->loan) {
        if (stream->has_spans_since_gap) {
            stream->frames -= gpulap_whole_frames_cut(&stream->whole_frames, stream->last_span_frame);
        }
        stream->whole_frames.known_up_to = UINT64_MAX;
    }
    stream->has_spans_since_gap = false;
    gpulap_families_drop(analysis, stream);
}

int64_t gpulap_stretch_of(const gpulap_stream_state *stream, gpulap_queue_state *queue, const gpulap_span *span)
{
    /* The edges may be many windows ahead of the work. */
    uint32_t *begun = &queue->windows_begun;
    while (*begun < stream->window_count && stream->windows[*begun].begin <= span->submit_ns) {
        ++*begun;
    }
    int64_t stretch = *begun ? stream->windows[*begun - 1].begin : INT64_MIN;
    queue->has_unseen_work |= *begun > 1 && stream->windows[*begun - 2].end >= span->submit_ns;
    return stream->gaps ? gpulap_max(stretch, stream->gap_end_ns) : stretch;
}

static int compare_runs(const void *a, const void *b)
{
    return GPULAP_COMPARE(((const gpulap_frame_run *)a)->first, ((const gpulap_frame_run *)b)->first);
}

static void join_runs(gpulap_recorded *recorded)
{
    gpulap_frame_run *runs = recorded->frame_runs;
    qsort(runs, recorded->frame_run_count, sizeof *runs, compare_runs);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recorded->frame_run_count; i++) {
        if (!kept || runs[i].first - 1 > runs[kept - 1].last) {
            runs[kept++] = runs[i];
        } else if (runs[i].last > runs[kept - 1].last) {
            runs[kept - 1].last = runs[i].last;
        }
    }
    recorded->frame_run_count = kept;
}

static bool add_runs(gpulap_recorded *recorded, const gpulap_whole_frames *frames)
{
    if (!GPULAP_RESERVE(recorded->frame_runs, recorded->frame_run_capacity,
                        (size_t)recorded->frame_run_count + frames->earlier_count + 1)) {
        return false;
    }
    for (uint32_t i = 0; i < frames->earlier_count; i++) {
        recorded->frame_runs[recorded->frame_run_count++] = frames->earlier[i];
    }
    if (frames->latest.first) {
        recorded->frame_runs[recorded->frame_run_count++] = frames->latest;
    }
    return true;
}

static int compare_windows(const void *a, const void *b)
{
    return GPULAP_COMPARE(((const gpulap_interval *)a)->begin, ((const gpulap_interval *)b)->begin);
}

/* Streams share their windows, and each marks those that it met. One batch can hold several, which open at one time. */
static bool count_windows(gpulap_recorded *recorded, const gpulap_analysis *analysis,
                          const gpulap_capture_info *capture, bool is_library)
{
    gpulap_interval *all = NULL;
    uint32_t count = 0;
    uint32_t capacity = 0;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_state *stream = gpulap_stream_state_of(analysis, capture->streams[i]);
        if (stream->window_count && gpulap_is_library(capture->streams[i]) == is_library) {
            if (!GPULAP_RESERVE(all, capacity, (size_t)count + stream->window_count)) {
                free(all);
                return false;
            }
            memcpy(&all[count], stream->windows, stream->window_count * sizeof *all);
            count += stream->window_count;
            recorded->windows = stream->window_count > recorded->windows ? stream->window_count : recorded->windows;
        }
    }
    uint64_t distinct = count > 0;
    if (all) {
        qsort(all, count, sizeof *all, compare_windows);
        for (uint32_t i = 1; i < count; i++) {
            distinct += all[i].begin != all[i - 1].begin;
        }
    }
    recorded->windows = distinct > recorded->windows ? distinct : recorded->windows;
    free(all);
    return true;
}

static bool has_windows(const gpulap_summary *summary, const gpulap_analysis *analysis, uint32_t stream)
{
    return gpulap_stream_state_of(analysis, summary->capture.streams[stream])->window_count > 0;
}

/* A program's own session may record all frames, while the modules under it keep to a window. */
static bool tells_recorded_frames(const gpulap_summary *summary, const gpulap_analysis *analysis, uint32_t stream)
{
    uint32_t lead = summary->lead_streams[stream];
    if (has_windows(summary, analysis, lead) || lead != stream) {
        return lead == stream || (has_windows(summary, analysis, stream) && !has_windows(summary, analysis, lead));
    }
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        if (summary->lead_streams[i] == lead && has_windows(summary, analysis, i)) {
            return false;
        }
    }
    return true;
}

bool gpulap_summarize_stretches(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    gpulap_recorded *recorded = &summary->recorded;
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *info = summary->capture.streams[i];
        const gpulap_stream_state *stream = gpulap_stream_state_of(analysis, info);
        uint64_t stretches = info->is_ring ? stream->saved_stretches + stream->has_spans_since_gap : 0;
        recorded->is_ring |= info->is_ring;
        recorded->ring_stretches = stretches > recorded->ring_stretches ? stretches : recorded->ring_stretches;
        recorded->overwritten += info->overwritten;
        recorded->frames_run += summary->lead_streams[i] == i ? info->frames : 0;
        if (tells_recorded_frames(summary, analysis, i) &&
            !add_runs(recorded, stream->loan ? &stream->lent_frames : &stream->whole_frames)) {
            return false;
        }
    }
    if (recorded->frame_runs) {
        join_runs(recorded);
    }
    return count_windows(recorded, analysis, &summary->capture, false) &&
           count_windows(recorded, analysis, &summary->capture, true);
}
