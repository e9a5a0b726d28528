/* Submits, and the way of their timestamps back to the pump.
 *
 * A flight is one submit's buffers. Its ticks are resolved and copied by command buffers that follow the program's in
 * the same submit, so that they run if and only if the stamps were written. A map callback, on one of the program's
 * threads, leaves them where the pump finds them. */
#include "encoders.h"

#include <stdlib.h>
#include <string.h>

#ifndef GPULAP_DISABLED

enum {
    TICK_BYTES = sizeof(uint64_t),
    RESOLVE_ALIGNMENT_BYTES = 256,
    MIN_BUFFER_BYTES = 4096,
    OWN_BUFFERS = 2,
    MAX_MISSED = 1024, /* recordings kept for their slots, in a program that never submits through us */
    MAX_FLIGHTS = 4096 /* that wait at once; a program that takes in no results must not fill the GPU's memory */
};

typedef enum flight_stage {
    FLIGHT_RUNNING,       /* the work, of which a late resolve first waits to hear */
    FLIGHT_NEEDS_RESOLVE, /* which waits for one of the program's threads */
    FLIGHT_READING,
    FLIGHT_DONE
} flight_stage;

struct gpulap_wgpu_flight {
    gpulap_wgpu_flight *next;
    /* The recorder, the core and a callback, which may outlive both. It can be reused when only the first is left. */
    atomic_uint references;
    atomic_int stage;

    WGPUBuffer resolved;
    WGPUBuffer readback; /* a witness, then the ticks */
    size_t buffer_bytes;
    /* WebGPU drops a submit that has an invalid command buffer, and the readback buffer then keeps its old ticks. So
     * each submit also copies in a word that differs from the one that was there. */
    uint64_t witness;
    uint64_t last_witness;

    gpulap_timing timing;
    int64_t seen_ns;
    uint64_t *ticks;
    size_t tick_count;
    size_t tick_capacity;
    gpulap_slot_range *ranges;
    size_t range_count;
    size_t range_capacity;

    gpulap_batch_part *parts;
    uint32_t part_count;
    size_t part_capacity;
    int64_t submit_ns;
    gpulap_plan *plan;
    bool is_skipped;   /* it is outside the window */
    bool is_submitted; /* under the recorder's lock */
    WGPUCommandBuffer *buffers;
    size_t buffer_capacity;
    gpulap_wgpu_recordings missed;
};

#define RESERVE(array, capacity, count, grown)                                                                         \
    (((grown) = gpulap_wgpu_reserve(array, &(capacity), count, sizeof *(array))) && ((array) = (grown)))

static void release_buffers(gpulap_wgpu_flight *flight)
{
    if (flight->resolved) {
        wgpuBufferRelease(flight->resolved);
    }
    if (flight->readback) {
        wgpuBufferRelease(flight->readback);
    }
    flight->resolved = NULL;
    flight->readback = NULL;
    flight->buffer_bytes = 0;
}

static void release_flight(gpulap_wgpu_flight *flight)
{
    if (atomic_fetch_sub(&flight->references, 1) == 1) {
        release_buffers(flight);
        free(flight->ticks);
        free(flight->ranges);
        free(flight->parts);
        free(flight->buffers);
        free(flight->missed.items);
        free(flight);
    }
}

/* Missed recordings */

static void release_recordings(gpulap_wgpu_recordings *recordings)
{
    while (recordings->count > 0) {
        gpulap_recording_release(recordings->items[--recordings->count]);
    }
}

void gpulap_wgpu_keep_missed(gpulap_wgpu *recorder, gpulap_recording *recording)
{
    gpulap_wgpu_recordings *missed = &recorder->missed;
    gpulap_wgpu_lock(recorder);
    if (missed->count == MAX_MISSED) {
        release_recordings(missed);
    }
    gpulap_recording **items =
        gpulap_wgpu_reserve(missed->items, &missed->capacity, missed->count + 1, sizeof(gpulap_recording *));
    if (items) {
        missed->items = items;
        items[missed->count++] = recording;
    }
    gpulap_wgpu_unlock(recorder);
    if (!items) {
        gpulap_recording_release(recording);
    }
}

void gpulap_wgpu_release_missed(gpulap_wgpu *recorder)
{
    gpulap_wgpu_lock(recorder);
    release_recordings(&recorder->missed);
    gpulap_wgpu_unlock(recorder);
}

/* The pump's side, which makes no WebGPU call */

static bool poll_flight(void *user, void *batch, gpulap_batch_result *result)
{
    (void)user;
    gpulap_wgpu_flight *flight = batch;
    if (atomic_load(&flight->stage) != FLIGHT_DONE) {
        return false;
    }
    result->timing = flight->timing;
    result->ticks = flight->ticks;
    result->seen_ns = flight->seen_ns;
    return true;
}

static void release_batch(void *user, void *batch)
{
    (void)user;
    gpulap_wgpu_flight *flight = batch;
    release_recordings(&flight->missed);
    atomic_fetch_sub(&flight->references, 1);
}

/* Reading back */

static size_t readback_bytes(const gpulap_wgpu_flight *flight)
{
    return (1 + flight->tick_count) * TICK_BYTES;
}

static flight_stage read_mapped(gpulap_wgpu_flight *flight)
{
    const uint64_t *words = wgpuBufferGetConstMappedRange(flight->readback, 0, readback_bytes(flight));
    if (!words) {
        flight->timing = GPULAP_UNTIMED_DRIVER_DROPPED;
        return FLIGHT_DONE;
    }
    flight->last_witness = words[0];
    flight->timing = words[0] == flight->witness ? GPULAP_TIMED : GPULAP_UNTIMED_NOT_RUN;
    if (flight->timing == GPULAP_TIMED && atomic_load(&flight->stage) == FLIGHT_RUNNING) {
        return FLIGHT_NEEDS_RESOLVE;
    }
    memcpy(flight->ticks, words + 1, flight->tick_count * TICK_BYTES);
    return FLIGHT_DONE;
}

static void take_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *user, void *unused)
{
    (void)message, (void)unused;
    gpulap_wgpu_flight *flight = user;
    /* WebGPU orders this call after map_readback, but by a lock that ThreadSanitizer cannot see. */
    (void)atomic_load(&flight->references);
    flight_stage stage = FLIGHT_DONE;
    if (status == WGPUMapAsyncStatus_Success) {
        stage = read_mapped(flight);
        wgpuBufferUnmap(flight->readback);
    } else {
        /* Nobody else can unmap or destroy the buffer. */
        flight->timing = GPULAP_UNTIMED_DEVICE_LOST;
    }
    if (flight->seen_ns == 0) {
        flight->seen_ns = gpulap_host_now_ns();
    }
    atomic_store(&flight->stage, (int)stage);
    release_flight(flight);
}

/* The callback calls WebGPU, which a spontaneous one may not. */
static void map_readback(gpulap_wgpu_flight *flight)
{
    atomic_fetch_add(&flight->references, 1);
    wgpuBufferMapAsync(flight->readback, WGPUMapMode_Read, 0, readback_bytes(flight),
                       (WGPUBufferMapCallbackInfo){
                           .mode = WGPUCallbackMode_AllowProcessEvents, .callback = take_mapped, .userdata1 = flight});
}

static size_t resolved_bytes(const gpulap_slot_range *range)
{
    size_t bytes = (size_t)range->count * TICK_BYTES;
    return (bytes + RESOLVE_ALIGNMENT_BYTES - 1) / RESOLVE_ALIGNMENT_BYTES * RESOLVE_ALIGNMENT_BYTES;
}

static WGPUCommandEncoder begin_commands(const gpulap_wgpu *recorder)
{
    return wgpuDeviceCreateCommandEncoder(recorder->desc.device,
                                          &(WGPUCommandEncoderDescriptor){.label = GPULAP_WGPU_LABEL("gpulap")});
}

static WGPUCommandBuffer end_commands(WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer buffer = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
    return buffer;
}

static WGPUCommandBuffer encode_resolve(const gpulap_wgpu *recorder, const gpulap_wgpu_flight *flight)
{
    WGPUCommandEncoder encoder = begin_commands(recorder);
    size_t offset = 0;
    for (size_t i = 0; i < flight->range_count; i++) {
        const gpulap_slot_range *range = &flight->ranges[i];
        wgpuCommandEncoderResolveQuerySet(encoder, (WGPUQuerySet)(uintptr_t)range->page, range->first, range->count,
                                          flight->resolved, offset);
        offset += resolved_bytes(range);
    }
    return end_commands(encoder);
}

/* In an encoder of its own: a copy in the one that resolves has read zeros on some drivers. */
static WGPUCommandBuffer encode_copy(const gpulap_wgpu *recorder, const gpulap_wgpu_flight *flight, size_t range_count)
{
    WGPUCommandEncoder encoder = begin_commands(recorder);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, recorder->witnesses, (flight->witness - 1) * TICK_BYTES,
                                         flight->readback, 0, TICK_BYTES);
    size_t source = 0;
    size_t destination = TICK_BYTES;
    for (size_t i = 0; i < range_count; i++) {
        size_t bytes = (size_t)flight->ranges[i].count * TICK_BYTES;
        wgpuCommandEncoderCopyBufferToBuffer(encoder, flight->resolved, source, flight->readback, destination, bytes);
        source += resolved_bytes(&flight->ranges[i]);
        destination += bytes;
    }
    return end_commands(encoder);
}

/* Submits the first `count` of the flight's buffers, then ours. */
static void take_off(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight, size_t count, flight_stage stage)
{
    atomic_store(&flight->stage, (int)stage);
    flight->witness = flight->last_witness == 1 ? 2 : 1;
    size_t total = count;
    if (stage == FLIGHT_READING) {
        flight->buffers[total++] = encode_resolve(recorder, flight);
    }
    flight->buffers[total++] = encode_copy(recorder, flight, stage == FLIGHT_READING ? flight->range_count : 0);
    wgpuQueueSubmit(recorder->queue, total, flight->buffers);
    while (total > count) {
        wgpuCommandBufferRelease(flight->buffers[--total]);
    }
    map_readback(flight);
}

/* Returns a flight at this stage, with a reference, or NULL. `next` is the stage that it goes to. */
static gpulap_wgpu_flight *find_flight(gpulap_wgpu *recorder, flight_stage stage, flight_stage next)
{
    gpulap_wgpu_lock(recorder);
    gpulap_wgpu_flight *flight = recorder->oldest_flight;
    while (flight && !atomic_compare_exchange_strong(&flight->stage, &(int){(int)stage}, (int)next)) {
        flight = flight->next;
    }
    if (flight) {
        atomic_fetch_add(&flight->references, 1);
    }
    gpulap_wgpu_unlock(recorder);
    return flight;
}

static void resolve_finished(gpulap_wgpu *recorder)
{
    gpulap_wgpu_flight *flight;
    while (recorder->desc.resolves_late && (flight = find_flight(recorder, FLIGHT_NEEDS_RESOLVE, FLIGHT_READING))) {
        take_off(recorder, flight, 0, FLIGHT_READING);
        release_flight(flight);
    }
}

static bool awaits_results(gpulap_wgpu *recorder)
{
    gpulap_wgpu_lock(recorder);
    const gpulap_wgpu_flight *flight = recorder->oldest_flight;
    while (flight && atomic_load(&flight->stage) == FLIGHT_DONE) {
        flight = flight->next;
    }
    gpulap_wgpu_unlock(recorder);
    return flight != NULL;
}

void gpulap_wgpu_progress(gpulap_wgpu *recorder)
{
    if (!awaits_results(recorder)) {
        return;
    }
#ifdef GPULAP_WGPU_NATIVE
    wgpuDevicePoll(recorder->desc.device, false, NULL);
#else
    wgpuInstanceProcessEvents(recorder->desc.instance);
#endif
    resolve_finished(recorder);
}

/* Submitting */

static bool is_reusable(gpulap_wgpu_flight *flight)
{
    return flight && atomic_load(&flight->references) == 1 && atomic_load(&flight->stage) == FLIGHT_DONE;
}

/* Flights land in order, so only the oldest need be looked at. */
static gpulap_wgpu_flight *take_flight(gpulap_wgpu *recorder, bool *has_backlog)
{
    gpulap_wgpu_lock(recorder);
    gpulap_wgpu_flight *flight = is_reusable(recorder->oldest_flight) ? recorder->oldest_flight : NULL;
    if (flight) {
        recorder->oldest_flight = flight->next;
        recorder->flight_count--;
    }
    *has_backlog = recorder->flight_count >= MAX_FLIGHTS && !is_reusable(recorder->oldest_flight);
    gpulap_wgpu_unlock(recorder);
    if (!flight && (flight = calloc(1, sizeof *flight))) {
        atomic_init(&flight->references, 1);
        atomic_init(&flight->stage, FLIGHT_DONE);
    }
    return flight;
}

static void put_flight_back(gpulap_wgpu *recorder, gpulap_wgpu_flight *flight)
{
    if (recorder->oldest_flight && !is_reusable(flight)) {
        flight->next = NULL;
        recorder->newest_flight->next = flight;
    } else {
        flight->next = recorder->oldest_flight;
        recorder->oldest_flight = flight;
    }
    recorder->newest_flight = flight->next ? recorder->newest_flight : flight;
    recorder->flight_count++;
}

/* Lets the window count the flight's work, and start a frame debugger, before the driver gets it. */
static void plan_flight(gpulap_wgpu *recorder, gpulap_wgpu_flight *flight)
{
    flight->next = NULL;
    flight->is_submitted = false;
    gpulap_wgpu_lock(recorder);
    flight->submit_ns = gpulap_host_now_ns();
    gpulap_choice choice =
        gpulap_queue_plan(recorder->timeline, flight->parts, flight->part_count, flight->submit_ns, &flight->plan);
    /* Slots are written in the queue's order, so those that nobody reads can be reused at once. But Metal leaves some
     * unwritten, and the core must then know what they held. */
    flight->is_skipped = choice == GPULAP_CHOICE_SKIP && !(flight->plan && recorder->desc.resolves_late);
    gpulap_wgpu_flight **last = &recorder->planned;
    while (*last) {
        last = &(*last)->next;
    }
    *last = flight;
    gpulap_wgpu_unlock(recorder);
}

static void give_to_core(gpulap_wgpu *recorder, gpulap_wgpu_flight *flight)
{
    if (flight->is_skipped) {
        gpulap_queue_skip(recorder->timeline, flight->plan, flight->parts, flight->part_count);
        return;
    }
    gpulap_wgpu_recordings none = flight->missed;
    flight->missed = recorder->missed;
    recorder->missed = none;
    atomic_fetch_add(&flight->references, 1);
    /* It may wait: completion is seen only when the program polls, and the queue may hold work that we never saw. */
    gpulap_batch_desc batch =
        GPULAP_BATCH_DESC(.parts = flight->parts, .part_count = flight->part_count, .submit_ns = flight->submit_ns,
                          .may_wait = true, .batch = flight, .plan = flight->plan);
    if (gpulap_queue_submit(recorder->timeline, &batch) != GPULAP_OK) {
        release_batch(NULL, flight);
    }
}

/* The core takes flights in the order of their plans. One that overtakes another is left to that one's thread. */
static void hand_over(gpulap_wgpu *recorder, gpulap_wgpu_flight *submitted)
{
    gpulap_wgpu_lock(recorder);
    submitted->is_submitted = true;
    for (gpulap_wgpu_flight *flight; (flight = recorder->planned) && flight->is_submitted;) {
        recorder->planned = flight->next;
        give_to_core(recorder, flight);
        while (flight->part_count > 0) {
            gpulap_recording_release(flight->parts[--flight->part_count].recording);
        }
        put_flight_back(recorder, flight);
    }
    gpulap_wgpu_unlock(recorder);
}

static WGPUBuffer create_buffer(const gpulap_wgpu *recorder, WGPUBufferUsage usage, size_t size_bytes)
{
    gpulap_wgpu_begin_creating(recorder);
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        recorder->desc.device,
        &(WGPUBufferDescriptor){.label = GPULAP_WGPU_LABEL("gpulap"), .usage = usage, .size = size_bytes});
    if (!gpulap_wgpu_end_creating(recorder) && buffer) {
        wgpuBufferRelease(buffer);
        return NULL;
    }
    return buffer;
}

static bool reserve_buffers(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight, size_t needed_bytes)
{
    if (needed_bytes <= flight->buffer_bytes) {
        return true;
    }
    size_t bytes = MIN_BUFFER_BYTES;
    while (bytes < needed_bytes) {
        bytes *= 2;
    }
    release_buffers(flight);
    flight->resolved = create_buffer(recorder, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc, bytes);
    flight->readback = create_buffer(recorder, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, bytes);
    flight->buffer_bytes = flight->resolved && flight->readback ? bytes : 0;
    return flight->buffer_bytes != 0;
}

/* Gathers the parts' slots, and makes room for their ticks. Returns false without memory. */
static bool prepare_readback(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight)
{
    flight->range_count = 0;
    flight->tick_count = 0;
    size_t bytes = TICK_BYTES;
    void *grown;
    for (uint32_t i = 0; i < flight->part_count; i++) {
        uint32_t range_count;
        uint32_t slot_count;
        const gpulap_slot_range *ranges =
            gpulap_recording_ranges(flight->parts[i].recording, &range_count, &slot_count);
        if (!RESERVE(flight->ranges, flight->range_capacity, flight->range_count + range_count, grown)) {
            return false;
        }
        for (uint32_t j = 0; j < range_count; j++) {
            flight->ranges[flight->range_count++] = ranges[j];
            bytes += resolved_bytes(&ranges[j]);
        }
        flight->tick_count += slot_count;
    }
    return flight->tick_count == 0 || (RESERVE(flight->ticks, flight->tick_capacity, flight->tick_count, grown) &&
                                       reserve_buffers(recorder, flight, bytes));
}

static gpulap_recording *take_recording(gpulap_wgpu *recorder, WGPUCommandBuffer buffer)
{
    gpulap_wgpu_encoder *state = gpulap_wgpu_claim(recorder, buffer);
    return state ? gpulap_wgpu_retire(recorder, state) : NULL;
}

static bool has_scopes(gpulap_wgpu *recorder, size_t buffer_count, const WGPUCommandBuffer *buffers)
{
    for (size_t i = 0; i < buffer_count; i++) {
        if (gpulap_wgpu_table_find(&recorder->targets, buffers[i])) {
            return true;
        }
    }
    return false;
}

/* Takes the program's command buffers and their recordings. Returns false without memory. */
static bool load_flight(gpulap_wgpu *recorder, gpulap_wgpu_flight *flight, size_t count,
                        const WGPUCommandBuffer *buffers)
{
    void *grown =
        gpulap_wgpu_reserve(flight->buffers, &flight->buffer_capacity, count + OWN_BUFFERS, sizeof(WGPUCommandBuffer));
    flight->buffers = grown ? grown : flight->buffers;
    if (!grown || !RESERVE(flight->parts, flight->part_capacity, count, grown)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        flight->buffers[i] = buffers[i];
        gpulap_recording *recording = take_recording(recorder, buffers[i]);
        if (recording) {
            flight->parts[flight->part_count++] = (gpulap_batch_part){recording, GPULAP_TIMED};
        }
    }
    return true;
}

void gpulap_wgpu_submit_call(gpulap_wgpu *recorder, WGPUQueue queue, size_t buffer_count,
                             const WGPUCommandBuffer *buffers)
{
    resolve_finished(recorder);
    bool has_backlog = false;
    gpulap_wgpu_flight *flight =
        has_scopes(recorder, buffer_count, buffers) ? take_flight(recorder, &has_backlog) : NULL;
    if (flight && !load_flight(recorder, flight, buffer_count, buffers)) {
        release_flight(flight); /* its scopes are then reported as missed */
        flight = NULL;
    }
    if (!flight) {
        wgpuQueueSubmit(queue, buffer_count, buffers);
        return;
    }
    plan_flight(recorder, flight);
    flight->timing = GPULAP_UNTIMED_BACKLOG;
    if (!has_backlog && !flight->is_skipped) {
        flight->timing = prepare_readback(recorder, flight) ? GPULAP_TIMED : GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    if (flight->timing == GPULAP_TIMED && flight->tick_count > 0) {
        flight->seen_ns = 0;
        take_off(recorder, flight, buffer_count, recorder->desc.resolves_late ? FLIGHT_RUNNING : FLIGHT_READING);
    } else {
        flight->seen_ns = flight->submit_ns;
        wgpuQueueSubmit(queue, buffer_count, buffers);
    }
    hand_over(recorder, flight);
}

/* The queue */

static bool create_witnesses(gpulap_wgpu *recorder)
{
    static const uint64_t values[] = {1, 2};
    recorder->witnesses =
        create_buffer(recorder, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, sizeof values + TICK_BYTES);
    if (recorder->witnesses) {
        wgpuQueueWriteBuffer(recorder->queue, recorder->witnesses, 0, values, sizeof values);
    }
    return recorder->witnesses != NULL;
}

/* The second write to a buffer must wait for the first. */
void gpulap_wgpu_force_barrier(const gpulap_wgpu *recorder, WGPUCommandEncoder encoder)
{
    for (int i = 0; i < 2; i++) {
        wgpuCommandEncoderClearBuffer(encoder, recorder->witnesses, 2 * TICK_BYTES, TICK_BYTES);
    }
}

gpulap_status gpulap_wgpu_open_queue(gpulap_wgpu *recorder, double period_ns)
{
    if (recorder->stamps_passes && !create_witnesses(recorder)) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_status status = gpulap_queue_create(
        recorder->device,
        &GPULAP_QUEUE_DESC(.name = "queue", .period_ns = period_ns, .valid_bits = recorder->stamps_passes ? 64 : 0,
                           .poll = poll_flight, .release = release_batch, .samples_recordings = true),
        &recorder->timeline);
    if (status != GPULAP_OK) {
        gpulap_wgpu_close_queue(recorder);
    }
    return status;
}

void gpulap_wgpu_close_queue(gpulap_wgpu *recorder)
{
    while (recorder->oldest_flight) {
        gpulap_wgpu_flight *flight = recorder->oldest_flight;
        recorder->oldest_flight = flight->next;
        release_flight(flight);
    }
    recorder->flight_count = 0;
    if (recorder->witnesses) {
        wgpuBufferRelease(recorder->witnesses);
        recorder->witnesses = NULL;
    }
}

#endif
