/* Command lists and queues. */
#include "driver.h"

#include <stdlib.h>

enum {
    SMALL_COMMAND_NS = 300
};

static ze_result_t CommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                     const ze_command_list_desc_t *desc, ze_command_list_handle_t *handle)
{
    (void)device;
    ze_result_t result = enter(__func__);
    if (result == ZE_RESULT_SUCCESS && is_live(context, CONTEXT)) {
        list *created = create_object(LIST, sizeof *created);
        created->ordinal = desc->commandQueueGroupOrdinal;
        *handle = (ze_command_list_handle_t)created;
    }
    return leave(result);
}

static ze_result_t CommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                              const ze_command_queue_desc_t *desc, ze_command_list_handle_t *handle)
{
    (void)device;
    enter(__func__);
    is_live(context, CONTEXT);
    list *created = create_object(LIST, sizeof *created);
    created->is_immediate = true;
    created->is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    *handle = (ze_command_list_handle_t)created;
    return leave(ZE_RESULT_SUCCESS);
}

static void empty(list *emptied)
{
    is_live(emptied, LIST);
    require(emptied->object.uses == 0, "a list must not be reset or destroyed while the device is running it");
    while (emptied->commands.first) {
        command *first = emptied->commands.first;
        emptied->commands.first = first->next;
        free(first);
    }
    emptied->is_closed = false;
}

static ze_result_t CommandListDestroy(ze_command_list_handle_t handle)
{
    enter(__func__);
    empty((list *)handle);
    destroy_object(handle, LIST);
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t CommandListReset(ze_command_list_handle_t handle)
{
    enter(__func__);
    empty((list *)handle);
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t CommandListClose(ze_command_list_handle_t handle)
{
    enter(__func__);
    is_live(handle, LIST);
    ((list *)handle)->is_closed = true;
    return leave(ZE_RESULT_SUCCESS);
}

typedef struct events {
    uint32_t count;
    ze_event_handle_t *handles;
} events;

static ze_result_t append(const char *function, ze_command_list_handle_t handle, const command *model,
                          ze_event_handle_t signal, events waits, events subjects)
{
    ze_result_t result = enter(function);
    list *target = (list *)handle;
    if (result != ZE_RESULT_SUCCESS || !is_live(target, LIST) ||
        !require(!target->is_closed, "a closed list takes no commands")) {
        return leave(result);
    }
    command *added = malloc(sizeof *added + (waits.count + subjects.count) * sizeof(event *));
    if (!added) {
        abort();
    }
    *added = *model;
    added->list = target;
    added->signal = (event *)signal;
    added->wait_count = waits.count;
    added->event_count = waits.count + subjects.count;
    for (uint32_t i = 0; i < added->event_count; i++) {
        added->events[i] = (event *)(i < waits.count ? waits.handles[i] : subjects.handles[i - waits.count]);
    }
    if (added->type == STAMP || added->type == QUERY) {
        size_t alignment = added->type == STAMP ? sizeof(uint64_t) : sizeof(ze_kernel_timestamp_result_t);
        require((uintptr_t)added->target % alignment == 0, "timestamps must be written to aligned memory");
    }
    if (target->is_immediate) {
        engine_submit(&target->engine, added, now_ns());
        free(added);
        await_flag(&target->engine.is_busy, false, target->is_synchronous ? UINT64_MAX : 0);
    } else {
        chain_add(&target->commands, added);
    }
    return leave(result);
}

static const events none = {0, NULL};

static ze_result_t CommandListAppendBarrier(ze_command_list_handle_t handle, ze_event_handle_t signal,
                                            uint32_t wait_count, ze_event_handle_t *waits)
{
    return append(__func__, handle, &(command){.type = BARRIER}, signal, (events){wait_count, waits}, none);
}

static ze_result_t CommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t handle, uint64_t *word,
                                                         ze_event_handle_t signal, uint32_t wait_count,
                                                         ze_event_handle_t *waits)
{
    command stamp = {.type = STAMP, .duration_ns = TEST_ZE_STAMP_NS, .size_bytes = sizeof *word};
    stamp.target = word;
    return append(__func__, handle, &stamp, signal, (events){wait_count, waits}, none);
}

static ze_result_t CommandListAppendMemoryCopy(ze_command_list_handle_t handle, void *target, const void *source,
                                               size_t size_bytes, ze_event_handle_t signal, uint32_t wait_count,
                                               ze_event_handle_t *waits)
{
    const command copy = {
        .type = COPY, .duration_ns = SMALL_COMMAND_NS, .target = target, .source = source, .size_bytes = size_bytes};
    return append(__func__, handle, &copy, signal, (events){wait_count, waits}, none);
}

static ze_result_t CommandListAppendEventReset(ze_command_list_handle_t handle, ze_event_handle_t reset)
{
    return append(__func__, handle, &(command){.type = RESET}, NULL, none, (events){1, &reset});
}

static ze_result_t CommandListAppendQueryKernelTimestamps(ze_command_list_handle_t handle, uint32_t count,
                                                          ze_event_handle_t *queried, void *target,
                                                          const size_t *offsets, ze_event_handle_t signal,
                                                          uint32_t wait_count, ze_event_handle_t *waits)
{
    const command query = {.type = QUERY,
                           .duration_ns = SMALL_COMMAND_NS,
                           .target = target,
                           .size_bytes = count * sizeof(ze_kernel_timestamp_result_t)};
    return offsets ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
                   : append(__func__, handle, &query, signal, (events){wait_count, waits}, (events){count, queried});
}

static ze_result_t CommandListAppendLaunchKernel(ze_command_list_handle_t handle, ze_kernel_handle_t launched,
                                                 const ze_group_count_t *groups, ze_event_handle_t signal,
                                                 uint32_t wait_count, ze_event_handle_t *waits)
{
    (void)launched;
    const command work = {.type = WORK,
                          .duration_ns = (int64_t)groups->groupCountX * groups->groupCountY * groups->groupCountZ *
                                         TEST_ZE_GROUP_NS};
    return append(__func__, handle, &work, signal, (events){wait_count, waits}, none);
}

static ze_result_t CommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                      const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *handle)
{
    (void)device;
    enter(__func__);
    is_live(context, CONTEXT);
    queue *created = create_object(QUEUE, sizeof *created);
    created->ordinal = desc->ordinal;
    *handle = (ze_command_queue_handle_t)created;
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t CommandQueueDestroy(ze_command_queue_handle_t handle)
{
    enter(__func__);
    require(!((queue *)handle)->engine.is_busy, "a queue must not be destroyed while the device is running it");
    destroy_object(handle, QUEUE);
    return leave(ZE_RESULT_SUCCESS);
}

/* A list may be executed again while it runs. The specification forbids that, but programs do it. */
static ze_result_t CommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                                   ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    ze_result_t result = enter(__func__);
    int64_t submit_ns = now_ns();
    queue *target = (queue *)handle;
    is_live(target, QUEUE);
    for (uint32_t i = 0; i < count; i++) {
        const list *each = (list *)lists[i];
        require(is_live(each, LIST) && each->is_closed && !each->is_immediate, "only a closed list can be executed");
        result = each->ordinal == target->ordinal ? result : ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE;
    }
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        for (const command *each = ((list *)lists[i])->commands.first; each; each = each->next) {
            engine_submit(&target->engine, each, submit_ns);
        }
    }
    if (fence && result == ZE_RESULT_SUCCESS) {
        engine_submit(&target->engine, &(command){.type = BARRIER, .signal = (event *)fence}, submit_ns);
    }
    return leave(result);
}

static ze_result_t CommandQueueSynchronize(ze_command_queue_handle_t handle, uint64_t timeout_ns)
{
    enter(__func__);
    is_live(handle, QUEUE);
    return leave(await_flag(&((queue *)handle)->engine.is_busy, false, timeout_ns));
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = CommandListCreate;
    pDdiTable->pfnCreateImmediate = CommandListCreateImmediate;
    pDdiTable->pfnDestroy = CommandListDestroy;
    pDdiTable->pfnReset = CommandListReset;
    pDdiTable->pfnClose = CommandListClose;
    pDdiTable->pfnAppendBarrier = CommandListAppendBarrier;
    pDdiTable->pfnAppendWriteGlobalTimestamp = CommandListAppendWriteGlobalTimestamp;
    pDdiTable->pfnAppendMemoryCopy = CommandListAppendMemoryCopy;
    pDdiTable->pfnAppendEventReset = CommandListAppendEventReset;
    pDdiTable->pfnAppendQueryKernelTimestamps = CommandListAppendQueryKernelTimestamps;
    pDdiTable->pfnAppendLaunchKernel = CommandListAppendLaunchKernel;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t version, ze_command_queue_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = CommandQueueCreate;
    pDdiTable->pfnDestroy = CommandQueueDestroy;
    pDdiTable->pfnExecuteCommandLists = CommandQueueExecuteCommandLists;
    pDdiTable->pfnSynchronize = CommandQueueSynchronize;
    return ZE_RESULT_SUCCESS;
}
