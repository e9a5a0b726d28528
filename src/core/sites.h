/* The session's distinct sites. Any thread may look one up or add one, without a lock. */
#ifndef GPULAP_CORE_SITES_H
#define GPULAP_CORE_SITES_H

#include <gpulap/backend.h>
#include <gpulap/reader.h>

#include <stdatomic.h>

/* The pump's record of a site under one chain of parents. */
typedef struct gpulap_path {
    gpulap_path_info info; /* `size` is 0 until the path is first used */
    uint64_t hash;         /* of the sites on it, so the same on every run */
    struct gpulap_path *next;
    uint32_t member_index; /* where it last stood among a group's members */
} gpulap_path;

struct gpulap_site {
    gpulap_site_info info;
    uint64_t hash;
    struct gpulap_site *next;
    bool is_stand_in;
    gpulap_path *root; /* points at root_storage: the pump writes it, also through a const site */
    gpulap_path root_storage;
};

enum {
    GPULAP_SITE_BUCKETS = 1 << 14
};

typedef struct gpulap_sites {
    _Atomic(gpulap_site *) buckets[GPULAP_SITE_BUCKETS];
    atomic_uint next_index;
    atomic_uint counts[GPULAP_KIND_COUNT];
    atomic_size_t name_bytes[GPULAP_KIND_COUNT];
    gpulap_site last_resort[GPULAP_KIND_COUNT]; /* stand-ins that need no memory */
} gpulap_sites;

void gpulap_sites_init(gpulap_sites *sites);
void gpulap_sites_free(gpulap_sites *sites);
const gpulap_site *gpulap_sites_intern(gpulap_sites *sites, const gpulap_site_desc *desc);

#endif
