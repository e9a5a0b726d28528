/* Spreads the spans of a track over lanes. Viewers take a slice inside another for its child, and drop one that
 * sticks out, so a lane holds a span only inside its own ancestors. Spans must come in the sorter's order. */
#ifndef GPULAP_EXPORT_LANES_H
#define GPULAP_EXPORT_LANES_H

#include "export/source.h"

typedef struct gpulap_lane {
    uint32_t track; /* for the caller; 0 in a new lane */
    uint32_t depth;
    uint32_t capacity;
    struct gpulap_open_slice *open;
} gpulap_lane;

/* Starts as zeros, with `close` and `user` set. */
typedef struct gpulap_lanes {
    /* Called for each slice, innermost first, before anything is placed after it. */
    void (*close)(void *user, uint32_t track, int64_t end_ns);
    void *user;
    gpulap_lane *lanes;
    uint32_t count;
    uint32_t capacity;
    uint32_t latest; /* of the lanes that are searched in turns */
} gpulap_lanes;

/* Opens the item's slice. The lane is valid until the next call, and NULL without memory. */
gpulap_lane *gpulap_lanes_place(gpulap_lanes *lanes, const gpulap_item *item);
/* Closes every slice, and frees the lanes. They can then take another track. */
void gpulap_lanes_finish(gpulap_lanes *lanes);

#endif
