#include "core/sites.h"

#include "capture/hash.h"
#include "core/text.h"

#include <stdlib.h>

/* Each kind has limits of its own, so that labels such as "frame 1234" cannot crowd out the pipelines. */
enum {
    MAX_SITES_OF_A_KIND = 8192,
    MAX_NAME_BYTES_OF_A_KIND = 2 << 20
};

static const char stand_in_name[] = "(too many names)";

void gpulap_sites_init(gpulap_sites *sites)
{
    for (uint32_t kind = 0; kind < GPULAP_KIND_COUNT; kind++) {
        gpulap_site *site = &sites->last_resort[kind];
        site->info = (gpulap_site_info){
            .size = sizeof site->info,
            .index = kind,
            .name = stand_in_name,
            .api = "",
            .kind = (gpulap_kind)kind,
            .file = "",
        };
        site->hash = kind;
        site->is_stand_in = true;
        site->root = &site->root_storage;
    }
    atomic_store(&sites->next_index, GPULAP_KIND_COUNT);
}

void gpulap_sites_free(gpulap_sites *sites)
{
    for (size_t i = 0; i < GPULAP_SITE_BUCKETS; i++) {
        for (gpulap_site *site = atomic_load(&sites->buckets[i]), *next; site; site = next) {
            next = site->next;
            free(site);
        }
    }
}

/* 64 bits tell the few thousand sites apart, so a match is not compared field by field. */
static uint64_t hash_desc(const gpulap_site_desc *desc)
{
    const uint64_t numbers[] = {
        (uint64_t)desc->kind << 1 | desc->is_unnamed,
        desc->code_hash,
        desc->specialization_hash,
        (uint64_t)desc->workgroup_size[0] << 32 | desc->workgroup_size[1],
        (uint64_t)desc->workgroup_size[2] << 32 | desc->line,
        gpulap_hash(desc->name, gpulap_text_length(desc->name), 0),
        gpulap_hash(desc->api, gpulap_text_length(desc->api), 0),
        gpulap_hash(desc->file, gpulap_text_length(desc->file), 0),
    };
    return gpulap_hash(numbers, sizeof numbers, 0);
}

static gpulap_site *find(gpulap_site *site, uint64_t hash)
{
    while (site && site->hash != hash) {
        site = site->next;
    }
    return site;
}

static bool take_room(gpulap_sites *sites, const gpulap_site_desc *desc)
{
    if (atomic_load(&sites->counts[desc->kind]) >= MAX_SITES_OF_A_KIND ||
        atomic_load(&sites->name_bytes[desc->kind]) >= MAX_NAME_BYTES_OF_A_KIND) {
        return false;
    }
    atomic_fetch_add(&sites->counts[desc->kind], 1);
    atomic_fetch_add(&sites->name_bytes[desc->kind], gpulap_text_length(desc->name) + gpulap_text_length(desc->file));
    return true;
}

static gpulap_site *create(gpulap_sites *sites, const gpulap_site_desc *desc)
{
    const char *texts[] = {desc->name, desc->api, desc->file};
    gpulap_site *site = gpulap_text_allocate(sizeof *site, texts, 3);
    if (!site) {
        return NULL;
    }
    site->info = (gpulap_site_info){
        .size = sizeof site->info,
        .index = atomic_fetch_add(&sites->next_index, 1),
        .name = texts[0],
        .api = texts[1],
        .kind = desc->kind,
        .is_named = !desc->is_unnamed,
        .code_hash = desc->code_hash,
        .specialization_hash = desc->specialization_hash,
        .workgroup_size = {desc->workgroup_size[0], desc->workgroup_size[1], desc->workgroup_size[2]},
        .file = texts[2],
        .line = desc->line,
    };
    site->root = &site->root_storage;
    return site;
}

static const gpulap_site *find_or_add(gpulap_sites *sites, const gpulap_site_desc *desc, bool is_stand_in)
{
    uint64_t hash = hash_desc(desc);
    _Atomic(gpulap_site *) *bucket = &sites->buckets[hash % GPULAP_SITE_BUCKETS];
    gpulap_site *head = atomic_load(bucket);
    gpulap_site *found = find(head, hash);
    if (found) {
        return found;
    }
    gpulap_site *site = is_stand_in || take_room(sites, desc) ? create(sites, desc) : NULL;
    if (!site) {
        return NULL;
    }
    site->hash = hash;
    site->is_stand_in = is_stand_in;
    do {
        site->next = head;
        if (atomic_compare_exchange_strong(bucket, &head, site)) {
            return site;
        }
        found = find(head, hash);
    } while (!found);
    free(site);
    return found;
}

const gpulap_site *gpulap_sites_intern(gpulap_sites *sites, const gpulap_site_desc *desc)
{
    const gpulap_site *site = find_or_add(sites, desc, false);
    if (!site) {
        site = find_or_add(sites, &GPULAP_SITE_DESC(.kind = desc->kind, .name = stand_in_name, .api = desc->api), true);
    }
    return site ? site : &sites->last_resort[desc->kind];
}
