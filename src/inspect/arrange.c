/* Once all items are read: settles how each looks, sorts them, sets apart those that overlap, and sums them up. */
#include "inspect/tracks_state.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

#define MAX_OVERLAP_LANES 24
#define DOUBTFUL_FLAGS                                                                                                 \
    (GPULAP_FLAG_BELOW_RESOLUTION | GPULAP_FLAG_OUTSIDE_PARENT | GPULAP_FLAG_CLOCK_UNALIGNED |                         \
     GPULAP_FLAG_UNDER_DEBUGGER)

static uint8_t settle_look(gpulap_tracks *tracks, uint32_t id)
{
    const gpulap_shape *shape = gpulap_shape_of(tracks, id);
    if (!shape->path || shape->role == GPULAP_ROLE_UNTIMED) {
        return shape->path ? GPULAP_LOOK_UNTIMED : 0;
    }
    uint32_t *flags = &GPULAP_ITEM(tracks, flags, id);
    *flags |= gpulap_late_flags(shape->queue, shape->site->kind, gpulap_item_duration_ns(tracks, id));
    return (uint8_t)((*flags & GPULAP_FLAG_IMPLAUSIBLE ? GPULAP_LOOK_EXCLUDED : 0) |
                     (*flags & DOUBTFUL_FLAGS ? GPULAP_LOOK_DOUBTFUL : 0));
}

static bool comes_first(const gpulap_tracks *tracks, uint32_t id, uint32_t other)
{
    return gpulap_precedes(gpulap_place_of(tracks, id), gpulap_place_of(tracks, other));
}

/* A merge sort, because items come nearly in order, and it then only looks at each. */
static void sort_ids(const gpulap_tracks *tracks, uint32_t *ids, uint32_t count, uint32_t *scratch)
{
    uint32_t half = count / 2;
    if (half > 1) {
        sort_ids(tracks, ids, half, scratch);
    }
    if (count - half > 1) {
        sort_ids(tracks, ids + half, count - half, scratch);
    }
    uint32_t next = half;
    while (next && comes_first(tracks, ids[half], ids[next - 1])) {
        next--;
    }
    uint32_t moved = half - next;
    if (moved) {
        memcpy(scratch, ids + next, moved * sizeof *ids);
    }
    for (uint32_t left = 0, right = half; left < moved; next++) {
        ids[next] = right < count && comes_first(tracks, ids[right], scratch[left]) ? ids[right++] : scratch[left++];
    }
}

/* Host times move with each calibration, so the ticks have the last word. */
static bool overlaps(const gpulap_tracks *tracks, const gpulap_queue_info *queue, uint32_t earlier, uint32_t id)
{
    return GPULAP_ITEM(tracks, times_ns, id).begin < GPULAP_ITEM(tracks, times_ns, earlier).end &&
           gpulap_ticks_between(GPULAP_ITEM(tracks, record, earlier).end_ticks,
                                GPULAP_ITEM(tracks, record, id).begin_ticks, queue->valid_bits) < 0;
}

/* Moves the items that fit in one lane to the front, keeps both parts in order, and returns their number. */
static uint32_t peel_lane(const gpulap_tracks *tracks, const gpulap_queue_info *queue, uint32_t *ids, uint32_t count,
                          uint32_t *scratch)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (overlaps(tracks, queue, ids[kept - 1], ids[i])) {
            scratch[i - kept] = ids[i];
        } else {
            ids[kept++] = ids[i];
        }
    }
    memcpy(ids + kept, scratch, (count - kept) * sizeof *ids);
    return kept;
}

static bool add_lane(gpulap_tracks *tracks, gpulap_track_lane added)
{
    if (!GPULAP_RESERVE(tracks->lanes, tracks->lane_capacity, tracks->lane_count + 1)) {
        return false;
    }
    gpulap_track_lane *lane = &tracks->lanes[tracks->lane_count++];
    *lane = added;
    while (gpulap_level_count(lane, lane->top) > 1) {
        uint32_t level = ++lane->top;
        uint32_t count = gpulap_level_count(lane, level);
        gpulap_node *nodes = lane->levels[level] = malloc(count * sizeof *nodes);
        if (!nodes) {
            return false;
        }
        for (uint32_t i = 0; i < count; i++) {
            gpulap_node node = gpulap_node_at(tracks, lane, level - 1, i * GPULAP_FAN);
            for (uint32_t child = i * GPULAP_FAN + 1, end = gpulap_children_end(lane, level, i); child < end; child++) {
                gpulap_node next = gpulap_node_at(tracks, lane, level - 1, child);
                gpulap_node_join(&node, &next);
            }
            nodes[i] = node;
        }
    }
    return true;
}

static bool arrange_strip(gpulap_tracks *tracks, const gpulap_strip *strip)
{
    if (strip->count && !strip->is_tangled) {
        return add_lane(tracks, (gpulap_track_lane){.strip = strip, .ids = strip->ids, .count = strip->count});
    }
    uint32_t *scratch = malloc(((size_t)strip->count + 1) * sizeof *scratch);
    bool has_memory = scratch != NULL;
    if (has_memory) {
        sort_ids(tracks, strip->ids, strip->count, scratch);
    }
    bool may_overlap = strip->role == GPULAP_ROLE_BATCHES || strip->role == GPULAP_ROLE_WORK;
    gpulap_track_lane lane = {.strip = strip, .ids = strip->ids};
    for (uint32_t left = strip->count; left && has_memory; left -= lane.count, lane.ids += lane.count, lane.overlap++) {
        lane.is_crowded = lane.overlap + 1 == MAX_OVERLAP_LANES || strip->role == GPULAP_ROLE_FRAMES;
        lane.count = may_overlap && !lane.is_crowded ? peel_lane(tracks, strip->queue, lane.ids, left, scratch) : left;
        has_memory = add_lane(tracks, lane);
    }
    free(scratch);
    return has_memory;
}

/* In each stream: its own track, its threads, and its GPU queues. */
static uint64_t track_rank(const gpulap_strip *strip)
{
    const gpulap_queue_info *queue = strip->queue;
    return (uint64_t)strip->stream->index << 34 |
           (queue ? (uint64_t)(queue->device->is_host ? 1 : 2) << 32 | queue->index : 0);
}

static int compare_strips(const void *left, const void *right)
{
    const gpulap_strip *a = left;
    const gpulap_strip *b = right;
    if (track_rank(a) != track_rank(b)) {
        return GPULAP_COMPARE(track_rank(a), track_rank(b));
    }
    return a->role != b->role ? GPULAP_COMPARE(a->role, b->role) : GPULAP_COMPARE(a->depth, b->depth);
}

gpulap_status gpulap_tracks_arrange(gpulap_tracks *tracks, uint32_t item_count)
{
    if (tracks->settled_count < tracks->links.last_id) {
        for (; item_count && tracks->settled_count < tracks->links.last_id; item_count--) {
            uint32_t id = ++tracks->settled_count;
            GPULAP_ITEM(tracks, look, id) = settle_look(tracks, id);
        }
        return GPULAP_OK;
    }
    if (tracks->arranged_strip_count == tracks->strip_count) {
        tracks->origin_ns = gpulap_origin_ns(gpulap_reader_capture(tracks->input.reader));
        return GPULAP_END;
    }
    if (!tracks->arranged_strip_count) {
        qsort(tracks->strips, tracks->strip_count, sizeof *tracks->strips, compare_strips);
    }
    return arrange_strip(tracks, &tracks->strips[tracks->arranged_strip_count++]) ? GPULAP_OK
                                                                                  : GPULAP_ERROR_OUT_OF_MEMORY;
}
