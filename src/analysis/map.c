#include "analysis/map.h"

#include "analysis/numbers.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct gpulap_index_entry {
    uint64_t hash;
    uint32_t index;
    bool is_used;
} entry;

static entry *place_of(const gpulap_index_map *map, uint64_t hash)
{
    uint64_t mask = map->capacity - 1;
    uint64_t place = hash & mask;
    while (map->entries[place].is_used && map->entries[place].hash != hash) {
        place = (place + 1) & mask;
    }
    return &map->entries[place];
}

static bool grow(gpulap_index_map *map)
{
    gpulap_index_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.entries = grown.capacity ? calloc(grown.capacity, sizeof *grown.entries) : NULL;
    if (!grown.entries) {
        return false;
    }
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].is_used) {
            *place_of(&grown, map->entries[i].hash) = map->entries[i];
        }
    }
    free(map->entries);
    *map = grown;
    return true;
}

uint32_t gpulap_index_map_get(const gpulap_index_map *map, uint64_t hash)
{
    const entry *found = map->count ? place_of(map, hash) : NULL;
    return found && found->is_used ? found->index : GPULAP_NO_INDEX;
}

uint32_t gpulap_index_map_add(gpulap_index_map *map, uint64_t hash, uint32_t index)
{
    if (map->count >= map->capacity / 2 && !grow(map)) {
        return GPULAP_NO_INDEX;
    }
    entry *found = place_of(map, hash);
    if (!found->is_used) {
        *found = (entry){hash, index, true};
        map->count++;
    }
    return found->index;
}

void gpulap_index_map_free(gpulap_index_map *map)
{
    free(map->entries);
    *map = (gpulap_index_map){0};
}
