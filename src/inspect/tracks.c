/* Reads a capture into items. */
#include "inspect/tracks_state.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

gpulap_tracks *gpulap_tracks_create(const uint8_t *bytes, size_t size_bytes)
{
    gpulap_tracks *tracks = calloc(1, sizeof *tracks);
    if (!tracks || !GPULAP_RESERVE(tracks->shapes, tracks->shape_capacity, 1)) {
        free(tracks);
        return NULL;
    }
    tracks->shape_count = 1;
    tracks->input = (gpulap_input){.bytes = bytes, .size_bytes = size_bytes};
    return tracks;
}

void gpulap_tracks_destroy(gpulap_tracks *tracks)
{
    if (!tracks) {
        return;
    }
    for (uint32_t i = 0; i < tracks->lane_count; i++) {
        for (uint32_t level = 1; level <= tracks->lanes[i].top; level++) {
            free(tracks->lanes[i].levels[level]);
        }
    }
    for (uint32_t i = 0; i < tracks->strip_count; i++) {
        free(tracks->strips[i].ids);
    }
    for (uint32_t i = 0; i < tracks->shape_count; i++) {
        free(tracks->shapes[i].members);
    }
    for (uint32_t i = 0; i < tracks->block_count; i++) {
        free(tracks->blocks[i]);
    }
    gpulap_index_map_free(&tracks->shape_by_hash);
    gpulap_index_map_free(&tracks->strip_by_hash);
    gpulap_links_free(&tracks->links);
    gpulap_reader_close(tracks->input.reader);
    free(tracks->lanes);
    free(tracks->strips);
    free(tracks->shapes);
    free(tracks->blocks);
    free(tracks->recent_shapes);
    free(tracks->frame_ends);
    free(tracks->queue_devices);
    free(tracks);
}

/* Makes room for every id so far, and for that of a parent. */
static bool reserve_items(gpulap_tracks *tracks)
{
    if (tracks->links.last_id + 1 < (uint64_t)tracks->block_count * GPULAP_BLOCK_ITEMS) {
        return true;
    }
    bool has_room = tracks->block_count < INT32_MAX / GPULAP_BLOCK_ITEMS &&
                    GPULAP_RESERVE(tracks->blocks, tracks->block_capacity, tracks->block_count + 1);
    gpulap_block *block = has_room ? malloc(sizeof *block) : NULL;
    if (block) {
        memset(block->shape, 0, sizeof block->shape);
        tracks->blocks[tracks->block_count++] = block;
    }
    return block != NULL;
}

static inline bool add_item(gpulap_tracks *tracks, uint32_t id, uint32_t shape, gpulap_interval times_ns)
{
    if (!id || !shape || !reserve_items(tracks)) {
        return false;
    }
    gpulap_strip *strip = &tracks->strips[tracks->shapes[shape].strip];
    if (!GPULAP_RESERVE(strip->ids, strip->capacity, strip->count + 1)) {
        return false;
    }
    strip->is_tangled |= strip->count && (times_ns.begin < strip->last_end_ns ||
                                          (times_ns.end == strip->last_end_ns && id < strip->ids[strip->count - 1]));
    strip->last_end_ns = times_ns.end;
    strip->ids[strip->count++] = id;
    GPULAP_ITEM(tracks, shape, id) = shape;
    GPULAP_ITEM(tracks, times_ns, id) = times_ns;
    GPULAP_ITEM(tracks, flags, id) = tracks->shapes[shape].flags;
    return true;
}

static uint32_t short_frame(uint64_t frame)
{
    return frame < UINT32_MAX ? (uint32_t)frame : UINT32_MAX;
}

static bool add_span(gpulap_tracks *tracks, const gpulap_span *span)
{
    uint32_t id = (uint32_t)gpulap_links_identify(&tracks->links, span);
    uint64_t parent = 0;
    if (!add_item(tracks, id, gpulap_shape_of_span(tracks, span), gpulap_span_shown_ns(span)) ||
        !gpulap_links_follow(&tracks->links, span, &GPULAP_ITEM(tracks, flags, id), &parent)) {
        return false;
    }
    GPULAP_ITEM(tracks, record, id) =
        (gpulap_item_record){span->begin_ticks, span->end_ticks, gpulap_clamp_time(span->submit_ns),
                             short_frame(span->frame), (uint32_t)parent};
    return true;
}

/* The end of a frame whose start is unknown is only a mark. */
static bool add_mark(gpulap_tracks *tracks, const gpulap_mark *mark)
{
    if (!GPULAP_RESERVE(tracks->frame_ends, tracks->frame_end_capacity, (size_t)mark->stream->index + 1)) {
        return false;
    }
    int64_t end_ns = gpulap_clamp_time(mark->host_ns);
    int64_t start_ns = gpulap_follow_frames(&tracks->frame_ends[mark->stream->index], mark);
    uint32_t id = (uint32_t)++tracks->links.last_id;
    uint32_t shape = gpulap_shape_of_mark(tracks, mark, start_ns < end_ns ? GPULAP_ROLE_FRAMES : GPULAP_ROLE_MARKS);
    if (!add_item(tracks, id, shape, (gpulap_interval){start_ns, end_ns})) {
        return false;
    }
    GPULAP_ITEM(tracks, record, id) = (gpulap_item_record){.submit_ns = start_ns, .frame = short_frame(mark->frame)};
    return true;
}

gpulap_status gpulap_tracks_step(gpulap_tracks *tracks, uint32_t event_count)
{
    if (tracks->is_read) {
        return gpulap_tracks_arrange(tracks, event_count);
    }
    gpulap_status status = tracks->input.reader ? GPULAP_OK : gpulap_input_rewind(&tracks->input);
    for (; event_count && status == GPULAP_OK; event_count--) {
        const gpulap_event *event = NULL;
        status = gpulap_reader_next(tracks->input.reader, &event);
        if (status == GPULAP_OK &&
            !(event->span ? add_span(tracks, event->span) : !event->mark || add_mark(tracks, event->mark))) {
            status = GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
    tracks->is_read = status == GPULAP_END;
    return tracks->is_read ? GPULAP_OK : status;
}

double gpulap_tracks_progress(const gpulap_tracks *tracks)
{
    return gpulap_input_progress(&tracks->input);
}

bool gpulap_tracks_set_device(gpulap_tracks *tracks, uint32_t queue, uint32_t device)
{
    if (!GPULAP_RESERVE(tracks->queue_devices, tracks->queue_device_capacity, (size_t)queue + 1)) {
        return false;
    }
    tracks->queue_devices[queue] = device;
    return true;
}
