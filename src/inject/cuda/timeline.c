#include "inject/cuda/timeline.h"

#include "capture/array.h"
#include "core/sites.h"
#include "inject/cuda/ranges.h"
#include "inject/cuda/streams.h"
#include "os/os.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A kernel that is still running holds back all that was launched after it, up to this many items. */
    MAX_WAITING = 256 * 1024,
    /* Work can be done before its call has returned, which is when the call's record is made. */
    CALL_PATIENCE_NS = 1000 * 1000 * 1000,
    ITEMS_BETWEEN_PUMPS = 2048
};

typedef struct call {
    uint32_t correlation;
    uint32_t thread;
    int64_t start_ns;
    int64_t end_ns;
} call;

typedef struct work {
    gpulap_cuda_record record;
    const gpulap_site *site;
    int64_t seen_ns;
    int64_t submit_ns;
    uint32_t thread;
    bool has_call;
} work;

typedef struct records {
    call *calls;
    work *work;
    uint32_t call_count;
    uint32_t call_capacity;
    uint32_t work_count;
    uint32_t work_capacity;
} records;

struct gpulap_cuda_timeline {
    gpulap_recorder *recorder;
    gpulap_session *session;
    gpulap_cuda_streams streams;

    gpulap_mutex lock;
    records added;
    bool is_finished;

    /* The replaying thread's own */
    records waiting;
    gpulap_cuda_event *events;
    uint32_t event_count;
    uint32_t event_capacity;
    gpulap_cuda_ranges ranges;
    gpulap_cuda_progress progress;
    int64_t replayed_ns;
    uint32_t unpumped_count;
    bool has_noted_late_work;
    bool has_noted_missing_call;
};

gpulap_cuda_timeline *gpulap_cuda_timeline_create(gpulap_recorder *recorder, const gpulap_cuda_driver *driver)
{
    gpulap_cuda_timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline) {
        timeline->recorder = recorder;
        timeline->session = gpulap_recorder_session(recorder);
        timeline->ranges.session = timeline->session;
        timeline->streams.session = timeline->session;
        timeline->streams.driver = driver;
        gpulap_mutex_init(&timeline->lock);
    }
    return timeline;
}

static void add_call(records *list, const call *added)
{
    if (GPULAP_RESERVE(list->calls, list->call_capacity, (size_t)list->call_count + 1)) {
        list->calls[list->call_count++] = *added;
    }
}

static void add_work(gpulap_cuda_timeline *timeline, records *list, const work *added)
{
    if (list->work_count >= 4 * MAX_WAITING) {
        gpulap_core_lose(timeline->session, GPULAP_UNTIMED_BACKLOG, 1);
    } else if (GPULAP_RESERVE(list->work, list->work_capacity, (size_t)list->work_count + 1)) {
        list->work[list->work_count++] = *added;
    } else {
        gpulap_core_lose(timeline->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    }
}

void gpulap_cuda_timeline_add(gpulap_cuda_timeline *timeline, const gpulap_cuda_record *record)
{
    gpulap_mutex_lock(&timeline->lock);
    if (!timeline->is_finished && record->type != GPULAP_CUDA_CALL) {
        work added = {.record = *record, .site = gpulap_cuda_streams_site(&timeline->streams, record)};
        add_work(timeline, &timeline->added, &added);
    } else if (!timeline->is_finished && record->timing == GPULAP_TIMED) {
        add_call(&timeline->added,
                 &(call){record->correlation, record->thread, (int64_t)record->start_ns, (int64_t)record->end_ns});
    }
    gpulap_mutex_unlock(&timeline->lock);
}

static void add_event(void *user, const gpulap_nvtx_event *event, const char *name)
{
    gpulap_cuda_timeline *timeline = user;
    if (GPULAP_RESERVE(timeline->events, timeline->event_capacity, (size_t)timeline->event_count + 1)) {
        timeline->events[timeline->event_count++] = gpulap_cuda_event_of(timeline->session, event, name);
    } else if (timeline->event_count > 0) {
        timeline->events[timeline->event_count - 1].nvtx.type = GPULAP_NVTX_GAP;
    }
}

static void gather(gpulap_cuda_timeline *timeline, bool is_last)
{
    records *added = &timeline->added;
    gpulap_mutex_lock(&timeline->lock);
    int64_t now_ns = gpulap_os_now_ns();
    for (uint32_t i = 0; i < added->call_count; i++) {
        add_call(&timeline->waiting, &added->calls[i]);
    }
    for (uint32_t i = 0; i < added->work_count; i++) {
        added->work[i].seen_ns = now_ns;
        timeline->progress.frames.names_work |= added->work[i].site->is_frame_mark;
        timeline->progress.marks.names_work |= added->work[i].site->is_after;
        add_work(timeline, &timeline->waiting, &added->work[i]);
    }
    added->call_count = 0;
    added->work_count = 0;
    timeline->is_finished = is_last;
    gpulap_mutex_unlock(&timeline->lock);
    gpulap_nvtx_take(add_event, timeline);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_calls(const void *first, const void *second)
{
    return COMPARE(((const call *)first)->correlation, ((const call *)second)->correlation);
}

static int compare_work(const void *first, const void *second)
{
    const work *a = first;
    const work *b = second;
    return a->submit_ns != b->submit_ns ? COMPARE(a->submit_ns, b->submit_ns)
                                        : COMPARE(a->record.start_ns, b->record.start_ns);
}

/* Gives each piece of work its submit time, and sorts by that. Then forgets the calls that can have no more work. */
static void join(records *waiting, int64_t delivered_ns)
{
    if (waiting->call_count > 0) {
        qsort(waiting->calls, waiting->call_count, sizeof(call), compare_calls);
    }
    for (uint32_t i = 0; i < waiting->work_count; i++) {
        work *each = &waiting->work[i];
        const call *launch = each->has_call || waiting->call_count == 0
                                 ? NULL
                                 : bsearch(&(call){.correlation = each->record.correlation}, waiting->calls,
                                           waiting->call_count, sizeof(call), compare_calls);
        if (launch) {
            each->has_call = true;
            each->submit_ns = launch->start_ns;
            each->thread = launch->thread;
        } else if (!each->has_call) {
            each->submit_ns = each->record.timing == GPULAP_TIMED ? (int64_t)each->record.start_ns : each->seen_ns;
        }
    }
    if (waiting->work_count > 0) {
        qsort(waiting->work, waiting->work_count, sizeof(work), compare_work);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waiting->call_count; i++) {
        if (waiting->calls[i].end_ns >= delivered_ns) {
            waiting->calls[kept++] = waiting->calls[i];
        }
    }
    waiting->call_count = kept;
}

static void note_once(gpulap_cuda_timeline *timeline, bool *has_noted, const char *id, const char *message)
{
    if (!*has_noted) {
        *has_noted = true;
        gpulap_core_note(timeline->session, id, message);
    }
}

static void keep_backlog_short(gpulap_cuda_timeline *timeline)
{
    if (++timeline->unpumped_count == ITEMS_BETWEEN_PUMPS) {
        timeline->unpumped_count = 0;
        gpulap_recorder_pump(timeline->recorder);
    }
}

/* Returns the index of the first event that is left. */
static uint32_t replay_events(gpulap_cuda_timeline *timeline, uint32_t next, int64_t before_ns)
{
    for (; next < timeline->event_count && timeline->events[next].nvtx.time_ns < before_ns; next++) {
        const gpulap_site *site = timeline->events[next].site;
        timeline->progress.frames.replayed += site && site->is_frame_mark;
        timeline->progress.marks.replayed += site && site->is_after;
        gpulap_cuda_ranges_apply(&timeline->ranges, &timeline->events[next]);
        keep_backlog_short(timeline);
    }
    return next;
}

static void replay_work(gpulap_cuda_timeline *timeline, const work *each)
{
    gpulap_cuda_progress *progress = &timeline->progress;
    progress->first_launch_ns = progress->launch_count ? progress->first_launch_ns : each->submit_ns;
    /* All of a graph's work has one submit time. */
    progress->launch_count += each->submit_ns != progress->last_launch_ns;
    progress->last_launch_ns = each->submit_ns;

    gpulap_parent parent = gpulap_no_parent();
    if (each->has_call) {
        parent = gpulap_cuda_ranges_parent(&timeline->ranges, each->thread, each->submit_ns);
    } else {
        note_once(timeline, &timeline->has_noted_missing_call, "unknown_launch",
                  "CUPTI named no call for some CUDA work. That work is in no NVTX range, and its start stands in for "
                  "its submit time.");
    }
    gpulap_cuda_streams_submit(&timeline->streams, &each->record, each->site, parent,
                               gpulap_cuda_ranges_frame(&timeline->ranges, each->submit_ns), each->submit_ns,
                               each->seen_ns);
    keep_backlog_short(timeline);
}

static void replay(gpulap_cuda_timeline *timeline, int64_t before_ns)
{
    records *waiting = &timeline->waiting;
    join(waiting, before_ns);
    uint32_t next_event = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waiting->work_count; i++) {
        const work *each = &waiting->work[i];
        if (each->has_call ? each->submit_ns < before_ns : each->seen_ns < before_ns - CALL_PATIENCE_NS) {
            next_event = replay_events(timeline, next_event, each->submit_ns < before_ns ? each->submit_ns : before_ns);
            replay_work(timeline, each);
        } else {
            waiting->work[kept++] = *each;
        }
    }
    waiting->work_count = kept;
    next_event = replay_events(timeline, next_event, before_ns);
    if (next_event > 0) {
        timeline->event_count -= next_event;
        memmove(timeline->events, timeline->events + next_event, timeline->event_count * sizeof *timeline->events);
    }
    timeline->replayed_ns = before_ns;
}

void gpulap_cuda_timeline_replay(gpulap_cuda_timeline *timeline, int64_t delivered_ns)
{
    int64_t now_ns = gpulap_os_now_ns();
    gather(timeline, false);
    if (delivered_ns > timeline->replayed_ns) {
        replay(timeline, delivered_ns);
    }
    if (timeline->waiting.work_count + timeline->waiting.call_count + timeline->event_count > MAX_WAITING) {
        note_once(timeline, &timeline->has_noted_late_work, "late_work",
                  "Some CUDA work was still running after very many later launches. It is timed, but the NVTX ranges "
                  "around it may be written without it.");
        replay(timeline, now_ns);
    }
}

void gpulap_cuda_timeline_finish(gpulap_cuda_timeline *timeline)
{
    gather(timeline, true);
    replay(timeline, INT64_MAX);
    gpulap_cuda_ranges_end_all(&timeline->ranges);
    gpulap_recorder_pump(timeline->recorder);
}

static void count_pending(gpulap_cuda_progress *progress, const gpulap_site *site)
{
    progress->frames.pending += site && site->is_frame_mark;
    progress->marks.pending += site && site->is_after;
}

gpulap_cuda_progress gpulap_cuda_timeline_progress(gpulap_cuda_timeline *timeline)
{
    gpulap_nvtx_take(add_event, timeline);
    gpulap_cuda_progress progress = timeline->progress;
    for (uint32_t i = 0; i < timeline->ranges.open_count; i++) {
        count_pending(&progress, gpulap_cuda_ranges_site(&timeline->ranges, i));
    }
    for (uint32_t i = 0; i < timeline->event_count; i++) {
        count_pending(&progress, timeline->events[i].site);
    }
    return progress;
}
