/* Chooses items by row, name, queue, status or frame, and visits them or counts their durations. */
#include "inspect/tracks_state.h"

#include "analysis/keys.h"
#include "analysis/path_text.h"
#include "analysis/summary.h"

#include <math.h>
#include <string.h>

#define MAX_BINS 256
/* Of the longest duration over the shortest. */
#define WIDEST_LINEAR_RATIO 10

static bool is_of_row(const gpulap_tracks *tracks, const gpulap_shape *shape, gpulap_row_ref row)
{
    return shape->path &&
           gpulap_ref_fits(row, row.is_flat ? gpulap_flat_key(shape->site) : gpulap_path_key(shape->path),
                           gpulap_device_of(tracks, shape->queue), gpulap_is_library(shape->stream));
}

/* Only a pattern with a slash is for the path, or a label's name would find all that is in it. */
static bool is_named(const gpulap_shape *shape, const char *pattern, gpulap_text *path)
{
    bool matches = shape->site && (gpulap_text_matches(shape->site->name, pattern) ||
                                   (*shape->site->full_name && gpulap_text_matches(shape->site->full_name, pattern)));
    for (uint32_t i = 0; i < shape->member_count && !matches; i++) {
        matches = gpulap_text_matches(shape->members[i].path->site->name, pattern);
    }
    if (!matches && strchr(pattern, '/')) {
        gpulap_text_clear(path);
        if (shape->path) {
            gpulap_text_add_path(path, shape->path);
        }
        matches = gpulap_text_matches(gpulap_text_string(path), pattern);
    }
    return matches;
}

/* As far as its shape tells: some flags are an item's own. */
static bool is_suspect(const gpulap_shape *shape, uint32_t queue, uint32_t reasons, uint32_t flags)
{
    return (queue == GPULAP_NO_INDEX || (shape->queue && shape->queue->index == queue)) &&
           (!reasons || (reasons >> gpulap_reason_index(shape->timing) & 1)) &&
           (!flags || shape->timing == GPULAP_TIMED);
}

static uint32_t look_at(const gpulap_tracks *tracks, const gpulap_track_lane *lane, uint32_t level, uint32_t index)
{
    return level ? lane->levels[level][index].look : GPULAP_ITEM(tracks, look, lane->ids[index]);
}

static void sum_up_looks(const gpulap_tracks *tracks, const gpulap_track_lane *lane)
{
    for (uint32_t level = 1; level <= lane->top; level++) {
        for (uint32_t i = 0, count = gpulap_level_count(lane, level); i < count; i++) {
            uint32_t look = 0;
            for (uint32_t child = i * GPULAP_FAN, end = gpulap_children_end(lane, level, i); child < end; child++) {
                look |= look_at(tracks, lane, level - 1, child);
            }
            lane->levels[level][i].look = look;
        }
    }
}

json_t *gpulap_tracks_match(gpulap_tracks *tracks, GPULAP_REF_PARAMETERS, const char *text, uint32_t queue,
                            uint32_t reasons, uint32_t flags, double frame)
{
    gpulap_text path = {0};
    for (uint32_t i = 1; i < tracks->shape_count; i++) {
        gpulap_shape *shape = &tracks->shapes[i];
        shape->is_chosen =
            (key || *text || reasons || flags || frame != 0) && is_suspect(shape, queue, reasons, flags) &&
            (!key || is_of_row(tracks, shape, GPULAP_REF_OF_PARAMETERS)) && (!*text || is_named(shape, text, &path));
    }
    uint32_t count = 0;
    uint32_t longest = 0;
    int64_t longest_ns = -1;
    for (uint32_t id = 1; id <= tracks->links.last_id; id++) {
        uint8_t *look = &GPULAP_ITEM(tracks, look, id);
        *look &= (uint8_t)~GPULAP_LOOK_MATCHES;
        if (gpulap_shape_of(tracks, id)->is_chosen && (!flags || GPULAP_ITEM(tracks, flags, id) & flags) &&
            (frame == 0 || GPULAP_ITEM(tracks, record, id).frame == frame)) {
            *look |= GPULAP_LOOK_MATCHES;
            count++;
            int64_t length_ns = GPULAP_ITEM(tracks, times_ns, id).end - GPULAP_ITEM(tracks, times_ns, id).begin;
            longest = length_ns > longest_ns ? id : longest;
            longest_ns = gpulap_max(longest_ns, length_ns);
        }
    }
    for (uint32_t i = 0; i < tracks->lane_count; i++) {
        sum_up_looks(tracks, &tracks->lanes[i]);
    }
    bool has_memory = !path.failed;
    gpulap_text_free(&path);
    uint32_t first = gpulap_tracks_next_match(tracks, 0, -INFINITY, true);
    return has_memory ? OBJECT({"count", json_integer(count)}, {"first", nonzero_json(first)},
                               {"longest", nonzero_json(longest)})
                      : NULL;
}

/* The first or last match under a node, among the lane's items from `ranks.begin` and before `ranks.end`. */
static uint32_t find_match(const gpulap_tracks *tracks, const gpulap_track_lane *lane, uint32_t level, uint32_t index,
                           gpulap_interval ranks, bool is_forward)
{
    int64_t width = (int64_t)1 << (GPULAP_FAN_BITS * level);
    if (index * width >= ranks.end || (index + 1) * width <= ranks.begin ||
        !(look_at(tracks, lane, level, index) & GPULAP_LOOK_MATCHES)) {
        return 0;
    }
    uint32_t found = level ? 0 : lane->ids[index];
    for (uint32_t i = 0; level && i < GPULAP_FAN && !found; i++) {
        found = find_match(tracks, lane, level - 1, index * GPULAP_FAN + (is_forward ? i : GPULAP_FAN - 1 - i), ranks,
                           is_forward);
    }
    return found;
}

/* Going forward, the first match that is not before the place. Going back, the last one that is. */
static uint32_t match_from(const gpulap_tracks *tracks, gpulap_place place, bool is_forward)
{
    uint32_t best = 0;
    for (uint32_t i = 0; i < tracks->lane_count; i++) {
        const gpulap_track_lane *lane = &tracks->lanes[i];
        uint32_t rank = gpulap_lane_rank(tracks, lane, place);
        gpulap_interval ranks = is_forward ? (gpulap_interval){rank, lane->count} : (gpulap_interval){0, rank};
        uint32_t id = find_match(tracks, lane, lane->top, 0, ranks, is_forward);
        if (id &&
            (!best || gpulap_precedes(gpulap_place_of(tracks, id), gpulap_place_of(tracks, best)) == is_forward)) {
            best = id;
        }
    }
    return best;
}

uint32_t gpulap_tracks_next_match(const gpulap_tracks *tracks, uint32_t id, double time_ns, bool is_forward)
{
    gpulap_place place = {{gpulap_host_ns(tracks->origin_ns, time_ns), INT64_MIN}, 0};
    if (gpulap_is_item(tracks, id)) {
        place = (gpulap_place){GPULAP_ITEM(tracks, times_ns, id), id + is_forward};
    }
    uint32_t found = match_from(tracks, place, is_forward);
    return found ? found : match_from(tracks, (gpulap_place){{is_forward ? INT64_MIN : INT64_MAX, 0}, 0}, is_forward);
}

static bool is_counted(const gpulap_tracks *tracks, uint32_t id)
{
    return gpulap_shape_of(tracks, id)->is_chosen &&
           !(GPULAP_ITEM(tracks, look, id) & (GPULAP_LOOK_UNTIMED | GPULAP_LOOK_EXCLUDED));
}

json_t *gpulap_tracks_histogram(gpulap_tracks *tracks, GPULAP_REF_PARAMETERS, uint32_t bin_count)
{
    for (uint32_t i = 1; i < tracks->shape_count; i++) {
        gpulap_shape *shape = &tracks->shapes[i];
        shape->is_chosen = shape->role != GPULAP_ROLE_TAGS && is_of_row(tracks, shape, GPULAP_REF_OF_PARAMETERS);
    }
    gpulap_interval range_ns = {INT64_MAX, -1};
    for (uint32_t id = 1; id <= tracks->links.last_id; id++) {
        if (is_counted(tracks, id)) {
            int64_t duration_ns = gpulap_max(gpulap_item_duration_ns(tracks, id), 0);
            range_ns =
                (gpulap_interval){gpulap_min(range_ns.begin, duration_ns), gpulap_max(range_ns.end, duration_ns)};
        }
    }
    bool is_empty = range_ns.end < 0;
    bool is_logarithmic = range_ns.begin > 0 && range_ns.end / WIDEST_LINEAR_RATIO > range_ns.begin;
    int64_t most_bins = is_empty ? 1 : gpulap_min(range_ns.end - range_ns.begin, MAX_BINS);
    bin_count = (uint32_t)gpulap_max(gpulap_min(bin_count, most_bins), 1);
    double low = is_logarithmic ? log((double)range_ns.begin) : (double)range_ns.begin;
    double width = ((is_logarithmic ? log((double)range_ns.end) : (double)range_ns.end) - low) / bin_count;
    uint32_t counts[MAX_BINS] = {0};
    for (uint32_t id = 1; id <= tracks->links.last_id; id++) {
        if (is_counted(tracks, id)) {
            double duration_ns = (double)gpulap_item_duration_ns(tracks, id);
            double bin = width > 0 ? ((is_logarithmic ? log(duration_ns) : duration_ns) - low) / width : 0;
            counts[(uint32_t)fmin(fmax(bin, 0), bin_count - 1)]++;
        }
    }
    json_t *edges = json_array();
    json_t *heights = json_array();
    for (uint32_t i = 0; i <= bin_count && !is_empty; i++) {
        double edge = low + width * i;
        edges = appended(edges, json_integer(gpulap_round(is_logarithmic ? exp(edge) : edge)));
        heights = i < bin_count ? appended(heights, json_integer(counts[i])) : heights;
    }
    return OBJECT({"edges_ns", edges}, {"counts", heights}, {"logarithmic", json_boolean(is_logarithmic)});
}
