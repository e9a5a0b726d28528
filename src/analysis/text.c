#define _XOPEN_SOURCE 700 /* for wcwidth */
#include "analysis/text.h"

#include "capture/array.h"
#include "capture/escape.h"

#include <gpulap/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#ifdef _WIN32 /* whose wide characters have 16 bits, so its build has functions that take whole code points */
#define WIDE(type, code) (code)
#else
#define WIDE(type, code) ((type)(code))
#endif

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

void gpulap_text_add_escaped(gpulap_text *text, const char *string)
{
    while (*string) {
        char part[256];
        string = gpulap_escape(part, sizeof part, string);
        gpulap_text_add(text, part);
    }
}

void gpulap_text_add_trimmed(gpulap_text *text, const char *string)
{
    static const char blanks[] = " \t\r\n";
    string += strspn(string, blanks);
    const char *end = string + strlen(string);
    while (end > string && strchr(blanks, end[-1])) {
        end--;
    }
    add_range(text, string, end);
}

void gpulap_text_add_path_end(gpulap_text *text, const char *path)
{
    size_t length = strlen(path);
    if (length > GPULAP_MAX_STRING_BYTES) {
        gpulap_text_add(text, ELLIPSIS);
        for (path += length - GPULAP_MAX_STRING_BYTES; ((unsigned char)*path & 0xc0) == 0x80;) {
            path++;
        }
    }
    gpulap_text_add(text, path);
}

void gpulap_text_add_valid(gpulap_text *text, const char *string)
{
    while (*string) {
        const char *begin = string;
        if (gpulap_utf8_next(&string) >= GPULAP_INVALID_BYTE) {
            gpulap_text_add(text, "\xef\xbf\xbd");
        } else {
            add_range(text, begin, string);
        }
    }
}

/* Steps over one character, and returns its columns. */
static int advance(const char **cursor)
{
    int width = wcwidth(WIDE(wchar_t, gpulap_utf8_next(cursor)));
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
    return towlower(WIDE(wint_t, gpulap_utf8_next(a))) == towlower(WIDE(wint_t, gpulap_utf8_next(b)));
}

static bool contains(const char *string, const char *part)
{
    for (;; gpulap_utf8_next(&string)) {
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
            gpulap_utf8_next(&string);
        } else if (!*pattern || !next_are_equal(&string, &pattern)) {
            if (!after_star) {
                return false;
            }
            gpulap_utf8_next(&retry);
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
