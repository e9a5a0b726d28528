#include "analysis/family.h"

#define FAMILY_STRETCHES 4096

static int64_t length_of(gpulap_interval interval)
{
    return interval.end - interval.begin;
}

static uint32_t recent_count(const gpulap_siblings *siblings)
{
    return siblings->count < GPULAP_RECENT_SIBLINGS ? (uint32_t)siblings->count : GPULAP_RECENT_SIBLINGS;
}

static void flag_if_overlapping(const gpulap_sibling *a, const gpulap_sibling *b)
{
    if (gpulap_max(a->ticks.begin, b->ticks.begin) < gpulap_min(a->ticks.end, b->ticks.end)) {
        *a->found_flags |= GPULAP_FLAG_OVERLAPPED;
        *b->found_flags |= GPULAP_FLAG_OVERLAPPED;
    }
}

static inline void remember(gpulap_siblings *siblings, const gpulap_sibling *added)
{
    bool is_first = !siblings->count;
    if (is_first || added->ticks.begin < siblings->earliest.ticks.begin) {
        siblings->earliest = *added;
    }
    if (is_first || added->ticks.end > siblings->latest.ticks.end) {
        siblings->latest = *added;
    }
    if (is_first || length_of(added->ticks) > length_of(siblings->longest.ticks)) {
        siblings->longest = *added;
    }
    siblings->recent[siblings->count++ % GPULAP_RECENT_SIBLINGS] = *added;
}

static inline void add_sibling(gpulap_siblings *siblings, const gpulap_placed_span *placed)
{
    const gpulap_sibling added = {placed->ticks, placed->found_flags};
    /* A label that shares a group lies over that group by definition, which is not concurrent work. */
    if (placed->flags & GPULAP_FLAG_SHARES_GROUP) {
        remember(siblings, &added);
        return;
    }
    if (siblings->count && added.ticks.begin < siblings->latest.ticks.end) {
        flag_if_overlapping(&added, &siblings->latest);
        for (uint32_t i = 0; i < recent_count(siblings); i++) {
            flag_if_overlapping(&added, &siblings->recent[i]);
        }
    }
    remember(siblings, &added);
}

static bool flag_if_outside(const gpulap_sibling *child, gpulap_interval parent)
{
    bool is_outside = child->ticks.begin < parent.begin || child->ticks.end > parent.end;
    *child->found_flags |= is_outside ? GPULAP_FLAG_OUTSIDE_PARENT : 0;
    return is_outside;
}

static void flag_children_outside(const gpulap_siblings *children, gpulap_interval parent)
{
    bool begins_early = flag_if_outside(&children->earliest, parent);
    bool ends_late = flag_if_outside(&children->latest, parent);
    if (begins_early || ends_late) {
        flag_if_outside(&children->longest, parent);
        for (uint32_t i = 0; i < recent_count(children); i++) {
            flag_if_outside(&children->recent[i], parent);
        }
    }
}

void gpulap_roots_add(gpulap_siblings *roots, gpulap_siblings *submits, const gpulap_placed_span *root)
{
    if (root->kind != GPULAP_KIND_CPU) {
        add_sibling(root->kind == GPULAP_KIND_SUBMIT ? submits : roots, root);
    }
}

void gpulap_family_clear(gpulap_family *family)
{
    gpulap_cover_clear(&family->cover);
    family->cover.limit = FAMILY_STRETCHES;
    family->queue = NULL;
    family->spans_queues = false;
    family->has_gpu_work = false;
    family->has_untimed_child = false;
    family->idle_ticks = 0;
    family->siblings.count = 0;
}

/* Returns whether the family's ticks can still be compared. */
static bool admit(gpulap_family *family, const gpulap_queue_info *queue, bool is_gpu_work, int64_t idle_ticks)
{
    family->queue = family->queue ? family->queue : queue;
    family->spans_queues |= family->queue != queue;
    family->has_gpu_work |= is_gpu_work;
    gpulap_add_known_time(&family->idle_ticks, idle_ticks);
    return !family->spans_queues;
}

bool gpulap_family_add(gpulap_family *family, const gpulap_placed_span *child)
{
    if (!admit(family, child->queue, child->kind != GPULAP_KIND_CPU, child->idle_ticks)) {
        return true;
    }
    add_sibling(&family->siblings, child);
    return gpulap_cover_add(&family->cover, child->ticks);
}

bool gpulap_family_merge(gpulap_family *family, const gpulap_family *stand_ins)
{
    family->spans_queues |= stand_ins->spans_queues;
    family->has_untimed_child |= stand_ins->has_untimed_child;
    if (!stand_ins->queue || !admit(family, stand_ins->queue, stand_ins->has_gpu_work, stand_ins->idle_ticks)) {
        return true;
    }
    remember(&family->siblings, &stand_ins->siblings.earliest);
    remember(&family->siblings, &stand_ins->siblings.longest);
    remember(&family->siblings, &stand_ins->siblings.latest);
    return gpulap_cover_merge(&family->cover, &stand_ins->cover);
}

bool gpulap_family_judge(const gpulap_family *children, gpulap_placed_span *parent)
{
    parent->has_untimed_child = children->has_untimed_child && parent->kind != GPULAP_KIND_CPU;
    /* The host leaves a CPU scope long before the GPU runs its work. */
    if (!children->queue || (parent->kind == GPULAP_KIND_CPU && children->has_gpu_work)) {
        return false;
    }
    if (children->spans_queues || children->queue != parent->queue) {
        parent->self_ticks = -1;
        return false;
    }
    flag_children_outside(&children->siblings, parent->ticks);
    if (length_of(children->siblings.longest.ticks) > length_of(parent->ticks)) {
        parent->is_counted = false;
        parent->is_shorter_than_child = true;
        return true;
    }
    parent->self_ticks -= gpulap_cover_within(&children->cover, parent->ticks);
    if (parent->flags & GPULAP_FLAG_DERIVED) {
        parent->idle_ticks = gpulap_min(parent->self_ticks + children->idle_ticks, length_of(parent->ticks));
    }
    return true;
}

void gpulap_flag_if_outside(const gpulap_placed_span *child, const gpulap_placed_span *parent)
{
    flag_if_outside(&(gpulap_sibling){child->ticks, child->found_flags}, parent->ticks);
}
