/* Growth of heap arrays. */
#ifndef GPULAP_CAPTURE_ARRAY_H
#define GPULAP_CAPTURE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool gpulap_array_grow(void *items_pointer, uint32_t *capacity, size_t needed, size_t item_bytes);

/* Makes room for `needed` items in the array `items`, whose capacity is the uint32_t `capacity`. New items are zero.
 * Without memory it is false, and the array stays as it was. */
#define GPULAP_RESERVE(items, capacity, needed)                                                                        \
    ((size_t)(needed) <= (capacity) ||                                                                                 \
     gpulap_array_grow(&(items), &(capacity), (size_t)(needed), sizeof *(items))) /* NOLINT(bugprone-sizeof-*) */

#endif
