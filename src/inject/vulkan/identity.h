/* What tells one set of shaders from another. */
#ifndef GPULAP_INJECT_VULKAN_IDENTITY_H
#define GPULAP_INJECT_VULKAN_IDENTITY_H

#include "reflect/spirv.h"

#include <vulkan/vulkan_core.h>

typedef struct gpulap_layer_identity {
    uint64_t code_hash;
    uint64_t specialization_hash;
    uint32_t workgroup_size[3];
    int rank;             /* of the stage that the name comes from */
    bool has_module_name; /* otherwise `name` is the entry point */
    char name[128];
} gpulap_layer_identity;

/* Of one stage. `other_code_hash` stands for the code where `spirv` is NULL. The other pointers may be NULL too. */
gpulap_layer_identity gpulap_layer_identify(const gpulap_spirv *spirv, uint64_t other_code_hash,
                                            VkShaderStageFlagBits stage, const char *entry_point,
                                            const VkSpecializationInfo *specialization);
/* Adding the same stages in any order or grouping gives the same hashes. */
void gpulap_layer_identity_add(gpulap_layer_identity *whole, const gpulap_layer_identity *part);
/* A pipeline takes its name from a named module before an unnamed one, and from the stage that says most. */
int gpulap_layer_identity_rank(VkShaderStageFlagBits stage, bool has_module_name);

#endif
