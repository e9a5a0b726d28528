#include "core/handles.h"

#include <stdlib.h>

void gpulap_handles_link(gpulap_handles *map, uint64_t key, void *value, gpulap_handle_entry *entry)
{
    _Atomic(gpulap_handle_entry *) *bucket = &map->buckets[gpulap_handles_bucket(key)];
    atomic_init(&entry->key, key);
    atomic_init(&entry->value, value);
    entry->next = atomic_load(bucket);
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry)) {
    }
}

bool gpulap_handles_add(gpulap_handles *map, uint64_t key, void *value)
{
    _Atomic(gpulap_handle_entry *) *bucket = &map->buckets[gpulap_handles_bucket(key)];
    for (gpulap_handle_entry *entry = atomic_load(bucket); entry; entry = entry->next) {
        uint64_t none = 0;
        if (atomic_load(&entry->key) == 0 && atomic_compare_exchange_strong(&entry->key, &none, key)) {
            atomic_store(&entry->value, value);
            return true;
        }
    }
    gpulap_handle_entry *entry = malloc(sizeof *entry);
    if (entry) {
        gpulap_handles_link(map, key, value, entry);
    }
    return entry != NULL;
}

void *gpulap_handles_remove(gpulap_handles *map, uint64_t key)
{
    gpulap_handle_entry *entry = key ? atomic_load(&map->buckets[gpulap_handles_bucket(key)]) : NULL;
    while (entry && atomic_load(&entry->key) != key) {
        entry = entry->next;
    }
    if (!entry) {
        return NULL;
    }
    void *value = atomic_exchange(&entry->value, NULL);
    atomic_store(&entry->key, 0);
    return value;
}

void gpulap_handles_clear(gpulap_handles *map, void (*free_value)(void *value))
{
    for (size_t i = 0; i < sizeof map->buckets / sizeof *map->buckets; i++) {
        gpulap_handle_entry *entry = atomic_load(&map->buckets[i]);
        if (entry) {
            atomic_store(&map->buckets[i], NULL);
        }
        for (gpulap_handle_entry *next; entry; entry = next) {
            next = entry->next;
            void *value = atomic_load(&entry->value);
            if (value) {
                free_value(value);
            }
            free(entry);
        }
    }
}
