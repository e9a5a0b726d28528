/* Findings that say how to record a more useful capture. */
#include "analysis/findings.h"

#include "analysis/units.h"
#include "capture/ticks.h"

#include <string.h>

static bool has_name(const gpulap_path_info *path)
{
    while (path && !path->site->is_named) {
        path = path->parent;
    }
    return path != NULL;
}

static bool is_named(const gpulap_cell *cell)
{
    for (uint32_t i = 0; i < cell->member_count; i++) {
        if (has_name(cell->members[i].path)) {
            return true;
        }
    }
    return has_name(cell->path);
}

/* Where names come from. OpenCL has none but those of its kernels. */
typedef enum name_source {
    VULKAN_LABELS,
    NVTX_RANGES,
    LIBRARY_SCOPES,
    NO_SOURCE
} name_source;

static name_source source_of(const gpulap_device_info *device)
{
    if (gpulap_is_library(device->stream)) {
        return LIBRARY_SCOPES;
    }
    return gpulap_has_detail_levels(device)   ? VULKAN_LABELS
           : strcmp(device->api, "cuda") == 0 ? NVTX_RANGES
                                              : NO_SOURCE;
}

/* Work that the program's own scopes cover has its names from them. */
static bool wants_a_name(const gpulap_summary *summary, const gpulap_cell *cell)
{
    gpulap_kind kind = cell->path->site->kind;
    return cell->queue && !gpulap_clock_is_wrong(cell->queue) && !(cell->flags & GPULAP_FLAG_DERIVED) &&
           kind != GPULAP_KIND_SUBMIT && kind != GPULAP_KIND_CPU &&
           !summary->devices[summary->queues[cell->queue->index].device].second_sighting;
}

#define NVTX_ADVICE                                                                                                    \
    "NVTX ranges (nvtxRangePush, or torch.cuda.nvtx.range in PyTorch) become scopes around the work that they launch."

/* Returns whether it found anything. */
static bool hint_at_names(gpulap_finder *finder)
{
    static const char *const advice[NO_SOURCE] = {
        [VULKAN_LABELS] = "Names come from VK_EXT_debug_utils labels (vkCmdBeginDebugUtilsLabelEXT) and object names "
                          "(vkSetDebugUtilsObjectNameEXT). Many programs have a switch: GGML_VK_DEBUG_MARKERS=1 for "
                          "llama.cpp, WGPUInstanceFlag_Debug for wgpu.",
        [NVTX_RANGES] = (NVTX_ADVICE),
        [LIBRARY_SCOPES] = "Give passes a label, or put scopes around them.",
    };
    int64_t work_ns = 0;
    int64_t unnamed_ns[NO_SOURCE + 1] = {0};
    for (uint32_t i = 0; i < finder->analysis->cell_count; i++) {
        const gpulap_cell *cell = finder->analysis->cells[i];
        if (wants_a_name(finder->summary, cell)) {
            int64_t self_ns = gpulap_ticks_to_ns(cell->self_ticks, cell->queue->period_ns);
            gpulap_add_time(&work_ns, self_ns);
            gpulap_add_time(&unnamed_ns[source_of(cell->queue->device)], is_named(cell) ? 0 : self_ns);
        }
    }
    for (int source = 0; source < NO_SOURCE; source++) {
        /* Spans that overlap add up to more than the busy time. */
        double share = gpulap_ratio(unnamed_ns[source],
                                    gpulap_max(work_ns, finder->summary->is_sampled ? 0 : finder->summary->busy_ns));
        if (share > 0.5) {
            gpulap_find(finder, "unnamed", NULL, unnamed_ns[source], "%s of the GPU time has no name. %s",
                        gpulap_word_share(share).text, advice[source]);
            return true;
        }
    }
    return false;
}

/* Fewer kernels are easily told apart by their names. */
#define MANY_KERNELS 10

static void hint_at_ranges(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    uint64_t kernel_count = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_site_info *site = summary->rows[i].site;
        if (strcmp(site->api, "cuda") == 0) {
            if (site->kind == GPULAP_KIND_SCOPE) {
                return;
            }
            kernel_count += site->kind == GPULAP_KIND_DISPATCH && !summary->rows[i].is_library;
        }
    }
    if (kernel_count >= MANY_KERNELS) {
        gpulap_find(finder, "no_ranges", NULL, 0,
                    "Nothing says which part of the program launched each kernel. " NVTX_ADVICE);
    }
}

/* Adds up the self time of the Vulkan layer's rows of one kind, and returns the largest of them if that is most of the
 * busy time. */
static const gpulap_row *dominant_row(const gpulap_summary *summary, gpulap_kind kind, int64_t *self_ns)
{
    const gpulap_row *largest = NULL;
    *self_ns = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (row->site->kind == kind && !row->is_library && strcmp(row->site->api, "vulkan") == 0 && row->self_ns > 0 &&
            !row->is_unranked) {
            largest = !largest || row->self_ns > largest->self_ns ? row : largest;
            gpulap_add_time(self_ns, row->self_ns);
        }
    }
    *self_ns = gpulap_min(*self_ns, summary->busy_ns);
    return gpulap_ratio(*self_ns, summary->busy_ns) > 0.5 ? largest : NULL;
}

static void hint_at_detail(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    /* Under a budget, batches without detail are what was asked for. */
    if (summary->is_sampled) {
        return;
    }
    bool has_submit_detail = gpulap_summary_has_detail(summary, GPULAP_DETAIL_SUBMIT);
    if (!has_submit_detail && !gpulap_summary_has_detail(summary, GPULAP_DETAIL_PASS)) {
        return;
    }
    int64_t self_ns = 0;
    const gpulap_row *row = dominant_row(summary, GPULAP_KIND_GROUP, &self_ns);
    if (row) {
        gpulap_find(finder, "more_detail", row, self_ns,
                    "%s of the busy time is in groups, whose members may overlap and are timed as one; the largest is "
                    "\"%s\". Record with --detail dispatch to time each member by itself.",
                    gpulap_word_share(gpulap_ratio(self_ns, summary->busy_ns)).text, row->site->name);
        return;
    }
    /* At any other level, a batch's own time is that between its command buffers. */
    row = has_submit_detail ? dominant_row(summary, GPULAP_KIND_SUBMIT, &self_ns) : NULL;
    if (row) {
        gpulap_find(finder, "more_detail", row, self_ns,
                    "%s of the busy time is known only by the batch that it was submitted in. Record with --detail "
                    "pass or --detail "
                    "dispatch to see what is inside.",
                    gpulap_word_share(gpulap_ratio(self_ns, summary->busy_ns)).text);
    }
}

void gpulap_find_hints(gpulap_finder *finder)
{
    if (!hint_at_names(finder)) {
        hint_at_ranges(finder);
    }
    hint_at_detail(finder);
}
