#include "core/session.h"

#include "core/choices.h"
#include "core/device.h"
#include "core/lanes.h"
#include "core/messages.h"
#include "core/queue.h"
#include "core/recording.h"
#include "core/replay.h"
#include "core/ring.h"
#include "core/text.h"
#include "core/typed.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_BACKLOG_BYTES = 16 << 20,
    FLUSH_INTERVAL_NS = 100 * 1000 * 1000,
    /* The wait for a thread that is in the middle of a submit is bounded: it may be the one that called exit(). */
    MAX_SPINS_AT_END = 1 << 28
};

static void set_up_window(gpulap_session *session, const gpulap_window_setup *setup)
{
    if (!setup->shared) {
        gpulap_control_init(&session->own_control, setup->rules, session->stream.start_ns);
    }
    session->control = setup->shared ? setup->shared : &session->own_control;
    session->window = &session->control->windows[setup->view];
    session->guest_of = setup->guest_of;
    session->on_window = setup->on_window;
    session->window_user = setup->user;
    session->has_window = gpulap_rules_have_window(&session->control->rules) || setup->on_window;
    session->choice_ns = session->stream.start_ns;
    gpulap_budget_init(&session->command_budget, session->control->rules.budget, session->stream.id);
}

static bool create_writer(gpulap_session *session, const gpulap_core_desc *desc)
{
    gpulap_writer_desc writer = {
        .write = desc->write, .user = desc->user, .appends = desc->appends, .stream = &session->stream};
    bool has_ring = session->control->rules.ring_ns > 0;
    session->ring = has_ring ? gpulap_ring_create(session, &writer) : NULL;
    session->writer = !has_ring || session->ring ? gpulap_writer_create(&writer) : NULL;
    if (!session->writer) {
        gpulap_ring_destroy(session->ring);
    }
    return session->writer != NULL;
}

/* Without the white space that typing leaves around it. */
static const char *trim(char *text)
{
    for (size_t length = strlen(text); length > 0 && strchr(GPULAP_BLANKS, text[length - 1]); length--) {
        text[length - 1] = '\0';
    }
    return text + strspn(text, GPULAP_BLANKS);
}

gpulap_status gpulap_session_create(const gpulap_core_desc *desc, const gpulap_window_setup *setup,
                                    gpulap_session **session)
{
    *session = NULL;
    gpulap_core_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !own.write || (unsigned)own.detail >= GPULAP_DETAIL_COUNT) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    const char *texts[] = {own.program, own.producer, own.frame_mark};
    gpulap_session *created = gpulap_text_allocate(sizeof *created, texts, 3);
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
    set_up_window(created, setup);
    if (!create_writer(created, &own)) {
        free(created);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    created->backlog_limit_bytes = own.backlog_bytes ? own.backlog_bytes : DEFAULT_BACKLOG_BYTES;
    created->tag = (uint32_t)(own.stream_id % UINT16_MAX) + 1;
    created->frame_limit = own.frame_limit;
    created->frame_mark = trim((char *)texts[2]);
    created->on_error = own.on_error;
    created->on_span = own.on_span;
    created->user = own.user;
    gpulap_sites_init(&created->sites, created->frame_mark, &created->control->rules);
    gpulap_messages_init(created);
    gpulap_parents_init(created);
    gpulap_choices_announce(created);
    *session = created;
    return GPULAP_OK;
}

gpulap_status gpulap_core_create(const gpulap_core_desc *desc, gpulap_session **session)
{
    gpulap_core_desc own;
    gpulap_desc_copy(&own, sizeof own, desc);
    gpulap_rules rules;
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_rules_from_desc(&rules, own.window, problem)) {
        *session = NULL;
        if (own.on_error) {
            own.on_error(own.user, GPULAP_ERROR_INVALID_ARGUMENT, problem);
        }
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_window_desc window;
    gpulap_desc_copy(&window, sizeof window, own.window);
    return gpulap_session_create(
        desc, &(gpulap_window_setup){.rules = &rules, .on_window = window.on_window, .user = window.user}, session);
}

bool gpulap_core_is_recording(const gpulap_session *session)
{
    return !atomic_load_explicit(&session->is_stopped, memory_order_relaxed);
}

void gpulap_core_stop(gpulap_session *session)
{
    atomic_store(&session->is_stopped, true);
}

void gpulap_core_save(gpulap_session *session)
{
    atomic_fetch_add(&session->control->save_requests, 1);
}

uint64_t gpulap_core_current_frame(const gpulap_session *session)
{
    return atomic_load(&session->frames) + 1;
}

uint64_t gpulap_core_finished_frames(const gpulap_session *session)
{
    return session->finished_frames;
}

bool gpulap_core_is_frame_mark(const gpulap_session *session, const char *name)
{
    return name && gpulap_text_matches_glob(name, session->frame_mark);
}

const gpulap_site *gpulap_site_of_scope(gpulap_session *session, const gpulap_scope_desc *desc, gpulap_kind kind,
                                        const char *api)
{
    return gpulap_sites_of_scope(&session->sites, desc, (unsigned)kind < GPULAP_KIND_COUNT ? kind : GPULAP_KIND_SCOPE,
                                 api);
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

bool gpulap_session_enter(gpulap_session *session)
{
    atomic_fetch_add(&session->admitted, 1);
    if (atomic_load(&session->is_stopped)) {
        gpulap_session_leave(session);
        return false;
    }
    return true;
}

void gpulap_session_leave(gpulap_session *session)
{
    atomic_fetch_sub(&session->admitted, 1);
}

gpulap_status gpulap_session_request(gpulap_session *session, uint64_t span_count)
{
    atomic_fetch_add(&session->requested, span_count);
    if (atomic_load(&session->backlog_bytes) < session->backlog_limit_bytes) {
        return GPULAP_OK;
    }
    atomic_fetch_add(&session->missing[GPULAP_UNTIMED_BACKLOG], span_count);
    return GPULAP_ERROR_BACKLOG;
}

gpulap_status gpulap_session_admit(gpulap_session *session, uint64_t span_count)
{
    if (!gpulap_session_enter(session)) {
        return GPULAP_ERROR_STOPPED;
    }
    gpulap_status status = gpulap_session_request(session, span_count);
    if (status != GPULAP_OK) {
        gpulap_session_leave(session);
    }
    return status;
}

void gpulap_core_lose(gpulap_session *session, gpulap_timing reason, uint64_t span_count)
{
    if (reason > GPULAP_TIMED && reason < GPULAP_TIMING_COUNT && gpulap_session_enter(session)) {
        atomic_fetch_add(&session->requested, span_count);
        atomic_fetch_add(&session->missing[reason], span_count);
        gpulap_session_leave(session);
    }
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
    gpulap_messages_write(session, messages);
    while (discarded) {
        gpulap_recording *recording = (gpulap_recording *)discarded;
        discarded = discarded->next;
        gpulap_replay_discarded(session, recording);
        gpulap_recording_leave_backlog(recording);
    }
    gpulap_parents_write_finished(session);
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
    if (session->ring) {
        gpulap_ring_turn(session->ring, now_ns);
    }
    session->has_flushed = true;
    session->flushed_ns = now_ns;
    if (session->write_status != GPULAP_OK) {
        gpulap_core_stop(session);
    }
}

bool gpulap_core_pump(gpulap_session *session, int64_t now_ns)
{
    if (session->stream.ended) {
        return false;
    }
    gpulap_choices_notice_pause(session);
    uint64_t open_frame = gpulap_core_current_frame(session);
    gpulap_session_take_messages(session);
    /* A CPU scope around a frame ends just after it, so the frame waits for that, though no longer than the next. */
    uint64_t lane_frame = gpulap_lanes_pump(session, open_frame - 1);
    open_frame = lane_frame < open_frame ? lane_frame : open_frame;
    uint32_t busy_queue_count = 0;
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        busy_queue_count += gpulap_queue_pump(queue, now_ns);
        uint64_t frame = gpulap_queue_waiting_frame(queue);
        open_frame = frame < open_frame ? frame : open_frame;
    }
    session->busy_queue_count = busy_queue_count;
    if (open_frame > session->finished_frames) {
        session->finished_frames = open_frame - 1;
    }
    bool is_saved = session->ring && gpulap_ring_pump(session->ring, now_ns);
    if (is_saved || !session->has_flushed || now_ns - session->flushed_ns >= FLUSH_INTERVAL_NS) {
        flush(session, now_ns, is_saved);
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
        gpulap_core_stop(session);
        for (uint32_t spins = 0; atomic_load(&session->admitted) && spins < MAX_SPINS_AT_END; spins++) {
        }
        if (session->ring) {
            gpulap_ring_end(session->ring, now_ns);
        }
        gpulap_choices_conclude(session, now_ns);
        gpulap_session_take_messages(session);
        for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
            gpulap_queue_abandon(queue);
            gpulap_queue_write_state(queue, now_ns, true);
        }
        gpulap_parents_abandon(session);
        gpulap_lanes_abandon(session);
        gpulap_messages_report_lost(session);
        gpulap_session_update_counts(session);
        session->finished_frames = session->stream.frames;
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
    gpulap_core_stop(session);
    session->on_span = NULL;
    gpulap_session_take_messages(session);
    for (gpulap_queue *queue = session->queues; queue; queue = queue->next) {
        gpulap_queue_close(queue);
    }
    gpulap_writer_destroy(session->writer);
    gpulap_ring_destroy(session->ring);
    for (gpulap_queue *queue = session->queues, *next; queue; queue = next) {
        next = queue->next;
        free(queue);
    }
    for (gpulap_node *node = gpulap_handoff_take(&session->devices), *next; node; node = next) {
        next = node->next;
        gpulap_device_free((gpulap_device *)node);
    }
    gpulap_lanes_free(session);
    gpulap_parents_free(session);
    gpulap_pool_free(&session->marks);
    gpulap_paths_free(&session->paths);
    gpulap_sites_free(&session->sites);
    free(session);
}
