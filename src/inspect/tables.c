#include "inspect/tables.h"

#include "analysis/columns.h"
#include "analysis/describe.h"
#include "analysis/print.h"
#include "json/report.h"

#include <string.h>

#define NAMED_MEMBERS 16

static const char *const column_names[GPULAP_COLUMN_END] = {"frame_ms", "frame_calls", "share",  "total", "self",
                                                            "count",    "mean",        "median", "p95"};

static gpulap_row_ref ref_of(const gpulap_summary *summary, const gpulap_row *row)
{
    return (gpulap_row_ref){row->key, summary->devices[row->device].info ? row->device : GPULAP_NO_INDEX,
                            row->is_library, summary->is_flat};
}

/* Waits show as the gaps between batches, or without those between the calls of the largest row. */
static const gpulap_row *row_around_waits(const gpulap_summary *summary)
{
    const gpulap_row *best = NULL;
    for (uint32_t i = 0; i < summary->row_count && summary->gpu_count == 1; i++) {
        const gpulap_row *row = &summary->rows[i];
        int lead = best ? (row->site->kind == GPULAP_KIND_SUBMIT) - (best->site->kind == GPULAP_KIND_SUBMIT) : 1;
        if (row->device < summary->gpu_count && row->counts.timed &&
            (lead ? lead > 0 : row->total_ns > best->total_ns)) {
            best = row;
        }
    }
    return best;
}

static json_t *finding_spans_json(const gpulap_summary *summary, const gpulap_finding *finding)
{
    const gpulap_row *row = finding->row != GPULAP_NO_INDEX             ? &summary->rows[finding->row]
                            : strcmp(finding->id, "waits_for_cpu") == 0 ? row_around_waits(summary)
                                                                        : NULL;
    const gpulap_suspects *suspects = &finding->suspects;
    if (!row && !suspects->reasons && !suspects->flags && !finding->frame) {
        return json_null();
    }
    json_t *filter = OBJECT({"reasons", json_integer(suspects->reasons)}, {"flags", json_integer(suspects->flags)});
    filter = row ? with(filter, "row", ref_json(ref_of(summary, row))) : filter;
    filter = suspects->queue ? with(filter, "queue", json_integer(suspects->queue->index)) : filter;
    return finding->frame ? with(filter, "frame", count_json(finding->frame)) : filter;
}

typedef struct facts {
    bool has_title;
    json_t *title;
    json_t *lines;
} facts;

static void take_fact(void *user, const char *label, const char *text)
{
    facts *found = user;
    if (found->has_title) {
        found->lines = appended(found->lines, OBJECT({"label", json_string(label)}, {"text", string_json(text)}));
    } else {
        found->has_title = true;
        found->title = string_json(text);
    }
}

static json_t *summary_json(const gpulap_study *study, const gpulap_summary *analysed)
{
    gpulap_summary summary = *analysed;
    summary.desc.first_frame = gpulap_study_has_time_range(study) ? 0 : summary.desc.first_frame;
    facts found = {.lines = json_array()};
    json_t *object = gpulap_list_facts(&summary, take_fact, &found) ? json_object() : NULL;
    json_t *spans = json_array();
    for (uint32_t i = 0; i < summary.finding_count; i++) {
        spans = appended(spans, finding_spans_json(&summary, &summary.findings[i]));
    }
    object = with(with(object, "title", found.title), "facts", found.lines);
    return with(with(object, "report", gpulap_summary_json(&summary)), "finding_spans", spans);
}

json_t *gpulap_overview_json(gpulap_study *study)
{
    const gpulap_summary *summary = gpulap_study_summary(study, false);
    if (!summary) {
        return NULL;
    }
    json_t *devices = json_array();
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        devices = appended(devices, json_integer(summary->queues[i].device));
    }
    json_t *leads = json_array();
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        leads = appended(leads, json_integer(summary->lead_streams[i]));
    }
    return OBJECT({"summary", summary_json(study, summary)}, {"queue_devices", devices}, {"lead_streams", leads});
}

static json_t *cells_json(const gpulap_summary *summary, const gpulap_line *line)
{
    json_t *cells = json_object();
    for (int i = 0; i < GPULAP_COLUMN_END; i++) {
        cells = with(cells, column_names[i], json_string(gpulap_column_value((gpulap_column)i, summary, line).text));
    }
    return cells;
}

/* A whole row has a hundred values, and a table may have 100,000 lines. */
static json_t *brief_row_json(const gpulap_summary *summary, const gpulap_row *row)
{
    const gpulap_site_info *site = row->site;
    return OBJECT({"name", string_json(site->name)}, {"full_name", full_name_json(site)},
                  {"path", gpulap_row_path_json(summary, row)}, {"kind", json_string(gpulap_kind_name(site->kind))},
                  {"api", string_json(site->api)}, {"share", real_json(row->share)});
}

/* A label's gaps or a slow first call are no reason. */
static bool is_in_doubt(const gpulap_row *row)
{
    return row->counts.timed < row->counts.requested || row->counts.excluded ||
           row->flags & GPULAP_FLAG_BELOW_RESOLUTION;
}

static json_t *line_json(const gpulap_summary *summary, const gpulap_line *line, json_t *row_json)
{
    const gpulap_row *row = line->row;
    gpulap_text name = {0};
    gpulap_text workload = {0};
    gpulap_text caveats = {0};
    gpulap_text members = {0};
    if (row) {
        gpulap_text_add_escaped(&name, row->site->name);
        gpulap_text_add(&name, gpulap_describe_namesake(row).text);
        gpulap_describe_workload(&workload, row);
        gpulap_describe_caveats(&caveats, summary, row);
        gpulap_describe_members(&members, summary, row, NAMED_MEMBERS);
    } else {
        gpulap_text_printf(&name, "(%s)", gpulap_word_counted(line->folded_count, "more row").text);
    }
    return OBJECT({"row", row_json}, {"is_in_doubt", json_boolean(row && is_in_doubt(row))},
                  {"flat_key", row ? flat_key_json(row->site) : json_null()},
                  {"ref", ref_json(ref_of(summary, row ? row : line->neighbour))}, {"depth", json_integer(line->depth)},
                  {"folded", json_integer(line->folded_count)}, {"name", text_json(&name)},
                  {"cells", cells_json(summary, line)}, {"workload", text_json(&workload)},
                  {"caveats", text_json(&caveats)}, {"members", text_json(&members)});
}

json_t *gpulap_table_json(gpulap_study *study, bool is_flat, const char *sort, bool is_reversed, const char *filter,
                          uint32_t row_limit)
{
    gpulap_view_desc desc = {.is_reversed = is_reversed, .filter = *filter ? filter : NULL, .row_limit = row_limit};
    bool is_calls = strcmp(sort, column_names[GPULAP_COLUMN_FRAME_CALLS]) == 0;
    if (is_calls || strcmp(sort, column_names[GPULAP_COLUMN_FRAME_MS]) == 0) {
        desc.sort = is_calls ? GPULAP_SORT_COUNT : GPULAP_SORT_TOTAL;
        desc.sorts_per_frame = true;
    }
    for (int i = 0; i < GPULAP_SORT_END; i++) {
        desc.sort = strcmp(sort, gpulap_sort_name((gpulap_sort)i)) == 0 ? (gpulap_sort)i : desc.sort;
    }
    const gpulap_summary *summary = gpulap_study_summary(study, is_flat);
    gpulap_view view = {0};
    json_t *table = NULL;
    if (summary && gpulap_view_build(&view, summary, &desc)) {
        json_t *lines = json_array();
        for (uint32_t i = 0; i < view.line_count; i++) {
            const gpulap_line *line = &view.lines[i];
            lines =
                appended(lines, line_json(summary, line, line->row ? brief_row_json(summary, line->row) : json_null()));
        }
        table = OBJECT({"summary", summary_json(study, summary)}, {"lines", lines});
    }
    gpulap_view_free(&view);
    return table;
}

json_t *gpulap_line_json(gpulap_study *study, GPULAP_REF_PARAMETERS)
{
    const gpulap_summary *summary = gpulap_study_summary(study, is_flat);
    const gpulap_row *found = NULL;
    for (uint32_t i = 0; summary && i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (gpulap_ref_fits(GPULAP_REF_OF_PARAMETERS, row->key, row->device, row->is_library) &&
            (!found || ref_of(summary, row).device == device)) {
            found = row;
        }
    }
    if (found) {
        const gpulap_line line = {.row = found, .neighbour = found, .depth = found->depth};
        return line_json(summary, &line, gpulap_row_json(summary, found));
    }
    return summary ? json_null() : NULL;
}
