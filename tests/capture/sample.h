/* Captures in memory, seeded streams to fill them with, and listings of what a reader finds in them. */
#ifndef GPULAP_TESTS_CAPTURE_SAMPLE_H
#define GPULAP_TESTS_CAPTURE_SAMPLE_H

#include "capture/writer.h"
#include "support/support.h"

uint64_t sample_random(uint64_t *state);
uint32_t sample_below(uint64_t *state, uint32_t limit);

/* Starts as zeros. */
typedef struct sample_file {
    uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t capacity_bytes;
    uint32_t *write_ends; /* the size after each append */
    uint32_t write_count;
    uint32_t write_capacity;
} sample_file;

/* A writer's write function. */
bool sample_file_append(void *file, const void *bytes, size_t size_bytes);
/* Appends one of `source`'s writes, less its last `dropped_bytes`. */
void sample_file_copy_write(sample_file *file, const sample_file *source, uint32_t write, uint32_t dropped_bytes);
/* Appends a chunk with a right checksum, of no segment. */
void sample_file_append_chunk(sample_file *file, uint8_t type, const void *body, uint8_t body_bytes);
void sample_file_free(sample_file *file);

/* Hashes of the lines that describe events. */
typedef struct sample_events {
    uint64_t *hashes;
    uint32_t count;
    uint32_t capacity;
    uint64_t spans;
} sample_events;

#define SAMPLE_QUEUES 3
#define SAMPLE_PATHS 6

typedef struct sample_stream {
    gpulap_stream_info info;
    gpulap_device_info device;
    gpulap_queue_info queues[SAMPLE_QUEUES];
    gpulap_site_info sites[SAMPLE_PATHS];
    gpulap_path_info paths[SAMPLE_PATHS]; /* 0 is a submit, 1 a scope, and the rest are work and a tag in that scope */
    gpulap_writer *writer;
    uint64_t random;
    int64_t now_ns;
    sample_events written;
} sample_stream;

/* `seed` is also the stream's id. It writes a file header only if the file is empty now. */
void sample_stream_start(sample_stream *stream, sample_file *file, uint64_t seed);
/* A timed span on the first queue, without ticks or workload. */
gpulap_span sample_stream_plain_span(sample_stream *stream, uint32_t path);
/* These write, and keep the stream's counts and `written`. */
void sample_stream_span(sample_stream *stream, gpulap_span span);
void sample_stream_frame(sample_stream *stream);
/* Random batches, marks, notes and calibrations. Wild ones have any value in any field. Ends with a flush. */
void sample_stream_chunk(sample_stream *stream, uint32_t steps, bool is_wild);
/* Writes any bytes as a record. */
void sample_stream_record(sample_stream *stream, uint32_t tag, const void *fields, size_t size_bytes);
/* Writes a chunk, records, a shape and a field that this version does not know. */
void sample_stream_future(sample_stream *stream, sample_file *file);
void sample_stream_end(sample_stream *stream);
void sample_stream_free(sample_stream *stream);

/* Hands the bytes out in pieces of `piece_bytes`. */
gpulap_status sample_open(const void *bytes, size_t size_bytes, size_t piece_bytes, gpulap_reader **reader);
/* Opens the file, and reads it to its end. */
gpulap_reader *sample_read(const sample_file *file, sample_events *events);
/* Every field of every event, and then of the capture, as lines of text. */
const char *sample_listing(const void *bytes, size_t size_bytes);

void sample_events_add(sample_events *events, const gpulap_event *event);
void sample_events_free(sample_events *events);
void sample_assert_same(const sample_events *actual, const sample_events *expected);
/* Whether `part` is `whole` with some events left out. */
bool sample_is_part_of(const sample_events *part, const sample_events *whole);
uint64_t sample_missing(const gpulap_stream_info *stream);

#endif
