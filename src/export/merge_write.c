/* Copies the chunks of the streams that a merge keeps. */
#include "export/merge.h"

#include "analysis/keys.h"
#include "analysis/text.h"
#include "capture/array.h"
#include "capture/hash.h"
#include "capture/scanner.h"
#include "capture/writer.h"
#include "export/first_bytes.h"

#include <errno.h>
#include <stdlib.h>

#define UUID_BYTES 16
/* Room for one more record, past the most that a body may hold. */
#define BUFFER_BYTES (2 * GPULAP_MAX_BODY_BYTES + 128)

/* The first input that was seen to have a UUID keeps it. */
typedef struct gpulap_uuid_owner {
    uint8_t uuid[UUID_BYTES];
    const gpulap_merge_input *input;
} uuid_owner;

typedef struct copier {
    gpulap_merge *merge;
    const gpulap_merge_input *input;
    gpulap_first_bytes in;
    FILE *out;
    uint64_t *segment_keys; /* by stream: 1 more than the key of its latest segment */
    gpulap_scanner scanner;
    uint8_t fields[BUFFER_BYTES];
    uint8_t chunk[GPULAP_MAX_CHUNK_HEADER_BYTES + BUFFER_BYTES];
} copier;

static bool write_output(void *file, const void *bytes, size_t size_bytes)
{
    return fwrite(bytes, 1, size_bytes, file) == size_bytes;
}

/* NULL if its segment's first chunk was lost. */
static const gpulap_merge_stream *stream_of(copier *copy, const gpulap_chunk *chunk)
{
    gpulap_cursor body = chunk->body;
    bool is_segment = !chunk->position && gpulap_get_varint(&body) == GPULAP_RECORD_SEGMENT;
    gpulap_cursor fields = is_segment ? gpulap_get_block(&body, GPULAP_MAX_BODY_BYTES) : body;
    uint64_t id = gpulap_get_fixed(&fields, sizeof id);
    for (uint32_t i = copy->input->stream_count; i-- > 0;) {
        if (is_segment ? copy->input->streams[i].id == id : copy->segment_keys[i] == (uint64_t)chunk->key + 1) {
            copy->segment_keys[i] = (uint64_t)chunk->key + 1;
            return &copy->input->streams[i];
        }
    }
    return NULL;
}

static void skip_fields(gpulap_cursor *fields, int numbers, int strings)
{
    for (int i = 0; i < numbers; i++) {
        gpulap_get_varint(fields);
    }
    for (int i = 0; i < strings; i++) {
        gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES);
    }
}

/* Equal UUIDs on two hosts may be two GPUs, and their spans have unrelated times either way. False without memory. */
static bool separate_uuid(gpulap_merge *merge, const gpulap_merge_input *host, uint8_t uuid[UUID_BYTES])
{
    for (uint32_t i = 0; i < merge->uuid_owner_count; i++) {
        if (memcmp(merge->uuid_owners[i].uuid, uuid, UUID_BYTES) != 0) {
            continue;
        }
        if (merge->uuid_owners[i].input != host) {
            gpulap_put_fixed(uuid + 8, gpulap_hash(uuid, UUID_BYTES, host->streams[0].id), 8);
        }
        return true;
    }
    if (!GPULAP_RESERVE(merge->uuid_owners, merge->uuid_owner_capacity, (size_t)merge->uuid_owner_count + 1)) {
        return false;
    }
    uuid_owner *owner = &merge->uuid_owners[merge->uuid_owner_count++];
    memcpy(owner->uuid, uuid, UUID_BYTES);
    owner->input = host;
    return true;
}

/* Points `record` at a copy with the merged process id or UUID, if it has either. False without memory. */
static bool rewrite_record(copier *copy, const gpulap_merge_process *process, uint64_t tag, gpulap_cursor *record)
{
    gpulap_cursor rest = *record;
    uint8_t *end = copy->fields;
    if (tag == GPULAP_RECORD_SEGMENT) {
        gpulap_get_fixed(&rest, sizeof(uint64_t));
        skip_fields(&rest, 4, 3);
        end = gpulap_put_bytes(end, record->at, (size_t)(rest.at - record->at));
        if (!gpulap_get_varint(&rest)) {
            return true;
        }
        end = gpulap_put_varint(end, process->merged_id);
    } else if (tag == GPULAP_RECORD_DEVICE && !copy->merge->is_one_host) {
        skip_fields(&rest, 1, 4);
        end = gpulap_put_bytes(end, record->at, (size_t)(rest.at - record->at));
        gpulap_device_info device = {0};
        for (int i = 0; i < UUID_BYTES; i++) {
            device.uuid[i] = gpulap_get_byte(&rest);
        }
        if (!gpulap_has_uuid(&device)) {
            return true;
        }
        if (!separate_uuid(copy->merge, process->input, device.uuid)) {
            return false;
        }
        end = gpulap_put_bytes(end, device.uuid, UUID_BYTES);
    } else {
        return true;
    }
    if (!rest.is_invalid) {
        *record = (gpulap_cursor){.at = copy->fields, .end = gpulap_put_bytes(end, rest.at, gpulap_cursor_left(&rest))};
    }
    return true;
}

static gpulap_status write_chunk(copier *copy, const gpulap_chunk *chunk, uint8_t *body, const uint8_t *end)
{
    uint8_t header[GPULAP_MAX_CHUNK_HEADER_BYTES];
    uint8_t *header_end = gpulap_put_fixed(gpulap_put_fixed(header, chunk->type, 1), chunk->key, GPULAP_KEY_BYTES);
    header_end = gpulap_put_varint(gpulap_put_varint(header_end, chunk->position), chunk->time_ms);
    size_t header_bytes = (size_t)(gpulap_put_varint(header_end, (uint64_t)(end - body)) - header);
    uint8_t *checked = memcpy(body - header_bytes, header, header_bytes);
    uint8_t *start = checked - GPULAP_CHECKSUM_BYTES - GPULAP_MARKER_BYTES;
    gpulap_put_fixed(gpulap_put_bytes(start, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES),
                     gpulap_hash(checked, (size_t)(end - checked), 0), GPULAP_CHECKSUM_BYTES);
    return write_output(copy->out, start, (size_t)(end - start)) ? GPULAP_OK : GPULAP_ERROR_IO;
}

static gpulap_status copy_chunk(copier *copy, const gpulap_merge_process *process, const gpulap_chunk *chunk)
{
    uint8_t *body = copy->chunk + GPULAP_MAX_CHUNK_HEADER_BYTES;
    uint8_t *end = body;
    gpulap_cursor records = chunk->body;
    while (records.at != records.end && end - body <= GPULAP_MAX_BODY_BYTES) {
        const uint8_t *start = records.at;
        uint64_t tag = gpulap_get_varint(&records);
        gpulap_cursor record = gpulap_get_block(&records, GPULAP_MAX_BODY_BYTES);
        if (records.is_invalid || records.ran_out) {
            end = gpulap_put_bytes(end, start, (size_t)(records.end - start));
            break;
        }
        if (!rewrite_record(copy, process, tag, &record)) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
        end = gpulap_put_varint(gpulap_put_varint(end, tag), gpulap_cursor_left(&record));
        end = gpulap_put_bytes(end, record.at, gpulap_cursor_left(&record));
    }
    if (end - body > GPULAP_MAX_BODY_BYTES) {
        errno = EMSGSIZE;
        return GPULAP_ERROR_IO;
    }
    return write_chunk(copy, chunk, body, end);
}

static bool is_wanted(const gpulap_merge_stream *stream, uint32_t process)
{
    return stream && stream->is_kept && (process == GPULAP_ALL_PROCESSES || stream->process == process);
}

static gpulap_status copy_chunks(copier *copy, uint32_t process)
{
    copy->scanner.source = GPULAP_READER_DESC(.read = gpulap_first_bytes_read, .user = &copy->in);
    gpulap_status status = copy->in.file ? gpulap_scanner_open(&copy->scanner) : GPULAP_ERROR_IO;
    gpulap_chunk chunk;
    while (status == GPULAP_OK && (status = gpulap_scanner_next(&copy->scanner, &chunk)) == GPULAP_OK) {
        const gpulap_merge_stream *stream = chunk.type == GPULAP_CHUNK_RECORDS ? stream_of(copy, &chunk) : NULL;
        if (is_wanted(stream, process)) {
            status = copy_chunk(copy, &copy->merge->processes[stream->process], &chunk);
        }
    }
    copy->merge->failed_path = status == GPULAP_END || ferror(copy->out) ? NULL : copy->input->path;
    return status == GPULAP_END ? GPULAP_OK : status;
}

static gpulap_status copy_input(gpulap_merge *merge, const gpulap_merge_input *input, uint32_t process, FILE *out)
{
    copier *copy = calloc(1, sizeof *copy);
    uint64_t *segment_keys = calloc((size_t)input->stream_count + 1, sizeof *segment_keys);
    gpulap_status status = GPULAP_ERROR_OUT_OF_MEMORY;
    if (copy && segment_keys) {
        copy->merge = merge;
        copy->input = input;
        copy->in = (gpulap_first_bytes){fopen(input->path, "rb"), input->bytes};
        copy->out = out;
        copy->segment_keys = segment_keys;
        status = copy_chunks(copy, process);
        if (copy->in.file) {
            (void)fclose(copy->in.file);
        }
    }
    free(segment_keys);
    free(copy);
    return status;
}

/* The unreadable bytes are not copied, and may have held whole streams, which nothing else would show. */
static gpulap_status note_damage(const gpulap_merge_input *input, FILE *out)
{
    gpulap_text message = {0};
    gpulap_text_printf(&message, "'%s' was %s when it was merged. What it lost is missing here too.", input->path,
                       input->damaged_chunks ? "damaged" : "cut off");
    const gpulap_merge_stream first = input->stream_count ? input->streams[0] : (gpulap_merge_stream){0};
    const gpulap_stream_info stream = {.id = gpulap_hash(gpulap_text_string(&message), message.length, first.id),
                                       .program = "gpulap",
                                       .producer = "merge",
                                       .version = GPULAP_VERSION,
                                       .start_ns = first.start_ns};
    gpulap_writer *writer = gpulap_writer_create(
        &(gpulap_writer_desc){.write = write_output, .user = out, .appends = true, .stream = &stream});
    gpulap_status status = GPULAP_ERROR_OUT_OF_MEMORY;
    if (writer && !message.failed) {
        gpulap_writer_note(writer,
                           &(gpulap_note){.id = GPULAP_NOTE_UNCOUNTED_LOSS, .message = gpulap_text_string(&message)});
        status = gpulap_writer_end(writer, stream.start_ns);
    }
    gpulap_writer_destroy(writer);
    gpulap_text_free(&message);
    return status;
}

gpulap_status gpulap_merge_write(gpulap_merge *merge, uint32_t process, FILE *out)
{
    gpulap_status status =
        write_output(out, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES) ? GPULAP_OK : GPULAP_ERROR_IO;
    for (uint32_t i = 0; i < merge->input_count && status == GPULAP_OK; i++) {
        const gpulap_merge_input *input = &merge->inputs[i];
        bool is_used = false;
        for (uint32_t stream = 0; stream < input->stream_count; stream++) {
            is_used |= is_wanted(&input->streams[stream], process);
        }
        status = is_used ? copy_input(merge, input, process, out) : GPULAP_OK;
        bool counts = is_used || (!input->stream_count && process == GPULAP_ALL_PROCESSES);
        if (status == GPULAP_OK && counts && gpulap_merge_input_is_damaged(input)) {
            status = note_damage(input, out);
        }
    }
    return status == GPULAP_OK && fflush(out) != 0 ? GPULAP_ERROR_IO : status;
}
