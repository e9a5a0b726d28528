/* What a submitting thread hands to the pump. */
#ifndef GPULAP_CORE_QUEUE_ITEM_H
#define GPULAP_CORE_QUEUE_ITEM_H

#include "core/queue.h"

typedef enum gpulap_item_type {
    GPULAP_ITEM_BATCH,
    GPULAP_ITEM_BEGIN_LABEL,
    GPULAP_ITEM_END_LABEL,
    GPULAP_ITEM_WORK,
    GPULAP_ITEM_TAG,
    GPULAP_ITEM_BEGIN_SCOPE,
    GPULAP_ITEM_END_SCOPE
} gpulap_item_type;

enum {
    GPULAP_MAX_COMMAND_TICKS = 4
};

/* Which of an item's spans are in the window. */
typedef enum gpulap_selection {
    GPULAP_SELECTS_ALL,
    GPULAP_SELECTS_SOME,
    GPULAP_SELECTS_NONE
} gpulap_selection;

typedef struct gpulap_item {
    gpulap_node node;
    gpulap_item_type type;
    gpulap_timing gap; /* the queue's, as they stood before this item */
    gpulap_timing loss;
    bool may_wait;
    bool is_polled;
    bool follows_unread_run; /* of one of its parts */
    int64_t submit_ns;
    int64_t running_ns; /* the last time that it was seen incomplete */
    uint64_t frame;
    size_t backlog_bytes;
    void *batch;

    uint32_t part_count;
    uint32_t part_capacity;
    gpulap_batch_part *parts;

    uint64_t span_count;
    gpulap_selection selection;
    gpulap_choice choice; /* the budget's */
    bool holds_debugger;
    bool hides_work; /* so the batch's own span is not recorded */
    uint32_t planned_part_count;
    size_t step_count; /* of the planned parts */
    uint64_t *hidden;  /* where some are selected, a bit for each of those steps */
    uint32_t hidden_capacity;

    const gpulap_site *site;
    uint32_t flags;
    gpulap_scope_extras extras;
    gpulap_workload workload;
    gpulap_batch_result result; /* unless it is polled */
    uint64_t ticks[GPULAP_MAX_COMMAND_TICKS];
} gpulap_item;

/* After GPULAP_OK the caller is in the session, until the item is dropped or handed over. */
gpulap_status gpulap_item_take(gpulap_queue *queue, gpulap_item_type type, int64_t submit_ns, gpulap_item **item);
void gpulap_item_drop(gpulap_queue *queue, gpulap_item *item);
/* Counts its spans as requested. Unless there is room to hand it over, they are lost and it is dropped. */
gpulap_status gpulap_item_admit(gpulap_queue *queue, gpulap_item *item);
void gpulap_item_hand_over(gpulap_queue *queue, gpulap_item *item);

/* Pump only. Writes the item's spans. */
void gpulap_item_replay(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_result *result);

#endif
