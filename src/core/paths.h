/* The tree of sites under their parents, and the links by which spans name their parent. Pump only. */
#ifndef GPULAP_CORE_PATHS_H
#define GPULAP_CORE_PATHS_H

#include "core/sites.h"

enum {
    GPULAP_PATH_BUCKETS = 1 << 14
};

typedef struct gpulap_paths {
    gpulap_path *buckets[GPULAP_PATH_BUCKETS];
    uint32_t count;
    uint32_t nested_count;
    uint64_t links_in_use[GPULAP_MAX_LINKS / 64];
} gpulap_paths;

void gpulap_paths_free(gpulap_paths *paths);

/* Never NULL: where there is no room for another path, it is the site's path without a parent. */
gpulap_path *gpulap_paths_find(gpulap_paths *paths, const gpulap_path *parent, const gpulap_site *site);

/* The lowest free link, so that repeated work gets the same ones and is stored small. 0 if none is free. */
uint32_t gpulap_paths_take_link(gpulap_paths *paths);
void gpulap_paths_free_link(gpulap_paths *paths, uint32_t link);

#endif
