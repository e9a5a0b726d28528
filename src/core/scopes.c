#include "core/scopes.h"

#include <string.h>

enum {
    /* Kept from labels, so that a program that never ends its labels still has its passes timed. */
    LEVELS_FOR_STAMPED_SCOPES = 7
};

static const gpulap_workload no_workload;

gpulap_path *gpulap_scopes_path(gpulap_scopes *scopes, uint32_t depth, const gpulap_site *site)
{
    return gpulap_paths_find(&scopes->session->paths, depth ? scopes->open[depth - 1].span.path : NULL, site);
}

static gpulap_path *path_under(gpulap_scopes *scopes, uint32_t depth, gpulap_parent_state *parent,
                               const gpulap_site *site)
{
    gpulap_session *session = scopes->session;
    return parent ? gpulap_paths_find(&session->paths, gpulap_parent_path(session, parent), site)
                  : gpulap_scopes_path(scopes, depth, site);
}

static gpulap_open_span *span_above(gpulap_scopes *scopes, uint32_t depth, gpulap_parent_state *parent)
{
    if (parent) {
        return gpulap_parent_span(scopes->session, parent, scopes->queue);
    }
    return depth ? &scopes->open[depth - 1].span : NULL;
}

void gpulap_scopes_write(gpulap_scopes *scopes, uint32_t depth, const gpulap_leaf *leaf)
{
    gpulap_span span = {
        .timing = gpulap_span_judge(scopes->queue, leaf->begin, leaf->end),
        .queue = scopes->queue,
        .path = &path_under(scopes, depth, leaf->parent, leaf->site)->info,
        .workload = leaf->workload ? leaf->workload : &no_workload,
        .members = leaf->members ? leaf->members->list : NULL,
        .member_count = leaf->members ? leaf->members->count : 0,
        .flags = leaf->flags | scopes->flags,
        .frame = scopes->frame,
        .submit_ns = scopes->submit_ns,
        .begin_ticks = leaf->begin.ticks,
        .end_ticks = leaf->end.ticks,
    };
    if (leaf->queue_ticks) {
        span.has_queue_ticks = true;
        span.queued_ticks = leaf->queue_ticks[0];
        span.flushed_ticks = leaf->queue_ticks[1];
    }
    gpulap_open_span *above = span_above(scopes, depth, leaf->parent);
    if (leaf->parent && above) {
        gpulap_workload_add(&above->workload, span.workload);
    }
    gpulap_span_write(scopes->session, above, leaf->site, &span, scopes->hides);
}

static void let_go(gpulap_scopes *scopes, const gpulap_scope_extras *extras, gpulap_timing loss)
{
    if (extras->parent && extras->owns_claim) {
        gpulap_parent_settle(scopes->session, extras->parent, loss);
        gpulap_parent_release(scopes->session, extras->parent);
    }
}

/* What a pass cannot hold is known to be zero in it. */
static uint64_t impossible_amounts(const gpulap_site *site)
{
    const uint64_t copies = 1U << GPULAP_AMOUNT_COPIES;
    if (site->info.kind == GPULAP_KIND_COMPUTE_PASS) {
        return copies | 1U << GPULAP_AMOUNT_DRAWS | 1U << GPULAP_AMOUNT_VERTICES | 1U << GPULAP_AMOUNT_INSTANCES;
    }
    return site->info.kind == GPULAP_KIND_RENDER_PASS ? copies | 1U << GPULAP_AMOUNT_DISPATCHES : 0;
}

static uint64_t unseen_amounts(const gpulap_scopes *scopes, const gpulap_site *site)
{
    uint64_t unseen = scopes->unseen_amounts & ~impossible_amounts(site);
    for (uint32_t i = 0; unseen && i < scopes->depth; i++) {
        unseen &= ~impossible_amounts(scopes->open[i].span.site);
    }
    return unseen;
}

void gpulap_scopes_begin(gpulap_scopes *scopes, gpulap_scope_type type, const gpulap_site *site, gpulap_reading begin,
                         uint32_t flags)
{
    gpulap_scope_extras extras = scopes->next_extras;
    scopes->next_extras = (gpulap_scope_extras){0};
    uint32_t kept_levels = type == GPULAP_SCOPE_STAMPED ? 0 : LEVELS_FOR_STAMPED_SCOPES;
    if (scopes->depth + kept_levels >= sizeof scopes->open / sizeof *scopes->open) {
        gpulap_reading none = {.timing = scopes->queue ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_UNTIMED_NOT_RUN};
        /* Under no open scope, whose time would otherwise be lost with it. */
        gpulap_scopes_write(scopes, 0,
                            &(gpulap_leaf){.site = site, .parent = extras.parent, .begin = none, .end = none});
        let_go(scopes, &extras, GPULAP_TIMED);
        scopes->too_deep[type]++;
        return;
    }
    if (gpulap_site_is_pass(site)) {
        gpulap_members_clear(&scopes->pass_members);
    }
    scopes->open[scopes->depth] = (gpulap_open_scope){
        .span =
            {
                .site = site,
                .path = path_under(scopes, scopes->depth, extras.parent, site),
                .queue = scopes->queue,
                .flags = type == GPULAP_SCOPE_STAMPED ? (flags | scopes->flags) & ~(uint32_t)GPULAP_FLAG_DERIVED
                                                      : GPULAP_FLAG_DERIVED,
                .submit_ns = scopes->submit_ns,
                .frame = scopes->frame,
                .workload.unknown = unseen_amounts(scopes, site),
                .is_hidden = scopes->hides,
            },
        .type = type,
        .extras = extras,
    };
    gpulap_open_span *open = &scopes->open[scopes->depth++].span;
    if (type == GPULAP_SCOPE_STAMPED) {
        gpulap_open_span_stamp(open, &open->begin, begin);
    }
}

/* Writes the scope at `index`. Any that began inside it and are still open move out, to its parent. */
static void close_at(gpulap_scopes *scopes, uint32_t index)
{
    gpulap_open_scope *scope = &scopes->open[index];
    gpulap_open_span *open = &scope->span;
    gpulap_open_span *above = span_above(scopes, index, scope->extras.parent);
    gpulap_open_span_set_amounts(open, &scope->extras.amounts);
    if (above) {
        gpulap_workload_add(&above->workload, &open->workload);
    }
    for (uint32_t inner = index + 1; inner < scopes->depth; inner++) {
        gpulap_span so_far = gpulap_open_span_describe(&scopes->open[inner].span);
        gpulap_open_span_extend(open, &so_far);
        gpulap_workload_add(&open->workload, so_far.workload);
    }
    gpulap_span span = gpulap_open_span_describe(open);
    if (gpulap_site_is_pass(open->site)) {
        span.members = scopes->pass_members.list;
        span.member_count = scopes->pass_members.count;
    }
    gpulap_span_write(scopes->session, above, open->site, &span, open->is_hidden);
    let_go(scopes, &scope->extras, GPULAP_TIMED);
    scopes->frame += open->site->is_frame_mark && scopes->queue;

    scopes->depth--;
    memmove(scope, scope + 1, (scopes->depth - index) * sizeof *scope);
    for (uint32_t moved = index; moved < scopes->depth; moved++) {
        scope = &scopes->open[moved];
        scope->span.path = path_under(scopes, moved, scope->extras.parent, scope->span.site);
    }
    if (index < scopes->lowest_depth) {
        scopes->lowest_depth = index;
    }
}

uint32_t gpulap_scopes_stamped_depth(const gpulap_scopes *scopes)
{
    uint32_t depth = scopes->depth;
    while (depth > 0 && scopes->open[depth - 1].type != GPULAP_SCOPE_STAMPED) {
        depth--;
    }
    return depth;
}

void gpulap_scopes_end(gpulap_scopes *scopes, gpulap_scope_type type, gpulap_reading end, bool cuts_group)
{
    if (scopes->too_deep[type] > 0) {
        scopes->too_deep[type]--;
        return;
    }
    uint32_t depth = scopes->depth;
    while (depth > 0 && (scopes->open[depth - 1].type != type || scopes->open[depth - 1].is_ending)) {
        depth--;
    }
    if (depth == 0) {
        return;
    }
    gpulap_open_scope *scope = &scopes->open[depth - 1];
    if (cuts_group && depth <= scopes->lowest_depth) {
        scope->span.flags |= GPULAP_FLAG_SHARES_GROUP;
    }
    if (type == GPULAP_SCOPE_STAMPED) {
        gpulap_open_span_stamp(&scope->span, &scope->span.end, end);
        scope->span.flags |= scopes->flags;
    } else if (end.timing != GPULAP_TIMED) {
        gpulap_open_span_lose(&scope->span, end.timing);
    }
    scope->is_ending = true;
    for (depth = scopes->depth; depth > 0; depth--) {
        if (scopes->open[depth - 1].is_ending) {
            close_at(scopes, depth - 1);
        } else if (scopes->open[depth - 1].type == GPULAP_SCOPE_STAMPED) {
            break;
        }
    }
}

void gpulap_scopes_lose_work(gpulap_scopes *scopes, gpulap_timing reason)
{
    gpulap_span lost = {.timing = reason, .submit_ns = scopes->submit_ns, .frame = scopes->frame};
    for (uint32_t i = 0; i < scopes->depth; i++) {
        gpulap_open_span_extend(&scopes->open[i].span, &lost);
    }
}

void gpulap_scopes_end_all(gpulap_scopes *scopes, gpulap_timing reason)
{
    while (scopes->depth > 0) {
        gpulap_open_scope *scope = &scopes->open[scopes->depth - 1];
        if (scope->type == GPULAP_SCOPE_STAMPED || reason != GPULAP_TIMED) {
            gpulap_open_span_lose(&scope->span, reason == GPULAP_TIMED ? GPULAP_UNTIMED_UNFINISHED : reason);
        }
        close_at(scopes, scopes->depth - 1);
    }
    memset(scopes->too_deep, 0, sizeof scopes->too_deep);
}

void gpulap_scopes_add_work(gpulap_scopes *scopes, const gpulap_workload *workload, uint32_t owner_depth)
{
    for (uint32_t i = 0; i < scopes->depth; i++) {
        if (i >= owner_depth || scopes->open[i].is_ending) {
            scopes->open[i].span.flags |= GPULAP_FLAG_SHARES_GROUP;
        }
    }
    if (scopes->depth > 0) {
        gpulap_workload_add(&scopes->open[scopes->depth - 1].span.workload, workload);
    }
}
