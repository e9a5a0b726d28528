#include "inject/opencl/queues.h"

#include "backends/opencl/device.h"
#include "core/handles.h"
#include "inject/opencl/layer.h"
#include "os/thread.h"

#include <stdlib.h>

enum {
    MAX_PROPERTY_WORDS = 64
};

/* Kept past the program's last release, since the queue's events live on, until a new queue gets the same handle. */
typedef struct known_queue {
    _Atomic(gpulap_cl_lane *) lane;
    atomic_uint references; /* the program's */
    atomic_bool is_forced;

    /* How the program made it, if the driver got other properties */
    bool was_changed;
    gpulap_cl_queue_creator create; /* NULL for clCreateCommandQueue */
    cl_command_queue_properties flags;
    bool has_list;
    cl_queue_properties properties[MAX_PROPERTY_WORDS];
} known_queue;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER; /* for adding */
static gpulap_handles queues;
static atomic_bool has_forced_queue;

static known_queue *find(cl_command_queue queue)
{
    return gpulap_handles_find(&queues, gpulap_cl_key(queue));
}

static void note_profiling(gpulap_cl_lane *lane, bool is_forced, bool has_profiling)
{
    static atomic_bool has_noted_absent;
    if (is_forced && lane) {
        atomic_store(&lane->was_forced, true);
    }
    if (is_forced) {
        atomic_store(&has_forced_queue, true);
    } else if (!has_profiling) {
        gpulap_cl_note_once(&has_noted_absent, "opencl_no_profiling",
                            "gpulap could not switch on profiling for an OpenCL queue, so its commands are untimed. "
                            "Create it with CL_QUEUE_PROFILING_ENABLE.");
    }
}

static known_queue *remember(cl_command_queue queue, bool is_forced)
{
    cl_command_queue_properties flags = 0;
    if (gpulap_cl_next(queue)->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL) !=
        CL_SUCCESS) {
        return NULL;
    }
    known_queue *known = find(queue);
    if (!known) {
        known = calloc(1, sizeof *known);
        if (!known || !gpulap_handles_add(&queues, gpulap_cl_key(queue), known)) {
            free(known);
            return NULL;
        }
    }
    known->references = 1;
    known->is_forced = is_forced;
    known->was_changed = is_forced;
    known->create = NULL;
    known->flags = flags & ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    known->lane = NULL;
    if (!(flags & CL_QUEUE_ON_DEVICE) && gpulap_cl_collector_start()) {
        known->lane = gpulap_cl_collector_watch(queue, flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        note_profiling(known->lane, is_forced, flags & CL_QUEUE_PROFILING_ENABLE);
    }
    return known;
}

gpulap_cl_lane *gpulap_cl_lane_of(cl_command_queue queue)
{
    known_queue *known = find(queue);
    if (!known || !known->lane) {
        /* It was made by an extension that we do not know, or another thread is looking into that. */
        gpulap_mutex_lock(&lock);
        known = find(queue);
        known = known ? known : remember(queue, false);
        gpulap_mutex_unlock(&lock);
    }
    return known ? known->lane : NULL;
}

bool gpulap_cl_hides_times(cl_event event)
{
    cl_command_queue queue = NULL;
    if (event && atomic_load(&has_forced_queue)) {
        gpulap_cl_next(event)->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    }
    known_queue *known = find(queue);
    return known && known->is_forced;
}

/* Creation. If the driver refuses our properties it gets the program's, and the program gets its answer to those. */

static cl_command_queue CL_API_CALL create_with_flags(cl_context context, cl_device_id device,
                                                      cl_command_queue_properties flags, cl_int *error)
{
    const cl_icd_dispatch *next = gpulap_cl_next(context);
    bool is_recording = gpulap_cl_collector_start() != NULL;
    cl_command_queue forced =
        is_recording && !(flags & CL_QUEUE_PROFILING_ENABLE)
            ? next->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error)
            : NULL;
    cl_command_queue queue = forced ? forced : next->clCreateCommandQueue(context, device, flags, error);
    if (queue && (is_recording || find(queue))) {
        remember(queue, forced != NULL);
    }
    return queue;
}

/* False if the list must stay as it is. `word_count` is its length, with the 0 at its end. */
static bool add_profiling(const cl_queue_properties *list, cl_queue_properties changed[MAX_PROPERTY_WORDS],
                          size_t *word_count)
{
    size_t end = 0;
    size_t flags = 0;
    for (; list && list[end]; end += 2) {
        if (end + 5 > MAX_PROPERTY_WORDS) {
            return false;
        }
        changed[end] = list[end];
        changed[end + 1] = list[end + 1];
        flags = list[end] == CL_QUEUE_PROPERTIES ? end + 1 : flags;
    }
    *word_count = list ? end + 1 : 0;
    if (!flags) {
        changed[end] = CL_QUEUE_PROPERTIES;
        flags = end + 1;
    }
    bool is_wanted = !(changed[flags] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    changed[flags] |= CL_QUEUE_PROFILING_ENABLE;
    return is_wanted;
}

cl_command_queue gpulap_cl_create_queue(gpulap_cl_queue_creator create, cl_context context, cl_device_id device,
                                        const cl_queue_properties *properties, cl_int *error)
{
    bool is_recording = gpulap_cl_collector_start() != NULL;
    cl_queue_properties changed[MAX_PROPERTY_WORDS] = {0};
    size_t word_count = 0;
    cl_command_queue forced = is_recording && add_profiling(properties, changed, &word_count)
                                  ? create(context, device, changed, error)
                                  : NULL;
    cl_command_queue queue = forced ? forced : create(context, device, properties, error);
    known_queue *known = queue && (is_recording || find(queue)) ? remember(queue, forced != NULL) : NULL;
    if (known && forced) {
        known->create = create;
        known->has_list = properties != NULL;
        for (size_t i = 0; properties && i < word_count; i++) {
            known->properties[i] = properties[i];
        }
    }
    return queue;
}

static cl_command_queue CL_API_CALL create_with_list(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *properties, cl_int *error)
{
    return gpulap_cl_create_queue(gpulap_cl_next(context)->clCreateCommandQueueWithProperties, context, device,
                                  properties, error);
}

/* What the program sees */

/* The queue that the program asked for. Drivers list a queue's properties in ways of their own, so this one is asked.
 */
static cl_command_queue create_twin(cl_command_queue queue, const known_queue *known)
{
    const cl_icd_dispatch *next = gpulap_cl_next(queue);
    cl_context context = NULL;
    if (!known->was_changed ||
        next->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) != CL_SUCCESS) {
        return NULL;
    }
    cl_device_id device = gpulap_cl_device_of(next, queue);
    return known->create ? known->create(context, device, known->has_list ? known->properties : NULL, NULL)
                         : next->clCreateCommandQueue(context, device, known->flags, NULL);
}

static cl_int CL_API_CALL get_info(cl_command_queue queue, cl_command_queue_info which, size_t room_bytes, void *value,
                                   size_t *size_bytes)
{
    const cl_icd_dispatch *next = gpulap_cl_next(queue);
    known_queue *known = find(queue);
    if (which == CL_QUEUE_REFERENCE_COUNT) {
        gpulap_cl_collect_all();
    }
    cl_command_queue twin = which == CL_QUEUE_PROPERTIES_ARRAY && known ? create_twin(queue, known) : NULL;
    if (twin) {
        cl_int twin_error = next->clGetCommandQueueInfo(twin, which, room_bytes, value, size_bytes);
        next->clReleaseCommandQueue(twin);
        return twin_error;
    }
    cl_int error = next->clGetCommandQueueInfo(queue, which, room_bytes, value, size_bytes);
    if (which == CL_QUEUE_PROPERTIES && error == CL_SUCCESS && value && known && known->is_forced) {
        cl_command_queue_properties flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &flags, sizeof flags);
    }
    return error;
}

static cl_int CL_API_CALL set_property(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enables,
                                       cl_command_queue_properties *old_flags)
{
    const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
    known_queue *known = find(queue);
    cl_int error = gpulap_cl_next(queue)->clSetCommandQueueProperty(
        queue, known && !enables ? flags & ~profiling : flags, enables, old_flags);
    if (error != CL_SUCCESS || !known) {
        return error;
    }
    if (old_flags && known->is_forced) {
        *old_flags &= ~profiling;
    }
    if (flags & profiling) {
        known->is_forced = !enables;
        note_profiling(known->lane, !enables, true);
    }
    return CL_SUCCESS;
}

static cl_int CL_API_CALL retain(cl_command_queue queue)
{
    known_queue *known = find(queue);
    if (known) {
        known->references++;
    }
    return gpulap_cl_next(queue)->clRetainCommandQueue(queue);
}

static cl_int CL_API_CALL release(cl_command_queue queue)
{
    known_queue *known = find(queue);
    gpulap_cl_lane *lane = known && --known->references == 0 ? known->lane : NULL;
    cl_int error = gpulap_cl_next(queue)->clReleaseCommandQueue(queue);
    if (lane) {
        atomic_store(&lane->is_released, true);
        gpulap_cl_collect_released();
    }
    return error;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    known_queue *known = find(queue);
    gpulap_cl_lane *lane = known ? known->lane : NULL;
    cl_int error = gpulap_cl_next(queue)->clFinish(queue);
    if (lane) {
        gpulap_cl_collect_after_wait(lane);
    }
    gpulap_cl_collect_if_exiting();
    return error;
}

void gpulap_cl_hook_queues(cl_icd_dispatch *hooks)
{
    hooks->clCreateCommandQueue = create_with_flags;
    hooks->clCreateCommandQueueWithProperties = create_with_list;
    hooks->clGetCommandQueueInfo = get_info;
    hooks->clSetCommandQueueProperty = set_property;
    hooks->clRetainCommandQueue = retain;
    hooks->clReleaseCommandQueue = release;
    hooks->clFinish = finish;
}
