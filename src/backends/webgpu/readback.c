#include "readback.h"

#include <stdlib.h>
#include <string.h>

#ifndef GPULAP_DISABLED

enum {
    TICK_BYTES = sizeof(uint64_t),
    RESOLVE_ALIGNMENT_BYTES = 256,
    MIN_BUFFER_BYTES = 4096
};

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

void gpulap_wgpu_release_flight(gpulap_wgpu_flight *flight)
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
    gpulap_wgpu_release_flight(flight);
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

void gpulap_wgpu_take_off(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight, size_t count, flight_stage stage)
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

/* Buffers */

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

bool gpulap_wgpu_prepare_readback(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight)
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

bool gpulap_wgpu_create_witnesses(gpulap_wgpu *recorder)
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

#endif
