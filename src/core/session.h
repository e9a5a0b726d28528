/* A session: what its threads share, and what only the pump touches. */
#ifndef GPULAP_CORE_SESSION_H
#define GPULAP_CORE_SESSION_H

#include "capture/writer.h"
#include "core/handoff.h"
#include "core/paths.h"

struct gpulap_session {
    /* Shared */
    atomic_bool is_stopped;
    atomic_uint admitted; /* threads between gpulap_session_admit and gpulap_session_leave */
    _Atomic uint64_t requested;
    _Atomic uint64_t missing[GPULAP_TIMING_COUNT];
    _Atomic uint64_t frames;
    atomic_size_t backlog_bytes;
    size_t backlog_limit_bytes;
    atomic_uint device_count;
    atomic_uint queue_count;
    gpulap_handoff devices;
    gpulap_handoff new_queues;
    gpulap_handoff messages;  /* marks and notes */
    gpulap_handoff discarded; /* recordings that never ran */
    gpulap_sites sites;

    /* Pump only */
    gpulap_stream_info stream;
    gpulap_writer *writer;
    gpulap_status write_status;
    bool has_flushed;
    int64_t flushed_ns;
    gpulap_queue *queues;
    uint32_t busy_queue_count;
    gpulap_paths paths;
};

/* Counts `span_count` spans as requested, and says whether there is room to hand them to the pump. If there is not,
 * they are counted as lost. After GPULAP_OK, hand them over and call gpulap_session_leave. */
gpulap_status gpulap_session_admit(gpulap_session *session, uint64_t span_count);
void gpulap_session_leave(gpulap_session *session);

/* Pump only. Takes what other threads have left, batches aside. */
void gpulap_session_take_messages(gpulap_session *session);
/* Pump only. Brings the stream's counts up to date, which must happen before the spans that they count are written. */
void gpulap_session_update_counts(gpulap_session *session);

#endif
