/* Files each span under its cell, and keeps what does not depend on its times. */
#include "analysis/state.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

/* Workloads can differ in every span. Past these limits, a span stays in its path's unsplit cell. */
#define MAX_WORKLOADS_PER_PATH 256
#define MAX_SPLIT_CELLS 65536
/* Later ones keep fewer durations exactly. */
#define MAX_ROOMY_CELLS 16384

static gpulap_cell *create_cell(gpulap_analysis *analysis, const gpulap_span *span, uint64_t hash)
{
    gpulap_cell *cell = calloc(1, sizeof *cell);
    if (!cell || !GPULAP_RESERVE(analysis->cells, analysis->cell_capacity, analysis->cell_count + 1) ||
        gpulap_index_map_add(&analysis->cell_by_hash, hash, analysis->cell_count) == GPULAP_NO_INDEX) {
        free(cell);
        return NULL;
    }
    cell->path = span->path;
    cell->durations_ns.is_lean = analysis->cell_count >= MAX_ROOMY_CELLS;
    cell->queue = span->queue;
    cell->stream = span->stream;
    analysis->cells[analysis->cell_count++] = cell;
    return cell;
}

static uint64_t cell_hash(const gpulap_span *span)
{
    return gpulap_pair_key(span->path->index, span->queue ? span->queue->index : GPULAP_NO_INDEX);
}

static gpulap_cell *unsplit_cell(gpulap_analysis *analysis, const gpulap_span *span)
{
    if (!GPULAP_RESERVE(analysis->recent_cells, analysis->recent_cell_capacity, (size_t)span->path->index + 1)) {
        return NULL;
    }
    gpulap_cell **recent = &analysis->recent_cells[span->path->index];
    if (!*recent || (*recent)->queue != span->queue) {
        uint64_t hash = cell_hash(span);
        uint32_t index = gpulap_index_map_get(&analysis->cell_by_hash, hash);
        *recent = index == GPULAP_NO_INDEX ? create_cell(analysis, span, hash) : analysis->cells[index];
    }
    return *recent;
}

static gpulap_cell *split_cell(gpulap_analysis *analysis, const gpulap_span *span, gpulap_cell *unsplit)
{
    uint64_t hash = gpulap_workload_key(span->workload, cell_hash(span));
    uint32_t index = gpulap_index_map_get(&analysis->cell_by_hash, hash);
    if (index != GPULAP_NO_INDEX) {
        return analysis->cells[index];
    }
    if (unsplit->workload_count == MAX_WORKLOADS_PER_PATH || analysis->split_cell_count == MAX_SPLIT_CELLS) {
        return unsplit;
    }
    gpulap_cell *cell = create_cell(analysis, span, hash);
    if (cell) {
        cell->is_split = true;
        unsplit->workload_count++;
        analysis->split_cell_count++;
    }
    return cell;
}

static bool count_workload(gpulap_cell *cell, const gpulap_workload *workload)
{
    if (!cell->counts.requested) {
        cell->first_workload = *workload;
    }
    cell->latest_is_other = memcmp(&cell->first_workload, workload, sizeof *workload) != 0;
    if (!cell->latest_is_other) {
        return true;
    }
    if (!cell->others && !(cell->others = calloc(1, sizeof *cell->others))) {
        return false;
    }
    cell->others->count++;
    gpulap_workload_add(&cell->others->sum, workload);
    return true;
}

/* GPULAP_NO_INDEX without memory. */
static uint32_t member_place(gpulap_analysis *analysis, gpulap_cell *cell, const gpulap_path_info *path)
{
    uint64_t key = gpulap_key_join(gpulap_key_join(0, (uintptr_t)cell), path->index);
    uint32_t place = GPULAP_RESERVE(cell->members, cell->member_capacity, cell->member_count + 1)
                         ? gpulap_index_map_add(&analysis->member_places, key, cell->member_count)
                         : GPULAP_NO_INDEX;
    if (place == cell->member_count) {
        cell->members[cell->member_count++].path = path;
    }
    return place;
}

static bool count_members(gpulap_analysis *analysis, gpulap_cell *cell, const gpulap_span *span)
{
    for (uint32_t i = 0; i < span->member_count; i++) {
        const gpulap_member *member = &span->members[i];
        /* A group nearly always lists the same members in the same order. */
        bool is_usual = i < cell->member_count && cell->members[i].path == member->path;
        uint32_t place = is_usual ? i : member_place(analysis, cell, member->path);
        if (place == GPULAP_NO_INDEX) {
            return false;
        }
        cell->members[place].count += member->count;
    }
    return true;
}

gpulap_cell *gpulap_cell_count_span(gpulap_analysis *analysis, const gpulap_span *span)
{
    gpulap_cell *cell = unsplit_cell(analysis, span);
    if (cell && analysis->desc.by_workload) {
        cell = split_cell(analysis, span, cell);
    }
    if (!cell || !count_members(analysis, cell, span) || !count_workload(cell, span->workload)) {
        return NULL;
    }
    gpulap_tally_add(&cell->calls, &analysis->streams[span->stream->index].whole_frames, span->frame, 1);
    cell->counts.requested++;
    if (span->timing == GPULAP_TIMED) {
        cell->counts.timed++;
        cell->flags |= span->flags;
    } else {
        cell->counts.untimed[gpulap_reason_index(span->timing)]++;
        cell->flags |= span->timing == GPULAP_UNTIMED_SHARED ? GPULAP_FLAG_SHARES_GROUP : 0;
    }
    return cell;
}

void gpulap_cells_free(gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        gpulap_histogram_free(&analysis->cells[i]->durations_ns);
        free(analysis->cells[i]->members);
        free(analysis->cells[i]->others);
        free(analysis->cells[i]->sampling);
        free(analysis->cells[i]);
    }
    free(analysis->cells);
    free(analysis->recent_cells);
    gpulap_index_map_free(&analysis->cell_by_hash);
    gpulap_index_map_free(&analysis->member_places);
}
