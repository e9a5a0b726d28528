#include "cli/report/relay.h"

#include "os/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_EVENTS 2048
#define BATCHES 8
#define WAIT_NS 1000000000
#define KEPT_WORKLOADS 16384
#define SPANS_AHEAD 8
#define CACHE_LINE_BYTES 64

/* Copies, since the reader reuses the memory of what it hands out. */
typedef struct batch {
    uint32_t event_count;
    uint32_t mark_count;
    uint32_t workload_count;
    uint32_t member_count;
    gpulap_span spans[BATCH_EVENTS]; /* one without a path stands for the next mark */
    gpulap_mark marks[BATCH_EVENTS];
    gpulap_workload workloads[BATCH_EVENTS];
    gpulap_member members[2 * BATCH_EVENTS + GPULAP_MAX_MEMBERS];
} batch;

typedef struct relay {
    gpulap_analysis *analysis;
    gpulap_thread thread;
    bool has_thread;
    uint64_t drained;   /* `filled`, when the reader last waited for all */
    gpulap_mutex mutex; /* guards the next four */
    uint64_t filled;
    uint64_t emptied;
    bool has_ended;
    bool has_failed;
    gpulap_condition changed;
    batch batches[BATCHES];
    /* The first of each path. Most spans repeat it, and what is not copied again need not pass between cores. */
    bool has_workload[KEPT_WORKLOADS];
    gpulap_workload workloads[KEPT_WORKLOADS];
} relay;

static bool analyse_batch(gpulap_analysis *analysis, const batch *full)
{
    const gpulap_mark *mark = full->marks;
    const gpulap_span *end = &full->spans[full->event_count];
    for (const gpulap_span *span = full->spans; span != end; span++) {
        /* They are in the cache of the reader's core. */
        for (size_t offset = 0; end - span > SPANS_AHEAD && offset < sizeof *span; offset += CACHE_LINE_BYTES) {
            __builtin_prefetch((const char *)(span + SPANS_AHEAD) + offset);
        }
        const gpulap_event event = {.span = span->path ? span : NULL, .mark = span->path ? NULL : mark++};
        if (!gpulap_analysis_add(analysis, &event)) {
            return false;
        }
    }
    return true;
}

static void *analyse_batches(void *argument)
{
    relay *shared = argument;
    gpulap_mutex_lock(&shared->mutex);
    while (!shared->has_failed && (shared->emptied != shared->filled || !shared->has_ended)) {
        if (shared->emptied == shared->filled) {
            gpulap_condition_wait(&shared->changed, &shared->mutex, WAIT_NS);
            continue;
        }
        const batch *full = &shared->batches[shared->emptied % BATCHES];
        gpulap_mutex_unlock(&shared->mutex);
        bool has_memory = analyse_batch(shared->analysis, full);
        gpulap_mutex_lock(&shared->mutex);
        shared->has_failed = !has_memory;
        /* Waking the reader costs more than a few batches are worth. */
        if (shared->filled - ++shared->emptied <= BATCHES / 2 || !has_memory) {
            gpulap_condition_wake_all(&shared->changed);
        }
    }
    gpulap_mutex_unlock(&shared->mutex);
    return NULL;
}

/* Hands the batch over, and returns an empty one: once all are analysed, if it `drains`. NULL without memory. */
static batch *pass_on(relay *shared, batch *full, bool drains)
{
    if (!shared->has_thread && !drains) {
        shared->has_thread = gpulap_thread_start(&shared->thread, analyse_batches, shared);
    }
    batch *next = full;
    if (shared->has_thread) {
        gpulap_mutex_lock(&shared->mutex);
        shared->filled++;
        gpulap_condition_wake_all(&shared->changed);
        while (!shared->has_failed && shared->filled - shared->emptied >= (drains ? 1 : BATCHES)) {
            gpulap_condition_wait(&shared->changed, &shared->mutex, WAIT_NS);
        }
        next = shared->has_failed ? NULL : &shared->batches[shared->filled % BATCHES];
        gpulap_mutex_unlock(&shared->mutex);
    } else if (!analyse_batch(shared->analysis, full)) {
        next = NULL;
    }
    if (next) {
        next->event_count = next->mark_count = next->workload_count = next->member_count = 0;
    }
    return next;
}

static const gpulap_workload *copy_workload(relay *shared, batch *open, const gpulap_span *span)
{
    uint32_t index = span->path->index % KEPT_WORKLOADS;
    gpulap_workload *copy = &shared->workloads[index];
    if (shared->has_workload[index]) {
        if (memcmp(copy, span->workload, sizeof *copy) == 0) {
            return copy;
        }
        copy = &open->workloads[open->workload_count++];
    }
    shared->has_workload[index] = true;
    *copy = *span->workload;
    return copy;
}

static void copy_event(relay *shared, batch *open, const gpulap_event *event)
{
    gpulap_span *copy = &open->spans[open->event_count++];
    if (event->mark) {
        copy->path = NULL;
        open->marks[open->mark_count++] = *event->mark;
        return;
    }
    const gpulap_span *span = event->span;
    *copy = *span;
    copy->workload = copy_workload(shared, open, span);
    if (span->member_count) {
        copy->members =
            memcpy(&open->members[open->member_count], span->members, span->member_count * sizeof *span->members);
        open->member_count += span->member_count;
    }
}

/* NULL without memory. */
static batch *take_event(relay *shared, batch *open, const gpulap_event *event)
{
    if (gpulap_analysis_can_wait(event)) {
        copy_event(shared, open, event);
        bool is_full = open->event_count == BATCH_EVENTS || open->member_count > 2 * BATCH_EVENTS;
        return is_full ? pass_on(shared, open, false) : open;
    }
    /* An empty batch may still have others ahead of it. */
    open = open->event_count || shared->filled != shared->drained ? pass_on(shared, open, true) : open;
    shared->drained = shared->filled;
    return open && gpulap_analysis_add(shared->analysis, event) ? open : NULL;
}

gpulap_status gpulap_cli_relay(gpulap_analysis *analysis, gpulap_reader *reader)
{
    relay *shared = calloc(1, sizeof *shared);
    if (!shared) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    shared->analysis = analysis;
    gpulap_mutex_init(&shared->mutex);
    gpulap_condition_init(&shared->changed);
    batch *open = shared->batches;
    const gpulap_event *event = NULL;
    gpulap_status status = GPULAP_OK;
    while (open && (status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        open = take_event(shared, open, event);
    }
    int read_error = errno;
    open = open ? pass_on(shared, open, true) : NULL;
    if (shared->has_thread) {
        gpulap_mutex_lock(&shared->mutex);
        shared->has_ended = true;
        gpulap_condition_wake_all(&shared->changed);
        gpulap_mutex_unlock(&shared->mutex);
        gpulap_thread_join(shared->thread);
    }
    status = !open ? GPULAP_ERROR_OUT_OF_MEMORY : status == GPULAP_END ? GPULAP_OK : status;
    gpulap_condition_destroy(&shared->changed);
    gpulap_mutex_destroy(&shared->mutex);
    free(shared);
    errno = read_error;
    return status;
}
