/* Single commands, tags and scopes, on the submitting thread. */
#include "core/choices.h"
#include "core/queue_item.h"
#include "core/text.h"

#include <string.h>

enum {
    /* What a command costs the back end and its driver while it waits, roughly. */
    COMMAND_OVERHEAD_BYTES = 128
};

typedef struct request {
    gpulap_item_type type;
    const gpulap_site *site;
    const gpulap_workload *workload;
    gpulap_parent parent;
    gpulap_user_amounts amounts;
} request;

static bool choose(gpulap_session *session, const request *asked, gpulap_command_desc *command)
{
    if (command->is_chosen || asked->type == GPULAP_ITEM_END_SCOPE || !gpulap_session_has_window(session)) {
        return true;
    }
    gpulap_choices_begin(session, command->submit_ns);
    uint32_t open_marks = 0;
    bool is_chosen = asked->type == GPULAP_ITEM_WORK ? gpulap_choices_work(session, asked->site, NULL, 0)
                                                     : gpulap_choices_enter(session, asked->site, &open_marks);
    if (asked->type == GPULAP_ITEM_TAG) {
        gpulap_choices_leave(session, asked->site, &open_marks);
    }
    gpulap_choices_end(session, is_chosen);
    command->flags |= gpulap_choices_flags(session);
    return is_chosen;
}

static void fill(gpulap_queue *queue, gpulap_item *item, const request *asked, const gpulap_command_desc *command)
{
    item->site = asked->site;
    item->frame = command->frame ? command->frame : item->frame;
    item->flags = command->flags;
    item->may_wait = command->may_wait;
    item->extras = (gpulap_scope_extras){
        .parent = gpulap_parent_claim(queue->device->session, asked->parent, asked->site),
        .owns_claim = true,
        .amounts = asked->amounts,
    };
    if (asked->workload) {
        item->workload = *asked->workload;
    }
    item->is_polled = !command->result;
    if (item->is_polled) {
        item->batch = command->batch;
        item->backlog_bytes += COMMAND_OVERHEAD_BYTES;
        return;
    }
    item->result = *command->result;
    if (item->result.ticks) {
        size_t count =
            asked->type != GPULAP_ITEM_WORK ? 1 : (item->result.has_queue_ticks ? GPULAP_MAX_COMMAND_TICKS : 2);
        item->result.ticks = memcpy(item->ticks, item->result.ticks, count * sizeof *item->ticks);
    }
}

static void leave_out(gpulap_queue *queue, const request *asked, gpulap_timing reason)
{
    gpulap_session *session = queue->device->session;
    gpulap_parent_state *parent = gpulap_parent_claim(session, asked->parent, asked->site);
    if (parent) {
        gpulap_parent_settle(session, parent, reason);
        gpulap_parent_release(session, parent);
    } else if (asked->type == GPULAP_ITEM_END_SCOPE) {
        queue->gap = reason;
    } else if (asked->type != GPULAP_ITEM_TAG) {
        queue->loss = reason;
    }
}

static gpulap_status hand_over(gpulap_queue *queue, const request *asked, gpulap_command_desc *command)
{
    gpulap_session *session = queue->device->session;
    gpulap_item *item = NULL;
    gpulap_status status = gpulap_item_take(queue, asked->type, command->submit_ns, &item);
    if (status == GPULAP_ERROR_STOPPED) {
        return status;
    }
    bool is_chosen = choose(session, asked, command);
    uint64_t span_count = is_chosen && asked->type != GPULAP_ITEM_END_SCOPE;
    if (!item) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, span_count);
        leave_out(queue, asked, GPULAP_UNTIMED_OUT_OF_MEMORY);
        return status;
    }
    if (!is_chosen && command->result && asked->type != GPULAP_ITEM_BEGIN_SCOPE) {
        leave_out(queue, asked, GPULAP_UNTIMED_OUTSIDE_WINDOW);
        gpulap_item_drop(queue, item);
        return GPULAP_OK;
    }
    item->span_count = span_count;
    item->selection = is_chosen ? GPULAP_SELECTS_ALL : GPULAP_SELECTS_NONE;
    status = gpulap_item_admit(queue, item);
    if (status == GPULAP_OK) {
        fill(queue, item, asked, command);
        gpulap_item_hand_over(queue, item);
    } else {
        leave_out(queue, asked, GPULAP_UNTIMED_BACKLOG);
    }
    return status;
}

/* `ended` is the site of what this command ends, or NULL. */
static gpulap_status submit(gpulap_queue *queue, const request *asked, const gpulap_command_desc *command,
                            const gpulap_site *ended)
{
    gpulap_command_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, command) || (!own.result && !queue->desc.poll)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_session *session = queue->device->session;
    gpulap_status status = hand_over(queue, asked, &own);
    if (own.is_chosen) {
        return status;
    }
    if (ended && asked->type == GPULAP_ITEM_END_SCOPE) {
        gpulap_core_leave_scope(session, ended, own.submit_ns);
    }
    if (ended && ended->is_frame_mark && !own.frame) {
        gpulap_core_frame(session, own.submit_ns);
    }
    gpulap_core_submitted(session);
    return status;
}

gpulap_status gpulap_queue_work(gpulap_queue *queue, const gpulap_site *site, const gpulap_workload *workload,
                                gpulap_parent parent, const gpulap_command_desc *command)
{
    return submit(queue, &(request){GPULAP_ITEM_WORK, site, workload, parent, {0}}, command, site);
}

gpulap_status gpulap_queue_tag(gpulap_queue *queue, const gpulap_site *site, const gpulap_command_desc *command)
{
    return submit(queue, &(request){.type = GPULAP_ITEM_TAG, .site = site}, command, site);
}

static void end_unclosed(gpulap_queue *queue, uint32_t depth)
{
    for (; queue->stack.depth > depth; queue->stack.depth--) {
        submit(queue, &(request){.type = GPULAP_ITEM_END_SCOPE},
               &GPULAP_COMMAND_DESC(.result = &(gpulap_batch_result){.timing = GPULAP_UNTIMED_MISUSE}), NULL);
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
    request asked = {GPULAP_ITEM_BEGIN_SCOPE, site, NULL, desc ? desc->parent : gpulap_no_parent(),
                     gpulap_user_amounts_of(desc)};
    gpulap_status status = submit(queue, &asked, command, NULL);
    if (status == GPULAP_OK) {
        *scope = gpulap_scope_stack_push(&queue->stack, site, frame);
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
    if (queue->stack.depth == 0) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_status status = submit(queue, &(request){.type = GPULAP_ITEM_END_SCOPE}, command,
                                  queue->stack.open[queue->stack.depth - 1].site);
    queue->stack.depth -= status != GPULAP_ERROR_INVALID_ARGUMENT;
    return status;
}
