/* Reads captures, and describes all that is in them. */
#include "sample.h"

#include "analysis/text.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct memory_source {
    const uint8_t *bytes;
    size_t left_bytes;
    size_t piece_bytes;
} memory_source;

static ptrdiff_t read_memory(void *user, void *buffer, size_t capacity_bytes)
{
    memory_source *source = user;
    size_t size_bytes = source->left_bytes < capacity_bytes ? source->left_bytes : capacity_bytes;
    size_bytes = size_bytes < source->piece_bytes ? size_bytes : source->piece_bytes;
    memcpy(buffer, source->bytes, size_bytes);
    source->bytes += size_bytes;
    source->left_bytes -= size_bytes;
    return (ptrdiff_t)size_bytes;
}

gpulap_status sample_open(const void *bytes, size_t size_bytes, size_t piece_bytes, gpulap_reader **reader)
{
    memory_source *source = malloc(sizeof *source);
    if (!source) {
        test_stop("out of memory");
    }
    *source = (memory_source){bytes, size_bytes, piece_bytes};
    return gpulap_reader_open(&GPULAP_READER_DESC(.read = read_memory, .close = free, .user = source), reader);
}

static void print_site(gpulap_text *out, const gpulap_site_info *site)
{
    gpulap_text_printf(out, "{%s|%s|%d|%d|%" PRIx64 "|%" PRIx64 "|%ux%ux%u|%s:%u|%s|%u|%u}", site->name, site->api,
                       site->kind, site->is_named, site->code_hash, site->specialization_hash, site->workgroup_size[0],
                       site->workgroup_size[1], site->workgroup_size[2], site->file, site->line,
                       site->full_name ? site->full_name : "", site->registers, site->shared_bytes);
}

static void print_path(gpulap_text *out, const gpulap_path_info *path)
{
    if (path->parent) {
        print_path(out, path->parent);
    }
    print_site(out, path->site);
}

static void print_span(gpulap_text *out, const gpulap_span *span)
{
    gpulap_text_printf(out, "span stream=%" PRIu64 " queue=%s timing=%d flags=%x link=%u parent=%u frame=%" PRIu64,
                       span->stream->id, span->queue ? span->queue->name : "-", span->timing, span->flags, span->link,
                       span->parent_link, span->frame);
    gpulap_text_printf(out, " submit=%" PRId64 " ticks=%" PRIu64 "..%" PRIu64, span->submit_ns, span->begin_ticks,
                       span->end_ticks);
    if (span->has_queue_ticks) {
        gpulap_text_printf(out, " queued=%" PRIu64 " flushed=%" PRIu64, span->queued_ticks, span->flushed_ticks);
    }
    if (span->timing == GPULAP_TIMED) {
        gpulap_text_printf(out, " elapsed=%" PRId64 "+%" PRIu64 " ns=%" PRId64 "+%" PRId64 "=%" PRId64,
                           span->elapsed_ticks, span->duration_ticks, span->start_ns, span->duration_ns, span->end_ns);
    }
    gpulap_text_printf(out, " unknown=%" PRIx64, span->workload->unknown);
    for (int i = 0; i < GPULAP_AMOUNT_CAPACITY; i++) {
        if (span->workload->amounts[i]) {
            gpulap_text_printf(out, " %d:%" PRIu64, i, span->workload->amounts[i]);
        }
    }
    gpulap_text_add(out, " path=");
    print_path(out, span->path);
    for (uint32_t i = 0; i < span->member_count; i++) {
        gpulap_text_printf(out, " member=%" PRIu64 "x", span->members[i].count);
        print_path(out, span->members[i].path);
    }
}

static void print_event(gpulap_text *out, const gpulap_event *event)
{
    if (event->span) {
        print_span(out, event->span);
    } else if (event->mark) {
        gpulap_text_printf(out,
                           "mark stream=%" PRIu64 " frame=%" PRIu64 " ns=%" PRId64 " site=", event->mark->stream->id,
                           event->mark->frame, event->mark->host_ns);
        if (event->mark->site) {
            print_site(out, event->mark->site);
        } else {
            gpulap_text_repeat(out, '-', 1);
        }
    } else {
        gpulap_text_printf(out, "note stream=%" PRIu64 " %s: %s", event->note->stream->id, event->note->id,
                           event->note->message);
    }
    gpulap_text_repeat(out, '\n', 1);
}

static void print_stream(gpulap_text *out, const gpulap_stream_info *stream)
{
    gpulap_text_printf(out, "stream %" PRIu64 " %s|%s|%s process=%u detail=%d ns=%" PRId64 "..%" PRId64 " ended=%d",
                       stream->id, stream->program, stream->producer, stream->version, stream->process_id,
                       stream->detail, stream->start_ns, stream->end_ns, stream->ended);
    gpulap_text_printf(out, " requested=%" PRIu64 " frames=%" PRIu64 " names_dropped=%" PRIu64 " missing",
                       stream->requested, stream->frames, stream->names_dropped);
    for (int reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
        if (stream->missing[reason]) {
            gpulap_text_printf(out, " %d:%" PRIu64, reason, stream->missing[reason]);
        }
    }
    gpulap_text_repeat(out, '\n', 1);
}

static void print_queue(gpulap_text *out, const gpulap_queue_info *queue)
{
    const gpulap_device_info *device = queue->device;
    gpulap_text_printf(out, "queue %s stream=%" PRIu64 " period=%g bits=%u resolution=%" PRIu64 " stamps=%" PRIu64,
                       queue->name, device->stream->id, queue->period_ns, queue->valid_bits, queue->resolution_ticks,
                       queue->stamps);
    gpulap_text_printf(out, " cost=%g rate=%g clock=%d device=%s|%s|%s|%s|%d|%u|%u|%u|%d|", queue->stamp_cost_ns,
                       queue->wrong_clock_rate, queue->calibration.source, device->name, device->driver, device->api,
                       device->api_version, device->is_software, device->subgroup_size,
                       device->max_workgroup_invocations, device->compute_units, device->is_host);
    for (size_t i = 0; i < sizeof device->uuid; i++) {
        gpulap_text_printf(out, "%02x", device->uuid[i]);
    }
    gpulap_text_repeat(out, '\n', 1);
}

const char *sample_listing(const void *bytes, size_t size_bytes)
{
    gpulap_text text = {0};
    gpulap_text *out = &text;
    gpulap_reader *reader;
    assert_int_equal(sample_open(bytes, size_bytes, SIZE_MAX, &reader), GPULAP_OK);
    const gpulap_event *event;
    while (gpulap_reader_next(reader, &event) == GPULAP_OK) {
        print_event(out, event);
    }
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        print_stream(out, capture->streams[i]);
    }
    for (uint32_t i = 0; i < capture->queue_count; i++) {
        print_queue(out, capture->queues[i]);
    }
    gpulap_text_printf(out, "capture complete=%d truncated=%d damaged=%" PRIu64 "\n", capture->complete,
                       capture->truncated, capture->damaged_chunks);
    gpulap_reader_close(reader);
    return test_keep(text.bytes);
}

void sample_events_add(sample_events *events, const gpulap_event *event)
{
    static gpulap_text line;
    gpulap_text_clear(&line);
    print_event(&line, event);
    if (line.failed || !GPULAP_RESERVE(events->hashes, events->capacity, events->count + 1)) {
        test_stop("out of memory");
    }
    events->hashes[events->count++] = gpulap_hash(line.bytes, line.length, 0);
    events->spans += event->span != NULL;
}

void sample_events_free(sample_events *events)
{
    free(events->hashes);
    *events = (sample_events){0};
}

gpulap_reader *sample_read(const sample_file *file, sample_events *events)
{
    gpulap_reader *reader;
    assert_int_equal(sample_open(file->bytes, file->size_bytes, SIZE_MAX, &reader), GPULAP_OK);
    *events = (sample_events){0};
    const gpulap_event *event;
    while (gpulap_reader_next(reader, &event) == GPULAP_OK) {
        sample_events_add(events, event);
    }
    assert_int_equal(gpulap_reader_next(reader, &event), GPULAP_END);
    return reader;
}

void sample_assert_same(const sample_events *actual, const sample_events *expected)
{
    for (uint32_t i = 0; i < actual->count && i < expected->count; i++) {
        if (actual->hashes[i] != expected->hashes[i]) {
            TEST_FAIL("event %u came back changed", i);
        }
    }
    assert_int_equal(actual->count, expected->count);
}

bool sample_is_part_of(const sample_events *part, const sample_events *whole)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < whole->count && found < part->count; i++) {
        found += part->hashes[found] == whole->hashes[i];
    }
    return found == part->count;
}

uint64_t sample_missing(const gpulap_stream_info *stream)
{
    uint64_t sum = 0;
    for (int reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
        sum += stream->missing[reason];
    }
    return sum;
}
