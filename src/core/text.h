/* The core's copies of its callers' strings. */
#ifndef GPULAP_CORE_TEXT_H
#define GPULAP_CORE_TEXT_H

#include <gpulap/gpulap.h>

#include <string.h>

/* How much of `text` is kept, cut between characters. NULL is empty. */
size_t gpulap_text_length_within(const char *text, size_t max_bytes);
static inline size_t gpulap_text_length(const char *text)
{
    return gpulap_text_length_within(text, GPULAP_MAX_NAME_BYTES);
}

/* A NULL `given` is empty. */
static inline bool gpulap_text_is_same(const char *given, const char *kept)
{
    return given ? strcmp(given, kept) == 0 : !*kept;
}

/* But for letter case and white space at the ends. Never for a blank `typed`. */
bool gpulap_text_is_same_name(const char *name, const char *typed);

/* With * for any text and ? for any character, and whatever the case of ASCII letters. Never for an empty `glob`. */
bool gpulap_text_matches_glob(const char *name, const char *glob);

/* Allocates `struct_bytes` of zeros followed by copies of the strings, and points `texts` at the copies. One free()
 * releases it all. */
void *gpulap_text_allocate(size_t struct_bytes, const char **texts, size_t text_count);

/* Copies a descriptor that may be shorter or longer than this version's, zeroing what it lacks. */
bool gpulap_desc_copy(void *copy, size_t copy_bytes, const void *desc);

#endif
