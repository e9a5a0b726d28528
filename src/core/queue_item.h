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

typedef struct gpulap_item {
    gpulap_node node;
    gpulap_item_type type;
    bool follows_gap;
    bool follows_loss;
    bool may_wait;
    bool is_polled;
    int64_t submit_ns;
    int64_t running_ns; /* the last time that it was seen incomplete */
    uint64_t frame;
    size_t backlog_bytes;
    void *batch;

    uint32_t part_count;
    uint32_t part_capacity;
    gpulap_batch_part *parts;

    const gpulap_site *site;
    uint32_t flags;
    gpulap_scope_extras extras;
    gpulap_workload workload;
    gpulap_batch_result result; /* unless it is polled */
    uint64_t ticks[GPULAP_MAX_COMMAND_TICKS];
} gpulap_item;

/* After GPULAP_OK, fill the item in and hand it over. */
gpulap_status gpulap_item_begin(gpulap_queue *queue, gpulap_item_type type, uint64_t span_count, uint32_t part_count,
                                gpulap_item **item);
void gpulap_item_hand_over(gpulap_queue *queue, gpulap_item *item);

/* Pump only. Writes the item's spans. */
void gpulap_item_replay(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_result *result);

#endif
