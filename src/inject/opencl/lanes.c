#include "inject/opencl/lanes.h"

#include "backends/opencl/device.h"
#include "inject/opencl/layer.h"
#include "os/thread.h"

#include <stdlib.h>

typedef struct known_device {
    struct known_device *next;
    cl_device_id handle;
    gpulap_device *device;
    uint32_t lane_count;
} known_device;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER; /* for adding */
static known_device *devices;
static _Atomic(gpulap_cl_lane *) lanes;

static gpulap_mutex clock_lock = GPULAP_MUTEX_INITIALIZER; /* between the collector and the pump */
static bool has_stopped_timers;

static bool calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    gpulap_cl_lane *lane = user;
    gpulap_mutex_lock(&clock_lock);
    lane->clock.timer = has_stopped_timers ? NULL : lane->clock.timer;
    bool has_sample = gpulap_cl_clock_sample(&lane->clock, ticks, host_ns);
    gpulap_mutex_unlock(&clock_lock);
    return has_sample;
}

void gpulap_cl_lanes_stop_timers(void)
{
    gpulap_mutex_lock(&clock_lock);
    has_stopped_timers = true;
    gpulap_mutex_unlock(&clock_lock);
}

static known_device *find_or_add_device(gpulap_session *session, cl_device_id handle)
{
    known_device *known = devices;
    while (known && known->handle != handle) {
        known = known->next;
    }
    if (known) {
        return known;
    }
    known = calloc(1, sizeof *known);
    if (!known || gpulap_cl_device_create(gpulap_cl_next(handle), session, handle, &known->device) != GPULAP_OK) {
        free(known);
        return NULL;
    }
    known->handle = handle;
    known->next = devices;
    devices = known;
    return known;
}

static gpulap_cl_lane *find_or_add_lane(known_device *device, bool is_out_of_order)
{
    for (gpulap_cl_lane *lane = atomic_load(&lanes); lane; lane = lane->next) {
        if (lane->device == device->device && lane->is_out_of_order == is_out_of_order &&
            atomic_load(&lane->is_released) && atomic_load(&lane->event_count) == 0) {
            atomic_store(&lane->is_released, false);
            return lane;
        }
    }
    gpulap_cl_lane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        return NULL;
    }
    lane->device = device->device;
    lane->is_out_of_order = is_out_of_order;
    lane->waiting_end = &lane->waiting;
    lane->clock = gpulap_cl_clock_of(gpulap_cl_next(device->handle), device->handle);
    if (gpulap_cl_queue_create(device->device, ++device->lane_count, is_out_of_order,
                               GPULAP_QUEUE_DESC(.calibrate = calibrate, .user = lane), &lane->queue) != GPULAP_OK) {
        free(lane);
        return NULL;
    }
    lane->next = atomic_load(&lanes);
    atomic_store(&lanes, lane);
    return lane;
}

gpulap_cl_lane *gpulap_cl_lane_acquire(gpulap_session *session, cl_command_queue queue, bool is_out_of_order,
                                       bool *is_new_device)
{
    const cl_icd_dispatch *next = gpulap_cl_next(queue);
    cl_device_id handle = gpulap_cl_root_device(next, gpulap_cl_device_of(next, queue));
    gpulap_mutex_lock(&lock);
    known_device *device = handle ? find_or_add_device(session, handle) : NULL;
    *is_new_device = device && device->lane_count == 0;
    gpulap_cl_lane *lane = device ? find_or_add_lane(device, is_out_of_order) : NULL;
    gpulap_mutex_unlock(&lock);
    return lane;
}

gpulap_cl_lane *gpulap_cl_lanes(void)
{
    return atomic_load(&lanes);
}

static gpulap_workload workload_of(const gpulap_cl_work *work)
{
    gpulap_workload workload = {0};
    uint64_t *amounts = workload.amounts;
    uint64_t wanted = 1U << GPULAP_AMOUNT_DISPATCHES;
    if (work->kind == GPULAP_KIND_COPY) {
        amounts[GPULAP_AMOUNT_COPIES] = 1;
        amounts[GPULAP_AMOUNT_BYTES] = work->amount;
        wanted = 1U << GPULAP_AMOUNT_BYTES;
    } else if (work->kind == GPULAP_KIND_DISPATCH) {
        amounts[GPULAP_AMOUNT_DISPATCHES] = 1;
        memcpy(&amounts[GPULAP_AMOUNT_GRID_X], work->grid, sizeof work->grid);
        amounts[GPULAP_AMOUNT_WORKGROUPS] = work->grid[0] * work->grid[1] * work->grid[2];
        amounts[GPULAP_AMOUNT_ITEMS] = work->amount;
        wanted = 7U << GPULAP_AMOUNT_GRID_X | 1U << GPULAP_AMOUNT_WORKGROUPS | 1U << GPULAP_AMOUNT_ITEMS;
    }
    for (uint32_t i = 0; i < GPULAP_AMOUNT_COUNT; i++) {
        workload.unknown |= amounts[i] == 0 ? wanted & 1U << i : 0;
    }
    return workload;
}

void gpulap_cl_lane_write(gpulap_cl_lane *lane, const gpulap_cl_command *command, const gpulap_cl_times *times,
                          int64_t seen_ns)
{
    gpulap_mutex_lock(&clock_lock);
    gpulap_cl_clock_observe(&lane->clock, times, command->submit_ns);
    gpulap_mutex_unlock(&clock_lock);

    gpulap_workload workload = workload_of(&command->work);
    gpulap_batch_result result = {times->timing, times->ticks, seen_ns, times->has_queue_ticks};
    /* Any command may wait: for an event, or for the program to flush its queue. */
    gpulap_queue_work(lane->queue, command->work.site, &workload, gpulap_no_parent(),
                      &GPULAP_COMMAND_DESC(.submit_ns = command->submit_ns, .frame = command->frame, .may_wait = true,
                                           .is_chosen = true, .flags = command->flags, .result = &result));
}
