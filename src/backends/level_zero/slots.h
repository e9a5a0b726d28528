/* The events and host memory that the device writes to. They are the recorder's and no session's, because a regular
 * list goes on writing to them after a session has ended. Any thread may take and give back, without a lock. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_SLOTS_H
#define GPULAP_BACKENDS_LEVEL_ZERO_SLOTS_H

#include "backends/level_zero/loader.h"
#include "core/pool.h"

enum {
    GPULAP_ZE_BLOCK_WORDS = 512,
    GPULAP_ZE_KERNEL_WORDS = sizeof(ze_kernel_timestamp_result_t) / sizeof(uint64_t)
};

typedef enum gpulap_ze_slot_kind {
    GPULAP_ZE_SLOT_STAMPS, /* an event, and two words for global timestamps */
    GPULAP_ZE_SLOT_KERNEL, /* an event that takes a kernel's timestamps */
    GPULAP_ZE_SLOT_BLOCK,  /* an event, and GPULAP_ZE_BLOCK_WORDS */
    GPULAP_ZE_SLOT_KIND_COUNT
} gpulap_ze_slot_kind;

/* A slot is also the batch that the core polls: its event says when that is done. */
typedef struct gpulap_ze_slot {
    gpulap_pooled pooled;
    gpulap_ze_slot_kind kind;
    ze_event_handle_t event;
    uint64_t *words;

    struct gpulap_ze_slot *next;    /* given back along with this one */
    struct gpulap_ze_tape *tape;    /* that this holds one execution of */
    struct gpulap_ze_slot *earlier; /* the execution before it in the same batch */
    int64_t submit_ns;
    bool is_done;
    uint64_t *ticks; /* as the core reads them */
    uint32_t tick_capacity;
} gpulap_ze_slot;

typedef struct gpulap_ze_slots {
    const gpulap_ze_api *api;
    ze_context_handle_t context;
    ze_device_handle_t device;
    uint32_t max_in_use;
    atomic_uint in_use;
    gpulap_pool pools[GPULAP_ZE_SLOT_KIND_COUNT];
    _Atomic(struct gpulap_ze_page *) pages[GPULAP_ZE_SLOT_KIND_COUNT][GPULAP_POOL_PAGES];
} gpulap_ze_slots;

/* `slots` starts at zero. */
void gpulap_ze_slots_init(gpulap_ze_slots *slots, const gpulap_ze_api *api, ze_context_handle_t context,
                          ze_device_handle_t device, uint32_t max_in_use);
/* Frees them all, taken or not. Unless the device is idle, their events and memory are left to the context. */
void gpulap_ze_slots_free(gpulap_ze_slots *slots, bool is_device_idle);

/* Its event is not signalled, and its words are zero. NULL at the cap, or if the driver has no more. */
gpulap_ze_slot *gpulap_ze_slots_take(gpulap_ze_slots *slots, gpulap_ze_slot_kind kind);
/* The device must be done with it. `slot` may be NULL. */
void gpulap_ze_slots_give_back(gpulap_ze_slots *slots, gpulap_ze_slot *slot);

/* True also if the device is lost. */
bool gpulap_ze_slot_is_signalled(const gpulap_ze_slots *slots, const gpulap_ze_slot *slot);
/* For commands of gpulap's that follow work which the program has seen finish. Blocks for a second at most. */
bool gpulap_ze_slot_await(const gpulap_ze_slots *slots, const gpulap_ze_slot *slot);

#endif
