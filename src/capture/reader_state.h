/* Shared by the reader's files: chunks and accounts (reader.c), memory, definitions, and events. */
#ifndef GPULAP_CAPTURE_READER_STATE_H
#define GPULAP_CAPTURE_READER_STATE_H

#include "capture/run.h"
#include "capture/scanner.h"

/* Pointers by id. Ids that were never defined, or whose chunk was lost, hold NULL. */
typedef struct gpulap_table {
    void **items;
    uint32_t capacity;
} gpulap_table;

/* The same for ids up to GPULAP_MAX_IDS, as a table of tables, so that one high id takes little memory. */
typedef struct gpulap_sparse_table {
    gpulap_table pages;
} gpulap_sparse_table;
#define GPULAP_PAGE_IDS 1024

/* Allocations that are freed together. */
typedef struct gpulap_arena {
    struct gpulap_arena_block *blocks;
    size_t size_bytes;
    char *free; /* in the newest block */
    size_t free_bytes;
} gpulap_arena;

typedef struct gpulap_reader_queue {
    gpulap_queue_info info;
    gpulap_queue_model model;
    uint64_t clock_segment; /* the base sequence of the segment that model.clock_number belongs to */
} gpulap_reader_queue;

typedef struct gpulap_reader_path {
    gpulap_path_info info;
    uint32_t depth;
    uint32_t name_bytes; /* with its parents' */
} gpulap_reader_path;

/* The span is handed out as it is, with the fields of the current event filled in. */
typedef struct gpulap_reader_shape {
    gpulap_shape_model model;
    uint32_t type;
    gpulap_anchor anchor;
    uint32_t stored_link; /* the span's two may be renumbered */
    uint32_t stored_parent_link;
    gpulap_reader_queue *queue;
    const gpulap_site_info *mark_site;
    gpulap_span span;
    gpulap_workload workload;
} gpulap_reader_shape;

typedef struct gpulap_reader_stream {
    gpulap_stream_info info;
    uint64_t next_sequence;
    uint64_t written;
    uint64_t delivered;
    uint64_t counted_missing[GPULAP_TIMING_CAPACITY]; /* by the producer */
    gpulap_sparse_table devices;
    gpulap_sparse_table queues;
    gpulap_sparse_table sites;
    gpulap_sparse_table paths;
    uint32_t kept_links; /* those up to this one keep their numbers */
    uint32_t renumbered_links;
    gpulap_sparse_table link_numbers;

    gpulap_segment_base base;
    uint64_t opened_ms;
    gpulap_table shapes;
    gpulap_arena segment_memory;
} gpulap_reader_stream;

/* Apart from the streams themselves, so that searching them touches little memory. */
typedef struct gpulap_stream_entry {
    uint64_t id;
    uint32_t segment_key;
    /* In the same bucket. Like the buckets, each is 0, or 1 more than an entry's index. */
    uint32_t next_by_id;
    uint32_t next_by_key;
    gpulap_reader_stream *stream;
} gpulap_stream_entry;
#define GPULAP_STREAM_BUCKETS 4093

struct gpulap_reader {
    gpulap_status status; /* once it is not GPULAP_OK, it stays */
    size_t memory_bytes;
    gpulap_arena memory;

    gpulap_capture_info capture;
    gpulap_stream_entry *entries;
    uint32_t entry_capacity;
    uint32_t first_by_id[GPULAP_STREAM_BUCKETS];
    uint32_t first_by_key[GPULAP_STREAM_BUCKETS];
    gpulap_table streams;
    gpulap_table devices;
    gpulap_table queues;
    uint32_t site_count;
    uint32_t path_count;
    uint64_t link_count;     /* the sum of the streams' kept links */
    uint64_t missing_chunks; /* gaps in the streams' sequences */
    uint64_t orphan_chunks;  /* intact, but repeated or of no known segment */
    uint64_t spoiled_chunks; /* with a record that could not be used */

    gpulap_reader_stream *stream; /* of the current chunk */
    gpulap_cursor records;        /* the rest of that chunk */
    bool chunk_is_spoiled;
    gpulap_run run;
    uint32_t run_events;
    size_t run_size_bits;
    gpulap_bit_reader bits;
    gpulap_reader_shape *previous_shape;

    gpulap_event event;
    gpulap_mark mark;
    gpulap_note note;
    char note_id[GPULAP_MAX_STRING_BYTES + 1];
    char note_message[GPULAP_MAX_STRING_BYTES + 1];
    gpulap_scanner scanner;
};

static inline void *gpulap_table_get(const gpulap_table *table, uint64_t id)
{
    return id < table->capacity ? table->items[id] : NULL;
}

static inline void *gpulap_sparse_get(const gpulap_sparse_table *table, uint64_t id)
{
    const gpulap_table *page = gpulap_table_get(&table->pages, id / GPULAP_PAGE_IDS);
    return page ? gpulap_table_get(page, id % GPULAP_PAGE_IDS) : NULL;
}

/* These count against the reader's limit. Past it, or without memory, they fail and set reader->status. */
void *gpulap_reader_allocate(gpulap_reader *reader, gpulap_arena *arena, size_t size_bytes);
const char *gpulap_reader_keep_string(gpulap_reader *reader, gpulap_cursor text);
bool gpulap_reader_table_set(gpulap_reader *reader, gpulap_table *table, uint32_t id, void *item);
bool gpulap_reader_sparse_set(gpulap_reader *reader, gpulap_sparse_table *table, uint32_t id, void *item);
void gpulap_reader_free_table(gpulap_reader *reader, gpulap_table *table);
void gpulap_reader_free_sparse(gpulap_reader *reader, gpulap_sparse_table *table);
void gpulap_reader_free_arena(gpulap_reader *reader, gpulap_arena *arena);

/* Each reads one record of reader->stream, and returns false if it is malformed or refers to something unknown. */
bool gpulap_reader_device(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_queue_record(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_queue_state(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_clock(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_site(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_path_record(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_shape_record(gpulap_reader *reader, gpulap_cursor *fields);
bool gpulap_reader_run(gpulap_reader *reader, gpulap_cursor *fields);

/* Decodes the run's next event into reader->event. An event of an unknown type sets nothing there. */
bool gpulap_reader_run_event(gpulap_reader *reader);

#endif
