#include "analysis/compare/match.h"

#include "analysis/keys.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The root is nobody's child or sibling, so its index stands for none. */
enum {
    ROOT = 0,
    NONE = 0
};

static bool append_row(gpulap_side *side, const gpulap_profile_row *first, uint32_t parent)
{
    if (!GPULAP_RESERVE(side->rows, side->row_capacity, (size_t)side->row_count + 1)) {
        return false;
    }
    uint32_t index = side->row_count++;
    side->rows[index] = (gpulap_side_row){.first = first, .parent = parent, .spread = -1};
    if (index != ROOT) {
        gpulap_side_row *above = &side->rows[parent];
        *(above->last_child ? &side->rows[above->last_child].next_sibling : &above->first_child) = index;
        above->last_child = index;
    }
    return true;
}

static void add_run(gpulap_side_row *row, const gpulap_profile_row *run)
{
    row->run_count++;
    row->is_lost |= run->is_lost;
    if (run->mean_ns > 0) {
        gpulap_runs_add(&row->means, run->mean_ns);
    }
    if (run->median_ns > 0) {
        gpulap_runs_add(&row->medians, run->median_ns);
    }
    row->calls += (run->calls - row->calls) / row->run_count;
    row->calls_per_frame += (run->calls_per_frame - row->calls_per_frame) / row->run_count;
    row->share += (run->share - row->share) / row->run_count;
    row->samples += ((double)run->samples - row->samples) / row->run_count;
    row->spread = fmax(row->spread, run->spread);
    row->error = fmax(row->error, run->error);
}

bool gpulap_side_add(gpulap_side *side, const gpulap_profile *profile)
{
    if (side->row_count == 0 && !append_row(side, NULL, ROOT)) {
        return false;
    }
    for (uint32_t i = 0; i < profile->row_count; i++) {
        const gpulap_profile_row *run = &profile->rows[i];
        uint32_t parent =
            run->parent == GPULAP_NO_INDEX ? ROOT : gpulap_index_map_get(&side->by_key, profile->rows[run->parent].key);
        uint32_t index = gpulap_index_map_add(&side->by_key, run->key, side->row_count);
        if (index == GPULAP_NO_INDEX || (index == side->row_count && !append_row(side, run, parent))) {
            return false;
        }
        add_run(&side->rows[index], run);
    }
    return true;
}

void gpulap_side_free(gpulap_side *side)
{
    free(side->rows);
    gpulap_index_map_free(&side->by_key);
}

typedef struct sides {
    gpulap_side_row *old_rows;
    gpulap_side_row *new_rows;
} sides;

static void pair(const sides *both, uint32_t old_index, uint32_t new_index, gpulap_match match)
{
    both->old_rows[old_index].partner = new_index;
    both->old_rows[old_index].match = match;
    both->new_rows[new_index].partner = old_index;
    both->new_rows[new_index].match = match;
}

static uint64_t name_key(const gpulap_profile_row *row, bool with_code)
{
    uint64_t key = gpulap_hash(row->name, strlen(row->name), (uint64_t)row->kind << 1 | row->is_library);
    return with_code ? gpulap_key_join(gpulap_key_join(key, row->code_hash), row->specialization_hash) : key;
}

/* Maps each name among the unmatched children to its row, and its complement to anything if several have it. */
static bool index_names(const gpulap_side_row *rows, uint32_t parent, bool with_code, gpulap_index_map *names)
{
    for (uint32_t child = rows[parent].first_child; child; child = rows[child].next_sibling) {
        uint64_t key = name_key(rows[child].first, with_code);
        uint32_t known = rows[child].match ? child : gpulap_index_map_add(names, key, child);
        if (known == GPULAP_NO_INDEX ||
            (known != child && gpulap_index_map_add(names, ~key, child) == GPULAP_NO_INDEX)) {
            return false;
        }
    }
    return true;
}

static bool match_names(const sides *both, uint32_t old_parent, uint32_t new_parent, bool with_code)
{
    gpulap_index_map old_names = {0};
    gpulap_index_map new_names = {0};
    bool has_memory = index_names(both->old_rows, old_parent, with_code, &old_names) &&
                      index_names(both->new_rows, new_parent, with_code, &new_names);
    for (uint32_t child = both->old_rows[old_parent].first_child; has_memory && child;
         child = both->old_rows[child].next_sibling) {
        uint64_t key = name_key(both->old_rows[child].first, with_code);
        uint32_t namesake = both->old_rows[child].match ? GPULAP_NO_INDEX : gpulap_index_map_get(&new_names, key);
        if (namesake != GPULAP_NO_INDEX && gpulap_index_map_get(&old_names, ~key) == GPULAP_NO_INDEX &&
            gpulap_index_map_get(&new_names, ~key) == GPULAP_NO_INDEX) {
            pair(both, child, namesake, GPULAP_MATCH_NAME);
        }
    }
    gpulap_index_map_free(&old_names);
    gpulap_index_map_free(&new_names);
    return has_memory;
}

/* A name that the user gave says that it is other work, unless the code is the same. */
static bool can_be_the_same(const gpulap_profile_row *a, const gpulap_profile_row *b)
{
    return a->kind == b->kind && a->is_library == b->is_library &&
           ((!a->is_named && !b->is_named) || (a->code_hash && a->code_hash == b->code_hash) ||
            strcmp(a->name, b->name) == 0);
}

static bool is_unmatched(const gpulap_side_row *rows, uint32_t index)
{
    return index != NONE && !rows[index].match;
}

/* The two stretches of unmatched siblings that start here. */
static void match_stretch(const sides *both, uint32_t old_first, uint32_t new_first)
{
    uint32_t old_index = old_first;
    uint32_t new_index = new_first;
    while (is_unmatched(both->old_rows, old_index) && is_unmatched(both->new_rows, new_index) &&
           can_be_the_same(both->old_rows[old_index].first, both->new_rows[new_index].first)) {
        old_index = both->old_rows[old_index].next_sibling;
        new_index = both->new_rows[new_index].next_sibling;
    }
    if (is_unmatched(both->old_rows, old_index) || is_unmatched(both->new_rows, new_index)) {
        return;
    }
    for (uint32_t old_end = old_index; old_first != old_end;) {
        pair(both, old_first, new_first, GPULAP_MATCH_POSITION);
        old_first = both->old_rows[old_first].next_sibling;
        new_first = both->new_rows[new_first].next_sibling;
    }
}

static void match_positions(const sides *both, uint32_t old_parent, uint32_t new_parent)
{
    match_stretch(both, both->old_rows[old_parent].first_child, both->new_rows[new_parent].first_child);
    for (uint32_t child = both->old_rows[old_parent].first_child; child; child = both->old_rows[child].next_sibling) {
        const gpulap_side_row *anchor = &both->old_rows[child];
        if (anchor->match && both->new_rows[anchor->partner].parent == new_parent) {
            match_stretch(both, anchor->next_sibling, both->new_rows[anchor->partner].next_sibling);
        }
    }
}

static bool has_unmatched_child(const gpulap_side_row *rows, uint32_t parent)
{
    uint32_t child = rows[parent].first_child;
    while (child && rows[child].match) {
        child = rows[child].next_sibling;
    }
    return child != NONE;
}

bool gpulap_sides_match(gpulap_side *old_side, gpulap_side *new_side)
{
    if (old_side->row_count == 0 || new_side->row_count == 0) {
        return true;
    }
    const sides both = {old_side->rows, new_side->rows};
    pair(&both, ROOT, ROOT, GPULAP_MATCH_KEY);
    for (uint32_t i = 1; i < old_side->row_count; i++) {
        uint32_t same = gpulap_index_map_get(&new_side->by_key, both.old_rows[i].first->key);
        if (same != GPULAP_NO_INDEX) {
            pair(&both, i, same, GPULAP_MATCH_KEY);
        }
    }
    /* Parents come first, so each is matched before its children are looked at. */
    for (uint32_t i = 0; i < old_side->row_count; i++) {
        uint32_t partner = both.old_rows[i].partner;
        if (both.old_rows[i].match && has_unmatched_child(both.old_rows, i)) {
            if (!match_names(&both, i, partner, true) || !match_names(&both, i, partner, false)) {
                return false;
            }
            match_positions(&both, i, partner);
        }
    }
    return true;
}
