#include "json/report.h"

#include "analysis/keys.h"
#include "analysis/text.h"
#include "analysis/units.h"
#include "capture/ticks.h"
#include "json/figures.h"

#include <stdio.h>

static json_t *interval_json(const gpulap_estimate *estimate)
{
    return estimate->low_ns >= 0 ? LIST(time_json(estimate->low_ns), time_json(estimate->high_ns)) : json_null();
}

static json_t *real_interval_json(const double interval[2])
{
    return interval[0] >= 0 ? LIST(real_json(interval[0]), real_json(interval[1])) : json_null();
}

static json_t *row_key_json(const gpulap_summary *summary, uint32_t row)
{
    return row == GPULAP_NO_INDEX ? json_null() : hash_json(summary->rows[row].key);
}

static json_t *untimed_json(const gpulap_counts *counts, bool with_zeros)
{
    json_t *untimed = json_object();
    for (unsigned reason = 1; reason < GPULAP_REASON_COUNT; reason++) {
        if (counts->untimed[reason] || (with_zeros && reason < GPULAP_TIMING_COUNT)) {
            untimed = with(untimed, gpulap_timing_name((gpulap_timing)reason), count_json(counts->untimed[reason]));
        }
    }
    return untimed;
}

static json_t *counts_json(const gpulap_counts *counts, bool with_zeros)
{
    return OBJECT({"requested", count_json(counts->requested)}, {"timed", count_json(counts->timed)},
                  {"excluded", count_json(counts->excluded)}, {"untimed", untimed_json(counts, with_zeros)});
}

static json_t *flags_json(uint32_t flags)
{
    json_t *names = json_array();
    for (unsigned bit = 0; bit < GPULAP_FLAG_COUNT; bit++) {
        if (flags >> bit & 1) {
            names = appended(names, json_string(gpulap_flag_name((gpulap_flag)(1U << bit))));
        }
    }
    return names;
}

json_t *gpulap_workload_json(const gpulap_row *row)
{
    const gpulap_workload *workload = &row->workload;
    json_t *object = json_object();
    for (unsigned amount = 0; amount < GPULAP_AMOUNT_COUNT; amount++) {
        bool is_grid = amount >= GPULAP_AMOUNT_GRID_X && amount <= GPULAP_AMOUNT_GRID_Z;
        bool is_unknown = workload->unknown >> amount & 1;
        if (!is_grid) {
            object = with(object, gpulap_amount_name((gpulap_amount)amount),
                          is_unknown ? json_null() : count_json(workload->amounts[amount]));
        }
    }
    const uint64_t *grid = &workload->amounts[GPULAP_AMOUNT_GRID_X];
    bool has_grid = !(workload->unknown >> GPULAP_AMOUNT_GRID_X & 7);
    object = with(object, "grid", has_grid ? triple_json(grid[0], grid[1], grid[2]) : json_null());
    return with(object, "varies", json_boolean(row->workload_varies));
}

static json_t *rates_json(const gpulap_rates *rates)
{
    json_t *object = json_object();
    for (int i = 0; i < GPULAP_RATE_COUNT; i++) {
        const char *amount = gpulap_amount_name((gpulap_amount)(GPULAP_FIRST_RATE + i));
        object = with(object, gpulap_word_printf("%s_per_s", amount).text, real_json(gpulap_rate_per_s(rates, i)));
    }
    return object;
}

static json_t *launches_json(const gpulap_launches *launches)
{
    if (!launches->count) {
        return json_null();
    }
    double count = (double)launches->count;
    return OBJECT({"count", count_json(launches->count)},
                  {"queued_to_flushed_ns", time_json(gpulap_round(launches->queued_to_flushed_ns / count))},
                  {"flushed_to_start_ns", time_json(gpulap_round(launches->flushed_to_start_ns / count))});
}

json_t *gpulap_row_path_json(const gpulap_summary *summary, const gpulap_row *row)
{
    json_t *outer =
        row->parent == GPULAP_NO_INDEX ? json_array() : gpulap_row_path_json(summary, &summary->rows[row->parent]);
    return appended(outer, string_json(row->site->name));
}

json_t *gpulap_members_json(const gpulap_row *row)
{
    json_t *members = json_array();
    for (uint32_t i = 0; i < row->member_count; i++) {
        const gpulap_row_member *member = &row->members[i];
        const gpulap_site_info *site = member->path->site;
        members = appended(
            members, OBJECT({"key", hash_json(member->key)}, {"name", string_json(site->name)},
                            {"full_name", full_name_json(site)}, {"code_hash", hash_json(site->code_hash)},
                            {"path", path_json(member->path)}, {"kind", json_string(gpulap_kind_name(site->kind))},
                            {"count", count_json(member->count)}, {"workgroup_size", size_json(site->workgroup_size)}));
    }
    return members;
}

json_t *gpulap_row_json(const gpulap_summary *summary, const gpulap_row *row)
{
    const gpulap_site_info *site = row->site;
    const field fields[] = {
        {"key", hash_json(row->key)},
        {"name", string_json(site->name)},
        {"full_name", full_name_json(site)},
        {"path", gpulap_row_path_json(summary, row)},
        {"parent_key", row_key_json(summary, row->parent)},
        {"kind", json_string(gpulap_kind_name(site->kind))},
        {"api", string_json(site->api)},
        {"device", summary->devices[row->device].info ? json_integer(row->device) : json_null()},
        {"view", view_json(row->is_library)},
        {"named", json_boolean(site->is_named)},
        {"code_hash", hash_json(site->code_hash)},
        {"specialization_hash", hash_json(site->specialization_hash)},
        {"file", *site->file ? string_json(site->file) : json_null()},
        {"line", nonzero_json(site->line)},
        {"count", count_json(row->counts.requested)},
        {"timed", count_json(row->counts.timed)},
        {"excluded", count_json(row->counts.excluded)},
        {"untimed", untimed_json(&row->counts, false)},
        {"total_ns", time_json(row->total_ns)},
        {"estimated", json_boolean(row->is_sampled)},
        {"estimated_total_ns", time_json(row->estimated_total.value_ns)},
        {"estimated_total_interval_ns", interval_json(&row->estimated_total)},
        {"self_ns", time_json(row->self_ns)},
        {"busy_ns", time_json(row->busy_ns)},
        {"share", real_json(row->share)},
        {"share_interval", real_interval_json(row->share_interval)},
        {"mean_ns", time_json(row->mean_ns)},
        {"mean_error_ns", time_json(row->mean_error_ns)},
        {"median_ns", time_json(row->median_ns)},
        {"p95_ns", time_json(row->p95_ns)},
        {"min_ns", time_json(row->min_ns)},
        {"max_ns", time_json(row->max_ns)},
        {"slow_first_call", row->has_slow_first_call ? OBJECT({"first_ns", time_json(row->first_ns)},
                                                              {"later_mean_ns", time_json(row->later_mean_ns)})
                                                     : json_null()},
        {"per_frame_ns", time_json(row->per_frame_ns)},
        {"per_frame_interval_ns", interval_json(&row->estimated_per_frame)},
        {"calls_per_frame", real_json(row->calls_per_frame)},
        {"workgroup_size", size_json(row->workgroup_size)},
        {"registers", nonzero_json(row->registers)},
        {"shared_bytes", row->shared_bytes >= 0 ? json_integer(row->shared_bytes) : json_null()},
        {"workload", gpulap_workload_json(row)},
        {"rates", rates_json(&row->rates)},
        {"launch", launches_json(&row->launches)},
        {"members", gpulap_members_json(row)},
        {"shares_group_key", row_key_json(summary, row->shared_with)},
        {"flags", flags_json(row->flags)},
        {0},
    };
    return object_of(fields);
}

static json_t *with_load(json_t *object, const gpulap_load *load)
{
    object = with(object, "busy_ns", time_json(load->busy_ns));
    object = with(object, "idle_ns", time_json(load->idle_ns));
    object = with(object, "busy_per_frame_ns", time_json(load->busy_per_frame_ns));
    object = with(object, "busy_per_frame_interval_ns", interval_json(&load->estimated_per_frame));
    object = with(object, "estimated_busy_ns", time_json(load->estimated_busy.value_ns));
    object = with(object, "estimated_busy_interval_ns", interval_json(&load->estimated_busy));
    return with(object, "approximate", json_boolean(load->is_approximate));
}

static json_t *queue_json(const gpulap_queue_summary *queue)
{
    static const char *const clocks[] = {"none", "calibrated", "estimated"};
    const gpulap_queue_info *info = queue->info;
    gpulap_clock_source clock = info->calibration.source;
    const field fields[] = {
        {"name", string_json(info->name)},
        {"stream", json_integer(info->device->stream->index)},
        {"api", string_json(info->device->api)},
        {"view", view_json(gpulap_is_library(info->device->stream))},
        {"seen_twice", json_boolean(queue->is_seen_twice)},
        {"period_ns", real_json(info->period_ns > 0 ? info->period_ns : -1)},
        {"valid_bits", json_integer(info->valid_bits)},
        {"resolution_ns", time_json(queue->resolution_ns)},
        {"clock", json_string(clock <= GPULAP_CLOCK_ESTIMATED ? clocks[clock] : "unknown")},
        {"wrong_clock_rate", real_json(info->wrong_clock_rate != 0 ? info->wrong_clock_rate : -1)},
        {"spans", counts_json(&queue->counts, false)},
        {"stamps", count_json(queue->stamps)},
        {"stamps_cost_ns", time_json(queue->stamps_cost_ns)},
        {0},
    };
    return with_load(object_of(fields), &queue->load);
}

static json_t *device_json(const gpulap_summary *summary, uint32_t index)
{
    const gpulap_device_info *info = summary->devices[index].info;
    json_t *queues = json_array();
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        if (summary->queues[i].device == index) {
            queues = appended(queues, queue_json(&summary->queues[i]));
        }
    }
    char uuid[2 * sizeof info->uuid + 1];
    for (size_t i = 0; i < sizeof info->uuid; i++) {
        snprintf(&uuid[2 * i], 3, "%02x", info->uuid[i]);
    }
    const field fields[] = {
        {"name", string_json(info->name)},
        {"driver", string_json(info->driver)},
        {"api", string_json(info->api)},
        {"api_version", string_json(info->api_version)},
        {"uuid", gpulap_has_uuid(info) ? json_string(uuid) : json_null()},
        {"software", json_boolean(info->is_software)},
        {"host", json_boolean(info->is_host)},
        {"compute_units", nonzero_json(info->compute_units)},
        {"subgroup_size", nonzero_json(info->subgroup_size)},
        {0},
    };
    return with(with_load(object_of(fields), &summary->devices[index].load), "queues", queues);
}

static json_t *devices_json(const gpulap_summary *summary)
{
    json_t *devices = json_array();
    for (uint32_t i = 0; i < summary->device_count && summary->devices[i].info; i++) {
        devices = appended(devices, device_json(summary, i));
    }
    return devices;
}

static json_t *streams_json(const gpulap_capture_info *capture)
{
    json_t *streams = json_array();
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        const field fields[] = {
            {"program", string_json(stream->program)},
            {"producer", string_json(stream->producer)},
            {"version", string_json(stream->version)},
            {"process_id", json_integer(stream->process_id)},
            {"detail", json_string(gpulap_detail_name(stream->detail))},
            {"ended", json_boolean(stream->ended)},
            {"requested", count_json(stream->requested)},
            {"frames", count_json(stream->frames)},
            {"names_dropped", count_json(stream->names_dropped)},
            {0},
        };
        streams = appended(streams, object_of(fields));
    }
    return streams;
}

static json_t *findings_json(const gpulap_summary *summary)
{
    json_t *findings = json_array();
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        const gpulap_finding *finding = &summary->findings[i];
        findings = appended(findings,
                            OBJECT({"id", string_json(finding->id)},
                                   {"kind", json_string(gpulap_finding_kind_name(finding->kind))},
                                   {"key", row_key_json(summary, finding->row)},
                                   {"stake_ns", time_json(finding->stake_ns > 0 && finding->stake_ns < GPULAP_TIME_LIMIT
                                                              ? finding->stake_ns
                                                              : GPULAP_UNKNOWN_NS)},
                                   {"message", string_json(finding->message)}));
    }
    return findings;
}

static json_t *with_times(json_t *object, const gpulap_times *times)
{
    object = with(object, "count", count_json(times->count));
    object = with(object, "total_ns", time_json(times->total_ns));
    object = with(object, "mean_ns", time_json(times->mean_ns));
    object = with(object, "median_ns", time_json(times->median_ns));
    object = with(object, "p95_ns", time_json(times->p95_ns));
    object = with(object, "min_ns", time_json(times->min_ns));
    return with(object, "max_ns", time_json(times->max_ns));
}

static json_t *tag_steps_json(const gpulap_summary *summary)
{
    json_t *steps = json_array();
    for (uint32_t i = 0; i < summary->tag_step_count; i++) {
        const gpulap_tag_step *step = &summary->tag_steps[i];
        json_t *object =
            OBJECT({"from", string_json(step->from->name)}, {"to", string_json(step->to->name)},
                   {"device", json_integer(step->device)}, {"out_of_order", count_json(step->out_of_order)});
        steps = appended(steps, with_times(object, &step->times));
    }
    return steps;
}

static json_t *marks_json(const gpulap_summary *summary)
{
    json_t *marks = json_array();
    for (uint32_t i = 0; i < summary->mark_count; i++) {
        const gpulap_mark_count *mark = &summary->marks[i];
        marks = appended(marks, OBJECT({"name", string_json(mark->site->name)}, {"view", view_json(mark->is_library)},
                                       {"count", count_json(mark->count)}));
    }
    return marks;
}

static json_t *recorded_json(const gpulap_recorded *recorded)
{
    json_t *runs = json_array();
    for (uint32_t i = 0; i < recorded->frame_run_count; i++) {
        const gpulap_frame_run *run = &recorded->frame_runs[i];
        runs = appended(runs, OBJECT({"first", count_json(run->first)}, {"last", count_json(run->last)}));
    }
    return OBJECT({"windows", count_json(recorded->windows)},
                  {"ring", recorded->is_ring ? OBJECT({"stretches", count_json(recorded->ring_stretches)},
                                                      {"overwritten", count_json(recorded->overwritten)})
                                             : json_null()},
                  {"frames", runs}, {"frames_run", count_json(recorded->frames_run)});
}

static json_t *slowdown_json(const gpulap_slowdown *slowdown)
{
    if (!slowdown->is_measured) {
        return json_null();
    }
    return OBJECT({"ratio", real_json(slowdown->ratio)}, {"interval", real_interval_json(slowdown->interval)},
                  {"detailed", count_json(slowdown->detailed_count)}, {"coarse", count_json(slowdown->coarse_count)});
}

json_t *gpulap_summary_json(const gpulap_summary *summary)
{
    const gpulap_analysis_desc *range = &summary->desc;
    const field fields[] = {
        {"complete", json_boolean(summary->capture.complete)},
        {"truncated", json_boolean(summary->capture.truncated)},
        {"damaged_chunks", count_json(summary->capture.damaged_chunks)},
        {"frames", count_json(summary->frames)},
        {"frame_range", range->first_frame ? OBJECT({"first", count_json(range->first_frame)},
                                                    {"last", nonzero_json(range->last_frame)})
                                           : json_null()},
        {"frame_times",
         with(with_times(json_object(), &summary->frame_times), "slowest_frame", nonzero_json(summary->slowest_frame))},
        {"recorded", recorded_json(&summary->recorded)},
        {"gpu_busy_ns", time_json(summary->busy_ns)},
        {"estimated_gpu_busy_ns", time_json(summary->estimated_busy.value_ns)},
        {"estimated_gpu_busy_interval_ns", interval_json(&summary->estimated_busy)},
        {"spans",
         with(counts_json(&summary->counts, true), "losses_unknown", json_boolean(summary->has_unknown_losses))},
        {"spans_by_view", OBJECT({"library", counts_json(&summary->view_counts[true], false)},
                                 {"module", counts_json(&summary->view_counts[false], false)})},
        {"launch", launches_json(&summary->launches)},
        {"tag_steps", tag_steps_json(summary)},
        {"marks", marks_json(summary)},
        {"timestamps",
         OBJECT({"count", count_json(summary->stamps)}, {"cost_ns", time_json(summary->stamps_cost_ns)},
                {"share", real_json(gpulap_ratio(summary->stamps_cost_ns, gpulap_summary_busy_ns(summary)))},
                {"measured_slowdown", slowdown_json(&summary->slowdown)})},
        {"streams", streams_json(&summary->capture)},
        {"devices", devices_json(summary)},
        {"findings", findings_json(summary)},
        {0},
    };
    return object_of(fields);
}
