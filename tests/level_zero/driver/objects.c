/* Memory, kernels, events and fences. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static memory *allocations;

static ze_result_t destroy(const char *function, void *handle, object_type type)
{
    enter(function);
    destroy_object(handle, type);
    return leave(ZE_RESULT_SUCCESS);
}

/* Memory */

memory *require_memory(const void *bytes, size_t size_bytes)
{
    memory *each = allocations;
    while (each && ((uintptr_t)bytes < (uintptr_t)each->bytes ||
                    (uintptr_t)bytes + size_bytes > (uintptr_t)each->bytes + each->size_bytes)) {
        each = each->next;
    }
    require(each, "the device can reach only memory that the context has allocated");
    return each;
}

static ze_result_t MemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size_bytes,
                                size_t alignment, void **bytes)
{
    (void)desc;
    ze_result_t result = enter(__func__);
    if (result == ZE_RESULT_SUCCESS && is_live(context, CONTEXT)) {
        if (posix_memalign(bytes, alignment > sizeof(void *) ? alignment : sizeof(void *), size_bytes) != 0) {
            abort();
        }
        memory *created = create_object(MEMORY, sizeof *created);
        created->bytes = memset(*bytes, 0xa5, size_bytes);
        created->size_bytes = size_bytes;
        created->next = allocations;
        allocations = created;
    }
    return leave(result);
}

static ze_result_t MemFree(ze_context_handle_t context, void *bytes)
{
    enter(__func__);
    memory *freed = is_live(context, CONTEXT) ? require_memory(bytes, 1) : NULL;
    if (freed) {
        destroy_object(freed, MEMORY);
        memory **place = &allocations;
        while (*place != freed) {
            place = &(*place)->next;
        }
        *place = freed->next;
        free(bytes);
    }
    return leave(ZE_RESULT_SUCCESS);
}

/* Kernels. A module has any that is asked for. */

static ze_result_t ModuleCreate(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,
                                ze_module_handle_t *module, ze_module_build_log_handle_t *log)
{
    (void)context;
    (void)device;
    (void)desc;
    (void)log;
    lock();
    *module = create_object(MODULE, sizeof(object));
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t ModuleDestroy(ze_module_handle_t module)
{
    return destroy(__func__, module, MODULE);
}

static ze_result_t KernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *desc, ze_kernel_handle_t *handle)
{
    lock();
    is_live(module, MODULE);
    kernel *created = create_object(KERNEL, sizeof *created);
    snprintf(created->name, sizeof created->name, "%s", desc->pKernelName);
    *handle = (ze_kernel_handle_t)created;
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t KernelDestroy(ze_kernel_handle_t handle)
{
    return destroy(__func__, handle, KERNEL);
}

static ze_result_t KernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    enter(__func__);
    is_live(handle, KERNEL);
    return leave(x * y * z > 1024 ? ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION : ZE_RESULT_SUCCESS);
}

static ze_result_t KernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size, const void *value)
{
    (void)index;
    (void)size;
    (void)value;
    lock();
    is_live(handle, KERNEL);
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t KernelGetName(ze_kernel_handle_t handle, size_t *size_bytes, char *name)
{
    ze_result_t result = enter(__func__);
    if (result == ZE_RESULT_SUCCESS && is_live(handle, KERNEL)) {
        size_t whole_bytes = (size_t)snprintf(name, name ? *size_bytes : 0, "%s", ((kernel *)handle)->name) + 1;
        *size_bytes = name ? *size_bytes : whole_bytes;
    }
    return leave(result);
}

/* Events */

static ze_result_t EventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t device_count,
                                   ze_device_handle_t *devices, ze_event_pool_handle_t *pool)
{
    (void)device_count;
    (void)devices;
    ze_result_t result = enter(__func__);
    if (result == ZE_RESULT_SUCCESS && is_live(context, CONTEXT)) {
        event_pool *created = create_object(EVENT_POOL, sizeof *created);
        created->flags = desc->flags;
        created->count = desc->count;
        *pool = (ze_event_pool_handle_t)created;
    }
    return leave(result);
}

static ze_result_t EventPoolDestroy(ze_event_pool_handle_t pool)
{
    return destroy(__func__, pool, EVENT_POOL);
}

static ze_result_t EventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *desc, ze_event_handle_t *handle)
{
    ze_result_t result = enter(__func__);
    if (result == ZE_RESULT_SUCCESS && is_live(pool, EVENT_POOL)) {
        event *created = create_object(EVENT, sizeof *created);
        created->pool = (event_pool *)pool;
        created->pool->object.uses++;
        require(desc->index < created->pool->count, "an event's index must be within its pool");
        *handle = (ze_event_handle_t)created;
    }
    return leave(result);
}

static ze_result_t EventDestroy(ze_event_handle_t handle)
{
    enter(__func__);
    ((event *)handle)->pool->object.uses--;
    destroy_object(handle, EVENT);
    return leave(ZE_RESULT_SUCCESS);
}

static event *host_event(ze_event_handle_t handle)
{
    event *found = (event *)handle;
    is_live(found, EVENT);
    require(found->pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, "the host can use only events that it can see");
    return found;
}

static ze_result_t EventHostSignal(ze_event_handle_t handle)
{
    enter(__func__);
    event *signalled = host_event(handle);
    signalled->is_signalled = true;
    signalled->start_ns = signalled->end_ns = now_ns();
    wake_all();
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t EventHostReset(ze_event_handle_t handle)
{
    enter(__func__);
    event *reset = host_event(handle);
    require(reset->object.uses == 0, "an event must not be reset while the device has yet to use it");
    reset->is_signalled = false;
    return leave(ZE_RESULT_SUCCESS);
}

ze_result_t await_flag(const bool *flag, bool wanted, uint64_t timeout_ns)
{
    int64_t deadline_ns = timeout_ns > INT64_MAX / 2 ? INT64_MAX : now_ns() + (int64_t)timeout_ns;
    while (*flag != wanted && now_ns() < deadline_ns) {
        sleep_until(deadline_ns);
    }
    return *flag == wanted ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

static ze_result_t EventHostSynchronize(ze_event_handle_t handle, uint64_t timeout_ns)
{
    enter(__func__);
    return leave(await_flag(&host_event(handle)->is_signalled, true, timeout_ns));
}

static ze_result_t EventQueryStatus(ze_event_handle_t handle)
{
    ze_result_t result = enter(__func__);
    return leave(result == ZE_RESULT_SUCCESS ? await_flag(&host_event(handle)->is_signalled, true, 0) : result);
}

/* The context's counter is another one, as on real devices. */
ze_kernel_timestamp_result_t timestamps_of(const event *signalled)
{
    require(signalled->pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
            "only an event of a timestamp pool has timestamps");
    uint64_t start = ticks_at(signalled->start_ns, settings()->kernel_bits);
    uint64_t end = ticks_at(signalled->end_ns, settings()->kernel_bits);
    return (ze_kernel_timestamp_result_t){.global = {start, end}, .context = {start / 2, end / 2}};
}

static ze_result_t EventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *timestamps)
{
    ze_result_t result = enter(__func__);
    result = result == ZE_RESULT_SUCCESS && !host_event(handle)->is_signalled ? ZE_RESULT_NOT_READY : result;
    if (result == ZE_RESULT_SUCCESS) {
        *timestamps = timestamps_of((event *)handle);
    }
    return leave(result);
}

/* Fences */

static ze_result_t FenceCreate(ze_command_queue_handle_t owner, const ze_fence_desc_t *desc, ze_fence_handle_t *fence)
{
    (void)desc;
    enter(__func__);
    is_live(owner, QUEUE);
    *fence = create_object(FENCE, sizeof(event));
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t FenceDestroy(ze_fence_handle_t fence)
{
    return destroy(__func__, fence, FENCE);
}

static ze_result_t FenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout_ns)
{
    enter(__func__);
    is_live(fence, FENCE);
    return leave(await_flag(&((event *)fence)->is_signalled, true, timeout_ns));
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnAllocHost = MemAllocHost;
    pDdiTable->pfnFree = MemFree;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = ModuleCreate;
    pDdiTable->pfnDestroy = ModuleDestroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = KernelCreate;
    pDdiTable->pfnDestroy = KernelDestroy;
    pDdiTable->pfnSetGroupSize = KernelSetGroupSize;
    pDdiTable->pfnSetArgumentValue = KernelSetArgumentValue;
    pDdiTable->pfnGetName = KernelGetName;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = EventPoolCreate;
    pDdiTable->pfnDestroy = EventPoolDestroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = EventCreate;
    pDdiTable->pfnDestroy = EventDestroy;
    pDdiTable->pfnHostSignal = EventHostSignal;
    pDdiTable->pfnHostReset = EventHostReset;
    pDdiTable->pfnHostSynchronize = EventHostSynchronize;
    pDdiTable->pfnQueryStatus = EventQueryStatus;
    pDdiTable->pfnQueryKernelTimestamp = EventQueryKernelTimestamp;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetFenceProcAddrTable(ze_api_version_t version, ze_fence_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = FenceCreate;
    pDdiTable->pfnDestroy = FenceDestroy;
    pDdiTable->pfnHostSynchronize = FenceHostSynchronize;
    return ZE_RESULT_SUCCESS;
}
