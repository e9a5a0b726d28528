/* Finds the intact chunks in a stream of bytes. It knows nothing of their bodies. */
#ifndef GPULAP_CAPTURE_SCANNER_H
#define GPULAP_CAPTURE_SCANNER_H

#include "capture/bits.h"
#include "capture/bytes.h"

typedef struct gpulap_chunk {
    uint8_t type;
    uint32_t key;      /* of its segment */
    uint64_t position; /* 0 opens a segment */
    uint64_t time_ms;  /* when it was written: on the host clock at position 0, otherwise since that chunk */
    gpulap_cursor body;
} gpulap_chunk;

/* Twice the largest chunk, so that bytes are moved at most once. */
#define GPULAP_SCANNER_BYTES ((size_t)2 * (GPULAP_MAX_CHUNK_HEADER_BYTES + GPULAP_MAX_BODY_BYTES))

/* Starts as zeros, with `source` set. */
typedef struct gpulap_scanner {
    gpulap_reader_desc source;
    bool source_ended;
    bool source_failed;
    bool is_truncated;
    uint64_t skipped_stretches;
    uint64_t read_bytes;
    uint64_t wasted_bytes; /* hashed for chunks that turned out not to be any */
    size_t start;
    size_t end;
    uint8_t buffer[GPULAP_SCANNER_BYTES + GPULAP_BITS_SLACK_BYTES];
} gpulap_scanner;

/* Reads the file header. */
gpulap_status gpulap_scanner_open(gpulap_scanner *scanner);
/* Gives GPULAP_OK, GPULAP_END or GPULAP_ERROR_IO. The body is valid until the next call. */
gpulap_status gpulap_scanner_next(gpulap_scanner *scanner, gpulap_chunk *chunk);

/* How far into the file it has got. */
static inline uint64_t gpulap_scanner_offset(const gpulap_scanner *scanner)
{
    return scanner->read_bytes - (scanner->end - scanner->start);
}

#endif
