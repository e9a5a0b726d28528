/* What to draw of a lane. It goes down the lane's nodes only until they are no wider than a pixel. Pixels are counted
 * from the origin and not from the edge of the view, so that slices keep their shape while the view is panned. */
#include "inspect/tracks_state.h"

#include <math.h>

typedef struct slicer {
    gpulap_tracks *tracks;
    const gpulap_track_lane *lane;
    gpulap_interval view_ns;
    int64_t pixel_ns;
    uint32_t length;
    /* The slice that is being made */
    gpulap_node open;
    uint32_t open_count;
    int64_t open_until_ns; /* what begins before this, and is narrow, joins it */
} slicer;

static void close_slice(slicer *cut)
{
    if (!cut->open_count || cut->length == GPULAP_MAX_SLICES) {
        return;
    }
    const gpulap_node *node = &cut->open;
    gpulap_tracks *tracks = cut->tracks;
    gpulap_slices *out = &tracks->slices;
    uint32_t i = cut->length++;
    float length_ns = (float)(node->times_ns.end - node->times_ns.begin);
    out->start_ns[i] = gpulap_from_origin(tracks, node->times_ns.begin);
    out->end_ns[i] = gpulap_from_origin(tracks, node->times_ns.end);
    out->id[i] = node->longest;
    out->count[i] = cut->open_count;
    out->look[i] = node->look;
    out->fill[i] = node->busy_ns < length_ns ? node->busy_ns / length_ns : 1;
}

static void add_node(slicer *cut, const gpulap_node *node, uint32_t count, bool may_join)
{
    if (may_join && node->times_ns.begin < cut->open_until_ns) {
        gpulap_node_join(&cut->open, node);
        cut->open_count += count;
        return;
    }
    close_slice(cut);
    cut->open = *node;
    cut->open_count = count;
    int64_t begin_ns = gpulap_max(node->times_ns.begin, cut->view_ns.begin);
    int64_t into_pixel_ns = ((begin_ns - cut->tracks->origin_ns) % cut->pixel_ns + cut->pixel_ns) % cut->pixel_ns;
    cut->open_until_ns = may_join ? begin_ns - into_pixel_ns + cut->pixel_ns : INT64_MIN;
}

static void visit_nodes(slicer *cut, uint32_t level, uint32_t first, uint32_t end)
{
    const gpulap_track_lane *lane = cut->lane;
    /* A lane's items lie far apart. Read together, they miss the cache at the same time and not one after another. */
    gpulap_node nodes[GPULAP_FAN];
    for (uint32_t index = first; index < end; index++) {
        nodes[index - first] = gpulap_node_at(cut->tracks, lane, level, index);
    }
    for (uint32_t index = first; index < end; index++) {
        gpulap_node node = nodes[index - first];
        if (node.times_ns.begin > cut->view_ns.end) {
            return;
        }
        if (node.times_ns.end < cut->view_ns.begin) {
            continue;
        }
        int64_t first_item = (int64_t)index << (GPULAP_FAN_BITS * level);
        uint32_t count = (uint32_t)gpulap_min((int64_t)1 << (GPULAP_FAN_BITS * level), lane->count - first_item);
        int64_t width_ns = node.times_ns.end - node.times_ns.begin;
        if (lane->is_crowded) {
            /* Any number of its items may be wide, so they are told apart by where they begin. */
            int64_t last_begin_ns = GPULAP_ITEM(cut->tracks, times_ns, lane->ids[first_item + count - 1]).begin;
            width_ns = last_begin_ns - gpulap_max(node.times_ns.begin, cut->view_ns.begin);
        }
        if (level && width_ns > cut->pixel_ns) {
            visit_nodes(cut, level - 1, index * GPULAP_FAN, gpulap_children_end(lane, level, index));
        } else {
            add_node(cut, &node, count, width_ns <= cut->pixel_ns);
        }
    }
}

/* In a loop of its own, so that these misses of the cache overlap too. */
static void describe_slices(gpulap_tracks *tracks, uint32_t length)
{
    gpulap_slices *out = &tracks->slices;
    for (uint32_t i = 0; i < length; i++) {
        out->submit_ns[i] = gpulap_from_origin(tracks, GPULAP_ITEM(tracks, record, out->id[i]).submit_ns);
        out->site[i] = gpulap_site_number(gpulap_shape_of(tracks, out->id[i]));
    }
}

uint32_t gpulap_tracks_slice(gpulap_tracks *tracks, uint32_t lane, double start_ns, double end_ns, double pixel_ns)
{
    if (lane >= tracks->lane_count) {
        return 0;
    }
    double finest_ns = (end_ns - start_ns) / (GPULAP_MAX_SLICES / 2.0 - 8);
    slicer cut = {.tracks = tracks,
                  .lane = &tracks->lanes[lane],
                  .view_ns = {gpulap_clamp_time(gpulap_host_ns(tracks->origin_ns, floor(start_ns))),
                              gpulap_clamp_time(gpulap_host_ns(tracks->origin_ns, ceil(end_ns)))},
                  .pixel_ns = gpulap_max(gpulap_round(ceil(fmax(pixel_ns, finest_ns))), 1),
                  .open_until_ns = INT64_MIN};
    visit_nodes(&cut, cut.lane->top, 0, 1);
    close_slice(&cut);
    describe_slices(tracks, cut.length);
    return cut.length;
}

const gpulap_slices *gpulap_tracks_slices(const gpulap_tracks *tracks)
{
    return &tracks->slices;
}
