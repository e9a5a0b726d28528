#include "analysis/view.h"

#include "analysis/path_text.h"
#include "capture/ticks.h"

#include <stdlib.h>
#include <strings.h>

typedef struct row_state {
    bool matches; /* itself, or through a row around it */
    bool is_kept;
    bool is_shown;
    bool has_shown_child;
    uint32_t first_child; /* in the sorted entries */
    uint32_t kept_count;  /* itself and its descendants */
} row_state;

typedef struct entry {
    const gpulap_row *row;
    uint32_t index;
    int64_t rank;
    const char *name; /* NULL unless it decides the order */
    int name_direction;
} entry;

typedef struct builder {
    gpulap_view *view;
    row_state *states;
    entry *entries;
    uint32_t entry_count;
} builder;

const char *gpulap_sort_name(gpulap_sort sort)
{
    static const char *const names[GPULAP_SORT_END] = {"share",  "total", "self", "count", "mean",
                                                       "median", "p95",   "name", "order"};
    return names[sort];
}

static bool row_matches(const gpulap_view *view, const gpulap_row *row, const char *filter, gpulap_text *path)
{
    for (uint32_t i = 0; i < row->member_count; i++) {
        if (gpulap_text_matches(row->members[i].path->site->name, filter)) {
            return true;
        }
    }
    gpulap_text_clear(path);
    gpulap_text_add_row_path(path, view->summary, row);
    return gpulap_text_matches(row->site->name, filter) ||
           (*row->site->full_name && gpulap_text_matches(row->site->full_name, filter)) ||
           gpulap_text_matches(gpulap_text_string(path), filter);
}

static bool keep_matching_rows(builder *build)
{
    const gpulap_summary *summary = build->view->summary;
    row_state *states = build->states;
    gpulap_text path = {0};
    gpulap_text filter = {0};
    gpulap_text_add_trimmed(&filter, build->view->desc.filter ? build->view->desc.filter : "");
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        states[i].matches = !filter.length || (row->parent != GPULAP_NO_INDEX && states[row->parent].matches) ||
                            row_matches(build->view, row, gpulap_text_string(&filter), &path);
    }
    for (uint32_t i = summary->row_count; i-- > 0;) {
        uint32_t parent = summary->rows[i].parent;
        states[i].is_kept = states[i].matches || states[i].kept_count;
        states[i].kept_count += states[i].is_kept;
        states[i].first_child = GPULAP_NO_INDEX;
        if (parent != GPULAP_NO_INDEX) {
            states[parent].kept_count += states[i].kept_count;
        }
    }
    bool has_memory = !path.failed && !filter.failed;
    gpulap_text_free(&filter);
    gpulap_text_free(&path);
    return has_memory;
}

#define RANKS_PER_CALL 1e6

static int64_t figure_of(const gpulap_row *row, gpulap_sort sort, bool is_per_frame)
{
    if (sort == GPULAP_SORT_COUNT) {
        return is_per_frame ? gpulap_round(row->calls_per_frame * RANKS_PER_CALL) : (int64_t)row->counts.requested;
    }
    if (row->is_unranked) {
        return 0;
    }
    switch (sort) {
    case GPULAP_SORT_TOTAL:
        return is_per_frame ? row->per_frame_ns : gpulap_max(gpulap_row_total_ns(row), row->weight_ns);
    case GPULAP_SORT_SELF:
        return row->self_ns;
    case GPULAP_SORT_MEAN:
        return row->mean_ns;
    case GPULAP_SORT_MEDIAN:
        return row->median_ns;
    case GPULAP_SORT_P95:
        return row->p95_ns;
    default:
        return row->weight_ns;
    }
}

/* The largest comes first. Work that has no time must not pass for the fastest. */
static int64_t rank_of(const gpulap_view *view, const gpulap_row *row)
{
    gpulap_sort sort = view->desc.sort;
    int64_t figure = figure_of(row, sort, view->desc.sorts_per_frame && view->summary->frames);
    if (!view->desc.is_reversed || sort == GPULAP_SORT_NAME || sort == GPULAP_SORT_ORDER) {
        return figure;
    }
    bool has_time = row->counts.timed > row->counts.excluded && row->site->kind != GPULAP_KIND_TAG;
    return figure > 0 || (figure == 0 && (has_time || sort == GPULAP_SORT_COUNT)) ? -figure : INT64_MIN;
}

static bool is_same_section(const gpulap_row *a, const gpulap_row *b)
{
    return gpulap_row_section(a) == gpulap_row_section(b);
}

static int compare_ranks(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    if (!is_same_section(a->row, b->row)) {
        return GPULAP_COMPARE(gpulap_row_section(a->row), gpulap_row_section(b->row));
    }
    int by_name = a->name ? strcasecmp(a->name, b->name) : 0;
    if (by_name) {
        return GPULAP_COMPARE(by_name, 0) * a->name_direction;
    }
    return a->rank != b->rank ? GPULAP_COMPARE(b->rank, a->rank) : GPULAP_COMPARE(a->index, b->index);
}

/* Submit rows hold the other rows' time once more, so they come last. */
static int compare_places(const void *left, const void *right)
{
    const gpulap_row *a = ((const entry *)left)->row;
    const gpulap_row *b = ((const entry *)right)->row;
    if (a->parent != b->parent) {
        return GPULAP_COMPARE(a->parent, b->parent);
    }
    int by_kind = (a->site->kind == GPULAP_KIND_SUBMIT) - (b->site->kind == GPULAP_KIND_SUBMIT);
    return is_same_section(a, b) && by_kind ? by_kind : compare_ranks(left, right);
}

static void show_largest_rows(builder *build)
{
    const gpulap_view *view = build->view;
    qsort(build->entries, build->entry_count, sizeof *build->entries, compare_ranks);
    uint32_t shown_count = 0;
    for (uint32_t i = 0; i < build->entry_count; i++) {
        const entry *item = &build->entries[i];
        shown_count = i && is_same_section(item[-1].row, item->row) ? shown_count : 0;
        if (view->desc.row_limit && shown_count >= view->desc.row_limit) {
            continue;
        }
        for (uint32_t row = item->index; row != GPULAP_NO_INDEX && !build->states[row].is_shown;
             row = view->summary->rows[row].parent) {
            uint32_t parent = view->summary->rows[row].parent;
            if (parent != GPULAP_NO_INDEX) {
                build->states[parent].has_shown_child = true;
            }
            build->states[row].is_shown = true;
            shown_count++;
        }
    }
}

static void sort_siblings(builder *build)
{
    gpulap_sort sort = build->view->desc.sort;
    int direction = build->view->desc.is_reversed ? -1 : 1;
    for (uint32_t i = 0; i < build->entry_count; i++) {
        entry *item = &build->entries[i];
        item->name = sort == GPULAP_SORT_NAME ? item->row->site->name : NULL;
        item->name_direction = direction;
        item->rank = sort == GPULAP_SORT_ORDER ? -(int64_t)item->index * direction : item->rank;
    }
    qsort(build->entries, build->entry_count, sizeof *build->entries, compare_places);
    for (uint32_t i = build->entry_count; i-- > 0;) {
        if (build->entries[i].row->parent != GPULAP_NO_INDEX) {
            build->states[build->entries[i].row->parent].first_child = i;
        }
    }
}

/* Lists the siblings that start at entry `next`, and returns the entry after them. */
static uint32_t list_siblings(builder *build, uint32_t next)
{
    gpulap_view *view = build->view;
    const gpulap_row *first = build->entries[next].row;
    gpulap_line folded = {.neighbour = first, .depth = first->depth};
    const gpulap_row *last_folded = NULL;
    for (; next < build->entry_count; next++) {
        const gpulap_row *row = build->entries[next].row;
        const row_state *state = &build->states[build->entries[next].index];
        if (row->parent != first->parent || !is_same_section(row, first)) {
            break;
        }
        if (!state->is_shown) {
            last_folded = row;
            folded.folded_count += state->kept_count;
            gpulap_add_time(&folded.folded_ns, row->weight_ns);
            continue;
        }
        gpulap_line *line = &view->lines[view->line_count++];
        *line = (gpulap_line){.row = row, .neighbour = row, .depth = row->depth};
        if (state->has_shown_child) {
            list_siblings(build, state->first_child);
        } else {
            line->folded_count = state->kept_count - 1;
        }
    }
    if (folded.folded_count) {
        /* One row takes no more room than the line that would stand for it. */
        if (folded.folded_count == 1) {
            folded.row = last_folded;
            folded.folded_count = 0;
        }
        view->lines[view->line_count++] = folded;
    }
    return next;
}

static void list_rows(builder *build)
{
    const gpulap_summary *summary = build->view->summary;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        if (build->states[i].is_kept) {
            build->entries[build->entry_count++] =
                (entry){.row = &summary->rows[i], .index = i, .rank = rank_of(build->view, &summary->rows[i])};
        }
    }
    show_largest_rows(build);
    sort_siblings(build);
    for (uint32_t next = 0; next < build->entry_count;) {
        next = build->entries[next].row->parent == GPULAP_NO_INDEX ? list_siblings(build, next) : next + 1;
    }
}

bool gpulap_view_build(gpulap_view *view, const gpulap_summary *summary, const gpulap_view_desc *desc)
{
    size_t room = (size_t)summary->row_count + 1;
    *view = (gpulap_view){.summary = summary, .desc = *desc, .lines = calloc(room, sizeof *view->lines)};
    builder build = {.view = view, .states = calloc(room, sizeof(row_state)), .entries = calloc(room, sizeof(entry))};
    bool has_memory = view->lines && build.states && build.entries && keep_matching_rows(&build);
    if (has_memory) {
        list_rows(&build);
    }
    free(build.states);
    free(build.entries);
    return has_memory;
}

void gpulap_view_free(gpulap_view *view)
{
    free(view->lines);
    *view = (gpulap_view){0};
}
