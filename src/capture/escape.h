/* Makes anyone's bytes safe to show. Nothing here allocates or depends on the locale, so a message can use it when
 * memory has run out, and inside someone else's program. */
#ifndef GPULAP_CAPTURE_ESCAPE_H
#define GPULAP_CAPTURE_ESCAPE_H

#include <stddef.h>
#include <stdint.h>

/* A byte that is not UTF-8 decodes to this plus its value, which is no character. */
#define GPULAP_INVALID_BYTE 0x110000U

/* Steps over one character. */
uint32_t gpulap_utf8_next(const char **cursor);

/* Copies as many whole characters as fit, with escapes such as \x1b for invalid UTF-8 and for whatever would steer a
 * terminal, and then a 0. Returns the rest of `string`. With 8 bytes or more, a character always fits. */
const char *gpulap_escape(char *out, size_t capacity_bytes, const char *string);

#endif
