#include "backends/level_zero/immediate.h"

#include "backends/level_zero/lane.h"
#include "core/sites.h"
#include "os/os.h"

enum {
    BEGAN_WITHOUT_STAMP = 1 /* in a scope's handle */
};

/* The host cannot tell how long anything should take, since the list may hold work that gpulap has not seen. */
static gpulap_command_desc begin_command(void)
{
    return GPULAP_COMMAND_DESC(.submit_ns = gpulap_os_now_ns(), .may_wait = true);
}

static void leave_untimed(gpulap_command_desc *command, gpulap_timing reason)
{
    static const gpulap_batch_result results[] = {
        [GPULAP_UNTIMED_UNSUPPORTED] = {.timing = GPULAP_UNTIMED_UNSUPPORTED},
        [GPULAP_UNTIMED_POOL_EXHAUSTED] = {.timing = GPULAP_UNTIMED_POOL_EXHAUSTED},
        [GPULAP_UNTIMED_SAMPLED_OUT] = {.timing = GPULAP_UNTIMED_SAMPLED_OUT},
        [GPULAP_UNTIMED_OUTSIDE_WINDOW] = {.timing = GPULAP_UNTIMED_OUTSIDE_WINDOW},
        [GPULAP_UNTIMED_UNFINISHED] = {.timing = GPULAP_UNTIMED_UNFINISHED},
    };
    command->batch = NULL;
    command->result = &results[reason];
}

static gpulap_ze_slot *take_slot(const gpulap_ze_list *list, gpulap_ze_slot_kind kind, gpulap_command_desc *command)
{
    gpulap_ze_slot *slot = gpulap_ze_slots_take(&list->recorder->slots, kind);
    if (slot) {
        slot->submit_ns = command->submit_ns;
        command->batch = slot;
    } else {
        leave_untimed(command, GPULAP_UNTIMED_POOL_EXHAUSTED);
    }
    return slot;
}

/* For a slot that the driver would not take. */
static void drop_slot(const gpulap_ze_list *list, gpulap_command_desc *command)
{
    gpulap_ze_slots_give_back(&list->recorder->slots, command->batch);
    leave_untimed(command, GPULAP_UNTIMED_UNSUPPORTED);
}

static void stamp(gpulap_ze_list *list, gpulap_command_desc *command)
{
    gpulap_ze_slot *slot = take_slot(list, GPULAP_ZE_SLOT_STAMPS, command);
    if (slot && !gpulap_ze_append_stamp(list, slot->words, slot->event, NULL)) {
        drop_slot(list, command);
    }
}

static void check_taken(const gpulap_ze_list *list, const gpulap_command_desc *command, gpulap_status status)
{
    if (status != GPULAP_OK) {
        gpulap_ze_batch_abandon(list->recorder, command->batch);
    }
}

static gpulap_queue *queue_for_span(gpulap_ze_list *list)
{
    gpulap_queue *queue = gpulap_ze_lane_queue(list->recorder, &list->object);
    if (!queue) {
        gpulap_core_lose(list->recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    }
    return queue;
}

/* A scope that begins outside the window still goes to the core, since work in the window may lie under it. */
gpulap_scope gpulap_ze_immediate_begin(gpulap_ze_list *list, const gpulap_scope_desc *desc)
{
    gpulap_session *session = list->recorder->session;
    gpulap_scope scope = gpulap_no_scope();
    gpulap_command_desc command = begin_command();
    gpulap_outlook outlook = gpulap_core_outlook(session, command.submit_ns);
    gpulap_queue *queue = outlook == GPULAP_OUTLOOK_NEVER ? NULL : queue_for_span(list);
    if (!queue) {
        return scope;
    }
    const gpulap_site *site = gpulap_site_of_scope(session, desc, GPULAP_KIND_SCOPE, GPULAP_ZE_API_NAME);
    if (outlook == GPULAP_OUTLOOK_NOT_YET) {
        leave_untimed(&command, GPULAP_UNTIMED_OUTSIDE_WINDOW);
    } else {
        stamp(list, &command);
    }
    check_taken(list, &command, gpulap_queue_begin_scope(queue, site, desc, &command, &scope));
    scope.backend = scope.id && outlook == GPULAP_OUTLOOK_NOT_YET ? BEGAN_WITHOUT_STAMP : 0;
    return scope;
}

gpulap_status gpulap_ze_immediate_end(gpulap_ze_list *list, gpulap_scope scope)
{
    if (!list->object.lane) {
        return list->recorder->session ? gpulap_core_stale_scope(list->recorder->session, scope) : GPULAP_OK;
    }
    gpulap_queue *queue = list->object.lane->queue;
    gpulap_status status = GPULAP_OK;
    if (gpulap_queue_unwind(queue, scope, &status)) {
        gpulap_command_desc command = begin_command();
        if (scope.backend == BEGAN_WITHOUT_STAMP) {
            leave_untimed(&command, GPULAP_UNTIMED_OUTSIDE_WINDOW);
        } else if (gpulap_ze_is_recording(list->recorder)) {
            stamp(list, &command);
        } else {
            leave_untimed(&command, GPULAP_UNTIMED_UNFINISHED);
        }
        check_taken(list, &command, gpulap_queue_end_scope(queue, &command));
    }
    return status;
}

/* What the core leaves to a back end that asks the window first. */
static void conclude(gpulap_session *session, const gpulap_site *site, const gpulap_command_desc *command)
{
    if (site->is_frame_mark) {
        gpulap_core_frame(session, command->submit_ns);
    }
    gpulap_core_submitted(session);
}

void gpulap_ze_immediate_tag(gpulap_ze_list *list, const gpulap_scope_desc *desc)
{
    gpulap_session *session = list->recorder->session;
    const gpulap_site *site = gpulap_site_of_scope(session, desc, GPULAP_KIND_TAG, GPULAP_ZE_API_NAME);
    gpulap_command_desc command = begin_command();
    command.is_chosen = true;
    gpulap_queue *queue = gpulap_core_enter_scope(session, site, command.submit_ns) ? queue_for_span(list) : NULL;
    if (queue) {
        stamp(list, &command);
        check_taken(list, &command, gpulap_queue_tag(queue, site, &command));
    }
    gpulap_core_leave_scope(session, site, command.submit_ns);
    conclude(session, site, &command);
}

static ze_result_t launch_with_event(gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                     gpulap_command_desc *command)
{
    const gpulap_ze_slot *slot = take_slot(list, GPULAP_ZE_SLOT_KERNEL, command);
    if (!slot) {
        return gpulap_ze_append_launch(list, launch);
    }
    ze_result_t result;
    if (!gpulap_ze_append_timed_launch(list, launch, slot->event, &result)) {
        drop_slot(list, command);
    }
    return result;
}

static ze_result_t launch_between_stamps(gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                         gpulap_command_desc *command)
{
    gpulap_ze_slot *slot = take_slot(list, GPULAP_ZE_SLOT_STAMPS, command);
    if (slot && !gpulap_ze_append_stamp(list, &slot->words[0], NULL, launch)) {
        drop_slot(list, command);
    }
    ze_result_t result = gpulap_ze_append_launch(list, launch);
    if (command->batch && !gpulap_ze_append_stamp(list, &slot->words[1], slot->event, NULL)) {
        /* The first stamp is still to be written. If no event can tell when, the slot is never used again. */
        gpulap_ze_batch_abandon(list->recorder, gpulap_ze_append_barrier(list, slot->event) ? slot : NULL);
        leave_untimed(command, GPULAP_UNTIMED_UNSUPPORTED);
    }
    command->flags |= command->batch ? GPULAP_ZE_BRACKETED_FLAGS : 0;
    return result;
}

static ze_result_t launch_as_chosen(gpulap_ze_list *list, const gpulap_ze_launch_request *launch, gpulap_choice choice,
                                    gpulap_command_desc *command)
{
    if (choice != GPULAP_CHOICE_TIME) {
        leave_untimed(command, GPULAP_UNTIMED_SAMPLED_OUT);
        return gpulap_ze_append_launch(list, launch);
    }
    return gpulap_ze_needs_bracket(list, launch) ? launch_between_stamps(list, launch, command)
                                                 : launch_with_event(list, launch, command);
}

ze_result_t gpulap_ze_immediate_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch)
{
    gpulap_session *session = list->recorder->session;
    gpulap_command_desc command = begin_command();
    if (!launch->kernel || !launch->group_count ||
        gpulap_core_outlook(session, command.submit_ns) == GPULAP_OUTLOOK_NEVER) {
        return gpulap_ze_append_launch(list, launch);
    }
    gpulap_ze_shape shape;
    const char *name = gpulap_ze_describe_launch(list, launch, &shape);
    const gpulap_site *site = gpulap_ze_kernel_site(list->recorder, name, &shape);
    command.is_chosen = true;
    gpulap_choice choice = gpulap_core_choose_work(session, site, command.submit_ns, &command.flags);
    ze_result_t result = launch_as_chosen(list, launch, choice, &command);
    gpulap_queue *queue = result == ZE_RESULT_SUCCESS && choice != GPULAP_CHOICE_SKIP ? queue_for_span(list) : NULL;
    if (queue) {
        gpulap_workload workload = gpulap_ze_kernel_workload(&shape);
        check_taken(list, &command, gpulap_queue_work(queue, site, &workload, gpulap_no_parent(), &command));
    } else {
        gpulap_ze_batch_abandon(list->recorder, command.batch);
    }
    conclude(session, site, &command);
    return result;
}

void gpulap_ze_immediate_await(gpulap_ze_list *list)
{
    gpulap_ze_slots *slots = &list->recorder->slots;
    gpulap_ze_slot *slot = list->has_stamps ? gpulap_ze_slots_take(slots, GPULAP_ZE_SLOT_STAMPS) : NULL;
    if (slot && gpulap_ze_append_barrier(list, slot->event) && !gpulap_ze_slot_await(slots, slot)) {
        gpulap_ze_batch_abandon(list->recorder, slot);
    } else {
        gpulap_ze_slots_give_back(slots, slot);
    }
    list->has_stamps = false;
}
