/* Feeds a frame collector from a stream that is being recorded. All of it belongs to the collector's feeding side. */
#ifndef GPULAP_ANALYSIS_FRAME_FEED_H
#define GPULAP_ANALYSIS_FRAME_FEED_H

#include "analysis/frame.h"

typedef struct gpulap_frame_feed {
    gpulap_frame_collector *collector;
    uint64_t collected_frames;
    uint64_t latest_frame;
    uint64_t collected_losses;
} gpulap_frame_feed;

void gpulap_frame_feed_add(gpulap_frame_feed *feed, const gpulap_span *span);
/* After each pump, and after the stream's end. Returns whether there are new trees to publish. */
bool gpulap_frame_feed_finish(gpulap_frame_feed *feed, const gpulap_stream_info *stream, uint64_t finished_frames);

#endif
