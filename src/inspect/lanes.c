/* Finds single items in their lanes. */
#include "inspect/tracks_state.h"

#include <math.h>

uint32_t gpulap_lane_rank(const gpulap_tracks *tracks, const gpulap_track_lane *lane, gpulap_place place)
{
    uint32_t low = 0;
    for (uint32_t high = lane->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (gpulap_precedes(gpulap_place_of(tracks, lane->ids[middle]), place)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t gpulap_lane_of(const gpulap_tracks *tracks, uint32_t id)
{
    for (uint32_t i = 0; i < tracks->lane_count; i++) {
        const gpulap_track_lane *lane = &tracks->lanes[i];
        if (lane->strip->index == gpulap_shape_of(tracks, id)->strip) {
            uint32_t rank = gpulap_lane_rank(tracks, lane, gpulap_place_of(tracks, id));
            if (rank < lane->count && lane->ids[rank] == id) {
                return i;
            }
        }
    }
    return GPULAP_NO_INDEX;
}

/* In a crowded lane, an item that began long before may reach further than the last one to begin. */
static uint32_t item_over(const gpulap_tracks *tracks, const gpulap_track_lane *lane, uint32_t level, uint32_t index,
                          int64_t time_ns)
{
    gpulap_node node = gpulap_node_at(tracks, lane, level, index);
    if (time_ns < node.times_ns.begin || time_ns > node.times_ns.end) {
        return 0;
    }
    uint32_t found = level ? 0 : node.longest;
    for (uint32_t child = level ? gpulap_children_end(lane, level, index) : 0;
         !found && child-- > index * GPULAP_FAN;) {
        found = item_over(tracks, lane, level - 1, child, time_ns);
    }
    return found;
}

uint32_t gpulap_tracks_hit(const gpulap_tracks *tracks, uint32_t lane, double time_ns, double slack_ns)
{
    if (lane >= tracks->lane_count) {
        return 0;
    }
    const gpulap_track_lane *own = &tracks->lanes[lane];
    int64_t at_ns = gpulap_clamp_time(gpulap_host_ns(tracks->origin_ns, time_ns));
    uint32_t found = item_over(tracks, own, own->top, 0, at_ns);
    if (found) {
        return found;
    }
    uint32_t rank = gpulap_lane_rank(tracks, own, (gpulap_place){{at_ns, at_ns}, 0});
    for (uint32_t i = rank ? rank - 1 : 0; i <= rank && i < own->count; i++) {
        gpulap_interval times_ns = GPULAP_ITEM(tracks, times_ns, own->ids[i]);
        double distance_ns = (double)gpulap_max(times_ns.begin - at_ns, at_ns - times_ns.end);
        if (distance_ns <= slack_ns) {
            slack_ns = distance_ns;
            found = own->ids[i];
        }
    }
    return found;
}

uint32_t gpulap_tracks_neighbour(const gpulap_tracks *tracks, uint32_t id, int32_t along, int32_t down)
{
    uint32_t index = gpulap_is_item(tracks, id) ? gpulap_lane_of(tracks, id) : GPULAP_NO_INDEX;
    if (index == GPULAP_NO_INDEX) {
        return 0;
    }
    gpulap_place place = gpulap_place_of(tracks, id);
    if (down) {
        int64_t middle_ns = place.times_ns.begin + (place.times_ns.end - place.times_ns.begin) / 2;
        return gpulap_tracks_hit(tracks, index + (uint32_t)down, gpulap_from_origin(tracks, middle_ns), INFINITY);
    }
    const gpulap_track_lane *lane = &tracks->lanes[index];
    uint32_t rank = gpulap_lane_rank(tracks, lane, place) + (uint32_t)along;
    return rank < lane->count ? lane->ids[rank] : 0;
}

void gpulap_tracks_list_frames(const gpulap_tracks *tracks, uint32_t lane, double *out)
{
    size_t count = tracks->lanes[lane].count;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = tracks->lanes[lane].ids[i];
        out[i] = GPULAP_ITEM(tracks, record, id).frame;
        out[count + i] = gpulap_from_origin(tracks, GPULAP_ITEM(tracks, times_ns, id).begin);
        out[2 * count + i] = gpulap_from_origin(tracks, GPULAP_ITEM(tracks, times_ns, id).end);
    }
}
