#define _XOPEN_SOURCE 700 /* for wcwidth */
#include "analysis/text.h"

#include "capture/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* Bytes that are not UTF-8 decode to this plus their value, which is no character. */
#define INVALID_BYTE 0x110000U
#define ELLIPSIS ".."
#define ELLIPSIS_WIDTH 2

const char *gpulap_text_string(const gpulap_text *text)
{
    return text->length ? text->bytes : "";
}

void gpulap_text_clear(gpulap_text *text)
{
    text->length = 0;
}

void gpulap_text_free(gpulap_text *text)
{
    free(text->bytes);
    *text = (gpulap_text){0};
}

/* Lengthens the text, and returns the part to fill in, or NULL. */
static char *extend(gpulap_text *text, size_t size_bytes)
{
    text->failed = text->failed || !GPULAP_RESERVE(text->bytes, text->capacity, text->length + size_bytes + 1);
    if (text->failed) {
        return NULL;
    }
    char *added = text->bytes + text->length;
    text->length += (uint32_t)size_bytes;
    added[size_bytes] = 0;
    return added;
}

static void add_range(gpulap_text *text, const char *begin, const char *end)
{
    char *added = extend(text, (size_t)(end - begin));
    if (added) {
        memcpy(added, begin, (size_t)(end - begin));
    }
}

void gpulap_text_add(gpulap_text *text, const char *string)
{
    add_range(text, string, string + strlen(string));
}

void gpulap_text_vprintf(gpulap_text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    char *added = length > 0 ? extend(text, (size_t)length) : NULL;
    if (added) {
        vsnprintf(added, (size_t)length + 1, format, arguments);
    }
}

void gpulap_text_printf(gpulap_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpulap_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void gpulap_text_repeat(gpulap_text *text, char character, int count)
{
    char *added = count > 0 ? extend(text, (size_t)count) : NULL;
    if (added) {
        memset(added, character, (size_t)count);
    }
}

void gpulap_text_separate(gpulap_text *text, const char *separator)
{
    gpulap_text_add(text, text->length ? separator : "");
}

void gpulap_text_end_line(gpulap_text *text)
{
    while (text->length && text->bytes[text->length - 1] == ' ') {
        text->length--;
    }
    gpulap_text_add(text, "\n");
}

/* Steps over one character. mbrtowc would make safety depend on the locale. */
static uint32_t decode(const char **cursor)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    unsigned extra = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3fU >> extra);
    bool is_valid = bytes[0] >= 0xc0 && bytes[0] < 0xf8;
    for (unsigned i = 1; i <= extra && is_valid; i++) {
        is_valid = (bytes[i] & 0xc0) == 0x80;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (!is_valid || character < smallest[extra] || character > 0x10ffff || character >> 11 == 0xd800 >> 11) {
        return INVALID_BYTE + bytes[0];
    }
    *cursor += extra;
    return character;
}

/* C1 controls, those for text direction, line and paragraph separators, and characters that hide text. */
static bool is_unicode_control(uint32_t character)
{
    static const uint32_t ranges[][2] = {{0x80, 0x9f},     {0x61c, 0x61c},   {0x200b, 0x200b}, {0x200e, 0x200f},
                                         {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xfff9, 0xfffb}};
    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++) {
        if (character >= ranges[i][0] && character <= ranges[i][1]) {
            return true;
        }
    }
    return false;
}

void gpulap_text_add_escaped(gpulap_text *text, const char *string)
{
    while (*string) {
        const char *begin = string;
        uint32_t character = decode(&string);
        if (character < 0x20 || character == 0x7f || character >= INVALID_BYTE) {
            gpulap_text_printf(text, "\\x%02x", (unsigned)(unsigned char)*begin);
        } else if (character >= 0x80 && is_unicode_control(character)) {
            gpulap_text_printf(text, "\\u%04x", (unsigned)character);
        } else {
            add_range(text, begin, string);
        }
    }
}

void gpulap_text_add_valid(gpulap_text *text, const char *string)
{
    while (*string) {
        const char *begin = string;
        if (decode(&string) >= INVALID_BYTE) {
            gpulap_text_add(text, "\xef\xbf\xbd");
        } else {
            add_range(text, begin, string);
        }
    }
}

/* Steps over one character, and returns its columns. */
static int advance(const char **cursor)
{
    int width = wcwidth((wchar_t)decode(cursor));
    return width < 0 ? 1 : width;
}

/* Steps over as many characters as fit in `width` columns, and returns their columns. */
static int advance_by(const char **cursor, int width)
{
    int used = 0;
    while (**cursor) {
        const char *next = *cursor;
        int columns = advance(&next);
        if (used + columns > width) {
            break;
        }
        used += columns;
        *cursor = next;
    }
    return used;
}

int gpulap_text_width(const char *string)
{
    return advance_by(&string, INT32_MAX - 2);
}

int gpulap_text_add_fitted(gpulap_text *text, const char *string, int width)
{
    int rest = gpulap_text_width(string);
    if (rest <= width) {
        gpulap_text_add(text, string);
        return rest;
    }
    if (width < ELLIPSIS_WIDTH) {
        return 0;
    }
    /* Names often differ only at their ends, so both ends stay. */
    const char *cursor = string;
    int used = advance_by(&cursor, (width - ELLIPSIS_WIDTH) * 3 / 5);
    add_range(text, string, cursor);
    gpulap_text_add(text, ELLIPSIS);
    for (rest -= used; *cursor && used + ELLIPSIS_WIDTH + rest > width;) {
        rest -= advance(&cursor);
    }
    advance_by(&cursor, 0);
    gpulap_text_add(text, cursor);
    return used + ELLIPSIS_WIDTH + rest;
}

void gpulap_text_add_wrapped(gpulap_text *text, const char *string, int column, int indent, int width)
{
    for (;; column = indent) {
        const char *end = string;
        advance_by(&end, width - column > 2 ? width - column : 2);
        const char *space = end;
        while (*end && space > string && *space != ' ') {
            space--;
        }
        end = space > string ? space : end;
        add_range(text, string, end);
        gpulap_text_end_line(text);
        string = end + strspn(end, " ");
        if (!*string) {
            return;
        }
        gpulap_text_repeat(text, ' ', indent);
    }
}

static bool next_are_equal(const char **a, const char **b)
{
    return towlower((wint_t)decode(a)) == towlower((wint_t)decode(b));
}

static bool contains(const char *string, const char *part)
{
    for (;; decode(&string)) {
        const char *rest = string;
        const char *wanted = part;
        bool is_equal = true;
        while (is_equal && *wanted) {
            is_equal = *rest && next_are_equal(&rest, &wanted);
        }
        if (is_equal || !*string) {
            return is_equal;
        }
    }
}

/* Not fnmatch, which would take the brackets in "layer[0]*" for a set. */
static bool matches_glob(const char *string, const char *pattern)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*string) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = string;
        } else if (*pattern == '?') {
            pattern++;
            decode(&string);
        } else if (!*pattern || !next_are_equal(&string, &pattern)) {
            if (!after_star) {
                return false;
            }
            decode(&retry);
            string = retry;
            pattern = after_star;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool gpulap_text_matches(const char *string, const char *pattern)
{
    return contains(string, pattern) || matches_glob(string, pattern);
}
