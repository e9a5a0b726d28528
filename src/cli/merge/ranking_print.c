/* The report per process, as text and as JSON. */
#include "cli/merge/ranking.h"

#include "export/fields.h"
#include "json/values.h"

#include <inttypes.h>

#define LINE_FORMAT "%10s %10s %8s  "

static gpulap_word times_median(int64_t time_ns, int64_t median_ns)
{
    double ratio = gpulap_ratio(time_ns, median_ns);
    return ratio < 0 ? gpulap_word_printf("-") : gpulap_word_printf("%.2fx", ratio);
}

static void add_identity(gpulap_text *text, const gpulap_ranked_process *process)
{
    const gpulap_merge_process *merged = process->merged;
    gpulap_text_add_escaped(text, process->program);
    gpulap_text_printf(text, "[%" PRIu32 "] from ", merged->first->process_id);
    gpulap_text_add_escaped(text, merged->input->path);
}

static void add_process(gpulap_text *text, const gpulap_ranking *ranking, const gpulap_ranked_process *process)
{
    gpulap_text_printf(
        text, LINE_FORMAT,
        gpulap_word_printf("%s%s", process->is_estimated ? "~" : "", gpulap_word_time(process->busy_ns).text).text,
        times_median(process->busy_ns, ranking->median_busy_ns).text,
        process->frames ? gpulap_word_count(process->frames).text : "-");
    add_identity(text, process);
    gpulap_text_add(text, process->is_partial ? " (some spans are missing or excluded)\n" : "\n");
    for (uint32_t i = 0; i < process->row_count && i < GPULAP_TOP_ROWS; i++) {
        const gpulap_ranked_row *row = &process->rows[i];
        const gpulap_ranked_path *path = &ranking->paths[row->path];
        gpulap_text_printf(text, LINE_FORMAT "  ", gpulap_word_time(row->total_ns).text,
                           path->process_count > 1 ? times_median(row->total_ns, path->median_ns).text : "-", "");
        gpulap_text_add_escaped(text, path->name);
        gpulap_text_add(text, path->is_library && process->has_two_views ? " (library)" : "");
        if (path->process_count < ranking->process_count) {
            gpulap_text_printf(text, " (in %" PRIu32 " of %" PRIu32 " processes)", path->process_count,
                               ranking->process_count);
        }
        gpulap_text_add(text, "\n");
    }
}

bool gpulap_ranking_print(const gpulap_ranking *ranking, FILE *out)
{
    gpulap_text text = {0};
    if (ranking->process_count) {
        gpulap_text_printf(&text, LINE_FORMAT "process, and its top rows\n", "GPU time", "vs median", "frames");
    } else {
        gpulap_text_add(&text, "No process has any spans.\n");
    }
    for (uint32_t i = 0; i < ranking->process_count; i++) {
        add_process(&text, ranking, &ranking->processes[i]);
    }
    if (ranking->process_count > 1 && ranking->median_busy_ns >= 0) {
        gpulap_text_add(&text, "\nSlowest: ");
        add_identity(&text, &ranking->processes[0]);
        gpulap_text_printf(&text, ", busy for %s. The median of %" PRIu32 " processes is %s.\n",
                           gpulap_word_time(ranking->processes[0].busy_ns).text, ranking->process_count,
                           gpulap_word_time(ranking->median_busy_ns).text);
    }
    bool has_memory = !text.failed;
    fputs(has_memory ? gpulap_text_string(&text) : "", out);
    gpulap_text_free(&text);
    return has_memory;
}

static json_t *known_json(int64_t time_ns)
{
    return time_ns < 0 ? json_null() : json_integer(time_ns);
}

static json_t *process_json(const gpulap_ranking *ranking, const gpulap_ranked_process *process)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < process->row_count; i++) {
        const gpulap_ranked_path *path = &ranking->paths[process->rows[i].path];
        rows = appended(
            rows, OBJECT({"key", json_string(gpulap_word_key(path->key).text)}, {"path", string_json(path->name)},
                         {"view", json_string(path->is_library ? "library" : "module")},
                         {"total_ns", known_json(process->rows[i].total_ns)},
                         {"median_ns", known_json(path->median_ns)}, {"processes", json_integer(path->process_count)}));
    }
    const gpulap_merge_process *merged = process->merged;
    return OBJECT({"program", string_json(process->program)}, {"process_id", json_integer(merged->first->process_id)},
                  {"merged_process_id", json_integer(merged->merged_id)}, {"file", string_json(merged->input->path)},
                  {"busy_ns", known_json(process->busy_ns)}, {"frames", json_integer((json_int_t)process->frames)},
                  {"estimated", json_boolean(process->is_estimated)}, {"partial", json_boolean(process->is_partial)},
                  {"rows", rows});
}

bool gpulap_ranking_print_json(const gpulap_ranking *ranking, FILE *out)
{
    json_t *processes = json_array();
    for (uint32_t i = 0; i < ranking->process_count; i++) {
        processes = appended(processes, process_json(ranking, &ranking->processes[i]));
    }
    json_t *whole = OBJECT({"median_busy_ns", known_json(ranking->median_busy_ns)}, {"processes", processes});
    if (!whole) {
        return false;
    }
    json_dumpf(whole, out, DUMP_FLAGS | JSON_INDENT(1));
    fputc('\n', out);
    json_decref(whole);
    return true;
}
