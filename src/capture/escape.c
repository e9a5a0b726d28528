#include "capture/escape.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

uint32_t gpulap_utf8_next(const char **cursor)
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
        return GPULAP_INVALID_BYTE + bytes[0];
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

const char *gpulap_escape(char *out, size_t capacity_bytes, const char *string)
{
    size_t length = 0;
    while (*string) {
        const char *next = string;
        uint32_t character = gpulap_utf8_next(&next);
        char escape[8];
        const char *shown = escape;
        size_t size_bytes;
        if (character < 0x20 || character == 0x7f || character >= GPULAP_INVALID_BYTE) {
            size_bytes = (size_t)snprintf(escape, sizeof escape, "\\x%02x", (unsigned)(unsigned char)*string);
        } else if (character >= 0x80 && is_unicode_control(character)) {
            size_bytes = (size_t)snprintf(escape, sizeof escape, "\\u%04x", (unsigned)(uint16_t)character);
        } else {
            shown = string;
            size_bytes = (size_t)(next - string);
        }
        if (length + size_bytes >= capacity_bytes) {
            break;
        }
        memcpy(out + length, shown, size_bytes);
        length += size_bytes;
        string = next;
    }
    out[length] = '\0';
    return string;
}
