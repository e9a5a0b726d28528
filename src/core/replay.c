#include "core/replay.h"

#include "capture/hash.h"
#include "capture/ticks.h"

#include <stdio.h>

enum {
    MEMBERS_IN_A_NAME = 3
};

typedef struct group {
    gpulap_workload workload;
    const gpulap_site *first_site;
    uint64_t command_count;
    uint64_t hash;
    bool is_named;
    uint32_t member_count;
    gpulap_member members[GPULAP_MAX_MEMBERS];
} group;

static gpulap_reading read_stamp(const gpulap_execution *execution, gpulap_stamp stamp)
{
    bool has_stamp = GPULAP_IS_STAMP(stamp) && stamp < execution->recording->slot_count;
    if (has_stamp && execution->timing == GPULAP_TIMED) {
        return (gpulap_reading){execution->ticks[stamp], execution->verdicts[stamp]};
    }
    if (execution->timing != GPULAP_TIMED) {
        return (gpulap_reading){.timing = execution->timing};
    }
    uint32_t reason = stamp - GPULAP_NO_STAMP(0);
    bool is_reason = reason > GPULAP_TIMED && reason < GPULAP_TIMING_COUNT;
    return (gpulap_reading){.timing = is_reason ? (gpulap_timing)reason : GPULAP_UNTIMED_UNSUPPORTED};
}

static void add_member(gpulap_scopes *scopes, group *open, const gpulap_step *work)
{
    gpulap_path *path = gpulap_scopes_path(scopes, scopes->depth, work->site);
    bool is_listed = path->member_index < open->member_count && open->members[path->member_index].path == &path->info;
    if (!is_listed && open->member_count >= GPULAP_MAX_MEMBERS - 1) {
        gpulap_site_desc others =
            GPULAP_SITE_DESC(.kind = GPULAP_KIND_GROUP, .name = "(other members)", .api = open->first_site->info.api);
        path = gpulap_scopes_path(scopes, 0, gpulap_sites_intern(&scopes->session->sites, &others));
        is_listed = open->member_count == GPULAP_MAX_MEMBERS;
        path->member_index = GPULAP_MAX_MEMBERS - 1;
    }
    if (!is_listed) {
        path->member_index = open->member_count++;
        open->members[path->member_index] = (gpulap_member){.path = &path->info};
        open->hash = gpulap_hash(&path->hash, sizeof path->hash, open->hash);
        open->is_named |= work->site->info.is_named || scopes->depth > scopes->lowest_depth;
    }
    open->members[path->member_index].count += work->command_count;
    open->command_count += work->command_count;
}

/* "group of a, label/b, c and 4 more": a member has the label that it is under, where that cuts through the group. */
static const gpulap_site *group_site(gpulap_scopes *scopes, const group *open)
{
    const gpulap_path_info *owner = scopes->lowest_depth ? &scopes->open[scopes->lowest_depth - 1].path->info : NULL;
    char name[GPULAP_MAX_NAME_BYTES + 2];
    size_t length = 0;
    for (uint32_t i = 0; i < open->member_count && i <= MEMBERS_IN_A_NAME && length < sizeof name; i++) {
        const gpulap_path_info *path = open->members[i].path;
        bool has_label = path->parent && path->parent != owner;
        int added = i == MEMBERS_IN_A_NAME
                        ? snprintf(name + length, sizeof name - length, " and %u more", open->member_count - i)
                        : snprintf(name + length, sizeof name - length, "%s%s%s%s", i ? ", " : "group of ",
                                   has_label ? path->parent->site->name : "", has_label ? "/" : "", path->site->name);
        length += (size_t)added;
    }
    return gpulap_sites_intern(&scopes->session->sites,
                               &GPULAP_SITE_DESC(.kind = GPULAP_KIND_GROUP, .name = name,
                                                 .api = open->first_site->info.api, .is_unnamed = !open->is_named,
                                                 .code_hash = open->hash));
}

static void replay_work(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step, group *open)
{
    gpulap_workload workload;
    gpulap_recording_unpack(execution->recording, step, &workload);
    gpulap_workload_add(execution->batch_workload, &workload);
    gpulap_scopes_add_work(scopes, &workload, open ? scopes->lowest_depth : gpulap_scopes_stamped_depth(scopes));
    if (open) {
        gpulap_workload_add(&open->workload, &workload);
        add_member(scopes, open, step);
    }
}

static void replay_probe(const gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    gpulap_reading first = read_stamp(execution, step->begin);
    gpulap_reading last = read_stamp(execution, step->end);
    if (first.timing != GPULAP_TIMED || last.timing != GPULAP_TIMED || step->value < 2 ||
        scopes->queue->period_ns == 0) {
        return;
    }
    int64_t ticks = gpulap_ticks_between(first.ticks, last.ticks, scopes->queue->valid_bits);
    double cost_ns = (double)ticks * scopes->queue->period_ns / (step->value - 1);
    /* The least, since anything that interrupts a probe makes it longer. */
    if (ticks > 0 && (*execution->stamp_cost_ns < 0 || cost_ns < *execution->stamp_cost_ns)) {
        *execution->stamp_cost_ns = cost_ns;
    }
}

static void replay_step(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step, group *open)
{
    switch ((gpulap_step_type)step->type) {
    case GPULAP_STEP_BEGIN_LABEL:
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_LABEL, step->site, (gpulap_reading){0}, 0);
        break;
    case GPULAP_STEP_END_LABEL:
        gpulap_scopes_end(scopes, GPULAP_SCOPE_LABEL, (gpulap_reading){0}, open != NULL);
        break;
    case GPULAP_STEP_BEGIN_SPAN:
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_STAMPED, step->site, read_stamp(execution, step->begin), step->flags);
        break;
    case GPULAP_STEP_END_SPAN:
        gpulap_scopes_end(scopes, GPULAP_SCOPE_STAMPED, read_stamp(execution, step->end), false);
        break;
    case GPULAP_STEP_WORK:
        replay_work(scopes, execution, step, open);
        break;
    case GPULAP_STEP_SUBMIT:
        gpulap_scopes_write(scopes, 0,
                            &(gpulap_leaf){
                                .site = step->site,
                                .begin = read_stamp(execution, step->begin),
                                .end = read_stamp(execution, step->end),
                                .workload = execution->batch_workload,
                            });
        break;
    case GPULAP_STEP_PROBE:
        replay_probe(scopes, execution, step);
        break;
    case GPULAP_STEP_GROUP:
        break;
    }
}

/* The group's parent is the innermost scope that stays open from its first work to its last. */
static void replay_group(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    group open; /* not zeroed whole: the members are 4 KiB, and most groups have one */
    open.workload = (gpulap_workload){0};
    open.first_site = step[1].site;
    open.command_count = 0;
    open.hash = 0;
    open.is_named = false;
    open.member_count = 0;

    scopes->lowest_depth = scopes->depth;
    for (uint32_t i = 1; i <= step->value; i++) {
        replay_step(scopes, execution, &step[i], &open);
    }
    bool is_single = open.command_count == 1;
    gpulap_scopes_write(scopes, scopes->lowest_depth,
                        &(gpulap_leaf){
                            .site = is_single ? open.first_site : group_site(scopes, &open),
                            .begin = read_stamp(execution, step->begin),
                            .end = read_stamp(execution, step->end),
                            .flags = step->flags,
                            .workload = &open.workload,
                            .members = open.members,
                            .member_count = is_single ? 0 : open.member_count,
                        });
}

void gpulap_replay(gpulap_scopes *scopes, const gpulap_execution *execution)
{
    const gpulap_recording *recording = execution->recording;
    if (recording->lacks_steps) {
        atomic_fetch_add(&scopes->session->missing[GPULAP_UNTIMED_OUT_OF_MEMORY], recording->span_count);
        execution->batch_workload->unknown = ((uint64_t)1 << GPULAP_AMOUNT_COUNT) - 1;
        gpulap_scopes_end_all(scopes, GPULAP_UNTIMED_OUT_OF_MEMORY);
        return;
    }
    for (uint32_t i = 0; i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_GROUP) {
            replay_group(scopes, execution, step);
            i += step->value;
        } else {
            replay_step(scopes, execution, step, NULL);
        }
    }
}

void gpulap_replay_discarded(gpulap_session *session, const gpulap_recording *recording)
{
    gpulap_scopes scopes = {.session = session, .submit_ns = session->flushed_ns, .frame = session->stream.frames + 1};
    gpulap_workload workload = {0};
    gpulap_replay(&scopes, &(gpulap_execution){
                               .recording = recording,
                               .timing = GPULAP_UNTIMED_NOT_RUN,
                               .batch_workload = &workload,
                           });
    gpulap_scopes_end_all(&scopes, GPULAP_UNTIMED_NOT_RUN);
}
