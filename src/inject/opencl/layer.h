/* What the parts of the OpenCL module share. Its hooks are reached in one of two ways: as a layer, or through a
 * driver's own dispatch table (see patch.h). */
#ifndef GPULAP_INJECT_OPENCL_LAYER_H
#define GPULAP_INJECT_OPENCL_LAYER_H

#include <CL/cl_icd.h>
#include <stdint.h>
#include <string.h>

/* Where a hook passes on a call about this object, which may be NULL. */
const cl_icd_dispatch *gpulap_cl_next(const void *object);

/* Each puts its hooks into the table. */
void gpulap_cl_hook_events(cl_icd_dispatch *hooks);
void gpulap_cl_hook_extensions(cl_icd_dispatch *hooks);
void gpulap_cl_hook_kernels(cl_icd_dispatch *hooks);
void gpulap_cl_hook_programs(cl_icd_dispatch *hooks);
void gpulap_cl_hook_queues(cl_icd_dispatch *hooks);
void gpulap_cl_hook_transfers(cl_icd_dispatch *hooks);

/* Every OpenCL object starts with a pointer to its driver's table. */
static inline cl_icd_dispatch *gpulap_cl_table_of(const void *object)
{
    return object ? *(cl_icd_dispatch *const *)object : NULL;
}

static inline uint64_t gpulap_cl_key(const void *object)
{
    return (uintptr_t)object;
}

#endif
