#include "export/source.h"

#include "analysis/family.h"
#include "analysis/keys.h"
#include "analysis/map.h"
#include "capture/array.h"
#include "capture/ticks.h"

#include <stdio.h>
#include <stdlib.h>

/* A parent that has yet to come. */
typedef struct awaited {
    uint64_t id; /* 0 while no child waits */
    gpulap_family children;
} awaited;

typedef struct stream_links {
    awaited **parents; /* by link */
    uint32_t capacity;
    uint64_t gaps;
} stream_links;

typedef struct walker {
    gpulap_source *source;
    stream_links *streams;
    gpulap_index_map row_by_key;
    uint64_t *path_keys;
    uint32_t path_key_capacity;
    uint64_t last_id;
    uint32_t row_flags; /* what the rules find about spans that are long gone */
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
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        const gpulap_device_info *device = summary->queues[i].info->device;
        if (device->stream->index == span->stream->index && device->is_host == (kind == GPULAP_KIND_CPU)) {
            return row_on(walk, span, summary->queues[i].device);
        }
    }
    return row_on(walk, span, summary->gpu_count ? 0 : summary->device_count - 1);
}

static awaited *await_parent(walker *walk, stream_links *links, uint32_t link)
{
    if (!GPULAP_RESERVE(links->parents, links->capacity, (size_t)link + 1)) {
        return NULL;
    }
    awaited *parent = links->parents[link] ? links->parents[link] : calloc(1, sizeof *parent);
    links->parents[link] = parent;
    if (parent && !parent->id) {
        parent->id = ++walk->last_id;
        gpulap_family_clear(&parent->children);
    }
    return parent;
}

static void free_awaited(awaited *parent)
{
    if (parent) {
        gpulap_cover_free(&parent->children.cover);
        free(parent);
    }
}

static void forget_parents(stream_links *links)
{
    for (uint32_t link = 0; link < links->capacity; link++) {
        free_awaited(links->parents[link]);
        links->parents[link] = NULL;
    }
}

/* Gives the span its ids, and sets it against its children by the report's rules. */
static bool follow_links(walker *walk, const gpulap_span *span, gpulap_item *item)
{
    stream_links *links = &walk->streams[span->stream->index];
    if (links->gaps != span->stream->gaps) {
        links->gaps = span->stream->gaps;
        forget_parents(links);
    }
    gpulap_placed_span placed = gpulap_span_place(span, &walk->row_flags);
    awaited *self = span->link < links->capacity ? links->parents[span->link] : NULL;
    if (self) {
        links->parents[span->link] = NULL;
    }
    if (self && placed.is_counted) {
        gpulap_family_judge(&self->children, &placed);
    }
    item->id = self ? self->id : ++walk->last_id;
    item->flags |= span->timing == GPULAP_TIMED && !placed.is_counted ? GPULAP_FLAG_IMPLAUSIBLE : 0;

    awaited *parent = span->parent_link ? await_parent(walk, links, span->parent_link) : NULL;
    bool has_memory = parent || !span->parent_link;
    if (parent) {
        item->parent_id = parent->id;
        has_memory = placed.is_counted
                         ? gpulap_family_add(&parent->children, &placed)
                         : !self || !self->children.queue || gpulap_family_merge(&parent->children, &self->children);
    }
    free_awaited(self);
    return has_memory;
}

static void set_times(const gpulap_span *span, const gpulap_queue_info *final_queue, gpulap_item *item)
{
    const gpulap_calibration *clock = &span->queue->calibration;
    int64_t end_ticks =
        (int64_t)((uint64_t)span->elapsed_ticks - (uint64_t)clock->elapsed_ticks + span->duration_ticks);
    int64_t end_ns = gpulap_clamp_time(clock->host_ns) + gpulap_ticks_to_ns(end_ticks, final_queue->period_ns);
    item->start_ns = gpulap_clamp_time(span->start_ns);
    item->end_ns = gpulap_max(item->start_ns, gpulap_clamp_time(end_ns));
    item->duration_ns = span->duration_ns;
    item->duration_ticks = span->duration_ticks;
    double step_ns = (double)final_queue->resolution_ticks * final_queue->period_ns;
    item->flags |= gpulap_clock_is_wrong(final_queue) ? GPULAP_FLAG_IMPLAUSIBLE : 0;
    item->flags |=
        gpulap_is_below_resolution(item->site->kind, span->duration_ns, step_ns) ? GPULAP_FLAG_BELOW_RESOLUTION : 0;
}

static bool describe_span(walker *walk, const gpulap_span *span, gpulap_item *item)
{
    uint32_t path = span->path->index;
    if (!GPULAP_RESERVE(walk->path_keys, walk->path_key_capacity, (size_t)path + 1)) {
        return false;
    }
    walk->path_keys[path] = walk->path_keys[path] ? walk->path_keys[path] : gpulap_path_key(span->path);
    int64_t known_ns = gpulap_clamp_time(gpulap_max(span->submit_ns, span->stream->start_ns));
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
    return follow_links(walk, span, item);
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
    uint32_t stream_count = source->summary->capture.stream_count;
    walker walk = {.source = source, .streams = calloc((size_t)stream_count + 1, sizeof *walk.streams)};
    bool is_done = walk.streams && index_rows(&walk)
                       ? walk_events(&walk, take, user) && walk_summary(source->summary, take, user)
                       : gpulap_source_out_of_memory(source);
    for (uint32_t i = 0; walk.streams && i < stream_count; i++) {
        forget_parents(&walk.streams[i]);
        free(walk.streams[i].parents);
    }
    free(walk.streams);
    free(walk.path_keys);
    gpulap_index_map_free(&walk.row_by_key);
    return is_done;
}
