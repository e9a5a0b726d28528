/* Goes through a batch in the order of submission, to find what is in the window and where frames end. */
#ifndef GPULAP_CORE_QUEUE_SELECT_H
#define GPULAP_CORE_QUEUE_SELECT_H

#include "core/queue_item.h"

/* Sets the item's selection, span count and flags. `item->hidden` has room for a bit for each step. */
void gpulap_select_batch(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_part *parts, uint32_t part_count);
/* Begins or, with a NULL site, ends a queue label. Returns whether a label that begins is recorded. */
bool gpulap_select_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns);

#endif
