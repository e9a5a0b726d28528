/* Scopes, tags and kernel spans on Level Zero command lists, immediate and regular.
 *
 * A recorder serves one device of one context, and outlives sessions. Every function takes a NULL recorder. Without a
 * session, those that wrap a Level Zero function are one branch and that function; they always return its result.
 *
 * Threads: as in Level Zero, a list belongs to one thread at a time, and a queue may be shared. No other call on a
 * recorder may run during its attach or destroy. Nothing blocks unless it says so. */
#ifndef GPULAP_LEVEL_ZERO_H
#define GPULAP_LEVEL_ZERO_H

#include "gpulap.h"

#include <level_zero/ze_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Recorders */

typedef struct gpulap_ze gpulap_ze;

typedef struct gpulap_ze_desc {
    GPULAP_SIZE_FIELD(gpulap_ze_desc);
    ze_driver_handle_t driver;
    ze_context_handle_t context;
    ze_device_handle_t device;
    gpulap_session *session; /* optional: attached at once */
    /* How many events gpulap may have in use; past it spans are `pool_exhausted`. 0 means 65,536. */
    uint32_t max_events;
} gpulap_ze_desc;
#define GPULAP_ZE_DESC(...) ((gpulap_ze_desc){.size = sizeof(gpulap_ze_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_ze_create_call(const gpulap_ze_desc *desc, gpulap_ze **recorder);
GPULAP_API gpulap_status gpulap_ze_attach_call(gpulap_ze *recorder, gpulap_session *session);
GPULAP_API void gpulap_ze_destroy_call(gpulap_ze *recorder);

/* The caller owns the recorder. On failure `*recorder` is NULL. */
static inline gpulap_status gpulap_ze_create(const gpulap_ze_desc *desc, gpulap_ze **recorder)
{
    *recorder = NULL;
    return GPULAP_ON(true) ? gpulap_ze_create_call(desc, recorder) : GPULAP_OK;
}

/* Records into `session` from now on; NULL detaches. Blocks until an earlier session has this device's results. */
static inline gpulap_status gpulap_ze_attach(gpulap_ze *recorder, gpulap_session *session)
{
    return GPULAP_ON(recorder) ? gpulap_ze_attach_call(recorder, session) : GPULAP_OK;
}

/* Detaches, and so blocks. Call it before the context is destroyed. A regular list with gpulap's commands in it must
 * have finished, and must not be executed afterwards. */
static inline void gpulap_ze_destroy(gpulap_ze *recorder)
{
    if (GPULAP_ON(recorder)) {
        gpulap_ze_destroy_call(recorder);
    }
}

/* Lists, queues and kernels. Level Zero cannot be asked about these, so the recorder is told, session or not. */

GPULAP_API gpulap_status gpulap_ze_add_immediate_list_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                                           const ze_command_queue_desc_t *desc, const char *name);
GPULAP_API gpulap_status gpulap_ze_add_list_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                                 const ze_command_list_desc_t *desc);
GPULAP_API gpulap_status gpulap_ze_add_queue_call(gpulap_ze *recorder, ze_command_queue_handle_t queue,
                                                  const ze_command_queue_desc_t *desc, const char *name);
GPULAP_API void gpulap_ze_remove_call(gpulap_ze *recorder, const void *handle);
GPULAP_API ze_result_t gpulap_ze_set_group_size_call(gpulap_ze *recorder, ze_kernel_handle_t kernel, uint32_t x,
                                                     uint32_t y, uint32_t z);
GPULAP_API ze_result_t gpulap_ze_close_list_call(gpulap_ze *recorder, ze_command_list_handle_t list);
GPULAP_API ze_result_t gpulap_ze_reset_list_call(gpulap_ze *recorder, ze_command_list_handle_t list);

/* `desc` is what the list or queue was created with. NULL means not in order, and for a queue, ordinal 0. `name` is
 * copied, and may be NULL. */
static inline gpulap_status gpulap_ze_add_immediate_list(gpulap_ze *recorder, ze_command_list_handle_t list,
                                                         const ze_command_queue_desc_t *desc, const char *name)
{
    return GPULAP_ON(recorder) ? gpulap_ze_add_immediate_list_call(recorder, list, desc, name) : GPULAP_OK;
}

static inline gpulap_status gpulap_ze_add_list(gpulap_ze *recorder, ze_command_list_handle_t list,
                                               const ze_command_list_desc_t *desc)
{
    return GPULAP_ON(recorder) ? gpulap_ze_add_list_call(recorder, list, desc) : GPULAP_OK;
}

static inline gpulap_status gpulap_ze_add_queue(gpulap_ze *recorder, ze_command_queue_handle_t queue,
                                                const ze_command_queue_desc_t *desc, const char *name)
{
    return GPULAP_ON(recorder) ? gpulap_ze_add_queue_call(recorder, queue, desc, name) : GPULAP_OK;
}

/* Call it before destroying a list, queue or kernel. Its results are kept. It waits for any commands of gpulap's that
 * follow the program's last, for a second at most. */
static inline void gpulap_ze_remove(gpulap_ze *recorder, const void *handle)
{
    if (GPULAP_ON(recorder)) {
        gpulap_ze_remove_call(recorder, handle);
    }
}

/* zeKernelSetGroupSize. Without it the kernel's workgroup size is unknown. */
static inline ze_result_t gpulap_ze_set_group_size(gpulap_ze *recorder, ze_kernel_handle_t kernel, uint32_t x,
                                                   uint32_t y, uint32_t z)
{
    return GPULAP_ON(recorder) ? gpulap_ze_set_group_size_call(recorder, kernel, x, y, z)
                               : zeKernelSetGroupSize(kernel, x, y, z);
}

/* zeCommandListClose, after the commands that collect the list's timestamps. */
static inline ze_result_t gpulap_ze_close_list(gpulap_ze *recorder, ze_command_list_handle_t list)
{
    return GPULAP_ON(recorder) ? gpulap_ze_close_list_call(recorder, list) : zeCommandListClose(list);
}

/* zeCommandListReset. It waits as gpulap_ze_remove does. */
static inline ze_result_t gpulap_ze_reset_list(gpulap_ze *recorder, ze_command_list_handle_t list)
{
    return GPULAP_ON(recorder) ? gpulap_ze_reset_list_call(recorder, list) : zeCommandListReset(list);
}

/* Recording. What goes into a regular list is timed in each execution, in this session and in later ones. */

GPULAP_API gpulap_scope gpulap_ze_begin_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                             const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_ze_end_call(gpulap_ze *recorder, ze_command_list_handle_t list, gpulap_scope scope);
GPULAP_API void gpulap_ze_tag_call(gpulap_ze *recorder, ze_command_list_handle_t list, const gpulap_scope_desc *desc);
GPULAP_API ze_result_t gpulap_ze_launch_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                             ze_kernel_handle_t kernel, const ze_group_count_t *group_count,
                                             ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits);
GPULAP_API ze_result_t gpulap_ze_execute_call(gpulap_ze *recorder, ze_command_queue_handle_t queue, uint32_t list_count,
                                              ze_command_list_handle_t *lists, ze_fence_handle_t fence);

/* A scope ends on the list that it began on. On a list that is not in order, barriers go around both of its stamps. */
static inline gpulap_scope gpulap_ze_begin_with(gpulap_ze *recorder, ze_command_list_handle_t list,
                                                const gpulap_scope_desc *desc)
{
    return GPULAP_IF(gpulap_is_attached(recorder), gpulap_ze_begin_call(recorder, list, desc), gpulap_no_scope());
}
#define gpulap_ze_begin(recorder, list, name)                                                                          \
    GPULAP_IF(gpulap_is_attached(recorder), gpulap_ze_begin_call(recorder, list, GPULAP_NAMED(name)), gpulap_no_scope())

static inline gpulap_status gpulap_ze_end(gpulap_ze *recorder, ze_command_list_handle_t list, gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_ze_end_call(recorder, list, scope) : GPULAP_OK;
}

/* One timestamp, written by the GPU after the list's earlier commands and before its later ones. */
static inline void gpulap_ze_tag_with(gpulap_ze *recorder, ze_command_list_handle_t list, const gpulap_scope_desc *desc)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_ze_tag_call(recorder, list, desc);
    }
}
#define gpulap_ze_tag(recorder, list, name)                                                                            \
    (GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_ze_tag_call(recorder, list, GPULAP_NAMED(name)) : (void)0)

/* zeCommandListAppendLaunchKernel. A kernel without a `signal` event is timed by an event of gpulap's. One that has
 * keeps it, and is timed between two stamps, which keep it from overlapping other work. */
static inline ze_result_t gpulap_ze_launch(gpulap_ze *recorder, ze_command_list_handle_t list,
                                           ze_kernel_handle_t kernel, const ze_group_count_t *group_count,
                                           ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits)
{
    return GPULAP_ON(gpulap_is_attached(recorder))
               ? gpulap_ze_launch_call(recorder, list, kernel, group_count, signal, wait_count, waits)
               : zeCommandListAppendLaunchKernel(list, kernel, group_count, signal, wait_count, waits);
}

/* zeCommandQueueExecuteCommandLists. Each list with timestamps is followed by one of gpulap's, which saves them. */
static inline ze_result_t gpulap_ze_execute(gpulap_ze *recorder, ze_command_queue_handle_t queue, uint32_t list_count,
                                            ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    return GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_ze_execute_call(recorder, queue, list_count, lists, fence)
                                                   : zeCommandQueueExecuteCommandLists(queue, list_count, lists, fence);
}

#ifdef __cplusplus
}
#endif

#endif
