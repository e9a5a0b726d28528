/* What a capture says of an OpenCL device and its queues. */
#ifndef GPULAP_BACKENDS_OPENCL_DEVICE_H
#define GPULAP_BACKENDS_OPENCL_DEVICE_H

#include <CL/cl_icd.h>
#include <gpulap/backend.h>

#define GPULAP_CL_API "opencl"

/* NULL if this is no queue. */
cl_device_id gpulap_cl_device_of(const cl_icd_dispatch *cl, cl_command_queue queue);
/* The device itself or, for a sub-device, the one that it is part of, whose handle never dies. */
cl_device_id gpulap_cl_root_device(const cl_icd_dispatch *cl, cl_device_id device);
/* 210 for OpenCL 2.1, and 0 if the platform does not say. */
int gpulap_cl_platform_version(const cl_icd_dispatch *cl, cl_platform_id platform);

gpulap_status gpulap_cl_device_create(const cl_icd_dispatch *cl, gpulap_session *session, cl_device_id handle,
                                      gpulap_device **device);
/* `desc` brings the callbacks. Queues are numbered from 1 on each device. */
gpulap_status gpulap_cl_queue_create(gpulap_device *device, uint32_t number, bool is_out_of_order,
                                     gpulap_queue_desc desc, gpulap_queue **queue);

#endif
