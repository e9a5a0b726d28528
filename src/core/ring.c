#include "core/ring.h"

#include "capture/array.h"
#include "capture/ticks.h"
#include "core/queue.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RING_BYTES = 16 << 20,
    /* The ring is dropped in about this many parts, so it holds up to one such part more than it is asked to. */
    PARTS = 8,
    MAX_KEPT_NOTES = 64,
    MAX_REPORTED_SAVES = 16,
    REASON_BYTES = 384
};

/* A save goes on for a moment, and until the slow frame's work is done, so that the capture shows how it ended. */
static const int64_t least_tail_ns = 50 * 1000 * 1000;
static const int64_t most_tail_ns = 2000 * 1000 * 1000;

typedef struct segment {
    struct segment *newer;
    int64_t start_ns;
    uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t capacity;
} segment;

struct gpulap_ring {
    gpulap_session *session;
    const gpulap_rules *rules;
    bool (*write)(void *user, const void *bytes, size_t size_bytes);
    void *user;
    bool has_failed;
    int64_t now_ns;
    int64_t work_ns; /* when it last took a span */

    segment *oldest;
    segment *newest;
    segment *spare;
    uint64_t held_bytes;
    uint64_t limit_bytes;
    bool starts_segment;
    bool was_cut_short; /* by its size, since the last save */
    gpulap_note *notes[MAX_KEPT_NOTES];
    uint32_t note_count;

    bool is_saving; /* what is written goes straight through */
    int64_t saved_ns;
    uint64_t saved_frame;
    uint64_t save_count;
    uint64_t seen_requests;
    char reason[REASON_BYTES]; /* of the save that is due, or "" */

    bool watches_frames;
    gpulap_mark last_frame;
};

static void pass_on(gpulap_ring *ring, const void *bytes, size_t size_bytes)
{
    ring->has_failed = ring->has_failed || (size_bytes > 0 && !ring->write(ring->user, bytes, size_bytes));
}

static void free_segment(segment *dropped)
{
    if (dropped) {
        free(dropped->bytes);
        free(dropped);
    }
}

static void drop_oldest(gpulap_ring *ring)
{
    segment *dropped = ring->oldest;
    ring->oldest = dropped->newer;
    ring->newest = ring->oldest ? ring->newest : NULL;
    ring->held_bytes -= dropped->capacity;
    free_segment(ring->spare);
    ring->spare = dropped;
}

static void let_through(gpulap_ring *ring)
{
    while (ring->oldest) {
        pass_on(ring, ring->oldest->bytes, ring->oldest->size_bytes);
        drop_oldest(ring);
    }
    ring->is_saving = true;
}

static bool add_segment(gpulap_ring *ring)
{
    segment *added = ring->spare ? ring->spare : calloc(1, sizeof *added);
    if (!added) {
        return false;
    }
    ring->spare = NULL;
    *added = (segment){.start_ns = ring->now_ns, .bytes = added->bytes, .capacity = added->capacity};
    *(ring->newest ? &ring->newest->newer : &ring->oldest) = added;
    ring->newest = added;
    ring->held_bytes += added->capacity;
    return true;
}

static bool hold(gpulap_ring *ring, const void *bytes, size_t size_bytes)
{
    if ((ring->starts_segment || !ring->newest) && !add_segment(ring)) {
        return false;
    }
    segment *last = ring->newest;
    uint32_t old_capacity = last->capacity;
    if (!GPULAP_RESERVE(last->bytes, last->capacity, last->size_bytes + size_bytes)) {
        return false;
    }
    ring->held_bytes += last->capacity - old_capacity;
    memcpy(last->bytes + last->size_bytes, bytes, size_bytes);
    last->size_bytes += (uint32_t)size_bytes;
    if (last->size_bytes > ring->limit_bytes / PARTS) {
        gpulap_writer_cut(ring->session->writer);
    }
    while (ring->oldest != last && ring->held_bytes > ring->limit_bytes) {
        ring->was_cut_short = true;
        drop_oldest(ring);
    }
    return true;
}

static bool take_chunk(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_ring *ring = user;
    /* What a save is due for must not be dropped before the save begins. */
    if (*ring->reason) {
        let_through(ring);
    }
    if (ring->is_saving) {
        pass_on(ring, bytes, size_bytes);
    } else if (size_bytes > 0 && !hold(ring, bytes, size_bytes)) {
        ring->has_failed = true;
    }
    ring->starts_segment = false;
    return !ring->has_failed;
}

static void begin_segment(void *ring)
{
    ((gpulap_ring *)ring)->starts_segment = true;
}

gpulap_ring *gpulap_ring_create(gpulap_session *session, gpulap_writer_desc *writer)
{
    gpulap_ring *ring = calloc(1, sizeof *ring);
    if (!ring) {
        return NULL;
    }
    ring->session = session;
    ring->rules = &session->control->rules;
    ring->write = writer->write;
    ring->user = writer->user;
    ring->limit_bytes = ring->rules->ring_bytes ? ring->rules->ring_bytes : DEFAULT_RING_BYTES;
    ring->seen_requests = session->control->save_requests;
    ring->watches_frames = gpulap_text_is_same_name("frame", ring->rules->trigger);
    /* The first chunk has the file's header, and shows that there was a stream even if it is killed. */
    ring->is_saving = true;
    ring->now_ns = session->stream.start_ns;
    ring->saved_ns = ring->now_ns - most_tail_ns;
    writer->write = take_chunk;
    writer->begin_segment = begin_segment;
    writer->user = ring;
    return ring;
}

void gpulap_ring_destroy(gpulap_ring *ring)
{
    if (!ring) {
        return;
    }
    while (ring->oldest) {
        drop_oldest(ring);
    }
    while (ring->note_count > 0) {
        free(ring->notes[--ring->note_count]);
    }
    free_segment(ring->spare);
    free(ring);
}

/* Triggers */

static void trigger(gpulap_ring *ring, uint64_t frame, const char *name, const char *event, int64_t duration_ns)
{
    ring->saved_frame = frame > ring->saved_frame ? frame : ring->saved_frame;
    if (*ring->reason) {
        return;
    }
    int length = snprintf(ring->reason, sizeof ring->reason, "in frame %" PRIu64 ", when %s%.*s%s %s", frame,
                          name ? "\"" : "", (int)gpulap_text_length_within(name ? name : "it", GPULAP_RULE_NAME_BYTES),
                          name ? name : "it", name ? "\"" : "", event);
    if (duration_ns > 0) {
        /* In whole numbers, which no locale of the program's can change. */
        snprintf(ring->reason + length, sizeof ring->reason - (size_t)length, " %" PRId64 ".%03" PRId64 " ms",
                 duration_ns / 1000000, duration_ns / 1000 % 1000);
    }
    /* The other streams save theirs too. */
    ring->seen_requests = atomic_fetch_add(&ring->session->control->save_requests, 1) + 1;
}

static void meet_trigger(const gpulap_ring *ring)
{
    if (!ring->session->control->has_met_trigger) {
        ring->session->control->has_met_trigger = true;
    }
}

void gpulap_ring_see_span(gpulap_ring *ring, const gpulap_site *site, const gpulap_span *span)
{
    ring->work_ns = ring->now_ns;
    if (site->is_trigger) {
        meet_trigger(ring);
    }
    if (span->timing == GPULAP_UNTIMED_DEVICE_LOST) {
        trigger(ring, span->frame, site->info.name, "was lost with its device", 0);
        return;
    }
    /* A program that does not wait for the GPU shows a slow frame only in its work. */
    bool is_in_frame =
        ring->watches_frames && site->info.kind != GPULAP_KIND_CPU && !(span->flags & GPULAP_FLAG_DERIVED);
    if ((site->is_trigger || is_in_frame) && span->timing == GPULAP_TIMED && !(span->flags & GPULAP_FLAG_IMPLAUSIBLE)) {
        const gpulap_queue_info *queue = span->queue;
        int64_t duration_ns = gpulap_ticks_to_ns(
            gpulap_ticks_between(span->begin_ticks, span->end_ticks, queue->valid_bits), queue->period_ns);
        if (duration_ns > ring->rules->trigger_ns || (site->is_trigger && ring->rules->trigger_ns == 0)) {
            trigger(ring, span->frame, site->info.name, duration_ns > 0 ? "took" : "came", duration_ns);
        }
    }
}

void gpulap_ring_see_mark(gpulap_ring *ring, const gpulap_mark *mark)
{
    if (mark->site) {
        if (ring->rules->trigger_ns == 0 && gpulap_text_matches_glob(mark->site->name, ring->rules->trigger)) {
            trigger(ring, mark->frame, mark->site->name, "came", 0);
        }
        return;
    }
    if (ring->watches_frames) {
        meet_trigger(ring);
    }
    int64_t duration_ns = mark->host_ns - ring->last_frame.host_ns;
    if (ring->watches_frames && ring->last_frame.frame && mark->frame == ring->last_frame.frame + 1 &&
        duration_ns > ring->rules->trigger_ns) {
        trigger(ring, mark->frame, NULL, "took", duration_ns);
    }
    ring->last_frame = *mark;
}

void gpulap_ring_see_interrupt(gpulap_ring *ring)
{
    trigger(ring, gpulap_core_current_frame(ring->session), NULL, "was interrupted", 0);
}

/* Saving */

bool gpulap_ring_keep_note(gpulap_ring *ring, const gpulap_note *note)
{
    const char *texts[] = {note->id, note->message};
    gpulap_note *kept =
        !ring->is_saving && ring->note_count < MAX_KEPT_NOTES ? gpulap_text_allocate(sizeof *kept, texts, 2) : NULL;
    if (kept) {
        *kept = (gpulap_note){.size = sizeof *kept, .id = texts[0], .message = texts[1]};
        ring->notes[ring->note_count++] = kept;
    }
    return kept != NULL;
}

static void write_note(const gpulap_ring *ring, const char *id, const char *message)
{
    gpulap_writer_note(ring->session->writer,
                       &(gpulap_note){.size = sizeof(gpulap_note), .id = id, .message = message});
}

/* `reason` is NULL where there is nothing to tell. */
static void save(gpulap_ring *ring, const char *reason)
{
    let_through(ring);
    ring->saved_ns = ring->now_ns;
    for (uint32_t i = 0; i < ring->note_count; i++) {
        gpulap_writer_note(ring->session->writer, ring->notes[i]);
        free(ring->notes[i]);
    }
    ring->note_count = 0;
    for (gpulap_queue *queue = ring->session->queues; queue; queue = queue->next) {
        queue->has_new_state = true;
    }
    if (ring->was_cut_short) {
        write_note(ring, "ring_too_small",
                   "The ring ran out of memory before it held as much time as was asked; raise --ring-bytes.");
    }
    ring->was_cut_short = false;
    if (reason && ++ring->save_count <= MAX_REPORTED_SAVES) {
        char text[REASON_BYTES + 64];
        snprintf(text, sizeof text, "The ring was saved %s.%s", reason,
                 ring->save_count == MAX_REPORTED_SAVES ? " Later saves are not listed." : "");
        write_note(ring, "ring_saved", text);
    }
}

bool gpulap_ring_pump(gpulap_ring *ring, int64_t now_ns)
{
    ring->now_ns = now_ns;
    uint64_t requests = ring->session->control->save_requests;
    bool is_due = *ring->reason || requests != ring->seen_requests;
    if (is_due) {
        save(ring, *ring->reason ? ring->reason : "on request, or with another stream's");
        *ring->reason = '\0';
        ring->seen_requests = requests;
    }
    return is_due;
}

static bool has_tail_ended(const gpulap_ring *ring)
{
    const gpulap_session *session = ring->session;
    int64_t tail_ns = ring->now_ns - ring->saved_ns;
    bool is_frame_done =
        session->finished_frames >= ring->saved_frame || (session->stream.frames == 0 && !session->busy_queue_count);
    return tail_ns >= most_tail_ns || (tail_ns >= least_tail_ns && is_frame_done);
}

/* Counted back from the latest work, so that a hang, a pause or a window's end keeps what came before it. */
static bool is_old(const gpulap_ring *ring, const segment *held)
{
    int64_t latest_ns = ring->work_ns < ring->newest->start_ns ? ring->work_ns : ring->newest->start_ns;
    return held->newer && latest_ns - held->newer->start_ns >= ring->rules->ring_ns;
}

void gpulap_ring_turn(gpulap_ring *ring, int64_t now_ns)
{
    ring->now_ns = now_ns;
    if (ring->is_saving && !*ring->reason && has_tail_ended(ring)) {
        ring->is_saving = false;
        gpulap_writer_cut(ring->session->writer);
    }
    if (ring->newest && now_ns - ring->newest->start_ns >= ring->rules->ring_ns / PARTS) {
        gpulap_writer_cut(ring->session->writer);
    }
    while (ring->newest && ring->oldest && is_old(ring, ring->oldest)) {
        drop_oldest(ring);
    }
}

void gpulap_ring_end(gpulap_ring *ring, int64_t now_ns)
{
    if (!gpulap_ring_pump(ring, now_ns)) {
        save(ring, NULL);
    }
}
