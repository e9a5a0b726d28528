/* Finds the row that a user named. */
#include "analysis/compare/profile.h"

#include "analysis/text.h"

#include <string.h>
#include <strings.h>

enum {
    NO_MATCH = 10
};

/* From 0 to 3, or -1. */
static int rank_equal(const gpulap_profile_row *row, const char *pattern)
{
    if (strcasecmp(row->path, pattern) == 0) {
        return !row->is_library;
    }
    return strcasecmp(row->name, pattern) == 0 || strcasecmp(row->label, pattern) == 0 ? 2 + !row->is_library : -1;
}

/* Lower is better. A name may have spaces of its own around it, so what was typed comes before its trimmed form. */
static int rank_match(const gpulap_profile_row *row, const char *typed, const char *pattern)
{
    int rank = rank_equal(row, typed);
    if (rank >= 0) {
        return rank;
    }
    rank = rank_equal(row, pattern);
    if (rank >= 0) {
        return 4 + rank;
    }
    bool fits = gpulap_text_matches(strchr(pattern, '/') ? row->path : row->label, pattern);
    return fits ? 8 + !row->is_library : NO_MATCH;
}

uint32_t gpulap_profile_find(const gpulap_profile *profile, const char *pattern, uint32_t *candidate_count)
{
    gpulap_text trimmed = {0};
    gpulap_text_add_trimmed(&trimmed, pattern);
    uint32_t found = GPULAP_NO_INDEX;
    int best = NO_MATCH - 1;
    *candidate_count = 0;
    for (uint32_t i = 0; i < profile->row_count; i++) {
        int rank = rank_match(&profile->rows[i], pattern, trimmed.failed ? pattern : gpulap_text_string(&trimmed));
        if (rank <= best) {
            *candidate_count = rank < best ? 1 : *candidate_count + 1;
            best = rank;
            found = i;
        }
    }
    gpulap_text_free(&trimmed);
    return *candidate_count == 1 ? found : GPULAP_NO_INDEX;
}
