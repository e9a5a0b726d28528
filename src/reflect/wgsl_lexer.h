/* Splits WGSL into words, numbers and single symbols, without its blankspace and comments. */
#ifndef GPULAP_REFLECT_WGSL_LEXER_H
#define GPULAP_REFLECT_WGSL_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct wgsl_text {
    const char *at;
    const char *end;
} wgsl_text;

typedef enum wgsl_token_kind {
    WGSL_END,
    WGSL_WORD,
    WGSL_NUMBER, /* not yet known to be well formed */
    WGSL_SYMBOL, /* one character, since only the grammar can tell whether ">>" is one operator */
    WGSL_INVALID
} wgsl_token_kind;

typedef struct wgsl_lexeme {
    wgsl_token_kind kind;
    wgsl_text text;
} wgsl_lexeme;

/* A caller's string, which may be NULL or have the length GPULAP_WGSL_STRLEN. */
wgsl_text gpulap_wgsl_text(const char *text, size_t size_bytes);
/* Orders as strcmp does. */
int gpulap_wgsl_text_compare(wgsl_text a, wgsl_text b);

static inline size_t wgsl_text_bytes(wgsl_text text)
{
    return (size_t)(text.end - text.at);
}

/* Takes the next lexeme off the front of `rest`. */
wgsl_lexeme gpulap_wgsl_lex(wgsl_text *rest);
size_t gpulap_wgsl_count_line_breaks(wgsl_text text);

#endif
