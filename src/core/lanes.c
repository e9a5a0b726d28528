#include "core/lanes.h"

#include "core/choices.h"
#include "core/prefetch.h"
#include "core/scope_stack.h"
#include "core/scopes.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    PAGE_EVENTS = 256
};

static const char host_api[] = "cpu";

typedef struct event {
    const gpulap_site *site; /* NULL for an end */
    int64_t host_ns;         /* 0 for an end that never came */
    uint64_t frame;          /* 0 outside the window */
    gpulap_user_amounts amounts;
} event;

typedef struct page {
    gpulap_node node; /* in the lane's spares */
    _Atomic(struct page *) next;
    atomic_uint count;
    event events[PAGE_EVENTS];
} page;

struct gpulap_lane {
    gpulap_node node; /* in the session's new lanes */
    gpulap_session *session;
    gpulap_handoff read_pages;

    /* The thread's */
    gpulap_scope_stack stack;
    gpulap_node *spare_pages;
    page *writing;
    uint32_t written_count;

    /* Pump only */
    gpulap_scopes scopes;
    gpulap_queue_info info;
    gpulap_lane *next;
    page *reading;
    uint32_t read_count;
};

gpulap_lane *gpulap_lane_create(gpulap_session *session, const char *name)
{
    gpulap_lane *lane = gpulap_text_allocate(sizeof *lane, &name, 1);
    page *first = calloc(1, sizeof *first);
    if (!lane || !first) {
        free(lane);
        free(first);
        return NULL;
    }
    lane->session = session;
    lane->writing = first;
    lane->reading = first;
    lane->info = (gpulap_queue_info){
        .size = sizeof lane->info,
        .index = atomic_fetch_add(&session->queue_count, 1),
        .device = &session->host,
        .name = name,
        .period_ns = 1,
        .valid_bits = 64,
        .calibration = {.source = GPULAP_CLOCK_CALIBRATED},
        .resolution_ticks = 1,
        .stamp_cost_ns = -1,
    };
    lane->scopes.session = session;
    lane->scopes.queue = &lane->info;
    gpulap_handoff_put(&session->new_lanes, &lane->node);
    return lane;
}

/* The thread's side */

static gpulap_timing turn_page(gpulap_lane *lane)
{
    gpulap_session *session = lane->session;
    if (atomic_load(&session->backlog_bytes) >= session->backlog_limit_bytes) {
        return GPULAP_UNTIMED_BACKLOG;
    }
    if (!lane->spare_pages) {
        lane->spare_pages = gpulap_handoff_take(&lane->read_pages);
    }
    page *fresh = lane->spare_pages ? (page *)lane->spare_pages : calloc(1, sizeof *fresh);
    if (!fresh) {
        return GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    lane->spare_pages = fresh->node.next;
    atomic_store(&fresh->next, NULL);
    atomic_store(&fresh->count, 0);
    atomic_fetch_add(&session->backlog_bytes, sizeof *fresh);
    atomic_store(&lane->writing->next, fresh);
    lane->writing = fresh;
    lane->written_count = 0;
    return GPULAP_TIMED;
}

static inline void publish(gpulap_lane *lane, int64_t host_ns)
{
    page *writing = lane->writing;
    uint32_t index = lane->written_count++;
    gpulap_prefetch_ahead_of(&writing->events[index]);
    writing->events[index].host_ns = host_ns;
    atomic_store_explicit(&writing->count, index + 1, memory_order_release);
}

static inline void end_innermost(gpulap_lane *lane, int64_t host_ns)
{
    lane->stack.depth--;
    lane->writing->events[lane->written_count].site = NULL;
    publish(lane, host_ns);
}

static void cut_off_down_to(gpulap_lane *lane, uint32_t depth)
{
    while (lane->stack.depth > depth) {
        end_innermost(lane, 0);
    }
}

/* A page always has room for the ends of all open scopes, so that none can be lost. */
static inline bool is_page_full(const gpulap_lane *lane)
{
    return lane->written_count + lane->stack.depth + 2 > PAGE_EVENTS;
}

static inline bool has_earlier_frames(const gpulap_lane *lane, uint64_t frame)
{
    return lane->stack.depth > 0 && lane->stack.open[0].place != frame;
}

/* What few begins need. False if the scope is lost. */
__attribute__((noinline)) static bool make_way(gpulap_lane *lane, const gpulap_site *site, uint64_t frame,
                                               int64_t (*now_ns)(void), bool *is_chosen)
{
    gpulap_session *session = lane->session;
    if (has_earlier_frames(lane, frame)) {
        cut_off_down_to(lane, gpulap_scope_stack_find_leak(&lane->stack, session, site, frame));
    }
    *is_chosen = !gpulap_session_has_window(session) || gpulap_core_enter_scope(session, site, now_ns());
    gpulap_timing loss = lane->stack.depth == GPULAP_MAX_DEPTH ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_TIMED;
    if (loss == GPULAP_TIMED && is_page_full(lane)) {
        loss = turn_page(lane);
    }
    if (loss != GPULAP_TIMED) {
        gpulap_core_lose(session, loss, *is_chosen);
        return false;
    }
    return gpulap_scope_stack_reserve(&lane->stack, session);
}

gpulap_scope gpulap_lane_begin(gpulap_lane *lane, const gpulap_scope_desc *desc, int64_t (*now_ns)(void))
{
    gpulap_session *session = lane->session;
    const gpulap_site *site = gpulap_sites_of_scope(&session->sites, desc, GPULAP_KIND_CPU, host_api);
    uint64_t frame = atomic_load_explicit(&session->frames, memory_order_relaxed) + 1;
    bool is_chosen = true;
    if ((has_earlier_frames(lane, frame) || gpulap_session_has_window(session) ||
         lane->stack.depth == GPULAP_MAX_DEPTH || is_page_full(lane) || !gpulap_scope_stack_has_room(&lane->stack)) &&
        !make_way(lane, site, frame, now_ns, &is_chosen)) {
        return gpulap_no_scope();
    }
    gpulap_scope scope = gpulap_scope_stack_push(&lane->stack, site, frame);
    lane->writing->events[lane->written_count] = (event){site, 0, is_chosen ? frame : 0, gpulap_user_amounts_of(desc)};
    publish(lane, now_ns());
    return scope;
}

__attribute__((noinline)) static gpulap_status end_any(gpulap_lane *lane, gpulap_scope scope, int64_t now_ns)
{
    gpulap_status status = GPULAP_OK;
    bool is_open = true;
    cut_off_down_to(lane, gpulap_scope_stack_find(&lane->stack, lane->session, scope, &is_open, &status));
    if (is_open) {
        const gpulap_site *site = lane->stack.open[lane->stack.depth - 1].site;
        end_innermost(lane, now_ns);
        if (site->is_after) {
            gpulap_core_leave_scope(lane->session, site, now_ns);
        }
        if (site->is_frame_mark) {
            gpulap_core_frame(lane->session, now_ns);
        }
    }
    return status;
}

gpulap_status gpulap_lane_end(gpulap_lane *lane, gpulap_scope scope, int64_t now_ns)
{
    if (gpulap_scope_stack_has_on_top(&lane->stack, scope)) {
        const gpulap_site *site = lane->stack.open[lane->stack.depth - 1].site;
        if (!site->is_after && !site->is_frame_mark) {
            end_innermost(lane, now_ns);
            return GPULAP_OK;
        }
    }
    return end_any(lane, scope, now_ns);
}

gpulap_status gpulap_lane_end_unclosed(gpulap_lane *lane)
{
    gpulap_status status = gpulap_scope_stack_report_open(&lane->stack, lane->session, 0);
    cut_off_down_to(lane, 0);
    return status;
}

/* The pump's side */

static void read_events(gpulap_lane *lane)
{
    const event *events = lane->reading->events;
    uint32_t count = atomic_load_explicit(&lane->reading->count, memory_order_acquire);
    uint32_t begin_count = 0;
    for (uint32_t i = lane->read_count; i < count; i++) {
        begin_count += events[i].site && events[i].frame;
    }
    if (begin_count > 0) {
        atomic_fetch_add(&lane->session->requested, begin_count);
        gpulap_session_update_counts(lane->session);
    }
    gpulap_scopes *scopes = &lane->scopes;
    for (; lane->read_count < count; lane->read_count++) {
        const event *next = &events[lane->read_count];
        gpulap_reading reading = {(uint64_t)next->host_ns, next->host_ns ? GPULAP_TIMED : GPULAP_UNTIMED_MISUSE};
        if (next->site) {
            scopes->submit_ns = next->host_ns;
            scopes->frame = next->frame;
            scopes->hides = !next->frame;
            scopes->next_extras.amounts = next->amounts;
            gpulap_scopes_begin(scopes, GPULAP_SCOPE_STAMPED, next->site, reading, 0);
        } else {
            gpulap_scopes_end(scopes, GPULAP_SCOPE_STAMPED, reading, false);
        }
    }
}

static void read_pages(gpulap_lane *lane)
{
    /* No more than the backlog holds, so that a thread that never pauses cannot keep the pump from its other work. */
    for (size_t bytes = 0; bytes <= lane->session->backlog_limit_bytes; bytes += sizeof(page)) {
        page *next = atomic_load(&lane->reading->next);
        read_events(lane);
        if (!next) {
            return;
        }
        gpulap_handoff_put(&lane->read_pages, &lane->reading->node);
        atomic_fetch_sub(&lane->session->backlog_bytes, sizeof(page));
        lane->reading = next;
        lane->read_count = 0;
    }
}

static void take_new_lanes(gpulap_session *session)
{
    for (gpulap_node *node = gpulap_handoff_take(&session->new_lanes); node; node = node->next) {
        if (!session->lanes) {
            session->host = (gpulap_device_info){
                .size = sizeof session->host,
                .index = atomic_fetch_add(&session->device_count, 1),
                .stream = &session->stream,
                .name = "CPU",
                .driver = "",
                .api = host_api,
                .api_version = "",
                .is_host = true,
            };
        }
        gpulap_lane *lane = (gpulap_lane *)node;
        lane->next = session->lanes;
        session->lanes = lane;
    }
}

uint64_t gpulap_lanes_pump(gpulap_session *session, uint64_t recent_frame)
{
    take_new_lanes(session);
    uint64_t earliest_frame = UINT64_MAX;
    for (gpulap_lane *lane = session->lanes; lane; lane = lane->next) {
        read_pages(lane);
        for (uint32_t i = 0; i < lane->scopes.depth; i++) {
            uint64_t frame = lane->scopes.open[i].span.frame;
            earliest_frame = frame >= recent_frame && frame < earliest_frame ? frame : earliest_frame;
        }
    }
    return earliest_frame;
}

void gpulap_lanes_abandon(gpulap_session *session)
{
    gpulap_lanes_pump(session, 0);
    for (gpulap_lane *lane = session->lanes; lane; lane = lane->next) {
        gpulap_scopes_end_all(&lane->scopes, GPULAP_UNTIMED_UNFINISHED);
    }
}

static void free_spare_pages(gpulap_node *node)
{
    for (gpulap_node *next; node; node = next) {
        next = node->next;
        free(node);
    }
}

void gpulap_lanes_free(gpulap_session *session)
{
    take_new_lanes(session);
    for (gpulap_lane *lane = session->lanes, *next_lane; lane; lane = next_lane) {
        next_lane = lane->next;
        for (page *each = lane->reading, *next; each; each = next) {
            next = atomic_load(&each->next);
            free(each);
        }
        free_spare_pages(lane->spare_pages);
        free_spare_pages(gpulap_handoff_take(&lane->read_pages));
        free(lane->stack.open);
        free(lane);
    }
}
