#include "reflect/wgsl_outline.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

typedef struct scanner {
    wgsl_text rest;
    wgsl_lexeme next;
    const char *taken_end;
} scanner;

static wgsl_text advance(scanner *scan)
{
    wgsl_text taken = scan->next.text;
    scan->taken_end = taken.end;
    scan->next = gpulap_wgsl_lex(&scan->rest);
    return taken;
}

static bool is_at(const scanner *scan, char symbol)
{
    return scan->next.kind == WGSL_SYMBOL && *scan->next.text.at == symbol;
}

static bool spells(wgsl_text text, const char *word)
{
    return wgsl_text_bytes(text) == strlen(word) && memcmp(text.at, word, wgsl_text_bytes(text)) == 0;
}

static bool has_more(const scanner *scan)
{
    return scan->next.kind != WGSL_END && scan->next.kind != WGSL_INVALID;
}

/* From an opening bracket to just after the one that closes it. */
static bool skip_brackets(scanner *scan, char open, char close)
{
    size_t depth = 0;
    do {
        if (!has_more(scan)) {
            return false;
        }
        depth += is_at(scan, open);
        depth -= is_at(scan, close);
        advance(scan);
    } while (depth);
    return true;
}

/* To the first semicolon or brace. Returns whether that is `symbol`. */
static bool skip_to(scanner *scan, char symbol)
{
    while (has_more(scan) && !is_at(scan, ';') && !is_at(scan, '{') && !is_at(scan, '}')) {
        advance(scan);
    }
    return is_at(scan, symbol);
}

static bool read_attributes(scanner *scan, wgsl_heading *heading)
{
    while (is_at(scan, '@')) {
        advance(scan);
        if (scan->next.kind != WGSL_WORD) {
            return false;
        }
        wgsl_text name = advance(scan);
        wgsl_text arguments = {scan->next.text.at, scan->next.text.at};
        if (is_at(scan, '(')) {
            if (!skip_brackets(scan, '(', ')')) {
                return false;
            }
            arguments.end = scan->taken_end;
        }
        if (spells(name, "compute")) {
            heading->kind = WGSL_DECLARES_ENTRY_POINT;
        } else if (spells(name, "id") || spells(name, "workgroup_size")) {
            wgsl_text *slot = spells(name, "id") ? &heading->id : &heading->body;
            if (wgsl_text_bytes(*slot)) {
                return false;
            }
            *slot = arguments;
        }
    }
    return true;
}

static const struct keyword {
    const char *word;
    wgsl_declaration_kind kind;
    bool has_name;
    bool has_braces;
} keywords[] = {
    {"fn", WGSL_DECLARES_OTHER, true, true},           {"struct", WGSL_DECLARES_STRUCT, true, true},
    {"const", WGSL_DECLARES_CONST, true, false},       {"override", WGSL_DECLARES_OVERRIDE, true, false},
    {"alias", WGSL_DECLARES_ALIAS, true, false},       {"var", WGSL_DECLARES_OTHER, true, false},
    {"enable", WGSL_DECLARES_OTHER, false, false},     {"requires", WGSL_DECLARES_OTHER, false, false},
    {"diagnostic", WGSL_DECLARES_OTHER, false, false}, {"const_assert", WGSL_DECLARES_OTHER, false, false},
};

static const struct keyword *take_keyword(scanner *scan)
{
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        if (spells(scan->next.text, keywords[i].word)) {
            advance(scan);
            return &keywords[i];
        }
    }
    return NULL;
}

/* Leaves the name empty for what declares nothing. */
static bool read_heading(scanner *scan, wgsl_heading *heading)
{
    if (is_at(scan, ';')) {
        advance(scan);
        return true;
    }
    const struct keyword *keyword = read_attributes(scan, heading) ? take_keyword(scan) : NULL;
    if (!keyword || (is_at(scan, '<') && !skip_brackets(scan, '<', '>'))) {
        return false;
    }
    if (keyword->has_name) {
        if (scan->next.kind != WGSL_WORD) {
            return false;
        }
        heading->name = advance(scan);
    }
    const char *start = scan->taken_end;
    if (!(keyword->has_braces ? skip_to(scan, '{') && skip_brackets(scan, '{', '}') : skip_to(scan, ';'))) {
        return false;
    }
    if (keyword->kind != WGSL_DECLARES_OTHER) {
        heading->kind = keyword->kind;
        heading->body = (wgsl_text){start, scan->taken_end};
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return gpulap_wgsl_text_compare(((const wgsl_heading *)a)->name, ((const wgsl_heading *)b)->name);
}

static void sort_and_merge(wgsl_outline *outline)
{
    wgsl_heading *headings = outline->headings;
    qsort(headings, outline->count, sizeof *headings, compare_names);
    uint32_t last = 0;
    for (uint32_t i = 1; i < outline->count; i++) {
        if (compare_names(&headings[last], &headings[i]) != 0) {
            headings[++last] = headings[i];
            continue;
        }
        if (headings[i].kind == WGSL_DECLARES_ENTRY_POINT) {
            headings[last] = headings[i];
        }
        headings[last].is_repeated = true;
    }
    outline->count = last + 1;
}

bool gpulap_wgsl_outline_read(wgsl_outline *outline, wgsl_text text)
{
    const wgsl_text empty = {text.at, text.at};
    scanner scan = {.rest = text};
    for (advance(&scan); scan.next.kind != WGSL_END;) {
        wgsl_heading heading = {empty, empty, empty, WGSL_DECLARES_OTHER, false, WGSL_NONE};
        const char *start = scan.next.text.at;
        if (!read_heading(&scan, &heading)) {
            const char *fault = scan.next.kind == WGSL_END ? start : scan.next.text.at;
            outline->broken_line = 1 + gpulap_wgsl_count_line_breaks((wgsl_text){text.at, fault});
            break;
        }
        if (wgsl_text_bytes(heading.name)) {
            if (!GPULAP_RESERVE(outline->headings, outline->capacity, outline->count + 1)) {
                return false;
            }
            outline->headings[outline->count++] = heading;
        }
    }
    if (outline->count) {
        sort_and_merge(outline);
    }
    return true;
}

wgsl_heading *gpulap_wgsl_outline_find(const wgsl_outline *outline, wgsl_text name)
{
    const wgsl_heading key = {.name = name};
    return outline->count ? bsearch(&key, outline->headings, outline->count, sizeof key, compare_names) : NULL;
}
