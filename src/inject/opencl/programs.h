/* The identity of each program's code. */
#ifndef GPULAP_INJECT_OPENCL_PROGRAMS_H
#define GPULAP_INJECT_OPENCL_PROGRAMS_H

#include "inject/opencl/layer.h"

typedef struct gpulap_cl_identity {
    uint64_t code_hash;           /* of the source, IL or binaries; 0 if unknown */
    uint64_t specialization_hash; /* of the options and specialization constants; 0 without any */
} gpulap_cl_identity;

gpulap_cl_identity gpulap_cl_program_identity(cl_program program);
/* For a program that was just made from these bytes, or is NULL. Returns it. */
cl_program gpulap_cl_program_from_bytes(cl_program program, const void *bytes, size_t size_bytes);

#endif
