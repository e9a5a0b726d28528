/* What a WebGPU pipeline is called, how it is told from others, and which amounts its work has. The JavaScript recorder
 * shares this, so that one pipeline is the same row from either language. It needs no webgpu.h. */
#ifndef GPULAP_WEBGPU_IDENTITY_H
#define GPULAP_WEBGPU_IDENTITY_H

#include <gpulap/backend.h>
#include <gpulap/wgsl.h>

#include <stdio.h>

#define GPULAP_WGPU_API_NAME "webgpu"
#define GPULAP_WGPU_AMOUNT(name) ((uint64_t)1 << GPULAP_AMOUNT_##name)
#define GPULAP_WGPU_GRID                                                                                               \
    (GPULAP_WGPU_AMOUNT(GRID_X) | GPULAP_WGPU_AMOUNT(GRID_Y) | GPULAP_WGPU_AMOUNT(GRID_Z) |                            \
     GPULAP_WGPU_AMOUNT(WORKGROUPS))
#define GPULAP_WGPU_GEOMETRY (GPULAP_WGPU_AMOUNT(VERTICES) | GPULAP_WGPU_AMOUNT(INSTANCES))
#define GPULAP_WGPU_COMPUTE_WORK (GPULAP_WGPU_AMOUNT(DISPATCHES) | GPULAP_WGPU_GRID)
#define GPULAP_WGPU_RENDER_WORK (GPULAP_WGPU_AMOUNT(DRAWS) | GPULAP_WGPU_GEOMETRY)
#define GPULAP_WGPU_PASS_WORK (GPULAP_WGPU_COMPUTE_WORK | GPULAP_WGPU_RENDER_WORK)

/* Room for one byte more than a name keeps, so that the core can tell that it was cut. */
typedef char gpulap_wgpu_name_text[GPULAP_MAX_NAME_BYTES + 2];

#ifndef GPULAP_DISABLED

/* For a pass that has no label. */
static inline const char *gpulap_wgpu_pass_name(gpulap_kind kind)
{
    return kind == GPULAP_KIND_COMPUTE_PASS ? "compute pass" : "render pass";
}

static inline uint64_t gpulap_wgpu_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* For each stage in turn. `code` is NULL if the module is unknown. */
static inline void gpulap_wgpu_add_stage(gpulap_site_desc *desc, const gpulap_wgsl *code, const char *entry_point,
                                         const gpulap_wgsl_constant *constants, size_t constant_count)
{
    uint64_t code_hash = gpulap_wgsl_code_hash(code);
    for (const char *letter = entry_point; code_hash && *letter; letter++) {
        code_hash = gpulap_wgpu_mix(code_hash, (unsigned char)*letter);
    }
    desc->code_hash = gpulap_wgpu_mix(desc->code_hash, code_hash);
    desc->specialization_hash =
        gpulap_wgpu_mix(desc->specialization_hash, gpulap_wgsl_constants_hash(constants, constant_count));
}

/* `name` comes with the pipeline's label. Without one, it is named by its last stage's module, else by that stage's
 * entry point and its code. */
static inline void gpulap_wgpu_name_pipeline(gpulap_site_desc *desc, gpulap_wgpu_name_text name,
                                             const char *module_label, const char *entry_point)
{
    if (!*name) {
        snprintf(name, sizeof(gpulap_wgpu_name_text), "%s", module_label);
    }
    desc->is_unnamed = !*name;
    if (desc->is_unnamed) {
        snprintf(name, sizeof(gpulap_wgpu_name_text), desc->code_hash ? "%.1000s#%06x" : "%.1000s",
                 *entry_point ? entry_point : "pipeline", (unsigned)(desc->code_hash >> 40));
    }
    desc->name = name;
    desc->api = GPULAP_WGPU_API_NAME;
}

static inline const gpulap_site *gpulap_wgpu_unknown_pipeline(gpulap_session *session, gpulap_kind kind)
{
    return gpulap_site_intern(session, &GPULAP_SITE_DESC(.kind = kind, .name = "(unknown pipeline)",
                                                         .api = GPULAP_WGPU_API_NAME, .is_unnamed = true));
}

static inline void gpulap_wgpu_note_unknown_size(gpulap_session *session, const char *name, const char *reason)
{
    char message[sizeof(gpulap_wgpu_name_text) + GPULAP_WGSL_REASON_BYTES + 64];
    snprintf(message, sizeof message, "The workgroup size of \"%s\" is unknown: %s.", name, reason);
    gpulap_core_note(session, "unknown_workgroup_size", message);
}

#endif

#endif
