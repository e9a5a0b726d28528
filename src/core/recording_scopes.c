/* The user's scopes, passes and tags in a recording. A begin and an end are the cost that every scope pays, so the
 * usual ones make no call, and the rest is kept apart from them. */
#include "core/parents.h"
#include "core/recording_steps.h"

static void add_extras(gpulap_recording *recording, const gpulap_site *site, const gpulap_scope_desc *desc)
{
    if (!gpulap_recording_make_room(recording, 2)) {
        return;
    }
    gpulap_parent_state *parent = gpulap_parent_claim(recording->device->session, desc->parent, site);
    gpulap_recording_add_step(recording,
                              (gpulap_step){.parent = parent, .flags = parent != NULL, .type = GPULAP_STEP_EXTRAS});
    if (parent) {
        recording->has_parents = true;
        atomic_store_explicit(&recording->has_claims, true, memory_order_relaxed);
    }
    gpulap_workload amounts = {0};
    amounts.amounts[GPULAP_AMOUNT_BYTES] = desc->bytes;
    amounts.amounts[GPULAP_AMOUNT_ITEMS] = desc->items;
    amounts.amounts[GPULAP_AMOUNT_FLOPS] = desc->flops;
    gpulap_recording_pack(recording, &amounts);
}

static inline bool has_extras(const gpulap_scope_desc *desc)
{
    return desc && (desc->parent.id | desc->bytes | desc->items | desc->flops);
}

static inline gpulap_scope push(gpulap_recording *recording, const gpulap_site *site, bool is_derived)
{
    return gpulap_scope_stack_push(&recording->arrays.stack, site, (uint64_t)recording->step_count << 1 | is_derived);
}

__attribute__((noinline)) static gpulap_scope begin_any(gpulap_recording *recording, const gpulap_site *site,
                                                        const gpulap_scope_desc *desc, gpulap_stamp stamp)
{
    if (!gpulap_scope_stack_reserve(&recording->arrays.stack, recording->device->session)) {
        return gpulap_no_scope();
    }
    gpulap_recording_leave_group(recording, stamp);
    if (has_extras(desc)) {
        add_extras(recording, site, desc);
    }
    if (gpulap_site_is_pass(site)) {
        recording->pass_work = NULL;
        recording->has_other_pass_work = false;
    }
    gpulap_scope scope = push(recording, site, stamp == GPULAP_DERIVED);
    gpulap_step_type type = stamp == GPULAP_DERIVED ? GPULAP_STEP_BEGIN_LABEL : GPULAP_STEP_BEGIN_SPAN;
    gpulap_recording_add_step(recording, gpulap_recording_open(recording, type, site, stamp, 0));
    return scope;
}

gpulap_scope gpulap_recording_begin_scope(gpulap_recording *recording, const gpulap_site *site,
                                          const gpulap_scope_desc *desc, gpulap_stamp stamp)
{
    if (recording->is_in_group || has_extras(desc) || site->info.kind != GPULAP_KIND_SCOPE || stamp == GPULAP_DERIVED ||
        !gpulap_scope_stack_has_room(&recording->arrays.stack) || !gpulap_recording_has_room(recording, 1)) {
        return begin_any(recording, site, desc, stamp);
    }
    gpulap_scope scope = push(recording, site, false);
    gpulap_recording_put_step(recording, gpulap_recording_open(recording, GPULAP_STEP_BEGIN_SPAN, site, stamp, 0));
    return scope;
}

static void adopt_identity(gpulap_recording *recording, gpulap_step *pass)
{
    const gpulap_site_info *own = &pass->site->info;
    const gpulap_site_info *work = &recording->pass_work->info;
    gpulap_site_desc desc = {
        .size = sizeof desc,
        .kind = own->kind,
        .name = own->name,
        .api = own->api,
        .is_unnamed = !own->is_named,
        .code_hash = work->code_hash,
        .specialization_hash = work->specialization_hash,
        .workgroup_size = {work->workgroup_size[0], work->workgroup_size[1], work->workgroup_size[2]},
        .file = own->file,
        .line = own->line,
    };
    const gpulap_site *site = gpulap_sites_intern(&recording->device->session->sites, &desc);
    pass->site = site->is_stand_in ? pass->site : site;
}

static inline gpulap_step closing_step(gpulap_recording *recording, const gpulap_stacked_scope *scope,
                                       gpulap_stamp stamp)
{
    return gpulap_recording_close(recording, scope->place & 1 ? GPULAP_STEP_END_LABEL : GPULAP_STEP_END_SPAN, stamp);
}

__attribute__((noinline)) static void end_any(gpulap_recording *recording, gpulap_stamp stamp,
                                              const gpulap_stacked_scope *scope)
{
    if (recording->pass_work && !recording->has_other_pass_work && gpulap_site_is_pass(scope->site) &&
        !recording->lacks_steps) {
        adopt_identity(recording, &recording->arrays.steps[scope->place >> 1]);
    }
    gpulap_recording_leave_group(recording, stamp);
    gpulap_recording_add_step(recording, closing_step(recording, scope, stamp));
}

void gpulap_recording_end_scope(gpulap_recording *recording, gpulap_stamp stamp)
{
    gpulap_scope_stack *stack = &recording->arrays.stack;
    if (stack->depth == 0) {
        return;
    }
    const gpulap_stacked_scope *scope = &stack->open[--stack->depth];
    if (recording->is_in_group || scope->site->info.kind != GPULAP_KIND_SCOPE ||
        !gpulap_recording_has_room(recording, 1)) {
        end_any(recording, stamp, scope);
    } else {
        gpulap_recording_put_step(recording, closing_step(recording, scope, stamp));
    }
}

static void end_down_to(gpulap_recording *recording, uint32_t depth, gpulap_timing reason)
{
    while (recording->arrays.stack.depth > depth) {
        gpulap_recording_end_scope(recording, GPULAP_NO_STAMP(reason));
    }
}

void gpulap_recording_cut_off(gpulap_recording *recording, gpulap_timing reason)
{
    end_down_to(recording, 0, reason);
}

__attribute__((noinline)) static bool unwind_misused(gpulap_recording *recording, gpulap_scope scope,
                                                     gpulap_status *status)
{
    bool is_open = true;
    uint32_t depth =
        gpulap_scope_stack_find(&recording->arrays.stack, recording->device->session, scope, &is_open, status);
    end_down_to(recording, depth, GPULAP_UNTIMED_MISUSE);
    return is_open;
}

bool gpulap_recording_unwind(gpulap_recording *recording, gpulap_scope scope, gpulap_status *status)
{
    *status = GPULAP_OK;
    if (gpulap_scope_stack_has_on_top(&recording->arrays.stack, scope)) {
        return true;
    }
    return unwind_misused(recording, scope, status);
}

gpulap_status gpulap_recording_end_unclosed(gpulap_recording *recording)
{
    gpulap_status status = gpulap_scope_stack_report_open(&recording->arrays.stack, recording->device->session, 0);
    end_down_to(recording, 0, GPULAP_UNTIMED_MISUSE);
    return status;
}

uint32_t gpulap_recording_open_scopes(const gpulap_recording *recording)
{
    return recording->arrays.stack.depth;
}

void gpulap_recording_pass_work(gpulap_recording *recording, const gpulap_site *site, const gpulap_workload *workload)
{
    recording->has_other_pass_work |= !site || (recording->pass_work && recording->pass_work != site);
    recording->pass_work = site;
    gpulap_recording_add_work(recording, site, workload);
}

void gpulap_recording_unseen_work(gpulap_recording *recording, uint64_t unknown)
{
    recording->unseen_amounts |= unknown & (((uint64_t)1 << GPULAP_AMOUNT_COUNT) - 1);
}

void gpulap_recording_tag(gpulap_recording *recording, const gpulap_site *site, gpulap_stamp stamp)
{
    gpulap_recording_leave_group(recording, stamp);
    recording->span_count++;
    gpulap_recording_add_step(recording,
                              (gpulap_step){.site = site, .begin = stamp, .end = stamp, .type = GPULAP_STEP_TAG});
}

gpulap_status gpulap_recording_miss(gpulap_recording *recording, const char *problem)
{
    if (!atomic_load(&recording->is_used)) {
        recording->is_missed = true;
        gpulap_recording_cut_off(recording, GPULAP_UNTIMED_MISUSE);
        gpulap_recording_finish(recording);
        gpulap_recording_discard(recording);
    }
    for (uint32_t i = 0; i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_BEGIN_LABEL || step->type == GPULAP_STEP_BEGIN_SPAN ||
            step->type == GPULAP_STEP_TAG) {
            return gpulap_core_complain(recording->device->session, GPULAP_ERROR_MISSED_RESOLVE, step->site->info.name,
                                        problem);
        }
    }
    return GPULAP_OK;
}

gpulap_status gpulap_recording_abandon(gpulap_recording *recording)
{
    gpulap_status status = gpulap_recording_finish(recording);
    gpulap_recording_discard(recording);
    return status;
}

void gpulap_recording_settle_parents(gpulap_recording *recording, gpulap_timing loss)
{
    if (!recording->has_parents || !atomic_exchange(&recording->has_claims, false)) {
        return;
    }
    for (uint32_t i = 0; i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_EXTRAS && step->flags) {
            gpulap_parent_settle(recording->device->session, step->parent, loss);
        }
    }
}

void gpulap_recording_release_parents(gpulap_recording *recording)
{
    gpulap_recording_settle_parents(recording, gpulap_core_is_recording(recording->device->session)
                                                   ? GPULAP_UNTIMED_BACKLOG
                                                   : GPULAP_UNTIMED_UNFINISHED);
    for (uint32_t i = 0; recording->has_parents && i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_EXTRAS) {
            gpulap_parent_release(recording->device->session, step->parent);
        }
    }
}
