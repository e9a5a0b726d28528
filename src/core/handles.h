/* A map from a program's handles to what we keep about them. Any thread may use it, and none takes a lock.
 * The caller keeps threads from using one key at once, as the GPU APIs already require of their handles. */
#ifndef GPULAP_CORE_HANDLES_H
#define GPULAP_CORE_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Entries are reused but never unlinked, so a reader cannot meet a freed one. */
typedef struct gpulap_handle_entry {
    _Atomic uint64_t key; /* 0 while free */
    _Atomic(void *) value;
    struct gpulap_handle_entry *next;
} gpulap_handle_entry;

enum {
    GPULAP_HANDLES_BUCKET_BITS = 13
};

/* Start it at zero. */
typedef struct gpulap_handles {
    _Atomic(gpulap_handle_entry *) buckets[1 << GPULAP_HANDLES_BUCKET_BITS];
} gpulap_handles;

static inline size_t gpulap_handles_bucket(uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - GPULAP_HANDLES_BUCKET_BITS));
}

static inline void *gpulap_handles_find(gpulap_handles *map, uint64_t key)
{
    gpulap_handle_entry *entry = atomic_load_explicit(&map->buckets[gpulap_handles_bucket(key)], memory_order_acquire);
    while (entry && atomic_load_explicit(&entry->key, memory_order_acquire) != key) {
        entry = entry->next;
    }
    return entry && key ? atomic_load_explicit(&entry->value, memory_order_acquire) : NULL;
}

/* The key must not be 0. Returns false without memory. */
bool gpulap_handles_add(gpulap_handles *map, uint64_t key, void *value);
/* The same with the caller's entry, for a map that is never cleared. */
void gpulap_handles_link(gpulap_handles *map, uint64_t key, void *value, gpulap_handle_entry *entry);
/* Returns the value, or NULL. */
void *gpulap_handles_remove(gpulap_handles *map, uint64_t key);
/* Frees the entries and, through `free_value`, their values. No other thread may be using the map. */
void gpulap_handles_clear(gpulap_handles *map, void (*free_value)(void *value));

#endif
