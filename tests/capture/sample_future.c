/* What a later gpulap might write, and this one must skip. */
#include "sample.h"

#include "capture/hash.h"
#include "capture/writer_state.h"

void sample_file_append_chunk(sample_file *file, uint8_t type, const void *body, uint8_t body_bytes)
{
    uint8_t chunk[GPULAP_MAX_CHUNK_HEADER_BYTES + UINT8_MAX] = GPULAP_CHUNK_MARKER;
    uint8_t *checked = chunk + GPULAP_MARKER_BYTES + GPULAP_CHECKSUM_BYTES;
    uint8_t *end = gpulap_put_fixed(gpulap_put_fixed(checked, type, 1), 0, GPULAP_KEY_BYTES);
    end = gpulap_put_varint(gpulap_put_varint(gpulap_put_varint(end, 0), 0), body_bytes);
    end = gpulap_put_bytes(end, body, body_bytes);
    gpulap_put_fixed(chunk + GPULAP_MARKER_BYTES, gpulap_hash(checked, (size_t)(end - checked), 0),
                     GPULAP_CHECKSUM_BYTES);
    sample_file_append(file, chunk, (size_t)(end - chunk));
}

void sample_stream_record(sample_stream *stream, uint32_t tag, const void *fields, size_t size_bytes)
{
    gpulap_writer *writer = stream->writer;
    assert_true(gpulap_writer_prepare(writer));
    gpulap_writer_close_run(writer);
    gpulap_writer_record(writer, (gpulap_record_tag)tag, gpulap_put_bytes(writer->fields, fields, size_bytes));
}

void sample_stream_future(sample_stream *stream, sample_file *file)
{
    static const char longer_note[] = "\x05later\x02hi and a third field";
    static const uint8_t shape_of_type_9[] = {0xff, 0x7f, 9, 1, 2, 3}; /* with the last id */
    /* One event: that id, as zigzag 32766 against a width of 0, then two columns that stay 0. */
    uint8_t run[8 + GPULAP_BITS_SLACK_BYTES] = {1 << 1, 0, 0};
    gpulap_bit_writer bits = {.bytes = run + 3};
    gpulap_bits_put_number(&bits, gpulap_zigzag(GPULAP_MAX_SHAPES - 1), 0);
    gpulap_bits_put(&bits, 3, 2);

    sample_file_append_chunk(file, 200, "an index", 8);
    sample_stream_record(stream, 14, "next", 4);
    sample_stream_record(stream, 100000, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES);
    sample_stream_record(stream, GPULAP_RECORD_SHAPE, shape_of_type_9, sizeof shape_of_type_9);
    sample_stream_record(stream, GPULAP_RECORD_RUN, run, 3 + (bits.position_bits + 7) / 8);
    sample_stream_record(stream, GPULAP_RECORD_NOTE, longer_note, sizeof longer_note - 1);
    gpulap_note note = {.stream = &stream->info, .id = "later", .message = "hi"};
    sample_events_add(&stream->written, &(gpulap_event){.note = &note});
}
