/* Decides which rows there are, and which cells make up each. */
#include "analysis/state.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

typedef struct assignment {
    uint32_t row;
    uint32_t cell;
    uint32_t stream;
} assignment;

typedef struct builder {
    gpulap_summary *summary;
    const gpulap_analysis *analysis;
    gpulap_index_map row_by_key;
    gpulap_index_map parent_keys; /* of the paths that have children */
    assignment *assignments;
    uint32_t assignment_count;
} builder;

/* Work that was never submitted goes with the first GPU of its stream, or of the capture. */
static uint32_t device_of(gpulap_summary *summary, const gpulap_cell *cell)
{
    if (cell->queue) {
        return summary->queues[cell->queue->index].device;
    }
    uint32_t queue = summary->first_queues[cell->stream->index][cell->path->site->kind == GPULAP_KIND_CPU];
    if (queue != GPULAP_NO_INDEX) {
        return summary->queues[queue].device;
    }
    if (summary->gpu_count) {
        return 0;
    }
    summary->device_count += !summary->device_count || summary->devices[summary->device_count - 1].info;
    return summary->device_count - 1;
}

static uint64_t key_of(const builder *build, const gpulap_path_info *path)
{
    return build->summary->is_flat ? gpulap_flat_key(path->site) : gpulap_path_key(path);
}

/* In the section of `neighbour`. */
static uint32_t find_row(const builder *build, uint64_t key, const gpulap_row *neighbour)
{
    return gpulap_index_map_get(&build->row_by_key, gpulap_key_join(key, gpulap_row_section(neighbour)));
}

/* Finds the row that has the key and section of `wanted`, or adds `wanted`. */
static uint32_t intern_row(builder *build, const gpulap_row *wanted)
{
    gpulap_summary *summary = build->summary;
    if (!GPULAP_RESERVE(summary->rows, summary->row_capacity, summary->row_count + 1)) {
        return GPULAP_NO_INDEX;
    }
    uint32_t index = gpulap_index_map_add(&build->row_by_key, gpulap_key_join(wanted->key, gpulap_row_section(wanted)),
                                          summary->row_count);
    if (index == summary->row_count) {
        gpulap_row *row = &summary->rows[summary->row_count++];
        *row = *wanted;
        row->site_key = gpulap_site_key(row->site);
        row->depth = row->parent == GPULAP_NO_INDEX ? 0 : summary->rows[row->parent].depth + 1;
        row->shared_with = GPULAP_NO_INDEX;
    }
    return index;
}

/* Gives every path around `path` a row, outermost first, and puts the innermost in `row->parent`. */
static bool intern_ancestors(builder *build, const gpulap_path_info *path, gpulap_row *row)
{
    const gpulap_path_info *known = build->summary->is_flat ? NULL : path->parent;
    row->parent = GPULAP_NO_INDEX;
    while (known && (row->parent = find_row(build, key_of(build, known), row)) == GPULAP_NO_INDEX) {
        known = known->parent;
    }
    while (!build->summary->is_flat && known != path->parent) {
        const gpulap_path_info *next = path->parent;
        while (next->parent != known) {
            next = next->parent;
        }
        const gpulap_row outer = {.key = key_of(build, next),
                                  .site = next->site,
                                  .device = row->device,
                                  .is_library = row->is_library,
                                  .parent = row->parent};
        row->parent = intern_row(build, &outer);
        if (row->parent == GPULAP_NO_INDEX) {
            return false;
        }
        known = next;
    }
    return true;
}

static bool assign_cell(builder *build, uint32_t index)
{
    const gpulap_cell *cell = build->analysis->cells[index];
    gpulap_row row = {.key = key_of(build, cell->path),
                      .site = cell->path->site,
                      .device = device_of(build->summary, cell),
                      .is_library = gpulap_is_library(cell->stream)};
    if (build->summary->desc.by_workload && gpulap_index_map_get(&build->parent_keys, row.key) == GPULAP_NO_INDEX) {
        row.key = cell->is_split ? gpulap_workload_key(&cell->first_workload, row.key) : row.key;
        row.is_other_workload = !cell->is_split;
    }
    uint32_t row_index = intern_ancestors(build, cell->path, &row) ? intern_row(build, &row) : GPULAP_NO_INDEX;
    build->assignments[build->assignment_count++] = (assignment){row_index, index, cell->stream->index};
    build->summary->cell_rows[index] = row_index;
    return row_index != GPULAP_NO_INDEX;
}

static bool find_parent_keys(builder *build)
{
    for (uint32_t i = 0; i < build->analysis->cell_count; i++) {
        for (const gpulap_path_info *path = build->analysis->cells[i]->path->parent; path; path = path->parent) {
            uint32_t known_count = build->parent_keys.count;
            if (gpulap_index_map_add(&build->parent_keys, key_of(build, path), 0) == GPULAP_NO_INDEX) {
                return false;
            }
            if (build->parent_keys.count == known_count && !build->summary->is_flat) {
                break;
            }
        }
    }
    return true;
}

/* Where a module saw the same batches, its submit rows stand for the library's. */
static bool has_row(const gpulap_summary *summary, const gpulap_cell *cell)
{
    bool is_seen_twice = cell->queue && summary->queues[cell->queue->index].is_seen_twice;
    return cell->counts.requested && !(is_seen_twice && cell->path->site->kind == GPULAP_KIND_SUBMIT);
}

static bool assign_cells(builder *build)
{
    if (build->summary->desc.by_workload && !find_parent_keys(build)) {
        return false;
    }
    for (uint32_t i = 0; i < build->analysis->cell_count; i++) {
        build->summary->cell_rows[i] = GPULAP_NO_INDEX;
        if (has_row(build->summary, build->analysis->cells[i]) && !assign_cell(build, i)) {
            return false;
        }
    }
    return true;
}

static int compare_assignments(const void *left, const void *right)
{
    const assignment *a = left;
    const assignment *b = right;
    if (a->row != b->row) {
        return GPULAP_COMPARE(a->row, b->row);
    }
    return a->stream != b->stream ? GPULAP_COMPARE(a->stream, b->stream) : GPULAP_COMPARE(a->cell, b->cell);
}

static bool compute_rows(builder *build)
{
    qsort(build->assignments, build->assignment_count, sizeof *build->assignments, compare_assignments);
    const gpulap_cell **cells = calloc((size_t)build->assignment_count + 1, sizeof(gpulap_cell *));
    bool has_memory = cells != NULL;
    uint32_t next = 0;
    for (uint32_t i = 0; i < build->summary->row_count && has_memory; i++) {
        uint32_t cell_count = 0;
        for (; next < build->assignment_count && build->assignments[next].row == i; next++) {
            cells[cell_count++] = build->analysis->cells[build->assignments[next].cell];
        }
        has_memory =
            gpulap_row_compute(&build->summary->rows[i], build->analysis, cells, cell_count, build->summary->is_flat);
    }
    free(cells);
    return has_memory;
}

/* Children have larger indices than their parents, so going backwards finishes each row before its parent. */
static void weigh_rows(gpulap_summary *summary)
{
    for (uint32_t i = summary->row_count; i-- > 0;) {
        gpulap_row *row = &summary->rows[i];
        int64_t device_busy_ns = summary->devices[row->device].whole_ns[row->is_library];
        const gpulap_load *load = &summary->devices[row->device].load;
        if (row->site->kind == GPULAP_KIND_SUBMIT && load->is_sampled) {
            device_busy_ns = load->estimated_busy.value_ns;
        }
        if (row->flags & GPULAP_FLAG_DERIVED && !row->is_sampled) {
            row->busy_ns = gpulap_min(row->busy_ns, device_busy_ns);
        }
        row->share = row->is_unranked ? -1 : gpulap_ratio(row->busy_ns, device_busy_ns);
        if (row->is_sampled) {
            gpulap_row_estimate_share(row, &summary->devices[row->device], row->weight_ns);
        } else if (!row->is_unranked && row->busy_ns >= 0) {
            row->weight_ns = row->counts.excluded ? gpulap_max(row->weight_ns, row->busy_ns) : row->busy_ns;
        }
        if (row->site->kind == GPULAP_KIND_CPU && row->total_ns >= 0) {
            row->weight_ns = row->total_ns;
        }
        if (row->parent != GPULAP_NO_INDEX) {
            gpulap_add_time(&summary->rows[row->parent].weight_ns, row->weight_ns);
        }
    }
}

static bool find_namesakes(gpulap_summary *summary)
{
    gpulap_index_map first_by_name = {0};
    bool has_memory = true;
    /* The first pass marks the first row of each name that has other code too, and the second marks the rest. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < summary->row_count && has_memory; i++) {
            gpulap_row *row = &summary->rows[i];
            const gpulap_site_info *site = row->site;
            uint64_t name = gpulap_site_key(
                &(gpulap_site_info){.name = site->name, .api = site->api, .kind = site->kind, .full_name = ""});
            name = gpulap_key_join(name, row->is_library);
            uint32_t first = gpulap_index_map_add(&first_by_name, name, i);
            has_memory = first != GPULAP_NO_INDEX;
            if (has_memory) {
                summary->rows[first].has_namesake |= summary->rows[first].site_key != row->site_key;
                row->has_namesake = summary->rows[first].has_namesake;
            }
        }
    }
    gpulap_index_map_free(&first_by_name);
    return has_memory;
}

/* A member's path holds the labels that cut through its group, after those that are around the whole group. */
static void find_shared_groups(const builder *build)
{
    gpulap_row *rows = build->summary->rows;
    for (uint32_t i = 0; i < build->assignment_count; i++) {
        uint32_t group = build->assignments[i].row;
        const gpulap_cell *cell = build->analysis->cells[build->assignments[i].cell];
        for (uint32_t member = 0; member < cell->member_count; member++) {
            const gpulap_path_info *path = cell->members[member].path->parent;
            for (; path && !gpulap_path_holds(path, cell->path); path = path->parent) {
                uint32_t index = find_row(build, key_of(build, path), &rows[group]);
                gpulap_row *label = index == GPULAP_NO_INDEX ? NULL : &rows[index];
                if (label && (label->shared_with == GPULAP_NO_INDEX ||
                              rows[label->shared_with].weight_ns < rows[group].weight_ns)) {
                    label->shared_with = group;
                }
            }
        }
    }
}

static void survey_sections(gpulap_summary *summary)
{
    for (uint32_t i = summary->row_count; i-- > 0;) {
        gpulap_device_summary *device = &summary->devices[summary->rows[i].device];
        summary->rows[i].next_on_device = device->first_row;
        device->first_row = i;
    }
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        gpulap_device_summary *device = &summary->devices[row->device];
        const char **api = &device->apis[row->is_library];
        /* The library's parents belong to no API. */
        if (!*api || !**api) {
            *api = row->site->api;
        }
        device->has_several_apis[row->is_library] |= *row->site->api && strcmp(*api, row->site->api) != 0;
        if (!row->is_library || !device->second_sighting) {
            gpulap_launches_add(&summary->launches, &row->launches);
        }
    }
}

bool gpulap_summarize_rows(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    builder build = {.summary = summary, .analysis = analysis};
    build.assignments = calloc((size_t)analysis->cell_count + 1, sizeof *build.assignments);
    summary->cell_rows = calloc((size_t)analysis->cell_count + 1, sizeof *summary->cell_rows);
    bool has_memory = build.assignments && summary->cell_rows && assign_cells(&build) && compute_rows(&build) &&
                      find_namesakes(summary);
    if (has_memory) {
        weigh_rows(summary);
        find_shared_groups(&build);
        survey_sections(summary);
    }
    free(build.assignments);
    gpulap_index_map_free(&build.row_by_key);
    gpulap_index_map_free(&build.parent_keys);
    return has_memory;
}
