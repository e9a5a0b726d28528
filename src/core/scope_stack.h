/* The user's scopes that are open on one recording, queue or thread: their handles, and the misuse of those. */
#ifndef GPULAP_CORE_SCOPE_STACK_H
#define GPULAP_CORE_SCOPE_STACK_H

#include "capture/array.h"
#include "core/session.h"

/* A handle's id is its session's tag, then a block of numbers that one stack has to itself, then its number. */
enum {
    GPULAP_ID_TAG_SHIFT = 48,
    GPULAP_ID_BLOCK_SHIFT = 22
};

typedef struct gpulap_stacked_scope {
    uint64_t id;
    const gpulap_site *site;
    uint64_t place; /* the step that began it; or on a queue or thread, the frame */
} gpulap_stacked_scope;

/* Start it at zero, and free `open`. */
typedef struct gpulap_scope_stack {
    gpulap_stacked_scope *open;
    uint32_t depth;
    uint32_t capacity;
    uint64_t next_id;
} gpulap_scope_stack;

static inline bool gpulap_session_owns(const gpulap_session *session, uint64_t id)
{
    return id >> GPULAP_ID_TAG_SHIFT == session->tag;
}

/* Before a push. False without memory, after counting the scope as lost. */
bool gpulap_scope_stack_grow(gpulap_scope_stack *stack, gpulap_session *session);

static inline bool gpulap_scope_stack_has_room(const gpulap_scope_stack *stack)
{
    bool has_id = stack->next_id & ((1U << GPULAP_ID_BLOCK_SHIFT) - 1);
    return has_id && stack->depth < stack->capacity;
}

static inline bool gpulap_scope_stack_reserve(gpulap_scope_stack *stack, gpulap_session *session)
{
    return gpulap_scope_stack_has_room(stack) || gpulap_scope_stack_grow(stack, session);
}

static inline gpulap_scope gpulap_scope_stack_push(gpulap_scope_stack *stack, const gpulap_site *site, uint64_t place)
{
    uint64_t id = stack->next_id++;
    stack->open[stack->depth++] = (gpulap_stacked_scope){id, site, place};
    return (gpulap_scope){.id = id, .site = site->info.index};
}

static inline bool gpulap_scope_stack_has_on_top(const gpulap_scope_stack *stack, gpulap_scope scope)
{
    return stack->depth > 0 && stack->open[stack->depth - 1].id == scope.id;
}

/* These report what is wrong. The caller then ends, as `misuse`, the scopes deeper than the depth that they return. */

/* The depth at which `scope` is the innermost. `*is_open` is false, and the depth as it is, if there is none. */
uint32_t gpulap_scope_stack_find(const gpulap_scope_stack *stack, gpulap_session *session, gpulap_scope scope,
                                 bool *is_open, gpulap_status *status);
/* The depth outside a scope of this site that an earlier frame left open: each frame would nest in the last. */
uint32_t gpulap_scope_stack_find_leak(const gpulap_scope_stack *stack, gpulap_session *session, const gpulap_site *site,
                                      uint64_t frame);
/* Reports the scopes deeper than `depth` as never ended. */
gpulap_status gpulap_scope_stack_report_open(const gpulap_scope_stack *stack, gpulap_session *session, uint32_t depth);

#endif
