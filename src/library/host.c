/* What a program records without a GPU: frames, marks, parents and CPU scopes. */
#include "core/parents.h"
#include "core/scope_stack.h"
#include "library/library.h"

#include <stdio.h>

gpulap_status gpulap_frame_call(gpulap_session *session)
{
    gpulap_library *library = gpulap_library_of(session);
    if (!library || gpulap_pump_has_ended(library->pump)) {
        return GPULAP_OK;
    }
    /* Also while a limit drains, since this may be the only call that brings results in. */
    gpulap_devices_progress(library);
    if (!gpulap_core_is_recording(session)) {
        return GPULAP_OK;
    }
    gpulap_status status = gpulap_devices_end_frame(library);
    gpulap_status parents = gpulap_parents_end_unclosed(session, gpulap_core_current_frame(session));
    gpulap_core_present(session, gpulap_os_now_ns());
    return status != GPULAP_OK ? status : parents;
}

void gpulap_mark_instant_call(gpulap_session *session, const char *name)
{
    if (gpulap_session_is_recording_call(session)) {
        gpulap_core_mark(session,
                         gpulap_site_of_scope(session, &(gpulap_scope_desc){.name = name}, GPULAP_KIND_CPU, "cpu"), 0,
                         gpulap_os_now_ns());
    }
}

gpulap_parent gpulap_parent_begin_call(gpulap_session *session, const gpulap_scope_desc *desc)
{
    if (!gpulap_session_is_recording_call(session)) {
        return gpulap_no_parent();
    }
    return gpulap_core_begin_parent(session, gpulap_site_of_scope(session, desc, GPULAP_KIND_SCOPE, ""), desc,
                                    gpulap_os_now_ns());
}

gpulap_status gpulap_parent_end_call(gpulap_session *session, gpulap_parent parent)
{
    return session ? gpulap_core_end_parent(session, parent) : GPULAP_OK;
}

__attribute__((noinline)) static gpulap_lane *take_lane(gpulap_library *library, gpulap_seat seat, bool creates)
{
    if (!seat.turn) {
        return NULL;
    }
    struct gpulap_seated_lane *own = &library->lanes[seat.number];
    if (own->lane && own->turn != seat.turn) {
        gpulap_lane_end_unclosed(own->lane);
    } else if (!own->lane && creates) {
        char name[32];
        snprintf(name, sizeof name, "thread %u", seat.number + 1);
        own->lane = gpulap_lane_create(library->session, name);
    }
    own->turn = seat.turn;
    return own->lane;
}

/* NULL if the thread has none, or can have none. */
static inline gpulap_lane *find_lane(gpulap_library *library, bool creates)
{
    gpulap_seat seat = gpulap_thread_seat();
    const struct gpulap_seated_lane *own = &library->lanes[seat.number];
    return seat.turn && own->turn == seat.turn && own->lane ? own->lane : take_lane(library, seat, creates);
}

gpulap_scope gpulap_cpu_begin_call(gpulap_session *session, const gpulap_scope_desc *desc)
{
    if (!session || atomic_load_explicit(&session->is_stopped, memory_order_relaxed) || !session->library) {
        return gpulap_no_scope();
    }
    gpulap_lane *lane = find_lane(session->library, true);
    if (!lane) {
        gpulap_core_lose(session, GPULAP_UNTIMED_POOL_EXHAUSTED, 1);
        return gpulap_no_scope();
    }
    return gpulap_lane_begin(lane, desc, gpulap_os_now_ns);
}

gpulap_status gpulap_cpu_end_call(gpulap_session *session, gpulap_scope scope)
{
    int64_t now_ns = gpulap_os_now_ns();
    if (!session || !gpulap_session_owns(session, scope.id) || !session->library) {
        return GPULAP_OK;
    }
    gpulap_lane *lane = find_lane(session->library, false);
    return lane ? gpulap_lane_end(lane, scope, now_ns) : gpulap_core_stale_scope(session, scope);
}

void gpulap_cpu_end_unclosed(gpulap_library *library)
{
    gpulap_lane *lane = find_lane(library, false);
    if (lane) {
        gpulap_lane_end_unclosed(lane);
    }
}
