/* The sites of an encoder's latest scopes. Looking one up in the session would be a third of what a scope costs. */
#ifndef GPULAP_WEBGPU_NAMES_H
#define GPULAP_WEBGPU_NAMES_H

#include "recorder.h"

#include <string.h>

enum {
    GPULAP_WGPU_NAME_BITS = 6
};

typedef struct gpulap_wgpu_name {
    const gpulap_site *site;
    const char *file; /* with the same name and line, the same address is taken to be the same file */
    uint32_t line;
    uint32_t attach_count; /* says which session `site` belongs to; 0 if `text` is cut */
    size_t label_bytes;    /* of the name, that a debug group may have */
    char text[32];
} gpulap_wgpu_name;

/* Start it at zero. */
typedef struct gpulap_wgpu_names {
    gpulap_wgpu_name entries[1 << GPULAP_WGPU_NAME_BITS];
} gpulap_wgpu_names;

void gpulap_wgpu_learn_name(const gpulap_wgpu *recorder, gpulap_wgpu_name *name, const gpulap_scope_desc *desc);

/* Valid until the next call. */
static inline const gpulap_wgpu_name *gpulap_wgpu_find_name(const gpulap_wgpu *recorder, gpulap_wgpu_names *names,
                                                            const gpulap_scope_desc *desc)
{
    uint64_t hash = ((uint64_t)(uintptr_t)desc->name + desc->line) * 0x9e3779b97f4a7c15U;
    gpulap_wgpu_name *name = &names->entries[hash >> (64 - GPULAP_WGPU_NAME_BITS)];
    if (name->attach_count != recorder->attach_count || name->file != desc->file || name->line != desc->line ||
        !desc->name || strcmp(name->text, desc->name) != 0) {
        gpulap_wgpu_learn_name(recorder, name, desc);
    }
    return name;
}

#endif
