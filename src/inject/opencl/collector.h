/* Holds the event of each command until it is over, and then hands its times to the core, from a thread of its own.
 * Commands go to the core as they finish, so that one which is held back hides no other. */
#ifndef GPULAP_INJECT_OPENCL_COLLECTOR_H
#define GPULAP_INJECT_OPENCL_COLLECTOR_H

#include "backends/opencl/event.h"
#include "inject/recorder.h"

/* A queue of the capture. It outlives the program's queue, and may then serve another. */
typedef struct gpulap_cl_lane gpulap_cl_lane;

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

/* Starts recording, the first time. NULL if nothing more will be recorded. */
gpulap_session *gpulap_cl_collector_start(void);
/* Leaves a note in the capture, unless `*is_noted` says that this was done. */
void gpulap_cl_note_once(_Atomic bool *is_noted, const char *id, const char *message);

/* NULL without memory. */
gpulap_cl_lane *gpulap_cl_lane_acquire(cl_command_queue queue, bool is_out_of_order);
void gpulap_cl_lane_release(gpulap_cl_lane *lane);
/* Takes over one reference to the command's event. If it has none, `timing` says why. Without a lane it is only
 * counted. Takes no lock. */
void gpulap_cl_collector_add(gpulap_cl_lane *lane, const gpulap_cl_command *command, gpulap_timing timing);

/* An event keeps its queue and context alive, so these are for calls in which the program could notice ours. Each lets
 * go of the events that are over, on the calling thread. They wait for no command. */
void gpulap_cl_collect_all(void);
void gpulap_cl_collect_released(void);
/* Our references to an event, with all of its references, as of one moment. */
cl_int gpulap_cl_count_references(cl_event event, cl_uint *ours, cl_uint *all);

/* Once the process is exiting the driver may be gone, so it is called only when the program calls it too. Call this
 * after whatever tells the program that a command is over. */
void gpulap_cl_collect_if_exiting(void);
/* Waits, for two seconds at most, while commands are running. From then on the process counts as exiting. */
void gpulap_cl_collector_drain(void);

#endif
