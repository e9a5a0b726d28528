/* The calls on a command list, which go one way for an immediate list and another for a regular one. */
#include "backends/level_zero/immediate.h"
#include "backends/level_zero/tape.h"

#include <stdlib.h>

static gpulap_ze_list *find_list(gpulap_ze *recorder, ze_command_list_handle_t handle)
{
    gpulap_ze_object *object = gpulap_handles_find(&recorder->objects, (uintptr_t)handle);
    bool is_list = object && (object->kind == GPULAP_ZE_IMMEDIATE_LIST || object->kind == GPULAP_ZE_REGULAR_LIST);
    return is_list ? (gpulap_ze_list *)object : NULL;
}

static bool is_immediate(const gpulap_ze_list *list)
{
    return list->object.kind == GPULAP_ZE_IMMEDIATE_LIST;
}

static void report_unknown_list(const gpulap_ze *recorder, const char *name)
{
    gpulap_core_complain(recorder->session, GPULAP_ERROR_STALE_HANDLE, name,
                         "is on a list that gpulap_ze_add_list or gpulap_ze_add_immediate_list was not told of");
    gpulap_core_lose(recorder->session, GPULAP_UNTIMED_MISUSE, 1);
}

/* NULL if the scope or tag is not to be recorded. */
static gpulap_ze_list *list_for_span(gpulap_ze *recorder, ze_command_list_handle_t handle,
                                     const gpulap_scope_desc *desc)
{
    if (!recorder || !gpulap_ze_is_recording(recorder)) {
        return NULL;
    }
    gpulap_ze_list *list = find_list(recorder, handle);
    if (!list) {
        report_unknown_list(recorder, desc ? desc->name : NULL);
    }
    return list;
}

gpulap_scope gpulap_ze_begin_call(gpulap_ze *recorder, ze_command_list_handle_t list, const gpulap_scope_desc *desc)
{
    gpulap_ze_list *known = list_for_span(recorder, list, desc);
    if (!known) {
        return gpulap_no_scope();
    }
    return is_immediate(known) ? gpulap_ze_immediate_begin(known, desc) : gpulap_ze_tape_begin(known, desc);
}

gpulap_status gpulap_ze_end_call(gpulap_ze *recorder, ze_command_list_handle_t list, gpulap_scope scope)
{
    gpulap_ze_list *known = recorder ? find_list(recorder, list) : NULL;
    if (!known) {
        return gpulap_is_attached(recorder) ? gpulap_core_stale_scope(recorder->session, scope) : GPULAP_OK;
    }
    return is_immediate(known) ? gpulap_ze_immediate_end(known, scope) : gpulap_ze_tape_end(known, scope);
}

void gpulap_ze_tag_call(gpulap_ze *recorder, ze_command_list_handle_t list, const gpulap_scope_desc *desc)
{
    gpulap_ze_list *known = list_for_span(recorder, list, desc);
    if (known && is_immediate(known)) {
        gpulap_ze_immediate_tag(known, desc);
    } else if (known) {
        gpulap_ze_tape_tag(known, desc);
    }
}

ze_result_t gpulap_ze_launch_call(gpulap_ze *recorder, ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                  const ze_group_count_t *group_count, ze_event_handle_t signal, uint32_t wait_count,
                                  ze_event_handle_t *waits)
{
    const gpulap_ze_launch_request launch = {kernel, group_count, signal, wait_count, waits};
    bool is_recording = gpulap_ze_is_recording(recorder);
    gpulap_ze_list *known = is_recording ? find_list(recorder, list) : NULL;
    if (known) {
        return is_immediate(known) ? gpulap_ze_immediate_launch(known, &launch) : gpulap_ze_tape_launch(known, &launch);
    }
    gpulap_ze_list unknown = {.recorder = recorder, .handle = list};
    ze_result_t result = gpulap_ze_append_launch(&unknown, &launch);
    if (is_recording && result == ZE_RESULT_SUCCESS) {
        gpulap_ze_shape shape;
        report_unknown_list(recorder, gpulap_ze_describe_launch(&unknown, &launch, &shape));
        free(unknown.kernel_name);
    }
    return result;
}

ze_result_t gpulap_ze_close_list_call(gpulap_ze *recorder, ze_command_list_handle_t list)
{
    gpulap_ze_list *regular = gpulap_ze_find(recorder, list, GPULAP_ZE_REGULAR_LIST);
    if (regular) {
        gpulap_ze_tape_close(regular);
    }
    return recorder->api.CommandListClose(list);
}

ze_result_t gpulap_ze_reset_list_call(gpulap_ze *recorder, ze_command_list_handle_t list)
{
    gpulap_ze_list *known = find_list(recorder, list);
    if (known && is_immediate(known)) {
        gpulap_ze_immediate_await(known);
    } else if (known) {
        gpulap_ze_tape_discard(known);
    }
    return recorder->api.CommandListReset(list);
}
