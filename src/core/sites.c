#include "core/sites.h"

#include "capture/hash.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* Each kind has limits of its own, so that labels such as "frame 1234" cannot crowd out the pipelines. */
enum {
    MAX_SITES_OF_A_KIND = 8192,
    MAX_NAME_BYTES_OF_A_KIND = 4 << 20
};

static const char stand_in_name[] = "(too many names)";

void gpulap_sites_init(gpulap_sites *sites, const char *frame_mark, const gpulap_rules *rules)
{
    sites->rules = rules;
    sites->frame_mark = frame_mark;
    for (uint32_t kind = 0; kind < GPULAP_KIND_COUNT; kind++) {
        gpulap_site *site = &sites->last_resort[kind];
        site->info = (gpulap_site_info){
            .size = sizeof site->info,
            .index = kind,
            .name = stand_in_name,
            .api = "",
            .kind = (gpulap_kind)kind,
            .file = "",
            .full_name = "",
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

const char *gpulap_sites_name(gpulap_sites *sites, uint32_t index)
{
    for (size_t i = 0; i < GPULAP_SITE_BUCKETS; i++) {
        for (const gpulap_site *site = atomic_load(&sites->buckets[i]); site; site = site->next) {
            if (site->info.index == index) {
                return site->info.name;
            }
        }
    }
    return stand_in_name;
}

static uint64_t hash_name(const char *name, gpulap_kind kind, uint32_t line)
{
    return gpulap_hash(name, gpulap_text_length(name), 0) + ((uint64_t)line << 8 | kind) * 0x9e3779b97f4a7c15U;
}

/* 64 bits tell the few thousand sites apart, so what goes into the hash is not compared again. */
static uint64_t hash_desc(const gpulap_site_desc *desc)
{
    const uint64_t numbers[] = {
        desc->is_unnamed,
        desc->code_hash,
        desc->specialization_hash,
        (uint64_t)desc->workgroup_size[0] << 32 | desc->workgroup_size[1],
        desc->workgroup_size[2],
        (uint64_t)desc->registers << 32 | desc->shared_bytes,
        desc->full_name && *desc->full_name ? gpulap_hash(desc->full_name, strlen(desc->full_name), 0) : 0,
    };
    uint64_t any_bits = 0;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        any_bits |= numbers[i];
    }
    uint64_t hash = hash_name(desc->name, desc->kind, desc->line);
    return any_bits ? gpulap_hash(numbers, sizeof numbers, hash) : hash;
}

static bool is_kept_as(const char *text, const char *kept)
{
    return strncmp(text ? text : "", kept, GPULAP_MAX_NAME_BYTES / 2) == 0;
}

static gpulap_site *find(gpulap_site *site, uint64_t hash, const char *api, const char *file)
{
    while (site && !(site->hash == hash && is_kept_as(api, site->info.api) && is_kept_as(file, site->info.file))) {
        site = site->next;
    }
    return site;
}

static size_t full_name_length(const gpulap_site_desc *desc)
{
    return gpulap_text_length_within(desc->full_name, GPULAP_MAX_STRING_BYTES);
}

static bool take_room(gpulap_sites *sites, const gpulap_site_desc *desc)
{
    if (atomic_load(&sites->counts[desc->kind]) >= MAX_SITES_OF_A_KIND ||
        atomic_load(&sites->name_bytes[desc->kind]) >= MAX_NAME_BYTES_OF_A_KIND) {
        return false;
    }
    atomic_fetch_add(&sites->counts[desc->kind], 1);
    atomic_fetch_add(&sites->name_bytes[desc->kind],
                     gpulap_text_length(desc->name) + gpulap_text_length(desc->file) + full_name_length(desc));
    return true;
}

static bool is_named_by(const gpulap_site *site, const char *glob)
{
    const gpulap_site_info *info = &site->info;
    return gpulap_text_matches_glob(info->name, glob) ||
           (*info->full_name && gpulap_text_matches_glob(info->full_name, glob));
}

static gpulap_site *create(gpulap_sites *sites, const gpulap_site_desc *desc)
{
    const char *texts[] = {desc->name, desc->api, desc->file};
    size_t full_length = full_name_length(desc);
    gpulap_site *site = gpulap_text_allocate(sizeof *site + full_length + 1, texts, 3);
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
        .full_name = memcpy(site + 1, desc->full_name ? desc->full_name : "", full_length),
        .registers = desc->registers,
        .shared_bytes = desc->shared_bytes,
    };
    site->given_api = desc->api;
    site->given_file = desc->file;
    site->is_frame_mark = is_named_by(site, sites->frame_mark);
    site->is_after = is_named_by(site, sites->rules->after);
    site->is_until = is_named_by(site, sites->rules->until);
    site->is_trigger = is_named_by(site, sites->rules->trigger);
    site->is_kernel = is_named_by(site, sites->rules->kernel);
    site->root = &site->root_storage;
    return site;
}

static const gpulap_site *find_or_add(gpulap_sites *sites, const gpulap_site_desc *desc, bool is_stand_in)
{
    uint64_t hash = hash_desc(desc);
    _Atomic(gpulap_site *) *bucket = &sites->buckets[hash % GPULAP_SITE_BUCKETS];
    gpulap_site *head = atomic_load(bucket);
    gpulap_site *found = find(head, hash, desc->api, desc->file);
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
        found = find(head, hash, desc->api, desc->file);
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

static const gpulap_site *look_up_scope(gpulap_sites *sites, const gpulap_scope_desc *desc, gpulap_kind kind,
                                        const char *api)
{
    uint64_t hash = hash_name(desc->name, kind, desc->line);
    const gpulap_site *site = find(atomic_load(&sites->buckets[hash % GPULAP_SITE_BUCKETS]), hash, api, desc->file);
    return site ? site
                : gpulap_sites_intern(sites, &GPULAP_SITE_DESC(.kind = kind, .name = desc->name, .api = api,
                                                               .file = desc->file, .line = desc->line));
}

const gpulap_site *gpulap_sites_find_scope(gpulap_sites *sites, const gpulap_scope_desc *desc, gpulap_kind kind,
                                           const char *api)
{
    _Atomic(const gpulap_site *) *place = gpulap_sites_guess(sites, desc);
    const gpulap_site *guess = atomic_load_explicit(place, memory_order_acquire);
    if (guess && guess->info.line == desc->line && guess->info.kind == kind &&
        gpulap_text_is_same(desc->name, guess->info.name) && gpulap_text_is_same(desc->file, guess->info.file) &&
        gpulap_text_is_same(api, guess->info.api)) {
        return guess;
    }
    const gpulap_site *site = look_up_scope(sites, desc, kind, api);
    if (!guess && !site->is_stand_in) {
        atomic_store_explicit(place, site, memory_order_release);
    }
    return site;
}
