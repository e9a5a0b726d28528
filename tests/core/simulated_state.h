/* What the simulated device and its command buffers share. */
#ifndef GPULAP_TESTS_SIMULATED_STATE_H
#define GPULAP_TESTS_SIMULATED_STATE_H

#include "simulated_device.h"

#include "os/thread.h"

#include <stdatomic.h>

typedef struct simulated_slot {
    uint64_t ticks;
    uint64_t batch_number; /* of the latest batch with a command that writes it */
    atomic_bool is_live;
} simulated_slot;

/* A stamp if it has a slot, else work. */
typedef struct simulated_step {
    simulated_slot *slot;
    simulated_fault fault;
    int64_t duration_ns;
    bool is_included; /* the slot is another command buffer's */
} simulated_step;

struct simulated_commands {
    simulated_device *device;
    gpulap_recording *recording;
    /* The program, batches and including buffers. Counted apart from the core's, so as to check that. */
    atomic_uint holders;
    simulated_step *steps;
    uint32_t step_count;
    uint32_t step_capacity;
    simulated_commands **included;
    uint32_t included_count;
    uint32_t included_capacity;

    bool is_in_pass;
    uint32_t pass_step; /* where the open pass begins */
    int64_t pass_ns;    /* the work in the open pass, or in the one just ended */
};

typedef struct simulated_queue_state {
    gpulap_queue *queue;
    int64_t free_ns;
} simulated_queue_state;

struct simulated_device {
    simulated_device_desc desc;
    gpulap_session *session;
    gpulap_device *device;
    _Atomic int64_t now_ns;
    _Atomic(const char *) misuse; /* the first */
    atomic_uint object_count;     /* pages, commands and batches */

    gpulap_mutex mutex; /* for the rest, and for the ticks in slots */
    simulated_queue_state queues[SIMULATED_MAX_QUEUES];
    simulated_counts counts;
    bool refuses_pages;
    int64_t created_ns;
    int64_t lost_ns;
    int64_t origin_ns; /* when the counter read origin_ticks */
    uint64_t origin_ticks;
    uint64_t batch_count;
};

/* Zeroed. Aborts without memory, since a test cannot be failed from any thread. */
void *simulated_allocate(size_t size_bytes);
void simulated_require(simulated_device *device, bool holds, const char *misuse);
simulated_slot *simulated_find_slot(uint64_t page, uint32_t index);

void simulated_commands_hold(simulated_commands *commands);
/* After the last one, its slots may be handed out again. */
void simulated_commands_let_go(simulated_commands *commands);

#endif
