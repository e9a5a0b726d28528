/* The life of a queue, and the pump's rounds of it. */
#include "core/queue_item.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    STATE_INTERVAL_NS = 1000 * 1000 * 1000
};

/* Its info stays as it is, since the pump may still be reading that for a parent. */
static gpulap_queue *take_retired(gpulap_device *device, const gpulap_queue_desc *desc)
{
    gpulap_queue *found = NULL;
    for (gpulap_node *node = gpulap_handoff_take(&device->retired_queues), *next; node; node = next) {
        next = node->next;
        gpulap_queue *queue = (gpulap_queue *)node;
        if (!found && strcmp(desc->name ? desc->name : "", queue->info.name) == 0 &&
            desc->period_ns == queue->desc.period_ns && desc->valid_bits == queue->desc.valid_bits) {
            found = queue;
        } else {
            gpulap_handoff_put(&device->retired_queues, node);
        }
    }
    if (found) {
        memset(found, 0, offsetof(gpulap_queue, next));
        found->is_busy = false;
    }
    return found;
}

static gpulap_queue *allocate(gpulap_device *device, const gpulap_queue_desc *desc)
{
    const char *name = desc->name;
    gpulap_queue *created = gpulap_text_allocate(sizeof *created, &name, 1);
    if (created) {
        created->info = (gpulap_queue_info){
            .size = sizeof created->info,
            .index = atomic_fetch_add(&device->session->queue_count, 1),
            .device = &device->info,
            .name = name,
            .period_ns = desc->period_ns > 0 && desc->period_ns < 1e12 ? desc->period_ns : 0,
            .valid_bits = desc->valid_bits,
            .stamp_cost_ns = -1,
        };
    }
    return created;
}

gpulap_status gpulap_queue_create(gpulap_device *device, const gpulap_queue_desc *desc, gpulap_queue **queue)
{
    *queue = NULL;
    gpulap_queue_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || own.valid_bits > 64) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_scopes *scopes = calloc(1, sizeof *scopes);
    gpulap_queue *created = scopes ? take_retired(device, &own) : NULL;
    created = created || !scopes ? created : allocate(device, &own);
    if (!created) {
        free(scopes);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_session *session = device->session;
    created->device = device;
    created->desc = own;
    created->desc.name = created->info.name;
    scopes->session = session;
    scopes->queue = &created->info;
    created->scopes = scopes;
    created->clock = (gpulap_clock){
        .queue = &created->info,
        .calibrate = own.calibrate,
        .user = own.user,
        .has_new_counter = true,
        .last_elapsed_ticks = created->clock.last_elapsed_ticks,
        .last_seen_ns = created->clock.last_seen_ns,
    };
    created->judge = (gpulap_stamp_judge){
        .queue = &created->info,
        .clock = device->clears_slots ? NULL : &created->clock,
        .step_ticks = created->judge.step_ticks,
        .step_evidence = created->judge.step_evidence,
    };
    created->has_new_state = true;
    gpulap_budget_init(&created->budget, session->control->rules.budget, session->stream.id + created->info.index + 1);
    gpulap_handoff_put(&session->new_queues, &created->node);
    *queue = created;
    return GPULAP_OK;
}

static void retire_oldest(gpulap_queue *queue, const gpulap_batch_result *result)
{
    gpulap_item *oldest = (gpulap_item *)queue->waiting;
    queue->waiting = oldest->node.next;
    gpulap_item_replay(queue, oldest, oldest->is_polled ? result : &oldest->result);
    if (oldest->is_polled && queue->desc.release) {
        queue->desc.release(queue->desc.user, oldest->batch);
    }
    for (uint32_t i = 0; i < oldest->part_count; i++) {
        gpulap_recording_leave_backlog(oldest->parts[i].recording);
    }
    atomic_fetch_sub(&queue->device->session->backlog_bytes, oldest->backlog_bytes);
    gpulap_handoff_put(&queue->retired, &oldest->node);
}

static bool take_submitted(gpulap_queue *queue)
{
    if (!queue->waiting) {
        queue->waiting = gpulap_handoff_take(&queue->submitted);
        if (queue->waiting) {
            gpulap_session_update_counts(queue->device->session);
        }
    }
    return queue->waiting != NULL;
}

bool gpulap_queue_pump(gpulap_queue *queue, int64_t now_ns)
{
    bool shares_gpu = queue->device->session->busy_queue_count > (queue->is_busy ? 1U : 0U);
    /* Twice at most, so that a program that submits without pause cannot keep the pump from its other work. */
    for (int round = 0; round < 2 && queue->scopes && take_submitted(queue); round++) {
        gpulap_clock_sample(&queue->clock, now_ns);
        while (queue->waiting) {
            gpulap_item *oldest = (gpulap_item *)queue->waiting;
            gpulap_batch_result result = {.seen_ns = now_ns};
            if (oldest->is_polled && !queue->desc.poll(queue->desc.user, oldest->batch, &result)) {
                oldest->running_ns = now_ns;
                oldest->may_wait |= shares_gpu;
                queue->is_busy = true;
                return true;
            }
            retire_oldest(queue, &result);
        }
    }
    queue->is_busy = atomic_load(&queue->submitted.newest) != NULL;
    return queue->is_busy;
}

uint64_t gpulap_queue_waiting_frame(const gpulap_queue *queue)
{
    return queue->waiting ? ((const gpulap_item *)queue->waiting)->frame : UINT64_MAX;
}

void gpulap_queue_abandon(gpulap_queue *queue)
{
    if (!queue->scopes) {
        return;
    }
    while (take_submitted(queue)) {
        retire_oldest(queue, &(gpulap_batch_result){.timing = GPULAP_UNTIMED_UNFINISHED});
    }
    gpulap_scopes_end_all(queue->scopes, queue->gap ? queue->gap : queue->loss);
}

static void free_items(gpulap_node *node)
{
    for (gpulap_node *next; node; node = next) {
        next = node->next;
        free(((gpulap_item *)node)->parts);
        free(((gpulap_item *)node)->hidden);
        free(node);
    }
}

/* The struct stays, since the capture still refers to it. */
void gpulap_queue_close(gpulap_queue *queue)
{
    queue->is_closed = true;
    gpulap_queue_abandon(queue);
    free_items(gpulap_handoff_take(&queue->retired));
    free_items(queue->spare_items);
    free(queue->judge.verdicts);
    free(queue->scopes);
    free(queue->stack.open);
    queue->stack = (gpulap_scope_stack){0};
    queue->spare_items = NULL;
    queue->judge.verdicts = NULL;
    queue->scopes = NULL;
}

void gpulap_queue_write_state(gpulap_queue *queue, int64_t now_ns, bool is_forced)
{
    if (queue->has_new_state && (is_forced || now_ns >= queue->next_state_ns)) {
        gpulap_writer_queue(queue->device->session->writer, &queue->info);
        queue->has_new_state = false;
        queue->next_state_ns = queue->info.stamps ? now_ns + STATE_INTERVAL_NS : now_ns;
    }
}
