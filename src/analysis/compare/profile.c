#include "analysis/compare/profile.h"

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/map.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    CALLS_FOR_A_MEDIAN = 5
};

/* Takes the text over. NULL without memory. */
static char *take(gpulap_text *text)
{
    char *bytes = text->failed ? NULL : (text->bytes ? text->bytes : calloc(1, 1));
    if (text->failed) {
        gpulap_text_free(text);
    }
    return bytes;
}

static char *copy(const char *string)
{
    gpulap_text text = {0};
    gpulap_text_add(&text, string);
    return take(&text);
}

static bool is_loss(unsigned reason)
{
    return reason == GPULAP_UNTIMED_POOL_EXHAUSTED || reason == GPULAP_UNTIMED_BACKLOG ||
           reason == GPULAP_UNTIMED_DRIVER_DROPPED || reason == GPULAP_UNTIMED_UNFINISHED ||
           reason == GPULAP_UNTIMED_DEVICE_LOST || reason == GPULAP_UNTIMED_OUT_OF_MEMORY ||
           reason == GPULAP_UNTIMED_DAMAGED || reason == GPULAP_UNTIMED_MISUSE || reason == GPULAP_TIMING_COUNT;
}

static void describe_loss(gpulap_text *text, const gpulap_summary *summary)
{
    if (!summary->capture.complete) {
        gpulap_text_add(text, "it is incomplete");
    }
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        if (is_loss(reason) && summary->counts.untimed[reason] > 0) {
            gpulap_text_separate(text, "; ");
            gpulap_text_printf(text, "%s untimed (%s)",
                               gpulap_word_counted(summary->counts.untimed[reason], "span").text,
                               gpulap_timing_name((gpulap_timing)reason));
        }
    }
    if (summary->has_unknown_losses) {
        gpulap_text_separate(text, "; ");
        gpulap_text_add(text, "an unknown number of spans is missing");
    }
    if (summary->busy_ns <= 0) {
        gpulap_text_separate(text, "; ");
        gpulap_text_add(text, "it has no GPU time that can be trusted");
    }
}

/* From record's note: "NAME: clock 1980 MHz, memory 3201 MHz[, throttled ...]". */
static void read_clocks(gpulap_profile *profile, const gpulap_summary *summary)
{
    static const char lead[] = ": clock ";
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        const char *message = summary->findings[i].message;
        const char *name = strcmp(summary->findings[i].id, "gpu_clocks") == 0 ? strstr(message, profile->device) : NULL;
        const char *rest = name ? name + strlen(profile->device) : "";
        if (strncmp(rest, lead, strlen(lead)) == 0) {
            profile->clock_mhz = (double)strtol(rest + strlen(lead), NULL, 10);
            profile->was_throttled |= strstr(rest, "throttled") != NULL;
        }
    }
}

static void take_times(gpulap_profile_row *row, const gpulap_row *from)
{
    row->samples = from->counts.timed - from->counts.excluded;
    row->share = from->share > 0 ? from->share : 0;
    row->mean_ns = from->is_unranked ? -1 : (double)(from->has_slow_first_call ? from->later_mean_ns : from->mean_ns);
    bool has_median = from->median_ns > 0 && row->samples >= CALLS_FOR_A_MEDIAN;
    row->median_ns = has_median && !from->workload_varies ? (double)from->median_ns : -1;
    /* In a normal distribution, the 95th percentile is 1.645 deviations out. */
    row->spread = has_median ? log((double)from->p95_ns / (double)from->median_ns) / 1.645 : -1;
    if (from->has_slow_first_call && row->samples < 20) {
        row->spread = -1;
    }
    row->error =
        from->mean_error_ns > 0 && row->mean_ns > 0 ? log1p((double)from->mean_error_ns / row->mean_ns) / 1.96 : 0;
}

static bool add_row(gpulap_profile *profile, const gpulap_summary *summary, const gpulap_row *from, uint64_t key,
                    uint32_t parent)
{
    if (!GPULAP_RESERVE(profile->rows, profile->row_capacity, (size_t)profile->row_count + 1)) {
        return false;
    }
    gpulap_text path = {0};
    if (parent != GPULAP_NO_INDEX) {
        gpulap_text_printf(&path, "%s/", profile->rows[parent].path);
    }
    uint32_t name_offset = path.length;
    gpulap_text_add(&path, from->site->name);
    /* The size is told apart, since it is what a change to the code usually is. */
    gpulap_row sizeless = *from;
    memset(sizeless.workgroup_size, 0, sizeof sizeless.workgroup_size);
    gpulap_text workload = {0};
    gpulap_describe_workload(&workload, &sizeless);

    gpulap_profile_row *row = &profile->rows[profile->row_count++];
    *row = (gpulap_profile_row){
        .key = key,
        .parent = parent,
        .kind = from->site->kind,
        .is_named = from->site->is_named,
        .is_library = from->is_library,
        .workload_key = gpulap_hash(gpulap_text_string(&workload), workload.length, 0),
        .code_hash = from->site->code_hash,
        .specialization_hash = from->site->specialization_hash,
        .workgroup_size = {from->workgroup_size[0], from->workgroup_size[1], from->workgroup_size[2]},
        .calls =
            summary->frames > 0 && from->calls_per_frame >= 0 ? from->calls_per_frame : (double)from->counts.requested,
    };
    row->path = take(&path);
    row->workload = take(&workload);
    row->name = row->path ? row->path + name_offset : NULL;
    take_times(row, from);
    return row->path && row->workload;
}

static bool is_of_model(const gpulap_summary *summary, uint32_t device, const char *name)
{
    return device < summary->gpu_count && strcmp(summary->devices[device].info->name, name) == 0;
}

/* What slow first calls add to the busy time. Of nested ones, the outermost holds it all. */
static double warm_up_ns(const gpulap_summary *summary, const char *name)
{
    double total_ns = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (!row->has_slow_first_call || !is_of_model(summary, row->device, name) ||
            row->site->kind == GPULAP_KIND_SUBMIT ||
            (row->is_library && summary->devices[row->device].second_sighting) || row->flags & GPULAP_FLAG_DERIVED) {
            continue;
        }
        uint32_t outer = row->parent;
        while (outer != GPULAP_NO_INDEX &&
               !(summary->rows[outer].has_slow_first_call && !(summary->rows[outer].flags & GPULAP_FLAG_DERIVED))) {
            outer = summary->rows[outer].parent;
        }
        total_ns += outer == GPULAP_NO_INDEX ? (double)(row->first_ns - row->later_mean_ns) : 0;
    }
    return total_ns;
}

static void take_totals(gpulap_profile *profile, const gpulap_summary *summary)
{
    double busy_ns = 0;
    double per_frame_ns = 0;
    for (uint32_t device = 0; device < summary->gpu_count; device++) {
        if (is_of_model(summary, device, profile->device)) {
            const gpulap_load *load = &summary->devices[device].load;
            busy_ns += (double)gpulap_max(load->busy_ns, 0);
            per_frame_ns += (double)gpulap_max(load->busy_per_frame_ns, 0);
        }
    }
    double warm_ns = busy_ns - warm_up_ns(summary, profile->device);
    warm_ns = warm_ns > 0 ? warm_ns : busy_ns;
    profile->busy_ns = busy_ns > 0 ? warm_ns : -1;
    profile->busy_per_frame_ns = summary->frames > 0 && per_frame_ns > 0 ? per_frame_ns * warm_ns / busy_ns : -1;
}

/* Of two GPUs of one model, the first to run a row stands for both. CPU scopes go with the first model. */
static bool add_rows(gpulap_profile *profile, const gpulap_summary *summary, bool takes_host)
{
    uint32_t *places = malloc(((size_t)summary->row_count + 1) * sizeof *places);
    gpulap_index_map known = {0};
    bool has_memory = places != NULL;
    for (uint32_t i = 0; has_memory && i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        places[i] = GPULAP_NO_INDEX;
        if (is_of_model(summary, row->device, profile->device) || (takes_host && row->site->kind == GPULAP_KIND_CPU)) {
            uint64_t key = gpulap_key_join(row->key, row->is_library);
            places[i] = gpulap_index_map_add(&known, key, profile->row_count);
            has_memory = places[i] != GPULAP_NO_INDEX &&
                         (places[i] < profile->row_count ||
                          add_row(profile, summary, row, key,
                                  row->parent == GPULAP_NO_INDEX ? GPULAP_NO_INDEX : places[row->parent]));
        }
    }
    gpulap_index_map_free(&known);
    free(places);
    return has_memory;
}

static bool add_profile(gpulap_profiles *profiles, const gpulap_summary *summary, const char *source, uint32_t device,
                        bool takes_host)
{
    if (!GPULAP_RESERVE(profiles->items, profiles->capacity, (size_t)profiles->count + 1)) {
        return false;
    }
    const gpulap_device_info *info = device < summary->gpu_count ? summary->devices[device].info : NULL;
    gpulap_profile *profile = &profiles->items[profiles->count++];
    gpulap_text loss = {0};
    describe_loss(&loss, summary);
    *profile = (gpulap_profile){
        .source = copy(source),
        .device = copy(info ? info->name : "no GPU"),
        .driver = copy(info ? info->driver : ""),
        .is_software = info && info->is_software,
        .loss = loss.bytes,
    };
    for (int detail = 0; detail < GPULAP_DETAIL_COUNT; detail++) {
        profile->detail =
            gpulap_summary_has_detail(summary, (gpulap_detail)detail) ? (gpulap_detail)detail : profile->detail;
    }
    if (loss.failed || !profile->source || !profile->device || !profile->driver) {
        return false;
    }
    read_clocks(profile, summary);
    take_totals(profile, summary);
    return add_rows(profile, summary, takes_host);
}

static bool has_worked(const gpulap_summary *summary, uint32_t device)
{
    return summary->devices[device].active_queues > 0 || summary->devices[device].load.busy_ns > 0;
}

bool gpulap_profiles_add(gpulap_profiles *profiles, const gpulap_summary *summary, const char *source)
{
    uint32_t earlier_count = profiles->count;
    for (uint32_t device = 0; device < summary->gpu_count; device++) {
        bool is_new = has_worked(summary, device);
        for (uint32_t i = earlier_count; is_new && i < profiles->count; i++) {
            is_new = !is_of_model(summary, device, profiles->items[i].device);
        }
        if (is_new && !add_profile(profiles, summary, source, device, profiles->count == earlier_count)) {
            return false;
        }
    }
    return profiles->count > earlier_count || add_profile(profiles, summary, source, 0, true);
}

void gpulap_profiles_free(gpulap_profiles *profiles)
{
    for (uint32_t i = 0; i < profiles->count; i++) {
        gpulap_profile *profile = &profiles->items[i];
        for (uint32_t j = 0; j < profile->row_count; j++) {
            free(profile->rows[j].path);
            free(profile->rows[j].workload);
        }
        free(profile->rows);
        free(profile->source);
        free(profile->device);
        free(profile->driver);
        free(profile->loss);
    }
    free(profiles->items);
    *profiles = (gpulap_profiles){0};
}

/* Lower is better; 3 is no match. */
static int rank_match(const gpulap_profile_row *row, const char *pattern)
{
    if (strcasecmp(row->path, pattern) == 0) {
        return 0;
    }
    if (strcasecmp(row->name, pattern) == 0) {
        return 1;
    }
    return gpulap_text_matches(row->name, pattern) || (strchr(pattern, '/') && gpulap_text_matches(row->path, pattern))
               ? 2
               : 3;
}

uint32_t gpulap_profile_find(const gpulap_profile *profile, const char *pattern, uint32_t *candidate_count)
{
    uint32_t found = GPULAP_NO_INDEX;
    int best = 2;
    *candidate_count = 0;
    for (uint32_t i = 0; i < profile->row_count; i++) {
        int rank = rank_match(&profile->rows[i], pattern);
        if (rank <= best) {
            *candidate_count = rank < best ? 1 : *candidate_count + 1;
            best = rank;
            found = i;
        }
    }
    return *candidate_count == 1 ? found : GPULAP_NO_INDEX;
}
