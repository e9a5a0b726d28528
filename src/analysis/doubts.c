/* Findings that are reasons to distrust a capture. */
#include "analysis/findings.h"

#include "analysis/units.h"
#include "capture/ticks.h"

/* What puts the whole capture in doubt ranks first. */
#define EVERYTHING GPULAP_TIME_LIMIT

static void doubt_file(gpulap_finder *finder)
{
    const gpulap_capture_info *capture = &finder->summary->capture;
    const gpulap_stream_info *unended = NULL;
    uint64_t names_dropped = 0;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        unended = !stream->ended && (!unended || stream->requested) ? stream : unended;
        names_dropped += stream->names_dropped;
    }
    if (unended || !capture->stream_count) {
        gpulap_find(finder, "incomplete", NULL, EVERYTHING,
                    "The recording of %s did not end: it was killed, is still running, or could not write. Its last "
                    "work is missing, and further losses are unknown.",
                    unended && *unended->program ? unended->program : "the program");
    }
    if (capture->truncated) {
        gpulap_find(finder, "truncated", NULL, EVERYTHING,
                    "The file is cut off. It was read up to its last whole chunk, and further losses are unknown.");
    }
    if (capture->damaged_chunks) {
        gpulap_find(finder, "damaged", NULL, EVERYTHING,
                    "The file is damaged: %s could not be read. Totals are too low, and further losses are unknown.",
                    gpulap_word_counted(capture->damaged_chunks, "chunk").text);
    }
    if (names_dropped) {
        gpulap_find(finder, "names_dropped", NULL, 0,
                    "There were too many distinct names: a stand-in name or parent was used for %s. Take frame numbers "
                    "and other counters out of labels.",
                    gpulap_word_counted(names_dropped, "span").text);
    }
    if (finder->summary->lacks_second_reading) {
        gpulap_find(finder, "frames_not_shared", NULL, EVERYTHING,
                    "Part of a process's work must take its frames from another part, so the capture must be read "
                    "twice, which a pipe cannot be. That part lacks figures for a frame, and --frames is wrong for it. "
                    "Report from a file.");
    }
    if (finder->analysis->steps_dropped) {
        gpulap_find(finder, "tag_steps_dropped", NULL, 0,
                    "There were too many distinct pairs of tags: the times between tags leave out %s. Take counters "
                    "out of their names.",
                    gpulap_word_counted(finder->analysis->steps_dropped, "step").text);
    }
    if (finder->summary->lost_outside_range) {
        gpulap_find(finder, "lost_spans", NULL, EVERYTHING,
                    "The capture lost %s whose frame is unknown, so this range may lack some. The report of the whole "
                    "capture gives the reasons.",
                    gpulap_word_counted(finder->summary->lost_outside_range, "span").text);
    }
}

static void doubt_queue(gpulap_finder *finder, const gpulap_queue_summary *queue)
{
    const gpulap_queue_info *info = queue->info;
    const char *device = info->device->name;
    if (queue->counts.untimed[GPULAP_UNTIMED_UNKNOWN_PERIOD]) {
        finder->suspects = (gpulap_suspects){.queue = info, .reasons = 1U << GPULAP_UNTIMED_UNKNOWN_PERIOD};
        gpulap_find(finder, "unknown_period", NULL, EVERYTHING,
                    "%s (%s) did not say how long a tick is, so there are no times for its %s. The capture keeps the "
                    "raw ticks.",
                    device, info->name,
                    gpulap_word_counted(queue->counts.untimed[GPULAP_UNTIMED_UNKNOWN_PERIOD], "span").text);
    }
    if (gpulap_clock_is_wrong(info) && queue->counts.timed) {
        double rate = info->wrong_clock_rate;
        finder->suspects = (gpulap_suspects){.queue = info, .flags = GPULAP_FLAG_IMPLAUSIBLE};
        gpulap_find(finder, "wrong_clock_rate", NULL, EVERYTHING,
                    "The clock of %s (%s) runs %.4g times %s against the host's, so its %s cannot be trusted and count "
                    "in no time. The driver probably reports a wrong tick period.",
                    device, info->name, rate < 1 ? 1 / rate : rate, rate < 1 ? "slow" : "fast",
                    gpulap_word_counted(queue->counts.timed, "span").text);
        return;
    }
    if (queue->implausible && queue->implausible == queue->implausible_parents) {
        finder->suspects = (gpulap_suspects){.queue = info, .flags = GPULAP_FLAG_IMPLAUSIBLE};
        gpulap_find(finder, "implausible", NULL, 0,
                    "On %s (%s), %s stayed open while the device's %u-bit counter wrapped or was reset, so that two "
                    "timestamps cannot give the length. The work inside still counts. Use shorter labels or scopes.",
                    device, info->name, gpulap_word_counted(queue->implausible, "label").text,
                    (unsigned)info->valid_bits);
    } else if (queue->implausible) {
        finder->suspects = (gpulap_suspects){.queue = info, .flags = GPULAP_FLAG_IMPLAUSIBLE};
        gpulap_find(finder, "implausible", NULL, gpulap_max(queue->load.busy_ns, 0),
                    "On %s (%s), the host saw batches run far longer than their timestamps say. That leaves %s out of "
                    "every time, so totals are too low. Try %sanother driver.",
                    device, info->name, gpulap_word_counted(queue->implausible, "span").text,
                    gpulap_has_detail_levels(info->device) ? "another --detail, or " : "");
    }
    if (queue->clock_unaligned) {
        finder->suspects = (gpulap_suspects){.queue = info, .flags = GPULAP_FLAG_CLOCK_UNALIGNED};
        gpulap_find(finder, "clock_unaligned", NULL, 0,
                    "On %s (%s), %s could not be placed on the host clock. Durations hold, but start times and overlap "
                    "between queues do not.",
                    device, info->name, gpulap_word_counted(queue->clock_unaligned, "span").text);
    }
}

static void doubt_short_parents(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    const gpulap_row *worst = NULL;
    uint64_t row_count = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (row->shorter_than_child) {
            worst = !worst || row->weight_ns > worst->weight_ns ? row : worst;
            row_count++;
        }
    }
    if (worst) {
        finder->suspects = (gpulap_suspects){.flags = GPULAP_FLAG_IMPLAUSIBLE};
        gpulap_find(finder, "parent_shorter_than_child", worst, worst->weight_ns,
                    "\"%s\" was shorter than its own child in %s of %s%s, which are excluded. A timestamp outside a "
                    "pass need not wait for the work before it, and some drivers reorder them. The child's time still "
                    "counts: the pass's own time is the one to trust.",
                    worst->site->name, gpulap_word_count(worst->shorter_than_child).text,
                    gpulap_word_counted(worst->counts.timed, "span").text,
                    row_count > 1
                        ? gpulap_word_printf(" (as in %s)", gpulap_word_counted(row_count - 1, "more row").text).text
                        : "");
    }
}

/* A step of nanoseconds hides nothing that anyone would look for; the rows' own flags are enough there. */
#define COARSE_STEP_NS 1000

static void doubt_resolution(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    int64_t step_ns = 0;
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        step_ns =
            gpulap_max(step_ns, summary->queues[i].device < summary->gpu_count ? summary->queues[i].resolution_ns : 0);
    }
    const gpulap_row *first = NULL;
    uint64_t row_count = 0;
    int64_t stake_ns = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        if (summary->rows[i].mean_error_ns >= 0 && summary->rows[i].site->kind != GPULAP_KIND_CPU) {
            first = first ? first : &summary->rows[i];
            row_count++;
            gpulap_add_time(&stake_ns, summary->rows[i].total_ns);
        }
    }
    if (first && step_ns >= COARSE_STEP_NS) {
        finder->suspects = (gpulap_suspects){.flags = GPULAP_FLAG_BELOW_RESOLUTION};
        gpulap_find(finder, "below_resolution", first, stake_ns,
                    "Timestamps move in steps of %s, too coarse for single spans of %s. Only a mean over many calls "
                    "says anything there, within its error: record for longer to narrow it.",
                    gpulap_word_time(step_ns).text, gpulap_word_counted(row_count, "row").text);
    }
}

static void doubt_debugger(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    uint64_t row_count = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        row_count += (summary->rows[i].flags & GPULAP_FLAG_UNDER_DEBUGGER) != 0;
    }
    if (row_count) {
        finder->suspects = (gpulap_suspects){.flags = GPULAP_FLAG_UNDER_DEBUGGER};
        gpulap_find(finder, "under_debugger", NULL, EVERYTHING,
                    "A frame debugger was capturing while %s ran, and it adds work and waits of its own. Record the "
                    "same window without the debugger for times to rely on.",
                    gpulap_word_counted(row_count, "row").text);
    }
}

/* Less is lost in the rows' own intervals. */
#define NOTABLE_SLOWDOWN 1.02

static void doubt_samples(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    const gpulap_slowdown *slowdown = &summary->slowdown;
    if (slowdown->is_measured && slowdown->interval[0] > NOTABLE_SLOWDOWN) {
        gpulap_find(finder, "slowed_by_timing", NULL,
                    gpulap_round((double)summary->estimated_busy.value_ns * (slowdown->ratio - 1)),
                    "The rows come from the submissions that were timed in detail, which took %.3g times as long as "
                    "the same work without stamps inside. The rows' times carry that slowdown, and so add up to more "
                    "than the busy time, which is as the program really ran.",
                    slowdown->ratio);
    }
}

static bool is_inside_a_pass(const gpulap_path_info *path)
{
    for (path = path->parent; path; path = path->parent) {
        if (path->site->kind == GPULAP_KIND_RENDER_PASS || path->site->kind == GPULAP_KIND_COMPUTE_PASS) {
            return true;
        }
    }
    return false;
}

/* Where a pass allows no timestamps inside it, its own time holds all of that work. */
static uint64_t count_unsupported_inside_passes(const gpulap_analysis *analysis)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < analysis->cell_count; i++) {
        const gpulap_cell *cell = analysis->cells[i];
        uint64_t unsupported = cell->counts.untimed[GPULAP_UNTIMED_UNSUPPORTED];
        count += unsupported && is_inside_a_pass(cell->path) ? unsupported : 0;
    }
    return count;
}

/* Faults and limits. The other reasons have findings of their own, or are what was asked for. */
static void doubt_losses(gpulap_finder *finder)
{
    static const struct {
        gpulap_timing reason;
        const char *remedy;
    } losses[] = {
        {GPULAP_UNTIMED_UNSUPPORTED, "Time the pass or batch around them"},
        {GPULAP_UNTIMED_POOL_EXHAUSTED, "Record less detail, or a window"},
        {GPULAP_UNTIMED_BACKLOG, "Record less detail, or a window"},
        {GPULAP_UNTIMED_OUT_OF_MEMORY, "Record less detail, or a window"},
        {GPULAP_UNTIMED_ZERO_STAMP, "Check the driver with gpulap doctor"},
        {GPULAP_UNTIMED_REVERSED, "Check the driver with gpulap doctor"},
        {GPULAP_UNTIMED_STALE, "Check the driver with gpulap doctor"},
        {GPULAP_UNTIMED_DRIVER_DROPPED, "Record less, or with --budget"},
        {GPULAP_UNTIMED_APP_OWNED, "Turn off the program's own timing"},
    };
    gpulap_counts counts = finder->summary->counts;
    counts.untimed[GPULAP_UNTIMED_UNSUPPORTED] -= count_unsupported_inside_passes(finder->analysis);
    uint64_t lost = 0;
    uint32_t reasons = 0;
    size_t most = 0;
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
        lost += counts.untimed[losses[i].reason];
        reasons |= 1U << losses[i].reason;
        most = counts.untimed[losses[i].reason] > counts.untimed[losses[most].reason] ? i : most;
    }
    double share = (double)lost / ((double)lost + (double)counts.timed + 1e-9);
    if (share >= 0.01) {
        finder->suspects = (gpulap_suspects){.reasons = reasons};
        gpulap_find(finder, "untimed", NULL, gpulap_round((double)gpulap_max(finder->summary->busy_ns, 0) * share),
                    "%s (%s) could not be timed, most as %s, so totals are too low and shares may be wrong. %s.",
                    gpulap_word_counted(lost, "span").text, gpulap_word_share(share).text,
                    gpulap_timing_name(losses[most].reason), losses[most].remedy);
    }
}

static void doubt_cost(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    double share = gpulap_ratio(summary->stamps_cost_ns, gpulap_summary_busy_ns(summary));
    if (share >= 0.1 && summary->stamps_cost_ns >= 1000000 && !summary->is_sampled) {
        gpulap_find(finder, "costly_timestamps", NULL, summary->stamps_cost_ns,
                    "The timestamps themselves are about %s of the busy time, so short rows read too long. Record "
                    "less detail, or use --budget to measure what they cost.",
                    gpulap_word_share(share).text);
    }
}

void gpulap_find_doubts(gpulap_finder *finder)
{
    doubt_file(finder);
    for (uint32_t i = 0; i < finder->summary->queue_count; i++) {
        doubt_queue(finder, &finder->summary->queues[i]);
    }
    doubt_short_parents(finder);
    doubt_resolution(finder);
    doubt_debugger(finder);
    doubt_samples(finder);
    doubt_losses(finder);
    doubt_cost(finder);
}
