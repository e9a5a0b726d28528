#include "cli/top/page.h"

#include "analysis/print.h"
#include "analysis/units.h"

#include <string.h>

#define PLAIN_ROW_LIMIT 30

typedef struct page {
    const gpulap_top_page_desc *desc;
    const gpulap_summary *whole;
    const gpulap_summary *shown;
    gpulap_text line; /* may hold the program's own bytes */
} page;

static int count_lines(const gpulap_text *text)
{
    int count = 0;
    for (const char *at = gpulap_text_string(text); (at = strchr(at, '\n')); at++) {
        count++;
    }
    return count;
}

static void end_line(page *sheet, gpulap_text *out)
{
    gpulap_text escaped = {0};
    gpulap_text_add_escaped(&escaped, gpulap_text_string(&sheet->line));
    gpulap_text_add_fitted(out, gpulap_text_string(&escaped), sheet->desc->columns);
    gpulap_text_end_line(out);
    out->failed |= escaped.failed || sheet->line.failed;
    gpulap_text_free(&escaped);
    gpulap_text_clear(&sheet->line);
}

static void print_title(page *sheet, gpulap_text *out)
{
    const gpulap_top_page_desc *desc = sheet->desc;
    const gpulap_top_tallies *tallies = desc->tallies;
    const gpulap_stream_info *first = desc->capture->streams[0];
    int64_t start_ns = gpulap_clamp_time(first->start_ns);
    if (!desc->choices.is_since_start) {
        start_ns = gpulap_max(start_ns, tallies->recent_start_ns[GPULAP_TOP_OLDER]);
    }
    gpulap_text_printf(&sheet->line, "%s: %s %.1fs, by %s", first->program,
                       desc->choices.is_since_start ? "all" : "last",
                       (double)gpulap_max(tallies->now_ns - start_ns, 0) / 1e9, gpulap_sort_name(desc->choices.sort));
    end_line(sheet, out);
}

static void print_load(page *sheet, gpulap_text *out, const gpulap_device_summary *device)
{
    const gpulap_load *load = &device->load;
    const char *about = load->is_sampled || load->is_approximate ? "~" : "";
    int64_t busy_ns = load->is_sampled ? load->estimated_busy.value_ns : load->busy_ns;
    gpulap_text_printf(&sheet->line, "Busy    %s%s", about, gpulap_word_time(busy_ns).text);
    if (!load->is_sampled && busy_ns > 0 && load->idle_ns >= 0) {
        gpulap_text_printf(&sheet->line, " (%s)",
                           gpulap_word_share(gpulap_ratio(busy_ns, busy_ns + load->idle_ns)).text);
    }
    if (load->busy_per_frame_ns >= 0) {
        gpulap_text_printf(&sheet->line, ", %s%s a frame", about, gpulap_word_time(load->busy_per_frame_ns).text);
    }
    gpulap_text_printf(&sheet->line, " on %s", device->info->name);
    end_line(sheet, out);
}

static void print_frames(page *sheet, gpulap_text *out)
{
    const gpulap_times *times = &sheet->shown->frame_times;
    gpulap_text_printf(&sheet->line, "Frames  %s", gpulap_word_count(sheet->shown->frames).text);
    if (times->count && times->mean_ns > 0) {
        gpulap_text_printf(&sheet->line, ", %s a second; median %s, p95 %s, max %s",
                           gpulap_word_amount(1e9 / (double)times->mean_ns).text,
                           gpulap_word_time(times->median_ns).text, gpulap_word_time(times->p95_ns).text,
                           gpulap_word_time(times->max_ns).text);
    }
    end_line(sheet, out);
}

/* Always since the start, so that a loss does not scroll by unseen. */
static void print_counts(page *sheet, gpulap_text *out)
{
    const gpulap_counts *counts = &sheet->whole->counts;
    gpulap_text *line = &sheet->line;
    gpulap_text_printf(line, "Spans   %s timed in all", gpulap_word_count(counts->timed).text);
    uint32_t length_without_losses = line->length;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        if (counts->untimed[reason] && reason != GPULAP_UNTIMED_UNFINISHED) {
            gpulap_text_printf(line, ", %s %s", gpulap_word_count(counts->untimed[reason]).text,
                               gpulap_timing_name((gpulap_timing)reason));
        }
    }
    if (counts->excluded) {
        gpulap_text_printf(line, ", %s implausible", gpulap_word_count(counts->excluded).text);
    }
    if (sheet->whole->capture.damaged_chunks) {
        gpulap_text_printf(line, ", %s", gpulap_word_counted(sheet->whole->capture.damaged_chunks, "bad chunk").text);
    }
    gpulap_text_add(line, line->length == length_without_losses ? ", none lost" : "");
    if (counts->untimed[GPULAP_UNTIMED_UNFINISHED]) {
        gpulap_text_printf(line, "; %s in flight", gpulap_word_count(counts->untimed[GPULAP_UNTIMED_UNFINISHED]).text);
    }
    end_line(sheet, out);
}

static void print_head(page *sheet, gpulap_text *out)
{
    print_title(sheet, out);
    for (uint32_t i = 0; i < sheet->shown->gpu_count; i++) {
        if (sheet->shown->devices[i].active_queues) {
            print_load(sheet, out, &sheet->shown->devices[i]);
        }
    }
    if (sheet->whole->frames) {
        print_frames(sheet, out);
    }
    print_counts(sheet, out);
    gpulap_text_end_line(out);
}

static void print_foot(page *sheet, gpulap_text *out)
{
    const gpulap_top_page_desc *desc = sheet->desc;
    gpulap_text_end_line(out);
    if (desc->last_output && *desc->last_output) {
        gpulap_text_printf(&sheet->line, "Output  %s", desc->last_output);
        end_line(sheet, out);
    }
    if (desc->rows) {
        gpulap_text_printf(&sheet->line, "q quit  s sort  a %s  f %s", desc->choices.is_since_start ? "recent" : "all",
                           desc->choices.is_flat ? "tree" : "flat");
        end_line(sheet, out);
    }
}

static bool print_rows(page *sheet, gpulap_text *out, uint32_t row_limit)
{
    const gpulap_top_choices *choices = &sheet->desc->choices;
    gpulap_view view;
    bool has_memory = gpulap_view_build(
        &view, sheet->shown,
        &(gpulap_view_desc){.sort = choices->sort, .filter = choices->filter, .row_limit = row_limit});
    gpulap_text_clear(out);
    if (has_memory && view.line_count) {
        gpulap_print_table(out, &view, (int)gpulap_max(sheet->desc->columns, GPULAP_MIN_WIDTH));
    } else {
        gpulap_text_add(&sheet->line, sheet->shown->row_count   ? "No row matches the filter."
                                      : sheet->whole->row_count ? "No GPU work in these seconds."
                                                                : "No GPU work yet.");
        end_line(sheet, out);
    }
    gpulap_view_free(&view);
    return has_memory && !out->failed;
}

/* Folds the smallest rows until the table fits. A row may take several lines, and so may the legend. */
static bool print_fitted_rows(page *sheet, gpulap_text *out, int room)
{
    int limit = (int)gpulap_max(gpulap_min(room, sheet->shown->row_count), 1);
    while (print_rows(sheet, out, (uint32_t)limit)) {
        int excess = count_lines(out) - room;
        if (excess <= 0 || limit == 1) {
            return true;
        }
        limit = (int)gpulap_max(limit - (excess + 3) / 4, 1);
    }
    return false;
}

static void add_lines(gpulap_text *out, const gpulap_text *part, int line_limit)
{
    const char *start = gpulap_text_string(part);
    const char *end = start;
    for (int i = 0; i < line_limit && *end; i++) {
        end += strcspn(end, "\n");
        end += *end != '\0';
    }
    gpulap_text_printf(out, "%.*s", (int)(end - start), start);
    out->failed |= part->failed;
}

static bool print_parts(page *sheet, gpulap_text *out)
{
    gpulap_text head = {0};
    gpulap_text table = {0};
    gpulap_text foot = {0};
    print_head(sheet, &head);
    print_foot(sheet, &foot);
    int rows = sheet->desc->rows ? sheet->desc->rows : INT32_MAX;
    int room = rows - count_lines(&head) - count_lines(&foot);
    bool has_memory =
        sheet->desc->rows ? print_fitted_rows(sheet, &table, room) : print_rows(sheet, &table, PLAIN_ROW_LIMIT);
    add_lines(out, &head, rows);
    add_lines(out, &table, room);
    add_lines(out, &foot, rows - count_lines(out));
    gpulap_text_free(&head);
    gpulap_text_free(&table);
    gpulap_text_free(&foot);
    return has_memory && !out->failed;
}

bool gpulap_top_page_print(gpulap_text *out, const gpulap_top_page_desc *desc)
{
    const gpulap_top_choices *choices = &desc->choices;
    gpulap_summary *whole = gpulap_summary_create(desc->tallies->whole, desc->capture, choices->is_flat);
    gpulap_summary *recent = choices->is_since_start ? NULL
                                                     : gpulap_summary_create(desc->tallies->recent[GPULAP_TOP_OLDER],
                                                                             desc->capture, choices->is_flat);
    page sheet = {.desc = desc, .whole = whole, .shown = choices->is_since_start ? whole : recent};
    bool has_memory = whole && sheet.shown && print_parts(&sheet, out);
    gpulap_text_free(&sheet.line);
    gpulap_summary_destroy(whole);
    gpulap_summary_destroy(recent);
    return has_memory;
}
