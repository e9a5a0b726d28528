#include "analysis/compare/diff.h"

#include "analysis/compare/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One device's ratio stands out from another's if their intervals are this far apart. */
static const double unlike_factor = 1.25;
static const double calls_tolerance = 0.01;

const char *gpulap_verdict_name(gpulap_verdict verdict)
{
    static const char *const names[] = {"same", "faster", "slower", "cant_tell", "added", "removed"};
    return names[verdict];
}

const char *gpulap_gate_name(gpulap_gate gate)
{
    static const char *const names[] = {"none", "pass", "cant_tell", "fail"};
    return names[gate];
}

const gpulap_profile_row *gpulap_change_row(const gpulap_change *change)
{
    const gpulap_side_row *row = change->new_row ? change->new_row : change->old_row;
    return row ? row->first : NULL;
}

bool gpulap_change_is_open(const gpulap_change *change)
{
    return change->has_ratio && !change->is_below_floor &&
           (change->verdict == GPULAP_VERDICT_CANT_TELL || change->gate == GPULAP_GATE_CANT_TELL);
}

bool gpulap_calls_differ(double old_calls, double new_calls)
{
    return fabs(new_calls - old_calls) > calls_tolerance * old_calls;
}

/* Devices */

static bool has_one_model(const gpulap_profiles *profiles)
{
    for (uint32_t i = 1; i < profiles->count; i++) {
        if (strcmp(profiles->items[i].device, profiles->items[0].device) != 0) {
            return false;
        }
    }
    return true;
}

static gpulap_device_diff *device_of(gpulap_diff *diff, const gpulap_profile *profile, bool pairs_any)
{
    for (uint32_t i = 0; i < diff->device_count; i++) {
        const gpulap_device_diff *device = &diff->devices[i];
        const gpulap_profile *known = device->old_profile ? device->old_profile : device->new_profile;
        if (pairs_any || strcmp(known->device, profile->device) == 0) {
            return &diff->devices[i];
        }
    }
    return &diff->devices[diff->device_count++];
}

static bool add_runs(gpulap_diff *diff, const gpulap_profiles *profiles, bool is_new, bool pairs_any)
{
    for (uint32_t i = 0; i < profiles->count; i++) {
        const gpulap_profile *profile = &profiles->items[i];
        gpulap_device_diff *device = device_of(diff, profile, pairs_any);
        gpulap_side *side = is_new ? &device->new_side : &device->old_side;
        const gpulap_profile **first = is_new ? &device->new_profile : &device->old_profile;
        *first = *first ? *first : profile;
        diff->has_lost_data |= profile->loss != NULL;
        if (!gpulap_side_add(side, profile)) {
            return false;
        }
    }
    return true;
}

/* Runs that overlap were on two machines, or two boots, whose clocks happen to read alike. */
static bool took_turns(const gpulap_profiles *old_profiles, const gpulap_profiles *new_profiles)
{
    bool has_order[2] = {false, false};
    for (uint32_t i = 0; i < old_profiles->count; i++) {
        for (uint32_t j = 0; j < new_profiles->count; j++) {
            const gpulap_profile *a = &old_profiles->items[i];
            const gpulap_profile *b = &new_profiles->items[j];
            if (a->start_ns <= b->end_ns && b->start_ns <= a->end_ns) {
                return false;
            }
            has_order[a->start_ns < b->start_ns] = true;
        }
    }
    return has_order[0] && has_order[1];
}

/* Rows */

static void add_change(gpulap_device_diff *device, const gpulap_side_row *old_row, const gpulap_side_row *new_row,
                       double floor)
{
    double share = fmax(old_row ? old_row->share : 0, new_row ? new_row->share : 0);
    device->changes[device->change_count++] =
        (gpulap_change){.old_row = old_row, .new_row = new_row, .share = share, .is_below_floor = share < floor};
}

static const gpulap_side_row *choose_row(const gpulap_side *side, const gpulap_profile *profile, const char *pattern)
{
    uint32_t candidate_count;
    uint32_t index = profile ? gpulap_profile_find(profile, pattern, &candidate_count) : GPULAP_NO_INDEX;
    return index == GPULAP_NO_INDEX ? NULL : &side->rows[gpulap_index_map_get(&side->by_key, profile->rows[index].key)];
}

static bool list_changes(gpulap_device_diff *device, const gpulap_diff_desc *desc)
{
    gpulap_side *old_side = &device->old_side;
    gpulap_side *new_side = &device->new_side;
    device->changes = calloc((size_t)old_side->row_count + new_side->row_count + 1, sizeof *device->changes);
    if (!device->changes || !gpulap_sides_match(old_side, new_side)) {
        return false;
    }
    if (desc->old_row) {
        const gpulap_side_row *old_row = choose_row(old_side, device->old_profile, desc->old_row);
        const gpulap_side_row *new_row = choose_row(new_side, device->new_profile, desc->new_row);
        if (old_row || new_row) {
            add_change(device, old_row, new_row, 0);
        }
        return true;
    }
    /* A submit's time is the total's, however the work is cut into batches. */
    for (uint32_t i = 1; i < old_side->row_count; i++) {
        const gpulap_side_row *row = &old_side->rows[i];
        if (row->first->kind != GPULAP_KIND_SUBMIT && row->first->kind != GPULAP_KIND_TAG) {
            add_change(device, row, row->match ? &new_side->rows[row->partner] : NULL, desc->floor);
        }
    }
    for (uint32_t i = 1; i < new_side->row_count; i++) {
        const gpulap_side_row *row = &new_side->rows[i];
        if (!row->match && row->first->kind != GPULAP_KIND_SUBMIT && row->first->kind != GPULAP_KIND_TAG) {
            add_change(device, NULL, row, desc->floor);
        }
    }
    return true;
}

static double time_moved(const gpulap_change *change)
{
    return fabs(fmax(change->new_ns, 0) * change->new_calls - fmax(change->old_ns, 0) * change->old_calls);
}

static int urgency(const gpulap_change *change)
{
    bool is_firm_change = change->verdict != GPULAP_VERDICT_SAME && change->verdict != GPULAP_VERDICT_CANT_TELL;
    return 4 * (change->gate == GPULAP_GATE_FAIL) + 2 * !change->is_below_floor + is_firm_change;
}

static int compare_changes(const void *first, const void *second)
{
    const gpulap_change *a = first;
    const gpulap_change *b = second;
    int order = GPULAP_COMPARE(urgency(b), urgency(a));
    order = order ? order : GPULAP_COMPARE(time_moved(b), time_moved(a));
    return order ? order : GPULAP_COMPARE(gpulap_change_row(a)->key, gpulap_change_row(b)->key);
}

/* Across devices */

static void set_against(gpulap_change *change, const gpulap_device_diff *other_device, const gpulap_change *other)
{
    if (change->has_ratio && other->has_ratio && !(change->is_below_floor && other->is_below_floor) &&
        change->interval.low > other->interval.high * unlike_factor &&
        (!change->unlike || other->interval.ratio < change->unlike->interval.ratio)) {
        change->unlike = other;
        change->unlike_device = other_device;
    }
}

static bool find_unlike(gpulap_device_diff *device, const gpulap_device_diff *other)
{
    gpulap_index_map by_key = {0};
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < other->change_count; i++) {
        has_memory = gpulap_index_map_add(&by_key, gpulap_change_row(&other->changes[i])->key, i) != GPULAP_NO_INDEX;
    }
    set_against(&device->total, other, &other->total);
    for (uint32_t i = 0; has_memory && i < device->change_count; i++) {
        uint32_t same = gpulap_index_map_get(&by_key, gpulap_change_row(&device->changes[i])->key);
        if (same != GPULAP_NO_INDEX) {
            set_against(&device->changes[i], other, &other->changes[same]);
        }
    }
    gpulap_index_map_free(&by_key);
    return has_memory;
}

static void conclude(gpulap_diff *diff, const gpulap_change *change)
{
    diff->gate = change->gate > diff->gate ? change->gate : diff->gate;
    if (change->has_ratio && !change->is_below_floor) {
        bool is_open = diff->desc.has_gate ? change->gate == GPULAP_GATE_CANT_TELL : gpulap_change_is_open(change);
        diff->is_firm &= !is_open && !change->interval.is_assumed;
    }
}

static bool judge_all(gpulap_diff *diff)
{
    for (uint32_t i = 0; i < diff->device_count; i++) {
        gpulap_device_diff *device = &diff->devices[i];
        if (!list_changes(device, &diff->desc)) {
            return false;
        }
        diff->test_count += !diff->desc.old_row;
        for (uint32_t j = 0; j < device->change_count; j++) {
            const gpulap_change *change = &device->changes[j];
            diff->test_count += change->old_row && change->new_row && !change->is_below_floor;
        }
    }
    diff->is_firm = true;
    diff->gate = diff->desc.has_gate ? (diff->has_lost_data ? GPULAP_GATE_FAIL : GPULAP_GATE_PASS) : GPULAP_GATE_NONE;
    for (uint32_t i = 0; i < diff->device_count; i++) {
        gpulap_device_diff *device = &diff->devices[i];
        gpulap_verdicts_give(diff, device);
        conclude(diff, &device->total);
        for (uint32_t j = 0; j < device->change_count; j++) {
            conclude(diff, &device->changes[j]);
        }
        qsort(device->changes, device->change_count, sizeof *device->changes, compare_changes);
    }
    for (uint32_t i = 0; i < diff->device_count * diff->device_count; i++) {
        uint32_t one = i / diff->device_count;
        uint32_t other = i % diff->device_count;
        if (one != other && !find_unlike(&diff->devices[one], &diff->devices[other])) {
            return false;
        }
    }
    return true;
}

gpulap_diff *gpulap_diff_create(const gpulap_profiles *old_profiles, const gpulap_profiles *new_profiles,
                                const gpulap_diff_desc *desc)
{
    gpulap_diff *diff = calloc(1, sizeof *diff);
    if (!diff) {
        return NULL;
    }
    *diff = (gpulap_diff){.desc = *desc, .old_profiles = old_profiles, .new_profiles = new_profiles};
    diff->devices = calloc((size_t)old_profiles->count + new_profiles->count + 1, sizeof *diff->devices);
    diff->is_interleaved =
        old_profiles == new_profiles || (old_profiles->count > 1 && new_profiles->count > 1 &&
                                         (desc->is_interleaved || took_turns(old_profiles, new_profiles)));
    /* One model against another is a comparison of the two. */
    bool pairs_any = has_one_model(old_profiles) && has_one_model(new_profiles);
    if (!diff->devices || !add_runs(diff, old_profiles, false, pairs_any) ||
        !add_runs(diff, new_profiles, true, pairs_any) || !judge_all(diff)) {
        gpulap_diff_destroy(diff);
        return NULL;
    }
    return diff;
}

void gpulap_diff_destroy(gpulap_diff *diff)
{
    if (!diff) {
        return;
    }
    for (uint32_t i = 0; i < diff->device_count; i++) {
        gpulap_side_free(&diff->devices[i].old_side);
        gpulap_side_free(&diff->devices[i].new_side);
        free(diff->devices[i].changes);
    }
    free(diff->devices);
    free(diff);
}

bool gpulap_diff_fails(const gpulap_diff *diff)
{
    return diff->gate == GPULAP_GATE_FAIL || (diff->desc.is_strict && (diff->gate == GPULAP_GATE_CANT_TELL));
}
