#include "core/replay.h"

#include "capture/ticks.h"
#include "core/messages.h"

typedef struct group {
    gpulap_workload workload;
    gpulap_members members;
    uint64_t ended_frames; /* by its work; the group is in the first */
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

static uint64_t frames_ended_by(const gpulap_scopes *scopes, const gpulap_step *work)
{
    bool ends_frames = work->site->is_frame_mark && scopes->queue;
    for (uint32_t i = 0; ends_frames && i < scopes->depth; i++) {
        ends_frames = !scopes->open[i].span.site->is_frame_mark;
    }
    return ends_frames ? work->command_count : 0;
}

static void replay_work(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step, group *open)
{
    gpulap_workload workload;
    gpulap_recording_unpack(execution->recording, step, &workload);
    gpulap_workload_add(execution->batch_workload, &workload);
    gpulap_scopes_add_work(scopes, &workload, open ? scopes->lowest_depth : gpulap_scopes_stamped_depth(scopes));
    if (open) {
        gpulap_workload_add(&open->workload, &workload);
    }
    if (step->site) {
        gpulap_members_add(open ? &open->members : &scopes->pass_members, scopes->session,
                           gpulap_scopes_path(scopes, scopes->depth, step->site), step->command_count);
        *(open ? &open->ended_frames : &scopes->frame) += frames_ended_by(scopes, step);
    }
}

static void replay_extras(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    gpulap_workload given;
    gpulap_recording_unpack(execution->recording, step, &given);
    scopes->next_extras = (gpulap_scope_extras){
        .parent = step->parent,
        .amounts = {given.amounts[GPULAP_AMOUNT_BYTES], given.amounts[GPULAP_AMOUNT_ITEMS],
                    given.amounts[GPULAP_AMOUNT_FLOPS]},
    };
}

static void replay_submit(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    /* Labels in the batch may have ended frames since. */
    scopes->frame = execution->batch_frame;
    gpulap_scopes_write(scopes, 0,
                        &(gpulap_leaf){
                            .site = step->site,
                            .begin = read_stamp(execution, step->begin),
                            .end = read_stamp(execution, step->end),
                            .workload = execution->batch_workload,
                        });
}

/* A label has no stamp to end with, but can have a reason to be untimed. */
static gpulap_reading read_label_end(const gpulap_execution *execution, gpulap_stamp stamp)
{
    if (execution->recording->is_missed) {
        return (gpulap_reading){.timing = execution->timing};
    }
    return stamp == GPULAP_DERIVED || GPULAP_IS_STAMP(stamp) ? (gpulap_reading){0} : read_stamp(execution, stamp);
}

static void replay_probe(const gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    gpulap_reading first = read_stamp(execution, step->begin);
    gpulap_reading last = read_stamp(execution, step->end);
    if (!execution->stamp_cost_ns || !scopes->queue || first.timing != GPULAP_TIMED || last.timing != GPULAP_TIMED ||
        step->value < 2 || scopes->queue->period_ns == 0) {
        return;
    }
    int64_t ticks = gpulap_ticks_between(first.ticks, last.ticks, scopes->queue->valid_bits);
    double cost_ns = (double)ticks * scopes->queue->period_ns / (step->value - 1);
    /* The least, since anything that interrupts a probe makes it longer. */
    if (ticks > 0 && (*execution->stamp_cost_ns < 0 || cost_ns < *execution->stamp_cost_ns)) {
        *execution->stamp_cost_ns = cost_ns;
    }
}

static void select_step(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    if (execution->hidden) {
        size_t bit = execution->first_step + (size_t)(step - execution->recording->arrays.steps);
        scopes->hides = execution->hidden[bit / 64] >> bit % 64 & 1;
    }
}

static void replay_instant(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step)
{
    if (step->type == GPULAP_STEP_TAG) {
        gpulap_reading reading = read_stamp(execution, step->begin);
        gpulap_scopes_write(scopes, scopes->depth,
                            &(gpulap_leaf){.site = step->site, .begin = reading, .end = reading});
    } else if (scopes->queue && !scopes->hides) {
        gpulap_messages_write_mark(scopes->session,
                                   &(gpulap_mark){.size = sizeof(gpulap_mark),
                                                  .site = &step->site->info,
                                                  .frame = scopes->frame,
                                                  .host_ns = gpulap_whole_microseconds(scopes->submit_ns)});
    }
    scopes->frame += step->site->is_frame_mark && scopes->queue;
}

static void replay_step(gpulap_scopes *scopes, const gpulap_execution *execution, const gpulap_step *step, group *open)
{
    select_step(scopes, execution, step);
    switch ((gpulap_step_type)step->type) {
    case GPULAP_STEP_BEGIN_LABEL:
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_LABEL, step->site, (gpulap_reading){0}, 0);
        break;
    case GPULAP_STEP_END_LABEL:
        gpulap_scopes_end(scopes, GPULAP_SCOPE_LABEL, read_label_end(execution, step->end), open != NULL);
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
        replay_submit(scopes, execution, step);
        break;
    case GPULAP_STEP_TAG:
    case GPULAP_STEP_MARK:
        replay_instant(scopes, execution, step);
        break;
    case GPULAP_STEP_EXTRAS:
        replay_extras(scopes, execution, step);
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
    open.ended_frames = 0;
    gpulap_members_clear(&open.members);

    scopes->lowest_depth = scopes->depth;
    for (uint32_t i = 1; i <= step->value; i++) {
        replay_step(scopes, execution, &step[i], &open);
    }
    select_step(scopes, execution, step);
    bool is_single = open.members.command_count == 1;
    const gpulap_path_info *owner =
        scopes->lowest_depth ? &scopes->open[scopes->lowest_depth - 1].span.path->info : NULL;
    gpulap_scopes_write(
        scopes, scopes->lowest_depth,
        &(gpulap_leaf){
            .site = is_single ? step[1].site : gpulap_members_site(&open.members, scopes->session, owner),
            .begin = read_stamp(execution, step->begin),
            .end = read_stamp(execution, step->end),
            .flags = step->flags,
            .workload = &open.workload,
            .members = is_single ? NULL : &open.members,
        });
    scopes->frame += open.ended_frames;
}

void gpulap_replay(gpulap_scopes *scopes, const gpulap_execution *execution)
{
    gpulap_recording *recording = execution->recording;
    if (recording->lacks_steps) {
        atomic_fetch_add(&scopes->session->missing[GPULAP_UNTIMED_OUT_OF_MEMORY],
                         scopes->hides ? 0 : recording->span_count);
        execution->batch_workload->unknown = ((uint64_t)1 << GPULAP_AMOUNT_COUNT) - 1;
        gpulap_scopes_end_all(scopes, GPULAP_UNTIMED_OUT_OF_MEMORY);
        gpulap_recording_settle_parents(recording, GPULAP_UNTIMED_OUT_OF_MEMORY);
        return;
    }
    scopes->unseen_amounts = recording->unseen_amounts;
    execution->batch_workload->unknown |= recording->unseen_amounts;
    for (uint32_t i = 0; i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_GROUP) {
            replay_group(scopes, execution, step);
            i += step->value;
        } else {
            replay_step(scopes, execution, step, NULL);
        }
    }
    scopes->unseen_amounts = 0;
    gpulap_recording_settle_parents(recording, recording->is_missed ? execution->timing : GPULAP_TIMED);
}

void gpulap_replay_discarded(gpulap_session *session, gpulap_recording *recording)
{
    gpulap_scopes scopes = {.session = session, .submit_ns = session->flushed_ns, .frame = session->stream.frames + 1};
    gpulap_workload workload = {0};
    gpulap_timing timing = recording->is_missed ? GPULAP_UNTIMED_MISUSE : GPULAP_UNTIMED_NOT_RUN;
    gpulap_replay(&scopes, &(gpulap_execution){
                               .recording = recording,
                               .timing = timing,
                               .batch_frame = scopes.frame,
                               .batch_workload = &workload,
                           });
    gpulap_scopes_end_all(&scopes, timing);
}
