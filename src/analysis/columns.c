#include "analysis/columns.h"

#include "analysis/family.h"
#include "capture/ticks.h"

#include <string.h>

/* The columns that are otherwise always shown are wider only for times of years, and would leave names no room. */
#define MOST_KEPT_WIDTH 32

const char *gpulap_column_heading(gpulap_column column, bool is_upper)
{
    static const char *const headings[GPULAP_COLUMN_END][2] = {
        {"/frame", "ms"}, {"/frame", "calls"}, {"share", ""},  {"total", ""}, {"self", ""},
        {"count", ""},    {"mean", ""},        {"median", ""}, {"p95", ""},
    };
    return headings[column][is_upper];
}

static gpulap_word folded_value(gpulap_column column, const gpulap_summary *summary, const gpulap_line *line)
{
    uint32_t device = line->neighbour->device;
    if (column == GPULAP_COLUMN_SHARE && line->folded_ns && !summary->is_flat && device < summary->gpu_count) {
        return gpulap_word_share(
            gpulap_ratio(line->folded_ns, summary->devices[device].whole_ns[line->neighbour->is_library]));
    }
    return (gpulap_word){""};
}

/* All that a few samples below the resolution give is an upper bound. */
static gpulap_word unranked_time(gpulap_column column, const gpulap_row *row)
{
    return column == GPULAP_COLUMN_MEAN
               ? gpulap_word_printf("<%s", gpulap_word_time(row->mean_ns + row->mean_error_ns).text)
               : (gpulap_word){"-"};
}

/* For the figures that add spans up. */
static gpulap_word with_bound(const gpulap_row *row, gpulap_word value)
{
    bool lacks_time = row->counts.excluded != 0;
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        lacks_time |= row->counts.untimed[reason] && gpulap_hides_time((gpulap_timing)reason);
    }
    return lacks_time && *value.text != '-' && *value.text != '<' ? gpulap_word_printf(">%s", value.text) : value;
}

static gpulap_word estimated_value(gpulap_column column, const gpulap_row *row)
{
    int64_t total_ns = row->estimated_total.value_ns;
    double self_part = gpulap_ratio(row->self_ns, row->total_ns);
    gpulap_word value = column == GPULAP_COLUMN_FRAME_MS ? gpulap_word_milliseconds(row->per_frame_ns)
                        : column == GPULAP_COLUMN_SHARE  ? gpulap_word_share(row->share)
                        : column == GPULAP_COLUMN_TOTAL  ? gpulap_word_time(total_ns)
                        : total_ns < 0 || self_part < 0  ? gpulap_word_time(GPULAP_UNKNOWN_NS)
                                                         : gpulap_word_time(gpulap_round(self_part * (double)total_ns));
    return gpulap_word_printf("%s%s", *value.text == '-' ? "" : "~", value.text);
}

gpulap_word gpulap_column_value(gpulap_column column, const gpulap_summary *summary, const gpulap_line *line)
{
    const gpulap_row *row = line->row;
    if (!row) {
        return folded_value(column, summary, line);
    }
    bool is_count = column == GPULAP_COLUMN_COUNT || column == GPULAP_COLUMN_FRAME_CALLS;
    if (!row->counts.requested || (row->site->kind == GPULAP_KIND_TAG && !is_count) ||
        (row->site->kind == GPULAP_KIND_CPU && column == GPULAP_COLUMN_SHARE)) {
        return (gpulap_word){""};
    }
    if (row->is_unranked && !is_count) {
        return unranked_time(column, row);
    }
    if (row->is_sampled && !is_count && column <= GPULAP_COLUMN_SELF) {
        return estimated_value(column, row);
    }
    switch (column) {
    case GPULAP_COLUMN_FRAME_MS:
        return with_bound(row, gpulap_word_milliseconds(row->per_frame_ns));
    case GPULAP_COLUMN_FRAME_CALLS:
        return gpulap_word_amount(row->calls_per_frame);
    case GPULAP_COLUMN_SHARE:
        return gpulap_word_share(row->share);
    case GPULAP_COLUMN_TOTAL:
        return with_bound(row, gpulap_word_time(row->total_ns));
    case GPULAP_COLUMN_SELF:
        return gpulap_word_time(row->self_ns);
    case GPULAP_COLUMN_COUNT:
        return gpulap_word_count(row->counts.requested);
    case GPULAP_COLUMN_MEAN:
        return gpulap_word_time(row->mean_ns);
    case GPULAP_COLUMN_MEDIAN:
        return gpulap_word_time(row->median_ns);
    default:
        return gpulap_word_time(row->p95_ns);
    }
}

static bool self_adds_nothing(const gpulap_view *view)
{
    for (uint32_t i = 0; i < view->line_count; i++) {
        const gpulap_row *row = view->lines[i].row;
        if (row && row->self_ns != row->total_ns) {
            return false;
        }
    }
    return true;
}

static int measure(gpulap_column column, const gpulap_view *view)
{
    if (column <= GPULAP_COLUMN_FRAME_CALLS && !view->summary->frames) {
        return 0;
    }
    size_t width = strlen(gpulap_column_heading(column, false));
    for (uint32_t i = 0; i < view->line_count; i++) {
        size_t length = strlen(gpulap_column_value(column, view->summary, &view->lines[i]).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

/* Returns the room that it frees. The column that the rows are sorted by stays. */
static int hide(int widths[GPULAP_COLUMN_END], gpulap_column column, const gpulap_view *view, int gap)
{
    int width = widths[column];
    if (!width || strcmp(gpulap_column_heading(column, false), gpulap_sort_name(view->desc.sort)) == 0) {
        return 0;
    }
    widths[column] = 0;
    return width + gap;
}

int gpulap_columns_fit(int widths[GPULAP_COLUMN_END], const gpulap_view *view, int room, int gap)
{
    /* The figures for a frame stand in for the count and the total. */
    static const gpulap_column with_frames[] = {GPULAP_COLUMN_COUNT,       GPULAP_COLUMN_TOTAL, GPULAP_COLUMN_SELF,
                                                GPULAP_COLUMN_MEDIAN,      GPULAP_COLUMN_P95,   GPULAP_COLUMN_MEAN,
                                                GPULAP_COLUMN_FRAME_CALLS, GPULAP_COLUMN_END};
    static const gpulap_column without_frames[] = {GPULAP_COLUMN_MEDIAN, GPULAP_COLUMN_SELF,  GPULAP_COLUMN_P95,
                                                   GPULAP_COLUMN_MEAN,   GPULAP_COLUMN_COUNT, GPULAP_COLUMN_END};
    int used = 0;
    for (int column = 0; column < GPULAP_COLUMN_END; column++) {
        widths[column] = measure((gpulap_column)column, view);
        used += widths[column] ? widths[column] + gap : 0;
    }
    if (used > room && self_adds_nothing(view)) {
        used -= hide(widths, GPULAP_COLUMN_SELF, view, gap);
    }
    const gpulap_column *next = view->summary->frames ? with_frames : without_frames;
    for (; used > room && *next != GPULAP_COLUMN_END; next++) {
        used -= hide(widths, *next, view, gap);
    }
    if (used > room && used > MOST_KEPT_WIDTH) {
        used -= hide(widths, view->summary->frames ? GPULAP_COLUMN_FRAME_MS : GPULAP_COLUMN_TOTAL, view, gap);
    }
    return used;
}
