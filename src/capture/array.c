#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

bool gpulap_array_grow(void *items_pointer, uint32_t *capacity, size_t needed, size_t item_bytes)
{
    if (needed > UINT32_MAX / 2 || needed > SIZE_MAX / 2 / item_bytes) {
        return false;
    }
    size_t grown = *capacity ? *capacity : 1;
    while (grown < needed) {
        grown *= 2;
    }
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_bytes);
    if (!items) {
        return false;
    }
    memset(items + *capacity * item_bytes, 0, (grown - *capacity) * item_bytes);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = (uint32_t)grown;
    return true;
}
