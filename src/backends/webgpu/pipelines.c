/* What the recorder knows of shader modules and pipelines, with or without a session. */
#include "recorder.h"

#include <gpulap/wgsl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef GPULAP_DISABLED

typedef enum object_type {
    SHADER_MODULE,
    COMPUTE_PIPELINE,
    RENDER_PIPELINE
} object_type;

typedef struct object {
    object_type type;
    void *handle;

    /* Of a module */
    gpulap_wgsl *code;
    bool is_wgsl;

    /* Of a pipeline */
    gpulap_site_desc desc;
    char reason[GPULAP_WGSL_REASON_BYTES]; /* why its workgroup size is unknown */
    _Atomic(const gpulap_site *) site;
    atomic_uint site_attach_count; /* says which session `site` belongs to */

    char name[];
} object;

/* Room for one byte more than a name keeps, so that the core can tell that it was cut. */
typedef char name_text[GPULAP_MAX_NAME_BYTES + 2];

static void free_object(void *value)
{
    object *known = value;
    if (known->type == SHADER_MODULE) {
        wgpuShaderModuleRelease(known->handle);
    } else if (known->type == COMPUTE_PIPELINE) {
        wgpuComputePipelineRelease(known->handle);
    } else {
        wgpuRenderPipelineRelease(known->handle);
    }
    gpulap_wgsl_destroy(known->code);
    free(known);
}

void gpulap_wgpu_forget_call(gpulap_wgpu *recorder, const void *module_or_pipeline)
{
    object *known = gpulap_wgpu_table_remove(&recorder->objects, module_or_pipeline);
    if (known) {
        free_object(known);
    }
}

void gpulap_wgpu_free_objects(gpulap_wgpu *recorder)
{
    gpulap_wgpu_table_free(&recorder->objects, free_object);
}

/* Without memory it gives NULL, and the object stays undescribed. */
static object *add_object(gpulap_wgpu *recorder, object_type type, void *handle, const char *name)
{
    gpulap_wgpu_forget_call(recorder, handle);
    size_t name_bytes = strlen(name) + 1;
    object *added = handle ? calloc(1, sizeof *added + name_bytes) : NULL;
    if (!added || !gpulap_wgpu_table_add(&recorder->objects, handle, added)) {
        free(added);
        return NULL;
    }
    added->type = type;
    added->handle = handle;
    memcpy(added->name, name, name_bytes);
    if (type == SHADER_MODULE) {
        wgpuShaderModuleAddRef(handle);
    } else if (type == COMPUTE_PIPELINE) {
        wgpuComputePipelineAddRef(handle);
    } else {
        wgpuRenderPipelineAddRef(handle);
    }
    return added;
}

void gpulap_wgpu_describe_shader_module_call(gpulap_wgpu *recorder, WGPUShaderModule module,
                                             const WGPUShaderModuleDescriptor *descriptor)
{
    name_text label;
    object *added = descriptor ? add_object(recorder, SHADER_MODULE, module,
                                            gpulap_wgpu_text(descriptor->label, label, sizeof label))
                               : NULL;
    for (const WGPUChainedStruct *source = added ? descriptor->nextInChain : NULL; source && !added->code;
         source = source->next) {
        if (source->sType == WGPUSType_ShaderSourceWGSL) {
            WGPUStringView code = ((const WGPUShaderSourceWGSL *)source)->code;
            added->code = gpulap_wgsl_parse(code.data ? code.data : "", code.data ? code.length : 0);
            added->is_wgsl = true;
        } else if (source->sType == WGPUSType_ShaderSourceSPIRV) {
            const WGPUShaderSourceSPIRV *spirv = (const WGPUShaderSourceSPIRV *)source;
            added->code =
                gpulap_wgsl_parse((const char *)spirv->code, spirv->codeSize * sizeof(uint32_t)); /* to hash */
        }
    }
}

/* Pipelines */

typedef struct stage {
    const object *module; /* NULL if it is unknown */
    name_text entry_point;
    gpulap_wgsl_constant *constants;
    size_t constant_count;
    bool lacks_constants;
} stage;

static void read_stage(gpulap_wgpu *recorder, stage *read, WGPUShaderModule module, WGPUStringView entry_point,
                       const WGPUConstantEntry *constants, size_t constant_count)
{
    read->module = gpulap_wgpu_table_find(&recorder->objects, module);
    gpulap_wgpu_text(entry_point, read->entry_point, sizeof read->entry_point);
    read->constants = constant_count ? calloc(constant_count, sizeof *read->constants) : NULL;
    read->constant_count = read->constants ? constant_count : 0;
    read->lacks_constants = read->constant_count < constant_count;
    for (size_t i = 0; i < read->constant_count; i++) {
        read->constants[i] = (gpulap_wgsl_constant){constants[i].key.data, constants[i].key.length, constants[i].value};
    }
}

#define READ_STAGE(recorder, read, state)                                                                              \
    read_stage(recorder, read, (state)->module, (state)->entryPoint, (state)->constants, (state)->constantCount)

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static void add_identity(gpulap_site_desc *desc, const stage *added)
{
    uint64_t code_hash = added->module ? gpulap_wgsl_code_hash(added->module->code) : 0;
    for (const char *letter = added->entry_point; code_hash && *letter; letter++) {
        code_hash = mix(code_hash, (unsigned char)*letter);
    }
    desc->code_hash = mix(desc->code_hash, code_hash);
    desc->specialization_hash =
        mix(desc->specialization_hash, gpulap_wgsl_constants_hash(added->constants, added->constant_count));
}

/* It is named by its label, else by its module's, else by its entry point and code. */
static object *add_pipeline(gpulap_wgpu *recorder, object_type type, void *handle, WGPUStringView label,
                            const stage *main_stage, gpulap_site_desc *desc)
{
    name_text name;
    if (!*gpulap_wgpu_text(label, name, sizeof name) && main_stage->module) {
        snprintf(name, sizeof name, "%s", main_stage->module->name);
    }
    desc->is_unnamed = !*name;
    if (desc->is_unnamed) {
        const char *entry_point = *main_stage->entry_point ? main_stage->entry_point : "pipeline";
        snprintf(name, sizeof name, desc->code_hash ? "%.1000s#%06x" : "%.1000s", entry_point,
                 (unsigned)(desc->code_hash >> 40));
    }
    object *added = add_object(recorder, type, handle, name);
    if (added) {
        added->desc = *desc;
        added->desc.name = added->name;
        added->desc.api = GPULAP_WGPU_API_NAME;
    }
    return added;
}

static void read_workgroup_size(stage *compute, uint32_t size[3], gpulap_wgsl_details *details)
{
    const char *reason = NULL;
    if (!compute->module) {
        reason = "its shader module was not made or described through gpulap";
    } else if (!compute->module->is_wgsl) {
        reason = "its shader is not WGSL";
    } else if (!compute->module->code || compute->lacks_constants) {
        reason = "memory ran out";
    }
    if (reason) {
        snprintf(details->reason, sizeof details->reason, "%s", reason);
        return;
    }
    gpulap_wgsl_workgroup_size(compute->module->code, *compute->entry_point ? compute->entry_point : NULL,
                               GPULAP_WGSL_STRLEN, compute->constants, compute->constant_count, size, details);
    if (details->entry_point && !*compute->entry_point) {
        snprintf(compute->entry_point, sizeof compute->entry_point, "%s", details->entry_point);
    }
}

void gpulap_wgpu_describe_compute_pipeline_call(gpulap_wgpu *recorder, WGPUComputePipeline pipeline,
                                                const WGPUComputePipelineDescriptor *descriptor)
{
    if (!descriptor) {
        return;
    }
    stage compute;
    READ_STAGE(recorder, &compute, &descriptor->compute);
    gpulap_site_desc desc = GPULAP_SITE_DESC(.kind = GPULAP_KIND_DISPATCH);
    gpulap_wgsl_details details = {0};
    read_workgroup_size(&compute, desc.workgroup_size, &details);
    add_identity(&desc, &compute);
    object *added = add_pipeline(recorder, COMPUTE_PIPELINE, pipeline, descriptor->label, &compute, &desc);
    if (added) {
        memcpy(added->reason, details.reason, sizeof added->reason);
    }
    free(compute.constants);
}

void gpulap_wgpu_describe_render_pipeline_call(gpulap_wgpu *recorder, WGPURenderPipeline pipeline,
                                               const WGPURenderPipelineDescriptor *descriptor)
{
    if (!descriptor) {
        return;
    }
    gpulap_site_desc desc = GPULAP_SITE_DESC(.kind = GPULAP_KIND_DRAW);
    stage last;
    READ_STAGE(recorder, &last, &descriptor->vertex);
    add_identity(&desc, &last);
    if (descriptor->fragment) {
        free(last.constants);
        READ_STAGE(recorder, &last, descriptor->fragment);
        add_identity(&desc, &last);
    }
    add_pipeline(recorder, RENDER_PIPELINE, pipeline, descriptor->label, &last, &desc);
    free(last.constants);
}

/* Sites */

static void note_unknown_size(gpulap_wgpu *recorder, const object *pipeline)
{
    char message[sizeof(name_text) + GPULAP_WGSL_REASON_BYTES + 64];
    snprintf(message, sizeof message, "The workgroup size of \"%s\" is unknown: %s.", pipeline->name, pipeline->reason);
    gpulap_core_note(recorder->session, "unknown_workgroup_size", message);
}

const gpulap_site *gpulap_wgpu_pipeline_site(gpulap_wgpu *recorder, const void *pipeline, gpulap_kind kind)
{
    object *known = gpulap_wgpu_table_find(&recorder->objects, pipeline);
    if (!known) {
        if (kind == GPULAP_KIND_DISPATCH && !atomic_load(&recorder->has_noted_foreign_pipeline) &&
            !atomic_exchange(&recorder->has_noted_foreign_pipeline, true)) {
            gpulap_core_note(recorder->session, "unknown_workgroup_size",
                             "The workgroup size of \"(unknown pipeline)\" is unknown: it was not made, described or "
                             "set through gpulap.");
        }
        return gpulap_site_intern(recorder->session,
                                  &GPULAP_SITE_DESC(.kind = kind, .name = "(unknown pipeline)",
                                                    .api = GPULAP_WGPU_API_NAME, .is_unnamed = true));
    }
    if (atomic_load_explicit(&known->site_attach_count, memory_order_acquire) != recorder->attach_count) {
        atomic_store(&known->site, gpulap_site_intern(recorder->session, &known->desc));
        if (atomic_exchange(&known->site_attach_count, recorder->attach_count) != recorder->attach_count &&
            *known->reason) {
            note_unknown_size(recorder, known);
        }
    }
    return atomic_load_explicit(&known->site, memory_order_acquire);
}

#endif
