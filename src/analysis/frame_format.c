/* A frame's tree as a table. Siblings of one name are folded into a row, which is described like a report's. */
#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/map.h"
#include "capture/array.h"

#include <gpulap/frame.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INDENT 2
#define MAX_NAME_WIDTH 48

typedef struct fold {
    const gpulap_frame_node *first;
    gpulap_row row; /* its key, depth, flags, counts, times and workload */
    uint32_t first_child;
    uint32_t last_child;
    uint32_t next_sibling; /* 0 is none, since no row follows a section */
} fold;

/* The first folds stand for the sections, in the order that they are printed. */
enum {
    GPU_SECTION,
    SUBMIT_SECTION,
    CPU_SECTION,
    SECTION_COUNT
};

typedef struct table {
    gpulap_text out;
    gpulap_text scratch;
    gpulap_index_map fold_by_key;
    fold *folds;
    uint32_t fold_count;
    uint32_t fold_capacity;
    int name_width;
    int64_t origin_ns; /* the frame's first start on the GPU, which tags count from */
} table;

static const char *name_of(table *layout, const gpulap_frame_node *node)
{
    gpulap_text_clear(&layout->scratch);
    gpulap_text_add_escaped(&layout->scratch, *node->name ? node->name : "(no name)");
    return gpulap_text_string(&layout->scratch);
}

static uint32_t find_fold(table *layout, uint32_t parent, const gpulap_frame_node *node)
{
    const gpulap_site_info site = {.name = node->name, .api = node->api, .kind = node->kind, .full_name = ""};
    uint32_t index = GPULAP_RESERVE(layout->folds, layout->fold_capacity, (size_t)layout->fold_count + 1)
                         ? gpulap_index_map_add(&layout->fold_by_key, gpulap_key_join(gpulap_site_key(&site), parent),
                                                layout->fold_count)
                         : GPULAP_NO_INDEX;
    if (index != layout->fold_count) {
        return index;
    }
    fold *outer = &layout->folds[parent];
    fold *added = &layout->folds[layout->fold_count++];
    added->first = node;
    added->row.depth = parent < SECTION_COUNT ? 0 : outer->row.depth + 1;
    added->row.total_ns = GPULAP_UNKNOWN_NS;
    memcpy(added->row.workgroup_size, node->workgroup_size, sizeof node->workgroup_size);
    *(outer->first_child ? &layout->folds[outer->last_child].next_sibling : &outer->first_child) = index;
    outer->last_child = index;
    int width = INDENT * (int)added->row.depth + gpulap_text_width(name_of(layout, node));
    layout->name_width = (int)gpulap_max(layout->name_width, gpulap_min(width, MAX_NAME_WIDTH));
    return index;
}

static void count_node(fold *into, const gpulap_frame_node *node)
{
    gpulap_row *row = &into->row;
    row->counts.requested++;
    row->flags |= node->flags;
    gpulap_workload_add(&row->workload, &node->workload);
    row->workload_varies |= memcmp(&node->workload, &into->first->workload, sizeof node->workload) != 0;
    if (memcmp(row->workgroup_size, node->workgroup_size, sizeof node->workgroup_size) != 0) {
        memset(row->workgroup_size, 0, sizeof row->workgroup_size);
    }
    if (node->timing != GPULAP_TIMED) {
        row->counts.untimed[gpulap_reason_index(node->timing)]++;
    } else if (node->flags & GPULAP_FLAG_IMPLAUSIBLE) {
        row->counts.excluded++;
    } else {
        gpulap_add_time(&row->total_ns, node->duration_ns);
        gpulap_rates_add(&row->rates, &node->workload, 1, node->duration_ns);
        row->self_ns = row->self_ns < 0 || node->self_ns < 0 ? GPULAP_UNKNOWN_NS : row->self_ns + node->self_ns;
    }
}

static void fold_node(table *layout, uint32_t parent, const gpulap_frame_node *node)
{
    uint32_t index = find_fold(layout, parent, node);
    if (index == GPULAP_NO_INDEX) {
        layout->out.failed = true;
        return;
    }
    count_node(&layout->folds[index], node);
    if (node->timing == GPULAP_TIMED && node->kind != GPULAP_KIND_CPU) {
        layout->origin_ns = gpulap_min(layout->origin_ns, node->start_ns);
    }
    for (const gpulap_frame_node *child = node->first_child; child; child = child->next_sibling) {
        fold_node(layout, index, child);
    }
}

static void describe_fold(table *layout, const fold *item)
{
    static const gpulap_flag shown_flags[] = {GPULAP_FLAG_BELOW_RESOLUTION, GPULAP_FLAG_OVERLAPPED,
                                              GPULAP_FLAG_OUTSIDE_PARENT};
    gpulap_text *text = &layout->scratch;
    const gpulap_frame_node *first = item->first;
    const gpulap_site_info site = {.kind = first->kind};
    gpulap_row row = item->row;
    row.site = &site;
    row.is_library = true;
    row.rates = row.flags & GPULAP_FLAG_BELOW_RESOLUTION ? (gpulap_rates){0} : row.rates;
    gpulap_text_clear(text);
    gpulap_describe_workload(text, &row);
    if (first->kind == GPULAP_KIND_TAG && first->timing == GPULAP_TIMED) {
        int64_t offset_ns = gpulap_clamp_time(first->start_ns) - gpulap_clamp_time(layout->origin_ns);
        gpulap_text_printf(text, " at +%s", gpulap_word_time(offset_ns).text);
    }
    gpulap_describe_losses(text, &row, false);
    for (size_t i = 0; i < sizeof shown_flags / sizeof *shown_flags; i++) {
        if (row.flags & (uint32_t)shown_flags[i]) {
            gpulap_text_separate(text, "; ");
            gpulap_text_add(text, gpulap_flag_name(shown_flags[i]));
        }
    }
}

static void print_folds(table *layout, uint32_t parent)
{
    for (uint32_t i = layout->folds[parent].first_child; i; i = layout->folds[i].next_sibling) {
        const fold *item = &layout->folds[i];
        const gpulap_row *row = &item->row;
        int indent = (int)gpulap_min(INDENT * (int64_t)row->depth, MAX_NAME_WIDTH * 3 / 4);
        gpulap_text_repeat(&layout->out, ' ', indent);
        int room = layout->name_width - indent;
        room -= gpulap_text_add_fitted(&layout->out, name_of(layout, item->first), room);
        bool is_tag = item->first->kind == GPULAP_KIND_TAG;
        describe_fold(layout, item);
        gpulap_text_printf(&layout->out, "%*s %8s %8s %7s  %s", room, "",
                           is_tag ? "" : gpulap_word_time(row->total_ns).text,
                           is_tag ? "" : gpulap_word_time(row->total_ns < 0 ? row->total_ns : row->self_ns).text,
                           gpulap_word_count(row->counts.requested).text, gpulap_text_string(&layout->scratch));
        gpulap_text_end_line(&layout->out);
        print_folds(layout, i);
    }
}

static void print_heading(table *layout, const char *name)
{
    gpulap_text_printf(&layout->out, "%-*s %8s %8s %7s\n", layout->name_width, name, "total", "self", "count");
}

static void print_title(gpulap_text *out, const gpulap_frame_tree *tree)
{
    gpulap_text_printf(out, "Frame %" PRIu64 ": GPU busy %s, %s of %s timed\n", tree->frame,
                       tree->gpu_busy_ns < 0 ? "time unknown" : gpulap_word_time(tree->gpu_busy_ns).text,
                       gpulap_word_count(tree->timed).text, gpulap_word_counted(tree->requested, "span").text);
    if (tree->omitted) {
        gpulap_text_printf(out, "The table lacks %s, for which the tree had no room.\n",
                           gpulap_word_counted(tree->omitted, "span").text);
    }
    if (tree->lost) {
        gpulap_text_printf(out, "Lost, and in no frame's tree: %s.\n", gpulap_word_counted(tree->lost, "span").text);
    }
    if (tree->skipped_frames) {
        gpulap_text_printf(out, "Not taken in time: %s before this one.\n",
                           gpulap_word_counted(tree->skipped_frames, "frame").text);
    }
}

static void print_tree(table *layout, const gpulap_frame_tree *tree)
{
    if (!GPULAP_RESERVE(layout->folds, layout->fold_capacity, SECTION_COUNT)) {
        layout->out.failed = true;
        return;
    }
    for (const gpulap_frame_node *root = tree->first_root; root; root = root->next_sibling) {
        uint32_t section = root->kind == GPULAP_KIND_SUBMIT ? SUBMIT_SECTION : GPU_SECTION;
        fold_node(layout, root->kind == GPULAP_KIND_CPU ? CPU_SECTION : section, root);
    }
    print_title(&layout->out, tree);
    if (layout->folds[GPU_SECTION].first_child || layout->folds[SUBMIT_SECTION].first_child) {
        print_heading(layout, "GPU");
        print_folds(layout, GPU_SECTION);
        print_folds(layout, SUBMIT_SECTION);
    }
    if (layout->folds[CPU_SECTION].first_child) {
        print_heading(layout, "CPU");
        print_folds(layout, CPU_SECTION);
    }
}

int gpulap_frame_format(const gpulap_frame_tree *tree, char *text, size_t capacity_bytes)
{
    table layout = {.fold_count = SECTION_COUNT, .name_width = (int)strlen("GPU"), .origin_ns = INT64_MAX};
    if (tree) {
        print_tree(&layout, tree);
    }
    bool has_memory = !layout.out.failed && !layout.scratch.failed;
    int length = snprintf(text, capacity_bytes, "%s", has_memory ? gpulap_text_string(&layout.out) : "");
    gpulap_text_free(&layout.out);
    gpulap_text_free(&layout.scratch);
    gpulap_index_map_free(&layout.fold_by_key);
    free(layout.folds);
    return has_memory ? length : -1;
}
