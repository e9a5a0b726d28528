#include "analysis/links.h"

#include "capture/array.h"

#include <stdlib.h>

/* A parent that has yet to come. */
typedef struct gpulap_awaited {
    uint64_t id;
    gpulap_family children;
    struct gpulap_awaited *next_spare;
} awaited;

typedef struct gpulap_stream_links {
    awaited **parents; /* by link */
    uint32_t capacity;
    uint64_t gaps;
} stream_links;

static awaited *await_parent(gpulap_links *links, stream_links *stream, uint32_t link)
{
    if (!GPULAP_RESERVE(stream->parents, stream->capacity, (size_t)link + 1)) {
        return NULL;
    }
    if (!stream->parents[link]) {
        awaited *parent = links->spares ? links->spares : calloc(1, sizeof *parent);
        if (!parent) {
            return NULL;
        }
        links->spares = parent->next_spare;
        parent->id = ++links->last_id;
        gpulap_family_clear(&parent->children);
        stream->parents[link] = parent;
    }
    return stream->parents[link];
}

static awaited *take_parent(stream_links *stream, uint32_t link)
{
    awaited *parent = link < stream->capacity ? stream->parents[link] : NULL;
    if (parent) {
        stream->parents[link] = NULL;
    }
    return parent;
}

static void retire(gpulap_links *links, awaited *parent)
{
    if (parent) {
        parent->next_spare = links->spares;
        links->spares = parent;
    }
}

static void forget_parents(gpulap_links *links, stream_links *stream)
{
    for (uint32_t link = 0; link < stream->capacity; link++) {
        retire(links, take_parent(stream, link));
    }
}

uint64_t gpulap_links_identify(gpulap_links *links, const gpulap_span *span)
{
    if (!GPULAP_RESERVE(links->streams, links->stream_capacity, (size_t)span->stream->index + 1)) {
        return 0;
    }
    stream_links *stream = &links->streams[span->stream->index];
    if (stream->gaps != span->stream->gaps) {
        stream->gaps = span->stream->gaps;
        forget_parents(links, stream);
    }
    const awaited *self = span->link < stream->capacity ? stream->parents[span->link] : NULL;
    return self ? self->id : ++links->last_id;
}

bool gpulap_links_follow(gpulap_links *links, const gpulap_span *span, uint32_t *found_flags, uint64_t *parent_id)
{
    stream_links *stream = &links->streams[span->stream->index];
    gpulap_placed_span placed = gpulap_span_place(span, found_flags);
    awaited *self = take_parent(stream, span->link);
    if (self && placed.is_counted) {
        gpulap_family_judge(&self->children, &placed);
    }
    *found_flags |= span->timing == GPULAP_TIMED && !placed.is_counted ? GPULAP_FLAG_IMPLAUSIBLE : 0;
    awaited *parent = span->parent_link ? await_parent(links, stream, span->parent_link) : NULL;
    *parent_id = parent ? parent->id : 0;
    bool has_memory = parent || !span->parent_link;
    if (parent) {
        has_memory = placed.is_counted
                         ? gpulap_family_add(&parent->children, &placed)
                         : !self || !self->children.queue || gpulap_family_merge(&parent->children, &self->children);
    }
    retire(links, self);
    return has_memory;
}

void gpulap_links_free(gpulap_links *links)
{
    for (uint32_t i = 0; i < links->stream_capacity; i++) {
        forget_parents(links, &links->streams[i]);
        free(links->streams[i].parents);
    }
    while (links->spares) {
        awaited *spare = links->spares;
        links->spares = spare->next_spare;
        gpulap_cover_free(&spare->children.cover);
        free(spare);
    }
    free(links->streams);
    *links = (gpulap_links){0};
}
