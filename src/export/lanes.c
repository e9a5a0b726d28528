#include "export/lanes.h"

#include "analysis/keys.h"
#include "capture/array.h"

#include <stdlib.h>

/* Where more spans than this overlap, searching every lane for each would take quadratic time. Half of the search then
 * goes round the further lanes, and a span may get a lane of its own beside its parent's. */
#define SEARCHED_LANES 1024

typedef struct gpulap_open_slice {
    uint64_t id;
    const gpulap_path_info *path;
    int64_t end_ns;
} open_slice;

typedef enum fit {
    FITS_NOT,
    FITS_ALONE,
    FITS_IN_ANCESTOR, /* its parent is untimed or missing */
    FITS_IN_PARENT
} fit;

static void close_until(const gpulap_lanes *lanes, gpulap_lane *lane, int64_t now_ns)
{
    while (lane->depth && lane->open[lane->depth - 1].end_ns <= now_ns) {
        lanes->close(lanes->user, lane->track, lane->open[--lane->depth].end_ns);
    }
}

static fit fit_of(const gpulap_lane *lane, const gpulap_item *item)
{
    if (!lane->depth) {
        return FITS_ALONE;
    }
    const open_slice *top = &lane->open[lane->depth - 1];
    if (top->end_ns < item->end_ns || !item->path) {
        return FITS_NOT;
    }
    if (top->id == item->parent_id) {
        return FITS_IN_PARENT;
    }
    bool is_other_call = item->parent_id && top->path == item->path->parent;
    return !is_other_call && gpulap_path_holds(top->path, item->path->parent) ? FITS_IN_ANCESTOR : FITS_NOT;
}

static uint32_t lane_to_search(gpulap_lanes *lanes, uint32_t step)
{
    const uint32_t fixed = SEARCHED_LANES / 2;
    if (step < fixed || lanes->count <= SEARCHED_LANES) {
        return step;
    }
    lanes->latest = lanes->latest >= fixed && lanes->latest + 1 < lanes->count ? lanes->latest + 1 : fixed;
    return lanes->latest;
}

gpulap_lane *gpulap_lanes_place(gpulap_lanes *lanes, const gpulap_item *item)
{
    uint32_t best = lanes->count;
    fit best_fit = FITS_NOT;
    fit wanted = item->path && item->path->parent ? FITS_IN_PARENT : FITS_ALONE;
    for (uint32_t step = 0; step < lanes->count && step < SEARCHED_LANES && best_fit < wanted; step++) {
        uint32_t i = lane_to_search(lanes, step);
        close_until(lanes, &lanes->lanes[i], item->start_ns);
        fit found = fit_of(&lanes->lanes[i], item);
        if (found > best_fit) {
            best = i;
            best_fit = found;
        }
    }
    if (!GPULAP_RESERVE(lanes->lanes, lanes->capacity, (size_t)best + 1)) {
        return NULL;
    }
    lanes->count += best == lanes->count;
    gpulap_lane *lane = &lanes->lanes[best];
    if (!GPULAP_RESERVE(lane->open, lane->capacity, (size_t)lane->depth + 1)) {
        return NULL;
    }
    lane->open[lane->depth++] = (open_slice){item->id, item->path, item->end_ns};
    return lane;
}

void gpulap_lanes_finish(gpulap_lanes *lanes)
{
    for (uint32_t i = 0; i < lanes->count; i++) {
        close_until(lanes, &lanes->lanes[i], INT64_MAX);
        free(lanes->lanes[i].open);
    }
    free(lanes->lanes);
    *lanes = (gpulap_lanes){.close = lanes->close, .user = lanes->user};
}
