/* Every span, mark and frame of a capture in memory, laid out in lanes for a timeline. All three are items, with ids
 * from 1; 0 is none. A lane is an index in the order of showing. */
#ifndef GPULAP_INSPECT_TRACKS_H
#define GPULAP_INSPECT_TRACKS_H

#include "inspect/api.h"
#include "inspect/ref.h"

typedef struct gpulap_tracks gpulap_tracks;

/* tracks.c */

/* The bytes must last until the last step. */
GPULAP_EXPORT(tracks_create) gpulap_tracks *gpulap_tracks_create(const uint8_t *bytes, size_t size_bytes);
void gpulap_tracks_destroy(gpulap_tracks *tracks);
/* Reads up to that many events. Gives GPULAP_OK while there is more to do, and then GPULAP_END or an error. All that
 * follows is for after GPULAP_END. */
GPULAP_EXPORT(tracks_step) gpulap_status gpulap_tracks_step(gpulap_tracks *tracks, uint32_t event_count);
GPULAP_EXPORT(tracks_progress) double gpulap_tracks_progress(const gpulap_tracks *tracks);
/* Says which of the summary's devices a queue belongs to. False without memory. */
GPULAP_EXPORT(tracks_set_device) bool gpulap_tracks_set_device(gpulap_tracks *tracks, uint32_t queue, uint32_t device);

/* lanes.c */

/* The item at that time, else the nearest within the slack. */
GPULAP_EXPORT(tracks_hit)
uint32_t gpulap_tracks_hit(const gpulap_tracks *tracks, uint32_t lane, double time_ns, double slack_ns);
/* The item that many places along its lane, or the nearest that many lanes down. */
GPULAP_EXPORT(tracks_neighbour)
uint32_t gpulap_tracks_neighbour(const gpulap_tracks *tracks, uint32_t id, int32_t along, int32_t down);
/* Fills three columns, each as long as the lane: its items' frames, starts and ends. */
GPULAP_EXPORT(tracks_list_frames)
void gpulap_tracks_list_frames(const gpulap_tracks *tracks, uint32_t lane, double *out);

/* slices.c */

#define GPULAP_MAX_SLICES 16384

/* A slice is one item, or neighbours too narrow to draw. Its id, site and submit time are those of the longest. */
typedef struct gpulap_slices {
    double start_ns[GPULAP_MAX_SLICES];
    double end_ns[GPULAP_MAX_SLICES];
    double submit_ns[GPULAP_MAX_SLICES];
    uint32_t id[GPULAP_MAX_SLICES];
    uint32_t site[GPULAP_MAX_SLICES];
    uint32_t count[GPULAP_MAX_SLICES];
    uint32_t look[GPULAP_MAX_SLICES];
    float fill[GPULAP_MAX_SLICES];
} gpulap_slices;

/* Returns the number of slices, which is at most two a pixel. The work is bounded by the pixels too. */
GPULAP_EXPORT(tracks_slice)
uint32_t gpulap_tracks_slice(gpulap_tracks *tracks, uint32_t lane, double start_ns, double end_ns, double pixel_ns);
const gpulap_slices *gpulap_tracks_slices(const gpulap_tracks *tracks);

/* search.c */

/* Gives GPULAP_LOOK_MATCHES to the items that fit all that is given, and counts them. With nothing given, none fits.
 * `text` is as for `gpulap report --filter`. `queue`, an index or GPULAP_NO_INDEX, and the next two are as in
 * gpulap_suspects. */
GPULAP_EXPORT(tracks_match)
json_t *gpulap_tracks_match(gpulap_tracks *tracks, GPULAP_REF_PARAMETERS, const char *text, uint32_t queue,
                            uint32_t reasons, uint32_t flags, double frame);
/* The match after or before an item or, if `id` is 0, a time. It goes round at the ends. */
GPULAP_EXPORT(tracks_next_match)
uint32_t gpulap_tracks_next_match(const gpulap_tracks *tracks, uint32_t id, double time_ns, bool is_forward);
GPULAP_EXPORT(tracks_histogram)
json_t *gpulap_tracks_histogram(gpulap_tracks *tracks, GPULAP_REF_PARAMETERS, uint32_t bin_count);

/* details.c */

/* The tracks with their lanes, the sites, the extent, and the addresses of the slices' columns. */
GPULAP_EXPORT(tracks_layout) json_t *gpulap_tracks_layout_json(const gpulap_tracks *tracks);
/* JSON's null if there is no such item. */
GPULAP_EXPORT(tracks_item) json_t *gpulap_tracks_item_json(const gpulap_tracks *tracks, uint32_t id);

#endif
