#include "analysis/compare/profile.h"

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "analysis/map.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLS_FOR_A_MEDIAN = 5,
    CALLS_FOR_A_WARM_UP = 3
};

/* Drivers give the odd bad stamp. This share of them makes the busy time too short to trust. */
static const double tolerated_bad_stamps = 0.01;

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

/* A parent that is shorter than its child takes no time with it, since the child counts. */
static uint64_t count_bad_stamps(const gpulap_row *row)
{
    const uint64_t *untimed = row->counts.untimed;
    return untimed[GPULAP_UNTIMED_ZERO_STAMP] + untimed[GPULAP_UNTIMED_REVERSED] + untimed[GPULAP_UNTIMED_STALE] +
           untimed[GPULAP_UNTIMED_UNKNOWN_PERIOD] + row->counts.excluded - row->shorter_than_child;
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
    uint64_t bad_count = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        bad_count += count_bad_stamps(&summary->rows[i]);
    }
    uint64_t stamped_count = summary->counts.requested - summary->counts.untimed[GPULAP_UNTIMED_SAMPLED_OUT];
    if ((double)bad_count > tolerated_bad_stamps * (double)stamped_count) {
        gpulap_text_separate(text, "; ");
        gpulap_text_printf(text, "%s with bad timestamps", gpulap_word_counted(bad_count, "span").text);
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

/* Keeps the findings that put the whole capture in doubt. Clocks are compared between the sides instead. */
static bool take_warnings(gpulap_profile *profile, const gpulap_summary *summary)
{
    bool has_memory = true;
    for (uint32_t i = 0; i < summary->finding_count && profile->warning_count < GPULAP_PROFILE_WARNINGS; i++) {
        const gpulap_finding *finding = &summary->findings[i];
        if (finding->kind == GPULAP_FINDING_TRUST && finding->stake_ns == GPULAP_TIME_LIMIT &&
            strcmp(finding->id, "gpu_clocks") != 0) {
            profile->warnings[profile->warning_count] = copy(finding->message);
            has_memory &= profile->warnings[profile->warning_count++] != NULL;
        }
    }
    return has_memory;
}

/* 0 if `lead` is not there. */
static double number_after(const char *text, const char *lead)
{
    const char *found = strstr(text, lead);
    return found ? (double)strtol(found + strlen(lead), NULL, 10) : 0;
}

/* The mean of record's notes on this model: "NAME: clock 1980 MHz, memory 3201 MHz[, throttled by ...]". */
static void read_clocks(gpulap_profile *profile, const gpulap_summary *summary)
{
    static const char lead[] = ": clock ";
    size_t name_length = strlen(profile->device);
    uint32_t count = 0;
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        const char *message = summary->findings[i].message;
        if (strcmp(summary->findings[i].id, "gpu_clocks") == 0 && strncmp(message, profile->device, name_length) == 0 &&
            strncmp(message + name_length, lead, strlen(lead)) == 0) {
            const char *rest = message + name_length;
            count++;
            profile->clock_mhz += (number_after(rest, lead) - profile->clock_mhz) / count;
            profile->memory_mhz += (number_after(rest, ", memory ") - profile->memory_mhz) / count;
            profile->was_throttled |= strstr(rest, "throttled") != NULL;
        }
    }
}

static uint64_t count_samples(const gpulap_row *row)
{
    return row->counts.timed - row->counts.excluded;
}

/* The first of several like calls is set aside whether or not it was slow: a threshold would fall between runs, and
 * show as a change. Where the calls differ, a long first one may be real work, as a prompt is before its tokens. */
static bool has_warm_up(const gpulap_row *row)
{
    return count_samples(row) >= CALLS_FOR_A_WARM_UP && row->first_ns >= 0 && !row->workload_varies;
}

static double warm_mean_ns(const gpulap_row *row)
{
    if (!has_warm_up(row)) {
        return (double)row->mean_ns;
    }
    bool is_estimated = row->is_sampled && row->estimated_total.value_ns >= 0;
    uint64_t calls = count_samples(row) + (is_estimated ? row->counts.untimed[GPULAP_UNTIMED_SAMPLED_OUT] : 0);
    return (double)((is_estimated ? row->estimated_total.value_ns : row->total_ns) - row->first_ns) /
           (double)(calls - 1);
}

/* In a normal distribution, the 95th percentile is 1.645 deviations out. Of under 20 calls it is the longest, which may
 * be a warm-up. The shortest is then about as far out, and other long ones show in the mean. */
static double spread_of_calls(const gpulap_row *row, double mean_ns)
{
    double median_ns = (double)row->median_ns;
    if (row->has_slow_first_call && count_samples(row) < 20) {
        return fmax(log(median_ns / fmax((double)row->min_ns, 1)) / 1.645, log(fmax(mean_ns / median_ns, 1)));
    }
    return log((double)row->p95_ns / median_ns) / 1.645;
}

/* `warm_part` is the part of the busy time that is no warm-up. */
static void take_times(gpulap_profile_row *row, const gpulap_row *from, double warm_part)
{
    row->samples = count_samples(from);
    row->is_lost = row->samples == 0 && count_bad_stamps(from) > 0;
    row->mean_ns = from->is_unranked ? -1 : warm_mean_ns(from);
    double own_part = row->mean_ns > 0 && from->mean_ns > 0 ? row->mean_ns / (double)from->mean_ns : 1;
    row->share = from->share > 0 ? fmin(from->share * own_part / warm_part, fmax(from->share, 1)) : 0;
    bool has_median = from->median_ns > 0 && row->samples >= CALLS_FOR_A_MEDIAN;
    row->median_ns = has_median && !from->workload_varies ? (double)from->median_ns : -1;
    row->spread = has_median ? spread_of_calls(from, row->mean_ns) : -1;
    row->error =
        from->mean_error_ns > 0 && row->mean_ns > 0 ? log1p((double)from->mean_error_ns / row->mean_ns) / 1.96 : 0;
}

static void take_figures(gpulap_profile_row *row, const gpulap_row *from, double warm_part, double device_part)
{
    row->calls = (double)from->counts.requested;
    row->calls_per_frame = fmax(from->calls_per_frame, 0);
    take_times(row, from, warm_part);
    row->share *= device_part;
}

/* Adds the row's figures on another GPU of the model. A pooled median would stay with the GPU that makes most calls,
 * and miss a change on the other, so the medians are averaged like the means. */
static void join_figures(gpulap_profile_row *row, const gpulap_profile_row *other)
{
    double weight = row->mean_ns >= 0 ? row->calls : 0;
    double other_weight = other->mean_ns >= 0 ? other->calls : 0;
    if (other_weight > 0) {
        double part = other_weight / (weight + other_weight);
        bool has_medians = other->median_ns >= 0 && (row->median_ns >= 0 || weight == 0);
        row->median_ns = has_medians ? row->median_ns + part * (other->median_ns - row->median_ns) : -1;
        row->mean_ns += part * (other->mean_ns - row->mean_ns);
        row->error += part * (other->error - row->error);
        row->spread = fmax(row->spread, other->spread);
    }
    row->calls += other->calls;
    row->calls_per_frame += other->calls_per_frame;
    row->samples += other->samples;
    row->share += other->share;
    row->is_lost = row->samples == 0 && (row->is_lost || other->is_lost);
}

/* Without its figures. */
static bool add_row(gpulap_profile *profile, const gpulap_row *from, uint64_t key, uint32_t parent)
{
    if (!GPULAP_RESERVE(profile->rows, profile->row_capacity, (size_t)profile->row_count + 1)) {
        return false;
    }
    gpulap_text path = {0};
    if (parent != GPULAP_NO_INDEX) {
        gpulap_text_add_path_end(&path, profile->rows[parent].path);
        gpulap_text_add(&path, "/");
    }
    uint32_t label_offset = path.length;
    gpulap_text_add(&path, from->site->name);
    gpulap_text_add(&path, gpulap_describe_namesake(from).text);
    /* The size is told apart, since it is what a change to the code usually is. Rates are results. */
    gpulap_row sizeless = *from;
    memset(sizeless.workgroup_size, 0, sizeof sizeless.workgroup_size);
    sizeless.rates = (gpulap_rates){0};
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
    };
    row->name = copy(from->site->name);
    row->path = take(&path);
    row->workload = take(&workload);
    row->label = row->path ? row->path + label_offset : NULL;
    return row->name && row->path && row->workload;
}

static bool is_of_model(const gpulap_summary *summary, uint32_t device, const char *name)
{
    const gpulap_device_info *info = device < summary->gpu_count ? summary->devices[device].info : NULL;
    return info && strcmp(info->name, name) == 0;
}

static bool warms_up_in_busy_time(const gpulap_summary *summary, const gpulap_row *row, const char *model)
{
    return has_warm_up(row) && is_of_model(summary, row->device, model) && row->site->kind != GPULAP_KIND_SUBMIT &&
           !(row->is_library && summary->devices[row->device].second_sighting) && !(row->flags & GPULAP_FLAG_DERIVED);
}

/* What first calls add to the busy time. Of nested ones, the outermost holds it all. */
static double warm_up_ns(const gpulap_summary *summary, const char *model)
{
    double total_ns = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (!warms_up_in_busy_time(summary, row, model)) {
            continue;
        }
        uint32_t outer = row->parent;
        while (outer != GPULAP_NO_INDEX && !warms_up_in_busy_time(summary, &summary->rows[outer], model)) {
            outer = summary->rows[outer].parent;
        }
        total_ns += outer == GPULAP_NO_INDEX ? (double)row->first_ns - warm_mean_ns(row) : 0;
    }
    return total_ns;
}

static double best_busy_ns(const gpulap_load *load)
{
    return (double)gpulap_max(load->is_sampled ? load->estimated_busy.value_ns : load->busy_ns, 0);
}

/* Returns the part of the busy time that is no warm-up. */
static double take_totals(gpulap_profile *profile, const gpulap_summary *summary)
{
    double busy_ns = 0;
    double margin_ns = 0;
    double per_frame_ns = 0;
    for (uint32_t device = 0; device < summary->gpu_count; device++) {
        const gpulap_load *load = &summary->devices[device].load;
        if (!is_of_model(summary, device, profile->device)) {
            continue;
        }
        const gpulap_estimate *estimate = &load->estimated_busy;
        if (load->is_sampled && estimate->value_ns < 0) {
            return 1;
        }
        busy_ns += best_busy_ns(load);
        per_frame_ns += (double)gpulap_max(load->busy_per_frame_ns, 0);
        if (load->is_sampled) {
            margin_ns += (double)(estimate->low_ns < 0 ? estimate->value_ns : estimate->high_ns - estimate->value_ns);
        }
    }
    if (busy_ns <= 0) {
        return 1;
    }
    double warm_part = 1 - warm_up_ns(summary, profile->device) / busy_ns;
    warm_part = warm_part > 0 ? warm_part : 1;
    profile->busy_ns = busy_ns * warm_part;
    profile->busy_per_frame_ns = summary->frames > 0 && per_frame_ns > 0 ? per_frame_ns * warm_part : -1;
    profile->busy_error = log1p(margin_ns / profile->busy_ns) / 1.96;
    return warm_part;
}

/* The GPUs of one model share their rows. CPU scopes go with the first model. */
static bool add_rows(gpulap_profile *profile, const gpulap_summary *summary, bool takes_host, double warm_part)
{
    double model_ns = 0;
    for (uint32_t device = 0; device < summary->gpu_count; device++) {
        model_ns += is_of_model(summary, device, profile->device) ? best_busy_ns(&summary->devices[device].load) : 0;
    }
    uint32_t *places = malloc(((size_t)summary->row_count + 1) * sizeof *places);
    gpulap_index_map known = {0};
    bool has_memory = places != NULL;
    for (uint32_t i = 0; has_memory && i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        places[i] = GPULAP_NO_INDEX;
        if (!is_of_model(summary, row->device, profile->device) &&
            !(takes_host && row->site->kind == GPULAP_KIND_CPU)) {
            continue;
        }
        uint64_t key = gpulap_key_join(row->key, row->is_library);
        double device_part = model_ns > 0 ? best_busy_ns(&summary->devices[row->device].load) / model_ns : 1;
        places[i] = gpulap_index_map_add(&known, key, profile->row_count);
        if (places[i] < profile->row_count) {
            gpulap_profile_row other = {0};
            take_figures(&other, row, warm_part, device_part);
            join_figures(&profile->rows[places[i]], &other);
            continue;
        }
        has_memory = places[i] != GPULAP_NO_INDEX &&
                     add_row(profile, row, key, row->parent == GPULAP_NO_INDEX ? GPULAP_NO_INDEX : places[row->parent]);
        if (has_memory) {
            take_figures(&profile->rows[places[i]], row, warm_part, device_part);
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
        .is_partial = summary->recorded.windows > 0 || summary->recorded.is_ring,
        .busy_ns = -1,
        .busy_per_frame_ns = -1,
    };
    for (int detail = 0; detail < GPULAP_DETAIL_COUNT; detail++) {
        profile->detail =
            gpulap_summary_has_detail(summary, (gpulap_detail)detail) ? (gpulap_detail)detail : profile->detail;
    }
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *stream = summary->capture.streams[i];
        profile->run_id += stream->id;
        profile->start_ns = i ? gpulap_min(profile->start_ns, stream->start_ns) : stream->start_ns;
        profile->end_ns = gpulap_max(profile->end_ns, gpulap_max(stream->start_ns, stream->end_ns));
    }
    if (loss.failed || !profile->source || !profile->device || !profile->driver || !take_warnings(profile, summary)) {
        return false;
    }
    read_clocks(profile, summary);
    return add_rows(profile, summary, takes_host, take_totals(profile, summary));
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
            free(profile->rows[j].name);
            free(profile->rows[j].path);
            free(profile->rows[j].workload);
        }
        for (uint32_t j = 0; j < profile->warning_count; j++) {
            free(profile->warnings[j]);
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
