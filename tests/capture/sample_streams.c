/* Makes captures. */
#include "sample.h"

#include "capture/array.h"
#include "capture/hash.h"
#include "capture/span.h"

#include <stdlib.h>
#include <string.h>

uint64_t sample_random(uint64_t *state)
{
    uint64_t next = ++*state;
    return gpulap_hash(&next, sizeof next, 0);
}

uint32_t sample_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)(sample_random(state) % limit);
}

bool sample_file_append(void *file_pointer, const void *bytes, size_t size_bytes)
{
    sample_file *file = file_pointer;
    if (!GPULAP_RESERVE(file->bytes, file->capacity_bytes, file->size_bytes + size_bytes + 1) ||
        !GPULAP_RESERVE(file->write_ends, file->write_capacity, file->write_count + 1)) {
        test_stop("out of memory");
    }
    memcpy(file->bytes + file->size_bytes, bytes, size_bytes);
    file->size_bytes += (uint32_t)size_bytes;
    file->write_ends[file->write_count++] = file->size_bytes;
    return true;
}

void sample_file_copy_write(sample_file *file, const sample_file *source, uint32_t write, uint32_t dropped_bytes)
{
    uint32_t start = write ? source->write_ends[write - 1] : 0;
    sample_file_append(file, source->bytes + start, source->write_ends[write] - start - dropped_bytes);
}

void sample_file_free(sample_file *file)
{
    free(file->bytes);
    free(file->write_ends);
    *file = (sample_file){0};
}

static void describe_queues(sample_stream *stream)
{
    static const gpulap_queue_info queues[SAMPLE_QUEUES] = {
        {.name = "graphics", .period_ns = 1, .valid_bits = 64, .resolution_ticks = 32, .stamp_cost_ns = 950.5},
        {.name = "wraps", .period_ns = 52.083, .valid_bits = 36, .stamp_cost_ns = -1, .wrong_clock_rate = 0.024},
        {.name = "", .stamp_cost_ns = -1},
    };
    stream->device = (gpulap_device_info){
        .stream = &stream->info,
        .name = "Sample GPU",
        .driver = "sample 1.2",
        .api = "vulkan",
        .api_version = "1.3.0",
        .uuid = {1, 2, 3, [14] = 0xff},
        .is_software = true,
        .subgroup_size = 32,
        .max_workgroup_invocations = 1024,
        .compute_units = 132,
        .is_host = stream->info.id % 2 == 0,
    };
    for (uint32_t i = 0; i < SAMPLE_QUEUES; i++) {
        stream->queues[i] = queues[i];
        stream->queues[i].index = i;
        stream->queues[i].device = &stream->device;
    }
    stream->queues[0].calibration =
        (gpulap_calibration){GPULAP_CLOCK_CALIBRATED, 1700000000000000000, stream->now_ns, 0};
    stream->queues[1].calibration = (gpulap_calibration){GPULAP_CLOCK_ESTIMATED, 0xffffff000, stream->now_ns, -7};
}

static void describe_paths(sample_stream *stream)
{
    static const char *const names[SAMPLE_PATHS] = {"submit", "post", "blur", "tone map", "r\xc3\xa9sum\xc3\xa9", "x"};
    for (uint32_t i = 0; i < SAMPLE_PATHS; i++) {
        stream->sites[i] = (gpulap_site_info){.index = i * 3, .name = names[i], .api = "vulkan", .file = ""};
        stream->paths[i] = (gpulap_path_info){.index = SAMPLE_PATHS - i, .site = &stream->sites[i]};
    }
    stream->sites[0].kind = GPULAP_KIND_SUBMIT;
    stream->sites[1].is_named = true;
    stream->sites[1].file = "post.c";
    stream->sites[1].line = 300;
    for (uint32_t i = 2; i < SAMPLE_PATHS; i++) {
        stream->sites[i].kind = GPULAP_KIND_DISPATCH;
        stream->sites[i].code_hash = sample_random(&stream->random);
        stream->sites[i].specialization_hash = i - 2;
        memcpy(stream->sites[i].workgroup_size, (uint32_t[]){8 * i, 2, 1}, sizeof(uint32_t[3]));
        stream->paths[i].parent = &stream->paths[1];
    }
    stream->sites[2].full_name = "void post::blur<float, 3>(float *, int)";
    stream->sites[2].registers = 40;
    stream->sites[2].shared_bytes = 49152;
    stream->sites[5].kind = GPULAP_KIND_TAG;
}

void sample_stream_start(sample_stream *stream, sample_file *file, uint64_t seed)
{
    *stream = (sample_stream){.random = seed << 32, .now_ns = 86400123456000};
    stream->info = (gpulap_stream_info){
        .id = seed,
        .program = "sample program",
        .producer = "test",
        .version = "0.1.0",
        .process_id = 4000 + (uint32_t)seed,
        .detail = GPULAP_DETAIL_DISPATCH,
        .start_ns = stream->now_ns - 789,
    };
    describe_queues(stream);
    describe_paths(stream);
    stream->writer = gpulap_writer_create(&(gpulap_writer_desc){
        .write = sample_file_append, .user = file, .appends = file->size_bytes != 0, .stream = &stream->info});
    assert_non_null(stream->writer);
}

gpulap_span sample_stream_plain_span(sample_stream *stream, uint32_t path)
{
    static const gpulap_workload none;
    return (gpulap_span){
        .stream = &stream->info,
        .queue = &stream->queues[0],
        .path = &stream->paths[path],
        .workload = &none,
        .frame = stream->info.frames + 1,
        .submit_ns = stream->now_ns,
    };
}

void sample_stream_span(sample_stream *stream, gpulap_span span)
{
    stream->info.requested++;
    gpulap_writer_span(stream->writer, &span);
    gpulap_span_compute(&span);
    sample_events_add(&stream->written, &(gpulap_event){.span = &span});
}

static void write_mark(sample_stream *stream, const gpulap_site_info *site, uint64_t frame, int64_t host_ns)
{
    gpulap_mark mark = {.stream = &stream->info, .site = site, .frame = frame, .host_ns = host_ns};
    gpulap_writer_mark(stream->writer, &mark);
    sample_events_add(&stream->written, &(gpulap_event){.mark = &mark});
}

void sample_stream_frame(sample_stream *stream)
{
    write_mark(stream, NULL, ++stream->info.frames, stream->now_ns);
}

/* Of any length, and often at the edge of one. */
static uint64_t wild_number(sample_stream *stream)
{
    uint64_t bits = sample_below(&stream->random, 2) ? sample_random(&stream->random) : UINT64_MAX;
    uint64_t value = bits >> sample_below(&stream->random, 64);
    return sample_below(&stream->random, 4) ? value : ~value;
}

static void write_wild_span(sample_stream *stream)
{
    uint64_t *random = &stream->random;
    gpulap_workload workload = {.unknown = sample_below(random, 1 << GPULAP_AMOUNT_CAPACITY)};
    workload.amounts[sample_below(random, GPULAP_AMOUNT_CAPACITY)] = 1;
    workload.amounts[GPULAP_AMOUNT_BYTES] = wild_number(stream);
    gpulap_member members[] = {{&stream->paths[2], wild_number(stream)}, {&stream->paths[5], 0}};
    gpulap_span span = sample_stream_plain_span(stream, sample_below(random, SAMPLE_PATHS));
    uint32_t queue = sample_below(random, SAMPLE_QUEUES + 1);
    span.queue = queue < SAMPLE_QUEUES ? &stream->queues[queue] : NULL;
    span.timing = sample_below(random, 2) ? GPULAP_TIMED : sample_below(random, GPULAP_TIMING_COUNT);
    if (sample_below(random, 2)) {
        span.workload = &workload;
        span.members = members;
        span.member_count = sample_below(random, 3);
        span.flags = (uint32_t)wild_number(stream);
        span.link = (uint32_t)(wild_number(stream) % GPULAP_MAX_LINKS);
        span.parent_link = (uint32_t)(wild_number(stream) % GPULAP_MAX_LINKS);
    }
    span.frame = wild_number(stream);
    span.submit_ns = sample_below(random, 2) ? stream->now_ns : (int64_t)wild_number(stream);
    span.begin_ticks = wild_number(stream);
    span.end_ticks = wild_number(stream);
    if (!sample_below(random, 3)) {
        span.has_queue_ticks = true;
        span.queued_ticks = wild_number(stream);
        span.flushed_ticks = wild_number(stream);
    }
    sample_stream_span(stream, span);
}

static uint64_t advance(sample_stream *stream, const gpulap_queue_info *queue, uint64_t *ticks)
{
    *ticks = (*ticks + 32 * (uint64_t)sample_below(&stream->random, 300)) & gpulap_ticks_mask(queue->valid_bits);
    return *ticks;
}

/* Dispatches in a scope in a submit, children first. */
static void write_batch(sample_stream *stream)
{
    gpulap_span submit = sample_stream_plain_span(stream, 0);
    const gpulap_queue_info *queue = &stream->queues[sample_below(&stream->random, 2)];
    uint64_t ticks = queue->calibration.ticks & ~(uint64_t)31;
    submit.queue = queue;
    submit.begin_ticks = advance(stream, queue, &ticks);
    gpulap_span scope = submit;
    scope.path = &stream->paths[1];
    scope.link = 1;
    scope.flags = GPULAP_FLAG_DERIVED;
    scope.begin_ticks = advance(stream, queue, &ticks);
    for (uint32_t path = 2 + sample_below(&stream->random, 4); path < SAMPLE_PATHS; path++) {
        gpulap_workload workload = {.amounts = {1, 0, 0, path, 1, 1, path}};
        gpulap_span dispatch = sample_stream_plain_span(stream, path);
        dispatch.queue = queue;
        dispatch.workload = &workload;
        dispatch.parent_link = 1;
        dispatch.begin_ticks = ticks;
        dispatch.end_ticks = advance(stream, queue, &ticks);
        if (path == 3) {
            dispatch.has_queue_ticks = true;
            dispatch.queued_ticks = submit.begin_ticks - 5000;
            dispatch.flushed_ticks = dispatch.begin_ticks - sample_below(&stream->random, 5000);
        }
        sample_stream_span(stream, dispatch);
    }
    scope.end_ticks = ticks;
    sample_stream_span(stream, scope);
    submit.end_ticks = advance(stream, queue, &ticks);
    sample_stream_span(stream, submit);
}

static void write_oddity(sample_stream *stream)
{
    gpulap_queue_info *queue = &stream->queues[sample_below(&stream->random, SAMPLE_QUEUES)];
    gpulap_note note = {.stream = &stream->info, .id = "sample", .message = "something to know"};
    uint64_t frame = wild_number(stream);
    switch (sample_below(&stream->random, 8)) {
    case 0:
        gpulap_writer_note(stream->writer, &note);
        sample_events_add(&stream->written, &(gpulap_event){.note = &note});
        break;
    case 1:
        write_mark(stream, &stream->sites[1], frame, (int64_t)wild_number(stream));
        break;
    case 2:
        queue->calibration.ticks = wild_number(stream);
        queue->calibration.host_ns = (int64_t)wild_number(stream);
        queue->calibration.elapsed_ticks = (int64_t)wild_number(stream);
        queue->stamps += 100;
        gpulap_writer_queue(stream->writer, queue);
        break;
    case 3:
        stream->info.requested += 3;
        stream->info.missing[GPULAP_UNTIMED_BACKLOG] += 3;
        stream->info.names_dropped++;
        break;
    default:
        write_wild_span(stream);
    }
}

void sample_stream_chunk(sample_stream *stream, uint32_t steps, bool is_wild)
{
    for (uint32_t step = 0; step < steps; step++) {
        stream->now_ns += 1000 * (int64_t)sample_below(&stream->random, 5000);
        if (is_wild && sample_below(&stream->random, 3)) {
            write_oddity(stream);
        } else {
            write_batch(stream);
            sample_stream_frame(stream);
        }
    }
    assert_int_equal(gpulap_writer_flush(stream->writer, stream->now_ns), GPULAP_OK);
}

void sample_stream_end(sample_stream *stream)
{
    assert_int_equal(gpulap_writer_end(stream->writer, stream->now_ns + 1), GPULAP_OK);
}

void sample_stream_free(sample_stream *stream)
{
    gpulap_writer_destroy(stream->writer);
    sample_events_free(&stream->written);
}
