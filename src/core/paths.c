#include "core/paths.h"

#include "capture/hash.h"

#include <stdlib.h>

enum {
    MAX_NESTED_PATHS = 1 << 16
};

void gpulap_paths_free(gpulap_paths *paths)
{
    for (size_t i = 0; i < GPULAP_PATH_BUCKETS; i++) {
        for (gpulap_path *path = paths->buckets[i], *next; path; path = next) {
            next = path->next;
            free(path);
        }
    }
}

static void define(gpulap_paths *paths, gpulap_path *path, const gpulap_path *parent, const gpulap_site *site)
{
    path->info = (gpulap_path_info){
        .size = sizeof path->info,
        .index = paths->count++,
        .parent = parent ? &parent->info : NULL,
        .site = &site->info,
    };
    path->hash = parent ? gpulap_hash(&site->hash, sizeof site->hash, parent->hash) : site->hash;
}

static gpulap_path *find_nested(gpulap_paths *paths, const gpulap_path *parent, const gpulap_site *site)
{
    gpulap_path **bucket = &paths->buckets[(parent->hash * 31 + site->hash) % GPULAP_PATH_BUCKETS];
    gpulap_path *path = *bucket;
    while (path && (path->info.parent != &parent->info || path->info.site != &site->info)) {
        path = path->next;
    }
    if (path || paths->nested_count == MAX_NESTED_PATHS) {
        return path;
    }
    path = calloc(1, sizeof *path);
    if (path) {
        define(paths, path, parent, site);
        path->next = *bucket;
        *bucket = path;
        paths->nested_count++;
    }
    return path;
}

gpulap_path *gpulap_paths_find(gpulap_paths *paths, const gpulap_path *parent, const gpulap_site *site)
{
    gpulap_path *path = parent ? find_nested(paths, parent, site) : NULL;
    if (path) {
        return path;
    }
    if (!site->root->info.size) {
        define(paths, site->root, NULL, site);
    }
    return site->root;
}

uint32_t gpulap_paths_take_link(gpulap_paths *paths)
{
    for (uint32_t link = 1; link < GPULAP_MAX_LINKS; link++) {
        uint64_t *word = &paths->links_in_use[link / 64];
        uint64_t bit = (uint64_t)1 << link % 64;
        if (!(*word & bit)) {
            *word |= bit;
            return link;
        }
    }
    return 0;
}

void gpulap_paths_free_link(gpulap_paths *paths, uint32_t link)
{
    paths->links_in_use[link / 64] &= ~((uint64_t)1 << link % 64);
}
