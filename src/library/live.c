/* Live results: the pump collects each frame's spans as it writes them, and the program polls the trees. */
#include "library/library.h"

void gpulap_live_add(void *library, const gpulap_span *span)
{
    gpulap_library *own = library;
    own->latest_frame = span->frame > own->latest_frame ? span->frame : own->latest_frame;
    gpulap_frame_collector_add(own->collector, span);
}

void gpulap_live_publish(void *library, const gpulap_session *session)
{
    gpulap_library *own = library;
    /* Work after the last frame's end makes a frame of its own, once no more can come. */
    bool has_last_part = session->stream.ended && own->latest_frame > session->stream.frames;
    uint64_t finished_frames = gpulap_core_finished_frames(session) + has_last_part;
    if (finished_frames <= own->collected_frames) {
        return;
    }
    uint64_t losses = 0;
    for (size_t reason = 0; reason < GPULAP_TIMING_COUNT; reason++) {
        losses += session->stream.missing[reason];
    }
    gpulap_frame_collector_lose(own->collector, losses - own->collected_losses);
    own->collected_losses = losses;
    while (own->collected_frames < finished_frames) {
        gpulap_frame_collector_finish(own->collector, ++own->collected_frames);
    }
    gpulap_mutex_lock(&own->live_lock);
    gpulap_frame_collector_publish(own->collector);
    gpulap_mutex_unlock(&own->live_lock);
}

const gpulap_frame_tree *gpulap_session_poll_call(gpulap_session *session)
{
    gpulap_library *library = session ? session->library : NULL;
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
