/* Copies the chunks of the streams that a merge keeps. */
#include "export/merge.h"

#include "analysis/keys.h"
#include "analysis/numbers.h"
#include "analysis/text.h"
#include "capture/hash.h"
#include "capture/scanner.h"
#include "capture/writer.h"
#include "export/first_bytes.h"

#include <errno.h>
#include <stdlib.h>

#define UUID_BYTES 16
/* Room for one more record, past the most that a body may hold. */
#define BUFFER_BYTES (2 * GPULAP_MAX_BODY_BYTES + 128)

typedef struct copier {
    gpulap_merge *merge;
    gpulap_first_bytes in;
    FILE *out;
    gpulap_scanner scanner;
    uint8_t fields[BUFFER_BYTES];
    uint8_t chunk[GPULAP_MAX_CHUNK_HEADER_BYTES + BUFFER_BYTES];
} copier;

static bool write_output(void *file, const void *bytes, size_t size_bytes)
{
    return fwrite(bytes, 1, size_bytes, file) == size_bytes;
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
    uint32_t owner = gpulap_index_map_add(&merge->uuid_owners, gpulap_hash(uuid, UUID_BYTES, 0), host->position);
    if (owner != host->position) {
        gpulap_put_fixed(uuid + 8, gpulap_hash(uuid, UUID_BYTES, host->streams[0].id), 8);
    }
    return owner != GPULAP_NO_INDEX;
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

static gpulap_status read_chunk(copier *copy, const gpulap_merge_chunk *place, gpulap_chunk *chunk)
{
    if (fseeko(copy->in.file, (off_t)place->begin_bytes, SEEK_SET) != 0) {
        return GPULAP_ERROR_IO;
    }
    copy->in.left_bytes = place->end_bytes - place->begin_bytes;
    memset(&copy->scanner, 0, offsetof(gpulap_scanner, buffer));
    copy->scanner.source = GPULAP_READER_DESC(.read = gpulap_first_bytes_read, .user = &copy->in);
    gpulap_status status = gpulap_scanner_next(&copy->scanner, chunk);
    errno = status == GPULAP_END ? EIO : errno; /* the file was changed meanwhile */
    return status == GPULAP_OK ? GPULAP_OK : GPULAP_ERROR_IO;
}

/* Moves `next` past the input's chunks. It counts as a process's `first_chunk` does. */
static gpulap_status copy_input(copier *copy, const gpulap_merge_input *input, uint32_t process, uint32_t *next)
{
    gpulap_merge *merge = copy->merge;
    copy->in.file = fopen(input->path, "rb");
    gpulap_status status = copy->in.file ? GPULAP_OK : GPULAP_ERROR_IO;
    while (status == GPULAP_OK && *next && merge->chunks[*next - 1].input == input) {
        const gpulap_merge_chunk *place = &merge->chunks[*next - 1];
        gpulap_chunk chunk;
        status = read_chunk(copy, place, &chunk);
        status = status == GPULAP_OK ? copy_chunk(copy, &merge->processes[place->process], &chunk) : status;
        *next = process == GPULAP_ALL_PROCESSES ? (*next + 1) % (merge->chunk_count + 1) : place->next_of_process;
    }
    merge->failed_path = status == GPULAP_OK || ferror(copy->out) ? NULL : input->path;
    if (copy->in.file) {
        (void)fclose(copy->in.file);
    }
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
    copier *copy = malloc(sizeof *copy);
    if (!copy) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    copy->merge = merge;
    copy->out = out;
    uint32_t next = process == GPULAP_ALL_PROCESSES ? merge->chunk_count > 0 : merge->processes[process].first_chunk;
    gpulap_status status =
        write_output(out, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES) ? GPULAP_OK : GPULAP_ERROR_IO;
    for (uint32_t i = 0; i < merge->input_count && status == GPULAP_OK; i++) {
        const gpulap_merge_input *input = &merge->inputs[i];
        bool is_used = next && merge->chunks[next - 1].input == input;
        status = is_used ? copy_input(copy, input, process, &next) : GPULAP_OK;
        bool counts = is_used || (!input->stream_count && process == GPULAP_ALL_PROCESSES);
        if (status == GPULAP_OK && counts && gpulap_merge_input_is_damaged(input)) {
            status = note_damage(input, out);
        }
    }
    free(copy);
    return status == GPULAP_OK && fflush(out) != 0 ? GPULAP_ERROR_IO : status;
}
