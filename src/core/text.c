#include "core/text.h"

#include "core/typed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t gpulap_text_length_within(const char *text, size_t max_bytes)
{
    size_t length = text ? strlen(text) : 0;
    if (length > max_bytes) {
        length = max_bytes;
        while (length > max_bytes - 3 && ((unsigned char)text[length] & 0xc0) == 0x80) {
            length--;
        }
    }
    return length;
}

bool gpulap_text_is_same_name(const char *name, const char *typed)
{
    static const char blanks[] = GPULAP_BLANKS;
    name += strspn(name, blanks);
    typed += strspn(typed, blanks);
    if (!*typed) {
        return false;
    }
    while (*name && tolower((unsigned char)*name) == tolower((unsigned char)*typed)) {
        name++;
        typed++;
    }
    return !name[strspn(name, blanks)] && !typed[strspn(typed, blanks)];
}

static const char *next_character(const char *text)
{
    do {
        text++;
    } while (((unsigned char)*text & 0xc0) == 0x80);
    return text;
}

bool gpulap_text_matches_glob(const char *name, const char *glob)
{
    if (!*glob) {
        return false;
    }
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = name;
        } else if (*glob == '?' || tolower((unsigned char)*glob) == tolower((unsigned char)*name)) {
            name = *glob++ == '?' ? next_character(name) : name + 1;
        } else if (after_star) {
            name = retry = next_character(retry);
            glob = after_star;
        } else {
            return false;
        }
    }
    return !glob[strspn(glob, "*")];
}

void *gpulap_text_allocate(size_t struct_bytes, const char **texts, size_t text_count)
{
    size_t total_bytes = struct_bytes;
    for (size_t i = 0; i < text_count; i++) {
        total_bytes += gpulap_text_length(texts[i]) + 1;
    }
    char *memory = calloc(1, total_bytes);
    if (!memory) {
        return NULL;
    }
    char *copy = memory + struct_bytes;
    for (size_t i = 0; i < text_count; i++) {
        size_t length = gpulap_text_length(texts[i]);
        memcpy(copy, length ? texts[i] : "", length);
        texts[i] = copy;
        copy += length + 1;
    }
    return memory;
}

bool gpulap_desc_copy(void *copy, size_t copy_bytes, const void *desc)
{
    uint32_t size = desc ? *(const uint32_t *)desc : 0;
    memset(copy, 0, copy_bytes);
    if (size < sizeof size) {
        return false;
    }
    memcpy(copy, desc, size < copy_bytes ? size : copy_bytes);
    return true;
}
