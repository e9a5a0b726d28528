#include "core/scope_stack.h"

bool gpulap_scope_stack_grow(gpulap_scope_stack *stack, gpulap_session *session)
{
    if (!GPULAP_RESERVE(stack->open, stack->capacity, (size_t)stack->depth + 1)) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        return false;
    }
    if (!(stack->next_id & ((1U << GPULAP_ID_BLOCK_SHIFT) - 1))) {
        uint64_t block = atomic_fetch_add_explicit(&session->id_blocks, 1, memory_order_relaxed);
        block &= (1U << (GPULAP_ID_TAG_SHIFT - GPULAP_ID_BLOCK_SHIFT)) - 1;
        stack->next_id = (uint64_t)session->tag << GPULAP_ID_TAG_SHIFT | block << GPULAP_ID_BLOCK_SHIFT | 1;
    }
    return true;
}

gpulap_status gpulap_scope_stack_report_open(const gpulap_scope_stack *stack, gpulap_session *session, uint32_t depth)
{
    for (uint32_t i = stack->depth; i > depth; i--) {
        gpulap_core_complain(session, GPULAP_ERROR_UNCLOSED_SCOPE, stack->open[i - 1].site->info.name,
                             "was never ended");
    }
    return stack->depth > depth ? GPULAP_ERROR_UNCLOSED_SCOPE : GPULAP_OK;
}

gpulap_status gpulap_core_stale_scope(gpulap_session *session, gpulap_scope scope)
{
    if (!gpulap_session_owns(session, scope.id)) {
        return GPULAP_OK;
    }
    return gpulap_core_complain(session, GPULAP_ERROR_STALE_HANDLE, gpulap_sites_name(&session->sites, scope.site),
                                "is not open here: its handle is stale, or from another encoder, queue or thread");
}

uint32_t gpulap_scope_stack_find(const gpulap_scope_stack *stack, gpulap_session *session, gpulap_scope scope,
                                 bool *is_open, gpulap_status *status)
{
    uint32_t depth = stack->depth;
    while (depth > 0 && stack->open[depth - 1].id != scope.id) {
        depth--;
    }
    *is_open = depth > 0;
    if (*is_open) {
        *status = gpulap_scope_stack_report_open(stack, session, depth);
        return depth;
    }
    bool is_from_here = scope.id && scope.id >> GPULAP_ID_BLOCK_SHIFT == stack->next_id >> GPULAP_ID_BLOCK_SHIFT;
    *status = is_from_here ? gpulap_core_complain(session, GPULAP_ERROR_ENDED_TWICE,
                                                  gpulap_sites_name(&session->sites, scope.site),
                                                  "was ended twice, or after the scope around it")
                           : gpulap_core_stale_scope(session, scope);
    return stack->depth;
}

uint32_t gpulap_scope_stack_find_leak(const gpulap_scope_stack *stack, gpulap_session *session, const gpulap_site *site,
                                      uint64_t frame)
{
    for (uint32_t i = 0; i < stack->depth && stack->open[i].place != frame; i++) {
        if (stack->open[i].site == site && !site->is_stand_in) {
            gpulap_scope_stack_report_open(stack, session, i);
            return i;
        }
    }
    return stack->depth;
}
