/* Live results: the pump collects each frame's spans as it writes them, and the program polls the trees. */
#include "library/library.h"

void gpulap_live_add(void *library, const gpulap_span *span)
{
    gpulap_frame_feed_add(&((gpulap_library *)library)->feed, span);
}

void gpulap_live_publish(void *library, const gpulap_session *session)
{
    gpulap_library *own = library;
    if (gpulap_frame_feed_finish(&own->feed, &session->stream, gpulap_core_finished_frames(session))) {
        gpulap_mutex_lock(&own->live_lock);
        gpulap_frame_collector_publish(own->feed.collector);
        gpulap_mutex_unlock(&own->live_lock);
    }
}

const gpulap_frame_tree *gpulap_session_poll_call(gpulap_session *session)
{
    gpulap_library *library = gpulap_library_of(session);
    if (!library) {
        return NULL;
    }
    if (!library->feed.collector) {
        if (!library->has_polled_in_vain) {
            gpulap_library_report(library, GPULAP_ERROR_INVALID_ARGUMENT,
                                  "only a session started with `live` can be polled");
        }
        library->has_polled_in_vain = true;
        return NULL;
    }
    gpulap_mutex_lock(&library->live_lock);
    gpulap_frame_collector_give_back(library->feed.collector, library->polled);
    library->polled = gpulap_frame_collector_take(library->feed.collector);
    gpulap_mutex_unlock(&library->live_lock);
    return library->polled;
}
