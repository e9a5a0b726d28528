/* Finds where the chunks of each process lie in a merge's inputs. */
#include "export/merge.h"

#include "analysis/keys.h"
#include "analysis/numbers.h"
#include "capture/array.h"
#include "capture/scanner.h"
#include "export/first_bytes.h"

#include <stdlib.h>

typedef struct finder {
    gpulap_merge *merge;
    const gpulap_merge_input *input;
    gpulap_first_bytes in;
    gpulap_index_map stream_by_id;
    gpulap_index_map place_by_key;
    uint32_t *key_owners; /* by place: the stream that opened a segment with that key last */
    uint32_t key_capacity;
    gpulap_scanner scanner;
} finder;

/* Gives GPULAP_NO_INDEX if its segment's first chunk was lost. False without memory. */
static bool find_stream(finder *find, const gpulap_chunk *chunk, uint32_t *stream)
{
    uint64_t key = gpulap_key_join(0, chunk->key);
    gpulap_cursor body = chunk->body;
    if (chunk->position || gpulap_get_varint(&body) != GPULAP_RECORD_SEGMENT) {
        uint32_t place = gpulap_index_map_get(&find->place_by_key, key);
        *stream = place == GPULAP_NO_INDEX || !find->key_owners ? GPULAP_NO_INDEX : find->key_owners[place];
        return true;
    }
    gpulap_cursor fields = gpulap_get_block(&body, GPULAP_MAX_BODY_BYTES);
    *stream =
        gpulap_index_map_get(&find->stream_by_id, gpulap_key_join(0, gpulap_get_fixed(&fields, sizeof(uint64_t))));
    if (*stream == GPULAP_NO_INDEX) {
        return true;
    }
    uint32_t place = gpulap_index_map_add(&find->place_by_key, key, find->place_by_key.count);
    if (place == GPULAP_NO_INDEX || !GPULAP_RESERVE(find->key_owners, find->key_capacity, (size_t)place + 1)) {
        return false;
    }
    find->key_owners[place] = *stream;
    return true;
}

static bool add_chunk(finder *find, const gpulap_chunk *chunk, uint64_t begin_bytes)
{
    gpulap_merge *merge = find->merge;
    uint32_t stream = GPULAP_NO_INDEX;
    if ((chunk->type == GPULAP_CHUNK_RECORDS && !find_stream(find, chunk, &stream)) ||
        !GPULAP_RESERVE(merge->chunks, merge->chunk_capacity, (size_t)merge->chunk_count + 1)) {
        return false;
    }
    if (stream != GPULAP_NO_INDEX && find->input->streams[stream].is_kept) {
        uint32_t index = find->input->streams[stream].process;
        gpulap_merge_process *process = &merge->processes[index];
        merge->chunks[merge->chunk_count++] =
            (gpulap_merge_chunk){find->input, begin_bytes, gpulap_scanner_offset(&find->scanner), index, 0};
        *(process->last_chunk ? &merge->chunks[process->last_chunk - 1].next_of_process : &process->first_chunk) =
            merge->chunk_count;
        process->last_chunk = merge->chunk_count;
    }
    return true;
}

static gpulap_status add_chunks(finder *find)
{
    for (uint32_t i = 0; i < find->input->stream_count; i++) {
        if (gpulap_index_map_add(&find->stream_by_id, gpulap_key_join(0, find->input->streams[i].id), i) ==
            GPULAP_NO_INDEX) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
    find->scanner.source = GPULAP_READER_DESC(.read = gpulap_first_bytes_read, .user = &find->in);
    gpulap_status status = gpulap_scanner_open(&find->scanner);
    while (status == GPULAP_OK) {
        uint64_t begin_bytes = gpulap_scanner_offset(&find->scanner);
        gpulap_chunk chunk;
        status = gpulap_scanner_next(&find->scanner, &chunk);
        if (status == GPULAP_OK && !add_chunk(find, &chunk, begin_bytes)) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
    return status == GPULAP_END ? GPULAP_OK : status;
}

gpulap_status gpulap_merge_find_chunks(gpulap_merge *merge, const gpulap_merge_input *input)
{
    finder *find = calloc(1, sizeof *find);
    if (!find) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    find->merge = merge;
    find->input = input;
    find->in = (gpulap_first_bytes){fopen(input->path, "rb"), input->bytes};
    gpulap_status status = GPULAP_ERROR_IO;
    if (find->in.file) {
        status = add_chunks(find);
        (void)fclose(find->in.file);
    }
    gpulap_index_map_free(&find->stream_by_id);
    gpulap_index_map_free(&find->place_by_key);
    free(find->key_owners);
    free(find);
    return status;
}
