/* Tags and named marks, which have no duration: the steps from one tag to the next, and the marks' counts. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/ticks.h"

#include <stdlib.h>

/* Tags with names of their own can follow each other in any order. */
#define MAX_STEPS 16384

typedef struct gpulap_step_state {
    const gpulap_queue_info *queue;
    const gpulap_site_info *from;
    const gpulap_site_info *to;
    int64_t ticks;
    uint64_t out_of_order;
    gpulap_histogram durations_ns;
} step_state;

static bool add_step(gpulap_analysis *analysis, const gpulap_span *span, const gpulap_site_info *from, int64_t ticks)
{
    const gpulap_site_info *to = span->path->site;
    uint64_t hash = gpulap_key_join(span->queue->index, (uint64_t)from->index << 32 | to->index);
    uint32_t index = gpulap_index_map_get(&analysis->step_by_hash, hash);
    if (index == GPULAP_NO_INDEX) {
        if (analysis->step_count == MAX_STEPS) {
            analysis->steps_dropped++;
            return true;
        }
        if (!GPULAP_RESERVE(analysis->steps, analysis->step_capacity, analysis->step_count + 1) ||
            gpulap_index_map_add(&analysis->step_by_hash, hash, analysis->step_count) == GPULAP_NO_INDEX) {
            return false;
        }
        index = analysis->step_count++;
        analysis->steps[index] = (step_state){.queue = span->queue, .from = from, .to = to};
    }
    step_state *step = &analysis->steps[index];
    if (ticks < 0) {
        step->out_of_order++;
        return true;
    }
    gpulap_add_time(&step->ticks, ticks);
    return gpulap_histogram_add(&step->durations_ns, (uint64_t)gpulap_ticks_to_ns(ticks, span->queue->period_ns));
}

bool gpulap_instants_add_tag(gpulap_analysis *analysis, gpulap_queue_state *queue, const gpulap_span *span,
                             const gpulap_placed_span *placed)
{
    const gpulap_site_info *from = queue->last_tag;
    int64_t ticks = placed->ticks.begin - queue->last_tag_ticks;
    queue->last_tag = placed->is_counted ? span->path->site : NULL;
    queue->last_tag_ticks = placed->ticks.begin;
    return !from || !placed->is_counted || add_step(analysis, span, from, ticks);
}

bool gpulap_instants_add_mark(gpulap_analysis *analysis, const gpulap_mark *mark)
{
    bool is_library = gpulap_is_library(mark->stream);
    uint64_t hash = gpulap_key_join(gpulap_site_key(mark->site), is_library);
    uint32_t index = GPULAP_RESERVE(analysis->marks, analysis->mark_capacity, analysis->mark_count + 1)
                         ? gpulap_index_map_add(&analysis->mark_by_hash, hash, analysis->mark_count)
                         : GPULAP_NO_INDEX;
    if (index == GPULAP_NO_INDEX) {
        return false;
    }
    if (index == analysis->mark_count) {
        analysis->marks[analysis->mark_count++] = (gpulap_mark_count){.site = mark->site, .is_library = is_library};
    }
    analysis->marks[index].count++;
    return true;
}

void gpulap_instants_free(gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->step_count; i++) {
        gpulap_histogram_free(&analysis->steps[i].durations_ns);
    }
    free(analysis->steps);
    free(analysis->marks);
    gpulap_index_map_free(&analysis->step_by_hash);
    gpulap_index_map_free(&analysis->mark_by_hash);
}

typedef struct step_sums {
    double total_ns;
    gpulap_histogram durations_ns;
} step_sums;

/* Steps between the same two tags, on any queue of one device, are one. */
static bool merge_step(gpulap_summary *summary, gpulap_index_map *by_key, step_sums *sums, const step_state *state)
{
    uint32_t device = summary->queues[state->queue->index].device;
    uint64_t key = gpulap_key_join(gpulap_key_join(gpulap_site_key(state->from), gpulap_site_key(state->to)), device);
    uint32_t index = gpulap_index_map_add(by_key, key, summary->tag_step_count);
    if (index == GPULAP_NO_INDEX) {
        return false;
    }
    if (index == summary->tag_step_count) {
        summary->tag_steps[summary->tag_step_count++] =
            (gpulap_tag_step){.from = state->from, .to = state->to, .device = device};
    }
    summary->tag_steps[index].out_of_order += state->out_of_order;
    sums[index].total_ns += (double)state->ticks * state->queue->period_ns;
    return gpulap_histogram_merge(&sums[index].durations_ns, &state->durations_ns);
}

bool gpulap_summarize_instants(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    summary->marks = analysis->marks;
    summary->mark_count = analysis->mark_count;
    summary->tag_steps = calloc((size_t)analysis->step_count + 1, sizeof *summary->tag_steps);
    step_sums *sums = calloc((size_t)analysis->step_count + 1, sizeof *sums);
    gpulap_index_map by_key = {0};
    bool has_memory = summary->tag_steps && sums;
    for (uint32_t i = 0; i < analysis->step_count && has_memory; i++) {
        const step_state *state = &analysis->steps[i];
        has_memory = gpulap_clock_is_wrong(state->queue) || merge_step(summary, &by_key, sums, state);
    }
    for (uint32_t i = 0; sums && summary->tag_steps && i < summary->tag_step_count; i++) {
        summary->tag_steps[i].times = gpulap_times_of(&sums[i].durations_ns, gpulap_round(sums[i].total_ns));
        gpulap_histogram_free(&sums[i].durations_ns);
    }
    gpulap_index_map_free(&by_key);
    free(sums);
    return has_memory;
}
