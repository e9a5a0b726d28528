/* Joins captures. Chunks are copied, so that counts, notes, losses and a ring's gaps stay exactly as they were. Only
 * the process ids and device UUIDs that two inputs would otherwise share are rewritten. */
#ifndef GPULAP_EXPORT_MERGE_H
#define GPULAP_EXPORT_MERGE_H

#include "analysis/map.h"

#include <gpulap/reader.h>

#include <stdio.h>

typedef struct gpulap_merge_stream {
    uint64_t id;
    uint32_t process_id;
    uint32_t process; /* in the merge's processes */
    uint64_t events;
    int64_t start_ns;
    int64_t end_ns;
    uint64_t program_hash;
    bool ended;
    bool is_kept; /* otherwise another input has this stream, and no less of it */
} gpulap_merge_stream;

typedef struct gpulap_merge_input {
    const char *path; /* the caller sets this, and zeros in the rest */
    uint32_t position;
    uint64_t bytes;
    uint64_t events;
    uint64_t damaged_chunks;
    bool truncated;
    gpulap_merge_stream *streams;
    uint32_t stream_count;
    uint32_t stream_capacity;
    uint32_t repeated_count; /* of its streams, those that are not kept */
} gpulap_merge_input;

typedef struct gpulap_merge_process {
    const gpulap_merge_input *input;  /* the fullest that has it */
    const gpulap_merge_stream *first; /* there */
    uint32_t merged_id;
    uint32_t first_chunk; /* 0 if it has none, or else 1 more than an index in the merge's chunks */
    uint32_t last_chunk;
} gpulap_merge_process;

/* Where a chunk that is kept lies, so that writing one process reads no other. */
typedef struct gpulap_merge_chunk {
    const gpulap_merge_input *input;
    uint64_t begin_bytes; /* the end of the one before it */
    uint64_t end_bytes;
    uint32_t process;
    uint32_t next_of_process; /* like `first_chunk` */
} gpulap_merge_chunk;

/* Starts as zeros, with the first three set. */
typedef struct gpulap_merge {
    gpulap_merge_input *inputs; /* the plan puts the fullest first */
    uint32_t input_count;
    bool is_one_host; /* the inputs share a clock and their devices */
    gpulap_merge_process *processes;
    uint32_t process_count;
    uint32_t process_capacity;
    gpulap_merge_chunk *chunks; /* in the order of the inputs */
    uint32_t chunk_count;
    uint32_t chunk_capacity;
    gpulap_index_map uuid_owners; /* the first input that was seen to have a UUID keeps it */
    const char *failed_path;      /* the input that an error is about; NULL if it is about none */
} gpulap_merge;

#define GPULAP_ALL_PROCESSES UINT32_MAX

/* Reads every input, and decides which streams to keep and which are one process. After GPULAP_ERROR_IO, from either
 * function, errno holds the cause. */
gpulap_status gpulap_merge_plan(gpulap_merge *merge);
/* The plan's last step, for each input. */
gpulap_status gpulap_merge_find_chunks(gpulap_merge *merge, const gpulap_merge_input *input);
/* Writes a capture of one process, or of all. */
gpulap_status gpulap_merge_write(gpulap_merge *merge, uint32_t process, FILE *out);
/* Leaves the array of inputs to the caller. */
void gpulap_merge_free(gpulap_merge *merge);

/* Whether bytes of it could not be read. */
static inline bool gpulap_merge_input_is_damaged(const gpulap_merge_input *input)
{
    return input->damaged_chunks || input->truncated || !input->stream_count;
}

#endif
