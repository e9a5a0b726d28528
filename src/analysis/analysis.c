/* Takes in events: times go to cells and to the busy unions, and the rest to the file that keeps it. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/format.h"
#include "capture/ticks.h"

#include <stdlib.h>
#include <string.h>

#define QUEUE_STRETCHES 65536
/* A submit span holds all of its batch, so joining these seldom loses anything. */
#define BATCH_STRETCHES 4096
/* Streams write their chunks up to a few hundred milliseconds apart, and that much must stay in full detail. */
#define DEVICE_STRETCHES 524288
/* After a longer gap, the program had nothing to do rather than too much. */
#define LONGEST_WAIT_NS 100000000

gpulap_analysis *gpulap_analysis_create(const gpulap_analysis_desc *desc)
{
    gpulap_analysis *analysis = calloc(1, sizeof *analysis);
    if (analysis) {
        analysis->desc = *desc;
    }
    return analysis;
}

static void free_queue(gpulap_queue_state *queue)
{
    if (!queue) {
        return;
    }
    if (queue->sampling) {
        gpulap_index_map_free(&queue->sampling->repeats.by_workload);
        free(queue->sampling->repeats.items);
        free(queue->sampling);
    }
    gpulap_cover_free(&queue->busy);
    gpulap_cover_free(&queue->batch);
    gpulap_histogram_free(&queue->waits_ns);
    free(queue->extents);
    free(queue);
}

void gpulap_analysis_destroy(gpulap_analysis *analysis)
{
    if (!analysis) {
        return;
    }
    gpulap_cells_free(analysis);
    gpulap_families_free(analysis);
    for (uint32_t i = 0; i < analysis->queue_capacity; i++) {
        free_queue(analysis->queues[i]);
    }
    for (uint32_t i = 0; i < analysis->device_count; i++) {
        gpulap_cover_free(&analysis->devices[i].busy_ns);
    }
    for (uint32_t i = 0; i < analysis->note_count; i++) {
        free(analysis->notes[i].id);
    }
    for (uint32_t i = 0; i < analysis->stream_capacity; i++) {
        gpulap_histogram_free(&analysis->streams[i].frame_times_ns);
        free(analysis->streams[i].whole_frames.earlier);
        free(analysis->streams[i].lent_frames.earlier);
        free(analysis->streams[i].windows);
    }
    gpulap_instants_free(analysis);
    gpulap_loans_free(analysis);
    free(analysis->streams);
    free(analysis->queues);
    free(analysis->devices);
    gpulap_index_map_free(&analysis->device_by_key);
    free(analysis);
}

static uint32_t device_state(gpulap_analysis *analysis, const gpulap_device_info *info)
{
    bool is_shared = gpulap_has_uuid(info) && !gpulap_is_library(info->stream);
    uint64_t key = is_shared ? gpulap_uuid_key(info) : gpulap_key_join(0, info->index);
    uint32_t index = GPULAP_RESERVE(analysis->devices, analysis->device_capacity, analysis->device_count + 1)
                         ? gpulap_index_map_add(&analysis->device_by_key, key, analysis->device_count)
                         : GPULAP_NO_INDEX;
    if (index == analysis->device_count) {
        analysis->devices[analysis->device_count++] = (gpulap_device_state){info, {.limit = DEVICE_STRETCHES}};
    }
    return index;
}

static gpulap_queue_state *queue_state(gpulap_analysis *analysis, const gpulap_queue_info *info)
{
    if (!GPULAP_RESERVE(analysis->queues, analysis->queue_capacity, (size_t)info->index + 1)) {
        return NULL;
    }
    if (!analysis->queues[info->index]) {
        uint32_t device = device_state(analysis, info->device);
        gpulap_queue_state *queue = device == GPULAP_NO_INDEX ? NULL : calloc(1, sizeof *queue);
        if (queue) {
            queue->device = device;
            queue->stretch = INT64_MIN;
            queue->busy.limit = QUEUE_STRETCHES;
            queue->batch.limit = BATCH_STRETCHES;
        }
        analysis->queues[info->index] = queue;
    }
    return analysis->queues[info->index];
}

static void extend(gpulap_interval *extent, gpulap_interval part)
{
    *extent = (gpulap_interval){gpulap_min(extent->begin, part.begin), gpulap_max(extent->end, part.end)};
}

static bool add_to_extent(gpulap_queue_state *queue, gpulap_interval ticks, gpulap_interval host_ns, int64_t submit_ns)
{
    if (!queue->was_busy || queue->extents[queue->extent_count - 1].stretch != queue->stretch) {
        if (!GPULAP_RESERVE(queue->extents, queue->extent_capacity, (size_t)queue->extent_count + 1)) {
            return false;
        }
        queue->extents[queue->extent_count++] = (gpulap_extent){queue->stretch, ticks, host_ns};
        queue->was_busy = true;
    }
    gpulap_extent *extent = &queue->extents[queue->extent_count - 1];
    int64_t wait_ns = gpulap_min(gpulap_clamp_time(submit_ns), host_ns.begin) - extent->host_ns.end;
    extend(&extent->ticks, ticks);
    extend(&extent->host_ns, host_ns);
    return wait_ns <= 0 || wait_ns > LONGEST_WAIT_NS || gpulap_histogram_add(&queue->waits_ns, (uint64_t)wait_ns);
}

static inline bool add_to_union(gpulap_cover *cover, gpulap_interval interval, gpulap_tally *tally,
                                const gpulap_whole_frames *frames, uint64_t frame)
{
    int64_t before = cover->total;
    bool has_memory = gpulap_cover_add(cover, interval);
    gpulap_tally_add(tally, frames, frame, gpulap_max(cover->total - before, 0));
    return has_memory;
}

static bool add_busy_time(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                          gpulap_placed_span *placed)
{
    const gpulap_whole_frames *frames = &analysis->streams[span->stream->index].whole_frames;
    gpulap_interval host_ns = gpulap_host_interval(span->start_ns, span->end_ns);
    return add_to_extent(queue, placed->ticks, host_ns, span->submit_ns) && gpulap_batch_add(&queue->batch, placed) &&
           add_to_union(&queue->busy, placed->ticks, &queue->busy_ticks, frames, span->frame) &&
           add_to_union(&analysis->devices[queue->device].busy_ns, host_ns, &queue->device_busy_ns, frames,
                        span->frame);
}

/* Values out of order are a driver's way of leaving them out. */
static void add_launch(gpulap_launches *launches, const gpulap_span *span)
{
    const gpulap_queue_info *queue = span->queue;
    int64_t held_ticks = gpulap_ticks_between(span->queued_ticks, span->flushed_ticks, queue->valid_bits);
    int64_t waiting_ticks = gpulap_ticks_between(span->flushed_ticks, span->begin_ticks, queue->valid_bits);
    if (span->queued_ticks && held_ticks >= 0 && waiting_ticks >= 0) {
        gpulap_launches_add(launches, &(gpulap_launches){1, (double)held_ticks * queue->period_ns,
                                                         (double)waiting_ticks * queue->period_ns});
    }
}

static bool add_duration(gpulap_cell *cell, const gpulap_whole_frames *frames, const gpulap_span *span,
                         const gpulap_placed_span *placed)
{
    int64_t duration_ns = gpulap_max(gpulap_clamp_time(span->duration_ns), 0);
    if (!cell->durations_ns.count || span->submit_ns < cell->first_submit_ns) {
        cell->first_submit_ns = span->submit_ns;
        cell->first_ns = duration_ns;
    }
    gpulap_tally_add(&cell->ticks, frames, span->frame, placed->ticks.end - placed->ticks.begin);
    gpulap_add_known_time(&cell->self_ticks, gpulap_max(placed->self_ticks, 0));
    gpulap_peaks_add(&cell->peaks, span->frame, gpulap_max(placed->self_ticks, 0));
    gpulap_add_known_time(&cell->idle_ticks, placed->idle_ticks);
    cell->self_is_unknown |= placed->self_ticks < 0 || placed->has_untimed_child;
    if (cell->latest_is_other) {
        cell->others->timed_count++;
        gpulap_add_time(&cell->others->ticks, placed->ticks.end - placed->ticks.begin);
        gpulap_rates_add(&cell->others->rates, span->workload, 1, placed->ticks.end - placed->ticks.begin);
    }
    if (span->has_queue_ticks) {
        add_launch(&cell->launches, span);
    }
    return gpulap_histogram_add(&cell->durations_ns, (uint64_t)duration_ns);
}

static bool place_span(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span)
{
    bool is_tag = queue && span->path->site->kind == GPULAP_KIND_TAG;
    if (!gpulap_is_in_range(analysis, span->frame)) {
        if (is_tag) {
            queue->last_tag = NULL;
        }
        return gpulap_nest(analysis, queue, span, &(gpulap_placed_span){0});
    }
    gpulap_cell *cell = gpulap_cell_count_span(analysis, span);
    if (!cell) {
        return false;
    }
    gpulap_histogram_prefetch(&cell->durations_ns, (uint64_t)span->duration_ns);
    gpulap_placed_span placed = gpulap_span_place(span, &cell->flags);
    bool is_timed = span->timing == GPULAP_TIMED;
    const gpulap_stream_state *stream = &analysis->streams[span->stream->index];
    if (queue && (queue->sampling || span->timing == GPULAP_UNTIMED_SAMPLED_OUT) &&
        !gpulap_sampling_enter(stream, queue, cell, span)) {
        return false;
    }
    if (span->timing == GPULAP_UNTIMED_UNFINISHED || span->timing == GPULAP_UNTIMED_DEVICE_LOST) {
        gpulap_pending_add(analysis, span);
    }
    if (is_timed && queue) {
        queue->implausible += !placed.is_counted;
        queue->implausible_parents += !placed.is_counted && (span->link || span->flags & GPULAP_FLAG_DERIVED);
        queue->clock_unaligned += (span->flags & GPULAP_FLAG_CLOCK_UNALIGNED) != 0;
    }
    if (!gpulap_nest(analysis, queue, span, &placed) ||
        (is_tag && !gpulap_instants_add_tag(analysis, queue, span, &placed))) {
        return false;
    }
    if (!queue || !placed.is_counted) {
        cell->counts.excluded += is_timed;
        cell->shorter_than_child += placed.is_shorter_than_child;
        return true;
    }
    int64_t busy_before = queue->busy.total;
    return (!gpulap_is_busy_time(&placed) || add_busy_time(analysis, queue, span, &placed)) &&
           add_duration(cell, &stream->whole_frames, span, &placed) &&
           (!queue->sampling || gpulap_sampling_add(queue, cell, span, &placed, queue->busy.total - busy_before));
}

static void follow_stretch(const gpulap_stream_state *stream, gpulap_queue_state *queue, const gpulap_span *span)
{
    int64_t stretch = gpulap_stretch_of(stream, queue, span);
    if (stretch > queue->stretch) {
        queue->stretch = stretch;
        queue->last_tag = NULL;
        gpulap_cover_clear(&queue->batch);
    }
}

static bool add_span(gpulap_analysis *analysis, const gpulap_span *span)
{
    gpulap_stream_state *stream = &analysis->streams[span->stream->index];
    stream->last_submit_ns = stream->has_spans ? gpulap_max(stream->last_submit_ns, span->submit_ns) : span->submit_ns;
    stream->has_spans = stream->has_spans_since_gap = true;
    stream->last_span_frame = span->frame > stream->last_span_frame ? span->frame : stream->last_span_frame;
    gpulap_span renumbered;
    if (stream->loan) {
        renumbered = *span;
        renumbered.frame = gpulap_frame_at(analysis, span->stream, span->frame, span->submit_ns);
        span = &renumbered;
    }
    if (!span->queue) {
        return place_span(analysis, NULL, span);
    }
    gpulap_queue_state *queue = queue_state(analysis, span->queue);
    if (queue && (stream->window_count || stream->gaps)) {
        follow_stretch(stream, queue, span);
    }
    if (!queue || !place_span(analysis, queue, span)) {
        return false;
    }
    queue->spans++;
    if (span->path->site->kind == GPULAP_KIND_SUBMIT) {
        gpulap_cover_clear(&queue->batch);
    }
    return true;
}

static bool add_mark(gpulap_analysis *analysis, const gpulap_mark *mark)
{
    if (!mark->site) {
        return gpulap_timeline_add_frame(analysis, mark);
    }
    if (strcmp(mark->site->api, GPULAP_OWN_API) == 0) {
        return gpulap_stretches_add_edge(&analysis->streams[mark->stream->index], mark);
    }
    return !gpulap_is_in_range(analysis, gpulap_frame_at(analysis, mark->stream, mark->frame, mark->host_ns)) ||
           gpulap_instants_add_mark(analysis, mark);
}

static bool add_note(gpulap_analysis *analysis, const gpulap_note *note)
{
    analysis->has_uncounted_loss |= strcmp(note->id, GPULAP_NOTE_UNCOUNTED_LOSS) == 0;
    analysis->has_kernel_filter |= strcmp(note->id, "kernel_filter") == 0;
    for (uint32_t i = 0; i < analysis->note_count; i++) {
        if (strcmp(analysis->notes[i].id, note->id) == 0 && strcmp(analysis->notes[i].message, note->message) == 0) {
            analysis->notes[i].stream = note->stream;
            return true;
        }
    }
    if (analysis->note_count == GPULAP_MAX_NOTES) {
        analysis->notes_dropped++;
        return true;
    }
    size_t id_bytes = strlen(note->id) + 1;
    size_t message_bytes = strlen(note->message) + 1;
    char *copy = malloc(id_bytes + message_bytes);
    if (!copy) {
        return false;
    }
    memcpy(copy, note->id, id_bytes);
    memcpy(copy + id_bytes, note->message, message_bytes);
    analysis->notes[analysis->note_count++] = (gpulap_kept_note){copy, copy + id_bytes, note->stream};
    return true;
}

static inline bool know_stream(gpulap_analysis *analysis, const gpulap_stream_info *stream)
{
    if (!GPULAP_RESERVE(analysis->streams, analysis->stream_capacity, (size_t)stream->index + 1)) {
        return false;
    }
    gpulap_stream_state *state = &analysis->streams[stream->index];
    state->is_linear = state->is_linear || !stream->is_ring;
    if (!state->is_linear && stream->gaps != state->gaps) {
        gpulap_stretches_pass_gap(analysis, stream);
    }
    return true;
}

bool gpulap_analysis_add(gpulap_analysis *analysis, const gpulap_event *event)
{
    if (event->span) {
        return know_stream(analysis, event->span->stream) && add_span(analysis, event->span);
    }
    if (event->mark) {
        return know_stream(analysis, event->mark->stream) && add_mark(analysis, event->mark);
    }
    return !event->note || add_note(analysis, event->note);
}

gpulap_status gpulap_analysis_read(gpulap_analysis *analysis, gpulap_reader *reader)
{
    for (;;) {
        const gpulap_event *event = NULL;
        gpulap_status status = gpulap_reader_next(reader, &event);
        if (status != GPULAP_OK) {
            return status == GPULAP_END ? GPULAP_OK : status;
        }
        if (!gpulap_analysis_add(analysis, event)) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
}
