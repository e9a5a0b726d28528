/* Live results: the pump collects each frame's spans as it writes them, and the program polls the trees. */
#include "library/library.h"

/* What comes after its own frame's tree goes into the next one. */
static void expect_tree(gpulap_library *library, uint64_t frame)
{
    frame = frame > library->collected_frames ? frame : library->collected_frames + 1;
    library->latest_frame = frame > library->latest_frame ? frame : library->latest_frame;
}

static void collect_losses(gpulap_library *library, const gpulap_session *session)
{
    uint64_t losses = 0;
    for (size_t reason = 0; reason < GPULAP_TIMING_COUNT; reason++) {
        losses += session->stream.missing[reason];
    }
    if (losses > library->collected_losses) {
        gpulap_frame_collector_lose(library->collector, losses - library->collected_losses);
        library->collected_losses = losses;
        expect_tree(library, 0);
    }
}

void gpulap_live_add(void *library, const gpulap_span *span)
{
    gpulap_library *own = library;
    expect_tree(own, span->frame);
    gpulap_frame_collector_add(own->collector, span);
}

void gpulap_live_publish(void *library, const gpulap_session *session)
{
    gpulap_library *own = library;
    collect_losses(own, session);
    /* Work after the last frame's end makes a frame of its own, once no more can come. */
    bool has_last_part = session->stream.ended && own->latest_frame > session->stream.frames;
    uint64_t finished_frames = gpulap_core_finished_frames(session) + has_last_part;
    if (finished_frames <= own->collected_frames) {
        return;
    }
    while (own->collected_frames < finished_frames) {
        gpulap_frame_collector_finish(own->collector, ++own->collected_frames);
    }
    gpulap_mutex_lock(&own->live_lock);
    gpulap_frame_collector_publish(own->collector);
    gpulap_mutex_unlock(&own->live_lock);
}

const gpulap_frame_tree *gpulap_session_poll_call(gpulap_session *session)
{
    gpulap_library *library = gpulap_library_of(session);
    if (!library) {
        return NULL;
    }
    if (!library->collector) {
        if (!library->has_polled_in_vain) {
            gpulap_library_report(library, GPULAP_ERROR_INVALID_ARGUMENT,
                                  "only a session started with `live` can be polled");
        }
        library->has_polled_in_vain = true;
        return NULL;
    }
    gpulap_mutex_lock(&library->live_lock);
    gpulap_frame_collector_give_back(library->collector, library->polled);
    library->polled = gpulap_frame_collector_take(library->collector);
    gpulap_mutex_unlock(&library->live_lock);
    return library->polled;
}
