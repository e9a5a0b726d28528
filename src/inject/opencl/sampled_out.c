#include "inject/opencl/sampled_out.h"

#include "core/prefetch.h"
#include "os/thread.h"

#include <stdlib.h>

enum {
    /* What the fastest launches come to between two looks of the collector. */
    RING_COMMANDS = 4096
};

typedef struct ring {
    atomic_uint put_count;
    struct entry {
        gpulap_cl_lane *lane;
        gpulap_cl_command command;
    } entries[RING_COMMANDS];
    atomic_uint taken_count;
} ring;

/* By seat. A ring outlives its thread, and serves the next one there. */
static _Atomic(ring *) rings[GPULAP_THREAD_SEATS];

bool gpulap_cl_sampled_out_put(gpulap_cl_lane *lane, const gpulap_cl_command *command)
{
    gpulap_seat seat = gpulap_thread_seat();
    if (!seat.turn) {
        return false;
    }
    ring *own = atomic_load_explicit(&rings[seat.number], memory_order_acquire);
    if (!own) {
        own = calloc(1, sizeof *own);
        if (!own) {
            return false;
        }
        atomic_store(&rings[seat.number], own);
    }
    uint32_t count = atomic_load_explicit(&own->put_count, memory_order_relaxed);
    if (count - atomic_load_explicit(&own->taken_count, memory_order_acquire) == RING_COMMANDS) {
        return false;
    }
    struct entry *entry = &own->entries[count % RING_COMMANDS];
    gpulap_prefetch_ahead_of(entry);
    gpulap_prefetch_ahead_of(entry + 1);
    entry->lane = lane;
    entry->command = *command;
    atomic_store_explicit(&own->put_count, count + 1, memory_order_release);
    return true;
}

void gpulap_cl_sampled_out_take(void (*take)(void *user, gpulap_cl_lane *lane, const gpulap_cl_command *command),
                                void *user)
{
    for (uint32_t seat = 0; seat < GPULAP_THREAD_SEATS; seat++) {
        ring *each = atomic_load(&rings[seat]);
        if (!each) {
            continue;
        }
        uint32_t end = atomic_load(&each->put_count);
        for (uint32_t i = atomic_load(&each->taken_count); i != end; i++) {
            take(user, each->entries[i % RING_COMMANDS].lane, &each->entries[i % RING_COMMANDS].command);
        }
        atomic_store(&each->taken_count, end);
    }
}
