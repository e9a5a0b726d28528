/* The byte-aligned fields of chunks and records. */
#ifndef GPULAP_CAPTURE_BYTES_H
#define GPULAP_CAPTURE_BYTES_H

#include "capture/format.h"

#include <string.h>

/* Differences are kept in uint64_t, where they wrap. These make those near zero small, whatever their sign. */
static inline uint64_t gpulap_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t gpulap_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

/* Each `put` returns the end of what it wrote. The caller has made room. */

static inline uint8_t *gpulap_put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *out++ = (uint8_t)(value | 0x80);
    }
    *out++ = (uint8_t)value;
    return out;
}

static inline uint8_t *gpulap_put_signed(uint8_t *out, uint64_t difference)
{
    return gpulap_put_varint(out, gpulap_zigzag(difference));
}

static inline uint8_t *gpulap_put_fixed(uint8_t *out, uint64_t value, unsigned size_bytes)
{
    for (unsigned i = 0; i < size_bytes; i++) {
        *out++ = (uint8_t)(value >> 8 * i);
    }
    return out;
}

static inline uint8_t *gpulap_put_double(uint8_t *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return gpulap_put_fixed(out, bits, sizeof bits);
}

static inline uint8_t *gpulap_put_bytes(uint8_t *out, const void *bytes, size_t size_bytes)
{
    memcpy(out, bytes, size_bytes);
    return out + size_bytes;
}

static inline uint8_t *gpulap_put_string(uint8_t *out, const char *text)
{
    text = text ? text : "";
    size_t size_bytes = strlen(text);
    if (size_bytes > GPULAP_MAX_STRING_BYTES) {
        size_bytes = GPULAP_MAX_STRING_BYTES;
    }
    return gpulap_put_bytes(gpulap_put_varint(out, size_bytes), text, size_bytes);
}

/* Reading never leaves the bytes: past their end it gives zeros, which is how a record leaves out its last fields. */
typedef struct gpulap_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool ran_out;
    bool is_invalid; /* a field was out of its range, and was read as zero */
} gpulap_cursor;

static inline size_t gpulap_cursor_left(const gpulap_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline uint8_t gpulap_get_byte(gpulap_cursor *cursor)
{
    if (cursor->at == cursor->end) {
        cursor->ran_out = true;
        return 0;
    }
    return *cursor->at++;
}

static inline uint64_t gpulap_get_varint(gpulap_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = gpulap_get_byte(cursor);
        if (shift == 63 && byte > 1) {
            cursor->is_invalid = true;
            return 0;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

static inline uint32_t gpulap_get_at_most(gpulap_cursor *cursor, uint32_t limit)
{
    uint64_t value = gpulap_get_varint(cursor);
    if (value > limit) {
        cursor->is_invalid = true;
        return 0;
    }
    return (uint32_t)value;
}

/* A value that a later version added reads as `fallback`, so that nobody indexes a table with it. */
static inline uint32_t gpulap_get_enum(gpulap_cursor *cursor, uint32_t count, uint32_t fallback)
{
    uint64_t value = gpulap_get_varint(cursor);
    return value < count ? (uint32_t)value : fallback;
}

static inline uint64_t gpulap_get_signed(gpulap_cursor *cursor)
{
    return gpulap_unzigzag(gpulap_get_varint(cursor));
}

static inline uint64_t gpulap_get_fixed(gpulap_cursor *cursor, unsigned size_bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size_bytes; i++) {
        value |= (uint64_t)gpulap_get_byte(cursor) << 8 * i;
    }
    return value;
}

static inline double gpulap_get_double(gpulap_cursor *cursor)
{
    uint64_t bits = gpulap_get_fixed(cursor, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A length, and that many bytes. */
static inline gpulap_cursor gpulap_get_block(gpulap_cursor *cursor, uint32_t limit_bytes)
{
    uint32_t size_bytes = gpulap_get_at_most(cursor, limit_bytes);
    if (size_bytes > gpulap_cursor_left(cursor)) {
        cursor->is_invalid = true;
        size_bytes = 0;
    }
    cursor->at += size_bytes;
    return (gpulap_cursor){.at = cursor->at - size_bytes, .end = cursor->at};
}

#endif
