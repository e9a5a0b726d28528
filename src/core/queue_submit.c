/* Batches and labels, on the submitting thread. */
#include "core/queue_item.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    /* What a batch costs the back end and its driver while it waits, roughly. */
    BATCH_OVERHEAD_BYTES = 2048
};

gpulap_status gpulap_item_begin(gpulap_queue *queue, gpulap_item_type type, uint64_t span_count, uint32_t part_count,
                                gpulap_item **item)
{
    gpulap_session *session = queue->device->session;
    if (!gpulap_core_is_recording(session) || queue->is_closed) {
        return GPULAP_ERROR_STOPPED;
    }
    if (!queue->spare_items) {
        queue->spare_items = gpulap_handoff_take(&queue->retired);
    }
    if (!queue->spare_items) {
        queue->spare_items = calloc(1, sizeof(gpulap_item));
    }
    gpulap_item *spare = (gpulap_item *)queue->spare_items;
    if (!spare || !GPULAP_RESERVE(spare->parts, spare->part_capacity, part_count)) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, span_count);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_status status = gpulap_session_admit(session, span_count);
    if (status == GPULAP_OK) {
        queue->spare_items = spare->node.next;
        *spare = (gpulap_item){
            .type = type,
            .follows_gap = queue->has_gap,
            .follows_loss = queue->has_loss,
            .frame = gpulap_core_current_frame(session),
            .backlog_bytes = sizeof *spare,
            .part_count = part_count,
            .part_capacity = spare->part_capacity,
            .parts = spare->parts,
        };
        if (spare->follows_gap || spare->follows_loss) {
            queue->has_gap = false;
            queue->has_loss = false;
        }
        *item = spare;
    }
    return status;
}

void gpulap_item_hand_over(gpulap_queue *queue, gpulap_item *item)
{
    gpulap_session *session = queue->device->session;
    item->running_ns = item->submit_ns;
    atomic_fetch_add(&session->backlog_bytes, item->backlog_bytes);
    gpulap_handoff_put(&queue->submitted, &item->node);
    gpulap_session_leave(session);
}

/* `marks` has a bit for each open label, innermost lowest, that is set if its end is a frame's. */
static void follow_label(gpulap_session *session, uint64_t *marks, const gpulap_site *begun, int64_t now_ns)
{
    if (!begun && *marks & 1) {
        gpulap_core_frame(session, now_ns);
    }
    *marks = begun ? *marks << 1 | begun->is_frame_mark : *marks >> 1;
}

static void end_marked_frames(gpulap_queue *queue, const gpulap_recording *recording, int64_t now_ns)
{
    gpulap_session *session = queue->device->session;
    for (uint32_t i = 0; i < recording->step_count; i++) {
        const gpulap_step *step = &recording->arrays.steps[i];
        if (step->type == GPULAP_STEP_BEGIN_LABEL || step->type == GPULAP_STEP_END_LABEL) {
            follow_label(session, &queue->label_marks, step->site, now_ns);
        } else if (step->type == GPULAP_STEP_BEGIN_SPAN && step->site->is_frame_mark) {
            gpulap_core_frame(session, now_ns);
        }
    }
}

gpulap_status gpulap_queue_submit(gpulap_queue *queue, const gpulap_batch_desc *desc)
{
    gpulap_batch_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !queue->desc.poll) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    uint64_t span_count = 0;
    bool is_unbalanced = false;
    for (uint32_t i = 0; i < own.part_count; i++) {
        gpulap_recording *recording = own.parts[i].recording;
        if (!recording || !recording->is_finished || (unsigned)own.parts[i].timing >= GPULAP_TIMING_COUNT) {
            return GPULAP_ERROR_INVALID_ARGUMENT;
        }
        span_count += recording->span_count;
        is_unbalanced |= gpulap_recording_is_unbalanced(recording);
    }
    for (uint32_t i = 0; i < own.part_count; i++) {
        atomic_store(&own.parts[i].recording->is_used, true);
    }
    gpulap_item *batch = NULL;
    gpulap_status status = gpulap_item_begin(queue, GPULAP_ITEM_BATCH, span_count, own.part_count, &batch);
    if (status == GPULAP_OK) {
        batch->is_polled = true;
        batch->may_wait = own.may_wait;
        batch->submit_ns = own.submit_ns;
        batch->batch = own.batch;
        batch->backlog_bytes += BATCH_OVERHEAD_BYTES;
        for (uint32_t i = 0; i < own.part_count; i++) {
            batch->parts[i] = own.parts[i];
            batch->backlog_bytes += own.parts[i].recording->slot_count * sizeof(uint64_t);
            gpulap_recording_enter_backlog(own.parts[i].recording);
        }
        gpulap_item_hand_over(queue, batch);
    } else if (status != GPULAP_ERROR_STOPPED) {
        queue->has_gap = queue->has_gap || is_unbalanced;
        queue->has_loss = queue->has_loss || span_count > 0;
        for (uint32_t i = 0; i < own.part_count; i++) {
            gpulap_recording_settle_parents(own.parts[i].recording, GPULAP_UNTIMED_BACKLOG);
        }
    }
    for (uint32_t i = 0; *queue->device->session->frame_mark && i < own.part_count; i++) {
        end_marked_frames(queue, own.parts[i].recording, own.submit_ns);
    }
    return status;
}

/* A NULL site ends one. */
static void submit_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    gpulap_item *label = NULL;
    gpulap_status status =
        gpulap_item_begin(queue, site ? GPULAP_ITEM_BEGIN_LABEL : GPULAP_ITEM_END_LABEL, site != NULL, 0, &label);
    if (status == GPULAP_OK) {
        label->site = site;
        label->submit_ns = now_ns;
        gpulap_item_hand_over(queue, label);
    } else if (status != GPULAP_ERROR_STOPPED) {
        queue->has_gap = true;
    }
    follow_label(queue->device->session, &queue->queue_label_marks, site, now_ns);
}

void gpulap_queue_begin_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    submit_label(queue, site, now_ns);
}

void gpulap_queue_end_label(gpulap_queue *queue, int64_t now_ns)
{
    submit_label(queue, NULL, now_ns);
}
