#include "core/text.h"

#include <stdlib.h>
#include <string.h>

size_t gpulap_text_length(const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (length > GPULAP_MAX_NAME_BYTES) {
        length = GPULAP_MAX_NAME_BYTES;
        while (length > GPULAP_MAX_NAME_BYTES - 3 && ((unsigned char)text[length] & 0xc0) == 0x80) {
            length--;
        }
    }
    return length;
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
