#include "analysis/verify.h"

#include "analysis/units.h"
#include "capture/array.h"
#include "capture/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The children that wait for one parent. */
typedef struct waiting {
    const gpulap_path_info *path; /* of the latest */
    uint64_t count;
} waiting;

typedef struct stream_record {
    uint64_t timed;
    uint64_t untimed;
    uint64_t misplaced; /* linked to a span that is not around them */
    uint64_t disordered;
    uint64_t exempt; /* from the order of times, by their flags */
    bool has_uncounted_loss;
    uint64_t gaps;
    waiting *links;
    uint32_t link_capacity;
} stream_record;

typedef struct verifier {
    gpulap_text *out;
    const gpulap_capture_info *capture;
    stream_record *streams;
    uint32_t stream_capacity;
    uint32_t fault_count;
} verifier;

static bool follow_links(stream_record *stream, const gpulap_span *span)
{
    if (span->link < stream->link_capacity && stream->links[span->link].count) {
        /* Sites, not paths: a label that outlives the one around it ends under a shorter path than it began. */
        const gpulap_path_info *named_parent = stream->links[span->link].path->parent;
        stream->misplaced += !named_parent || named_parent->site != span->path->site;
        stream->links[span->link].count = 0;
    }
    if (span->parent_link) {
        if (!GPULAP_RESERVE(stream->links, stream->link_capacity, (size_t)span->parent_link + 1)) {
            return false;
        }
        stream->links[span->parent_link].path = span->path;
        stream->links[span->parent_link].count++;
    }
    return true;
}

static bool add_span(stream_record *stream, const gpulap_span *span)
{
    /* Those that wait have lost their parents to the ring. */
    for (uint32_t link = 0; span->stream->gaps != stream->gaps && link < stream->link_capacity; link++) {
        stream->links[link].count = 0;
    }
    stream->gaps = span->stream->gaps;
    if (span->timing != GPULAP_TIMED) {
        stream->untimed++;
        return follow_links(stream, span);
    }
    stream->timed++;
    if (span->flags & (GPULAP_FLAG_CLOCK_UNALIGNED | GPULAP_FLAG_IMPLAUSIBLE) ||
        (span->queue && span->queue->wrong_clock_rate != 0)) {
        stream->exempt++;
    } else {
        stream->disordered += span->submit_ns > span->start_ns || span->start_ns > span->end_ns;
    }
    return follow_links(stream, span);
}

static bool add_event(verifier *check, const gpulap_event *event)
{
    const gpulap_stream_info *info = event->span ? event->span->stream : event->note ? event->note->stream : NULL;
    if (!info) {
        return true;
    }
    if (!GPULAP_RESERVE(check->streams, check->stream_capacity, (size_t)info->index + 1)) {
        return false;
    }
    if (event->span) {
        return add_span(&check->streams[info->index], event->span);
    }
    check->streams[info->index].has_uncounted_loss |= strcmp(event->note->id, GPULAP_NOTE_UNCOUNTED_LOSS) == 0;
    return true;
}

/* Starts a line about a fault, in one stream if that is not NULL. */
static gpulap_text *fault(verifier *check, const char *topic, const gpulap_stream_info *stream)
{
    check->fault_count++;
    gpulap_text_printf(check->out, "FAILED  %-10s", topic);
    if (stream) {
        gpulap_text_add_escaped(check->out, stream->program);
        gpulap_text_printf(check->out, "[%" PRIu32 "] (", stream->process_id);
        gpulap_text_add_escaped(check->out, stream->producer);
        gpulap_text_add(check->out, "): ");
    }
    return check->out;
}

static gpulap_text *success(verifier *check, const char *topic)
{
    gpulap_text_printf(check->out, "ok      %-10s", topic);
    return check->out;
}

static void judge_chunks(verifier *check)
{
    const gpulap_capture_info *capture = check->capture;
    if (capture->damaged_chunks) {
        gpulap_text_printf(fault(check, "chunks", NULL), "the file is damaged: %s could not be read\n",
                           gpulap_word_counted(capture->damaged_chunks, "chunk").text);
    }
    if (capture->truncated) {
        gpulap_text_add(fault(check, "chunks", NULL), "the file is truncated: it ends inside a chunk\n");
    }
    if (!capture->damaged_chunks && !capture->truncated) {
        gpulap_text_printf(success(check, "chunks"), "%s in %s, every checksum right\n",
                           gpulap_word_counted(capture->chunks, "chunk").text,
                           gpulap_word_bytes((double)capture->bytes).text);
    }
}

static void judge_endings(verifier *check)
{
    uint32_t faults_before = check->fault_count;
    for (uint32_t i = 0; i < check->capture->stream_count; i++) {
        if (!check->capture->streams[i]->ended) {
            gpulap_text_add(fault(check, "streams", check->capture->streams[i]), "incomplete: it never ended\n");
        }
    }
    if (!check->capture->stream_count) {
        gpulap_text_add(fault(check, "streams", NULL), "incomplete: there is none\n");
    }
    if (check->fault_count == faults_before) {
        gpulap_text_printf(success(check, "streams"), "%s, all ended\n",
                           gpulap_word_counted(check->capture->stream_count, "stream").text);
    }
}

static void add_balance(gpulap_text *out, uint64_t requested, uint64_t timed, uint64_t untimed)
{
    gpulap_text_printf(out, "%s requested %s %s timed + %s untimed\n", gpulap_word_count(requested).text,
                       requested == timed + untimed ? "=" : "is not", gpulap_word_count(timed).text,
                       gpulap_word_count(untimed).text);
}

static void judge_balance(verifier *check)
{
    uint32_t faults_before = check->fault_count;
    stream_record total = {0};
    for (uint32_t i = 0; i < check->capture->stream_count; i++) {
        const gpulap_stream_info *info = check->capture->streams[i];
        uint64_t untimed = check->streams[i].untimed;
        for (unsigned reason = 1; reason < GPULAP_TIMING_CAPACITY; reason++) {
            untimed += info->missing[reason];
        }
        if (info->requested != check->streams[i].timed + untimed) {
            add_balance(fault(check, "spans", info), info->requested, check->streams[i].timed, untimed);
        }
        if (check->streams[i].has_uncounted_loss) {
            gpulap_text_add(fault(check, "spans", info), "its losses are unknown: some could not be counted\n");
        }
        total.timed += check->streams[i].timed;
        total.untimed += untimed;
    }
    if (check->fault_count == faults_before) {
        add_balance(success(check, "spans"), total.timed + total.untimed, total.timed, total.untimed);
    }
}

static void judge_links(verifier *check)
{
    uint32_t faults_before = check->fault_count;
    uint64_t excused = 0;
    for (uint32_t i = 0; i < check->capture->stream_count; i++) {
        const gpulap_stream_info *info = check->capture->streams[i];
        uint64_t broken = check->streams[i].misplaced;
        for (uint32_t link = 0; link < check->streams[i].link_capacity && !info->is_ring; link++) {
            broken += check->streams[i].links[link].count;
        }
        /* A parent may be among the spans that the stream says it lost. */
        bool has_losses = !info->ended || info->names_dropped || check->streams[i].has_uncounted_loss;
        for (unsigned reason = 1; reason < GPULAP_TIMING_CAPACITY; reason++) {
            has_losses |= info->missing[reason] != 0;
        }
        if (has_losses) {
            excused += broken;
        } else if (broken) {
            gpulap_text_printf(fault(check, "links", info), "a missing or wrong parent for %s\n",
                               gpulap_word_counted(broken, "span").text);
        }
    }
    if (check->fault_count == faults_before) {
        gpulap_text_add(success(check, "links"), "every child has its parent");
        if (excused) {
            gpulap_text_printf(check->out, ", except %s in streams with losses", gpulap_word_count(excused).text);
        }
        gpulap_text_add(check->out, "\n");
    }
}

static void judge_order(verifier *check)
{
    uint32_t faults_before = check->fault_count;
    uint64_t exempt = 0;
    for (uint32_t i = 0; i < check->capture->stream_count; i++) {
        exempt += check->streams[i].exempt;
        if (check->streams[i].disordered) {
            gpulap_text_printf(fault(check, "times", check->capture->streams[i]),
                               "submit <= start <= end does not hold for %s\n",
                               gpulap_word_counted(check->streams[i].disordered, "span").text);
        }
    }
    if (check->fault_count == faults_before) {
        gpulap_text_add(success(check, "times"), "submit <= start <= end");
        if (exempt) {
            gpulap_text_printf(check->out, ", leaving out %s flagged clock_unaligned or implausible",
                               gpulap_word_count(exempt).text);
        }
        gpulap_text_add(check->out, "\n");
    }
}

static gpulap_status read_spans(verifier *check, gpulap_reader *reader)
{
    const gpulap_event *event = NULL;
    gpulap_status status = gpulap_reader_next(reader, &event);
    for (; status == GPULAP_OK; status = gpulap_reader_next(reader, &event)) {
        if (!add_event(check, event)) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
    if (status != GPULAP_END) {
        return status;
    }
    check->capture = gpulap_reader_capture(reader);
    return GPULAP_RESERVE(check->streams, check->stream_capacity, (size_t)check->capture->stream_count + 1)
               ? GPULAP_OK
               : GPULAP_ERROR_OUT_OF_MEMORY;
}

gpulap_status gpulap_verify(gpulap_reader *reader, gpulap_text *out, bool *is_sound)
{
    verifier check = {.out = out};
    gpulap_status status = read_spans(&check, reader);
    if (status == GPULAP_OK) {
        judge_chunks(&check);
        judge_endings(&check);
        judge_balance(&check);
        judge_links(&check);
        judge_order(&check);
    }
    *is_sound = status == GPULAP_OK && !check.fault_count;
    for (uint32_t i = 0; i < check.stream_capacity; i++) {
        free(check.streams[i].links);
    }
    free(check.streams);
    return out->failed ? GPULAP_ERROR_OUT_OF_MEMORY : status;
}
