/* A device's timestamp slots, lent in blocks. Any thread may take or give back a block, without a lock.
 *
 * Blocks come in a few sizes: a short recording wastes little, and a long one is reset and read in a few ranges. */
#ifndef GPULAP_CORE_SLOTS_H
#define GPULAP_CORE_SLOTS_H

#include "core/free_list.h"

#include <gpulap/backend.h>

/* In `previous_ticks`, for a slot that may have been written since it was last read. */
#define GPULAP_UNKNOWN_TICKS UINT64_MAX

typedef struct gpulap_block {
    gpulap_slot_range slots;
    uint64_t *previous_ticks; /* what each slot last held; pump only */
    uint32_t number;          /* from 1, over the pool */
    uint32_t size_class;
    atomic_uint next_free;
} gpulap_block;

enum {
    GPULAP_SIZE_CLASSES = 4
};

typedef struct gpulap_slot_page gpulap_slot_page;

typedef struct gpulap_slots {
    bool (*create_page)(void *user, uint32_t slot_count, uint64_t *page);
    void (*destroy_page)(void *user, uint64_t page);
    void *user;
    uint32_t page_slots;
    uint32_t max_pages;
    atomic_uint promised_pages;
    atomic_uint page_count;
    gpulap_slot_page **pages;
    gpulap_free_list free_lists[GPULAP_SIZE_CLASSES];
} gpulap_slots;

bool gpulap_slots_init(gpulap_slots *slots, const gpulap_device_desc *desc);
/* Destroys the pages. Safe to repeat. */
void gpulap_slots_free(gpulap_slots *slots);

/* A block of at least `min_slots`, larger the more blocks the caller holds. NULL if the pool is exhausted. */
gpulap_block *gpulap_slots_take(gpulap_slots *slots, uint32_t min_slots, uint32_t blocks_held);
void gpulap_slots_give_back(gpulap_slots *slots, gpulap_block *block);
void gpulap_slots_forget_ticks(uint64_t *previous_ticks, uint32_t count);

#endif
