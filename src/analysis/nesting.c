/* Follows the links of a capture's spans, and keeps each family until its parent comes. */
#include "analysis/state.h"

#include "capture/array.h"

#include <stdlib.h>

static gpulap_family *family_of_parent(gpulap_analysis *analysis, const gpulap_span *span)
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
        gpulap_family_clear(family);
    }
    return family;
}

static void retire(gpulap_analysis *analysis, gpulap_family *family)
{
    family->next_spare = analysis->spare_families;
    analysis->spare_families = family;
}

static bool join_siblings(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                          const gpulap_placed_span *placed)
{
    if (!span->parent_link) {
        gpulap_roots_add(&queue->roots, &queue->submits, placed);
        return true;
    }
    gpulap_family *family = family_of_parent(analysis, span);
    return family && gpulap_family_add(family, placed);
}

static bool pass_on_children(gpulap_analysis *analysis, const gpulap_span *span, const gpulap_family *children)
{
    gpulap_family *family = family_of_parent(analysis, span);
    return family && gpulap_family_merge(family, children);
}

bool gpulap_nest(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                 gpulap_placed_span *placed)
{
    gpulap_stream_state *stream = &analysis->streams[span->stream->index];
    if (span->timing != GPULAP_TIMED && span->parent_link && gpulap_hides_time(span->timing) &&
        span->path->site->kind != GPULAP_KIND_TAG) {
        gpulap_family *family = family_of_parent(analysis, span);
        if (!family) {
            return false;
        }
        family->has_untimed_child = true;
    }
    gpulap_family *children = span->link < stream->family_capacity ? stream->families[span->link] : NULL;
    if (!children) {
        return !placed->is_counted || join_siblings(analysis, queue, span, placed);
    }
    stream->families[span->link] = NULL;
    if (placed->is_counted) {
        gpulap_family_judge(children, placed);
    }
    bool has_memory = placed->is_counted ? join_siblings(analysis, queue, span, placed)
                                         : !span->parent_link || pass_on_children(analysis, span, children);
    retire(analysis, children);
    return has_memory;
}

void gpulap_families_drop(gpulap_analysis *analysis, gpulap_stream_state *stream)
{
    for (uint32_t link = 0; link < stream->family_capacity; link++) {
        if (stream->families[link]) {
            retire(analysis, stream->families[link]);
            stream->families[link] = NULL;
        }
    }
}

void gpulap_families_free(gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->stream_capacity; i++) {
        gpulap_families_drop(analysis, &analysis->streams[i]);
        free(analysis->streams[i].families);
    }
    while (analysis->spare_families) {
        gpulap_family *family = analysis->spare_families;
        analysis->spare_families = family->next_spare;
        gpulap_cover_free(&family->cover);
        free(family);
    }
}
