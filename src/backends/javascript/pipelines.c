/* The site of a pipeline, put together one stage at a time. */
#include "backends/javascript/bridge.h"
#include "capture/array.h"

static gpulap_wgsl_constant *constants;
static uint32_t constant_count;
static uint32_t constant_capacity;

static struct draft {
    gpulap_site_desc desc;
    gpulap_wgsl_details details;
    gpulap_wgpu_name_text entry_point; /* of the last stage */
    bool lacks_constants;
} draft;

gpulap_wgsl *gpulap_js_parse_shader(const char *code)
{
    return code ? gpulap_wgsl_parse(code, GPULAP_WGSL_STRLEN) : NULL;
}

void gpulap_js_add_constant(const char *key, double value)
{
    if (key && GPULAP_RESERVE(constants, constant_capacity, constant_count + 1)) {
        constants[constant_count++] = (gpulap_wgsl_constant){key, GPULAP_WGSL_STRLEN, value};
    } else {
        draft.lacks_constants = true;
    }
}

void gpulap_js_add_stage(gpulap_kind kind, const gpulap_wgsl *shader, const char *entry_point)
{
    entry_point = entry_point && *entry_point ? entry_point : NULL;
    if (kind == GPULAP_KIND_DISPATCH && (!shader || draft.lacks_constants)) {
        snprintf(draft.details.reason, sizeof draft.details.reason, "%s",
                 shader ? "memory ran out" : "its shader module was not made through the wrapped device");
    } else if (kind == GPULAP_KIND_DISPATCH) {
        gpulap_wgsl_workgroup_size(shader, entry_point, GPULAP_WGSL_STRLEN, constants, constant_count,
                                   draft.desc.workgroup_size, &draft.details);
        entry_point = entry_point ? entry_point : draft.details.entry_point;
    }
    snprintf(draft.entry_point, sizeof draft.entry_point, "%s", entry_point ? entry_point : "");
    draft.desc.kind = kind;
    gpulap_wgpu_add_stage(&draft.desc, shader, draft.entry_point, constants, constant_count);
    constant_count = 0;
}

const gpulap_site *gpulap_js_end_pipeline(const char *label, const char *module_label)
{
    gpulap_wgpu_name_text name;
    snprintf(name, sizeof name, "%s", label ? label : "");
    draft.desc.size = sizeof draft.desc;
    gpulap_wgpu_name_pipeline(&draft.desc, name, module_label ? module_label : "", draft.entry_point);
    if (*draft.details.reason) {
        gpulap_wgpu_note_unknown_size(gpulap_js.session, name, draft.details.reason);
    }
    const gpulap_site *site = gpulap_site_intern(gpulap_js.session, &draft.desc);
    draft = (struct draft){0};
    return site;
}

const gpulap_site *gpulap_js_unknown_pipeline(gpulap_kind kind)
{
    static bool has_noted;
    if (kind == GPULAP_KIND_DISPATCH && !has_noted) {
        has_noted = true;
        gpulap_wgpu_note_unknown_size(gpulap_js.session, "(unknown pipeline)",
                                      "it was not made or set through the wrapped device");
    }
    return gpulap_wgpu_unknown_pipeline(gpulap_js.session, kind);
}
