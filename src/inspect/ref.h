/* Names a row in any table, and the spans behind it. */
#ifndef GPULAP_INSPECT_REF_H
#define GPULAP_INSPECT_REF_H

#include "analysis/keys.h"
#include "analysis/numbers.h"
#include "json/figures.h"

typedef struct gpulap_row_ref {
    uint64_t key;    /* 0 for no row */
    uint32_t device; /* in the summary's; GPULAP_NO_INDEX stands for any */
    bool is_library;
    bool is_flat;
} gpulap_row_ref;

/* The same as the parameters of an export. */
#define GPULAP_REF_PARAMETERS uint64_t key, uint32_t device, bool is_library, bool is_flat
#define GPULAP_REF_OF_PARAMETERS ((gpulap_row_ref){key, device, is_library, is_flat})

static inline json_t *index_json(uint32_t index)
{
    return index == GPULAP_NO_INDEX ? json_null() : json_integer(index);
}

static inline json_t *ref_json(gpulap_row_ref ref)
{
    return OBJECT({"key", hash_json(ref.key)}, {"device", index_json(ref.device)}, {"view", view_json(ref.is_library)},
                  {"flat", json_boolean(ref.is_flat)});
}

/* The key of a site's row in a flat table. */
static inline json_t *flat_key_json(const gpulap_site_info *site)
{
    return hash_json(gpulap_flat_key(site));
}

/* Work that was never submitted has no device of its own. */
static inline bool gpulap_ref_fits(gpulap_row_ref ref, uint64_t key, uint32_t device, bool is_library)
{
    return ref.key == key && ref.is_library == is_library &&
           (ref.device == device || ref.device == GPULAP_NO_INDEX || device == GPULAP_NO_INDEX);
}

/* Empties the text. */
static inline json_t *text_json(gpulap_text *text)
{
    json_t *string = text->failed ? NULL : string_json(gpulap_text_string(text));
    gpulap_text_free(text);
    return string;
}

#endif
