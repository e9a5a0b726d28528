/* Findings that the recording left as notes. */
#include "analysis/findings.h"

#include "analysis/units.h"

#include <string.h>

/* By closing the window, or by working in it, after which it has left a note of its own if that still holds. */
static bool has_later_word(const gpulap_finder *finder, const gpulap_stream_info *earlier)
{
    const gpulap_capture_info *capture = &finder->summary->capture;
    for (uint32_t i = 0; i < capture->stream_count && i < finder->analysis->stream_capacity; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        const gpulap_stream_state *state = &finder->analysis->streams[i];
        bool has_closed = state->window_count && state->windows[state->window_count - 1].end < stream->end_ns;
        bool has_worked = state->window_count && stream->ended && stream->requested > 0;
        if (stream->end_ns > earlier->end_ns && (has_closed || has_worked)) {
            return true;
        }
    }
    return false;
}

/* Processes share a window, and one that ends early cannot know that another will fill or close it. */
static bool is_outdated(const gpulap_finder *finder, const gpulap_kept_note *note)
{
    const gpulap_summary *summary = finder->summary;
    if (strcmp(note->id, "endless_window") == 0) {
        return has_later_word(finder, note->stream);
    }
    if (strcmp(note->id, "unseen_frame_mark") == 0) {
        return summary->recorded.frames_run > 0;
    }
    bool has_spans = false;
    for (uint32_t i = 0; i < summary->capture.stream_count; i++) {
        const gpulap_stream_info *stream = summary->capture.streams[i];
        has_spans |= stream->requested > 0;
    }
    return has_spans && strcmp(note->id, "empty_window") == 0;
}

static bool is_repeated(const gpulap_kept_note *note, const gpulap_summary *summary)
{
    if (strcmp(note->id, "empty_window") != 0 && strcmp(note->id, "unseen_frame_mark") != 0) {
        return false;
    }
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        if (strcmp(summary->findings[i].id, note->id) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_harmless(const gpulap_kept_note *note)
{
    return strcmp(note->id, "ring_saved") == 0 || strcmp(note->id, "kernel_filter") == 0 ||
           strcmp(note->id, "quantized_timestamps") == 0 ||
           (strcmp(note->id, "gpu_clocks") == 0 && !strstr(note->message, "throttled"));
}

static void find_note(gpulap_finder *finder, const gpulap_kept_note *note)
{
    const char *id = *note->id ? note->id : "note";
    finder->kind = is_harmless(note) ? GPULAP_FINDING_NOTE : GPULAP_FINDING_TRUST;
    if (strcmp(id, "misuse") == 0) {
        gpulap_find(finder, id, NULL, GPULAP_TIME_LIMIT,
                    "The program called gpulap wrongly: %s. What that left untimed counts as misuse. The call's status "
                    "and the session's on_error show where.",
                    note->message);
    } else {
        gpulap_find(finder, id, NULL, is_harmless(note) ? 0 : GPULAP_TIME_LIMIT, "%s",
                    *note->message ? note->message : id);
    }
}

void gpulap_find_notes(gpulap_finder *finder)
{
    const gpulap_analysis *analysis = finder->analysis;
    for (uint32_t i = 0; i < analysis->note_count; i++) {
        const gpulap_kept_note *note = &analysis->notes[i];
        if (!is_outdated(finder, note) && !is_repeated(note, finder->summary)) {
            find_note(finder, note);
        }
    }
    if (analysis->notes_dropped) {
        finder->kind = GPULAP_FINDING_TRUST;
        gpulap_find(finder, "notes_dropped", NULL, GPULAP_TIME_LIMIT, "The capture has %s than a report shows.",
                    gpulap_word_counted(analysis->notes_dropped, "more note").text);
    }
}
