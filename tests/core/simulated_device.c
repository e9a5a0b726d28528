/* The simulated device's counter, pages and queues. A batch's ticks are worked out at submit, and shown at its end. */
#include "simulated_state.h"

#include "support/support.h"

#include <stdlib.h>

enum {
    LAUNCH_NS = 3000,
    /* Keeps round durations from looking like the steps of a coarse counter. */
    LAUNCH_JITTER_NS = 7
};

typedef struct batch {
    simulated_commands *parts[SIMULATED_MAX_PARTS];
    uint32_t part_count;
    int64_t visible_ns;
    uint64_t ticks[];
} batch;

void *simulated_allocate(size_t size_bytes)
{
    void *block = calloc(1, size_bytes);
    if (!block) {
        abort();
    }
    return block;
}

void simulated_require(simulated_device *device, bool holds, const char *misuse)
{
    const char *none = NULL;
    if (!holds) {
        atomic_compare_exchange_strong(&device->misuse, &none, misuse);
    }
}

/* Clocks */

int64_t simulated_now(const simulated_device *device)
{
    return device->desc.now_ns ? device->desc.now_ns() : atomic_load(&device->now_ns);
}

void simulated_advance(simulated_device *device, int64_t duration_ns)
{
    atomic_fetch_add(&device->now_ns, duration_ns);
}

static uint64_t counter_at(const simulated_device *device, int64_t host_ns)
{
    const simulated_device_desc *desc = &device->desc;
    double elapsed_ticks = (double)(host_ns - device->origin_ns) * desc->clock_rate / desc->period_ns;
    uint64_t ticks = device->origin_ticks + (uint64_t)(int64_t)elapsed_ticks;
    return (ticks - ticks % desc->step_ticks) & UINT64_MAX >> (64 - desc->valid_bits);
}

uint64_t simulated_counter(simulated_device *device)
{
    gpulap_mutex_lock(&device->mutex);
    uint64_t ticks = counter_at(device, simulated_now(device));
    gpulap_mutex_unlock(&device->mutex);
    return ticks;
}

static bool calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    simulated_device *device = user;
    int64_t now_ns = simulated_now(device);
    gpulap_mutex_lock(&device->mutex);
    *ticks = counter_at(device, now_ns);
    gpulap_mutex_unlock(&device->mutex);
    *host_ns = now_ns + device->desc.calibration_offset_ns +
               (int64_t)((double)(now_ns - device->created_ns) * device->desc.calibration_drift);
    return true;
}

void simulated_reset_counter(simulated_device *device, uint64_t ticks)
{
    gpulap_mutex_lock(&device->mutex);
    device->origin_ticks = ticks;
    device->origin_ns = simulated_now(device);
    for (uint32_t i = 0; i < device->desc.queue_count; i++) {
        if (device->queues[i].free_ns > device->origin_ns) {
            device->origin_ns = device->queues[i].free_ns;
        }
    }
    gpulap_mutex_unlock(&device->mutex);
}

/* Pages, whose handles are the addresses of their slots */

simulated_slot *simulated_find_slot(uint64_t page, uint32_t index)
{
    return (simulated_slot *)(uintptr_t)page + index;
}

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    simulated_device *device = user;
    gpulap_mutex_lock(&device->mutex);
    bool is_created = !device->refuses_pages;
    device->counts.page_requests++;
    device->counts.pages += is_created;
    gpulap_mutex_unlock(&device->mutex);
    if (is_created) {
        *page = (uintptr_t)simulated_allocate(slot_count * sizeof(simulated_slot));
        atomic_fetch_add(&device->object_count, 1);
    }
    return is_created;
}

static void destroy_page(void *user, uint64_t page)
{
    simulated_device *device = user;
    free(simulated_find_slot(page, 0));
    atomic_fetch_sub(&device->object_count, 1);
}

void simulated_refuse_pages(simulated_device *device, bool refuses)
{
    gpulap_mutex_lock(&device->mutex);
    device->refuses_pages = refuses;
    gpulap_mutex_unlock(&device->mutex);
}

/* Batches */

static bool poll_batch(void *user, void *handle, gpulap_batch_result *result)
{
    simulated_device *device = user;
    const batch *polled = handle;
    int64_t now_ns = simulated_now(device);
    gpulap_mutex_lock(&device->mutex);
    bool is_lost = device->lost_ns < polled->visible_ns;
    gpulap_mutex_unlock(&device->mutex);
    if (!is_lost && now_ns < polled->visible_ns) {
        return false;
    }
    result->timing = is_lost ? GPULAP_UNTIMED_DEVICE_LOST : GPULAP_TIMED;
    result->ticks = is_lost ? NULL : polled->ticks;
    result->seen_ns = now_ns;
    return true;
}

static void release_batch(void *user, void *handle)
{
    simulated_device *device = user;
    batch *released = handle;
    for (uint32_t i = 0; i < released->part_count; i++) {
        simulated_commands_let_go(released->parts[i]);
    }
    free(released);
    atomic_fetch_sub(&device->object_count, 1);
    gpulap_mutex_lock(&device->mutex);
    device->counts.batches_held--;
    gpulap_mutex_unlock(&device->mutex);
}

static int64_t execute(simulated_device *device, const simulated_commands *commands, bool writes_stamps, int64_t now_ns)
{
    for (uint32_t i = 0; i < commands->step_count; i++) {
        const simulated_step *step = &commands->steps[i];
        now_ns += step->duration_ns;
        if (step->slot && writes_stamps) {
            step->slot->batch_number = device->batch_count;
            if (!step->fault.is_unwritten) {
                step->slot->ticks =
                    step->fault.is_fixed ? step->fault.ticks : counter_at(device, now_ns + step->fault.shift_ns);
            }
        }
    }
    return now_ns;
}

static uint64_t *read_back(simulated_device *device, const gpulap_recording *recording, uint64_t *ticks)
{
    uint32_t range_count;
    uint32_t slot_count;
    const gpulap_slot_range *ranges = gpulap_recording_ranges(recording, &range_count, &slot_count);
    for (uint32_t range = 0; range < range_count; range++) {
        for (uint32_t i = 0; i < ranges[range].count; i++) {
            const simulated_slot *slot = simulated_find_slot(ranges[range].page, ranges[range].first + i);
            simulated_require(device, slot->batch_number == device->batch_count,
                              "a slot was read that no command of the batch writes");
            *ticks++ = slot->ticks;
        }
    }
    device->counts.slots_read += slot_count;
    return ticks;
}

static batch *create_batch(simulated_device *device, const simulated_batch_desc *desc, gpulap_batch_part *parts)
{
    size_t total_slots = 0;
    uint32_t part_count = 0;
    for (; part_count < SIMULATED_MAX_PARTS && desc->parts[part_count]; part_count++) {
        parts[part_count] = (gpulap_batch_part){desc->parts[part_count]->recording, desc->timings[part_count]};
        gpulap_recording_finish(parts[part_count].recording);
        uint32_t range_count;
        uint32_t slot_count;
        gpulap_recording_ranges(parts[part_count].recording, &range_count, &slot_count);
        total_slots += slot_count;
    }
    batch *created = simulated_allocate(sizeof *created + total_slots * sizeof *created->ticks);
    atomic_fetch_add(&device->object_count, 1);
    for (; created->part_count < part_count; created->part_count++) {
        created->parts[created->part_count] = desc->parts[created->part_count];
        simulated_commands_hold(desc->parts[created->part_count]);
    }
    return created;
}

static simulated_execution run_batch(simulated_device *device, const simulated_batch_desc *desc, batch *running)
{
    simulated_execution execution = {.submit_ns = simulated_now(device)};
    gpulap_mutex_lock(&device->mutex);
    simulated_queue_state *queue = &device->queues[desc->queue];
    int64_t ready_ns = execution.submit_ns + desc->wait_ns;
    execution.start_ns = (ready_ns > queue->free_ns ? ready_ns : queue->free_ns) + LAUNCH_NS +
                         (int64_t)(device->batch_count++ % LAUNCH_JITTER_NS);
    execution.end_ns = execution.start_ns;
    uint64_t *ticks = running->ticks;
    for (uint32_t i = 0; i < running->part_count; i++) {
        bool writes_stamps = desc->timings[i] == GPULAP_TIMED;
        execution.end_ns = execute(device, running->parts[i], writes_stamps, execution.end_ns);
        ticks = writes_stamps ? read_back(device, running->parts[i]->recording, ticks) : ticks;
    }
    queue->free_ns = execution.end_ns;
    running->visible_ns = desc->never_ends ? INT64_MAX : execution.end_ns + desc->late_ns;
    device->counts.batches_held++;
    device->counts.batches_run++;
    gpulap_mutex_unlock(&device->mutex);
    return execution;
}

simulated_execution simulated_submit_batch(simulated_device *device, const simulated_batch_desc *desc)
{
    gpulap_batch_part parts[SIMULATED_MAX_PARTS];
    batch *submitted = create_batch(device, desc, parts);
    gpulap_queue *queue = device->queues[desc->queue].queue;
    gpulap_plan *plan = NULL;
    if (desc->plans &&
        gpulap_queue_plan(queue, parts, submitted->part_count, simulated_now(device), &plan) == GPULAP_CHOICE_SKIP) {
        simulated_batch_desc unstamped = *desc;
        for (uint32_t i = 0; i < submitted->part_count; i++) {
            unstamped.timings[i] = GPULAP_UNTIMED_OUTSIDE_WINDOW;
        }
        simulated_execution execution = run_batch(device, &unstamped, submitted);
        gpulap_queue_skip(queue, plan, parts, submitted->part_count);
        release_batch(device, submitted);
        return execution;
    }
    simulated_execution execution = run_batch(device, desc, submitted);
    execution.status = gpulap_queue_submit(
        queue, &GPULAP_BATCH_DESC(.parts = parts, .part_count = submitted->part_count, .plan = plan,
                                  .submit_ns = execution.submit_ns, .may_wait = desc->wait_ns > 0, .batch = submitted));
    if (execution.status != GPULAP_OK) {
        release_batch(device, submitted);
    }
    return execution;
}

void simulated_lose_device(simulated_device *device)
{
    gpulap_mutex_lock(&device->mutex);
    device->lost_ns = simulated_now(device);
    gpulap_mutex_unlock(&device->mutex);
}

/* The device */

simulated_device *simulated_device_create(const simulated_device_desc *desc)
{
    simulated_device *device = simulated_allocate(sizeof *device);
    simulated_device_desc *own = &device->desc;
    *own = desc ? *desc : *own;
    own->queue_count = own->queue_count ? own->queue_count : 1;
    own->period_ns = own->period_ns > 0 ? own->period_ns : 1;
    own->valid_bits = own->valid_bits ? own->valid_bits : 64;
    own->step_ticks = own->step_ticks ? own->step_ticks : 1;
    own->clock_rate = own->clock_rate > 0 ? own->clock_rate : 1;
    assert_in_range(own->queue_count, 1, SIMULATED_MAX_QUEUES);

    gpulap_mutex_init(&device->mutex);
    /* Both clocks have been running for a while, and neither began with the other. */
    atomic_store(&device->now_ns, 100LL * 1000 * 1000 * 1000);
    device->origin_ticks = own->first_ticks ? own->first_ticks : 1234567891;
    device->created_ns = simulated_now(device);
    device->origin_ns = device->created_ns;
    device->lost_ns = INT64_MAX;
    return device;
}

void simulated_device_attach(simulated_device *device, gpulap_session *session)
{
    const simulated_device_desc *desc = &device->desc;
    device->session = session;
    gpulap_device_desc device_desc =
        GPULAP_DEVICE_DESC(.name = "simulated device", .api = "simulated", .is_software = true,
                           .create_page = create_page, .destroy_page = destroy_page, .user = device,
                           .page_slots = desc->page_slots, .max_slots = desc->max_slots);
    assert_int_equal(gpulap_device_create(session, &device_desc, &device->device), GPULAP_OK);
    for (uint32_t i = 0; i < desc->queue_count; i++) {
        gpulap_queue_desc queue_desc =
            GPULAP_QUEUE_DESC(.name = test_format("queue %u", i), .period_ns = desc->hides_period ? 0 : desc->period_ns,
                              .valid_bits = desc->valid_bits, .poll = poll_batch, .release = release_batch,
                              .calibrate = desc->calibrates ? calibrate : NULL, .user = device);
        assert_int_equal(gpulap_queue_create(device->device, &queue_desc, &device->queues[i].queue), GPULAP_OK);
    }
}

void simulated_close(simulated_device *device)
{
    gpulap_device_close(device->device);
}

void simulated_device_destroy(simulated_device *device)
{
    simulated_require(device, atomic_load(&device->object_count) == 0, "a page, command buffer or batch is left over");
    const char *misuse = atomic_load(&device->misuse);
    gpulap_mutex_destroy(&device->mutex);
    free(device);
    if (misuse) {
        TEST_FAIL("On the simulated device, %s", misuse);
    }
}

gpulap_device *simulated_handle(const simulated_device *device)
{
    return device->device;
}

gpulap_queue *simulated_queue(const simulated_device *device, uint32_t index)
{
    return device->queues[index].queue;
}

const gpulap_site *simulated_site(const simulated_device *device, gpulap_kind kind, const char *name)
{
    return gpulap_site_intern(device->session, &GPULAP_SITE_DESC(.kind = kind, .name = name, .api = "simulated"));
}

simulated_counts simulated_count(simulated_device *device)
{
    gpulap_mutex_lock(&device->mutex);
    simulated_counts counts = device->counts;
    gpulap_mutex_unlock(&device->mutex);
    return counts;
}
