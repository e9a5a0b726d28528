#include "inject/cuda/ranges.h"

#include "capture/array.h"
#include "core/parents.h"
#include "core/sites.h"

#include <string.h>

enum {
    MAX_OPEN_RANGES = 4096
};

typedef struct gpulap_cuda_range {
    gpulap_nvtx_event begin;
    const gpulap_site *site;
    gpulap_parent parent;
    gpulap_parent outer;
    gpulap_parent earlier_part; /* while ranges are being moved out of one that has ended */
} range;

static bool is_same(gpulap_parent a, gpulap_parent b)
{
    return a.id != 0 && a.id == b.id && a.slot == b.slot;
}

/* Among the first `count`. */
static gpulap_parent innermost(const gpulap_cuda_ranges *ranges, uint32_t count, uint32_t thread, int64_t time_ns,
                               bool may_borrow)
{
    gpulap_parent borrowed = gpulap_no_parent();
    while (count-- > 0) {
        const range *open = &ranges->open[count];
        if (open->begin.time_ns > time_ns) {
            continue;
        }
        if (open->begin.thread == thread) {
            return open->parent;
        }
        if (may_borrow && !borrowed.id && open->begin.type == GPULAP_NVTX_START) {
            borrowed = open->parent;
        }
    }
    return borrowed;
}

gpulap_parent gpulap_cuda_ranges_parent(const gpulap_cuda_ranges *ranges, uint32_t thread, int64_t time_ns)
{
    return innermost(ranges, ranges->open_count, thread, time_ns, true);
}

/* If the frame does not end here after all, its real end takes this one's place. */
static void remember_frame_end(gpulap_cuda_ranges *ranges, int64_t time_ns)
{
    ranges->frame_ends_ns[gpulap_core_current_frame(ranges->session) % GPULAP_CUDA_REMEMBERED_FRAMES] = time_ns;
}

uint64_t gpulap_cuda_ranges_frame(gpulap_cuda_ranges *ranges, int64_t time_ns)
{
    uint64_t current = gpulap_core_current_frame(ranges->session);
    uint64_t frame = current;
    while (frame > 1 && current - frame < GPULAP_CUDA_REMEMBERED_FRAMES &&
           time_ns < ranges->frame_ends_ns[(frame - 1) % GPULAP_CUDA_REMEMBERED_FRAMES]) {
        frame--;
    }
    if (frame < current) {
        return frame;
    }
    remember_frame_end(ranges, time_ns);
    return 0;
}

/* Finds the range around it, and describes a span there. */
static gpulap_scope_desc place(gpulap_cuda_ranges *ranges, uint32_t index, int64_t time_ns)
{
    range *open = &ranges->open[index];
    /* Ranges that two threads have started are neighbours, such as two requests to a server. */
    open->outer = innermost(ranges, index, open->begin.thread, time_ns, open->begin.type == GPULAP_NVTX_PUSH);
    return (gpulap_scope_desc){.size = sizeof(gpulap_scope_desc), .parent = open->outer};
}

void gpulap_cuda_ranges_end_all(gpulap_cuda_ranges *ranges)
{
    while (ranges->open_count > 0) {
        gpulap_core_end_parent(ranges->session, ranges->open[--ranges->open_count].parent);
    }
}

const gpulap_site *gpulap_cuda_ranges_site(const gpulap_cuda_ranges *ranges, uint32_t index)
{
    return ranges->open[index].site;
}

/* As if each had a child that was lost, so that none is timed from a part of its work. */
static void leave_untimed(gpulap_cuda_ranges *ranges, gpulap_timing reason)
{
    for (uint32_t i = 0; i < ranges->open_count; i++) {
        gpulap_parent_state *parent =
            gpulap_parent_claim(ranges->session, ranges->open[i].parent, ranges->open[i].site);
        if (parent) {
            gpulap_parent_settle(ranges->session, parent, reason);
            gpulap_parent_release(ranges->session, parent);
        }
    }
}

static void lose_track(gpulap_cuda_ranges *ranges)
{
    leave_untimed(ranges, GPULAP_UNTIMED_BACKLOG);
    gpulap_cuda_ranges_end_all(ranges);
    if (!ranges->has_noted_gap) {
        ranges->has_noted_gap = true;
        gpulap_core_note(ranges->session, "uncounted_loss",
                         "Some NVTX ranges and marks were lost: too many came at once, came before CUDA "
                         "started, or were never ended. Kernels and copies are not affected.");
    }
}

static void begin_range(gpulap_cuda_ranges *ranges, const gpulap_cuda_event *event)
{
    if (ranges->open_count == MAX_OPEN_RANGES ||
        !GPULAP_RESERVE(ranges->open, ranges->open_capacity, ranges->open_count + 1)) {
        lose_track(ranges);
        return;
    }
    range *open = &ranges->open[ranges->open_count];
    *open = (range){.begin = event->nvtx, .site = event->site};
    gpulap_scope_desc desc = place(ranges, ranges->open_count++, event->nvtx.time_ns);
    open->parent = gpulap_core_begin_parent(ranges->session, open->site, &desc, event->nvtx.time_ns);
}

/* Ranges may overlap without nesting. One that outlasts the range around it goes on as a second span, so that each
 * holds only the work that was launched while it was open. */
static void move_out(gpulap_cuda_ranges *ranges, uint32_t first, gpulap_parent ended, int64_t time_ns)
{
    for (uint32_t i = first; i < ranges->open_count; i++) {
        range *open = &ranges->open[i];
        bool is_inside = is_same(open->outer, ended);
        for (uint32_t j = first; j < i && !is_inside && open->outer.id; j++) {
            is_inside = is_same(open->outer, ranges->open[j].earlier_part);
        }
        open->earlier_part = is_inside ? open->parent : gpulap_no_parent();
        if (is_inside) {
            gpulap_scope_desc desc = place(ranges, i, time_ns);
            open->parent = gpulap_parent_split(ranges->session, open->parent, &desc, time_ns);
        }
    }
}

static bool is_ended_by(const range *open, const gpulap_nvtx_event *end)
{
    return open->begin.key == end->key &&
           (end->type == GPULAP_NVTX_END ? open->begin.type == GPULAP_NVTX_START
                                         : open->begin.type == GPULAP_NVTX_PUSH && open->begin.thread == end->thread);
}

static void end_range(gpulap_cuda_ranges *ranges, const gpulap_nvtx_event *event)
{
    uint32_t index = ranges->open_count;
    while (index > 0 && !is_ended_by(&ranges->open[index - 1], event)) {
        index--;
    }
    if (index-- == 0) {
        return;
    }
    range ended = ranges->open[index];
    ranges->open_count--;
    memmove(&ranges->open[index], &ranges->open[index + 1], (ranges->open_count - index) * sizeof(range));
    gpulap_core_end_parent(ranges->session, ended.parent);
    if (ended.site->is_frame_mark) {
        remember_frame_end(ranges, event->time_ns);
        gpulap_core_frame(ranges->session, event->time_ns);
    }
    move_out(ranges, index, ended.parent, event->time_ns);
}

gpulap_cuda_event gpulap_cuda_event_of(gpulap_session *session, const gpulap_nvtx_event *event, const char *name)
{
    if (!*name) {
        return (gpulap_cuda_event){.nvtx = *event};
    }
    gpulap_kind kind = event->type == GPULAP_NVTX_MARK ? GPULAP_KIND_CPU : GPULAP_KIND_SCOPE;
    gpulap_site_desc desc = {.size = sizeof desc, .kind = kind, .name = name, .api = "cuda"};
    return (gpulap_cuda_event){*event, gpulap_site_intern(session, &desc)};
}

void gpulap_cuda_ranges_apply(gpulap_cuda_ranges *ranges, const gpulap_cuda_event *event)
{
    switch (event->nvtx.type) {
    case GPULAP_NVTX_MARK:
        remember_frame_end(ranges, event->nvtx.time_ns);
        gpulap_core_mark(ranges->session, event->site, 0, event->nvtx.time_ns);
        break;
    case GPULAP_NVTX_PUSH:
    case GPULAP_NVTX_START:
        begin_range(ranges, event);
        break;
    case GPULAP_NVTX_POP:
    case GPULAP_NVTX_END:
        end_range(ranges, &event->nvtx);
        break;
    case GPULAP_NVTX_UNSEEN_WORK:
        leave_untimed(ranges, (gpulap_timing)event->nvtx.key);
        break;
    case GPULAP_NVTX_GAP:
        lose_track(ranges);
        break;
    }
}
