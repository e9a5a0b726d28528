/* Finds the declarations at the top level of a WGSL module, without looking inside them. */
#ifndef GPULAP_REFLECT_WGSL_OUTLINE_H
#define GPULAP_REFLECT_WGSL_OUTLINE_H

#include "reflect/wgsl_module.h"

typedef struct wgsl_heading {
    wgsl_text name;
    wgsl_text id; /* the parentheses of @id, or empty */
    wgsl_text body;
    wgsl_declaration_kind kind;
    bool is_repeated;
    uint32_t declaration; /* WGSL_NONE, until the module keeps it */
} wgsl_heading;

typedef struct wgsl_outline {
    wgsl_heading *headings; /* one for each name, in order; the caller frees them */
    uint32_t count;
    uint32_t capacity;
    size_t broken_line; /* where the text stops being WGSL, or 0 */
} wgsl_outline;

/* `outline` starts as zeros, and will point into `text`. Returns false without memory. */
bool gpulap_wgsl_outline_read(wgsl_outline *outline, wgsl_text text);
/* NULL if nothing has the name. */
wgsl_heading *gpulap_wgsl_outline_find(const wgsl_outline *outline, wgsl_text name);

#endif
