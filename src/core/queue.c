#include "core/queue.h"

#include "capture/array.h"
#include "core/replay.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    STATE_INTERVAL_NS = 1000 * 1000 * 1000,
    /* What a batch costs the back end and its driver while it waits, roughly. */
    BATCH_OVERHEAD_BYTES = 2048
};

typedef enum item_type {
    ITEM_BATCH,
    ITEM_BEGIN_LABEL,
    ITEM_END_LABEL
} item_type;

typedef struct item {
    gpulap_node node;
    item_type type;
    bool follows_gap;
    bool may_wait;
    int64_t submit_ns;
    int64_t running_ns; /* the last time that it was seen incomplete */
    uint64_t frame;
    size_t backlog_bytes;
    const gpulap_site *label;
    void *batch;
    uint32_t part_count;
    uint32_t part_capacity;
    gpulap_batch_part *parts;
} item;

gpulap_status gpulap_queue_create(gpulap_device *device, const gpulap_queue_desc *desc, gpulap_queue **queue)
{
    *queue = NULL;
    gpulap_queue_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !own.poll || own.valid_bits > 64) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_queue *created = gpulap_text_allocate(sizeof *created, &own.name, 1);
    gpulap_scopes *scopes = calloc(1, sizeof *scopes);
    if (!created || !scopes) {
        free(created);
        free(scopes);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_session *session = device->session;
    created->device = device;
    created->desc = own;
    created->info = (gpulap_queue_info){
        .size = sizeof created->info,
        .index = atomic_fetch_add(&session->queue_count, 1),
        .device = &device->info,
        .name = own.name,
        .period_ns = own.period_ns > 0 && own.period_ns < 1e12 ? own.period_ns : 0,
        .valid_bits = own.valid_bits,
        .stamp_cost_ns = -1,
    };
    scopes->session = session;
    scopes->queue = &created->info;
    created->scopes = scopes;
    created->clock = (gpulap_clock){.queue = &created->info, .calibrate = own.calibrate, .user = own.user};
    created->judge.queue = &created->info;
    created->has_new_state = true;
    gpulap_handoff_put(&session->new_queues, &created->node);
    *queue = created;
    return GPULAP_OK;
}

/* The submitting thread's side */

static gpulap_status begin_item(gpulap_queue *queue, uint64_t span_count, uint32_t part_count, item **taken)
{
    if (!queue->spare_items) {
        queue->spare_items = gpulap_handoff_take(&queue->retired);
    }
    if (!queue->spare_items) {
        queue->spare_items = calloc(1, sizeof(item));
    }
    gpulap_session *session = queue->device->session;
    item *spare = (item *)queue->spare_items;
    if (!spare || !GPULAP_RESERVE(spare->parts, spare->part_capacity, part_count)) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, span_count);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_status status = gpulap_session_admit(session, span_count);
    if (status == GPULAP_OK) {
        queue->spare_items = spare->node.next;
        *spare = (item){
            .follows_gap = queue->has_gap,
            .frame = atomic_load(&session->frames) + 1,
            .backlog_bytes = sizeof *spare,
            .part_count = part_count,
            .part_capacity = spare->part_capacity,
            .parts = spare->parts,
        };
        queue->has_gap = false;
        *taken = spare;
    }
    return status;
}

static void hand_over(gpulap_queue *queue, item *taken)
{
    gpulap_session *session = queue->device->session;
    atomic_fetch_add(&session->backlog_bytes, taken->backlog_bytes);
    gpulap_handoff_put(&queue->submitted, &taken->node);
    gpulap_session_leave(session);
}

gpulap_status gpulap_queue_submit(gpulap_queue *queue, const gpulap_batch_desc *desc)
{
    gpulap_batch_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    uint64_t span_count = 0;
    bool is_unbalanced = false;
    for (uint32_t i = 0; i < own.part_count; i++) {
        gpulap_recording *recording = own.parts[i].recording;
        if (!recording || !recording->is_finished || (unsigned)own.parts[i].timing >= GPULAP_TIMING_COUNT) {
            return GPULAP_ERROR_INVALID_ARGUMENT;
        }
        atomic_store(&recording->is_used, true);
        span_count += recording->span_count;
        is_unbalanced |= gpulap_recording_is_unbalanced(recording);
    }
    item *batch = NULL;
    gpulap_status status = begin_item(queue, span_count, own.part_count, &batch);
    if (status != GPULAP_OK) {
        queue->has_gap = queue->has_gap || is_unbalanced;
        return status;
    }
    batch->may_wait = own.may_wait;
    batch->submit_ns = own.submit_ns;
    batch->running_ns = own.submit_ns;
    batch->batch = own.batch;
    batch->backlog_bytes += BATCH_OVERHEAD_BYTES;
    for (uint32_t i = 0; i < own.part_count; i++) {
        batch->parts[i] = own.parts[i];
        batch->backlog_bytes += own.parts[i].recording->slot_count * sizeof(uint64_t);
        gpulap_recording_enter_backlog(own.parts[i].recording);
    }
    hand_over(queue, batch);
    return GPULAP_OK;
}

static void submit_label(gpulap_queue *queue, item_type type, const gpulap_site *site, int64_t now_ns)
{
    item *label = NULL;
    if (begin_item(queue, type == ITEM_BEGIN_LABEL, 0, &label) != GPULAP_OK) {
        queue->has_gap = true;
        return;
    }
    label->type = type;
    label->label = site;
    label->submit_ns = now_ns;
    hand_over(queue, label);
}

void gpulap_queue_begin_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    submit_label(queue, ITEM_BEGIN_LABEL, site, now_ns);
}

void gpulap_queue_end_label(gpulap_queue *queue, int64_t now_ns)
{
    submit_label(queue, ITEM_END_LABEL, NULL, now_ns);
}

/* The pump's side */

static gpulap_timing judge_batch(gpulap_queue *queue, const item *batch, const gpulap_batch_result *result)
{
    if (result->timing != GPULAP_TIMED) {
        return (unsigned)result->timing < GPULAP_TIMING_COUNT ? result->timing : GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    gpulap_sighting extent = {.after_ns = batch->submit_ns, .before_ns = result->seen_ns};
    bool has_good_stamp;
    gpulap_timing timing =
        gpulap_stamps_judge(&queue->judge, batch->parts, batch->part_count, result->ticks, &extent, &has_good_stamp);
    if (has_good_stamp) {
        int64_t ready_ns = batch->submit_ns > queue->free_since_ns ? batch->submit_ns : queue->free_since_ns;
        double known_rate = queue->info.wrong_clock_rate;
        queue->scopes->flags =
            gpulap_clock_place(&queue->clock, &extent, batch->may_wait ? 0 : batch->running_ns - ready_ns);
        if (known_rate == 0 && queue->info.wrong_clock_rate != 0) {
            queue->next_state_ns = INT64_MIN;
        }
    }
    queue->free_since_ns = result->seen_ns;
    queue->has_new_state = true;
    return timing;
}

static void replay_batch(gpulap_queue *queue, const item *batch, const gpulap_batch_result *result)
{
    gpulap_timing timing = judge_batch(queue, batch, result);
    gpulap_workload workload = {0};
    size_t first_slot = 0;
    for (uint32_t i = 0; i < batch->part_count; i++) {
        const gpulap_batch_part *part = &batch->parts[i];
        gpulap_execution execution = {
            .recording = part->recording,
            .timing = timing != GPULAP_TIMED ? timing : part->timing,
            .batch_workload = &workload,
            .stamp_cost_ns = &queue->info.stamp_cost_ns,
        };
        if (execution.timing == GPULAP_TIMED && part->recording->slot_count > 0) {
            execution.ticks = &result->ticks[first_slot];
            execution.verdicts = &queue->judge.verdicts[first_slot];
            first_slot += part->recording->slot_count;
        }
        gpulap_replay(queue->scopes, &execution);
    }
}

static void retire_oldest(gpulap_queue *queue, const gpulap_batch_result *result)
{
    item *oldest = (item *)queue->waiting;
    queue->waiting = oldest->node.next;
    gpulap_scopes *scopes = queue->scopes;
    if (oldest->follows_gap) {
        gpulap_scopes_end_all(scopes, GPULAP_UNTIMED_BACKLOG);
    }
    scopes->submit_ns = oldest->submit_ns;
    scopes->frame = oldest->frame;
    scopes->flags = 0;
    if (oldest->type == ITEM_BEGIN_LABEL) {
        gpulap_scopes_begin(scopes, GPULAP_SCOPE_QUEUE_LABEL, oldest->label, (gpulap_reading){0}, 0);
    } else if (oldest->type == ITEM_END_LABEL) {
        gpulap_scopes_end(scopes, GPULAP_SCOPE_QUEUE_LABEL, (gpulap_reading){0}, false);
    } else {
        replay_batch(queue, oldest, result);
        if (queue->desc.release) {
            queue->desc.release(queue->desc.user, oldest->batch);
        }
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
            item *oldest = (item *)queue->waiting;
            gpulap_batch_result result = {.seen_ns = now_ns};
            if (oldest->type == ITEM_BATCH && !queue->desc.poll(queue->desc.user, oldest->batch, &result)) {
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

void gpulap_queue_abandon(gpulap_queue *queue)
{
    if (!queue->scopes) {
        return;
    }
    while (take_submitted(queue)) {
        retire_oldest(queue, &(gpulap_batch_result){.timing = GPULAP_UNTIMED_UNFINISHED});
    }
    gpulap_scopes_end_all(queue->scopes, queue->has_gap ? GPULAP_UNTIMED_BACKLOG : GPULAP_TIMED);
}

static void free_items(gpulap_node *node)
{
    for (gpulap_node *next; node; node = next) {
        next = node->next;
        free(((item *)node)->parts);
        free(node);
    }
}

/* The struct stays, since the capture still refers to it. */
void gpulap_queue_close(gpulap_queue *queue)
{
    gpulap_queue_abandon(queue);
    free_items(gpulap_handoff_take(&queue->retired));
    free_items(queue->spare_items);
    free(queue->judge.verdicts);
    free(queue->scopes);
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
