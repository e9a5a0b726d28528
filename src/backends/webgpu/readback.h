/* The way of a submit's timestamps back to the pump.
 *
 * A flight is one submit's buffers. Its ticks are resolved and copied by command buffers that follow the program's in
 * the same submit, so that they run if and only if the stamps were written. A map callback, on one of the program's
 * threads, leaves them where the pump finds them. */
#ifndef GPULAP_WEBGPU_READBACK_H
#define GPULAP_WEBGPU_READBACK_H

#include "recorder.h"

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

void gpulap_wgpu_release_flight(gpulap_wgpu_flight *flight);
/* Gathers the parts' slots, and makes room for their ticks. Returns false without memory. */
bool gpulap_wgpu_prepare_readback(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight);
/* Submits the first `count` of the flight's buffers, then ours. */
void gpulap_wgpu_take_off(const gpulap_wgpu *recorder, gpulap_wgpu_flight *flight, size_t count, flight_stage stage);
/* Returns false without memory. */
bool gpulap_wgpu_create_witnesses(gpulap_wgpu *recorder);

#endif
