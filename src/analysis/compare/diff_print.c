#include "analysis/compare/diff_print.h"

#include "analysis/compare/remarks.h"
#include "capture/ticks.h"

#include <string.h>

enum {
    MAX_LISTED_ROWS = 40,
    FIGURE_COUNT = GPULAP_FIGURE_COUNT,
    MIN_NAME_WIDTH = 12,
    LABEL_WIDTH = 10
};

const char *const gpulap_figure_headings[FIGURE_COUNT] = {"old", "new", "ratio", "interval", "verdict"};

typedef struct printer {
    gpulap_text *out;
    const gpulap_diff *diff;
    bool is_markdown;
    bool shows_all;
    int width;
    int name_width;
    int widths[FIGURE_COUNT];
    const char *label; /* of the remarks at hand */
} printer;

void gpulap_markdown_add(gpulap_text *out, const char *string)
{
    for (; *string; string++) {
        /* A backslash does not keep GitHub from making a mention or a reference of these; a word joiner does. */
        const char *after = *string == '@' || *string == '#' ? "&#8288;" : "";
        gpulap_text_printf(out, "%s%c%s", strchr("\\`*_[]<>|&~!$#:", *string) ? "\\" : "", *string, after);
    }
}

void gpulap_change_figures(const gpulap_change *change, gpulap_word figures[GPULAP_FIGURE_COUNT])
{
    const gpulap_ratio_interval *interval = &change->interval;
    figures[0] = gpulap_word_time(gpulap_round(change->old_ns));
    figures[1] = gpulap_word_time(gpulap_round(change->new_ns));
    figures[2] = change->has_ratio ? gpulap_word_ratio(interval->ratio) : gpulap_word_printf("-");
    figures[3] = change->has_ratio ? gpulap_word_printf("%s to %s", gpulap_word_ratio(interval->low).text,
                                                        gpulap_word_ratio(interval->high).text)
                                   : gpulap_word_printf("-");
    figures[4] = gpulap_word_verdict(change);
}

static void list_remark(void *text, const char *id, const char *remark)
{
    (void)id;
    gpulap_text_separate(text, "; ");
    gpulap_text_add(text, remark);
}

static void print_cells(const printer *page, const char *name, const char *const *cells, const char *remarks)
{
    gpulap_text *out = page->out;
    if (page->is_markdown) {
        gpulap_text_add(out, "| ");
        gpulap_markdown_add(out, name);
        for (int i = 0; i < FIGURE_COUNT; i++) {
            gpulap_text_printf(out, " | %s", cells[i]);
        }
        gpulap_text_add(out, " | ");
        gpulap_markdown_add(out, remarks);
        gpulap_text_add(out, " |\n");
        return;
    }
    gpulap_text_repeat(out, ' ', page->name_width - gpulap_text_add_fitted(out, name, page->name_width));
    for (int i = 0; i < FIGURE_COUNT; i++) {
        gpulap_text_printf(out, i + 1 < FIGURE_COUNT ? "  %*s" : "  %-*s", page->widths[i], cells[i]);
    }
    gpulap_text_end_line(out);
    if (*remarks) {
        gpulap_text_add(out, "  | ");
        gpulap_text_add_wrapped(out, remarks, 4, 4, page->width);
    }
}

/* Measures the row, or prints it. */
static void visit(printer *page, const gpulap_device_diff *device, const gpulap_change *change, bool prints)
{
    gpulap_word figures[FIGURE_COUNT];
    const char *cells[FIGURE_COUNT];
    gpulap_change_figures(change, figures);
    gpulap_text name = {0};
    gpulap_text remarks = {0};
    gpulap_describe_change(&name, device, change);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        cells[i] = figures[i].text;
        page->widths[i] = (int)gpulap_max(page->widths[i], (int64_t)strlen(cells[i]));
    }
    if (prints) {
        gpulap_remarks_on_change(page->diff, change, list_remark, &remarks);
        print_cells(page, gpulap_text_string(&name), cells, gpulap_text_string(&remarks));
    } else {
        page->name_width = (int)gpulap_max(page->name_width, gpulap_text_width(gpulap_text_string(&name)));
    }
    page->out->failed |= name.failed || remarks.failed;
    gpulap_text_free(&name);
    gpulap_text_free(&remarks);
}

/* Returns the number left out. */
static uint32_t visit_all(printer *page, const gpulap_device_diff *device, bool prints)
{
    if (!page->diff->desc.old_row) {
        visit(page, device, &device->total, prints);
    }
    uint32_t shown_count = 0;
    for (uint32_t i = 0; i < device->change_count; i++) {
        const gpulap_change *change = &device->changes[i];
        bool has_come_or_gone = !change->old_row || !change->new_row;
        if (page->shows_all || ((!change->is_below_floor || has_come_or_gone) && shown_count < MAX_LISTED_ROWS)) {
            visit(page, device, change, prints);
            shown_count++;
        }
    }
    return device->change_count - shown_count;
}

static void print_paragraph(const printer *page, const char *string)
{
    if (page->is_markdown) {
        gpulap_markdown_add(page->out, string);
        gpulap_text_add(page->out, "\n");
    } else {
        gpulap_text_add_wrapped(page->out, string, 0, 0, page->width);
    }
}

static void print_device(printer *page, const gpulap_device_diff *device)
{
    gpulap_text line = {0};
    gpulap_text_add_escaped(&line, (device->new_profile ? device->new_profile : device->old_profile)->device);
    gpulap_text_printf(&line, ": %s against %u new", gpulap_word_counted(device->old_conditions.runs, "old run").text,
                       device->new_conditions.runs);
    print_paragraph(page, gpulap_text_string(&line));
    gpulap_text_add(page->out, "\n");

    page->name_width = MIN_NAME_WIDTH;
    int figures_width = 0;
    for (int i = 0; i < FIGURE_COUNT; i++) {
        page->widths[i] = (int)strlen(gpulap_figure_headings[i]);
    }
    visit_all(page, device, false);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        figures_width += 2 + page->widths[i];
    }
    page->name_width = (int)gpulap_max(MIN_NAME_WIDTH, gpulap_min(page->name_width, page->width - figures_width));
    print_cells(page, "name", gpulap_figure_headings, page->is_markdown ? "also" : "");
    if (page->is_markdown) {
        gpulap_text_add(page->out, "| --- | ---: | ---: | ---: | ---: | --- | --- |\n");
    } else {
        gpulap_text_repeat(page->out, '-', (int)gpulap_min(page->name_width + figures_width, page->width));
        gpulap_text_end_line(page->out);
    }
    uint32_t hidden_count = visit_all(page, device, true);
    gpulap_text_add(page->out, "\n");
    if (hidden_count) {
        gpulap_text_clear(&line);
        gpulap_text_printf(&line, "%s left out; --all lists them.",
                           gpulap_word_counted(hidden_count, "smaller row").text);
        print_paragraph(page, gpulap_text_string(&line));
        gpulap_text_add(page->out, "\n");
    }
    page->out->failed |= line.failed;
    gpulap_text_free(&line);
}

static void print_remark(void *user, const char *id, const char *remark)
{
    const printer *page = user;
    const char *label = strcmp(id, "depends_on_device") == 0 ? "Notice" : page->label;
    if (page->is_markdown) {
        gpulap_text_printf(page->out, "\n**%s:** ", label);
        print_paragraph(page, remark);
    } else {
        gpulap_text_printf(page->out, "%-*s", LABEL_WIDTH, label);
        gpulap_text_add_wrapped(page->out, remark, LABEL_WIDTH, LABEL_WIDTH, page->width);
    }
}

static void print_all(printer *page)
{
    for (uint32_t i = 0; i < page->diff->device_count; i++) {
        print_device(page, &page->diff->devices[i]);
    }
    print_paragraph(page, "A row's time is that of one call. The ratio is new over old, and the intervals hold "
                          "together with 98% confidence.");
    page->label = "Warning";
    gpulap_remarks_on_diff(page->diff, print_remark, page);
    page->label = "Gate";
    gpulap_remarks_on_gate(page->diff, print_remark, page);
}

void gpulap_diff_print_text(gpulap_text *out, const gpulap_diff *diff, bool shows_all, int width)
{
    print_all(&(printer){.out = out, .diff = diff, .shows_all = shows_all, .width = width});
}

void gpulap_diff_print_markdown(gpulap_text *out, const gpulap_diff *diff, bool shows_all)
{
    print_all(&(printer){.out = out, .diff = diff, .shows_all = shows_all, .is_markdown = true});
}
