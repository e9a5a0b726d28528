/* What the tracks hold: 57 bytes for each item in columns, and about 9 in its lane. */
#ifndef GPULAP_INSPECT_TRACKS_STATE_H
#define GPULAP_INSPECT_TRACKS_STATE_H

#include "analysis/links.h"
#include "analysis/map.h"
#include "inspect/input.h"
#include "inspect/tracks.h"

/* From top to bottom. Those from GPULAP_ROLE_MARKS on hold instants. */
typedef enum gpulap_role {
    GPULAP_ROLE_FRAMES,
    GPULAP_ROLE_BATCHES,
    GPULAP_ROLE_WORK,
    GPULAP_ROLE_MARKS,
    GPULAP_ROLE_TAGS,
    GPULAP_ROLE_EXCLUDED,
    GPULAP_ROLE_UNTIMED
} gpulap_role;

/* What many items have in common. Shape 0 is that of a parent that never came. */
typedef struct gpulap_shape {
    const gpulap_stream_info *stream;
    const gpulap_queue_info *queue;
    const gpulap_path_info *path; /* NULL for a mark or a frame */
    const gpulap_site_info *site; /* NULL for a frame */
    gpulap_timing timing;
    uint32_t flags; /* as recorded */
    gpulap_role role;
    uint32_t strip;
    gpulap_member *members;
    uint32_t member_count;
    bool is_chosen; /* by the search at hand */
    gpulap_workload workload;
} gpulap_shape;

/* What is read only of single items. */
typedef struct gpulap_item_record {
    uint64_t begin_ticks;
    uint64_t end_ticks;
    int64_t submit_ns;
    uint32_t frame;
    uint32_t parent;
} gpulap_item_record;

/* Blocks never move, so a long capture is never copied and the rules can keep pointers to flags. */
#define GPULAP_BLOCK_BITS 14
#define GPULAP_BLOCK_ITEMS (1U << GPULAP_BLOCK_BITS)

typedef struct gpulap_block {
    gpulap_interval times_ns[GPULAP_BLOCK_ITEMS];
    gpulap_item_record record[GPULAP_BLOCK_ITEMS];
    uint32_t shape[GPULAP_BLOCK_ITEMS];
    uint32_t flags[GPULAP_BLOCK_ITEMS];
    uint8_t look[GPULAP_BLOCK_ITEMS];
} gpulap_block;

#define GPULAP_ITEM(tracks, column, id) ((tracks)->blocks[(id) >> GPULAP_BLOCK_BITS]->column[(id) % GPULAP_BLOCK_ITEMS])

/* The items of one role and depth on one track, before those that overlap are set apart. */
typedef struct gpulap_strip {
    const gpulap_stream_info *stream;
    const gpulap_queue_info *queue; /* NULL for the stream's own track */
    gpulap_role role;
    uint32_t depth;
    uint32_t index; /* as shapes know it */
    uint32_t *ids;
    uint32_t count;
    uint32_t capacity;
    int64_t last_end_ns;
    bool is_tangled; /* some item begins before the one before it has ended, or comes before it in order */
} gpulap_strip;

/* Sums up items that follow each other in a lane. */
typedef struct gpulap_node {
    gpulap_interval times_ns;
    float busy_ns;
    float longest_ns;
    uint32_t longest;
    uint32_t look;
} gpulap_node;

/* A node of level N covers 8^N items, so level 0 is the items themselves. */
#define GPULAP_FAN_BITS 3
#define GPULAP_FAN (1U << GPULAP_FAN_BITS)
#define GPULAP_MAX_LEVELS 12

typedef struct gpulap_track_lane {
    const gpulap_strip *strip;
    uint32_t overlap;
    bool is_crowded; /* it takes all that fitted in no earlier lane, so its items may overlap */
    uint32_t *ids;   /* in the order of gpulap_precedes */
    uint32_t count;
    uint32_t top; /* the level with one node */
    gpulap_node *levels[GPULAP_MAX_LEVELS];
} gpulap_track_lane;

struct gpulap_tracks {
    gpulap_input input;
    gpulap_links links; /* its last id is that of the items */
    gpulap_frame_end *frame_ends;
    uint32_t frame_end_capacity;

    gpulap_block **blocks;
    uint32_t block_count;
    uint32_t block_capacity;
    gpulap_shape *shapes;
    uint32_t shape_count;
    uint32_t shape_capacity;
    gpulap_index_map shape_by_hash;
    uint32_t *recent_shapes; /* by path */
    uint32_t recent_shape_capacity;
    gpulap_strip *strips;
    uint32_t strip_count;
    uint32_t strip_capacity;
    gpulap_index_map strip_by_hash;
    uint32_t *queue_devices;
    uint32_t queue_device_capacity;

    bool is_read;
    uint32_t settled_count;
    uint32_t arranged_strip_count;
    int64_t origin_ns;
    gpulap_track_lane *lanes;
    uint32_t lane_count;
    uint32_t lane_capacity;
    gpulap_slices slices;
};

static inline const gpulap_shape *gpulap_shape_of(const gpulap_tracks *tracks, uint32_t id)
{
    return &tracks->shapes[GPULAP_ITEM(tracks, shape, id)];
}

static inline bool gpulap_is_item(const gpulap_tracks *tracks, uint32_t id)
{
    return id && id <= tracks->links.last_id && GPULAP_ITEM(tracks, shape, id);
}

/* Site 0 is that of frames. */
static inline uint32_t gpulap_site_number(const gpulap_shape *shape)
{
    return shape->site ? shape->site->index + 1 : 0;
}

static inline uint32_t gpulap_device_of(const gpulap_tracks *tracks, const gpulap_queue_info *queue)
{
    return queue && queue->index < tracks->queue_device_capacity ? tracks->queue_devices[queue->index]
                                                                 : GPULAP_NO_INDEX;
}

static inline double gpulap_from_origin(const gpulap_tracks *tracks, int64_t time_ns)
{
    return (double)(time_ns - tracks->origin_ns);
}

/* As the report has it, for a timed span that is no tag. */
static inline int64_t gpulap_item_duration_ns(const gpulap_tracks *tracks, uint32_t id)
{
    const gpulap_queue_info *queue = gpulap_shape_of(tracks, id)->queue;
    const gpulap_item_record *record = &GPULAP_ITEM(tracks, record, id);
    uint64_t ticks = (record->end_ticks - record->begin_ticks) & gpulap_ticks_mask(queue->valid_bits);
    return gpulap_round((double)ticks * queue->period_ns);
}

/* A place in the order of all items: by start, end and id. */
typedef struct gpulap_place {
    gpulap_interval times_ns;
    uint32_t id;
} gpulap_place;

static inline gpulap_place gpulap_place_of(const gpulap_tracks *tracks, uint32_t id)
{
    return (gpulap_place){GPULAP_ITEM(tracks, times_ns, id), id};
}

static inline bool gpulap_precedes(gpulap_place a, gpulap_place b)
{
    if (a.times_ns.begin != b.times_ns.begin) {
        return a.times_ns.begin < b.times_ns.begin;
    }
    return a.times_ns.end != b.times_ns.end ? a.times_ns.end < b.times_ns.end : a.id < b.id;
}

static inline uint32_t gpulap_level_count(const gpulap_track_lane *lane, uint32_t level)
{
    return (uint32_t)(((uint64_t)lane->count - 1) >> (GPULAP_FAN_BITS * level)) + 1;
}

/* The index after the last child of a node above level 0. Its first is `index * GPULAP_FAN`. */
static inline uint32_t gpulap_children_end(const gpulap_track_lane *lane, uint32_t level, uint32_t index)
{
    return (uint32_t)gpulap_min(((int64_t)index + 1) * GPULAP_FAN, gpulap_level_count(lane, level - 1));
}

static inline gpulap_node gpulap_node_at(const gpulap_tracks *tracks, const gpulap_track_lane *lane, uint32_t level,
                                         uint32_t index)
{
    if (level) {
        return lane->levels[level][index];
    }
    uint32_t id = lane->ids[index];
    gpulap_interval times_ns = GPULAP_ITEM(tracks, times_ns, id);
    float length_ns = (float)(times_ns.end - times_ns.begin);
    return (gpulap_node){times_ns, length_ns, length_ns, id, GPULAP_ITEM(tracks, look, id)};
}

static inline void gpulap_node_join(gpulap_node *node, const gpulap_node *next)
{
    node->times_ns.end = gpulap_max(node->times_ns.end, next->times_ns.end);
    node->busy_ns += next->busy_ns;
    node->look |= next->look;
    if (next->longest_ns > node->longest_ns) {
        node->longest_ns = next->longest_ns;
        node->longest = next->longest;
    }
}

/* shapes.c: these give 0 without memory. */
uint32_t gpulap_shape_of_span(gpulap_tracks *tracks, const gpulap_span *span);
uint32_t gpulap_shape_of_mark(gpulap_tracks *tracks, const gpulap_mark *mark, gpulap_role role);

/* arrange.c: a step, as gpulap_tracks_step, once all items are read. */
gpulap_status gpulap_tracks_arrange(gpulap_tracks *tracks, uint32_t item_count);

/* lanes.c */
/* The number of the lane's items that precede the place. */
uint32_t gpulap_lane_rank(const gpulap_tracks *tracks, const gpulap_track_lane *lane, gpulap_place place);
uint32_t gpulap_lane_of(const gpulap_tracks *tracks, uint32_t id);

#endif
