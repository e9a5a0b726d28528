/* Finds the shape of an item, and the strip of a shape. */
#include "inspect/tracks_state.h"

#include "analysis/keys.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <stdlib.h>
#include <string.h>

static gpulap_role role_of(const gpulap_span *span)
{
    gpulap_kind kind = span->path->site->kind;
    if (span->timing != GPULAP_TIMED || !span->queue) {
        return GPULAP_ROLE_UNTIMED;
    }
    if (span->flags & GPULAP_FLAG_IMPLAUSIBLE) {
        return GPULAP_ROLE_EXCLUDED;
    }
    return kind == GPULAP_KIND_TAG      ? GPULAP_ROLE_TAGS
           : kind == GPULAP_KIND_SUBMIT ? GPULAP_ROLE_BATCHES
                                        : GPULAP_ROLE_WORK;
}

/* A CPU scope around GPU work is on another track, so it takes no room on this one. */
static uint32_t depth_of(const gpulap_path_info *path)
{
    uint32_t depth = 0;
    for (const gpulap_path_info *outer = path->parent; outer; outer = outer->parent) {
        depth += (outer->site->kind == GPULAP_KIND_CPU) == (path->site->kind == GPULAP_KIND_CPU);
    }
    return depth;
}

static uint64_t track_hash(const gpulap_stream_info *stream, const gpulap_queue_info *queue)
{
    return gpulap_pair_key(stream->index, queue ? queue->index : GPULAP_NO_INDEX);
}

static uint32_t strip_of(gpulap_tracks *tracks, const gpulap_shape *shape)
{
    uint32_t depth = shape->path && shape->role == GPULAP_ROLE_WORK ? depth_of(shape->path) : 0;
    uint64_t hash = gpulap_key_join(track_hash(shape->stream, shape->queue), (uint64_t)shape->role << 32 | depth);
    if (!GPULAP_RESERVE(tracks->strips, tracks->strip_capacity, tracks->strip_count + 1)) {
        return GPULAP_NO_INDEX;
    }
    uint32_t index = gpulap_index_map_add(&tracks->strip_by_hash, hash, tracks->strip_count);
    if (index == tracks->strip_count) {
        tracks->strips[tracks->strip_count++] = (gpulap_strip){
            .stream = shape->stream, .queue = shape->queue, .role = shape->role, .depth = depth, .index = index};
    }
    return index;
}

static uint32_t add_shape(gpulap_tracks *tracks, gpulap_shape shape, const gpulap_member *members, uint64_t hash)
{
    shape.strip = strip_of(tracks, &shape);
    shape.members = shape.member_count ? malloc(shape.member_count * sizeof *members) : NULL;
    if (shape.strip == GPULAP_NO_INDEX || (shape.member_count && !shape.members) ||
        !GPULAP_RESERVE(tracks->shapes, tracks->shape_capacity, tracks->shape_count + 1) ||
        gpulap_index_map_add(&tracks->shape_by_hash, hash, tracks->shape_count) == GPULAP_NO_INDEX) {
        free(shape.members);
        return 0;
    }
    for (uint32_t i = 0; i < shape.member_count; i++) {
        shape.members[i] = members[i];
    }
    tracks->shapes[tracks->shape_count] = shape;
    return tracks->shape_count++;
}

static bool has_shape(const gpulap_span *span, const gpulap_shape *shape)
{
    bool is_same = span->queue == shape->queue && span->timing == shape->timing && span->flags == shape->flags &&
                   span->member_count == shape->member_count &&
                   memcmp(span->workload, &shape->workload, sizeof shape->workload) == 0;
    for (uint32_t i = 0; i < span->member_count && is_same; i++) {
        is_same = span->members[i].path == shape->members[i].path && span->members[i].count == shape->members[i].count;
    }
    return is_same;
}

static uint32_t look_up_span(gpulap_tracks *tracks, const gpulap_span *span)
{
    const uint32_t parts[] = {span->path->index, span->timing, span->flags};
    uint64_t hash = gpulap_hash(parts, sizeof parts, track_hash(span->stream, span->queue));
    hash = gpulap_hash(span->workload, sizeof *span->workload, hash);
    for (uint32_t i = 0; i < span->member_count; i++) {
        hash = gpulap_key_join(gpulap_key_join(hash, span->members[i].path->index), span->members[i].count);
    }
    uint32_t known = gpulap_index_map_get(&tracks->shape_by_hash, hash);
    if (known != GPULAP_NO_INDEX) {
        return known;
    }
    const gpulap_shape shape = {.stream = span->stream,
                                .queue = span->queue,
                                .path = span->path,
                                .site = span->path->site,
                                .timing = span->timing,
                                .flags = span->flags,
                                .role = role_of(span),
                                .member_count = span->member_count,
                                .workload = *span->workload};
    return add_shape(tracks, shape, span->members, hash);
}

uint32_t gpulap_shape_of_span(gpulap_tracks *tracks, const gpulap_span *span)
{
    if (!GPULAP_RESERVE(tracks->recent_shapes, tracks->recent_shape_capacity, (size_t)span->path->index + 1)) {
        return 0;
    }
    uint32_t *recent = &tracks->recent_shapes[span->path->index];
    if (!*recent || !has_shape(span, &tracks->shapes[*recent])) {
        *recent = look_up_span(tracks, span);
    }
    return *recent;
}

uint32_t gpulap_shape_of_mark(gpulap_tracks *tracks, const gpulap_mark *mark, gpulap_role role)
{
    const gpulap_shape shape = {.stream = mark->stream, .site = mark->site, .role = role};
    uint64_t hash = gpulap_key_join(~track_hash(mark->stream, NULL), (uint64_t)role << 32 | gpulap_site_number(&shape));
    uint32_t known = gpulap_index_map_get(&tracks->shape_by_hash, hash);
    return known != GPULAP_NO_INDEX ? known : add_shape(tracks, shape, NULL, hash);
}
