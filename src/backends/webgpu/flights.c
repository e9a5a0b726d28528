/* Submits, and the list of their flights. */
#include "encoders.h"
#include "readback.h"

#include <stdlib.h>

#ifndef GPULAP_DISABLED

enum {
    OWN_BUFFERS = 2,
    MAX_MISSED = 1024, /* recordings kept for their slots, in a program that never submits through us */
    MAX_FLIGHTS = 4096 /* that wait at once; a program that takes in no results must not fill the GPU's memory */
};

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

/* Taking results in */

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
        gpulap_wgpu_take_off(recorder, flight, 0, FLIGHT_READING);
        gpulap_wgpu_release_flight(flight);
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
        gpulap_wgpu_release_flight(flight); /* its scopes are then reported as missed */
        flight = NULL;
    }
    if (!flight) {
        wgpuQueueSubmit(queue, buffer_count, buffers);
        return;
    }
    plan_flight(recorder, flight);
    flight->timing = GPULAP_UNTIMED_BACKLOG;
    if (!has_backlog && !flight->is_skipped) {
        flight->timing = gpulap_wgpu_prepare_readback(recorder, flight) ? GPULAP_TIMED : GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    if (flight->timing == GPULAP_TIMED && flight->tick_count > 0) {
        flight->seen_ns = 0;
        gpulap_wgpu_take_off(recorder, flight, buffer_count,
                             recorder->desc.resolves_late ? FLIGHT_RUNNING : FLIGHT_READING);
    } else {
        flight->seen_ns = flight->submit_ns;
        wgpuQueueSubmit(queue, buffer_count, buffers);
    }
    hand_over(recorder, flight);
}

/* The queue */

gpulap_status gpulap_wgpu_open_queue(gpulap_wgpu *recorder, double period_ns)
{
    if (recorder->stamps_passes && !gpulap_wgpu_create_witnesses(recorder)) {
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
        gpulap_wgpu_release_flight(flight);
    }
    recorder->flight_count = 0;
    if (recorder->witnesses) {
        wgpuBufferRelease(recorder->witnesses);
        recorder->witnesses = NULL;
    }
}

#endif
