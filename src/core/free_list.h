/* A stack of numbered things, from 1, that any thread may push and pop without a lock. The things are never freed. */
#ifndef GPULAP_CORE_FREE_LIST_H
#define GPULAP_CORE_FREE_LIST_H

#include <stdatomic.h>
#include <stdint.h>

/* The first number, under a count of changes that keeps a stale compare-and-swap from succeeding. */
typedef _Atomic uint64_t gpulap_free_list;

static inline uint64_t gpulap_free_list_changed(uint64_t head, uint32_t first_number)
{
    return ((head >> 32) + 1) << 32 | first_number;
}

/* `next` is the thing's own place for the number after it. */
static inline void gpulap_free_list_push(gpulap_free_list *list, uint32_t number, atomic_uint *next)
{
    uint64_t head = atomic_load(list);
    do {
        atomic_store_explicit(next, (uint32_t)head, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(list, &head, gpulap_free_list_changed(head, number)));
}

/* Returns 0 if the list is empty. */
static inline uint32_t gpulap_free_list_pop(gpulap_free_list *list,
                                            atomic_uint *(*next_of)(void *owner, uint32_t number), void *owner)
{
    uint64_t head = atomic_load(list);
    while ((uint32_t)head) {
        uint32_t next = atomic_load_explicit(next_of(owner, (uint32_t)head), memory_order_relaxed);
        if (atomic_compare_exchange_weak(list, &head, gpulap_free_list_changed(head, next))) {
            break;
        }
    }
    return (uint32_t)head;
}

#endif
