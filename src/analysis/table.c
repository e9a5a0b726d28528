/* Lays rows out to fit a width. The name comes first, then numbers, and the workload last or on a line of its own. */
#include "analysis/print.h"

#include "analysis/columns.h"
#include "analysis/describe.h"

#include <string.h>

#define GAP 2
#define INDENT 2
/* Numbers are hidden to give names this many columns, or 30% of the width if that is more. */
#define NAME_MIN_WIDTH 20
#define WORKLOAD_MIN_WIDTH 16
#define FOLDED_MEMBERS 4

typedef struct table {
    gpulap_text *out;
    const gpulap_view *view;
    gpulap_text scratch;
    int width;
    int name_width;
    int widths[GPULAP_COLUMN_END];
    int workload_width; /* 0 if workloads go under their rows */
} table;

static const struct {
    gpulap_flag flag;
    char sign;
    const char *meaning;
} signs[] = {
    {GPULAP_FLAG_OVERLAPPED, '=', "overlaps a sibling, so shares add up to more than the whole"},
    {GPULAP_FLAG_OUTSIDE_PARENT, '^', "reaches outside its parent"},
};
#define SIGN_COUNT (sizeof signs / sizeof signs[0])

/* What follows a name and is never cut. */
static gpulap_word suffix_of(const gpulap_line *line)
{
    if (!line->row) {
        return (gpulap_word){""};
    }
    gpulap_word suffix = gpulap_describe_namesake(line->row);
    if (line->folded_count) {
        suffix = gpulap_word_printf("%s [+%u]", suffix.text, (unsigned)line->folded_count);
    }
    for (size_t i = 0; i < SIGN_COUNT; i++) {
        if (line->row->flags & (uint32_t)signs[i].flag) {
            suffix = gpulap_word_printf("%s %c", suffix.text, signs[i].sign);
        }
    }
    return suffix;
}

static const char *name_of(table *layout, const gpulap_line *line)
{
    gpulap_text_clear(&layout->scratch);
    if (line->row) {
        gpulap_text_add_escaped(&layout->scratch, *line->row->site->name ? line->row->site->name : "(no name)");
    } else {
        gpulap_text_printf(&layout->scratch, "(%s)", gpulap_word_counted(line->folded_count, "more row").text);
    }
    return gpulap_text_string(&layout->scratch);
}

static const char *workload_of(table *layout, const gpulap_line *line)
{
    gpulap_text_clear(&layout->scratch);
    if (line->row) {
        gpulap_describe_workload(&layout->scratch, line->row);
    }
    return gpulap_text_string(&layout->scratch);
}

static int smaller(int a, int b)
{
    return (int)gpulap_min(a, b);
}

static int larger(int a, int b)
{
    return (int)gpulap_max(a, b);
}

static void choose_widths(table *layout)
{
    int longest_name = (int)strlen("name");
    int longest_workload = 0;
    for (uint32_t i = 0; i < layout->view->line_count; i++) {
        const gpulap_line *line = &layout->view->lines[i];
        int around_name = INDENT * (int)line->depth + (int)strlen(suffix_of(line).text);
        longest_name = larger(longest_name, around_name + gpulap_text_width(name_of(layout, line)));
        longest_workload = larger(longest_workload, gpulap_text_width(workload_of(layout, line)));
    }
    int least_name = smaller(longest_name, larger(NAME_MIN_WIDTH, layout->width * 3 / 10));
    int room = layout->width - gpulap_columns_fit(layout->widths, layout->view, layout->width - least_name, GAP);
    longest_workload = longest_workload ? larger(longest_workload, (int)strlen("workload")) : 0;
    int spare = room - least_name - GAP;
    if (longest_workload && spare >= smaller(longest_workload, WORKLOAD_MIN_WIDTH)) {
        /* A workload that is too long moves to the next line, but a name that is too long is cut. */
        int for_names = smaller(longest_name - least_name, larger(spare - 2 * WORKLOAD_MIN_WIDTH, 0));
        layout->workload_width = smaller(longest_workload, spare - for_names);
        room -= layout->workload_width + GAP;
    }
    layout->name_width = smaller(longest_name, room);
}

static void print_headings(table *layout, bool is_upper)
{
    gpulap_text_printf(layout->out, "%-*s", layout->name_width, is_upper ? "" : "name");
    for (int column = 0; column < GPULAP_COLUMN_END; column++) {
        if (layout->widths[column]) {
            gpulap_text_printf(layout->out, "%*s", layout->widths[column] + GAP,
                               gpulap_column_heading((gpulap_column)column, is_upper));
        }
    }
    gpulap_text_add(layout->out, layout->workload_width && !is_upper ? "  workload" : "");
    gpulap_text_end_line(layout->out);
}

static void print_head(table *layout, uint32_t device)
{
    const gpulap_summary *summary = layout->view->summary;
    if (summary->device_count > 1) {
        gpulap_text_clear(&layout->scratch);
        gpulap_text_printf(&layout->scratch, "Device %u: ", (unsigned)device);
        gpulap_text_add_escaped(&layout->scratch, summary->devices[device].info->name);
        gpulap_text_add_wrapped(layout->out, gpulap_text_string(&layout->scratch), 0, INDENT, layout->width);
    }
    if (summary->frames) {
        print_headings(layout, true);
    }
    print_headings(layout, false);
    int rule = layout->name_width + (layout->workload_width ? layout->workload_width + GAP : 0);
    for (int column = 0; column < GPULAP_COLUMN_END; column++) {
        rule += layout->widths[column] ? layout->widths[column] + GAP : 0;
    }
    gpulap_text_repeat(layout->out, '-', rule);
    gpulap_text_end_line(layout->out);
}

/* Prints the scratch text, if there is any, under a row. */
static void print_remark(table *layout, int indent, const char *label)
{
    if (layout->scratch.length) {
        gpulap_text_printf(layout->out, "%*s%s", indent + INDENT, "", label);
        int column = indent + INDENT + (int)strlen(label);
        gpulap_text_add_wrapped(layout->out, gpulap_text_string(&layout->scratch), column, column, layout->width);
        gpulap_text_clear(&layout->scratch);
    }
}

static void print_line(table *layout, const gpulap_line *line)
{
    const gpulap_summary *summary = layout->view->summary;
    gpulap_word suffix = suffix_of(line);
    int room = layout->name_width - (int)strlen(suffix.text);
    int indent = smaller(INDENT * (int)line->depth, larger(room - NAME_MIN_WIDTH / 2, room / 2));
    gpulap_text_repeat(layout->out, ' ', indent);
    int used = indent + gpulap_text_add_fitted(layout->out, name_of(layout, line), room - indent);
    gpulap_text_printf(layout->out, "%-*s", layout->name_width - used, suffix.text);
    for (int column = 0; column < GPULAP_COLUMN_END; column++) {
        if (layout->widths[column]) {
            gpulap_text_printf(layout->out, "%*s", layout->widths[column] + GAP,
                               gpulap_column_value((gpulap_column)column, summary, line).text);
        }
    }
    if (gpulap_text_width(workload_of(layout, line)) <= layout->workload_width) {
        gpulap_text_printf(layout->out, "%*s%s", GAP, "", gpulap_text_string(&layout->scratch));
        gpulap_text_clear(&layout->scratch);
    }
    gpulap_text_end_line(layout->out);
    if (line->row) {
        indent = smaller(indent, layout->width / 4);
        print_remark(layout, indent, "| ");
        gpulap_describe_caveats(&layout->scratch, summary, line->row);
        print_remark(layout, indent, "| ");
        gpulap_describe_members(&layout->scratch, summary, line->row,
                                layout->view->desc.row_limit ? FOLDED_MEMBERS : UINT32_MAX);
        print_remark(layout, indent, "| members: ");
    }
}

static void print_legend(table *layout)
{
    const gpulap_view *view = layout->view;
    gpulap_text *legend = &layout->scratch;
    uint32_t flags = 0;
    bool has_namesakes = false;
    bool is_folded = false;
    bool has_closed_rows = false;
    for (uint32_t i = 0; i < view->line_count; i++) {
        const gpulap_row *row = view->lines[i].row;
        flags |= row ? row->flags : 0;
        has_namesakes |= row && row->has_namesake;
        has_closed_rows |= row && view->lines[i].folded_count;
        is_folded |= !row || (view->desc.row_limit && row->member_count > FOLDED_MEMBERS);
    }
    gpulap_text_clear(legend);
    for (size_t i = 0; i < SIGN_COUNT; i++) {
        if (flags & (uint32_t)signs[i].flag) {
            gpulap_text_printf(legend, "%c %s. ", signs[i].sign, signs[i].meaning);
        }
    }
    gpulap_text_add(legend, has_namesakes ? "# tells apart different code with one name. " : "");
    gpulap_text_add(legend, has_closed_rows ? "[+N] has N rows inside; --flat adds them up by name. " : "");
    gpulap_text_add(legend, is_folded || has_closed_rows ? "--all shows every row and member. " : "");
    const char *separator = "Too narrow for: ";
    for (int column = view->summary->frames ? 0 : GPULAP_COLUMN_SHARE; column < GPULAP_COLUMN_END; column++) {
        if (!layout->widths[column]) {
            gpulap_text_printf(legend, "%s%s%s", separator, gpulap_column_heading((gpulap_column)column, true),
                               gpulap_column_heading((gpulap_column)column, false));
            separator = ", ";
        }
    }
    gpulap_text_add(legend, *separator == ',' ? "." : "");
    if (legend->length) {
        gpulap_text_end_line(layout->out);
        gpulap_text_add_wrapped(layout->out, gpulap_text_string(legend), 0, 0, layout->width);
    }
}

void gpulap_print_table(gpulap_text *out, const gpulap_view *view, int width)
{
    table layout = {.out = out, .view = view, .width = width};
    choose_widths(&layout);
    for (uint32_t i = 0; i < view->line_count; i++) {
        if (!i || view->lines[i].device != view->lines[i - 1].device) {
            gpulap_text_add(out, i ? "\n" : "");
            print_head(&layout, view->lines[i].device);
        }
        print_line(&layout, &view->lines[i]);
    }
    print_legend(&layout);
    out->failed |= layout.scratch.failed;
    gpulap_text_free(&layout.scratch);
}
