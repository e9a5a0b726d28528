/* Sets spans against their children and siblings: self time, overlap, and parents that cannot be right. */
#include "analysis/state.h"

#include "capture/array.h"

#include <stdlib.h>

#define FAMILY_STRETCHES 4096

static int64_t length_of(gpulap_interval interval)
{
    return interval.end - interval.begin;
}

static uint32_t recent_count(const gpulap_siblings *siblings)
{
    return siblings->count < GPULAP_RECENT_SIBLINGS ? (uint32_t)siblings->count : GPULAP_RECENT_SIBLINGS;
}

static void flag_if_overlapping(const gpulap_sibling *a, const gpulap_sibling *b)
{
    if (gpulap_max(a->ticks.begin, b->ticks.begin) < gpulap_min(a->ticks.end, b->ticks.end)) {
        a->cell->flags |= GPULAP_FLAG_OVERLAPPED;
        b->cell->flags |= GPULAP_FLAG_OVERLAPPED;
    }
}

static void remember(gpulap_siblings *siblings, const gpulap_sibling *added)
{
    bool is_first = !siblings->count;
    if (is_first || added->ticks.begin < siblings->earliest.ticks.begin) {
        siblings->earliest = *added;
    }
    if (is_first || added->ticks.end > siblings->latest.ticks.end) {
        siblings->latest = *added;
    }
    if (is_first || length_of(added->ticks) > length_of(siblings->longest.ticks)) {
        siblings->longest = *added;
    }
    siblings->recent[siblings->count++ % GPULAP_RECENT_SIBLINGS] = *added;
}

static void add_sibling(gpulap_siblings *siblings, const gpulap_placed_span *placed)
{
    const gpulap_sibling added = {placed->ticks, placed->cell};
    /* A label that shares a group lies over that group by definition, which is not concurrent work. */
    if (placed->span->flags & GPULAP_FLAG_SHARES_GROUP) {
        remember(siblings, &added);
        return;
    }
    if (siblings->count && added.ticks.begin < siblings->latest.ticks.end) {
        flag_if_overlapping(&added, &siblings->latest);
        for (uint32_t i = 0; i < recent_count(siblings); i++) {
            flag_if_overlapping(&added, &siblings->recent[i]);
        }
    }
    remember(siblings, &added);
}

static bool flag_if_outside(const gpulap_sibling *child, gpulap_interval parent)
{
    bool is_outside = child->ticks.begin < parent.begin || child->ticks.end > parent.end;
    child->cell->flags |= is_outside ? GPULAP_FLAG_OUTSIDE_PARENT : 0;
    return is_outside;
}

static void flag_children_outside(const gpulap_siblings *children, gpulap_interval parent)
{
    bool begins_early = flag_if_outside(&children->earliest, parent);
    bool ends_late = flag_if_outside(&children->latest, parent);
    if (begins_early || ends_late) {
        flag_if_outside(&children->longest, parent);
        for (uint32_t i = 0; i < recent_count(children); i++) {
            flag_if_outside(&children->recent[i], parent);
        }
    }
}

static void compare_with_children(gpulap_placed_span *parent, const gpulap_family *children)
{
    if (children->spans_queues || children->queue != parent->span->queue) {
        parent->self_ticks = -1;
        return;
    }
    /* The host leaves a CPU scope long before the GPU runs its work. */
    if (parent->span->path->site->kind == GPULAP_KIND_CPU &&
        children->siblings.longest.cell->path->site->kind != GPULAP_KIND_CPU) {
        return;
    }
    flag_children_outside(&children->siblings, parent->ticks);
    if (length_of(children->siblings.longest.ticks) > length_of(parent->ticks)) {
        parent->is_counted = false;
        parent->cell->shorter_than_child++;
        return;
    }
    parent->self_ticks -= gpulap_cover_within(&children->cover, parent->ticks);
    if (parent->span->flags & GPULAP_FLAG_DERIVED) {
        parent->idle_ticks = gpulap_min(parent->self_ticks + children->idle_ticks, length_of(parent->ticks));
    }
}

static gpulap_family *family_of_parent(gpulap_analysis *analysis, const gpulap_span *span,
                                       const gpulap_queue_info *queue)
{
    gpulap_stream_state *stream = &analysis->streams[span->stream->index];
    if (!GPULAP_RESERVE(stream->families, stream->family_capacity, (size_t)span->parent_link + 1)) {
        return NULL;
    }
    gpulap_family *family = stream->families[span->parent_link];
    if (!family) {
        family = analysis->spare_families ? analysis->spare_families : calloc(1, sizeof *family);
        if (!family) {
            return NULL;
        }
        analysis->spare_families = family->next_spare;
        stream->families[span->parent_link] = family;
        family->queue = queue;
        family->cover.limit = FAMILY_STRETCHES;
    }
    family->spans_queues |= family->queue != queue;
    return family;
}

static void retire(gpulap_analysis *analysis, gpulap_family *family)
{
    gpulap_cover_clear(&family->cover);
    family->spans_queues = false;
    family->idle_ticks = 0;
    family->siblings.count = 0;
    family->next_spare = analysis->spare_families;
    analysis->spare_families = family;
}

static bool join_siblings(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_placed_span *placed)
{
    const gpulap_span *span = placed->span;
    if (!span->parent_link) {
        gpulap_kind kind = span->path->site->kind;
        if (kind != GPULAP_KIND_CPU) {
            add_sibling(kind == GPULAP_KIND_SUBMIT ? &queue->submits : &queue->roots, placed);
        }
        return true;
    }
    gpulap_family *family = family_of_parent(analysis, span, span->queue);
    if (!family) {
        return false;
    }
    if (family->spans_queues) {
        return true;
    }
    add_sibling(&family->siblings, placed);
    gpulap_add_time(&family->idle_ticks, placed->idle_ticks);
    return gpulap_cover_add(&family->cover, placed->ticks);
}

/* The children of a span without a time of its own stand in for it under its parent. */
static bool pass_on_children(gpulap_analysis *analysis, const gpulap_span *span, const gpulap_family *children)
{
    gpulap_family *family = family_of_parent(analysis, span, children->queue);
    if (!family) {
        return false;
    }
    family->spans_queues |= children->spans_queues;
    if (family->spans_queues) {
        return true;
    }
    remember(&family->siblings, &children->siblings.earliest);
    remember(&family->siblings, &children->siblings.longest);
    remember(&family->siblings, &children->siblings.latest);
    gpulap_add_time(&family->idle_ticks, children->idle_ticks);
    return gpulap_cover_merge(&family->cover, &children->cover);
}

bool gpulap_nest(gpulap_analysis *analysis, gpulap_queue_state *queue, gpulap_placed_span *placed)
{
    const gpulap_span *span = placed->span;
    gpulap_stream_state *stream = &analysis->streams[span->stream->index];
    gpulap_family *children = span->link < stream->family_capacity ? stream->families[span->link] : NULL;
    if (!children) {
        return !placed->is_counted || join_siblings(analysis, queue, placed);
    }
    stream->families[span->link] = NULL;
    if (placed->is_counted) {
        compare_with_children(placed, children);
    }
    bool has_memory = placed->is_counted ? join_siblings(analysis, queue, placed)
                                         : !span->parent_link || pass_on_children(analysis, span, children);
    retire(analysis, children);
    return has_memory;
}

void gpulap_families_free(gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->stream_capacity; i++) {
        gpulap_stream_state *stream = &analysis->streams[i];
        for (uint32_t link = 0; link < stream->family_capacity; link++) {
            if (stream->families[link]) {
                retire(analysis, stream->families[link]);
            }
        }
        free(stream->families);
    }
    while (analysis->spare_families) {
        gpulap_family *family = analysis->spare_families;
        analysis->spare_families = family->next_spare;
        gpulap_cover_free(&family->cover);
        free(family);
    }
}
