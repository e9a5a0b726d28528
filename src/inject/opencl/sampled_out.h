/* The commands that a budget leaves untimed, on their way to the collector. Nearly every launch is one, so each thread
 * has a ring of its own, and pays for no allocation and no atomic exchange. */
#ifndef GPULAP_INJECT_OPENCL_SAMPLED_OUT_H
#define GPULAP_INJECT_OPENCL_SAMPLED_OUT_H

#include "inject/opencl/lanes.h"

/* False if the thread has no room. */
bool gpulap_cl_sampled_out_put(gpulap_cl_lane *lane, const gpulap_cl_command *command);
/* Takes out all that have been put. One thread at a time. */
void gpulap_cl_sampled_out_take(void (*take)(void *user, gpulap_cl_lane *lane, const gpulap_cl_command *command),
                                void *user);

#endif
