/* Shared by the collector (frame.c) and the code that makes a finished frame's spans into a tree (frame_tree.c). */
#ifndef GPULAP_ANALYSIS_FRAME_STATE_H
#define GPULAP_ANALYSIS_FRAME_STATE_H

#include "analysis/family.h"
#include "analysis/frame.h"

typedef struct gpulap_frame_entry {
    gpulap_frame_node node; /* first, so that a node's address is its entry's */
    gpulap_placed_span placed;
    int64_t order_ns;
    uint32_t parent;       /* a larger index, or GPULAP_NO_INDEX */
    uint32_t next_waiting; /* the child that came before it for the same link */
    uint16_t height;
    bool lacks_children;
    bool is_late; /* it belongs to an earlier frame, and so does its time */
} gpulap_frame_entry;

/* A frame's spans in the order that they came. Nodes get their pointers when it is finished and can no longer move. */
typedef struct gpulap_frame_store {
    gpulap_frame_tree tree; /* first, as above */
    gpulap_frame_entry *entries;
    uint32_t entry_capacity;
    struct gpulap_frame_store *next; /* in the one list that it is in */
    struct gpulap_frame_store *next_made;
} gpulap_frame_store;

/* Scratch memory that is kept from one tree to the next. It starts as zeros. */
typedef struct gpulap_tree_builder {
    gpulap_family family;
    struct gpulap_tree_queue *queues; /* by the queue's index */
    uint32_t queue_capacity;
    bool lacks_memory;
} gpulap_tree_builder;

/* Links the nodes, and fills in their flags and self times and the busy time. Without memory, those are unknown. */
void gpulap_tree_build(gpulap_tree_builder *builder, gpulap_frame_store *store);
void gpulap_tree_builder_free(gpulap_tree_builder *builder);

#endif
