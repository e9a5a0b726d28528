/* Collects the spans of one stream into a tree for each frame. It reuses its memory, so it allocates nothing once it
 * has seen its largest frames. Trees point to the names of sites and queues, which must outlive them.
 *
 * The collector has two sides. One thread at a time feeds it, and needs no lock for that. The functions marked
 * "Locked" must not run at the same time as each other; the caller sees to that. None of them takes long. */
#ifndef GPULAP_ANALYSIS_FRAME_H
#define GPULAP_ANALYSIS_FRAME_H

#include <gpulap/frame.h>
#include <gpulap/reader.h>

typedef struct gpulap_frame_collector gpulap_frame_collector;

/* Zero means the default. */
typedef struct gpulap_frame_collector_desc {
    /* In one tree, 131,072 by default. The unfinished frames together hold at most four times as many, and so do the
     * trees that wait to be taken. */
    uint32_t max_nodes;
    uint32_t max_waiting_trees; /* 64 by default; past it the oldest is dropped, and counted in `skipped_frames` */
} gpulap_frame_collector_desc;

/* Returns NULL without memory. */
gpulap_frame_collector *gpulap_frame_collector_create(const gpulap_frame_collector_desc *desc);
/* Also frees the trees that were taken and not given back. */
void gpulap_frame_collector_destroy(gpulap_frame_collector *collector);

/* The feeding side. Nothing fails: what finds no room or no memory is counted in a tree. */

/* The span's computed fields are filled in. Children come before their parent, which joins its first child's frame.
 * If a span's frame is finished, it joins the first one that is not. */
void gpulap_frame_collector_add(gpulap_frame_collector *collector, const gpulap_span *span);
/* Counts spans that were requested but will never be added, in the next tree's `lost`. */
void gpulap_frame_collector_lose(gpulap_frame_collector *collector, uint64_t span_count);
/* Says that every frame up to `frame` has all of its spans. Builds a tree for `frame`, and for each earlier one that
 * has spans. Does nothing for a frame that is finished already. */
void gpulap_frame_collector_finish(gpulap_frame_collector *collector, uint64_t frame);
/* Locked, on the feeding thread, after finishing frames. Lets their trees be taken, and reuses those given back. */
void gpulap_frame_collector_publish(gpulap_frame_collector *collector);

/* The reading side, on any thread. */

/* Locked. The oldest published tree, or NULL. It stays valid until it is given back. */
const gpulap_frame_tree *gpulap_frame_collector_take(gpulap_frame_collector *collector);
/* Locked. `tree` was taken from this collector, or is NULL. */
void gpulap_frame_collector_give_back(gpulap_frame_collector *collector, const gpulap_frame_tree *tree);

#endif
