/* What is kept of a WGSL module: its compute entry points, and the declarations that their sizes lead to. */
#ifndef GPULAP_REFLECT_WGSL_MODULE_H
#define GPULAP_REFLECT_WGSL_MODULE_H

#include "reflect/wgsl_value.h"

#include <gpulap/wgsl.h>

#define WGSL_NONE UINT32_MAX

typedef struct wgsl_token {
    uint8_t kind; /* a wgsl_token_kind */
    uint8_t type; /* a number's wgsl_type */
    char symbol;
    bool is_joined; /* nothing lies between it and the token before */
    union {
        wgsl_lane number;
        struct {
            uint32_t name;        /* an offset in the module's names */
            uint32_t declaration; /* that the word refers to, or WGSL_NONE */
        };
    };
} wgsl_token;

typedef enum wgsl_declaration_kind {
    WGSL_DECLARES_ENTRY_POINT, /* its tokens are the arguments of @workgroup_size, in parentheses */
    WGSL_DECLARES_CONST,       /* for this and the next three, they are what follows the name */
    WGSL_DECLARES_OVERRIDE,    /* after the argument of @id, in parentheses, if it has one */
    WGSL_DECLARES_ALIAS,
    WGSL_DECLARES_STRUCT,
    WGSL_DECLARES_OTHER /* a variable or function, without tokens */
} wgsl_declaration_kind;

typedef struct wgsl_declaration {
    wgsl_declaration_kind kind;
    bool is_repeated;
    bool has_id;
    uint32_t name;
    uint32_t first_token; /* the last one is a WGSL_END */
} wgsl_declaration;

struct gpulap_wgsl {
    uint64_t code_hash;
    size_t broken_line;             /* where the text stops being WGSL, or 0 */
    wgsl_declaration *declarations; /* the entry points come first, in the order of their names */
    uint32_t declaration_count;
    uint32_t entry_point_count;
    wgsl_token *tokens;
    char *names;
};

#endif
