/* Holds the event of each command until it is over, and then hands its times to the core, from a thread of its own.
 * Commands go to the core as they finish, so that one which is held back hides no other. */
#ifndef GPULAP_INJECT_OPENCL_COLLECTOR_H
#define GPULAP_INJECT_OPENCL_COLLECTOR_H

#include "inject/opencl/lanes.h"

/* Starts recording, the first time. NULL if nothing more will be recorded. */
gpulap_session *gpulap_cl_collector_start(void);
/* Leaves a note in the capture, unless `*is_noted` says that this was done. */
void gpulap_cl_note_once(_Atomic bool *is_noted, const char *id, const char *message);

/* The lane for a new queue, once recording has started. NULL without memory. */
gpulap_cl_lane *gpulap_cl_collector_watch(cl_command_queue queue, bool is_out_of_order);
/* Takes over one reference to the command's event. If it has none, `timing` says why. Without a lane it is only
 * counted. Takes no lock. */
void gpulap_cl_collector_add(gpulap_cl_lane *lane, const gpulap_cl_command *command, gpulap_timing timing);

/* An event keeps its queue and context alive, so these are for calls in which the program could notice ours. Each lets
 * go of the events that are over, on the calling thread. They wait for no command. */
void gpulap_cl_collect_all(void);
void gpulap_cl_collect_released(void);
/* Our references to an event, with all of its references, as of one moment. */
cl_int gpulap_cl_count_references(cl_event event, cl_uint *ours, cl_uint *all);

/* For a thread that has just waited for the lane. An idle queue is where events are cheapest to read: NVIDIA's driver
 * is slow to answer while it has work, and a second thread in it slows every launch. */
void gpulap_cl_collect_after_wait(gpulap_cl_lane *lane);

/* Once the process is exiting the driver may be gone, so it is called only when the program calls it too. Call this
 * after whatever tells the program that a command is over. */
void gpulap_cl_collect_if_exiting(void);
/* Waits, for two seconds at most, while commands are running. From then on the process counts as exiting. */
void gpulap_cl_collector_drain(void);

#endif
