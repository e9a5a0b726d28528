#include "core/scopes.h"

#include "capture/ticks.h"

#include <string.h>

static const gpulap_workload no_workload;

gpulap_path *gpulap_scopes_path(gpulap_scopes *scopes, uint32_t depth, const gpulap_site *site)
{
    return gpulap_paths_find(&scopes->session->paths, depth ? scopes->open[depth - 1].path : NULL, site);
}

static gpulap_timing judge(const gpulap_queue_info *queue, gpulap_reading begin, gpulap_reading end)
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

/* A label runs from its first child's begin to its last child's end, and is untimed if either of those is. */
static void extend(const gpulap_scopes *scopes, gpulap_open_scope *label, const gpulap_span *child)
{
    if (label->type == GPULAP_SCOPE_STAMPED || child->timing == GPULAP_UNTIMED_SHARED ||
        child->timing == GPULAP_UNTIMED_NO_WORK) {
        return;
    }
    gpulap_reading begin = {child->begin_ticks, child->timing};
    gpulap_reading end = {child->end_ticks, child->timing};
    if (!label->has_child) {
        label->has_child = true;
        label->begin = begin;
        label->end = end;
        label->submit_ns = child->submit_ns;
        label->frame = child->frame;
    } else if (child->timing != GPULAP_TIMED) {
        label->end = end;
    } else {
        uint32_t valid_bits = scopes->queue->valid_bits;
        if (label->begin.timing == GPULAP_TIMED &&
            gpulap_ticks_between(label->begin.ticks, begin.ticks, valid_bits) < 0) {
            label->begin = begin;
        }
        if (label->end.timing != GPULAP_TIMED || gpulap_ticks_between(label->end.ticks, end.ticks, valid_bits) > 0) {
            label->end = end;
        }
    }
    label->flags |= child->flags & (GPULAP_FLAG_IMPLAUSIBLE | GPULAP_FLAG_CLOCK_UNALIGNED);
}

static void write_span(gpulap_scopes *scopes, uint32_t depth, const gpulap_site *site, gpulap_span *span)
{
    gpulap_session *session = scopes->session;
    span->size = sizeof *span;
    span->queue = scopes->queue;
    if (span->timing != GPULAP_TIMED) {
        span->flags &= GPULAP_FLAG_SHARES_GROUP;
    } else if (starts_before_submit(span)) {
        span->flags |= GPULAP_FLAG_CLOCK_UNALIGNED;
    }
    if (depth > 0) {
        gpulap_open_scope *parent = &scopes->open[depth - 1];
        if (!parent->link) {
            parent->link = gpulap_paths_take_link(&session->paths);
        }
        span->parent_link = parent->link;
        extend(scopes, parent, span);
    }
    session->stream.names_dropped += site->is_stand_in || (depth > 0 && !span->path->parent);
    gpulap_writer_span(session->writer, span);
}

void gpulap_scopes_write(gpulap_scopes *scopes, uint32_t depth, const gpulap_leaf *leaf)
{
    gpulap_span span = {
        .timing = judge(scopes->queue, leaf->begin, leaf->end),
        .path = &gpulap_scopes_path(scopes, depth, leaf->site)->info,
        .workload = leaf->workload,
        .members = leaf->members,
        .member_count = leaf->member_count,
        .flags = leaf->flags | scopes->flags,
        .frame = scopes->frame,
        .submit_ns = scopes->submit_ns,
        .begin_ticks = leaf->begin.ticks,
        .end_ticks = leaf->end.ticks,
    };
    write_span(scopes, depth, leaf->site, &span);
}

void gpulap_scopes_begin(gpulap_scopes *scopes, gpulap_scope_type type, const gpulap_site *site, gpulap_reading begin,
                         uint32_t flags)
{
    if (scopes->depth == sizeof scopes->open / sizeof *scopes->open) {
        gpulap_reading none = {.timing = scopes->queue ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_UNTIMED_NOT_RUN};
        /* Under no parent, whose time would otherwise be lost with it. */
        gpulap_scopes_write(scopes, 0,
                            &(gpulap_leaf){.site = site, .begin = none, .end = none, .workload = &no_workload});
        scopes->too_deep[type]++;
        return;
    }
    scopes->open[scopes->depth] = (gpulap_open_scope){
        .type = type,
        .site = site,
        .path = gpulap_scopes_path(scopes, scopes->depth, site),
        .flags = type == GPULAP_SCOPE_STAMPED ? flags | scopes->flags : GPULAP_FLAG_DERIVED,
        .begin = begin,
        .submit_ns = scopes->submit_ns,
        .frame = scopes->frame,
    };
    scopes->depth++;
}

static gpulap_span describe(const gpulap_scopes *scopes, const gpulap_open_scope *scope)
{
    gpulap_span span = {
        .path = &scope->path->info,
        .workload = &scope->workload,
        .flags = scope->flags,
        .link = scope->link,
        .frame = scope->frame,
        .submit_ns = scope->submit_ns,
    };
    if (scope->type == GPULAP_SCOPE_STAMPED || scope->has_child) {
        span.timing = judge(scopes->queue, scope->begin, scope->end);
        span.begin_ticks = scope->begin.ticks;
        span.end_ticks = scope->end.ticks;
    } else if (!scopes->queue) {
        span.timing = GPULAP_UNTIMED_NOT_RUN;
    } else {
        span.timing = scope->flags & GPULAP_FLAG_SHARES_GROUP ? GPULAP_UNTIMED_SHARED : GPULAP_UNTIMED_NO_WORK;
    }
    return span;
}

/* Writes the scope at `index`. Any that began inside it and are still open move out, to its parent. */
static void close_at(gpulap_scopes *scopes, uint32_t index)
{
    gpulap_open_scope *scope = &scopes->open[index];
    if (index > 0) {
        gpulap_workload_add(&scopes->open[index - 1].workload, &scope->workload);
    }
    for (uint32_t inner = index + 1; inner < scopes->depth; inner++) {
        gpulap_span so_far = describe(scopes, &scopes->open[inner]);
        extend(scopes, scope, &so_far);
        gpulap_workload_add(&scope->workload, so_far.workload);
    }
    gpulap_span span = describe(scopes, scope);
    write_span(scopes, index, scope->site, &span);
    gpulap_paths_free_link(&scopes->session->paths, scope->link);

    scopes->depth--;
    memmove(scope, scope + 1, (scopes->depth - index) * sizeof *scope);
    for (uint32_t moved = index; moved < scopes->depth; moved++) {
        scopes->open[moved].path = gpulap_scopes_path(scopes, moved, scopes->open[moved].site);
    }
    if (index < scopes->lowest_depth) {
        scopes->lowest_depth = index;
    }
}

uint32_t gpulap_scopes_stamped_depth(const gpulap_scopes *scopes)
{
    uint32_t depth = scopes->depth;
    while (depth > 0 && scopes->open[depth - 1].type != GPULAP_SCOPE_STAMPED) {
        depth--;
    }
    return depth;
}

void gpulap_scopes_end(gpulap_scopes *scopes, gpulap_scope_type type, gpulap_reading end, bool cuts_group)
{
    if (scopes->too_deep[type] > 0) {
        scopes->too_deep[type]--;
        return;
    }
    uint32_t depth = scopes->depth;
    while (depth > 0 && (scopes->open[depth - 1].type != type || scopes->open[depth - 1].is_ending)) {
        depth--;
    }
    if (depth == 0) {
        return;
    }
    gpulap_open_scope *scope = &scopes->open[depth - 1];
    if (cuts_group && depth <= scopes->lowest_depth) {
        scope->flags |= GPULAP_FLAG_SHARES_GROUP;
    }
    if (type == GPULAP_SCOPE_STAMPED) {
        scope->end = end;
        scope->flags |= scopes->flags;
    }
    scope->is_ending = true;
    for (depth = scopes->depth; depth > 0; depth--) {
        if (scopes->open[depth - 1].is_ending) {
            close_at(scopes, depth - 1);
        } else if (scopes->open[depth - 1].type == GPULAP_SCOPE_STAMPED) {
            break;
        }
    }
}

void gpulap_scopes_end_all(gpulap_scopes *scopes, gpulap_timing reason)
{
    while (scopes->depth > 0) {
        gpulap_open_scope *scope = &scopes->open[scopes->depth - 1];
        if (scope->type == GPULAP_SCOPE_STAMPED || reason != GPULAP_TIMED) {
            scope->end = (gpulap_reading){.timing = reason == GPULAP_TIMED ? GPULAP_UNTIMED_UNFINISHED : reason};
            if (scope->type != GPULAP_SCOPE_STAMPED && !scope->has_child) {
                scope->begin = scope->end;
                scope->has_child = true;
            }
        }
        close_at(scopes, scopes->depth - 1);
    }
    memset(scopes->too_deep, 0, sizeof scopes->too_deep);
}

void gpulap_scopes_add_work(gpulap_scopes *scopes, const gpulap_workload *workload, uint32_t owner_depth)
{
    for (uint32_t i = 0; i < scopes->depth; i++) {
        if (i >= owner_depth || scopes->open[i].is_ending) {
            scopes->open[i].flags |= GPULAP_FLAG_SHARES_GROUP;
        }
    }
    if (scopes->depth > 0) {
        gpulap_workload_add(&scopes->open[scopes->depth - 1].workload, workload);
    }
}
