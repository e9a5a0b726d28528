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
    gpulap_wgpu_name_text label;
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
    gpulap_wgpu_name_text entry_point;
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

static void add_identity(gpulap_site_desc *desc, const stage *added)
{
    gpulap_wgpu_add_stage(desc, added->module ? added->module->code : NULL, added->entry_point, added->constants,
                          added->constant_count);
}

static object *add_pipeline(gpulap_wgpu *recorder, object_type type, void *handle, WGPUStringView label,
                            const stage *main_stage, const gpulap_site_desc *desc)
{
    gpulap_wgpu_name_text name;
    gpulap_wgpu_text(label, name, sizeof name);
    gpulap_site_desc named = *desc;
    gpulap_wgpu_name_pipeline(&named, name, main_stage->module ? main_stage->module->name : "",
                              main_stage->entry_point);
    object *added = add_object(recorder, type, handle, name);
    if (added) {
        added->desc = named;
        added->desc.name = added->name;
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

const gpulap_site *gpulap_wgpu_pipeline_site(gpulap_wgpu *recorder, const void *pipeline, gpulap_kind kind)
{
    object *known = gpulap_wgpu_table_find(&recorder->objects, pipeline);
    if (!known) {
        if (kind == GPULAP_KIND_DISPATCH && !atomic_load(&recorder->has_noted_foreign_pipeline) &&
            !atomic_exchange(&recorder->has_noted_foreign_pipeline, true)) {
            gpulap_wgpu_note_unknown_size(recorder->session, "(unknown pipeline)",
                                          "it was not made, described or set through gpulap");
        }
        return gpulap_wgpu_unknown_pipeline(recorder->session, kind);
    }
    if (atomic_load_explicit(&known->site_attach_count, memory_order_acquire) != recorder->attach_count) {
        atomic_store(&known->site, gpulap_site_intern(recorder->session, &known->desc));
        if (atomic_exchange(&known->site_attach_count, recorder->attach_count) != recorder->attach_count &&
            *known->reason) {
            gpulap_wgpu_note_unknown_size(recorder->session, known->name, known->reason);
        }
    }
    return atomic_load_explicit(&known->site, memory_order_acquire);
}

#endif
