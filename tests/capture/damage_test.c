/* Captures that are cut off, damaged, or from a later version. */
#include "sample.h"

#include "capture/format.h"

#define CHUNKS 6

/* A stream that has ended, and how many events each of its writes completes. */
typedef struct recorded {
    sample_file file;
    sample_stream stream;
    uint32_t events_after[CHUNKS + 1];
} recorded;

static int record(void **state)
{
    static recorded capture;
    capture = (recorded){0};
    sample_stream_start(&capture.stream, &capture.file, 1);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        sample_stream_chunk(&capture.stream, 4, chunk == 2);
        capture.events_after[chunk] = capture.stream.written.count;
    }
    sample_stream_end(&capture.stream);
    capture.events_after[CHUNKS] = capture.stream.written.count;
    *state = &capture;
    return capture.file.write_count != CHUNKS + 1;
}

static int forget(void **state)
{
    recorded *capture = *state;
    sample_stream_free(&capture->stream);
    sample_file_free(&capture->file);
    return 0;
}

/* What a reader made of a file. */
typedef struct outcome {
    gpulap_capture_info capture;
    uint32_t event_count;
    uint64_t damaged_spans;
} outcome;

/* Fails if any event differs from one that was written, or if a span is neither delivered nor counted as missing. */
static outcome read_back(const sample_file *file, const sample_events *written)
{
    sample_events events;
    gpulap_reader *reader = sample_read(file, &events);
    outcome result = {*gpulap_reader_capture(reader), events.count, 0};
    assert_true(sample_is_part_of(&events, written));
    if (result.capture.stream_count) {
        const gpulap_stream_info *stream = result.capture.streams[0];
        assert_int_equal(events.spans + sample_missing(stream), stream->requested);
        result.damaged_spans = stream->missing[GPULAP_UNTIMED_DAMAGED];
    }
    gpulap_reader_close(reader);
    sample_events_free(&events);
    return result;
}

static void file_cut_at_any_byte_opens_up_to_its_last_whole_chunk(void **state)
{
    const recorded *whole = *state;
    sample_file cut = whole->file;
    uint32_t whole_writes = 0;
    for (cut.size_bytes = 0; cut.size_bytes < whole->file.size_bytes; cut.size_bytes++) {
        gpulap_reader *reader;
        if (cut.size_bytes < GPULAP_FILE_HEADER_BYTES) {
            assert_int_equal(sample_open(cut.bytes, cut.size_bytes, 5, &reader), GPULAP_ERROR_NOT_A_CAPTURE);
            continue;
        }
        bool ends_a_write = cut.size_bytes == cut.write_ends[whole_writes];
        whole_writes += ends_a_write;
        outcome result = read_back(&cut, &whole->stream.written);
        assert_int_equal(result.event_count, whole_writes ? whole->events_after[whole_writes - 1] : 0);
        assert_int_equal(result.capture.truncated, !ends_a_write && cut.size_bytes != GPULAP_FILE_HEADER_BYTES);
        assert_int_equal(result.capture.damaged_chunks, 0);
        assert_false(result.capture.complete);
    }
}

static void any_damaged_byte_is_noticed_and_gives_no_wrong_event(void **state)
{
    recorded *capture = *state;
    uint32_t write = 0;
    for (uint32_t at = GPULAP_FILE_HEADER_BYTES; at < capture->file.size_bytes; at++) {
        write += at == capture->file.write_ends[write];
        capture->file.bytes[at] ^= (uint8_t)(1U << at % 8);
        outcome result = read_back(&capture->file, &capture->stream.written);
        capture->file.bytes[at] ^= (uint8_t)(1U << at % 8);
        assert_false(result.capture.complete);
        assert_true(result.capture.damaged_chunks || (write == CHUNKS && result.capture.truncated));
        assert_true(result.event_count >= (write ? capture->events_after[write - 1] : 0));
        assert_int_equal(result.damaged_spans != 0, write < CHUNKS);
    }
}

/* A stream whose later chunks define nothing new, so that each can be read without the others. */
static void start_steady(sample_stream *stream, sample_file *file, int chunk_count)
{
    sample_stream_start(stream, file, 1);
    for (int chunk = 0; chunk < chunk_count; chunk++) {
        for (uint64_t i = 0; i < 10; i++) {
            gpulap_span span = sample_stream_plain_span(stream, 2);
            span.begin_ticks = stream->info.requested * 100 + 1;
            span.end_ticks = span.begin_ticks + i;
            sample_stream_span(stream, span);
        }
        sample_stream_chunk(stream, 0, false);
    }
    sample_stream_end(stream);
}

static void lost_chunk_costs_only_its_own_spans_and_is_counted_once(void **state)
{
    (void)state;
    enum {
        DAMAGED,
        TORN, /* its process was killed in the middle of the write */
        ABSENT,
        FAULT_COUNT
    };
    sample_file whole = {0};
    sample_stream stream;
    start_steady(&stream, &whole, 5);
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        sample_file file = {0};
        for (uint32_t write = 0; write < whole.write_count; write++) {
            if (write != 2 || fault != ABSENT) {
                sample_file_copy_write(&file, &whole, write, write == 2 && fault == TORN ? 5 : 0);
            }
        }
        if (fault == DAMAGED && file.bytes) {
            file.bytes[whole.write_ends[2] - 1] ^= 1;
        }
        outcome result = read_back(&file, &stream.written);
        assert_int_equal(result.capture.damaged_chunks, 1);
        assert_int_equal(result.damaged_spans, 10);
        assert_int_equal(result.event_count, 40);
        assert_false(result.capture.truncated);
        sample_file_free(&file);
    }
    sample_stream_free(&stream);
    sample_file_free(&whole);
}

static void loss_of_the_definitions_costs_one_segment(void **state)
{
    (void)state;
    sample_file file = {0};
    sample_stream stream;
    start_steady(&stream, &file, 400);
    file.bytes[file.write_ends[0] - 1] ^= 1;
    outcome result = read_back(&file, &stream.written);
    assert_in_range(result.capture.damaged_chunks, 2, 200);
    assert_int_equal(result.damaged_spans, 10 * result.capture.damaged_chunks);
    sample_stream_free(&stream);
    sample_file_free(&file);
}

static void repeated_chunk_counts_its_spans_once(void **state)
{
    const recorded *whole = *state;
    sample_file file = {0};
    for (uint32_t write = 0; write < 2 * whole->file.write_count; write++) {
        sample_file_copy_write(&file, &whole->file, write / 2, 0);
    }
    outcome result = read_back(&file, &whole->stream.written);
    assert_int_equal(result.event_count, whole->stream.written.count);
    assert_int_equal(result.capture.damaged_chunks, whole->file.write_count);
    sample_file_free(&file);
}

static void repeated_file_headers_are_no_damage(void **state)
{
    const recorded *whole = *state;
    sample_file file = {0};
    for (uint32_t write = 0; write < whole->file.write_count; write++) {
        sample_file_append(&file, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES);
        sample_file_copy_write(&file, &whole->file, write, 0);
    }
    sample_file_append(&file, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES);
    outcome result = read_back(&file, &whole->stream.written);
    assert_true(result.capture.complete);
    assert_int_equal(result.event_count, whole->stream.written.count);
    sample_file_free(&file);
}

static void killed_stream_does_not_harm_the_one_beside_it(void **state)
{
    (void)state;
    sample_file file = {0};
    sample_stream survivor;
    sample_stream killed;
    sample_stream_start(&survivor, &file, 1);
    sample_stream_start(&killed, &file, 2);
    sample_stream_chunk(&survivor, 5, true);
    sample_stream_chunk(&killed, 5, false);
    uint32_t kept_count = killed.written.count;
    sample_stream_chunk(&killed, 500, false);
    file.size_bytes -= 3000;
    sample_stream_chunk(&survivor, 5, true);
    sample_stream_end(&survivor);

    sample_events events;
    gpulap_reader *reader = sample_read(&file, &events);
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    assert_true(sample_is_part_of(&survivor.written, &events));
    assert_int_equal(events.count, survivor.written.count + kept_count);
    assert_true(capture->streams[0]->ended && !capture->streams[1]->ended && !capture->truncated);
    assert_int_equal(capture->damaged_chunks, 1);
    gpulap_reader_close(reader);
    sample_events_free(&events);
    sample_stream_free(&survivor);
    sample_stream_free(&killed);
    sample_file_free(&file);
}

static void unknown_chunks_records_shapes_and_fields_are_skipped(void **state)
{
    (void)state;
    sample_file file = {0};
    sample_stream stream;
    sample_stream_start(&stream, &file, 1);
    sample_stream_chunk(&stream, 3, false);
    sample_stream_future(&stream, &file);
    sample_stream_chunk(&stream, 3, false);
    sample_stream_end(&stream);
    outcome result = read_back(&file, &stream.written);
    assert_true(result.capture.complete);
    assert_int_equal(result.event_count, stream.written.count);
    sample_stream_free(&stream);
    sample_file_free(&file);
}

/* A faulty writer gets its records past the checksum. The sanitizers watch what the reader does with them. */
static void nonsense_records_spoil_their_chunks_and_nothing_after_them(void **state)
{
    (void)state;
    uint64_t spoiled_count = 0;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        sample_file file = {0};
        sample_stream stream;
        sample_stream_start(&stream, &file, seed);
        sample_stream_chunk(&stream, 5, true);
        for (int i = 0; i < 20; i++) {
            uint8_t fields[40];
            for (size_t at = 0; at < sizeof fields; at++) {
                fields[at] = (uint8_t)sample_below(&stream.random, at % 4 == seed % 4 ? 256 : 12);
            }
            uint32_t tag = GPULAP_RECORD_DEVICE + sample_below(&stream.random, 9);
            sample_stream_record(&stream, tag, fields, sample_below(&stream.random, sizeof fields));
        }
        sample_stream_end(&stream);
        sample_events events;
        gpulap_reader *reader = sample_read(&file, &events);
        assert_true(sample_is_part_of(&stream.written, &events));
        assert_true(gpulap_reader_capture(reader)->streams[0]->ended);
        assert_in_range(gpulap_reader_capture(reader)->damaged_chunks, 0, 1);
        spoiled_count += gpulap_reader_capture(reader)->damaged_chunks;
        gpulap_reader_close(reader);
        sample_events_free(&events);
        sample_stream_free(&stream);
        sample_file_free(&file);
    }
    assert_true(spoiled_count > 250);
}

static void newer_version_is_refused_and_other_files_are_no_captures(void **state)
{
    recorded *capture = *state;
    sample_file *file = &capture->file;
    gpulap_reader *reader;
    file->bytes[GPULAP_MAGIC_BYTES] = GPULAP_FORMAT_VERSION + 1;
    assert_int_equal(sample_open(file->bytes, file->size_bytes, SIZE_MAX, &reader), GPULAP_ERROR_NEWER_FORMAT);
    assert_null(reader);
    file->bytes[GPULAP_MAGIC_BYTES - 1] = '\r';
    assert_int_equal(sample_open(file->bytes, file->size_bytes, SIZE_MAX, &reader), GPULAP_ERROR_NOT_A_CAPTURE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, record, forget)

static void reader_that_failed_to_open_gives_nothing(void **state)
{
    (void)state;
    gpulap_reader *reader;
    assert_int_equal(gpulap_reader_open_file(NULL, &reader), GPULAP_ERROR_INVALID_ARGUMENT);
    assert_int_equal(gpulap_reader_open(NULL, &reader), GPULAP_ERROR_INVALID_ARGUMENT);
    assert_int_equal(gpulap_reader_open(&(gpulap_reader_desc){.size = 4}, &reader), GPULAP_ERROR_INVALID_ARGUMENT);
    const gpulap_event *event;
    assert_int_equal(gpulap_reader_next(reader, &event), GPULAP_ERROR_INVALID_ARGUMENT);
    assert_false(gpulap_reader_capture(reader)->complete);
    gpulap_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(file_cut_at_any_byte_opens_up_to_its_last_whole_chunk),
        TEST(any_damaged_byte_is_noticed_and_gives_no_wrong_event),
        cmocka_unit_test(lost_chunk_costs_only_its_own_spans_and_is_counted_once),
        cmocka_unit_test(loss_of_the_definitions_costs_one_segment),
        TEST(repeated_chunk_counts_its_spans_once),
        TEST(repeated_file_headers_are_no_damage),
        cmocka_unit_test(killed_stream_does_not_harm_the_one_beside_it),
        cmocka_unit_test(unknown_chunks_records_shapes_and_fields_are_skipped),
        cmocka_unit_test(nonsense_records_spoil_their_chunks_and_nothing_after_them),
        TEST(newer_version_is_refused_and_other_files_are_no_captures),
        cmocka_unit_test(reader_that_failed_to_open_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
