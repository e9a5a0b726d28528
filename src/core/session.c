#include "core/session.h"

#include "core/device.h"
#include "core/queue.h"
#include "core/recording.h"
#include "core/replay.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    DEFAULT_BACKLOG_BYTES = 16 << 20,
    FLUSH_INTERVAL_NS = 100 * 1000 * 1000,
    /* The wait for a thread that is in the middle of a submit is bounded: it may be the one that called exit(). */
    MAX_SPINS_AT_END = 1 << 28
};

/* A mark or a note on its way to the pump. */
typedef struct message {
    gpulap_node node;
    gpulap_mark mark;
    gpulap_note note;
} message;

gpulap_status gpulap_core_create(const gpulap_core_desc *desc, gpulap_session **session)
{
    *session = NULL;
    gpulap_core_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !own.write || (unsigned)own.detail >= GPULAP_DETAIL_COUNT) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    const char *texts[] = {own.program, own.producer};
    gpulap_session *created = gpulap_text_allocate(sizeof *created, texts, 2);
    if (!created) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    created->stream = (gpulap_stream_info){
        .size = sizeof created->stream,
        .id = own.stream_id,
        .program = texts[0],
        .producer = texts[1],
        .version = GPULAP_VERSION,
        .process_id = own.process_id,
        .detail = own.detail,
        .start_ns = own.now_ns,
    };
    created->writer = gpulap_writer_create(&(gpulap_writer_desc){
        .write = own.write,
        .user = own.user,
        .appends = own.appends,
        .stream = &created->stream,
    });
    if (!created->writer) {
        free(created);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    created->backlog_limit_bytes = own.backlog_bytes ? own.backlog_bytes : DEFAULT_BACKLOG_BYTES;
    gpulap_sites_init(&created->sites);
    *session = created;
    return GPULAP_OK;
}

bool gpulap_core_is_recording(const gpulap_session *session)
{
    return !atomic_load_explicit(&session->is_stopped, memory_order_relaxed);
}

const gpulap_site *gpulap_site_intern(gpulap_session *session, const gpulap_site_desc *desc)
{
    gpulap_site_desc own;
    gpulap_desc_copy(&own, sizeof own, desc);
    if ((unsigned)own.kind >= GPULAP_KIND_COUNT) {
        own.kind = GPULAP_KIND_SCOPE;
    }
    return gpulap_sites_intern(&session->sites, &own);
}

static bool enter(gpulap_session *session, uint64_t span_count)
{
    atomic_fetch_add(&session->admitted, 1);
    if (atomic_load(&session->is_stopped)) {
        gpulap_session_leave(session);
        return false;
    }
    atomic_fetch_add(&session->requested, span_count);
    return true;
}

void gpulap_session_leave(gpulap_session *session)
{
    atomic_fetch_sub(&session->admitted, 1);
}

gpulap_status gpulap_session_admit(gpulap_session *session, uint64_t span_count)
{
    if (!enter(session, span_count)) {
        return GPULAP_ERROR_STOPPED;
    }
    if (atomic_load(&session->backlog_bytes) < session->backlog_limit_bytes) {
        return GPULAP_OK;
    }
    atomic_fetch_add(&session->missing[GPULAP_UNTIMED_BACKLOG], span_count);
    gpulap_session_leave(session);
    return GPULAP_ERROR_BACKLOG;
}

void gpulap_core_lose(gpulap_session *session, gpulap_timing reason, uint64_t span_count)
{
    if (reason > GPULAP_TIMED && reason < GPULAP_TIMING_COUNT && enter(session, span_count)) {
        atomic_fetch_add(&session->missing[reason], span_count);
        gpulap_session_leave(session);
    }
}

static void post(gpulap_session *session, message *posted)
{
    if (!posted || gpulap_session_admit(session, 0) != GPULAP_OK) {
        free(posted);
        return;
    }
    atomic_fetch_add(&session->backlog_bytes, sizeof *posted);
    gpulap_handoff_put(&session->messages, &posted->node);
    gpulap_session_leave(session);
}

void gpulap_core_frame(gpulap_session *session, int64_t now_ns)
{
    uint64_t frame = atomic_fetch_add(&session->frames, 1) + 1;
    message *posted = calloc(1, sizeof *posted);
    if (posted) {
        posted->mark = (gpulap_mark){.size = sizeof posted->mark, .frame = frame, .host_ns = now_ns};
    }
    post(session, posted);
}

void gpulap_core_note(gpulap_session *session, const char *id, const char *message_text)
{
    const char *texts[] = {id, message_text};
    message *posted = gpulap_text_allocate(sizeof *posted, texts, 2);
    if (posted) {
        posted->note = (gpulap_note){.size = sizeof posted->note, .id = texts[0], .message = texts[1]};
    }
    post(session, posted);
}

void gpulap_session_update_counts(gpulap_session *session)
{
    /* Losses first: each is in `requested` before it is in `missing`, so they never add up to more. */
    for (size_t reason = 0; reason < GPULAP_TIMING_COUNT; reason++) {
        session->stream.missing[reason] = atomic_load(&session->missing[reason]);
    }
    session->stream.requested = atomic_load(&session->requested);
    session->stream.frames = atomic_load(&session->frames);
}

void gpulap_session_take_messages(gpulap_session *session)
{
    gpulap_node *queues = gpulap_handoff_take(&session->new_queues);
    gpulap_node *messages = gpulap_handoff_take(&session->messages);
    gpulap_node *discarded = gpulap_handoff_take(&session->discarded);
    gpulap_session_update_counts(session);

    for (; queues; queues = queues->next) {
        gpulap_queue *queue = (gpulap_queue *)queues;
        queue->next = session->queues;
        session->queues = queue;
    }
    while (messages) {
        message *taken = (message *)messages;
        messages = messages->next;
        if (taken->note.size) {
            gpulap_writer_note(session->writer, &taken->note);
        } else {
            gpulap_writer_mark(session->writer, &taken->mark);
        }
        atomic_fetch_sub(&session->backlog_bytes, sizeof *taken);
        free(taken);
    }
    while (discarded) {
        gpulap_recording *recording = (gpulap_recording *)discarded;
        discarded = discarded->next;
        gpulap_replay_discarded(session, recording);
        gpulap_recording_leave_backlog(recording);
    }
}

static void flush(gpulap_session *session, int64_t now_ns, bool is_forced)
{
    if (session->stream.ended) {
        return;
    }
    gpulap_session_update_counts(session);
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        gpulap_queue_write_state(queue, now_ns, is_forced);
    }
    session->write_status = gpulap_writer_flush(session->writer, now_ns);
    session->has_flushed = true;
    session->flushed_ns = now_ns;
    if (session->write_status != GPULAP_OK) {
        atomic_store(&session->is_stopped, true);
    }
}

bool gpulap_core_pump(gpulap_session *session, int64_t now_ns)
{
    gpulap_session_take_messages(session);
    uint32_t busy_queue_count = 0;
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        busy_queue_count += gpulap_queue_pump(queue, now_ns);
    }
    session->busy_queue_count = busy_queue_count;
    if (!session->has_flushed || now_ns - session->flushed_ns >= FLUSH_INTERVAL_NS) {
        flush(session, now_ns, false);
    }
    return busy_queue_count > 0;
}

void gpulap_core_flush(gpulap_session *session, int64_t now_ns)
{
    gpulap_session_take_messages(session);
    flush(session, now_ns, true);
}

gpulap_status gpulap_core_end(gpulap_session *session, int64_t now_ns)
{
    if (!session->stream.ended) {
        atomic_store(&session->is_stopped, true);
        for (uint32_t spins = 0; atomic_load(&session->admitted) && spins < MAX_SPINS_AT_END; spins++) {
        }
        gpulap_session_take_messages(session);
        for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
            gpulap_queue_abandon(queue);
            gpulap_queue_write_state(queue, now_ns, true);
        }
        gpulap_session_update_counts(session);
        session->write_status = gpulap_writer_end(session->writer, now_ns);
        session->stream.ended = true;
    }
    return session->write_status;
}

void gpulap_core_destroy(gpulap_session *session)
{
    if (!session) {
        return;
    }
    gpulap_session_take_messages(session);
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        gpulap_queue_close(queue);
    }
    gpulap_writer_destroy(session->writer);
    for (gpulap_queue *queue = session->queues, *next; queue; queue = next) {
        next = queue->next;
        free(queue);
    }
    for (gpulap_node *node = gpulap_handoff_take(&session->devices), *next; node; node = next) {
        next = node->next;
        gpulap_device_empty((gpulap_device *)node);
        free(node);
    }
    gpulap_paths_free(&session->paths);
    gpulap_sites_free(&session->sites);
    free(session);
}
