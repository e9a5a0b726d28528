/* The session's distinct sites. Any thread may look one up or add one, without a lock. */
#ifndef GPULAP_CORE_SITES_H
#define GPULAP_CORE_SITES_H

#include "core/rules.h"

#include <gpulap/backend.h>
#include <gpulap/reader.h>

#include <stdatomic.h>
#include <string.h>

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
    /* Where its first caller had these two. Only ever compared: the same address is taken for the same text. */
    const char *given_api;
    const char *given_file;
    bool is_stand_in;
    bool is_frame_mark;
    bool is_after; /* these four: the rule of that name matches it */
    bool is_until;
    bool is_kernel;
    bool is_trigger;
    gpulap_path *root; /* points at root_storage: the pump writes it, also through a const site */
    gpulap_path root_storage;
};

enum {
    GPULAP_SITE_BUCKETS = 1 << 14,
    GPULAP_SITE_GUESS_BITS = 12
};

typedef struct gpulap_sites {
    /* By the address of a scope's name, which spares hashing it. The first stays, so that threads share them unchanged.
     */
    _Atomic(const gpulap_site *) guesses[1 << GPULAP_SITE_GUESS_BITS];
    _Atomic(gpulap_site *) buckets[GPULAP_SITE_BUCKETS];
    const char *frame_mark;
    const gpulap_rules *rules;
    atomic_uint next_index;
    atomic_uint counts[GPULAP_KIND_COUNT];
    atomic_size_t name_bytes[GPULAP_KIND_COUNT];
    gpulap_site last_resort[GPULAP_KIND_COUNT]; /* stand-ins that need no memory */
} gpulap_sites;

static inline bool gpulap_site_is_pass(const gpulap_site *site)
{
    return site->info.kind == GPULAP_KIND_RENDER_PASS || site->info.kind == GPULAP_KIND_COMPUTE_PASS;
}

/* `frame_mark` is "" or a name, and it and the rules must last. */
void gpulap_sites_init(gpulap_sites *sites, const char *frame_mark, const gpulap_rules *rules);
void gpulap_sites_free(gpulap_sites *sites);
const gpulap_site *gpulap_sites_intern(gpulap_sites *sites, const gpulap_site_desc *desc);
const gpulap_site *gpulap_sites_find_scope(gpulap_sites *sites, const gpulap_scope_desc *desc, gpulap_kind kind,
                                           const char *api);
/* Slow: for messages. */
const char *gpulap_sites_name(gpulap_sites *sites, uint32_t index);

static inline _Atomic(const gpulap_site *) *gpulap_sites_guess(gpulap_sites *sites, const gpulap_scope_desc *desc)
{
    uint64_t key = ((uintptr_t)desc->name + ((uint64_t)desc->line << 32)) * 0x9e3779b97f4a7c15U;
    return &sites->guesses[key >> (64 - GPULAP_SITE_GUESS_BITS)];
}

/* gpulap_sites_intern for a scope, and quicker for one that has been seen. `desc` may be NULL. */
static inline const gpulap_site *gpulap_sites_of_scope(gpulap_sites *sites, const gpulap_scope_desc *desc,
                                                       gpulap_kind kind, const char *api)
{
    if (!desc || !desc->name) {
        static const gpulap_scope_desc nameless = {.size = sizeof nameless};
        return gpulap_sites_find_scope(sites, desc ? desc : &nameless, kind, api);
    }
    const gpulap_site *guess = atomic_load_explicit(gpulap_sites_guess(sites, desc), memory_order_acquire);
    if (!guess || guess->info.line != desc->line || guess->info.kind != kind || guess->given_file != desc->file ||
        guess->given_api != api) {
        return gpulap_sites_find_scope(sites, desc, kind, api);
    }
    /* The guess's own kind and API are the same, and need no registers kept across the call. */
    return strcmp(desc->name, guess->info.name) == 0
               ? guess
               : gpulap_sites_find_scope(sites, desc, guess->info.kind, guess->given_api);
}

#endif
