#include "core/spans.h"

#include "capture/span.h"
#include "core/ring.h"

gpulap_timing gpulap_span_judge(const gpulap_queue_info *queue, gpulap_reading begin, gpulap_reading end)
{
    if (begin.timing != GPULAP_TIMED) {
        return begin.timing;
    }
    if (end.timing != GPULAP_TIMED) {
        return end.timing;
    }
    if (gpulap_ticks_between(begin.ticks, end.ticks, queue->valid_bits) < 0) {
        return GPULAP_UNTIMED_REVERSED;
    }
    return queue->period_ns > 0 ? GPULAP_TIMED : GPULAP_UNTIMED_UNKNOWN_PERIOD;
}

/* A label that was open across calibrations can be moved to before its submit by the drift between them. */
static bool starts_before_submit(const gpulap_span *span)
{
    const gpulap_queue_info *queue = span->queue;
    int64_t ticks = gpulap_ticks_between(queue->calibration.ticks, span->begin_ticks, queue->valid_bits);
    return queue->calibration.host_ns + gpulap_ticks_to_ns(ticks, queue->period_ns) < span->submit_ns;
}

/* Two raw stamps cannot tell the length of a span that lasts half a wrap, or in which the counter was reset. */
static void check_reach(gpulap_open_span *open, uint64_t ticks)
{
    const gpulap_queue_info *queue = open->queue;
    uint64_t elapsed_ticks = (uint64_t)queue->calibration.elapsed_ticks +
                             (uint64_t)gpulap_ticks_between(queue->calibration.ticks, ticks, queue->valid_bits);
    if (!open->has_anchor) {
        open->has_anchor = true;
        open->anchor_ticks = ticks;
        open->anchor_elapsed_ticks = elapsed_ticks;
    } else if (elapsed_ticks - open->anchor_elapsed_ticks !=
               (uint64_t)gpulap_ticks_between(open->anchor_ticks, ticks, queue->valid_bits)) {
        open->flags |= GPULAP_FLAG_IMPLAUSIBLE;
    }
}

void gpulap_open_span_stamp(gpulap_open_span *open, gpulap_reading *own, gpulap_reading reading)
{
    *own = reading;
    if (reading.timing == GPULAP_TIMED) {
        check_reach(open, reading.ticks);
    }
}

/* A derived span is untimed if its first or last child is. */
void gpulap_open_span_extend(gpulap_open_span *open, const gpulap_span *child)
{
    if (!(open->flags & GPULAP_FLAG_DERIVED) || child->timing == GPULAP_UNTIMED_SHARED ||
        child->timing == GPULAP_UNTIMED_NO_WORK || (child->path && child->path->site->kind == GPULAP_KIND_TAG)) {
        return;
    }
    gpulap_reading begin = {child->begin_ticks, child->timing};
    gpulap_reading end = {child->end_ticks, child->timing};
    if (child->timing == GPULAP_TIMED) {
        check_reach(open, end.ticks);
    }
    if (!open->has_child) {
        open->has_child = true;
        open->begin = begin;
        open->end = end;
        open->submit_ns = child->submit_ns;
        open->frame = child->frame;
    } else if (child->timing != GPULAP_TIMED) {
        open->end = end;
    } else {
        uint32_t valid_bits = open->queue->valid_bits;
        if (open->begin.timing == GPULAP_TIMED &&
            gpulap_ticks_between(open->begin.ticks, begin.ticks, valid_bits) < 0) {
            open->begin = begin;
        }
        if (open->end.timing != GPULAP_TIMED || gpulap_ticks_between(open->end.ticks, end.ticks, valid_bits) > 0) {
            open->end = end;
        }
    }
    open->flags |= child->flags & (GPULAP_FLAG_IMPLAUSIBLE | GPULAP_FLAG_CLOCK_UNALIGNED | GPULAP_FLAG_UNDER_DEBUGGER);
}

void gpulap_span_write(gpulap_session *session, gpulap_open_span *parent, const gpulap_site *site, gpulap_span *span,
                       bool is_hidden)
{
    /* A parent that was cut off by the end can still finish afterwards. */
    if (session->stream.ended) {
        return;
    }
    span->size = sizeof *span;
    span->submit_ns = gpulap_whole_microseconds(span->submit_ns);
    if (span->timing != GPULAP_TIMED) {
        span->flags &= GPULAP_FLAG_SHARES_GROUP;
    } else if (starts_before_submit(span)) {
        span->flags |= GPULAP_FLAG_CLOCK_UNALIGNED;
    }
    if (parent) {
        gpulap_open_span_extend(parent, span);
    }
    if (is_hidden) {
        return;
    }
    if (parent && !parent->is_hidden) {
        parent->link = parent->link ? parent->link : gpulap_paths_take_link(&session->paths);
        span->parent_link = parent->link;
    }
    session->stream.names_dropped += site->is_stand_in || (parent && !span->path->parent);
    if (session->ring) {
        gpulap_ring_see_span(session->ring, site, span);
    }
    gpulap_writer_span(session->writer, span);
    if (session->on_span) {
        span->stream = &session->stream;
        gpulap_span_compute(span);
        session->on_span(session->user, span);
    }
    gpulap_paths_free_link(&session->paths, span->link);
}

gpulap_span gpulap_open_span_describe(const gpulap_open_span *open)
{
    gpulap_span span = {
        .queue = open->queue,
        .path = &open->path->info,
        .workload = &open->workload,
        .flags = open->flags,
        .link = open->link,
        .frame = open->frame,
        .submit_ns = open->submit_ns,
    };
    if (!(open->flags & GPULAP_FLAG_DERIVED) || open->has_child) {
        span.timing = gpulap_span_judge(open->queue, open->begin, open->end);
        span.begin_ticks = open->begin.ticks;
        span.end_ticks = open->end.ticks;
    } else if (!open->queue) {
        span.timing = GPULAP_UNTIMED_NOT_RUN;
    } else {
        span.timing = open->flags & GPULAP_FLAG_SHARES_GROUP ? GPULAP_UNTIMED_SHARED : GPULAP_UNTIMED_NO_WORK;
    }
    return span;
}

void gpulap_open_span_lose(gpulap_open_span *open, gpulap_timing reason)
{
    open->end = (gpulap_reading){.timing = reason};
    if (open->flags & GPULAP_FLAG_DERIVED && !open->has_child) {
        open->begin = open->end;
        open->has_child = true;
    }
}

static void set_amount(gpulap_workload *workload, gpulap_amount amount, uint64_t value)
{
    if (value) {
        workload->amounts[amount] = value;
        workload->unknown &= ~((uint64_t)1 << amount);
    }
}

void gpulap_open_span_set_amounts(gpulap_open_span *open, const gpulap_user_amounts *amounts)
{
    set_amount(&open->workload, GPULAP_AMOUNT_BYTES, amounts->bytes);
    set_amount(&open->workload, GPULAP_AMOUNT_ITEMS, amounts->items);
    set_amount(&open->workload, GPULAP_AMOUNT_FLOPS, amounts->flops);
}
