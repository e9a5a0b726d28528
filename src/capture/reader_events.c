/* Reads shapes, and decodes runs into spans and marks. */
#include "capture/reader_state.h"
#include "capture/span.h"

#define SPARE_LINKS ((uint64_t)1 << 20)

static void get_workload(gpulap_cursor *fields, gpulap_workload *workload)
{
    workload->unknown = gpulap_low_bits(gpulap_get_varint(fields), GPULAP_AMOUNT_CAPACITY);
    for (uint64_t present = gpulap_get_varint(fields); present; present &= present - 1) {
        int amount = __builtin_ctzll(present);
        uint64_t value = gpulap_get_varint(fields);
        if (amount < GPULAP_AMOUNT_CAPACITY) {
            workload->amounts[amount] = value;
        }
    }
}

static bool get_members(gpulap_reader *reader, gpulap_cursor *fields, gpulap_span *span)
{
    span->member_count = gpulap_get_at_most(fields, GPULAP_MAX_MEMBERS);
    if (!span->member_count) {
        return true;
    }
    gpulap_reader_stream *stream = reader->stream;
    gpulap_member *members =
        gpulap_reader_allocate(reader, &stream->segment_memory, span->member_count * sizeof *members);
    if (!members) {
        return false;
    }
    span->members = members;
    for (uint32_t i = 0; i < span->member_count; i++) {
        members[i].path = gpulap_sparse_get(&stream->paths, gpulap_get_varint(fields));
        members[i].count = gpulap_get_varint(fields);
        if (!members[i].path) {
            return false;
        }
    }
    return true;
}

/* Whoever follows links keeps a table of them for each stream. Writers take the lowest free link, so a high one comes
 * after as many shapes, unless a ring dropped those. Where such tables would dwarf the file, a stream's further links
 * get the lowest numbers that it has not used. */
static bool admit_link(gpulap_reader *reader, uint32_t *link)
{
    gpulap_reader_stream *stream = reader->stream;
    if (*link <= stream->kept_links) {
        return true;
    }
    uint64_t link_count = reader->link_count + (*link - stream->kept_links);
    if (!stream->renumbered_links && link_count <= SPARE_LINKS + gpulap_scanner_offset(&reader->scanner)) {
        reader->link_count = link_count;
        stream->kept_links = *link;
        return true;
    }
    uint32_t *number = gpulap_sparse_get(&stream->link_numbers, *link);
    if (!number) {
        number = gpulap_reader_allocate(reader, &reader->memory, sizeof *number);
        if (!number || !gpulap_reader_sparse_set(reader, &stream->link_numbers, *link, number)) {
            reader->status =
                reader->status == GPULAP_ERROR_TOO_MANY_NAMES ? GPULAP_ERROR_TOO_MANY_PARENTS : reader->status;
            return false;
        }
        *number = stream->kept_links + ++stream->renumbered_links;
    }
    *link = *number;
    return true;
}

static bool get_span_shape(gpulap_reader *reader, gpulap_cursor *fields, gpulap_reader_shape *shape)
{
    gpulap_reader_stream *stream = reader->stream;
    gpulap_span *span = &shape->span;
    *span = (gpulap_span){.size = sizeof *span, .stream = &stream->info, .workload = &shape->workload};
    span->path = gpulap_sparse_get(&stream->paths, gpulap_get_varint(fields));
    uint64_t queue_number = gpulap_get_varint(fields);
    shape->queue = gpulap_sparse_get(&stream->queues, queue_number - 1);
    span->queue = shape->queue ? &shape->queue->info : NULL;
    shape->anchor = gpulap_get_at_most(fields, GPULAP_ANCHOR_ENCLOSES);
    span->timing = gpulap_get_enum(fields, GPULAP_TIMING_CAPACITY, GPULAP_TIMING_CAPACITY - 1);
    span->flags = (uint32_t)gpulap_get_varint(fields);
    span->link = shape->stored_link = gpulap_get_at_most(fields, GPULAP_MAX_LINKS - 1);
    span->parent_link = shape->stored_parent_link = gpulap_get_at_most(fields, GPULAP_MAX_LINKS - 1);
    get_workload(fields, &shape->workload);
    bool needs_queue = queue_number || shape->anchor != GPULAP_ANCHOR_NONE;
    bool resolves = span->path && (span->queue || !needs_queue) && get_members(reader, fields, span);
    span->has_queue_ticks = gpulap_get_at_most(fields, 1);
    return resolves && admit_link(reader, &span->link) && admit_link(reader, &span->parent_link);
}

bool gpulap_reader_shape_record(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint32_t id = gpulap_get_at_most(fields, GPULAP_MAX_SHAPES - 1);
    if (gpulap_table_get(&stream->shapes, id)) {
        return !fields->is_invalid;
    }
    gpulap_reader_shape *shape = gpulap_reader_allocate(reader, &stream->segment_memory, sizeof *shape);
    if (!shape) {
        return false;
    }
    shape->type = gpulap_get_at_most(fields, UINT32_MAX);
    bool resolves = true;
    if (shape->type == GPULAP_SHAPE_SPAN) {
        resolves = get_span_shape(reader, fields, shape);
    } else if (shape->type == GPULAP_SHAPE_MARK) {
        uint64_t site_number = gpulap_get_varint(fields);
        shape->mark_site = gpulap_sparse_get(&stream->sites, site_number - 1);
        resolves = shape->mark_site || !site_number;
    }
    return resolves && !fields->is_invalid && gpulap_reader_table_set(reader, &stream->shapes, id, shape);
}

bool gpulap_reader_run(gpulap_reader *reader, gpulap_cursor *fields)
{
    const gpulap_segment_base *base = &reader->stream->base;
    uint32_t count_and_unit = gpulap_get_at_most(fields, UINT32_MAX);
    uint32_t unit_ns = count_and_unit & 1 ? 1 : GPULAP_NS_PER_US;
    uint64_t frame = base->frames + gpulap_get_signed(fields);
    uint64_t time_ns = base->time_ns + gpulap_get_signed(fields) * unit_ns;
    if (fields->is_invalid) {
        return false;
    }
    gpulap_run_begin(&reader->run, unit_ns, frame, time_ns);
    reader->run_events = count_and_unit >> 1;
    reader->run_size_bits = gpulap_cursor_left(fields) * 8;
    reader->bits = (gpulap_bit_reader){.bytes = fields->at};
    return true;
}

GPULAP_HOT uint64_t get_column(gpulap_bit_reader *bits, gpulap_column *column)
{
    /* Most columns hold still for long stretches. */
    if (!column->width && gpulap_bits_peek(bits, 0) & 1) {
        bits->position_bits++;
        return column->last;
    }
    uint64_t number = gpulap_bits_get_number(bits, column->width);
    column->last += gpulap_unzigzag(number);
    column->width = gpulap_next_width(column->width, gpulap_bit_length(number));
    return column->last;
}

/* Returns false if the clock that the ticks were written under has been lost. */
static bool get_ticks(gpulap_reader *reader, gpulap_bit_reader *bits, gpulap_reader_shape *shape)
{
    gpulap_span *span = &shape->span;
    if (shape->anchor == GPULAP_ANCHOR_NONE) {
        span->begin_ticks = get_column(bits, &shape->model.begin);
        span->end_ticks = span->begin_ticks + get_column(bits, &shape->model.end);
        return true;
    }
    gpulap_queue_model *queue = &shape->queue->model;
    if (queue->run != reader->run.serial &&
        (!queue->clock_number || shape->queue->clock_segment != reader->stream->base.sequence ||
         gpulap_bits_get_rare(bits) != queue->clock_number - 1)) {
        return false;
    }
    unsigned shift = queue->zero_bits;
    uint64_t begin_base;
    bool encloses = gpulap_run_predict_begin(&reader->run, queue, shape->anchor, shape->stored_link, &begin_base);
    span->begin_ticks = ((begin_base >> shift) + get_column(bits, &shape->model.begin)) << shift;
    uint64_t end_base = encloses ? queue->last_end_ticks : span->begin_ticks;
    span->end_ticks = ((end_base >> shift) + get_column(bits, &shape->model.end)) << shift;
    gpulap_run_remember(&reader->run, queue, shape->anchor, span, shape->stored_link, shape->stored_parent_link);
    return true;
}

static void get_queue_ticks(const gpulap_run *run, gpulap_bit_reader *bits, gpulap_reader_shape *shape)
{
    gpulap_span *span = &shape->span;
    bool is_anchored = shape->anchor != GPULAP_ANCHOR_NONE;
    uint64_t queued_base = is_anchored ? gpulap_run_submit_ticks(run, &shape->queue->model) : span->begin_ticks;
    span->queued_ticks = queued_base + get_column(bits, &shape->model.queued);
    uint64_t flushed_base = get_column(bits, &shape->model.flushed_late) ? span->begin_ticks : span->queued_ticks;
    span->flushed_ticks = flushed_base + get_column(bits, &shape->model.flushed);
}

static void deliver(gpulap_reader *reader, gpulap_reader_shape *shape)
{
    gpulap_reader_stream *stream = reader->stream;
    int64_t time_ns = (int64_t)reader->run.time_ns;
    if (time_ns > stream->info.end_ns) {
        stream->info.end_ns = time_ns;
    }
    if (shape->type == GPULAP_SHAPE_SPAN) {
        shape->span.frame = reader->run.frame;
        shape->span.submit_ns = time_ns;
        gpulap_span_compute(&shape->span);
        stream->delivered++;
        reader->event.span = &shape->span;
    } else if (shape->type == GPULAP_SHAPE_MARK) {
        reader->mark = (gpulap_mark){
            .size = sizeof reader->mark,
            .stream = &stream->info,
            .site = shape->mark_site,
            .frame = reader->run.frame,
            .host_ns = time_ns,
        };
        reader->event.mark = &reader->mark;
    }
}

bool gpulap_reader_run_event(gpulap_reader *reader)
{
    gpulap_run *run = &reader->run;
    gpulap_bit_reader copy = reader->bits;
    gpulap_bit_reader *bits = &copy;
    uint64_t id = run->expected_shape + gpulap_unzigzag(gpulap_bits_get_rare(bits));
    gpulap_reader_shape *shape = gpulap_table_get(&reader->stream->shapes, id);
    if (!shape) {
        return false;
    }
    gpulap_reader_shape *previous = run->has_previous_shape ? reader->previous_shape : shape;
    gpulap_run_enter_shape(run, &previous->model, &shape->model, (uint32_t)id);
    reader->previous_shape = shape;
    run->frame += get_column(bits, &shape->model.frame_step);
    run->time_ns += get_column(bits, &shape->model.time_step) * run->time_unit_ns;
    if (shape->type == GPULAP_SHAPE_SPAN && !get_ticks(reader, bits, shape)) {
        return false;
    }
    if (shape->span.has_queue_ticks) {
        get_queue_ticks(run, bits, shape);
    }
    if (bits->is_invalid || bits->position_bits > reader->run_size_bits) {
        return false;
    }
    reader->bits.position_bits = bits->position_bits;
    deliver(reader, shape);
    return true;
}
