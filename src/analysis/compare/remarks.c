#include "analysis/compare/remarks.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LISTED = 10
};

static const double clock_tolerance = 0.02;
/* A smaller change is worded as a percentage. */
static const double least_factor = 1.5;

typedef struct speaker {
    gpulap_remark_sink *sink;
    void *user;
    gpulap_text text;
} speaker;

/* Escapes the whole, since users' names are in it. */
__attribute__((format(printf, 3, 4))) static void say(speaker *out, const char *id, const char *format, ...)
{
    gpulap_text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    gpulap_text_vprintf(&raw, format, arguments);
    va_end(arguments);
    gpulap_text_add_escaped(&out->text, gpulap_text_string(&raw));
    out->sink(out->user, id, gpulap_text_string(&out->text));
    gpulap_text_free(&raw);
    gpulap_text_free(&out->text);
    out->text = (gpulap_text){0};
}

gpulap_word gpulap_word_ratio(double ratio)
{
    if (ratio >= 1e4 || ratio < 1e-4) {
        return gpulap_word_printf("%.0e", ratio);
    }
    return gpulap_word_printf("%.*f", ratio >= 100 ? 0 : (ratio >= 10 ? 1 : (ratio >= 2 ? 2 : (ratio >= 0.1 ? 3 : 4))),
                              ratio);
}

gpulap_word gpulap_word_verdict(const gpulap_change *change)
{
    const char *name = gpulap_verdict_name(change->verdict);
    if (change->verdict != GPULAP_VERDICT_FASTER && change->verdict != GPULAP_VERDICT_SLOWER) {
        return gpulap_word_printf("%s", change->verdict == GPULAP_VERDICT_CANT_TELL ? "can't tell" : name);
    }
    double ratio = change->interval.ratio;
    double factor = fmax(ratio, 1 / ratio);
    return factor >= least_factor
               ? gpulap_word_printf("%.*fx %s", factor < 100, factor, name)
               : gpulap_word_printf("%.*f%% %s", fabs(ratio - 1) < 0.0995, 100 * fabs(ratio - 1), name);
}

static const char *name_of(const gpulap_device_diff *device, const gpulap_change *change)
{
    const gpulap_profile_row *row = gpulap_change_row(change);
    if (row) {
        return row->path;
    }
    return device->is_per_frame ? "GPU busy time a frame" : "GPU busy time";
}

void gpulap_describe_change(gpulap_text *text, const gpulap_device_diff *device, const gpulap_change *change)
{
    gpulap_text_add_escaped(text, name_of(device, change));
}

static gpulap_word word_size(const uint32_t *size)
{
    if (!size[0]) {
        return gpulap_word_printf("unknown");
    }
    if (size[2] > 1) {
        return gpulap_word_printf("%ux%ux%u", size[0], size[1], size[2]);
    }
    return size[1] > 1 ? gpulap_word_printf("%ux%u", size[0], size[1]) : gpulap_word_printf("%u", size[0]);
}

void gpulap_remarks_on_change(const gpulap_diff *diff, const gpulap_change *change, gpulap_remark_sink *sink,
                              void *user)
{
    speaker out = {.sink = sink, .user = user};
    if (change->runs_needed) {
        say(&out, "runs_needed", "needs about %u runs a side", change->runs_needed);
    } else if (gpulap_change_is_open(change)) {
        say(&out, "runs_needed", "needs over 1,000 runs a side");
    }
    if (!change->old_row || !change->new_row) {
        return;
    }
    const gpulap_profile_row *before = change->old_row->first;
    const gpulap_profile_row *after = change->new_row->first;
    if (!change->has_ratio) {
        say(&out, "untimed", "no usable time in the %s runs",
            change->new_ns >= 0 ? "old" : (change->old_ns >= 0 ? "new" : "old or the new"));
    }
    if (diff->desc.old_row) {
        say(&out, "name", "against %s", before->path);
    } else if (strcmp(before->name, after->name) != 0) {
        say(&out, "name", "was %s, matched by position", before->name);
    }
    if (!diff->desc.old_row && before->code_hash != after->code_hash) {
        say(&out, "code", before->kind == GPULAP_KIND_GROUP ? "members changed" : "code changed");
    }
    if (!diff->desc.old_row && before->specialization_hash != after->specialization_hash) {
        say(&out, "specialization", "constants changed");
    }
    if (memcmp(before->workgroup_size, after->workgroup_size, sizeof before->workgroup_size) != 0) {
        say(&out, "workgroup_size", "workgroup size %s -> %s", word_size(before->workgroup_size).text,
            word_size(after->workgroup_size).text);
    }
    if (before->workload_key != after->workload_key) {
        say(&out, "workload", "workload (%s) -> (%s)", before->workload, after->workload);
    }
    if (gpulap_calls_differ(change->old_calls, change->new_calls)) {
        say(&out, "calls", "calls %s -> %s", gpulap_word_amount(change->old_calls).text,
            gpulap_word_amount(change->new_calls).text);
    }
}

static void remark_on_losses(speaker *out, const gpulap_profiles *profiles)
{
    for (uint32_t i = 0, said = 0; i < profiles->count && said < MAX_LISTED; i++) {
        const gpulap_profile *run = &profiles->items[i];
        if (run->loss && !(i > 0 && strcmp(run->source, run[-1].source) == 0)) {
            say(out, "lost_data", "%s lacks data: %s.", run->source, run->loss);
            said++;
        }
    }
}

static bool has_warning(const gpulap_profile *run, const char *warning)
{
    for (uint32_t i = 0; i < run->warning_count; i++) {
        if (strcmp(run->warnings[i], warning) == 0) {
            return true;
        }
    }
    return false;
}

/* A warning that several runs of the side have is said once. */
static void repeat_warnings(speaker *out, const gpulap_profiles *profiles)
{
    for (uint32_t i = 0, said = 0; i < profiles->count; i++) {
        const gpulap_profile *run = &profiles->items[i];
        for (uint32_t j = 0; j < run->warning_count && said < MAX_LISTED; j++) {
            uint32_t first = 0;
            while (!has_warning(&profiles->items[first], run->warnings[j])) {
                first++;
            }
            if (first == i) {
                say(out, "capture", "%s: %s", run->source, run->warnings[j]);
                said++;
            }
        }
    }
}

static void remark_on_clock(speaker *out, const char *clock, const char *device, double old_mhz, double new_mhz)
{
    if (old_mhz > 0 && new_mhz > 0 && fabs(new_mhz / old_mhz - 1) > clock_tolerance) {
        say(out, "clocks",
            "The %s of %s differs: %.0f MHz in the old runs and %.0f MHz in the new, which alone can give a ratio "
            "of %s.",
            clock, device, old_mhz, new_mhz, gpulap_word_ratio(old_mhz / new_mhz).text);
    }
}

static void remark_on_clocks(speaker *out, const char *device, const gpulap_conditions *before,
                             const gpulap_conditions *after)
{
    remark_on_clock(out, "clock", device, before->clock_mhz, after->clock_mhz);
    remark_on_clock(out, "memory clock", device, before->memory_mhz, after->memory_mhz);
    if (before->throttled_runs * after->runs != after->throttled_runs * before->runs) {
        say(out, "throttling", "%s was throttled in %u of %u old runs and %u of %u new ones.", device,
            before->throttled_runs, before->runs, after->throttled_runs, after->runs);
    }
}

static void remark_on_mix(speaker *out, const gpulap_profile *first, const gpulap_profile *odd)
{
    if (odd) {
        say(out, "mixed_runs", "%s and %s are on one side, but differ in their %s.", first->source, odd->source,
            first->detail != odd->detail ? "detail level" : "driver");
    }
}

static void remark_on_conditions(speaker *out, const gpulap_device_diff *device)
{
    const gpulap_profile *before = device->old_profile;
    const gpulap_profile *after = device->new_profile;
    if (!before || !after) {
        say(out, "device", "Only the %s side ran on %s, so nothing is compared there.", before ? "old" : "new",
            (before ? before : after)->device);
        return;
    }
    if (strcmp(before->device, after->device) != 0) {
        say(out, "device", "The device changed, from %s to %s.", before->device, after->device);
    }
    if (strcmp(before->driver, after->driver) != 0) {
        say(out, "driver", "The driver changed, from %s to %s.", before->driver, after->driver);
    }
    if (before->detail != after->detail) {
        say(out, "detail", "The detail level changed, from %s to %s, which changes the times too.",
            gpulap_detail_name(before->detail), gpulap_detail_name(after->detail));
    }
    remark_on_mix(out, before, device->old_conditions.odd_run);
    remark_on_mix(out, after, device->new_conditions.odd_run);
    /* Two models have other clocks as a matter of course. */
    if (strcmp(before->device, after->device) == 0) {
        remark_on_clocks(out, after->device, &device->old_conditions, &device->new_conditions);
    }
    if (device->has_unlike_stretches) {
        say(out, "stretches",
            "The captures hold parts of runs, with different numbers of calls and no frames, so the busy times of %s "
            "cannot be compared. Mark frames, or record the same stretch of work.",
            after->device);
    }
}

/* The total first. */
static const gpulap_change *change_at(const gpulap_device_diff *device, uint32_t index)
{
    return index == 0 ? &device->total : &device->changes[index - 1];
}

static void remark_on_devices(speaker *out, const gpulap_device_diff *device)
{
    for (uint32_t i = 0, said = 0; i <= device->change_count && said < MAX_LISTED; i++) {
        const gpulap_change *change = change_at(device, i);
        if (change->unlike) {
            say(out, "depends_on_device", "%s depends on the device: the ratio is %s on %s, but %s on %s.",
                name_of(device, change), gpulap_word_ratio(change->interval.ratio).text, device->new_profile->device,
                gpulap_word_ratio(change->unlike->interval.ratio).text, change->unlike_device->new_profile->device);
            said++;
        }
    }
}

void gpulap_remarks_on_diff(const gpulap_diff *diff, gpulap_remark_sink *sink, void *user)
{
    speaker out = {.sink = sink, .user = user};
    remark_on_losses(&out, diff->old_profiles);
    repeat_warnings(&out, diff->old_profiles);
    if (diff->new_profiles != diff->old_profiles) {
        remark_on_losses(&out, diff->new_profiles);
        repeat_warnings(&out, diff->new_profiles);
    }
    bool is_assumed = false;
    uint32_t open_count = 0;
    uint32_t hopeless_count = 0;
    uint32_t runs_needed = 0;
    for (uint32_t i = 0; i < diff->device_count; i++) {
        const gpulap_device_diff *device = &diff->devices[i];
        remark_on_conditions(&out, device);
        remark_on_devices(&out, device);
        for (uint32_t j = 0; j <= device->change_count; j++) {
            const gpulap_change *change = change_at(device, j);
            is_assumed |= !change->is_below_floor && change->interval.is_assumed;
            open_count += change->runs_needed > 0;
            hopeless_count += gpulap_change_is_open(change) && !change->runs_needed;
            runs_needed = change->runs_needed > runs_needed ? change->runs_needed : runs_needed;
        }
    }
    if (is_assumed) {
        say(&out, "few_runs",
            "There are too few runs to show how much runs differ, so the intervals assume it. Give three or more "
            "captures a side, or use gpulap ab.");
    }
    if (open_count) {
        say(&out, "cant_tell", "Can't tell for %s; at this noise, that needs up to about %u runs a side%s.",
            gpulap_word_counted(open_count, "figure").text, runs_needed,
            diff->is_interleaved ? "" : ", with old and new taking turns as in gpulap ab");
    }
    if (hopeless_count) {
        say(&out, "cant_tell", "Can't tell for %s, and at this noise that would need over 1,000 runs a side.",
            gpulap_word_counted(hopeless_count, open_count ? "other figure" : "figure").text);
    }
}

static void remark_on_failure(speaker *out, const gpulap_diff *diff, const gpulap_device_diff *device,
                              const gpulap_change *change)
{
    const gpulap_profile *profile = device->new_profile ? device->new_profile : device->old_profile;
    const char *on = diff->device_count > 1 ? " on " : "";
    if (change->has_ratio) {
        double low = change->interval.low;
        gpulap_word least = change->interval.ratio >= least_factor
                                ? gpulap_word_printf("%sx", gpulap_word_ratio(low).text)
                                : gpulap_word_printf("%.1f%%", 100 * (low - 1));
        say(out, "slower", "%s is %s%s%s, and at least %s.", name_of(device, change), gpulap_word_verdict(change).text,
            on, *on ? profile->device : "", least.text);
    } else {
        say(out, "lost_data", "%s had a time%s%s, and has none now.", name_of(device, change), on,
            *on ? profile->device : "");
    }
}

void gpulap_remarks_on_gate(const gpulap_diff *diff, gpulap_remark_sink *sink, void *user)
{
    speaker out = {.sink = sink, .user = user};
    double percent = 100 * diff->desc.margin;
    if (diff->gate == GPULAP_GATE_PASS) {
        say(&out, "pass", "Passed: nothing is more than %g%% slower.", percent);
    } else if (diff->gate == GPULAP_GATE_CANT_TELL) {
        say(&out, "cant_tell", "%s: nothing is certainly more than %g%% slower, but that cannot be ruled out.",
            diff->desc.is_strict ? "FAILED, by --strict" : "Passed, with a warning", percent);
    } else if (diff->gate == GPULAP_GATE_FAIL) {
        say(&out, "fail", "FAILED, at a threshold of %g%%.%s", percent, diff->has_lost_data ? " Data was lost." : "");
    }
    for (uint32_t i = 0; i < diff->device_count; i++) {
        const gpulap_device_diff *device = &diff->devices[i];
        for (uint32_t j = 0, said = 0; j <= device->change_count && said < MAX_LISTED; j++) {
            if (change_at(device, j)->gate == GPULAP_GATE_FAIL) {
                remark_on_failure(&out, diff, device, change_at(device, j));
                said++;
            }
        }
    }
}
