/* A session: what its threads share, and what only the pump touches. */
#ifndef GPULAP_CORE_SESSION_H
#define GPULAP_CORE_SESSION_H

#include "capture/writer.h"
#include "core/budget.h"
#include "core/handoff.h"
#include "core/paths.h"
#include "core/pool.h"
#include "core/window.h"

struct gpulap_session {
    /* Read by every scope, so kept apart from what every submit writes */
    atomic_bool is_stopped;
    uint32_t tag; /* in each handle, to tell this session's from another's; never 0 */
    _Atomic uint64_t frames;
    uint64_t frame_limit;
    const char *frame_mark;
    size_t backlog_limit_bytes;
    void (*on_error)(void *user, gpulap_status status, const char *message);
    void (*on_span)(void *user, const gpulap_span *span);
    void *user;
    atomic_bool has_window;
    gpulap_control *control;
    gpulap_window *window;    /* this stream's view in it */
    gpulap_control *guest_of; /* that of `gpulap record`, if it is another: it is told of frames and marks */
    bool (*on_window)(void *user, bool is_open);
    void *window_user;
    struct gpulap_library *library; /* set by gpulap_session_start, for its own use */
    gpulap_sites sites;

    /* Shared */
    atomic_uint admitted; /* threads between gpulap_session_admit and gpulap_session_leave */
    _Atomic uint64_t requested;
    _Atomic uint64_t missing[GPULAP_TIMING_COUNT];
    atomic_size_t backlog_bytes;
    _Atomic uint64_t id_blocks;
    _Atomic uint64_t lost_marks;
    atomic_uint lost_notes;
    atomic_uint complaints;
    atomic_uint device_count;
    atomic_uint queue_count;
    gpulap_handoff devices;
    gpulap_handoff new_queues;
    gpulap_handoff messages;  /* marks and notes */
    gpulap_handoff discarded; /* recordings that never ran */
    gpulap_handoff new_lanes;
    gpulap_handoff finished_parents;
    gpulap_pool marks;
    gpulap_pool parents;
    gpulap_budget command_budget;
    atomic_bool has_told_open; /* through on_window */
    atomic_bool is_under_debugger;
    atomic_uint debugged_plans; /* chosen, and not yet with the driver */

    /* Under the control's lock */
    int64_t choice_ns; /* of what is being counted */
    uint64_t shown_windows;
    uint64_t debugged_window;
    atomic_bool shows_open;
    bool has_chosen_in_frame;
    gpulap_control own_control;

    /* Pump only */
    gpulap_stream_info stream;
    gpulap_writer *writer;
    struct gpulap_ring *ring; /* NULL unless the rules have one */
    gpulap_status write_status;
    bool has_flushed;
    int64_t flushed_ns;
    gpulap_queue *queues;
    uint32_t busy_queue_count;
    uint64_t finished_frames;
    struct gpulap_lane *lanes;
    gpulap_device_info host;
    struct gpulap_parent_state *due_parents[GPULAP_MAX_DEPTH]; /* a list for each depth, */
    uint32_t due_depth;                                        /* empty from this one on */
    gpulap_paths paths;
};

/* What a session that shares its window is made with, in place of the descriptor's `window`. */
typedef struct gpulap_window_setup {
    const gpulap_rules *rules;
    gpulap_control *shared; /* if not NULL, its rules hold. This and the next must outlast the session */
    gpulap_control *guest_of;
    gpulap_window_view view;
    bool (*on_window)(void *user, bool is_open);
    void *user;
} gpulap_window_setup;

gpulap_status gpulap_session_create(const gpulap_core_desc *desc, const gpulap_window_setup *setup,
                                    gpulap_session **session);

/* Host times are kept to the microsecond, which is finer than a submit and stores smaller. */
static inline int64_t gpulap_whole_microseconds(int64_t time_ns)
{
    return time_ns / 1000 * 1000;
}

/* Counts `span_count` spans as requested, and says whether there is room to hand them to the pump. If there is not,
 * they are counted as lost. After GPULAP_OK, hand them over and call gpulap_session_leave. */
gpulap_status gpulap_session_admit(gpulap_session *session, uint64_t span_count);
/* The same without spans, and whatever the backlog. False once the session has stopped. */
bool gpulap_session_enter(gpulap_session *session);
/* The counting of gpulap_session_admit, for a thread that has entered. It does not leave. */
gpulap_status gpulap_session_request(gpulap_session *session, uint64_t span_count);
void gpulap_session_leave(gpulap_session *session);

/* Pump only. Takes what other threads have left, batches aside. */
void gpulap_session_take_messages(gpulap_session *session);
/* Pump only. Brings the stream's counts up to date, which must happen before the spans that they count are written. */
void gpulap_session_update_counts(gpulap_session *session);

#endif
