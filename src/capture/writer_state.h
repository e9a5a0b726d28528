/* Shared by the writer's files: chunks and segments (writer.c), definitions, and events. */
#ifndef GPULAP_CAPTURE_WRITER_STATE_H
#define GPULAP_CAPTURE_WRITER_STATE_H

#include "capture/bits.h"
#include "capture/bytes.h"
#include "capture/run.h"
#include "capture/writer.h"

enum {
    /* A chunk is written when its records, or its open run, reach this size. */
    GPULAP_FULL_CHUNK_BYTES = 64 * 1024,
    GPULAP_MAX_RECORD_BYTES = 5 * GPULAP_MAX_STRING_BYTES,
    /* For what is known only when the chunk is written: the headers and the counts. */
    GPULAP_HEADROOM_BYTES = GPULAP_MAX_RECORD_BYTES,
    GPULAP_MAX_SHAPE_BYTES = 256 + GPULAP_MAX_MEMBERS * 2 * GPULAP_MAX_VARINT_BYTES,
    GPULAP_SHAPE_POOL_BYTES = 768 * 1024,
    GPULAP_SHAPE_SLOTS = 2 * GPULAP_MAX_SHAPES
};

typedef struct gpulap_id_set {
    uint64_t *words;
    uint32_t capacity;
} gpulap_id_set;

typedef struct gpulap_writer_queue_state {
    gpulap_queue_model model;
    uint64_t seen_bits; /* the OR of all anchored ticks in the stream */
} gpulap_writer_queue_state;

typedef struct gpulap_writer_shape {
    gpulap_shape_model model;
    uint32_t pool_offset; /* of its record's fields after the id, which are its identity */
    uint32_t size_bytes;
} gpulap_writer_shape;

struct gpulap_writer {
    gpulap_writer_desc desc;
    gpulap_status status;
    bool has_ended;
    int64_t now_ns;
    uint64_t sequence;
    uint64_t written;
    gpulap_stream_info counts_written;

    bool has_segment;
    gpulap_segment_base base;
    int64_t opened_ms;
    uint64_t segment_bytes;
    uint64_t definition_bytes;
    gpulap_id_set devices;
    gpulap_id_set queues;
    gpulap_id_set sites;
    gpulap_id_set paths;
    gpulap_writer_queue_state *queue_states;
    uint32_t queue_state_capacity;
    gpulap_writer_shape *shapes;
    uint32_t shape_count;
    uint32_t shape_capacity;
    uint32_t shape_pool_bytes;
    bool has_fine_times; /* a time in this segment was no whole microsecond */

    gpulap_run run;
    uint32_t run_events;
    uint32_t run_spans;
    uint64_t run_first_frame;
    uint64_t run_first_ns;
    gpulap_bit_writer bits;
    size_t body_bytes;

    uint16_t shape_slots[GPULAP_SHAPE_SLOTS]; /* a hash table of shape ids plus one */
    uint8_t shape_pool[GPULAP_SHAPE_POOL_BYTES];
    uint8_t fields[GPULAP_MAX_RECORD_BYTES]; /* where a record is put together */
    uint8_t prefix[GPULAP_HEADROOM_BYTES];
    uint8_t run_bytes[GPULAP_FULL_CHUNK_BYTES + GPULAP_BITS_SLACK_BYTES];
    uint8_t chunk[GPULAP_HEADROOM_BYTES + GPULAP_MAX_BODY_BYTES];
};

/* Keeps the first failure. Returns whether all is still well. */
static inline bool gpulap_writer_require(gpulap_writer *writer, bool condition, gpulap_status failure)
{
    if (!condition && writer->status == GPULAP_OK) {
        writer->status = failure;
    }
    return writer->status == GPULAP_OK;
}

/* Makes sure of a segment with room for another shape. False if the writer has failed or ended. */
bool gpulap_writer_prepare(gpulap_writer *writer);
/* Adds writer->fields, up to `end`, to the chunk, ahead of the open run. A full chunk is written. */
void gpulap_writer_record(gpulap_writer *writer, gpulap_record_tag tag, const uint8_t *end);
void gpulap_writer_close_run(gpulap_writer *writer);
void gpulap_writer_write_if_full(gpulap_writer *writer);

/* Each does nothing if the segment has the definition already. */
void gpulap_writer_define_site(gpulap_writer *writer, const gpulap_site_info *site);
void gpulap_writer_define_path(gpulap_writer *writer, const gpulap_path_info *path);
/* Returns NULL after a failure. */
gpulap_writer_queue_state *gpulap_writer_define_queue(gpulap_writer *writer, const gpulap_queue_info *queue);
/* Stores the queue's calibration, unless it is the stored one and `state->seen_bits` still fit that. */
void gpulap_writer_define_clock(gpulap_writer *writer, const gpulap_queue_info *queue,
                                gpulap_writer_queue_state *state);

#endif
