/* A queue: batches on their way from the submitting thread to the pump, which retires them in order. */
#ifndef GPULAP_CORE_QUEUE_H
#define GPULAP_CORE_QUEUE_H

#include "core/scope_stack.h"
#include "core/scopes.h"
#include "core/stamps.h"

typedef struct gpulap_open_sites {
    uint64_t depth;
    const gpulap_site *sites[GPULAP_MAX_DEPTH];
} gpulap_open_sites;

struct gpulap_queue {
    gpulap_node node; /* in the session's new queues */
    gpulap_device *device;
    gpulap_queue_desc desc;
    gpulap_handoff submitted;
    gpulap_handoff retired;
    atomic_bool is_closed;
    gpulap_budget budget;

    /* The submitting thread's */
    gpulap_node *spare_items;
    _Atomic(gpulap_timing) gap;  /* why labels were left out since the last item, or GPULAP_TIMED */
    _Atomic(gpulap_timing) loss; /* and why work was */
    gpulap_scope_stack stack;
    gpulap_open_sites open_sites[GPULAP_SCOPE_TYPE_COUNT]; /* followed only for a window or a frame mark */
    uint32_t open_marks;

    /* Pump only. What follows outlasts the queue, for one that takes its place. */
    gpulap_queue *next;
    gpulap_queue_info info;
    gpulap_node *waiting;
    gpulap_scopes *scopes; /* NULL once closed */
    gpulap_clock clock;
    gpulap_stamp_judge judge;
    bool is_busy;
    int64_t free_since_ns; /* when the previous batch was seen complete */
    bool has_new_state;
    int64_t next_state_ns;
};

/* These are pump only. */

/* Returns whether a batch is still in flight. */
bool gpulap_queue_pump(gpulap_queue *queue, int64_t now_ns);
/* The frame of the oldest item that the pump is waiting for, or UINT64_MAX. */
uint64_t gpulap_queue_waiting_frame(const gpulap_queue *queue);
/* Writes what is in flight as `unfinished`, and ends open labels. */
void gpulap_queue_abandon(gpulap_queue *queue);
/* Stores what has been learnt about the queue, if that has changed: about once a second, unless forced. */
void gpulap_queue_write_state(gpulap_queue *queue, int64_t now_ns, bool is_forced);

#endif
