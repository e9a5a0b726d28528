#include "analysis/advice.h"

#include "capture/ticks.h"

#include <math.h>
#include <stdlib.h>

/* Whatever its share, less than this in a whole run is not worth anyone's while. */
#define LEAST_STAKE_NS 50000

bool gpulap_choose_views(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    finder->has_module_work = calloc((size_t)summary->device_count + 1, sizeof(bool));
    for (uint32_t i = 0; finder->has_module_work && i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        finder->has_module_work[row->device] |=
            !row->is_library && row->site->kind != GPULAP_KIND_SUBMIT && row->total_ns > 0;
    }
    return finder->has_module_work != NULL;
}

bool gpulap_is_judged(const gpulap_finder *finder, const gpulap_row *row)
{
    const gpulap_summary *summary = finder->summary;
    return row->device < summary->gpu_count && row->total_ns > 0 && !row->is_unranked &&
           !(row->flags & GPULAP_FLAG_DERIVED) && row->site->kind != GPULAP_KIND_CPU &&
           (!summary->devices[row->device].second_sighting || row->is_library != finder->has_module_work[row->device]);
}

int64_t gpulap_own_time_ns(const gpulap_row *row)
{
    double part = row->self_ns >= 0 ? gpulap_ratio(row->self_ns, row->total_ns) : 1;
    return gpulap_round(fmax(part, 0) * (double)gpulap_max(gpulap_row_total_ns(row), 0));
}

double gpulap_share_of(const gpulap_summary *summary, const gpulap_row *row, int64_t time_ns)
{
    return fmin(gpulap_ratio(time_ns, summary->devices[row->device].whole_ns[row->is_library]), 1);
}

bool gpulap_matters(const gpulap_summary *summary, const gpulap_row *row, int64_t stake_ns, double least_share)
{
    return stake_ns >= LEAST_STAKE_NS && gpulap_share_of(summary, row, stake_ns) >= least_share;
}

void gpulap_add_row_name(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row)
{
    const gpulap_row *named = row;
    while (!named->site->is_named && named->parent != GPULAP_NO_INDEX) {
        named = &summary->rows[named->parent];
    }
    bool has_outer = named != row && named->site->is_named;
    gpulap_text_printf(text, "\"%s%s%s\"", has_outer ? named->site->name : "", has_outer ? "/" : "", row->site->name);
}

void gpulap_find_text(gpulap_finder *finder, const char *id, const gpulap_row *row, int64_t stake_ns,
                      gpulap_text *message)
{
    gpulap_find(finder, id, row, stake_ns, "%s", gpulap_text_string(message));
    finder->failed |= message->failed;
    gpulap_text_free(message);
}
