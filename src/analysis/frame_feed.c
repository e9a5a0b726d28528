#include "analysis/frame_feed.h"

/* What comes after its own frame's tree goes into the next one. */
static void expect_tree(gpulap_frame_feed *feed, uint64_t frame)
{
    frame = frame > feed->collected_frames ? frame : feed->collected_frames + 1;
    feed->latest_frame = frame > feed->latest_frame ? frame : feed->latest_frame;
}

static void collect_losses(gpulap_frame_feed *feed, const gpulap_stream_info *stream)
{
    uint64_t losses = 0;
    for (size_t reason = 0; reason < GPULAP_TIMING_COUNT; reason++) {
        losses += stream->missing[reason];
    }
    if (losses > feed->collected_losses) {
        gpulap_frame_collector_lose(feed->collector, losses - feed->collected_losses);
        feed->collected_losses = losses;
        expect_tree(feed, 0);
    }
}

void gpulap_frame_feed_add(gpulap_frame_feed *feed, const gpulap_span *span)
{
    expect_tree(feed, span->frame);
    gpulap_frame_collector_add(feed->collector, span);
}

bool gpulap_frame_feed_finish(gpulap_frame_feed *feed, const gpulap_stream_info *stream, uint64_t finished_frames)
{
    collect_losses(feed, stream);
    /* Work after the last frame's end makes a frame of its own, once no more can come. */
    finished_frames += stream->ended && feed->latest_frame > stream->frames;
    if (finished_frames <= feed->collected_frames) {
        return false;
    }
    while (feed->collected_frames < finished_frames) {
        gpulap_frame_collector_finish(feed->collector, ++feed->collected_frames);
    }
    return true;
}
