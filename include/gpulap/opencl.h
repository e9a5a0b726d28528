/* gpulap for OpenCL: scopes and tags on command queues, timed by markers. For the times of single kernels and copies,
 * run the program under `gpulap record`.
 *
 * A queue needs CL_QUEUE_PROFILING_ENABLE, and for scopes it must be in order. Otherwise they are counted as
 * `unsupported`, and the capture says why.
 *
 * With a NULL recorder, no session or GPULAP_DISABLED, each function is one branch. Any thread may call them, and the
 * scopes of one queue nest. None queries a clock of the device, or waits for it unless it says so. */
#ifndef GPULAP_OPENCL_H
#define GPULAP_OPENCL_H

#include "gpulap.h"

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Recorders */

typedef struct gpulap_cl gpulap_cl;

typedef struct gpulap_cl_desc {
    GPULAP_SIZE_FIELD(gpulap_cl_desc);
    cl_device_id device;     /* the recorder serves every queue of it, and of its sub-devices */
    gpulap_session *session; /* optional: attached at once */
} gpulap_cl_desc;
#define GPULAP_CL_DESC(...) ((gpulap_cl_desc){.size = sizeof(gpulap_cl_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_cl_create_call(const gpulap_cl_desc *desc, gpulap_cl **recorder);
GPULAP_API gpulap_status gpulap_cl_attach_call(gpulap_cl *recorder, gpulap_session *session);
GPULAP_API void gpulap_cl_destroy_call(gpulap_cl *recorder);
GPULAP_API void gpulap_cl_forget_call(gpulap_cl *recorder, cl_command_queue queue);

/* The caller owns the recorder. On failure it is NULL: GPULAP_ERROR_IO says that libOpenCL.so.1 cannot be loaded. */
static inline gpulap_status gpulap_cl_create(const gpulap_cl_desc *desc, gpulap_cl **recorder)
{
    *recorder = NULL;
    return GPULAP_ON(true) ? gpulap_cl_create_call(desc, recorder) : GPULAP_OK;
}

/* Moves the recorder to a session, or to none. Flushes the queues that have markers of its last session, as stopping
 * that session does, and blocks until those are done. No other thread may be in a call on the recorder. */
static inline gpulap_status gpulap_cl_attach(gpulap_cl *recorder, gpulap_session *session)
{
    return GPULAP_ON(recorder) ? gpulap_cl_attach_call(recorder, session) : GPULAP_OK;
}

/* Detaches first. The session may be destroyed before or after. */
static inline void gpulap_cl_destroy(gpulap_cl *recorder)
{
    if (GPULAP_ON(recorder)) {
        gpulap_cl_destroy_call(recorder);
    }
}

/* While attached, the recorder keeps a reference to each queue that it has seen, so that no other can take its address.
 * Call this, with no scope open on it, when you release one earlier. */
static inline void gpulap_cl_forget(gpulap_cl *recorder, cl_command_queue queue)
{
    if (GPULAP_ON(gpulap_is_attached(recorder))) {
        gpulap_cl_forget_call(recorder, queue);
    }
}

/* Scopes and tags */

GPULAP_API gpulap_scope gpulap_cl_begin_call(gpulap_cl *recorder, cl_command_queue queue,
                                             const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_cl_end_call(gpulap_cl *recorder, cl_command_queue queue, gpulap_scope scope);
GPULAP_API gpulap_status gpulap_cl_tag_call(gpulap_cl *recorder, cl_command_queue queue, const gpulap_scope_desc *desc);

/* Times the commands that are enqueued until its end, with any time for which the queue waits between them. */
static inline gpulap_scope gpulap_cl_begin_with(gpulap_cl *recorder, cl_command_queue queue,
                                                const gpulap_scope_desc *desc)
{
    return GPULAP_IF(gpulap_is_attached(recorder), gpulap_cl_begin_call(recorder, queue, desc), gpulap_no_scope());
}
#define gpulap_cl_begin(recorder, queue, name)                                                                         \
    GPULAP_IF(gpulap_is_attached(recorder), gpulap_cl_begin_call(recorder, queue, GPULAP_NAMED(name)),                 \
              gpulap_no_scope())

static inline gpulap_status gpulap_cl_end(gpulap_cl *recorder, cl_command_queue queue, gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_cl_end_call(recorder, queue, scope) : GPULAP_OK;
}

/* One timestamp, written by the device when all that was enqueued before it is done. */
static inline gpulap_status gpulap_cl_tag_with(gpulap_cl *recorder, cl_command_queue queue,
                                               const gpulap_scope_desc *desc)
{
    return GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_cl_tag_call(recorder, queue, desc) : GPULAP_OK;
}
#define gpulap_cl_tag(recorder, queue, name)                                                                           \
    GPULAP_IF(gpulap_is_attached(recorder), gpulap_cl_tag_call(recorder, queue, GPULAP_NAMED(name)), GPULAP_OK)

#ifdef __cplusplus
}
#endif

#endif
