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

/* What follows a name, and is cut only if it leaves the name no room. */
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
    const gpulap_row *row = line->row;
    if (row) {
        gpulap_text_add_escaped(&layout->scratch, *row->site->name ? row->site->name : "(no name)");
        if (!row->depth && *row->site->api &&
            layout->view->summary->devices[row->device].has_several_apis[row->is_library]) {
            gpulap_text_add(&layout->scratch, " (");
            gpulap_text_add_escaped(&layout->scratch, row->site->api);
            gpulap_text_add(&layout->scratch, ")");
        }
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

/* Prints the scratch text, if there is any, as a line of its own. */
static void print_caption(table *layout)
{
    if (layout->scratch.length) {
        gpulap_text_add_wrapped(layout->out, gpulap_text_string(&layout->scratch), 0, INDENT, layout->width);
        gpulap_text_clear(&layout->scratch);
    }
}

static void print_device_caption(table *layout, uint32_t index)
{
    const gpulap_summary *summary = layout->view->summary;
    const gpulap_device_info *info = summary->devices[index].info;
    if (info && info->is_host) {
        gpulap_text_add(&layout->scratch, "CPU scopes");
    } else if (info && summary->gpu_count > 1) {
        gpulap_text_printf(&layout->scratch, "Device %u: ", (unsigned)index);
        gpulap_text_add_escaped(&layout->scratch, info->name);
    } else if (!info && summary->device_count > 1) {
        gpulap_text_add(&layout->scratch, "Never submitted");
    }
    print_caption(layout);
}

static void print_view_caption(table *layout, const gpulap_device_summary *device, bool is_library)
{
    if (is_library) {
        gpulap_text_add(&layout->scratch, "The program's own scopes");
    } else if (device->second_sighting && !device->has_several_apis[false]) {
        gpulap_text_add(&layout->scratch, "The same work, as the ");
        gpulap_text_add_escaped(&layout->scratch, device->second_sighting->producer);
        gpulap_text_add(&layout->scratch, " saw it");
    } else {
        gpulap_text_printf(&layout->scratch, "%s, as gpulap record saw it",
                           device->second_sighting ? "All work" : "Other work");
    }
    print_caption(layout);
}

/* `previous` is a row of the section above, or NULL. */
static void print_head(table *layout, const gpulap_row *row, const gpulap_row *previous)
{
    const gpulap_summary *summary = layout->view->summary;
    const gpulap_device_summary *device = &summary->devices[row->device];
    gpulap_text_clear(&layout->scratch);
    gpulap_text_add(layout->out, previous ? "\n" : "");
    if (!previous || previous->device != row->device) {
        print_device_caption(layout, row->device);
    }
    if (device->apis[false] && device->apis[true]) {
        print_view_caption(layout, device, row->is_library);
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

static void print_origin(table *layout, int indent, const gpulap_site_info *site)
{
    if (layout->view->desc.shows_full_names) {
        gpulap_text_add_escaped(&layout->scratch, site->full_name);
        print_remark(layout, indent, "| ");
    }
    if (layout->view->desc.shows_source && *site->file) {
        gpulap_text_add_escaped(&layout->scratch, site->file);
        gpulap_text_add(&layout->scratch, site->line ? gpulap_word_printf(":%u", (unsigned)site->line).text : "");
        print_remark(layout, indent, "| at ");
    }
}

static void print_line(table *layout, const gpulap_line *line)
{
    const gpulap_summary *summary = layout->view->summary;
    gpulap_word suffix = suffix_of(line);
    name_of(layout, line);
    if (layout->name_width - (int)strlen(suffix.text) <= 0) {
        gpulap_text_add(&layout->scratch, suffix.text);
        suffix = (gpulap_word){""};
    }
    int room = layout->name_width - (int)strlen(suffix.text);
    int indent = smaller(INDENT * (int)line->depth, larger(room - NAME_MIN_WIDTH / 2, room / 2));
    gpulap_text_repeat(layout->out, ' ', indent);
    int used = indent + gpulap_text_add_fitted(layout->out, gpulap_text_string(&layout->scratch), room - indent);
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
        print_origin(layout, indent, line->row->site);
        gpulap_describe_caveats(&layout->scratch, summary, line->row);
        print_remark(layout, indent, "| ");
        gpulap_describe_members(&layout->scratch, summary, line->row,
                                layout->view->desc.row_limit ? FOLDED_MEMBERS : UINT32_MAX);
        print_remark(layout, indent, "| members: ");
    }
}

/* By enough to show in the shares. */
static bool queues_overlap(const gpulap_device_summary *device)
{
    return gpulap_ratio(device->overlap_ns, device->load.busy_ns) >= 0.005;
}

static void print_legend(table *layout)
{
    const gpulap_view *view = layout->view;
    gpulap_text *legend = &layout->scratch;
    uint32_t flags = 0;
    bool has_namesakes = false;
    bool is_folded = false;
    bool has_closed_rows = false;
    bool has_short_names = false;
    bool has_parallel_queues = false;
    for (uint32_t i = 0; i < view->line_count; i++) {
        const gpulap_row *row = view->lines[i].row;
        flags |= row ? row->flags : 0;
        has_namesakes |= row && row->has_namesake;
        has_parallel_queues |= row && queues_overlap(&view->summary->devices[row->device]);
        has_short_names |= row && *row->site->full_name && !view->desc.shows_full_names;
        has_closed_rows |= row && view->lines[i].folded_count;
        is_folded |= !row || (view->desc.row_limit && row->member_count > FOLDED_MEMBERS);
    }
    gpulap_text_clear(legend);
    for (size_t i = 0; i < SIGN_COUNT; i++) {
        if (flags & (uint32_t)signs[i].flag) {
            gpulap_text_printf(legend, "%c %s. ", signs[i].sign, signs[i].meaning);
        }
    }
    gpulap_text_add(legend, has_parallel_queues
                                ? "Queues ran at the same time, so shares, even one row's, can add up to over 100%. "
                                : "");
    gpulap_text_add(legend,
                    view->summary->is_sampled ? "~ is estimated from the timed calls; ranges hold at 95%. " : "");
    gpulap_text_add(legend, has_namesakes ? "# tells apart different code with one name. " : "");
    gpulap_text_add(legend, has_closed_rows ? "[+N] has N rows inside; --flat adds them up by name. " : "");
    gpulap_text_add(legend, is_folded || has_closed_rows ? "--all shows every row and member. " : "");
    gpulap_text_add(legend, has_short_names ? "--full-names shows whole names. " : "");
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
        const gpulap_row *previous = i ? view->lines[i - 1].neighbour : NULL;
        if (!previous || gpulap_row_section(previous) != gpulap_row_section(view->lines[i].neighbour)) {
            print_head(&layout, view->lines[i].neighbour, previous);
        }
        print_line(&layout, &view->lines[i]);
    }
    print_legend(&layout);
    out->failed |= layout.scratch.failed;
    gpulap_text_free(&layout.scratch);
}
