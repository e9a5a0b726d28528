/* The program's queues, on which profiling is switched on behind its back. */
#ifndef GPULAP_INJECT_OPENCL_QUEUES_H
#define GPULAP_INJECT_OPENCL_QUEUES_H

#include "inject/opencl/collector.h"

/* NULL if this is no queue, or without memory. */
gpulap_cl_lane *gpulap_cl_lane_of(cl_command_queue queue);
/* Whether the event has times only because we asked for them. */
bool gpulap_cl_hides_times(cl_event event);

typedef cl_command_queue(CL_API_CALL *gpulap_cl_queue_creator)(cl_context context, cl_device_id device,
                                                               const cl_queue_properties *properties, cl_int *error);
cl_command_queue gpulap_cl_create_queue(gpulap_cl_queue_creator create, cl_context context, cl_device_id device,
                                        const cl_queue_properties *properties, cl_int *error);

#endif
