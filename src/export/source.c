#include "export/source.h"

#include "analysis/keys.h"
#include "analysis/links.h"
#include "analysis/map.h"
#include "capture/array.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct walker {
    gpulap_source *source;
    gpulap_links links;
    gpulap_index_map row_by_key;
    uint64_t *path_keys;
    uint32_t path_key_capacity;
    uint32_t found_flags; /* what the rules find about the latest span, and about those that are long gone */
} walker;

bool gpulap_source_fail(gpulap_source *source, const char *cause)
{
    if (!*source->failure) {
        snprintf(source->failure, sizeof source->failure, "%s", cause);
    }
    return false;
}

bool gpulap_source_out_of_memory(gpulap_source *source)
{
    return gpulap_source_fail(source, gpulap_status_message(GPULAP_ERROR_OUT_OF_MEMORY));
}

static bool index_rows(walker *walk)
{
    const gpulap_summary *summary = walk->source->summary;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        uint64_t key = gpulap_key_join(summary->rows[i].key, gpulap_row_section(&summary->rows[i]));
        if (gpulap_index_map_add(&walk->row_by_key, key, i) == GPULAP_NO_INDEX) {
            return false;
        }
    }
    return true;
}

static const gpulap_row *row_on(const walker *walk, const gpulap_span *span, uint32_t device)
{
    const gpulap_row place = {.device = device, .is_library = gpulap_is_library(span->stream)};
    uint64_t key = gpulap_key_join(walk->path_keys[span->path->index], gpulap_row_section(&place));
    uint32_t index = gpulap_index_map_get(&walk->row_by_key, key);
    return index == GPULAP_NO_INDEX ? NULL : &walk->source->summary->rows[index];
}

static const gpulap_row *row_of(const walker *walk, const gpulap_span *span)
{
    const gpulap_summary *summary = walk->source->summary;
    gpulap_kind kind = span->path->site->kind;
    if (span->queue) {
        const gpulap_queue_summary *queue = &summary->queues[span->queue->index];
        return queue->is_seen_twice && kind == GPULAP_KIND_SUBMIT ? NULL : row_on(walk, span, queue->device);
    }
    /* Work that was never submitted is filed under a device of its stream, if that has one. */
    uint32_t queue = summary->first_queues[span->stream->index][kind == GPULAP_KIND_CPU];
    if (queue != GPULAP_NO_INDEX) {
        return row_on(walk, span, summary->queues[queue].device);
    }
    return row_on(walk, span, summary->gpu_count ? 0 : summary->device_count - 1);
}

static void set_times(const gpulap_span *span, const gpulap_queue_info *final_queue, gpulap_item *item)
{
    gpulap_interval drawn = gpulap_span_drawn_ns(span);
    item->start_ns = drawn.begin;
    item->end_ns = drawn.end;
    item->duration_ns = span->duration_ns;
    item->duration_ticks = span->duration_ticks;
    item->flags |= gpulap_late_flags(final_queue, item->site->kind, span->duration_ns);
}

static bool describe_span(walker *walk, const gpulap_span *span, gpulap_item *item)
{
    uint32_t path = span->path->index;
    if (!GPULAP_RESERVE(walk->path_keys, walk->path_key_capacity, (size_t)path + 1)) {
        return false;
    }
    walk->path_keys[path] = walk->path_keys[path] ? walk->path_keys[path] : gpulap_path_key(span->path);
    int64_t known_ns = gpulap_span_known_ns(span);
    *item = (gpulap_item){.timing = span->timing,
                          .stream = span->stream,
                          .queue = span->queue,
                          .path = span->path,
                          .site = span->path->site,
                          .row = row_of(walk, span),
                          .members = span->members,
                          .member_count = span->member_count,
                          .flags = span->flags,
                          .frame = span->frame,
                          .submit_ns = span->submit_ns,
                          .start_ns = known_ns,
                          .end_ns = known_ns,
                          .workload = *span->workload};
    if (span->timing == GPULAP_TIMED && span->queue) {
        set_times(span, walk->source->summary->queues[span->queue->index].info, item);
    }
    walk->found_flags = 0;
    item->id = gpulap_links_identify(&walk->links, span);
    bool has_memory = item->id && gpulap_links_follow(&walk->links, span, &walk->found_flags, &item->parent_id);
    item->flags |= walk->found_flags & GPULAP_FLAG_IMPLAUSIBLE;
    return has_memory;
}

static gpulap_item item_at(gpulap_item item, int64_t time_ns)
{
    item.start_ns = item.end_ns = gpulap_clamp_time(time_ns);
    return item;
}

static bool was_in_first_reading(const gpulap_summary *summary, const gpulap_event *event)
{
    const gpulap_stream_info *stream = event->span ? event->span->stream : event->mark->stream;
    const gpulap_queue_info *queue = event->span ? event->span->queue : NULL;
    return stream->index < summary->capture.stream_count && summary->capture.streams[stream->index]->id == stream->id &&
           (!queue || queue->index < summary->queue_count);
}

static bool describe_event(walker *walk, const gpulap_event *event, gpulap_item *item)
{
    if (!was_in_first_reading(walk->source->summary, event)) {
        return gpulap_source_fail(walk->source, "the capture was replaced while it was being read");
    }
    if (event->span) {
        return describe_span(walk, event->span, item) || gpulap_source_out_of_memory(walk->source);
    }
    const gpulap_mark *mark = event->mark;
    *item = item_at((gpulap_item){.type = mark->site ? GPULAP_ITEM_MARK : GPULAP_ITEM_FRAME,
                                  .stream = mark->stream,
                                  .site = mark->site,
                                  .frame = mark->frame},
                    mark->host_ns);
    return true;
}

static bool walk_events(walker *walk, bool (*take)(void *, const gpulap_item *), void *user)
{
    const gpulap_event *event = NULL;
    gpulap_status status;
    while ((status = gpulap_reader_next(walk->source->reader, &event)) == GPULAP_OK) {
        gpulap_item item;
        if ((event->span || event->mark) && !(describe_event(walk, event, &item) && take(user, &item))) {
            return false;
        }
    }
    return status == GPULAP_END || gpulap_source_fail(walk->source, gpulap_status_message(status));
}

static bool walk_summary(const gpulap_summary *summary, bool (*take)(void *, const gpulap_item *), void *user)
{
    bool goes_on = true;
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *stream = summary->capture.streams[i];
        gpulap_item lost = item_at((gpulap_item){.type = GPULAP_ITEM_LOST, .stream = stream}, stream->end_ns);
        for (unsigned reason = 1; reason < GPULAP_TIMING_CAPACITY && goes_on; reason++) {
            lost.timing = (gpulap_timing)reason;
            lost.lost_count = stream->missing[reason];
            goes_on = !lost.lost_count || take(user, &lost);
        }
    }
    int64_t start_ns = summary->capture.stream_count ? summary->capture.streams[0]->start_ns : 0;
    for (uint32_t i = 0; i < summary->finding_count && goes_on; i++) {
        gpulap_item found = {.type = GPULAP_ITEM_FINDING, .finding = &summary->findings[i]};
        found.row = found.finding->row == GPULAP_NO_INDEX ? NULL : &summary->rows[found.finding->row];
        found = item_at(found, start_ns);
        goes_on = take(user, &found);
    }
    return goes_on;
}

bool gpulap_source_walk(gpulap_source *source, bool (*take)(void *user, const gpulap_item *item), void *user)
{
    walker walk = {.source = source};
    bool is_done = index_rows(&walk) ? walk_events(&walk, take, user) && walk_summary(source->summary, take, user)
                                     : gpulap_source_out_of_memory(source);
    gpulap_links_free(&walk.links);
    free(walk.path_keys);
    gpulap_index_map_free(&walk.row_by_key);
    return is_done;
}
