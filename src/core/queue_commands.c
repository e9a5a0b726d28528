/* Single commands, tags and scopes, on the submitting thread. */
#include "core/queue_item.h"
#include "core/text.h"

#include <string.h>

enum {
    /* What a command costs the back end and its driver while it waits, roughly. */
    COMMAND_OVERHEAD_BYTES = 128
};

/* After GPULAP_OK, fill the rest in and hand it over. */
static gpulap_status begin_command(gpulap_queue *queue, gpulap_item_type type, const gpulap_site *site,
                                   const gpulap_command_desc *command, gpulap_item **item)
{
    gpulap_command_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, command) || (!own.result && !queue->desc.poll)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_status status = gpulap_item_begin(queue, type, type != GPULAP_ITEM_END_SCOPE, 0, item);
    if (status != GPULAP_OK) {
        return status;
    }
    gpulap_item *begun = *item;
    begun->site = site;
    begun->submit_ns = own.submit_ns;
    begun->frame = own.frame ? own.frame : begun->frame;
    begun->flags = own.flags;
    begun->may_wait = own.may_wait;
    begun->is_polled = !own.result;
    if (begun->is_polled) {
        begun->batch = own.batch;
        begun->backlog_bytes += COMMAND_OVERHEAD_BYTES;
        return GPULAP_OK;
    }
    begun->result = *own.result;
    if (own.result->ticks) {
        size_t count = type != GPULAP_ITEM_WORK ? 1 : (own.result->has_queue_ticks ? GPULAP_MAX_COMMAND_TICKS : 2);
        begun->result.ticks = memcpy(begun->ticks, own.result->ticks, count * sizeof *begun->ticks);
    }
    return GPULAP_OK;
}

static bool is_loss(gpulap_status status)
{
    return status == GPULAP_ERROR_BACKLOG || status == GPULAP_ERROR_OUT_OF_MEMORY;
}

static void note_loss(gpulap_queue *queue, gpulap_parent handle, const gpulap_site *child)
{
    gpulap_session *session = queue->device->session;
    gpulap_parent_state *parent = gpulap_parent_claim(session, handle, child);
    if (parent) {
        gpulap_parent_settle(session, parent, GPULAP_UNTIMED_BACKLOG);
        gpulap_parent_release(session, parent);
    } else {
        queue->has_loss = true;
    }
}

static void end_marked_frame(gpulap_queue *queue, const gpulap_site *site, const gpulap_command_desc *command)
{
    if (site->is_frame_mark && !command->frame) {
        gpulap_core_frame(queue->device->session, command->submit_ns);
    }
}

gpulap_status gpulap_queue_work(gpulap_queue *queue, const gpulap_site *site, const gpulap_workload *workload,
                                gpulap_parent parent, const gpulap_command_desc *command)
{
    gpulap_item *item = NULL;
    gpulap_status status = begin_command(queue, GPULAP_ITEM_WORK, site, command, &item);
    if (status == GPULAP_OK) {
        item->workload = *workload;
        item->extras.parent = gpulap_parent_claim(queue->device->session, parent, site);
        gpulap_item_hand_over(queue, item);
    } else if (is_loss(status)) {
        note_loss(queue, parent, site);
    }
    if (status != GPULAP_ERROR_INVALID_ARGUMENT) {
        end_marked_frame(queue, site, command);
    }
    return status;
}

gpulap_status gpulap_queue_tag(gpulap_queue *queue, const gpulap_site *site, const gpulap_command_desc *command)
{
    gpulap_item *item = NULL;
    gpulap_status status = begin_command(queue, GPULAP_ITEM_TAG, site, command, &item);
    if (status == GPULAP_OK) {
        gpulap_item_hand_over(queue, item);
        end_marked_frame(queue, site, command);
    }
    return status;
}

static gpulap_status end_innermost(gpulap_queue *queue, const gpulap_command_desc *command)
{
    queue->stack.depth--;
    gpulap_item *item = NULL;
    gpulap_status status = begin_command(queue, GPULAP_ITEM_END_SCOPE, NULL, command, &item);
    if (status == GPULAP_OK) {
        gpulap_item_hand_over(queue, item);
    } else if (status != GPULAP_ERROR_STOPPED) {
        queue->has_gap = true;
    }
    return status;
}

static void end_unclosed(gpulap_queue *queue, uint32_t depth)
{
    while (queue->stack.depth > depth) {
        end_innermost(queue, &GPULAP_COMMAND_DESC(.result = &(gpulap_batch_result){.timing = GPULAP_UNTIMED_MISUSE}));
    }
}

gpulap_status gpulap_queue_begin_scope(gpulap_queue *queue, const gpulap_site *site, const gpulap_scope_desc *desc,
                                       const gpulap_command_desc *command, gpulap_scope *scope)
{
    *scope = gpulap_no_scope();
    gpulap_session *session = queue->device->session;
    uint64_t frame = gpulap_core_current_frame(session);
    end_unclosed(queue, gpulap_scope_stack_find_leak(&queue->stack, session, site, frame));
    if (!gpulap_scope_stack_reserve(&queue->stack, session)) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_parent parent = desc ? desc->parent : gpulap_no_parent();
    gpulap_item *item = NULL;
    gpulap_status status = begin_command(queue, GPULAP_ITEM_BEGIN_SCOPE, site, command, &item);
    if (status == GPULAP_OK) {
        item->extras = (gpulap_scope_extras){
            .parent = gpulap_parent_claim(session, parent, site),
            .owns_claim = true,
            .amounts = gpulap_user_amounts_of(desc),
        };
        gpulap_item_hand_over(queue, item);
        *scope = gpulap_scope_stack_push(&queue->stack, site, frame);
    } else if (is_loss(status)) {
        note_loss(queue, parent, site);
    }
    return status;
}

bool gpulap_queue_unwind(gpulap_queue *queue, gpulap_scope scope, gpulap_status *status)
{
    bool is_open;
    end_unclosed(queue, gpulap_scope_stack_find(&queue->stack, queue->device->session, scope, &is_open, status));
    return is_open;
}

gpulap_status gpulap_queue_end_scope(gpulap_queue *queue, const gpulap_command_desc *command)
{
    if (queue->stack.depth == 0 || !command) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    const gpulap_site *site = queue->stack.open[queue->stack.depth - 1].site;
    gpulap_status status = end_innermost(queue, command);
    end_marked_frame(queue, site, command);
    return status;
}
