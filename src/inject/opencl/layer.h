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

/* Answers a clGet...Info call. */
static inline cl_int gpulap_cl_answer(const void *answer, size_t answer_bytes, size_t room_bytes, void *value,
                                      size_t *size_bytes)
{
    if (value && room_bytes < answer_bytes) {
        return CL_INVALID_VALUE;
    }
    if (value && answer_bytes) {
        memcpy(value, answer, answer_bytes);
    }
    if (size_bytes) {
        *size_bytes = answer_bytes;
    }
    return CL_SUCCESS;
}

#endif
