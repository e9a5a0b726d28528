/* A list that any thread may add to without a lock, and that one thread empties. */
#ifndef GPULAP_CORE_HANDOFF_H
#define GPULAP_CORE_HANDOFF_H

#include <stdatomic.h>
#include <stddef.h>

/* The first member of whatever is handed over. */
typedef struct gpulap_node {
    struct gpulap_node *next;
} gpulap_node;

typedef struct gpulap_handoff {
    _Atomic(gpulap_node *) newest;
} gpulap_handoff;

static inline void gpulap_handoff_put(gpulap_handoff *handoff, gpulap_node *node)
{
    node->next = atomic_load_explicit(&handoff->newest, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&handoff->newest, &node->next, node)) {
    }
}

/* Takes everything, oldest first. */
static inline gpulap_node *gpulap_handoff_take(gpulap_handoff *handoff)
{
    gpulap_node *oldest = NULL;
    gpulap_node *node = atomic_exchange(&handoff->newest, NULL);
    while (node) {
        gpulap_node *older = node->next;
        node->next = oldest;
        oldest = node;
        node = older;
    }
    return oldest;
}

#endif
