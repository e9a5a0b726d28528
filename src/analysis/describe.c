#include "analysis/describe.h"

#include <inttypes.h>

gpulap_word gpulap_describe_namesake(const gpulap_row *row)
{
    return row->has_namesake ? gpulap_word_printf(" #%06" PRIx64, row->site_key >> 40) : (gpulap_word){""};
}

static bool is_unknown(const gpulap_row *row, gpulap_amount amount)
{
    return row->workload.unknown >> amount & 1;
}

/* The library does not see every command. A question mark on each of its rows would say nothing. */
static bool is_unseen(const gpulap_row *row, gpulap_amount amount)
{
    return is_unknown(row, amount) && is_unknown(row, GPULAP_AMOUNT_COPIES);
}

/* Such as 64, 8x8 or 4x1x4. */
static gpulap_word dimensions(uint64_t x, uint64_t y, uint64_t z)
{
    if (z != 1) {
        return gpulap_word_printf("%" PRIu64 "x%" PRIu64 "x%" PRIu64, x, y, z);
    }
    return y != 1 ? gpulap_word_printf("%" PRIu64 "x%" PRIu64, x, y) : gpulap_word_printf("%" PRIu64, x);
}

static double per_call(const gpulap_row *row, uint64_t total)
{
    return (double)total / (double)row->counts.requested;
}

static void add_amount(gpulap_text *text, const gpulap_row *row, gpulap_amount amount, const char *singular)
{
    double value = per_call(row, row->workload.amounts[amount]);
    if (value == 0 && !is_unknown(row, amount)) {
        return;
    }
    gpulap_text_separate(text, ", ");
    if (is_unknown(row, amount)) {
        gpulap_text_printf(text, "? %s", gpulap_amount_name(amount));
    } else if (amount == GPULAP_AMOUNT_BYTES) {
        gpulap_text_add(text, gpulap_word_bytes(value).text);
    } else {
        gpulap_text_printf(text, "%s %s", gpulap_word_amount(value).text,
                           value == 1 ? singular : gpulap_amount_name(amount));
    }
}

static void add_grid(gpulap_text *text, const gpulap_row *row)
{
    const uint64_t *grid = &row->workload.amounts[GPULAP_AMOUNT_GRID_X];
    const uint32_t *size = row->workgroup_size;
    if (grid[0] && !is_unknown(row, GPULAP_AMOUNT_GRID_X)) {
        gpulap_text_separate(text, ", ");
        gpulap_text_printf(text, "grid %s", dimensions(grid[0], grid[1], grid[2]).text);
    } else {
        add_amount(text, row, GPULAP_AMOUNT_WORKGROUPS, "workgroup");
    }
    if (size[0]) {
        gpulap_text_separate(text, ", ");
        gpulap_text_printf(text, "size %s", dimensions(size[0], size[1], size[2]).text);
    }
    if (row->registers) {
        gpulap_text_separate(text, ", ");
        gpulap_text_printf(text, "%" PRIu32 " regs", row->registers);
    }
    if (row->shared_bytes > 0) {
        gpulap_text_separate(text, ", ");
        gpulap_text_printf(text, "%s shared", gpulap_word_bytes((double)row->shared_bytes).text);
    }
}

/* Each amount of one call, with its rate. */
static void add_rated_amounts(gpulap_text *text, const gpulap_row *row)
{
    static const char *const singulars[GPULAP_RATE_COUNT] = {"byte", "item", "flop"};
    static const char *const units[GPULAP_RATE_COUNT] = {"B", NULL, "FLOP"};
    for (int i = 0; i < GPULAP_RATE_COUNT; i++) {
        gpulap_amount amount = (gpulap_amount)(GPULAP_FIRST_RATE + i);
        double per_s = gpulap_rate_per_s(&row->rates, i);
        if (per_s >= 0 || !is_unseen(row, amount)) {
            add_amount(text, row, amount, singulars[i]);
        }
        if (per_s >= 0 && units[i]) {
            gpulap_text_printf(text, " at %s", gpulap_word_rate(per_s, units[i]).text);
        } else if (per_s >= 0) {
            gpulap_text_printf(text, " at %s items/s", gpulap_word_amount(per_s).text);
        }
    }
}

/* "1 dispatch" says nothing about a dispatch. */
static void add_command_count(gpulap_text *text, const gpulap_row *row, gpulap_amount amount, gpulap_kind kind)
{
    if (!is_unseen(row, amount) &&
        (row->site->kind != kind || row->workload.amounts[amount] != row->counts.requested)) {
        add_amount(text, row, amount, gpulap_kind_name(kind));
    }
}

void gpulap_describe_workload(gpulap_text *text, const gpulap_row *row)
{
    if (!row->counts.requested) {
        return;
    }
    uint32_t length_before = text->length;
    gpulap_kind kind = row->site->kind;
    if (kind == GPULAP_KIND_TAG) {
        gpulap_text_separate(text, ", ");
        gpulap_text_add(text, "tag");
        return;
    }
    add_command_count(text, row, GPULAP_AMOUNT_DISPATCHES, GPULAP_KIND_DISPATCH);
    add_command_count(text, row, GPULAP_AMOUNT_DRAWS, GPULAP_KIND_DRAW);
    add_command_count(text, row, GPULAP_AMOUNT_COPIES, GPULAP_KIND_COPY);
    /* The rows inside a scope or a batch say the rest. */
    if (kind != GPULAP_KIND_SUBMIT && kind != GPULAP_KIND_SCOPE) {
        add_grid(text, row);
        add_amount(text, row, GPULAP_AMOUNT_VERTICES, "vertex");
        if (row->workload.amounts[GPULAP_AMOUNT_INSTANCES] > row->workload.amounts[GPULAP_AMOUNT_DRAWS]) {
            add_amount(text, row, GPULAP_AMOUNT_INSTANCES, "instance");
        }
    }
    /* The library's scopes have amounts of their own, from the program. */
    if (kind != GPULAP_KIND_SUBMIT && (kind != GPULAP_KIND_SCOPE || row->is_library)) {
        add_rated_amounts(text, row);
    }
    if (row->is_other_workload) {
        gpulap_text_separate(text, " ");
        gpulap_text_add(text, "(all other workloads)");
    } else if (row->workload_varies && text->length > length_before) {
        gpulap_text_add(text, " (varies)");
    }
}

static void add_sharing(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row)
{
    gpulap_text_separate(text, "; ");
    if (row->shared_with == GPULAP_NO_INDEX) {
        gpulap_text_add(text, "shares a group or pass");
    } else {
        const gpulap_row *group = &summary->rows[row->shared_with];
        gpulap_text_add(text, "shares ");
        gpulap_text_add_escaped(text, group->site->name);
        gpulap_text_add(text, gpulap_describe_namesake(group).text);
    }
    gpulap_text_add(text, row->total_ns >= 0 ? ", whose time is not counted here" : "");
}

void gpulap_describe_losses(gpulap_text *text, const gpulap_row *row, bool has_said_sharing)
{
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        uint64_t count = row->counts.untimed[reason];
        bool is_said = reason == GPULAP_UNTIMED_SHARED && count == row->counts.requested && has_said_sharing;
        if (count && !is_said && !(reason == GPULAP_UNTIMED_SAMPLED_OUT && row->is_sampled)) {
            gpulap_text_separate(text, "; ");
            gpulap_text_printf(text, "%s untimed (%s)", gpulap_word_count(count).text,
                               gpulap_timing_name((gpulap_timing)reason));
        }
    }
    if (row->counts.excluded) {
        gpulap_text_separate(text, "; ");
        gpulap_text_printf(text, "%s excluded (%s)", gpulap_word_count(row->counts.excluded).text,
                           row->shorter_than_child == row->counts.excluded ? "shorter than its child" : "implausible");
    }
}

void gpulap_describe_interval(gpulap_text *text, const gpulap_estimate *estimate)
{
    if (estimate->low_ns >= 0 && estimate->low_ns != estimate->high_ns) {
        gpulap_text_printf(text, " (%s to %s)", gpulap_word_time(estimate->low_ns).text,
                           gpulap_word_time(estimate->high_ns).text);
    }
}

static void add_sampling(gpulap_text *text, const gpulap_row *row)
{
    const gpulap_estimate *total = &row->estimated_total;
    gpulap_text_separate(text, "; ");
    gpulap_text_printf(text, "%s of %s timed", gpulap_word_count(row->counts.timed).text,
                       gpulap_word_count(row->counts.requested).text);
    if (total->low_ns >= 0) {
        gpulap_text_printf(text, ": total %s to %s", gpulap_word_time(total->low_ns).text,
                           gpulap_word_time(total->high_ns).text);
    } else if (row->site->kind != GPULAP_KIND_TAG) {
        gpulap_text_printf(text, ": too few for %s", total->value_ns >= 0 ? "an interval" : "a total");
    }
}

void gpulap_describe_caveats(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row)
{
    if (row->flags & GPULAP_FLAG_SHARES_GROUP) {
        add_sharing(text, summary, row);
    }
    if (row->is_sampled) {
        add_sampling(text, row);
    }
    gpulap_describe_losses(text, row, true);
    if (row->mean_error_ns >= 0) {
        gpulap_text_separate(text, "; ");
        if (row->is_unranked) {
            gpulap_text_add(text, "below resolution: too few calls to rank");
        } else {
            gpulap_text_printf(text, "below resolution: mean %s +-%s", gpulap_word_time(row->mean_ns).text,
                               gpulap_word_time(row->mean_error_ns).text);
        }
    }
    if (row->has_slow_first_call) {
        gpulap_text_separate(text, "; ");
        gpulap_text_printf(text, "first call %s, then mean %s", gpulap_word_time(row->first_ns).text,
                           gpulap_word_time(row->later_mean_ns).text);
    }
    /* Less than that is the timestamps' own time. */
    if (row->flags & GPULAP_FLAG_DERIVED && !row->is_sampled && row->busy_ns >= 0 &&
        row->total_ns - row->busy_ns > row->total_ns / 20) {
        gpulap_text_separate(text, "; ");
        gpulap_text_printf(text, "total includes %s of gaps", gpulap_word_time(row->total_ns - row->busy_ns).text);
    }
}

/* Adds the innermost `count` names of a path, as "label/blur". */
static void add_path_end(gpulap_text *text, const gpulap_path_info *path, int count)
{
    if (count > 1 && path->parent) {
        add_path_end(text, path->parent, count - 1);
        gpulap_text_add(text, "/");
    }
    gpulap_text_add_escaped(text, path->site->name);
}

void gpulap_describe_members(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row, uint32_t limit)
{
    for (uint32_t i = 0; i < row->member_count && i < limit; i++) {
        const gpulap_path_info *path = row->members[i].path;
        const uint32_t *size = path->site->workgroup_size;
        int depth = 0;
        for (const gpulap_path_info *outer = path->parent; outer; outer = outer->parent) {
            depth++;
        }
        gpulap_text_separate(text, ", ");
        gpulap_text_printf(text, "%sx ", gpulap_word_amount(per_call(row, row->members[i].count)).text);
        /* A group's members are beside it, and a pass's may be inside it. */
        int own_depth = (int)row->depth + (row->site->kind != GPULAP_KIND_GROUP);
        add_path_end(text, path, summary->is_flat ? 1 : depth - own_depth + 1);
        if (size[0]) {
            gpulap_text_printf(text, " (size %s)", dimensions(size[0], size[1], size[2]).text);
        }
    }
    if (row->member_count > limit) {
        gpulap_text_printf(text, " and %" PRIu32 " more", row->member_count - limit);
    }
}

const char *gpulap_describe_reason(gpulap_timing reason)
{
    static const char *const texts[GPULAP_TIMING_COUNT] = {
        [GPULAP_UNTIMED_UNSUPPORTED] = "the device or the API allows no timestamp there",
        [GPULAP_UNTIMED_POOL_EXHAUSTED] = "no timestamp slot was free",
        [GPULAP_UNTIMED_BACKLOG] = "too much work was waiting to be written",
        [GPULAP_UNTIMED_NOT_RUN] = "recorded, but never submitted through gpulap",
        [GPULAP_UNTIMED_ZERO_STAMP] = "the driver gave a timestamp of 0 or all ones",
        [GPULAP_UNTIMED_REVERSED] = "the end came before the begin",
        [GPULAP_UNTIMED_STALE] = "the slot still held an earlier value",
        [GPULAP_UNTIMED_APP_OWNED] = "the program uses those timestamps itself",
        [GPULAP_UNTIMED_SAMPLED_OUT] = "left out at random to stay within the budget; times marked ~ allow for them",
        [GPULAP_UNTIMED_DRIVER_DROPPED] = "the driver lost the record",
        [GPULAP_UNTIMED_UNFINISHED] = "still running when the recording stopped",
        [GPULAP_UNTIMED_DEVICE_LOST] = "the device was lost",
        [GPULAP_UNTIMED_SHARED] = "labels inside a group or pass, which has their time",
        [GPULAP_UNTIMED_NO_WORK] = "labels around no GPU work",
        [GPULAP_UNTIMED_UNKNOWN_PERIOD] = "the device did not say how long a tick is",
        [GPULAP_UNTIMED_OUT_OF_MEMORY] = "gpulap ran out of memory",
        [GPULAP_UNTIMED_DAMAGED] = "in a part of the file that cannot be read",
        [GPULAP_UNTIMED_MISUSE] = "the program left a scope open, or submitted its work without telling gpulap",
        [GPULAP_UNTIMED_OUTSIDE_WINDOW] =
            "begun or ended outside the window, or in commands recorded long before it opened",
    };
    return reason < GPULAP_TIMING_COUNT && texts[reason] ? texts[reason] : "a reason from a later version of gpulap";
}

const char *gpulap_describe_flag(gpulap_flag flag)
{
    static const char *const texts[GPULAP_FLAG_COUNT] = {
        "under two steps of the counter, so one span's time says little",
        "ran at the same time as a sibling on its queue",
        "barriers were added to time it alone",
        "its time includes a barrier",
        "a label, timed from the work in it",
        "begins before its parent, or ends after it",
        "could not be placed on the host clock, so only its length can be trusted",
        "shorter than its child, at odds with the host clock, or open while the counter wrapped; it is in no figure",
        "a label that begins or ends inside a group or pass",
        "ran while a frame debugger was capturing",
        "a submission that ran without stamps inside it",
    };
    return flag && flag < 1U << GPULAP_FLAG_COUNT ? texts[__builtin_ctz(flag)]
                                                  : "a flag from a later version of gpulap";
}
