/* Frames records as chunks, and groups chunks into segments. */
#include "capture/hash.h"
#include "capture/writer_state.h"

#include <stdlib.h>

enum {
    /* A segment ends at either size, */
    SEGMENT_CHUNKS = 128,
    SEGMENT_BYTES = 1024 * 1024,
    /* unless repeating its definitions would take more than one part in this many. */
    SEGMENT_BYTES_PER_DEFINITION_BYTE = 16
};

gpulap_writer *gpulap_writer_create(const gpulap_writer_desc *desc)
{
    gpulap_writer *writer = calloc(1, sizeof *writer);
    if (writer) {
        writer->desc = *desc;
        writer->now_ns = desc->stream->start_ns;
        writer->bits.bytes = writer->run_bytes;
    }
    return writer;
}

void gpulap_writer_destroy(gpulap_writer *writer)
{
    if (!writer) {
        return;
    }
    free(writer->devices.words);
    free(writer->queues.words);
    free(writer->sites.words);
    free(writer->paths.words);
    free(writer->queue_states);
    free(writer->shapes);
    free(writer);
}

static uint8_t *put_record(uint8_t *out, gpulap_record_tag tag, const uint8_t *fields, const uint8_t *end)
{
    while (end > fields && end[-1] == 0) {
        end--;
    }
    size_t size_bytes = (size_t)(end - fields);
    return gpulap_put_bytes(gpulap_put_varint(gpulap_put_varint(out, tag), size_bytes), fields, size_bytes);
}

static uint8_t *body_start(gpulap_writer *writer)
{
    return writer->chunk + GPULAP_HEADROOM_BYTES;
}

void gpulap_writer_record(gpulap_writer *writer, gpulap_record_tag tag, const uint8_t *end)
{
    uint8_t *start = body_start(writer) + writer->body_bytes;
    size_t size_bytes = (size_t)(put_record(start, tag, writer->fields, end) - start);
    writer->body_bytes += size_bytes;
    if (tag != GPULAP_RECORD_CLOCK && tag != GPULAP_RECORD_QUEUE_STATE && tag != GPULAP_RECORD_NOTE) {
        writer->definition_bytes += size_bytes;
    }
    gpulap_writer_write_if_full(writer);
}

void gpulap_writer_close_run(gpulap_writer *writer)
{
    if (!writer->run_events) {
        return;
    }
    int64_t unit_ns = writer->run.time_unit_ns;
    uint8_t fields[3 * GPULAP_MAX_VARINT_BYTES];
    uint8_t *end = gpulap_put_varint(fields, (uint64_t)writer->run_events << 1 | (unit_ns == 1));
    end = gpulap_put_signed(end, writer->run_first_frame - writer->base.frames);
    end = gpulap_put_signed(end, (uint64_t)((int64_t)(writer->run_first_ns - writer->base.time_ns) / unit_ns));
    size_t field_bytes = (size_t)(end - fields);
    size_t packed_bytes = (writer->bits.position_bits + 7) / 8;

    uint8_t *out = gpulap_put_varint(body_start(writer) + writer->body_bytes, GPULAP_RECORD_RUN);
    out = gpulap_put_varint(out, field_bytes + packed_bytes);
    out = gpulap_put_bytes(gpulap_put_bytes(out, fields, field_bytes), writer->run_bytes, packed_bytes);
    writer->body_bytes = (size_t)(out - body_start(writer));
    writer->written += writer->run_spans;
    writer->run_events = 0;
    writer->run_spans = 0;
    writer->bits = (gpulap_bit_writer){.bytes = writer->run_bytes};
}

static uint8_t *put_segment(gpulap_writer *writer, uint8_t *out)
{
    const gpulap_stream_info *stream = writer->desc.stream;
    uint8_t *end = gpulap_put_fixed(writer->fields, stream->id, sizeof stream->id);
    end = gpulap_put_varint(end, writer->base.sequence);
    end = gpulap_put_signed(end, writer->base.time_ns);
    end = gpulap_put_varint(end, writer->base.written);
    end = gpulap_put_varint(end, writer->base.frames);
    end = gpulap_put_string(end, stream->program);
    end = gpulap_put_string(end, stream->producer);
    end = gpulap_put_string(end, stream->version);
    end = gpulap_put_varint(end, stream->process_id);
    end = gpulap_put_varint(end, stream->detail);
    end = gpulap_put_signed(end, (uint64_t)stream->start_ns);
    end = gpulap_put_varint(end, writer->desc.begin_segment != NULL);
    return put_record(out, GPULAP_RECORD_SEGMENT, writer->fields, end);
}

static uint8_t *put_counts(gpulap_writer *writer, uint8_t *out)
{
    const gpulap_stream_info *stream = writer->desc.stream;
    uint8_t *end = gpulap_put_varint(writer->fields, writer->written - writer->base.written);
    end = gpulap_put_varint(end, stream->frames - writer->base.frames);
    end = gpulap_put_signed(end, stream->requested - writer->written);
    end = gpulap_put_varint(end, stream->names_dropped);
    out = put_record(out, GPULAP_RECORD_COUNTS, writer->fields, end);
    for (unsigned reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
        if (stream->missing[reason]) {
            end = gpulap_put_varint(gpulap_put_varint(writer->fields, reason), stream->missing[reason]);
            out = put_record(out, GPULAP_RECORD_MISSING, writer->fields, end);
        }
    }
    writer->counts_written = *stream;
    return out;
}

static uint8_t *prepend(uint8_t *start, const void *bytes, size_t size_bytes)
{
    return memcpy(start - size_bytes, bytes, size_bytes);
}

/* Puts the header in front of a body, and returns the chunk's start. */
static uint8_t *frame_chunk(gpulap_writer *writer, uint8_t *body, const uint8_t *body_end)
{
    uint64_t position = writer->sequence - writer->base.sequence;
    int64_t now_ms = writer->now_ns / GPULAP_NS_PER_MS;
    uint64_t key = gpulap_hash(&writer->base.sequence, sizeof writer->base.sequence, writer->desc.stream->id);

    uint8_t header[GPULAP_MAX_CHUNK_HEADER_BYTES];
    uint8_t *end = gpulap_put_fixed(header, GPULAP_CHUNK_RECORDS, 1);
    end = gpulap_put_fixed(end, key, GPULAP_KEY_BYTES);
    end = gpulap_put_varint(end, position);
    end = gpulap_put_varint(end, (uint64_t)(position ? now_ms - writer->opened_ms : now_ms));
    end = gpulap_put_varint(end, (uint64_t)(body_end - body));
    if (!position) {
        writer->opened_ms = now_ms;
    }
    uint8_t *start = prepend(body, header, (size_t)(end - header));

    uint64_t checksum = gpulap_hash(start, (size_t)(body_end - start), 0);
    start -= GPULAP_CHECKSUM_BYTES;
    gpulap_put_fixed(start, checksum, GPULAP_CHECKSUM_BYTES);
    return prepend(start, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES);
}

static void write_chunk(gpulap_writer *writer)
{
    gpulap_writer_close_run(writer);
    uint8_t *prefix_end = writer->prefix;
    if (writer->sequence == writer->base.sequence) {
        if (writer->desc.begin_segment) {
            writer->desc.begin_segment(writer->desc.user);
        }
        prefix_end = put_segment(writer, prefix_end);
        writer->definition_bytes += (size_t)(prefix_end - writer->prefix);
    }
    prefix_end = put_counts(writer, prefix_end);

    const uint8_t *end = body_start(writer) + writer->body_bytes;
    uint8_t *start = prepend(body_start(writer), writer->prefix, (size_t)(prefix_end - writer->prefix));
    start = frame_chunk(writer, start, end);
    if (!writer->sequence && !writer->desc.appends) {
        start = prepend(start, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES);
    }
    size_t size_bytes = (size_t)(end - start);
    if (writer->status == GPULAP_OK && !writer->desc.write(writer->desc.user, start, size_bytes)) {
        writer->status = GPULAP_ERROR_IO;
    }
    writer->sequence++;
    writer->segment_bytes += size_bytes;
    writer->body_bytes = 0;
}

void gpulap_writer_write_if_full(gpulap_writer *writer)
{
    if (writer->body_bytes + writer->bits.position_bits / 8 >= GPULAP_FULL_CHUNK_BYTES) {
        write_chunk(writer);
    }
}

static bool has_gathered(const gpulap_writer *writer)
{
    return writer->body_bytes || writer->run_events;
}

static void clear_ids(gpulap_id_set *set)
{
    for (uint32_t i = 0; i < set->capacity; i++) {
        set->words[i] = 0;
    }
}

static void begin_segment(gpulap_writer *writer)
{
    if (has_gathered(writer)) {
        write_chunk(writer);
    }
    writer->has_segment = true;
    writer->base = (gpulap_segment_base){
        .sequence = writer->sequence,
        .time_ns = (uint64_t)(writer->now_ns - writer->now_ns % GPULAP_NS_PER_US),
        .written = writer->written,
        .frames = writer->desc.stream->frames,
    };
    writer->segment_bytes = 0;
    writer->definition_bytes = 0;
    writer->has_fine_times = false;
    clear_ids(&writer->devices);
    clear_ids(&writer->queues);
    clear_ids(&writer->sites);
    clear_ids(&writer->paths);
    if (writer->shape_count) {
        memset(writer->shape_slots, 0, sizeof writer->shape_slots);
    }
    writer->shape_count = 0;
    writer->shape_pool_bytes = 0;
}

static bool segment_is_long(const gpulap_writer *writer)
{
    return (writer->sequence - writer->base.sequence >= SEGMENT_CHUNKS || writer->segment_bytes >= SEGMENT_BYTES) &&
           writer->segment_bytes >= writer->definition_bytes * SEGMENT_BYTES_PER_DEFINITION_BYTE;
}

bool gpulap_writer_prepare(gpulap_writer *writer)
{
    if (writer->status != GPULAP_OK || writer->has_ended) {
        return false;
    }
    bool is_full = writer->shape_count == GPULAP_MAX_SHAPES ||
                   writer->shape_pool_bytes > GPULAP_SHAPE_POOL_BYTES - GPULAP_MAX_SHAPE_BYTES;
    if (!writer->has_segment || is_full || (!has_gathered(writer) && segment_is_long(writer))) {
        begin_segment(writer);
    }
    return writer->status == GPULAP_OK;
}

void gpulap_writer_cut(gpulap_writer *writer)
{
    writer->has_segment = false;
}

static bool counts_changed(const gpulap_writer *writer)
{
    const gpulap_stream_info *now = writer->desc.stream;
    const gpulap_stream_info *then = &writer->counts_written;
    return now->requested != then->requested || now->frames != then->frames ||
           now->names_dropped != then->names_dropped || memcmp(now->missing, then->missing, sizeof now->missing) != 0;
}

gpulap_status gpulap_writer_flush(gpulap_writer *writer, int64_t now_ns)
{
    writer->now_ns = now_ns;
    if ((!writer->sequence || has_gathered(writer) || counts_changed(writer)) && gpulap_writer_prepare(writer)) {
        write_chunk(writer);
    }
    return writer->status;
}

gpulap_status gpulap_writer_end(gpulap_writer *writer, int64_t now_ns)
{
    if (writer->status != GPULAP_OK || writer->has_ended) {
        return writer->status;
    }
    writer->now_ns = now_ns;
    /* In a segment of its own, the final counts are readable whatever happens to the chunks before them. */
    begin_segment(writer);
    gpulap_writer_record(writer, GPULAP_RECORD_END, gpulap_put_signed(writer->fields, (uint64_t)now_ns));
    write_chunk(writer);
    writer->has_ended = true;
    return writer->status;
}
