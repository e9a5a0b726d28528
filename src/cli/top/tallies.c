#include "cli/top/tallies.h"

#include "analysis/numbers.h"
#include "capture/array.h"

#include <stdlib.h>

#define TURN_NS INT64_C(3000000000)
#define STEADY_FRAMES 3

/* A frame that had begun before an analysis did would count as whole with part of its work, so it is left out. */
typedef struct gpulap_top_frames {
    uint64_t last_ended;
    uint64_t ended_this_turn;
    uint64_t first[GPULAP_TOP_RECENT_COUNT];
} stream_frames;

static void take_turn(gpulap_top_tallies *tallies)
{
    gpulap_analysis_destroy(tallies->recent[GPULAP_TOP_OLDER]);
    tallies->recent[GPULAP_TOP_OLDER] = tallies->recent[GPULAP_TOP_NEWER];
    tallies->recent[GPULAP_TOP_NEWER] = gpulap_analysis_create(&(gpulap_analysis_desc){0});
    tallies->recent_start_ns[GPULAP_TOP_OLDER] = tallies->recent_start_ns[GPULAP_TOP_NEWER];
    tallies->recent_start_ns[GPULAP_TOP_NEWER] = tallies->now_ns;
    for (uint32_t i = 0; i < tallies->stream_capacity; i++) {
        stream_frames *frames = &tallies->streams[i];
        frames->first[GPULAP_TOP_OLDER] = frames->first[GPULAP_TOP_NEWER];
        frames->first[GPULAP_TOP_NEWER] = frames->ended_this_turn >= STEADY_FRAMES ? frames->last_ended + 2 : 0;
        frames->ended_this_turn = 0;
    }
}

bool gpulap_top_tallies_advance(gpulap_top_tallies *tallies, int64_t now_ns)
{
    tallies->now_ns = gpulap_max(tallies->now_ns, gpulap_clamp_time(now_ns));
    int64_t age_ns = tallies->now_ns - tallies->recent_start_ns[GPULAP_TOP_NEWER];
    if (!tallies->whole) {
        tallies->whole = gpulap_analysis_create(&(gpulap_analysis_desc){0});
        age_ns = 2 * TURN_NS;
    }
    for (int turn = 1; turn <= GPULAP_TOP_RECENT_COUNT && age_ns >= turn * TURN_NS; turn++) {
        take_turn(tallies);
    }
    return tallies->whole && tallies->recent[GPULAP_TOP_OLDER] && tallies->recent[GPULAP_TOP_NEWER];
}

bool gpulap_top_tallies_add(gpulap_top_tallies *tallies, const gpulap_event *event)
{
    const gpulap_span *span = event->span;
    const gpulap_mark *mark = event->mark;
    if (!gpulap_top_tallies_advance(tallies, span ? span->submit_ns : (mark ? mark->host_ns : 0)) ||
        !gpulap_analysis_add(tallies->whole, event)) {
        return false;
    }
    if (!span && !mark) {
        return true;
    }
    uint32_t index = span ? span->stream->index : mark->stream->index;
    if (!GPULAP_RESERVE(tallies->streams, tallies->stream_capacity, (size_t)index + 1)) {
        return false;
    }
    stream_frames *frames = &tallies->streams[index];
    if (!span && !mark->site) {
        frames->last_ended = mark->frame;
        frames->ended_this_turn++;
    }
    uint64_t frame = span ? span->frame : mark->frame;
    for (int i = 0; i < GPULAP_TOP_RECENT_COUNT; i++) {
        if (frame >= frames->first[i] && !gpulap_analysis_add(tallies->recent[i], event)) {
            return false;
        }
    }
    return true;
}

void gpulap_top_tallies_free(gpulap_top_tallies *tallies)
{
    gpulap_analysis_destroy(tallies->whole);
    for (int i = 0; i < GPULAP_TOP_RECENT_COUNT; i++) {
        gpulap_analysis_destroy(tallies->recent[i]);
    }
    free(tallies->streams);
}
