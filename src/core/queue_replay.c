/* Judges the ticks of a finished item, places them on the host clock, and writes its spans. Pump only. */
#include "capture/hash.h"
#include "capture/ticks.h"
#include "core/queue_item.h"
#include "core/replay.h"

#include <stdio.h>

/* What timing was measured to cost on an NVIDIA GPU, where the back end and the probes say nothing else. */
enum {
    COMMAND_OVERHEAD_NS = 8000,
    STAMP_COST_NS = 1000
};
/* Between dispatches a stamp costs more than it does back to back, as in a probe. */
static const double stamp_cost_margin = 1.5;

static gpulap_timing timing_of(const gpulap_batch_result *result)
{
    return (unsigned)result->timing < GPULAP_TIMING_COUNT ? result->timing : GPULAP_UNTIMED_DRIVER_DROPPED;
}

/* `extent` is NULL if no stamp was good. */
static void place(gpulap_queue *queue, const gpulap_item *item, const gpulap_batch_result *result,
                  const gpulap_sighting *extent)
{
    if (extent) {
        int64_t ready_ns = item->submit_ns > queue->free_since_ns ? item->submit_ns : queue->free_since_ns;
        double known_rate = queue->info.wrong_clock_rate;
        queue->scopes->flags |=
            gpulap_clock_place(&queue->clock, extent, item->may_wait ? 0 : item->running_ns - ready_ns);
        if (known_rate == 0 && queue->info.wrong_clock_rate != 0) {
            queue->next_state_ns = INT64_MIN;
        }
    }
    queue->free_since_ns = result->seen_ns;
    queue->has_new_state = true;
}

static void learn(gpulap_queue *queue, gpulap_budget *budget, const gpulap_sighting *extent,
                  gpulap_budget_sample *sample)
{
    int64_t ticks = gpulap_ticks_between(extent->first_ticks, extent->last_ticks, queue->info.valid_bits);
    sample->duration_ns = gpulap_ticks_to_ns(ticks, queue->info.period_ns);
    sample->fixed_cost_ns = queue->desc.overhead_ns ? queue->desc.overhead_ns : sample->fixed_cost_ns;
    sample->untimed_cost_ns = queue->desc.untimed_overhead_ns;
    double least_share = gpulap_budget_learn(budget, sample);
    if (least_share > 0) {
        char text[160];
        snprintf(text, sizeof text,
                 "The budget cannot be kept: the work is so short that even counting it, and timing one piece in "
                 "2,000, costs about %.2g%%.",
                 100 * least_share);
        gpulap_core_note(queue->device->session, "over_budget", text);
    }
}

static void learn_from_batch(gpulap_queue *queue, const gpulap_item *batch, const gpulap_sighting *extent)
{
    uint64_t stamp_count = 0;
    uint64_t shape = 0;
    for (uint32_t i = 0; i < batch->planned_part_count; i++) {
        const gpulap_recording *recording = batch->parts[i].recording;
        stamp_count += recording->stamp_count;
        shape = gpulap_hash(recording->arrays.packed, recording->packed_count * sizeof(uint64_t),
                            shape + recording->step_count);
    }
    double stamp_ns = stamp_cost_margin * (queue->info.stamp_cost_ns < 0 ? STAMP_COST_NS : queue->info.stamp_cost_ns);
    learn(queue, &queue->budget, extent,
          &(gpulap_budget_sample){
              .fixed_cost_ns = GPULAP_BATCH_OVERHEAD_NS,
              .detail_cost_ns = (double)stamp_count * stamp_ns,
              .can_be_coarse = !queue->desc.samples_recordings,
              .is_coarse = batch->flags & GPULAP_FLAG_COARSE,
              .shape = shape,
          });
}

static void forget_ticks(const gpulap_item *batch)
{
    for (uint32_t i = 0; i < batch->part_count; i++) {
        gpulap_recording_forget_ticks(batch->parts[i].recording);
    }
}

static void replay_batch(gpulap_queue *queue, const gpulap_item *batch, const gpulap_batch_result *result)
{
    gpulap_timing timing = timing_of(result);
    if (batch->follows_unread_run) {
        forget_ticks(batch);
    }
    if (timing == GPULAP_TIMED) {
        gpulap_sighting extent = {.after_ns = batch->submit_ns, .before_ns = result->seen_ns};
        bool has_good_stamp;
        uint64_t earlier_stamps = queue->info.stamps;
        timing = gpulap_stamps_judge(&queue->judge, batch->parts, batch->part_count, result->ticks, &extent,
                                     &has_good_stamp);
        /* Their cost is set against the work in the window. */
        queue->info.stamps = batch->selection == GPULAP_SELECTS_NONE ? earlier_stamps : queue->info.stamps;
        place(queue, batch, result, has_good_stamp ? &extent : NULL);
        if (has_good_stamp && queue->budget.share > 0) {
            learn_from_batch(queue, batch, &extent);
        }
    }
    if (timing == GPULAP_UNTIMED_OUT_OF_MEMORY || timing == GPULAP_UNTIMED_DRIVER_DROPPED) {
        forget_ticks(batch);
    }
    if (queue->desc.samples_recordings && queue->budget.share > 0) {
        gpulap_budget_follow(&queue->budget, batch->submit_ns,
                             queue->desc.overhead_ns ? queue->desc.overhead_ns : GPULAP_BATCH_OVERHEAD_NS);
    }
    gpulap_workload workload = {0};
    size_t first_slot = 0;
    size_t first_step = 0;
    for (uint32_t i = 0; i < batch->part_count; i++) {
        const gpulap_batch_part *part = &batch->parts[i];
        gpulap_execution execution = {
            .recording = part->recording,
            .timing = timing != GPULAP_TIMED ? timing : part->timing,
            .batch_frame = batch->frame,
            .batch_workload = &workload,
            .stamp_cost_ns = &queue->info.stamp_cost_ns,
        };
        bool is_planned = i < batch->planned_part_count;
        queue->scopes->hides = is_planned ? batch->selection == GPULAP_SELECTS_NONE : batch->hides_work;
        if (is_planned && batch->selection == GPULAP_SELECTS_SOME && !part->recording->lacks_steps) {
            execution.hidden = batch->hidden;
            execution.first_step = first_step;
            first_step += part->recording->step_count;
        }
        if (execution.timing == GPULAP_TIMED && part->recording->slot_count > 0) {
            execution.ticks = &result->ticks[first_slot];
            execution.verdicts = &queue->judge.verdicts[first_slot];
            first_slot += part->recording->slot_count;
        }
        gpulap_replay(queue->scopes, &execution);
    }
}

/* Both readings are the same where the command has one tick. */
static void read_command(gpulap_queue *queue, const gpulap_item *item, const gpulap_batch_result *result,
                         gpulap_reading *begin, gpulap_reading *end)
{
    gpulap_timing timing = timing_of(result);
    if (timing != GPULAP_TIMED || !result->ticks) {
        *begin = (gpulap_reading){.timing = timing != GPULAP_TIMED ? timing : GPULAP_UNTIMED_DRIVER_DROPPED};
        *end = *begin;
        return;
    }
    bool is_work = item->type == GPULAP_ITEM_WORK;
    queue->info.stamps += !is_work && item->selection == GPULAP_SELECTS_ALL;
    *begin = (gpulap_reading){result->ticks[0], gpulap_stamps_judge_one(&queue->judge, result->ticks[0])};
    *end =
        is_work ? (gpulap_reading){result->ticks[1], gpulap_stamps_judge_one(&queue->judge, result->ticks[1])} : *begin;
    gpulap_sighting extent = {begin->ticks, end->ticks, item->submit_ns, result->seen_ns};
    bool is_timed = gpulap_span_judge(&queue->info, *begin, *end) == GPULAP_TIMED;
    place(queue, item, result, is_timed ? &extent : NULL);
    if (is_timed && is_work && queue->budget.share > 0) {
        learn(queue, &queue->device->session->command_budget, &extent,
              &(gpulap_budget_sample){.fixed_cost_ns = COMMAND_OVERHEAD_NS});
    }
}

static void replay_command(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_result *result)
{
    gpulap_scopes *scopes = queue->scopes;
    gpulap_leaf leaf = {.site = item->site, .parent = item->extras.parent};
    read_command(queue, item, result, &leaf.begin, &leaf.end);
    if (item->type == GPULAP_ITEM_BEGIN_SCOPE) {
        scopes->next_extras = item->extras;
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_STAMPED, item->site, leaf.begin, 0);
        return;
    }
    if (item->type == GPULAP_ITEM_END_SCOPE) {
        gpulap_scopes_end(scopes, GPULAP_SCOPE_STAMPED, leaf.end, false);
        return;
    }
    if (item->type == GPULAP_ITEM_WORK) {
        leaf.workload = &item->workload;
        leaf.queue_ticks =
            result->has_queue_ticks && result->timing == GPULAP_TIMED && result->ticks ? &result->ticks[2] : NULL;
        if (!leaf.parent) {
            gpulap_scopes_add_work(scopes, leaf.workload, scopes->depth);
        }
    }
    gpulap_scopes_write(scopes, scopes->depth, &leaf);
    if (leaf.parent) {
        gpulap_parent_settle(scopes->session, leaf.parent, GPULAP_TIMED);
        gpulap_parent_release(scopes->session, leaf.parent);
    }
}

void gpulap_item_replay(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_result *result)
{
    gpulap_scopes *scopes = queue->scopes;
    if (item->gap) {
        gpulap_scopes_end_all(scopes, item->gap);
    }
    scopes->submit_ns = item->submit_ns;
    scopes->frame = item->frame;
    scopes->flags = item->flags;
    scopes->hides = item->selection == GPULAP_SELECTS_NONE;
    if (item->loss) {
        gpulap_scopes_lose_work(scopes, item->loss);
    }
    if (item->type == GPULAP_ITEM_BEGIN_LABEL) {
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_QUEUE_LABEL, item->site, (gpulap_reading){0}, 0);
    } else if (item->type == GPULAP_ITEM_END_LABEL) {
        gpulap_scopes_end(scopes, GPULAP_SCOPE_QUEUE_LABEL, (gpulap_reading){0}, false);
    } else if (item->type == GPULAP_ITEM_BATCH) {
        replay_batch(queue, item, result);
    } else {
        replay_command(queue, item, result);
    }
    gpulap_parents_write_finished(scopes->session);
}
