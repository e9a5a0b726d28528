/* What a recorder keeps: the device, and the program's lists, queues and kernels. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_RECORDER_H
#define GPULAP_BACKENDS_LEVEL_ZERO_RECORDER_H

#include "backends/level_zero/clock.h"
#include "backends/level_zero/slots.h"
#include "core/handles.h"
#include "os/thread.h"

#include <gpulap/backend.h>
#include <gpulap/level_zero.h>

#define GPULAP_ZE_API_NAME "level_zero"

typedef enum gpulap_ze_object_kind {
    GPULAP_ZE_IMMEDIATE_LIST,
    GPULAP_ZE_REGULAR_LIST,
    GPULAP_ZE_QUEUE,
    GPULAP_ZE_KERNEL
} gpulap_ze_object_kind;

/* The first member of each of the three below. */
typedef struct gpulap_ze_object {
    gpulap_ze_object_kind kind;
    const char *name;
    struct gpulap_ze_lane *lane; /* of an immediate list or a queue, once it is used in the current session */
} gpulap_ze_object;

typedef struct gpulap_ze_list {
    gpulap_ze_object object;
    gpulap_ze *recorder;
    ze_command_list_handle_t handle;
    bool is_in_order;
    bool has_stamps;
    struct gpulap_ze_tape *tape; /* of a regular list, from the first thing that gpulap appends */
    char *kernel_name;
    uint32_t kernel_name_capacity;
} gpulap_ze_list;

typedef struct gpulap_ze_queue {
    gpulap_ze_object object;
    uint32_t ordinal;
    /* Between threads that execute on this queue. The pump never takes it, and nobody holds it while waiting. */
    gpulap_mutex mutex;
    struct gpulap_ze_courier *oldest_courier;
    struct gpulap_ze_courier *newest_courier;
    uint32_t courier_count;
} gpulap_ze_queue;

typedef struct gpulap_ze_kernel {
    gpulap_ze_object object;
    uint32_t group_size[3];
} gpulap_ze_kernel;

/* What is said once in each session. */
typedef enum gpulap_ze_notice {
    GPULAP_ZE_NOTICE_UNKNOWN_QUEUE = 1 << 0,
    GPULAP_ZE_NOTICE_BARE_LIST = 1 << 1,
    GPULAP_ZE_NOTICE_HIDDEN_WRAP = 1 << 2
} gpulap_ze_notice;

struct gpulap_ze {
    gpulap_session *session;
    gpulap_device *device;
    gpulap_handoff lanes;
    atomic_uint notices;
    gpulap_handles kernel_sites; /* by a hash of symbol and group size */

    gpulap_ze_api api;
    gpulap_ze_desc desc;
    ze_device_properties_t properties;
    gpulap_ze_clock clock;
    gpulap_ze_slots slots;
    gpulap_pool tapes;
    gpulap_handoff strays; /* batches that the core has let go of, but that the device may yet write to */
    int64_t swept_ns;
    gpulap_handles objects;
};

static inline bool gpulap_ze_is_recording(const gpulap_ze *recorder)
{
    return recorder->session && gpulap_core_is_recording(recorder->session);
}

static inline bool gpulap_ze_is_first_notice(gpulap_ze *recorder, gpulap_ze_notice notice)
{
    return !(atomic_fetch_or(&recorder->notices, notice) & notice);
}

/* NULL unless the handle was added as that kind. */
static inline void *gpulap_ze_find(gpulap_ze *recorder, const void *handle, gpulap_ze_object_kind kind)
{
    gpulap_ze_object *object = gpulap_handles_find(&recorder->objects, (uintptr_t)handle);
    return object && object->kind == kind ? object : NULL;
}

#endif
