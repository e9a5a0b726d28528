/* The compute pipelines that the program has described. */
#include "backends/vulkan/library/recorder.h"

#include "capture/hash.h"
#include "core/text.h"
#include "library/library.h"
#include "reflect/spirv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const gpulap_site_desc undescribed = {
    .size = sizeof undescribed,
    .kind = GPULAP_KIND_DISPATCH,
    .name = "dispatch",
    .api = GPULAP_VK_API,
    .is_unnamed = true,
};

/* The hashes are those that the layer gives the same pipeline, so that captures of both kinds can be compared. */
static bool identify(const gpulap_vk_pipeline_desc *desc, gpulap_site_desc *site)
{
    gpulap_spirv *spirv = gpulap_spirv_parse(desc->code, desc->code_bytes);
    if (!spirv) {
        return false;
    }
    const VkSpecializationInfo *given = desc->specialization;
    gpulap_spirv_specialization constants = {0};
    if (given) {
        constants = (gpulap_spirv_specialization){given->mapEntryCount, (const void *)given->pMapEntries,
                                                  given->dataSize, given->pData};
    }
    site->code_hash = gpulap_hash(desc->entry_point, strlen(desc->entry_point), gpulap_spirv_code_hash(spirv));
    site->specialization_hash = gpulap_spirv_specialization_hash(&constants) * (2 * VK_SHADER_STAGE_COMPUTE_BIT + 1);
    gpulap_spirv_workgroup_size(spirv, desc->entry_point, GPULAP_SPIRV_COMPUTE, &constants, site->workgroup_size);
    gpulap_spirv_destroy(spirv);
    return true;
}

gpulap_status gpulap_vk_describe_pipeline_call(gpulap_vk *recorder, VkPipeline pipeline,
                                               const gpulap_vk_pipeline_desc *desc)
{
    gpulap_vk_pipeline_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !pipeline) {
        return gpulap_session_report_call(recorder->session, GPULAP_ERROR_INVALID_ARGUMENT,
                                          pipeline ? "a pipeline's descriptor has no size; make it with "
                                                     "GPULAP_VK_PIPELINE_DESC"
                                                   : "cannot describe a null pipeline");
    }
    gpulap_vk_forget_pipeline_call(recorder, pipeline);
    own.entry_point = own.entry_point ? own.entry_point : "main";
    gpulap_site_desc site = undescribed;
    if (own.code && !identify(&own, &site)) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    char made_up[GPULAP_MAX_NAME_BYTES];
    snprintf(made_up, sizeof made_up, own.code ? "%.256s#%06x" : "%.256s", own.entry_point,
             (unsigned)(site.code_hash >> 40));
    const char *name = own.name ? own.name : made_up;
    gpulap_site_desc *kept = gpulap_text_allocate(sizeof *kept, &name, 1);
    if (!kept) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    *kept = site;
    kept->name = name;
    kept->is_unnamed = !own.name;
    if (!gpulap_handles_add(&recorder->pipelines, (uint64_t)pipeline, kept)) {
        free(kept);
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    return GPULAP_OK;
}

void gpulap_vk_forget_pipeline_call(gpulap_vk *recorder, VkPipeline pipeline)
{
    free(gpulap_handles_remove(&recorder->pipelines, (uint64_t)pipeline));
}

static const gpulap_site_desc *description(gpulap_vk *recorder, VkPipeline handle)
{
    const gpulap_site_desc *site = gpulap_handles_find(&recorder->pipelines, (uint64_t)handle);
    return site ? site : &undescribed;
}

const gpulap_site *gpulap_vk_pipeline_site(gpulap_vk *recorder, gpulap_session *session, VkPipeline handle)
{
    return gpulap_site_intern(session, description(recorder, handle));
}

const char *gpulap_vk_pipeline_name(gpulap_vk *recorder, VkPipeline handle)
{
    return description(recorder, handle)->name;
}
