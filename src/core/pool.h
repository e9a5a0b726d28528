/* Items of one size that any thread may take and give back, without a lock. Their memory lasts as long as the pool, so
 * a stale handle can be checked against the item that it once named. */
#ifndef GPULAP_CORE_POOL_H
#define GPULAP_CORE_POOL_H

#include "core/free_list.h"
#include "core/handoff.h"

#include <stdint.h>

enum {
    GPULAP_POOL_PAGE_ITEMS = 64,
    GPULAP_POOL_PAGES = 512
};

/* The first member of an item. */
typedef struct gpulap_pooled {
    gpulap_node node;
    uint32_t slot;
    atomic_uint next_free;
} gpulap_pooled;

/* Start it at zero, with `item_bytes` set. */
typedef struct gpulap_pool {
    size_t item_bytes;
    atomic_uint page_count;
    gpulap_free_list free_list;
    _Atomic(char *) pages[GPULAP_POOL_PAGES];
} gpulap_pool;

/* An item is zero the first time, and afterwards as it was left. NULL if there can be no more. */
void *gpulap_pool_take(gpulap_pool *pool);
void gpulap_pool_give_back(gpulap_pool *pool, gpulap_pooled *item);

/* Slots count from 0 to below this. */
uint32_t gpulap_pool_slot_count(const gpulap_pool *pool);
/* The item, taken or not. NULL if there is none. */
void *gpulap_pool_at(const gpulap_pool *pool, uint32_t slot);
void gpulap_pool_free(gpulap_pool *pool);

#endif
