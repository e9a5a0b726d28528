#include "json/diff.h"

#include "analysis/compare/remarks.h"
#include "capture/ticks.h"

#include <math.h>

static json_t *known_json(bool is_known, double value)
{
    return is_known && isfinite(value) ? json_real(value) : json_null();
}

static json_t *time_json(double time_ns)
{
    return time_ns >= 0 ? json_integer(gpulap_round(time_ns)) : json_null();
}

static void append_remark(void *array, const char *id, const char *remark)
{
    json_t **remarks = array;
    *remarks = appended(*remarks, OBJECT({"id", json_string(id)}, {"message", string_json(remark)}));
}

static json_t *figures_json(json_t *object, const gpulap_change *change)
{
    const gpulap_ratio_interval *interval = &change->interval;
    const field fields[] = {
        {"verdict", json_string(gpulap_verdict_name(change->verdict))},
        {"gate", change->gate ? json_string(gpulap_gate_name(change->gate)) : json_null()},
        {"old_ns", time_json(change->old_ns)},
        {"new_ns", time_json(change->new_ns)},
        {"ratio", known_json(change->has_ratio, interval->ratio)},
        {"ratio_low", known_json(change->has_ratio, interval->low)},
        {"ratio_high", known_json(change->has_ratio, interval->high)},
        {"spread_is_assumed", json_boolean(interval->is_assumed)},
        {"runs_needed", change->runs_needed ? json_integer(change->runs_needed) : json_null()},
        {"depends_on_device", json_boolean(change->unlike)},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        object = with(object, fields[i].key, fields[i].value);
    }
    return object;
}

static json_t *row_json(const gpulap_diff *diff, const gpulap_change *change)
{
    static const char *const matches[] = {NULL, "key", "name", "position"};
    const gpulap_profile_row *row = gpulap_change_row(change);
    const gpulap_side_row *before = change->old_row;
    const char *match = before && change->new_row && !diff->desc.old_row ? matches[before->match] : NULL;
    json_t *remarks = json_array();
    gpulap_remarks_on_change(diff, change, append_remark, &remarks);
    json_t *object =
        OBJECT({"name", string_json(row->name)}, {"path", string_json(row->path)},
               {"old_path", before ? string_json(before->first->path) : json_null()},
               {"kind", json_string(gpulap_kind_name(row->kind))},
               {"view", json_string(row->is_library ? "library" : "module")},
               {"matched_by", match ? json_string(match) : json_null()},
               {"statistic", json_string(change->is_median ? "median" : "mean")},
               {"share", known_json(true, change->share)}, {"below_floor", json_boolean(change->is_below_floor)},
               {"old_calls", before ? known_json(true, change->old_calls) : json_null()},
               {"new_calls", change->new_row ? known_json(true, change->new_calls) : json_null()});
    return with(figures_json(object, change), "changes", remarks);
}

static json_t *side_json(const gpulap_profile *profile, const gpulap_conditions *conditions)
{
    return !profile ? json_null()
                    : OBJECT({"device", string_json(profile->device)}, {"driver", string_json(profile->driver)},
                             {"runs", json_integer(conditions->runs)},
                             {"clock_mhz", known_json(conditions->clock_mhz > 0, conditions->clock_mhz)},
                             {"memory_mhz", known_json(conditions->memory_mhz > 0, conditions->memory_mhz)},
                             {"throttled_runs", json_integer(conditions->throttled_runs)});
}

static json_t *device_json(const gpulap_diff *diff, const gpulap_device_diff *device)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < device->change_count; i++) {
        rows = appended(rows, row_json(diff, &device->changes[i]));
    }
    json_t *total = diff->desc.old_row
                        ? json_null()
                        : figures_json(OBJECT({"per_frame", json_boolean(device->is_per_frame)}), &device->total);
    return OBJECT({"old", side_json(device->old_profile, &device->old_conditions)},
                  {"new", side_json(device->new_profile, &device->new_conditions)}, {"total", total}, {"rows", rows});
}

json_t *gpulap_diff_json(const gpulap_diff *diff)
{
    json_t *devices = json_array();
    for (uint32_t i = 0; i < diff->device_count; i++) {
        devices = appended(devices, device_json(diff, &diff->devices[i]));
    }
    json_t *warnings = json_array();
    gpulap_remarks_on_diff(diff, append_remark, &warnings);
    return OBJECT({"failed", json_boolean(gpulap_diff_fails(diff))},
                  {"gate", diff->gate ? json_string(gpulap_gate_name(diff->gate)) : json_null()},
                  {"firm", json_boolean(diff->is_firm)}, {"interleaved", json_boolean(diff->is_interleaved)},
                  {"lost_data", json_boolean(diff->has_lost_data)}, {"threshold", json_real(diff->desc.margin)},
                  {"floor", json_real(diff->desc.floor)}, {"confidence", json_real(GPULAP_DIFF_CONFIDENCE)},
                  {"tests", json_integer(diff->test_count)}, {"warnings", warnings}, {"devices", devices});
}
