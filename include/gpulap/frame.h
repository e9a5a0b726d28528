/* Live results: the spans of one finished frame, as a tree. They are the spans that the capture gets, with the flags
 * that a report would give them. The structs grow at the end, and `size` says how far.
 *
 * A tree does not change once it is handed out, so any thread may read it. Its strings belong to the session. They are
 * never NULL, and are the program's own bytes: escape them before you show them. */
#ifndef GPULAP_FRAME_H
#define GPULAP_FRAME_H

#include "words.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpulap_frame_node {
    uint32_t size;
    gpulap_kind kind;
    const char *name;
    const char *api;
    const char *queue_name; /* the thread, for a CPU scope; "" if the work was never submitted */
    const char *file;       /* "" if unknown */
    uint32_t line;
    gpulap_timing timing;
    uint32_t flags;             /* gpulap_flag bits. Trust no time of a node with GPULAP_FLAG_IMPLAUSIBLE */
    uint32_t workgroup_size[3]; /* all 0 if unknown or not applicable */

    /* All are -1 unless `timing` is GPULAP_TIMED. */
    int64_t start_ns; /* on the host's monotonic clock */
    int64_t end_ns;
    int64_t duration_ns;
    /* The duration, less the union of the children. Also -1 if the node is implausible, or if some of its children are
     * on another queue or not in this tree. */
    int64_t self_ns;

    /* Siblings are in the order of their starts. An untimed one follows the sibling that was recorded before it. */
    const struct gpulap_frame_node *first_child;
    const struct gpulap_frame_node *next_sibling;
    gpulap_workload workload; /* a scope's or pass's covers all that is in it */
} gpulap_frame_node;

typedef struct gpulap_frame_tree {
    uint32_t size;
    uint32_t node_count;
    uint64_t frame; /* from 1 */
    /* The first node without a parent, or NULL. A scope that goes on over several frames is in the first of them, and
     * its children in the later ones have no parent. If it ends after that first tree was made, it is in the next tree,
     * without its children and outside the busy time. A submit node is nobody's parent. */
    const gpulap_frame_node *first_root;
    int64_t gpu_busy_ns; /* the union of the GPU's spans; -1 if none is timed, or if any is omitted */

    uint64_t requested; /* the frame's spans: node_count + omitted */
    uint64_t timed;
    uint64_t omitted;        /* spans for which the tree had no room; the capture has them */
    uint64_t lost;           /* spans since the previous tree that could only be counted, and are in no tree */
    uint64_t skipped_frames; /* trees just before this one that were dropped, because nobody took them */
} gpulap_frame_tree;

/* Writes the tree as a table for a console, with siblings of one name folded into one row. Like snprintf, it writes at
 * most `capacity_bytes` with the final 0, and returns the length of the whole table; `text` may be NULL if the capacity
 * is 0. Returns -1 without memory. A NULL tree gives "". Any thread may call it. It allocates, and does not block. */
GPULAP_API int gpulap_frame_format(const gpulap_frame_tree *tree, char *text, size_t capacity_bytes);

#ifdef GPULAP_DISABLED
static inline int gpulap_frame_format_disabled(const gpulap_frame_tree *tree, char *text, size_t capacity_bytes)
{
    (void)tree;
    if (capacity_bytes > 0) {
        *text = 0;
    }
    return 0;
}
#define gpulap_frame_format gpulap_frame_format_disabled
#endif

#ifdef __cplusplus
}
#endif

#endif
