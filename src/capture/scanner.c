#include "capture/scanner.h"

#include "capture/hash.h"

/* A file full of false markers would have each byte hashed thousands of times. Real damage stays far below this. */
#define WASTE_PER_BYTE 64

typedef enum match {
    MATCH_NONE,
    MATCH_CUT, /* could be the start of something, but the file ends first */
    MATCH_FILE_HEADER,
    MATCH_CHUNK
} match;

/* Tries to have `size_bytes` in the buffer, and returns a cursor over all that is there. */
static gpulap_cursor fill(gpulap_scanner *scanner, size_t size_bytes)
{
    if (scanner->start + size_bytes > GPULAP_SCANNER_BYTES) {
        memmove(scanner->buffer, scanner->buffer + scanner->start, scanner->end - scanner->start);
        scanner->end -= scanner->start;
        scanner->start = 0;
    }
    while (scanner->end - scanner->start < size_bytes && !scanner->source_ended) {
        size_t room_bytes = GPULAP_SCANNER_BYTES - scanner->end;
        ptrdiff_t count = scanner->source.read(scanner->source.user, scanner->buffer + scanner->end, room_bytes);
        if (count <= 0 || (size_t)count > room_bytes) {
            scanner->source_ended = true;
            scanner->source_failed = count != 0;
        } else {
            scanner->end += (size_t)count;
            scanner->read_bytes += (uint64_t)count;
        }
    }
    return (gpulap_cursor){.at = scanner->buffer + scanner->start, .end = scanner->buffer + scanner->end};
}

/* Compares as much as there is. */
static bool may_start_with(const gpulap_cursor *cursor, const char *bytes, size_t size_bytes)
{
    size_t left_bytes = gpulap_cursor_left(cursor);
    return memcmp(cursor->at, bytes, left_bytes < size_bytes ? left_bytes : size_bytes) == 0;
}

gpulap_status gpulap_scanner_open(gpulap_scanner *scanner)
{
    gpulap_cursor header = fill(scanner, GPULAP_FILE_HEADER_BYTES);
    if (scanner->source_failed) {
        return GPULAP_ERROR_IO;
    }
    if (gpulap_cursor_left(&header) < GPULAP_FILE_HEADER_BYTES ||
        !may_start_with(&header, GPULAP_FILE_HEADER, GPULAP_MAGIC_BYTES)) {
        return GPULAP_ERROR_NOT_A_CAPTURE;
    }
    header.at += GPULAP_MAGIC_BYTES;
    uint64_t version = gpulap_get_fixed(&header, GPULAP_FILE_HEADER_BYTES - GPULAP_MAGIC_BYTES);
    if (version != GPULAP_FORMAT_VERSION) {
        return version ? GPULAP_ERROR_NEWER_FORMAT : GPULAP_ERROR_NOT_A_CAPTURE;
    }
    scanner->start += GPULAP_FILE_HEADER_BYTES;
    return GPULAP_OK;
}

static match match_chunk(gpulap_scanner *scanner, gpulap_cursor header, gpulap_chunk *chunk)
{
    const uint8_t *start = header.at;
    gpulap_get_fixed(&header, GPULAP_MARKER_BYTES);
    uint32_t checksum = (uint32_t)gpulap_get_fixed(&header, GPULAP_CHECKSUM_BYTES);
    chunk->type = gpulap_get_byte(&header);
    chunk->key = (uint32_t)gpulap_get_fixed(&header, GPULAP_KEY_BYTES);
    chunk->position = gpulap_get_varint(&header);
    chunk->time_ms = gpulap_get_varint(&header);
    size_t body_bytes = gpulap_get_at_most(&header, GPULAP_MAX_BODY_BYTES);
    if (header.is_invalid) {
        return MATCH_NONE;
    }
    size_t size_bytes = (size_t)(header.at - start) + body_bytes;
    gpulap_cursor whole = fill(scanner, size_bytes);
    if (header.ran_out || gpulap_cursor_left(&whole) < size_bytes) {
        return MATCH_CUT;
    }
    if (scanner->wasted_bytes + size_bytes > scanner->read_bytes * WASTE_PER_BYTE) {
        return MATCH_NONE;
    }
    const size_t unchecked_bytes = GPULAP_MARKER_BYTES + GPULAP_CHECKSUM_BYTES;
    if ((uint32_t)gpulap_hash(whole.at + unchecked_bytes, size_bytes - unchecked_bytes, 0) != checksum) {
        scanner->wasted_bytes += size_bytes;
        return MATCH_NONE;
    }
    chunk->body = (gpulap_cursor){.at = whole.at + size_bytes - body_bytes, .end = whole.at + size_bytes};
    scanner->start += size_bytes;
    return MATCH_CHUNK;
}

/* Moves past what it matches whole. */
static match match_here(gpulap_scanner *scanner, gpulap_cursor here, gpulap_chunk *chunk)
{
    if (may_start_with(&here, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES)) {
        return match_chunk(scanner, here, chunk);
    }
    if (!may_start_with(&here, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES)) {
        return MATCH_NONE;
    }
    if (gpulap_cursor_left(&here) < GPULAP_FILE_HEADER_BYTES) {
        return MATCH_CUT;
    }
    scanner->start += GPULAP_FILE_HEADER_BYTES;
    return MATCH_FILE_HEADER;
}

gpulap_status gpulap_scanner_next(gpulap_scanner *scanner, gpulap_chunk *chunk)
{
    /* What looks cut off may be a torn chunk with whole ones behind it, so the search goes on inside it. */
    bool saw_cut = false;
    bool saw_damage = false;
    for (;;) {
        gpulap_cursor here = fill(scanner, GPULAP_MAX_CHUNK_HEADER_BYTES);
        if (!gpulap_cursor_left(&here)) {
            break;
        }
        match found = match_here(scanner, here, chunk);
        if (found == MATCH_NONE || found == MATCH_CUT) {
            saw_cut = saw_cut || found == MATCH_CUT;
            saw_damage = saw_damage || !saw_cut;
            scanner->start++;
            continue;
        }
        scanner->skipped_stretches += saw_cut || saw_damage;
        if (found == MATCH_CHUNK) {
            return GPULAP_OK;
        }
        saw_cut = false;
        saw_damage = false;
    }
    if (scanner->source_failed) {
        return GPULAP_ERROR_IO;
    }
    scanner->skipped_stretches += saw_damage;
    scanner->is_truncated = scanner->is_truncated || saw_cut;
    return GPULAP_END;
}
