/* Follows the streams and segments of a capture, and keeps their accounts. */
#include "capture/array.h"
#include "capture/reader_state.h"

#include <stdlib.h>

#define MAX_STREAMS 65536

static void drop_segment(gpulap_reader *reader, gpulap_reader_stream *stream)
{
    gpulap_reader_free_table(reader, &stream->shapes);
    gpulap_reader_free_arena(reader, &stream->segment_memory);
}

void gpulap_reader_close(gpulap_reader *reader)
{
    if (!reader) {
        return;
    }
    for (uint32_t i = 0; i < reader->capture.stream_count; i++) {
        gpulap_reader_stream *stream = reader->entries[i].stream;
        drop_segment(reader, stream);
        gpulap_reader_free_sparse(reader, &stream->devices);
        gpulap_reader_free_sparse(reader, &stream->queues);
        gpulap_reader_free_sparse(reader, &stream->sites);
        gpulap_reader_free_sparse(reader, &stream->paths);
        gpulap_reader_free_sparse(reader, &stream->link_numbers);
    }
    gpulap_reader_free_table(reader, &reader->streams);
    gpulap_reader_free_table(reader, &reader->devices);
    gpulap_reader_free_table(reader, &reader->queues);
    gpulap_reader_free_arena(reader, &reader->memory);
    free(reader->entries);
    gpulap_reader_desc source = reader->scanner.source;
    free(reader);
    if (source.close) {
        source.close(source.user);
    }
}

gpulap_status gpulap_reader_open(const gpulap_reader_desc *desc, gpulap_reader **reader)
{
    if (reader) {
        *reader = NULL;
    }
    if (!desc || desc->size < sizeof *desc) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    bool is_usable = reader && desc->read;
    gpulap_reader *opened = is_usable ? calloc(1, sizeof *opened) : NULL;
    if (!opened) {
        if (desc->close) {
            desc->close(desc->user);
        }
        return is_usable ? GPULAP_ERROR_OUT_OF_MEMORY : GPULAP_ERROR_INVALID_ARGUMENT;
    }
    opened->scanner.source = *desc;
    opened->capture = (gpulap_capture_info){.size = sizeof opened->capture, .format_version = GPULAP_FORMAT_VERSION};
    gpulap_status status = gpulap_scanner_open(&opened->scanner);
    if (status != GPULAP_OK) {
        gpulap_reader_close(opened);
        return status;
    }
    *reader = opened;
    return GPULAP_OK;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t subtract_saturating(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* Adds the losses that only a reader can see. An ended stream is left unbalanced if that is how it was written. */
static void settle_accounts(gpulap_reader_stream *stream)
{
    uint64_t *missing = stream->info.missing;
    uint64_t accounted = stream->written;
    for (int reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
        missing[reason] = stream->counted_missing[reason];
        accounted = add_saturating(accounted, missing[reason]);
    }
    missing[GPULAP_UNTIMED_DAMAGED] += subtract_saturating(stream->written, stream->delivered);
    if (!stream->info.ended) {
        missing[GPULAP_UNTIMED_UNFINISHED] += subtract_saturating(stream->info.requested, accounted);
    }
}

/* Takes the stream's own fields from the rest of a segment record. */
static gpulap_stream_entry *add_stream(gpulap_reader *reader, uint64_t id, gpulap_cursor *fields)
{
    uint32_t index = reader->capture.stream_count;
    gpulap_stream_info info = {.size = sizeof info, .index = index, .id = id};
    info.program = gpulap_reader_keep_string(reader, gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES));
    info.producer = gpulap_reader_keep_string(reader, gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES));
    info.version = gpulap_reader_keep_string(reader, gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES));
    info.process_id = gpulap_get_at_most(fields, UINT32_MAX);
    info.detail = gpulap_get_enum(fields, GPULAP_DETAIL_COUNT, GPULAP_DETAIL_PASS);
    info.start_ns = (int64_t)gpulap_get_signed(fields);
    info.is_ring = gpulap_get_varint(fields) != 0;
    info.end_ns = info.start_ns;
    if (fields->is_invalid) {
        return NULL;
    }
    if (index == MAX_STREAMS) {
        reader->status = GPULAP_ERROR_TOO_MANY_STREAMS;
        return NULL;
    }
    if (!GPULAP_RESERVE(reader->entries, reader->entry_capacity, index + 1)) {
        reader->status = GPULAP_ERROR_OUT_OF_MEMORY;
        return NULL;
    }
    gpulap_reader_stream *stream = gpulap_reader_allocate(reader, &reader->memory, sizeof *stream);
    if (!stream || !gpulap_reader_table_set(reader, &reader->streams, index, stream)) {
        return NULL;
    }
    stream->info = info;
    uint32_t *first = &reader->first_by_id[id % GPULAP_STREAM_BUCKETS];
    reader->entries[index] = (gpulap_stream_entry){.id = id, .next_by_id = *first, .stream = stream};
    *first = ++reader->capture.stream_count;
    return &reader->entries[index];
}

/* Moves the entry to the key's bucket. */
static void set_segment_key(gpulap_reader *reader, gpulap_stream_entry *entry, uint32_t key)
{
    uint32_t own = entry->stream->info.index + 1;
    uint32_t *link = &reader->first_by_key[entry->segment_key % GPULAP_STREAM_BUCKETS];
    while (*link && *link != own) {
        link = &reader->entries[*link - 1].next_by_key;
    }
    *link = entry->next_by_key;
    entry->segment_key = key;
    entry->next_by_key = reader->first_by_key[key % GPULAP_STREAM_BUCKETS];
    reader->first_by_key[key % GPULAP_STREAM_BUCKETS] = own;
}

static bool may_come_next(const gpulap_reader_stream *stream, uint64_t sequence)
{
    return !stream->info.ended && sequence >= stream->next_sequence && sequence != UINT64_MAX;
}

/* A ring has dropped the segments before this one. */
static void pass_gap(gpulap_reader_stream *stream, const gpulap_segment_base *base)
{
    gpulap_stream_info *info = &stream->info;
    info->gaps++;
    info->gap_start_ns = info->end_ns;
    info->gap_end_ns = (int64_t)base->time_ns;
    info->overwritten = add_saturating(
        info->overwritten, subtract_saturating(base->written, add_saturating(stream->written, info->overwritten)));
    stream->next_sequence = base->sequence;
}

/* Reads the segment record that must lead the chunk. */
static gpulap_reader_stream *open_segment(gpulap_reader *reader, gpulap_chunk *chunk)
{
    uint64_t tag = gpulap_get_varint(&chunk->body);
    gpulap_cursor fields = gpulap_get_block(&chunk->body, GPULAP_MAX_BODY_BYTES);
    uint64_t id = gpulap_get_fixed(&fields, sizeof id);
    gpulap_segment_base base;
    base.sequence = gpulap_get_varint(&fields);
    base.time_ns = gpulap_get_signed(&fields);
    base.written = gpulap_get_varint(&fields);
    base.frames = gpulap_get_varint(&fields);
    if (tag != GPULAP_RECORD_SEGMENT || chunk->body.is_invalid || fields.is_invalid) {
        return NULL;
    }
    uint32_t after = reader->first_by_id[id % GPULAP_STREAM_BUCKETS];
    while (after && reader->entries[after - 1].id != id) {
        after = reader->entries[after - 1].next_by_id;
    }
    gpulap_stream_entry *entry = after ? &reader->entries[after - 1] : add_stream(reader, id, &fields);
    if (!entry || !may_come_next(entry->stream, base.sequence)) {
        return NULL;
    }
    if (entry->stream->info.is_ring && base.sequence > entry->stream->next_sequence) {
        pass_gap(entry->stream, &base);
    }
    set_segment_key(reader, entry, chunk->key);
    drop_segment(reader, entry->stream);
    entry->stream->base = base;
    entry->stream->opened_ms = chunk->time_ms;
    return entry->stream;
}

static gpulap_reader_stream *find_segment(const gpulap_reader *reader, const gpulap_chunk *chunk)
{
    for (uint32_t after = reader->first_by_key[chunk->key % GPULAP_STREAM_BUCKETS]; after;) {
        const gpulap_stream_entry *entry = &reader->entries[after - 1];
        if (entry->segment_key == chunk->key &&
            may_come_next(entry->stream, entry->stream->base.sequence + chunk->position)) {
            return entry->stream;
        }
        after = entry->next_by_key;
    }
    return NULL;
}

static void enter_chunk(gpulap_reader *reader, gpulap_chunk *chunk)
{
    gpulap_reader_stream *stream = chunk->position ? find_segment(reader, chunk) : open_segment(reader, chunk);
    if (!stream) {
        reader->orphan_chunks++;
        return;
    }
    uint64_t sequence = stream->base.sequence + chunk->position;
    reader->missing_chunks = add_saturating(reader->missing_chunks, sequence - stream->next_sequence);
    stream->next_sequence = sequence + 1;
    int64_t time_ns = (int64_t)((stream->opened_ms + (chunk->position ? chunk->time_ms : 0)) * GPULAP_NS_PER_MS);
    if (time_ns > stream->info.end_ns) {
        stream->info.end_ns = time_ns;
    }
    reader->stream = stream;
    reader->records = chunk->body;
    reader->chunk_is_spoiled = false;
}

static void next_chunk(gpulap_reader *reader)
{
    if (reader->stream) {
        settle_accounts(reader->stream);
        if (reader->stream->info.ended) {
            drop_segment(reader, reader->stream);
        }
        reader->stream = NULL;
    }
    gpulap_chunk chunk;
    reader->status = gpulap_scanner_next(&reader->scanner, &chunk);
    if (reader->status == GPULAP_OK) {
        reader->capture.chunks++;
        if (chunk.type == GPULAP_CHUNK_RECORDS) {
            enter_chunk(reader, &chunk);
        }
    }
}

static bool read_counts(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint64_t written = stream->base.written + gpulap_get_varint(fields);
    uint64_t frames = stream->base.frames + gpulap_get_varint(fields);
    uint64_t requested = written + gpulap_get_signed(fields);
    uint64_t names_dropped = gpulap_get_varint(fields);
    if (fields->is_invalid) {
        return false;
    }
    stream->written = subtract_saturating(written, stream->info.overwritten);
    stream->info.frames = frames;
    stream->info.requested = subtract_saturating(requested, stream->info.overwritten);
    stream->info.names_dropped = names_dropped;
    memset(stream->counted_missing, 0, sizeof stream->counted_missing);
    return true;
}

static bool read_missing(gpulap_reader *reader, gpulap_cursor *fields)
{
    uint32_t reason = gpulap_get_enum(fields, GPULAP_TIMING_CAPACITY, GPULAP_TIMING_CAPACITY - 1);
    reader->stream->counted_missing[reason] += gpulap_get_varint(fields);
    return !fields->is_invalid;
}

static bool read_end(gpulap_reader *reader, gpulap_cursor *fields)
{
    int64_t end_ns = (int64_t)gpulap_get_signed(fields);
    if (fields->is_invalid) {
        return false;
    }
    reader->stream->info.ended = true;
    reader->stream->info.end_ns = end_ns;
    return true;
}

static const char *copy_string(gpulap_cursor *fields, char copy[GPULAP_MAX_STRING_BYTES + 1])
{
    gpulap_cursor text = gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES);
    copy[gpulap_cursor_left(&text)] = '\0';
    return memcpy(copy, text.at, gpulap_cursor_left(&text));
}

static bool read_note(gpulap_reader *reader, gpulap_cursor *fields)
{
    reader->note = (gpulap_note){.size = sizeof reader->note, .stream = &reader->stream->info};
    reader->note.id = copy_string(fields, reader->note_id);
    reader->note.message = copy_string(fields, reader->note_message);
    reader->event.note = fields->is_invalid ? NULL : &reader->note;
    return !fields->is_invalid;
}

static bool read_record(gpulap_reader *reader)
{
    static bool (*const readers[])(gpulap_reader *, gpulap_cursor *) = {
        [GPULAP_RECORD_COUNTS] = read_counts,
        [GPULAP_RECORD_MISSING] = read_missing,
        [GPULAP_RECORD_END] = read_end,
        [GPULAP_RECORD_DEVICE] = gpulap_reader_device,
        [GPULAP_RECORD_QUEUE] = gpulap_reader_queue_record,
        [GPULAP_RECORD_QUEUE_STATE] = gpulap_reader_queue_state,
        [GPULAP_RECORD_CLOCK] = gpulap_reader_clock,
        [GPULAP_RECORD_SITE] = gpulap_reader_site,
        [GPULAP_RECORD_PATH] = gpulap_reader_path_record,
        [GPULAP_RECORD_SHAPE] = gpulap_reader_shape_record,
        [GPULAP_RECORD_RUN] = gpulap_reader_run,
        [GPULAP_RECORD_NOTE] = read_note,
    };
    uint64_t tag = gpulap_get_varint(&reader->records);
    gpulap_cursor fields = gpulap_get_block(&reader->records, GPULAP_MAX_BODY_BYTES);
    if (reader->records.is_invalid || reader->records.ran_out) {
        reader->records.at = reader->records.end;
        return false;
    }
    return tag >= sizeof readers / sizeof *readers || !readers[tag] || readers[tag](reader, &fields);
}

static void spoil_chunk(gpulap_reader *reader)
{
    reader->spoiled_chunks += !reader->chunk_is_spoiled;
    reader->chunk_is_spoiled = true;
    reader->run_events = 0;
}

gpulap_status gpulap_reader_next(gpulap_reader *reader, const gpulap_event **event)
{
    if (!reader) {
        *event = NULL;
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    reader->event = (gpulap_event){.size = sizeof reader->event};
    while (reader->status == GPULAP_OK) {
        bool is_usable = true;
        if (reader->run_events) {
            reader->run_events--;
            is_usable = gpulap_reader_run_event(reader);
        } else if (reader->records.at != reader->records.end) {
            is_usable = read_record(reader);
        } else {
            next_chunk(reader);
        }
        if (!is_usable) {
            spoil_chunk(reader);
        } else if (reader->event.span || reader->event.mark || reader->event.note) {
            *event = &reader->event;
            return GPULAP_OK;
        }
    }
    *event = NULL;
    return reader->status;
}

const gpulap_capture_info *gpulap_reader_capture(gpulap_reader *reader)
{
    static const gpulap_capture_info nothing = {.size = sizeof nothing};
    if (!reader) {
        return &nothing;
    }
    gpulap_capture_info *capture = &reader->capture;
    const gpulap_scanner *scanner = &reader->scanner;
    /* A chunk that was skipped also leaves a gap in its stream, and should count once. */
    uint64_t seen_lost = scanner->skipped_stretches + reader->orphan_chunks;
    uint64_t lost = seen_lost > reader->missing_chunks ? seen_lost : reader->missing_chunks;
    capture->damaged_chunks = add_saturating(lost, reader->spoiled_chunks);
    capture->truncated = scanner->is_truncated;
    capture->bytes = gpulap_scanner_offset(scanner);
    capture->streams = (const gpulap_stream_info *const *)reader->streams.items;
    capture->devices = (const gpulap_device_info *const *)reader->devices.items;
    capture->queues = (const gpulap_queue_info *const *)reader->queues.items;
    capture->complete = capture->stream_count && !capture->damaged_chunks && !capture->truncated;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        capture->complete = capture->complete && capture->streams[i]->ended;
    }
    return capture;
}
