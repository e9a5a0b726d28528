/* A map from WebGPU handles to what the recorder keeps about them. It takes no lock, and its entries lie in the table,
 * so that the new addresses of each frame's encoders cost no allocation. One key belongs to one thread at a time. */
#ifndef GPULAP_WEBGPU_TABLE_H
#define GPULAP_WEBGPU_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GPULAP_WGPU_BUCKET_BITS = 10,
    GPULAP_WGPU_BUCKET_ENTRIES = 4
};

typedef struct gpulap_wgpu_entry {
    _Atomic(const void *) key; /* NULL while free */
    _Atomic(void *) value;
} gpulap_wgpu_entry;

typedef struct gpulap_wgpu_bucket {
    gpulap_wgpu_entry entries[GPULAP_WGPU_BUCKET_ENTRIES];
    _Atomic(struct gpulap_wgpu_bucket *) overflow;
} gpulap_wgpu_bucket;

/* Start it at zero. */
typedef struct gpulap_wgpu_table {
    gpulap_wgpu_bucket buckets[1 << GPULAP_WGPU_BUCKET_BITS];
} gpulap_wgpu_table;

static inline gpulap_wgpu_bucket *gpulap_wgpu_table_bucket(gpulap_wgpu_table *table, const void *key)
{
    return &table->buckets[(uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U >> (64 - GPULAP_WGPU_BUCKET_BITS)];
}

static inline gpulap_wgpu_entry *gpulap_wgpu_table_entry(gpulap_wgpu_table *table, const void *key)
{
    for (gpulap_wgpu_bucket *bucket = gpulap_wgpu_table_bucket(table, key); key && bucket;
         bucket = atomic_load_explicit(&bucket->overflow, memory_order_acquire)) {
        for (size_t i = 0; i < GPULAP_WGPU_BUCKET_ENTRIES; i++) {
            if (atomic_load_explicit(&bucket->entries[i].key, memory_order_acquire) == key) {
                return &bucket->entries[i];
            }
        }
    }
    return NULL;
}

static inline void *gpulap_wgpu_table_find(gpulap_wgpu_table *table, const void *key)
{
    gpulap_wgpu_entry *entry = gpulap_wgpu_table_entry(table, key);
    return entry ? atomic_load_explicit(&entry->value, memory_order_acquire) : NULL;
}

/* The key must not be NULL, nor in the table. Returns false without memory. */
bool gpulap_wgpu_table_add(gpulap_wgpu_table *table, const void *key, void *value);
/* Returns the value, or NULL. */
void *gpulap_wgpu_table_remove(gpulap_wgpu_table *table, const void *key);
/* Frees the table's memory and, through `free_value`, its values. No other thread may be using it. */
void gpulap_wgpu_table_free(gpulap_wgpu_table *table, void (*free_value)(void *value));

#endif
