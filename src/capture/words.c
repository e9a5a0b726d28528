/* The names of the shared words, and how workloads add up. */
#include <gpulap/words.h>

#include <ctype.h>
#include <string.h>

#define LOOK_UP(names, value) ((size_t)(value) < sizeof(names) / sizeof((names)[0]) ? (names)[value] : "unknown")

const char *gpulap_status_message(gpulap_status status)
{
    static const char *const messages[] = {
        [GPULAP_OK] = "no error",
        [GPULAP_END] = "end of the capture",
        [GPULAP_ERROR_INVALID_ARGUMENT] = "invalid argument",
        [GPULAP_ERROR_OUT_OF_MEMORY] = "out of memory",
        [GPULAP_ERROR_IO] = "reading or writing failed",
        [GPULAP_ERROR_NOT_A_CAPTURE] = "not a gpulap capture",
        [GPULAP_ERROR_NEWER_FORMAT] = "written in a newer format than this version of gpulap reads",
        [GPULAP_ERROR_BACKLOG] = "too much work is waiting to be written",
        [GPULAP_ERROR_STOPPED] = "the recording has stopped",
        [GPULAP_ERROR_UNCLOSED_SCOPE] = "a scope was never ended",
        [GPULAP_ERROR_ENDED_TWICE] = "a scope was ended twice",
        [GPULAP_ERROR_STALE_HANDLE] = "a scope's handle is stale",
        [GPULAP_ERROR_MISSED_RESOLVE] = "scopes were finished or submitted without gpulap",
        [GPULAP_ERROR_TOO_MANY_STREAMS] = "it has more streams than the limit of 65,536",
        [GPULAP_ERROR_TOO_MANY_NAMES] = "its names and other definitions take more than the limit of 256 MiB",
        [GPULAP_ERROR_TOO_MANY_PARENTS] = "its open parents take more than the limit of 256 MiB",
        [GPULAP_ERROR_PATH_TOO_LONG] = "the names in one of its paths take more than the limit of 256 KiB",
    };
    return LOOK_UP(messages, status);
}

const char *gpulap_detail_name(gpulap_detail detail)
{
    static const char *const names[GPULAP_DETAIL_COUNT] = {"pass", "submit", "dispatch"};
    return LOOK_UP(names, detail);
}

const char *gpulap_kind_name(gpulap_kind kind)
{
    static const char *const names[GPULAP_KIND_COUNT] = {
        "scope", "submit", "render_pass", "compute_pass", "group", "dispatch", "draw", "copy", "tag", "cpu",
    };
    return LOOK_UP(names, kind);
}

const char *gpulap_timing_name(gpulap_timing timing)
{
    static const char *const names[GPULAP_TIMING_COUNT] = {
        "timed",   "unsupported",    "pool_exhausted", "backlog",        "not_run",    "zero_stamp",     "reversed",
        "stale",   "app_owned",      "sampled_out",    "driver_dropped", "unfinished", "device_lost",    "shared",
        "no_work", "unknown_period", "out_of_memory",  "damaged",        "misuse",     "outside_window",
    };
    return LOOK_UP(names, timing);
}

const char *gpulap_flag_name(gpulap_flag flag)
{
    static const char *const names[GPULAP_FLAG_COUNT] = {
        "below_resolution", "overlapped",  "isolated",     "includes_barrier", "derived", "outside_parent",
        "clock_unaligned",  "implausible", "shares_group", "under_debugger",   "coarse",
    };
    for (unsigned bit = 0; bit < GPULAP_FLAG_COUNT; bit++) {
        if ((unsigned)flag == 1U << bit) {
            return names[bit];
        }
    }
    return "unknown";
}

const char *gpulap_amount_name(gpulap_amount amount)
{
    static const char *const names[GPULAP_AMOUNT_COUNT] = {
        "dispatches", "draws",    "copies",    "grid_x", "grid_y", "grid_z",
        "workgroups", "vertices", "instances", "bytes",  "items",  "flops",
    };
    return LOOK_UP(names, amount);
}

bool gpulap_detail_parse(const char *text, gpulap_detail *detail)
{
    static const char blanks[] = " \t\r\n";
    text = text ? text + strspn(text, blanks) : "";
    for (int level = 0; level < GPULAP_DETAIL_COUNT; level++) {
        const char *name = gpulap_detail_name((gpulap_detail)level);
        const char *rest = text;
        while (*name && tolower((unsigned char)*rest) == *name) {
            name++;
            rest++;
        }
        if (!*name && !rest[strspn(rest, blanks)]) {
            *detail = (gpulap_detail)level;
            return true;
        }
    }
    return false;
}

void gpulap_workload_add(gpulap_workload *total, const gpulap_workload *part)
{
    const uint64_t grid_bits = (uint64_t)7 << GPULAP_AMOUNT_GRID_X;
    /* In place: every dispatch and draw comes through here, and a copy of what was just written stalls. */
    uint64_t *grid = &total->amounts[GPULAP_AMOUNT_GRID_X];
    const uint64_t *other = &part->amounts[GPULAP_AMOUNT_GRID_X];
    if (other[0] | other[1] | other[2]) {
        if (!(grid[0] | grid[1] | grid[2])) {
            memcpy(grid, other, 3 * sizeof *grid);
        } else if ((grid[0] ^ other[0]) | (grid[1] ^ other[1]) | (grid[2] ^ other[2])) {
            total->unknown |= grid_bits;
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < GPULAP_AMOUNT_CAPACITY; i++) {
        if (!(grid_bits >> i & 1)) {
            total->amounts[i] += part->amounts[i];
        }
    }

    total->unknown |= part->unknown;
    for (int i = 0; i < GPULAP_AMOUNT_CAPACITY && total->unknown >> i; i++) {
        if (total->unknown >> i & 1) {
            total->amounts[i] = 0;
        }
    }
}
