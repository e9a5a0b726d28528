#include "table.h"

#include <stdlib.h>

static gpulap_wgpu_bucket *overflow_of(gpulap_wgpu_bucket *bucket)
{
    gpulap_wgpu_bucket *overflow = atomic_load(&bucket->overflow);
    gpulap_wgpu_bucket *created = overflow ? NULL : calloc(1, sizeof *created);
    if (created && atomic_compare_exchange_strong(&bucket->overflow, &overflow, created)) {
        return created;
    }
    free(created);
    return overflow;
}

bool gpulap_wgpu_table_add(gpulap_wgpu_table *table, const void *key, void *value)
{
    for (gpulap_wgpu_bucket *bucket = gpulap_wgpu_table_bucket(table, key); bucket; bucket = overflow_of(bucket)) {
        for (size_t i = 0; i < GPULAP_WGPU_BUCKET_ENTRIES; i++) {
            const void *none = NULL;
            if (atomic_compare_exchange_strong(&bucket->entries[i].key, &none, key)) {
                atomic_store_explicit(&bucket->entries[i].value, value, memory_order_release);
                return true;
            }
        }
    }
    return false;
}

void *gpulap_wgpu_table_remove(gpulap_wgpu_table *table, const void *key)
{
    gpulap_wgpu_entry *entry = gpulap_wgpu_table_entry(table, key);
    if (!entry) {
        return NULL;
    }
    void *value = atomic_exchange(&entry->value, NULL);
    atomic_store_explicit(&entry->key, NULL, memory_order_release);
    return value;
}

void gpulap_wgpu_table_free(gpulap_wgpu_table *table, void (*free_value)(void *value))
{
    for (size_t i = 0; i < sizeof table->buckets / sizeof *table->buckets; i++) {
        for (gpulap_wgpu_bucket *bucket = &table->buckets[i], *next; bucket; bucket = next) {
            next = atomic_load(&bucket->overflow);
            for (size_t j = 0; j < GPULAP_WGPU_BUCKET_ENTRIES; j++) {
                void *value = atomic_load(&bucket->entries[j].value);
                if (value) {
                    free_value(value);
                }
            }
            if (bucket != &table->buckets[i]) {
                free(bucket);
            }
        }
    }
}
