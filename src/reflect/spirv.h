/* Reads what identifies a shader, and its workgroup size, from SPIR-V. Any bytes are safe to pass. */
#ifndef GPULAP_REFLECT_SPIRV_H
#define GPULAP_REFLECT_SPIRV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The few facts of a module that a pipeline needs later, without its code. Immutable, so any thread may read it. */
typedef struct gpulap_spirv gpulap_spirv;

/* Laid out like VkSpecializationMapEntry. */
typedef struct gpulap_spirv_constant {
    uint32_t id;
    uint32_t offset_bytes;
    size_t size_bytes;
} gpulap_spirv_constant;

/* Laid out like VkSpecializationInfo. */
typedef struct gpulap_spirv_specialization {
    uint32_t constant_count;
    const gpulap_spirv_constant *constants;
    size_t data_bytes;
    const void *data;
} gpulap_spirv_specialization;

/* Returns NULL only without memory: code that is not valid SPIR-V still has a hash. */
gpulap_spirv *gpulap_spirv_parse(const void *code, size_t size_bytes);
void gpulap_spirv_destroy(gpulap_spirv *module);

/* The same on every run and machine, and never 0. */
uint64_t gpulap_spirv_code_hash(const gpulap_spirv *module);
/* Depends on the ids and values alone, not on their order or layout. 0 for NULL or no constants. */
uint64_t gpulap_spirv_specialization_hash(const gpulap_spirv_specialization *specialization);

typedef enum gpulap_spirv_stage {
    GPULAP_SPIRV_COMPUTE,
    GPULAP_SPIRV_TASK,
    GPULAP_SPIRV_MESH
} gpulap_spirv_stage;

/* Returns false, with `size` all zero, if it cannot be read. `specialization` may be NULL. */
bool gpulap_spirv_workgroup_size(const gpulap_spirv *module, const char *entry_point, gpulap_spirv_stage stage,
                                 const gpulap_spirv_specialization *specialization, uint32_t size[3]);

#endif
