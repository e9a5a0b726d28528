/* Findings about the shape of dispatches: workgroups that leave lanes idle, and grids that leave the device idle. */
#include "analysis/advice.h"

#include "analysis/units.h"
#include "capture/array.h"
#include "capture/ticks.h"

#include <stdlib.h>

/* No device runs fewer lanes at once. */
#define NARROWEST_SUBGROUP 4
/* A multiple of the subgroup size on nearly every GPU. */
#define PORTABLE_SIZE 64
/* About what a dispatch costs whatever its shape. */
#define DISPATCH_FLOOR_NS 2500

/* One pipeline at one size on one device, wherever it ran. */
typedef struct kernel {
    const gpulap_row *row; /* its largest */
    uint64_t size;
    int64_t time_ns;
    int64_t shaped_ns; /* the part that its shape decides */
    /* Over its rows that ran alone with a small grid */
    const gpulap_row *narrow_row;
    int64_t narrow_ns;
    int64_t unfilled_ns;
} kernel;

typedef struct limits {
    uint32_t subgroup_size;
    uint32_t max_size;
    uint32_t compute_units;
} limits;

/* One view of a device may know what another does not, and the program must keep to the lowest limit. */
static limits limits_of(const gpulap_summary *summary, uint32_t device)
{
    limits known = {0};
    for (uint32_t i = summary->devices[device].first_queue; i != GPULAP_NO_INDEX;
         i = summary->queues[i].next_on_device) {
        const gpulap_device_info *info = summary->queues[i].info->device;
        known.subgroup_size = (uint32_t)gpulap_max(known.subgroup_size, info->subgroup_size);
        known.compute_units = (uint32_t)gpulap_max(known.compute_units, info->compute_units);
        if (info->max_workgroup_invocations && (!known.max_size || info->max_workgroup_invocations < known.max_size)) {
            known.max_size = info->max_workgroup_invocations;
        }
    }
    return known;
}

static uint64_t invocations(const uint32_t size[3])
{
    return (uint64_t)gpulap_round((double)size[0] * size[1] * size[2]);
}

/* 0 unless all of the row's work has one size: the time of a group is never divided among its members. */
static uint64_t size_of(const gpulap_row *row)
{
    if (!row->member_count) {
        return row->site->kind == GPULAP_KIND_DISPATCH ? invocations(row->workgroup_size) : 0;
    }
    uint64_t size = invocations(row->members[0].path->site->workgroup_size);
    for (uint32_t i = 1; i < row->member_count; i++) {
        size = invocations(row->members[i].path->site->workgroup_size) == size ? size : 0;
    }
    return size;
}

/* In one span; negative if unknown. */
static double workgroups_of(const gpulap_row *row)
{
    bool is_known =
        !(row->workload.unknown >> GPULAP_AMOUNT_WORKGROUPS & 1) && row->workload.amounts[GPULAP_AMOUNT_WORKGROUPS];
    return is_known ? (double)row->workload.amounts[GPULAP_AMOUNT_WORKGROUPS] / (double)row->counts.requested : -1;
}

static void add_row(kernel *sums, const gpulap_row *row, uint32_t compute_units)
{
    int64_t time_ns = gpulap_own_time_ns(row);
    int64_t shaped_ns = gpulap_round(
        (double)time_ns * gpulap_ratio(gpulap_max(row->mean_ns - DISPATCH_FLOOR_NS, 0), gpulap_max(row->mean_ns, 1)));
    sums->row = sums->row && gpulap_own_time_ns(sums->row) >= time_ns ? sums->row : row;
    gpulap_add_time(&sums->time_ns, time_ns);
    gpulap_add_time(&sums->shaped_ns, shaped_ns);
    /* Work beside it would use the rest of the device, and a very short dispatch is mostly overhead. */
    double workgroups = workgroups_of(row);
    if (workgroups > 0 && workgroups < 0.75 * compute_units && !(row->flags & GPULAP_FLAG_OVERLAPPED) &&
        row->mean_ns >= GPULAP_TINY_DISPATCH_NS) {
        sums->narrow_row = sums->narrow_row && gpulap_own_time_ns(sums->narrow_row) >= time_ns ? sums->narrow_row : row;
        gpulap_add_time(&sums->narrow_ns, time_ns);
        gpulap_add_time(&sums->unfilled_ns, gpulap_round((double)shaped_ns * (1 - workgroups / compute_units)));
    }
}

/* Where the program's own scopes have the same dispatches, theirs is the name that it knows. */
static const gpulap_row *own_row_of(const gpulap_summary *summary, const gpulap_row *row)
{
    const gpulap_row *twin = NULL;
    for (uint32_t i = 0; i < summary->row_count && summary->devices[row->device].second_sighting; i++) {
        const gpulap_row *other = &summary->rows[i];
        if (other->is_library && other->device == row->device && other->counts.requested == row->counts.requested &&
            size_of(other) == size_of(row) && workgroups_of(other) == workgroups_of(row)) {
            if (twin) {
                return row;
            }
            twin = other;
        }
    }
    return twin ? twin : row;
}

/* 0 if the device allows no better one. */
static uint64_t better_size(uint64_t size, uint64_t lanes, uint32_t max_size)
{
    uint64_t wanted = size > PORTABLE_SIZE ? size : PORTABLE_SIZE;
    wanted = (wanted + lanes - 1) / lanes * lanes;
    return max_size && wanted > max_size ? max_size / lanes * lanes : wanted;
}

static bool find_small_workgroup(gpulap_finder *finder, const kernel *sums, limits device)
{
    const gpulap_summary *summary = finder->summary;
    uint64_t lanes = device.subgroup_size ? device.subgroup_size : NARROWEST_SUBGROUP;
    uint64_t taken = (sums->size + lanes - 1) / lanes * lanes;
    double idle = gpulap_ratio((int64_t)(taken - sums->size), (int64_t)taken);
    int64_t stake_ns = gpulap_round((double)sums->shaped_ns * idle);
    uint64_t better = better_size(sums->size, lanes, device.max_size);
    if (!better || idle < 0.1 || !gpulap_matters(summary, sums->row, stake_ns, 0.02)) {
        return false;
    }
    gpulap_text text = {0};
    const gpulap_row *named = own_row_of(summary, sums->row);
    gpulap_add_row_name(&text, summary, named);
    gpulap_text_printf(
        &text,
        " has a workgroup size of %s, and the device runs %s%s lanes at a time, so %s%s of them are idle. "
        "It takes %s, %s of the GPU time. Try a workgroup size of %s",
        gpulap_word_count(sums->size).text, device.subgroup_size ? "" : "at least ", gpulap_word_count(lanes).text,
        device.subgroup_size ? "" : "at least ", gpulap_word_share(idle).text, gpulap_word_time(sums->time_ns).text,
        gpulap_word_share(gpulap_share_of(summary, sums->row, sums->time_ns)).text, gpulap_word_count(better).text);
    double workgroups = workgroups_of(sums->row);
    bool has_too_little = workgroups > 0 && workgroups * (double)sums->size < (double)lanes;
    gpulap_text_add(&text, has_too_little ? ", and divide the work among its invocations."
                                          : ", with the grid scaled to match.");
    if (summary->devices[sums->row->device].info->is_software) {
        gpulap_text_add(&text, " This is a software driver: measure the gain on a GPU, where subgroups are wider.");
    }
    gpulap_find_text(finder, "small_workgroup", named, stake_ns, &text);
    return true;
}

static void find_small_grid(gpulap_finder *finder, const kernel *sums, limits device)
{
    const gpulap_summary *summary = finder->summary;
    const gpulap_row *row = sums->narrow_row;
    if (!row || summary->devices[row->device].info->is_software) {
        return;
    }
    /* Which rows ran beside another queue's is not known, so all of that overlap, on both queues, counts as this one's.
     */
    double alone = 1 - 2 * gpulap_ratio(summary->devices[row->device].overlap_ns, sums->narrow_ns);
    int64_t stake_ns = alone > 0 ? gpulap_round((double)sums->unfilled_ns * alone) : 0;
    if (!gpulap_matters(summary, row, stake_ns, 0.05)) {
        return;
    }
    gpulap_text text = {0};
    const gpulap_row *named = own_row_of(summary, row);
    gpulap_add_row_name(&text, summary, named);
    gpulap_text_printf(
        &text,
        " runs a grid of %s%s on a device with %u compute units, so %s of them have no work from it. It takes %s, %s "
        "of "
        "the GPU time. Split it into at least %u workgroups, batch several calls into one, or let other work run "
        "beside it.",
        gpulap_word_amount(workgroups_of(row)).text, row->workload_varies ? " on average" : "",
        (unsigned)device.compute_units, gpulap_word_share(1 - workgroups_of(row) / device.compute_units).text,
        gpulap_word_time(sums->narrow_ns).text, gpulap_word_share(gpulap_share_of(summary, row, sums->narrow_ns)).text,
        (unsigned)device.compute_units);
    gpulap_text_add(&text, row->flags & GPULAP_FLAG_ISOLATED
                               ? " It was timed in isolation: without that, other work may do so already."
                               : "");
    gpulap_find_text(finder, "small_grid", named, stake_ns, &text);
}

static bool is_compute(const gpulap_row *row)
{
    const uint64_t *amounts = row->workload.amounts;
    return row->site->kind == GPULAP_KIND_DISPATCH || (row->member_count && amounts[GPULAP_AMOUNT_DISPATCHES] &&
                                                       !amounts[GPULAP_AMOUNT_DRAWS] && !amounts[GPULAP_AMOUNT_COPIES]);
}

static bool judge_device(gpulap_finder *finder, uint32_t index)
{
    const gpulap_summary *summary = finder->summary;
    const limits device = limits_of(summary, index);
    gpulap_index_map by_key = {0};
    kernel *kernels = NULL;
    uint32_t capacity = 0;
    bool has_memory = true;
    for (uint32_t i = summary->devices[index].first_row; i != GPULAP_NO_INDEX && has_memory;
         i = summary->rows[i].next_on_device) {
        const gpulap_row *row = &summary->rows[i];
        if (!is_compute(row) || !gpulap_is_judged(finder, row)) {
            continue;
        }
        uint64_t site_key = row->member_count == 1 ? gpulap_site_key(row->members[0].path->site) : row->site_key;
        uint32_t place = GPULAP_RESERVE(kernels, capacity, by_key.count + 1)
                             ? gpulap_index_map_add(&by_key, gpulap_key_join(site_key, size_of(row)), by_key.count)
                             : GPULAP_NO_INDEX;
        has_memory = place != GPULAP_NO_INDEX;
        if (has_memory) {
            kernels[place].size = size_of(row);
            add_row(&kernels[place], row, device.compute_units);
        }
    }
    for (uint32_t i = 0; i < by_key.count; i++) {
        if (!find_small_workgroup(finder, &kernels[i], device)) {
            find_small_grid(finder, &kernels[i], device);
        }
    }
    free(kernels);
    gpulap_index_map_free(&by_key);
    return has_memory;
}

void gpulap_find_kernel_shapes(gpulap_finder *finder)
{
    for (uint32_t i = 0; i < finder->summary->gpu_count; i++) {
        finder->failed |= !judge_device(finder, i);
    }
}
