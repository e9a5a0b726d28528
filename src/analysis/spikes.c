/* Findings about uneven time: a slow start, and frames that stand out, with the rows that grew. */
#include "analysis/advice.h"

#include "analysis/units.h"
#include "capture/ticks.h"

#include <inttypes.h>
#include <stdlib.h>

#define LEAST_FRAMES 8
#define NAMED_ROWS 3

/* Something that took longer than it usually does. */
typedef struct growth {
    const gpulap_row *row;
    int64_t time_ns;
    int64_t usual_ns;
} growth;

typedef struct episode {
    uint64_t frame;
    int64_t excess_ns;
    int64_t usual_ns; /* of all its stream's work, grown or not */
    growth largest[NAMED_ROWS + 1];
} episode;

static int64_t excess_of(const growth *grown)
{
    return grown->time_ns - grown->usual_ns;
}

static void add_growth(episode *sums, growth grown)
{
    if (excess_of(&grown) <= 0) {
        return;
    }
    gpulap_add_time(&sums->excess_ns, excess_of(&grown));
    int place = NAMED_ROWS;
    for (; place > 0 && excess_of(&sums->largest[place - 1]) < excess_of(&grown); place--) {
        sums->largest[place] = sums->largest[place - 1];
    }
    sums->largest[place] = grown;
}

static void add_grown_rows(gpulap_text *text, const gpulap_summary *summary, const episode *sums)
{
    for (int i = 0; i < NAMED_ROWS && excess_of(&sums->largest[i]) > sums->excess_ns / 10; i++) {
        gpulap_text_add(text, i ? ", " : " What grew: ");
        gpulap_add_row_name(text, summary, sums->largest[i].row);
        gpulap_text_printf(text, " %s (usually %s)", gpulap_word_time(sums->largest[i].time_ns).text,
                           gpulap_word_time(sums->largest[i].usual_ns).text);
    }
    gpulap_text_add(text, excess_of(&sums->largest[0]) > sums->excess_ns / 10 ? "." : " Many rows grew a little.");
}

/* A cell's own time by frame, in nanoseconds. */
typedef struct history {
    const gpulap_row *row;
    const gpulap_stream_state *stream;
    gpulap_peaks peaks;
    int64_t usual_ns; /* in a frame, without warm-up and the highest */
} history;

/* False unless the cell has all of its times, and frames of its own that stand for its process. */
static bool history_of(const gpulap_finder *finder, uint32_t index, history *found)
{
    const gpulap_summary *summary = finder->summary;
    const gpulap_cell *cell = finder->analysis->cells[index];
    const gpulap_stream_state *stream = gpulap_stream_state_of(finder->analysis, cell->stream);
    if (summary->cell_rows[index] == GPULAP_NO_INDEX || !cell->queue || cell->sampling ||
        cell->flags & GPULAP_FLAG_DERIVED || gpulap_clock_is_wrong(cell->queue) || stream->frames < LEAST_FRAMES ||
        summary->lead_streams[cell->stream->index] != cell->stream->index) {
        return false;
    }
    *found = (history){&summary->rows[summary->cell_rows[index]], stream, cell->peaks, 0};
    gpulap_peaks *peaks = &found->peaks;
    int64_t rest_ticks = cell->self_ticks;
    if (!gpulap_frame_is_whole(&stream->whole_frames, peaks->latest.frame)) {
        rest_ticks -= peaks->latest.time;
        peaks->latest.time = 0;
    }
    gpulap_peaks_turn(peaks, 0);
    rest_ticks = gpulap_max(rest_ticks - peaks->warm_up_time - peaks->highest[0].time, 0);
    uint64_t other_frames =
        stream->frames - 1 - (gpulap_frame_is_whole(&stream->whole_frames, 1) ? GPULAP_WARM_UP_FRAMES : 0);
    found->usual_ns = gpulap_mean_ns(gpulap_ticks_to_ns(rest_ticks, cell->queue->period_ns), other_frames);
    peaks->warm_up_time = gpulap_ticks_to_ns(peaks->warm_up_time, cell->queue->period_ns);
    for (int i = 0; i < GPULAP_PEAK_COUNT; i++) {
        peaks->highest[i].time = gpulap_ticks_to_ns(peaks->highest[i].time, cell->queue->period_ns);
    }
    return found->row->mean_error_ns < 0;
}

static bool is_on_gpu(const gpulap_summary *summary, const gpulap_row *row)
{
    return row->device < summary->gpu_count;
}

static void find_warm_up(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    episode start = {0};
    bool has_frames = false;
    history cell;
    for (uint32_t i = 0; i < finder->analysis->cell_count; i++) {
        if (history_of(finder, i, &cell) && is_on_gpu(summary, cell.row) &&
            gpulap_frame_is_whole(&cell.stream->whole_frames, 1)) {
            int64_t usual_ns = gpulap_clamp_time(cell.usual_ns * GPULAP_WARM_UP_FRAMES);
            has_frames = true;
            gpulap_add_time(&start.usual_ns, usual_ns);
            add_growth(&start, (growth){cell.row, cell.peaks.warm_up_time, usual_ns});
        }
    }
    bool is_from_start = !summary->recorded.windows && !summary->recorded.overwritten && summary->desc.first_frame <= 1;
    for (uint32_t i = 0; i < summary->row_count && !has_frames && is_from_start; i++) {
        const gpulap_row *row = &summary->rows[i];
        if (row->has_slow_first_call && gpulap_is_judged(finder, row) && row->self_ns > row->total_ns / 2) {
            add_growth(&start, (growth){row, row->first_ns, row->later_mean_ns});
        }
    }
    const gpulap_row *row = start.largest[0].row;
    if (!row || start.excess_ns < start.usual_ns || !gpulap_matters(summary, row, start.excess_ns, 0.05)) {
        return;
    }
    gpulap_text text = {0};
    gpulap_text_printf(
        &text, "%s took %s more than later ones, which is %s of the GPU time.",
        has_frames ? gpulap_word_printf("The first %d frames", GPULAP_WARM_UP_FRAMES).text : "First calls",
        gpulap_word_time(start.excess_ns).text, gpulap_word_share(gpulap_share_of(summary, row, start.excess_ns)).text);
    add_grown_rows(&text, summary, &start);
    gpulap_text_printf(&text, " Totals and means include this warm-up: go by the medians%s.",
                       has_frames ? gpulap_word_printf(", or report with --frames %d-", GPULAP_WARM_UP_FRAMES + 1).text
                                  : ", or run for longer");
    gpulap_find_text(finder, "warm_up", row, start.excess_ns, &text);
}

/* What grew in one frame of a stream, on the GPU or in its CPU scopes. */
static episode episode_at(const gpulap_finder *finder, const gpulap_stream_state *stream, uint64_t frame, bool on_gpu)
{
    episode sums = {.frame = frame};
    history cell;
    for (uint32_t i = 0; i < finder->analysis->cell_count; i++) {
        if (history_of(finder, i, &cell) && cell.stream == stream && is_on_gpu(finder->summary, cell.row) == on_gpu) {
            gpulap_add_time(&sums.usual_ns, cell.usual_ns);
            for (int peak = 0; peak < GPULAP_PEAK_COUNT; peak++) {
                if (cell.peaks.highest[peak].frame == frame) {
                    add_growth(&sums, (growth){cell.row, cell.peaks.highest[peak].time, cell.usual_ns});
                }
            }
        }
    }
    return sums;
}

/* The frame in which one row grew most. */
static uint64_t worst_gpu_frame(const gpulap_finder *finder, const gpulap_stream_state *stream)
{
    gpulap_peak worst = {0};
    history cell;
    for (uint32_t i = 0; i < finder->analysis->cell_count; i++) {
        if (history_of(finder, i, &cell) && cell.stream == stream && is_on_gpu(finder->summary, cell.row)) {
            gpulap_peak peak = {cell.peaks.highest[0].frame, cell.peaks.highest[0].time - cell.usual_ns};
            worst = peak.time > worst.time && gpulap_frame_is_whole(&stream->whole_frames, peak.frame) ? peak : worst;
        }
    }
    return worst.frame;
}

/* A software driver shares the CPU with everything else, and so is uneven by itself. */
static bool is_spike(const gpulap_summary *summary, int64_t excess_ns, int64_t usual_ns, int64_t least_ns)
{
    bool is_software = summary->gpu_count && summary->devices[0].info->is_software;
    return is_software ? excess_ns / 4 >= usual_ns && excess_ns >= 50000000
                       : excess_ns >= usual_ns && excess_ns >= least_ns;
}

static void add_advice(gpulap_text *text, uint64_t frame)
{
    gpulap_text_printf(text, " See it alone with --frames %" PRIu64 ".", frame);
}

static episode find_gpu_spike(gpulap_finder *finder, const gpulap_stream_state *stream, int64_t median_ns)
{
    episode spike = episode_at(finder, stream, worst_gpu_frame(finder, stream), true);
    if (!spike.frame || !spike.largest[0].row ||
        !is_spike(finder->summary, spike.excess_ns, spike.usual_ns, gpulap_max(median_ns / 4, 500000))) {
        return (episode){0};
    }
    gpulap_text text = {0};
    gpulap_text_printf(&text, "Frame %" PRIu64 " had %s more GPU work than the usual %s.", spike.frame,
                       gpulap_word_time(spike.excess_ns).text, gpulap_word_time(spike.usual_ns).text);
    add_grown_rows(&text, finder->summary, &spike);
    add_advice(&text, spike.frame);
    finder->frame = spike.frame;
    gpulap_find_text(finder, "frame_spike", spike.largest[0].row, spike.excess_ns, &text);
    return spike;
}

/* The host may only wait for a frame's work this many frames later. */
#define FRAMES_IN_FLIGHT 3

static void find_spikes(gpulap_finder *finder, const gpulap_stream_state *stream)
{
    int64_t median_ns = (int64_t)gpulap_histogram_median(&stream->frame_times_ns);
    episode on_gpu = find_gpu_spike(finder, stream, median_ns);
    gpulap_peaks times = stream->frame_peaks;
    gpulap_peaks_turn(&times, 0);
    gpulap_peak slowest = times.highest[0];
    int64_t excess_ns = slowest.time - median_ns;
    if (on_gpu.excess_ns > excess_ns / 2 || !is_spike(finder->summary, excess_ns, median_ns, 5000000)) {
        return;
    }
    episode cause = episode_at(finder, stream, slowest.frame, false);
    bool sees_gpu = false;
    for (uint64_t back = 0; back <= FRAMES_IN_FLIGHT; back++) {
        episode other = episode_at(finder, stream, slowest.frame - back, true);
        sees_gpu |= other.usual_ns > 0;
        cause = other.excess_ns > cause.excess_ns ? other : cause;
    }
    bool is_explained = cause.excess_ns > excess_ns / 4;
    gpulap_text text = {0};
    gpulap_text_printf(&text, "Frame %" PRIu64 " took %s, against a median of %s.", slowest.frame,
                       gpulap_word_time(slowest.time).text, gpulap_word_time(median_ns).text);
    if (is_explained) {
        add_grown_rows(&text, finder->summary, &cause);
    } else if (sees_gpu) {
        gpulap_text_add(&text, " No row grew to match, so look on the CPU: for a compilation, an allocation or I/O.");
    }
    finder->frame = is_explained ? cause.frame : slowest.frame;
    if (is_explained || !sees_gpu) {
        add_advice(&text, finder->frame);
    }
    gpulap_find_text(finder, "frame_spike", is_explained ? cause.largest[0].row : NULL, excess_ns, &text);
}

void gpulap_find_uneven_time(gpulap_finder *finder)
{
    const gpulap_summary *summary = finder->summary;
    find_warm_up(finder);
    /* Frames are told by number, so those of the process with the slowest stand for all. */
    const gpulap_stream_state *slowest = NULL;
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_state *stream = gpulap_stream_state_of(finder->analysis, summary->capture.streams[i]);
        if (summary->lead_streams[i] == i && stream->frame_times_ns.count >= LEAST_FRAMES &&
            (!slowest || stream->frame_peaks.highest[0].time > slowest->frame_peaks.highest[0].time)) {
            slowest = stream;
        }
    }
    if (slowest) {
        find_spikes(finder, slowest);
    }
}
