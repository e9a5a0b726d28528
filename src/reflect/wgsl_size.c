/* Picks the entry point, and says why a size is unknown. */
#include "reflect/wgsl_evaluator.h"

#include <stdio.h>
#include <string.h>

#define MAX_QUOTED_BYTES 64

static bool refuse(gpulap_wgsl_details *details, const char *reason)
{
    snprintf(details->reason, sizeof details->reason, "%s", reason);
    return false;
}

static bool blame(gpulap_wgsl_details *details, wgsl_text name, const char *problem)
{
    bool is_cut = wgsl_text_bytes(name) > MAX_QUOTED_BYTES;
    int shown_bytes = is_cut ? MAX_QUOTED_BYTES : (int)wgsl_text_bytes(name);
    while (is_cut && (name.at[shown_bytes] & 0xC0) == 0x80) {
        shown_bytes--;
    }
    snprintf(details->reason, sizeof details->reason, "'%.*s%s' %s", shown_bytes, name.at, is_cut ? "..." : "",
             problem);
    return false;
}

static uint32_t find_entry_point(const gpulap_wgsl *module, wgsl_text name)
{
    for (uint32_t low = 0, high = module->entry_point_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const char *candidate = module->names + module->declarations[middle].name;
        int order = gpulap_wgsl_text_compare(name, gpulap_wgsl_text(candidate, GPULAP_WGSL_STRLEN));
        if (order == 0) {
            return middle;
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return WGSL_NONE;
}

static bool refuse_entry_point(gpulap_wgsl_details *details, wgsl_text name)
{
    /* Only a word is known to be safe to print. */
    wgsl_text rest = name;
    wgsl_lexeme word = gpulap_wgsl_lex(&rest);
    if (word.kind != WGSL_WORD || wgsl_text_bytes(word.text) != wgsl_text_bytes(name)) {
        return refuse(details, "the name of the entry point is not an identifier");
    }
    return blame(details, name, "is not a compute entry point of the module");
}

bool gpulap_wgsl_workgroup_size(const gpulap_wgsl *module, const char *entry_point, size_t entry_point_bytes,
                                const gpulap_wgsl_constant *constants, size_t constant_count, uint32_t size[3],
                                gpulap_wgsl_details *details)
{
    gpulap_wgsl_details unwanted;
    details = details ? details : &unwanted;
    *details = (gpulap_wgsl_details){0};
    memset(size, 0, 3 * sizeof *size);
    if (!module) {
        return refuse(details, "the shader's WGSL was not seen");
    }
    wgsl_text name = gpulap_wgsl_text(entry_point, entry_point_bytes);
    uint32_t index = entry_point ? find_entry_point(module, name) : module->entry_point_count == 1 ? 0 : WGSL_NONE;
    if (index != WGSL_NONE) {
        details->entry_point = module->names + module->declarations[index].name;
    }
    if (module->broken_line) {
        snprintf(details->reason, sizeof details->reason, "line %zu %s", module->broken_line, WGSL_SYNTAX);
        return false;
    }
    if (index == WGSL_NONE && entry_point) {
        return refuse_entry_point(details, name);
    }
    if (index == WGSL_NONE) {
        return refuse(details, module->entry_point_count
                                   ? "the module has several compute entry points, and none is named"
                                   : "the module has no compute entry point");
    }
    wgsl_value value = gpulap_wgsl_evaluate(module, index, constants, constant_count);
    if (value.problem) {
        return blame(details, gpulap_wgsl_text(value.subject, GPULAP_WGSL_STRLEN), value.problem);
    }
    for (int i = 0; i < 3; i++) {
        size[i] = (uint32_t)value.lanes[i].integer;
    }
    return true;
}
