/* Finds an index by a 64-bit hash. */
#ifndef GPULAP_ANALYSIS_MAP_H
#define GPULAP_ANALYSIS_MAP_H

#include <stdint.h>

/* All zero is an empty map. */
typedef struct gpulap_index_map {
    struct gpulap_index_entry *entries;
    uint32_t count;
    uint32_t capacity;
} gpulap_index_map;

/* GPULAP_NO_INDEX if the hash is new. */
uint32_t gpulap_index_map_get(const gpulap_index_map *map, uint64_t hash);
/* The hash's index, which becomes `index` if the hash is new. GPULAP_NO_INDEX without memory. */
uint32_t gpulap_index_map_add(gpulap_index_map *map, uint64_t hash, uint32_t index);
void gpulap_index_map_free(gpulap_index_map *map);

#endif
