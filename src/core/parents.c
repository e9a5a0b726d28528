#include "core/parents.h"

#include "core/choices.h"
#include "core/scope_stack.h"

#include <stdio.h>
#include <stdlib.h>

/* A parent has a span on each queue that its children ran on, since ticks compare only within one. */
typedef struct part {
    gpulap_open_span span; /* in use if it has a site */
    struct part *next;
} part;

struct gpulap_parent_state {
    gpulap_pooled pooled;
    /* A generation, odd while the parent is open, above the number of claims. Being open is one claim. */
    _Atomic uint64_t life;
    atomic_uint references; /* all claims together hold one */
    _Atomic uint64_t frame;
    _Atomic(gpulap_timing) loss;
    const gpulap_site *site;
    gpulap_parent_state *outer;
    gpulap_user_amounts amounts;
    int64_t begin_ns;
    uint32_t depth;

    /* Pump only */
    gpulap_path *path;
    bool is_awaited; /* it has yet to be written for the first time */
    bool is_counted; /* and is requested already; under a window, only its children can show whether it is to be */
    bool is_due;
    bool has_discarded_child;
    gpulap_parent_state *next_due;
    part first_part;
};

static const uint64_t next_generation = (uint64_t)1 << 32;

static uint32_t generation_of(uint64_t life)
{
    return (uint32_t)(life >> 32);
}

void gpulap_parents_init(gpulap_session *session)
{
    session->parents.item_bytes = sizeof(gpulap_parent_state);
}

void gpulap_parents_free(gpulap_session *session)
{
    for (uint32_t slot = 0; slot < gpulap_pool_slot_count(&session->parents); slot++) {
        const gpulap_parent_state *parent = gpulap_pool_at(&session->parents, slot);
        for (part *extra = parent->first_part.next, *next; extra; extra = next) {
            next = extra->next;
            free(extra);
        }
    }
    gpulap_pool_free(&session->parents);
}

/* Adds to the life of the parent, if it is still open. */
static gpulap_parent_state *change_if_open(gpulap_session *session, gpulap_parent handle, uint64_t change)
{
    gpulap_parent_state *parent = gpulap_pool_at(&session->parents, handle.slot);
    uint64_t life = parent ? atomic_load(&parent->life) : 0;
    while (generation_of(life) % 2 && generation_of(life) == (uint32_t)handle.id) {
        if (atomic_compare_exchange_weak(&parent->life, &life, life + change)) {
            return parent;
        }
    }
    return NULL;
}

gpulap_parent_state *gpulap_parent_claim(gpulap_session *session, gpulap_parent parent, const gpulap_site *child)
{
    if (!gpulap_session_owns(session, parent.id)) {
        return NULL;
    }
    gpulap_parent_state *claimed = change_if_open(session, parent, 1);
    if (claimed) {
        gpulap_parent_retain(claimed);
    } else {
        char problem[GPULAP_MAX_NAME_BYTES + 64];
        snprintf(problem, sizeof problem, "has ended, so it cannot be the parent of \"%s\"", child->info.name);
        gpulap_core_complain(session, GPULAP_ERROR_STALE_HANDLE, gpulap_sites_name(&session->sites, parent.site),
                             problem);
    }
    return claimed;
}

void gpulap_parent_settle(gpulap_session *session, gpulap_parent_state *parent, gpulap_timing loss)
{
    if (loss != GPULAP_TIMED) {
        atomic_store(&parent->loss, loss);
    }
    if ((uint32_t)atomic_fetch_sub(&parent->life, 1) == 1) {
        gpulap_handoff_put(&session->finished_parents, &parent->pooled.node);
    }
}

void gpulap_parent_retain(gpulap_parent_state *parent)
{
    atomic_fetch_add(&parent->references, 1);
}

void gpulap_parent_release(gpulap_session *session, gpulap_parent_state *parent)
{
    while (parent && atomic_fetch_sub(&parent->references, 1) == 1) {
        gpulap_parent_state *outer = parent->outer;
        gpulap_pool_give_back(&session->parents, &parent->pooled);
        parent = outer;
    }
}

static gpulap_parent begin(gpulap_session *session, const gpulap_site *site, const gpulap_scope_desc *desc,
                           int64_t now_ns)
{
    bool is_counted = !gpulap_session_has_window(session);
    if (gpulap_session_admit(session, is_counted) != GPULAP_OK) {
        return gpulap_no_parent();
    }
    gpulap_parent handle = {0};
    gpulap_parent_state *parent = gpulap_pool_take(&session->parents);
    if (parent) {
        parent->outer = desc ? gpulap_parent_claim(session, desc->parent, site) : NULL;
        parent->depth = parent->outer ? parent->outer->depth + 1 : 0;
        if (parent->depth == GPULAP_MAX_DEPTH) {
            /* It starts a tree of its own, which the one above is then short of. */
            gpulap_parent_settle(session, parent->outer, GPULAP_UNTIMED_UNSUPPORTED);
            gpulap_parent_release(session, parent->outer);
            parent->outer = NULL;
            parent->depth = 0;
        }
        parent->site = site;
        parent->amounts = gpulap_user_amounts_of(desc);
        parent->begin_ns = now_ns;
        parent->path = NULL;
        parent->is_awaited = true;
        parent->is_counted = is_counted;
        atomic_store_explicit(&parent->loss, GPULAP_TIMED, memory_order_relaxed);
        atomic_store_explicit(&parent->frame, gpulap_core_current_frame(session), memory_order_relaxed);
        atomic_store_explicit(&parent->references, 1, memory_order_relaxed);
        uint32_t generation = generation_of(atomic_fetch_add(&parent->life, next_generation + 1)) + 1;
        handle = (gpulap_parent){(uint64_t)session->tag << GPULAP_ID_TAG_SHIFT | generation, site->info.index,
                                 parent->pooled.slot};
    } else {
        atomic_fetch_add(&session->requested, !is_counted);
        atomic_fetch_add(&session->missing[GPULAP_UNTIMED_POOL_EXHAUSTED], 1);
    }
    gpulap_session_leave(session);
    return handle;
}

gpulap_parent gpulap_core_begin_parent(gpulap_session *session, const gpulap_site *site, const gpulap_scope_desc *desc,
                                       int64_t now_ns)
{
    if (site->is_until) {
        gpulap_core_enter_scope(session, site, now_ns);
    }
    return begin(session, site, desc, now_ns);
}

gpulap_parent gpulap_parent_split(gpulap_session *session, gpulap_parent parent, const gpulap_scope_desc *desc,
                                  int64_t now_ns)
{
    gpulap_parent_state *ended =
        gpulap_session_owns(session, parent.id) ? change_if_open(session, parent, next_generation) : NULL;
    if (!ended) {
        return gpulap_no_parent();
    }
    const gpulap_site *site = ended->site;
    gpulap_parent_settle(session, ended, GPULAP_TIMED);
    return begin(session, site, desc, now_ns);
}

gpulap_status gpulap_core_end_parent(gpulap_session *session, gpulap_parent parent)
{
    if (!gpulap_session_owns(session, parent.id)) {
        return GPULAP_OK;
    }
    gpulap_parent_state *ended = change_if_open(session, parent, next_generation);
    if (!ended) {
        return gpulap_core_complain(session, GPULAP_ERROR_ENDED_TWICE, gpulap_sites_name(&session->sites, parent.site),
                                    "was ended twice, or too late");
    }
    gpulap_core_leave_scope(session, ended->site, 0);
    gpulap_parent_settle(session, ended, GPULAP_TIMED);
    return GPULAP_OK;
}

gpulap_status gpulap_parents_end_unclosed(gpulap_session *session, uint64_t frame)
{
    gpulap_status status = GPULAP_OK;
    for (uint32_t slot = 0; slot < gpulap_pool_slot_count(&session->parents); slot++) {
        gpulap_parent_state *parent = gpulap_pool_at(&session->parents, slot);
        uint32_t generation = parent ? generation_of(atomic_load(&parent->life)) : 0;
        if (generation % 2 && atomic_load(&parent->frame) < frame &&
            change_if_open(session, (gpulap_parent){.id = generation, .slot = slot}, next_generation)) {
            status =
                gpulap_core_complain(session, GPULAP_ERROR_UNCLOSED_SCOPE, parent->site->info.name, "was never ended");
            gpulap_parent_settle(session, parent, GPULAP_UNTIMED_MISUSE);
        }
    }
    return status;
}

/* The pump's side */

gpulap_path *gpulap_parent_path(gpulap_session *session, gpulap_parent_state *parent)
{
    if (!parent->path) {
        gpulap_path *outer = parent->outer ? gpulap_parent_path(session, parent->outer) : NULL;
        parent->path = gpulap_paths_find(&session->paths, outer, parent->site);
    }
    return parent->path;
}

static void make_due(gpulap_session *session, gpulap_parent_state *parent)
{
    if (!parent->is_due) {
        gpulap_parent_retain(parent);
        parent->is_due = true;
        parent->next_due = session->due_parents[parent->depth];
        session->due_parents[parent->depth] = parent;
        session->due_depth = parent->depth < session->due_depth ? session->due_depth : parent->depth + 1;
    }
}

static gpulap_open_span begin_span(gpulap_session *session, gpulap_parent_state *parent, const gpulap_queue_info *queue)
{
    return (gpulap_open_span){
        .site = parent->site,
        .path = gpulap_parent_path(session, parent),
        .queue = queue,
        .flags = GPULAP_FLAG_DERIVED,
        .is_hidden = *session->control->rules.kernel,
        .submit_ns = parent->begin_ns,
        .frame = atomic_load(&parent->frame),
    };
}

gpulap_open_span *gpulap_parent_span(gpulap_session *session, gpulap_parent_state *parent,
                                     const gpulap_queue_info *queue)
{
    if (!queue) {
        parent->has_discarded_child = true;
        return NULL;
    }
    part *found = &parent->first_part;
    while (found && found->span.site && found->span.queue != queue) {
        if (!found->next) {
            found->next = calloc(1, sizeof *found);
        }
        found = found->next;
    }
    if (!found) {
        atomic_store(&parent->loss, GPULAP_UNTIMED_OUT_OF_MEMORY);
        return NULL;
    }
    if (!found->span.site) {
        found->span = begin_span(session, parent, queue);
        if (!parent->is_awaited) {
            make_due(session, parent);
        }
    }
    return &found->span;
}

static void write_part(gpulap_session *session, gpulap_parent_state *parent, gpulap_open_span *open, bool is_whole)
{
    /* A child that is recorded takes a link. */
    bool is_hidden = !parent->is_counted && !open->link;
    if (!parent->is_counted && !is_hidden) {
        atomic_fetch_add(&session->requested, 1);
        gpulap_session_update_counts(session);
    }
    parent->is_counted = false;
    /* How the user's amounts divide among queues is not known, so no part gets a rate from them. */
    if (is_whole) {
        gpulap_open_span_set_amounts(open, &parent->amounts);
    }
    /* One without children says nothing about the parent around it. */
    gpulap_open_span *outer = NULL;
    if (parent->outer && (open->queue || parent->has_discarded_child)) {
        outer = gpulap_parent_span(session, parent->outer, open->queue);
    }
    if (outer) {
        gpulap_workload_add(&outer->workload, &open->workload);
    }
    gpulap_span span = gpulap_open_span_describe(open);
    gpulap_span_write(session, outer, open->site, &span, is_hidden);
    open->site = NULL;
}

static void write_parent(gpulap_session *session, gpulap_parent_state *parent)
{
    gpulap_timing loss = atomic_exchange(&parent->loss, GPULAP_TIMED);
    part *first = &parent->first_part;
    if (!first->span.site) {
        first->span = begin_span(session, parent, NULL);
        if (loss == GPULAP_TIMED && !parent->has_discarded_child) {
            loss = GPULAP_UNTIMED_NO_WORK;
        }
    }
    bool is_whole = !first->next || !first->next->span.site;
    for (part *each = first; each && each->span.site; each = each->next) {
        if (loss != GPULAP_TIMED) {
            gpulap_open_span_lose(&each->span, loss);
        }
        write_part(session, parent, &each->span, is_whole);
    }
    parent->has_discarded_child = false;
    parent->is_awaited = false;
}

/* Children first. */
static void write_due(gpulap_session *session)
{
    while (session->due_depth > 0) {
        gpulap_parent_state *parent = session->due_parents[session->due_depth - 1];
        if (!parent) {
            session->due_depth--;
            continue;
        }
        session->due_parents[session->due_depth - 1] = parent->next_due;
        parent->is_due = false;
        write_parent(session, parent);
        gpulap_parent_release(session, parent);
    }
}

void gpulap_parents_write_finished(gpulap_session *session)
{
    write_due(session);
    while (atomic_load_explicit(&session->finished_parents.newest, memory_order_relaxed)) {
        gpulap_node *node = gpulap_handoff_take(&session->finished_parents);
        gpulap_session_update_counts(session);
        while (node) {
            gpulap_parent_state *parent = (gpulap_parent_state *)node;
            node = node->next;
            gpulap_timing loss = atomic_load(&parent->loss);
            if (parent->is_awaited) {
                write_parent(session, parent);
            }
            if (parent->outer) {
                gpulap_parent_settle(session, parent->outer, loss == GPULAP_UNTIMED_MISUSE ? GPULAP_TIMED : loss);
            }
            gpulap_parent_release(session, parent);
        }
    }
}

void gpulap_parents_abandon(gpulap_session *session)
{
    gpulap_parents_write_finished(session);
    for (uint32_t slot = 0; slot < gpulap_pool_slot_count(&session->parents); slot++) {
        gpulap_parent_state *parent = gpulap_pool_at(&session->parents, slot);
        if (parent && parent->is_awaited) {
            atomic_store(&parent->loss, GPULAP_UNTIMED_UNFINISHED);
            make_due(session, parent);
        }
    }
    write_due(session);
}
