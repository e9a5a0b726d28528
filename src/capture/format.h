/* The constants of the container. docs/format.md is the specification. */
#ifndef GPULAP_CAPTURE_FORMAT_H
#define GPULAP_CAPTURE_FORMAT_H

#include <gpulap/reader.h>

/* The magic, then GPULAP_FORMAT_VERSION in four bytes. */
#define GPULAP_FILE_HEADER "\x89GPULAP\n\x01\0\0\0"
#define GPULAP_CHUNK_MARKER "\xf7\x9c"
/* The id of a note which says that spans may be missing that no count includes. */
#define GPULAP_NOTE_UNCOUNTED_LOSS "uncounted_loss"
/* The end of the frame that opened a window, which is not in it and so has no mark of its own. */
#define GPULAP_MARK_FRAME_BEGINS "frame begins"

enum {
    GPULAP_MAGIC_BYTES = 8,
    GPULAP_FILE_HEADER_BYTES = 12,
    GPULAP_MARKER_BYTES = 2,
    GPULAP_CHECKSUM_BYTES = 4,
    GPULAP_KEY_BYTES = 4,
    GPULAP_MAX_VARINT_BYTES = 10,
    GPULAP_MAX_CHUNK_HEADER_BYTES = 11 + 3 * GPULAP_MAX_VARINT_BYTES,
    GPULAP_MAX_BODY_BYTES = 256 * 1024,
    GPULAP_MAX_IDS = 1 << 20, /* of devices, queues, sites and paths, each, in one stream */
    GPULAP_MAX_SHAPES = 1 << 14,
    GPULAP_MAX_PATH_DEPTH = 256,
    GPULAP_NS_PER_US = 1000,
    GPULAP_NS_PER_MS = 1000000,
    GPULAP_TICK_RATE_NS = 1 << 24 /* a queue's tick rate is its ticks in this many nanoseconds */
};

enum {
    GPULAP_CHUNK_RECORDS = 1
};

typedef enum gpulap_record_tag {
    GPULAP_RECORD_SEGMENT = 1,
    GPULAP_RECORD_COUNTS = 2,
    GPULAP_RECORD_MISSING = 3,
    GPULAP_RECORD_END = 4,
    GPULAP_RECORD_DEVICE = 5,
    GPULAP_RECORD_QUEUE = 6,
    GPULAP_RECORD_QUEUE_STATE = 7,
    GPULAP_RECORD_CLOCK = 8,
    GPULAP_RECORD_SITE = 9,
    GPULAP_RECORD_PATH = 10,
    GPULAP_RECORD_SHAPE = 11,
    GPULAP_RECORD_RUN = 12,
    GPULAP_RECORD_NOTE = 13
} gpulap_record_tag;

typedef enum gpulap_shape_type {
    GPULAP_SHAPE_SPAN = 0,
    GPULAP_SHAPE_MARK = 1
} gpulap_shape_type;

/* What a span's ticks are stored relative to. */
typedef enum gpulap_anchor {
    GPULAP_ANCHOR_NONE = 0,
    GPULAP_ANCHOR_FOLLOWS = 1,
    GPULAP_ANCHOR_ENCLOSES = 2
} gpulap_anchor;

/* Where a stream stood when a segment began. The segment's chunks count from here, which keeps their numbers short. */
typedef struct gpulap_segment_base {
    uint64_t sequence;
    uint64_t time_ns;
    uint64_t written;
    uint64_t frames;
} gpulap_segment_base;

#endif
