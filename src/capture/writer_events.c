/* Encodes spans and marks: what repeats becomes a shape, and the rest goes into the open run. */
#include "capture/array.h"
#include "capture/hash.h"
#include "capture/writer_state.h"

/* A shape's fields, put together at the free end of the pool. They stay there only if the shape is new. */
typedef struct candidate {
    const uint8_t *fields;
    uint32_t size_bytes;
    uint32_t slot;
} candidate;

static uint8_t *pool_end(gpulap_writer *writer)
{
    return writer->shape_pool + writer->shape_pool_bytes;
}

static bool is_shape(const gpulap_writer *writer, uint32_t id, const candidate *wanted)
{
    const gpulap_writer_shape *shape = &writer->shapes[id];
    return shape->size_bytes == wanted->size_bytes &&
           memcmp(writer->shape_pool + shape->pool_offset, wanted->fields, wanted->size_bytes) == 0;
}

/* Returns writer->shape_count for a new shape, with the slot that it should take in `wanted`. */
static uint32_t find_shape(gpulap_writer *writer, const uint8_t *fields_end, candidate *wanted)
{
    *wanted = (candidate){.fields = pool_end(writer), .size_bytes = (uint32_t)(fields_end - pool_end(writer))};
    if (writer->run.expected_shape < writer->shape_count && is_shape(writer, writer->run.expected_shape, wanted)) {
        return writer->run.expected_shape;
    }
    wanted->slot = (uint32_t)(gpulap_hash(wanted->fields, wanted->size_bytes, 0) % GPULAP_SHAPE_SLOTS);
    for (; writer->shape_slots[wanted->slot]; wanted->slot = (wanted->slot + 1) % GPULAP_SHAPE_SLOTS) {
        uint32_t id = writer->shape_slots[wanted->slot] - 1U;
        if (is_shape(writer, id, wanted)) {
            return id;
        }
    }
    return writer->shape_count;
}

static void define_shape(gpulap_writer *writer, const candidate *wanted)
{
    uint32_t id = writer->shape_count;
    if (!gpulap_writer_require(writer, GPULAP_RESERVE(writer->shapes, writer->shape_capacity, id + 1),
                               GPULAP_ERROR_OUT_OF_MEMORY)) {
        return;
    }
    writer->shapes[id] =
        (gpulap_writer_shape){.pool_offset = writer->shape_pool_bytes, .size_bytes = wanted->size_bytes};
    writer->shape_slots[wanted->slot] = (uint16_t)++writer->shape_count;
    writer->shape_pool_bytes += wanted->size_bytes;
    uint8_t *end = gpulap_put_bytes(gpulap_put_varint(writer->fields, id), wanted->fields, wanted->size_bytes);
    gpulap_writer_record(writer, GPULAP_RECORD_SHAPE, end);
}

GPULAP_HOT void put_column(gpulap_writer *writer, gpulap_column *column, uint64_t value)
{
    uint64_t number = gpulap_zigzag(value - column->last);
    if (!number && !column->width) {
        gpulap_bits_put(&writer->bits, 1, 1);
        return;
    }
    gpulap_bits_put_number(&writer->bits, number, column->width);
    column->last = value;
    column->width = gpulap_next_width(column->width, gpulap_bit_length(number));
}

static bool is_whole_microseconds(uint64_t difference_ns)
{
    return (int64_t)difference_ns % GPULAP_NS_PER_US == 0;
}

/* Makes sure of an open run whose unit of time fits `time_ns`. */
static void open_run(gpulap_writer *writer, uint64_t frame, uint64_t time_ns)
{
    uint64_t previous_ns = writer->run_events ? writer->run.time_ns : writer->base.time_ns;
    if (!writer->has_fine_times && !is_whole_microseconds(time_ns - previous_ns)) {
        gpulap_writer_close_run(writer);
        writer->has_fine_times = true;
    }
    if (!writer->run_events) {
        gpulap_run_begin(&writer->run, writer->has_fine_times ? 1 : GPULAP_NS_PER_US, frame, time_ns);
        writer->run_first_frame = frame;
        writer->run_first_ns = time_ns;
    }
}

/* Writes what every event has. */
static gpulap_shape_model *put_event(gpulap_writer *writer, uint32_t shape, uint64_t frame, int64_t time_ns)
{
    gpulap_run *run = &writer->run;
    gpulap_shape_model *model = &writer->shapes[shape].model;
    open_run(writer, frame, (uint64_t)time_ns);
    gpulap_bits_put_number(&writer->bits, gpulap_zigzag((uint64_t)shape - run->expected_shape), 0);
    gpulap_run_enter_shape(run, &writer->shapes[run->previous_shape].model, model, shape);

    int64_t step_ns = (int64_t)((uint64_t)time_ns - run->time_ns);
    put_column(writer, &model->frame_step, frame - run->frame);
    put_column(writer, &model->time_step, (uint64_t)(writer->has_fine_times ? step_ns : step_ns / GPULAP_NS_PER_US));
    run->frame = frame;
    run->time_ns = (uint64_t)time_ns;
    writer->run_events++;
    return model;
}

static gpulap_anchor choose_anchor(const gpulap_span *span)
{
    /* The ticks of other spans are zero or nonsense, and would spoil the prediction of their neighbours. */
    if (!span->queue || (span->timing != GPULAP_TIMED && span->timing != GPULAP_UNTIMED_UNKNOWN_PERIOD)) {
        return GPULAP_ANCHOR_NONE;
    }
    return span->link || span->path->site->kind == GPULAP_KIND_SUBMIT ? GPULAP_ANCHOR_ENCLOSES : GPULAP_ANCHOR_FOLLOWS;
}

static uint8_t *put_workload(uint8_t *out, const gpulap_workload *workload)
{
    uint32_t present = 0;
    for (unsigned i = 0; i < GPULAP_AMOUNT_CAPACITY; i++) {
        present |= (uint32_t)(workload->amounts[i] != 0) << i;
    }
    out = gpulap_put_varint(gpulap_put_varint(out, workload->unknown), present);
    for (; present; present &= present - 1) {
        out = gpulap_put_varint(out, workload->amounts[__builtin_ctz(present)]);
    }
    return out;
}

static uint32_t intern_span_shape(gpulap_writer *writer, const gpulap_span *span, gpulap_anchor anchor)
{
    uint8_t *end = gpulap_put_varint(pool_end(writer), GPULAP_SHAPE_SPAN);
    end = gpulap_put_varint(end, span->path->index);
    end = gpulap_put_varint(end, span->queue ? span->queue->index + 1 : 0);
    end = gpulap_put_varint(end, anchor);
    end = gpulap_put_varint(end, span->timing);
    end = gpulap_put_varint(end, span->flags);
    end = gpulap_put_varint(end, span->link);
    end = gpulap_put_varint(end, span->parent_link);
    end = put_workload(end, span->workload);
    end = gpulap_put_varint(end, span->member_count);
    for (uint32_t i = 0; i < span->member_count; i++) {
        end = gpulap_put_varint(gpulap_put_varint(end, span->members[i].path->index), span->members[i].count);
    }
    end = gpulap_put_varint(end, span->has_queue_ticks);

    candidate wanted;
    uint32_t shape = find_shape(writer, end, &wanted);
    if (shape == writer->shape_count) {
        gpulap_writer_define_path(writer, span->path);
        for (uint32_t i = 0; i < span->member_count; i++) {
            gpulap_writer_define_path(writer, span->members[i].path);
        }
        define_shape(writer, &wanted);
    }
    return shape;
}

static void put_anchored_ticks(gpulap_writer *writer, gpulap_shape_model *model, gpulap_queue_model *queue,
                               gpulap_anchor anchor, const gpulap_span *span)
{
    if (queue->run != writer->run.serial) {
        gpulap_bits_put_number(&writer->bits, queue->clock_number - 1, 0);
    }
    uint64_t begin_base;
    bool encloses = gpulap_run_predict_begin(&writer->run, queue, anchor, span->link, &begin_base);
    uint64_t end_base = encloses ? queue->last_end_ticks : span->begin_ticks;
    put_column(writer, &model->begin, (span->begin_ticks >> queue->zero_bits) - (begin_base >> queue->zero_bits));
    put_column(writer, &model->end, (span->end_ticks >> queue->zero_bits) - (end_base >> queue->zero_bits));
    gpulap_run_remember(&writer->run, queue, anchor, span, span->link, span->parent_link);
}

/* Some drivers hand a command over at once, and others only when it can start. */
static void put_queue_ticks(gpulap_writer *writer, gpulap_shape_model *model, uint64_t queued_base,
                            const gpulap_span *span)
{
    uint64_t since_queued = span->flushed_ticks - span->queued_ticks;
    uint64_t since_begin = span->flushed_ticks - span->begin_ticks;
    bool is_late = gpulap_zigzag(since_begin) < gpulap_zigzag(since_queued);
    put_column(writer, &model->queued, span->queued_ticks - queued_base);
    put_column(writer, &model->flushed_late, is_late);
    put_column(writer, &model->flushed, is_late ? since_begin : since_queued);
}

static bool fits_the_format(const gpulap_span *span)
{
    return span->member_count <= GPULAP_MAX_MEMBERS && span->link < GPULAP_MAX_LINKS &&
           span->parent_link < GPULAP_MAX_LINKS;
}

void gpulap_writer_span(gpulap_writer *writer, const gpulap_span *span)
{
    if (!gpulap_writer_prepare(writer) ||
        !gpulap_writer_require(writer, fits_the_format(span), GPULAP_ERROR_INVALID_ARGUMENT)) {
        return;
    }
    gpulap_anchor anchor = choose_anchor(span);
    gpulap_writer_queue_state *queue = span->queue ? gpulap_writer_define_queue(writer, span->queue) : NULL;
    if (queue) {
        queue->seen_bits |= anchor == GPULAP_ANCHOR_NONE ? 0 : span->begin_ticks | span->end_ticks;
        gpulap_writer_define_clock(writer, span->queue, queue);
    }
    uint32_t shape = intern_span_shape(writer, span, anchor);
    if (writer->status != GPULAP_OK) {
        return;
    }
    gpulap_shape_model *model = put_event(writer, shape, span->frame, span->submit_ns);
    bool is_anchored = queue && anchor != GPULAP_ANCHOR_NONE;
    if (is_anchored) {
        put_anchored_ticks(writer, model, &queue->model, anchor, span);
    } else {
        put_column(writer, &model->begin, span->begin_ticks);
        put_column(writer, &model->end, span->end_ticks - span->begin_ticks);
    }
    if (span->has_queue_ticks) {
        put_queue_ticks(writer, model,
                        is_anchored ? gpulap_run_submit_ticks(&writer->run, &queue->model) : span->begin_ticks, span);
    }
    writer->run_spans++;
    gpulap_writer_write_if_full(writer);
}

void gpulap_writer_mark(gpulap_writer *writer, const gpulap_mark *mark)
{
    if (!gpulap_writer_prepare(writer)) {
        return;
    }
    uint8_t *end = gpulap_put_varint(pool_end(writer), GPULAP_SHAPE_MARK);
    end = gpulap_put_varint(end, mark->site ? mark->site->index + 1 : 0);
    candidate wanted;
    uint32_t shape = find_shape(writer, end, &wanted);
    if (shape == writer->shape_count) {
        if (mark->site) {
            gpulap_writer_define_site(writer, mark->site);
        }
        define_shape(writer, &wanted);
    }
    if (writer->status == GPULAP_OK) {
        put_event(writer, shape, mark->frame, mark->host_ns);
        gpulap_writer_write_if_full(writer);
    }
}

void gpulap_writer_note(gpulap_writer *writer, const gpulap_note *note)
{
    if (gpulap_writer_prepare(writer)) {
        gpulap_writer_close_run(writer);
        uint8_t *end = gpulap_put_string(gpulap_put_string(writer->fields, note->id), note->message);
        gpulap_writer_record(writer, GPULAP_RECORD_NOTE, end);
    }
}
