/* What is written comes back. */
#include "sample.h"

#include "capture/format.h"
#include "capture/span.h"

#include <stdlib.h>
#include <string.h>

/* Ends the stream, and frees it and the file. */
static void assert_comes_back(sample_stream *stream, sample_file *file)
{
    sample_stream_end(stream);
    sample_events events;
    gpulap_reader *reader = sample_read(file, &events);
    sample_assert_same(&events, &stream->written);

    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    assert_true(capture->complete);
    assert_int_equal(capture->bytes, file->size_bytes);
    assert_int_equal(capture->chunks, file->write_count);
    assert_int_equal(capture->stream_count, 1);
    const gpulap_stream_info *info = capture->streams[0];
    assert_int_equal(info->requested, stream->info.requested);
    assert_int_equal(info->frames, stream->info.frames);
    assert_int_equal(info->names_dropped, stream->info.names_dropped);
    assert_int_equal(info->start_ns, stream->info.start_ns);
    assert_int_equal(info->end_ns, stream->now_ns + 1);
    assert_memory_equal(info->missing, stream->info.missing, sizeof info->missing);
    gpulap_reader_close(reader);
    sample_events_free(&events);
    sample_stream_free(stream);
    sample_file_free(file);
}

static void any_events_come_back_unchanged_and_in_order(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        sample_file file = {0};
        sample_stream stream;
        sample_stream_start(&stream, &file, seed);
        for (int chunk = 0; chunk < 8; chunk++) {
            sample_stream_chunk(&stream, sample_below(&stream.random, 50), seed % 4 != 0);
        }
        assert_comes_back(&stream, &file);
    }
}

static void long_capture_comes_back_across_segments(void **state)
{
    (void)state;
    sample_file file = {0};
    sample_stream stream;
    sample_stream_start(&stream, &file, 1);
    for (int chunk = 0; chunk < 700; chunk++) {
        sample_stream_chunk(&stream, 6, false);
    }
    sample_events events;
    gpulap_reader *reader = sample_read(&file, &events);
    assert_int_equal(gpulap_reader_capture(reader)->device_count, 1);
    assert_int_equal(gpulap_reader_capture(reader)->queue_count, 2);
    gpulap_reader_close(reader);
    sample_events_free(&events);

    sample_stream_chunk(&stream, 30000, true);
    assert_comes_back(&stream, &file);
}

static void hundred_thousand_names_keep_their_identity(void **state)
{
    (void)state;
    enum {
        NAMES = 100000
    };
    gpulap_site_info *sites = test_keep(calloc(NAMES, sizeof *sites));
    gpulap_path_info *paths = test_keep(calloc(NAMES, sizeof *paths));
    sample_file file = {0};
    sample_stream stream;
    sample_stream_start(&stream, &file, 1);
    for (uint32_t i = 0; i < 2 * NAMES; i++) {
        uint32_t id = i % NAMES;
        sites[id] = (gpulap_site_info){.index = id, .name = "kernel", .line = id};
        paths[id] = (gpulap_path_info){.index = NAMES - id, .site = &sites[id]};
        gpulap_span span = sample_stream_plain_span(&stream, 0);
        span.path = &paths[id];
        gpulap_writer_span(stream.writer, &span);
    }
    sample_stream_end(&stream);

    gpulap_reader *reader;
    assert_int_equal(sample_open(file.bytes, file.size_bytes, 4099, &reader), GPULAP_OK);
    const gpulap_event *event;
    for (uint32_t i = 0; i < 2 * NAMES; i++) {
        assert_int_equal(gpulap_reader_next(reader, &event), GPULAP_OK);
        assert_int_equal(event->span->path->index, i % NAMES);
        assert_int_equal(event->span->path->site->index, i % NAMES);
        assert_int_equal(event->span->path->site->line, i % NAMES);
    }
    assert_int_equal(gpulap_reader_next(reader, &event), GPULAP_END);
    gpulap_reader_close(reader);
    sample_stream_free(&stream);
    sample_file_free(&file);
}

static void group_whose_names_fill_several_chunks_comes_back(void **state)
{
    (void)state;
    static char name[GPULAP_MAX_NAME_BYTES + 1];
    static gpulap_site_info sites[GPULAP_MAX_MEMBERS];
    static gpulap_path_info paths[GPULAP_MAX_MEMBERS];
    static gpulap_member members[GPULAP_MAX_MEMBERS];
    memset(name, 'n', GPULAP_MAX_NAME_BYTES);
    for (uint32_t i = 0; i < GPULAP_MAX_MEMBERS; i++) {
        sites[i] = (gpulap_site_info){.index = 100 + i, .name = name, .api = "", .file = name, .line = i};
        paths[i] = (gpulap_path_info){.index = 100 + i, .site = &sites[i]};
        members[i] = (gpulap_member){&paths[i], UINT64_MAX - i};
    }
    sample_file file = {0};
    sample_stream stream;
    sample_stream_start(&stream, &file, 1);
    sample_stream_chunk(&stream, 3, false);
    gpulap_span span = sample_stream_plain_span(&stream, 2);
    span.members = members;
    span.member_count = GPULAP_MAX_MEMBERS;
    sample_stream_span(&stream, span);
    assert_true(file.write_count > 5);
    assert_comes_back(&stream, &file);
}

static void span_across_the_wrap_has_its_true_times(void **state)
{
    (void)state;
    const uint64_t wrap = (uint64_t)1 << 36;
    gpulap_queue_info queue = {.period_ns = 52.083, .valid_bits = 36};
    queue.calibration = (gpulap_calibration){GPULAP_CLOCK_CALIBRATED, 995, 1000000, 7000};
    gpulap_span span = {.queue = &queue, .begin_ticks = wrap - 5, .end_ticks = 5};
    gpulap_span_compute(&span);
    assert_int_equal(span.duration_ticks, 10);
    assert_int_equal(span.duration_ns, 521);
    assert_int_equal(span.elapsed_ticks, 6000);
    assert_int_equal(span.start_ns, 1000000 - 52083);
    assert_int_equal(span.end_ns, span.start_ns + 521);
}

static void tag_is_submitted_starts_and_ends_at_one_instant(void **state)
{
    (void)state;
    gpulap_queue_info queue = {.period_ns = 2, .valid_bits = 64};
    queue.calibration = (gpulap_calibration){GPULAP_CLOCK_CALIBRATED, 100, 5000, 0};
    gpulap_path_info path = {.site = &(gpulap_site_info){.kind = GPULAP_KIND_TAG}};
    gpulap_span tag = {.queue = &queue, .path = &path, .submit_ns = 4000, .begin_ticks = 150, .end_ticks = 150};
    gpulap_span untimed = tag;
    untimed.timing = GPULAP_UNTIMED_STALE;
    gpulap_span_compute(&tag);
    gpulap_span_compute(&untimed);
    assert_int_equal(tag.submit_ns, 5100);
    assert_int_equal(tag.start_ns, 5100);
    assert_int_equal(tag.end_ns, 5100);
    assert_int_equal(untimed.submit_ns, 4000);
}

static void streams_that_share_a_file_stay_apart(void **state)
{
    (void)state;
    enum {
        STREAMS = 5
    };
    sample_file file = {0};
    sample_stream streams[STREAMS];
    sample_events events[STREAMS] = {0};
    /* All start on an empty file, so each writes a file header. */
    for (uint64_t i = 0; i < STREAMS; i++) {
        sample_stream_start(&streams[i], &file, i);
    }
    uint64_t random = 0;
    for (int chunk = 0; chunk < 1000; chunk++) {
        sample_stream_chunk(&streams[sample_below(&random, STREAMS)], 3, chunk % 50 == 0);
    }
    for (int i = 0; i < STREAMS; i++) {
        sample_stream_end(&streams[i]);
    }

    gpulap_reader *reader;
    assert_int_equal(sample_open(file.bytes, file.size_bytes, 1, &reader), GPULAP_OK);
    const gpulap_event *event;
    while (gpulap_reader_next(reader, &event) == GPULAP_OK) {
        const gpulap_stream_info *info = event->span ? event->span->stream : NULL;
        info = event->mark ? event->mark->stream : info;
        info = info ? info : event->note->stream;
        sample_events_add(&events[info->id], event);
    }
    assert_true(gpulap_reader_capture(reader)->complete);
    for (int i = 0; i < STREAMS; i++) {
        sample_assert_same(&events[i], &streams[i].written);
        sample_events_free(&events[i]);
        sample_stream_free(&streams[i]);
    }
    gpulap_reader_close(reader);
    sample_file_free(&file);
}

static void idle_stream_writes_nothing_until_its_counts_change(void **state)
{
    (void)state;
    sample_file file = {0};
    sample_stream stream;
    sample_stream_start(&stream, &file, 1);
    assert_int_equal(file.write_count, 0);
    sample_stream_chunk(&stream, 0, false);
    sample_stream_chunk(&stream, 0, false);
    assert_int_equal(file.write_count, 1);
    stream.info.requested++;
    sample_stream_chunk(&stream, 0, false);
    assert_int_equal(file.write_count, 2);
    /* The request is never answered, and the reader must not hide that. */
    assert_comes_back(&stream, &file);
}

static bool refuse(void *calls, const void *bytes, size_t size_bytes)
{
    (void)bytes;
    (void)size_bytes;
    ++*(int *)calls;
    return false;
}

static void failed_write_stops_the_writer(void **state)
{
    (void)state;
    int calls = 0;
    gpulap_stream_info info = {0};
    gpulap_writer *writer =
        gpulap_writer_create(&(gpulap_writer_desc){.write = refuse, .user = &calls, .stream = &info});
    assert_int_equal(gpulap_writer_flush(writer, 1), GPULAP_ERROR_IO);
    gpulap_writer_mark(writer, &(gpulap_mark){.frame = 1});
    assert_int_equal(gpulap_writer_flush(writer, 2), GPULAP_ERROR_IO);
    assert_int_equal(gpulap_writer_end(writer, 3), GPULAP_ERROR_IO);
    assert_int_equal(calls, 1);
    gpulap_writer_destroy(writer);
}

static void span_past_a_limit_is_refused(void **state)
{
    (void)state;
    for (int fault = 0; fault < 4; fault++) {
        sample_file file = {0};
        sample_stream stream;
        sample_stream_start(&stream, &file, 1);
        gpulap_span span = sample_stream_plain_span(&stream, 2);
        span.link = fault == 0 ? GPULAP_MAX_LINKS : 0;
        span.member_count = fault == 1 ? GPULAP_MAX_MEMBERS + 1 : 0;
        stream.sites[2].index = fault == 2 ? GPULAP_MAX_IDS : 2;
        stream.paths[1].parent = fault == 3 ? &stream.paths[2] : NULL;
        gpulap_writer_span(stream.writer, &span);
        assert_int_equal(gpulap_writer_flush(stream.writer, 0), GPULAP_ERROR_INVALID_ARGUMENT);
        sample_stream_free(&stream);
        sample_file_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_events_come_back_unchanged_and_in_order),
        cmocka_unit_test(long_capture_comes_back_across_segments),
        cmocka_unit_test(hundred_thousand_names_keep_their_identity),
        cmocka_unit_test(group_whose_names_fill_several_chunks_comes_back),
        cmocka_unit_test(span_across_the_wrap_has_its_true_times),
        cmocka_unit_test(tag_is_submitted_starts_and_ends_at_one_instant),
        cmocka_unit_test(streams_that_share_a_file_stay_apart),
        cmocka_unit_test(idle_stream_writes_nothing_until_its_counts_change),
        cmocka_unit_test(failed_write_stops_the_writer),
        cmocka_unit_test(span_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
