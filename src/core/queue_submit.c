/* Batches and labels, on the submitting thread. */
#include "core/choices.h"
#include "core/queue_select.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    /* What a batch costs the back end and its driver while it waits, roughly. */
    BATCH_OVERHEAD_BYTES = 2048
};

gpulap_status gpulap_item_take(gpulap_queue *queue, gpulap_item_type type, int64_t submit_ns, gpulap_item **item)
{
    gpulap_session *session = queue->device->session;
    if (queue->is_closed || !gpulap_session_enter(session)) {
        return GPULAP_ERROR_STOPPED;
    }
    if (!queue->spare_items) {
        queue->spare_items = gpulap_handoff_take(&queue->retired);
    }
    gpulap_item *spare = queue->spare_items ? (gpulap_item *)queue->spare_items : calloc(1, sizeof *spare);
    if (!spare) {
        gpulap_session_leave(session);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    queue->spare_items = spare->node.next;
    *spare = (gpulap_item){
        .type = type,
        .submit_ns = submit_ns,
        .frame = gpulap_core_current_frame(session),
        .backlog_bytes = sizeof *spare,
        .part_capacity = spare->part_capacity,
        .parts = spare->parts,
        .hidden_capacity = spare->hidden_capacity,
        .hidden = spare->hidden,
    };
    *item = spare;
    return GPULAP_OK;
}

static void let_debugger_go(gpulap_session *session, const gpulap_item *item)
{
    if (item->holds_debugger) {
        atomic_fetch_sub(&session->debugged_plans, 1);
    }
}

void gpulap_item_drop(gpulap_queue *queue, gpulap_item *item)
{
    let_debugger_go(queue->device->session, item);
    item->node.next = queue->spare_items;
    queue->spare_items = &item->node;
    gpulap_session_leave(queue->device->session);
}

gpulap_status gpulap_item_admit(gpulap_queue *queue, gpulap_item *item)
{
    gpulap_status status = gpulap_session_request(queue->device->session, item->span_count);
    if (status != GPULAP_OK) {
        gpulap_item_drop(queue, item);
    }
    return status;
}

void gpulap_item_hand_over(gpulap_queue *queue, gpulap_item *item)
{
    gpulap_session *session = queue->device->session;
    let_debugger_go(session, item);
    item->running_ns = item->submit_ns;
    item->gap = queue->gap ? atomic_exchange(&queue->gap, GPULAP_TIMED) : GPULAP_TIMED;
    item->loss = queue->loss ? atomic_exchange(&queue->loss, GPULAP_TIMED) : GPULAP_TIMED;
    atomic_fetch_add(&session->backlog_bytes, item->backlog_bytes);
    gpulap_handoff_put(&queue->submitted, &item->node);
    gpulap_session_leave(session);
}

/* Batches */

static bool are_valid(const gpulap_batch_part *parts, uint32_t part_count)
{
    for (uint32_t i = 0; i < part_count; i++) {
        if (!parts[i].recording || !parts[i].recording->is_finished ||
            (unsigned)parts[i].timing >= GPULAP_TIMING_COUNT) {
            return false;
        }
    }
    return true;
}

static uint64_t count_spans(const gpulap_batch_part *parts, uint32_t part_count)
{
    uint64_t span_count = 0;
    for (uint32_t i = 0; i < part_count; i++) {
        span_count += parts[i].recording->span_count;
        atomic_store_explicit(&parts[i].recording->is_used, true, memory_order_relaxed);
    }
    return span_count;
}

static bool are_unbalanced(const gpulap_batch_part *parts, uint32_t part_count)
{
    while (part_count > 0 && !gpulap_recording_is_unbalanced(parts[part_count - 1].recording)) {
        part_count--;
    }
    return part_count > 0;
}

/* The pump will not see these, so the labels and parents around them are short of their work. */
static void leave_out(gpulap_queue *queue, const gpulap_batch_part *parts, uint32_t part_count, gpulap_timing reason)
{
    for (uint32_t i = 0; i < part_count; i++) {
        gpulap_recording_settle_parents(parts[i].recording, reason);
        if (parts[i].timing == GPULAP_TIMED && reason != GPULAP_UNTIMED_OUTSIDE_WINDOW) {
            atomic_store(&parts[i].recording->has_unread_run, true);
        }
        if (gpulap_recording_is_unbalanced(parts[i].recording)) {
            queue->gap = reason;
        } else if (parts[i].recording->span_count > 0) {
            queue->loss = reason;
        }
    }
}

static gpulap_status plan_batch(gpulap_queue *queue, const gpulap_batch_part *parts, uint32_t part_count,
                                int64_t submit_ns, gpulap_item **plan)
{
    gpulap_status status = gpulap_item_take(queue, GPULAP_ITEM_BATCH, submit_ns, plan);
    if (status != GPULAP_OK) {
        return status;
    }
    gpulap_item *item = *plan;
    item->span_count = count_spans(parts, part_count);
    item->planned_part_count = part_count;
    gpulap_session *session = queue->device->session;
    if (!gpulap_session_has_window(session) && !*session->frame_mark) {
        return GPULAP_OK;
    }
    for (uint32_t i = 0; i < part_count; i++) {
        item->step_count += parts[i].recording->step_count;
    }
    if (!GPULAP_RESERVE(item->hidden, item->hidden_capacity, item->step_count / 64 + 1)) {
        gpulap_item_drop(queue, item);
        *plan = NULL;
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_select_batch(queue, item, parts, part_count);
    return GPULAP_OK;
}

gpulap_choice gpulap_queue_plan(gpulap_queue *queue, const gpulap_batch_part *parts, uint32_t part_count,
                                int64_t submit_ns, gpulap_plan **plan)
{
    *plan = NULL;
    if (!are_valid(parts, part_count)) {
        return GPULAP_CHOICE_SKIP;
    }
    gpulap_status status = plan_batch(queue, parts, part_count, submit_ns, plan);
    if (status == GPULAP_ERROR_STOPPED || (*plan && (*plan)->selection == GPULAP_SELECTS_NONE)) {
        return GPULAP_CHOICE_SKIP;
    }
    if (!*plan || queue->desc.samples_recordings) {
        return GPULAP_CHOICE_TIME;
    }
    (*plan)->choice = gpulap_budget_draw_batch(
        &queue->budget, submit_ns, queue->desc.overhead_ns ? queue->desc.overhead_ns : GPULAP_BATCH_OVERHEAD_NS);
    (*plan)->flags |= (*plan)->choice == GPULAP_CHOICE_COARSE ? GPULAP_FLAG_COARSE : 0;
    return (*plan)->choice;
}

bool gpulap_queue_sample(gpulap_queue *queue)
{
    return gpulap_budget_draw(&queue->budget) == GPULAP_CHOICE_TIME;
}

/* Takes the item over, whatever comes of it. */
static gpulap_status hand_over_batch(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_part *parts,
                                     uint32_t part_count)
{
    uint64_t added_count = count_spans(parts + item->planned_part_count, part_count - item->planned_part_count);
    item->span_count += item->hides_work ? 0 : added_count;
    if (!GPULAP_RESERVE(item->parts, item->part_capacity, part_count)) {
        gpulap_core_lose(queue->device->session, GPULAP_UNTIMED_OUT_OF_MEMORY, item->span_count);
        gpulap_item_drop(queue, item);
        leave_out(queue, parts, part_count, GPULAP_UNTIMED_OUT_OF_MEMORY);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_status status = gpulap_item_admit(queue, item);
    if (status != GPULAP_OK) {
        leave_out(queue, parts, part_count, GPULAP_UNTIMED_BACKLOG);
        return status;
    }
    item->part_count = part_count;
    item->backlog_bytes += BATCH_OVERHEAD_BYTES;
    for (uint32_t i = 0; i < part_count; i++) {
        item->parts[i] = parts[i];
        if (atomic_load_explicit(&parts[i].recording->has_unread_run, memory_order_relaxed)) {
            item->follows_unread_run |= atomic_exchange(&parts[i].recording->has_unread_run, false);
        }
        item->backlog_bytes += parts[i].recording->slot_count * sizeof(uint64_t);
        gpulap_recording_enter_backlog(parts[i].recording);
    }
    gpulap_item_hand_over(queue, item);
    return GPULAP_OK;
}

static bool has_stamped_part(const gpulap_batch_part *parts, uint32_t part_count)
{
    while (part_count > 0 &&
           !(parts[part_count - 1].timing == GPULAP_TIMED && parts[part_count - 1].recording->stamp_count > 0)) {
        part_count--;
    }
    return part_count > 0;
}

gpulap_status gpulap_queue_submit(gpulap_queue *queue, const gpulap_batch_desc *desc)
{
    gpulap_session *session = queue->device->session;
    gpulap_batch_desc own;
    bool is_valid =
        gpulap_desc_copy(&own, sizeof own, desc) && queue->desc.poll && are_valid(own.parts, own.part_count);
    gpulap_item *item = own.plan;
    if (!is_valid || (item && item->planned_part_count > own.part_count)) {
        if (item) {
            gpulap_item_drop(queue, item);
        }
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_status status = item ? GPULAP_OK : plan_batch(queue, own.parts, own.part_count, own.submit_ns, &item);
    if (status == GPULAP_OK) {
        /* A back end that could not leave the stamps out has timed it in detail after all. */
        item->flags &=
            has_stamped_part(own.parts, item->planned_part_count) ? ~(uint32_t)GPULAP_FLAG_COARSE : UINT32_MAX;
        item->is_polled = true;
        item->may_wait = own.may_wait;
        item->batch = own.batch;
        status = hand_over_batch(queue, item, own.parts, own.part_count);
    } else if (status == GPULAP_ERROR_OUT_OF_MEMORY) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, count_spans(own.parts, own.part_count));
        leave_out(queue, own.parts, own.part_count, GPULAP_UNTIMED_OUT_OF_MEMORY);
    }
    gpulap_core_submitted(session);
    return status;
}

void gpulap_queue_skip(gpulap_queue *queue, gpulap_plan *plan, const gpulap_batch_part *parts, uint32_t part_count)
{
    if (plan && (plan->selection != GPULAP_SELECTS_NONE || are_unbalanced(parts, part_count))) {
        /* The pump must still follow the labels, for later work to be under the right ones. */
        plan->result.timing =
            plan->choice == GPULAP_CHOICE_TIME ? GPULAP_UNTIMED_OUTSIDE_WINDOW : GPULAP_UNTIMED_SAMPLED_OUT;
        hand_over_batch(queue, plan, parts, part_count);
    } else if (plan) {
        leave_out(queue, parts, part_count, GPULAP_UNTIMED_OUTSIDE_WINDOW);
        gpulap_item_drop(queue, plan);
    }
    gpulap_core_submitted(queue->device->session);
}

/* Labels. A NULL site ends one. */

static void submit_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    gpulap_item *label = NULL;
    gpulap_status status =
        gpulap_item_take(queue, site ? GPULAP_ITEM_BEGIN_LABEL : GPULAP_ITEM_END_LABEL, now_ns, &label);
    if (status == GPULAP_ERROR_STOPPED) {
        return;
    }
    bool is_chosen = gpulap_select_label(queue, site, now_ns);
    if (label) {
        label->site = site;
        label->selection = is_chosen ? GPULAP_SELECTS_ALL : GPULAP_SELECTS_NONE;
        label->span_count = site && is_chosen;
        status = gpulap_item_admit(queue, label);
    } else {
        gpulap_core_lose(queue->device->session, GPULAP_UNTIMED_OUT_OF_MEMORY, site && is_chosen);
    }
    if (status == GPULAP_OK) {
        gpulap_item_hand_over(queue, label);
    } else {
        queue->gap = label ? GPULAP_UNTIMED_BACKLOG : GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
}

void gpulap_queue_begin_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    submit_label(queue, site, now_ns);
}

void gpulap_queue_end_label(gpulap_queue *queue, int64_t now_ns)
{
    submit_label(queue, NULL, now_ns);
}
