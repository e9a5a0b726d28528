/* Submits, from the queue until their ticks are in. */
#include "backends/javascript/bridge.h"
#include "capture/array.h"
#include "core/queue.h"

#include <stdlib.h>

enum {
    /* Dawn clears the low 16 bits of each timestamp. */
    DAWN_STEP_NS = 1 << 16,
    COARSE_STEP_NS = 10000
};

struct gpulap_js_flight {
    bool has_landed;
    gpulap_batch_result result;
    uint32_t pair_count;
    uint32_t pairs[];
};

static gpulap_batch_part *parts;
static uint32_t part_count;
static uint32_t part_capacity;
static uint64_t *gathered;
static uint32_t gathered_capacity;

uint64_t *gpulap_js_ticks(void)
{
    return gpulap_js.ticks;
}

/* The core needs nine distinct timestamps to be sure of a step, which a short run on a coarse clock does not have.
 * It has the last word if it gets them. */
static void recognise_step(const uint64_t *ticks, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= ticks[i];
    }
    if (bits != 0 && bits % DAWN_STEP_NS == 0) {
        gpulap_js.queue->info.resolution_ticks = DAWN_STEP_NS;
    }
}

static bool poll_flight(void *user, void *batch, gpulap_batch_result *result)
{
    (void)user;
    const gpulap_js_flight *flight = batch;
    if (!flight->has_landed) {
        return false;
    }
    *result = flight->result;
    size_t slot_count = (size_t)flight->pair_count * GPULAP_JS_PAIR_SLOTS;
    if (result->timing != GPULAP_TIMED) {
        return true;
    }
    if (!GPULAP_RESERVE(gathered, gathered_capacity, slot_count)) {
        result->timing = GPULAP_UNTIMED_OUT_OF_MEMORY;
        return true;
    }
    for (size_t i = 0; i < slot_count; i++) {
        size_t pair = flight->pairs[i / GPULAP_JS_PAIR_SLOTS];
        gathered[i] = gpulap_js.ticks[pair * GPULAP_JS_PAIR_SLOTS + i % GPULAP_JS_PAIR_SLOTS];
    }
    result->ticks = gathered;
    if (gpulap_js.queue->info.resolution_ticks == 0) {
        recognise_step(gathered, slot_count);
    }
    return true;
}

static void release_flight(void *user, void *batch)
{
    (void)user;
    free(batch);
}

gpulap_status gpulap_js_open_queue(void)
{
    return gpulap_queue_create(gpulap_js.device,
                               &GPULAP_QUEUE_DESC(.name = "queue", .period_ns = 1,
                                                  .valid_bits = gpulap_js.has_timestamps ? 64 : 0, .poll = poll_flight,
                                                  .release = release_flight, .samples_recordings = true),
                               &gpulap_js.queue);
}

void gpulap_js_add_part(gpulap_recording *recording)
{
    gpulap_recording_finish(recording);
    if (GPULAP_RESERVE(parts, part_capacity, part_count + 1)) {
        parts[part_count++] = (gpulap_batch_part){recording, GPULAP_TIMED};
    } else {
        gpulap_recording_release(recording);
    }
}

static gpulap_js_flight *create_flight(void)
{
    uint32_t pair_count = 0;
    uint32_t range_count;
    uint32_t slot_count;
    for (uint32_t i = 0; i < part_count; i++) {
        gpulap_recording_ranges(parts[i].recording, &range_count, &slot_count);
        pair_count += range_count;
    }
    gpulap_js_flight *flight = calloc(1, sizeof *flight + pair_count * sizeof *flight->pairs);
    for (uint32_t i = 0; flight && i < part_count; i++) {
        const gpulap_slot_range *ranges = gpulap_recording_ranges(parts[i].recording, &range_count, &slot_count);
        for (uint32_t j = 0; j < range_count; j++) {
            flight->pairs[flight->pair_count++] = (uint32_t)ranges[j].page;
        }
    }
    return flight;
}

gpulap_js_flight *gpulap_js_submit(double submit_ms)
{
    gpulap_js_flight *flight = create_flight();
    if (flight && flight->pair_count == 0) {
        gpulap_js_land(flight, GPULAP_TIMED, submit_ms);
    }
    /* It may wait: completion is seen only when the program yields. */
    if (flight &&
        gpulap_queue_submit(gpulap_js.queue, &GPULAP_BATCH_DESC(.parts = parts, .part_count = part_count,
                                                                .submit_ns = gpulap_js_ns(submit_ms), .may_wait = true,
                                                                .batch = flight)) != GPULAP_OK) {
        free(flight);
        flight = NULL;
    }
    while (part_count > 0) {
        gpulap_recording_release(parts[--part_count].recording);
    }
    return flight && !flight->has_landed ? flight : NULL;
}

void gpulap_js_land(gpulap_js_flight *flight, gpulap_timing timing, double seen_ms)
{
    flight->has_landed = true;
    flight->result = (gpulap_batch_result){.timing = timing, .seen_ns = gpulap_js_ns(seen_ms)};
}

double gpulap_js_resolution_ns(void)
{
    return (double)gpulap_js.queue->info.resolution_ticks;
}

void gpulap_js_note_resolution(void)
{
    static bool has_noted;
    if (has_noted || gpulap_js_resolution_ns() < COARSE_STEP_NS) {
        return;
    }
    has_noted = true;
    char message[512];
    snprintf(message, sizeof message,
             "WebGPU rounded these timestamps to steps of %.3gus, as browsers do against timing attacks, so a shorter "
             "pass reads as zero or as one step. For exact times, turn on "
             "chrome://flags/#enable-webgpu-developer-features in Chrome, or pass "
             "'disable-dawn-features=timestamp_quantization' to create() on Dawn for Node.",
             gpulap_js_resolution_ns() / 1000);
    gpulap_core_note(gpulap_js.session, "quantized_timestamps", message);
}
