/* The capture's devices and queues, and how a command becomes a span on one. */
#ifndef GPULAP_INJECT_OPENCL_LANES_H
#define GPULAP_INJECT_OPENCL_LANES_H

#include "backends/opencl/clock.h"
#include "core/handoff.h"

typedef struct gpulap_cl_work {
    const gpulap_site *site;
    uint64_t grid[3]; /* of a kernel, in workgroups; 0 if unknown */
    uint64_t amount;  /* a kernel's work-items, or a copy's bytes; 0 if unknown */
    gpulap_kind kind;
} gpulap_cl_work;

typedef struct gpulap_cl_command {
    gpulap_cl_work work;
    cl_event event;
    int64_t submit_ns;
    uint64_t frame;
    uint32_t flags;
} gpulap_cl_command;

/* A queue of the capture. It outlives the program's queue, and serves another once it is released and holds no event.
 */
typedef struct gpulap_cl_lane {
    struct gpulap_cl_lane *next;
    gpulap_device *device;
    gpulap_queue *queue;
    bool is_out_of_order;
    gpulap_cl_clock clock;
    atomic_bool is_released;
    atomic_bool was_forced; /* it has served a queue that gpulap switched profiling on for */

    /* The collector's */
    atomic_uint event_count;
    gpulap_handoff added;
    atomic_bool was_collected; /* by the program, since our thread last looked */
    gpulap_node *waiting;      /* oldest first */
    gpulap_node **waiting_end;
} gpulap_cl_lane;

/* NULL without memory. */
gpulap_cl_lane *gpulap_cl_lane_acquire(gpulap_session *session, cl_command_queue queue, bool is_out_of_order,
                                       bool *is_new_device);
/* The newest. Lanes are never unlinked, so any thread may walk them. */
gpulap_cl_lane *gpulap_cl_lanes(void);
/* One thread at a time. `seen_ns` is a host time after the command was found to be over. */
void gpulap_cl_lane_write(gpulap_cl_lane *lane, const gpulap_cl_command *command, const gpulap_cl_times *times,
                          int64_t seen_ns);
/* From now on, calibration makes no call to a driver. */
void gpulap_cl_lanes_stop_timers(void);

#endif
