#include "inject/vulkan/identity.h"

#include "capture/hash.h"

#include <stdio.h>
#include <string.h>

/* Which older headers lack */
enum {
    STAGE_MESH = 0x80,
    STAGE_RAYGEN = 0x100
};

void gpulap_layer_identity_add(gpulap_layer_identity *whole, const gpulap_layer_identity *part)
{
    whole->code_hash += part->code_hash;
    whole->specialization_hash += part->specialization_hash;
    if (part->workgroup_size[0]) {
        memcpy(whole->workgroup_size, part->workgroup_size, sizeof whole->workgroup_size);
    }
    if (part->rank > whole->rank) {
        whole->rank = part->rank;
        whole->has_module_name = part->has_module_name;
        memcpy(whole->name, part->name, sizeof whole->name);
    }
}

int gpulap_layer_identity_rank(VkShaderStageFlagBits stage, bool has_module_name)
{
    const uint32_t telling = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT | STAGE_RAYGEN;
    return 1 + (stage & telling ? 1 : 0) + (has_module_name ? 2 : 0);
}

gpulap_layer_identity gpulap_layer_identify(const gpulap_spirv *spirv, uint64_t other_code_hash,
                                            VkShaderStageFlagBits stage, const char *entry_point,
                                            const VkSpecializationInfo *specialization)
{
    gpulap_spirv_specialization constants = {0};
    if (specialization) {
        constants =
            (gpulap_spirv_specialization){specialization->mapEntryCount, (const void *)specialization->pMapEntries,
                                          specialization->dataSize, specialization->pData};
    }
    entry_point = entry_point ? entry_point : "shader";
    uint64_t constants_hash = gpulap_spirv_specialization_hash(&constants);
    gpulap_layer_identity identity = {
        .code_hash =
            gpulap_hash(entry_point, strlen(entry_point), spirv ? gpulap_spirv_code_hash(spirv) : other_code_hash),
        .specialization_hash = constants_hash * (2 * (uint64_t)stage + 1),
        .rank = gpulap_layer_identity_rank(stage, false),
    };
    snprintf(identity.name, sizeof identity.name, "%s", entry_point);
    /* A mesh pipeline's grid counts task workgroups if it has that stage, but the mesh stage does the work. */
    if (spirv && (stage == VK_SHADER_STAGE_COMPUTE_BIT || (uint32_t)stage == STAGE_MESH)) {
        gpulap_spirv_stage model = stage == VK_SHADER_STAGE_COMPUTE_BIT ? GPULAP_SPIRV_COMPUTE : GPULAP_SPIRV_MESH;
        gpulap_spirv_workgroup_size(spirv, entry_point, model, &constants, identity.workgroup_size);
    }
    return identity;
}
