#include "core/messages.h"

#include "capture/format.h"
#include "core/choices.h"
#include "core/ring.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMPLAINTS_IN_A_CAPTURE = 8
};

/* The bits of a session's `lost_notes`. */
enum {
    LOST_LOSS = 1,
    LOST_OTHER = 2
};

/* A mark, from the session's pool, or a note, from the heap. */
typedef struct message {
    gpulap_pooled pooled;
    gpulap_mark mark;
    gpulap_note note;
} message;

void gpulap_messages_init(gpulap_session *session)
{
    session->marks.item_bytes = sizeof(message);
}

static void post(gpulap_session *session, message *posted)
{
    atomic_fetch_add(&session->backlog_bytes, sizeof *posted);
    gpulap_handoff_put(&session->messages, &posted->pooled.node);
}

void gpulap_messages_post_mark(gpulap_session *session, const gpulap_site *site, uint64_t frame, int64_t now_ns)
{
    message *posted = gpulap_pool_take(&session->marks);
    if (!posted) {
        atomic_fetch_add(&session->lost_marks, 1);
        return;
    }
    posted->mark = (gpulap_mark){
        .size = sizeof posted->mark,
        .site = site ? &site->info : NULL,
        .frame = frame,
        .host_ns = gpulap_whole_microseconds(now_ns),
    };
    post(session, posted);
}

void gpulap_messages_post_own_mark(gpulap_session *session, const char *name, int64_t now_ns)
{
    gpulap_site_desc desc = GPULAP_SITE_DESC(.kind = GPULAP_KIND_CPU, .api = GPULAP_OWN_API, .name = name);
    gpulap_messages_post_mark(session, gpulap_sites_intern(&session->sites, &desc), gpulap_core_current_frame(session),
                              now_ns);
}

void gpulap_messages_end_frame(gpulap_session *session)
{
    if (!gpulap_session_enter(session)) {
        return;
    }
    uint64_t frame = atomic_fetch_add(&session->frames, 1) + 1;
    if (gpulap_choices_frame(session)) {
        gpulap_messages_post_mark(session, NULL, frame, session->choice_ns);
    } else if (gpulap_choices_are_open(session) && !*session->control->rules.kernel) {
        gpulap_messages_post_own_mark(session, GPULAP_MARK_FRAME_BEGINS, session->choice_ns);
    }
    if (session->guest_of) {
        gpulap_control_lock(session->guest_of);
        gpulap_control_frame(session->guest_of, session->stream.id, session->choice_ns);
        gpulap_control_unlock(session->guest_of);
    }
    if (frame == session->frame_limit) {
        gpulap_core_stop(session);
    }
    gpulap_session_leave(session);
}

void gpulap_core_frame(gpulap_session *session, int64_t now_ns)
{
    if (gpulap_core_is_recording(session)) {
        gpulap_choices_begin(session, now_ns);
        gpulap_messages_end_frame(session);
        gpulap_choices_end(session, false);
    }
}

void gpulap_core_present(gpulap_session *session, int64_t now_ns)
{
    if (!*session->frame_mark) {
        gpulap_core_frame(session, now_ns);
    }
}

void gpulap_core_mark(gpulap_session *session, const gpulap_site *site, uint64_t frame, int64_t now_ns)
{
    if (!gpulap_session_enter(session)) {
        return;
    }
    if (session->guest_of) {
        gpulap_control_lock(session->guest_of);
        gpulap_control_mark(session->guest_of, site->info.name, now_ns);
        gpulap_control_unlock(session->guest_of);
    }
    gpulap_choices_begin(session, now_ns);
    if (gpulap_choices_mark(session, site)) {
        gpulap_messages_post_mark(session, site, frame ? frame : gpulap_core_current_frame(session), now_ns);
    }
    if (site->is_frame_mark) {
        gpulap_messages_end_frame(session);
    }
    gpulap_choices_end(session, false);
    gpulap_session_leave(session);
}

void gpulap_core_note(gpulap_session *session, const char *id, const char *message_text)
{
    const char *texts[] = {id, message_text};
    message *posted = gpulap_text_allocate(sizeof *posted, texts, 2);
    /* Also after a stop, since the work that is still being drained may need one. */
    if (!posted || atomic_load(&session->backlog_bytes) >= 2 * session->backlog_limit_bytes) {
        free(posted);
        atomic_fetch_or(&session->lost_notes, strcmp(id, GPULAP_NOTE_UNCOUNTED_LOSS) == 0 ? LOST_LOSS : LOST_OTHER);
        return;
    }
    posted->note = (gpulap_note){.size = sizeof posted->note, .id = texts[0], .message = texts[1]};
    post(session, posted);
}

gpulap_status gpulap_core_complain(gpulap_session *session, gpulap_status status, const char *name, const char *problem)
{
    /* A stop cuts through whatever the program is doing, and that is not its fault. */
    if (!gpulap_core_is_recording(session)) {
        return GPULAP_OK;
    }
    char text[3 * GPULAP_MAX_NAME_BYTES];
    snprintf(text, sizeof text, "scope \"%.*s\" %s", (int)gpulap_text_length(name), name ? name : "", problem);
    if (atomic_load(&session->complaints) < MAX_COMPLAINTS_IN_A_CAPTURE) {
        atomic_fetch_add(&session->complaints, 1);
        gpulap_core_note(session, "misuse", text);
    }
    if (session->on_error) {
        session->on_error(session->user, status, text);
    }
    return status;
}

void gpulap_messages_write_mark(gpulap_session *session, const gpulap_mark *mark)
{
    if (session->ring) {
        gpulap_ring_see_mark(session->ring, mark);
    }
    gpulap_writer_mark(session->writer, mark);
}

void gpulap_messages_write(gpulap_session *session, gpulap_node *messages)
{
    while (messages) {
        message *taken = (message *)messages;
        messages = messages->next;
        atomic_fetch_sub(&session->backlog_bytes, sizeof *taken);
        if (taken->note.size) {
            if (!session->ring || !gpulap_ring_keep_note(session->ring, &taken->note)) {
                gpulap_writer_note(session->writer, &taken->note);
            }
            free(taken);
        } else {
            gpulap_messages_write_mark(session, &taken->mark);
            gpulap_pool_give_back(&session->marks, &taken->pooled);
        }
    }
}

static void write_note(gpulap_session *session, const char *id, const char *text)
{
    gpulap_writer_note(session->writer, &(gpulap_note){.size = sizeof(gpulap_note), .id = id, .message = text});
}

void gpulap_messages_report_lost(gpulap_session *session)
{
    unsigned lost_notes = atomic_exchange(&session->lost_notes, 0);
    if (lost_notes & LOST_LOSS) {
        write_note(session, GPULAP_NOTE_UNCOUNTED_LOSS,
                   "Some work went uncounted, and there was no memory for the note that said which.");
    }
    if (lost_notes & LOST_OTHER) {
        write_note(session, "lost_notes", "Some of the recording's notes were lost for lack of memory.");
    }
    uint64_t count = atomic_exchange(&session->lost_marks, 0);
    if (count > 0) {
        char text[128];
        snprintf(text, sizeof text, "%" PRIu64 " marks or frame ends came faster than they could be written.", count);
        write_note(session, "lost_marks", text);
    }
}
