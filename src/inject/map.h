/* A map from a program's handles to what we keep about them. Any thread may use it, and none takes a lock.
 * The caller keeps threads from using one key at once, as the GPU APIs already require of their handles. */
#ifndef GPULAP_INJECT_MAP_H
#define GPULAP_INJECT_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Entries are reused but never unlinked, so a reader cannot meet a freed one. */
typedef struct gpulap_map_entry {
    _Atomic uint64_t key; /* 0 while free */
    _Atomic(void *) value;
    struct gpulap_map_entry *next;
} gpulap_map_entry;

enum {
    GPULAP_MAP_BUCKET_BITS = 13
};

/* Start it at zero. */
typedef struct gpulap_map {
    _Atomic(gpulap_map_entry *) buckets[1 << GPULAP_MAP_BUCKET_BITS];
} gpulap_map;

static inline size_t gpulap_map_bucket(uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - GPULAP_MAP_BUCKET_BITS));
}

static inline void *gpulap_map_find(gpulap_map *map, uint64_t key)
{
    gpulap_map_entry *entry = atomic_load_explicit(&map->buckets[gpulap_map_bucket(key)], memory_order_acquire);
    while (entry && atomic_load_explicit(&entry->key, memory_order_acquire) != key) {
        entry = entry->next;
    }
    return entry && key ? atomic_load_explicit(&entry->value, memory_order_acquire) : NULL;
}

/* The key must not be 0. Returns false without memory. */
bool gpulap_map_add(gpulap_map *map, uint64_t key, void *value);
/* Returns the value, or NULL. */
void *gpulap_map_remove(gpulap_map *map, uint64_t key);
/* Frees the entries and, through `free_value`, their values. No other thread may be using the map. */
void gpulap_map_clear(gpulap_map *map, void (*free_value)(void *value));

#endif
