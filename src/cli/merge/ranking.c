#include "cli/merge/ranking.h"

#include "analysis/keys.h"
#include "capture/array.h"
#include "export/fields.h"

#include <stdlib.h>
#include <string.h>

static uint32_t intern_path(gpulap_ranking *ranking, const gpulap_summary *summary, const gpulap_row *row)
{
    if (!GPULAP_RESERVE(ranking->paths, ranking->path_capacity, (size_t)ranking->path_count + 1)) {
        return GPULAP_NO_INDEX;
    }
    uint32_t index =
        gpulap_index_map_add(&ranking->path_by_key, gpulap_key_join(row->key, row->is_library), ranking->path_count);
    if (index != ranking->path_count) {
        return index;
    }
    gpulap_text path = {0};
    gpulap_text name = {0};
    gpulap_text_add_row_path(&path, summary, row);
    gpulap_text_add_path_end(&name, gpulap_text_string(&path));
    char *kept = path.failed || name.failed ? NULL : strdup(gpulap_text_string(&name));
    gpulap_text_free(&path);
    gpulap_text_free(&name);
    ranking->paths[ranking->path_count++] =
        (gpulap_ranked_path){.name = kept, .key = row->key, .is_library = row->is_library};
    return kept ? index : GPULAP_NO_INDEX;
}

/* Submit rows hold the others' time once more, so they stand in only where there is nothing else. */
static bool is_compared(const gpulap_summary *summary, const gpulap_row *row, bool wants_submits)
{
    gpulap_kind kind = row->site->kind;
    return row->device < summary->gpu_count && kind != GPULAP_KIND_TAG &&
           (kind == GPULAP_KIND_SUBMIT) == wants_submits && !row->is_unranked && gpulap_row_total_ns(row) >= 0;
}

static bool add_rows(gpulap_ranking *ranking, gpulap_ranked_process *process, const gpulap_summary *summary,
                     bool wants_submits)
{
    gpulap_index_map row_by_path = {0};
    bool has_memory = true;
    for (uint32_t i = 0; i < summary->row_count && has_memory; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (!is_compared(summary, row, wants_submits)) {
            continue;
        }
        uint32_t path = intern_path(ranking, summary, row);
        uint32_t index = gpulap_index_map_add(&row_by_path, gpulap_key_join(0, path), process->row_count);
        has_memory = path != GPULAP_NO_INDEX && index != GPULAP_NO_INDEX &&
                     GPULAP_RESERVE(process->rows, process->row_capacity, (size_t)index + 1);
        if (has_memory) {
            process->row_count += index == process->row_count;
            process->rows[index].path = path;
            process->rows[index].depth = row->depth;
            gpulap_add_time(&process->rows[index].total_ns, gpulap_row_total_ns(row));
        }
    }
    gpulap_index_map_free(&row_by_path);
    return has_memory;
}

static bool is_partial(const gpulap_summary *summary)
{
    const uint64_t *untimed = summary->counts.untimed;
    uint64_t harmless = untimed[GPULAP_UNTIMED_NOT_RUN] + untimed[GPULAP_UNTIMED_SAMPLED_OUT] +
                        untimed[GPULAP_UNTIMED_SHARED] + untimed[GPULAP_UNTIMED_NO_WORK] +
                        untimed[GPULAP_UNTIMED_OUTSIDE_WINDOW];
    return summary->has_unknown_losses || summary->counts.excluded ||
           gpulap_counts_untimed(&summary->counts) > harmless;
}

bool gpulap_ranking_add(gpulap_ranking *ranking, const gpulap_merge_process *process, const gpulap_summary *summary)
{
    if (!summary->counts.requested) {
        return true;
    }
    if (!GPULAP_RESERVE(ranking->processes, ranking->process_capacity, (size_t)ranking->process_count + 1)) {
        return false;
    }
    gpulap_ranked_process *added = &ranking->processes[ranking->process_count++];
    *added = (gpulap_ranked_process){.merged = process,
                                     .program = strdup(summary->capture.streams[0]->program),
                                     .busy_ns = gpulap_summary_busy_ns(summary),
                                     .frames = summary->frames,
                                     .is_estimated = summary->is_sampled,
                                     .has_two_views = summary->has_work_seen_twice,
                                     .is_partial = is_partial(summary)};
    return added->program && add_rows(ranking, added, summary, false) &&
           (added->row_count || add_rows(ranking, added, summary, true));
}

static int rising(const void *a, const void *b)
{
    return GPULAP_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static bool add_total(gpulap_ranked_path *path, int64_t total_ns)
{
    if (!GPULAP_RESERVE(path->totals_ns, path->capacity, (size_t)path->process_count + 1)) {
        return false;
    }
    path->totals_ns[path->process_count++] = total_ns;
    return true;
}

/* The lower of the middle two, so that the slower of two processes is set against the faster. */
static int64_t median_of(gpulap_ranked_path *path)
{
    if (!path->process_count) {
        return GPULAP_UNKNOWN_NS;
    }
    qsort(path->totals_ns, path->process_count, sizeof *path->totals_ns, rising);
    return path->totals_ns[(path->process_count - 1) / 2];
}

static int most_excess_first(const void *left, const void *right)
{
    const gpulap_ranked_row *a = left;
    const gpulap_ranked_row *b = right;
    if (a->excess_ns != b->excess_ns) {
        return GPULAP_COMPARE(b->excess_ns, a->excess_ns);
    }
    /* A label is only as slow as what is in it. */
    if (a->excess_ns && a->depth != b->depth) {
        return GPULAP_COMPARE(b->depth, a->depth);
    }
    return a->total_ns != b->total_ns ? GPULAP_COMPARE(b->total_ns, a->total_ns) : GPULAP_COMPARE(a->path, b->path);
}

static int slowest_first(const void *left, const void *right)
{
    const gpulap_ranked_process *a = left;
    const gpulap_ranked_process *b = right;
    return a->busy_ns != b->busy_ns ? GPULAP_COMPARE(b->busy_ns, a->busy_ns) : GPULAP_COMPARE(a->merged, b->merged);
}

static void sort_rows(const gpulap_ranking *ranking, gpulap_ranked_process *process)
{
    for (uint32_t i = 0; i < process->row_count; i++) {
        gpulap_ranked_row *row = &process->rows[i];
        const gpulap_ranked_path *path = &ranking->paths[row->path];
        /* Work that most processes never do is all excess. */
        bool is_rare = 2 * path->process_count <= ranking->process_count;
        row->excess_ns = gpulap_max(row->total_ns - (is_rare ? 0 : path->median_ns), 0);
    }
    if (process->row_count) {
        qsort(process->rows, process->row_count, sizeof *process->rows, most_excess_first);
    }
}

bool gpulap_ranking_finish(gpulap_ranking *ranking)
{
    gpulap_ranked_path busy = {0};
    bool has_memory = true;
    for (uint32_t i = 0; i < ranking->process_count && has_memory; i++) {
        const gpulap_ranked_process *process = &ranking->processes[i];
        has_memory = process->busy_ns < 0 || add_total(&busy, process->busy_ns);
        for (uint32_t row = 0; row < process->row_count && has_memory; row++) {
            has_memory = add_total(&ranking->paths[process->rows[row].path], process->rows[row].total_ns);
        }
    }
    ranking->median_busy_ns = median_of(&busy);
    free(busy.totals_ns);
    for (uint32_t i = 0; i < ranking->path_count; i++) {
        ranking->paths[i].median_ns = median_of(&ranking->paths[i]);
    }
    for (uint32_t i = 0; i < ranking->process_count; i++) {
        sort_rows(ranking, &ranking->processes[i]);
    }
    if (ranking->process_count) {
        qsort(ranking->processes, ranking->process_count, sizeof *ranking->processes, slowest_first);
    }
    return has_memory;
}

void gpulap_ranking_free(gpulap_ranking *ranking)
{
    for (uint32_t i = 0; i < ranking->process_count; i++) {
        free(ranking->processes[i].program);
        free(ranking->processes[i].rows);
    }
    for (uint32_t i = 0; i < ranking->path_count; i++) {
        free(ranking->paths[i].name);
        free(ranking->paths[i].totals_ns);
    }
    free(ranking->processes);
    free(ranking->paths);
    gpulap_index_map_free(&ranking->path_by_key);
}
