/* The OpenCL boilerplate of the example, tests and benchmark. Any failure prints its cause and exits with status 1. */
#ifndef GPULAP_EXAMPLES_OPENCL_KIT_H
#define GPULAP_EXAMPLES_OPENCL_KIT_H

#include <CL/cl.h>

void clkit_check(cl_int error, const char *what);
#define CLKIT_CHECK(call) clkit_check(call, #call)

typedef struct clkit {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
} clkit;

/* On the first GPU or, without one, the first device of any kind. */
clkit clkit_open(void);
void clkit_close(const clkit *kit);

/* The caller releases each of these. */
cl_command_queue clkit_queue(const clkit *kit, cl_command_queue_properties flags);
/* Filled with zeros. */
cl_mem clkit_buffer(const clkit *kit, size_t size_bytes);
/* Its first arguments are these buffers. `options` may be NULL. */
cl_kernel clkit_kernel(const clkit *kit, const char *source, const char *options, const char *name,
                       const cl_mem *buffers, cl_uint buffer_count);

#endif
